#include "loop/work.h"

#include "support/integer.h"
#include "target/fixed_point_units.h"

#include <assert.h>

/* In instructions, for one lane. */
enum {
    ROUND_WORK = 3, /* a step, a comparison and a branch */
    BRANCH_WORK = 2,
    CALL_WORK = 24, /* with the registers that it saves */
    DIVISION_WORK = 12,
    SOFT_DIVISION_WORK = 120,
    LONG_ROUTINE_WORK = 12, /* times DOUBLE_WORD_WORK */
    LIBRARY_STEPS = 64,     /* the float ops of a <math.h> function */
    SOFT_FLOAT_WORK = 80,   /* an op that the target has no instruction for */
    DOUBLE_WORD_WORK = 4,   /* an op on integers that are wider than a register */
};

enum { FEW_REGISTERS = 8 }; /* with no more, most ops need a move or a spill too */

/* The values that an index may have. One that is not known has all of them. */
struct interval {
    bool is_known;
    int64_t low, high;
};

struct meter {
    const struct target *target;
    const struct function_work *functions;
    struct function_work *own;
    struct interval *intervals; /* by id */
};

static struct interval whole_range(enum dtype type)
{
    return (struct interval){true, dtype_lowest(type), (int64_t)dtype_highest(type)};
}

static struct interval interval_of(const struct meter *m, const struct loop_value *value)
{
    if (value->op == LOOP_CONSTANT) {
        int64_t number = literal_int(value->literal, 0);
        return (struct interval){true, number, number};
    }
    return m->intervals[value->id].is_known ? m->intervals[value->id]
                                            : whole_range(value->type.element);
}

static bool is_index(const struct loop_value *value)
{
    return value->type.lanes == 1 && dtype_is(value->type.element, TYPES_SIGNED);
}

static bool is_same(const struct loop_value *x, const struct loop_value *y)
{
    return x == y || (x->op == LOOP_CONSTANT && y->op == LOOP_CONSTANT &&
                      literal_equal(x->literal, y->literal));
}

/* Whether it selects the lesser of its two values or, with `lesser` false, the greater. */
static bool selects(const struct loop_value *select, bool lesser)
{
    const struct loop_value *test = select->operands[0];
    return (test->op == LOOP_LT || test->op == LOOP_LE) &&
           is_same(test->operands[!lesser], select->operands[1]) &&
           is_same(test->operands[lesser], select->operands[2]);
}

static struct interval choice_interval(const struct meter *m, const struct loop_value *select)
{
    struct interval x = interval_of(m, select->operands[1]),
                    y = interval_of(m, select->operands[2]);
    return (struct interval){true, (selects(select, false) ? max64 : min64)(x.low, y.low),
                             (selects(select, true) ? min64 : max64)(x.high, y.high)};
}

static struct interval arithmetic_interval(enum loop_op op, struct interval x, struct interval y)
{
    bool scales = y.low == y.high && y.low > 0;
    if (op == LOOP_ADD)
        return (struct interval){true, saturating_add(x.low, y.low),
                                 saturating_add(x.high, y.high)};
    if (op == LOOP_SUB && y.low > INT64_MIN)
        return (struct interval){true, saturating_add(x.low, -y.high),
                                 saturating_add(x.high, -y.low)};
    if (op == LOOP_MUL && y.low == y.high) {
        int64_t first = saturating_mul(x.low, y.low), last = saturating_mul(x.high, y.low);
        return (struct interval){true, min64(first, last), max64(first, last)};
    }
    if (op == LOOP_DIV && scales)
        return (struct interval){true, x.low / y.low, x.high / y.low};
    if (op == LOOP_REM && scales)
        return (struct interval){true, x.low < 0 ? 1 - y.low : 0, y.low - 1};
    return (struct interval){0};
}

static struct interval find_interval(const struct meter *m, const struct loop_value *value)
{
    if (value->op == LOOP_SELECT)
        return choice_interval(m, value);
    if (value->operand_count != 2 || !is_index(value->operands[0]) || !is_index(value->operands[1]))
        return (struct interval){0};
    struct interval x = interval_of(m, value->operands[0]), y = interval_of(m, value->operands[1]);
    if (value->op == LOOP_FOR)
        return (struct interval){true, x.low, max64(x.low, saturating_add(y.high, -1))};
    struct interval result = arithmetic_interval(value->op, x, y);
    struct interval whole = whole_range(value->type.element);
    result.is_known &= result.low > whole.low && result.high < whole.high; /* or it may wrap */
    return result;
}

/* The most by which `end` exceeds `begin`. A block of a longer loop ends at begin + a constant. */
static int64_t longest_span(const struct meter *m, const struct loop_value *begin,
                            const struct loop_value *end)
{
    if (end->op == LOOP_ADD && end->operands[0] == begin &&
        interval_of(m, end->operands[1]).low >= 0)
        return interval_of(m, end->operands[1]).high;
    if (end->op == LOOP_SELECT && selects(end, true))
        return min64(longest_span(m, begin, end->operands[1]),
                     longest_span(m, begin, end->operands[2]));
    int64_t low = interval_of(m, begin).low;
    return low > INT64_MIN ? saturating_add(interval_of(m, end).high, -low) : UNBOUNDED_WORK;
}

/* Of an op on one value of that type. */
static int64_t type_work(const struct target *target, struct loop_type type, bool computes)
{
    if (type.element == DTYPE_NONE)
        return 1;
    int64_t bytes = dtype_bytes(type.element);
    if (computes && dtype_is(type.element, TYPES_FLOAT) && bytes > target->float_bytes)
        return type.lanes * ceil_div(bytes, sizeof(float)) * SOFT_FLOAT_WORK;
    if (bytes > target->pointer_bytes)
        return (int64_t)type.lanes * DOUBLE_WORD_WORK;
    if (target->vector_bytes)
        return ceil_div(type.lanes * bytes, target->vector_bytes);
    return (int64_t)type.lanes * (target->integer_registers <= FEW_REGISTERS ? 2 : 1);
}

/* The smallest cores call routines for some ops on integers of that size or more. */
static bool is_by_library(const struct target *target, struct loop_type type, int least_bytes)
{
    return lacks_long_multiply(target) && dtype_is(type.element, TYPES_INTEGER) &&
           dtype_bytes(type.element) >= least_bytes;
}

static int64_t op_work(const struct meter *m, const struct loop_value *value)
{
    bool computes = value->op != LOOP_LOAD && value->op != LOOP_STORE && value->op != LOOP_SELECT;
    int64_t widest = type_work(m->target, value->type, computes);
    for (int i = 0; i < value->operand_count; i++)
        widest = max64(widest, type_work(m->target, value->operands[i]->type, computes));
    switch (value->op) {
    case LOOP_GET:
    case LOOP_SET:
    case LOOP_BITCAST:
        return 0;
    case LOOP_SPLAT:
    case LOOP_EXTRACT:
    case LOOP_INSERT:
        return 1;
    case LOOP_MUL:
    case LOOP_SHL:
    case LOOP_SHR:
        return is_by_library(m->target, value->type, sizeof(int64_t)) ? LONG_ROUTINE_WORK * widest
                                                                      : widest;
    case LOOP_DIV:
    case LOOP_REM:
    case LOOP_SQRT:
        return is_by_library(m->target, value->type, 1) ? SOFT_DIVISION_WORK * widest
                                                        : DIVISION_WORK * widest;
    case LOOP_FLOOR:
    case LOOP_CEIL:
    case LOOP_ROUND:
        return m->target->has_vector_rounding
                   ? widest
                   : (int64_t)value->type.lanes * SOFT_FLOAT_WORK + widest;
    case LOOP_TWO_PRODUCTS:
        return 2 * widest;
    case LOOP_TILE:
        return (int64_t)assembly_cycles(*value->tile) + CALL_WORK;
    case LOOP_LOOKUP:
        return value->lookup_unit->cost * ceil_div(value->type.lanes, value->lookup_unit->lanes);
    case LOOP_LIBRARY:
        return CALL_WORK + LIBRARY_STEPS * widest;
    case LOOP_COPY:
        return saturating_add(saturating_mul(value->number, COPIED_BYTE_WORK), CALL_WORK);
    case LOOP_CALL:
        return saturating_add(m->functions[value->callee->id].total,
                              CALL_WORK + value->operand_count);
    default:
        return widest;
    }
}

static int64_t block_work(struct meter *m, const loop_value_list *block);

static int64_t value_work(struct meter *m, const struct loop_value *value)
{
    if (value->op == LOOP_IF) {
        int64_t body = block_work(m, &value->body);
        return saturating_add(max64(body, block_work(m, &value->otherwise)), BRANCH_WORK);
    }
    if (value->op != LOOP_FOR && value->op != LOOP_REPEAT)
        return op_work(m, value);
    int64_t round = saturating_add(block_work(m, &value->body), ROUND_WORK);
    m->own->rounds[value->id] = round;
    if (value->op == LOOP_REPEAT)
        return UNBOUNDED_WORK;
    assert(is_index(value) && dtype_bytes(value->type.element) >= (int)sizeof(int32_t));
    int64_t span = max64(longest_span(m, value->operands[0], value->operands[1]), 1);
    return saturating_mul(ceil_div(span, value->number), round);
}

static int64_t block_work(struct meter *m, const loop_value_list *block)
{
    int64_t total = 0;
    for (int i = 0; i < block->count; i++) {
        const struct loop_value *value = block->at[i];
        if (is_index(value))
            m->intervals[value->id] = find_interval(m, value);
        m->own->values[value->id] = value_work(m, value);
        total = saturating_add(total, m->own->values[value->id]);
    }
    return total;
}

struct function_work *loop_bound_work(const struct loop_module *module, const struct target *target)
{
    struct arena *arena = module->arena;
    struct function_work *all = ARENA_ARRAY(arena, struct function_work, module->functions.count);
    /* A function comes after those that it calls. */
    for (int id = 0; id < module->functions.count; id++) {
        const struct loop_function *function = module->functions.at[id];
        all[id].values = ARENA_ARRAY(arena, int64_t, function->value_count);
        all[id].rounds = ARENA_ARRAY(arena, int64_t, function->value_count);
        struct meter m = {target, all, &all[id],
                          ARENA_ARRAY(arena, struct interval, function->value_count)};
        all[id].total = block_work(&m, &function->body);
    }
    return all;
}
