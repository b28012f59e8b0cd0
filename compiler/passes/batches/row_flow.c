#include "passes/batches/row_flow.h"

/* In place of an operand's axis. */
enum { NO_AXIS = -1, CROSSED_AXIS = -2 };

int batch_axis(struct dims sizes, int64_t stride, int64_t batch)
{
    struct dims strides = dims_strides(sizes);
    for (int axis = 0; axis < sizes.count; axis++)
        if (stride % strides.at[axis] == 0 &&
            strides.at[axis] * sizes.at[axis] % (stride * batch) == 0)
            return axis;
    return -1;
}

static int unless(bool is_crossed, int axis)
{
    return is_crossed ? CROSSED_AXIS : axis;
}

static bool is_padded(const struct hlo_attrs *attrs, int axis)
{
    return attrs->low.at[axis] != 0 || attrs->high.at[axis] != 0 || attrs->strides.at[axis] != 1;
}

static int gather_axis(const struct hlo_node *node, int operand, int axis)
{
    int shared = (int)node->attrs->batch_rank, first = (int)node->attrs->axis;
    int chosen = hlo_rank(node->operands[1]) - shared;
    if (axis < shared)
        return axis;
    if (axis >= first && axis < first + chosen)
        return operand == 0 ? NO_AXIS : axis - first + shared;
    if (operand > 0)
        return NO_AXIS;
    return axis < first ? axis : axis - chosen + node->operand_count - 1;
}

static int scatter_axis(const struct hlo_node *node, int operand, int axis)
{
    int indexed = node->operand_count - 2;
    if (axis < indexed)
        return CROSSED_AXIS;
    if (operand == 1)
        return axis - indexed + hlo_rank(node->operands[2]);
    return operand == 0 ? axis : NO_AXIS;
}

/* The operand's axis that moves with the result's. Along it, rows repeat every `period` places. */
static int operand_axis(const struct hlo_node *node, int operand, int axis, int64_t period)
{
    const struct hlo_attrs *attrs = node->attrs;
    const struct hlo_node *source = node->operands[operand];
    int last = hlo_rank(node) - 1;
    switch (node->op) {
    case HLO_BROADCAST:
        return dims_find(attrs->axes, axis);
    case HLO_TRANSPOSE:
        return (int)attrs->axes.at[axis];
    case HLO_SLICE:
        return unless(attrs->low.at[axis] % period != 0 || attrs->strides.at[axis] != 1, axis);
    case HLO_PAD:
        return operand == 0 ? unless(is_padded(attrs, axis), axis) : NO_AXIS;
    case HLO_CONCATENATE:
        return axis;
    case HLO_REVERSE:
        return unless(dims_find(attrs->axes, axis) >= 0, axis);
    case HLO_MASK:
    case HLO_TRIM:
        return operand == 0 ? unless(dims_find(attrs->axes, axis) >= 0, axis) : NO_AXIS;
    case HLO_DYNAMIC_SLICE:
    case HLO_DYNAMIC_UPDATE:
        if (operand > (node->op == HLO_DYNAMIC_UPDATE))
            return NO_AXIS;
        return unless(source->dims.at[axis] != node->dims.at[axis], axis);
    case HLO_GATHER:
        return gather_axis(node, operand, axis);
    case HLO_SCATTER:
        return scatter_axis(node, operand, axis);
    case HLO_DOT:
        return axis == last - operand ? NO_AXIS : axis;
    case HLO_CONVOLUTION:
        return unless(axis != 0, operand == 0 ? 0 : NO_AXIS);
    case HLO_REDUCE:
        return (int)dims_complement(attrs->axes, hlo_rank(source)).at[axis];
    case HLO_REDUCE_WINDOW:
        return unless(attrs->window.at[axis] != 1 || is_padded(attrs, axis), axis);
    case HLO_SCAN:
    case HLO_FFT:
        return unless(axis == attrs->axis, axis);
    case HLO_SORT:
        return unless(axis == last, axis);
    default:
        return CROSSED_AXIS;
    }
}

int64_t operand_row_stride(const struct hlo_node *node, int operand, int64_t stride, int64_t batch)
{
    if (stride == ROWS_SHARE || node->op == HLO_RESHAPE ||
        hlo_class_of(node) == HLO_CLASS_ELEMENTWISE)
        return stride;
    int axis = batch_axis(node->dims, stride, batch);
    if (axis < 0)
        return ROWS_MIX;
    int64_t places = stride / dims_strides(node->dims).at[axis]; /* of one row, along the axis */
    int found = operand_axis(node, operand, axis, places * batch);
    if (found == NO_AXIS)
        return ROWS_SHARE;
    struct dims sizes = node->operands[operand]->dims;
    if (found == CROSSED_AXIS || sizes.at[found] % (places * batch) != 0)
        return ROWS_MIX;
    return places * dims_strides(sizes).at[found];
}
