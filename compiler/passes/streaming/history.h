/* The state in which a tensor's past positions are kept: its shape, and how it is read and renewed.
 */
#ifndef TFCC_PASSES_STREAMING_HISTORY_H
#define TFCC_PASSES_STREAMING_HISTORY_H

#include "passes/streaming/stream_plan.h"

/* A ring is [outer, slots, step * inner]. A slot holds the positions that were new in one call, and
 * the cursor, an s32 scalar, is the slot of the present call. Any other history has the shape of
 * the tensor itself, and holds the kept positions that are not new. */
struct history {
    struct history_plan plan;
    struct dims dims; /* of the whole tensor */
    struct time_axis time;
    struct hlo_node *state, *cursor;
};

struct history history_of(const struct stream_plan *plan, const struct hlo_node *node);

struct dims history_state_dims(const struct history *history);
int64_t ring_slots(const struct history *history);

/* A span of the positions that `x` holds. */
struct hlo_node *slice_positions(struct hlo_graph *graph, struct hlo_node *x, struct time_axis held,
                                 struct span span);

/* Joins tensors along time, whose axis holds `outer` times their positions. */
struct hlo_node *join_positions(struct hlo_graph *graph, hlo_node_list parts, int axis,
                                int64_t outer);

/* Makes the state a ring that also holds this call's new positions. */
void ring_write(struct hlo_graph *graph, struct history *ring, struct hlo_node *newest);

/* Kept positions of such a ring. */
struct hlo_node *ring_read(struct hlo_graph *graph, const struct history *ring, struct span span);

struct hlo_node *cursor_after(struct hlo_graph *graph, struct hlo_node *cursor, int64_t slots);

/* The state that earlier calls would have left, given the kept positions of the present one. */
struct hlo_node *history_state_from(struct hlo_graph *graph, const struct history *history,
                                    struct hlo_node *kept);

/* Kept positions of a signal that never changes, in which the newest ones repeat. */
struct hlo_node *repeat_newest(struct hlo_graph *graph, const struct history *history,
                               struct hlo_node *newest, struct span span);

#endif
