/* Reads the same digits in integers alone. The image and the answer lie in the model's arena. */
#include "digits8.h"

#include <stdio.h>
#include <stdlib.h>

enum { DIGITS = DIGITS8_OUTPUT0_COUNT, PIXELS = DIGITS8_INPUT0_COUNT, ONE = 1 << 16 };

static const uint8_t examples[DIGITS][PIXELS] = {
#include "../digits/examples.inc"
};

/* The C compiler works these out, in units of 1 / ONE, so no float is left for the device. */
static const int32_t codes_per_level = (int32_t)(ONE / DIGITS8_INPUT0_SCALE);
static const int32_t percent_per_code = (int32_t)(100 * ONE * DIGITS8_OUTPUT0_SCALE);

static digits8_arena arena;

static int8_t pixel_code(uint8_t level)
{
    int32_t code = (level * codes_per_level + ONE / 2) / ONE + DIGITS8_INPUT0_ZERO_POINT;
    return (int8_t)(code < INT8_MAX ? code : INT8_MAX);
}

int main(void)
{
    printf("In int8 it takes %d bytes of arena, with its input and output.\n", DIGITS8_ARENA_BYTES);
    if (digits8_init(&arena) != DIGITS8_OK)
        return EXIT_FAILURE;
    int8_t *image = (int8_t *)&arena + DIGITS8_INPUT0_OFFSET;
    int8_t *scores = (int8_t *)&arena + DIGITS8_OUTPUT0_OFFSET;

    for (int shown = 0; shown < DIGITS; shown++) {
        for (int i = 0; i < PIXELS; i++)
            image[i] = pixel_code(examples[shown][i]);
        if (digits8_run(&arena, image, scores) != DIGITS8_OK)
            return EXIT_FAILURE;
        int best = 0;
        for (int digit = 1; digit < DIGITS; digit++)
            if (scores[digit] > scores[best])
                best = digit;
        int percent =
            ((scores[best] - DIGITS8_OUTPUT0_ZERO_POINT) * percent_per_code + ONE / 2) / ONE;
        printf("Shown %d, int8 reads %d (%d%%).\n", shown, best, percent);
    }
    return EXIT_SUCCESS;
}
