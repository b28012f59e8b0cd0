/* Functions that are computed on vectors of float64. */
#include "lower/emit/math.h"

#include <float.h>
#include <math.h>

enum { F64_FRACTION_BITS = 52, F64_EXPONENT_BIAS = 1023 };

/* As ROUNDING_BIAS is for float32. */
static const double wide_rounding_bias = 0x1.8p52;

/* These sum to log(2). The first has 32 bits, so its product with an exponent is exact. */
static const double log_two_high = 0x1.62e42feep-1, log_two_low = 0x1.a39ef35793c76p-33;

/* The exponential is 0 below the first, and infinite above the second. */
static const double least_exponent = -746, greatest_exponent = 710;

static struct loop_value *rounded_product(struct loop_builder *b, struct loop_value *x,
                                          double factor)
{
    struct loop_value *bias = loop_float(b, x->type, wide_rounding_bias);
    return loop_binary(b, LOOP_SUB, math_scale_add(b, x, factor, bias), bias);
}

/* x * 2^n, where n is whole and 2^n is a normal number. */
static struct loop_value *times_power_of_two(struct loop_builder *b, struct loop_value *x,
                                             struct loop_value *n)
{
    struct loop_value *bits =
        math_bits(b, loop_with_float(b, LOOP_ADD, n, wide_rounding_bias + F64_EXPONENT_BIAS));
    bits = loop_with_int(b, LOOP_SHL, bits, F64_FRACTION_BITS);
    return loop_binary(b, LOOP_MUL, x, loop_bitcast(b, bits, DTYPE_F64));
}

/* 2^n exp(r), by Taylor's series. The power is applied in two halves, so that it cannot overflow.
 */
struct loop_value *math_wide_exp(struct loop_builder *b, struct loop_value *x)
{
    if (!math_has_wide_vectors(b))
        return loop_library(b, "exp", x, NULL);
    /* An underflow is slow on some CPUs, and masked logits would all have one. */
    struct loop_value *zero = loop_float(b, x->type, 0);
    struct loop_value *vanishes = loop_with_float(b, LOOP_LT, x, least_exponent);
    x = loop_select(b, vanishes, zero, math_at_most(b, x, greatest_exponent));
    struct loop_value *n = rounded_product(b, x, 1 / (log_two_high + log_two_low));
    struct loop_value *high = math_scale_add(b, n, -log_two_high, x);
    struct loop_value *low = loop_with_float(b, LOOP_MUL, n, -log_two_low);
    struct loop_value *r = loop_binary(b, LOOP_ADD, high, low);
    struct loop_value *tail = math_polynomial(
        b, r,
        COEFFICIENTS(1. / 2, 1. / 6, 1. / 24, 1. / 120, 1. / 720, 1. / 5040, 1. / 40320,
                     1. / 362880, 1. / 3628800, 1. / 39916800, 1. / 479001600, 1. / 6227020800));
    tail = loop_multiply_add(b, loop_binary(b, LOOP_MUL, r, r), tail, low);
    struct loop_value *power =
        loop_with_float(b, LOOP_ADD, loop_binary(b, LOOP_ADD, high, tail), 1);
    struct loop_value *half = rounded_product(b, n, 0.5);
    power = times_power_of_two(b, power, half);
    power = times_power_of_two(b, power, loop_binary(b, LOOP_SUB, n, half));
    return loop_select(b, vanishes, zero, power);
}

/* A positive number as 2^exponent (1 + fraction), where 1 + fraction is within sqrt(2) of 1. */
struct split_number {
    struct loop_value *exponent, *fraction;
};

static struct split_number split(struct loop_builder *b, struct loop_value *x)
{
    struct loop_value *is_subnormal = loop_with_float(b, LOOP_LT, x, DBL_MIN);
    struct loop_value *scale = loop_float(b, x->type, ldexp(1, F64_FRACTION_BITS));
    x = loop_binary(b, LOOP_MUL, x, loop_select(b, is_subnormal, scale, loop_float(b, x->type, 1)));
    struct loop_value *bias = loop_float(b, x->type, wide_rounding_bias + F64_EXPONENT_BIAS);
    bias =
        loop_select(b, is_subnormal, loop_with_float(b, LOOP_ADD, bias, F64_FRACTION_BITS), bias);

    /* Adding this carries into the exponent where the significand is above sqrt(2). */
    struct loop_value *least = math_bits(b, loop_float(b, x->type, sqrt(0.5)));
    struct loop_value *gap =
        loop_binary(b, LOOP_SUB, math_bits(b, loop_float(b, x->type, 1)), least);
    struct loop_value *bits = loop_binary(b, LOOP_ADD, math_bits(b, x), gap);
    struct loop_value *high =
        loop_with_int(b, LOOP_SHR, loop_bitcast(b, bits, DTYPE_U64), F64_FRACTION_BITS);
    struct loop_value *base =
        loop_bitcast(b, loop_float(b, x->type, wide_rounding_bias), DTYPE_U64);
    struct loop_value *biased = loop_bitcast(b, loop_binary(b, LOOP_OR, high, base), DTYPE_F64);
    struct loop_value *low =
        loop_with_int(b, LOOP_AND, bits, (INT64_C(1) << F64_FRACTION_BITS) - 1);
    struct loop_value *significand =
        loop_bitcast(b, loop_binary(b, LOOP_ADD, low, least), DTYPE_F64);
    struct loop_value *exponent = loop_binary(b, LOOP_SUB, biased, bias);
    return (struct split_number){exponent, loop_with_float(b, LOOP_SUB, significand, 1)};
}

/* log(1 + f) = 2 atanh(s), with s = f / (2 + f). The series is arranged as a small correction to f.
 */
struct loop_value *math_wide_log(struct loop_builder *b, struct loop_value *x)
{
    if (!math_has_wide_vectors(b))
        return loop_library(b, "log", x, NULL);
    struct split_number parts = split(b, x);
    struct loop_value *f = parts.fraction;
    struct loop_value *s = loop_binary(b, LOOP_DIV, f, loop_with_float(b, LOOP_ADD, f, 2));
    struct loop_value *square = loop_binary(b, LOOP_MUL, s, s);
    struct loop_value *series =
        math_polynomial(b, square,
                        COEFFICIENTS(2. / 3, 2. / 5, 2. / 7, 2. / 9, 2. / 11, 2. / 13, 2. / 15,
                                     2. / 17, 2. / 19, 2. / 21));
    struct loop_value *half_square =
        loop_with_float(b, LOOP_MUL, loop_binary(b, LOOP_MUL, f, f), 0.5);
    struct loop_value *tail = loop_multiply_add(b, square, series, half_square);
    tail = loop_multiply_add(b, s, tail, loop_with_float(b, LOOP_MUL, parts.exponent, log_two_low));
    tail = loop_binary(b, LOOP_SUB, f, loop_binary(b, LOOP_SUB, half_square, tail));
    struct loop_value *result = math_scale_add(b, parts.exponent, log_two_high, tail);

    result = loop_select(b, loop_with_float(b, LOOP_LT, x, INFINITY), result, x);
    result = loop_select(b, loop_with_float(b, LOOP_LT, x, 0), loop_float(b, x->type, NAN), result);
    return loop_select(b, loop_with_float(b, LOOP_EQ, x, 0), loop_float(b, x->type, -INFINITY),
                       result);
}

/* Below this, rounding cannot carry a quotient of two float32 up to a whole number, and the product
 * of its whole part and the divisor is exact. */
static const double largest_exact_quotient = 0x1p28;

struct loop_value *math_remainder(struct loop_builder *b, struct loop_value *x,
                                  struct loop_value *y)
{
    if (!math_has_wide_vectors(b))
        return loop_library(b, "fmodf", x, y);
    struct loop_value *dividend = loop_convert(b, loop_unary(b, LOOP_ABS, x), DTYPE_F64);
    struct loop_value *divisor = loop_convert(b, loop_unary(b, LOOP_ABS, y), DTYPE_F64);
    struct loop_value *quotient = loop_binary(b, LOOP_DIV, dividend, divisor);
    struct loop_value *taken = loop_binary(b, LOOP_MUL, math_floor(b, quotient), divisor);
    struct loop_value *rest = loop_convert(b, loop_binary(b, LOOP_SUB, dividend, taken), DTYPE_F32);
    struct loop_value *is_exact = loop_with_float(b, LOOP_LT, quotient, largest_exact_quotient);
    is_exact = loop_binary(b, LOOP_AND, is_exact, loop_with_float(b, LOOP_LT, divisor, INFINITY));
    return math_or_library(b, is_exact, math_flip_sign(b, rest, x), "fmodf", x, y);
}
