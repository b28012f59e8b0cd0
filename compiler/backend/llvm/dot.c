/* The loop IR's dot and to_bf16, as each target's instructions. */
#include "backend/llvm/translate.h"

#include "support/text.h"

struct dot {
    const struct llvm_unit *unit;
    LLVMBuilderRef builder;
    LLVMValueRef sums, left, right;
    bool left_is_signed;
    unsigned terms, lanes;
    int64_t right_offset;
};

static LLVMTypeRef integers(const struct dot *dot, unsigned bits, unsigned lanes)
{
    LLVMTypeRef element = LLVMIntTypeInContext(dot->unit->context, bits);
    return lanes > 1 ? LLVMVectorType(element, lanes) : element;
}

static LLVMValueRef word(const struct dot *dot, unsigned value)
{
    return LLVMConstInt(integers(dot, 32, 1), value, false);
}

static unsigned lanes_of(LLVMValueRef vector)
{
    return LLVMGetVectorSize(LLVMTypeOf(vector));
}

static LLVMValueRef extended(const struct dot *dot, LLVMValueRef x, unsigned bits, bool is_signed)
{
    return LLVMBuildIntCast2(dot->builder, x, integers(dot, bits, lanes_of(x)), is_signed, "");
}

static LLVMValueRef each_lane(const struct dot *dot, unsigned bits, unsigned lanes, int64_t value)
{
    LLVMValueRef values[MAX_LANES];
    for (unsigned i = 0; i < lanes; i++)
        values[i] = LLVMConstInt(integers(dot, bits, 1), (uint64_t)value, true);
    return LLVMConstVector(values, lanes);
}

/* The weights with their offset, in elements of that size. */
static LLVMValueRef weights(const struct dot *dot, unsigned bits)
{
    LLVMValueRef right = extended(dot, dot->right, bits, true);
    if (dot->right_offset == 0)
        return right;
    return LLVMBuildAdd(dot->builder, right,
                        each_lane(dot, bits, lanes_of(right), dot->right_offset), "");
}

/* Lane i is lane first + i * step of x, counted around its end. */
static LLVMValueRef every(const struct dot *dot, LLVMValueRef x, unsigned first, unsigned step,
                          unsigned lanes)
{
    LLVMValueRef mask[MAX_LANES];
    for (unsigned i = 0; i < lanes; i++)
        mask[i] = word(dot, (first + i * step) % lanes_of(x));
    return LLVMBuildShuffleVector(dot->builder, x, x, LLVMConstVector(mask, lanes), "");
}

/* The left terms for each sum, in elements of that size. Shared ones fill a word, which a load
 * can broadcast. */
static LLVMValueRef left_for_all(const struct dot *dot, unsigned bits)
{
    LLVMValueRef left = dot->left;
    if (lanes_of(left) == dot->terms) {
        left = LLVMBuildBitCast(dot->builder, left, integers(dot, 32, 1), "");
        left = LLVMBuildInsertElement(dot->builder, LLVMGetPoison(integers(dot, 32, dot->lanes)),
                                      left, word(dot, 0), "");
        left = every(dot, left, 0, 0, dot->lanes);
    }
    return LLVMBuildBitCast(dot->builder, left, integers(dot, bits, dot->lanes * 32 / bits), "");
}

static LLVMValueRef call(const struct dot *dot, const char *name, LLVMValueRef *arguments,
                         unsigned count, LLVMTypeRef *types, size_t type_count)
{
    LLVMValueRef callee = llvm_intrinsic(dot->unit, name, types, type_count);
    for (unsigned i = 0; i < count; i++)
        arguments[i] =
            LLVMBuildBitCast(dot->builder, arguments[i], LLVMTypeOf(LLVMGetParam(callee, i)), "");
    return LLVMBuildCall2(dot->builder, LLVMGlobalGetValueType(callee), callee, arguments, count,
                          "");
}

static LLVMValueRef add_pairs(const struct dot *dot, const char *name)
{
    LLVMValueRef arguments[] = {left_for_all(dot, 16), weights(dot, 16)};
    return LLVMBuildAdd(dot->builder, dot->sums, call(dot, name, arguments, 2, NULL, 0), "");
}

/* LLVM would regroup the sums of several steps, and run out of registers. This costs no
 * instruction. */
static LLVMValueRef fenced(const struct dot *dot, LLVMValueRef sums)
{
    LLVMTypeRef floats = LLVMVectorType(LLVMFloatTypeInContext(dot->unit->context), dot->lanes);
    return LLVMBuildBitCast(dot->builder, call(dot, "llvm.arithmetic.fence", &sums, 1, &floats, 1),
                            LLVMTypeOf(dot->sums), "");
}

static LLVMValueRef add_quads(const struct dot *dot)
{
    LLVMValueRef arguments[] = {dot->sums, left_for_all(dot, 8), weights(dot, 8)};
    const char *name =
        text_format(dot->unit->source->arena, "llvm.x86.avx512.vpdpbusd.%u", 32 * dot->lanes);
    return call(dot, name, arguments, 3, NULL, 0);
}

/* Only the last operand can be a lane of a register. */
static LLVMValueRef add_signed_quads(const struct dot *dot)
{
    LLVMValueRef arguments[] = {dot->sums, weights(dot, 8), left_for_all(dot, 8)};
    LLVMTypeRef types[] = {LLVMTypeOf(dot->sums), LLVMTypeOf(dot->right)};
    return call(dot, "llvm.aarch64.neon.sdot", arguments, 3, types, 2);
}

static LLVMValueRef add_across(const struct dot *dot)
{
    unsigned bits = 128 / dot->terms;
    LLVMValueRef left = extended(dot, dot->left, bits, dot->left_is_signed);
    /* Signed, adding, and with no lanes exchanged. */
    LLVMValueRef no = word(dot, 0);
    LLVMValueRef arguments[] = {no, no, no, dot->sums, left, weights(dot, bits)};
    LLVMTypeRef type = LLVMTypeOf(left);
    return call(dot, "llvm.arm.mve.vmldava", arguments, COUNT_OF(arguments), &type, 1);
}

/* Two of four terms, in the halves of a word: bytes 0 and 2 or 1 and 3, or two neighbours. */
static LLVMValueRef two_terms(const struct dot *dot, LLVMValueRef four, bool is_signed,
                              unsigned which, int64_t offset)
{
    LLVMTypeRef i32 = integers(dot, 32, 1);
    if (LLVMTypeOf(four) == integers(dot, 16, 4))
        return LLVMBuildExtractElement(
            dot->builder, LLVMBuildBitCast(dot->builder, four, integers(dot, 32, 2), ""),
            word(dot, which), "");
    LLVMValueRef bytes = LLVMBuildBitCast(dot->builder, four, i32, "");
    if (which)
        bytes = call(dot, "llvm.fshr", (LLVMValueRef[]){bytes, bytes, word(dot, 8)}, 3, &i32, 1);
    if (offset != 0) {
        LLVMValueRef arguments[] = {word(dot, (uint16_t)offset * 0x10001U), bytes};
        return call(dot, "llvm.arm.sxtab16", arguments, 2, NULL, 0);
    }
    return call(dot, is_signed ? "llvm.arm.sxtb16" : "llvm.arm.uxtb16", &bytes, 1, NULL, 0);
}

LLVMValueRef llvm_widen_pair(const struct llvm_unit *unit, LLVMBuilderRef builder,
                             const struct loop_value *convert, const LLVMValueRef *values)
{
    const struct loop_value *pair = convert->operands[0];
    if (convert->type.element != DTYPE_S16 || pair->op != LOOP_SHUFFLE || pair->type.lanes != 2 ||
        (pair->type.element != DTYPE_S8 && pair->type.element != DTYPE_U8))
        return NULL;
    const struct loop_value *four = pair->operands[0];
    if (four->type.lanes != 4 || four->op == LOOP_CONSTANT || pair->order[0] > 1 ||
        pair->order[1] != pair->order[0] + 2 || assembly_method(unit->target) != TILE_HOLDS_ROWS)
        return NULL;
    const struct dot dot = {.unit = unit, .builder = builder};
    LLVMValueRef halves = two_terms(&dot, values[four->id], pair->type.element == DTYPE_S8,
                                    (unsigned)pair->order[0], 0);
    return LLVMBuildBitCast(builder, halves, integers(&dot, 16, 2), "");
}

static LLVMValueRef add_halves(const struct dot *dot)
{
    LLVMValueRef sum = dot->sums;
    for (unsigned which = 0; which < 2; which++) {
        LLVMValueRef arguments[] = {two_terms(dot, dot->left, dot->left_is_signed, which, 0), NULL,
                                    sum};
        arguments[1] = two_terms(dot, dot->right, true, which, dot->right_offset);
        bool starts = LLVMIsNull(sum);
        sum =
            call(dot, starts ? "llvm.arm.smuad" : "llvm.arm.smlad", arguments, 3 - starts, NULL, 0);
    }
    return sum;
}

static LLVMValueRef multiply_matrices(const struct dot *dot, const char *name, size_t type_count)
{
    LLVMValueRef arguments[] = {dot->sums, dot->left,
                                dot->right_offset ? weights(dot, 8) : dot->right};
    LLVMTypeRef types[] = {LLVMTypeOf(dot->sums), LLVMTypeOf(dot->right)};
    return call(dot, name, arguments, 3, types, type_count);
}

/* The 16-bit products of the first or the last half of the terms. */
static LLVMValueRef half_products(const struct dot *dot, unsigned half)
{
    unsigned count = dot->terms / 2;
    LLVMValueRef arguments[] = {every(dot, dot->left, half * count, 1, count),
                                every(dot, weights(dot, 8), half * count, 1, count)};
    LLVMTypeRef type = integers(dot, 16, count);
    return call(dot, "llvm.aarch64.neon.smull", arguments, 2, &type, 1);
}

static LLVMValueRef add_neighbours(const struct dot *dot, LLVMValueRef sums, LLVMValueRef products)
{
    LLVMTypeRef types[] = {LLVMTypeOf(sums), LLVMTypeOf(products)};
    LLVMValueRef pairs = call(dot, "llvm.aarch64.neon.saddlp", &products, 1, types, 2);
    return LLVMBuildAdd(dot->builder, sums, pairs, "");
}

static LLVMValueRef add_widening(const struct dot *dot, bool joins_halves)
{
    LLVMValueRef first = half_products(dot, 0), last = half_products(dot, 1);
    if (joins_halves)
        return add_neighbours(dot, dot->sums, LLVMBuildAdd(dot->builder, first, last, ""));
    return add_neighbours(dot, add_neighbours(dot, dot->sums, first), last);
}

static LLVMValueRef add_bf16_pairs(const struct dot *dot, const char *name, size_t type_count)
{
    LLVMValueRef arguments[] = {dot->sums, dot->right, left_for_all(dot, 16)};
    LLVMTypeRef types[] = {
        LLVMTypeOf(dot->sums),
        LLVMVectorType(LLVMBFloatTypeInContext(dot->unit->context), 2 * dot->lanes)};
    return call(dot, name, arguments, 3, types, type_count);
}

/* For each sum, the lane of one side that has that term. */
static LLVMValueRef term_lanes(const struct dot *dot, const struct dot_unit *unit, int side,
                               LLVMValueRef x, int term)
{
    int columns = (int)dot->lanes / rows_in_register(unit);
    LLVMValueRef mask[MAX_LANES];
    for (int sum = 0; sum < (int)dot->lanes; sum++) {
        int group = side == 0 && unit->pairs_rows ? sum / columns : sum % columns;
        int lane = group * terms_in_lane(unit) +
                   dot_weight_place(side == 1 && unit->swaps_middle_terms, term);
        mask[sum] = word(dot, (unsigned)lane % lanes_of(x));
    }
    return LLVMBuildShuffleVector(dot->builder, x, x, LLVMConstVector(mask, dot->lanes), "");
}

static LLVMValueRef add_by_lanes(const struct dot *dot, const struct dot_unit *unit)
{
    LLVMBuilderRef builder = dot->builder;
    bool is_float = unit->stored == STORED_BF16;
    LLVMValueRef sums = dot->sums;
    LLVMValueRef sides[] = {extended(dot, dot->left, 32, dot->left_is_signed), weights(dot, 32)};
    for (int term = 0; term < terms_in_lane(unit); term++) {
        LLVMValueRef x[2];
        for (int side = 0; side < 2; side++) {
            x[side] = term_lanes(dot, unit, side, sides[side], term);
            if (is_float)
                x[side] = LLVMBuildShl(builder, x[side], each_lane(dot, 32, dot->lanes, 16), "");
            x[side] = LLVMBuildBitCast(builder, x[side], LLVMTypeOf(sums), "");
        }
        LLVMValueRef products =
            LLVMBuildBinOp(builder, is_float ? LLVMFMul : LLVMMul, x[0], x[1], "");
        sums = LLVMBuildBinOp(builder, is_float ? LLVMFAdd : LLVMAdd, sums, products, "");
    }
    return sums;
}

/* For 4, 8 and 16 sums. */
static const char *const pmaddwd_names[] = {"llvm.x86.sse2.pmadd.wd", "llvm.x86.avx2.pmadd.wd",
                                            "llvm.x86.avx512.pmaddw.d.512"};

static LLVMValueRef add_byte_pairs(const struct dot *dot)
{
    static const char *const names[] = {"llvm.x86.ssse3.pmadd.ub.sw.128",
                                        "llvm.x86.avx2.pmadd.ub.sw",
                                        "llvm.x86.avx512.pmaddubs.w.512"};
    LLVMValueRef bytes[] = {left_for_all(dot, 8), weights(dot, 8)};
    LLVMValueRef pairs[] = {call(dot, names[dot->lanes / 8], bytes, 2, NULL, 0),
                            each_lane(dot, 16, 2 * dot->lanes, 1)};
    LLVMValueRef quads = call(dot, pmaddwd_names[dot->lanes / 8], pairs, 2, NULL, 0);
    return LLVMBuildAdd(dot->builder, dot->sums, quads, "");
}

LLVMValueRef llvm_translate_dot(const struct llvm_unit *unit, LLVMBuilderRef builder,
                                const struct loop_value *value, const LLVMValueRef *operands)
{
    const struct dot dot = {
        .unit = unit,
        .builder = builder,
        .sums = operands[0],
        .left = operands[1],
        .right = operands[2],
        .left_is_signed = dtype_is(value->operands[1]->type.element, TYPES_SIGNED),
        .terms = (unsigned)value->unit->terms,
        .lanes = (unsigned)value->type.lanes,
        .right_offset = value->number,
    };
    switch (value->unit->instruction) {
    case DOT_PMADDWD:
        return fenced(&dot, add_pairs(&dot, pmaddwd_names[dot.lanes / 8]));
    case DOT_PMADDUBSW:
        return fenced(&dot, add_byte_pairs(&dot));
    case DOT_WASM:
        return add_pairs(&dot, "llvm.wasm.dot");
    case DOT_VPDPBUSD:
        return add_quads(&dot);
    case DOT_SDOT:
        return add_signed_quads(&dot);
    case DOT_SMMLA:
        return multiply_matrices(&dot, "llvm.aarch64.neon.smmla", 2);
    case DOT_SMLAL:
    case DOT_SMULL:
        return add_widening(&dot, value->unit->instruction == DOT_SMLAL);
    case DOT_VDPBF16PS:
        return add_bf16_pairs(
            &dot,
            text_format(unit->source->arena, "llvm.x86.avx512bf16.dpbf16ps.%u", 32 * dot.lanes), 0);
    case DOT_BFDOT:
        return add_bf16_pairs(&dot, "llvm.aarch64.neon.bfdot", 2);
    case DOT_BFMMLA:
        return multiply_matrices(&dot, "llvm.aarch64.neon.bfmmla", 0);
    case DOT_VMLADAV:
        return add_across(&dot);
    case DOT_SMLAD:
        return add_halves(&dot);
    default:
        return add_by_lanes(&dot, value->unit);
    }
}

LLVMValueRef llvm_translate_to_bf16(const struct llvm_unit *unit, LLVMBuilderRef builder,
                                    const struct loop_value *value, LLVMValueRef x)
{
    const struct dot dot = {.unit = unit, .builder = builder, .lanes = lanes_of(x)};
    LLVMTypeRef bits = integers(&dot, 16, dot.lanes), floats = LLVMTypeOf(x);
    if (value->unit->instruction == DOT_VDPBF16PS)
        return LLVMBuildBitCast(
            builder, call(&dot, "llvm.x86.avx512bf16.cvtneps2bf16.512", &x, 1, NULL, 0), bits, "");
    /* No one spelling in LLVM's IR gives this instruction in all its versions. */
    static const char text[] = "bfcvtn $0.4h, $1.4s", constraints[] = "=w,w";
    LLVMTypeRef type = LLVMFunctionType(bits, &floats, 1, false);
    LLVMValueRef code =
        LLVMGetInlineAsm(type, text, sizeof text - 1, constraints, sizeof constraints - 1, false,
                         false, LLVMInlineAsmDialectATT, false);
    return LLVMBuildCall2(builder, type, code, &x, 1, "");
}
