/* Prints a quantized model's outputs, for inputs that are the same on any machine. */
#include "digits8.h"

#include <stdio.h>

#if DIGITS8_INPUT0_BYTES > DIGITS8_INPUT0_COUNT
typedef int16_t code;
#else
typedef int8_t code;
#endif

enum { BITS = 8 * sizeof(code) };

static digits8_arena arena;

int main(void)
{
    uint32_t state = 1;
    int status = digits8_init(&arena);
    for (int round = 0; round < 8; round++) {
        code image[DIGITS8_INPUT0_COUNT], scores[DIGITS8_OUTPUT0_COUNT];
        for (int i = 0; i < DIGITS8_INPUT0_COUNT; i++) {
            state = state * 1664525 + 1013904223;
            int level = (int)(state >> (32 - BITS + round / 2));
            /* Black is the lowest code of 8 bits, and the middle one of 16. */
            image[i] = (code)(BITS == 16 && round > 0 ? level : level - (1 << (BITS - 1)));
        }
        status |= digits8_run(&arena, image, scores);
        for (int i = 0; i < DIGITS8_OUTPUT0_COUNT; i++)
            printf("%d ", scores[i]);
    }
    printf("status %d\n", status);
    return 0;
}
