/* Conversions between real types. Those of 16-bit floats are integer operations where there is no
 * instruction, since LLVM would call helpers that not every C compiler's library has. */
#include "lower/emit/arithmetic.h"
#include "lower/emit/math.h"
#include "support/integer.h"
#include "target/fixed_point_units.h"

#include <assert.h>
#include <math.h>

enum {
    F32_INFINITY = 0x7f800000,
    F16_SIGN = 0x8000,
    F16_INFINITY = 0x7c00,
    F16_NAN = 0x7e00,
    F16_LEAST_NORMAL = 0x0400,
    F16_DROPPED_BITS = 13,
    F16_REBIAS = (F32_EXPONENT_BIAS - 15) << F32_FRACTION_BITS,
    BF16_NAN = 0x7fc0,
    HALF_WORD = 16,
};

enum dtype storage_type(enum dtype type)
{
    return type == DTYPE_F16 || type == DTYPE_BF16 ? DTYPE_U16 : type;
}

/* bits >> count, rounded to nearest, with ties to even. */
static struct loop_value *shift_rounding(struct loop_builder *b, struct loop_value *bits, int count)
{
    struct loop_value *is_odd =
        loop_with_int(b, LOOP_AND, loop_with_int(b, LOOP_SHR, bits, count), 1);
    bits = loop_with_int(b, LOOP_ADD, bits, (1 << (count - 1)) - 1);
    return loop_with_int(b, LOOP_SHR, loop_binary(b, LOOP_ADD, bits, is_odd), count);
}

static struct loop_value *from_bf16(struct loop_builder *b, struct loop_value *x)
{
    return loop_bitcast(b, loop_with_int(b, LOOP_SHL, loop_convert(b, x, DTYPE_U32), HALF_WORD),
                        DTYPE_F32);
}

static struct loop_value *to_bf16(struct loop_builder *b, struct loop_value *x)
{
    struct loop_value *bits = shift_rounding(b, loop_bitcast(b, x, DTYPE_U32), HALF_WORD);
    struct loop_value *nan = loop_int(b, bits->type, BF16_NAN);
    return loop_convert(b, loop_select(b, math_is_nan(b, x), nan, bits), DTYPE_U16);
}

struct loop_value *emit_flushing_bf16(struct loop_builder *b, struct loop_value *x)
{
    int lanes = x->type.lanes, width = most_sums_in_register(b->target->bf16_units);
    if (lanes == 1)
        return loop_extract(b, loop_to_bf16(b, loop_splat(b, x, width)), 0);
    struct loop_value *done = NULL;
    for (int first = 0; first < lanes; first += width) {
        int order[MAX_LANES], end = (int)min64(first + width, lanes);
        for (int lane = 0; lane < width; lane++)
            order[lane] = (int)min64(first + lane, lanes - 1);
        struct loop_value *part = loop_to_bf16(b, loop_shuffle(b, x, x, order, width));
        for (int lane = 0; lane < end; lane++)
            order[lane] = lane;
        done = loop_shuffle(b, done ? done : part, part, order, end);
    }
    return done;
}

static struct loop_value *from_f16(struct loop_builder *b, struct loop_value *x)
{
    if (b->target->widens_halves)
        return loop_from_half(b, x);
    x = loop_convert(b, x, DTYPE_S32);
    struct loop_value *size = loop_with_int(b, LOOP_AND, x, F16_SIGN - 1);
    struct loop_value *moved = loop_with_int(b, LOOP_SHL, size, F16_DROPPED_BITS);
    struct loop_value *normal = loop_with_int(b, LOOP_ADD, moved, F16_REBIAS);
    struct loop_value *special = loop_with_int(b, LOOP_OR, moved, F32_INFINITY);
    struct loop_value *subnormal =
        math_bits(b, loop_with_float(b, LOOP_MUL, loop_convert(b, size, DTYPE_F32), 0x1p-24));

    struct loop_value *bits =
        loop_select(b, loop_with_int(b, LOOP_LT, size, F16_INFINITY), normal, special);
    bits = loop_select(b, loop_with_int(b, LOOP_LT, size, F16_LEAST_NORMAL), subnormal, bits);
    struct loop_value *sign = loop_with_int(b, LOOP_SHL, x, HALF_WORD);
    return math_flip_sign(b, loop_bitcast(b, bits, DTYPE_F32), sign);
}

static struct loop_value *to_f16(struct loop_builder *b, struct loop_value *x)
{
    struct loop_value *size = math_at_most(b, loop_unary(b, LOOP_ABS, x), 0x1p16);
    struct loop_value *normal = shift_rounding(
        b, loop_with_int(b, LOOP_SUB, math_bits(b, size), F16_REBIAS), F16_DROPPED_BITS);
    /* An ulp of 1/2 is the least f16, so the sum's low bits count those. */
    struct loop_value *subnormal = math_bits(b, loop_with_float(b, LOOP_ADD, size, 0.5));

    struct loop_value *bits =
        loop_select(b, loop_with_float(b, LOOP_LT, size, 0x1p-14), subnormal, normal);
    struct loop_value *nan = loop_int(b, bits->type, F16_NAN);
    bits = loop_select(b, math_is_nan(b, x), nan, bits);
    struct loop_value *sign = loop_with_int(
        b, LOOP_AND, loop_with_int(b, LOOP_SHR, math_bits(b, x), HALF_WORD), F16_SIGN);
    return loop_convert(b, loop_binary(b, LOOP_OR, bits, sign), DTYPE_U16);
}

static struct loop_value *saturated(struct loop_builder *b, struct loop_value *x, enum dtype type)
{
    if (type == x->type.element)
        return x;
    struct loop_value *least = loop_int(b, x->type, dtype_lowest(type)),
                      *most = loop_int(b, x->type, (int64_t)dtype_highest(type));
    x = loop_select(b, loop_binary(b, LOOP_LT, x, least), least, x);
    return loop_convert(b, loop_select(b, loop_binary(b, LOOP_LT, most, x), most, x), type);
}

static struct loop_value *to_integer(struct loop_builder *b, struct loop_value *x, enum dtype type)
{
    if (x->type.element == DTYPE_F32 && converts_with_saturation(b->target) &&
        (type == DTYPE_S32 || dtype_bytes(type) < 4))
        return saturated(b, loop_to_integer(b, x, false), type);
    struct loop_value *zero = loop_float(b, x->type, 0);
    x = math_at_least(b, loop_select(b, math_is_nan(b, x), zero, x), (double)dtype_lowest(type));
    if (dtype_bytes(type) < 4) {
        x = math_at_most(b, x, (double)dtype_highest(type));
        return loop_convert(b, loop_convert(b, x, DTYPE_S32), type);
    }
    /* A float may not hold the highest integer, but it holds the next. */
    double beyond = ldexp(1, 8 * dtype_bytes(type) - dtype_is(type, TYPES_SIGNED));
    struct loop_value *result = loop_convert(b, x, type);
    struct loop_value *highest = loop_int(b, result->type, (int64_t)dtype_highest(type));
    return loop_select(b, loop_with_float(b, LOOP_LT, x, beyond), result, highest);
}

struct loop_value *emit_convert(struct loop_builder *b, struct loop_value *x, enum dtype from,
                                enum dtype to)
{
    if (from == to)
        return x;
    if (storage_type(from) != from) {
        assert(to == DTYPE_F32);
        return from == DTYPE_F16 ? from_f16(b, x) : from_bf16(b, x);
    }
    if (storage_type(to) != to) {
        assert(from == DTYPE_F32);
        return to == DTYPE_F16 ? to_f16(b, x) : to_bf16(b, x);
    }
    if (dtype_is(from, TYPES_FLOAT) && dtype_is(to, TYPES_INTEGER))
        return to_integer(b, x, to);
    return loop_convert(b, x, to);
}
