/* Prints the most float32 GFLOP/s that one core can do. Build it for the host's own CPU, with
 * -ffp-contract=fast. */
#include "measure.h"

#include <stdio.h>

#if defined(__AVX512F__)
#define VECTOR_BYTES 64
#elif defined(__AVX__)
#define VECTOR_BYTES 32
#else
#define VECTOR_BYTES 16
#endif

/* Enough independent sums to hide the latency, and few enough to stay in registers. */
#ifdef __aarch64__
#define SUMS 24
#else
#define SUMS 12
#endif

enum { ROUNDS = 20000, LANES = VECTOR_BYTES / sizeof(float) };

typedef float vector __attribute__((vector_size(VECTOR_BYTES)));

static void multiply_and_add(void *context)
{
    volatile vector *memory = context; /* so that the compiler can neither know nor drop them */
    vector half = *memory * 0 + 0.5F, sums[SUMS];
    for (int i = 0; i < SUMS; i++)
        sums[i] = *memory;
    for (int round = 0; round < ROUNDS; round++)
        for (int i = 0; i < SUMS; i++)
            sums[i] = sums[i] * half + half;
    for (int i = 0; i < SUMS; i++)
        *memory = sums[i];
}

int main(void)
{
    vector memory = {0};
    double operations = 2.0 * LANES * SUMS * ROUNDS;
    printf("%.1f\n", operations / measure(multiply_and_add, &memory).fastest / 1e9);
    return 0;
}
