/* A function of one tensor's elements. On a narrow grid it is a table of its 256 results. On a wide
 * one it is a table with straight lines between its points, or for a boolean a few comparisons. */
#ifndef TFCC_QUANTIZE_LOOKUP_TABLES_H
#define TFCC_QUANTIZE_LOOKUP_TABLES_H

#include "quantize/quant_params.h"

/* The node's value for each code of the root, from the lowest on. */
const struct literal *tabulate(struct hlo_node *node, const struct hlo_node *root,
                               struct quant_params grid);

/* Not if the root is wide, and the function jumps or bends too much. `to` is the node's grid. */
bool can_look_up(struct hlo_node *node, const struct hlo_node *root, struct quant_params from,
                 struct quant_params to);

/* The node's codes on `to`, stored in that type, or its booleans. `codes` are the root's. */
struct hlo_node *look_up(struct hlo_node *node, const struct hlo_node *root,
                         struct quantized_tensor codes, struct quant_params to, enum dtype type);

#endif
