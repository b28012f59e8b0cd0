/* Softmax: how it is recognized, and how integers compute it. */
#ifndef TFCC_QUANTIZE_SOFTMAX_H
#define TFCC_QUANTIZE_SOFTMAX_H

#include "quantize/affine.h"

/* If the node ends a softmax, the reduction that finds the greatest of its logits. Else NULL. */
const struct hlo_node *softmax_maximum(struct hlo_node *node);

struct affine integer_softmax(const struct affine *logits, struct dims axes);

#endif
