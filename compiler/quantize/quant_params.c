#include "quantize/quant_params.h"

#include "hlo/builder.h"
#include "hlo/evaluate.h"
#include "support/integer.h"

#include <float.h>
#include <math.h>

/* Its reciprocal is still a finite float. */
static const double least_scale = 1e-30;

struct quant_params quant_params_covering(struct bounds range)
{
    double low = fmin(range.least, 0), high = fmax(range.most, 0);
    if (!(high - low < FLT_MAX))
        return (struct quant_params){0};
    float scale = (float)fmax((high > low ? high - low : 1) / GRID_STEPS, least_scale);
    return (struct quant_params){
        .scale = scale, .zero_point = (int)fmin(LOWEST_CODE + round(-low / scale), HIGHEST_CODE)};
}

struct quant_params wide_params_covering(struct bounds range)
{
    double most = fmax(fmax(range.most, 0), -range.least);
    if (!(2 * most < FLT_MAX))
        return (struct quant_params){0};
    return (struct quant_params){
        .scale = (float)fmax((most > 0 ? most : 1) / INT16_MAX, least_scale), .is_wide = true};
}

int lowest_code(struct quant_params grid)
{
    return grid.is_wide ? INT16_MIN : LOWEST_CODE;
}

int highest_code(struct quant_params grid)
{
    return grid.is_wide ? INT16_MAX : HIGHEST_CODE;
}

int quantize_number(struct quant_params grid, double real)
{
    return (int)fmin(fmax(nearbyint(real / grid.scale) + grid.zero_point, lowest_code(grid)),
                     highest_code(grid));
}

double dequantize_number(struct quant_params grid, int code)
{
    return (double)grid.scale * (code - grid.zero_point);
}

bool quant_params_equal(struct quant_params a, struct quant_params b)
{
    return a.scale == b.scale && a.zero_point == b.zero_point && a.is_wide == b.is_wide;
}

int quant_params_reach(struct quant_params grid)
{
    return (int)max64(highest_code(grid) - grid.zero_point, grid.zero_point - lowest_code(grid));
}

enum dtype stored_type(struct quant_params grid, enum dtype preferred)
{
    return grid.is_wide ? DTYPE_S16 : preferred;
}

int stored_excess(enum dtype type)
{
    return type == DTYPE_U8 ? -LOWEST_CODE : 0;
}

int stored_zero(struct quantized_tensor codes)
{
    return codes.grid.zero_point + stored_excess(codes.node->type);
}

/* No product is followed by a float sum, so that no target can fuse them into other bits. */
struct quantized_tensor quantize_floats(struct hlo_node *floats, struct quant_params grid,
                                        enum dtype type)
{
    struct hlo_graph *graph = floats->graph;
    type = stored_type(grid, type);
    struct hlo_node *x =
        hlo_with(graph, HLO_MUL, floats->is_known ? unbroadcast(floats) : floats, 1 / grid.scale);
    x = hlo_with(graph, HLO_MAX, x, lowest_code(grid) - grid.zero_point);
    x = hlo_with(graph, HLO_MIN, x, highest_code(grid) - grid.zero_point);
    x = hlo_convert(graph, hlo_unary(graph, HLO_ROUND, x), DTYPE_S32);
    x = hlo_convert(graph, hlo_with(graph, HLO_ADD, x, grid.zero_point + stored_excess(type)),
                    type);
    if (!floats->is_known)
        return (struct quantized_tensor){x, grid};
    x = hlo_constant(graph, hlo_known_value(x));
    return (struct quantized_tensor){hlo_broadcast(graph, x, floats->dims, varying_axes(floats)),
                                     grid};
}

struct hlo_node *quantized_centred(struct quantized_tensor codes)
{
    struct hlo_graph *graph = codes.node->graph;
    struct hlo_node *wide = hlo_convert(graph, codes.node, DTYPE_S32);
    return stored_zero(codes) ? hlo_with(graph, HLO_SUB, wide, stored_zero(codes)) : wide;
}

struct hlo_node *dequantize_to_floats(struct quantized_tensor codes)
{
    struct hlo_graph *graph = codes.node->graph;
    return hlo_with(graph, HLO_MUL, hlo_convert(graph, quantized_centred(codes), DTYPE_F32),
                    codes.grid.scale);
}

struct quantized_tensor quantized_stored_as(struct quantized_tensor codes, enum dtype type)
{
    struct hlo_graph *graph = codes.node->graph;
    if (codes.node->type == stored_type(codes.grid, type))
        return codes;
    struct hlo_node *flipped =
        hlo_with(graph, HLO_XOR, hlo_convert(graph, codes.node, DTYPE_U8), -LOWEST_CODE);
    return (struct quantized_tensor){hlo_convert(graph, flipped, type), codes.grid};
}

struct quantized_tensor fit_for_sum(struct quantized_tensor codes, int64_t total_weight,
                                    int64_t *reach)
{
    int shift = 0;
    *reach = quant_params_reach(codes.grid);
    for (; codes.grid.is_wide && *reach * total_weight > INT32_MAX; *reach /= 2)
        shift++;
    if (shift == 0)
        return codes;
    struct hlo_graph *graph = codes.node->graph;
    struct hlo_node *x = hlo_with(graph, HLO_ADD, quantized_centred(codes), ldexp(1, shift - 1));
    codes.node = hlo_convert(graph, hlo_with(graph, HLO_SHR, x, shift), DTYPE_S16);
    codes.grid.scale = ldexpf(codes.grid.scale, shift);
    return codes;
}
