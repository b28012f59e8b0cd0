/* The files that a compilation writes. */
#ifndef TFCC_DRIVER_OUTPUTS_H
#define TFCC_DRIVER_OUTPUTS_H

#include "driver/options.h"

/* Checks -o, and derives from it the header's path and the default name. */
void outputs_name(struct arena *arena, struct options *options);

#endif
