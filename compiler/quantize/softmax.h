/* Softmax, computed in integers. */
#ifndef TFCC_QUANTIZE_SOFTMAX_H
#define TFCC_QUANTIZE_SOFTMAX_H

#include "quantize/affine.h"

struct affine integer_softmax(const struct affine *logits, struct dims axes, bool is_wide);

#endif
