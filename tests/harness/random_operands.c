/* The sizes, types and operands that the steps of a random graph draw. */
#include "harness/random_maker.h"
#include "support/integer.h"

#include <math.h>

int any_axis(struct maker *maker, const struct hlo_node *x)
{
    return (int)between(maker, 0, hlo_rank(x) - 1);
}

int64_t any_size(struct maker *maker)
{
    if (once_in(maker, 5))
        return once_in(maker, 2) ? 1 : INT64_C(2) << between(maker, 0, 4);
    return between(maker, 1, maker->style.longest_axis);
}

struct dims some_axes(struct maker *maker, int rank)
{
    struct dims axes = {0};
    for (int axis = 0; axis < rank; axis++)
        if (once_in(maker, 2))
            dims_push(&axes, axis);
    return axes;
}

enum dtype any_type(struct maker *maker)
{
    if (maker->style.type != DTYPE_NONE)
        return maker->style.type;
    if (once_in(maker, 4))
        return once_in(maker, 3) ? DTYPE_S32 : DTYPE_F32;
    return (enum dtype)between(maker, DTYPE_BOOL, DTYPE_COUNT - 1);
}

enum hlo_op any_combiner(struct maker *maker, const struct hlo_node *x)
{
    static const enum hlo_op ops[] = {HLO_ADD, HLO_ADD, HLO_MAX, HLO_MIN, HLO_MUL, HLO_AND, HLO_OR};
    for (;;) {
        enum hlo_op op = ONE_OF(maker, ops);
        if (dtype_is(x->type, hlo_ops[op].types))
            return op;
    }
}

struct hlo_node *any_value(struct maker *maker)
{
    int64_t reach = between(maker, 1, maker->values.count);
    return maker->values.at[maker->values.count - between(maker, 1, reach)];
}

struct hlo_node *fresh(struct maker *maker, enum dtype type, struct dims dims, bool is_known)
{
    if (!is_known)
        return hlo_parameter(maker->entry, type, dims);
    bool is_wild = dtype_is(type, TYPES_INTEGER) && once_in(maker, 5);
    return hlo_constant(
        maker->graph,
        random_values(maker->random, is_wild ? VALUES_WILD : maker->constants, type, dims));
}

static struct hlo_node *any_number(struct maker *maker, enum dtype type)
{
    static const double numbers[] = {0, 0, 1, 1, -1, 2, 0.5, 3, 6, -0.0};
    static const double rare[] = {INFINITY, -INFINITY, NAN, 0.1, 49, 255, -128, 65536};
    return hlo_scalar(maker->graph, type,
                      once_in(maker, 8) ? ONE_OF(maker, rare) : ONE_OF(maker, numbers));
}

struct hlo_node *any_operand(struct maker *maker, enum dtype type, struct dims dims)
{
    struct hlo_graph *graph = maker->graph;
    int64_t form = between(maker, 0, 7);
    for (int i = maker->values.count - 1; i >= 0 && form < 3; i--) {
        struct hlo_node *old = maker->values.at[i];
        if (old->type == type && hlo_count(old) == dims_product(dims) && once_in(maker, 2))
            return hlo_reshape(graph, old, dims);
    }
    if (form == 3)
        return hlo_broadcast_to(graph, any_number(maker, type), dims);
    if (form == 4 && dims.count > 0 && dtype_is(type, TYPES_REAL) && once_in(maker, 2))
        return hlo_iota(graph, type, dims, (int)between(maker, 0, dims.count - 1));
    struct dims axes = form == 5 ? some_axes(maker, dims.count) : dims_range(0, dims.count);
    if (form == 6)
        axes = dims_slice(axes, dims.count - 1, dims.count);
    return hlo_broadcast(graph, fresh(maker, type, dims_select(dims, axes), !once_in(maker, 3)),
                         dims, axes);
}

struct hlo_node *fitted(struct maker *maker, struct hlo_node *x, enum dtype type, struct dims dims)
{
    struct hlo_graph *graph = maker->graph;
    int64_t has = hlo_count(x), count = dims_product(dims), copies = ceil_div(count, has);
    x = hlo_convert(graph, x, type);
    if (has == count)
        return hlo_reshape(graph, x, dims);
    x = hlo_broadcast_to(graph, hlo_reshape(graph, x, DIMS(has)), DIMS(copies, has));
    x = hlo_reshape(graph, x, DIMS(copies * has));
    return hlo_reshape(
        graph, hlo_slice_axis(graph, x, 0, between(maker, 0, copies * has - count), count), dims);
}

/* A scalar of the graph, such as a loop's counter, scaled and moved. */
static struct hlo_node *computed_index(struct maker *maker, enum dtype type, struct dims dims)
{
    struct hlo_graph *graph = maker->graph;
    struct hlo_node *x = any_value(maker);
    for (int i = 0; i < maker->values.count; i++)
        if (maker->values.at[i]->type == DTYPE_S32 && hlo_rank(maker->values.at[i]) == 0 &&
            !once_in(maker, 3))
            x = maker->values.at[i];
    x = fitted(maker, x, type, dims);
    if (once_in(maker, 4))
        x = hlo_with(graph, HLO_MUL, x, (double)between(maker, -2, 3));
    if (dims.count > 0 && once_in(maker, 2))
        x = hlo_add(graph, x, hlo_iota(graph, type, dims, dims.count - 1));
    return once_in(maker, 2) ? x : hlo_with(graph, HLO_ADD, x, (double)between(maker, -2, 3));
}

struct hlo_node *any_indices(struct maker *maker, enum dtype type, struct dims dims, int64_t size)
{
    if (once_in(maker, maker->depth > 0 ? 2 : 5))
        return computed_index(maker, type, dims);
    if (once_in(maker, 2))
        return fresh(maker, type, dims, once_in(maker, 6));
    struct literal *list = random_literal_in(maker->random, type, dims, -1, (double)size);
    if (once_in(maker, 2)) {
        int64_t first = between(maker, 0, size - 1), step = between(maker, -2, 2);
        int64_t repeats = between(maker, 1, 2), length = between(maker, 1, max64(list->count, 1));
        for (int64_t i = 0; i < list->count; i++)
            literal_set_int(list, i, first + step * (i / repeats % length));
    }
    return hlo_constant(maker->graph, list);
}

struct hlo_node *successor(struct maker *maker, struct hlo_node *x)
{
    if (once_in(maker, 4))
        return any_operand(maker, x->type, x->dims);
    if (dtype_is(x->type, TYPES_INTEGER) && hlo_rank(x) == 0 && once_in(maker, 3))
        return hlo_with(maker->graph, HLO_ADD, x, (double)between(maker, -1, 2));
    struct hlo_node *next = once_in(maker, 3) ? step_dynamic(maker, x) : NULL;
    if (next && hlo_same_shape(next, x))
        return next;
    next = fitted(maker, any_value(maker), x->type, x->dims);
    return once_in(maker, 2) ? next : hlo_binary(maker->graph, any_combiner(maker, x), x, next);
}
