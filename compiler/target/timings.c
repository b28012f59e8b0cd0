/* The Cortex-M0's, M3's and M4's figures are from Arm's manuals. For the later cores and for RISC-V
 * there are no such tables, so theirs follow from how many instructions they issue at once. */
#include "target/timings.h"

#include <fnmatch.h>

static const struct float_timings plain_fpu = {1, 1, 3, 14, 2, 1, 120};
static const struct float_timings pipelined_fpu = {1, 1, 2, 14, 2, 1, 100};
static const struct float_timings double_fpu = {3, 6, 9, 30, 2, 3, 300};

/* GCC's routines, which are assembly in Thumb-2 and C elsewhere. */
static const struct float_timings thumb_2_floats = {55, 38, 93, 155, 40, 25, 2000};
static const struct float_timings thumb_2_doubles = {85, 65, 150, 560, 45, 35, 3000};
static const struct float_timings plain_floats = {105, 135, 240, 400, 55, 55, 5000};
static const struct float_timings plain_doubles = {170, 330, 500, 900, 85, 85, 10000};

/* The first row that fits the CPU's name stands. */
static const struct core {
    const char *pattern;
    double simple, multiply, divide, load, next_load, store, branch, vector;
    const struct float_timings *fpu;
} cores[] = {
    {"cortex-m[01]", 1, 1, 60, 2, 2, 2, 3, 0, NULL},
    {"cortex-m0plus", 1, 1, 50, 2, 2, 2, 2, 0, NULL},
    {"cortex-m23", 1, 1, 17, 2, 2, 2, 2, 0, NULL},
    {"cortex-m3", 1, 2, 7, 2, 1, 1, 2.3, 0, NULL},
    {"cortex-m7", 0.6, 1, 7, 1, 0.6, 1, 1, 0, &pipelined_fpu},
    {"cortex-m85", 0.6, 1, 7, 1, 0.6, 1, 1, 1.1, &pipelined_fpu},
    {"cortex-m55", 1, 1, 7, 1.2, 1, 1, 2, 1.4, &pipelined_fpu},
    {"cortex-m52", 1, 1, 7, 1.2, 1, 1, 2, 2.8, &pipelined_fpu},
    {"cortex-m*", 1, 1, 7, 2, 1, 1, 2.3, 0, &plain_fpu},
    {"*", 1, 1, 20, 1.5, 1, 1, 2.5, 0, &pipelined_fpu},
};

bool find_core_timings(const struct target *target, struct core_timings *timings)
{
    enum { MULTIPLY_BY_SHIFTS = 50 };
    if (!target->is_microcontroller)
        return false;
    const struct core *core = cores;
    while (fnmatch(core->pattern, target->cpu, 0) != 0)
        core++;
    bool is_thumb_2 = target_has_feature(target, "thumb2");
    bool multiplies = target_has_feature(target, "mclass") || target_has_feature(target, "m");
    *timings = (struct core_timings){
        .simple = core->simple,
        .multiply = multiplies ? core->multiply : MULTIPLY_BY_SHIFTS,
        .divide = core->divide,
        .load = core->load,
        .next_load = core->next_load,
        .store = core->store,
        .branch = core->branch,
        .vector = core->vector,
        .floats = is_thumb_2 ? thumb_2_floats : plain_floats,
        .doubles = is_thumb_2 ? thumb_2_doubles : plain_doubles,
        .has_compound_instructions = is_thumb_2,
    };
    if (core->fpu && target->float_bytes >= 4)
        timings->floats = *core->fpu;
    if (core->fpu && target->float_bytes >= 8)
        timings->doubles = double_fpu;
    return true;
}
