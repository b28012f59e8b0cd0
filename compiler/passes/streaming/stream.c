#include "passes/streaming/stream.h"

#include "hlo/builder.h"
#include "hlo/evaluate.h"
#include "hlo/rewrite.h"
#include "passes/passes.h"
#include "passes/streaming/refill.h"
#include "passes/streaming/silence.h"
#include "support/text.h"

#include <inttypes.h>

static struct timing *timings_for(const struct hlo_entry *entry, struct stream_request request)
{
    return find_timings(entry->graph, entry->input_names.count, request.input, request.axis);
}

static void check_step(const struct hlo_entry *entry, const struct timing *timings,
                       struct stream_request request)
{
    const struct hlo_node *cause = NULL;
    int64_t window = entry->graph->parameters.at[request.input]->dims.at[request.axis];
    int64_t unit = step_unit(entry->graph, timings, window, &cause);
    if (request.step % unit == 0)
        return;
    struct arena *arena = entry->graph->module->arena;
    struct text steps = {.arena = arena};
    for (int64_t step = unit; step <= window && step <= 3 * unit; step += unit)
        text_printf(&steps, "%s%" PRId64, step > unit ? ", " : "", step);
    if (4 * unit <= window)
        text_printf(&steps, ", ... %" PRId64, window / unit * unit);
    diag_raise(arena->diag,
               "--stream: '%s' cannot move by %" PRId64 " along axis %d, because the strides up to "
               "node '%s' make one position out of every %" PRId64 "; the step must be a multiple "
               "of that: %s",
               entry->input_names.at[request.input], request.step, request.axis,
               cause->source ? cause->source : hlo_ops[cause->op].name, unit, text_string(&steps));
}

/* reduce(x, time and others) => reduce(reduce(x, others), time), so that the history holds totals.
 * `time_axes` has, by id, one more than that axis, or 0. */
static struct hlo_node *reduce_time_last(struct hlo_node *node, void *time_axes)
{
    int axis = ((const int *)time_axes)[node->id] - 1;
    if (axis < 0)
        return NULL;
    struct hlo_graph *graph = node->graph;
    struct dims others = dims_remove(node->attrs->axes, dims_find(node->attrs->axes, axis));
    struct hlo_node *totals = hlo_reduce(graph, node->attrs->combiner, node->operands[0], others);
    int left = dims_find(dims_complement(others, hlo_rank(node->operands[0])), axis);
    return hlo_reduce(graph, node->attrs->combiner, totals, DIMS(left));
}

static void split_global_pools(struct hlo_graph *graph, const struct timing *timings)
{
    int *time_axes = ARENA_ARRAY(graph->module->arena, int, graph->nodes.count);
    for (int id = 0; id < graph->nodes.count; id++) {
        const struct hlo_node *node = graph->nodes.at[id];
        const struct timing *x = node->op == HLO_REDUCE ? &timings[node->operands[0]->id] : NULL;
        if (x && span_length(x->steady) > 0 && dims_find(node->attrs->axes, x->time.axis) >= 0 &&
            long_axes(node->attrs->axes, node->operands[0]->dims).count > 1)
            time_axes[id] = x->time.axis + 1;
    }
    hlo_rewrite(graph, reduce_time_last, time_axes);
}

struct streamer {
    struct call_graph call;
    hlo_node_list next; /* the next value of each variable that has been added */
    bool signs_bytes;
    struct map cursors; /* by the number of slots */
};

/* Between u8 and s8. */
static struct hlo_node *with_sign_flipped(struct hlo_node *x)
{
    bool is_signed = x->type == DTYPE_S8;
    struct hlo_node *bits = hlo_with(x->graph, HLO_XOR, x, is_signed ? INT8_MIN : -INT8_MIN);
    return hlo_convert(x->graph, bits, is_signed ? DTYPE_U8 : DTYPE_S8);
}

/* Returns its value in this call. The caller then pushes its next value. */
static struct hlo_node *add_variable(struct streamer *s, const char *kind,
                                     const struct literal *initial)
{
    struct hlo_module *module = s->call.graph->module;
    const char *name = text_format(module->arena, "stream_%s_%d", kind, s->next.count);
    bool flips = s->signs_bytes && initial->type == DTYPE_U8;
    if (flips)
        initial = hlo_required_value(with_sign_flipped(hlo_constant(s->call.graph, initial)));
    VEC_PUSH(module->arena, &module->variables, ((struct hlo_variable){name, initial, false}));
    struct hlo_node *stored = hlo_parameter(s->call.graph, initial->type, initial->dims);
    return flips ? with_sign_flipped(stored) : stored;
}

static void push_next(struct streamer *s, struct hlo_node *value)
{
    VEC_PUSH(s->call.graph->module->arena, &s->next, value);
}

static struct hlo_node *add_zeroed_variable(struct streamer *s, const char *kind, enum dtype type,
                                            struct dims dims)
{
    return add_variable(s, kind, literal_new(s->call.graph->module->arena, type, dims));
}

/* Rings of one length share a cursor. */
static struct hlo_node *cursor_for(struct streamer *s, int64_t slots)
{
    struct hlo_node *cursor = map_find(&s->cursors, &slots, sizeof slots);
    if (cursor)
        return cursor;
    struct arena *arena = s->call.graph->module->arena;
    cursor = add_zeroed_variable(s, "cursor", DTYPE_S32, NO_DIMS);
    *map_slot(arena, &s->cursors, arena_copy(arena, &slots, sizeof slots), sizeof slots) = cursor;
    push_next(s, cursor_after(s->call.graph, cursor, slots));
    return cursor;
}

/* Whether this is the first call, or one of the inputs that the histories depend on has changed. */
static struct hlo_node *watch_inputs(struct streamer *s)
{
    struct hlo_graph *graph = s->call.graph;
    struct hlo_node *is_stale =
        hlo_unary(graph, HLO_NOT, add_zeroed_variable(s, "started", DTYPE_BOOL, NO_DIMS));
    push_next(s, hlo_integer(graph, DTYPE_BOOL, 1));
    hlo_node_list watched = inputs_to_watch(s->call.plan);
    for (int i = 0; i < watched.count; i++) {
        struct hlo_node *input = s->call.wholes[watched.at[i]->id];
        struct hlo_node *last = add_zeroed_variable(s, "last_input", input->type, input->dims);
        push_next(s, input);
        is_stale = hlo_binary(graph, HLO_OR, is_stale, bits_differ(graph, input, last));
    }
    return is_stale;
}

static struct hlo_graph *streaming_graph(const struct stream_plan *plan,
                                         struct stream_request request)
{
    const struct literal **initial = states_after_silence(plan, request.silence);
    struct streamer s = {.call = call_graph_begin(plan), .signs_bytes = request.signs_bytes};
    struct hlo_graph *graph = s.call.graph;
    for (int i = 0; i < plan->kept.count; i++) {
        graph->module->source = plan->kept.at[i]->source;
        s.call.tensors[plan->kept.at[i]->id].history.state =
            add_variable(&s, "history", initial[i]);
        push_next(&s, NULL);
    }
    graph->module->source = plan->input->source;
    for (int i = 0; i < plan->kept.count; i++) {
        struct history *history = &s.call.tensors[plan->kept.at[i]->id].history;
        if (history->plan.is_ring)
            history->cursor = cursor_for(&s, ring_slots(history));
    }

    call_graph_add_input(&s.call);
    if (plan->refills)
        refill_histories(&s.call, watch_inputs(&s));
    call_graph_add_rest(&s.call);

    for (int i = 0; i < plan->windowed->results.count; i++) {
        graph->module->source = plan->windowed->results.at[i]->source;
        hlo_add_result(graph, call_graph_whole(&s.call, plan->windowed->results.at[i]));
    }
    for (int i = 0; i < s.next.count; i++) {
        struct hlo_node *next =
            i < plan->kept.count ? call_graph_next_state(&s.call, plan->kept.at[i]) : s.next.at[i];
        hlo_add_result(graph,
                       s.signs_bytes && next->type == DTYPE_U8 ? with_sign_flipped(next) : next);
    }
    graph->module->source = NULL;
    return graph;
}

void stream_module(struct hlo_module *module, struct stream_request request)
{
    struct hlo_entry *entry = module->entries.at[0];
    const struct timing *timings = timings_for(entry, request);
    check_step(entry, timings, request);
    split_global_pools(entry->graph, timings);
    struct stream_plan plan =
        plan_stream(entry->graph, timings_for(entry, request), request.input, request.step);
    entry->graph = streaming_graph(&plan, request);
    hlo_sweep(entry->graph);
    merge_duplicates(module, NULL);
}
