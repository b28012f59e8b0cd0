/* The pooling of a node, for the ops that do more around it. Tensors have channels last. */
#ifndef TFCC_FRONTEND_OPS_POOLING_H
#define TFCC_FRONTEND_OPS_POOLING_H

#include "frontend/ops/op.h"

/* The window of the node's ksize, strides and padding, for hlo_reduce_window. */
struct hlo_attrs pooling_window(struct op *op, struct dims input);

/* How many elements of the input each position covers, in sizes that broadcast to the positions. */
struct literal *pooling_counts(struct op *op, struct dims input, const struct hlo_attrs *window,
                               enum dtype type);

/* A place is a row-major position in a tensor, as an s32. */
enum { NOWHERE = INT32_MAX };

/* Each element of a tensor of those sizes holds its own place. */
struct hlo_node *own_places(struct op *op, struct dims dims);

/* Zeros of those sizes, with each term added at its place. */
struct hlo_node *sum_at_places(struct hlo_graph *graph, struct dims dims, struct hlo_node *terms,
                               struct hlo_node *places);

#endif
