#include "harness/guarded_weights.h"

#include "harness/harness.h"

#include <string.h>

static const void **copies; /* by the data's id */

static void redirect(struct loop_value *address)
{
    struct literal *id = literal_new(test_arena, DTYPE_S32, NO_DIMS);
    literal_set_int(id, 0, address->data->id);
    struct loop_value argument = {.op = LOOP_CONSTANT, .type = {DTYPE_S32, 1}, .literal = id};
    address->op = LOOP_LIBRARY;
    address->name = "guarded_weights";
    address->operand_count = 1;
    address->operands = ARENA_NEW(test_arena, struct loop_value *);
    address->operands[0] = arena_copy(test_arena, &argument, sizeof argument);
}

static void redirect_in(const loop_value_list *block)
{
    for (int i = 0; i < block->count; i++) {
        struct loop_value *value = block->at[i];
        if (value->op == LOOP_ADDRESS && value->data->literal)
            redirect(value);
        redirect_in(&value->body);
        redirect_in(&value->otherwise);
    }
}

void redirect_weights(struct loop_module *code)
{
    for (int id = 0; id < code->functions.count; id++)
        redirect_in(&code->functions.at[id]->body);
}

void guard_weights(struct guards *guards, const struct loop_module *code)
{
    copies = ARENA_ARRAY(test_arena, const void *, code->data.count);
    for (int id = 0; id < code->data.count; id++) {
        const struct literal *literal = code->data.at[id]->literal;
        if (literal)
            copies[id] = memcpy(guarded(guards, (int64_t)literal_bytes(literal), 1), literal->data,
                                literal_bytes(literal));
    }
}

const void *guarded_weights(int32_t id)
{
    return copies[id];
}
