/* Finds the values whose last axes are the same channels: a layer's result, and all that is
 * computed from it one channel at a time. A channel can only be removed from all of them at once.
 */
#ifndef TFCC_PASSES_PRUNING_CHANNEL_GROUPS_H
#define TFCC_PASSES_PRUNING_CHANNEL_GROUPS_H

#include "hlo/node.h"

/* By node id, the id of one member of its group. It is NO_GROUP unless only dense layers make and
 * read the group's channels. */
enum { NO_GROUP = -1 };
int *find_channel_groups(struct arena *arena, const struct hlo_graph *graph);

/* Whether it is a dot or a convolution that mixes all channels, by constant weights of its own. */
bool is_dense_layer(const struct hlo_node *node);

/* The value whose channels a dense layer reads, which it may flatten first. The weights are then
 * [taps, channels, outputs] in row-major order. */
struct hlo_node *dense_input(const struct hlo_node *layer);

/* How many of a member's first operands have its channels. A depthwise filter is among them. */
int channel_operand_count(const struct hlo_node *member);

/* The constant that a known node repeats and converts, or NULL. */
struct channel_table {
    const struct literal *values;
    bool has_channels; /* its last axis is the node's */
};

struct channel_table channel_table_of(struct hlo_node *known);

#endif
