/* The sine, cosine and arctangent of float32. */
#include "lower/emit/math.h"

#define PI 3.14159265358979324

/* These sum to pi / 2. All but the last have ten bits, so their products with an integer of
 * fourteen are exact, with FMA or without. */
static const double half_pi_parts[] = {0x1.92p0, 0x1.fb8p-12, -0x1.5ep-23, 0x1.0b8p-34,
                                       -0x1.cf72cep-45};
static const double largest_angle = 25000;

/* These sum to 2 / pi. Each has 29 bits, so its product with a float32 is exact in float64. */
static const double inverse_half_pi_parts[] = {0x1.45f306dp-1,  0x1.9391054p-30,  0x1.4fe13abp-59,
                                               0x1.d1f534dp-88, 0x1.b81b6c5p-117, 0x1.5993c4p-148,
                                               0x1.c820ff2p-175};

/* x (1 + x^2 P(x^2)) */
static struct loop_value *odd_series(struct loop_builder *b, struct loop_value *x,
                                     const double *coefficients, int count)
{
    struct loop_value *square = loop_binary(b, LOOP_MUL, x, x);
    struct loop_value *tail = math_polynomial(b, square, coefficients, count);
    return loop_multiply_add(b, loop_binary(b, LOOP_MUL, square, tail), x, x);
}

/* An angle as a whole number of quarter turns, and a rest of about pi / 4 at most. */
struct reduced_angle {
    struct loop_value *biased_turns; /* with the bias that was given */
    struct loop_value *rest;
};

/* For 0 <= angle <= largest_angle. */
static struct reduced_angle reduce_small(struct loop_builder *b, struct loop_value *angle,
                                         struct loop_value *bias)
{
    struct loop_value *biased = math_scale_add(b, angle, 2 / PI, bias);
    struct loop_value *n = loop_binary(b, LOOP_SUB, biased, bias), *r = angle;
    for (size_t i = 0; i < COUNT_OF(half_pi_parts); i++)
        r = math_scale_add(b, n, -half_pi_parts[i], r);
    return (struct reduced_angle){biased, r};
}

/* Payne and Hanek's method, for any angle. Each part of the product loses its whole turns. */
static struct reduced_angle reduce_large(struct loop_builder *b, struct loop_value *angle,
                                         struct loop_value *bias)
{
    angle = loop_convert(b, angle, DTYPE_F64);
    struct loop_value *turns = loop_float(b, angle->type, 0), *fraction = turns;
    for (size_t i = 0; i < COUNT_OF(inverse_half_pi_parts); i++) {
        struct loop_value *part = loop_with_float(b, LOOP_MUL, angle, inverse_half_pi_parts[i]);
        part = math_scale_add(b, math_round(b, loop_with_float(b, LOOP_MUL, part, 0.25)), -4, part);
        struct loop_value *whole = math_round(b, loop_binary(b, LOOP_ADD, fraction, part));
        /* In this order, nothing is rounded before the large terms have cancelled. */
        fraction = loop_binary(b, LOOP_ADD, loop_binary(b, LOOP_SUB, fraction, whole), part);
        turns = loop_binary(b, LOOP_ADD, turns, whole);
    }
    struct loop_value *biased = loop_binary(b, LOOP_ADD, loop_convert(b, turns, DTYPE_F32), bias);
    struct loop_value *rest = loop_with_float(b, LOOP_MUL, fraction, PI / 2);
    return (struct reduced_angle){biased, loop_convert(b, rest, DTYPE_F32)};
}

/* Without an instruction that rounds, the C library is quicker. */
static bool reduces_any_angle(const struct loop_builder *b)
{
    return math_has_wide_vectors(b) && b->target->has_vector_rounding;
}

static struct loop_value *is_small(struct loop_builder *b, struct loop_value *angle)
{
    return loop_with_float(b, LOOP_LE, angle, largest_angle);
}

static struct reduced_angle reduce(struct loop_builder *b, struct loop_value *angle,
                                   struct loop_value *bias)
{
    struct reduced_angle small = reduce_small(b, angle, bias);
    if (!reduces_any_angle(b))
        return small;
    struct loop_value *turns = loop_local(b, small.biased_turns), *rest = loop_local(b, small.rest);
    struct loop_value *stays = is_small(b, angle);
    loop_if(b, math_any_is_false(b, stays));
    struct reduced_angle large = reduce_large(b, angle, bias);
    loop_set(b, turns, loop_select(b, stays, small.biased_turns, large.biased_turns));
    loop_set(b, rest, loop_select(b, stays, small.rest, large.rest));
    loop_end(b);
    turns = loop_get(b, turns);
    return (struct reduced_angle){turns, loop_get(b, rest)};
}

/* sin(angle + quarter_turns * pi / 2), for an angle that is not negative. */
static struct loop_value *turned_sine(struct loop_builder *b, struct loop_value *angle,
                                      int quarter_turns)
{
    struct reduced_angle reduced =
        reduce(b, angle, loop_float(b, angle->type, ROUNDING_BIAS + quarter_turns));
    struct loop_value *r = reduced.rest;
    struct loop_value *sine =
        odd_series(b, r, COEFFICIENTS(-0.166666538, 0.00833210628, -0.000195078464));
    struct loop_value *cosine =
        math_polynomial(b, loop_binary(b, LOOP_MUL, r, r),
                        COEFFICIENTS(1, -0.5, 0.0416666456, -0.00138873071, 2.44318799e-05));
    /* The quadrant's low bit chooses between them, and its high bit is the sign. */
    struct loop_value *quadrant = math_bits(b, reduced.biased_turns);
    struct loop_value *is_odd =
        loop_with_int(b, LOOP_LT, loop_with_int(b, LOOP_SHL, quadrant, 31), 0);
    struct loop_value *result = loop_select(b, is_odd, cosine, sine);
    return math_flip_sign(b, result, loop_with_int(b, LOOP_SHL, quadrant, 30));
}

struct loop_value *math_sin(struct loop_builder *b, struct loop_value *x)
{
    struct loop_value *angle = loop_unary(b, LOOP_ABS, x);
    struct loop_value *result = math_flip_sign(b, turned_sine(b, angle, 0), x);
    return reduces_any_angle(b) ? result
                                : math_or_library(b, is_small(b, angle), result, "sinf", x, NULL);
}

struct loop_value *math_cos(struct loop_builder *b, struct loop_value *x)
{
    struct loop_value *angle = loop_unary(b, LOOP_ABS, x);
    struct loop_value *result = turned_sine(b, angle, 1);
    return reduces_any_angle(b) ? result
                                : math_or_library(b, is_small(b, angle), result, "cosf", x, NULL);
}

static struct loop_value *reflect_if(struct loop_builder *b, struct loop_value *condition,
                                     double whole, struct loop_value *angle)
{
    struct loop_value *rest = loop_binary(b, LOOP_SUB, loop_float(b, angle->type, whole), angle);
    return loop_select(b, condition, rest, angle);
}

/* The angle in the first octant, reflected into its own. */
struct loop_value *math_atan2(struct loop_builder *b, struct loop_value *y, struct loop_value *x)
{
    struct loop_value *rise = loop_unary(b, LOOP_ABS, y), *run = loop_unary(b, LOOP_ABS, x);
    struct loop_value *is_steep = loop_binary(b, LOOP_LT, run, rise);
    struct loop_value *smaller = loop_select(b, is_steep, run, rise);
    struct loop_value *slope =
        loop_binary(b, LOOP_DIV, smaller, loop_select(b, is_steep, rise, run));
    /* Two zeros have the slope 0, and two infinities the slope 1. */
    struct loop_value *of_equals = loop_convert(b, loop_convert(b, run, DTYPE_BOOL), DTYPE_F32);
    slope = loop_select(b, loop_binary(b, LOOP_EQ, rise, run), of_equals, slope);

    struct loop_value *angle =
        odd_series(b, slope,
                   COEFFICIENTS(-0.333331525, 0.199937686, -0.142110243, 0.106658928, -0.0755199343,
                                0.0432094261, -0.0163665209, 0.00292035984));
    angle = reflect_if(b, is_steep, PI / 2, angle);
    angle = reflect_if(b, loop_with_int(b, LOOP_LT, math_bits(b, x), 0), PI, angle);
    return math_flip_sign(b, angle, y);
}
