/* The few lines that end a compilation. */
#ifndef TFCC_DRIVER_REPORTS_SUMMARY_H
#define TFCC_DRIVER_REPORTS_SUMMARY_H

#include "driver/stages/compilation.h"
#include "lower/program/profile.h"
#include "support/text.h"

const char *summary_text(struct arena *arena, const struct compilation *compiled,
                         const char *object_path);

/* As "at most 1,234". */
const char *multiply_adds_text(struct arena *arena, struct run_work work);

#endif
