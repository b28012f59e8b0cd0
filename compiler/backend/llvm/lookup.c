/* The loop IR's lookup, as each target's instructions. */
#include "backend/llvm/lanes.h"
#include "backend/llvm/translate.h"

#include "target/lookup_units.h"

struct lookup {
    const struct llvm_unit *unit;
    LLVMBuilderRef builder;
    LLVMValueRef table;
    unsigned lanes; /* of one instruction */
};

static LLVMTypeRef bytes_type(const struct lookup *l, unsigned lanes)
{
    return LLVMVectorType(LLVMInt8TypeInContext(l->unit->context), lanes);
}

static LLVMValueRef word(const struct lookup *l, unsigned value)
{
    return LLVMConstInt(LLVMInt32TypeInContext(l->unit->context), value, false);
}

static LLVMValueRef all_bytes(const struct lookup *l, unsigned value)
{
    LLVMValueRef bytes[MAX_LANES];
    for (unsigned i = 0; i < l->lanes; i++)
        bytes[i] = LLVMConstInt(LLVMInt8TypeInContext(l->unit->context), value, false);
    return LLVMConstVector(bytes, l->lanes);
}

static LLVMValueRef table_part(const struct lookup *l, unsigned first, unsigned count)
{
    LLVMValueRef offset = word(l, first);
    LLVMValueRef address = LLVMBuildGEP2(l->builder, LLVMInt8TypeInContext(l->unit->context),
                                         l->table, &offset, 1, "");
    LLVMValueRef part = LLVMBuildLoad2(l->builder, bytes_type(l, count), address, "");
    LLVMSetAlignment(part, 1);
    return lanes_from(l->builder, part, part, 0, l->lanes);
}

static LLVMValueRef call(const struct lookup *l, const char *name, LLVMValueRef *arguments,
                         LLVMTypeRef *types, size_t type_count)
{
    LLVMValueRef callee = llvm_intrinsic(l->unit, name, types, type_count);
    return LLVMBuildCall2(l->builder, LLVMGlobalGetValueType(callee), callee, arguments,
                          LLVMCountParams(callee), "");
}

/* Each half of the table is two registers, and the sign chooses the half. */
static LLVMValueRef by_halves(const struct lookup *l, LLVMValueRef x)
{
    LLVMValueRef halves[2];
    for (unsigned i = 0; i < 2; i++)
        halves[i] =
            call(l, "llvm.x86.avx512.vpermi2var.qi.512",
                 (LLVMValueRef[]){table_part(l, 128 * i, 64), x, table_part(l, 128 * i + 64, 64)},
                 NULL, 0);
    LLVMValueRef is_high = LLVMBuildICmp(l->builder, LLVMIntSLT, x, all_bytes(l, 0), "");
    return LLVMBuildSelect(l->builder, is_high, halves[1], halves[0], "");
}

/* A shuffle gives zero for a negative index. So with an index that falls by 16 in each step, a lane
 * collects the sixteenths up to its own. Each is XORed with the one before, so all others cancel.
 */
static LLVMValueRef by_sixteenths(const struct lookup *l, LLVMValueRef x)
{
    enum { PART = 16, HALF = LOOKUP_TABLE_BYTES / 2 };
    LLVMBuilderRef builder = l->builder;
    LLVMValueRef index = LLVMBuildAnd(builder, x, all_bytes(l, HALF - 1), "");
    LLVMValueRef halves[] = {all_bytes(l, 0), all_bytes(l, 0)};
    LLVMTypeRef type = LLVMTypeOf(x);
    for (unsigned first = 0; first < HALF; first += PART) {
        for (unsigned i = 0; i < 2; i++) {
            LLVMValueRef part = table_part(l, HALF * i + first, PART);
            if (first > 0)
                part =
                    LLVMBuildXor(builder, part, table_part(l, HALF * i + first - PART, PART), "");
            part = call(l, "llvm.x86.avx2.pshuf.b", (LLVMValueRef[]){part, index}, NULL, 0);
            halves[i] = LLVMBuildXor(builder, halves[i], part, "");
        }
        index = call(l, "llvm.ssub.sat", (LLVMValueRef[]){index, all_bytes(l, PART)}, &type, 1);
    }
    LLVMValueRef is_high = LLVMBuildICmp(builder, LLVMIntSLT, x, all_bytes(l, 0), "");
    return LLVMBuildSelect(builder, is_high, halves[1], halves[0], "");
}

/* Each step leaves the lanes whose index is beyond its four registers. */
static LLVMValueRef by_quarters(const struct lookup *l, LLVMValueRef x)
{
    LLVMTypeRef type = LLVMTypeOf(x);
    LLVMValueRef arguments[6] = {x};
    for (unsigned first = 0; first < LOOKUP_TABLE_BYTES; first += 64) {
        for (unsigned i = 0; i < 4; i++)
            arguments[1 + i] = table_part(l, first + 16 * i, 16);
        arguments[5] = LLVMBuildXor(l->builder, x, all_bytes(l, first), "");
        arguments[0] = call(l, "llvm.aarch64.neon.tbx4", arguments, &type, 1);
    }
    return arguments[0];
}

static LLVMValueRef by_gathering(const struct lookup *l, LLVMValueRef x)
{
    LLVMTypeRef types[] = {LLVMTypeOf(x), LLVMTypeOf(l->table), LLVMTypeOf(x)};
    /* Of 8 bits, at unscaled offsets, and unsigned. */
    LLVMValueRef arguments[] = {l->table, x, word(l, 8), word(l, 0), word(l, 1)};
    return call(l, "llvm.arm.mve.vldr.gather.offset", arguments, types, COUNT_OF(types));
}

static LLVMValueRef look_up(const struct lookup *l, enum lookup_instruction instruction,
                            LLVMValueRef x)
{
    static LLVMValueRef (*const methods[])(const struct lookup *,
                                           LLVMValueRef) = {[LOOKUP_VPERMI2B] = by_halves,
                                                            [LOOKUP_VPSHUFB] = by_sixteenths,
                                                            [LOOKUP_TBX] = by_quarters,
                                                            [LOOKUP_VLDRB] = by_gathering};
    unsigned lanes = LLVMGetVectorSize(LLVMTypeOf(x));
    if (lanes <= l->lanes) {
        LLVMValueRef found = methods[instruction](l, lanes_from(l->builder, x, x, 0, l->lanes));
        return lanes_from(l->builder, found, found, 0, lanes);
    }
    LLVMValueRef low = look_up(l, instruction, lanes_from(l->builder, x, x, 0, lanes / 2));
    return lanes_from(l->builder, low,
                      look_up(l, instruction, lanes_from(l->builder, x, x, lanes / 2, lanes / 2)),
                      0, lanes);
}

LLVMValueRef llvm_translate_lookup(const struct llvm_unit *unit, LLVMBuilderRef builder,
                                   const struct lookup_unit *lookup_unit, LLVMValueRef table,
                                   LLVMValueRef indices)
{
    const struct lookup l = {unit, builder, table, (unsigned)lookup_unit->lanes};
    /* The lanes that only fill a register are read too. */
    return look_up(&l, lookup_unit->instruction, LLVMBuildFreeze(builder, indices, ""));
}
