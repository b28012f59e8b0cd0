/* Prints where a model's time goes on a Cortex-M. The model is compiled with --profile. */
#include "timed.h"

#include <stdio.h>
#include <stdlib.h>

enum { EXAMPLES = 10, SYSTICK_MASK = 0xFFFFFF, SYSTICK_ON_CORE_CLOCK = 5 };

struct systick {
    uint32_t control, reload, current;
};

static volatile struct systick *const systick = (volatile struct systick *)0xE000E010;

static const float examples[EXAMPLES][TIMED_INPUT0_COUNT] = {
#include "../digits/examples.inc"
};

static timed_arena arena;

/* On a core with a cycle counter, this is `return DWT->CYCCNT`. QEMU and the Cortex-M0 have none,
 * so it extends SysTick, which counts down through 24 bits. */
uint32_t timed_profile_clock(void)
{
    static uint32_t last, total;
    uint32_t now = systick->current;
    total += (last - now) & SYSTICK_MASK;
    last = now;
    return total;
}

int main(void)
{
    systick->reload = SYSTICK_MASK;
    systick->current = 0;
    systick->control = SYSTICK_ON_CORE_CLOCK;

    if (timed_init(&arena) != TIMED_OK)
        return EXIT_FAILURE;
    for (int shown = 0; shown < EXAMPLES; shown++) {
        float probabilities[TIMED_OUTPUT0_COUNT];
        if (timed_run(&arena, examples[shown], probabilities) != TIMED_OK)
            return EXIT_FAILURE;
    }
    timed_profile_print(&arena, puts);
    return EXIT_SUCCESS;
}
