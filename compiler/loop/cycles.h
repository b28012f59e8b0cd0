/* An estimate of the cycles that a kernel takes on a microcontroller, with no wait states. */
#ifndef TFCC_LOOP_CYCLES_H
#define TFCC_LOOP_CYCLES_H

#include "loop/frequency.h"
#include "target/timings.h"

/* For one call, with the functions that it calls. */
double loop_cycles(struct arena *arena, const struct loop_function *kernel, table_list tables,
                   const struct target *target, const struct core_timings *timings);

double copy_cycles(const struct core_timings *timings, int64_t bytes);

#endif
