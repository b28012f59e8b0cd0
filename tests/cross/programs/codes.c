/* Prints a quantized model's outputs, for inputs that are the same on any machine. */
#include "digits8.h"

#include <stdio.h>

static digits8_arena arena;

int main(void)
{
    uint32_t state = 1;
    int status = digits8_init(&arena);
    for (int round = 0; round < 8; round++) {
        int8_t image[DIGITS8_INPUT0_COUNT], scores[DIGITS8_OUTPUT0_COUNT];
        for (int i = 0; i < DIGITS8_INPUT0_COUNT; i++) {
            state = state * 1664525 + 1013904223;
            image[i] = (int8_t)((int)(state >> (24 + round / 2)) + INT8_MIN);
        }
        status |= digits8_run(&arena, image, scores);
        for (int i = 0; i < DIGITS8_OUTPUT0_COUNT; i++)
            printf("%d ", scores[i]);
    }
    printf("status %d\n", status);
    return 0;
}
