/* Comparing a float takes four instructions on a Cortex-M, and clamping an integer takes one. The
 * results are the same, since a conversion saturates and makes a NaN 0. */
#include "passes/integers/float_quantizations.h"

#include "hlo/builder.h"
#include "passes/match.h"

#include <math.h>

enum {
    MOST_CODE = 1 << 17,  /* of any bound or zero point */
    WIDE_LIMIT = 1 << 19, /* beyond their sums, and far from overflow */
    BELOW_HALF_BITS = 0x3EFFFFFF,
};

static const double below_half = 0.5 - 0x1p-25;

static bool is_with(struct hlo_node *x, enum hlo_op op, double number)
{
    return x->op == op && is_uniform(x->operands[1], number);
}

/* Steps from x op number to x, if that is a whole number like a code. Otherwise gives `absent`. */
static double peel(struct hlo_node **x, enum hlo_op op, double absent)
{
    const struct literal *known = (*x)->op == op ? uniform_value((*x)->operands[1]) : NULL;
    double number = known ? literal_float(known, 0) : NAN;
    if (number != floor(number) || fabs(number) > MOST_CODE)
        return absent;
    *x = (*x)->operands[0];
    return number;
}

static struct hlo_node *clamped(struct hlo_node *x, double least, double most)
{
    return hlo_with(x->graph, HLO_MIN, hlo_with(x->graph, HLO_MAX, x, least), most);
}

static struct hlo_node *clamped_sum(struct hlo_node *x, double addend, double least, double most)
{
    if (addend != 0)
        x = hlo_with(x->graph, HLO_ADD, clamped(x, -WIDE_LIMIT, WIDE_LIMIT - 1), addend);
    return clamped(x, least, most);
}

/* x, if the node is x < 0 ? ceil(x - below_half) : floor(x + below_half). */
static struct hlo_node *rounded_away(struct hlo_node *node)
{
    if (node->op != HLO_SELECT || !is_with(node->operands[0], HLO_LT, 0) ||
        node->operands[1]->op != HLO_CEIL || node->operands[2]->op != HLO_FLOOR)
        return NULL;
    struct hlo_node *x = node->operands[0]->operands[0], *down = node->operands[1]->operands[0],
                    *up = node->operands[2]->operands[0];
    return is_with(down, HLO_ADD, -below_half) && down->operands[0] == x &&
                   is_with(up, HLO_ADD, below_half) && up->operands[0] == x
               ? x
               : NULL;
}

/* What becomes that when it is cut toward zero. */
static struct hlo_node *plus_signed_half(struct hlo_node *x)
{
    struct hlo_graph *graph = x->graph;
    struct hlo_node *sign = hlo_with(graph, HLO_AND, hlo_bitcast(graph, x, DTYPE_S32), INT32_MIN);
    return hlo_add(graph, x,
                   hlo_bitcast(graph, hlo_with(graph, HLO_OR, sign, BELOW_HALF_BITS), DTYPE_F32));
}

/* s32(round(min(max(x, least), most))) + zero_point, as --quantize writes it. */
static struct hlo_node *from_clamped_floats(struct hlo_node *codes)
{
    double zero_point = peel(&codes, HLO_ADD, 0);
    if (codes->op != HLO_CONVERT || codes->operands[0]->op != HLO_ROUND ||
        codes->operands[0]->type != DTYPE_F32)
        return NULL;
    struct hlo_node *x = codes->operands[0]->operands[0];
    double most = peel(&x, HLO_MIN, NAN), least = peel(&x, HLO_MAX, NAN);
    if (!(least <= 0 && most >= 0))
        return NULL;
    x = hlo_convert(x->graph, hlo_unary(x->graph, HLO_ROUND, x), DTYPE_S32);
    return clamped_sum(x, zero_point, least + zero_point, most + zero_point);
}

/* round(x) + zero_point, as a quantized file has it, where a NaN does not become the zero point. */
static struct hlo_node *from_rounded_floats(struct hlo_node *steps, enum dtype type)
{
    struct hlo_graph *graph = steps->graph;
    double zero_point = peel(&steps, HLO_ADD, 0);
    struct hlo_node *x = steps->op == HLO_ROUND ? steps->operands[0] : rounded_away(steps);
    if (!x)
        return NULL;
    struct hlo_node *codes =
        hlo_convert(graph, steps->op == HLO_ROUND ? steps : plus_signed_half(x), DTYPE_S32);
    codes = clamped_sum(codes, zero_point, (double)dtype_lowest(type), (double)dtype_highest(type));
    if (zero_point == 0)
        return codes;
    return hlo_select(graph, hlo_binary(graph, HLO_EQ, x, x), codes,
                      hlo_filled(graph, DTYPE_S32, x->dims, 0));
}

struct hlo_node *clamp_after_converting(struct hlo_node *node, void *context)
{
    (void)context;
    if (node->op != HLO_CONVERT || node->is_known || !dtype_is(node->type, TYPES_INTEGER) ||
        dtype_bytes(node->type) > 2)
        return NULL;
    struct hlo_node *x = node->operands[0];
    struct hlo_node *codes = x->type == DTYPE_S32 ? from_clamped_floats(x) : NULL;
    if (x->type == DTYPE_F32)
        codes = from_rounded_floats(x, node->type);
    return codes ? hlo_convert(node->graph, codes, node->type) : NULL;
}
