/* The arguments are kept in range, since the library is slow to report an error. */
#include "accuracy/references.h"

#include <math.h>
#include <stdlib.h>

/* Beyond it, the exponential is 0 or infinite in float32. */
static double moderate(double x)
{
    return fmin(fmax(x, -200), 200);
}

#define REFERENCE(op, formula)          \
    case op:                            \
        for (int i = 0; i < BLOCK; i++) \
            results[i] = (formula);     \
        break

void compute_references(enum hlo_op op, const float *x, const float *y, double *results)
{
    switch (op) {
        REFERENCE(HLO_EXP, exp(moderate(x[i])));
        REFERENCE(HLO_EXPM1, expm1(moderate(x[i])));
        REFERENCE(HLO_LOGISTIC, 1 / (1 + exp(-moderate(x[i]))));
        REFERENCE(HLO_TANH, tanh(moderate(x[i])));
        REFERENCE(HLO_ERF, erf(moderate(x[i])));
        REFERENCE(HLO_LOG, log((double)fabsf(x[i])));
        REFERENCE(HLO_LOG1P, log1p((double)(x[i] < -1 ? 0 : x[i])));
        REFERENCE(HLO_SIN, sin((double)x[i]));
        REFERENCE(HLO_COS, cos((double)x[i]));
        REFERENCE(HLO_POW, pow((double)x[i], (double)y[i]));
        REFERENCE(HLO_ATAN2, atan2((double)x[i], (double)y[i]));
    default:
        abort();
    }
}
