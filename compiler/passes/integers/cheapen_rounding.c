/* A quantization in float32 rounds, adds a zero point, and converts with saturation and a test for
 * NaN. Where its value is made of scaled integers, there is no NaN, and one addition can both round
 * and convert. The results are the same. */
#include "hlo/evaluate.h"
#include "hlo/rewrite.h"
#include "passes/integers/channel_numbers.h"
#include "passes/integers/float_quantizations.h"
#include "passes/match.h"
#include "passes/passes.h"
#include "target/fixed_point_units.h"

#include <float.h>
#include <math.h>

enum {
    MOST_DEPTH = 12,           /* enough for a sum of tensors that skip_codes left as floats */
    MOST_ZERO_POINT = 1 << 16, /* so that the clamped value is small beside the rounder */
    /* 1.5 * 2^23, whose last place is 1. A sum with it is rounded to even, into its low bits. */
    ROUNDER = 0xC00000,
    ROUNDER_BITS = 0x4B400000,
};

/* A bound on the elements' magnitudes, which is infinite if one may be NaN. */
static double largest(struct hlo_node *x, int depth)
{
    if (x->is_known)
        return magnitudes_of(x).most;
    if (x->op == HLO_CONVERT && dtype_is(x->operands[0]->type, TYPES_INTEGER))
        return ldexp(1, 8 * dtype_bytes(x->operands[0]->type));
    bool is_unary = x->op == HLO_RESHAPE || x->op == HLO_TRANSPOSE || x->op == HLO_ROUND;
    if (depth == 0 ||
        !(is_unary || x->op == HLO_MUL || x->op == HLO_ADD || x->op == HLO_MAX || x->op == HLO_MIN))
        return INFINITY;
    double first = largest(x->operands[0], depth - 1);
    if (isinf(first))
        return INFINITY;
    double second = is_unary ? 1 : largest(x->operands[1], depth - 1);
    double bound = x->op == HLO_MUL ? first * second : first + second;
    return bound < FLT_MAX / 2 ? bound : INFINITY;
}

/* Takes a sum with one number apart. Any other node is itself plus zero. */
static struct hlo_node *without_addend(struct hlo_node *x, double *addend)
{
    const struct literal *number = x->op == HLO_ADD ? uniform_value(x->operands[1]) : NULL;
    *addend = number ? literal_float(number, 0) : 0;
    return number ? x->operands[0] : x;
}

/* What a quantization rounds, clamped so that its result needs no saturation. NULL if the node is
 * no quantization, or may meet a NaN. */
static struct hlo_node *clamped_steps(const struct hlo_node *node, double *zero_point)
{
    if (node->op != HLO_CONVERT || node->is_known || !dtype_is(node->type, TYPES_INTEGER) ||
        dtype_bytes(node->type) > 2 || node->operands[0]->type != DTYPE_F32)
        return NULL;
    struct hlo_node *x = without_addend(node->operands[0], zero_point);
    if (x->op != HLO_ROUND || *zero_point != floor(*zero_point) ||
        fabs(*zero_point) > MOST_ZERO_POINT || !isfinite(largest(x->operands[0], MOST_DEPTH)))
        return NULL;
    x = hlo_with(x->graph, HLO_MAX, x->operands[0], (double)dtype_lowest(node->type) - *zero_point);
    return hlo_with(x->graph, HLO_MIN, x, (double)dtype_highest(node->type) - *zero_point);
}

/* A term that is quantized only to be dequantized, with no integers between. Otherwise NULL. */
static struct hlo_node *term_in_floats(const struct hlo_node *term)
{
    if (!is_sole(term, HLO_MUL) || !is_sole(term->operands[0], HLO_CONVERT))
        return NULL;
    double offset = 0, zero_point = 0;
    struct hlo_node *codes = term->operands[0]->operands[0];
    if (codes->user_count > 1)
        return NULL;
    if (codes->type == DTYPE_S32) {
        codes = without_addend(codes, &offset);
        if (!is_sole(codes, HLO_CONVERT) || fabs(offset) > MOST_ZERO_POINT)
            return NULL;
        codes = codes->operands[0];
    }
    struct hlo_node *steps = is_sole(codes, HLO_CONVERT) ? clamped_steps(codes, &zero_point) : NULL;
    if (!steps)
        return NULL;
    /* Even a sum with 0 is needed, since it turns -0 into 0. */
    struct hlo_graph *graph = term->graph;
    steps = hlo_with(graph, HLO_ADD, hlo_unary(graph, HLO_ROUND, steps), zero_point + offset);
    return hlo_mul(graph, steps, term->operands[1]);
}

/* Only in a sum of two tensors. Arithmetic on one keeps its codes, and may become a table. */
static struct hlo_node *skip_codes(struct hlo_node *node, void *context)
{
    (void)context;
    if (node->op != HLO_ADD || node->type != DTYPE_F32 || node->operands[0]->is_known ||
        node->operands[1]->is_known)
        return NULL;
    struct hlo_node *first = term_in_floats(node->operands[0]);
    struct hlo_node *second = term_in_floats(node->operands[1]);
    if (!first && !second)
        return NULL;
    return hlo_add(node->graph, first ? first : node->operands[0],
                   second ? second : node->operands[1]);
}

static struct hlo_node *round_by_adding(struct hlo_node *node, void *context)
{
    (void)context;
    double zero_point = 0;
    struct hlo_node *steps = clamped_steps(node, &zero_point);
    if (!steps)
        return NULL;
    struct hlo_graph *graph = node->graph;
    struct hlo_node *bits = hlo_bitcast(graph, hlo_with(graph, HLO_ADD, steps, ROUNDER), DTYPE_S32);
    return hlo_convert(graph, plus_number(bits, (int64_t)zero_point - ROUNDER_BITS), node->type);
}

void cheapen_rounding(struct hlo_module *module, const struct pass_options *options)
{
    if (memory_goal(options) == INT64_MAX)
        hlo_rewrite_module(module, skip_codes, NULL);
    if (converts_with_saturation(options->target))
        hlo_rewrite_module(module, clamp_after_converting, NULL);
    hlo_rewrite_module(module, round_by_adding, NULL);
}
