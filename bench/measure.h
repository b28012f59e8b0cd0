/* Repeated timing. */
#ifndef TFCC_BENCH_MEASURE_H
#define TFCC_BENCH_MEASURE_H

/* Seconds for one call. */
struct timing {
    double fastest, median, slow; /* `slow` is the 90th percentile */
};

/* Times `work` for about a second, or for longer if it needs that for ten trials. */
struct timing measure(void (*work)(void *context), void *context);

#endif
