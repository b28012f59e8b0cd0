/* Preprocessor tests that a program's C flags suit an object. */
#ifndef TFCC_TARGET_FLAG_CHECKS_H
#define TFCC_TARGET_FLAG_CHECKS_H

#include "target/target.h"

/* Lines that stop with #error where they do not; "" if no flag matters. A compiler for another
 * architecture passes, so that tools on the host can read the header's sizes. */
const char *flag_checks_text(struct arena *arena, const struct target *target, const char *name);

#endif
