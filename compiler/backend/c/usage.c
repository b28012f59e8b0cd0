/* Finds the values that C need not name: the unused, and those that fit into their one user. */
#include "backend/c/writer.h"

/* A stretch is a run of values in one block that ends at the first with an effect. */
struct survey {
    struct arena *arena;
    VEC(const struct loop_value *) order;
    int *stretches; /* by id */
    int stretch;
    struct c_usage *usage;
};

bool c_has_effect(const struct loop_value *value)
{
    return value->type.lanes == 0 || value->op == LOOP_FOR || value->op == LOOP_CALL ||
           value->op == LOOP_EXTERNAL;
}

static void list_block(struct survey *s, const loop_value_list *block)
{
    for (int i = 0; i < block->count; i++) {
        const struct loop_value *value = block->at[i];
        s->stretches[value->id] = s->stretch;
        if (value->op != LOOP_PREFETCH)
            VEC_PUSH(s->arena, &s->order, value);
        s->stretch += c_has_effect(value);
        list_block(s, &value->body);
        list_block(s, &value->otherwise);
    }
    s->stretch += block->count > 0;
}

static bool is_scalar_op(const struct loop_value *value)
{
    for (int i = 0; i < value->operand_count; i++)
        if (value->operands[i]->type.lanes > 1)
            return false;
    return value->type.lanes <= 1;
}

static bool can_move(const struct survey *s, const struct loop_value *value,
                     const struct loop_value *user)
{
    /* Where C keeps excess precision, an assignment drops it. Rounding by adding relies on that. */
    if ((value->op == LOOP_ADD || value->op == LOOP_SUB) &&
        dtype_is(value->type.element, TYPES_FLOAT) && !c_has_effect(user))
        return false;
    /* A base is repeated in every access, and a loop's end is computed in every round. */
    if (user->op == LOOP_FOR ||
        (value->type.element == DTYPE_NONE && value->op != LOOP_OFFSET && user->op == LOOP_OFFSET))
        return false;
    return s->stretches[value->id] == s->stretches[user->id] && is_scalar_op(user) &&
           value->type.lanes == 1;
}

static bool is_needed(const struct survey *s, const struct loop_value *value)
{
    if (value->op == LOOP_SET)
        return s->usage[value->operands[0]->id].uses > 0;
    return c_has_effect(value) || s->usage[value->id].uses > 0;
}

/* A shuffle may take no lane from one of its operands. */
static bool reads_operand(const struct loop_value *user, int index)
{
    for (int lane = 0; user->op == LOOP_SHUFFLE && lane < user->type.lanes; lane++)
        if (user->order[lane] / user->operands[0]->type.lanes == index)
            return true;
    return user->op != LOOP_SHUFFLE;
}

const struct c_usage *c_usage_of(struct arena *arena, const struct loop_function *function)
{
    struct survey s = {.arena = arena,
                       .stretches = ARENA_ARRAY(arena, int, function->value_count),
                       .usage = ARENA_ARRAY(arena, struct c_usage, function->value_count)};
    list_block(&s, &function->body);

    /* A local carries a need from the top of a loop to its bottom, which takes another sweep. */
    bool *is_counted = ARENA_ARRAY(arena, bool, function->value_count);
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (int at = s.order.count - 1; at >= 0; at--) {
            const struct loop_value *user = s.order.at[at];
            if (is_counted[user->id] || !is_needed(&s, user))
                continue;
            is_counted[user->id] = has_changed = true;
            for (int i = 0; i < user->operand_count; i++) {
                if (!reads_operand(user, i))
                    continue;
                struct c_usage *usage = &s.usage[user->operands[i]->id];
                usage->is_movable = ++usage->uses == 1 && can_move(&s, user->operands[i], user);
            }
        }
    }
    return s.usage;
}
