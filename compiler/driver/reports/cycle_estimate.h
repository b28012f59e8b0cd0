/* The cycles that a run takes on a microcontroller's core, as the summary and the report give them.
 */
#ifndef TFCC_DRIVER_REPORTS_CYCLE_ESTIMATE_H
#define TFCC_DRIVER_REPORTS_CYCLE_ESTIMATE_H

#include "driver/stages/compilation.h"
#include "support/json.h"

/* Of one step that calls a kernel. 0 where the target is no microcontroller. */
double kernel_cycles(struct arena *arena, const struct target *target,
                     const struct schedule_step *call);

/* For the entry point with that number. Without an estimate, there is no line and a null member. */
void add_cycles_line(struct text *out, const struct compilation *compiled, int index);
void add_cycles_member(struct json *json, const struct compilation *compiled, int index);

#endif
