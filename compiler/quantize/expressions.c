#include "quantize/expressions.h"

#include "compose/quantized/integer_pooling.h"
#include "hlo/builder.h"
#include "passes/anchor.h"
#include "quantize/gains.h"
#include "quantize/limits.h"
#include "quantize/weights.h"
#include "quantize/widths.h"
#include "support/integer.h"

#include <float.h>
#include <math.h>

struct affine express_product(const struct hlo_node *node, struct quantized_tensor input,
                              const double *means, struct map *shared)
{
    struct hlo_graph *graph = node->graph;
    const struct product *product = product_new(node, input, product_weights(node), means);
    if (unbroadcast(node->operands[1])->user_count == 1 && node->operands[1]->user_count == 1)
        return affine_of_product(product);

    /* Weights that several layers share cannot suit each one's multipliers. */
    struct rounding rounding = shared_rounding(graph->module->arena, shared, product->weights);
    if (input.grid.is_wide)
        return affine_of_long_product(product, rounding);
    struct product_sums sums = product_sums(product, rounding.weights, rounding.steps);
    double reach = 1;
    for (int64_t c = 0; c < channel_count(node); c++)
        reach = rounding.steps[c] > 0
                    ? fmax(reach, product->reach[c] / (rounding.steps[c] * input.grid.scale))
                    : reach;
    struct hlo_node *centred =
        hlo_sub(graph, sums.sums, channel_constant(graph, DTYPE_S32, node->dims, sums.zeros));
    struct affine result = affine_of_integers(centred, 0, (int64_t)ceil(reach), input.grid.scale);
    for (int64_t c = 0; c < result.channels; c++)
        affine_map_channel(&result, c, rounding.steps[c], sums.drift[c]);
    return result;
}

static double magnitude_of(struct bounds range)
{
    return fmax(fabs(range.least), fabs(range.most));
}

struct affine express_gained_product(const struct hlo_node *node, struct quantized_tensor input,
                                     const double *gains, const double *means)
{
    struct arena *arena = node->graph->module->arena;
    const struct literal *weights = product_weights(node);
    struct literal *scaled = literal_new(arena, DTYPE_F32, weights->dims);
    for (int64_t i = 0; i < weights->count; i++)
        literal_set_float(scaled, i, literal_float(weights, i) / gains[channel_of_weight(node, i)]);
    int64_t count = channel_count(input.node);
    double *scaled_means = means ? ARENA_ARRAY(arena, double, count) : NULL;
    for (int64_t c = 0; c < count && means; c++)
        scaled_means[c] = means[c] * gains[c];
    return affine_of_product(product_new(node, input, scaled, scaled_means));
}

struct affine express_product_of_parts(const struct hlo_node *node, struct hlo_node *input,
                                       const struct bounds *channels, const double *means,
                                       enum dtype type)
{
    struct hlo_graph *graph = node->graph;
    int64_t count = channel_count(input);
    double *gains = ARENA_ARRAY(graph->module->arena, double, count);
    struct bounds range = {0}, whole = {0};
    for (int64_t c = 0; c < count; c++)
        whole = bounds_of_either(whole, channels[c]);
    for (int64_t c = 0; c < count; c++) {
        /* A part that was zero in every sample may yet be as large as any. */
        double size = magnitude_of(magnitude_of(channels[c]) > 0 ? channels[c] : whole);
        gains[c] = (float)(1 / fmax(size, FLT_MIN));
        range = bounds_of_either(
            range, (struct bounds){channels[c].least * gains[c], channels[c].most * gains[c]});
    }
    input = hlo_mul(graph, input, channel_constant(graph, DTYPE_F32, input->dims, gains));
    struct quant_params grid = type == DTYPE_S16 ? wide_params_covering(with_headroom(range))
                                                 : quant_params_covering(range);
    return express_gained_product(node, quantize_floats(input, grid, type), gains, means);
}

static bool pools_pictures(const struct hlo_node *node)
{
    if (node->op != HLO_REDUCE_WINDOW || hlo_rank(node) < 3 || !is_channelwise(node))
        return false;
    struct window_axis batch = hlo_window_axis(node, 0);
    return batch.taps == 1 && batch.stride == 1 && batch.low == 0 && batch.high == 0 &&
           total_terms(node) <= MOST_CONVOLVED_TAPS;
}

struct affine express_total(const struct hlo_node *node, struct quantized_tensor input)
{
    struct hlo_graph *graph = node->graph;
    int64_t terms = total_terms(node), zero = terms * stored_zero(input), reach;
    input = fit_for_sum(input, terms, &reach);
    struct hlo_node *total;
    if (pools_pictures(node)) {
        total = pool_by_convolution(graph, input.node, node->attrs, stored_zero(input));
    } else if (node->op == HLO_REDUCE) {
        total = hlo_reduce(graph, HLO_ADD, hlo_convert(graph, input.node, DTYPE_S32),
                           node->attrs->axes);
    } else {
        total = hlo_reduce_window(graph, HLO_ADD, quantized_centred(input), node->attrs);
        zero = 0;
    }
    return input.grid.is_wide ? affine_of_long_integers(total, terms * reach, input.grid.scale)
                              : affine_of_integers(total, zero, terms * reach, input.grid.scale);
}

struct affine express_known(struct hlo_node *node, bool inverts)
{
    const struct literal *value = small_value(unbroadcast(node));
    struct bounds magnitudes = magnitudes_of(node);
    double step = (inverts ? 1 / magnitudes.least : magnitudes.most) / INT16_MAX;
    struct literal *rounded = literal_new(node->graph->module->arena, DTYPE_S16, value->dims);
    for (int64_t i = 0; i < value->count && step > 0; i++)
        literal_set_float(
            rounded, i,
            round((inverts ? 1 / literal_float(value, i) : literal_float(value, i)) / step));
    struct hlo_node *spread = hlo_broadcast(node->graph, hlo_constant(node->graph, rounded),
                                            node->dims, varying_axes(node));
    return affine_of_integers(spread, 0, INT16_MAX, step);
}

struct affine express_multiplication(const struct affine *a, const struct affine *b)
{
    struct hlo_node *left = term_centred(a->terms);
    struct hlo_node *product = hlo_mul(a->graph, left, term_centred(b->terms));
    int64_t reach = a->terms->reach * b->terms->reach;
    double factor = a->terms->factors[0] * b->terms->factors[0];
    bool is_wide = min64(a->terms->reach, b->terms->reach) > GRID_STEPS;
    return is_wide ? affine_of_long_integers(product, reach, factor)
                   : affine_of_integers(product, 0, reach, factor);
}
