/* Instructions of the Cortex-M that LLVM would not choose, or would put in a slow order. */
#ifndef TFCC_BACKEND_LLVM_THUMB_H
#define TFCC_BACKEND_LLVM_THUMB_H

#include "backend/llvm/translate.h"

LLVMValueRef thumb_two_products(LLVMBuilderRef builder, const LLVMValueRef *operands);

/* A conversion that takes the high half of an s32's product with a constant, as one instruction
 * where LLVM takes three. Otherwise NULL. `values` are by id. */
LLVMValueRef thumb_high_product(const struct llvm_unit *unit, LLVMBuilderRef builder,
                                const struct loop_value *convert, const LLVMValueRef *values);

/* A select that ends the clamp of a converted float to some number of bits, as one instruction.
 * Otherwise NULL. If LLVM knew that range, it would move a later clamp in front of an addition,
 * where its limits suit no instruction. */
LLVMValueRef thumb_saturation(const struct llvm_unit *unit, LLVMBuilderRef builder,
                              const struct loop_value *select, const LLVMValueRef *values);

LLVMValueRef thumb_to_integer(const struct llvm_unit *unit, LLVMBuilderRef builder, LLVMValueRef x,
                              bool rounds);

/* `has_effects` keeps it in its place. */
LLVMValueRef thumb_assembly(LLVMBuilderRef builder, LLVMTypeRef result, const char *text,
                            const char *constraints, LLVMValueRef *inputs, int count,
                            bool has_effects);

#endif
