#include "quantize/product.h"

#include "passes/anchor.h"
#include "quantize/weights.h"
#include "support/integer.h"

#include <math.h>

static double *find_reach(const struct product *product)
{
    struct arena *arena = product->node->graph->module->arena;
    const struct literal *weights = product->weights;
    int64_t columns = hlo_dim(product->node, -1), terms = weights->count / columns;
    double *above = ARENA_ARRAY(arena, double, columns),
           *below = ARENA_ARRAY(arena, double, columns);
    for (const float *row = weights->data, *end = row + weights->count; row < end; row += columns)
        for (int64_t c = 0; c < columns; c++) {
            above[c] += row[c] > 0 ? row[c] : 0;
            below[c] -= row[c] < 0 ? row[c] : 0;
        }
    double up = dequantize_number(product->input.grid, highest_code(product->input.grid)),
           down = -dequantize_number(product->input.grid, lowest_code(product->input.grid));
    for (int64_t c = 0; c < columns; c++)
        above[c] = fmax(above[c] * up + below[c] * down, above[c] * down + below[c] * up) +
                   (double)terms * product->finest_steps[c] * (up + down);
    return above;
}

/* Small pairs cost a layer about a decibel, and let x86 without VNNI multiply bytes as they are.
 * No value may depend on the target, so they are for layers that are too large for most firmware.
 */
static bool wants_small_pairs(const struct hlo_node *node, struct quantized_tensor input)
{
    enum { LEAST_SIDE = 256, LEAST_PICTURE_PRODUCTS = 1 << 22 };
    int64_t terms = hlo_dim(node->operands[1], -2);
    if (input.grid.is_wide || terms % 2 != 0)
        return false;
    if (node->op == HLO_DOT)
        return terms >= LEAST_SIDE && hlo_dim(node, -1) >= LEAST_SIDE;
    /* A filter with several taps has Winograd's method instead. */
    return anchor_terms(node) == terms &&
           terms * dims_product(dims_slice(node->dims, 1, hlo_rank(node))) >=
               LEAST_PICTURE_PRODUCTS;
}

struct product *product_new(const struct hlo_node *node, struct quantized_tensor input,
                            const struct literal *weights, const double *means)
{
    struct arena *arena = node->graph->module->arena;
    struct product *product = ARENA_NEW(arena, struct product);
    *product = (struct product){node, input, weights, .means = means};
    product->finest_steps = wants_small_pairs(node, input) ? finest_steps_for_pairs(arena, weights)
                                                           : finest_steps(arena, weights);
    product->reach = find_reach(product);
    return product;
}

/* The share of a convolution's positions at which that tap meets the input and not its padding. */
static double share_inside(const struct hlo_node *node, int64_t tap)
{
    double share = 1;
    for (int axis = hlo_rank(node) - 2; node->op == HLO_CONVOLUTION && axis > 0; axis--) {
        struct window_axis window = hlo_window_axis(node, axis);
        int64_t start = tap % window.taps * window.dilation - window.low,
                positions = node->dims.at[axis];
        int64_t first = max64(ceil_div(-start, window.stride), 0);
        int64_t end = min64(
            ceil_div(dilated_size(window.input, window.input_dilation) - start, window.stride),
            positions);
        share *= (double)max64(end - first, 0) / (double)(positions * window.input_dilation);
        tap /= window.taps;
    }
    return share;
}

static void add_drift(const struct product *product, const int8_t *rounded, const double *steps,
                      double *drift)
{
    const struct hlo_node *node = product->node;
    const float *weights = product->weights->data;
    int64_t columns = hlo_dim(node, -1), depth = hlo_dim(node->operands[1], -2);
    int64_t groups = max64(node->attrs->groups, 1), width = columns / groups;
    double least = dequantize_number(product->input.grid, lowest_code(product->input.grid)),
           most = dequantize_number(product->input.grid, highest_code(product->input.grid));
    for (int64_t term = 0; term < product->weights->count / columns; term++) {
        double share = share_inside(node, term / depth);
        for (int64_t group = 0; group < groups; group++) {
            double mean =
                share * fmin(fmax(product->means[group * depth + term % depth], least), most);
            for (int64_t c = group * width; c < (group + 1) * width; c++)
                drift[c] +=
                    mean * (weights[term * columns + c] - rounded[term * columns + c] * steps[c]);
        }
    }
}

struct product_sums product_sums(const struct product *product, const struct literal *rounded,
                                 const double *steps)
{
    struct arena *arena = product->node->graph->module->arena;
    int64_t columns = hlo_dim(product->node, -1);
    int zero = stored_zero(product->input);
    const double *zeros = sums_of_constant(arena, rounded, zero);
    double *drift = ARENA_ARRAY(arena, double, columns);
    if (product->means)
        add_drift(product, rounded->data, steps, drift);
    return (struct product_sums){
        product_like(product->node, DTYPE_S32, product->input.node, rounded, zero), zeros, drift};
}
