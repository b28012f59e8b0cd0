#include "passes/fusion/live_box.h"

#include "hlo/mask.h"
#include "hlo/window.h"
#include "passes/match.h"
#include "support/integer.h"

/* A kernel computes a term in its index type, which may have 32 bits. */
enum { LARGEST_PART = 1 << 29 };

struct live_length live_whole(const struct hlo_node *node, int axis)
{
    return (struct live_length){.least = node->dims.at[axis]};
}

static bool add_term(struct live_length *length, struct live_term term)
{
    for (int i = 0; i < length->term_count; i++) {
        struct live_term *known = &length->terms[i];
        if (known->size == term.size && known->factor == term.factor &&
            known->divisor == term.divisor) {
            known->offset = max64(known->offset, term.offset);
            return true;
        }
    }
    if (length->term_count == MOST_LIVE_TERMS)
        return false;
    length->terms[length->term_count++] = term;
    return true;
}

static bool is_computable(struct live_term term, int64_t bound)
{
    return term.factor < LARGEST_PART && term.offset < LARGEST_PART &&
           term.offset > -LARGEST_PART && saturating_mul(term.divisor, bound) < LARGEST_PART;
}

void live_need(struct live_box *boxes, const struct hlo_node *node, int axis,
               struct live_length length)
{
    struct live_box *box = &boxes[node->id];
    if (!box->axes)
        box->axes = ARENA_ARRAY(node->graph->module->arena, struct live_length, hlo_rank(node));
    struct live_length *known = &box->axes[axis];
    int64_t bound = node->dims.at[axis];
    known->least = max64(known->least, length.least);
    bool is_limited = known->least < bound && bound > 1;
    for (int i = 0; i < length.term_count && is_limited; i++)
        is_limited = is_computable(length.terms[i], bound) && add_term(known, length.terms[i]);
    if (!is_limited)
        *known = live_whole(node, axis);
}

void live_need_whole(struct live_box *boxes, const struct hlo_node *node)
{
    for (int axis = 0; axis < hlo_rank(node); axis++)
        live_need(boxes, node, axis, live_whole(node, axis));
}

static struct live_term in_lowest_terms(struct live_term term)
{
    int64_t common = gcd64(term.factor, term.divisor);
    return (struct live_term){term.size, term.factor / common, -floor_div(-term.offset, common),
                              term.divisor / common};
}

/* At least (length * factor + offset) / divisor, rounded up. */
static struct live_length scaled(struct live_length length, int64_t factor, int64_t offset,
                                 int64_t divisor)
{
    struct live_term outer = in_lowest_terms((struct live_term){NULL, factor, offset, divisor});
    if (!is_computable(outer, 1))
        return (struct live_length){.least = INT64_MAX};
    if (length.least > 0)
        length.least =
            -floor_div(-saturating_add(saturating_mul(length.least, outer.factor), outer.offset),
                       outer.divisor);
    for (int i = 0; i < length.term_count; i++) {
        struct live_term inner = length.terms[i];
        /* What the inner rounding may add grows with the factor. */
        int64_t rounding = outer.factor > 1 ? inner.divisor - 1 : 0;
        length.terms[i] = in_lowest_terms((struct live_term){
            inner.size, inner.factor * outer.factor,
            (inner.offset + rounding) * outer.factor + outer.offset * inner.divisor,
            inner.divisor * outer.divisor});
    }
    return length;
}

/* Only a size that is in memory is known when a kernel starts. */
static struct live_length real_length(const struct hlo_node *node, int axis,
                                      struct live_length otherwise)
{
    struct hlo_node *size = hlo_length_along(node, axis);
    if (!size || size->is_known)
        return otherwise;
    return (struct live_length){.terms = {{size, 1, 0, 1}}, .term_count = 1};
}

/* A reshape regroups runs of axes. A limit on the first axis of a run stays one. */
static struct live_length before_reshape(const struct hlo_node *node, const struct live_length *own,
                                         int axis)
{
    const struct hlo_node *x = node->operands[0];
    int64_t outer = dims_product(dims_slice(x->dims, 0, axis)), before = 1;
    for (int i = 0; i < hlo_rank(node) && before <= outer; before *= node->dims.at[i++])
        if (before == outer && node->dims.at[i] > 1)
            return scaled(own[i], x->dims.at[axis], 0, node->dims.at[i]);
    return live_whole(x, axis);
}

static struct live_length before_window(const struct hlo_node *node, const struct live_length *own,
                                        int axis)
{
    struct window_axis window = hlo_window_axis(node, axis);
    int64_t span = dilated_size(window.taps, window.dilation);
    return scaled(own[axis], window.stride, span - window.stride - window.low,
                  window.input_dilation);
}

static struct live_length before_gather(const struct hlo_node *node, const struct live_length *own,
                                        int operand, int axis)
{
    const struct hlo_node *x = node->operands[0];
    int first = (int)node->attrs->axis, batch_rank = (int)node->attrs->batch_rank;
    if (operand > 0)
        return own[axis < batch_rank ? axis : first + axis - batch_rank];
    if (axis < first)
        return own[axis];
    return axis < first + node->operand_count - 1 ? live_whole(x, axis)
                                                  : own[axis + hlo_rank(node) - hlo_rank(x)];
}

/* An update whose first index is masked with a negative number is dropped. */
static struct live_length before_scatter(const struct hlo_node *node, const struct live_length *own,
                                         int operand, int axis)
{
    const struct hlo_node *x = node->operands[operand], *index = node->operands[2];
    if (operand == 0 || axis >= hlo_rank(index))
        return own[axis + hlo_rank(node) - hlo_rank(x)];
    bool drops = hlo_masks_in_place(index) && dtype_is(index->type, TYPES_SIGNED) &&
                 is_uniform(index->operands[1], -1);
    return drops ? real_length(index, axis, live_whole(x, axis)) : live_whole(x, axis);
}

static struct live_length before_concatenation(const struct hlo_node *node,
                                               const struct live_length *own, int64_t start,
                                               int axis)
{
    return axis == node->attrs->axis ? scaled(own[axis], 1, -start, 1) : own[axis];
}

static struct live_length needed_of(const struct hlo_node *node, const struct live_length *own,
                                    int operand, int axis)
{
    const struct hlo_node *x = node->operands[operand];
    const struct hlo_attrs *attrs = node->attrs;
    struct live_length whole = live_whole(x, axis);
    int last = hlo_rank(x) - 1;
    switch (node->op) {
    case HLO_MASK:
    case HLO_TRIM:
        return real_length(node, axis, own[axis]);
    case HLO_BROADCAST:
        return own[attrs->axes.at[axis]];
    case HLO_RESHAPE:
        return before_reshape(node, own, axis);
    case HLO_TRANSPOSE:
        return own[dims_find(attrs->axes, axis)];
    case HLO_SLICE:
        return scaled(own[axis], attrs->strides.at[axis],
                      attrs->low.at[axis] + 1 - attrs->strides.at[axis], 1);
    case HLO_PAD:
        return scaled(own[axis], 1, -attrs->low.at[axis], attrs->strides.at[axis]);
    case HLO_REVERSE:
        return dims_find(attrs->axes, axis) < 0 ? own[axis] : whole;
    case HLO_DYNAMIC_SLICE:
        return x->dims.at[axis] == node->dims.at[axis] ? own[axis] : whole;
    case HLO_GATHER:
        return before_gather(node, own, operand, axis);
    case HLO_SCATTER:
        return before_scatter(node, own, operand, axis);
    case HLO_DOT:
        return axis == last - operand ? whole : own[axis];
    case HLO_CONVOLUTION:
        return operand > 0 || axis == last ? whole : before_window(node, own, axis);
    case HLO_REDUCE_WINDOW:
        return before_window(node, own, axis);
    case HLO_REDUCE: {
        int place = dims_find(dims_complement(attrs->axes, hlo_rank(x)), axis);
        return place < 0 ? whole : own[place];
    }
    case HLO_SORT:
        return axis == last ? whole : own[axis];
    case HLO_FFT:
        return axis == attrs->axis ? whole : own[axis];
    case HLO_DYNAMIC_UPDATE:
    case HLO_SCAN:
        return own[axis];
    case HLO_COMPACT:
        return real_length(node, axis, whole);
    default:
        return hlo_class_of(node) == HLO_CLASS_ELEMENTWISE ? own[axis] : whole;
    }
}

void live_need_operands(struct live_box *boxes, const struct hlo_node *node)
{
    if (!boxes[node->id].axes)
        live_need_whole(boxes, node);
    const struct live_length *own = boxes[node->id].axes;
    int64_t start = 0;
    for (int i = 0; i < node->operand_count; i++) {
        const struct hlo_node *x = node->operands[i];
        bool joins = node->op == HLO_CONCATENATE;
        for (int axis = 0; axis < hlo_rank(x); axis++)
            live_need(boxes, x, axis,
                      joins ? before_concatenation(node, own, start, axis)
                            : needed_of(node, own, i, axis));
        start += joins ? x->dims.at[node->attrs->axis] : 0;
    }
}

const struct live_length *live_length_of(const struct hlo_node *node, int axis)
{
    const struct live_length *axes = node->graph->live ? node->graph->live[node->id].axes : NULL;
    return axes && axes[axis].term_count > 0 ? &axes[axis] : NULL;
}
