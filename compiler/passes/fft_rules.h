/* What the passes must know of the kernel for Fourier transforms. */
#ifndef TFCC_PASSES_FFT_RULES_H
#define TFCC_PASSES_FFT_RULES_H

#include "passes/tile_rules.h"

/* The kernel gives each lane a transform of its own, from neighbouring places on one axis. */
struct fft_lanes {
    int axis; /* -1 if there is one lane */
    int count;
};

/* For transforms along `axis` of a tensor of those sizes, whose parts are of that type. */
static inline struct fft_lanes fft_lanes_for(const struct target *target, enum dtype type,
                                             struct dims sizes, int axis)
{
    struct fft_lanes best = {-1, 1};
    for (int other = sizes.count - 1; other >= 0; other--) {
        int count = native_lanes(target, type);
        while (count > max64(sizes.at[other], 1))
            count /= 2;
        if (other != axis && count > best.count)
            best = (struct fft_lanes){other, count};
    }
    return best;
}

#endif
