#include "backend/llvm/clamps.h"

int64_t uniform_number(const struct loop_value *value)
{
    value = value->op == LOOP_SPLAT ? value->operands[0] : value;
    return value->op == LOOP_CONSTANT && value->literal->count == 1 ? literal_int(value->literal, 0)
                                                                    : INT64_MIN;
}

/* x, if the value is x < limit ? limit : x or, with `is_most`, limit < x ? limit : x. */
static const struct loop_value *before_limit(const struct loop_value *value, int64_t limit,
                                             bool is_most)
{
    if (!value || value->op != LOOP_SELECT || value->operands[0]->op != LOOP_LT)
        return NULL;
    const struct loop_value *test = value->operands[0], *x = value->operands[2];
    return uniform_number(value->operands[1]) == limit && test->operands[is_most] == x &&
                   uniform_number(test->operands[!is_most]) == limit
               ? x
               : NULL;
}

const struct loop_value *before_clamp(const struct loop_value *value, int64_t least, int64_t most)
{
    return before_limit(before_limit(value, most, true), least, false);
}
