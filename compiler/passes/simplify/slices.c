/* Slices, pads and concatenations. Slices move toward their sources, so that less is computed. */
#include "hlo/builder.h"
#include "passes/match.h"
#include "passes/simplify/tables.h"
#include "support/integer.h"

/* These keep the work linear where a long list is built, or taken apart, a piece at a time. */
enum { MAX_FLATTENED_PARTS = 64, MAX_SEARCHED_PARTS = 2048 };

/* The elements that a slice takes. */
struct box {
    struct dims starts, sizes, strides;
};

static struct box box_of(const struct hlo_node *slice)
{
    return (struct box){slice->attrs->low, slice->dims, slice->attrs->strides};
}

static struct box box_on(const struct hlo_node *slice, struct dims axes)
{
    return (struct box){dims_select(slice->attrs->low, axes), dims_select(slice->dims, axes),
                        dims_select(slice->attrs->strides, axes)};
}

static struct hlo_node *take(struct hlo_graph *graph, struct hlo_node *x, struct box box)
{
    for (int axis = 0; axis < box.sizes.count; axis++)
        if (box.sizes.at[axis] == 1)
            box.strides.at[axis] = 1;
    return hlo_slice(graph, x, box.starts, box.sizes, box.strides);
}

/* Keeps the elements that lie in `size` positions from `offset`, and counts from there. Returns how
 * many it dropped in front. None may be left. */
static int64_t clip(struct box *box, int axis, int64_t offset, int64_t size)
{
    int64_t start = box->starts.at[axis] - offset, stride = box->strides.at[axis];
    int64_t first = clamp64(ceil_div(-start, stride), 0, box->sizes.at[axis]);
    int64_t end = clamp64(ceil_div(size - start, stride), first, box->sizes.at[axis]);
    box->starts.at[axis] = start + first * stride;
    box->sizes.at[axis] = end - first;
    return first;
}

/* A single element has no stride, and a slice of everything is nothing. */
static struct hlo_node *normalize_slice(struct hlo_graph *graph, struct hlo_node *node)
{
    bool is_normal = !dims_equal(node->dims, node->operands[0]->dims);
    for (int axis = 0; axis < hlo_rank(node); axis++)
        is_normal &= node->dims.at[axis] > 1 || node->attrs->strides.at[axis] == 1;
    return is_normal ? NULL : take(graph, node->operands[0], box_of(node));
}

/* slice(slice(x)) => slice(x) */
static struct hlo_node *merge_slices(struct hlo_graph *graph, struct hlo_node *node)
{
    const struct hlo_node *inner = node->operands[0];
    if (inner->op != HLO_SLICE)
        return NULL;
    struct box box = box_of(node);
    for (int axis = 0; axis < hlo_rank(node); axis++) {
        int64_t stride = inner->attrs->strides.at[axis];
        box.starts.at[axis] = inner->attrs->low.at[axis] + box.starts.at[axis] * stride;
        box.strides.at[axis] *= stride;
    }
    return take(graph, inner->operands[0], box);
}

/* slice(broadcast(x)) => broadcast(slice(x)) */
static struct hlo_node *slice_before_broadcast(struct hlo_graph *graph, struct hlo_node *node)
{
    const struct hlo_node *inner = node->operands[0];
    if (inner->op != HLO_BROADCAST)
        return NULL;
    struct dims axes = inner->attrs->axes;
    return hlo_broadcast(graph, take(graph, inner->operands[0], box_on(node, axes)), node->dims,
                         axes);
}

/* slice(iota) => iota, where it still counts 0, 1, 2 */
static struct hlo_node *slice_iota(struct hlo_graph *graph, struct hlo_node *node)
{
    const struct hlo_node *iota = node->operands[0];
    int axis = (int)iota->attrs->axis;
    if (iota->op != HLO_IOTA || node->attrs->low.at[axis] > 0 || node->attrs->strides.at[axis] > 1)
        return NULL;
    return hlo_iota(graph, node->type, node->dims, axis);
}

/* slice(reshape(x)) => reshape(slice(x)), where each axis that is cut is an axis of x */
static struct hlo_node *slice_before_reshape(struct hlo_graph *graph, struct hlo_node *node)
{
    const struct hlo_node *inner = node->operands[0];
    if (inner->op != HLO_RESHAPE)
        return NULL;
    struct hlo_node *x = inner->operands[0];
    struct box box = {dims_filled(hlo_rank(x), 0), x->dims, dims_filled(hlo_rank(x), 1)};
    for (int axis = 0; axis < hlo_rank(node); axis++) {
        if (node->dims.at[axis] == inner->dims.at[axis])
            continue;
        int source = axis_across_reshape(inner->dims, axis, x->dims);
        if (source < 0)
            return NULL;
        box.starts.at[source] = node->attrs->low.at[axis];
        box.sizes.at[source] = node->dims.at[axis];
        box.strides.at[source] = node->attrs->strides.at[axis];
    }
    return hlo_reshape(graph, take(graph, x, box), node->dims);
}

/* slice(op(x, y)) => op(slice(x), slice(y)), where nothing needs the rest */
static struct hlo_node *slice_before_elementwise(struct hlo_graph *graph, struct hlo_node *node)
{
    const struct hlo_node *inner = node->operands[0];
    if (hlo_class_of(inner) != HLO_CLASS_ELEMENTWISE || inner->user_count > 1 || inner->is_known)
        return NULL;
    struct hlo_node *operands[MAX_ELEMENTWISE_OPERANDS];
    for (int i = 0; i < inner->operand_count; i++)
        operands[i] = i > 0 && inner->operands[i] == inner->operands[0]
                          ? operands[0]
                          : hlo_clone(graph, node, &inner->operands[i]);
    return hlo_clone(graph, inner, operands);
}

/* The box with `count` of its axes, from `first`, replaced by whole axes of those sizes. */
static struct box with_whole_axes(struct box box, int first, int count, struct dims sizes)
{
    struct dims *lists[] = {&box.starts, &box.sizes, &box.strides};
    struct dims middles[] = {dims_filled(sizes.count, 0), sizes, dims_filled(sizes.count, 1)};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        *lists[i] = dims_concat(dims_concat(dims_slice(*lists[i], 0, first), middles[i]),
                                dims_slice(*lists[i], first + count, MAX_RANK));
    return box;
}

/* slice(dot(a, b)) => dot(slice(a), slice(b)), where nothing needs the rest */
static struct hlo_node *slice_before_dot(struct hlo_graph *graph, struct hlo_node *node)
{
    const struct hlo_node *dot = node->operands[0];
    if (!is_sole(dot, HLO_DOT))
        return NULL;
    struct dims terms = DIMS(hlo_dim(dot->operands[0], -1));
    struct hlo_node *operands[2];
    for (int i = 0; i < 2; i++)
        operands[i] = take(graph, dot->operands[i],
                           with_whole_axes(box_of(node), hlo_rank(dot) - 1 - i, 1, terms));
    return hlo_clone(graph, dot, operands);
}

/* slice(convolution(x, w)) => slice(convolution(slice(x), slice(w))), for the batch and the
 * channels. windows.c takes the cuts that are left. */
static struct hlo_node *slice_before_convolution(struct hlo_graph *graph, struct hlo_node *node)
{
    const struct hlo_node *inner = node->operands[0];
    if (!is_sole(inner, HLO_CONVOLUTION))
        return NULL;
    int last = hlo_rank(node) - 1;
    bool cuts_channels = node->dims.at[last] < inner->dims.at[last];
    if (cuts_channels ? inner->attrs->groups > 1 : node->dims.at[0] == inner->dims.at[0])
        return NULL;
    struct hlo_node *x = inner->operands[0], *w = inner->operands[1];
    x = take(graph, x, with_whole_axes(box_of(node), 1, last, dims_remove(x->dims, 0)));
    w = take(graph, w, with_whole_axes(box_of(node), 0, last, dims_remove(w->dims, last)));
    struct box rest = with_whole_axes(box_of(node), 0, 1, DIMS(node->dims.at[0]));
    rest = with_whole_axes(rest, last, 1, DIMS(node->dims.at[last]));
    return take(graph, hlo_clone(graph, inner, (struct hlo_node *[]){x, w}), rest);
}

/* slice(reduce(x)) => reduce(slice(x)), where nothing needs the rest */
static struct hlo_node *slice_before_reduce(struct hlo_graph *graph, struct hlo_node *node)
{
    const struct hlo_node *reduce = node->operands[0];
    if (!is_sole(reduce, HLO_REDUCE))
        return NULL;
    struct hlo_node *x = reduce->operands[0];
    struct box box = box_of(node);
    for (int i = 0; i < reduce->attrs->axes.count; i++) {
        int axis = (int)reduce->attrs->axes.at[i];
        box = with_whole_axes(box, axis, 0, DIMS(x->dims.at[axis]));
    }
    x = take(graph, x, box);
    return hlo_clone(graph, reduce, &x);
}

/* slice(gather(x, i)) => gather(slice(x), slice(i)), where nothing needs the rest */
static struct hlo_node *slice_before_gather(struct hlo_graph *graph, struct hlo_node *node)
{
    const struct hlo_node *gather = node->operands[0];
    if (!is_sole(gather, HLO_GATHER) || gather->operand_count != 2)
        return NULL;
    struct hlo_node *x = gather->operands[0], *indices = gather->operands[1];
    int axis = (int)gather->attrs->axis, batch = (int)gather->attrs->batch_rank;
    int rank = hlo_rank(indices) - batch;
    x = take(graph, x, with_whole_axes(box_of(node), axis, rank, DIMS(x->dims.at[axis])));
    struct dims index_axes = dims_concat(dims_range(0, batch), dims_range(axis, axis + rank));
    indices = take(graph, indices, box_on(node, index_axes));
    return hlo_gather(graph, x, &indices, 1, axis, batch);
}

/* slice(sort(x)) => a sort that gives only those places, so that a median is a selection */
static struct hlo_node *slice_inside_sort(struct hlo_graph *graph, struct hlo_node *node)
{
    const struct hlo_node *sort = node->operands[0];
    int last = hlo_rank(node) - 1;
    if (!is_sole(sort, HLO_SORT) || node->attrs->strides.at[last] > 1)
        return NULL;
    struct hlo_node *x = sort->operands[0];
    x = take(graph, x, with_whole_axes(box_of(node), last, 1, DIMS(hlo_dim(x, -1))));
    struct hlo_attrs attrs = *sort->attrs;
    attrs.index += node->attrs->low.at[last];
    return hlo_add_node(graph, HLO_SORT, DTYPE_S32, node->dims, &x, 1, &attrs);
}

/* slice(concatenate(parts)) => concatenate(slices of the parts that it touches) */
static struct hlo_node *slice_before_concatenate(struct hlo_graph *graph, struct hlo_node *node)
{
    const struct hlo_node *inner = node->operands[0];
    if (inner->op != HLO_CONCATENATE || inner->operand_count > MAX_SEARCHED_PARTS)
        return NULL;
    int axis = (int)inner->attrs->axis;
    hlo_node_list pieces = {0};
    int64_t offset = 0, missing = node->dims.at[axis];
    for (int i = 0; missing > 0; offset += inner->operands[i++]->dims.at[axis]) {
        struct hlo_node *part = inner->operands[i];
        if (offset + part->dims.at[axis] <= node->attrs->low.at[axis])
            continue;
        struct box box = box_of(node);
        clip(&box, axis, offset, part->dims.at[axis]);
        missing -= box.sizes.at[axis];
        if (missing > 0 && inner->user_count > 1)
            return NULL;
        if (box.sizes.at[axis] > 0)
            VEC_PUSH(graph->module->arena, &pieces, take(graph, part, box));
    }
    return hlo_concatenate(graph, pieces.at, pieces.count, axis);
}

/* slice(pad(x)) => pad(slice(x)), or the padding alone */
static struct hlo_node *slice_before_pad(struct hlo_graph *graph, struct hlo_node *node)
{
    const struct hlo_node *pad = node->operands[0];
    if (pad->op != HLO_PAD || !dims_all(pad->attrs->strides, 1))
        return NULL;
    struct hlo_node *x = pad->operands[0];
    struct box box = box_of(node);
    struct dims low = {0}, high = {0};
    for (int axis = 0; axis < hlo_rank(node); axis++) {
        dims_push(&low, clip(&box, axis, pad->attrs->low.at[axis], x->dims.at[axis]));
        dims_push(&high, node->dims.at[axis] - low.at[axis] - box.sizes.at[axis]);
    }
    if (dims_product(box.sizes) == 0)
        return hlo_broadcast_to(graph, pad->operands[1], node->dims);
    return hlo_pad(graph, take(graph, x, box), pad->operands[1], low, high, NO_DIMS);
}

/* slice(dynamic_update(x, update)) => slice(x) or slice(update), where it reads only one */
static struct hlo_node *slice_around_update(struct hlo_graph *graph, struct hlo_node *node)
{
    const struct hlo_node *inner = node->operands[0];
    struct dims starts;
    if (inner->op != HLO_DYNAMIC_UPDATE || !known_starts(inner, &starts))
        return NULL;
    struct hlo_node *update = inner->operands[1];
    struct box box = box_of(node);
    for (int axis = 0; axis < hlo_rank(node); axis++)
        clip(&box, axis, starts.at[axis], update->dims.at[axis]);
    if (dims_product(box.sizes) == 0)
        return hlo_clone(graph, node, inner->operands);
    return dims_equal(box.sizes, node->dims) ? take(graph, update, box) : NULL;
}

static bool is_same_scalar(struct hlo_node *a, struct hlo_node *b)
{
    const struct literal *a_value = uniform_value(a), *b_value = uniform_value(b);
    return a == b || (a_value && b_value && literal_equal(a_value, b_value));
}

/* pad(pad(x, v), v) => pad(x, v), and pad(broadcast(v), v) => broadcast(v) */
static struct hlo_node *merge_pads(struct hlo_graph *graph, struct hlo_node *node)
{
    struct hlo_node *inner = node->operands[0], *value = node->operands[1];
    if (dims_equal(inner->dims, node->dims))
        return inner;
    if (is_same_scalar(unbroadcast(inner), value))
        return hlo_broadcast_to(graph, value, node->dims);
    if (inner->op != HLO_PAD || !is_same_scalar(inner->operands[1], value) ||
        !dims_all(node->attrs->strides, 1))
        return NULL;
    struct dims low = node->attrs->low, high = node->attrs->high;
    for (int axis = 0; axis < hlo_rank(node); axis++) {
        low.at[axis] += inner->attrs->low.at[axis];
        high.at[axis] += inner->attrs->high.at[axis];
    }
    return hlo_pad(graph, inner->operands[0], value, low, high, inner->attrs->strides);
}

/* concatenate(a, concatenate(b, c)) => concatenate(a, b, c) */
static struct hlo_node *flatten_concatenate(struct hlo_graph *graph, struct hlo_node *node)
{
    hlo_node_list parts = {0};
    for (int i = 0; i < node->operand_count; i++) {
        struct hlo_node *const *part = &node->operands[i];
        bool opens = is_sole(*part, HLO_CONCATENATE) && (*part)->attrs->axis == node->attrs->axis &&
                     (*part)->operand_count < MAX_FLATTENED_PARTS;
        for (int j = 0; j < (opens ? (*part)->operand_count : 1); j++)
            VEC_PUSH(graph->module->arena, &parts, opens ? (*part)->operands[j] : *part);
    }
    if (parts.count == node->operand_count && parts.count > 1)
        return NULL;
    return hlo_concatenate(graph, parts.at, parts.count, (int)node->attrs->axis);
}

/* Whether `second` is a slice that carries on where the slice `first` ends. */
static bool continues(const struct hlo_node *first, const struct hlo_node *second, int axis)
{
    if (first->op != HLO_SLICE || second->op != HLO_SLICE)
        return false;
    const struct hlo_attrs *attrs = first->attrs;
    int64_t next = attrs->low.at[axis] + first->dims.at[axis] * attrs->strides.at[axis];
    return first->operands[0] == second->operands[0] &&
           dims_equal(attrs->strides, second->attrs->strides) &&
           dims_equal(dims_with(attrs->low, axis, next), second->attrs->low);
}

/* concatenate(x[a:b], x[b:c]) => x[a:c] */
static struct hlo_node *join_adjacent_slices(struct hlo_graph *graph, struct hlo_node *node)
{
    int axis = (int)node->attrs->axis;
    hlo_node_list parts = {0};
    for (int i = 0; i < node->operand_count; i++) {
        struct hlo_node *part = node->operands[i];
        int64_t size = part->dims.at[axis];
        while (i + 1 < node->operand_count &&
               continues(node->operands[i], node->operands[i + 1], axis))
            size += node->operands[++i]->dims.at[axis];
        if (size > part->dims.at[axis])
            part = hlo_slice(graph, part->operands[0], part->attrs->low,
                             dims_with(part->dims, axis, size), part->attrs->strides);
        VEC_PUSH(graph->module->arena, &parts, part);
    }
    if (parts.count == node->operand_count)
        return NULL;
    return hlo_concatenate(graph, parts.at, parts.count, axis);
}

/* concatenate(broadcast(c), x) => pad(x, c), which a convolution can absorb; and at the far end */
static struct hlo_node *concatenate_as_pad(struct hlo_graph *graph, struct hlo_node *node)
{
    int axis = (int)node->attrs->axis, rest = node->operand_count - 1;
    bool in_front = uniform_value(node->operands[0]) != NULL;
    struct hlo_node *border = node->operands[in_front ? 0 : rest];
    if (node->is_known || !uniform_value(border) || rest > 2)
        return NULL;
    int64_t size = border->dims.at[axis];
    return hlo_pad_axis(graph, hlo_concatenate(graph, node->operands + in_front, rest, axis),
                        hlo_reshape(graph, unbroadcast(border), NO_DIMS), axis, in_front ? size : 0,
                        in_front ? 0 : size);
}

const struct rule slice_rules[] = {
    {HLO_SLICE, normalize_slice, EVERYWHERE},
    {HLO_SLICE, merge_slices, EVERYWHERE},
    {HLO_SLICE, slice_before_broadcast, EVERYWHERE},
    {HLO_SLICE, slice_iota, EVERYWHERE},
    {HLO_SLICE, slice_before_reshape, EVERYWHERE},
    {HLO_SLICE, slice_before_elementwise, EVERYWHERE},
    {HLO_SLICE, slice_before_dot, EVERYWHERE},
    {HLO_SLICE, slice_before_convolution, EVERYWHERE},
    {HLO_SLICE, slice_before_reduce, EVERYWHERE},
    {HLO_SLICE, slice_before_gather, EVERYWHERE},
    {HLO_SLICE, slice_inside_sort, EVERYWHERE},
    {HLO_SLICE, slice_before_concatenate, EVERYWHERE},
    {HLO_SLICE, slice_before_pad, EVERYWHERE},
    {HLO_SLICE, slice_around_update, EVERYWHERE},
    {HLO_PAD, merge_pads, EVERYWHERE},
    {HLO_CONCATENATE, flatten_concatenate, EVERYWHERE},
    {HLO_CONCATENATE, join_adjacent_slices, EVERYWHERE},
    {HLO_CONCATENATE, concatenate_as_pad, EVERYWHERE},
    {0},
};
