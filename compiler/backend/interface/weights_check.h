/* A checksum of a model's weights, which the device computes again. */
#ifndef TFCC_BACKEND_INTERFACE_WEIGHTS_CHECK_H
#define TFCC_BACKEND_INTERFACE_WEIGHTS_CHECK_H

#include "loop/loop.h"
#include "target/target.h"

/* Exports `int symbol(void)`, which checks all the constants that the code has so far. */
const struct loop_function *weights_check_add(struct loop_module *code, const struct target *target,
                                              const char *symbol);

#endif
