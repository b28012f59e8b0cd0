/* Reductions, window reductions and scans. Sums may change their order, as they may anywhere. */
#include "hlo/builder.h"
#include "hlo/window.h"
#include "passes/match.h"
#include "passes/simplify/tables.h"

/* reduce(x) => reshape(reduce(x)), without its unit axes. A zero may keep its minus sign. */
static struct hlo_node *skip_unit_axes(struct hlo_graph *graph, struct hlo_node *node)
{
    struct hlo_node *x = node->operands[0];
    struct dims axes = long_axes(node->attrs->axes, x->dims);
    if (axes.count == node->attrs->axes.count && axes.count > 0)
        return NULL;
    return hlo_reshape(graph, hlo_reduce(graph, node->attrs->combiner, x, axes), node->dims);
}

/* reduce(reduce(x)) => reduce(x) */
static struct hlo_node *merge_reductions(struct hlo_graph *graph, struct hlo_node *node)
{
    const struct hlo_node *inner = node->operands[0];
    if (!is_sole(inner, HLO_REDUCE) || inner->attrs->combiner != node->attrs->combiner)
        return NULL;
    struct hlo_node *x = inner->operands[0];
    struct dims kept = dims_complement(inner->attrs->axes, hlo_rank(x));
    return hlo_reduce(graph, node->attrs->combiner, x,
                      dims_concat(inner->attrs->axes, dims_select(kept, node->attrs->axes)));
}

/* reduce(broadcast(x)) => broadcast(reduce(x)), where repeats are not joined or make no difference
 */
static struct hlo_node *reduce_before_broadcast(struct hlo_graph *graph, struct hlo_node *node)
{
    const struct hlo_node *inner = node->operands[0];
    if (inner->op != HLO_BROADCAST)
        return NULL;
    struct dims kept = dims_complement(node->attrs->axes, hlo_rank(inner)), joined = {0},
                axes = {0};
    for (int i = 0; i < inner->attrs->axes.count; i++) {
        int position = dims_find(kept, inner->attrs->axes.at[i]);
        dims_push(position < 0 ? &joined : &axes, position < 0 ? i : position);
    }
    if (joined.count < node->attrs->axes.count && !is_idempotent(node->attrs->combiner))
        return NULL;
    return hlo_broadcast(graph,
                         hlo_reduce(graph, node->attrs->combiner, inner->operands[0], joined),
                         node->dims, axes);
}

/* reduce(reshape(x)) => reshape(reduce(x)) */
static struct hlo_node *reduce_before_reshape(struct hlo_graph *graph, struct hlo_node *node)
{
    const struct hlo_node *inner = node->operands[0];
    struct dims axes;
    if (inner->op != HLO_RESHAPE ||
        !axes_across_reshape(inner->dims, node->attrs->axes, inner->operands[0]->dims, &axes))
        return NULL;
    return hlo_reshape(graph, hlo_reduce(graph, node->attrs->combiner, inner->operands[0], axes),
                       node->dims);
}

/* reduce_window(x) => reduce(x), where each window is a whole axis or a single element */
static struct hlo_node *window_as_reduce(struct hlo_graph *graph, struct hlo_node *node)
{
    struct dims axes = {0};
    for (int axis = 0; axis < hlo_rank(node); axis++) {
        struct window_axis window = hlo_window_axis(node, axis);
        if (node->dims.at[axis] == 1 && window.dilation == 1 && window.low >= 0 &&
            window.taps - window.low >= window.input)
            dims_push(&axes, axis);
        else if (window.taps > 1 || window.stride > 1 || window.low != 0 || window.high != 0)
            return NULL;
    }
    return hlo_reduce_keeping(graph, node->attrs->combiner, node->operands[0], axes);
}

static bool has_no_empty_window(const struct hlo_node *node)
{
    for (int axis = 0; axis < hlo_rank(node); axis++)
        if (!always_meets_input(hlo_window_axis(node, axis), node->dims.at[axis]))
            return false;
    return true;
}

/* reduce_window(x) => slice(x), where each window is one element */
static struct hlo_node *window_as_slice(struct hlo_graph *graph, struct hlo_node *node)
{
    if (!dims_all(node->attrs->window, 1) || !has_no_empty_window(node))
        return NULL;
    struct dims starts = node->attrs->low;
    for (int axis = 0; axis < starts.count; axis++)
        starts.at[axis] = -starts.at[axis];
    return hlo_slice(graph, node->operands[0], starts, node->dims, node->attrs->strides);
}

/* pool(max(x, v)) => max(pool(x), v) for a scalar v, and the same for min. Clamping keeps the order
 * of values, so it can wait until a max or min pool has left fewer. */
static struct hlo_node *pool_before_clamp(struct hlo_graph *graph, struct hlo_node *node)
{
    const struct hlo_node *clamp = node->operands[0];
    if ((node->attrs->combiner != HLO_MAX && node->attrs->combiner != HLO_MIN) ||
        (!is_sole(clamp, HLO_MAX) && !is_sole(clamp, HLO_MIN)) ||
        hlo_count(node) >= hlo_count(clamp))
        return NULL;
    struct hlo_node *bound = uniform_source(clamp->operands[1]);
    if (!bound || (node->op == HLO_REDUCE_WINDOW && !has_no_empty_window(node)))
        return NULL;
    return hlo_binary(graph, clamp->op, hlo_clone(graph, node, clamp->operands),
                      hlo_reshape(graph, bound, NO_DIMS));
}

/* scan(x) => x, along a unit axis. A zero may keep its minus sign. */
static struct hlo_node *skip_unit_scan(struct hlo_graph *graph, struct hlo_node *node)
{
    (void)graph;
    return node->dims.at[node->attrs->axis] == 1 ? node->operands[0] : NULL;
}

static bool appends_zeros(const struct hlo_node *node, int axis)
{
    return node->op == HLO_PAD && is_uniform(node->operands[1], 0) &&
           dims_all(node->attrs->low, 0) && dims_all(node->attrs->strides, 1) &&
           dims_all(dims_remove(node->attrs->high, axis), 0) && node->attrs->high.at[axis] >= 0 &&
           hlo_count(node->operands[0]) > 0;
}

/* fft(pad(x, 0)) => fft(x), since it appends zeros itself */
static struct hlo_node *transform_unpadded(struct hlo_graph *graph, struct hlo_node *node)
{
    struct hlo_node *parts[2];
    for (int i = 0; i < node->operand_count; i++) {
        if (node->attrs->inverse || !appends_zeros(node->operands[i], (int)node->attrs->axis))
            return NULL;
        parts[i] = node->operands[i]->operands[0];
        if (!hlo_same_shape(parts[i], parts[0]))
            return NULL;
    }
    return hlo_clone(graph, node, parts);
}

const struct rule reduction_rules[] = {
    {HLO_REDUCE, skip_unit_axes, EVERYWHERE},
    {HLO_REDUCE, merge_reductions, EVERYWHERE},
    {HLO_REDUCE, reduce_before_broadcast, EVERYWHERE},
    {HLO_REDUCE, reduce_before_reshape, EVERYWHERE},
    {HLO_REDUCE, pool_before_clamp, EVERYWHERE},
    {HLO_REDUCE_WINDOW, window_as_reduce, EVERYWHERE},
    {HLO_REDUCE_WINDOW, window_as_slice, EVERYWHERE},
    {HLO_REDUCE_WINDOW, pool_before_clamp, EVERYWHERE},
    {HLO_SCAN, skip_unit_scan, EVERYWHERE},
    {HLO_FFT, transform_unpadded, EVERYWHERE},
    {0},
};
