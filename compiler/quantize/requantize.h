/* An affine expression as s32 arithmetic: (sum of term * multiplier + bias) >> shift.
 *
 * The shift leaves room for the worst input. So the true sum always fits, its parts may wrap, and
 * no target needs a wider product. Halves round up. With 16-bit codes, long_terms.h applies. */
#ifndef TFCC_QUANTIZE_REQUANTIZE_H
#define TFCC_QUANTIZE_REQUANTIZE_H

#include "quantize/affine.h"

/* Where flash is scarce, multipliers are stored in 16 bits. No result depends on that. */
struct quantized_tensor requantize(const struct affine *expression, struct quant_params grid,
                                   enum dtype type, bool saves_flash);

/* As s32, saturating within 2^30 of zero. */
struct hlo_node *affine_in_units(const struct affine *expression, double unit);

struct hlo_node *affine_as_floats(const struct affine *expression);

#endif
