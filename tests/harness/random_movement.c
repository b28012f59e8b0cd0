/* The steps of a random graph that move data. */
#include "harness/random_maker.h"
#include "support/integer.h"

struct hlo_node *step_broadcast(struct maker *maker, struct hlo_node *x)
{
    int rank = hlo_rank(x), axis = (int)between(maker, 0, rank);
    struct dims dims = dims_insert(x->dims, axis, any_size(maker));
    return hlo_broadcast(maker->graph, x, dims, dims_complement(DIMS(axis), rank + 1));
}

/* Merges two axes, splits one, or both. */
struct hlo_node *step_reshape(struct maker *maker, struct hlo_node *x)
{
    struct dims dims = x->dims;
    if (dims.count == 0)
        return hlo_reshape(maker->graph, x, DIMS(1));
    if (dims.count > 1 && once_in(maker, 2)) {
        int axis = (int)between(maker, 1, dims.count - 1);
        dims.at[axis - 1] *= dims.at[axis];
        dims = dims_remove(dims, axis);
    }
    if (dims.count == hlo_rank(x) || once_in(maker, 3)) {
        int axis = (int)between(maker, 0, dims.count - 1);
        int64_t factor = gcd64(dims.at[axis], between(maker, 1, 12));
        dims.at[axis] /= factor;
        dims = dims_insert(dims, axis + (int)between(maker, 0, 1), factor);
    }
    return hlo_reshape(maker->graph, x, dims);
}

struct hlo_node *step_transpose(struct maker *maker, struct hlo_node *x)
{
    struct dims order = {0};
    for (int axis = 0; axis < hlo_rank(x); axis++)
        order = dims_insert(order, (int)between(maker, 0, axis), axis);
    return hlo_transpose(maker->graph, x, order);
}

struct hlo_node *step_reverse(struct maker *maker, struct hlo_node *x)
{
    return hlo_reverse(maker->graph, x, some_axes(maker, hlo_rank(x)));
}

struct hlo_node *step_slice(struct maker *maker, struct hlo_node *x)
{
    int rank = hlo_rank(x);
    struct dims starts = dims_filled(rank, 0), sizes = x->dims, strides = dims_filled(rank, 1);
    for (int64_t cuts = between(maker, 1, 2); cuts > 0 && rank > 0; cuts--) {
        int axis = any_axis(maker, x);
        starts.at[axis] = between(maker, 0, (x->dims.at[axis] - 1) / (1 + once_in(maker, 2)));
        strides.at[axis] = once_in(maker, 4) ? between(maker, 2, 3) : 1;
        int64_t most = ceil_div(x->dims.at[axis] - starts.at[axis], strides.at[axis]);
        sizes.at[axis] = once_in(maker, 2) ? most : between(maker, 1, most);
    }
    return hlo_slice(maker->graph, x, starts, sizes, strides);
}

struct hlo_node *step_pad(struct maker *maker, struct hlo_node *x)
{
    int rank = hlo_rank(x);
    struct dims low = dims_filled(rank, 0), high = low, strides = dims_filled(rank, 1);
    for (int64_t borders = between(maker, 1, 2); borders > 0 && rank > 0; borders--) {
        int axis = any_axis(maker, x);
        low.at[axis] = between(maker, 0, once_in(maker, 8) ? 20 : 2);
        high.at[axis] = between(maker, 0, once_in(maker, 8) ? 20 : 2);
        strides.at[axis] = once_in(maker, 5) ? between(maker, 2, 3) : 1;
    }
    struct hlo_node *value = once_in(maker, 3) ? any_operand(maker, x->type, NO_DIMS)
                                               : hlo_scalar(maker->graph, x->type, 0);
    return hlo_pad(maker->graph, x, value, low, high, strides);
}

/* Joins x, whole or in two slices, to another tensor. */
struct hlo_node *step_concatenate(struct maker *maker, struct hlo_node *x)
{
    if (hlo_rank(x) == 0)
        return NULL;
    struct hlo_graph *graph = maker->graph;
    int axis = any_axis(maker, x), count = 0;
    int64_t size = x->dims.at[axis], cut = once_in(maker, 3) ? between(maker, 1, size) : size;
    struct dims dims = once_in(maker, 2) ? x->dims : dims_with(x->dims, axis, any_size(maker));
    if (dims_product(dims) > maker->style.max_elements)
        return NULL;
    struct hlo_node *parts[3];
    parts[count++] = hlo_slice_axis(graph, x, axis, 0, cut);
    if (cut < size)
        parts[count++] = hlo_slice_axis(graph, x, axis, cut, size - cut);
    struct hlo_node *other = any_operand(maker, x->type, dims);
    int64_t place = between(maker, 0, count);
    parts[count++] = place < 1 + (cut < size) ? parts[place] : other;
    parts[place] = other;
    return hlo_concatenate(graph, parts, count, axis);
}

static enum dtype any_index_type(struct maker *maker)
{
    return once_in(maker, 2) ? DTYPE_S32 : (enum dtype)between(maker, DTYPE_S8, DTYPE_U64);
}

struct hlo_node *step_dynamic(struct maker *maker, struct hlo_node *x)
{
    struct dims sizes = x->dims;
    struct hlo_node *starts[MAX_RANK] = {0};
    for (int axis = 0; axis < sizes.count; axis++)
        if (once_in(maker, 2)) {
            starts[axis] = any_indices(maker, any_index_type(maker), NO_DIMS, sizes.at[axis]);
            sizes.at[axis] = once_in(maker, 2) ? 1 : between(maker, 1, sizes.at[axis]);
        }
    if (once_in(maker, 2))
        return hlo_dynamic_slice(maker->graph, x, starts, sizes);
    struct hlo_node *update = once_in(maker, 3) ? fitted(maker, any_value(maker), x->type, sizes)
                                                : any_operand(maker, x->type, sizes);
    return hlo_dynamic_update(maker->graph, x, update, starts);
}

struct hlo_node *step_gather(struct maker *maker, struct hlo_node *x)
{
    if (hlo_rank(x) == 0)
        return NULL;
    int axis = any_axis(maker, x), count = axis + 1 < hlo_rank(x) && once_in(maker, 3) ? 2 : 1;
    int batch_rank = once_in(maker, 3) ? (int)between(maker, 0, axis) : 0;
    int rank = (int)between(maker, 0, 2);
    struct dims dims = dims_concat(dims_slice(x->dims, 0, batch_rank),
                                   random_dims(maker->random, rank, 1, rank == 1 ? 20 : 4));
    struct hlo_node *lists[2];
    for (int i = 0; i < count; i++)
        lists[i] = any_indices(maker, any_index_type(maker), dims, x->dims.at[axis + i]);
    return hlo_gather(maker->graph, x, lists, count, axis, batch_rank);
}

struct hlo_node *step_scatter(struct maker *maker, struct hlo_node *x)
{
    if (hlo_rank(x) == 0)
        return NULL;
    int count = hlo_rank(x) > 1 && once_in(maker, 3) ? 2 : 1, rank = (int)between(maker, 0, 2);
    struct dims dims = random_dims(maker->random, rank, 1, 3);
    struct hlo_node *lists[2];
    for (int i = 0; i < count; i++)
        lists[i] = any_indices(maker, any_index_type(maker), dims, x->dims.at[i]);
    dims = dims_concat(dims, dims_slice(x->dims, count, MAX_RANK));
    struct hlo_node *updates = once_in(maker, 4) ? fitted(maker, any_value(maker), x->type, dims)
                                                 : any_operand(maker, x->type, dims);
    enum hlo_op op = once_in(maker, 3) ? HLO_NONE : any_combiner(maker, x);
    return hlo_scatter(maker->graph, op, x, updates, lists, count);
}

/* Makes something of an empty slice. */
struct hlo_node *step_empty(struct maker *maker, struct hlo_node *x)
{
    if (hlo_rank(x) == 0 || !once_in(maker, 3))
        return NULL;
    struct hlo_graph *graph = maker->graph;
    int axis = any_axis(maker, x);
    struct hlo_node *empty = hlo_slice_axis(graph, x, axis, 0, 0);
    if (once_in(maker, 3))
        return hlo_concatenate(graph, NODES(empty, x, empty), axis);
    if (once_in(maker, 2))
        return hlo_reduce(graph, any_combiner(maker, x), empty, DIMS(axis));
    return hlo_pad_axis(graph, empty, any_operand(maker, x->type, NO_DIMS), axis, 1, 2);
}

/* Repeats each pixel, or moves blocks of pixels into the batch as a dilated layer does. */
struct hlo_node *step_upsample(struct maker *maker, struct hlo_node *x)
{
    if (hlo_rank(x) != 4)
        return NULL;
    struct hlo_graph *graph = maker->graph;
    int64_t n = x->dims.at[0], h = x->dims.at[1], w = x->dims.at[2], c = x->dims.at[3];
    if (once_in(maker, 2)) {
        x = hlo_broadcast(graph, x, DIMS(n, h, 2, w, 2, c), DIMS(0, 1, 3, 5));
        return hlo_reshape(graph, x, DIMS(n, 2 * h, 2 * w, c));
    }
    int64_t down = gcd64(h, 6) % 4, across = gcd64(w, 2);
    x = hlo_reshape(graph, x, DIMS(n, h / down, down, w / across, across, c));
    x = hlo_transpose(graph, x, DIMS(2, 4, 0, 1, 3, 5));
    return step_layer(maker,
                      hlo_reshape(graph, x, DIMS(down * across * n, h / down, w / across, c)));
}
