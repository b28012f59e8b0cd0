#include "quantize/channel_peaks.h"

#include <math.h>

static const double least_margin = 1.5;

struct channel_peaks channel_peaks_new(struct arena *arena, int64_t channels)
{
    struct channel_peaks peaks = {.channels = channels};
    for (int half = 0; half < 2; half++) {
        peaks.least[half] = ARENA_ARRAY(arena, float, channels);
        peaks.most[half] = ARENA_ARRAY(arena, float, channels);
    }
    return peaks;
}

void channel_peaks_add(struct channel_peaks *peaks, int64_t sample, const float *values,
                       int64_t count)
{
    float *least = peaks->least[sample % 2], *most = peaks->most[sample % 2];
    int64_t channels = peaks->channels;
    for (const float *row = values; row + channels <= values + count; row += channels)
        for (int64_t c = 0; c < channels; c++) {
            least[c] = row[c] < least[c] ? row[c] : least[c];
            most[c] = row[c] > most[c] ? row[c] : most[c];
        }
}

static double share_of(double peak, double end)
{
    return peak == 0 ? 0 : peak / end;
}

const double *channel_shares(struct arena *arena, const struct channel_peaks *peaks,
                             struct bounds range)
{
    double *shares = ARENA_ARRAY(arena, double, peaks->channels);
    bool has_any = false;
    for (int64_t c = 0; c < peaks->channels; c++) {
        double seen[2];
        for (int half = 0; half < 2; half++)
            seen[half] = fmax(fabs(share_of(peaks->least[half][c], range.least)),
                              fabs(share_of(peaks->most[half][c], range.most)));
        double low = fmin(seen[0], seen[1]), high = fmax(seen[0], seen[1]);
        shares[c] = low > 0 ? fmin(least_margin * high * (high / low), 1) : 1;
        has_any |= shares[c] < 1;
    }
    return has_any ? shares : NULL;
}
