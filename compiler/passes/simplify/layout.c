/* Broadcasts, reshapes, transposes and reverses: how they merge, cancel and pass one another. */
#include "hlo/builder.h"
#include "passes/match.h"
#include "passes/simplify/tables.h"

/* op(broadcast(x), broadcast(y)) => broadcast(op(x, y)), on the axes along which either varies */
static struct hlo_node *compute_before_broadcast(struct hlo_graph *graph, struct hlo_node *node)
{
    struct dims axes = {0};
    for (int i = 0; i < node->operand_count; i++)
        axes = axes_union(axes, varying_axes(node->operands[i]), hlo_rank(node));
    struct dims sizes = dims_select(node->dims, axes);
    if (dims_product(sizes) == hlo_count(node))
        return NULL;

    struct hlo_node *operands[MAX_ELEMENTWISE_OPERANDS];
    for (int i = 0; i < node->operand_count; i++)
        operands[i] = on_axes(node->operands[i], axes);
    return hlo_broadcast(graph, hlo_clone(graph, node, operands), node->dims, axes);
}

/* broadcast(broadcast(x)) => broadcast(x). The builder also strips x of its unit axes. */
static struct hlo_node *merge_broadcasts(struct hlo_graph *graph, struct hlo_node *node)
{
    struct hlo_node *inner = node->operands[0];
    if (inner->op != HLO_BROADCAST && dims_find(inner->dims, 1) < 0 &&
        hlo_count(inner) < hlo_count(node))
        return NULL;
    return hlo_broadcast(graph, unbroadcast(inner), node->dims,
                         dims_select(node->attrs->axes, varying_axes(inner)));
}

/* reshape(reshape(x)) => reshape(x) */
static struct hlo_node *merge_reshapes(struct hlo_graph *graph, struct hlo_node *node)
{
    struct hlo_node *inner = node->operands[0];
    if (inner->op == HLO_RESHAPE)
        return hlo_reshape(graph, inner->operands[0], node->dims);
    return dims_equal(inner->dims, node->dims) ? inner : NULL;
}

/* reshape(broadcast(x)) => broadcast(reshape(x)) */
static struct hlo_node *reshape_before_broadcast(struct hlo_graph *graph, struct hlo_node *node)
{
    struct hlo_node *inner = node->operands[0];
    struct dims axes;
    if (inner->op != HLO_BROADCAST ||
        !axes_across_reshape(inner->dims, inner->attrs->axes, node->dims, &axes))
        return NULL;
    return hlo_broadcast(graph,
                         hlo_reshape(graph, inner->operands[0], dims_select(node->dims, axes)),
                         node->dims, axes);
}

/* reshape(iota) => iota, and transpose(iota) => iota */
static struct hlo_node *rebuild_iota(struct hlo_graph *graph, struct hlo_node *node)
{
    const struct hlo_node *iota = node->operands[0];
    int axis = iota->op == HLO_IOTA ? axis_after(node, (int)iota->attrs->axis) : -1;
    return axis < 0 ? NULL : hlo_iota(graph, node->type, node->dims, axis);
}

/* Finds the order of the axes of `to` that moves elements as `order` of the axes of `from` does.
 * The axes that stay neighbours move as blocks, and each block must survive the reshape. */
static bool order_across_reshape(struct dims from, struct dims order, struct dims to,
                                 struct dims *found)
{
    order = long_axes(order, from);
    struct dims places = positions_in(long_axes(dims_range(0, from.count), from), order);
    *found = NO_DIMS;
    for (int begin = 0, end = 1; begin < order.count; end++) {
        if (end < order.count && places.at[end] == places.at[end - 1] + 1)
            continue;
        struct dims block;
        if (!axes_across_reshape(from, dims_slice(order, begin, end), to, &block))
            return false;
        *found = dims_concat(*found, block);
        begin = end;
    }
    for (int axis = 0; axis < to.count; axis++)
        if (to.at[axis] == 1)
            *found = dims_insert(*found, axis, axis);
    return true;
}

/* reshape(transpose(x)) => transpose(reshape(x)) */
static struct hlo_node *reshape_before_transpose(struct hlo_graph *graph, struct hlo_node *node)
{
    const struct hlo_node *inner = node->operands[0];
    struct dims order;
    if (inner->op != HLO_TRANSPOSE ||
        !order_across_reshape(inner->dims, dims_inverse(inner->attrs->axes), node->dims, &order))
        return NULL;
    return hlo_transpose(graph,
                         hlo_reshape(graph, inner->operands[0], dims_select(node->dims, order)),
                         dims_inverse(order));
}

/* transpose(transpose(x, p), q) => transpose(x, r), where r[i] = p[q[i]] */
static struct hlo_node *merge_transposes(struct hlo_graph *graph, struct hlo_node *node)
{
    const struct hlo_node *inner = node->operands[0];
    if (inner->op != HLO_TRANSPOSE)
        return NULL;
    return hlo_transpose(graph, inner->operands[0],
                         dims_select(inner->attrs->axes, node->attrs->axes));
}

/* transpose(x) => reshape(x), where only unit axes move */
static struct hlo_node *transpose_as_reshape(struct hlo_graph *graph, struct hlo_node *node)
{
    struct hlo_node *x = node->operands[0];
    return keeps_order(x->dims, node->attrs->axes) ? hlo_reshape(graph, x, node->dims) : NULL;
}

/* transpose(reshape(transpose(x))) => reshape(transpose(transpose(x))), and the two then merge */
static struct hlo_node *merge_across_reshape(struct hlo_graph *graph, struct hlo_node *node)
{
    const struct hlo_node *reshape = node->operands[0];
    if (reshape->op != HLO_RESHAPE || reshape->operands[0]->op != HLO_TRANSPOSE)
        return NULL;
    struct hlo_node *inner = reshape->operands[0];
    struct dims order;
    if (!order_across_reshape(reshape->dims, node->attrs->axes, inner->dims, &order))
        return NULL;
    return hlo_reshape(graph, hlo_transpose(graph, inner, order), node->dims);
}

/* transpose(broadcast(x)) => broadcast(transpose(x)) */
static struct hlo_node *transpose_before_broadcast(struct hlo_graph *graph, struct hlo_node *node)
{
    const struct hlo_node *inner = node->operands[0];
    if (inner->op != HLO_BROADCAST)
        return NULL;
    struct dims moved = positions_in(node->attrs->axes, inner->attrs->axes);
    struct dims axes = axes_union(moved, NO_DIMS, hlo_rank(node));
    return hlo_broadcast(graph, hlo_transpose(graph, inner->operands[0], positions_in(moved, axes)),
                         node->dims, axes);
}

/* reverse(reverse(x)) => reverse(x), along the long axes that only one of them has */
static struct hlo_node *merge_reverses(struct hlo_graph *graph, struct hlo_node *node)
{
    struct hlo_node *x = node->operands[0];
    struct dims undone = NO_DIMS, axes = NO_DIMS;
    if (x->op == HLO_REVERSE) {
        undone = x->attrs->axes;
        x = x->operands[0];
    }
    for (int axis = 0; axis < hlo_rank(node); axis++)
        if ((dims_find(node->attrs->axes, axis) >= 0) != (dims_find(undone, axis) >= 0) &&
            node->dims.at[axis] > 1 && dims_find(varying_axes(x), axis) >= 0)
            dims_push(&axes, axis);
    bool is_same = x == node->operands[0] && dims_equal(axes, node->attrs->axes);
    return is_same ? NULL : hlo_reverse(graph, x, axes);
}

/* reverse(broadcast(x)) => broadcast(reverse(x)), once it keeps to the axes of x */
static struct hlo_node *reverse_before_broadcast(struct hlo_graph *graph, struct hlo_node *node)
{
    const struct hlo_node *inner = node->operands[0];
    if (inner->op != HLO_BROADCAST)
        return NULL;
    struct dims axes = positions_in(inner->attrs->axes, node->attrs->axes);
    return hlo_broadcast(graph, hlo_reverse(graph, inner->operands[0], axes), node->dims,
                         inner->attrs->axes);
}

const struct rule layout_rules[] = {
    {ANY_ELEMENTWISE, compute_before_broadcast, EVERYWHERE},
    {HLO_BROADCAST, merge_broadcasts, EVERYWHERE},
    {HLO_RESHAPE, merge_reshapes, EVERYWHERE},
    {HLO_RESHAPE, reshape_before_broadcast, EVERYWHERE},
    {HLO_RESHAPE, reshape_before_transpose, EVERYWHERE},
    {HLO_RESHAPE, rebuild_iota, EVERYWHERE},
    {HLO_TRANSPOSE, merge_transposes, EVERYWHERE},
    {HLO_TRANSPOSE, transpose_as_reshape, EVERYWHERE},
    {HLO_TRANSPOSE, merge_across_reshape, EVERYWHERE},
    {HLO_TRANSPOSE, transpose_before_broadcast, EVERYWHERE},
    {HLO_TRANSPOSE, rebuild_iota, EVERYWHERE},
    {HLO_REVERSE, merge_reverses, EVERYWHERE},
    {HLO_REVERSE, reverse_before_broadcast, EVERYWHERE},
    {0},
};
