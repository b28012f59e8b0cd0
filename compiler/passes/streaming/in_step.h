/* Ops that treat each position of an axis by itself and alike, as they do the items of a batch.
 * Such an op can be made again for any number of positions. */
#ifndef TFCC_PASSES_STREAMING_IN_STEP_H
#define TFCC_PASSES_STREAMING_IN_STEP_H

#include "passes/streaming/positions.h"

/* Where time lies in a tensor. The axis's size is a multiple of `length`, since a reshape may have
 * merged it with those before it, and element i of the axis is at position i mod length. */
struct time_axis {
    int axis;
    int64_t length;
};

/* In place of an operand's axis. */
enum {
    SHARED_OPERAND = -1, /* every position may read all of it */
    MIXED_OPERAND = -2,  /* the op is not in step */
};

/* The operand's axis that runs in step with the result's. */
int operand_axis_in_step(const struct hlo_node *node, int operand, struct time_axis time);

/* The sizes of a tensor that holds only `count` of the positions. */
struct dims dims_holding(struct dims dims, struct time_axis time, int64_t count);

/* The op again, for operands that hold `count` positions. */
struct hlo_node *clone_in_step(struct hlo_graph *graph, const struct hlo_node *node,
                               struct time_axis time, int64_t count,
                               struct hlo_node *const *operands);

/* Whether its last few ops show that all its positions are equal, as those of a broadcast are. */
bool is_repeated(const struct hlo_node *node, struct time_axis time);

/* `count` positions of such a node. `wholes` has, by id, what stands in `graph` for the others. */
struct hlo_node *repeat_again(struct hlo_graph *graph, const struct hlo_node *node,
                              struct time_axis time, int64_t count, struct hlo_node *const *wholes);

#endif
