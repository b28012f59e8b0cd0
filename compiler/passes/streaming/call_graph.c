#include "passes/streaming/call_graph.h"

#include "hlo/builder.h"
#include "hlo/evaluate.h"
#include "passes/streaming/parts.h"

#include <assert.h>

static struct arena *arena_of(const struct call_graph *call)
{
    return call->graph->module->arena;
}

struct call_graph call_graph_begin(const struct stream_plan *plan)
{
    const struct hlo_graph *windowed = plan->windowed;
    struct arena *arena = windowed->module->arena;
    int count = windowed->nodes.count;
    struct call_graph call = {plan, hlo_graph_new(windowed->module),
                              ARENA_ARRAY(arena, struct hlo_node *, count),
                              ARENA_ARRAY(arena, struct streamed_tensor, count)};
    for (int id = 0; id < count; id++)
        call.tensors[id].history = history_of(plan, windowed->nodes.at[id]);
    for (int i = 0; i < windowed->parameters.count; i++) {
        const struct hlo_node *parameter = windowed->parameters.at[i];
        struct dims dims = parameter->dims;
        if (parameter == plan->input)
            dims = dims_holding(dims, plan->timings[parameter->id].time, plan->step);
        windowed->module->source = parameter->source;
        call.wholes[parameter->id] = hlo_parameter(call.graph, parameter->type, dims);
    }
    return call;
}

/* Consecutive positions of one tensor. */
struct stretch {
    struct hlo_node *value;
    int64_t held; /* the positions that it has */
    struct span span;
};

/* The longest stretch of a computed part that begins the span, or else one from the history. */
static struct stretch stretch_at(struct call_graph *call, const struct streamed_tensor *tensor,
                                 struct span span)
{
    struct stretch best = {0};
    for (int i = 0; i < tensor->computed.count; i++) {
        const struct held_part *part = &tensor->computed.at[i];
        int64_t count = min64(positions_reach(part->positions, span.begin), span.end) - span.begin;
        int64_t offset = positions_below(part->positions, span.begin);
        if (count > span_length(best.span))
            best = (struct stretch){
                part->value, positions_count(part->positions), {offset, offset + count}};
    }
    if (best.value)
        return best;

    const struct history *history = &tensor->history;
    struct span older = {history->plan.kept.begin, newest_positions(&history->plan).begin};
    assert(span.begin >= older.begin && span.begin < older.end);
    span.end = min64(span.end, older.end);
    if (history->state && !history->plan.is_ring)
        return (struct stretch){
            history->state, span_length(older), {span.begin - older.begin, span.end - older.begin}};
    return (struct stretch){history->state
                                ? ring_read(call->graph, history, span)
                                : repeat_newest(call->graph, history, tensor->newest, span),
                            span_length(span),
                            {0, span_length(span)}};
}

static struct hlo_node *assemble(struct call_graph *call, const struct streamed_tensor *tensor,
                                 position_set positions)
{
    VEC(struct stretch) stretches = {0};
    for (int i = 0; i < positions.count; i++) {
        for (struct span rest = positions.at[i]; span_length(rest) > 0;) {
            struct stretch next = stretch_at(call, tensor, rest);
            struct stretch *last = stretches.count ? &stretches.at[stretches.count - 1] : NULL;
            if (last && last->value == next.value && last->span.end == next.span.begin)
                last->span.end = next.span.end;
            else
                VEC_PUSH(arena_of(call), &stretches, next);
            rest.begin += span_length(next.span);
        }
    }
    struct time_axis time = tensor->history.time;
    hlo_node_list slices = {0};
    for (const struct stretch *at = stretches.at; at < stretches.at + stretches.count; at++)
        VEC_PUSH(arena_of(call), &slices,
                 slice_positions(call->graph, at->value, (struct time_axis){time.axis, at->held},
                                 at->span));
    return join_positions(call->graph, slices, time.axis,
                          tensor->history.dims.at[time.axis] / time.length);
}

static struct hlo_node *take(struct call_graph *call, const struct hlo_node *node,
                             position_set positions)
{
    struct streamed_tensor *tensor = &call->tensors[node->id];
    struct held_part part = {positions, assemble(call, tensor, positions)};
    VEC_PUSH(arena_of(call), &tensor->joined, part);
    return part.value;
}

static struct hlo_node *take_span(struct call_graph *call, const struct hlo_node *node,
                                  struct span span)
{
    return take(call, node, positions_of(arena_of(call), span));
}

struct hlo_node *call_graph_whole(struct call_graph *call, const struct hlo_node *node)
{
    const struct timing *timing = &call->plan->timings[node->id];
    if (timing->passage == PASSAGE_NONE)
        return call->wholes[node->id];
    return take_span(call, node, (struct span){0, timing->time.length});
}

/* Of a node that has no time axis, or another one than its reader. */
static struct hlo_node *take_from_whole(struct call_graph *call, const struct hlo_node *node,
                                        struct part_reading reading)
{
    struct arena *arena = arena_of(call);
    const struct timing *timing = &call->plan->timings[node->id];
    int64_t count = positions_count(reading.positions);
    if (count == reading.time.length)
        return call_graph_whole(call, node);
    if (timing->passage == PASSAGE_NONE && timing->dependence != DEPENDS_ON_THE_CALL &&
        is_repeated(node, reading.time))
        return repeat_again(call->graph, node, reading.time, count, call->wholes);

    struct held_part whole = {positions_of(arena, (struct span){0, reading.time.length}),
                              call_graph_whole(call, node)};
    struct streamed_tensor tensor = {.computed = {&whole, 1, 1},
                                     .history = {.dims = node->dims, .time = reading.time}};
    struct hlo_node *part = assemble(call, &tensor, reading.positions);
    const struct literal *value = hlo_known_value(part);
    return value ? hlo_constant(call->graph, value) : part;
}

static struct hlo_node *read_operand(struct call_graph *call, const struct hlo_node *operand,
                                     struct part_reading reading)
{
    if (reading.time.axis == SHARED_OPERAND)
        return call_graph_whole(call, operand);
    if (reading.positions.count == 0)
        return NULL;
    return runs_along(&call->plan->timings[operand->id], reading.time)
               ? take(call, operand, reading.positions)
               : take_from_whole(call, operand, reading);
}

static void add_part(struct call_graph *call, const struct hlo_node *node, position_set positions)
{
    if (positions.count == 0)
        return;
    const struct timing *timings = call->plan->timings;
    struct hlo_node **operands =
        ARENA_ARRAY(arena_of(call), struct hlo_node *, node->operand_count);
    for (int i = 0; i < node->operand_count; i++)
        operands[i] =
            read_operand(call, node->operands[i], part_reads(node, timings, i, positions));
    struct held_part part = {
        positions, build_part(call->graph, node, &timings[node->id], positions, operands)};
    VEC_PUSH(arena_of(call), &call->tensors[node->id].computed, part);
}

/* A light op is built for each part of its operand, so that it can end that part's kernel. A heavy
 * one takes all its positions at once, and reads its weights once. */
static held_part_list parts_to_follow(const struct call_graph *call, const struct hlo_node *node)
{
    held_part_list most = {0};
    bool is_light = hlo_class_of(node) == HLO_CLASS_ELEMENTWISE || node->op == HLO_RESHAPE;
    if (!is_light || call->plan->timings[node->id].passage != PASSAGE_IN_STEP)
        return most;
    for (int i = 0; i < node->operand_count; i++) {
        int id = node->operands[i]->id;
        if (!has_history(&call->plan->tensors[id]) &&
            call->tensors[id].computed.count > max64(most.count, 1))
            most = call->tensors[id].computed;
    }
    return most;
}

static void add_parts(struct call_graph *call, const struct hlo_node *node)
{
    struct arena *arena = arena_of(call);
    position_set rest = call->plan->tensors[node->id].computed;
    if (is_built_in_runs(&call->plan->timings[node->id])) {
        for (int i = 0; i < rest.count; i++)
            add_part(call, node, positions_of(arena, rest.at[i]));
        return;
    }
    held_part_list followed = parts_to_follow(call, node);
    for (int i = 0; i < followed.count; i++) {
        add_part(call, node, positions_common(arena, rest, followed.at[i].positions));
        rest = positions_minus(arena, rest, followed.at[i].positions);
    }
    add_part(call, node, rest);
}

static void add_whole(struct call_graph *call, const struct hlo_node *node)
{
    struct hlo_node **operands =
        ARENA_ARRAY(arena_of(call), struct hlo_node *, node->operand_count);
    for (int i = 0; i < node->operand_count; i++)
        operands[i] = call_graph_whole(call, node->operands[i]);
    call->wholes[node->id] = hlo_clone(call->graph, node, operands);
}

static void add_node(struct call_graph *call, const struct hlo_node *node)
{
    const struct timing *timing = &call->plan->timings[node->id];
    struct streamed_tensor *tensor = &call->tensors[node->id];
    call->graph->module->source = node->source;
    if (timing->passage == PASSAGE_INPUT) {
        struct span newest = {timing->time.length - call->plan->step, timing->time.length};
        struct held_part part = {positions_of(arena_of(call), newest), call->wholes[node->id]};
        VEC_PUSH(arena_of(call), &tensor->computed, part);
    } else if (timing->passage != PASSAGE_NONE) {
        add_parts(call, node);
    } else if (node->op != HLO_PARAMETER) {
        add_whole(call, node);
    }
    if (!has_history(&call->plan->tensors[node->id]))
        return;
    tensor->newest = take_span(call, node, newest_positions(&tensor->history.plan));
    if (tensor->history.plan.is_ring && tensor->history.state)
        ring_write(call->graph, &tensor->history, tensor->newest);
}

void call_graph_add_input(struct call_graph *call)
{
    add_node(call, call->plan->input);
}

void call_graph_add_rest(struct call_graph *call)
{
    const struct hlo_graph *windowed = call->plan->windowed;
    for (int id = 0; id < windowed->nodes.count; id++)
        if (windowed->nodes.at[id] != call->plan->input)
            add_node(call, windowed->nodes.at[id]);
}

struct hlo_node *call_graph_next_state(struct call_graph *call, const struct hlo_node *node)
{
    struct streamed_tensor tensor = call->tensors[node->id];
    const struct history_plan *plan = &tensor.history.plan;
    if (plan->is_ring)
        return tensor.history.state;
    call->graph->module->source = node->source;
    /* What has been joined for a user is copied once more, where its parts would be twice. */
    struct span next = {plan->kept.begin + plan->step, plan->kept.end};
    for (int i = 0; i < tensor.joined.count; i++)
        if (positions_reach(tensor.joined.at[i].positions, next.begin) >= next.end)
            tensor.computed = (held_part_list){&tensor.joined.at[i], 1, 1};
    return assemble(call, &tensor, positions_of(arena_of(call), next));
}
