/* What each kind of work costs on a microcontroller's core, with no wait states. */
#ifndef TFCC_TARGET_TIMINGS_H
#define TFCC_TARGET_TIMINGS_H

#include "target/target.h"

/* In cycles. */
struct float_timings {
    double add, multiply, fused, divide, compare, convert;
    double function; /* of <math.h> */
};

struct core_timings {
    double simple, multiply, divide; /* of integers */
    double load, next_load, store;   /* the second is for a load right after another */
    double branch;                   /* that is taken */
    double vector;
    /* Of one instruction, where there is one. Otherwise the library's. */
    struct float_timings floats, doubles;
    bool has_compound_instructions; /* an operand can be shifted, and a result clamped or added */
};

/* Returns false where the target is no microcontroller. */
bool find_core_timings(const struct target *target, struct core_timings *timings);

#endif
