/* The pieces that the math functions share, and rounding to an integer. */
#include "lower/emit/math.h"

struct loop_value *math_polynomial(struct loop_builder *b, struct loop_value *x,
                                   const double *coefficients, int count)
{
    struct loop_value *sum = loop_float(b, x->type, coefficients[count - 1]);
    for (int i = count - 2; i >= 0; i--)
        sum = loop_multiply_add(b, sum, x, loop_float(b, x->type, coefficients[i]));
    return sum;
}

struct loop_value *math_scale_add(struct loop_builder *b, struct loop_value *x, double factor,
                                  struct loop_value *y)
{
    return loop_multiply_add(b, x, loop_float(b, x->type, factor), y);
}

struct loop_value *math_at_least(struct loop_builder *b, struct loop_value *x, double bound)
{
    struct loop_value *least = loop_float(b, x->type, bound);
    return loop_select(b, loop_binary(b, LOOP_LT, x, least), least, x);
}

struct loop_value *math_at_most(struct loop_builder *b, struct loop_value *x, double bound)
{
    struct loop_value *most = loop_float(b, x->type, bound);
    return loop_select(b, loop_binary(b, LOOP_LT, most, x), most, x);
}

struct loop_value *math_clamp(struct loop_builder *b, struct loop_value *x, double low, double high)
{
    return math_at_most(b, math_at_least(b, x, low), high);
}

struct loop_value *math_is_nan(struct loop_builder *b, struct loop_value *x)
{
    return loop_binary(b, LOOP_NE, x, x);
}

struct loop_value *math_bits(struct loop_builder *b, struct loop_value *x)
{
    return loop_bitcast(b, x, dtype_of(TYPES_SIGNED, dtype_bytes(x->type.element)));
}

struct loop_value *math_flip_sign(struct loop_builder *b, struct loop_value *x,
                                  struct loop_value *sign)
{
    sign = math_bits(b, sign);
    sign = loop_with_int(b, LOOP_AND, sign, dtype_lowest(sign->type.element));
    return loop_bitcast(b, loop_binary(b, LOOP_XOR, math_bits(b, x), sign), x->type.element);
}

bool math_has_wide_vectors(const struct loop_builder *b)
{
    const struct target *target = b->target;
    return target->vector_bytes > 0 && target->float_bytes == 8 && !target->is_microcontroller;
}

struct loop_value *math_or_of_lanes(struct loop_builder *b, struct loop_value *x)
{
    while (x->type.lanes > 1) {
        int lanes = x->type.lanes, half = (lanes + 1) / 2;
        struct loop_value *low = loop_lane_range(b, x, 0, half);
        x = loop_binary(b, LOOP_OR, low, loop_lane_range(b, x, lanes - half, half));
    }
    return x;
}

struct loop_value *math_any_is_false(struct loop_builder *b, struct loop_value *condition)
{
    struct loop_value *failures =
        loop_convert(b, loop_with_int(b, LOOP_EQ, condition, false), DTYPE_S32);
    return loop_convert(b, math_or_of_lanes(b, failures), DTYPE_BOOL);
}

struct loop_value *math_or_library(struct loop_builder *b, struct loop_value *is_valid,
                                   struct loop_value *result, const char *name,
                                   struct loop_value *x, struct loop_value *y)
{
    struct loop_value *local = loop_local(b, result);
    loop_if(b, math_any_is_false(b, is_valid));
    loop_set(b, local, loop_select(b, is_valid, result, loop_library(b, name, x, y)));
    loop_end(b);
    return loop_get(b, local);
}

struct loop_value *math_round(struct loop_builder *b, struct loop_value *x)
{
    if (b->target->has_vector_rounding)
        return loop_unary(b, LOOP_ROUND, x);
    /* From here up, every float is an integer, so adding it rounds. */
    double whole = x->type.element == DTYPE_F32 ? 0x1p23 : 0x1p52;
    struct loop_value *size = loop_unary(b, LOOP_ABS, x);
    struct loop_value *rounded =
        loop_with_float(b, LOOP_SUB, loop_with_float(b, LOOP_ADD, size, whole), whole);
    rounded = math_flip_sign(b, rounded, x);
    return loop_select(b, loop_with_float(b, LOOP_LT, size, whole), rounded, x);
}

struct loop_value *math_floor(struct loop_builder *b, struct loop_value *x)
{
    if (b->target->has_vector_rounding)
        return loop_unary(b, LOOP_FLOOR, x);
    struct loop_value *nearest = math_round(b, x);
    struct loop_value *below = loop_with_float(b, LOOP_SUB, nearest, 1);
    return loop_select(b, loop_binary(b, LOOP_LT, x, nearest), below, nearest);
}

struct loop_value *math_ceil(struct loop_builder *b, struct loop_value *x)
{
    if (b->target->has_vector_rounding)
        return loop_unary(b, LOOP_CEIL, x);
    return loop_unary(b, LOOP_NEG, math_floor(b, loop_unary(b, LOOP_NEG, x)));
}
