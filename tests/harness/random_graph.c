#include "harness/random_graph.h"

#include "hlo/builder.h"
#include "hlo/rewrite.h"
#include "hlo/window.h"
#include "support/integer.h"
#include "support/text.h"

#include <math.h>

enum { MOST_AXES = 5, LARGEST_FLOAT = 8 };

struct value {
    struct hlo_node *node; /* NULL from a step that does not suit its operand */
    double bound;          /* of a float's magnitude */
    bool is_rounded;       /* its last bits depend on how it is computed */
};

struct maker {
    struct random *random;
    struct random_graph_options options;
    struct hlo_graph *graph;
    VEC(struct value) values;
};

/* C evaluates arguments in no fixed order, so no call below draws twice among its arguments. */
static int64_t between(struct maker *maker, int64_t least, int64_t most)
{
    return random_int(maker->random, least, most);
}

static bool one_in(struct maker *maker, int64_t count)
{
    return between(maker, 1, count) == 1;
}

#define ONE_OF(maker, array) ((array)[between(maker, 0, (int64_t)COUNT_OF(array) - 1)])

static int any_axis(struct maker *maker, struct value x)
{
    return (int)between(maker, 0, hlo_rank(x.node) - 1);
}

static int64_t any_size(struct maker *maker)
{
    return one_in(maker, 5) ? 1 : between(maker, 1, maker->options.longest_axis);
}

static struct dims some_axes(struct maker *maker, int rank)
{
    struct dims axes = {0};
    for (int axis = 0; axis < rank; axis++)
        if (one_in(maker, 2))
            dims_push(&axes, axis);
    return axes;
}

static struct dims any_order(struct maker *maker, int rank)
{
    struct dims order = {0};
    for (int axis = 0; axis < rank; axis++)
        order = dims_insert(order, (int)between(maker, 0, axis), axis);
    return order;
}

static enum dtype any_type(struct maker *maker)
{
    static const enum dtype types[] = {DTYPE_BOOL, DTYPE_S8,  DTYPE_S16, DTYPE_S32,
                                       DTYPE_S64,  DTYPE_U8,  DTYPE_U16, DTYPE_U32,
                                       DTYPE_U64,  DTYPE_F64, DTYPE_S32};
    return maker->options.only_f32 || one_in(maker, 2) ? DTYPE_F32 : ONE_OF(maker, types);
}

static bool is_float(struct value x)
{
    return dtype_is(x.node->type, TYPES_FLOAT);
}

static struct value moved(struct value x, struct hlo_node *node)
{
    return (struct value){node, x.bound, x.is_rounded};
}

static struct value chosen(struct value x, struct value y, struct hlo_node *node)
{
    return (struct value){node, fmax(x.bound, y.bound), x.is_rounded || y.is_rounded};
}

static struct value computed(struct hlo_node *node, double bound)
{
    bool rounds = dtype_is(node->type, TYPES_FLOAT);
    return (struct value){node, rounds ? bound : 1, rounds};
}

static struct value fresh(struct maker *maker, enum dtype type, struct dims dims, bool is_known)
{
    struct hlo_node *node =
        is_known ? hlo_constant(maker->graph, random_literal(maker->random, type, dims))
                 : hlo_parameter(maker->graph, type, dims);
    return (struct value){node, 1, false};
}

static struct value fresh_tensor(struct maker *maker)
{
    struct dims dims = {0};
    for (int64_t axes = between(maker, 1, 4); axes > 0; axes--)
        dims_push(&dims, min64(any_size(maker), maker->options.max_elements / dims_product(dims)));
    enum dtype type = any_type(maker);
    return fresh(maker, type, dims, one_in(maker, 8));
}

/* An operand of that shape, in one of the forms that rewrites and kernels look for. */
static struct value operand(struct maker *maker, enum dtype type, struct dims dims)
{
    static const double numbers[] = {0, 0, 1, -1, 2, 0.5, 3};
    struct hlo_graph *graph = maker->graph;
    int64_t form = between(maker, 0, 6);
    for (int i = maker->values.count - 1; i >= 0 && form < 2; i--) {
        struct value old = maker->values.at[i];
        if (old.node->type == type && hlo_count(old.node) == dims_product(dims) && one_in(maker, 2))
            return moved(old, hlo_reshape(graph, old.node, dims));
    }
    if (form == 2)
        return (struct value){hlo_filled(graph, type, dims, ONE_OF(maker, numbers)), 3, false};
    if (form == 3 && dims.count > 0 && type != DTYPE_BOOL) {
        int axis = (int)between(maker, 0, dims.count - 1);
        if (dims.at[axis] <= LARGEST_FLOAT)
            return (struct value){hlo_iota(graph, type, dims, axis), LARGEST_FLOAT, false};
    }
    struct dims axes = form == 5 ? some_axes(maker, dims.count) : dims_range(0, dims.count);
    if (form == 4)
        axes = dims_slice(axes, dims.count - 1, dims.count);
    struct value x = fresh(maker, type, dims_select(dims, axes), !one_in(maker, 3));
    return moved(x, hlo_broadcast(graph, x.node, dims, axes));
}

static struct value partner(struct maker *maker, struct value x)
{
    return operand(maker, x.node->type, x.node->dims);
}

/* Indices into an axis of that size. A few lie outside it. */
static struct hlo_node *indices(struct maker *maker, struct dims dims, int64_t size)
{
    if (one_in(maker, 3))
        return hlo_parameter(maker->graph, one_in(maker, 2) ? DTYPE_S32 : DTYPE_S64, dims);
    struct literal *list = random_literal_in(maker->random, DTYPE_S32, dims, -1, (double)size);
    if (one_in(maker, 2)) {
        int64_t first = between(maker, 0, size - 1), step = between(maker, -2, 2);
        int64_t repeats = between(maker, 1, 2), length = between(maker, 1, max64(list->count, 1));
        for (int64_t i = 0; i < list->count; i++)
            literal_set_int(list, i, first + step * (i / repeats % length));
    }
    return hlo_constant(maker->graph, list);
}

static enum hlo_op any_combiner(struct maker *maker, struct value x)
{
    static const enum hlo_op ops[] = {HLO_ADD, HLO_MAX, HLO_MIN, HLO_MUL, HLO_AND, HLO_OR};
    for (;;) {
        enum hlo_op op = ONE_OF(maker, ops);
        if (dtype_is(x.node->type, hlo_ops[op].types) && (op != HLO_MUL || x.bound <= 1))
            return op;
    }
}

static struct value combined(struct value x, struct hlo_node *node, enum hlo_op op, int64_t terms)
{
    if (op == HLO_ADD || op == HLO_MUL)
        return computed(node, op == HLO_ADD ? x.bound * (double)terms : 1);
    return moved(x, node);
}

/* At least a half. */
static struct hlo_node *positive(struct maker *maker, struct value x)
{
    return hlo_with(maker->graph, HLO_ADD, hlo_unary(maker->graph, HLO_ABS, x.node), 0.5);
}

static struct value step_unary(struct maker *maker, struct value x)
{
    enum hlo_op op = (enum hlo_op)between(maker, HLO_NEG, HLO_NOT);
    bool jumps = op == HLO_FLOOR || op == HLO_CEIL || op == HLO_ROUND;
    bool grows = op == HLO_EXP || op == HLO_EXPM1;
    if (!dtype_is(x.node->type, hlo_ops[op].types) || (jumps && x.is_rounded) ||
        (grows && x.bound > 2))
        return (struct value){0};
    bool needs_positive = op == HLO_SQRT || op == HLO_LOG || op == HLO_LOG1P;
    struct hlo_node *node =
        hlo_unary(maker->graph, op, needs_positive ? positive(maker, x) : x.node);
    if (hlo_ops[op].cost == 1)
        return (struct value){node, ceil(x.bound), x.is_rounded};
    return computed(node, grows ? exp(x.bound) : 1 + 2 * needs_positive);
}

static struct value step_convert(struct maker *maker, struct value x)
{
    struct hlo_graph *graph = maker->graph;
    enum dtype from = x.node->type, to = any_type(maker);
    if (from == DTYPE_F32 && !x.is_rounded && !maker->options.only_f32 && one_in(maker, 4)) {
        struct hlo_node *half =
            hlo_convert(graph, x.node, one_in(maker, 2) ? DTYPE_F16 : DTYPE_BF16);
        return moved(x, hlo_convert(graph, half, from));
    }
    if (dtype_is(from, TYPES_INTEGER) && dtype_is(to, TYPES_INTEGER) &&
        dtype_bytes(from) == dtype_bytes(to))
        return moved(x, hlo_bitcast(graph, x.node, to));
    if (dtype_is(from, TYPES_INTEGER) && dtype_is(to, TYPES_FLOAT))
        return (struct value){hlo_convert(graph, hlo_with(graph, HLO_REM, x.node, 5), to), 4,
                              false};
    if (!dtype_is(to, TYPES_FLOAT))
        return (struct value){x.is_rounded ? NULL : hlo_convert(graph, x.node, to), 1, false};
    return moved(x, hlo_convert(graph, x.node, to));
}

static struct value float_binary(struct maker *maker, enum hlo_op op, struct value x,
                                 struct value y)
{
    static const double exponents[] = {2, 3, 0.5, -0.5, -1, 1, 0, 1.7};
    struct hlo_graph *graph = maker->graph;
    switch (op) {
    case HLO_DIV:
    case HLO_ATAN2:
        return computed(hlo_binary(graph, op, x.node, positive(maker, y)), 2 * fmax(x.bound, 1));
    case HLO_POW:
        return computed(hlo_with(graph, op, positive(maker, x), ONE_OF(maker, exponents)),
                        pow(x.bound + 1, 3));
    case HLO_REM:
        return moved(x, x.is_rounded ? NULL : hlo_with(graph, op, x.node, 0.375));
    default:
        return computed(hlo_binary(graph, op, x.node, y.node),
                        op == HLO_MUL ? x.bound * y.bound : x.bound + y.bound);
    }
}

static struct value step_binary(struct maker *maker, struct value x)
{
    enum hlo_op op = (enum hlo_op)between(maker, HLO_ADD, one_in(maker, 2) ? HLO_MIN : HLO_SHR);
    if (!dtype_is(x.node->type, hlo_ops[op].types))
        return (struct value){0};
    struct value y = partner(maker, x);
    if (one_in(maker, 4)) {
        struct value first = y;
        y = x;
        x = first;
    }
    if (is_float(x) && op != HLO_MAX && op != HLO_MIN)
        return float_binary(maker, op, x, y);
    return chosen(x, y, hlo_binary(maker->graph, op, x.node, y.node));
}

static struct value step_select(struct maker *maker, struct value x)
{
    struct value y = partner(maker, x);
    enum hlo_op op = (enum hlo_op)between(maker, HLO_EQ, HLO_LE);
    bool compares = !x.is_rounded && !y.is_rounded && dtype_is(x.node->type, hlo_ops[op].types);
    struct hlo_node *condition = compares ? hlo_binary(maker->graph, op, x.node, y.node)
                                          : operand(maker, DTYPE_BOOL, x.node->dims).node;
    y = partner(maker, x);
    return chosen(x, y, hlo_select(maker->graph, condition, x.node, y.node));
}

static struct value step_broadcast(struct maker *maker, struct value x)
{
    int rank = hlo_rank(x.node), axis = (int)between(maker, 0, rank);
    struct dims dims = dims_insert(x.node->dims, axis, any_size(maker));
    return moved(x,
                 hlo_broadcast(maker->graph, x.node, dims, dims_complement(DIMS(axis), rank + 1)));
}

/* Merges two axes, splits one, or both. */
static struct value step_reshape(struct maker *maker, struct value x)
{
    struct dims dims = x.node->dims;
    if (dims.count > 1 && one_in(maker, 2)) {
        int axis = (int)between(maker, 1, dims.count - 1);
        dims.at[axis - 1] *= dims.at[axis];
        dims = dims_remove(dims, axis);
    }
    if (dims.count == hlo_rank(x.node) || one_in(maker, 3)) {
        int axis = (int)between(maker, 0, dims.count - 1);
        int64_t factor = gcd64(dims.at[axis], between(maker, 1, 6));
        dims.at[axis] /= factor;
        dims = dims_insert(dims, axis + (int)between(maker, 0, 1), factor);
    }
    return moved(x, hlo_reshape(maker->graph, x.node, dims));
}

static struct value step_transpose(struct maker *maker, struct value x)
{
    return moved(x, hlo_transpose(maker->graph, x.node, any_order(maker, hlo_rank(x.node))));
}

static struct value step_reverse(struct maker *maker, struct value x)
{
    return moved(x, hlo_reverse(maker->graph, x.node, some_axes(maker, hlo_rank(x.node))));
}

static struct value step_slice(struct maker *maker, struct value x)
{
    int rank = hlo_rank(x.node);
    struct dims starts = dims_filled(rank, 0), sizes = x.node->dims, strides = dims_filled(rank, 1);
    for (int64_t cuts = between(maker, 1, 2); cuts > 0; cuts--) {
        int axis = any_axis(maker, x);
        starts.at[axis] = between(maker, 0, x.node->dims.at[axis] / 2);
        strides.at[axis] = one_in(maker, 4) ? between(maker, 2, 3) : 1;
        int64_t most = ceil_div(x.node->dims.at[axis] - starts.at[axis], strides.at[axis]);
        sizes.at[axis] = one_in(maker, 2) ? most : between(maker, 1, most);
    }
    return moved(x, hlo_slice(maker->graph, x.node, starts, sizes, strides));
}

static struct value step_pad(struct maker *maker, struct value x)
{
    int rank = hlo_rank(x.node);
    struct dims low = dims_filled(rank, 0), high = low, strides = dims_filled(rank, 1);
    for (int64_t borders = between(maker, 1, 2); borders > 0; borders--) {
        int axis = any_axis(maker, x);
        low.at[axis] = between(maker, 0, 2);
        high.at[axis] = between(maker, 0, 2);
        strides.at[axis] = one_in(maker, 5) ? 2 : 1;
    }
    struct value value = {hlo_scalar(maker->graph, x.node->type, 0), 0, false};
    if (one_in(maker, 3))
        value = operand(maker, x.node->type, NO_DIMS);
    return chosen(x, value, hlo_pad(maker->graph, x.node, value.node, low, high, strides));
}

/* Joins x, whole or in two slices, to another tensor. */
static struct value step_concatenate(struct maker *maker, struct value x)
{
    struct hlo_graph *graph = maker->graph;
    int axis = any_axis(maker, x), count = 0;
    int64_t size = x.node->dims.at[axis], cut = one_in(maker, 3) ? between(maker, 1, size) : size;
    struct dims dims =
        one_in(maker, 2) ? x.node->dims : dims_with(x.node->dims, axis, any_size(maker));
    struct value other = operand(maker, x.node->type, dims);
    bool other_first = one_in(maker, 2);
    struct hlo_node *parts[3];
    if (other_first)
        parts[count++] = other.node;
    parts[count++] = hlo_slice_axis(graph, x.node, axis, 0, cut);
    if (cut < size)
        parts[count++] = hlo_slice_axis(graph, x.node, axis, cut, size - cut);
    if (!other_first)
        parts[count++] = other.node;
    return chosen(x, other, hlo_concatenate(graph, parts, count, axis));
}

static struct value step_dynamic(struct maker *maker, struct value x)
{
    struct dims sizes = x.node->dims;
    struct hlo_node *starts[MAX_RANK] = {0};
    for (int axis = 0; axis < sizes.count; axis++)
        if (one_in(maker, 2)) {
            starts[axis] = indices(maker, NO_DIMS, sizes.at[axis]);
            sizes.at[axis] = between(maker, 1, sizes.at[axis]);
        }
    if (one_in(maker, 2))
        return moved(x, hlo_dynamic_slice(maker->graph, x.node, starts, sizes));
    struct value update = operand(maker, x.node->type, sizes);
    return chosen(x, update, hlo_dynamic_update(maker->graph, x.node, update.node, starts));
}

static struct value step_gather(struct maker *maker, struct value x)
{
    int axis = any_axis(maker, x), count = axis + 1 < hlo_rank(x.node) && one_in(maker, 3) ? 2 : 1;
    int batch_rank = one_in(maker, 3) ? (int)between(maker, 0, axis) : 0;
    int rank = (int)between(maker, 0, 2);
    struct dims dims = dims_concat(dims_slice(x.node->dims, 0, batch_rank),
                                   random_dims(maker->random, rank, 1, 4));
    struct hlo_node *lists[2];
    for (int i = 0; i < count; i++)
        lists[i] = indices(maker, dims, x.node->dims.at[axis + i]);
    return moved(x, hlo_gather(maker->graph, x.node, lists, count, axis, batch_rank));
}

static struct value step_scatter(struct maker *maker, struct value x)
{
    int count = hlo_rank(x.node) > 1 && one_in(maker, 3) ? 2 : 1, rank = (int)between(maker, 0, 2);
    struct dims dims = random_dims(maker->random, rank, 1, 3);
    struct hlo_node *lists[2];
    for (int i = 0; i < count; i++)
        lists[i] = indices(maker, dims, x.node->dims.at[i]);
    struct value updates =
        operand(maker, x.node->type, dims_concat(dims, dims_slice(x.node->dims, count, MAX_RANK)));
    struct value both = chosen(x, updates, x.node);
    enum hlo_op op = one_in(maker, 3) ? HLO_NONE : any_combiner(maker, both);
    return combined(both, hlo_scatter(maker->graph, op, x.node, updates.node, lists, count), op,
                    dims_product(dims) + 1);
}

static struct value weights(struct maker *maker, struct value x, struct dims dims)
{
    return one_in(maker, 3) ? operand(maker, x.node->type, dims)
                            : fresh(maker, x.node->type, dims, true);
}

static struct value step_dot(struct maker *maker, struct value x)
{
    int rank = hlo_rank(x.node);
    if (rank < 2 || x.node->type == DTYPE_BOOL)
        return (struct value){0};
    bool on_left = one_in(maker, 4);
    struct dims dims = dims_with(x.node->dims, rank - 2 + on_left, hlo_dim(x.node, -1 - on_left));
    dims.at[rank - 1 - on_left] = any_size(maker);
    struct value w = weights(maker, x, dims_slice(dims, (int)between(maker, 0, rank - 2), rank));
    return computed(hlo_dot(maker->graph, on_left ? w.node : x.node, on_left ? x.node : w.node),
                    x.bound * w.bound * sqrt((double)hlo_dim(x.node, -1 - on_left)));
}

/* Adds the window for one more axis. Each position of it meets the input, if `must_meet`. */
static void add_window(struct maker *maker, struct hlo_attrs *attrs, int64_t input, bool must_meet)
{
    struct window_axis axis;
    do {
        axis = (struct window_axis){.input = input, .taps = between(maker, 1, 3)};
        axis.stride = one_in(maker, 3) ? 2 : 1;
        axis.dilation = input > 1 && one_in(maker, 4) ? 2 : 1;
        axis.input_dilation = !must_meet && one_in(maker, 6) ? 2 : 1;
        int64_t least = input > 3 ? -1 : 0, most = must_meet ? axis.taps - 1 : 2;
        axis.low = one_in(maker, 2) ? between(maker, least, most) : 0;
        axis.high = one_in(maker, 2) ? between(maker, least, most) : 0;
    } while (window_positions(axis) == 0);
    dims_push(&attrs->window, axis.taps);
    dims_push(&attrs->strides, axis.stride);
    dims_push(&attrs->dilations, axis.dilation);
    dims_push(&attrs->input_dilations, axis.input_dilation);
    dims_push(&attrs->low, axis.low);
    dims_push(&attrs->high, axis.high);
}

static struct value step_convolution(struct maker *maker, struct value x)
{
    if (hlo_rank(x.node) < 3 || x.node->type == DTYPE_BOOL)
        return (struct value){0};
    int64_t channels = hlo_dim(x.node, -1);
    int64_t group_counts[] = {1, 1, channels, gcd64(channels, 6)};
    struct hlo_attrs attrs = {.groups = ONE_OF(maker, group_counts)};
    for (int axis = 1; axis < hlo_rank(x.node) - 1; axis++)
        add_window(maker, &attrs, x.node->dims.at[axis], false);
    int64_t outputs = attrs.groups * (attrs.groups > 3 ? between(maker, 1, 2) : any_size(maker));
    struct dims terms = dims_concat(attrs.window, DIMS(channels / attrs.groups));
    struct value w = weights(maker, x, dims_concat(terms, DIMS(outputs)));
    return computed(hlo_convolution(maker->graph, x.node, w.node, &attrs),
                    x.bound * w.bound * sqrt((double)dims_product(terms)));
}

static struct value step_window(struct maker *maker, struct value x)
{
    struct hlo_attrs attrs = {0};
    for (int axis = 0; axis < hlo_rank(x.node); axis++) {
        add_window(maker, &attrs, x.node->dims.at[axis], true);
        if (one_in(maker, 2)) {
            attrs.window.at[axis] = one_in(maker, 4) ? x.node->dims.at[axis] : 1;
            attrs.strides.at[axis] = attrs.dilations.at[axis] = 1;
            attrs.low.at[axis] = attrs.high.at[axis] = 0;
        }
    }
    enum hlo_op op = any_combiner(maker, x);
    return combined(x, hlo_reduce_window(maker->graph, op, x.node, &attrs), op,
                    dims_product(attrs.window));
}

/* Sometimes it spreads the result back over x, as a normalization does. */
static struct value step_reduce(struct maker *maker, struct value x)
{
    struct dims axes = some_axes(maker, hlo_rank(x.node));
    enum hlo_op op = any_combiner(maker, x);
    struct value reduced = combined(x, hlo_reduce(maker->graph, op, x.node, axes), op,
                                    dims_product(dims_select(x.node->dims, axes)));
    if (x.node->type == DTYPE_BOOL || !one_in(maker, 3))
        return reduced;
    struct hlo_node *spread = hlo_broadcast(maker->graph, reduced.node, x.node->dims,
                                            dims_complement(axes, hlo_rank(x.node)));
    return computed(hlo_sub(maker->graph, x.node, spread), x.bound + reduced.bound);
}

static struct value step_sequential(struct maker *maker, struct value x)
{
    if (!x.is_rounded && x.node->type != DTYPE_BOOL && one_in(maker, 2)) {
        int64_t count = between(maker, 1, hlo_dim(x.node, -1));
        return computed(hlo_sort(maker->graph, x.node, count, one_in(maker, 2)), 1);
    }
    int axis = any_axis(maker, x);
    enum hlo_op op = any_combiner(maker, x);
    return combined(x, hlo_scan(maker->graph, op, x.node, axis), op, x.node->dims.at[axis]);
}

typedef struct value step(struct maker *maker, struct value x);

/* A step that is listed twice is twice as likely. */
static step *const steps[] = {
    step_unary,   step_unary,   step_convert,    step_binary,      step_binary,
    step_binary,  step_binary,  step_binary,     step_select,      step_broadcast,
    step_reshape, step_reshape, step_reverse,    step_transpose,   step_transpose,
    step_slice,   step_slice,   step_pad,        step_concatenate, step_dynamic,
    step_gather,  step_scatter, step_dot,        step_convolution, step_convolution,
    step_window,  step_reduce,  step_sequential,
};

/* Scales a large float down, and makes a scalar a vector, so that every step can take it. */
static struct value tamed(struct maker *maker, struct value x)
{
    if (is_float(x) && x.bound > LARGEST_FLOAT)
        x = computed(hlo_with(maker->graph, HLO_DIV, x.node, x.bound / 2), 2);
    return hlo_rank(x.node) > 0 ? x : moved(x, hlo_reshape(maker->graph, x.node, DIMS(1)));
}

static struct value next_value(struct maker *maker)
{
    for (;;) {
        int last = maker->values.count - 1;
        if (last < 0 || one_in(maker, 30))
            return fresh_tensor(maker);
        struct value x = maker->values.at[one_in(maker, 6) ? between(maker, 0, last) : last];
        struct value made = ONE_OF(maker, steps)(maker, x);
        if (made.node && made.node != x.node && hlo_rank(made.node) <= MOST_AXES &&
            hlo_count(made.node) <= maker->options.max_elements)
            return tamed(maker, made);
    }
}

struct hlo_module *random_module(struct random *random, struct random_graph_options options)
{
    struct hlo_module *module = hlo_module_new(test_arena);
    struct hlo_entry *entry = hlo_entry_new(module, "");
    struct maker maker = {.random = random, .options = options, .graph = entry->graph};
    for (int i = 0; i <= options.steps; i++) {
        struct value value = next_value(&maker);
        VEC_PUSH(test_arena, &maker.values, value);
    }

    for (int i = options.steps; i >= 0; i--) {
        if (i < options.steps && maker.values.at[i].node->user_count > 0)
            continue;
        hlo_add_result(entry->graph, maker.values.at[i].node);
        VEC_PUSH(test_arena, &entry->output_names, text_format(test_arena, "output%d", i));
    }
    for (int i = 0; i < entry->graph->parameters.count; i++)
        VEC_PUSH(test_arena, &entry->input_names, text_format(test_arena, "input%d", i));
    hlo_sweep(entry->graph);
    return module;
}
