#include "sizes/bounded_ops.h"

#include "hlo/builder.h"
#include "hlo/evaluate.h"
#include "hlo/window.h"
#include "sizes/bounded_windows.h"
#include "support/integer.h"

#include <math.h>

/* Where it grows, what it adds need not be computed. */
static struct hlo_node *bounded_resize(const struct bounding *b)
{
    struct dims real = b->node->operands[0]->dims;
    for (int axis = 0; axis < real.count; axis++)
        if (real.at[axis] == b->node->dims.at[axis])
            real.at[axis] = b->bounds.at[axis];
    return trimmed(b->values, resized(b->graph, b->operands[0], b->bounds), real);
}

static struct hlo_node *bounded_slice(const struct bounding *b)
{
    struct hlo_node *x = b->operands[0];
    for (int axis = 0; axis < b->bounds.count; axis++)
        x = taken(b, x, axis, b->node->attrs->low.at[axis], b->node->attrs->strides.at[axis],
                  b->bounds.at[axis]);
    return x;
}

static struct hlo_node *padded_by_gathers(const struct bounding *b)
{
    const struct hlo_attrs *attrs = b->node->attrs;
    struct dims none = dims_filled(b->bounds.count, 0), real = b->node->operands[0]->dims;
    struct hlo_node *value = b->operands[1];
    struct hlo_node *x = hlo_pad(b->graph, trimmed(b->values, b->operands[0], real), value, none,
                                 none, attrs->strides);
    for (int axis = 0; axis < b->bounds.count; axis++)
        if (pads_axis(b->node, axis))
            x = placed(b, x, axis, attrs->low.at[axis],
                       size_dilated(b->sizes, real.at[axis], attrs->strides.at[axis]),
                       b->bounds.at[axis], value, false);
    return resized(b->graph, x, b->bounds);
}

/* On each axis that it pads, the value goes on to the end of the bound. The fixed part of the
 * padding stays a pad, which a window can absorb. */
static struct hlo_node *bounded_pad(const struct bounding *b)
{
    const struct hlo_attrs *attrs = b->node->attrs;
    struct dims low = attrs->low, high = low, shifts = low, axes = {0};
    for (int axis = 0; axis < low.count; axis++) {
        low.at[axis] = size_range(b->sizes, attrs->low.at[axis]).least;
        shifts.at[axis] = size_sub(b->sizes, attrs->low.at[axis], low.at[axis]);
        if (low.at[axis] < 0 || (shifts.at[axis] != 0 && attrs->strides.at[axis] > 1))
            return padded_by_gathers(b);
        if (pads_axis(b->node, axis))
            dims_push(&axes, axis);
    }
    struct hlo_node *x =
        shifted(b, b->operands[0], b->node->operands[0]->dims, axes, shifts, b->operands[1]);
    for (int axis = 0; axis < low.count; axis++)
        high.at[axis] = max64(b->bounds.at[axis] - low.at[axis] -
                                  dilated_size(x->dims.at[axis], attrs->strides.at[axis]),
                              0);
    return resized(b->graph, hlo_pad(b->graph, x, b->operands[1], low, high, attrs->strides),
                   b->bounds);
}

/* Joins some of the parts, in halves so that each element is moved few times. Gives their real
 * size. */
static struct hlo_node *joined_parts(const struct bounding *b, int first, int count,
                                     int64_t *length)
{
    int axis = (int)b->node->attrs->axis;
    if (count == 1) {
        *length = b->node->operands[first]->dims.at[axis];
        return b->operands[first];
    }
    int64_t head_length, tail_length;
    struct hlo_node *head = joined_parts(b, first, count / 2, &head_length);
    struct hlo_node *tail = joined_parts(b, first + count / 2, count - count / 2, &tail_length);
    *length = size_add(b->sizes, head_length, tail_length);
    int64_t bound = size_bound(b->sizes, *length);
    if (!size_is_symbolic(head_length))
        return resized_axis(b->graph, hlo_concatenate(b->graph, NODES(head, tail), axis), axis,
                            bound);
    return placed(b, tail, axis, head_length, tail_length, bound,
                  resized_axis(b->graph, head, axis, bound), true);
}

static struct hlo_node *bounded_concatenate(const struct bounding *b)
{
    int axis = (int)b->node->attrs->axis, count = b->node->operand_count;
    int64_t length;
    for (int i = 0; i < count; i++)
        if (size_is_symbolic(b->node->operands[i]->dims.at[axis]))
            return resized(b->graph, joined_parts(b, 0, count, &length), b->bounds);
    return hlo_concatenate(b->graph, b->operands, count, axis);
}

static struct hlo_node *bounded_reverse(const struct bounding *b)
{
    struct hlo_node *x = b->operands[0];
    for (int i = 0; i < b->node->attrs->axes.count; i++) {
        int axis = (int)b->node->attrs->axes.at[i];
        int64_t length = b->node->dims.at[axis];
        x = size_is_symbolic(length)
                ? taken(b, x, axis, size_sub(b->sizes, length, 1), -1, b->bounds.at[axis])
                : hlo_reverse(b->graph, x, DIMS(axis));
    }
    return x;
}

/* Whether the real elements come first in row-major order: only the outermost long axis is
 * symbolic. */
static bool is_dense(struct dims dims)
{
    int first = 0;
    while (first < dims.count && dims.at[first] == 1)
        first++;
    return !dims_are_symbolic(dims_slice(dims, first + 1, MAX_RANK));
}

/* The fewest leading axes of each side that have as many elements, or else all of them. */
static void match_leading(struct sizes *sizes, struct dims from, struct dims to, int *taken_from,
                          int *taken_to)
{
    for (int total = 2; total < from.count + to.count; total++)
        for (*taken_from = (int)max64(1, total - to.count);
             *taken_from < total && *taken_from <= from.count; ++*taken_from) {
            *taken_to = total - *taken_from;
            int64_t count = size_product(sizes, dims_slice(from, 0, *taken_from));
            if (count == size_product(sizes, dims_slice(to, 0, *taken_to)) &&
                size_product(sizes, dims_slice(from, *taken_from, MAX_RANK)) ==
                    size_product(sizes, dims_slice(to, *taken_to, MAX_RANK)))
                return;
        }
    *taken_from = from.count;
    *taken_to = to.count;
}

/* A reshape regroups runs of axes. Where each run is dense on both sides, no element moves. */
static struct hlo_node *reshaped(const struct bounding *b, struct hlo_node *x, struct dims from,
                                 struct dims to)
{
    struct dims bounds = dims_bounds(b->sizes, to), old_runs = {0}, new_runs = {0};
    bool moves = false;
    for (struct dims old = from, new = to; old.count + new.count > 0 && !moves;) {
        int old_count, new_count;
        match_leading(b->sizes, old, new, &old_count, &new_count);
        struct dims old_run = dims_slice(old, 0, old_count),
                    new_run = dims_slice(new, 0, new_count);
        moves = !is_dense(old_run) || !is_dense(new_run) || old_runs.count == MAX_RANK;
        dims_push(&old_runs, dims_product(dims_bounds(b->sizes, old_run)));
        dims_push(&new_runs, dims_product(dims_bounds(b->sizes, new_run)));
        old = dims_slice(old, old_count, MAX_RANK);
        new = dims_slice(new, new_count, MAX_RANK);
    }
    if (moves) {
        x = is_dense(from) ? trimmed(b->values, x, from)
                           : change_layout(b->values, HLO_COMPACT, x, from);
        old_runs = DIMS(hlo_count(x));
        new_runs = DIMS(dims_product(bounds));
    }
    x = hlo_reshape(b->graph, resized(b->graph, hlo_reshape(b->graph, x, old_runs), new_runs),
                    bounds);
    return moves && !is_dense(to) ? change_layout(b->values, HLO_SPREAD, x, to) : x;
}

/* An index or a start that is no greater than a size, nor negative. */
static struct hlo_node *clamped_to(const struct bounding *b, struct hlo_node *index, int64_t most)
{
    struct hlo_node *limit = size_value(b->values, size_max(b->sizes, most, 0));
    if (index->type == DTYPE_U64)
        index = hlo_with(b->graph, HLO_MIN, index, (double)HLO_MAX_ELEMENTS);
    enum dtype type = index->type == DTYPE_S32 && limit->type == DTYPE_S32 ? DTYPE_S32 : DTYPE_S64;
    index = hlo_with(b->graph, HLO_MAX, hlo_convert(b->graph, index, type), 0);
    return hlo_binary(b->graph, HLO_MIN, index, hlo_convert(b->graph, limit, type));
}

/* The clamped start of a dynamic slice or update along an axis, as a size. */
static int64_t start_of_part(const struct bounding *b, struct hlo_node *start, int64_t whole,
                             int64_t part)
{
    int64_t room = size_max(b->sizes, size_sub(b->sizes, whole, part), 0);
    int64_t variable = size_variable(b->sizes, (struct size_range){0, size_bound(b->sizes, room)},
                                     NULL, b->graph, 0);
    if (size_is_symbolic(variable))
        bind_size_value(b->values, variable, clamped_to(b, start, room));
    return variable;
}

static struct hlo_node *bounded_dynamic_slice(const struct bounding *b)
{
    struct hlo_node *x = b->operands[0];
    for (int axis = 0; axis < b->bounds.count; axis++) {
        int64_t start = start_of_part(b, b->operands[1 + axis], b->node->operands[0]->dims.at[axis],
                                      b->node->dims.at[axis]);
        x = taken(b, x, axis, start, 1, b->bounds.at[axis]);
    }
    return x;
}

/* Where the update's own size is symbolic, the rest of its bound would overwrite too much. */
static struct hlo_node *bounded_dynamic_update(const struct bounding *b)
{
    struct dims whole = b->node->dims, part = b->node->operands[1]->dims;
    struct hlo_node *x = b->operands[0], *update = b->operands[1], *corner[MAX_RANK] = {0};
    int64_t starts[MAX_RANK];
    struct dims selected = {0}, box = update->dims;
    for (int axis = 0; axis < whole.count; axis++) {
        starts[axis] = start_of_part(b, b->operands[2 + axis], whole.at[axis], part.at[axis]);
        if (size_is_symbolic(part.at[axis]) ? part.at[axis] != whole.at[axis]
                                            : part.at[axis] > x->dims.at[axis]) {
            dims_push(&selected, axis);
            box.at[axis] = x->dims.at[axis];
        } else {
            corner[axis] = size_value(b->values, starts[axis]);
        }
    }
    struct hlo_node *old = selected.count ? hlo_dynamic_slice(b->graph, x, corner, box) : NULL;
    for (int i = 0; i < selected.count; i++) {
        int axis = (int)selected.at[i];
        update = taken(b, update, axis, size_mul(b->sizes, starts[axis], -1), 1, box.at[axis]);
    }
    for (int i = 0; i < selected.count; i++) {
        int axis = (int)selected.at[i];
        update = hlo_select(
            b->graph, is_before(b, box, axis, size_add(b->sizes, starts[axis], part.at[axis])),
            update, old);
        update = hlo_select(b->graph, is_before(b, box, axis, starts[axis]), old, update);
    }
    return hlo_dynamic_update(b->graph, x, update, corner);
}

static struct hlo_node *bounded_gather(const struct bounding *b)
{
    struct hlo_node *operands[MAX_RANK + 1] = {b->operands[0]};
    for (int i = 1; i < b->node->operand_count; i++) {
        int axis = (int)b->node->attrs->axis + i - 1;
        int64_t length = b->node->operands[0]->dims.at[axis];
        operands[i] = size_is_symbolic(length)
                          ? clamped_to(b, b->operands[i], size_sub(b->sizes, length, 1))
                          : b->operands[i];
        if (operands[0]->dims.at[axis] == 0)
            operands[0] = resized_axis(b->graph, operands[0], axis, 1);
    }
    return hlo_clone(b->graph, b->node, operands);
}

/* An update past the real number gets an index that drops it. */
static struct hlo_node *bounded_scatter(const struct bounding *b)
{
    struct hlo_node *operands[MAX_RANK + 2];
    for (int i = 0; i < b->node->operand_count; i++)
        operands[i] = b->operands[i];
    struct hlo_node *index = b->operands[2];
    struct dims real = b->node->operands[2]->dims;
    if (dims_are_symbolic(real) && !dtype_is(index->type, TYPES_SIGNED))
        index = hlo_convert(b->graph, index, DTYPE_S64);
    operands[2] =
        masked(b, index, real, dims_range(0, real.count), hlo_integer(b->graph, index->type, -1));
    return hlo_clone(b->graph, b->node, operands);
}

/* One matrix for a whole batch is one product of all the rows. Those past the real size of each
 * matrix would lie among them, so the real ones are brought together first. */
static struct hlo_node *product_of_real_rows(const struct bounding *b)
{
    const struct hlo_node *left = b->node->operands[0], *right = b->node->operands[1];
    int last = b->bounds.count - 1;
    struct dims leading = dims_slice(left->dims, 0, last);
    if (is_dense(leading) || right->op != HLO_BROADCAST || b->operands[1]->op != HLO_BROADCAST ||
        dims_are_symbolic(right->operands[0]->dims) ||
        !dims_equal(right->attrs->axes, DIMS(last - 1, last)) ||
        !dims_equal(b->operands[1]->attrs->axes, right->attrs->axes))
        return NULL;
    int64_t rows = size_product(b->sizes, leading);
    struct hlo_node *x = reshaped(b, b->operands[0], left->dims, DIMS(rows, left->dims.at[last]));
    x = hlo_dot_as(b->graph, b->node->type, x, b->operands[1]->operands[0]);
    return reshaped(b, x, DIMS(rows, b->bounds.at[last]), b->node->dims);
}

/* Both sides are masked, since a zero does not cancel a NaN. */
static struct hlo_node *bounded_dot(const struct bounding *b)
{
    int rank = b->bounds.count;
    struct hlo_node *operands[2], *product = product_of_real_rows(b);
    if (product)
        return product;
    for (int i = 0; i < 2; i++)
        operands[i] = masked_operand(b, i, DIMS(rank - 1 - i), zero_like(b, b->operands[i]));
    return hlo_clone(b->graph, b->node, operands);
}

/* The sort is stable, so the last keys stay last even where real ones equal them. */
static struct hlo_node *bounded_sort(const struct bounding *b)
{
    struct hlo_node *keys = b->operands[0];
    int last = hlo_rank(keys) - 1;
    bool descending = b->node->attrs->descending;
    struct hlo_node *worst =
        !descending && dtype_is(keys->type, TYPES_FLOAT)
            ? hlo_scalar(b->graph, keys->type, NAN)
            : hlo_constant(b->graph, hlo_identity(b->sizes->arena, descending ? HLO_MAX : HLO_MIN,
                                                  keys->type));
    keys = masked_operand(b, 0, DIMS(last), worst);
    int64_t count = min64(b->bounds.at[last], keys->dims.at[last]);
    return resized(b->graph, hlo_sort(b->graph, keys, count, descending), b->bounds);
}

/* Whether the part of that operand which is read cannot be told from the part of the result that
 * is needed. Its producer would then compute its whole bound. */
static bool hides_real_size(const struct hlo_node *node, int operand)
{
    const struct hlo_attrs *attrs = node->attrs;
    struct dims dims = node->operands[operand]->dims;
    switch (node->op) {
    case HLO_SLICE:
        return dims_are_symbolic(attrs->low);
    case HLO_CONCATENATE:
        return size_is_symbolic(dims.at[attrs->axis]);
    case HLO_REVERSE:
        return dims_are_symbolic(dims_select(dims, attrs->axes));
    case HLO_GATHER:
        return operand == 0 &&
               dims_are_symbolic(
                   dims_slice(dims, (int)attrs->axis, (int)attrs->axis + node->operand_count - 1));
    case HLO_DYNAMIC_UPDATE:
        return operand == 1;
    default:
        return node->op == HLO_DYNAMIC_SLICE || node->op == HLO_FFT;
    }
}

struct hlo_node *bounded_op(struct size_values *values, const struct hlo_node *node,
                            struct hlo_node **operands)
{
    struct bounding b = bounding_of(values, node, operands);
    if (!hlo_has_symbolic_size(node))
        return hlo_clone(b.graph, node, operands);
    if (dims_product(b.bounds) == 0)
        return hlo_constant(b.graph, literal_new(b.sizes->arena, node->type, b.bounds));
    for (int i = 0; i < node->operand_count; i++)
        if (hides_real_size(node, i))
            operands[i] = trimmed(values, operands[i], node->operands[i]->dims);
    switch (node->op) {
    case HLO_SIZE:
        return hlo_convert(b.graph, size_value(values, node->attrs->index), node->type);
    case HLO_RESIZE:
        return bounded_resize(&b);
    case HLO_IOTA:
        return hlo_iota(b.graph, node->type, b.bounds, (int)node->attrs->axis);
    case HLO_BROADCAST:
        return hlo_broadcast(b.graph, operands[0], b.bounds, node->attrs->axes);
    case HLO_RESHAPE:
        return reshaped(&b, operands[0], node->operands[0]->dims, node->dims);
    case HLO_SLICE:
        return bounded_slice(&b);
    case HLO_PAD:
        return bounded_pad(&b);
    case HLO_CONCATENATE:
        return bounded_concatenate(&b);
    case HLO_MASK: /* a composition's own, in place and on axes of fixed size */
        return hlo_add_node(b.graph, HLO_MASK, node->type, b.bounds, operands, node->operand_count,
                            node->attrs);
    case HLO_REVERSE:
        return bounded_reverse(&b);
    case HLO_DYNAMIC_SLICE:
        return bounded_dynamic_slice(&b);
    case HLO_DYNAMIC_UPDATE:
        return bounded_dynamic_update(&b);
    case HLO_GATHER:
        return bounded_gather(&b);
    case HLO_SCATTER:
        return bounded_scatter(&b);
    case HLO_DOT:
        return bounded_dot(&b);
    case HLO_CONVOLUTION:
    case HLO_REDUCE_WINDOW:
        return bounded_window(&b);
    case HLO_REDUCE:
        return hlo_reduce(b.graph, node->attrs->combiner,
                          masked_operand(&b, 0, node->attrs->axes, identity_of(&b)),
                          node->attrs->axes);
    case HLO_SORT:
        return bounded_sort(&b);
    default: /* no real element of an elementwise op, a transpose, a scan or an FFT reads past the
                end */
        return hlo_clone(b.graph, node, operands);
    }
}
