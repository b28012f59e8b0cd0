/* The roots of unity, for Fourier transforms. */
#ifndef TFCC_SUPPORT_ROOTS_H
#define TFCC_SUPPORT_ROOTS_H

#include "support/integer.h"

#include <math.h>

/* exp(2 pi i * power / order), which is exact at each quarter turn. */
static inline double _Complex root_of_unity(int64_t power, int64_t order)
{
    int64_t quarters = 4 * floor_mod(power, order);
    double angle = acos(0) * (double)(quarters % order) / (double)order;
    double x = cos(angle), y = sin(angle);
    for (int64_t turn = 0; turn < quarters / order; turn++) {
        double turned = 0 - y;
        y = x;
        x = turned;
    }
    return __builtin_complex(x, y);
}

#endif
