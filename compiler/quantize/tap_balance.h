/* Rounding a convolution's weights so that their errors cancel.
 *
 * Neighbouring inputs are alike, so the errors of a filter's taps would add up. The taps that are
 * nearest to a tie are rounded the other way, until the errors sum to at most half a step. */
#ifndef TFCC_QUANTIZE_TAP_BALANCE_H
#define TFCC_QUANTIZE_TAP_BALANCE_H

#include "hlo/graph.h"

/* As rounded_weights, which is all that it does to a matrix. */
const struct literal *balanced_weights(struct arena *arena, const struct literal *weights,
                                       const double *steps);

#endif
