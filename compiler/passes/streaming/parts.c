#include "passes/streaming/parts.h"

#include "hlo/builder.h"

enum {
    MOST_KERNELS = 3, /* for one layer: the window's start, its end, and one more */
    MOST_RUNS = 32,   /* each costs a slice */
};

/* What a run of a window's positions reads, and how the window lies on just that. */
struct reach {
    position_set positions;
    int64_t low, high, dilation;
};

/* Taps that lie far apart are drawn together, so that what is between them need not be read. */
static struct reach reach_of(struct arena *arena, struct window_axis window, struct span run)
{
    int64_t first = run.begin * window.stride - window.low;
    int64_t block = dilated_size(span_length(run), window.stride);
    position_set input = positions_of(arena, (struct span){0, window.input}), read = {0};
    bool is_sparse = window.dilation > block && window.taps <= MOST_RUNS;
    for (int64_t tap = 0; tap < window.taps && is_sparse; tap++) {
        int64_t begin = first + tap * window.dilation;
        positions_append(arena, &read, (struct span){begin, begin + block});
    }
    if (positions_common(arena, read, input).count == 0) {
        is_sparse = false;
        read = positions_of(
            arena, (struct span){first, first + block + (window.taps - 1) * window.dilation});
    }
    return (struct reach){positions_common(arena, read, input), positions_below(read, 0),
                          positions_count(read) - positions_below(read, window.input),
                          is_sparse ? block : window.dilation};
}

bool is_built_in_runs(const struct timing *timing)
{
    return timing->passage == PASSAGE_WINDOW || timing->passage == PASSAGE_FRAMES;
}

position_set computable_positions(const struct hlo_node *node, const struct timing *timings,
                                  position_set wanted)
{
    struct arena *arena = node->graph->module->arena;
    const struct timing *timing = &timings[node->id];
    if (timing->passage == PASSAGE_RESHAPE) {
        int64_t length = timing->time.length;
        int64_t unit = length / gcd64(length, timings[node->operands[0]->id].time.length);
        position_set rounded = {0};
        for (const struct span *run = wanted.at; run < wanted.at + wanted.count; run++)
            positions_append(arena, &rounded,
                             (struct span){run->begin / unit * unit, round_up(run->end, unit)});
        wanted = rounded;
    }
    bool takes_kernels = is_built_in_runs(timing) && hlo_class_of(node) != HLO_CLASS_MOVEMENT;
    return positions_in_runs(arena, wanted, takes_kernels ? MOST_KERNELS : MOST_RUNS);
}

static struct part_reading reshape_reads(struct arena *arena, const struct timing *timing,
                                         const struct timing *x, position_set part)
{
    int64_t common = gcd64(timing->time.length, x->time.length);
    int64_t unit = timing->time.length / common, operand_unit = x->time.length / common;
    struct part_reading reading = {x->time, {0}};
    for (const struct span *run = part.at; run < part.at + part.count; run++)
        positions_append(
            arena, &reading.positions,
            (struct span){run->begin / unit * operand_unit, run->end / unit * operand_unit});
    return reading;
}

static struct part_reading join_reads(const struct hlo_node *node, int operand, position_set part)
{
    int axis = (int)node->attrs->axis;
    int64_t offset = 0, length = node->operands[operand]->dims.at[axis];
    for (int i = 0; i < operand; i++)
        offset += node->operands[i]->dims.at[axis];
    struct part_reading reading = {{axis, length}, {0}};
    for (const struct span *run = part.at; run < part.at + part.count; run++)
        positions_append(node->graph->module->arena, &reading.positions,
                         span_overlap((struct span){run->begin - offset, run->end - offset},
                                      (struct span){0, length}));
    return reading;
}

struct part_reading part_reads(const struct hlo_node *node, const struct timing *timings,
                               int operand, position_set part)
{
    struct arena *arena = node->graph->module->arena;
    const struct timing *timing = &timings[node->id], *x = &timings[node->operands[0]->id];
    if (timing->passage == PASSAGE_IN_STEP)
        return (struct part_reading){
            {operand_axis_in_step(node, operand, timing->time), timing->time.length}, part};
    if (timing->passage == PASSAGE_JOIN)
        return join_reads(node, operand, part);
    if (timing->passage == PASSAGE_RESHAPE)
        return reshape_reads(arena, timing, x, part);
    if (operand > 0)
        return (struct part_reading){.time.axis = SHARED_OPERAND};
    if (timing->passage == PASSAGE_FRAMES)
        return (struct part_reading){
            x->time, positions_of(arena, framing_reach(timing->framing, part.at[0]))};
    return (struct part_reading){
        x->time, reach_of(arena, window_along(node, x->time.axis), part.at[0]).positions};
}

static struct hlo_node *build_window(struct hlo_graph *graph, const struct hlo_node *node, int axis,
                                     struct span run, struct hlo_node *const *operands)
{
    struct dims dims = dims_with(node->dims, axis, span_length(run));
    if (node->op == HLO_PAD && !operands[0])
        return hlo_broadcast_to(graph, operands[1], dims);
    struct reach reach = reach_of(graph->module->arena, window_along(node, axis), run);
    bool adds_nothing = node->op == HLO_PAD || node->op == HLO_SLICE;
    if (adds_nothing && dims_equal(dims, operands[0]->dims))
        return operands[0];
    struct hlo_attrs attrs = *node->attrs;
    int at = node->op == HLO_CONVOLUTION ? axis - 1 : axis;
    attrs.low.at[at] = reach.low;
    if (node->op != HLO_SLICE)
        attrs.high.at[at] = reach.high;
    if (node->op != HLO_SLICE && node->op != HLO_PAD)
        attrs.dilations.at[at] = reach.dilation;
    return hlo_add_node(graph, node->op, node->type, dims, operands, node->operand_count, &attrs);
}

static struct hlo_node *build_join(struct hlo_graph *graph, const struct hlo_node *node,
                                   struct hlo_node *const *operands)
{
    hlo_node_list parts = {0};
    for (int i = 0; i < node->operand_count; i++)
        if (operands[i])
            VEC_PUSH(graph->module->arena, &parts, operands[i]);
    return hlo_concatenate(graph, parts.at, parts.count, (int)node->attrs->axis);
}

struct hlo_node *build_part(struct hlo_graph *graph, const struct hlo_node *node,
                            const struct timing *timing, position_set part,
                            struct hlo_node *const *operands)
{
    switch (timing->passage) {
    case PASSAGE_WINDOW:
        return build_window(graph, node, timing->time.axis, part.at[0], operands);
    case PASSAGE_FRAMES:
        return cut_framing(graph, node, timing->framing, part.at[0], operands[0]);
    case PASSAGE_JOIN:
        return build_join(graph, node, operands);
    default:
        return clone_in_step(graph, node, timing->time, positions_count(part), operands);
    }
}
