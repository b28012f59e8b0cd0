/* Quantization parameters: a scale and a zero point, by which real = scale * (code - zero_point).
 *
 * In this folder a "code" is a quantized value, and a "grid" is the real numbers that one set of
 * parameters can express. A narrow grid has 256 of them. A wide one has 65,536, around a zero point
 * of 0. */
#ifndef TFCC_QUANTIZE_QUANT_PARAMS_H
#define TFCC_QUANTIZE_QUANT_PARAMS_H

#include "passes/match.h"
#include "target/target.h"

/* Of a narrow grid. */
enum { LOWEST_CODE = -128, HIGHEST_CODE = 127, GRID_STEPS = 255 };

struct quant_params {
    float scale; /* 0 where there is no grid */
    int zero_point;
    bool is_wide;
};

/* Zero is always on it. There is none for a range that is not finite. */
struct quant_params quant_params_covering(struct bounds range);
struct quant_params wide_params_covering(struct bounds range);

int lowest_code(struct quant_params grid);
int highest_code(struct quant_params grid);

/* The nearest. */
int quantize_number(struct quant_params grid, double real);
double dequantize_number(struct quant_params grid, int code);

bool quant_params_equal(struct quant_params a, struct quant_params b);

/* A tensor on a grid. An s8 holds the code, and a u8 holds 128 more, where kernels prefer that.
 * Wide codes are always s16, whatever type a function here is asked for. */
struct quantized_tensor {
    struct hlo_node *node;
    struct quant_params grid;
};

enum dtype stored_type(struct quant_params grid, enum dtype preferred);

/* What an element of that type holds beyond its code. */
int stored_excess(enum dtype type);

int stored_zero(struct quantized_tensor codes);

struct quantized_tensor quantize_floats(struct hlo_node *floats, struct quant_params grid,
                                        enum dtype type);
struct hlo_node *dequantize_to_floats(struct quantized_tensor codes);
struct quantized_tensor quantized_stored_as(struct quantized_tensor codes, enum dtype type);

/* As s32, less the zero point. */
struct hlo_node *quantized_centred(struct quantized_tensor codes);

/* The largest magnitude among those. */
int quant_params_reach(struct quant_params grid);

/* Wide codes, rounded to a coarser scale if need be, so that any sum of them fits in an s32 when
 * the magnitudes of its whole factors add up to at most `total_weight`. `reach` gets the codes'. */
struct quantized_tensor fit_for_sum(struct quantized_tensor codes, int64_t total_weight,
                                    int64_t *reach);

#endif
