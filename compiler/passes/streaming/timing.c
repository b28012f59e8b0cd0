#include "passes/streaming/timing.h"

#include "hlo/evaluate.h"

#include <string.h>

struct follower {
    struct timing *timings;
    int64_t window; /* the input's frames */
};

static const struct timing *timing_of(const struct follower *f, const struct hlo_node *node)
{
    return &f->timings[node->id];
}

/* An axis of one position could be any axis, so the trail ends there. */
static bool is_followed(const struct timing *timing)
{
    return timing->passage != PASSAGE_NONE && timing->time.length > 1;
}

bool runs_along(const struct timing *timing, struct time_axis time)
{
    return timing->passage != PASSAGE_NONE && timing->time.axis == time.axis &&
           timing->time.length == time.length;
}

/* Whether time is all of its axis. */
static bool fills_axis(const struct follower *f, const struct hlo_node *node)
{
    const struct timing *timing = timing_of(f, node);
    return is_followed(timing) && node->dims.at[timing->time.axis] == timing->time.length;
}

static enum dependence whole_dependence(const struct timing *timing)
{
    return timing->passage == PASSAGE_NONE ? timing->dependence : DEPENDS_ON_THE_CALL;
}

static void add_dependence(struct timing *timing, enum dependence dependence)
{
    if (dependence > timing->dependence)
        timing->dependence = dependence;
}

/* The pace of a tensor that has `gives` positions for every `takes` of another. */
static struct pace scaled_pace(struct pace pace, int64_t takes, int64_t gives)
{
    int64_t common = gcd64(pace.positions, takes);
    return (struct pace){saturating_mul(pace.frames, takes / common),
                         saturating_mul(pace.positions / common, gives)};
}

static bool same_positions(const struct literal *value, struct time_axis time, int64_t a, int64_t b)
{
    size_t bytes = (size_t)(dims_strides(value->dims).at[time.axis] * dtype_bytes(value->type));
    const char *data = value->data, *end = data + literal_bytes(value);
    for (; data < end; data += bytes * (size_t)time.length)
        if (memcmp(data + bytes * (size_t)a, data + bytes * (size_t)b, bytes) != 0)
            return false;
    return true;
}

/* The longest span in which a known tensor repeats with that period, as the divisors of an average
 * pool do away from the edges. */
static struct span periodic_span(struct hlo_node *node, struct time_axis time, int64_t period)
{
    const struct literal *value = hlo_known_value(node);
    struct span longest = {0};
    for (int64_t begin = 0, at = 0; value && at < time.length - period; at++) {
        if (!same_positions(value, time, at, at + period))
            begin = at + 1;
        else if (at + 1 + period - begin > span_length(longest))
            longest = (struct span){begin, at + 1 + period};
    }
    return longest;
}

static void join_timed_operand(struct timing *timing, const struct timing *operand)
{
    struct pace a = timing->pace, b = operand->pace;
    int64_t common = gcd64(a.frames, b.frames);
    timing->pace = (struct pace){saturating_mul(a.frames, b.frames / common),
                                 saturating_mul(a.positions, b.frames / common)};
    bool keeps_pace = timing->pace.positions == saturating_mul(b.positions, a.frames / common);
    timing->steady = keeps_pace ? span_overlap(timing->steady, operand->steady) : (struct span){0};
    add_dependence(timing, operand->dependence);
}

static bool is_in_step(const struct follower *f, const struct hlo_node *node, struct time_axis time)
{
    for (int i = 0; i < node->operand_count; i++) {
        const struct timing *operand = timing_of(f, node->operands[i]);
        int axis = operand_axis_in_step(node, i, time);
        bool joins_in_time = node->op == HLO_CONCATENATE && node->attrs->axis == time.axis;
        if (axis == MIXED_OPERAND || ((is_followed(operand) || joins_in_time) &&
                                      !runs_along(operand, (struct time_axis){axis, time.length})))
            return false;
    }
    return true;
}

static struct timing through_step(const struct follower *f, const struct hlo_node *node,
                                  const struct timing *leader, struct time_axis time)
{
    struct timing timing = {PASSAGE_IN_STEP, .time = time, .pace = leader->pace,
                            .steady = leader->steady};
    for (int i = 0; i < node->operand_count; i++)
        if (is_followed(timing_of(f, node->operands[i])))
            join_timed_operand(&timing, timing_of(f, node->operands[i]));
    for (int i = 0; i < node->operand_count; i++) {
        struct hlo_node *operand = node->operands[i];
        if (is_followed(timing_of(f, operand)))
            continue;
        add_dependence(&timing, whole_dependence(timing_of(f, operand)));
        struct time_axis along = {operand_axis_in_step(node, i, time), time.length};
        if (along.axis != SHARED_OPERAND && !is_repeated(operand, along))
            timing.steady =
                span_overlap(timing.steady, periodic_span(operand, along, timing.pace.positions));
    }
    return timing;
}

static struct timing through_reshape(const struct hlo_node *node, const struct timing *x)
{
    int64_t before = dims_strides(node->operands[0]->dims).at[x->time.axis];
    int64_t period = before * x->time.length;
    struct dims strides = dims_strides(node->dims);
    for (int axis = 0; axis < hlo_rank(node); axis++) {
        int64_t after = strides.at[axis], common = gcd64(before, after);
        if (after >= period || period % after != 0 || after * node->dims.at[axis] % period != 0)
            continue;
        return (struct timing){
            PASSAGE_RESHAPE,
            x->dependence,
            {axis, period / after},
            scaled_pace(x->pace, after / common, before / common),
            {ceil_div(x->steady.begin * before, after), x->steady.end * before / after},
            NULL};
    }
    return (struct timing){0};
}

struct window_axis window_along(const struct hlo_node *node, int axis)
{
    if (node->op != HLO_SLICE && node->op != HLO_PAD)
        return hlo_window_axis(node, axis);
    int64_t stride = node->attrs->strides.at[axis], low = node->attrs->low.at[axis];
    bool pads = node->op == HLO_PAD;
    return (struct window_axis){.input = node->operands[0]->dims.at[axis],
                                .taps = 1,
                                .stride = pads ? 1 : stride,
                                .dilation = 1,
                                .input_dilation = pads ? stride : 1,
                                .low = pads ? low : -low};
}

static struct timing through_window(const struct follower *f, const struct hlo_node *node,
                                    const struct timing *x)
{
    int axis = x->time.axis;
    struct window_axis window = window_along(node, axis);
    int64_t length = node->dims.at[axis];
    bool is_spatial = node->op != HLO_CONVOLUTION || (axis > 0 && axis < hlo_rank(node) - 1);
    if (!is_spatial || window.input_dilation > 1 ||
        (node->op != HLO_PAD && !always_meets_input(window, length)))
        return (struct timing){0};
    int64_t last_start = x->steady.end + window.low - dilated_size(window.taps, window.dilation);
    struct timing timing = {PASSAGE_WINDOW,
                            x->dependence,
                            {axis, length},
                            scaled_pace(x->pace, window.stride, 1),
                            {ceil_div(x->steady.begin + window.low, window.stride),
                             floor_div(last_start, window.stride) + 1},
                            NULL};
    for (int i = 1; i < node->operand_count; i++)
        add_dependence(&timing, whole_dependence(timing_of(f, node->operands[i])));
    return timing;
}

static struct timing through_frames(const struct hlo_node *node, const struct timing *x)
{
    const struct framing *framing = find_framing(node);
    if (!framing)
        return (struct timing){0};
    struct span steady = {0};
    for (int64_t begin = framing->regular.begin, at = begin; at < framing->regular.end; at++) {
        if (framing->reads[at].begin < x->steady.begin || framing->reads[at].end > x->steady.end)
            begin = at + 1;
        else if (at + 1 - begin > span_length(steady))
            steady = (struct span){begin, at + 1};
    }
    int axis = x->time.axis + framing->axis;
    return (struct timing){PASSAGE_FRAMES,
                           x->dependence,
                           {axis, node->dims.at[axis]},
                           scaled_pace(x->pace, framing->hop, framing->period),
                           steady,
                           framing};
}

/* The part with the most steady positions decides. The others count as its edges. */
static struct timing through_join(const struct follower *f, const struct hlo_node *node)
{
    int axis = (int)node->attrs->axis;
    struct timing timing = {0};
    int64_t offset = 0;
    for (int i = 0; i < node->operand_count; offset += node->operands[i++]->dims.at[axis]) {
        const struct timing *part = timing_of(f, node->operands[i]);
        if (fills_axis(f, node->operands[i]) && part->time.axis == axis &&
            span_length(part->steady) >= span_length(timing.steady))
            timing = (struct timing){PASSAGE_JOIN,
                                     part->dependence,
                                     {axis, node->dims.at[axis]},
                                     part->pace,
                                     {offset + part->steady.begin, offset + part->steady.end},
                                     NULL};
    }
    return timing;
}

static struct timing follow(const struct follower *f, const struct hlo_node *node)
{
    const struct timing *leader = NULL;
    for (int i = node->operand_count - 1; i >= 0; i--)
        if (is_followed(timing_of(f, node->operands[i])))
            leader = timing_of(f, node->operands[i]);
    /* A part of it may need one more axis. */
    if (!leader || hlo_rank(node) == MAX_RANK || hlo_count(node) == 0)
        return (struct timing){0};
    for (int axis = 0; axis < hlo_rank(node); axis++) {
        struct time_axis time = {axis, leader->time.length};
        if (node->dims.at[axis] % time.length == 0 && is_in_step(f, node, time))
            return through_step(f, node, leader, time);
    }
    if (node->op == HLO_RESHAPE)
        return through_reshape(node, leader);
    if (node->op == HLO_CONCATENATE)
        return through_join(f, node);
    if (!fills_axis(f, node->operands[0]))
        return (struct timing){0};
    if (node->op == HLO_GATHER && node->attrs->axis == leader->time.axis)
        return through_frames(node, leader);
    bool is_window = node->op == HLO_CONVOLUTION || node->op == HLO_REDUCE_WINDOW ||
                     node->op == HLO_SLICE || node->op == HLO_PAD;
    return is_window ? through_window(f, node, leader) : (struct timing){0};
}

static struct timing timing_after(const struct follower *f, const struct hlo_node *node)
{
    struct timing timing = follow(f, node);
    for (int i = 0; i < node->operand_count && timing.passage == PASSAGE_NONE; i++)
        add_dependence(&timing, whole_dependence(timing_of(f, node->operands[i])));
    timing.steady = span_overlap(timing.steady, (struct span){0, timing.time.length});
    /* Where even the least step moves every steady position out, nothing is left to keep. */
    if (span_length(timing.steady) <= timing.pace.positions || timing.pace.frames > f->window ||
        timing.dependence == DEPENDS_ON_THE_CALL) {
        timing.steady = (struct span){0};
        timing.pace = (struct pace){1, 1};
    }
    return timing;
}

struct timing *find_timings(const struct hlo_graph *graph, int input_count, int input, int axis)
{
    struct follower f = {ARENA_ARRAY(graph->module->arena, struct timing, graph->nodes.count),
                         graph->parameters.at[input]->dims.at[axis]};
    for (int id = 0; id < graph->nodes.count; id++) {
        const struct hlo_node *node = graph->nodes.at[id];
        if (node->op != HLO_PARAMETER)
            f.timings[id] = timing_after(&f, node);
        else if (node->attrs->index == input)
            f.timings[id] = (struct timing){PASSAGE_INPUT, .time = {axis, f.window}, .pace = {1, 1},
                                            .steady = {0, f.window}};
        else
            f.timings[id].dependence =
                node->attrs->index < input_count ? DEPENDS_ON_OTHER_INPUTS : DEPENDS_ON_THE_CALL;
    }
    return f.timings;
}

/* An op that only moves elements asks for nothing, since it can as well read its operand's past. */
int64_t step_unit(const struct hlo_graph *graph, const struct timing *timings, int64_t window,
                  const struct hlo_node **cause)
{
    int64_t unit = 1;
    for (int id = 0; id < graph->nodes.count; id++) {
        const struct hlo_node *node = graph->nodes.at[id];
        if (span_length(timings[id].steady) == 0 || hlo_class_of(node) == HLO_CLASS_MOVEMENT)
            continue;
        int64_t frames = timings[id].pace.frames;
        int64_t multiple = saturating_mul(unit, frames / gcd64(unit, frames));
        if (multiple > unit && multiple <= window) {
            unit = multiple;
            *cause = node;
        }
    }
    return unit;
}
