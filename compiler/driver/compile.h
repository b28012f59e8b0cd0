/* One compilation, from a model's files to an object and its header. */
#ifndef TFCC_DRIVER_COMPILE_H
#define TFCC_DRIVER_COMPILE_H

#include "driver/options.h"
#include "target/target.h"

/* Raises an error if it cannot be done, and then leaves earlier outputs as they were. */
void compile(struct arena *arena, const struct options *options, const struct target *target);

#endif
