/* Ways around LLVM's faults and gaps on Helium, the vector unit of Arm's Cortex-M. On other targets
 * the guards return their value as it is. */
#ifndef TFCC_BACKEND_LLVM_HELIUM_H
#define TFCC_BACKEND_LLVM_HELIUM_H

#include "backend/llvm/translate.h"

/* LLVM cannot select every shuffle of Helium's predicates, so they are shuffled as bytes. */
bool helium_shuffles_as_bytes(const struct llvm_unit *unit, struct loop_type type);
LLVMValueRef helium_shuffle_bools(const struct llvm_unit *unit, LLVMBuilderRef builder,
                                  LLVMValueRef x, LLVMValueRef y, LLVMValueRef mask);

/* LLVM never ends where it widens a shuffle of which only one half takes every other lane. `x` is
 * the operand of `convert`. */
LLVMValueRef helium_guard_widening(const struct llvm_unit *unit, LLVMBuilderRef builder,
                                   LLVMValueRef x, const struct loop_value *convert);

/* LLVM swaps a comparison's sides where one is zero or a splat, and so turns "greater" into "less
 * or unordered". `y` is the right side. */
LLVMValueRef helium_guard_comparand(const struct llvm_unit *unit, LLVMBuilderRef builder,
                                    LLVMValueRef y, struct loop_type type);

/* A load of words reaches four times as far as one of bytes. LLVM would use it too, but only after
 * it has given each far address a register. */
bool helium_loads_as_words(const struct llvm_unit *unit, struct loop_type type, unsigned alignment);
LLVMValueRef helium_load_words(const struct llvm_unit *unit, LLVMBuilderRef builder,
                               LLVMValueRef address, LLVMTypeRef type);

/* A conversion of four s32 to bytes that were shifted right and clamped to the bytes' range, as two
 * narrowing shifts, which need no registers for the limits. Otherwise NULL. `values` are by id. */
LLVMValueRef helium_narrow(const struct llvm_unit *unit, LLVMBuilderRef builder,
                           const struct loop_value *convert, const LLVMValueRef *values);

#endif
