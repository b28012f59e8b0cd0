/* A loop whose rounds all take the same path is followed once. Of any other, the rounds at both
 * ends are followed, where the padding is, and a sample of those between. */
#include "loop/frequency.h"

#include "support/integer.h"

#include <string.h>

enum {
    EDGE_ROUNDS = 2,
    SAMPLED_ROUNDS = 28,
    MOST_SAMPLES = 1 << 14, /* for a nest of loops together */
    UNKNOWN_ROUNDS = 4,
    LOADED = 1 << 28, /* any integer in memory, so that a clamp makes it its bound */
};

static const int64_t unknown = INT64_MIN;

struct study {
    struct frequencies counts;
    int64_t *numbers;     /* by id, in the round that is being followed */
    struct bytes *tables; /* by id: the constant that a pointer is in; its number is the offset */
    bool *steers_path;    /* by id: a bound or a condition depends on it */
};

struct walk {
    struct arena *arena;
    VEC(struct study *) studies;
};

static void mark_steering(struct study *s, const struct loop_value *value)
{
    bool is_control = value->op == LOOP_FOR || value->op == LOOP_IF || value->op == LOOP_CALL;
    for (int i = 0; i < value->operand_count && (is_control || s->steers_path[value->id]); i++)
        s->steers_path[value->operands[i]->id] = true;
}

static void find_steering(struct study *s, const loop_value_list *block)
{
    for (int i = block->count - 1; i >= 0; i--) {
        const struct loop_value *value = block->at[i];
        find_steering(s, &value->body);
        find_steering(s, &value->otherwise);
        for (int j = 0; j < value->body.count && value->body.at[j]->op == LOOP_CURSOR; j++)
            s->steers_path[value->id] |= s->steers_path[value->body.at[j]->id];
        mark_steering(s, value);
    }
}

static struct study *study_of(struct walk *walk, const struct loop_function *function)
{
    for (int i = 0; i < walk->studies.count; i++)
        if (walk->studies.at[i]->counts.function == function)
            return walk->studies.at[i];
    struct study *s = ARENA_NEW(walk->arena, struct study);
    int count = function->value_count;
    *s = (struct study){.counts = {function, 0, ARENA_ARRAY(walk->arena, double, count)},
                        .numbers = ARENA_ARRAY(walk->arena, int64_t, count),
                        .tables = ARENA_ARRAY(walk->arena, struct bytes, count),
                        .steers_path = ARENA_ARRAY(walk->arena, bool, count)};
    find_steering(s, &function->body);
    VEC_PUSH(walk->arena, &walk->studies, s);
    return s;
}

static int64_t number_of(const struct study *s, const struct loop_value *value)
{
    if (value->type.lanes != 1 || dtype_is(value->type.element, TYPES_FLOAT))
        return unknown;
    return value->op == LOOP_CONSTANT ? literal_int(value->literal, 0) : s->numbers[value->id];
}

static int64_t binary_number(enum loop_op op, int64_t x, int64_t y)
{
    switch (op) {
    case LOOP_ADD:
    case LOOP_OFFSET:
        return x + y;
    case LOOP_SUB:
        return x - y;
    case LOOP_MUL:
        return x * y;
    case LOOP_DIV:
        return y ? x / y : unknown;
    case LOOP_REM:
        return y ? x % y : unknown;
    case LOOP_AND:
        return x & y;
    case LOOP_OR:
        return x | y;
    case LOOP_EQ:
        return x == y;
    case LOOP_NE:
        return x != y;
    case LOOP_LT:
        return x < y;
    case LOOP_LE:
        return x <= y;
    default:
        return unknown;
    }
}

static int64_t loaded_number(const struct study *s, const struct loop_value *load)
{
    enum dtype type = load->type.element;
    if (!dtype_is(type, TYPES_INTEGER))
        return unknown;
    struct bytes table = s->tables[load->operands[0]->id];
    int64_t offset = number_of(s, load->operands[0]), element = 0;
    if (!table.data)
        return dtype_bytes(type) >= 4 ? LOADED : unknown;
    if (offset == unknown || offset + load->number < 0 ||
        offset + load->number + dtype_bytes(type) > (int64_t)table.size)
        return unknown;
    memcpy(&element, table.data + offset + load->number, (size_t)dtype_bytes(type));
    return literal_int(&(struct literal){.type = type, .count = 1, .data = &element}, 0);
}

/* `round` is that of the loop whose body the value is in. */
static int64_t evaluate(const struct study *s, const struct loop_value *value, int64_t round)
{
    if (value->op == LOOP_LOAD)
        return loaded_number(s, value);
    if (value->op == LOOP_OFFSET || value->op == LOOP_CURSOR)
        s->tables[value->id] = s->tables[value->operands[0]->id];
    int64_t operands[3] = {0};
    if (value->op == LOOP_GET || value->operand_count == 0 || value->operand_count > 3)
        return unknown;
    for (int i = 0; i < value->operand_count; i++) {
        operands[i] = number_of(s, value->operands[i]);
        if (operands[i] < INT32_MIN || operands[i] > INT32_MAX)
            return unknown;
    }
    if (value->op == LOOP_CURSOR)
        return round == unknown ? unknown : operands[0] + round * value->number;
    if (value->operand_count == 2)
        return binary_number(value->op, operands[0], operands[1]);
    if (value->operand_count == 3)
        return value->op == LOOP_SELECT ? operands[operands[0] ? 1 : 2] : unknown;
    return value->op == LOOP_CONVERT || value->op == LOOP_BITCAST ? operands[0] : unknown;
}

/* How many rounds one walk stands for, and how many more walks it may divide into. */
struct share {
    double runs;
    int64_t samples;
    int64_t round; /* that is followed, of the innermost loop */
};

static void follow(struct walk *walk, struct study *s, const loop_value_list *block,
                   struct share share);

static void follow_rounds(struct walk *walk, struct study *s, const struct loop_value *loop,
                          int64_t round, int64_t rounds, struct share share)
{
    s->numbers[loop->id] =
        round == unknown ? unknown : number_of(s, loop->operands[0]) + round * loop->number;
    share.round = round;
    share.runs *= (double)rounds;
    s->counts.bodies[loop->id] += share.runs;
    follow(walk, s, &loop->body, share);
}

static void follow_loop(struct walk *walk, struct study *s, const struct loop_value *loop,
                        struct share share)
{
    int64_t begin = number_of(s, loop->operands[0]), end = number_of(s, loop->operands[1]);
    if (begin == unknown || end == unknown || end - begin >= LOADED / 2) {
        follow_rounds(walk, s, loop, unknown, UNKNOWN_ROUNDS, share);
        return;
    }
    int64_t rounds = ceil_div(max64(end - begin, 0), loop->number);
    int64_t samples = min64(s->steers_path[loop->id] ? SAMPLED_ROUNDS + 2 * EDGE_ROUNDS : 1,
                            min64(rounds, share.samples));
    int64_t edge = samples > 2 * EDGE_ROUNDS ? EDGE_ROUNDS : 0;
    share.samples /= max64(samples, 1);
    for (int64_t i = 0, first = 0; i < samples; i++) {
        bool is_edge = i < edge || i >= samples - edge;
        int64_t count = is_edge ? 1 : (rounds - edge - first) / (samples - edge - i);
        /* Samples at equal distances might all fall in step with a stride. */
        follow_rounds(walk, s, loop, first + (count / 2 + i) % count, count, share);
        first += count;
    }
}

static void follow_branch(struct walk *walk, struct study *s, const struct loop_value *branch,
                          struct share share)
{
    int64_t condition = number_of(s, branch->operands[0]);
    double guess = branch->otherwise.count > 0 ? 0.5 : 0;
    double chance = condition == unknown ? guess : condition != 0;
    s->counts.bodies[branch->id] += share.runs * chance;
    if (chance > 0)
        follow(walk, s, &branch->body, (struct share){.runs = share.runs * chance, share.samples});
    if (chance < 1)
        follow(walk, s, &branch->otherwise,
               (struct share){.runs = share.runs * (1 - chance), share.samples});
}

static void follow_call(struct walk *walk, const struct study *s, const struct loop_value *call,
                        struct share share)
{
    struct study *callee = study_of(walk, call->callee);
    for (int i = 0; i < call->operand_count; i++) {
        int id = call->callee->arguments.at[i]->id;
        callee->numbers[id] = number_of(s, call->operands[i]);
        callee->tables[id] = s->tables[call->operands[i]->id];
    }
    callee->counts.calls += share.runs;
    follow(walk, callee, &call->callee->body, share);
}

static void follow(struct walk *walk, struct study *s, const loop_value_list *block,
                   struct share share)
{
    for (int i = 0; i < block->count; i++) {
        const struct loop_value *value = block->at[i];
        if (value->op == LOOP_FOR)
            follow_loop(walk, s, value, share);
        else if (value->op == LOOP_REPEAT)
            follow_rounds(walk, s, value, unknown, UNKNOWN_ROUNDS, share);
        else if (value->op == LOOP_IF)
            follow_branch(walk, s, value, share);
        else if (value->op == LOOP_CALL)
            follow_call(walk, s, value, share);
        else if (s->steers_path[value->id])
            s->numbers[value->id] = evaluate(s, value, share.round);
    }
}

frequency_list loop_count_runs(struct arena *arena, const struct loop_function *kernel,
                               table_list tables)
{
    struct walk walk = {.arena = arena};
    struct study *s = study_of(&walk, kernel);
    /* A kernel for threads does all its work as task 0 of 1. */
    int first_pointer = kernel->arguments.count - tables.count;
    for (int i = 0; i < first_pointer; i++)
        s->numbers[kernel->arguments.at[i]->id] = i;
    for (int i = 0; i < tables.count; i++)
        s->tables[kernel->arguments.at[first_pointer + i]->id] = tables.at[i];
    s->counts.calls = 1;
    follow(&walk, s, &kernel->body, (struct share){.runs = 1, .samples = MOST_SAMPLES});

    frequency_list all = {0};
    for (int i = 0; i < walk.studies.count; i++)
        VEC_PUSH(arena, &all, &walk.studies.at[i]->counts);
    return all;
}
