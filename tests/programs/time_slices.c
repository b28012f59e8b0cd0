/* For a Cortex-M in QEMU, under -icount. It runs the model `cut` in slices, and compares each bit
 * with the model `whole`, in the same scratch memory. It prints the number of slices, and the
 * instructions of the longest, of them all, and of the whole run. */
#include "cut.h"
#include "whole.h"

#include <stdio.h>
#include <string.h>

enum { SYSTICK_MASK = 0xFFFFFF, SYSTICK_ON_CORE_CLOCK = 5, IDLE_INSTRUCTIONS = 20000, RUNS = 2 };

static volatile struct {
    uint32_t control, reload, current;
} *const systick = (volatile void *)0xE000E010;

static cut_state cut;
static whole_state whole;
static union {
    cut_scratch cut;
    whole_scratch whole;
} scratch;
static CUT_INPUT0_TYPE input[CUT_INPUT0_COUNT];
static CUT_OUTPUT0_TYPE found[CUT_OUTPUT0_COUNT], wanted[CUT_OUTPUT0_COUNT];

static uint32_t ticks_since(uint32_t start)
{
    return (start - systick->current) & SYSTICK_MASK;
}

__attribute__((noinline)) static void idle(void)
{
    __asm__ volatile(".rept %c0\n nop\n .endr" : : "i"(IDLE_INSTRUCTIONS));
}

static unsigned long instructions(uint32_t ticks)
{
    uint32_t start = systick->current;
    idle();
    return (unsigned long)((uint64_t)ticks * IDLE_INSTRUCTIONS / ticks_since(start));
}

int main(void)
{
    systick->reload = SYSTICK_MASK;
    systick->control = SYSTICK_ON_CORE_CLOCK;
    if (cut_init(&cut) != CUT_OK || whole_init(&whole) != WHOLE_OK)
        return 1;
    uint32_t slices = 0, longest = 0, total = 0, uncut = 0;
    for (int run = 0; run < RUNS; run++) {
        for (int i = 0; i < CUT_INPUT0_COUNT; i++)
            input[i] = (CUT_INPUT0_TYPE)((i + run) * 37 % 101) / 8;
        uint32_t start = systick->current;
        int status = whole_run_with_scratch(&whole, &scratch, input, wanted);
        uncut = ticks_since(start);
        if (status != WHOLE_OK)
            return 2;
        memset(&scratch, 0xA5, sizeof scratch);
        slices = total = 0;
        do {
            start = systick->current;
            status = cut_run_slice_with_scratch(&cut, &scratch, input, found);
            uint32_t ticks = ticks_since(start);
            longest = ticks > longest ? ticks : longest;
            total += ticks;
            slices++;
        } while (status == CUT_UNFINISHED);
        if (status != CUT_OK || memcmp((char *)found, (char *)wanted, sizeof found) != 0)
            return 3;
    }
    printf("%lu %lu %lu %lu\n", (unsigned long)slices, instructions(longest), instructions(total),
           instructions(uncut));
    return 0;
}
