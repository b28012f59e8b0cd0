/* Scaling the terms of an expression that has, or gives, more than 8 bits.
 *
 * Such a term and its multiplier do not fit in 32 bits together. So the term is moved to the top of
 * an s32, and only the high half of their product is kept. That is at most half of the multiplier,
 * whatever the term holds, so the multipliers alone prove that the terms' sum cannot overflow. */
#ifndef TFCC_QUANTIZE_LONG_TERMS_H
#define TFCC_QUANTIZE_LONG_TERMS_H

#include "quantize/affine.h"

enum { HIGH_HALF_SHIFT = 32 };

bool has_long_term(const struct affine *x);

/* The same expression, with each term long, at the top of an s32, and with a zero of 0. Their reach
 * is given as 2^32, which also leaves a multiplier room for its sign. */
struct affine with_long_terms(const struct affine *x);

#endif
