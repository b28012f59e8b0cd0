/* The functions behind arithmetic.h, and the pieces that they share.
 *
 * docs/numerics.md states their errors, which tests/accuracy measures.
 * Coefficients are minimax fits of the relative error, and are listed from the lowest power. */
#ifndef TFCC_LOWER_EMIT_MATH_H
#define TFCC_LOWER_EMIT_MATH_H

#include "loop/builder.h"

/* A list of coefficients and its length, as two arguments. */
#define COEFFICIENTS(...) \
    (const double[]){__VA_ARGS__}, (int)COUNT_OF(((const double[]){__VA_ARGS__}))

/* Adding this to a float32 below 2^22 rounds it to an integer, which the low bits then hold. */
#define ROUNDING_BIAS 0x1.8p23

enum { F32_FRACTION_BITS = 23, F32_EXPONENT_BIAS = 127 };

/* Of float32. */
struct loop_value *math_exp(struct loop_builder *b, struct loop_value *x);
struct loop_value *math_expm1(struct loop_builder *b, struct loop_value *x);
struct loop_value *math_logistic(struct loop_builder *b, struct loop_value *x);
struct loop_value *math_tanh(struct loop_builder *b, struct loop_value *x);
struct loop_value *math_erf(struct loop_builder *b, struct loop_value *x);
struct loop_value *math_log(struct loop_builder *b, struct loop_value *x);
struct loop_value *math_log1p(struct loop_builder *b, struct loop_value *x);
struct loop_value *math_pow(struct loop_builder *b, struct loop_value *x, struct loop_value *y);
struct loop_value *math_sin(struct loop_builder *b, struct loop_value *x);
struct loop_value *math_cos(struct loop_builder *b, struct loop_value *x);
struct loop_value *math_atan2(struct loop_builder *b, struct loop_value *y, struct loop_value *x);

/* Of float32 and float64, as are the pieces below. */
struct loop_value *math_round(struct loop_builder *b, struct loop_value *x);
struct loop_value *math_floor(struct loop_builder *b, struct loop_value *x);
struct loop_value *math_ceil(struct loop_builder *b, struct loop_value *x);

struct loop_value *math_polynomial(struct loop_builder *b, struct loop_value *x,
                                   const double *coefficients, int count);
/* x * factor + y */
struct loop_value *math_scale_add(struct loop_builder *b, struct loop_value *x, double factor,
                                  struct loop_value *y);

/* These keep a NaN, and are one instruction on x86. */
struct loop_value *math_at_least(struct loop_builder *b, struct loop_value *x, double bound);
struct loop_value *math_at_most(struct loop_builder *b, struct loop_value *x, double bound);
struct loop_value *math_clamp(struct loop_builder *b, struct loop_value *x, double low,
                              double high);

struct loop_value *math_is_nan(struct loop_builder *b, struct loop_value *x);
/* The signed integer with x's bits. */
struct loop_value *math_bits(struct loop_builder *b, struct loop_value *x);
/* x, negated where `sign`, a float or an integer of x's size, has its top bit set. */
struct loop_value *math_flip_sign(struct loop_builder *b, struct loop_value *x,
                                  struct loop_value *sign);

/* Of s32: the HLO ops of these names. A count is less than 32. */
struct loop_value *math_shr_round(struct loop_builder *b, struct loop_value *x,
                                  struct loop_value *count);
struct loop_value *math_shr_away(struct loop_builder *b, struct loop_value *x,
                                 struct loop_value *count);
struct loop_value *math_mul_high(struct loop_builder *b, struct loop_value *x,
                                 struct loop_value *y);
struct loop_value *math_mul_q31(struct loop_builder *b, struct loop_value *x, struct loop_value *y);

/* Whether float64 arithmetic on vectors beats a call to the C library for each lane. */
bool math_has_wide_vectors(const struct loop_builder *b);

/* These use it where it does: two functions of float64, and the remainder of float32. */
struct loop_value *math_wide_exp(struct loop_builder *b, struct loop_value *x);
struct loop_value *math_wide_log(struct loop_builder *b, struct loop_value *x);
struct loop_value *math_remainder(struct loop_builder *b, struct loop_value *x,
                                  struct loop_value *y);

struct loop_value *math_any_is_false(struct loop_builder *b, struct loop_value *condition);

/* Of integers: a scalar with every bit that some lane has. */
struct loop_value *math_or_of_lanes(struct loop_builder *b, struct loop_value *x);

/* `result` where `is_valid`, and elsewhere the C library's name(x) or name(x, y), which is called
 * only if some lane needs it. */
struct loop_value *math_or_library(struct loop_builder *b, struct loop_value *is_valid,
                                   struct loop_value *result, const char *name,
                                   struct loop_value *x, struct loop_value *y);

#endif
