/* Loop IR to LLVM IR. */
#ifndef TFCC_BACKEND_LLVM_TRANSLATE_H
#define TFCC_BACKEND_LLVM_TRANSLATE_H

#include "backend/llvm/weights_section.h"
#include "loop/loop.h"
#include "support/integer.h"
#include "target/target.h"

#include <llvm-c/Core.h>

struct llvm_unit {
    const struct loop_module *source;
    const struct target *target;
    const struct weights_section *weights; /* or NULL */
    LLVMContextRef context;
    LLVMModuleRef module;
    LLVMValueRef *functions, *data; /* by id */
    int **alignments;               /* as in loop/alignment.h; NULL where they gain nothing */
};

/* A vector is widened to a power of two; function.c says why. */
static inline unsigned register_lanes(struct loop_type type)
{
    return (unsigned)power_of_two_above(type.lanes);
}

static inline unsigned register_bytes(struct loop_type type)
{
    return register_lanes(type) * (unsigned)dtype_bytes(type.element);
}

/* Fills the unit's empty module, whose data layout is set. */
void llvm_translate_module(struct llvm_unit *unit);

/* After the functions are declared, since records point to them. */
void llvm_translate_data(const struct llvm_unit *unit);

LLVMValueRef llvm_data_address(const struct llvm_unit *unit, LLVMBuilderRef builder,
                               const struct loop_data *data);

/* Gives an exported global its second name, which has the module's suffix. */
void llvm_add_alias(const struct llvm_unit *unit, LLVMValueRef global, const char *symbol);

void llvm_translate_function(const struct llvm_unit *unit, const struct loop_function *function);

LLVMValueRef llvm_translate_dot(const struct llvm_unit *unit, LLVMBuilderRef builder,
                                const struct loop_value *value, const LLVMValueRef *operands);

LLVMValueRef llvm_translate_to_bf16(const struct llvm_unit *unit, LLVMBuilderRef builder,
                                    const struct loop_value *value, LLVMValueRef x);

/* A conversion that widens the even or the odd of four bytes, where that is one instruction.
 * Otherwise NULL. `values` are by id. */
LLVMValueRef llvm_widen_pair(const struct llvm_unit *unit, LLVMBuilderRef builder,
                             const struct loop_value *convert, const LLVMValueRef *values);

void llvm_translate_tile(const struct llvm_unit *unit, LLVMBuilderRef builder,
                         const struct loop_value *value, const LLVMValueRef *values);

LLVMValueRef llvm_translate_lookup(const struct llvm_unit *unit, LLVMBuilderRef builder,
                                   const struct lookup_unit *lookup_unit, LLVMValueRef table,
                                   LLVMValueRef indices);

LLVMValueRef llvm_translate_rounding(const struct llvm_unit *unit, LLVMBuilderRef builder,
                                     enum loop_op op, LLVMValueRef x, LLVMValueRef y);

LLVMValueRef llvm_ask_cpu(const struct llvm_unit *unit, LLVMBuilderRef builder, int query);

/* Give the module and each function what the target's platform asks of them. */
void llvm_mark_module(const struct llvm_unit *unit);
void llvm_mark_function(const struct llvm_unit *unit, LLVMValueRef function);

/* Limits a function to the target's features. The CPU's name only tunes it. */
void llvm_set_cpu(struct arena *arena, LLVMValueRef function, const struct target *target);

/* `types` are those by which it is overloaded. */
LLVMValueRef llvm_intrinsic(const struct llvm_unit *unit, const char *name, LLVMTypeRef *types,
                            size_t type_count);

LLVMTypeRef llvm_element_type(LLVMContextRef context, enum dtype element);

#endif
