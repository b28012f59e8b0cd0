/* The shape rule of each op. Models reach these checks too, so the messages are for users. */
#include "hlo/fft.h"
#include "hlo/node.h"
#include "hlo/window.h"
#include "support/integer.h"

#include <inttypes.h>

PRINTF_LIKE(2, 3) static _Noreturn void refuse(const struct hlo_node *node, const char *format, ...)
{
    struct diag *diag = node->graph->module->diag;
    va_list values;
    va_start(values, format);
    diag_vreport(diag, format, values);
    va_end(values);
    diag_abandon(diag);
}

static const char *name(const struct hlo_node *node)
{
    return hlo_ops[node->op].name;
}

static const char *list(const struct hlo_node *node, struct dims dims)
{
    return sizes_text(hlo_sizes(node->graph), dims);
}

static void require_match(const struct hlo_node *node, bool match, const struct hlo_node *a,
                          const struct hlo_node *b)
{
    if (!match)
        refuse(node, "cannot apply %s to %s and %s", name(node), hlo_shape_text(a),
               hlo_shape_text(b));
}

static void require_operands(const struct hlo_node *node, int least, int most)
{
    if (node->operand_count < least || node->operand_count > most)
        refuse(node, "%s cannot take %d operands", name(node), node->operand_count);
}

static void require_axis(const struct hlo_node *node, int64_t axis, int rank)
{
    if (axis < 0 || axis >= rank)
        refuse(node, "axis %" PRId64 " is out of range for rank %d", axis, rank);
}

static void require_axes(const struct hlo_node *node, struct dims axes, int rank, bool ascending)
{
    for (int i = 0; i < axes.count; i++) {
        require_axis(node, axes.at[i], rank);
        if (dims_find(axes, axes.at[i]) != i || (ascending && i && axes.at[i] < axes.at[i - 1]))
            refuse(node, "axes %s are repeated or out of order", list(node, axes));
    }
}

static void require_list(const struct hlo_node *node, const char *what, struct dims values,
                         int count, int64_t least)
{
    if (values.count != count || values.overflowed)
        refuse(node, "expected %d %s, found %s", count, what, list(node, values));
    for (int i = 0; i < count; i++)
        if (values.at[i] < least || values.at[i] > HLO_MAX_ELEMENTS)
            refuse(node, "%s %s are out of range: the least is %" PRId64, what, list(node, values),
                   least);
}

/* A list in which symbolic sizes may stand. Keeping those in range is a matter for checks. */
static void require_sizes(const struct hlo_node *node, const char *what, struct dims values,
                          int count, int64_t least)
{
    for (int i = 0; i < values.count; i++)
        if (size_is_symbolic(values.at[i]))
            values.at[i] = clamp64(size_range(hlo_sizes(node->graph), values.at[i]).most, least,
                                   HLO_MAX_ELEMENTS);
    require_list(node, what, values, count, least);
}

static void require_scalar(const struct hlo_node *node, const struct hlo_node *value,
                           enum dtype type)
{
    if (hlo_rank(value) != 0 || value->type != type)
        refuse(node, "%s expected a scalar %s, found %s", name(node), dtype_long_name(type),
               hlo_shape_text(value));
}

/* The operands from `first` on are indices, each of those sizes. */
static void require_indices(const struct hlo_node *node, int first, struct dims dims)
{
    for (int i = first; i < node->operand_count; i++)
        if (!dtype_is(node->operands[i]->type, TYPES_INTEGER) ||
            !dims_equal(node->operands[i]->dims, dims))
            refuse(node, "%s expected integer indices of shape %s, found %s", name(node),
                   list(node, dims), hlo_shape_text(node->operands[i]));
}

static void require_combiner(const struct hlo_node *node)
{
    enum hlo_op op = node->attrs->combiner;
    bool associative = op == HLO_ADD || op == HLO_MUL || op == HLO_MAX || op == HLO_MIN ||
                       op == HLO_AND || op == HLO_OR;
    if (!associative || !dtype_is(node->operands[0]->type, hlo_ops[op].types))
        refuse(node, "cannot %s %s by %s", name(node), hlo_shape_text(node->operands[0]),
               hlo_ops[op].name);
}

static void require_fit(const struct hlo_node *node, struct dims part, const struct hlo_node *whole)
{
    bool fits = part.count == hlo_rank(whole);
    for (int i = 0; fits && i < part.count; i++)
        fits = dims_are_symbolic(DIMS(part.at[i], whole->dims.at[i])) ||
               part.at[i] <= whole->dims.at[i];
    if (!fits)
        refuse(node, "a part of shape %s does not fit in %s", list(node, part),
               hlo_shape_text(whole));
}

static void copy_shape(struct hlo_node *node, const struct hlo_node *model)
{
    node->type = model->type;
    node->dims = model->dims;
}

static void rule_declared(struct hlo_node *node)
{
    if (node->type == DTYPE_NONE)
        refuse(node, "%s needs a type", name(node));
}

static void rule_constant(struct hlo_node *node)
{
    if (!node->attrs->literal)
        refuse(node, "constant needs a value");
    node->type = node->attrs->literal->type;
    node->dims = node->attrs->literal->dims;
}

static void rule_iota(struct hlo_node *node)
{
    require_axis(node, node->attrs->axis, hlo_rank(node));
    if (!dtype_is(node->type, TYPES_REAL))
        refuse(node, "cannot count in %s", dtype_long_name(node->type));
}

static void rule_size(struct hlo_node *node)
{
    rule_declared(node);
    size_expression(hlo_sizes(node->graph), node->attrs->index);
    node->dims = NO_DIMS;
}

static void rule_same(struct hlo_node *node)
{
    const struct hlo_node *a = node->operands[0], *b = node->operands[node->operand_count - 1];
    require_match(node, hlo_same_shape(a, b), a, b);
    copy_shape(node, a);
}

static void rule_part(struct hlo_node *node)
{
    rule_same(node);
    node->type = dtype_part(node->type);
}

static void rule_fixed_point(struct hlo_node *node)
{
    rule_same(node);
    if (node->type != DTYPE_S32)
        refuse(node, "fixed point takes int32, not %s", dtype_long_name(node->type));
}

static void rule_convert(struct hlo_node *node)
{
    rule_declared(node);
    node->dims = node->operands[0]->dims;
}

static void rule_bitcast(struct hlo_node *node)
{
    const struct hlo_node *x = node->operands[0];
    if (!dtype_is(node->type, TYPES_REAL) || dtype_bytes(node->type) != dtype_bytes(x->type))
        refuse(node, "cannot bitcast %s to %s", hlo_shape_text(x), dtype_long_name(node->type));
    node->dims = x->dims;
}

static void rule_compare(struct hlo_node *node)
{
    rule_same(node);
    node->type = DTYPE_BOOL;
}

static void rule_complex(struct hlo_node *node)
{
    rule_same(node);
    if (dtype_bytes(node->type) < 4)
        refuse(node, "no complex type has parts of %s", dtype_long_name(node->type));
    node->type = dtype_of(TYPES_COMPLEX, 2 * dtype_bytes(node->type));
}

static void rule_select(struct hlo_node *node)
{
    const struct hlo_node *condition = node->operands[0], *a = node->operands[1];
    require_match(node, hlo_same_shape(a, node->operands[2]), a, node->operands[2]);
    require_match(node, condition->type == DTYPE_BOOL && dims_equal(condition->dims, a->dims),
                  condition, a);
    copy_shape(node, a);
}

static void rule_broadcast(struct hlo_node *node)
{
    const struct hlo_node *x = node->operands[0];
    require_axes(node, node->attrs->axes, hlo_rank(node), true);
    if (!dims_equal(dims_select(node->dims, node->attrs->axes), x->dims))
        refuse(node, "cannot broadcast %s to %s", hlo_shape_text(x), list(node, node->dims));
    node->type = x->type;
}

static void rule_reshape(struct hlo_node *node)
{
    const struct hlo_node *x = node->operands[0];
    if (hlo_count(node) != hlo_count(x) && !node->dims.overflowed && !hlo_has_symbolic_size(node))
        refuse(node, "cannot reshape %s to %s", hlo_shape_text(x), list(node, node->dims));
    node->type = x->type;
}

static void rule_resize(struct hlo_node *node)
{
    require_sizes(node, "sizes", node->dims, hlo_rank(node->operands[0]), 0);
    node->type = node->operands[0]->type;
}

static void rule_transpose(struct hlo_node *node)
{
    const struct hlo_node *x = node->operands[0];
    require_list(node, "axes", node->attrs->axes, hlo_rank(x), 0);
    require_axes(node, node->attrs->axes, hlo_rank(x), false);
    node->type = x->type;
    node->dims = dims_select(x->dims, node->attrs->axes);
}

static void rule_slice(struct hlo_node *node)
{
    const struct hlo_node *x = node->operands[0];
    const struct hlo_attrs *attrs = node->attrs;
    require_sizes(node, "slice sizes", node->dims, hlo_rank(x), 0);
    require_sizes(node, "slice starts", attrs->low, hlo_rank(x), 0);
    require_list(node, "strides", attrs->strides, hlo_rank(x), 1);
    for (int i = 0; i < hlo_rank(x); i++)
        if (!dims_are_symbolic(DIMS(attrs->low.at[i], node->dims.at[i], x->dims.at[i])) &&
            saturating_add(attrs->low.at[i], dilated_size(node->dims.at[i], attrs->strides.at[i])) >
                x->dims.at[i])
            refuse(node, "a slice of shape %s at %s does not fit in %s", list(node, node->dims),
                   list(node, attrs->low), hlo_shape_text(x));
    node->type = x->type;
}

static void rule_pad(struct hlo_node *node)
{
    const struct hlo_node *x = node->operands[0];
    const struct hlo_attrs *attrs = node->attrs;
    require_scalar(node, node->operands[1], x->type);
    require_sizes(node, "paddings", attrs->low, hlo_rank(x), 0);
    require_sizes(node, "paddings", attrs->high, hlo_rank(x), 0);
    require_list(node, "strides", attrs->strides, hlo_rank(x), 1);
    copy_shape(node, x);
    struct sizes *sizes = hlo_sizes(node->graph);
    for (int i = 0; i < hlo_rank(x); i++)
        node->dims.at[i] = size_add(sizes, size_dilated(sizes, x->dims.at[i], attrs->strides.at[i]),
                                    size_add(sizes, attrs->low.at[i], attrs->high.at[i]));
}

static void rule_concatenate(struct hlo_node *node)
{
    const struct hlo_node *first = node->operands[0];
    require_axis(node, node->attrs->axis, hlo_rank(first));
    int axis = (int)node->attrs->axis;
    copy_shape(node, first);
    for (int i = 1; i < node->operand_count; i++) {
        const struct hlo_node *part = node->operands[i];
        struct dims expected = dims_with(first->dims, axis, part->dims.at[axis]);
        require_match(node, part->type == first->type && dims_equal(part->dims, expected), first,
                      part);
        node->dims.at[axis] =
            size_add(hlo_sizes(node->graph), node->dims.at[axis], part->dims.at[axis]);
    }
}

static void rule_reverse(struct hlo_node *node)
{
    copy_shape(node, node->operands[0]);
    require_axes(node, node->attrs->axes, hlo_rank(node), false);
}

static void rule_dynamic_slice(struct hlo_node *node)
{
    const struct hlo_node *x = node->operands[0];
    require_operands(node, 1 + hlo_rank(x), 1 + hlo_rank(x));
    require_indices(node, 1, NO_DIMS);
    require_fit(node, node->dims, x);
    node->type = x->type;
}

static void rule_gather(struct hlo_node *node)
{
    const struct hlo_node *x = node->operands[0];
    require_axis(node, node->attrs->axis, hlo_rank(x));
    int axis = (int)node->attrs->axis;
    require_operands(node, 2, 1 + hlo_rank(x) - axis);
    require_axis(node, node->attrs->batch_rank, axis + 1);
    int batch_rank = (int)node->attrs->batch_rank, end = axis + node->operand_count - 1;
    const struct hlo_node *indices = node->operands[1];
    require_indices(node, 1, indices->dims);
    require_match(
        node,
        dims_equal(dims_slice(x->dims, 0, batch_rank), dims_slice(indices->dims, 0, batch_rank)), x,
        indices);
    node->type = x->type;
    node->dims =
        dims_concat(dims_slice(x->dims, 0, axis), dims_slice(indices->dims, batch_rank, MAX_RANK));
    node->dims = dims_concat(node->dims, dims_slice(x->dims, end, MAX_RANK));
    if (hlo_count(x) == 0 && hlo_count(node) > 0 && !dims_are_symbolic(node->dims))
        refuse(node, "cannot gather from %s, which is empty", hlo_shape_text(x));
}

static void rule_dynamic_update(struct hlo_node *node)
{
    const struct hlo_node *x = node->operands[0];
    require_operands(node, 2 + hlo_rank(x), 2 + hlo_rank(x));
    require_indices(node, 2, NO_DIMS);
    require_match(node, x->type == node->operands[1]->type, x, node->operands[1]);
    require_fit(node, node->operands[1]->dims, x);
    copy_shape(node, x);
}

static void rule_mask(struct hlo_node *node)
{
    const struct hlo_node *x = node->operands[0];
    struct dims axes = node->attrs->axes;
    require_axes(node, axes, hlo_rank(x), true);
    require_operands(node, 2 + 2 * axes.count, 2 + 2 * axes.count);
    require_scalar(node, node->operands[1], x->type);
    require_indices(node, 2, NO_DIMS);
    require_sizes(node, "sizes", node->dims, hlo_rank(x), 0);
    for (int axis = 0; axis < hlo_rank(x); axis++)
        if (node->dims.at[axis] < x->dims.at[axis] ||
            (node->dims.at[axis] > x->dims.at[axis] && dims_find(axes, axis) < 0))
            refuse(node, "%s cannot be masked as %s", hlo_shape_text(x), list(node, node->dims));
    node->type = x->type;
}

static void rule_scatter(struct hlo_node *node)
{
    const struct hlo_node *x = node->operands[0];
    require_operands(node, 3, 2 + hlo_rank(x));
    const struct hlo_node *updates = node->operands[1], *indices = node->operands[2];
    require_indices(node, 2, indices->dims);
    struct dims inner = dims_slice(x->dims, node->operand_count - 2, MAX_RANK);
    struct dims expected = dims_concat(indices->dims, inner);
    if (updates->type != x->type || !dims_equal(updates->dims, expected) || expected.overflowed)
        refuse(node, "expected updates of %s%s, found %s", dtype_long_name(x->type),
               list(node, expected), hlo_shape_text(updates));
    if (node->attrs->combiner != HLO_NONE)
        require_combiner(node);
    copy_shape(node, x);
}

static bool converts_to_sum(enum dtype operand, enum dtype sum)
{
    if (sum == DTYPE_F32)
        return operand == DTYPE_F32 || operand == DTYPE_S8 || operand == DTYPE_F16 ||
               operand == DTYPE_BF16;
    return operand == sum || (dtype_is(operand, TYPES_INTEGER) && dtype_is(sum, TYPES_INTEGER) &&
                              dtype_bytes(sum) > dtype_bytes(operand));
}

static void require_sum_type(const struct hlo_node *node)
{
    const struct hlo_node *a = node->operands[0], *b = node->operands[1];
    require_match(
        node, converts_to_sum(a->type, node->type) && converts_to_sum(b->type, node->type), a, b);
    int64_t offset = node->attrs->weight_offset;
    bool may_offset = node->type == DTYPE_S32 || node->type == DTYPE_F32;
    if (offset != 0 &&
        (!may_offset || b->type != DTYPE_S8 || offset < -INT8_MAX || offset > -INT8_MIN))
        refuse(node, "%s cannot be offset by %lld", hlo_shape_text(b), (long long)offset);
}

static void require_padding_value(const struct hlo_node *node)
{
    enum dtype type = node->operands[0]->type;
    int64_t value = node->attrs->padding_value;
    bool fits = dtype_is(type, TYPES_INTEGER) && value >= dtype_lowest(type) &&
                (value < 0 || (uint64_t)value <= dtype_highest(type));
    if (value != 0 && !fits)
        refuse(node, "%s cannot be padded with %lld", dtype_long_name(type), (long long)value);
}

static void rule_dot(struct hlo_node *node)
{
    const struct hlo_node *a = node->operands[0], *b = node->operands[1];
    int rank = hlo_rank(a);
    require_sum_type(node);
    require_match(node, rank >= 2 && hlo_rank(b) == rank, a, b);
    require_match(node, dims_equal(dims_remove(a->dims, rank - 2), dims_remove(b->dims, rank - 1)),
                  a, b);
    node->dims = dims_with(a->dims, rank - 1, b->dims.at[rank - 1]);
}

static void require_window(const struct hlo_node *node, struct dims sizes, int count)
{
    hlo_require_fixed(node->graph, sizes, "the size of a window");
    require_list(node, "window sizes", sizes, count, 1);
    require_list(node, "strides", node->attrs->strides, count, 1);
    require_list(node, "dilations", node->attrs->dilations, count, 1);
    require_sizes(node, "paddings", node->attrs->low, count, -HLO_MAX_ELEMENTS);
    require_sizes(node, "paddings", node->attrs->high, count, -HLO_MAX_ELEMENTS);
}

static void rule_convolution(struct hlo_node *node)
{
    const struct hlo_node *input = node->operands[0], *filter = node->operands[1];
    int spatial = hlo_rank(input) - 2;
    int64_t groups = node->attrs->groups;
    require_sum_type(node);
    require_padding_value(node);
    require_match(node, spatial >= 1 && hlo_rank(filter) == hlo_rank(input), input, filter);
    if (groups != 1)
        hlo_require_fixed(node->graph, DIMS(groups, hlo_dim(filter, -2), hlo_dim(filter, -1)),
                          "the number of channels in groups");
    if (groups < 1 || hlo_dim(filter, -1) % groups != 0 ||
        saturating_mul(hlo_dim(filter, -2), groups) != hlo_dim(input, -1))
        refuse(node, "the channels of the filter %s do not suit those of the input %s",
               hlo_shape_text(filter), hlo_shape_text(input));
    require_window(node, dims_slice(filter->dims, 0, spatial), spatial);
    require_list(node, "input dilations", node->attrs->input_dilations, spatial, 1);
    node->dims = dims_with(input->dims, spatial + 1, hlo_dim(filter, -1));
    for (int axis = 1; axis <= spatial; axis++)
        node->dims.at[axis] =
            size_of_positions(hlo_sizes(node->graph), hlo_window_axis(node, axis));
}

static void rule_reduce(struct hlo_node *node)
{
    const struct hlo_node *x = node->operands[0];
    require_combiner(node);
    require_axes(node, node->attrs->axes, hlo_rank(x), true);
    node->type = x->type;
    node->dims = dims_select(x->dims, dims_complement(node->attrs->axes, hlo_rank(x)));
}

static void rule_reduce_window(struct hlo_node *node)
{
    require_combiner(node);
    copy_shape(node, node->operands[0]);
    require_window(node, node->attrs->window, hlo_rank(node));
    for (int axis = 0; axis < hlo_rank(node); axis++)
        node->dims.at[axis] =
            size_of_positions(hlo_sizes(node->graph), hlo_window_axis(node, axis));
}

static void rule_scan(struct hlo_node *node)
{
    require_combiner(node);
    copy_shape(node, node->operands[0]);
    require_axis(node, node->attrs->axis, hlo_rank(node));
}

static void rule_sort(struct hlo_node *node)
{
    const struct hlo_node *x = node->operands[0];
    if (size_bound(hlo_sizes(node->graph), hlo_dim(x, -1)) > INT32_MAX)
        refuse(node, "cannot sort %s: its rows are too long", hlo_shape_text(x));
    require_fit(node, node->dims, x);
    int64_t skipped = node->attrs->index;
    if (skipped != 0 &&
        (skipped < 0 || dims_are_symbolic(DIMS(hlo_dim(x, -1), hlo_dim(node, -1))) ||
         skipped > hlo_dim(x, -1) - hlo_dim(node, -1)))
        refuse(node, "a sort of %s cannot leave out that many places", hlo_shape_text(x));
    node->type = DTYPE_S32;
    node->dims = dims_with(x->dims, hlo_rank(x) - 1, hlo_dim(node, -1));
}

static void rule_fft(struct hlo_node *node)
{
    require_operands(node, node->attrs->inverse ? 2 : 1, 2);
    const struct hlo_node *x = node->operands[0], *last = node->operands[node->operand_count - 1];
    require_match(node, hlo_same_shape(x, last) && dtype_bytes(x->type) >= 4, x, last);
    require_axis(node, node->attrs->axis, hlo_rank(x));
    int axis = (int)node->attrs->axis;
    int64_t given = x->dims.at[axis], size = hlo_dim(node, axis), length = fft_length(node);
    hlo_require_fixed(node->graph, DIMS(given, size), "the length of a Fourier transform");
    if (size % 2 != 0 || length < 1 || given < 1 ||
        (node->attrs->inverse ? given != length / 2 + 1 : given > length))
        refuse(node, "a Fourier transform of %s cannot give %" PRId64 " numbers on axis %d",
               hlo_shape_text(x), size, axis);
    node->type = x->type;
    node->dims = dims_with(x->dims, axis, size);
}

static void rule_layout(struct hlo_node *node)
{
    copy_shape(node, node->operands[0]);
    require_axes(node, node->attrs->axes, hlo_rank(node), true);
    require_operands(node, (int)max64(1 + node->attrs->axes.count, 2), 1 + node->attrs->axes.count);
    require_indices(node, 1, NO_DIMS);
}

static void require_same_shapes(const struct hlo_node *node, const char *what,
                                const hlo_node_list *found, struct hlo_node *const *expected,
                                int count)
{
    if (found->count != count)
        refuse(node, "%s expected %d %ss, found %d", name(node), count, what, found->count);
    for (int i = 0; i < count; i++)
        if (!hlo_same_shape(found->at[i], expected[i]))
            refuse(node, "%s %d of a %s is both %s and %s; its shape must be fixed", what, i,
                   name(node), hlo_shape_text(expected[i]), hlo_shape_text(found->at[i]));
}

static const struct hlo_graph *only_body(const struct hlo_node *node, int most_results)
{
    const struct hlo_graph *body = node->attrs->graph_count == 1 ? node->attrs->graphs[0] : NULL;
    if (!body || body->results.count < 1 || body->results.count > most_results)
        refuse(node, "%s needs one graph, with 1 to %d results", name(node), most_results);
    require_same_shapes(node, "parameter", &body->parameters, node->operands, node->operand_count);
    return body;
}

static void rule_while(struct hlo_node *node)
{
    const struct hlo_graph *body = only_body(node, node->operand_count);
    require_scalar(node, node->operands[0], DTYPE_BOOL);
    require_same_shapes(node, "value", &body->results, node->operands, body->results.count);
    node->type = DTYPE_NONE;
}

static void rule_conditional(struct hlo_node *node)
{
    require_scalar(node, node->operands[0], DTYPE_S32);
    if (node->attrs->graph_count < 1)
        refuse(node, "conditional needs a branch");
    const hlo_node_list *results = &node->attrs->graphs[0]->results;
    for (int i = 0; i < node->attrs->graph_count; i++) {
        const struct hlo_graph *branch = node->attrs->graphs[i];
        require_same_shapes(node, "parameter", &branch->parameters, node->operands + 1,
                            node->operand_count - 1);
        require_same_shapes(node, "result", &branch->results, results->at, results->count);
    }
    node->type = DTYPE_NONE;
}

static void rule_result(struct hlo_node *node)
{
    const struct hlo_node *owner = node->operands[0];
    int64_t index = node->attrs->index;
    if ((owner->op != HLO_WHILE && owner->op != HLO_CONDITIONAL) || index < 0 ||
        index >= owner->attrs->graphs[0]->results.count)
        refuse(node, "%s has no result %" PRId64, name(owner), index);
    copy_shape(node, owner->attrs->graphs[0]->results.at[index]);
}

static void rule_check(struct hlo_node *node)
{
    require_scalar(node, node->operands[0], DTYPE_BOOL);
    if (node->attrs->code <= 0)
        refuse(node, "check needs a code");
    node->type = DTYPE_NONE;
}

static void rule_bind_size(struct hlo_node *node)
{
    require_scalar(node, node->operands[0], node->operands[0]->type);
    size_expression(hlo_sizes(node->graph), node->attrs->index);
    node->type = DTYPE_NONE;
}

static void rule_watch(struct hlo_node *node)
{
    node->type = DTYPE_NONE;
}

static void rule_fusion(struct hlo_node *node)
{
    copy_shape(node, only_body(node, 1)->results.at[0]);
}

enum { ANY = HLO_ANY_OPERANDS };

const struct hlo_op_info hlo_ops[HLO_OP_COUNT] = {
    [HLO_NONE] = {.name = "none"},
#define OP(id, name, operands, types, rule, class, cost) \
    [HLO_##id] = {name, operands, types, rule_##rule, HLO_CLASS_##class, cost},
#include "hlo/ops.def"
#undef OP
};

static void check_operands(const struct hlo_node *node, const struct hlo_op_info *info)
{
    if (info->operand_count != ANY)
        require_operands(node, info->operand_count, info->operand_count);
    else if (node->op != HLO_FUSION)
        require_operands(node, 1, INT32_MAX);
    for (int i = 0; i < node->operand_count && node->op != HLO_RESULT; i++)
        if (!dtype_is(node->operands[i]->type, i == 0 ? info->types : TYPES_ALL))
            refuse(node, "cannot apply %s to %s", info->name, hlo_shape_text(node->operands[i]));
}

static void check_size(const struct hlo_node *node)
{
    if (node->dims.overflowed)
        refuse(node, "a tensor has more than %d axes, which is the limit", MAX_RANK);
    int64_t span = 1; /* as if no axis were empty, since strides must fit too */
    for (int i = 0; i < hlo_rank(node); i++) {
        if (node->dims.at[i] < 0)
            refuse(node, "the shape %s has a negative size", list(node, node->dims));
        span = saturating_mul(span, max64(size_bound(hlo_sizes(node->graph), node->dims.at[i]), 1));
    }
    if (span > HLO_MAX_ELEMENTS)
        refuse(node, "the shape %s has more than 2^40 elements, which is the limit",
               list(node, node->dims));
}

void hlo_infer_shape(struct hlo_node *node)
{
    const struct hlo_op_info *info = &hlo_ops[node->op];
    check_operands(node, info);
    info->shape_rule(node);
    check_size(node);
}
