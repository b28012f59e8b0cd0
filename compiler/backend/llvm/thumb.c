#include "backend/llvm/thumb.h"

#include "backend/llvm/clamps.h"

#include <string.h>

enum { MOST_INPUTS = 16 };

LLVMValueRef thumb_assembly(LLVMBuilderRef builder, LLVMTypeRef result, const char *text,
                            const char *constraints, LLVMValueRef *inputs, int count,
                            bool has_effects)
{
    LLVMTypeRef types[MOST_INPUTS];
    for (int i = 0; i < count; i++)
        types[i] = LLVMTypeOf(inputs[i]);
    LLVMTypeRef type = LLVMFunctionType(result, types, (unsigned)count, false);
    LLVMValueRef code = LLVMGetInlineAsm(type, text, strlen(text), constraints, strlen(constraints),
                                         has_effects, false, LLVMInlineAsmDialectATT, false);
    return LLVMBuildCall2(builder, type, code, inputs, (unsigned)count, "");
}

LLVMValueRef thumb_two_products(LLVMBuilderRef builder, const LLVMValueRef *operands)
{
    LLVMTypeRef pair = LLVMTypeOf(operands[0]), one = LLVMGetElementType(pair);
    LLVMContextRef context = LLVMGetTypeContext(pair);
    LLVMValueRef inputs[6], lanes[2];
    for (unsigned lane = 0; lane < 2; lane++)
        lanes[lane] = LLVMConstInt(LLVMInt32TypeInContext(context), lane, false);
    for (int i = 0; i < 6; i++)
        inputs[i] = LLVMBuildExtractElement(builder, operands[i / 2], lanes[i % 2], "");
    LLVMValueRef results = thumb_assembly(
        builder, LLVMStructTypeInContext(context, (LLVMTypeRef[]){one, one, one, one}, 4, false),
        "vmul.f32 $2, $4, $6\nvmul.f32 $3, $5, $7\nvadd.f32 $0, $2, $0\nvadd.f32 $1, $3, $1",
        "=t,=t,=&t,=&t,t,t,t,t,0,1", inputs, 6, false);
    LLVMValueRef sums = LLVMGetPoison(pair);
    for (unsigned lane = 0; lane < 2; lane++)
        sums = LLVMBuildInsertElement(
            builder, sums, LLVMBuildExtractValue(builder, results, lane, ""), lanes[lane], "");
    return sums;
}

static const struct loop_value *widened_word(const struct loop_value *value)
{
    return value->op == LOOP_CONVERT && value->operands[0]->type.element == DTYPE_S32
               ? value->operands[0]
               : NULL;
}

LLVMValueRef thumb_high_product(const struct llvm_unit *unit, LLVMBuilderRef builder,
                                const struct loop_value *convert, const LLVMValueRef *values)
{
    const struct loop_value *high = convert->operands[0];
    if (convert->type.element != DTYPE_S32 || high->op != LOOP_SHR || high->type.lanes != 1 ||
        high->type.element != DTYPE_S64 || high->operands[0]->op != LOOP_MUL ||
        high->operands[1]->op != LOOP_CONSTANT ||
        literal_int(high->operands[1]->literal, 0) != 32 ||
        !target_has_feature(unit->target, "mclass") || !target_has_feature(unit->target, "dsp"))
        return NULL;
    const struct loop_value *x = widened_word(high->operands[0]->operands[0]),
                            *y = widened_word(high->operands[0]->operands[1]);
    if (!x || !y || x->op == LOOP_CONSTANT || y->op != LOOP_CONSTANT)
        return NULL;
    int64_t factor = literal_int(y->literal, 0);
    if (factor > 0 && factor == power_of_two_above(factor)) /* a shift */
        return NULL;
    LLVMTypeRef word = LLVMInt32TypeInContext(unit->context);
    LLVMValueRef inputs[] = {values[x->id], LLVMConstInt(word, (uint32_t)factor, false)};
    return thumb_assembly(builder, word, "smmul $0, $1, $2", "=r,r,r", inputs, 2, false);
}

LLVMValueRef thumb_saturation(const struct llvm_unit *unit, LLVMBuilderRef builder,
                              const struct loop_value *select, const LLVMValueRef *values)
{
    if (select->type.element != DTYPE_S32 || select->type.lanes != 1)
        return NULL;
    int64_t most = uniform_number(select->operands[1]);
    bool is_all_ones = most > 0 && (most & (most + 1)) == 0;
    const struct loop_value *x = is_all_ones ? before_clamp(select, -most - 1, most) : NULL;
    if (!x || x->op != LOOP_TO_INTEGER)
        return NULL;
    unsigned bits = (unsigned)__builtin_popcountll((uint64_t)most) + 1;
    LLVMValueRef callee = llvm_intrinsic(unit, "llvm.arm.ssat", NULL, 0);
    LLVMValueRef arguments[] = {values[x->id],
                                LLVMConstInt(LLVMTypeOf(values[x->id]), bits, false)};
    return LLVMBuildCall2(builder, LLVMGlobalGetValueType(callee), callee, arguments, 2, "");
}

LLVMValueRef thumb_to_integer(const struct llvm_unit *unit, LLVMBuilderRef builder, LLVMValueRef x,
                              bool rounds)
{
    LLVMTypeRef types[] = {LLVMInt32TypeInContext(unit->context), LLVMTypeOf(x)};
    if (LLVMGetTypeKind(types[1]) == LLVMVectorTypeKind)
        types[0] = LLVMVectorType(types[0], LLVMGetVectorSize(types[1]));
    LLVMValueRef callee = rounds ? llvm_intrinsic(unit, "llvm.arm.vcvtr", &types[1], 1)
                                 : llvm_intrinsic(unit, "llvm.fptosi.sat", types, 2);
    x = LLVMBuildCall2(builder, LLVMGlobalGetValueType(callee), callee, &x, 1, "");
    return LLVMBuildBitCast(builder, x, types[0], "");
}
