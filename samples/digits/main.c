/* Shows a handwritten digit that the model has never seen, and the model's answer. */
#include "digits.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIDE = 8, DIGITS = DIGITS_OUTPUT0_COUNT };

/* Pixels run from 0, for paper, to 16. */
static const float examples[DIGITS][DIGITS_INPUT0_COUNT] = {
#include "examples.inc"
};

static void show(const float *image)
{
    for (int i = 0; i < SIDE * SIDE; i++) {
        char shade = " .:-=+*#@"[(int)image[i] / 2];
        printf("%c%c%s", shade, shade, i % SIDE == SIDE - 1 ? "\n" : "");
    }
}

int main(int argc, char **argv)
{
    const char *choice = argc > 1 ? argv[1] : "3";
    if (argc > 2 || strlen(choice) != 1 || !strchr("0123456789", *choice)) {
        fprintf(stderr, "usage: %s [0-9]\n", argv[0]);
        return 2;
    }
    const float *image = examples[*choice - '0'];
    show(image);

    static digits_arena arena;
    float probabilities[DIGITS];
    if (digits_init(&arena) != DIGITS_OK || digits_run(&arena, image, probabilities) != DIGITS_OK)
        return EXIT_FAILURE;

    int best = 0;
    for (int digit = 1; digit < DIGITS; digit++)
        if (probabilities[digit] > probabilities[best])
            best = digit;
    printf("The model reads %d, with probability %.3f.\n", best, probabilities[best]);
    return EXIT_SUCCESS;
}
