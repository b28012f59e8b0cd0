#include "hlo/builder.h"

static int checked_axis(struct hlo_graph *graph, int axis, int rank)
{
    if (axis < -rank || axis >= rank)
        diag_raise(graph->module->diag, "axis %d is out of range for rank %d", axis, rank);
    return axis < 0 ? axis + rank : axis;
}

static struct dims or_filled(struct dims given, int count, int64_t value)
{
    return given.count ? given : dims_filled(count, value);
}

struct hlo_node *hlo_constant(struct hlo_graph *graph, const struct literal *literal)
{
    return hlo_add_node(graph, HLO_CONSTANT, literal->type, literal->dims, NULL, 0,
                        &(struct hlo_attrs){.literal = literal});
}

struct hlo_node *hlo_scalar(struct hlo_graph *graph, enum dtype type, double value)
{
    struct literal *literal = literal_new(graph->module->arena, type, NO_DIMS);
    literal_set_float(literal, 0, value);
    return hlo_constant(graph, literal);
}

struct hlo_node *hlo_integer(struct hlo_graph *graph, enum dtype type, int64_t value)
{
    struct literal *literal = literal_new(graph->module->arena, type, NO_DIMS);
    literal_set_int(literal, 0, value);
    return hlo_constant(graph, literal);
}

struct hlo_node *hlo_vector(struct hlo_graph *graph, enum dtype type, struct dims values)
{
    struct literal *literal = literal_new(graph->module->arena, type, DIMS(values.count));
    for (int i = 0; i < values.count; i++)
        literal_set_int(literal, i, values.at[i]);
    return hlo_constant(graph, literal);
}

struct hlo_node *hlo_filled(struct hlo_graph *graph, enum dtype type, struct dims dims,
                            double value)
{
    return hlo_broadcast_to(graph, hlo_scalar(graph, type, value), dims);
}

struct hlo_node *hlo_iota(struct hlo_graph *graph, enum dtype type, struct dims dims, int axis)
{
    return hlo_add_node(graph, HLO_IOTA, type, dims, NULL, 0,
                        &(struct hlo_attrs){.axis = checked_axis(graph, axis, dims.count)});
}

struct hlo_node *hlo_unary(struct hlo_graph *graph, enum hlo_op op, struct hlo_node *x)
{
    return hlo_add_node(graph, op, DTYPE_NONE, NO_DIMS, NODES(x), NULL);
}

struct hlo_node *hlo_binary(struct hlo_graph *graph, enum hlo_op op, struct hlo_node *a,
                            struct hlo_node *b)
{
    struct dims dims = hlo_broadcast_dims(graph, a->dims, b->dims);
    a = hlo_broadcast_to(graph, a, dims);
    b = hlo_broadcast_to(graph, b, dims);
    return hlo_add_node(graph, op, DTYPE_NONE, NO_DIMS, NODES(a, b), NULL);
}

struct hlo_node *hlo_add(struct hlo_graph *graph, struct hlo_node *a, struct hlo_node *b)
{
    return hlo_binary(graph, HLO_ADD, a, b);
}

struct hlo_node *hlo_sub(struct hlo_graph *graph, struct hlo_node *a, struct hlo_node *b)
{
    return hlo_binary(graph, HLO_SUB, a, b);
}

struct hlo_node *hlo_mul(struct hlo_graph *graph, struct hlo_node *a, struct hlo_node *b)
{
    return hlo_binary(graph, HLO_MUL, a, b);
}

struct hlo_node *hlo_div(struct hlo_graph *graph, struct hlo_node *a, struct hlo_node *b)
{
    return hlo_binary(graph, HLO_DIV, a, b);
}

struct hlo_node *hlo_with(struct hlo_graph *graph, enum hlo_op op, struct hlo_node *x,
                          double number)
{
    return hlo_binary(graph, op, x, hlo_scalar(graph, x->type, number));
}

struct hlo_node *hlo_with_size(struct hlo_graph *graph, enum hlo_op op, struct hlo_node *x,
                               int64_t size)
{
    return hlo_binary(graph, op, x, hlo_size(graph, x->type, size));
}

struct hlo_node *hlo_from(struct hlo_graph *graph, enum hlo_op op, double number,
                          struct hlo_node *x)
{
    return hlo_binary(graph, op, hlo_scalar(graph, x->type, number), x);
}

struct hlo_node *hlo_select(struct hlo_graph *graph, struct hlo_node *condition,
                            struct hlo_node *if_true, struct hlo_node *if_false)
{
    struct dims dims = hlo_broadcast_dims(graph, if_true->dims, if_false->dims);
    dims = hlo_broadcast_dims(graph, condition->dims, dims);
    condition = hlo_broadcast_to(graph, condition, dims);
    if_true = hlo_broadcast_to(graph, if_true, dims);
    if_false = hlo_broadcast_to(graph, if_false, dims);
    return hlo_add_node(graph, HLO_SELECT, DTYPE_NONE, NO_DIMS, NODES(condition, if_true, if_false),
                        NULL);
}

struct hlo_node *hlo_convert(struct hlo_graph *graph, struct hlo_node *x, enum dtype type)
{
    return x->type == type ? x : hlo_add_node(graph, HLO_CONVERT, type, NO_DIMS, NODES(x), NULL);
}

struct hlo_node *hlo_bitcast(struct hlo_graph *graph, struct hlo_node *x, enum dtype type)
{
    return x->type == type ? x : hlo_add_node(graph, HLO_BITCAST, type, NO_DIMS, NODES(x), NULL);
}

static bool may_be_one(struct hlo_graph *graph, int64_t size)
{
    return size_equal(hlo_sizes(graph), size, 1) != 0;
}

static int64_t broadcast_size(struct hlo_graph *graph, int64_t a, int64_t b)
{
    if (a == b || b == 1 || a == 1)
        return a == 1 ? b : a;
    if (!size_is_symbolic(a) || !size_is_symbolic(b))
        return size_is_symbolic(a) ? b : a;
    if (!may_be_one(graph, a) || !may_be_one(graph, b))
        return may_be_one(graph, a) ? b : a;
    /* In one order of the two, so that a + b and b + a get the same size. */
    struct sizes *sizes = hlo_sizes(graph);
    return size_choose(sizes, size_equal(sizes, max64(a, b), 1), min64(a, b), max64(a, b));
}

struct dims hlo_broadcast_dims(struct hlo_graph *graph, struct dims a, struct dims b)
{
    struct dims result = a.count > b.count ? a : b;
    for (int back = 1; back <= a.count && back <= b.count; back++) {
        int64_t a_size = a.at[a.count - back], b_size = b.at[b.count - back];
        if (a_size != 1 && b_size != 1 && !dims_may_agree(DIMS(a_size), DIMS(b_size)))
            diag_raise(graph->module->diag, "the shapes %s and %s do not broadcast together",
                       sizes_text(hlo_sizes(graph), a), sizes_text(hlo_sizes(graph), b));
        result.at[result.count - back] = broadcast_size(graph, a_size, b_size);
    }
    return result;
}

/* For an axis whose size only a run can compare with `size`. It must be that, or 1 and so repeat.
 */
static struct hlo_node *stretched(struct hlo_graph *graph, struct hlo_node *x, int axis,
                                  int64_t size)
{
    struct sizes *sizes = hlo_sizes(graph);
    int64_t is_one = size_equal(sizes, x->dims.at[axis], 1);
    if (is_one == 0 || size == 1)
        return hlo_agree(graph, x, dims_with(x->dims, axis, size));
    hlo_check_size(graph, size_max(sizes, is_one, size_equal(sizes, x->dims.at[axis], size)),
                   HLO_FAILURE_SIZE_MISMATCH);
    /* A gather clamps each position to the axis. */
    struct hlo_node *positions = hlo_iota(graph, DTYPE_S32, DIMS(size), 0);
    return hlo_gather(graph, x, &positions, 1, axis, 0);
}

static struct dims without_ones(struct dims dims)
{
    struct dims kept = {0};
    for (int i = 0; i < dims.count; i++)
        if (dims.at[i] != 1)
            dims_push(&kept, dims.at[i]);
    return kept;
}

struct hlo_node *hlo_broadcast(struct hlo_graph *graph, struct hlo_node *x, struct dims dims,
                               struct dims axes)
{
    bool fits = axes.count == hlo_rank(x);
    struct dims kept_axes = {0};
    for (int i = 0; fits && i < axes.count; i++) {
        fits =
            axes.at[i] >= 0 && axes.at[i] < dims.count &&
            (x->dims.at[i] == 1 || dims_may_agree(DIMS(x->dims.at[i]), DIMS(dims.at[axes.at[i]])));
        if (fits && x->dims.at[i] != 1 && x->dims.at[i] != dims.at[axes.at[i]])
            x = stretched(graph, x, i, dims.at[axes.at[i]]);
        if (x->dims.at[i] != 1)
            dims_push(&kept_axes, axes.at[i]);
    }
    if (!fits)
        diag_raise(graph->module->diag, "cannot broadcast %s to %s", hlo_shape_text(x),
                   sizes_text(hlo_sizes(graph), dims));
    if (dims_are_symbolic(dims) ? without_ones(dims).count == kept_axes.count
                                : dims_product(dims) == hlo_count(x))
        return hlo_reshape(graph, x, dims);
    x = hlo_reshape(graph, x, without_ones(x->dims));
    return hlo_add_node(graph, HLO_BROADCAST, x->type, dims, NODES(x),
                        &(struct hlo_attrs){.axes = kept_axes});
}

struct hlo_node *hlo_broadcast_to(struct hlo_graph *graph, struct hlo_node *x, struct dims dims)
{
    return hlo_broadcast(graph, x, dims, dims_range(dims.count - hlo_rank(x), dims.count));
}

struct hlo_node *hlo_reshape(struct hlo_graph *graph, struct hlo_node *x, struct dims dims)
{
    if (dims_equal(x->dims, dims) && !dims.overflowed)
        return x;
    struct sizes *sizes = hlo_sizes(graph);
    if (dims_are_symbolic(dims) || dims_are_symbolic(x->dims))
        hlo_check_size(graph,
                       size_equal(sizes, size_product(sizes, x->dims), size_product(sizes, dims)),
                       HLO_FAILURE_SIZE_MISMATCH);
    return hlo_add_node(graph, HLO_RESHAPE, x->type, dims, NODES(x), NULL);
}

struct hlo_node *hlo_transpose(struct hlo_graph *graph, struct hlo_node *x, struct dims axes)
{
    if (dims_equal(axes, dims_range(0, hlo_rank(x))))
        return x;
    return hlo_add_node(graph, HLO_TRANSPOSE, x->type, NO_DIMS, NODES(x),
                        &(struct hlo_attrs){.axes = axes});
}

struct hlo_node *hlo_move_axis(struct hlo_graph *graph, struct hlo_node *x, int from, int to)
{
    from = checked_axis(graph, from, hlo_rank(x));
    to = checked_axis(graph, to, hlo_rank(x));
    return hlo_transpose(graph, x,
                         dims_insert(dims_remove(dims_range(0, hlo_rank(x)), from), to, from));
}

struct hlo_node *hlo_slice(struct hlo_graph *graph, struct hlo_node *x, struct dims starts,
                           struct dims sizes, struct dims strides)
{
    if (dims_equal(sizes, x->dims) && dims_all(starts, 0) && dims_all(strides, 1))
        return x;
    struct hlo_attrs attrs = {.low = starts, .strides = or_filled(strides, hlo_rank(x), 1)};
    return hlo_add_node(graph, HLO_SLICE, x->type, sizes, NODES(x), &attrs);
}

struct hlo_node *hlo_slice_axis(struct hlo_graph *graph, struct hlo_node *x, int axis,
                                int64_t start, int64_t size)
{
    axis = checked_axis(graph, axis, hlo_rank(x));
    return hlo_slice(graph, x, dims_with(dims_filled(hlo_rank(x), 0), axis, start),
                     dims_with(x->dims, axis, size), NO_DIMS);
}

struct hlo_node *hlo_pad(struct hlo_graph *graph, struct hlo_node *x, struct hlo_node *value,
                         struct dims low, struct dims high, struct dims strides)
{
    if (dims_all(low, 0) && dims_all(high, 0) && dims_all(strides, 1))
        return x;
    struct hlo_attrs attrs = {
        .low = low, .high = high, .strides = or_filled(strides, hlo_rank(x), 1)};
    return hlo_add_node(graph, HLO_PAD, x->type, NO_DIMS, NODES(x, value), &attrs);
}

struct hlo_node *hlo_pad_axis(struct hlo_graph *graph, struct hlo_node *x, struct hlo_node *value,
                              int axis, int64_t low, int64_t high)
{
    axis = checked_axis(graph, axis, hlo_rank(x));
    struct dims zeros = dims_filled(hlo_rank(x), 0);
    return hlo_pad(graph, x, value, dims_with(zeros, axis, low), dims_with(zeros, axis, high),
                   NO_DIMS);
}

struct hlo_node *hlo_concatenate(struct hlo_graph *graph, struct hlo_node *const *parts, int count,
                                 int axis)
{
    if (count == 1)
        return parts[0];
    struct hlo_attrs attrs = {.axis = count ? checked_axis(graph, axis, hlo_rank(parts[0])) : 0};
    struct dims common = count ? parts[0]->dims : NO_DIMS;
    for (int i = 1; i < count; i++)
        common = dims_agreed(common, parts[i]->dims);
    struct hlo_node **agreed = ARENA_ARRAY(graph->module->arena, struct hlo_node *, count);
    for (int i = 0; i < count; i++)
        agreed[i] = hlo_agree(graph, parts[i],
                              dims_with(common, (int)attrs.axis, parts[i]->dims.at[attrs.axis]));
    return hlo_add_node(graph, HLO_CONCATENATE, DTYPE_NONE, NO_DIMS, agreed, count, &attrs);
}

struct hlo_node *hlo_reverse(struct hlo_graph *graph, struct hlo_node *x, struct dims axes)
{
    if (axes.count == 0)
        return x;
    return hlo_add_node(graph, HLO_REVERSE, x->type, NO_DIMS, NODES(x),
                        &(struct hlo_attrs){.axes = axes});
}

/* A node whose operands are one or two tensors and then indices, one for each of some axes. */
static struct hlo_node *indexed(struct hlo_graph *graph, enum hlo_op op, struct dims dims,
                                struct hlo_node *const *tensors, int tensor_count,
                                struct hlo_node *const *indices, int count,
                                const struct hlo_attrs *attrs)
{
    if (count < 0 || count > hlo_rank(tensors[0]))
        diag_raise(graph->module->diag, "%s has no %d axes to index", hlo_shape_text(tensors[0]),
                   count);
    struct hlo_node *operands[MAX_RANK + 2];
    for (int i = 0; i < tensor_count; i++)
        operands[i] = tensors[i];
    for (int i = 0; i < count; i++)
        operands[tensor_count + i] = indices[i] ? indices[i] : hlo_integer(graph, DTYPE_S32, 0);
    for (int i = 1; i < count; i++)
        operands[tensor_count + i] =
            hlo_agree(graph, operands[tensor_count + i], operands[tensor_count]->dims);
    return hlo_add_node(graph, op, DTYPE_NONE, dims, operands, tensor_count + count, attrs);
}

struct hlo_node *hlo_dynamic_slice(struct hlo_graph *graph, struct hlo_node *x,
                                   struct hlo_node *const *starts, struct dims sizes)
{
    return indexed(graph, HLO_DYNAMIC_SLICE, sizes, NODES(x), starts, hlo_rank(x), NULL);
}

struct hlo_node *hlo_dynamic_update(struct hlo_graph *graph, struct hlo_node *x,
                                    struct hlo_node *update, struct hlo_node *const *starts)
{
    return indexed(graph, HLO_DYNAMIC_UPDATE, NO_DIMS, NODES(x, update), starts, hlo_rank(x), NULL);
}

struct hlo_node *hlo_gather(struct hlo_graph *graph, struct hlo_node *x,
                            struct hlo_node *const *indices, int count, int axis, int batch_rank)
{
    struct hlo_attrs attrs = {.axis = checked_axis(graph, axis, hlo_rank(x)),
                              .batch_rank = batch_rank};
    if (count > 0)
        x = hlo_agree(graph, x,
                      dims_concat(dims_slice(indices[0]->dims, 0, batch_rank),
                                  dims_slice(x->dims, batch_rank, MAX_RANK)));
    return indexed(graph, HLO_GATHER, NO_DIMS, NODES(x), indices, count, &attrs);
}

struct hlo_node *hlo_scatter(struct hlo_graph *graph, enum hlo_op combiner, struct hlo_node *x,
                             struct hlo_node *updates, struct hlo_node *const *indices, int count)
{
    if (count > 0)
        updates = hlo_agree(graph, updates,
                            dims_concat(indices[0]->dims, dims_slice(x->dims, count, MAX_RANK)));
    return indexed(graph, HLO_SCATTER, NO_DIMS, NODES(x, updates), indices, count,
                   &(struct hlo_attrs){.combiner = combiner});
}

struct hlo_node *hlo_dot_as(struct hlo_graph *graph, enum dtype type, struct hlo_node *a,
                            struct hlo_node *b)
{
    int64_t terms = dims_agreed(DIMS(hlo_dim(a, -1)), DIMS(hlo_dim(b, -2))).at[0];
    a = hlo_agree(graph, a, dims_with(a->dims, hlo_rank(a) - 1, terms));
    b = hlo_agree(graph, b, dims_with(b->dims, hlo_rank(b) - 2, terms));
    struct dims a_matrix = DIMS(hlo_dim(a, -2), hlo_dim(a, -1));
    struct dims b_matrix = DIMS(hlo_dim(b, -2), hlo_dim(b, -1));
    struct dims batch = hlo_broadcast_dims(graph, dims_slice(a->dims, 0, hlo_rank(a) - 2),
                                           dims_slice(b->dims, 0, hlo_rank(b) - 2));
    a = hlo_broadcast_to(graph, a, dims_concat(batch, a_matrix));
    b = hlo_broadcast_to(graph, b, dims_concat(batch, b_matrix));
    return hlo_add_node(graph, HLO_DOT, type, NO_DIMS, NODES(a, b), NULL);
}

/* The type of a product that was asked for none. */
static enum dtype common_type(const struct hlo_node *a, const struct hlo_node *b)
{
    return a->type == b->type ? a->type : DTYPE_NONE;
}

struct hlo_node *hlo_dot(struct hlo_graph *graph, struct hlo_node *a, struct hlo_node *b)
{
    return hlo_dot_as(graph, common_type(a, b), a, b);
}

static struct hlo_attrs window_with_defaults(const struct hlo_attrs *window, int count)
{
    return (struct hlo_attrs){
        .low = or_filled(window->low, count, 0),
        .high = or_filled(window->high, count, 0),
        .strides = or_filled(window->strides, count, 1),
        .dilations = or_filled(window->dilations, count, 1),
    };
}

struct hlo_node *hlo_convolution_as(struct hlo_graph *graph, enum dtype type,
                                    struct hlo_node *input, struct hlo_node *filter,
                                    const struct hlo_attrs *window)
{
    struct hlo_attrs attrs = window_with_defaults(window, hlo_rank(input) - 2);
    attrs.input_dilations = or_filled(window->input_dilations, hlo_rank(input) - 2, 1);
    attrs.groups = window->groups ? window->groups : 1;
    attrs.padding_value = window->padding_value;
    if (attrs.groups == 1 && hlo_rank(input) > 0 && hlo_rank(filter) > 1)
        input = hlo_agree(graph, input,
                          dims_with(input->dims, hlo_rank(input) - 1, hlo_dim(filter, -2)));
    return hlo_add_node(graph, HLO_CONVOLUTION, type, NO_DIMS, NODES(input, filter), &attrs);
}

struct hlo_node *hlo_convolution(struct hlo_graph *graph, struct hlo_node *input,
                                 struct hlo_node *filter, const struct hlo_attrs *window)
{
    return hlo_convolution_as(graph, common_type(input, filter), input, filter, window);
}

struct hlo_node *hlo_reduce_window(struct hlo_graph *graph, enum hlo_op combiner,
                                   struct hlo_node *x, const struct hlo_attrs *window)
{
    struct hlo_attrs attrs = window_with_defaults(window, hlo_rank(x));
    attrs.window = window->window;
    attrs.combiner = combiner;
    return hlo_add_node(graph, HLO_REDUCE_WINDOW, x->type, NO_DIMS, NODES(x), &attrs);
}

struct hlo_node *hlo_reduce(struct hlo_graph *graph, enum hlo_op combiner, struct hlo_node *x,
                            struct dims axes)
{
    int rank = hlo_rank(x);
    for (int i = 0; i < axes.count; i++)
        axes.at[i] = checked_axis(graph, (int)axes.at[i], rank);
    if (axes.count == 0)
        return x;
    struct hlo_attrs attrs = {.axes = dims_complement(dims_complement(axes, rank), rank),
                              .combiner = combiner};
    return hlo_add_node(graph, HLO_REDUCE, x->type, NO_DIMS, NODES(x), &attrs);
}

struct hlo_node *hlo_reduce_keeping(struct hlo_graph *graph, enum hlo_op combiner,
                                    struct hlo_node *x, struct dims axes)
{
    struct hlo_node *reduced = hlo_reduce(graph, combiner, x, axes);
    struct dims dims = x->dims;
    for (int i = 0; i < axes.count; i++)
        dims.at[checked_axis(graph, (int)axes.at[i], dims.count)] = 1;
    return hlo_reshape(graph, reduced, dims);
}

struct hlo_node *hlo_scan(struct hlo_graph *graph, enum hlo_op combiner, struct hlo_node *x,
                          int axis)
{
    struct hlo_attrs attrs = {.axis = checked_axis(graph, axis, hlo_rank(x)), .combiner = combiner};
    return hlo_add_node(graph, HLO_SCAN, x->type, NO_DIMS, NODES(x), &attrs);
}

struct hlo_node *hlo_sort(struct hlo_graph *graph, struct hlo_node *keys, int64_t count,
                          bool descending)
{
    struct dims dims = dims_with(keys->dims, checked_axis(graph, -1, hlo_rank(keys)), count);
    return hlo_add_node(graph, HLO_SORT, DTYPE_S32, dims, NODES(keys),
                        &(struct hlo_attrs){.descending = descending});
}

void hlo_check(struct hlo_graph *graph, struct hlo_node *condition, enum hlo_failure failure)
{
    condition = hlo_reduce(graph, HLO_AND, condition, dims_range(0, hlo_rank(condition)));
    hlo_add_node(graph, HLO_CHECK, DTYPE_NONE, NO_DIMS, NODES(condition),
                 &(struct hlo_attrs){.code = failure});
}
