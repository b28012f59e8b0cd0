#include "quantize/dynamic.h"

#include "hlo/builder.h"
#include "passes/anchor.h"
#include "passes/tile_rules.h"
#include "quantize/conditioning.h"
#include "quantize/forms.h"
#include "quantize/quant_params.h"
#include "support/integer.h"

#include <float.h>

enum {
    DIGIT_BASE = 128, /* a wide code is two bytes, high * DIGIT_BASE + low */
    HIGHEST_WIDE_CODE = HIGHEST_CODE * DIGIT_BASE,
    LEAST_VOCABULARY = 8192, /* a product with so many columns is taken for the last projection */
};

bool suits_dynamic_ranges(const struct hlo_node *product)
{
    return !is_channelwise(product) && anchor_terms(product) <= MOST_PRODUCT_TERMS;
}

/* With bytes, the errors of a transformer's layers add up to change one answer in thirty. The
 * projection onto a vocabulary is much of the work and adds its error only once, so bytes do. */
static int64_t largest_input(const struct hlo_node *node, int64_t terms, bool is_conditioned)
{
    if (node->op != HLO_DOT || (is_conditioned && hlo_dim(node, -1) >= LEAST_VOCABULARY))
        return HIGHEST_CODE;
    return min64(HIGHEST_WIDE_CODE, INT32_MAX / (HIGHEST_WEIGHT * terms));
}

/* `whole` holds whole numbers, as floats that fit a signed integer as wide as `type`. */
static struct hlo_node *sums_as(enum dtype type, const struct hlo_node *node,
                                struct hlo_node *whole, const struct literal *weights)
{
    struct hlo_graph *graph = node->graph;
    int zero = stored_excess(type);
    struct hlo_node *codes = hlo_convert(graph, whole, DTYPE_S32);
    codes = hlo_convert(graph, zero ? hlo_with(graph, HLO_ADD, codes, zero) : codes, type);
    struct hlo_node *sums = product_like(node, DTYPE_S32, codes, weights, zero);
    if (zero == 0)
        return sums;
    return hlo_sub(graph, sums,
                   channel_constant(graph, DTYPE_S32, sums->dims,
                                    sums_of_constant(graph->module->arena, weights, zero)));
}

/* The two digits are rows of one dot, which thus reads its weights once. */
static struct hlo_node *sums_by_digits(enum dtype type, const struct hlo_node *node,
                                       struct hlo_node *whole, const struct literal *weights)
{
    struct hlo_graph *graph = node->graph;
    struct hlo_node *high =
        hlo_unary(graph, HLO_ROUND, hlo_with(graph, HLO_MUL, whole, 1.0 / DIGIT_BASE));
    struct hlo_node *low = hlo_sub(graph, whole, hlo_with(graph, HLO_MUL, high, DIGIT_BASE));
    struct hlo_node *sums =
        sums_as(type, node, hlo_concatenate(graph, NODES(high, low), -2), weights);
    int64_t rows = hlo_dim(whole, -2);
    high = hlo_with(graph, HLO_MUL, hlo_slice_axis(graph, sums, -2, 0, rows), DIGIT_BASE);
    return hlo_add(graph, high, hlo_slice_axis(graph, sums, -2, rows, rows));
}

/* The same numbers on any target, by the instruction that it has. */
static struct hlo_node *integer_sums(const struct hlo_node *node, struct hlo_node *whole,
                                     int64_t highest, const struct literal *weights,
                                     const struct target *target)
{
    enum dtype byte = product_storage(target);
    if (highest == HIGHEST_CODE)
        return sums_as(byte == DTYPE_NONE ? DTYPE_S8 : byte, node, whole, weights);
    return byte == DTYPE_NONE ? sums_as(DTYPE_S16, node, whole, weights)
                              : sums_by_digits(byte, node, whole, weights);
}

/* Each row of a dot, or each picture of a convolution, has its own scale and no zero point. */
static struct hlo_node *scaled_product(const struct hlo_node *node, struct hlo_node *x,
                                       struct rounding rounding, const struct target *target)
{
    struct hlo_graph *graph = node->graph;
    int64_t highest = largest_input(node, hlo_dim(x, -1), x != node->operands[0]);
    struct dims kept = dims_range(0, node->op == HLO_DOT ? hlo_rank(x) - 1 : 1);
    struct hlo_node *most = hlo_reduce(graph, HLO_MAX, hlo_unary(graph, HLO_ABS, x),
                                       dims_complement(kept, hlo_rank(x)));
    struct hlo_node *step =
        hlo_with(graph, HLO_MAX, hlo_with(graph, HLO_MUL, most, 1 / (double)highest), FLT_MIN);
    x = hlo_mul(graph, x, hlo_broadcast(graph, hlo_from(graph, HLO_DIV, 1, step), x->dims, kept));
    struct hlo_node *sums =
        integer_sums(node, hlo_unary(graph, HLO_ROUND, x), highest, rounding.weights, target);
    sums = hlo_mul(graph, hlo_convert(graph, sums, DTYPE_F32),
                   hlo_broadcast(graph, step, node->dims, kept));
    return hlo_mul(graph, sums, channel_constant(graph, DTYPE_F32, node->dims, rounding.steps));
}

struct hlo_node *dynamic_product(const struct hlo_node *node, const struct literal *weights,
                                 const struct target *target, struct map *shared)
{
    struct hlo_node *x = node->operands[0];
    if (!is_worth_conditioning(node, weights))
        return scaled_product(node, x, shared_rounding(node->graph->module->arena, shared, weights),
                              target);
    const struct conditioning *conditioning = shared_conditioning(shared, node, weights);
    struct hlo_node *result =
        scaled_product(node, conditioned_input(conditioning, x), conditioning->rounding, target);
    return conditioning->common ? hlo_add(node->graph, result, common_part(conditioning, node))
                                : result;
}
