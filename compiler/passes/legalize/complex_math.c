#include "passes/legalize/complex_math.h"

#include "hlo/builder.h"

#include <assert.h>
#include <float.h>
#include <math.h>

/* From here on, sinh and cosh are the same in any float type. */
enum { HYPERBOLIC_LIMIT = 20 };

/* Short forms of the builder's functions, so that the formulas can be read. */

static struct hlo_node *apply(enum hlo_op op, struct hlo_node *x)
{
    return hlo_unary(x->graph, op, x);
}

static struct hlo_node *join(struct hlo_node *a, enum hlo_op op, struct hlo_node *b)
{
    return hlo_binary(a->graph, op, a, b);
}

static struct hlo_node *times(struct hlo_node *a, struct hlo_node *b)
{
    return join(a, HLO_MUL, b);
}

static struct hlo_node *with(struct hlo_node *x, enum hlo_op op, double number)
{
    return hlo_with(x->graph, op, x, number);
}

static struct hlo_node *filled(const struct hlo_node *like, double number)
{
    return hlo_filled(like->graph, like->type, like->dims, number);
}

static struct hlo_node *choose(struct hlo_node *condition, struct hlo_node *a, struct hlo_node *b)
{
    return hlo_select(condition->graph, condition, a, b);
}

static struct pair choose_pair(struct hlo_node *condition, struct pair a, struct pair b)
{
    return (struct pair){choose(condition, a.real, b.real),
                         choose(condition, a.imaginary, b.imaginary)};
}

static struct pair filled_pair(struct pair like, double number)
{
    return (struct pair){filled(like.real, number), filled(like.real, 0)};
}

static struct pair scaled(struct pair z, struct hlo_node *factor)
{
    return (struct pair){times(z.real, factor), times(z.imaginary, factor)};
}

static struct pair plus_one(struct pair z)
{
    return (struct pair){with(z.real, HLO_ADD, 1), z.imaginary};
}

static struct hlo_node *is_zero(struct pair z)
{
    return join(with(z.real, HLO_EQ, 0), HLO_AND, with(z.imaginary, HLO_EQ, 0));
}

static struct hlo_node *is_infinite(struct hlo_node *x)
{
    return with(apply(HLO_ABS, x), HLO_EQ, INFINITY);
}

static struct hlo_node *with_sign_of(struct hlo_node *magnitude, struct hlo_node *x)
{
    struct hlo_node *bits = hlo_bitcast(x->graph, x, dtype_of(TYPES_SIGNED, dtype_bytes(x->type)));
    return choose(with(bits, HLO_LT, 0), apply(HLO_NEG, magnitude), magnitude);
}

/* The product, but a zero `factor` gives zero even where `size` has overflowed. */
static struct hlo_node *share_of(struct hlo_node *factor, struct hlo_node *size)
{
    return choose(with(factor, HLO_EQ, 0), factor, times(factor, size));
}

static struct hlo_node *larger_part(struct pair z)
{
    return join(apply(HLO_ABS, z.real), HLO_MAX, apply(HLO_ABS, z.imaginary));
}

/* The square of the smaller part over the larger. */
static struct hlo_node *squared_ratio(struct pair z, struct hlo_node *larger)
{
    struct hlo_node *smaller = join(apply(HLO_ABS, z.real), HLO_MIN, apply(HLO_ABS, z.imaginary));
    struct hlo_node *ratio =
        choose(join(smaller, HLO_EQ, larger), filled(larger, 1), join(smaller, HLO_DIV, larger));
    return times(ratio, ratio);
}

/* Both parts are scaled by the power of two that brings the larger near 1, so that their squares
 * neither overflow nor vanish. Integers find it, which is quick even with no FPU. */
struct hlo_node *complex_magnitude(struct pair z)
{
    struct hlo_graph *graph = z.real->graph;
    enum dtype type = z.real->type, bits = dtype_of(TYPES_SIGNED, dtype_bytes(type));
    /* These are the bits of the least normal float, of infinity, and of the largest power of two.
     */
    double least = ldexp(1, type == DTYPE_F64 ? DBL_MANT_DIG - 1 : FLT_MANT_DIG - 1);
    double infinity = ldexp(1, 8 * dtype_bytes(type) - 1) - least, most = infinity - least;
    struct hlo_node *x = hlo_bitcast(graph, apply(HLO_ABS, z.real), bits);
    struct hlo_node *y = hlo_bitcast(graph, apply(HLO_ABS, z.imaginary), bits);
    struct hlo_node *power = with(join(x, HLO_MAX, y), HLO_AND, infinity);
    power = with(with(power, HLO_MAX, least), HLO_MIN, most - least);

    z = scaled(z, hlo_bitcast(graph, hlo_from(graph, HLO_SUB, most, power), type));
    struct hlo_node *square = times(z.real, z.real);
    square = join(square, HLO_ADD, times(z.imaginary, z.imaginary));
    struct hlo_node *root = apply(HLO_SQRT, square);
    struct hlo_node *magnitude = times(root, hlo_bitcast(graph, power, type));
    struct hlo_node *has_infinity = with(x, HLO_EQ, infinity);
    has_infinity = join(has_infinity, HLO_OR, with(y, HLO_EQ, infinity));
    return choose(has_infinity, filled(magnitude, INFINITY), magnitude);
}

struct hlo_node *complex_angle(struct pair z)
{
    return join(z.imaginary, HLO_ATAN2, z.real);
}

struct pair complex_from_polar(struct hlo_node *magnitude, struct hlo_node *angle)
{
    return (struct pair){times(apply(HLO_COS, angle), magnitude),
                         share_of(apply(HLO_SIN, angle), magnitude)};
}

static struct pair multiply(struct pair a, struct pair b)
{
    return (struct pair){join(times(a.real, b.real), HLO_SUB, times(a.imaginary, b.imaginary)),
                         join(times(a.real, b.imaginary), HLO_ADD, times(a.imaginary, b.real))};
}

/* Smith: both sides are multiplied by the conjugate of b over b's larger part. Large values are
 * halved as well, which leaves room for the sums. */
static struct pair divide(struct pair a, struct pair b)
{
    struct hlo_node *is_flat = join(apply(HLO_ABS, b.imaginary), HLO_LE, apply(HLO_ABS, b.real));
    struct hlo_node *larger = choose(is_flat, b.real, b.imaginary);
    struct hlo_node *smaller = choose(is_flat, b.imaginary, b.real);
    struct hlo_node *unit =
        choose(with(apply(HLO_ABS, larger), HLO_LE, 1), filled(larger, 1), filled(larger, 0.5));
    struct hlo_node *ratio = times(
        choose(with(smaller, HLO_EQ, 0), filled(larger, 0), join(smaller, HLO_DIV, larger)), unit);

    struct hlo_node *c = choose(is_flat, unit, ratio), *d = choose(is_flat, ratio, unit);
    struct hlo_node *real = join(share_of(c, a.real), HLO_ADD, share_of(d, a.imaginary));
    struct hlo_node *imaginary = join(share_of(c, a.imaginary), HLO_SUB, share_of(d, a.real));
    struct hlo_node *divisor = join(times(larger, unit), HLO_ADD, times(smaller, ratio));
    return (struct pair){join(real, HLO_DIV, divisor), join(imaginary, HLO_DIV, divisor)};
}

/* The root's larger part is sqrt((|x| + |z|) / 2), and its smaller is |y| over twice that. */
static struct pair square_root(struct pair z)
{
    struct hlo_node *x = z.real, *y = z.imaginary;
    struct hlo_node *unit = choose(with(larger_part(z), HLO_LE, 1), filled(x, 2), filled(x, 0.5));
    struct pair safe = scaled(z, times(unit, unit));
    struct hlo_node *sum = join(apply(HLO_ABS, safe.real), HLO_ADD, complex_magnitude(safe));
    struct hlo_node *larger = join(apply(HLO_SQRT, with(sum, HLO_MUL, 0.5)), HLO_DIV, unit);
    struct hlo_node *smaller = join(apply(HLO_ABS, y), HLO_DIV, with(larger, HLO_MUL, 2));
    smaller = choose(join(is_zero(z), HLO_OR, is_infinite(y)), larger, smaller);
    struct hlo_node *is_left = with(x, HLO_LT, 0);
    return (struct pair){choose(is_left, smaller, larger),
                         with_sign_of(choose(is_left, larger, smaller), y)};
}

/* exp(x) is applied in two halves, since it may overflow where its products do not. */
static struct pair exponential(struct pair z)
{
    struct hlo_node *half = apply(HLO_EXP, with(z.real, HLO_MUL, 0.5));
    struct pair part = complex_from_polar(half, z.imaginary);
    return (struct pair){times(part.real, half), share_of(part.imaginary, half)};
}

/* The real part is expm1(x) cos(y) - 2 sin(y / 2)^2, which does not cancel near zero. */
static struct pair exponential_minus_one(struct pair z)
{
    struct pair whole = exponential(z);
    struct hlo_node *sine = apply(HLO_SIN, with(z.imaginary, HLO_MUL, 0.5));
    struct hlo_node *near = join(times(apply(HLO_EXPM1, z.real), apply(HLO_COS, z.imaginary)),
                                 HLO_SUB, with(times(sine, sine), HLO_MUL, 2));
    return (struct pair){choose(with(z.real, HLO_LE, 1), near, with(whole.real, HLO_SUB, 1)),
                         whole.imaginary};
}

static struct pair logarithm(struct pair z)
{
    struct hlo_node *larger = larger_part(z);
    struct hlo_node *rest = with(apply(HLO_LOG1P, squared_ratio(z, larger)), HLO_MUL, 0.5);
    return (struct pair){join(apply(HLO_LOG, larger), HLO_ADD, rest), complex_angle(z)};
}

/* Near zero, the real part is log1p(x (2 + x) + y^2) / 2. */
static struct pair logarithm_of_one_plus(struct pair z)
{
    struct pair far = logarithm(plus_one(z));
    struct hlo_node *excess =
        join(times(z.real, with(z.real, HLO_ADD, 2)), HLO_ADD, times(z.imaginary, z.imaginary));
    struct hlo_node *near = with(apply(HLO_LOG1P, excess), HLO_MUL, 0.5);
    return (struct pair){choose(with(larger_part(z), HLO_LT, 0.5), near, far.real), far.imaginary};
}

/* With t = exp(-2 |x|): (sign(x) (1 - t^2) + 4 i t sin(y) cos(y)) / ((1 - t)^2 + 4 t cos(y)^2). */
static struct pair hyperbolic_tangent(struct pair z)
{
    struct hlo_node *exponent = with(apply(HLO_ABS, z.real), HLO_MUL, -2);
    struct hlo_node *t = apply(HLO_EXP, exponent), *cosine = apply(HLO_COS, z.imaginary);
    struct hlo_node *gap = apply(HLO_ABS, apply(HLO_EXPM1, exponent));
    struct hlo_node *weight = times(with(t, HLO_MUL, 4), cosine);
    struct hlo_node *divisor = join(times(gap, gap), HLO_ADD, times(weight, cosine));
    return (struct pair){
        join(with_sign_of(times(gap, with(t, HLO_ADD, 1)), z.real), HLO_DIV, divisor),
        join(times(weight, apply(HLO_SIN, z.imaginary)), HLO_DIV, divisor)};
}

/* 1 / (1 + exp(-z)), or on the left exp(z) / (1 + exp(z)). */
static struct pair logistic(struct pair z)
{
    struct hlo_node *is_left = with(z.real, HLO_LT, 0);
    struct pair small = exponential(choose_pair(is_left, z, complex_unary(HLO_NEG, z)));
    return divide(choose_pair(is_left, small, filled_pair(z, 1)), plus_one(small));
}

/* a cosh(y) + i b sinh(y), which is the form of both sine and cosine. */
static struct pair hyperbolic_mix(struct hlo_node *a, struct hlo_node *b, struct hlo_node *y)
{
    struct hlo_node *size = apply(HLO_ABS, y), *is_near = with(size, HLO_LT, HYPERBOLIC_LIMIT);
    struct hlo_node *rise = apply(HLO_EXPM1, size), *whole = with(rise, HLO_ADD, 1);
    struct hlo_node *twice_cosh = join(whole, HLO_ADD, join(filled(y, 1), HLO_DIV, whole));
    struct hlo_node *twice_sinh = join(rise, HLO_ADD, join(rise, HLO_DIV, whole));
    /* Far from zero, exp(|y|) is applied in two halves. */
    struct hlo_node *half = apply(HLO_EXP, with(size, HLO_MUL, 0.5));
    struct hlo_node *second = choose(is_near, filled(y, 1), half);
    struct hlo_node *even = with(choose(is_near, twice_cosh, half), HLO_MUL, 0.5);
    struct hlo_node *odd = with_sign_of(with(choose(is_near, twice_sinh, half), HLO_MUL, 0.5), y);
    return (struct pair){share_of(share_of(a, even), second), share_of(share_of(b, odd), second)};
}

static struct pair power(struct pair base, struct pair exponent)
{
    struct pair general = exponential(multiply(logarithm(base), exponent));
    struct hlo_node *vanishes =
        join(is_zero(base), HLO_AND, join(filled(exponent.real, 0), HLO_LT, exponent.real));
    return choose_pair(is_zero(exponent), filled_pair(base, 1),
                       choose_pair(vanishes, filled_pair(base, 0), general));
}

struct pair complex_unary(enum hlo_op op, struct pair z)
{
    switch (op) {
    case HLO_NEG:
        return (struct pair){apply(op, z.real), apply(op, z.imaginary)};
    case HLO_SQRT:
        return square_root(z);
    case HLO_EXP:
        return exponential(z);
    case HLO_EXPM1:
        return exponential_minus_one(z);
    case HLO_LOG:
        return logarithm(z);
    case HLO_LOG1P:
        return logarithm_of_one_plus(z);
    case HLO_TANH:
        return hyperbolic_tangent(z);
    case HLO_LOGISTIC:
        return logistic(z);
    case HLO_SIN:
        return hyperbolic_mix(apply(HLO_SIN, z.real), apply(HLO_COS, z.real), z.imaginary);
    default:
        assert(op == HLO_COS);
        return hyperbolic_mix(apply(HLO_COS, z.real), apply(HLO_NEG, apply(HLO_SIN, z.real)),
                              z.imaginary);
    }
}

struct pair complex_binary(enum hlo_op op, struct pair a, struct pair b)
{
    switch (op) {
    case HLO_MUL:
        return multiply(a, b);
    case HLO_DIV:
        return divide(a, b);
    case HLO_POW:
        return power(a, b);
    default:
        assert(op == HLO_ADD || op == HLO_SUB);
        return (struct pair){join(a.real, op, b.real), join(a.imaginary, op, b.imaginary)};
    }
}
