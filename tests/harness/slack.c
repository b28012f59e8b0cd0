/* The slack of the ops that move and join elements. The evaluator finds it, by the same op. */
#include "harness/slack.h"

#include "harness/harness.h"
#include "hlo/builder.h"
#include "hlo/evaluate.h"
#include "hlo/fft.h"
#include "support/integer.h"

#include <complex.h>
#include <math.h>

enum { WINOGRAD_ROUNDINGS = 32, WINOGRAD_LEAST_CHANNELS = 8, ROUND_WEIGHT_UNITS = 1024 };

struct precision precision_of(enum dtype type)
{
    switch (dtype_part(type)) {
    case DTYPE_F16:
        return (struct precision){0x1p-10, 0x1p-24, 0x1p15};
    case DTYPE_BF16:
        return (struct precision){0x1p-7, 0x1p-124, 0x1p110};
    case DTYPE_F32:
        return (struct precision){0x1p-22, 0x1p-124, 0x1p110};
    case DTYPE_F64:
        return (struct precision){0x1p-51, 0x1p-1020, 0x1p1000};
    default:
        return (struct precision){0, 0, INFINITY};
    }
}

double magnitude_at(const struct literal *x, int64_t at)
{
    bool is_complex = x->type == DTYPE_C64 || x->type == DTYPE_C128;
    double size = is_complex ? cabs(literal_complex(x, at)) : fabs(literal_float(x, at));
    if (isnan(size))
        return is_complex ? INFINITY : 0;
    return size;
}

static double *numbers_new(int64_t count)
{
    return ARENA_ARRAY(test_arena, double, count);
}

static double grid_of(const struct literal *x)
{
    double grid = 1;
    struct literal parts = {.type = dtype_part(x->type), .data = x->data};
    int64_t count = dtype_is(x->type, TYPES_BITS) ? 0 : x->count << (parts.type != x->type);
    for (int64_t i = 0; i < count && grid > 0; i++) {
        double value = literal_float(&parts, i);
        while (grid > 0 && isfinite(value) && floor(value / grid) != value / grid)
            grid = grid > 0x1p-30 ? grid / 2 : 0;
    }
    return grid;
}

struct bounded bounded_exactly(const struct literal *value)
{
    return (struct bounded){value, numbers_new(value->count), grid_of(value)};
}

static const struct literal *evaluate_like(struct hlo_node model,
                                           const struct literal *const *operands)
{
    struct hlo_graph *graph = hlo_graph_new(hlo_module_new(test_arena));
    for (int i = 0; i < model.operand_count; i++)
        hlo_parameter(graph, operands[i]->type, operands[i]->dims);
    hlo_add_result(graph, hlo_clone(graph, &model, graph->parameters.at));
    const struct literal *result;
    hlo_evaluate(graph, operands, &result);
    return result;
}

struct analysis {
    const struct hlo_node *node;
    const struct bounded *operands;
    int data_count; /* the other operands are indices */
    struct bounded result;
};

/* What stands for an element of an operand. */
typedef double shadow(double magnitude, double slack, double factor);

/* The node again, with that combiner, on the shadows of its data: `first` of the first operand, and
 * `others` of the rest. */
static double *of_shadows(const struct analysis *a, enum hlo_op combiner, shadow *first,
                          shadow *others, double factor)
{
    struct hlo_node model = *a->node;
    struct hlo_attrs attrs = *model.attrs;
    attrs.combiner = attrs.combiner == HLO_NONE ? HLO_NONE : combiner;
    model.attrs = &attrs;
    /* The evaluator multiplies float32 far faster. */
    model.type = hlo_class_of(&model) == HLO_CLASS_CONTRACTION && dtype_bytes(model.type) <= 4
                     ? DTYPE_F32
                     : DTYPE_F64;
    const struct literal **operands =
        ARENA_ARRAY(test_arena, const struct literal *, model.operand_count);
    for (int i = 0; i < model.operand_count; i++) {
        struct bounded x = a->operands[i];
        operands[i] = x.value;
        if (i >= a->data_count)
            continue;
        struct literal *shadows = literal_new(test_arena, model.type, x.value->dims);
        for (int64_t at = 0; at < shadows->count; at++)
            literal_set_float(shadows, at,
                              (i ? others : first)(magnitude_at(x.value, at), x.slack[at], factor));
        operands[i] = shadows;
    }
    const struct literal *result = evaluate_like(model, operands);
    double *numbers = numbers_new(result->count);
    for (int64_t at = 0; at < result->count; at++) {
        double number = literal_float(result, at);
        numbers[at] = number < 0 ? 0 : number; /* the maximum of no elements */
    }
    return numbers;
}

static double the_magnitude(double magnitude, double slack, double factor)
{
    (void)slack, (void)factor;
    return magnitude;
}

static double just_one(double magnitude, double slack, double factor)
{
    (void)magnitude, (void)slack, (void)factor;
    return 1;
}

static double slack_and_share(double magnitude, double slack, double factor)
{
    return factor ? slack + factor * magnitude : slack;
}

static double the_slack(double magnitude, double slack, double factor)
{
    (void)factor;
    return slack_and_share(magnitude, slack, 0);
}

/* At least `factor`. */
static double the_reach(double magnitude, double slack, double factor)
{
    return fmax(magnitude + slack, factor >= 1 ? factor : 0);
}

static double the_finite_reach(double magnitude, double slack, double factor)
{
    return isinf(magnitude) ? 0 : the_reach(magnitude, slack, factor);
}

/* The worst, where an infinity is as bad as an open answer. */
static double largest(struct bounded x, shadow *of, double factor)
{
    double most = 0;
    for (int64_t at = 0; at < x.value->count; at++)
        most = fmax(most, of(magnitude_at(x.value, at), x.slack[at], factor));
    return most;
}

static bool is_exact(struct bounded x)
{
    for (int64_t at = 0; at < x.value->count; at++)
        if (slack_at(x, at) > 0)
            return false;
    return true;
}

static void add_everywhere(struct bounded *x, double slack)
{
    for (int64_t at = 0; at < x->value->count; at++)
        x->slack[at] += slack;
}

/* Relative to the sum of the terms' sizes. 16-bit floats are joined in 32 bits. */
static double joining_error(const struct analysis *a, int64_t terms)
{
    enum dtype type = dtype_bytes(a->node->type) == 2 ? DTYPE_F32 : a->node->type;
    double roundings = fmin((double)terms / 4, 2 * sqrt((double)terms)) + 1;
    return roundings * precision_of(type).relative * (dtype_is(type, TYPES_COMPLEX) ? 4 : 1);
}

/* Adds the last rounding, and opens what may have overflowed on the way. */
static void finish_rounded(struct analysis *a, double error)
{
    struct precision own = precision_of(a->node->type);
    for (int64_t at = 0; at < a->result.value->count; at++) {
        double size = magnitude_at(a->result.value, at), *slack = &a->result.slack[at];
        bool is_safe = size < own.huge && *slack < own.huge * fmax(error, own.relative);
        *slack = is_safe ? *slack + own.relative * size + own.absolute : INFINITY;
    }
}

static void bound_product(struct analysis *a, int64_t terms)
{
    double *plain = of_shadows(a, HLO_MUL, the_magnitude, the_magnitude, 0);
    double *most = of_shadows(a, HLO_MUL, the_reach, the_reach, 0);
    double *partial = of_shadows(a, HLO_MUL, the_reach, the_reach, 1);
    struct precision own = precision_of(a->node->type);
    double error = (double)(terms + 1) * joining_error(a, 1);
    for (int64_t at = 0; at < a->result.value->count; at++)
        a->result.slack[at] = partial[at] < own.huge
                                  ? most[at] - plain[at] + most[at] * error +
                                        partial[at] * own.absolute * (double)terms
                                  : INFINITY;
    a->result.grid = 0;
    finish_rounded(a, error);
}

static int64_t terms_of(const struct hlo_node *node)
{
    const struct hlo_node *x = node->operands[0];
    switch (node->op) {
    case HLO_REDUCE:
        return dims_product(dims_select(x->dims, node->attrs->axes));
    case HLO_REDUCE_WINDOW:
        return dims_product(node->attrs->window);
    case HLO_SCAN:
        return x->dims.at[node->attrs->axis];
    case HLO_SCATTER:
        return hlo_count(node->operands[2]) + 1;
    case HLO_CONVOLUTION:
        return hlo_count(node->operands[1]) / hlo_dim(node, -1);
    default:
        return hlo_dim(x, -1);
    }
}

static void bound_joining(struct analysis *a)
{
    enum hlo_op combiner = a->node->attrs->combiner;
    bool rounds = dtype_is(a->node->type, TYPES_INEXACT);
    if (rounds && combiner == HLO_MUL) {
        bound_product(a, terms_of(a->node));
    } else if (rounds && combiner == HLO_ADD) {
        double error = joining_error(a, terms_of(a->node));
        /* A scatter rounds each sum to its own type. */
        if (a->node->op == HLO_SCATTER)
            error += (double)terms_of(a->node) * precision_of(a->node->type).relative;
        a->result.slack = of_shadows(a, HLO_ADD, slack_and_share, slack_and_share, error);
        finish_rounded(a, error);
    } else {
        a->result.slack = of_shadows(a, HLO_MAX, the_slack, the_slack, 0);
    }
}

/* Winograd's method rounds relative to the inputs nearby. It never takes round weights. */
static bool may_use_winograd(const struct hlo_node *node, struct bounded weights)
{
    const struct hlo_node *filter = node->operands[1];
    bool is_round = largest(weights, the_magnitude, 0) < ROUND_WEIGHT_UNITS * weights.grid;
    return !is_round && node->op == HLO_CONVOLUTION && node->attrs->groups == 1 &&
           hlo_dim(filter, -2) >= WINOGRAD_LEAST_CHANNELS && terms_of(node) > hlo_dim(filter, -2);
}

/* docs/numerics.md lets a convolution multiply its padding by a weight that is not finite. To find
 * the outputs where it can, this counts the weights of that kind that meet a real input, by
 * convolving ones with a mark for each. Any that are left over meet padding. */
static void open_where_padding_may_give_nan(struct analysis *a)
{
    struct bounded w = a->operands[1];
    int64_t channels = hlo_dim(a->node, -1);
    struct literal *marks = literal_new(test_arena, DTYPE_F32, w.value->dims);
    double *marks_of_channel = numbers_new(channels);
    bool has_marks = false;
    for (int64_t at = 0; at < marks->count; at++) {
        bool is_marked = !isfinite(literal_float(w.value, at) + w.slack[at]);
        literal_set_float(marks, at, is_marked);
        marks_of_channel[at % channels] += is_marked;
        has_marks |= is_marked;
    }
    if (!has_marks)
        return;
    struct analysis marked = *a;
    marked.operands = (struct bounded[]){a->operands[0], bounded_exactly(marks)};
    const double *met = of_shadows(&marked, HLO_NONE, just_one, the_magnitude, 0);
    for (int64_t at = 0; at < a->result.value->count; at++)
        if (met[at] < marks_of_channel[at % channels])
            a->result.slack[at] = INFINITY;
}

static void bound_contraction(struct analysis *a)
{
    const struct hlo_node *node = a->node;
    struct bounded x = a->operands[0], w = a->operands[1];
    if (dtype_is(node->type, TYPES_INTEGER)) {
        add_everywhere(&a->result, is_exact(x) && is_exact(w) ? 0 : INFINITY);
        return;
    }
    double error = joining_error(a, terms_of(node));
    a->result.slack = of_shadows(a, HLO_NONE, slack_and_share, the_reach, error);
    a->result.grid = x.grid * w.grid;
    if (largest(w, the_slack, 0) > 0) {
        const double *more = of_shadows(a, HLO_NONE, the_magnitude, the_slack, 0);
        for (int64_t at = 0; at < a->result.value->count; at++)
            a->result.slack[at] += more[at];
    }
    if (node->op == HLO_CONVOLUTION)
        open_where_padding_may_give_nan(a);
    if (may_use_winograd(node, w)) {
        add_everywhere(&a->result,
                       WINOGRAD_ROUNDINGS * joining_error(a, 0) * sqrt((double)terms_of(node)) *
                           largest(x, the_finite_reach, 0) * largest(w, the_finite_reach, 0));
        a->result.grid = 0;
    }
    finish_rounded(a, error);
}

static void bound_transform(struct analysis *a)
{
    int64_t size = fft_length(a->node);
    double error = 4 * joining_error(a, size);
    for (int i = 0; i < a->node->operand_count; i++)
        add_everywhere(&a->result, (double)size * largest(a->operands[i], slack_and_share, error));
    a->result.grid = 0;
    finish_rounded(a, error);
}

static int data_count(const struct hlo_node *node)
{
    if (node->op == HLO_SORT)
        return 0;
    if (node->op == HLO_GATHER || node->op == HLO_DYNAMIC_SLICE || node->op == HLO_TRIM ||
        node->op == HLO_COMPACT || node->op == HLO_SPREAD)
        return 1;
    return hlo_class_of(node) == HLO_CLASS_UPDATE || node->op == HLO_MASK ? 2 : node->operand_count;
}

struct bounded bounded_result(const struct hlo_node *node, const struct bounded *operands)
{
    const struct literal **values =
        ARENA_ARRAY(test_arena, const struct literal *, node->operand_count);
    for (int i = 0; i < node->operand_count; i++)
        values[i] = operands[i].value;
    const struct literal *value = evaluate_like(*node, values);
    if (node->operand_count == 0 || value->count == 0)
        return bounded_exactly(value);

    struct analysis a = {node, operands, data_count(node), {value, numbers_new(value->count), 1}};
    bool knows_indices = true;
    for (int i = 0; i < node->operand_count; i++)
        if (i < a.data_count)
            a.result.grid = fmin(a.result.grid, operands[i].grid);
        else
            knows_indices &= is_exact(operands[i]);

    if (!knows_indices)
        add_everywhere(&a.result, INFINITY);
    else if (hlo_class_of(node) == HLO_CLASS_ELEMENTWISE)
        bound_elementwise(node, operands, &a.result);
    else if (hlo_class_of(node) == HLO_CLASS_CONTRACTION)
        bound_contraction(&a);
    else if (node->op == HLO_FFT)
        bound_transform(&a);
    else if (node->op != HLO_SORT)
        bound_joining(&a);
    for (int64_t at = 0; at < value->count; at++)
        if (isnan(a.result.slack[at]))
            a.result.slack[at] = INFINITY;
    return a.result;
}
