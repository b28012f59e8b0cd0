/* The steps of a random graph that compute. */
#include "harness/random_maker.h"
#include "hlo/fft.h"
#include "hlo/window.h"
#include "support/integer.h"

/* At least a half, as a rule: a graph of nothing but NaN would show little. */
static struct hlo_node *mostly_positive(struct maker *maker, struct hlo_node *x)
{
    if (!dtype_is(x->type, TYPES_FLOAT) || once_in(maker, 5))
        return x;
    return hlo_with(maker->graph, HLO_ADD, hlo_unary(maker->graph, HLO_ABS, x), 0.5);
}

struct hlo_node *step_unary(struct maker *maker, struct hlo_node *x)
{
    enum hlo_op op = (enum hlo_op)between(maker, HLO_NEG, HLO_IMAG);
    if (!dtype_is(x->type, hlo_ops[op].types))
        return NULL;
    bool needs_positive = op == HLO_SQRT || op == HLO_LOG || op == HLO_LOG1P;
    return hlo_unary(maker->graph, op, needs_positive ? mostly_positive(maker, x) : x);
}

struct hlo_node *step_convert(struct maker *maker, struct hlo_node *x)
{
    enum dtype to = any_type(maker);
    if (dtype_is(x->type, TYPES_REAL) && dtype_is(to, TYPES_REAL) &&
        dtype_bytes(x->type) == dtype_bytes(to) && once_in(maker, 2))
        return hlo_bitcast(maker->graph, x, to);
    return hlo_convert(maker->graph, x, to);
}

struct hlo_node *step_binary(struct maker *maker, struct hlo_node *x)
{
    static const double exponents[] = {2, 3, 0.5, -0.5, -1, 1, 0, 1.7};
    static const enum hlo_op lasts[] = {HLO_SHR, HLO_SHR, HLO_MIN, HLO_MUL};
    enum hlo_op last = ONE_OF(maker, lasts);
    enum hlo_op op = (enum hlo_op)between(maker, HLO_ADD, last);
    if (x->type == DTYPE_S32 && once_in(maker, 5))
        op = (enum hlo_op)between(maker, HLO_SHR_ROUND, HLO_MUL_Q31);
    if (!dtype_is(x->type, hlo_ops[op].types))
        return NULL;
    if (op == HLO_POW && !once_in(maker, 3)) {
        x = mostly_positive(maker, x);
        return hlo_with(maker->graph, op, x, ONE_OF(maker, exponents));
    }
    struct hlo_node *y = any_operand(maker, x->type, x->dims);
    bool swaps = once_in(maker, 4);
    struct hlo_node *left = swaps ? y : x, *right = swaps ? x : y;
    if (op == HLO_DIV || op == HLO_REM)
        right = mostly_positive(maker, right);
    return hlo_binary(maker->graph, op, left, right);
}

struct hlo_node *step_select(struct maker *maker, struct hlo_node *x)
{
    enum hlo_op op = (enum hlo_op)between(maker, HLO_EQ, HLO_LE);
    struct hlo_node *y = any_operand(maker, x->type, x->dims), *condition;
    if (!dtype_is(x->type, hlo_ops[op].types) || once_in(maker, 6))
        condition = any_operand(maker, DTYPE_BOOL, x->dims);
    else
        condition = once_in(maker, 2) ? hlo_binary(maker->graph, op, x, y)
                                      : hlo_binary(maker->graph, op, y, x);
    if (once_in(maker, 3))
        return maker->style.type == DTYPE_NONE ? condition
                                               : hlo_convert(maker->graph, condition, x->type);
    return hlo_select(maker->graph, condition, x,
                      once_in(maker, 3) ? y : any_operand(maker, x->type, x->dims));
}

struct hlo_node *step_complex(struct maker *maker, struct hlo_node *x)
{
    if (x->type == DTYPE_F32 || x->type == DTYPE_F64)
        x = hlo_binary(maker->graph, HLO_COMPLEX, x, any_operand(maker, x->type, x->dims));
    if (!dtype_is(x->type, TYPES_COMPLEX))
        return NULL;
    if (hlo_rank(x) == 0 || hlo_count(x) == 0 || once_in(maker, 2))
        return x;
    int axis = (int)between(maker, 0, hlo_rank(x) - 1);
    int64_t length = hlo_dim(x, axis);
    if (size_is_symbolic(length) || length >= 300)
        return x;
    if (length > 1 && once_in(maker, 4))
        return hlo_fft_to_real(maker->graph, x, axis);
    if (length % 2 == 0 && once_in(maker, 2))
        return hlo_fft_from_real(maker->graph, hlo_unary(maker->graph, HLO_REAL, x), axis);
    return hlo_fft(maker->graph, x, axis, once_in(maker, 2));
}

/* Some are stored in a narrower type than the sums. */
static struct hlo_node *weights(struct maker *maker, const struct hlo_node *x, struct dims dims)
{
    if (maker->style_index == STYLE_QUANTIZED && !once_in(maker, 8))
        return hlo_constant(maker->graph,
                            random_literal_in(maker->random, DTYPE_S8, dims, INT8_MIN, INT8_MAX));
    enum dtype type = maker->style_index == STYLE_QUANTIZED ? DTYPE_S8 : x->type;
    if ((type == DTYPE_F32 || type == DTYPE_S32) && once_in(maker, 8))
        type = type == DTYPE_F32 && once_in(maker, 2) ? DTYPE_F16 : DTYPE_S8;
    return once_in(maker, 3) ? any_operand(maker, type, dims) : fresh(maker, type, dims, true);
}

static enum dtype sum_type(struct maker *maker, const struct hlo_node *x)
{
    if (maker->style_index == STYLE_MIXED && (x->type == DTYPE_S8 || x->type == DTYPE_F16) &&
        once_in(maker, 4))
        return DTYPE_F32;
    bool is_narrow = dtype_is(x->type, TYPES_INTEGER) && dtype_bytes(x->type) < 4;
    return is_narrow && (maker->style_index == STYLE_QUANTIZED || once_in(maker, 2)) ? DTYPE_S32
                                                                                     : x->type;
}

struct hlo_node *step_dot(struct maker *maker, struct hlo_node *x)
{
    int rank = hlo_rank(x);
    if (rank < 2 || x->type == DTYPE_BOOL)
        return NULL;
    bool on_left = once_in(maker, 4);
    struct dims dims = dims_with(x->dims, rank - 2 + on_left, hlo_dim(x, -1 - on_left));
    dims.at[rank - 1 - on_left] = any_size(maker);
    struct hlo_node *w =
        weights(maker, x, dims_slice(dims, (int)between(maker, 0, rank - 2), rank));
    return hlo_dot_as(maker->graph, sum_type(maker, x), on_left ? w : x, on_left ? x : w);
}

static void push_window(struct hlo_attrs *attrs, struct window_axis axis)
{
    dims_push(&attrs->window, axis.taps);
    dims_push(&attrs->strides, axis.stride);
    dims_push(&attrs->dilations, axis.dilation);
    dims_push(&attrs->input_dilations, axis.input_dilation);
    dims_push(&attrs->low, axis.low);
    dims_push(&attrs->high, axis.high);
}

static struct window_axis any_window(struct maker *maker, int64_t input, bool may_dilate_input)
{
    struct window_axis axis;
    do {
        axis = (struct window_axis){.input = input};
        axis.taps = between(maker, 1, once_in(maker, 6) ? 5 : 3);
        axis.stride = once_in(maker, 3) ? between(maker, 2, 3) : 1;
        axis.dilation = once_in(maker, 4) ? 2 : 1;
        axis.input_dilation = may_dilate_input && once_in(maker, 6) ? between(maker, 2, 3) : 1;
        int64_t least = input > 3 ? -1 : 0;
        axis.low = once_in(maker, 2) ? between(maker, least, axis.taps) : 0;
        axis.high = once_in(maker, 2) ? between(maker, least, axis.taps) : 0;
    } while (window_positions(axis) == 0);
    return axis;
}

/* As TensorFlow's SAME padding. */
static struct window_axis usual_window(int64_t input, int64_t taps, int64_t stride)
{
    int64_t padding = max64((ceil_div(input, stride) - 1) * stride + taps - input, 0);
    return (struct window_axis){.input = input,
                                .taps = taps,
                                .stride = stride,
                                .dilation = 1,
                                .input_dilation = 1,
                                .low = padding / 2,
                                .high = padding - padding / 2};
}

static struct hlo_node *convolve(struct maker *maker, struct hlo_node *x, struct hlo_attrs attrs)
{
    int64_t channels = hlo_dim(x, -1);
    int64_t group_counts[] = {1, 1, 1, channels, channels, gcd64(channels, 6)};
    attrs.groups = ONE_OF(maker, group_counts);
    int64_t outputs = attrs.groups * (attrs.groups > 3 ? 1 + once_in(maker, 3) : any_size(maker));
    if (once_in(maker, 4))
        outputs = channels;
    enum dtype type = sum_type(maker, x);
    if (dtype_is(type, TYPES_INTEGER) && once_in(maker, 3))
        attrs.padding_value = between(maker, 1, INT8_MAX);
    struct dims filter = dims_concat(attrs.window, DIMS(channels / attrs.groups, outputs));
    if (dims_product(filter) > 2 * maker->style.max_elements)
        return NULL;
    struct hlo_node *w = weights(maker, x, filter);
    return hlo_convolution_as(maker->graph, type, x, w, &attrs);
}

struct hlo_node *step_convolution(struct maker *maker, struct hlo_node *x)
{
    if (hlo_rank(x) < 3 || !dtype_is(x->type, TYPES_REAL))
        return NULL;
    struct hlo_attrs attrs = {0};
    for (int axis = 1; axis < hlo_rank(x) - 1; axis++)
        push_window(&attrs, any_window(maker, x->dims.at[axis], true));
    return convolve(maker, x, attrs);
}

struct hlo_node *step_layer(struct maker *maker, struct hlo_node *x)
{
    static const int64_t sizes[] = {1, 1, 3, 3, 3, 2, 5};
    if (hlo_rank(x) < 3 || !dtype_is(x->type, TYPES_REAL))
        return NULL;
    int64_t taps = ONE_OF(maker, sizes), stride = 1 + once_in(maker, 4);
    struct hlo_attrs attrs = {0};
    for (int axis = 1; axis < hlo_rank(x) - 1; axis++)
        push_window(&attrs, usual_window(x->dims.at[axis], taps, stride));
    return convolve(maker, x, attrs);
}

struct hlo_node *step_window(struct maker *maker, struct hlo_node *x)
{
    struct hlo_attrs attrs = {0};
    for (int axis = 0; axis < hlo_rank(x); axis++) {
        int64_t size = x->dims.at[axis];
        struct window_axis window = usual_window(size, 1, 1);
        if (once_in(maker, 2))
            window = any_window(maker, size, false);
        else if (once_in(maker, 4))
            window.taps = size;
        push_window(&attrs, window);
    }
    return hlo_rank(x) ? hlo_reduce_window(maker->graph, any_combiner(maker, x), x, &attrs) : NULL;
}

struct hlo_node *step_pool(struct maker *maker, struct hlo_node *x)
{
    if (hlo_rank(x) < 3 || !dtype_is(x->type, TYPES_REAL))
        return NULL;
    enum hlo_op op = once_in(maker, 2) ? HLO_MAX : HLO_ADD;
    if (once_in(maker, 5))
        return hlo_reduce_keeping(maker->graph, op, x, dims_range(1, hlo_rank(x) - 1));
    int64_t taps = between(maker, 2, 3), stride = between(maker, 1, 2);
    struct hlo_attrs attrs = {0};
    for (int axis = 0; axis < hlo_rank(x); axis++) {
        bool is_spatial = axis > 0 && axis < hlo_rank(x) - 1;
        push_window(&attrs,
                    usual_window(x->dims.at[axis], is_spatial ? taps : 1, is_spatial ? stride : 1));
    }
    return hlo_reduce_window(maker->graph, op, x, &attrs);
}

/* Sometimes it spreads the result back over x, as a normalization does. */
struct hlo_node *step_reduce(struct maker *maker, struct hlo_node *x)
{
    int rank = hlo_rank(x);
    struct dims axes = rank > 0 && once_in(maker, 3) ? DIMS(rank - 1) : some_axes(maker, rank);
    struct hlo_node *reduced = hlo_reduce(maker->graph, any_combiner(maker, x), x, axes);
    if (x->type == DTYPE_BOOL || once_in(maker, 2))
        return reduced;
    return hlo_sub(maker->graph, x,
                   hlo_broadcast(maker->graph, reduced, x->dims, dims_complement(axes, rank)));
}

struct hlo_node *step_sequential(struct maker *maker, struct hlo_node *x)
{
    int rank = hlo_rank(x);
    if (rank == 0)
        return NULL;
    if (dtype_is(x->type, TYPES_REAL) && once_in(maker, 2)) {
        int64_t count = between(maker, 1, hlo_dim(x, -1));
        struct hlo_node *order = hlo_sort(maker->graph, x, count, once_in(maker, 2));
        if (count % 2 == 0) /* the passes make this a selection */
            order = hlo_slice_axis(maker->graph, order, rank - 1, count / 2, count / 2);
        return once_in(maker, 2) ? order
                                 : hlo_gather(maker->graph, x, &order, 1, rank - 1, rank - 1);
    }
    int axis = any_axis(maker, x);
    return hlo_scan(maker->graph, any_combiner(maker, x), x, axis);
}
