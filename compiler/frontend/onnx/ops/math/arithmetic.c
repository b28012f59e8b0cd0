/* Elementwise arithmetic, comparisons and logic. */
#include "compose/math/arithmetic.h"
#include "compose/array/indexing.h"
#include "compose/elementwise.h"
#include "compose/formula.h"
#include "compose/math/trigonometry.h"
#include "frontend/import/op_operands.h"
#include "frontend/onnx/ops/numeric.h"
#include "sizes/value_range.h"

#include <float.h>
#include <math.h>

/* Before opset 7, the second operand broadcasts only on request, and may start at any axis. */
static struct hlo_node *second_operand(struct op *op)
{
    struct hlo_node *b = op_input(op, 1);
    if (op_version(op) >= 7 || !onnx_flag(op, "broadcast", false) || !attr_present(op, "axis"))
        return b;
    int rank = hlo_rank(op_input(op, 0));
    return tensor_extend_rank(op->graph, b, rank - op_axis(op, attr_int(op, "axis"), rank));
}

static struct hlo_node *lower_unary(struct op *op)
{
    return hlo_unary(op->graph, op->row->variant, op_input(op, 0));
}

static struct hlo_node *lower_binary(struct op *op)
{
    return hlo_binary(op->graph, op->row->variant, op_input(op, 0), second_operand(op));
}

static struct hlo_node *lower_swapped(struct op *op)
{
    return hlo_binary(op->graph, op->row->variant, second_operand(op), op_input(op, 0));
}

static struct hlo_node *lower_trigonometric(struct op *op)
{
    return onnx_narrowed(op, tensor_trig(op->graph, op->row->variant, onnx_wide_input(op, 0)));
}

static struct hlo_node *lower_erf(struct op *op)
{
    struct hlo_node *x = op_input(op, 0);
    if (dtype_is(x->type, TYPES_INTEGER))
        x = hlo_convert(op->graph, x, DTYPE_F64);
    return onnx_narrowed(op, hlo_unary(op->graph, HLO_ERF, x));
}

static struct hlo_node *lower_reciprocal(struct op *op)
{
    return hlo_from(op->graph, HLO_DIV, 1, op_input(op, 0));
}

static struct hlo_node *lower_sign(struct op *op)
{
    return tensor_sign(op->graph, op_input(op, 0));
}

static struct hlo_node *lower_is_nan(struct op *op)
{
    return tensor_is_nan(op->graph, op_input(op, 0));
}

static struct hlo_node *lower_is_inf(struct op *op)
{
    struct hlo_node *x = op_input(op, 0);
    bool negative = onnx_flag(op, "detect_negative", true);
    bool positive = onnx_flag(op, "detect_positive", true);
    if (negative != positive)
        return hlo_with(op->graph, HLO_EQ, x, positive ? INFINITY : -INFINITY);
    return positive ? tensor_is_inf(op->graph, x) : hlo_filled(op->graph, DTYPE_BOOL, x->dims, 0);
}

static struct hlo_node *lower_div(struct op *op)
{
    struct hlo_node *a = op_input(op, 0), *b = second_operand(op);
    check_divisor(op->graph, a, b);
    return hlo_div(op->graph, a, b);
}

static struct hlo_node *lower_mod(struct op *op)
{
    struct hlo_node *a = op_input(op, 0), *b = op_input(op, 1);
    check_divisor(op->graph, a, b);
    return onnx_flag(op, "fmod", false) ? hlo_binary(op->graph, HLO_REM, a, b)
                                        : tensor_floor_mod(op->graph, a, b);
}

/* Whether a float32 holds each of those integers exactly. */
static bool fits_float(struct hlo_node *integers)
{
    struct interval range = value_interval(integers);
    return fmax(-range.least, range.most) <= 1 << FLT_MANT_DIG;
}

/* The exponent may have any type. As a float, a large odd one would become even. */
static struct hlo_node *lower_pow(struct op *op)
{
    struct hlo_graph *graph = op->graph;
    struct hlo_node *base = onnx_wide_input(op, 0), *exponent = second_operand(op);
    bool is_whole = dtype_is(exponent->type, TYPES_INTEGER);
    if (dtype_is(base->type, TYPES_INTEGER) && exponent->type != base->type)
        base = hlo_convert(graph, base, is_whole ? DTYPE_S64 : DTYPE_F64);
    struct hlo_node *power = tensor_pow(graph, base, hlo_convert(graph, exponent, base->type));
    if (is_whole && dtype_is(base->type, TYPES_FLOAT) && !fits_float(exponent))
        power = hlo_select(graph, FORMULA(graph, "(exponent & 1) == 1", exponent),
                           tensor_copy_sign(graph, power, base), power);
    return onnx_narrowed(op, power);
}

static struct hlo_node *lower_bit_shift(struct op *op)
{
    struct hlo_node *x = op_input(op, 0), *count = op_input(op, 1);
    enum hlo_op shift = attr_choice(op, "direction", "LEFT RIGHT", NULL) ? HLO_SHR : HLO_SHL;
    return tensor_mask(op->graph, hlo_with(op->graph, HLO_LT, count, 8 * dtype_bytes(x->type)),
                       hlo_binary(op->graph, shift, x, count), 0);
}

static struct hlo_node *join_inputs(struct op *op, enum hlo_op combiner)
{
    struct hlo_node *result = onnx_wide_input(op, 0);
    for (int i = 1; i < op->input_count; i++)
        result = hlo_binary(op->graph, combiner, result, onnx_wide_input(op, i));
    return result;
}

static struct hlo_node *lower_variadic(struct op *op)
{
    return onnx_narrowed(op, join_inputs(op, op->row->variant));
}

static struct hlo_node *lower_mean(struct op *op)
{
    return onnx_narrowed(op,
                         hlo_with(op->graph, HLO_DIV, join_inputs(op, HLO_ADD), op->input_count));
}

/* The limits are attributes before opset 11, and inputs from then on. */
static struct hlo_node *limited(struct op *op, struct hlo_node *x, enum hlo_op limiter,
                                const char *name, int index)
{
    if (op_version(op) < 11 && attr_present(op, name))
        return hlo_with(op->graph, limiter, x, attr_float(op, name));
    return op_has_input(op, index) ? hlo_binary(op->graph, limiter, x, op_scalar(op, index, name))
                                   : x;
}

static struct hlo_node *lower_clip(struct op *op)
{
    return limited(op, limited(op, op_input(op, 0), HLO_MAX, "min", 1), HLO_MIN, "max", 2);
}

#define ROW(name, lower, inputs, types, variant) \
    {name, lower, inputs, types, variant, .takes_sizes = true}

static const struct op_row rows[] = {
    ROW("Abs", lower_unary, 1, TYPES_REAL, HLO_ABS),
    ROW("Neg", lower_unary, 1, TYPES_REAL, HLO_NEG),
    ROW("Floor", lower_unary, 1, TYPES_FLOAT, HLO_FLOOR),
    ROW("Ceil", lower_unary, 1, TYPES_FLOAT, HLO_CEIL),
    ROW("Round", lower_unary, 1, TYPES_FLOAT, HLO_ROUND),
    ROW("Sqrt", lower_unary, 1, TYPES_FLOAT, HLO_SQRT),
    ROW("Exp", lower_unary, 1, TYPES_FLOAT, HLO_EXP),
    ROW("Log", lower_unary, 1, TYPES_FLOAT, HLO_LOG),
    ROW("Sin", lower_unary, 1, TYPES_FLOAT, HLO_SIN),
    ROW("Cos", lower_unary, 1, TYPES_FLOAT, HLO_COS),
    ROW("Tan", lower_trigonometric, 1, TYPES_FLOAT, TRIG_TAN),
    ROW("Asin", lower_trigonometric, 1, TYPES_FLOAT, TRIG_ASIN),
    ROW("Acos", lower_trigonometric, 1, TYPES_FLOAT, TRIG_ACOS),
    ROW("Atan", lower_trigonometric, 1, TYPES_FLOAT, TRIG_ATAN),
    ROW("Sinh", lower_trigonometric, 1, TYPES_FLOAT, TRIG_SINH),
    ROW("Cosh", lower_trigonometric, 1, TYPES_FLOAT, TRIG_COSH),
    ROW("Asinh", lower_trigonometric, 1, TYPES_FLOAT, TRIG_ASINH),
    ROW("Acosh", lower_trigonometric, 1, TYPES_FLOAT, TRIG_ACOSH),
    ROW("Atanh", lower_trigonometric, 1, TYPES_FLOAT, TRIG_ATANH),
    ROW("Erf", lower_erf, 1, TYPES_REAL, 0),
    ROW("Reciprocal", lower_reciprocal, 1, TYPES_FLOAT, 0),
    ROW("Sign", lower_sign, 1, TYPES_REAL, 0),
    ROW("IsNaN", lower_is_nan, 1, TYPES_FLOAT, 0),
    ROW("IsInf", lower_is_inf, 1, TYPES_FLOAT, 0),

    ROW("Add", lower_binary, 2, TYPES_REAL, HLO_ADD),
    ROW("Sub", lower_binary, 2, TYPES_REAL, HLO_SUB),
    ROW("Mul", lower_binary, 2, TYPES_REAL, HLO_MUL),
    ROW("Div", lower_div, 2, TYPES_REAL, 0),
    ROW("Mod", lower_mod, 2, TYPES_REAL, 0),
    {"Pow", lower_pow, 2, TYPES_REAL, .takes_sizes = true,
     .limits = "A negative integer power of an integer stops the run."},
    ROW("Sum", lower_variadic, OP_ANY_INPUTS, TYPES_REAL, HLO_ADD),
    ROW("Max", lower_variadic, OP_ANY_INPUTS, TYPES_REAL, HLO_MAX),
    ROW("Min", lower_variadic, OP_ANY_INPUTS, TYPES_REAL, HLO_MIN),
    ROW("Mean", lower_mean, OP_ANY_INPUTS, TYPES_FLOAT, 0),
    {"Clip", lower_clip, 3, TYPES_REAL, .takes_sizes = true, .optional_inputs = OPTIONAL_FROM(1)},

    ROW("Equal", lower_binary, 2, TYPES_ORDERED, HLO_EQ),
    ROW("Less", lower_binary, 2, TYPES_REAL, HLO_LT),
    ROW("LessOrEqual", lower_binary, 2, TYPES_REAL, HLO_LE),
    ROW("Greater", lower_swapped, 2, TYPES_REAL, HLO_LT),
    ROW("GreaterOrEqual", lower_swapped, 2, TYPES_REAL, HLO_LE),
    ROW("Not", lower_unary, 1, TYPES_BOOL, HLO_NOT),
    ROW("And", lower_binary, 2, TYPES_BOOL, HLO_AND),
    ROW("Or", lower_binary, 2, TYPES_BOOL, HLO_OR),
    ROW("Xor", lower_binary, 2, TYPES_BOOL, HLO_XOR),
    ROW("BitwiseNot", lower_unary, 1, TYPES_INTEGER, HLO_NOT),
    ROW("BitwiseAnd", lower_binary, 2, TYPES_INTEGER, HLO_AND),
    ROW("BitwiseOr", lower_binary, 2, TYPES_INTEGER, HLO_OR),
    ROW("BitwiseXor", lower_binary, 2, TYPES_INTEGER, HLO_XOR),
    ROW("BitShift", lower_bit_shift, 2, TYPES_UNSIGNED, 0),
};

ONNX_FAMILY(arithmetic, "Arithmetic, comparisons and logic", rows);
