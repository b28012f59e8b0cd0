#include "measure.h"

#include <stdlib.h>
#include <time.h>

enum { LEAST_TRIALS = 10, MOST_TRIALS = 1000 };

static const double trial_seconds = 1e-3, total_seconds = 1;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static double time_calls(void (*work)(void *context), void *context, long calls)
{
    double start = now();
    for (long i = 0; i < calls; i++)
        work(context);
    return now() - start;
}

static int compare(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

struct timing measure(void (*work)(void *context), void *context)
{
    work(context); /* fills the caches and the page tables */
    long calls = 1;
    while (time_calls(work, context, calls) < trial_seconds)
        calls *= 2;

    double trials[MOST_TRIALS], end = now() + total_seconds;
    size_t count = 0;
    while (count < LEAST_TRIALS || (count < MOST_TRIALS && now() < end))
        trials[count++] = time_calls(work, context, calls) / (double)calls;
    qsort(trials, count, sizeof *trials, compare);
    return (struct timing){trials[0], trials[count / 2], trials[count * 9 / 10]};
}
