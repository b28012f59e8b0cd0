#include "lower/emit/inline_reduction.h"

#include "hlo/builder.h"
#include "lower/emit/arithmetic.h"
#include "passes/masked_terms.h"
#include "passes/tile_rules.h"
#include "support/integer.h"

enum {
    MOST_UNROLLED = 9, /* the usual 3 by 3 window */
    /* A longer sum of floats is made of partial sums, so that its rounding error stays small. */
    LONGEST_CHAIN = 512,
    PARTIAL_SUM_LENGTH = 128,
    INDEPENDENT_CHAINS = 4, /* vectors of sums, to hide an addition's latency */
};

struct inline_reduction {
    struct emitter *e;
    const struct hlo_node *node;
    const struct position *position;
    enum hlo_op combiner;
    bool holds_bytes;  /* for bools, since LLVM would split a long vector of them into scalars */
    struct dims sizes; /* of what is joined; from `vector_axis` on, they count as one axis */
    int vector_axis;
    int lanes; /* that share the work; 1 where each has its own result */
    int unroll_budget;
    const struct index *counters[MAX_RANK + 1];
};

struct loop_value *emit_identity(struct emitter *e, enum hlo_op combiner, enum dtype type,
                                 int lanes)
{
    return loop_constant(e->b, hlo_identity(e->b->arena, combiner, type), lanes);
}

static struct loop_value *identity(const struct inline_reduction *reduction, int lanes)
{
    struct loop_value *value =
        emit_identity(reduction->e, reduction->combiner, reduction->node->type, lanes);
    return reduction->holds_bytes ? loop_convert(reduction->e->b, value, DTYPE_U8) : value;
}

/* NULL where the window lies on padding. `inside` tells where it may. */
static struct loop_value *window_element(const struct inline_reduction *reduction,
                                         struct position source, const struct position *taps,
                                         int first_axis, int end_axis, struct loop_value **inside)
{
    struct emitter *e = reduction->e;
    for (int axis = first_axis; axis < end_axis; axis++) {
        struct window_axis window = hlo_window_axis(reduction->node, axis);
        const struct index *padded =
            index_scale_add(e->ix, taps->at[axis - first_axis], window.dilation,
                            index_affine(e->ix, source.at[axis], window.stride, 0));
        source.at[axis] =
            index_unpadded(e->ix, padded, window.low, window.input_dilation, window.input, inside);
        if (!source.at[axis])
            return NULL;
    }
    return emit_at(e, reduction->node->operands[0], &source);
}

static struct loop_value *add_product(const struct inline_reduction *reduction,
                                      struct loop_value *a, struct loop_value *b,
                                      struct loop_value *total)
{
    a = emit_factor(reduction->e, reduction->node, 0, a);
    return loop_multiply_add(reduction->e->b, a, emit_factor(reduction->e, reduction->node, 1, b),
                             total);
}

static struct loop_value *join_convolution(const struct inline_reduction *reduction,
                                           const struct position *taps, struct loop_value *total)
{
    struct emitter *e = reduction->e;
    const struct hlo_node *filter = reduction->node->operands[1];
    int last = reduction->position->rank - 1;
    struct position source = *reduction->position, weight = *taps;
    const struct index *group =
        index_divide(e->ix, source.at[last], hlo_dim(filter, -1) / reduction->node->attrs->groups)
            .quotient;
    weight.at[weight.rank++] = source.at[last];
    source.at[last] = index_scale_add(e->ix, group, hlo_dim(filter, -2), taps->at[last - 1]);

    struct loop_value *inside = NULL,
                      *x = window_element(reduction, source, taps, 1, last, &inside);
    if (reduction->node->attrs->padding_value != 0) {
        struct loop_value *padding =
            loop_int(e->b, (struct loop_type){reduction->node->operands[0]->type, 1},
                     reduction->node->attrs->padding_value);
        x = x && inside ? loop_select(e->b, inside, x, padding) : x;
        return add_product(reduction, x ? x : padding, emit_at(e, filter, &weight), total);
    }
    if (!x)
        return total;
    struct loop_value *joined = add_product(reduction, x, emit_at(e, filter, &weight), total);
    return inside ? loop_select(e->b, inside, joined, total) : joined;
}

static struct loop_value *join_dot(const struct inline_reduction *reduction, const struct index *k,
                                   struct loop_value *total)
{
    struct position left = *reduction->position, right = left;
    left.at[left.rank - 1] = right.at[left.rank - 2] = k;
    struct loop_value *a = emit_at(reduction->e, reduction->node->operands[0], &left);
    return add_product(reduction, a, emit_at(reduction->e, reduction->node->operands[1], &right),
                       total);
}

static struct loop_value *reduced_element(const struct inline_reduction *reduction,
                                          const struct position *inner)
{
    const struct hlo_node *x = reduction->node->operands[0];
    struct position source = {.rank = hlo_rank(x)};
    for (int axis = 0, kept = 0; axis < source.rank; axis++) {
        int place = dims_find(reduction->node->attrs->axes, axis);
        source.at[axis] = place >= 0 ? inner->at[place] : reduction->position->at[kept++];
    }
    return emit_at(reduction->e, x, &source);
}

/* Joins the element at the current counters to the total. */
static struct loop_value *join_element(const struct inline_reduction *reduction,
                                       struct loop_value *total)
{
    struct emitter *e = reduction->e;
    struct position merged =
        position_unflatten(e->ix, reduction->counters[reduction->vector_axis],
                           dims_slice(reduction->sizes, reduction->vector_axis, MAX_RANK));
    struct position inner = {.rank = reduction->sizes.count};
    for (int axis = 0; axis < inner.rank; axis++)
        inner.at[axis] = axis < reduction->vector_axis ? reduction->counters[axis]
                                                       : merged.at[axis - reduction->vector_axis];

    if (reduction->node->op == HLO_CONVOLUTION)
        return join_convolution(reduction, &inner, total);
    if (reduction->node->op == HLO_DOT)
        return join_dot(reduction, inner.at[0], total);
    struct loop_value *inside = NULL;
    struct loop_value *x =
        reduction->node->op == HLO_REDUCE
            ? reduced_element(reduction, &inner)
            : window_element(reduction, *reduction->position, &inner, 0, inner.rank, &inside);
    if (!x)
        return total;
    x = reduction->holds_bytes ? loop_convert(e->b, x, DTYPE_U8) : x;
    return emit_binary(e->b, reduction->combiner, total,
                       inside ? loop_select(e->b, inside, x, identity(reduction, 1)) : x);
}

static struct loop_value *join_axis(struct inline_reduction *reduction, int axis,
                                    struct loop_value *total);

/* How many of `most` rounds, each of `step` steps from `first` on, meet a term that counts. */
static const struct index *needed_rounds(const struct inline_reduction *reduction, int axis,
                                         const struct index *first, int64_t step, int64_t most)
{
    struct indexer *ix = reduction->e->ix;
    const struct hlo_node *node = reduction->node;
    int source = node->op == HLO_REDUCE ? (int)node->attrs->axes.at[axis] : hlo_rank(node) - 1;
    const struct index *end = emit_real_length(reduction->e, real_term_count(node, source),
                                               node->operands[0]->dims.at[source]);
    if (!end)
        return index_constant(ix, most);
    if (axis == reduction->vector_axis) {
        int64_t inner = dims_product(dims_slice(reduction->sizes, axis + 1, MAX_RANK));
        end = index_steps(ix, index_affine(ix, end, inner, 0), reduction->lanes, INT64_MAX);
    }
    return index_steps(ix, index_scale_add(ix, first, -1, end), step, most);
}

/* Joins `count` steps along an axis, from step `first`. */
static struct loop_value *join_steps(struct inline_reduction *reduction, int axis,
                                     const struct index *first, int64_t count,
                                     struct loop_value *total)
{
    struct indexer *ix = reduction->e->ix;
    struct loop_builder *b = ix->b;
    bool is_innermost = axis == reduction->vector_axis;
    int lanes = is_innermost ? reduction->lanes : 1;
    bool in_parts = count > LONGEST_CHAIN && reduction->combiner == HLO_ADD &&
                    dtype_is(reduction->node->type, TYPES_FLOAT);
    int64_t step = 1;
    while (in_parts && count / step > LONGEST_CHAIN)
        step *= PARTIAL_SUM_LENGTH;
    int64_t unrolled =
        dims_product(dims_slice(reduction->sizes, axis, MAX_RANK)) / reduction->lanes <=
                reduction->unroll_budget
            ? count
            : 1;

    struct index_loop loop = {index_constant(ix, 0), false};
    struct loop_value *local = NULL;
    if (count > unrolled) {
        local = loop_local(b, total);
        loop = index_loop_between(ix, loop.counter,
                                  needed_rounds(reduction, axis, first, step, count / step));
        total = loop_get(b, local);
    }
    for (int64_t i = 0; i < min64(unrolled, count); i++) {
        const struct index *at =
            index_scale_add(ix, loop.counter, step, index_affine(ix, first, 1, i));
        reduction->counters[axis] = index_scale_add(ix, at, lanes, index_ramp(ix, lanes));
        struct loop_value *zero = identity(reduction, total->type.lanes);
        if (in_parts)
            total = emit_binary(b, HLO_ADD, total, join_steps(reduction, axis, at, step, zero));
        else if (is_innermost)
            total = join_element(reduction, total);
        else if (local)
            total =
                emit_binary(b, reduction->combiner, total, join_axis(reduction, axis + 1, zero));
        else
            total = join_axis(reduction, axis + 1, total);
    }
    if (!local)
        return total;
    loop_set(b, local, total);
    index_loop_end(ix, loop);
    total = loop_get(b, local);
    if (count % step == 0)
        return total;
    struct loop_value *rest =
        join_steps(reduction, axis, index_affine(ix, first, 1, count - count % step), count % step,
                   identity(reduction, total->type.lanes));
    return emit_binary(b, HLO_ADD, total, rest);
}

/* `head` in place of the first lanes of `whole`. */
static struct loop_value *with_head(struct loop_builder *b, struct loop_value *whole,
                                    struct loop_value *head)
{
    int order[MAX_LANES];
    for (int lane = 0; lane < whole->type.lanes; lane++)
        order[lane] = lane < head->type.lanes ? whole->type.lanes + lane : lane;
    return loop_shuffle(b, whole, head, order, whole->type.lanes);
}

static struct loop_value *join_axis(struct inline_reduction *reduction, int axis,
                                    struct loop_value *total)
{
    struct indexer *ix = reduction->e->ix;
    if (axis < reduction->vector_axis)
        return join_steps(reduction, axis, index_constant(ix, 0), reduction->sizes.at[axis], total);
    int64_t length = dims_product(dims_slice(reduction->sizes, axis, MAX_RANK));
    total = join_steps(reduction, axis, index_constant(ix, 0), length / reduction->lanes, total);
    int tail = (int)(length % reduction->lanes);
    if (tail == 0)
        return total;
    reduction->counters[axis] = index_affine(ix, index_ramp(ix, tail), 1, length - tail);
    return with_head(ix->b, total, join_element(reduction, loop_lane_range(ix->b, total, 0, tail)));
}

static struct loop_value *join_lanes(const struct inline_reduction *reduction,
                                     struct loop_value *total)
{
    struct loop_builder *b = reduction->e->b;
    total = with_head(b, identity(reduction, (int)power_of_two_above(total->type.lanes)), total);
    for (int half = total->type.lanes / 2; half > 0; half /= 2) {
        struct loop_value *low = loop_lane_range(b, total, 0, half);
        total = emit_binary(b, reduction->combiner, low, loop_lane_range(b, total, half, half));
    }
    return total;
}

/* Spreads the last axes over the lanes: as many axes as it takes to fill them. */
static void share_lanes(struct inline_reduction *reduction)
{
    int native = native_lanes(reduction->e->target, reduction->node->type);
    int64_t most = native == 1 || reduction->e->request->options->small_code
                       ? native
                       : min64((int64_t)native * INDEPENDENT_CHAINS, MAX_LANES);
    int64_t length = reduction->sizes.at[reduction->vector_axis], grain = 1;
    const struct dims *axes = &reduction->node->attrs->axes;
    while (length < most && reduction->vector_axis > 0 && reduction->node->op == HLO_REDUCE &&
           axes->at[reduction->vector_axis - 1] + 1 == axes->at[reduction->vector_axis]) {
        grain = length;
        length *= reduction->sizes.at[--reduction->vector_axis];
    }
    reduction->lanes = (int)min64(length, most / grain * grain);
    reduction->unroll_budget = 1;
}

static struct dims joined_sizes(const struct hlo_node *node)
{
    switch (node->op) {
    case HLO_REDUCE:
        return dims_select(node->operands[0]->dims, node->attrs->axes);
    case HLO_REDUCE_WINDOW:
        return node->attrs->window;
    case HLO_DOT:
        return DIMS(hlo_dim(node->operands[0], -1));
    default:
        return dims_slice(node->operands[1]->dims, 0, hlo_rank(node) - 1);
    }
}

struct loop_value *emit_inline_reduction(struct emitter *e, const struct hlo_node *node,
                                         const struct position *position)
{
    struct inline_reduction reduction = {
        .e = e,
        .node = node,
        .position = position,
        .combiner = hlo_class_of(node) == HLO_CLASS_CONTRACTION ? HLO_ADD : node->attrs->combiner,
        .sizes = joined_sizes(node),
        .lanes = 1,
        .unroll_budget = e->request->options->small_code ? 1 : MOST_UNROLLED,
    };
    if (reduction.sizes.count == 0)
        return emit_at(e, node->operands[0], position);
    reduction.vector_axis = reduction.sizes.count - 1;
    int result_lanes = position_lanes(position);
    if (result_lanes > 1 || node->op == HLO_REDUCE_WINDOW)
        return join_axis(&reduction, 0, identity(&reduction, result_lanes));
    share_lanes(&reduction);
    reduction.holds_bytes =
        node->type == DTYPE_BOOL && reduction.lanes > 1 && !e->target->is_microcontroller;
    struct loop_value *total =
        join_lanes(&reduction, join_axis(&reduction, 0, identity(&reduction, reduction.lanes)));
    return reduction.holds_bytes ? loop_convert(e->b, total, DTYPE_BOOL) : total;
}
