#include "passes/streaming/stream_plan.h"

#include "passes/streaming/parts.h"

enum {
    MOST_REPEATED_COST = 6, /* for each element, to keep a narrower tensor; as to dequantize it */
    SPARSE_RATIO = 2, /* moving a history copies all of it twice, and a ring what is read, once */
};

/* The least state with which a node's past can be had. */
struct keeping {
    double bytes; /* for each frame of the input */
    int cost;     /* of the ops between that state and the node */
    bool is_upstream;
};

static bool can_have_history(const struct timing *timing, int64_t step)
{
    return span_length(timing->steady) > 0 && step % timing->pace.frames == 0;
}

static struct keeping keeping_of(const struct stream_plan *plan, const struct keeping *keepings,
                                 const struct hlo_node *node)
{
    const struct timing *timing = &plan->timings[node->id];
    struct keeping own = {(double)hlo_bytes(node) / (double)timing->time.length *
                              (double)timing->pace.positions / (double)timing->pace.frames,
                          0, false};
    bool moves = hlo_class_of(node) == HLO_CLASS_MOVEMENT;
    struct keeping upstream = {0, hlo_ops[node->op].cost, true};
    for (int i = 0; i < node->operand_count; i++) {
        const struct hlo_node *operand = node->operands[i];
        if (span_length(plan->timings[operand->id].steady) > 0 &&
            (i == 0 || operand != node->operands[0])) {
            upstream.bytes += keepings[operand->id].bytes;
            upstream.cost += keepings[operand->id].cost;
        }
    }
    upstream.cost = (int)min64(upstream.cost, MOST_REPEATED_COST + 1);
    if (!can_have_history(timing, plan->step))
        return upstream;
    if (!moves && hlo_class_of(node) != HLO_CLASS_ELEMENTWISE)
        return own;
    /* A view shares its operand's history with the other readers of that. */
    bool is_view = node->op == HLO_RESHAPE || node->op == HLO_SLICE || node->op == HLO_PAD;
    bool is_smaller = is_view ? upstream.bytes <= own.bytes : upstream.bytes < own.bytes;
    return is_smaller && upstream.cost <= MOST_REPEATED_COST ? upstream : own;
}

static void need(struct stream_plan *plan, const struct hlo_node *node, struct part_reading reading)
{
    struct arena *arena = node->graph->module->arena;
    const struct timing *timing = &plan->timings[node->id];
    if (timing->passage == PASSAGE_NONE ||
        (reading.time.axis != SHARED_OPERAND && reading.positions.count == 0))
        return;
    if (!runs_along(timing, reading.time))
        reading.positions = positions_of(arena, (struct span){0, timing->time.length});
    position_set *needed = &plan->tensors[node->id].needed;
    *needed = positions_union(arena, *needed, reading.positions);
}

static void need_whole(struct stream_plan *plan, const struct hlo_node *node)
{
    need(plan, node, (struct part_reading){.time.axis = SHARED_OPERAND});
}

static void need_operands(struct stream_plan *plan, const struct hlo_node *node, position_set part)
{
    for (int i = 0; i < node->operand_count; i++)
        need(plan, node->operands[i], part_reads(node, plan->timings, i, part));
}

/* The history begins with the oldest steady position that is needed. */
static void plan_history(struct stream_plan *plan, const struct hlo_node *node)
{
    struct arena *arena = node->graph->module->arena;
    const struct timing *timing = &plan->timings[node->id];
    struct tensor_plan *tensor = &plan->tensors[node->id];
    int64_t step = plan->step / timing->pace.frames * timing->pace.positions;
    struct span older = {timing->steady.begin, timing->steady.end - step};
    position_set read = positions_common(arena, tensor->needed, positions_of(arena, older));
    bool keeps_window = node == plan->input && plan->refills;
    if (span_length(older) == 0 || (read.count == 0 && !keeps_window))
        return;
    struct span kept = {keeps_window ? 0 : read.at[0].begin, timing->steady.end};
    tensor->history = (struct history_plan){
        kept, step, span_length(kept) > SPARSE_RATIO * (positions_count(read) + step)};
    tensor->computed =
        positions_union(arena, positions_minus(arena, tensor->needed, positions_of(arena, kept)),
                        positions_of(arena, newest_positions(&tensor->history)));
    plan->refills |= timing->dependence == DEPENDS_ON_OTHER_INPUTS;
}

static void plan_tensor(struct stream_plan *plan, const struct hlo_node *node, bool may_keep)
{
    struct tensor_plan *tensor = &plan->tensors[node->id];
    tensor->computed = tensor->needed;
    if (may_keep)
        plan_history(plan, node);
    tensor->computed = computable_positions(node, plan->timings, tensor->computed);
    if (is_built_in_runs(&plan->timings[node->id])) {
        for (int i = 0; i < tensor->computed.count; i++)
            need_operands(plan, node, (position_set){&tensor->computed.at[i], 1, 1});
    } else if (tensor->computed.count > 0) {
        need_operands(plan, node, tensor->computed);
    }
}

struct stream_plan plan_stream(const struct hlo_graph *windowed, const struct timing *timings,
                               int input, int64_t step)
{
    struct arena *arena = windowed->module->arena;
    int count = windowed->nodes.count;
    struct stream_plan plan = {windowed,
                               timings,
                               ARENA_ARRAY(arena, struct tensor_plan, count),
                               windowed->parameters.at[input],
                               step,
                               {0},
                               false};
    struct keeping *keepings = ARENA_ARRAY(arena, struct keeping, count);
    for (int id = 0; id < count; id++)
        if (span_length(timings[id].steady) > 0)
            keepings[id] = keeping_of(&plan, keepings, windowed->nodes.at[id]);

    for (int i = 0; i < windowed->results.count; i++)
        need_whole(&plan, windowed->results.at[i]);
    for (int id = count - 1; id >= 0; id--) {
        const struct hlo_node *node = windowed->nodes.at[id];
        if (timings[id].passage != PASSAGE_NONE)
            plan_tensor(&plan, node,
                        can_have_history(&timings[id], step) && !keepings[id].is_upstream);
        for (int i = 0; timings[id].passage == PASSAGE_NONE && i < node->operand_count; i++)
            need_whole(&plan, node->operands[i]);
    }
    for (int id = 0; id < count; id++)
        if (has_history(&plan.tensors[id]))
            VEC_PUSH(arena, &plan.kept, windowed->nodes.at[id]);
    return plan;
}
