/* Fits a curve on the device. The two signatures share one arena, which holds the weights. */
#include "curve.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { STEPS = 5000, BATCH = CURVE_TRAIN_INPUT0_COUNT, REACH = 3 };

static curve_arena arena;

/* Stands for a sensor: the model sees only its readings. */
static float measure(float x)
{
    return sinf(x);
}

static int train(void)
{
    double position = 0;
    for (int step = 0; step <= STEPS; step++) {
        float x[BATCH], y[BATCH], loss;
        for (int i = 0; i < BATCH; i++) {
            position = fmod(position + 0.618034, 1); /* the golden ratio spreads points evenly */
            x[i] = (float)(REACH * (2 * position - 1));
            y[i] = measure(x[i]);
        }
        int status = curve_train_run(&arena, x, y, &loss);
        if (status != CURVE_OK)
            return status;
        if (step % 1000 == 0)
            printf("step %4d: loss %.5f\n", step, loss);
    }
    return CURVE_OK;
}

int main(void)
{
    if (curve_init(&arena) != CURVE_OK || train() != CURVE_OK)
        return EXIT_FAILURE;

    float worst = 0;
    for (int point = -REACH; point <= REACH; point++) {
        float x = (float)point, y;
        if (curve_predict_run(&arena, &x, &y) != CURVE_OK || isnan(y))
            return EXIT_FAILURE;
        printf("x = %2d: predicted %6.3f, measured %6.3f\n", point, y, measure(x));
        worst = fmaxf(worst, fabsf(y - measure(x)));
    }
    printf("The largest error is %.3f.\n", worst);
    return EXIT_SUCCESS;
}
