#include "loop/alignment.h"

#include "support/integer.h"

enum { MOST_ALIGNMENT = 16 };

static int of_number(int64_t number)
{
    uint64_t bits = (uint64_t)number | MOST_ALIGNMENT;
    return (int)(bits & -bits);
}

static int of_operand(const int *known, const struct loop_value *value, int index)
{
    const struct loop_value *operand = value->operands[index];
    if (operand->op != LOOP_CONSTANT)
        return known[operand->id];
    return operand->type.lanes == 1 && dtype_is(operand->type.element, TYPES_INTEGER)
               ? of_number(literal_int(operand->literal, 0))
               : 1;
}

static int of_value(const int *known, const struct loop_value *value)
{
    switch (value->op) {
    case LOOP_ADDRESS:
        return of_number(value->data->align);
    case LOOP_OFFSET:
    case LOOP_ADD:
        return (int)min64(of_operand(known, value, 0), of_operand(known, value, 1));
    case LOOP_MUL:
        return of_number((int64_t)of_operand(known, value, 0) * of_operand(known, value, 1));
    case LOOP_FOR:
    case LOOP_CURSOR:
        return (int)min64(of_operand(known, value, 0), of_number(value->number));
    default:
        return 1;
    }
}

static bool follows_callers(const struct loop_function *function)
{
    return !function->is_exported || function->was_kernel;
}

static void limit_arguments(int **all, const struct loop_function *callee, const int *known,
                            const struct loop_value *call)
{
    for (int i = 0; i < callee->arguments.count; i++) {
        int *alignment = &all[callee->id][callee->arguments.at[i]->id];
        *alignment = call ? (int)min64(*alignment, of_operand(known, call, i)) : 1;
    }
}

static void follow_block(int **all, int *known, const loop_value_list *block)
{
    for (int i = 0; i < block->count; i++) {
        const struct loop_value *value = block->at[i];
        known[value->id] = of_value(known, value);
        if (value->op == LOOP_FUNCTION ||
            (value->op == LOOP_CALL && follows_callers(value->callee)))
            limit_arguments(all, value->callee, known, value->op == LOOP_CALL ? value : NULL);
        follow_block(all, known, &value->body);
        follow_block(all, known, &value->otherwise);
    }
}

int **loop_find_alignments(const struct loop_module *module)
{
    int **all = ARENA_ARRAY(module->arena, int *, module->functions.count);
    for (int id = 0; id < module->functions.count; id++) {
        const struct loop_function *function = module->functions.at[id];
        all[id] = ARENA_ARRAY(module->arena, int, function->value_count);
        for (int i = 0; i < function->arguments.count; i++) {
            const struct loop_value *argument = function->arguments.at[i];
            all[id][argument->id] =
                follows_callers(function) ? MOST_ALIGNMENT : of_number(max64(argument->number, 1));
        }
    }
    /* A function comes after those that it calls. */
    for (int id = module->functions.count - 1; id >= 0; id--)
        follow_block(all, all[id], &module->functions.at[id]->body);
    return all;
}

int loop_access_alignment(const int *known, const struct loop_value *access)
{
    return (int)min64(of_operand(known, access, 0), of_number(access->number));
}
