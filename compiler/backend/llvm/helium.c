#include "backend/llvm/helium.h"

#include "backend/llvm/clamps.h"

enum { HELIUM_BYTES = 16 };

bool helium_shuffles_as_bytes(const struct llvm_unit *unit, struct loop_type type)
{
    return type.element == DTYPE_BOOL && target_has_feature(unit->target, "mve");
}

LLVMValueRef helium_shuffle_bools(const struct llvm_unit *unit, LLVMBuilderRef builder,
                                  LLVMValueRef x, LLVMValueRef y, LLVMValueRef mask)
{
    LLVMTypeRef bytes = LLVMVectorType(llvm_element_type(unit->context, DTYPE_U8),
                                       LLVMGetVectorSize(LLVMTypeOf(x)));
    y = LLVMBuildZExt(builder, y, bytes, "");
    x = LLVMBuildZExt(builder, x, bytes, "");
    LLVMValueRef shuffled = LLVMBuildShuffleVector(builder, x, y, mask, "");
    return LLVMBuildICmp(builder, LLVMIntNE, shuffled, LLVMConstNull(LLVMTypeOf(shuffled)), "");
}

/* Hides from LLVM how a vector of whole floats' size was made. It costs no instruction. */
static LLVMValueRef fenced(const struct llvm_unit *unit, LLVMBuilderRef builder, LLVMValueRef x,
                           unsigned bytes)
{
    LLVMTypeRef floats =
        LLVMVectorType(llvm_element_type(unit->context, DTYPE_F32), bytes / sizeof(float));
    LLVMValueRef bits = LLVMBuildBitCast(builder, x, floats, "");
    LLVMValueRef fence = llvm_intrinsic(unit, "llvm.arithmetic.fence", &floats, 1);
    bits = LLVMBuildCall2(builder, LLVMGlobalGetValueType(fence), fence, &bits, 1, "");
    return LLVMBuildBitCast(builder, bits, LLVMTypeOf(x), "");
}

/* A load stays in view, since it can widen by itself. */
LLVMValueRef helium_guard_widening(const struct llvm_unit *unit, LLVMBuilderRef builder,
                                   LLVMValueRef x, const struct loop_value *convert)
{
    const struct loop_value *narrow = convert->operands[0];
    unsigned bytes = register_bytes(narrow->type);
    if (narrow->op == LOOP_LOAD || narrow->type.element == DTYPE_BOOL ||
        dtype_is(narrow->type.element, TYPES_FLOAT) || bytes < HELIUM_BYTES ||
        register_bytes(convert->type) <= bytes || !target_has_feature(unit->target, "mve"))
        return x;
    return fenced(unit, builder, x, bytes);
}

LLVMValueRef helium_guard_comparand(const struct llvm_unit *unit, LLVMBuilderRef builder,
                                    LLVMValueRef y, struct loop_type type)
{
    if (type.lanes == 1 || type.element != DTYPE_F32 || !target_has_feature(unit->target, "mve.fp"))
        return y;
    return fenced(unit, builder, y, register_bytes(type));
}

bool helium_loads_as_words(const struct llvm_unit *unit, struct loop_type type, unsigned alignment)
{
    return type.element == DTYPE_S8 && type.lanes == HELIUM_BYTES && alignment >= sizeof(float) &&
           target_has_feature(unit->target, "mve.fp");
}

LLVMValueRef helium_load_words(const struct llvm_unit *unit, LLVMBuilderRef builder,
                               LLVMValueRef address, LLVMTypeRef type)
{
    LLVMValueRef loaded = LLVMBuildLoad2(builder, type, address, "");
    LLVMSetAlignment(loaded, sizeof(float));
    return fenced(unit, builder, loaded, HELIUM_BYTES);
}

/* Each element is shifted and saturated into its own low half. */
static LLVMValueRef shift_and_narrow(const struct llvm_unit *unit, LLVMBuilderRef builder,
                                     LLVMValueRef x, unsigned bits, int64_t count, bool is_unsigned)
{
    LLVMTypeRef i32 = LLVMInt32TypeInContext(unit->context);
    LLVMTypeRef types[] = {
        LLVMVectorType(LLVMIntTypeInContext(unit->context, bits / 2), 2 * 8 * HELIUM_BYTES / bits),
        LLVMVectorType(LLVMIntTypeInContext(unit->context, bits), 8 * HELIUM_BYTES / bits)};
    LLVMValueRef callee = llvm_intrinsic(unit, "llvm.arm.mve.vshrn", types, 2);
    /* It saturates, does not round, takes signed elements, and fills the bottom halves. */
    LLVMValueRef no = LLVMConstNull(i32);
    LLVMValueRef arguments[] = {LLVMBuildBitCast(builder, x, types[0], ""),
                                LLVMBuildBitCast(builder, x, types[1], ""),
                                LLVMConstInt(i32, (uint64_t)count, false),
                                LLVMConstInt(i32, 1, false),
                                no,
                                LLVMConstInt(i32, is_unsigned, false),
                                no,
                                no};
    return LLVMBuildCall2(builder, LLVMGlobalGetValueType(callee), callee, arguments,
                          COUNT_OF(arguments), "");
}

LLVMValueRef helium_narrow(const struct llvm_unit *unit, LLVMBuilderRef builder,
                           const struct loop_value *convert, const LLVMValueRef *values)
{
    enum { FIRST_SHIFT = 16, SECOND_SHIFT = 8 }; /* the most that each can take */
    enum dtype type = convert->type.element;
    const struct loop_value *x = convert->operands[0];
    if ((type != DTYPE_S8 && type != DTYPE_U8) || x->type.element != DTYPE_S32 ||
        x->type.lanes != HELIUM_BYTES / 4 || !target_has_feature(unit->target, "mve"))
        return NULL;
    x = before_clamp(x, dtype_lowest(type), (int64_t)dtype_highest(type));
    if (!x || x->op != LOOP_SHR || x->operands[0]->op == LOOP_CONSTANT)
        return NULL;
    const struct loop_value *count = x->operands[1];
    if (count->op == LOOP_SPLAT)
        count = count->operands[0];
    if (count->op == LOOP_AND && uniform_number(count->operands[1]) == 31)
        count = count->operands[0];
    int64_t shift = uniform_number(count);
    if (shift < 2 || shift > FIRST_SHIFT + SECOND_SHIFT)
        return NULL;
    /* What the first saturates, the second must too, and 32767 >> 8 is not the highest u8. */
    int64_t first = min64(shift - 1, FIRST_SHIFT);
    if (shift - first == SECOND_SHIFT && type == DTYPE_U8)
        return NULL;
    LLVMValueRef words = values[x->operands[0]->id];
    LLVMValueRef halves = shift_and_narrow(unit, builder, words, 32, first, false);
    LLVMValueRef bytes =
        shift_and_narrow(unit, builder, halves, 16, shift - first, type == DTYPE_U8);
    return LLVMBuildTrunc(builder, LLVMBuildBitCast(builder, bytes, LLVMTypeOf(words), ""),
                          LLVMVectorType(llvm_element_type(unit->context, type), 4), "");
}
