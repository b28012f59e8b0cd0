/* The loop IR as text. */
#ifndef TFCC_LOOP_PRINT_H
#define TFCC_LOOP_PRINT_H

#include "loop/loop.h"

const char *loop_module_text(const struct loop_module *module);

/* Everything but the name and the comment: functions with the same text do the same. */
const char *loop_function_text(struct arena *arena, const struct loop_function *function);

#endif
