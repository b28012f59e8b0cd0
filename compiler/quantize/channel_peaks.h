/* The extremes of each channel of a tensor, and the share of its range that each channel needs. */
#ifndef TFCC_QUANTIZE_CHANNEL_PEAKS_H
#define TFCC_QUANTIZE_CHANNEL_PEAKS_H

#include "passes/match.h"

/* The samples are kept in two halves. How far those differ shows what other samples may bring. */
struct channel_peaks {
    int64_t channels;
    float *least[2], *most[2]; /* with zero among the values */
};

struct channel_peaks channel_peaks_new(struct arena *arena, int64_t channels);

void channel_peaks_add(struct channel_peaks *peaks, int64_t sample, const float *values,
                       int64_t count);

/* With a margin for other samples, and 1 where these tell too little. NULL if all would be 1. */
const double *channel_shares(struct arena *arena, const struct channel_peaks *peaks,
                             struct bounds range);

#endif
