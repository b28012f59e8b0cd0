/* The slack of elementwise ops. A formula that gives NaN leaves the answer open. */
#include "harness/slack.h"

#include <complex.h>
#include <math.h>

/* In units of a type's precision, which is two to four ulp. */
enum { FUNCTION_ERROR = 5, COMPLEX_ERROR = 16 };

struct element {
    double complex value;
    double size;
    double slack;  /* as if every step had rounded, for a step that may be reordered with those */
    double stated; /* 0 if it is exact */
};

static struct element element_of(struct bounded x, int64_t at)
{
    return (struct element){literal_complex(x.value, at), magnitude_at(x.value, at), x.slack[at],
                            slack_at(x, at)};
}

/* A slack of zero stays zero, even beside an infinity. */
static double scaled(double slack, double factor)
{
    return slack == 0 ? 0 : slack * factor;
}

/* Of the logarithm. Where the imaginary part may be a zero of either sign, so may the angle. */
static double relative_slack(double complex x, double slack, bool is_complex)
{
    if (is_complex && creal(x) <= slack && fabs(cimag(x)) <= slack)
        return INFINITY;
    return slack == 0 ? 0 : -log1p(-slack / cabs(x));
}

/* What the operands' slack does to a result of size `size`. */
static double passed_on(enum hlo_op op, struct element x, struct element y, double size,
                        bool is_complex)
{
    switch (op) {
    case HLO_ADD:
    case HLO_SUB:
        return x.slack + y.slack;
    case HLO_MUL:
        return scaled(x.slack, y.size + y.slack) + scaled(y.slack, x.size);
    case HLO_DIV:
        return y.size > y.slack ? (x.slack + scaled(y.slack, size)) / (y.size - y.slack) : INFINITY;
    case HLO_SQRT:
        return scaled(expm1(relative_slack(x.value, x.stated, is_complex)), size);
    case HLO_EXP:
    case HLO_EXPM1:
        return scaled(expm1(x.stated), exp(creal(x.value)));
    case HLO_LOG:
    case HLO_LOG1P:
        return relative_slack(x.value + (op == HLO_LOG1P), x.stated, is_complex);
    case HLO_POW:
        if (x.size == 0 || (y.stated > 0 && creal(x.value) < 0))
            return INFINITY;
        return scaled(
            expm1(scaled(relative_slack(x.value, x.stated, is_complex), y.size + y.stated) +
                  scaled(y.stated, cabs(clog(x.value)))),
            size);
    case HLO_ATAN2:
        if (x.size <= x.stated && !(creal(y.value) > y.stated))
            return INFINITY;
        return 4 * relative_slack(fmax(x.size, y.size), x.stated + y.stated, false);
    case HLO_SIN:
    case HLO_COS:
        return scaled(x.stated, cosh(fabs(cimag(x.value)) + is_complex * x.stated));
    default: /* tanh, logistic and erf, of which the first two have complex poles */
        if (is_complex)
            return x.stated * (1 + size) < 0.05 ? 2 * x.stated * (1 + size) * (1 + size) : INFINITY;
        return 1.13 * x.stated;
    }
}

static bool is_moderate(struct element x)
{
    return x.size == 0 || (x.size > 0x1p-30 && x.size < 0x1p30);
}

/* A complex function is a composition, whose error is relative to its larger steps. */
static double complex_rounding(enum hlo_op op, struct element x, struct element y, double size)
{
    if (!is_moderate(x) || !is_moderate(y))
        return INFINITY;
    if (op == HLO_POW)
        return COMPLEX_ERROR * size * (1 + y.size * (1 + cabs(clog(x.value))));
    if (op == HLO_TANH || op == HLO_LOGISTIC)
        return COMPLEX_ERROR * (1 + size) * (1 + size);
    bool cancels = op == HLO_LOG || op == HLO_LOG1P || op == HLO_EXPM1;
    return (hlo_ops[op].cost > 1 ? COMPLEX_ERROR : 2) * (size + cancels);
}

static double arithmetic_slack(const struct hlo_node *node, struct element x, struct element y,
                               double complex result)
{
    struct precision own = precision_of(node->type);
    bool is_complex = dtype_is(node->operands[0]->type, TYPES_COMPLEX);
    double size = isnan(cabs(result)) ? 0 : cabs(result);
    double slack =
        node->op == HLO_ABS ? x.slack : passed_on(node->op, x, y, size, is_complex) + own.absolute;
    if (is_complex)
        return size < own.huge ? slack + own.relative * complex_rounding(node->op, x, y, size)
                               : INFINITY;
    if (isinf(size) && (isinf(x.size) || isinf(y.size) || node->op == HLO_LOG))
        return slack;
    bool is_function = hlo_ops[node->op].cost > hlo_ops[HLO_SQRT].cost;
    int roundings = is_function && dtype_bytes(node->type) > 2 ? FUNCTION_ERROR : 1;
    return size + slack < own.huge ? slack + roundings * own.relative * size : INFINITY;
}

/* For an op that never falls as its operand rises: is it the same over the whole slack? */
static bool is_steady(double (*step)(double), struct element x)
{
    double value = creal(x.value);
    return x.stated == 0 || !isfinite(value) || step(value - x.stated) == step(value + x.stated);
}

static double conversion_slack(const struct hlo_node *node, struct element x)
{
    enum dtype from = node->operands[0]->type, to = node->type;
    if (to == DTYPE_BOOL) /* of a complex number, only the real part counts */
        return x.stated == 0 || fabs(creal(x.value)) > x.stated ? 0 : INFINITY;
    if (dtype_is(to, TYPES_INTEGER))
        return is_steady(trunc, x) ? 0 : INFINITY;
    /* A 16-bit float is reached through float32, and so may round twice. */
    bool rounds_once = dtype_bytes(to) > 2 || dtype_part(from) == DTYPE_F32;
    if (x.slack == 0 && rounds_once)
        return 0;
    struct precision own = precision_of(to);
    return x.size + x.slack < own.huge ? x.slack + own.relative * x.size + own.absolute : INFINITY;
}

static double element_slack(const struct hlo_node *node, struct element x, struct element y,
                            double complex result)
{
    if (isinf(x.slack) || isinf(y.slack))
        return INFINITY;
    if (node->op == HLO_CONVERT)
        return conversion_slack(node, x);
    if (!dtype_is(node->operands[0]->type, TYPES_INEXACT))
        return 0;
    double both = x.stated + y.stated;
    switch (node->op) {
    case HLO_ABS:
        return node->operands[0]->type == node->type ? x.slack
                                                     : arithmetic_slack(node, x, y, result);
    case HLO_NEG:
    case HLO_REAL:
    case HLO_IMAG:
    case HLO_MAX:
    case HLO_MIN:
        return fmax(x.slack, y.slack);
    case HLO_COMPLEX:
        return x.slack + y.slack;
    case HLO_FLOOR:
        return is_steady(floor, x) ? 0 : INFINITY;
    case HLO_CEIL:
        return is_steady(ceil, x) ? 0 : INFINITY;
    case HLO_ROUND:
        return is_steady(nearbyint, x) ? 0 : INFINITY;
    case HLO_BITCAST:
        return both == 0 && x.size > 0 ? 0 : INFINITY;
    case HLO_REM:
        return both == 0 ? 0 : INFINITY;
    case HLO_EQ:
    case HLO_NE:
    case HLO_LT:
    case HLO_LE:
        return both > 0 && cabs(x.value - y.value) <= both ? INFINITY : 0;
    default:
        return arithmetic_slack(node, x, y, result);
    }
}

/* `least` is the least of the operands'. */
static double grid_after(const struct hlo_node *node, const struct bounded *operands, double least)
{
    if (dtype_is(node->type, TYPES_BITS) || node->op == HLO_FLOOR || node->op == HLO_CEIL ||
        node->op == HLO_ROUND)
        return 1;
    if (node->op == HLO_MUL)
        return operands[0].grid * operands[1].grid;
    bool is_modulus = node->op == HLO_ABS && node->operands[0]->type != node->type;
    return node->op == HLO_BITCAST || is_modulus ||
                   (hlo_ops[node->op].cost > 1 && node->op != HLO_REM)
               ? 0
               : least;
}

void bound_elementwise(const struct hlo_node *node, const struct bounded *operands,
                       struct bounded *result)
{
    for (int64_t at = 0; at < result->value->count; at++) {
        struct element x = element_of(operands[0], at), y = {0};
        if (node->op == HLO_SELECT) {
            result->slack[at] = x.slack + operands[x.size > 0 ? 1 : 2].slack[at];
            continue;
        }
        if (node->operand_count > 1)
            y = element_of(operands[1], at);
        result->slack[at] = element_slack(node, x, y, literal_complex(result->value, at));
    }
    result->grid = grid_after(node, operands, result->grid);
}
