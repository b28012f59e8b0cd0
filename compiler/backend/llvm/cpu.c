/* Functions for a CPU of their own, and the instructions that tell which CPU this is. */
#include "backend/llvm/translate.h"

#include "target/cpu_check.h"

#include <string.h>

#define CPUID(leaf, subleaf) \
    {"movl $$" #leaf ", %eax; movl $$" #subleaf ", %ecx; cpuid", "={ax},={bx},={cx},={dx}"}

static const struct {
    const char *text, *constraints;
} queries[QUERY_COUNT] = {
    [QUERY_CPUID_1] = CPUID(1, 0),
    [QUERY_XCR0] = {"movl $$0, %ecx; xgetbv", "={ax},={bx},={cx},={dx}"},
    [QUERY_CPUID_7] = CPUID(7, 0),
    [QUERY_CPUID_7_1] = CPUID(7, 1),
    [QUERY_ISAR0] = {"mrs ${0:x}, ID_AA64ISAR0_EL1; lsr ${1:x}, ${0:x}, #32", "=r,=r,=r,=r"},
    /* A field counts a feature's versions, so one that is 2 must show the bit of 1 too. */
    [QUERY_ISAR1] = {"mrs ${0:x}, ID_AA64ISAR1_EL1; orr ${0:x}, ${0:x}, ${0:x}, lsr #1; "
                     "lsr ${1:x}, ${0:x}, #32",
                     "=r,=r,=r,=r"},
};

LLVMValueRef llvm_ask_cpu(const struct llvm_unit *unit, LLVMBuilderRef builder, int query)
{
    const char *text = queries[query].text, *constraints = queries[query].constraints;
    LLVMTypeRef word = LLVMInt32TypeInContext(unit->context);
    LLVMTypeRef words = LLVMStructTypeInContext(
        unit->context, (LLVMTypeRef[]){word, word, word, word}, QUERY_WORDS, false);
    LLVMTypeRef type = LLVMFunctionType(words, NULL, 0, false);
    /* A side effect keeps it behind the test that guards it. */
    LLVMValueRef code = LLVMGetInlineAsm(type, text, strlen(text), constraints, strlen(constraints),
                                         true, false, LLVMInlineAsmDialectATT, false);
    LLVMValueRef answer = LLVMBuildCall2(builder, type, code, NULL, 0, "");
    LLVMValueRef lanes = LLVMGetPoison(LLVMVectorType(word, QUERY_WORDS));
    for (unsigned i = 0; i < QUERY_WORDS; i++)
        lanes =
            LLVMBuildInsertElement(builder, lanes, LLVMBuildExtractValue(builder, answer, i, ""),
                                   LLVMConstInt(word, i, false), "");
    return lanes;
}

void llvm_set_cpu(struct arena *arena, LLVMValueRef function, const struct target *target)
{
    LLVMAddTargetDependentFunctionAttr(function, "target-cpu",
                                       target_architecture(arena, target->triple)->baseline_cpu);
    LLVMAddTargetDependentFunctionAttr(function, "target-features", target->features);
    LLVMAddTargetDependentFunctionAttr(function, "tune-cpu", target->cpu);
}
