#include "quantize/tap_balance.h"

#include "quantize/weights.h"

#include <math.h>

/* In steps. A weight that was rounded by less, such as a pruned one, keeps its nearest code. */
static const double least_flipped_error = 0.125;

/* The taps of one filter, for one input channel and one output channel, `stride` apart. */
struct taps {
    const float *exact;
    int8_t *rounded;
    int64_t count, stride;
    double step;
};

static double tap_error(const struct taps *taps, int64_t i)
{
    return taps->exact[i * taps->stride] / taps->step - taps->rounded[i * taps->stride];
}

static void balance_taps(const struct taps *taps)
{
    double total = 0;
    for (int64_t i = 0; i < taps->count; i++)
        total += tap_error(taps, i);
    int sign = total > 0 ? 1 : -1;
    for (long flips = lround(fabs(total)); flips > 0; flips--) {
        int64_t best = -1;
        double largest = least_flipped_error;
        for (int64_t i = 0; i < taps->count; i++)
            if (sign * tap_error(taps, i) > largest &&
                sign * taps->rounded[i * taps->stride] < HIGHEST_WEIGHT) {
                largest = sign * tap_error(taps, i);
                best = i;
            }
        if (best < 0)
            return;
        taps->rounded[best * taps->stride] = (int8_t)(taps->rounded[best * taps->stride] + sign);
    }
}

const struct literal *balanced_weights(struct arena *arena, const struct literal *weights,
                                       const double *steps)
{
    struct literal *rounded = rounded_weights(arena, weights, steps);
    struct dims dims = weights->dims;
    int64_t columns = dims.at[dims.count - 1], stride = columns * dims.at[dims.count - 2];
    for (int64_t i = 0; i < stride && stride < weights->count; i++)
        if (steps[i % columns] != 0)
            balance_taps(&(struct taps){(const float *)weights->data + i,
                                        (int8_t *)rounded->data + i, weights->count / stride,
                                        stride, steps[i % columns]});
    return rounded;
}
