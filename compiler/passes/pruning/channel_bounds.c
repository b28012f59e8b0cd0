#include "passes/pruning/channel_bounds.h"

#include "hlo/evaluate_ops.h"
#include "passes/anchor.h"
#include "passes/pruning/channel_groups.h"

#include <float.h>
#include <math.h>

struct bounding {
    struct arena *arena;
    struct bounds **found;
};

static const struct bounds unbounded = {-INFINITY, INFINITY};

static struct bounds point(double value)
{
    return isfinite(value) ? (struct bounds){value, value} : unbounded;
}

static struct bounds hull(struct bounds a, struct bounds b)
{
    return (struct bounds){fmin(a.least, b.least), fmax(a.most, b.most)};
}

static bool is_bounded(struct bounds x)
{
    return isfinite(x.least) && isfinite(x.most);
}

static struct bounds of_type(enum dtype type)
{
    if (!dtype_is(type, TYPES_BITS) || dtype_bytes(type) == 8)
        return unbounded;
    return (struct bounds){(double)dtype_lowest(type), (double)dtype_highest(type)};
}

/* Whether no value within the bounds overflows the type, or a double's whole numbers. */
static bool fits(struct bounds x, enum dtype type)
{
    struct bounds room = of_type(type);
    double most = type == DTYPE_F64 ? DBL_MAX : FLT_MAX;
    if (dtype_is(type, TYPES_BITS))
        most = ldexp(1, DBL_MANT_DIG - 1);
    return x.least >= fmax(room.least, type == DTYPE_U64 ? 0 : -most) &&
           x.most <= fmin(room.most, most);
}

static struct bounds within(struct bounds x, enum dtype type)
{
    return fits(x, type) ? x : of_type(type);
}

static struct bounds *filled(struct arena *arena, int64_t channels, struct bounds x)
{
    struct bounds *all = ARENA_ARRAY(arena, struct bounds, channels);
    for (int64_t c = 0; c < channels; c++)
        all[c] = x;
    return all;
}

static struct bounds *of_elementwise(const struct bounding *bounding, const struct hlo_node *node);

static struct bounds *of_known(const struct bounding *bounding, struct hlo_node *node)
{
    int64_t channels = hlo_dim(node, -1);
    struct channel_table table = channel_table_of(node);
    if (node->op == HLO_CONVERT && table.values)
        return of_elementwise(bounding, node);
    if (!table.values || unbroadcast(node)->op == HLO_CONVERT ||
        unbroadcast(node)->op == HLO_BROADCAST)
        return filled(bounding->arena, channels, of_type(node->type));
    int64_t columns = table.has_channels ? channels : 1;
    struct bounds *all = ARENA_ARRAY(bounding->arena, struct bounds, channels);
    for (int64_t i = 0; i < table.values->count; i++) {
        struct bounds x = within(point(literal_float(table.values, i)), node->type);
        all[i % columns] = i < columns ? x : hull(all[i % columns], x);
    }
    for (int64_t c = columns; c < channels; c++)
        all[c] = all[0];
    return all;
}

static struct bounds *of_operand(const struct bounding *bounding, struct hlo_node *node)
{
    if (bounding->found[node->id])
        return bounding->found[node->id];
    return node->is_known ? of_known(bounding, node)
                          : filled(bounding->arena, hlo_dim(node, -1), of_type(node->type));
}

/* Whether the op's least and greatest results lie where each operand is at one of its bounds. */
static bool is_extreme_at_corners(const struct hlo_node *node, struct bounds second)
{
    switch (node->op) {
    case HLO_CONVERT:
        return node->type != DTYPE_BOOL;
    case HLO_DIV:
        return second.least > 0;
    case HLO_SHL:
    case HLO_SHR:
    case HLO_SHR_ROUND:
    case HLO_SHR_AWAY:
        return second.least >= 0 && second.most < 8 * dtype_bytes(node->type);
    case HLO_NEG:
    case HLO_FLOOR:
    case HLO_CEIL:
    case HLO_ROUND:
    case HLO_ADD:
    case HLO_SUB:
    case HLO_MUL:
    case HLO_MAX:
    case HLO_MIN:
    case HLO_MUL_HIGH:
    case HLO_MUL_Q31:
    case HLO_LT:
    case HLO_LE:
    case HLO_SELECT:
        return true;
    default:
        return false;
    }
}

static bool wraps_around(const struct hlo_node *node, double a, double b)
{
    double ideal = 0;
    if (node->op == HLO_ADD || node->op == HLO_SUB)
        ideal = node->op == HLO_ADD ? a + b : a - b;
    else if (node->op == HLO_MUL || node->op == HLO_SHL)
        ideal = a * (node->op == HLO_MUL ? b : exp2(b));
    else if (node->op == HLO_NEG || node->op == HLO_CONVERT)
        ideal = node->op == HLO_NEG ? -a : a;
    return dtype_is(node->type, TYPES_INTEGER) && !fits(point(ideal), node->type);
}

/* The evaluator computes the op at each corner of its operands' bounds. */
static struct bounds *of_elementwise(const struct bounding *bounding, const struct hlo_node *node)
{
    struct arena *arena = bounding->arena;
    int count = node->operand_count, corners = 1 << count;
    int64_t channels = hlo_dim(node, -1);
    const struct bounds *given[MAX_ELEMENTWISE_OPERANDS];
    const struct literal *operands[MAX_ELEMENTWISE_OPERANDS];
    for (int i = 0; i < count; i++) {
        given[i] = of_operand(bounding, node->operands[i]);
        struct literal *ends = literal_new(arena, node->operands[i]->type, DIMS(channels, corners));
        for (int64_t at = 0; at < ends->count; at++) {
            struct bounds x = given[i][at / corners];
            literal_set_float(ends, at, at >> i & 1 ? x.most : x.least);
        }
        operands[i] = ends;
    }
    struct literal *results = literal_new(arena, node->type, DIMS(channels, corners));
    evaluate_elementwise(&(struct evaluation){node, operands, results, arena});

    struct bounds *all = ARENA_ARRAY(arena, struct bounds, channels);
    for (int64_t c = 0; c < channels; c++) {
        bool are_points = true, holds = true;
        for (int i = 0; i < count; i++) {
            are_points &= given[i][c].least == given[i][c].most;
            holds &= is_bounded(given[i][c]);
        }
        holds &= are_points || is_extreme_at_corners(node, given[count - 1][c]);
        all[c] = point(literal_float(results, c * corners));
        for (int64_t at = c * corners; at < (c + 1) * corners; at++) {
            all[c] = hull(all[c], point(literal_float(results, at)));
            holds &= are_points || !wraps_around(node, literal_float(operands[0], at),
                                                 literal_float(operands[count - 1], at));
        }
        all[c] = within(holds ? all[c] : unbounded, node->type);
    }
    return all;
}

bool meets_padding(const struct hlo_node *node)
{
    for (int axis = 0; node->op != HLO_DOT && axis < hlo_rank(node); axis++) {
        struct window_axis window = hlo_window_axis(node, axis);
        if (window_is_padded(window) || window.input_dilation > 1)
            return true;
    }
    return false;
}

static struct bounds *of_product(const struct bounding *bounding, const struct hlo_node *node)
{
    bool is_dense = is_dense_layer(node), is_padded = meets_padding(node);
    struct hlo_node *input = is_dense ? dense_input(node) : node->operands[0];
    const struct bounds *inputs = of_operand(bounding, input);
    const struct literal *weights = channel_table_of(node->operands[1]).values;
    int64_t channels = hlo_dim(input, -1), outputs = hlo_dim(node, -1), undecided = outputs;
    struct bounds *sums = ARENA_ARRAY(bounding->arena, struct bounds, outputs);
    for (int64_t row = 0; row < weights->count / outputs && undecided > 0; row++)
        for (int64_t o = 0; o < outputs; o++) {
            double weight = literal_float(weights, row * outputs + o);
            if (weight == 0 || !is_bounded(sums[o]))
                continue;
            struct bounds x = inputs[is_dense ? row % channels : o];
            x = is_padded ? hull(x, point((double)node->attrs->padding_value)) : x;
            sums[o].least += weight * (weight > 0 ? x.least : x.most);
            sums[o].most += weight * (weight > 0 ? x.most : x.least);
            if (!fits(sums[o], node->type)) {
                sums[o] = unbounded;
                undecided--;
            }
        }
    for (int64_t o = 0; o < outputs; o++)
        sums[o] = within(sums[o], node->type);
    return sums;
}

static struct bounds of_reduction(const struct hlo_node *node, struct bounds x)
{
    enum hlo_op combiner = node->attrs->combiner;
    bool is_pool = node->op == HLO_REDUCE_WINDOW;
    if (combiner == HLO_ADD) {
        double terms =
            (double)(is_pool ? anchor_terms(node) : hlo_count(node->operands[0]) / hlo_count(node));
        x = is_pool && meets_padding(node) ? hull(x, point(0)) : x;
        return (struct bounds){x.least * terms, x.most * terms};
    }
    for (int axis = 0; is_pool && axis < hlo_rank(node); axis++)
        if (!always_meets_input(hlo_window_axis(node, axis), hlo_dim(node, axis)))
            return unbounded;
    return combiner == HLO_MAX || combiner == HLO_MIN ? x : unbounded;
}

static struct bounds of_filler(const struct hlo_node *node)
{
    const struct literal *filler = small_value(node->operands[1]);
    return filler ? point(literal_float(filler, 0)) : unbounded;
}

static struct bounds *of_member(const struct bounding *bounding, const struct hlo_node *node)
{
    if (hlo_class_of(node) == HLO_CLASS_CONTRACTION)
        return of_product(bounding, node);
    if (hlo_class_of(node) == HLO_CLASS_ELEMENTWISE)
        return of_elementwise(bounding, node);
    int64_t channels = hlo_dim(node, -1);
    struct bounds *all = filled(bounding->arena, channels, unbounded);
    for (int i = 0; i < channel_operand_count(node); i++) {
        const struct bounds *given = of_operand(bounding, node->operands[i]);
        for (int64_t c = 0; c < channels; c++)
            all[c] = i == 0 ? given[c] : hull(all[c], given[c]);
    }
    for (int64_t c = 0; c < channels; c++) {
        if (hlo_class_of(node) == HLO_CLASS_REDUCTION)
            all[c] = of_reduction(node, all[c]);
        if (node->op == HLO_PAD || node->op == HLO_MASK)
            all[c] = hull(all[c], of_filler(node));
        all[c] = within(all[c], node->type);
    }
    return all;
}

struct bounds **find_channel_bounds(struct arena *arena, const struct hlo_graph *graph,
                                    const int *groups)
{
    struct bounding bounding = {arena, ARENA_ARRAY(arena, struct bounds *, graph->nodes.count)};
    for (int id = 0; id < graph->nodes.count; id++)
        if (groups[id] != NO_GROUP)
            bounding.found[id] = of_member(&bounding, graph->nodes.at[id]);
    return bounding.found;
}
