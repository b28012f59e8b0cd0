/* Finds clamps to constants in the loop IR, for the instructions that saturate. */
#ifndef TFCC_BACKEND_LLVM_CLAMPS_H
#define TFCC_BACKEND_LLVM_CLAMPS_H

#include "loop/loop.h"

/* The one number in all its lanes, or INT64_MIN. */
int64_t uniform_number(const struct loop_value *value);

/* x, if the value is min(max(x, least), most). Otherwise NULL. */
const struct loop_value *before_clamp(const struct loop_value *value, int64_t least, int64_t most);

#endif
