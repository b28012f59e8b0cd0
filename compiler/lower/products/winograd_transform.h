/* Winograd's minimal filtering along one axis: `outputs` results of a filter with `taps` taps take
 * only outputs + taps - 1 products, of transformed inputs by transformed weights. The transforms
 * evaluate and interpolate polynomials at 0, at pairs of points -p and p, and at infinity.
 *
 * For integers all the factors are whole, and each result is exactly `winograd_gain` times the sum,
 * but for wrapping around. */
#ifndef TFCC_LOWER_PRODUCTS_WINOGRAD_TRANSFORM_H
#define TFCC_LOWER_PRODUCTS_WINOGRAD_TRANSFORM_H

#include "loop/builder.h"

enum { MOST_POINTS = 6 };

struct winograd_axis {
    int outputs, taps;
    int points; /* 1, 4 or 6 */
    bool is_integer;
};

int64_t winograd_gain(struct winograd_axis axis);

/* The s32 whose product with `gain` wrapped around to x. It must fit an s32 with as many more bits
 * as `gain` has factors of two. */
struct loop_value *winograd_without_gain(struct loop_builder *b, struct loop_value *x,
                                         int64_t gain);

/* What a tap contributes to the weight at a point. */
double winograd_weight_factor(struct winograd_axis axis, int point, int tap);

/* In place: `points` inputs become as many values, and as many products become `outputs` results.
 */
void winograd_transform_inputs(struct loop_builder *b, struct winograd_axis axis,
                               struct loop_value **values);
void winograd_transform_products(struct loop_builder *b, struct winograd_axis axis,
                                 struct loop_value **values);

#endif
