/* Lets compiled code read its weights from guarded buffers, and not from its object. */
#ifndef TFCC_TESTS_GUARDED_WEIGHTS_H
#define TFCC_TESTS_GUARDED_WEIGHTS_H

#include "harness/guards.h"
#include "loop/loop.h"

/* Makes the code call a function named "guarded_weights" for each address of a literal. The kernels
 * stay as they are, since they take addresses as arguments. */
void redirect_weights(struct loop_module *code);

/* Copies the literals, for the next run. */
void guard_weights(struct guards *guards, const struct loop_module *code);

const void *guarded_weights(int32_t id);

#endif
