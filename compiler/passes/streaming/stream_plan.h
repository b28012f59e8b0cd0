/* Decides which positions of each tensor a call computes, and which it reads from a history that
 * earlier calls have left in the state. */
#ifndef TFCC_PASSES_STREAMING_STREAM_PLAN_H
#define TFCC_PASSES_STREAMING_STREAM_PLAN_H

#include "passes/streaming/timing.h"

/* Steady positions that are kept from call to call. The last `step` of them are new in each. */
struct history_plan {
    struct span kept; /* empty if there is no history */
    int64_t step;
    /* A ring stays in place, and is read where a cursor says. Any other history is moved down in
     * each call, which is quicker if most of it is read anyway. */
    bool is_ring;
};

struct tensor_plan {
    position_set needed, computed;
    struct history_plan history;
};

struct stream_plan {
    const struct hlo_graph *windowed;
    const struct timing *timings; /* by id */
    struct tensor_plan *tensors;  /* by id */
    const struct hlo_node *input;
    int64_t step;
    hlo_node_list kept; /* the nodes that have a history, in order */
    /* Some history depends on another input, and must be computed again when that changes. The
     * input's history is then the whole window. */
    bool refills;
};

struct stream_plan plan_stream(const struct hlo_graph *windowed, const struct timing *timings,
                               int input, int64_t step);

static inline bool has_history(const struct tensor_plan *tensor)
{
    return span_length(tensor->history.kept) > 0;
}

static inline struct span newest_positions(const struct history_plan *history)
{
    return (struct span){history->kept.end - history->step, history->kept.end};
}

#endif
