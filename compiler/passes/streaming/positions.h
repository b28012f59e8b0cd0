/* Sets of positions along an axis. */
#ifndef TFCC_PASSES_STREAMING_POSITIONS_H
#define TFCC_PASSES_STREAMING_POSITIONS_H

#include "passes/match.h"

/* Runs that ascend, and neither touch nor are empty. A zeroed set is empty. A tensor that holds a
 * set has its positions side by side, with the gaps closed. */
typedef VEC(struct span) position_set;

static inline int64_t span_length(struct span span)
{
    return max64(span.end - span.begin, 0);
}

static inline struct span span_overlap(struct span a, struct span b)
{
    return (struct span){max64(a.begin, b.begin), min64(a.end, b.end)};
}

position_set positions_of(struct arena *arena, struct span span);

/* Adds a span that begins no earlier than the set's last run does. */
void positions_append(struct arena *arena, position_set *set, struct span span);

position_set positions_union(struct arena *arena, position_set a, position_set b);
position_set positions_minus(struct arena *arena, position_set a, position_set b);
position_set positions_common(struct arena *arena, position_set a, position_set b);

/* Fills the narrowest gaps until there are at most so many runs. */
position_set positions_in_runs(struct arena *arena, position_set set, int most_runs);

int64_t positions_count(position_set set);

/* How many of them are less than `position`. */
int64_t positions_below(position_set set, int64_t position);

/* The end of the run that holds `position`, or `position` itself if none does. */
int64_t positions_reach(position_set set, int64_t position);

#endif
