#include "passes/streaming/in_step.h"

#include "passes/batches/row_flow.h"

enum { MOST_REPEATED_OPS = 32 };

static bool is_pointwise(struct window_axis window)
{
    return window.taps == 1 && window.stride == 1 && window.input_dilation == 1 &&
           window.low == 0 && window.high == 0;
}

int operand_axis_in_step(const struct hlo_node *node, int operand, struct time_axis time)
{
    if (hlo_class_of(node) == HLO_CLASS_CONTROL)
        return MIXED_OPERAND;
    if (node->op == HLO_CONVOLUTION && time.axis < hlo_rank(node) - 1 &&
        is_pointwise(hlo_window_axis(node, time.axis)))
        return operand == 0 ? time.axis : SHARED_OPERAND;
    int64_t stride =
        operand_row_stride(node, operand, dims_strides(node->dims).at[time.axis], time.length);
    if (stride == ROWS_SHARE)
        return SHARED_OPERAND;
    struct dims sizes = node->operands[operand]->dims;
    int axis = stride == ROWS_MIX ? -1 : batch_axis(sizes, stride, time.length);
    return axis >= 0 && dims_strides(sizes).at[axis] == stride ? axis : MIXED_OPERAND;
}

struct dims dims_holding(struct dims dims, struct time_axis time, int64_t count)
{
    return dims_with(dims, time.axis, dims.at[time.axis] / time.length * count);
}

struct hlo_node *clone_in_step(struct hlo_graph *graph, const struct hlo_node *node,
                               struct time_axis time, int64_t count,
                               struct hlo_node *const *operands)
{
    struct hlo_attrs attrs = *node->attrs;
    if (node->op == HLO_SLICE)
        attrs.low = dims_holding(attrs.low, time, count);
    return hlo_add_node(graph, node->op, node->type, dims_holding(node->dims, time, count),
                        operands, node->operand_count, &attrs);
}

static bool repeats_within(const struct hlo_node *node, struct time_axis time, int *ops_left)
{
    if (node->op == HLO_IOTA)
        return node->attrs->axis != time.axis;
    bool repeats = node->operand_count > 0 && --*ops_left >= 0;
    for (int i = 0; i < node->operand_count && repeats; i++) {
        int axis = operand_axis_in_step(node, i, time);
        repeats =
            axis == SHARED_OPERAND ||
            (axis != MIXED_OPERAND &&
             repeats_within(node->operands[i], (struct time_axis){axis, time.length}, ops_left));
    }
    return repeats;
}

bool is_repeated(const struct hlo_node *node, struct time_axis time)
{
    return repeats_within(node, time, &(int){MOST_REPEATED_OPS});
}

struct hlo_node *repeat_again(struct hlo_graph *graph, const struct hlo_node *node,
                              struct time_axis time, int64_t count, struct hlo_node *const *wholes)
{
    struct hlo_node **operands =
        ARENA_ARRAY(graph->module->arena, struct hlo_node *, node->operand_count);
    for (int i = 0; i < node->operand_count; i++) {
        int axis = operand_axis_in_step(node, i, time);
        operands[i] = axis == SHARED_OPERAND
                          ? wholes[node->operands[i]->id]
                          : repeat_again(graph, node->operands[i],
                                         (struct time_axis){axis, time.length}, count, wholes);
    }
    return clone_in_step(graph, node, time, count, operands);
}
