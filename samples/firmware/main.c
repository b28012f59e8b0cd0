/* Reads ten handwritten digits on a Cortex-M. The model and the images stay in flash. */
#include "digits.h"

#include <stdio.h>
#include <stdlib.h>

enum { DIGITS = DIGITS_OUTPUT0_COUNT };

static const float examples[DIGITS][DIGITS_INPUT0_COUNT] = {
#include "../digits/examples.inc"
};

static digits_arena arena;

int main(void)
{
    printf("The model takes %d bytes of arena, and at most %d of stack.\n", DIGITS_ARENA_BYTES,
           DIGITS_STACK_BYTES);
    if (digits_init(&arena) != DIGITS_OK)
        return EXIT_FAILURE;

    for (int shown = 0; shown < DIGITS; shown++) {
        float probabilities[DIGITS];
        if (digits_run(&arena, examples[shown], probabilities) != DIGITS_OK)
            return EXIT_FAILURE;
        int best = 0;
        for (int digit = 1; digit < DIGITS; digit++)
            if (probabilities[digit] > probabilities[best])
                best = digit;
        printf("Shown %d, it reads %d (%d%%).\n", shown, best,
               (int)(100 * probabilities[best] + 0.5F));
    }
    return EXIT_SUCCESS;
}
