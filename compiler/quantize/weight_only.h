/* Narrow weights between float tensors, which needs no ranges. */
#ifndef TFCC_QUANTIZE_WEIGHT_ONLY_H
#define TFCC_QUANTIZE_WEIGHT_ONLY_H

#include "quantize/options.h"

/* Returns what stands for a float product, or for a look-up in a table of embeddings; else NULL.
 * Under any mode but fp16, bf16 and dynamic, only the weights become s8. `shared` is as in
 * weights.h. */
struct hlo_node *narrowed(struct hlo_node *node, const struct quantize_options *options,
                          struct map *shared);

#endif
