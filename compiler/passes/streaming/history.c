#include "passes/streaming/history.h"

#include "hlo/builder.h"

struct history history_of(const struct stream_plan *plan, const struct hlo_node *node)
{
    return (struct history){plan->tensors[node->id].history, node->dims,
                            plan->timings[node->id].time, NULL, NULL};
}

int64_t ring_slots(const struct history *history)
{
    return ceil_div(span_length(history->plan.kept), history->plan.step);
}

static struct dims slot_dims(const struct history *history, int64_t slots)
{
    int64_t inner = dims_strides(history->dims).at[history->time.axis];
    return DIMS(dims_product(history->dims) / inner / history->time.length, slots,
                history->plan.step * inner);
}

struct dims history_state_dims(const struct history *history)
{
    if (history->plan.is_ring)
        return slot_dims(history, ring_slots(history));
    return dims_holding(history->dims, history->time,
                        span_length(history->plan.kept) - history->plan.step);
}

/* With time as an axis of its own, after the one that it was a part of. */
static struct hlo_node *unfolded(struct hlo_graph *graph, struct hlo_node *x, int axis,
                                 int64_t outer)
{
    struct dims dims = dims_with(x->dims, axis, x->dims.at[axis] / outer);
    return hlo_reshape(graph, x, dims_insert(dims, axis, outer));
}

static struct hlo_node *folded(struct hlo_graph *graph, struct hlo_node *x, int axis)
{
    struct dims dims = dims_with(x->dims, axis + 1, x->dims.at[axis] * x->dims.at[axis + 1]);
    return hlo_reshape(graph, x, dims_remove(dims, axis));
}

struct hlo_node *slice_positions(struct hlo_graph *graph, struct hlo_node *x, struct time_axis held,
                                 struct span span)
{
    if (span_length(span) >= held.length)
        return x;
    int64_t outer = x->dims.at[held.axis] / held.length;
    if (outer == 1)
        return hlo_slice_axis(graph, x, held.axis, span.begin, span_length(span));
    x = unfolded(graph, x, held.axis, outer);
    return folded(graph, hlo_slice_axis(graph, x, held.axis + 1, span.begin, span_length(span)),
                  held.axis);
}

struct hlo_node *join_positions(struct hlo_graph *graph, hlo_node_list parts, int axis,
                                int64_t outer)
{
    if (outer == 1 || parts.count == 1)
        return hlo_concatenate(graph, parts.at, parts.count, axis);
    hlo_node_list apart = {0};
    for (int i = 0; i < parts.count; i++)
        VEC_PUSH(graph->module->arena, &apart, unfolded(graph, parts.at[i], axis, outer));
    return folded(graph, hlo_concatenate(graph, apart.at, apart.count, axis + 1), axis);
}

/* How many calls ago that position was new. */
static int64_t age_of(const struct history *history, int64_t position)
{
    return (history->plan.kept.end - 1 - position) / history->plan.step;
}

/* The span, out of `slots`, which are in order and begin with the oldest that holds some of it. */
static struct hlo_node *span_of_slots(struct hlo_graph *graph, const struct history *history,
                                      struct hlo_node *slots, struct span span)
{
    int64_t step = history->plan.step, count = slots->dims.at[1] * step;
    int64_t first = history->plan.kept.end - (age_of(history, span.begin) + 1) * step;
    return slice_positions(
        graph, hlo_reshape(graph, slots, dims_holding(history->dims, history->time, count)),
        (struct time_axis){history->time.axis, count},
        (struct span){span.begin - first, span.end - first});
}

static int64_t slots_holding(const struct history *history, struct span span)
{
    return age_of(history, span.begin) - age_of(history, span.end - 1) + 1;
}

/* x mod slots, for an x below twice that. */
static struct hlo_node *wrapped(struct hlo_graph *graph, struct hlo_node *x, int64_t slots)
{
    return hlo_select(graph, hlo_with(graph, HLO_LT, x, (double)slots), x,
                      hlo_with(graph, HLO_ADD, x, (double)-slots));
}

struct hlo_node *cursor_after(struct hlo_graph *graph, struct hlo_node *cursor, int64_t slots)
{
    return wrapped(graph, hlo_with(graph, HLO_ADD, cursor, 1), slots);
}

/* `count` slots of x, going round from the one at `start`. */
static struct hlo_node *gather_round(struct hlo_graph *graph, struct hlo_node *x,
                                     struct hlo_node *start, int64_t count)
{
    struct hlo_node *slots = wrapped(
        graph, hlo_add(graph, hlo_iota(graph, DTYPE_S32, DIMS(count), 0), start), x->dims.at[1]);
    return hlo_gather(graph, x, &slots, 1, 1, 0);
}

void ring_write(struct hlo_graph *graph, struct history *ring, struct hlo_node *newest)
{
    ring->state =
        hlo_dynamic_update(graph, ring->state, hlo_reshape(graph, newest, slot_dims(ring, 1)),
                           (struct hlo_node *[]){NULL, ring->cursor, NULL});
}

struct hlo_node *ring_read(struct hlo_graph *graph, const struct history *ring, struct span span)
{
    /* The oldest slot follows the cursor's, so the sum stays below twice the ring's length. */
    int64_t ahead = ring_slots(ring) - age_of(ring, span.begin);
    struct hlo_node *start = hlo_with(graph, HLO_ADD, ring->cursor, (double)ahead);
    return span_of_slots(graph, ring,
                         gather_round(graph, ring->state, start, slots_holding(ring, span)), span);
}

struct hlo_node *history_state_from(struct hlo_graph *graph, const struct history *history,
                                    struct hlo_node *kept)
{
    int axis = history->time.axis;
    int64_t count = span_length(history->plan.kept), step = history->plan.step;
    if (!history->plan.is_ring)
        return slice_positions(graph, kept, (struct time_axis){axis, count},
                               (struct span){0, count - step});
    /* The oldest slot may begin before the kept positions, with some that are never read. */
    int64_t slots = ring_slots(history);
    struct dims dims = slot_dims(history, slots);
    int64_t inner = dims.at[2] / step;
    kept = hlo_pad_axis(graph, hlo_reshape(graph, kept, DIMS(dims.at[0], count * inner)),
                        hlo_scalar(graph, kept->type, 0), 1, (slots * step - count) * inner, 0);
    return gather_round(graph, hlo_reshape(graph, kept, dims),
                        hlo_from(graph, HLO_SUB, (double)(slots - 1), history->cursor), slots);
}

struct hlo_node *repeat_newest(struct hlo_graph *graph, const struct history *history,
                               struct hlo_node *newest, struct span span)
{
    newest = hlo_reshape(graph, newest, slot_dims(history, 1));
    return span_of_slots(
        graph, history,
        hlo_broadcast_to(graph, newest, slot_dims(history, slots_holding(history, span))), span);
}
