/* Convolutions and window reductions absorb the pads and slices around them. */
#include "hlo/builder.h"
#include "hlo/window.h"
#include "passes/match.h"
#include "passes/simplify/tables.h"
#include "support/integer.h"

/* Whether the op can pad, crop and stride along that axis. */
static bool slides_along(const struct hlo_node *node, int axis)
{
    return node->op == HLO_REDUCE_WINDOW || (axis > 0 && axis < hlo_rank(node) - 1);
}

/* Whether it should: kernels count on whole channels. */
static bool is_spatial(const struct hlo_node *node, int axis)
{
    return node->op == HLO_REDUCE_WINDOW ? node->attrs->window.at[axis] > 1
                                         : slides_along(node, axis);
}

/* Sets the padding at the far end so that the window takes that many positions, and is otherwise as
 * near to none as it can be. */
static void fit_far_end(struct window_axis *window, int64_t positions)
{
    int64_t least = (positions - 1) * window->stride +
                    dilated_size(window->taps, window->dilation) -
                    dilated_size(window->input, window->input_dilation) - window->low;
    window->high = clamp64(0, least, least + window->stride - 1);
}

/* An op like `model` on other operands, with a window for each axis. */
static struct hlo_node *with_windows(struct hlo_graph *graph, const struct hlo_node *model,
                                     struct hlo_node *input, const struct window_axis *windows)
{
    struct hlo_attrs attrs = *model->attrs;
    for (int axis = 0, at = 0; axis < hlo_rank(model); axis++) {
        if (!slides_along(model, axis))
            continue;
        attrs.low.at[at] = windows[axis].low;
        attrs.high.at[at] = windows[axis].high;
        attrs.strides.at[at] = windows[axis].stride;
        attrs.dilations.at[at] = windows[axis].dilation;
        if (model->op == HLO_CONVOLUTION)
            attrs.input_dilations.at[at] = windows[axis].input_dilation;
        at++;
    }
    struct hlo_node *operands[] = {input, model->operands[model->operand_count - 1]};
    return hlo_add_node(graph, model->op, model->type, NO_DIMS, operands, model->operand_count,
                        &attrs);
}

/* A pad, as it looks after the reshapes and transposes that follow it. */
struct padding {
    struct hlo_node *source, *value;
    struct dims sizes, low, high, strides; /* `sizes` are those without the padding */
};

enum { MAX_MOVES = 3 };

static bool is_move(const struct hlo_node *node)
{
    return node->op == HLO_RESHAPE || node->op == HLO_TRANSPOSE;
}

static bool find_padding(const struct hlo_node *node, int moves_left, struct padding *padding)
{
    if (node->op == HLO_PAD) {
        const struct hlo_attrs *attrs = node->attrs;
        *padding = (struct padding){node->operands[0], node->operands[1], node->operands[0]->dims,
                                    attrs->low,        attrs->high,       attrs->strides};
        return true;
    }
    struct padding before;
    if (moves_left == 0 || !is_move(node) ||
        !find_padding(node->operands[0], moves_left - 1, &before))
        return false;
    int rank = hlo_rank(node);
    *padding = (struct padding){before.source,        before.value,         node->dims,
                                dims_filled(rank, 0), dims_filled(rank, 0), dims_filled(rank, 1)};
    for (int axis = 0; axis < before.sizes.count; axis++) {
        if (before.sizes.at[axis] == node->operands[0]->dims.at[axis])
            continue;
        int moved = axis_after(node, axis);
        if (moved < 0)
            return false;
        padding->sizes.at[moved] = before.sizes.at[axis];
        padding->low.at[moved] = before.low.at[axis];
        padding->high.at[moved] = before.high.at[axis];
        padding->strides.at[moved] = before.strides.at[axis];
    }
    return true;
}

/* The same moves, on what was padded. */
static struct hlo_node *without_padding(struct hlo_graph *graph, const struct hlo_node *node)
{
    if (node->op == HLO_PAD)
        return node->operands[0];
    struct hlo_node *x = without_padding(graph, node->operands[0]);
    if (node->op == HLO_TRANSPOSE)
        return hlo_transpose(graph, x, node->attrs->axes);
    struct padding padding = {0};
    find_padding(node, MAX_MOVES, &padding);
    return hlo_reshape(graph, x, padding.sizes);
}

/* Whether the padding is no greater than any element that a max pool reads, as zeros are after a
 * ReLU. It then counts only in a window that has nothing else. */
static bool is_outweighed(const struct hlo_node *node, const struct padding *padding)
{
    const struct literal *value = uniform_value(padding->value);
    return node->attrs->combiner == HLO_MAX && value &&
           bounds_of(padding->source).least >= literal_float(value, 0);
}

/* op(pad(x, v)) => op(x) with more padding of its own, where v changes no result */
static struct hlo_node *absorb_pad(struct hlo_graph *graph, struct hlo_node *node)
{
    bool convolves = node->op == HLO_CONVOLUTION;
    struct padding padding;
    if (!find_padding(node->operands[0], MAX_MOVES, &padding))
        return NULL;
    bool is_neutral = node->attrs->padding_value != 0
                          ? is_uniform(padding.value, (double)node->attrs->padding_value)
                          : is_identity(padding.value, convolves ? HLO_ADD : node->attrs->combiner);
    if (!is_neutral && !is_outweighed(node, &padding))
        return NULL;

    struct window_axis windows[MAX_RANK] = {0};
    for (int axis = 0; axis < hlo_rank(node); axis++) {
        struct window_axis *window = &windows[axis];
        *window = hlo_window_axis(node, axis);
        if (padding.sizes.at[axis] == window->input)
            continue;
        if (!is_spatial(node, axis) || (!convolves && padding.strides.at[axis] > 1))
            return NULL;
        window->input = padding.sizes.at[axis];
        window->low += padding.low.at[axis] * window->input_dilation;
        window->input_dilation *= padding.strides.at[axis];
        fit_far_end(window, node->dims.at[axis]);
        if (!is_neutral && !always_meets_input(*window, node->dims.at[axis]))
            return NULL;
    }
    return with_windows(graph, node, without_padding(graph, node->operands[0]), windows);
}

/* op(slice(x)) => op(x), which crops and strides. It must not pad an axis that was cut. */
static struct hlo_node *absorb_input_slice(struct hlo_graph *graph, struct hlo_node *node)
{
    const struct hlo_node *slice = node->operands[0];
    if (slice->op != HLO_SLICE)
        return NULL;
    struct hlo_node *x = slice->operands[0];
    struct window_axis windows[MAX_RANK] = {0};
    for (int axis = 0; axis < hlo_rank(node); axis++) {
        struct window_axis *window = &windows[axis];
        *window = hlo_window_axis(node, axis);
        if (window->input == x->dims.at[axis])
            continue;
        if (!is_spatial(node, axis) || window->low > 0 || window->high > 0 ||
            window->input_dilation > 1)
            return NULL;
        int64_t step = slice->attrs->strides.at[axis];
        window->input = x->dims.at[axis];
        window->low = window->low * step - slice->attrs->low.at[axis];
        window->stride = node->dims.at[axis] > 1 ? window->stride * step : 1;
        window->dilation = window->taps > 1 ? window->dilation * step : 1;
        fit_far_end(window, node->dims.at[axis]);
    }
    return with_windows(graph, node, x, windows);
}

/* slice(op(x)) => op(x), at fewer positions */
static struct hlo_node *absorb_result_slice(struct hlo_graph *graph, struct hlo_node *node)
{
    const struct hlo_node *inner = node->operands[0];
    if (!is_sole(inner, HLO_CONVOLUTION) && !is_sole(inner, HLO_REDUCE_WINDOW))
        return NULL;
    struct window_axis windows[MAX_RANK] = {0};
    for (int axis = 0; axis < hlo_rank(node); axis++) {
        struct window_axis *window = &windows[axis];
        *window = hlo_window_axis(inner, axis);
        if (node->dims.at[axis] == inner->dims.at[axis])
            continue;
        if (!is_spatial(inner, axis))
            return NULL;
        window->low -= node->attrs->low.at[axis] * window->stride;
        window->stride *= node->attrs->strides.at[axis];
        fit_far_end(window, node->dims.at[axis]);
    }
    return with_windows(graph, inner, inner->operands[0], windows);
}

const struct rule window_rules[] = {
    {HLO_CONVOLUTION, absorb_pad, EVERYWHERE},
    {HLO_CONVOLUTION, absorb_input_slice, EVERYWHERE},
    {HLO_REDUCE_WINDOW, absorb_pad, EVERYWHERE},
    {HLO_REDUCE_WINDOW, absorb_input_slice, EVERYWHERE},
    {HLO_SLICE, absorb_result_slice, EVERYWHERE},
    {0},
};
