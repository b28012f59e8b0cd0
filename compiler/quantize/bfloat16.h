/* --quantize bf16: a layer's weights and its input are rounded to bfloat16, and summed in float32.
 * The graph is the same for every target. */
#ifndef TFCC_QUANTIZE_BFLOAT16_H
#define TFCC_QUANTIZE_BFLOAT16_H

#include "hlo/graph.h"
#include "support/map.h"
#include "target/target.h"

/* Returns what stands for a product with those weights, or NULL if it is better left in float32.
 * `shared` is as in weights.h. */
struct hlo_node *bf16_product(const struct hlo_node *node, const struct literal *weights,
                              struct map *shared);

const struct literal *bf16_weights(struct arena *arena, struct map *shared,
                                   const struct literal *weights);

/* Lets a residual sum read the rounded copy of a layer's input, so that only that is stored. */
void share_bf16_inputs(struct hlo_module *module);

/* An estimate of how many times as fast a float model's products would be under that mode. It is 1
 * where the target has no quicker instruction, or the model has too little work to matter. */
double estimate_bf16_gain(struct hlo_module *module, const struct target *target);

#endif
