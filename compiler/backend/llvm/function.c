/* One function's body, as LLVM IR.
 *
 * LLVM breaks a vector of odd length into scalars wherever it crosses a branch, so every vector is
 * widened here to a power of two. The spare lanes hold defined values, and never reach memory. */
#include "backend/llvm/translate.h"

#include "backend/llvm/helium.h"
#include "backend/llvm/thumb.h"
#include "loop/alignment.h"
#include "support/integer.h"

enum { LEAST_CROWDING_SUMS = 4 }; /* a smaller tile leaves some registers free */

struct waiting {
    LLVMValueRef slot; /* or NULL */
    const struct loop_value *loop;
};

#include <string.h>

struct translator {
    const struct llvm_unit *unit;
    LLVMContextRef context;
    LLVMBuilderRef builder;
    LLVMValueRef function;
    LLVMValueRef *values;    /* by id */
    const int *alignments;   /* likewise, or NULL */
    struct waiting *waiting; /* by id */
    LLVMBasicBlockRef after_repeat;
    const struct loop_value
        *innermost; /* the for loop whose own body is being translated, or NULL */
};

static LLVMTypeRef element_type(const struct translator *t, enum dtype element)
{
    return llvm_element_type(t->context, element);
}

static LLVMTypeRef value_type(const struct translator *t, struct loop_type type)
{
    LLVMTypeRef element = element_type(t, type.element);
    return type.lanes > 1 ? LLVMVectorType(element, register_lanes(type)) : element;
}

static LLVMValueRef integer(const struct translator *t, enum dtype type, int64_t value)
{
    uint64_t mask = UINT64_MAX >> (64 - 8 * dtype_bytes(type));
    return LLVMConstInt(element_type(t, type), (uint64_t)value & mask, false);
}

static LLVMValueRef constant_element(const struct translator *t, const struct literal *literal,
                                     int64_t index)
{
    /* Through its bits, so that a NaN keeps them. */
    struct literal bits = *literal;
    if (dtype_is(literal->type, TYPES_FLOAT))
        bits.type = dtype_of(TYPES_UNSIGNED, dtype_bytes(literal->type));
    return LLVMConstBitCast(integer(t, bits.type, literal_int(&bits, index)),
                            element_type(t, literal->type));
}

/* A value that waits on the stack comes back at its first use in its loop's own body. */
static LLVMValueRef value_of(const struct translator *t, const struct loop_value *value)
{
    struct waiting *waiting = &t->waiting[value->id];
    if (!waiting->slot)
        return t->values[value->id];
    LLVMValueRef loaded =
        LLVMBuildLoad2(t->builder, LLVMGetAllocatedType(waiting->slot), waiting->slot, "");
    LLVMSetVolatile(loaded, true);
    if (waiting->loop == t->innermost) {
        t->values[value->id] = loaded;
        waiting->slot = NULL;
    }
    return loaded;
}

static LLVMValueRef operand(const struct translator *t, const struct loop_value *user, int index)
{
    const struct loop_value *value = user->operands[index];
    if (value->op != LOOP_CONSTANT)
        return value_of(t, value);
    LLVMValueRef lanes[MAX_LANES];
    unsigned count = register_lanes(value->type);
    lanes[0] = constant_element(t, value->literal, 0);
    for (unsigned i = 1; i < count; i++)
        lanes[i] =
            i < value->literal->count ? constant_element(t, value->literal, i) : lanes[i - 1];
    return count > 1 ? LLVMConstVector(lanes, count) : lanes[0];
}

static LLVMValueRef call(const struct translator *t, LLVMValueRef callee, LLVMValueRef *arguments,
                         int count)
{
    return LLVMBuildCall2(t->builder, LLVMGlobalGetValueType(callee), callee, arguments,
                          (unsigned)count, "");
}

static LLVMValueRef call_with_operands(const struct translator *t, LLVMValueRef callee,
                                       const struct loop_value *value)
{
    LLVMValueRef *arguments =
        ARENA_ARRAY(t->unit->source->arena, LLVMValueRef, value->operand_count);
    for (int i = 0; i < value->operand_count; i++)
        arguments[i] = operand(t, value, i);
    return call(t, callee, arguments, value->operand_count);
}

static LLVMValueRef float_intrinsic(const struct translator *t, const char *name,
                                    const struct loop_value *value)
{
    LLVMTypeRef type = value_type(t, value->type);
    return call_with_operands(t, llvm_intrinsic(t->unit, name, &type, 1), value);
}

static LLVMValueRef call_by_name(const struct translator *t, const struct loop_value *value)
{
    LLVMValueRef callee = LLVMGetNamedFunction(t->unit->module, value->name);
    if (!callee) {
        LLVMTypeRef *parameters =
            ARENA_ARRAY(t->unit->source->arena, LLVMTypeRef, value->operand_count);
        for (int i = 0; i < value->operand_count; i++)
            parameters[i] = value_type(t, value->operands[i]->type);
        LLVMTypeRef result =
            value->type.lanes ? value_type(t, value->type) : LLVMVoidTypeInContext(t->context);
        callee = LLVMAddFunction(
            t->unit->module, value->name,
            LLVMFunctionType(result, parameters, (unsigned)value->operand_count, false));
    }
    return call_with_operands(t, callee, value);
}

static LLVMValueRef shuffle_mask(const struct translator *t, const int *order, unsigned count)
{
    LLVMValueRef mask[MAX_LANES];
    for (unsigned i = 0; i < count; i++)
        mask[i] = integer(t, DTYPE_S32, order[i]);
    return LLVMConstVector(mask, count);
}

static LLVMValueRef shuffle(const struct translator *t, LLVMValueRef x, LLVMValueRef y,
                            const int *order, unsigned count)
{
    return LLVMBuildShuffleVector(t->builder, x, y, shuffle_mask(t, order, count), "");
}

/* The first lanes of x, and then zeros if more are asked for. */
static LLVMValueRef resize(const struct translator *t, LLVMValueRef x, unsigned lanes)
{
    unsigned own = LLVMGetVectorSize(LLVMTypeOf(x));
    int order[MAX_LANES];
    for (unsigned i = 0; i < lanes; i++)
        order[i] = (int)min64(i, own);
    return own == lanes ? x : shuffle(t, x, LLVMConstNull(LLVMTypeOf(x)), order, lanes);
}

static struct loop_type in_memory(struct loop_type type)
{
    return (struct loop_type){type.element == DTYPE_BOOL ? DTYPE_U8 : type.element, type.lanes};
}

static LLVMValueRef as_bools(const struct translator *t, LLVMValueRef bytes)
{
    return LLVMBuildICmp(t->builder, LLVMIntNE, bytes, LLVMConstNull(LLVMTypeOf(bytes)), "");
}

static LLVMValueRef translate_shuffle(const struct translator *t, const struct loop_value *value)
{
    struct loop_type from = value->operands[0]->type;
    int order[MAX_LANES];
    for (unsigned i = 0; i < register_lanes(value->type); i++) {
        int lane = value->order[min64(i, value->type.lanes - 1)];
        order[i] = lane < from.lanes ? lane : lane - from.lanes + (int)register_lanes(from);
    }
    LLVMValueRef x = operand(t, value, 0), y = operand(t, value, 1);
    LLVMValueRef mask = shuffle_mask(t, order, register_lanes(value->type));
    if (helium_shuffles_as_bytes(t->unit, from))
        return helium_shuffle_bools(t->unit, t->builder, x, y, mask);
    return LLVMBuildShuffleVector(t->builder, x, y, mask, "");
}

static LLVMValueRef translate_splat(const struct translator *t, const struct loop_value *value)
{
    static const int zeros[MAX_LANES];
    LLVMValueRef poison = LLVMGetPoison(value_type(t, value->type));
    LLVMValueRef first = LLVMBuildInsertElement(t->builder, poison, operand(t, value, 0),
                                                integer(t, DTYPE_S32, 0), "");
    return shuffle(t, first, poison, zeros, register_lanes(value->type));
}

static LLVMValueRef offset(const struct translator *t, LLVMValueRef pointer, LLVMValueRef bytes)
{
    return LLVMBuildGEP2(t->builder, element_type(t, DTYPE_U8), pointer, &bytes, 1, "");
}

/* On a microcontroller, LLVM's strength reduction would give each use of a pointer a register of
 * its own. It cannot see through this intrinsic, which is dropped soon after it. */
static LLVMValueRef shared_offset(const struct translator *t, LLVMValueRef pointer,
                                  LLVMValueRef bytes)
{
    LLVMTypeRef type = LLVMTypeOf(pointer);
    pointer = offset(t, pointer, bytes);
    if (!t->unit->target->is_microcontroller)
        return pointer;
    return call(t, llvm_intrinsic(t->unit, "llvm.strip.invariant.group", &type, 1), &pointer, 1);
}

static LLVMValueRef address_of(const struct translator *t, const struct loop_value *access)
{
    LLVMValueRef pointer = operand(t, access, 0);
    return access->number
               ? offset(t, pointer, integer(t, t->unit->source->index_type, access->number))
               : pointer;
}

static unsigned alignment(const struct translator *t, const struct loop_value *access,
                          struct loop_type type)
{
    int own = dtype_bytes(type.element == DTYPE_NONE ? t->unit->source->index_type : type.element);
    return (unsigned)(t->alignments ? max64(own, loop_access_alignment(t->alignments, access))
                                    : own);
}

static bool needs_mask(const struct translator *t, struct loop_type type)
{
    return t->unit->target->has_masked_memory && register_lanes(type) != (unsigned)type.lanes;
}

/* A masked store of `stored`, or a load if that is NULL. */
static LLVMValueRef masked_access(const struct translator *t, const struct loop_value *value,
                                  struct loop_type type, LLVMValueRef stored)
{
    LLVMValueRef address = address_of(t, value);
    LLVMTypeRef types[] = {value_type(t, type), LLVMTypeOf(address)};
    LLVMValueRef callee =
        llvm_intrinsic(t->unit, stored ? "llvm.masked.store" : "llvm.masked.load", types, 2);
    LLVMValueRef mask[MAX_LANES], arguments[4];
    for (unsigned i = 0; i < register_lanes(type); i++)
        mask[i] = integer(t, DTYPE_BOOL, i < (unsigned)type.lanes);

    int count = 0;
    if (stored)
        arguments[count++] = stored;
    arguments[count++] = address;
    if (LLVMCountParams(callee) == 4) /* LLVM 22 takes no alignment here */
        arguments[count++] = integer(t, DTYPE_S32, alignment(t, value, type));
    arguments[count++] = LLVMConstVector(mask, register_lanes(type));
    if (!stored)
        arguments[count++] = LLVMConstNull(types[0]);
    return call(t, callee, arguments, count);
}

static LLVMValueRef translate_load(const struct translator *t, const struct loop_value *value)
{
    struct loop_type type = in_memory(value->type);
    LLVMValueRef loaded;
    if (needs_mask(t, type)) {
        loaded = masked_access(t, value, type, NULL);
    } else if (helium_loads_as_words(t->unit, type, alignment(t, value, type))) {
        loaded = helium_load_words(t->unit, t->builder, address_of(t, value), value_type(t, type));
    } else {
        LLVMTypeRef element = element_type(t, type.element);
        LLVMTypeRef exact =
            type.lanes > 1 ? LLVMVectorType(element, (unsigned)type.lanes) : element;
        loaded = LLVMBuildLoad2(t->builder, exact, address_of(t, value), "");
        LLVMSetAlignment(loaded, alignment(t, value, type));
        if (type.lanes > 1)
            loaded = resize(t, loaded, register_lanes(type));
    }
    return value->type.element == DTYPE_BOOL ? as_bools(t, loaded) : loaded;
}

static LLVMValueRef translate_store(const struct translator *t, const struct loop_value *value)
{
    struct loop_type type = in_memory(value->operands[1]->type);
    LLVMValueRef stored =
        LLVMBuildZExtOrBitCast(t->builder, operand(t, value, 1), value_type(t, type), "");
    if (needs_mask(t, type)) {
        /* Where LLVM 19 sees that half of a last register is spare, it may narrow a shuffle into
         * one that it cannot select. */
        if (type.lanes * dtype_bytes(type.element) > t->unit->target->vector_bytes)
            stored = LLVMBuildFreeze(t->builder, stored, "");
        return masked_access(t, value, type, stored);
    }
    if (type.lanes > 1)
        stored = resize(t, stored, (unsigned)type.lanes);
    LLVMValueRef store = LLVMBuildStore(t->builder, stored, address_of(t, value));
    LLVMSetAlignment(store, alignment(t, value, type));
    return store;
}

static LLVMValueRef translate_prefetch(const struct translator *t, const struct loop_value *value)
{
    enum { FOR_READING = 0, INTO_L2 = 2, AS_DATA = 1 };
    LLVMTypeRef pointer = element_type(t, DTYPE_NONE);
    LLVMValueRef arguments[] = {address_of(t, value), integer(t, DTYPE_S32, FOR_READING),
                                integer(t, DTYPE_S32, INTO_L2), integer(t, DTYPE_S32, AS_DATA)};
    return call(t, llvm_intrinsic(t->unit, "llvm.prefetch", &pointer, 1), arguments, 4);
}

static LLVMValueRef translate_convert(const struct translator *t, const struct loop_value *value)
{
    enum dtype from = value->operands[0]->type.element, to = value->type.element;
    LLVMValueRef x = operand(t, value, 0);
    LLVMTypeRef type = value_type(t, value->type);
    if (from == DTYPE_NONE)
        return LLVMBuildPtrToInt(t->builder, x, type, "");
    LLVMValueRef special = llvm_widen_pair(t->unit, t->builder, value, t->values);
    special = special ? special : helium_narrow(t->unit, t->builder, value, t->values);
    special = special ? special : thumb_high_product(t->unit, t->builder, value, t->values);
    if (special)
        return special;
    x = helium_guard_widening(t->unit, t->builder, x, value);
    if (dtype_is(from, TYPES_FLOAT) && dtype_is(to, TYPES_FLOAT))
        return LLVMBuildFPCast(t->builder, x, type, "");
    if (dtype_is(to, TYPES_FLOAT))
        return LLVMBuildCast(t->builder, dtype_is(from, TYPES_SIGNED) ? LLVMSIToFP : LLVMUIToFP, x,
                             type, "");
    if (!dtype_is(from, TYPES_FLOAT))
        return LLVMBuildIntCast2(t->builder, x, type, dtype_is(from, TYPES_SIGNED), "");
    x = LLVMBuildCast(t->builder, dtype_is(to, TYPES_SIGNED) ? LLVMFPToSI : LLVMFPToUI, x, type,
                      "");
    return LLVMBuildFreeze(t->builder, x, "");
}

static LLVMValueRef translate_select(const struct translator *t, const struct loop_value *value)
{
    LLVMValueRef saturated = thumb_saturation(t->unit, t->builder, value, t->values);
    if (saturated)
        return saturated;
    LLVMValueRef condition = operand(t, value, 0), if_true = operand(t, value, 1);
    return LLVMBuildSelect(t->builder, condition, if_true, operand(t, value, 2), "");
}

static LLVMValueRef translate_from_half(const struct translator *t, const struct loop_value *value)
{
    LLVMTypeRef halves = LLVMHalfTypeInContext(t->context);
    if (value->type.lanes > 1)
        halves = LLVMVectorType(halves, register_lanes(value->type));
    return LLVMBuildFPExt(t->builder,
                          LLVMBuildBitCast(t->builder, operand(t, value, 0), halves, ""),
                          value_type(t, value->type), "");
}

/* Empty assembly with a side effect, which takes the value and gives it back in one register. */
static LLVMValueRef translate_in_order(const struct translator *t, LLVMValueRef x)
{
    static const char constraints[] = "=w,0";
    LLVMTypeRef type = LLVMTypeOf(x), signature = LLVMFunctionType(type, &type, 1, false);
    if (strcmp(t->unit->target->family, "aarch64") != 0)
        return x;
    LLVMValueRef code = LLVMGetInlineAsm(signature, "", 0, constraints, sizeof constraints - 1,
                                         true, false, LLVMInlineAsmDialectATT, false);
    return LLVMBuildCall2(t->builder, signature, code, &x, 1, "");
}

/* An op's form for floats, for signed integers, and for unsigned integers and bools. */
static const struct {
    int of_floats, of_signed, of_unsigned;
} binary_forms[] = {
    [LOOP_ADD] = {LLVMFAdd, LLVMAdd, LLVMAdd},
    [LOOP_SUB] = {LLVMFSub, LLVMSub, LLVMSub},
    [LOOP_MUL] = {LLVMFMul, LLVMMul, LLVMMul},
    [LOOP_DIV] = {LLVMFDiv, LLVMSDiv, LLVMUDiv},
    [LOOP_REM] = {LLVMFRem, LLVMSRem, LLVMURem},
    [LOOP_AND] = {0, LLVMAnd, LLVMAnd},
    [LOOP_OR] = {0, LLVMOr, LLVMOr},
    [LOOP_XOR] = {0, LLVMXor, LLVMXor},
    [LOOP_SHL] = {0, LLVMShl, LLVMShl},
    [LOOP_SHR] = {0, LLVMAShr, LLVMLShr},
    [LOOP_EQ] = {LLVMRealOEQ, LLVMIntEQ, LLVMIntEQ},
    [LOOP_NE] = {LLVMRealUNE, LLVMIntNE, LLVMIntNE},
    [LOOP_LT] = {LLVMRealOLT, LLVMIntSLT, LLVMIntULT},
    [LOOP_LE] = {LLVMRealOLE, LLVMIntSLE, LLVMIntULE},
};

static LLVMValueRef translate_binary(const struct translator *t, const struct loop_value *value)
{
    enum dtype element = value->operands[0]->type.element;
    bool of_floats = dtype_is(element, TYPES_FLOAT);
    int form = dtype_is(element, TYPES_SIGNED) ? binary_forms[value->op].of_signed
                                               : binary_forms[value->op].of_unsigned;
    if (of_floats)
        form = binary_forms[value->op].of_floats;
    LLVMValueRef x = operand(t, value, 0), y = operand(t, value, 1);
    if (value->op < LOOP_EQ)
        return LLVMBuildBinOp(t->builder, (LLVMOpcode)form, x, y, "");
    y = helium_guard_comparand(t->unit, t->builder, y, value->operands[1]->type);
    return of_floats ? LLVMBuildFCmp(t->builder, (LLVMRealPredicate)form, x, y, "")
                     : LLVMBuildICmp(t->builder, (LLVMIntPredicate)form, x, y, "");
}

static LLVMBasicBlockRef new_block(const struct translator *t)
{
    return LLVMAppendBasicBlockInContext(t->context, t->function, "");
}

static void jump(const struct translator *t, LLVMBasicBlockRef to, LLVMBasicBlockRef continue_in)
{
    LLVMBuildBr(t->builder, to);
    LLVMPositionBuilderAtEnd(t->builder, continue_in);
}

static void branch(const struct translator *t, LLVMValueRef condition, LLVMBasicBlockRef if_true,
                   LLVMBasicBlockRef if_false)
{
    LLVMBuildCondBr(t->builder, condition, if_true, if_false);
    LLVMPositionBuilderAtEnd(t->builder, if_true);
}

static void let_wait(struct translator *t, const struct loop_value *value)
{
    if (t->waiting[value->id].slot)
        return;
    LLVMBasicBlockRef here = LLVMGetInsertBlock(t->builder);
    LLVMPositionBuilderBefore(t->builder,
                              LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(t->function)));
    LLVMValueRef slot = LLVMBuildAlloca(t->builder, LLVMTypeOf(t->values[value->id]), "");
    LLVMPositionBuilderAtEnd(t->builder, here);
    LLVMSetVolatile(LLVMBuildStore(t->builder, t->values[value->id], slot), true);
    t->waiting[value->id] = (struct waiting){slot, t->innermost};
}

/* A tile leaves no register for the counter and the cursors of the loop around it. LLVM would make
 * room for them by spilling the tile's sums, so they wait on the stack instead. */
static void translate_tile(struct translator *t, const struct loop_value *tile)
{
    const struct loop_value *loop = t->innermost;
    if (loop && tile->tile->rows * tile->tile->columns >= LEAST_CROWDING_SUMS) {
        let_wait(t, loop);
        for (int i = 0; loop->body.at[i]->op == LOOP_CURSOR; i++)
            let_wait(t, loop->body.at[i]);
    }
    llvm_translate_tile(t->unit, t->builder, tile, t->values);
}

static void translate_block(struct translator *t, const loop_value_list *block,
                            const struct loop_value *loop);

static LLVMValueRef translate_for(struct translator *t, const struct loop_value *loop)
{
    LLVMValueRef begin = operand(t, loop, 0), end = operand(t, loop, 1);
    LLVMBasicBlockRef before = LLVMGetInsertBlock(t->builder), body = new_block(t),
                      after = new_block(t);
    branch(t, LLVMBuildICmp(t->builder, LLVMIntSLT, begin, end, ""), body, after);
    LLVMValueRef counter = t->values[loop->id] = LLVMBuildPhi(t->builder, LLVMTypeOf(begin), "");
    int cursors = 0;
    LLVMValueRef *phis = ARENA_ARRAY(t->unit->source->arena, LLVMValueRef, loop->body.count);
    for (; cursors < loop->body.count && loop->body.at[cursors]->op == LOOP_CURSOR; cursors++)
        phis[cursors] = t->values[loop->body.at[cursors]->id] =
            LLVMBuildPhi(t->builder, element_type(t, DTYPE_NONE), "");
    translate_block(t, &loop->body, loop);

    LLVMBasicBlockRef sources[] = {before, LLVMGetInsertBlock(t->builder)};
    for (int i = 0; i < cursors; i++) {
        const struct loop_value *cursor = loop->body.at[i];
        LLVMValueRef moved = shared_offset(t, value_of(t, cursor),
                                           integer(t, t->unit->source->index_type, cursor->number));
        LLVMAddIncoming(phis[i], (LLVMValueRef[]){operand(t, cursor, 0), moved}, sources, 2);
    }
    LLVMValueRef next = LLVMBuildNSWAdd(t->builder, value_of(t, loop),
                                        integer(t, loop->type.element, loop->number), "");
    LLVMAddIncoming(counter, (LLVMValueRef[]){begin, next}, sources, 2);
    LLVMBuildCondBr(t->builder,
                    LLVMBuildICmp(t->builder,
                                  cursors > 0 && loop->number == 1 ? LLVMIntNE : LLVMIntSLT, next,
                                  end, ""),
                    body, after);
    LLVMPositionBuilderAtEnd(t->builder, after);
    return counter;
}

static void translate_repeat(struct translator *t, const struct loop_value *loop)
{
    LLVMBasicBlockRef outer = t->after_repeat, body = new_block(t);
    t->after_repeat = new_block(t);
    jump(t, body, body);
    translate_block(t, &loop->body, NULL);
    jump(t, body, t->after_repeat);
    t->after_repeat = outer;
}

static void translate_if(struct translator *t, const struct loop_value *choice)
{
    LLVMBasicBlockRef body = new_block(t), otherwise = new_block(t), after = new_block(t);
    branch(t, operand(t, choice, 0), body, otherwise);
    translate_block(t, &choice->body, NULL);
    jump(t, after, otherwise);
    translate_block(t, &choice->otherwise, NULL);
    jump(t, after, after);
}

static LLVMValueRef translate_value(struct translator *t, const struct loop_value *value)
{
    LLVMBuilderRef builder = t->builder;
    switch (value->op) {
    case LOOP_ADDRESS:
        return llvm_data_address(t->unit, builder, value->data);
    case LOOP_FUNCTION:
        return t->unit->functions[value->callee->id];
    case LOOP_STACK:
        return LLVMBuildArrayAlloca(
            builder, element_type(t, DTYPE_NONE),
            integer(t, DTYPE_S32, ceil_div(value->number, t->unit->target->pointer_bytes)), "");
    case LOOP_OFFSET:
        return shared_offset(t, operand(t, value, 0), operand(t, value, 1));
    case LOOP_GET:
        return LLVMBuildLoad2(builder, value_type(t, value->type), operand(t, value, 0), "");
    case LOOP_SET:
        return LLVMBuildStore(builder, operand(t, value, 1), operand(t, value, 0));
    case LOOP_LOAD:
        return translate_load(t, value);
    case LOOP_STORE:
        return translate_store(t, value);
    case LOOP_PREFETCH:
        return translate_prefetch(t, value);
    case LOOP_COPY:
        return LLVMBuildMemCpy(builder, operand(t, value, 0), 1, operand(t, value, 1), 1,
                               integer(t, t->unit->source->index_type, value->number));
    case LOOP_NEG:
        return dtype_is(value->type.element, TYPES_FLOAT)
                   ? LLVMBuildFNeg(builder, operand(t, value, 0), "")
                   : LLVMBuildNeg(builder, operand(t, value, 0), "");
    case LOOP_ABS:
        return float_intrinsic(t, "llvm.fabs", value);
    case LOOP_SQRT:
        return float_intrinsic(t, "llvm.sqrt", value);
    case LOOP_FLOOR:
        return float_intrinsic(t, "llvm.floor", value);
    case LOOP_CEIL:
        return float_intrinsic(t, "llvm.ceil", value);
    case LOOP_ROUND:
        return float_intrinsic(t, "llvm.nearbyint", value);
    case LOOP_FMA:
        return float_intrinsic(t, "llvm.fma", value);
    case LOOP_DOT:
        return llvm_translate_dot(
            t->unit, builder, value,
            (LLVMValueRef[]){operand(t, value, 0), operand(t, value, 1), operand(t, value, 2)});
    case LOOP_TWO_PRODUCTS:
        return thumb_two_products(
            builder,
            (LLVMValueRef[]){operand(t, value, 0), operand(t, value, 1), operand(t, value, 2)});
    case LOOP_TILE:
        translate_tile(t, value);
        return NULL;
    case LOOP_TO_INTEGER:
        return thumb_to_integer(t->unit, builder, operand(t, value, 0), value->number);
    case LOOP_LOOKUP:
        return llvm_translate_lookup(t->unit, builder, value->lookup_unit, operand(t, value, 0),
                                     operand(t, value, 1));
    case LOOP_SHR_ROUND:
    case LOOP_MUL_Q31:
        return llvm_translate_rounding(t->unit, builder, value->op, operand(t, value, 0),
                                       operand(t, value, 1));
    case LOOP_LIBRARY:
    case LOOP_EXTERNAL:
        return call_by_name(t, value);
    case LOOP_SELECT:
        return translate_select(t, value);
    case LOOP_CONVERT:
        return translate_convert(t, value);
    case LOOP_FROM_HALF:
        return translate_from_half(t, value);
    case LOOP_IN_ORDER:
        return translate_in_order(t, operand(t, value, 0));
    case LOOP_TO_BF16:
        return llvm_translate_to_bf16(t->unit, builder, value, operand(t, value, 0));
    case LOOP_BITCAST:
        return LLVMBuildBitCast(builder, operand(t, value, 0), value_type(t, value->type), "");
    case LOOP_SPLAT:
        return translate_splat(t, value);
    case LOOP_EXTRACT:
        return LLVMBuildExtractElement(builder, operand(t, value, 0),
                                       integer(t, DTYPE_S32, value->number), "");
    case LOOP_INSERT:
        return LLVMBuildInsertElement(builder, operand(t, value, 0), operand(t, value, 1),
                                      integer(t, DTYPE_S32, value->number), "");
    case LOOP_SHUFFLE:
        return translate_shuffle(t, value);
    case LOOP_FOR:
        return translate_for(t, value);
    case LOOP_CURSOR:
        return t->values[value->id];
    case LOOP_REPEAT:
        translate_repeat(t, value);
        return NULL;
    case LOOP_BREAK_UNLESS:
        branch(t, operand(t, value, 0), new_block(t), t->after_repeat);
        return NULL;
    case LOOP_IF:
        translate_if(t, value);
        return NULL;
    case LOOP_CALL:
        return call_with_operands(t, t->unit->functions[value->callee->id], value);
    case LOOP_ASK_CPU:
        return llvm_ask_cpu(t->unit, builder, (int)value->number);
    case LOOP_RETURN:
        LLVMBuildRet(builder, operand(t, value, 0));
        LLVMPositionBuilderAtEnd(builder, new_block(t));
        return NULL;
    default:
        return translate_binary(t, value);
    }
}

static void translate_block(struct translator *t, const loop_value_list *block,
                            const struct loop_value *loop)
{
    for (int i = 0; i < block->count; i++) {
        t->innermost = loop;
        t->values[block->at[i]->id] = translate_value(t, block->at[i]);
    }
}

void llvm_translate_function(const struct llvm_unit *unit, const struct loop_function *function)
{
    struct translator t = {
        .unit = unit,
        .context = unit->context,
        .values = ARENA_ARRAY(unit->source->arena, LLVMValueRef, function->value_count),
        .waiting = ARENA_ARRAY(unit->source->arena, struct waiting, function->value_count),
        .builder = LLVMCreateBuilderInContext(unit->context),
        .function = unit->functions[function->id],
        .alignments = unit->alignments ? unit->alignments[function->id] : NULL,
    };
    LLVMPositionBuilderAtEnd(t.builder, new_block(&t));
    for (int i = 0; i < function->arguments.count; i++)
        t.values[function->arguments.at[i]->id] = LLVMGetParam(t.function, (unsigned)i);
    for (int i = 0; i < function->locals.count; i++) {
        const struct loop_value *local = function->locals.at[i];
        t.values[local->id] = LLVMBuildAlloca(t.builder, value_type(&t, local->type), "");
    }
    translate_block(&t, &function->body, NULL);
    if (function->is_exported)
        LLVMBuildRet(t.builder, integer(&t, DTYPE_S32, 0));
    else
        LLVMBuildRetVoid(t.builder);
    LLVMDisposeBuilder(t.builder);
}
