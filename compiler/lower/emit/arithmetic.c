/* Each elementwise op of HLO, as ops of the loop IR or as a function of math.h. */
#include "lower/emit/arithmetic.h"

#include "lower/emit/math.h"

#include <assert.h>
#include <math.h>

/* Ops that mean the same in both. The rest are LOOP_CONSTANT, which is zero. */
static const enum loop_op same_ops[HLO_OP_COUNT] = {
    [HLO_NEG] = LOOP_NEG, [HLO_SQRT] = LOOP_SQRT, [HLO_ADD] = LOOP_ADD, [HLO_SUB] = LOOP_SUB,
    [HLO_MUL] = LOOP_MUL, [HLO_AND] = LOOP_AND,   [HLO_OR] = LOOP_OR,   [HLO_XOR] = LOOP_XOR,
    [HLO_EQ] = LOOP_EQ,   [HLO_NE] = LOOP_NE,     [HLO_LT] = LOOP_LT,   [HLO_LE] = LOOP_LE,
};

/* For these on float64, the C library has a function with the op's own name. */
static struct loop_value *(*const float32_functions[HLO_OP_COUNT])(struct loop_builder *,
                                                                   struct loop_value *) = {
    [HLO_EXPM1] = math_expm1, [HLO_LOG1P] = math_log1p, [HLO_TANH] = math_tanh,
    [HLO_ERF] = math_erf,     [HLO_SIN] = math_sin,     [HLO_COS] = math_cos,
};

static struct loop_value *absolute(struct loop_builder *b, struct loop_value *x)
{
    if (dtype_is(x->type.element, TYPES_FLOAT))
        return loop_unary(b, LOOP_ABS, x);
    struct loop_value *negated = loop_unary(b, LOOP_NEG, x);
    return loop_select(b, loop_with_int(b, LOOP_LT, x, 0), negated, x);
}

static struct loop_value *logistic(struct loop_builder *b, struct loop_value *x)
{
    if (x->type.element == DTYPE_F32)
        return math_logistic(b, x);
    struct loop_value *one = loop_float(b, x->type, 1);
    struct loop_value *power = math_wide_exp(b, loop_unary(b, LOOP_NEG, x));
    return loop_binary(b, LOOP_DIV, one, loop_binary(b, LOOP_ADD, one, power));
}

static struct loop_value *emit_unary(struct loop_builder *b, enum hlo_op op, struct loop_value *x)
{
    switch (op) {
    case HLO_ABS:
        return absolute(b, x);
    case HLO_FLOOR:
        return math_floor(b, x);
    case HLO_CEIL:
        return math_ceil(b, x);
    case HLO_ROUND:
        return math_round(b, x);
    case HLO_EXP:
        return x->type.element == DTYPE_F32 ? math_exp(b, x) : math_wide_exp(b, x);
    case HLO_LOG:
        return x->type.element == DTYPE_F32 ? math_log(b, x) : math_wide_log(b, x);
    case HLO_LOGISTIC:
        return logistic(b, x);
    case HLO_NOT:
        return loop_with_int(b, LOOP_XOR, x, -1);
    default:
        if (same_ops[op])
            return loop_unary(b, same_ops[op], x);
        assert(float32_functions[op]);
        return x->type.element == DTYPE_F32 ? float32_functions[op](b, x)
                                            : loop_library(b, hlo_ops[op].name, x, NULL);
    }
}

/* The divisors that can trap, 0 and -1, give way to 1. For both, x / y is x * y and x rem y is 0.
 */
static struct loop_value *divide_integers(struct loop_builder *b, enum loop_op op,
                                          struct loop_value *x, struct loop_value *y)
{
    struct loop_value *can_trap = loop_with_int(b, LOOP_EQ, y, 0);
    if (dtype_is(y->type.element, TYPES_SIGNED))
        can_trap = loop_binary(b, LOOP_OR, can_trap, loop_with_int(b, LOOP_EQ, y, -1));
    struct loop_value *divisor = loop_select(b, can_trap, loop_int(b, y->type, 1), y);
    struct loop_value *result = loop_binary(b, op, x, divisor);
    return op == LOOP_REM ? result
                          : loop_select(b, can_trap, loop_binary(b, LOOP_MUL, x, y), result);
}

static bool may_be_nan(const struct loop_value *x)
{
    if (!dtype_is(x->type.element, TYPES_FLOAT))
        return false;
    if (x->op != LOOP_CONSTANT)
        return true;
    for (int64_t i = 0; i < x->literal->count; i++)
        if (isnan(literal_float(x->literal, i)))
            return true;
    return false;
}

static struct loop_value *extreme(struct loop_builder *b, enum hlo_op op, struct loop_value *x,
                                  struct loop_value *y)
{
    if (may_be_nan(y) && !may_be_nan(x))
        return extreme(b, op, y, x);
    /* This much keeps a NaN in x. */
    struct loop_value *takes_y =
        op == HLO_MAX ? loop_binary(b, LOOP_LT, x, y) : loop_binary(b, LOOP_LT, y, x);
    struct loop_value *result = loop_select(b, takes_y, y, x);
    if (!may_be_nan(y))
        return result;
    /* All ones is a NaN, so a vector unit needs only to OR the comparison in. */
    struct loop_value *bits = math_bits(b, result), *ones = loop_int(b, bits->type, -1);
    return loop_bitcast(b, loop_select(b, math_is_nan(b, y), ones, bits), x->type.element);
}

static struct loop_value *shift(struct loop_builder *b, enum loop_op op, struct loop_value *x,
                                struct loop_value *count)
{
    int width = 8 * dtype_bytes(x->type.element);
    return loop_binary(b, op, x, loop_with_int(b, LOOP_AND, count, width - 1));
}

struct loop_value *emit_binary(struct loop_builder *b, enum hlo_op op, struct loop_value *x,
                               struct loop_value *y)
{
    bool is_float = dtype_is(x->type.element, TYPES_FLOAT), is_f32 = x->type.element == DTYPE_F32;
    switch (op) {
    case HLO_DIV:
        return is_float ? loop_binary(b, LOOP_DIV, x, y) : divide_integers(b, LOOP_DIV, x, y);
    case HLO_REM:
        if (!is_float)
            return divide_integers(b, LOOP_REM, x, y);
        return is_f32 ? math_remainder(b, x, y) : loop_library(b, "fmod", x, y);
    case HLO_MAX:
    case HLO_MIN:
        return extreme(b, op, x, y);
    case HLO_POW:
        return is_f32 ? math_pow(b, x, y) : loop_library(b, "pow", x, y);
    case HLO_ATAN2:
        return is_f32 ? math_atan2(b, x, y) : loop_library(b, "atan2", x, y);
    case HLO_SHL:
        return shift(b, LOOP_SHL, x, y);
    case HLO_SHR:
        return shift(b, LOOP_SHR, x, y);
    case HLO_SHR_ROUND:
        return math_shr_round(b, x, loop_with_int(b, LOOP_AND, y, 31));
    case HLO_SHR_AWAY:
        return math_shr_away(b, x, loop_with_int(b, LOOP_AND, y, 31));
    case HLO_MUL_HIGH:
        return math_mul_high(b, x, y);
    case HLO_MUL_Q31:
        return math_mul_q31(b, x, y);
    default:
        assert(same_ops[op]);
        return loop_binary(b, same_ops[op], x, y);
    }
}

struct loop_value *emit_elementwise(struct loop_builder *b, enum hlo_op op,
                                    struct loop_value *const *operands)
{
    if (op == HLO_SELECT)
        return loop_select(b, operands[0], operands[1], operands[2]);
    return hlo_ops[op].operand_count == 1 ? emit_unary(b, op, operands[0])
                                          : emit_binary(b, op, operands[0], operands[1]);
}

struct loop_value *emit_both(struct loop_builder *b, struct loop_value *x, struct loop_value *y)
{
    if (x && y)
        return loop_binary(b, LOOP_AND, x, y);
    return x ? x : y;
}
