/* The few lines that end a compilation. */
#ifndef TFCC_DRIVER_SUMMARY_H
#define TFCC_DRIVER_SUMMARY_H

#include "driver/compile.h"

const char *summary_text(struct arena *arena, const struct compilation *compiled,
                         const struct options *options, const struct target *target);

#endif
