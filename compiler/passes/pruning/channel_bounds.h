/* Bounds each channel of the values in a group, whatever the inputs are. Unlike integer_range.h it
 * rounds as the ops do, so that a channel that is constant gets equal bounds. */
#ifndef TFCC_PASSES_PRUNING_CHANNEL_BOUNDS_H
#define TFCC_PASSES_PRUNING_CHANNEL_BOUNDS_H

#include "passes/match.h"

/* By node id and then by channel; NULL outside the groups. A float that may be NaN, and an integer
 * that a double might not hold, has infinite bounds. A weight of zero counts as no term. */
struct bounds **find_channel_bounds(struct arena *arena, const struct hlo_graph *graph,
                                    const int *groups);

/* Whether any tap of a dot, a convolution or a pool may lie outside its input. */
bool meets_padding(const struct hlo_node *node);

#endif
