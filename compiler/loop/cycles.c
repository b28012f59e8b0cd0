/* The estimate follows what LLVM will make of the code. It drops repeated and unused values, moves
 * a value out of the loops that it does not depend on, joins ops that share an instruction, and
 * keeps on the stack what the registers cannot hold. */
#include "loop/cycles.h"

#include "support/integer.h"
#include "support/map.h"
#include "target/assembly_tiles.h"

#include <math.h>

enum { FOLDED_DEPTH = 5 };        /* as of the mask and the limit of a rounding shift */
enum { INTEGERS, FLOATS, BANKS }; /* of registers; vectors share the second */

/* Most spilled values do not change, and are only loaded. Fitted to counts of cycles. */
static const double spill_store_share = 0.25;

struct block {
    const struct block *outer;
    double runs;
    int depth;
    bool has_loop;
    int held[BANKS]; /* values from outside it */
    int cursors;     /* with its counter */
};

struct facts {
    const struct loop_value *same; /* the first value that is equal, which may be itself */
    const struct block *home;      /* where it is computed */
    const struct block *holder;    /* the last block that has counted it as held */
    const struct loop_value *user; /* the last */
    int uses;
    bool is_joined; /* to its user's instruction */
};

struct meter {
    struct arena *arena;
    const struct target *target;
    const struct core_timings *timings;
    const struct frequencies *counts;
    struct facts *facts; /* by id */
    struct map values;   /* by their keys */
    double cycles;
};

static const struct loop_value *operand(const struct meter *m, const struct loop_value *value,
                                        int index)
{
    const struct loop_value *same = m->facts[value->operands[index]->id].same;
    return same ? same : value->operands[index];
}

static bool is_pure(const struct loop_value *value)
{
    return value->type.lanes > 0 && value->body.count == 0 && value->op != LOOP_GET &&
           value->op != LOOP_LOAD && value->op != LOOP_CURSOR && value->op != LOOP_CALL &&
           value->op != LOOP_EXTERNAL && value->op != LOOP_LIBRARY;
}

static bool is_float(const struct loop_value *value)
{
    return dtype_is(value->type.element, TYPES_FLOAT);
}

static bool is_constant(const struct loop_value *value)
{
    return value->op == LOOP_CONSTANT;
}

/* A constant, or a few integer ops on constants, which LLVM folds. */
static bool is_known(const struct loop_value *value, int depth)
{
    bool folds = depth > 0 && is_pure(value) && value->operand_count > 0 && !is_float(value);
    for (int i = 0; folds && i < value->operand_count; i++)
        folds = is_known(value->operands[i], depth - 1);
    return folds || is_constant(value);
}

static const struct loop_value *first_equal(struct meter *m, const struct loop_value *value,
                                            const void *scope)
{
    struct {
        const void *scope, *operands[3];
        int64_t op, element, lanes, number;
        double constant;
    } key = {scope, {0}, value->op, value->type.element, value->type.lanes, value->number, 0};
    if (value->operand_count > 3 || value->op == LOOP_SHUFFLE || value->op == LOOP_ADDRESS ||
        (is_constant(value) && value->literal->count > 1))
        return value;
    for (int i = 0; i < value->operand_count; i++)
        key.operands[i] = operand(m, value, i);
    if (is_constant(value))
        key.constant = literal_float(value->literal, 0);
    void **slot = map_slot(m->arena, &m->values, &key, sizeof key);
    *slot = *slot ? *slot : (void *)value;
    return *slot;
}

/* Such as x + 0, or the bits of an integer. */
static bool is_its_operand(const struct loop_value *value)
{
    if (value->op == LOOP_BITCAST)
        return is_float(value) == is_float(value->operands[0]);
    if (value->operand_count != 2 || is_float(value) || !is_constant(value->operands[1]))
        return false;
    int64_t number = literal_int(value->operands[1]->literal, 0);
    return value->op == LOOP_MUL
               ? number == 1
               : number == 0 && (value->op == LOOP_ADD || value->op == LOOP_OFFSET);
}

static void find_equals(struct meter *m, const loop_value_list *list)
{
    for (int i = 0; i < list->count; i++) {
        const struct loop_value *value = list->at[i];
        for (int j = 0; j < value->operand_count; j++)
            if (is_constant(value->operands[j]))
                m->facts[value->operands[j]->id].same = first_equal(m, value->operands[j], NULL);
        m->facts[value->id].same = value;
        if (is_pure(value))
            m->facts[value->id].same =
                is_its_operand(value) ? operand(m, value, 0) : first_equal(m, value, list);
        find_equals(m, &value->body);
        find_equals(m, &value->otherwise);
    }
}

static bool is_needed(const struct meter *m, const struct loop_value *value)
{
    bool has_effect = !is_pure(value) && value->op != LOOP_LOAD && value->op != LOOP_GET &&
                      value->op != LOOP_CURSOR;
    return has_effect || m->facts[value->id].uses > 0;
}

static void count_uses(struct meter *m, const loop_value_list *list)
{
    for (int i = list->count - 1; i >= 0; i--) {
        const struct loop_value *value = list->at[i];
        count_uses(m, &value->body);
        count_uses(m, &value->otherwise);
        for (int j = 0; j < value->operand_count && is_needed(m, value); j++) {
            struct facts *facts = &m->facts[operand(m, value, j)->id];
            facts->user = facts->uses++ == 0 ? value : facts->user;
        }
    }
}

static bool is_comparison(const struct loop_value *value)
{
    return value->op >= LOOP_EQ && value->op <= LOOP_LE;
}

static bool is_limit(const struct loop_value *value)
{
    return value->op == LOOP_SELECT && !is_float(value) && is_comparison(value->operands[0]) &&
           is_constant(value->operands[1]);
}

/* Whether its one user's instruction does its work too. */
static bool joins_user(const struct meter *m, const struct loop_value *value)
{
    const struct loop_value *user = m->facts[value->id].user;
    if (!user || is_float(value) || !m->timings->has_compound_instructions)
        return false;
    if (is_comparison(value))
        return !is_float(value->operands[0]) &&
               (is_limit(user) && (value->type.lanes > 1 || is_limit(operand(m, user, 2)) ||
                                   (m->facts[user->id].user && is_limit(m->facts[user->id].user))));
    if (value->type.lanes > 1)
        return false;
    bool shifts = (value->op == LOOP_SHL || value->op == LOOP_SHR) &&
                  is_known(value->operands[1], FOLDED_DEPTH);
    if (is_limit(user))
        return is_limit(value) || shifts;
    if (m->facts[value->id].uses > 1)
        return false;
    if (value->op == LOOP_OFFSET) /* an address may be the sum of two registers */
        return (user->op == LOOP_LOAD || user->op == LOOP_STORE) && user->number == 0;
    bool adds = user->op == LOOP_ADD || user->op == LOOP_SUB || user->op == LOOP_OFFSET;
    bool is_logic = user->op == LOOP_AND || user->op == LOOP_OR || user->op == LOOP_XOR;
    bool is_long = dtype_bytes(value->type.element) == 8;
    return shifts ? adds || is_logic || is_long : adds && value->op == LOOP_MUL;
}

static double float_cycles(const struct meter *m, const struct loop_value *value, enum dtype type)
{
    const struct float_timings *t = type == DTYPE_F64 ? &m->timings->doubles : &m->timings->floats;
    switch (value->op) {
    case LOOP_ADD:
    case LOOP_SUB:
        return t->add;
    case LOOP_MUL:
        return t->multiply;
    case LOOP_TWO_PRODUCTS:
        return 2 * (t->multiply + t->add);
    case LOOP_FMA:
        return t->fused;
    case LOOP_DIV:
    case LOOP_SQRT:
        return t->divide;
    case LOOP_CONVERT:
    case LOOP_TO_INTEGER:
        return t->convert + m->timings->simple; /* and a move between the banks */
    case LOOP_LIBRARY:
        return t->function;
    case LOOP_SELECT:
        return 2 * m->timings->simple;
    default:
        return is_comparison(value) ? t->compare : m->timings->simple;
    }
}

static double integer_cycles(const struct meter *m, const struct loop_value *value)
{
    enum { RECIPROCAL_INSTRUCTIONS = 4, DOT_INSTRUCTIONS = 4 };
    const struct core_timings *t = m->timings;
    switch (value->op) {
    case LOOP_CONVERT: /* loads extend, and stores cut */
        return 0;
    case LOOP_MUL:
        return t->multiply;
    case LOOP_DIV:
    case LOOP_REM:
        if (!is_constant(value->operands[1]))
            return t->divide;
        int64_t divisor = literal_int(value->operands[1]->literal, 0);
        if (divisor == power_of_two_above(divisor))
            return t->simple;
        return target_has_feature(m->target, "mclass") && !t->has_compound_instructions
                   ? t->divide
                   : RECIPROCAL_INSTRUCTIONS * t->simple;
    case LOOP_SELECT:
        return t->has_compound_instructions ? t->simple : t->branch;
    case LOOP_DOT:
        return value->unit->instruction == DOT_SMLAD ? DOT_INSTRUCTIONS * t->simple : t->vector;
    default:
        return t->simple;
    }
}

static bool is_vector(const struct meter *m, struct loop_type type)
{
    return type.lanes > 1 && m->target->vector_bytes > 0;
}

static double value_cycles(const struct meter *m, const struct loop_value *value, bool follows_load)
{
    const struct core_timings *t = m->timings;
    struct loop_type type = value->op == LOOP_STORE ? value->operands[1]->type : value->type;
    switch (value->op) {
    case LOOP_GET:
    case LOOP_SET:
    case LOOP_FOR:
    case LOOP_REPEAT:
    case LOOP_CURSOR:
        return 0;
    case LOOP_IF: /* into one side, and out of it */
        return 2 * t->branch;
    case LOOP_CALL:
        return value->operand_count * t->load;
    case LOOP_COPY:
        return copy_cycles(t, value->number);
    case LOOP_TILE:
        return assembly_cycles(*value->tile) * t->simple;
    default:
        break;
    }
    if (is_vector(m, type))
        return t->vector * (double)ceil_div((int64_t)type.lanes * dtype_bytes(type.element),
                                            m->target->vector_bytes);
    if (m->target->vector_bytes == 0 && (value->op == LOOP_SPLAT || value->op == LOOP_INSERT ||
                                         value->op == LOOP_EXTRACT || value->op == LOOP_SHUFFLE))
        return value->op == LOOP_SHUFFLE ? t->simple : 0; /* each lane is a register of its own */
    if (value->op == LOOP_LOAD)
        return follows_load ? t->next_load : t->load;
    if (value->op == LOOP_STORE)
        return t->store;
    for (int i = -1; i < value->operand_count && value->op != LOOP_BITCAST; i++)
        if (is_float(i < 0 ? value : value->operands[i]))
            return float_cycles(m, value, i < 0 ? type.element : value->operands[i]->type.element);
    return integer_cycles(m, value);
}

static int bank_of(const struct meter *m, const struct loop_value *value)
{
    bool has_unit = is_float(value) && dtype_bytes(value->type.element) <= m->target->float_bytes;
    return has_unit || is_vector(m, value->type) ? FLOATS : INTEGERS;
}

/* Most integer constants fit in an instruction. */
static bool takes_register(const struct meter *m, const struct loop_value *value)
{
    enum { LARGEST_IMMEDIATE = 4095 };
    if (!is_constant(value) && bank_of(m, value) == INTEGERS && is_known(value, FOLDED_DEPTH))
        return false;
    return value->type.lanes > 0 && value->op != LOOP_GET && !m->facts[value->id].is_joined &&
           value->type.element != DTYPE_BOOL &&
           (!is_constant(value) || bank_of(m, value) == FLOATS ||
            fabs(literal_float(value->literal, 0)) > LARGEST_IMMEDIATE);
}

static const struct block *home_of(const struct meter *m, const struct loop_value *value,
                                   const struct block *block)
{
    if (!is_pure(value))
        return block;
    int depth = 0;
    for (int i = 0; i < value->operand_count; i++) {
        const struct block *home = m->facts[operand(m, value, i)->id].home;
        depth = home ? (int)max64(depth, home->depth) : depth;
    }
    const struct block *home = block;
    for (const struct block *at = block; at && at->depth >= depth; at = at->outer)
        home = at->runs < home->runs ? at : home;
    return home;
}

static void hold_operands(struct meter *m, const struct loop_value *value, struct block *block)
{
    for (int i = 0; i < value->operand_count; i++) {
        const struct loop_value *input = operand(m, value, i);
        struct facts *facts = &m->facts[input->id];
        if (facts->home != block && facts->holder != block && takes_register(m, input))
            block->held[bank_of(m, input)]++;
        facts->holder = block;
    }
}

/* To move its counter and cursors, and for the values that find no register. */
static double upkeep_cycles(const struct meter *m, const struct block *block, const int *peak)
{
    const struct core_timings *t = m->timings;
    if (block->has_loop) /* the inner loop takes the registers */
        return block->cursors * (t->load + t->simple + t->store);
    int integers = block->held[INTEGERS] + block->cursors;
    int64_t spills =
        clamp64(integers + peak[INTEGERS] - m->target->integer_registers, 0, integers) +
        max64(block->held[FLOATS] + peak[FLOATS] - m->target->vector_registers, 0);
    /* About half of the cursors move as a part of a load or a store. */
    return t->simple * block->cursors / (t->has_compound_instructions ? 2 : 1) +
           (double)spills * (t->next_load + spill_store_share * t->store);
}

static void measure_block(struct meter *m, const loop_value_list *list, struct block *block);

static void measure_inner_blocks(struct meter *m, const struct loop_value *value,
                                 struct block *block)
{
    const struct core_timings *t = m->timings;
    struct block *body = ARENA_ARRAY(m->arena, struct block, 2), *otherwise = body + 1;
    *body = (struct block){block, m->counts->bodies[value->id], .depth = block->depth + 1};
    *otherwise = (struct block){block, block->runs - body->runs, .depth = body->depth};
    if (value->op != LOOP_IF) {
        block->has_loop = true;
        body->cursors = 1;
        m->facts[value->id].home = body;
        m->cycles += body->runs * t->branch;
    }
    measure_block(m, &value->body, body);
    measure_block(m, &value->otherwise, otherwise);
    block->has_loop |= body->has_loop || otherwise->has_loop;
}

static void measure_block(struct meter *m, const loop_value_list *list, struct block *block)
{
    int live[BANKS] = {0}, peak[BANKS] = {0};
    bool follows_load = false;
    for (int i = 0; i < list->count; i++) {
        const struct loop_value *value = list->at[i];
        struct facts *facts = &m->facts[value->id];
        if (!is_needed(m, value))
            continue;
        facts->home = home_of(m, value, block);
        facts->is_joined = joins_user(m, value);
        double cycles = facts->is_joined ? 0 : value_cycles(m, value, follows_load);
        m->cycles += facts->home->runs * cycles;
        if (value->op == LOOP_CURSOR) {
            block->cursors++;
            continue;
        }
        if (facts->home != block)
            continue;
        follows_load = cycles > 0 ? value->op == LOOP_LOAD : follows_load;
        hold_operands(m, value, block);
        for (int j = 0; j < value->operand_count; j++) {
            const struct loop_value *input = operand(m, value, j);
            const struct facts *known = &m->facts[input->id];
            if (known->user == value && known->home == block && takes_register(m, input) &&
                input->op != LOOP_CURSOR && input->op != LOOP_FOR &&
                (j == 0 || operand(m, value, j - 1) != input))
                live[bank_of(m, input)]--;
        }
        if (value->body.count > 0 || value->otherwise.count > 0)
            measure_inner_blocks(m, value, block);
        else if (takes_register(m, value))
            live[bank_of(m, value)]++;
        for (int bank = 0; bank < BANKS; bank++)
            peak[bank] = (int)max64(peak[bank], live[bank]);
        if (value->op == LOOP_TILE)
            peak[INTEGERS] = m->target->integer_registers;
    }
    m->cycles += block->runs * upkeep_cycles(m, block, peak);
}

double copy_cycles(const struct core_timings *timings, int64_t bytes)
{
    enum { CALL_INSTRUCTIONS = 20, WORD_BYTES = 4 };
    return CALL_INSTRUCTIONS * timings->simple +
           (timings->load + timings->store) * (double)bytes / WORD_BYTES;
}

double loop_cycles(struct arena *arena, const struct loop_function *kernel, table_list tables,
                   const struct target *target, const struct core_timings *timings)
{
    /* A longer function pushes and pops more registers. */
    enum { MOST_SAVED_WORDS = 20, VALUES_FOR_A_WORD = 4 };
    frequency_list all = loop_count_runs(arena, kernel, tables);
    double cycles = 0;
    for (int i = 0; i < all.count; i++) {
        const struct loop_function *function = all.at[i]->function;
        struct meter m = {arena, target, timings, all.at[i],
                          .facts = ARENA_ARRAY(arena, struct facts, function->value_count)};
        find_equals(&m, &function->body);
        count_uses(&m, &function->body);
        measure_block(&m, &function->body, &(struct block){.runs = all.at[i]->calls});
        m.cycles += all.at[i]->calls *
                    (fmin(MOST_SAVED_WORDS, (double)function->value_count / VALUES_FOR_A_WORD) +
                     2 * timings->branch);
        cycles += m.cycles;
    }
    return cycles;
}
