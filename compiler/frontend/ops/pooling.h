/* The pooling of a node, for the ops that do more around it. Tensors have channels last. */
#ifndef TFCC_FRONTEND_OPS_POOLING_H
#define TFCC_FRONTEND_OPS_POOLING_H

#include "frontend/ops/op.h"

/* The window of the node's ksize, strides and padding, for hlo_reduce_window. */
struct hlo_attrs pooling_window(struct op *op, struct dims input);

/* How many elements of the input each position covers, in sizes that broadcast to the positions. */
struct literal *pooling_counts(struct op *op, struct dims input, const struct hlo_attrs *window,
                               enum dtype type);

#endif
