#include "loop/builder.h"

#include "support/integer.h"

#include <assert.h>

#define VALUES(...) \
    (struct loop_value *[]){__VA_ARGS__}, (int)COUNT_OF(((struct loop_value *[]){__VA_ARGS__}))

static const struct loop_type statement = {DTYPE_NONE, 0};

static struct loop_value *new_value(struct loop_builder *b, enum loop_op op, struct loop_type type)
{
    assert(type.lanes <= MAX_LANES);
    struct loop_value *value = ARENA_NEW(b->arena, struct loop_value);
    *value = (struct loop_value){.op = op, .type = type, .id = b->function->value_count++};
    return value;
}

static loop_value_list *current_block(const struct loop_builder *b)
{
    return b->open_blocks.at[b->open_blocks.count - 1];
}

static struct loop_value *append(struct loop_builder *b, enum loop_op op, struct loop_type type,
                                 struct loop_value *const *operands, int count)
{
    struct loop_value *value = new_value(b, op, type);
    value->operands = arena_copy(b->arena, operands, (size_t)count * sizeof(struct loop_value *));
    value->operand_count = count;
    VEC_PUSH(b->arena, current_block(b), value);
    return value;
}

/* For an op that works lane by lane: gives every operand as many lanes as the widest has. */
static struct loop_value *append_lanewise(struct loop_builder *b, enum loop_op op,
                                          enum dtype element, struct loop_value **operands,
                                          int count)
{
    int lanes = 1;
    for (int i = 0; i < count; i++)
        lanes = (int)max64(lanes, operands[i]->type.lanes);
    for (int i = 0; i < count; i++) {
        assert(operands[i]->type.element == operands[count - 1]->type.element ||
               (op == LOOP_SELECT && i == 0));
        operands[i] = loop_splat(b, operands[i], lanes);
    }
    return append(b, op, (struct loop_type){element, lanes}, operands, count);
}

struct loop_builder loop_begin_function(struct arena *arena, const struct target *target,
                                        const char *name)
{
    struct loop_builder b = {
        .arena = arena,
        .target = target,
        .index_type = dtype_of(TYPES_SIGNED, target->pointer_bytes),
        .function = ARENA_NEW(arena, struct loop_function),
    };
    b.function->name = name;
    VEC_PUSH(arena, &b.open_blocks, &b.function->body);
    return b;
}

struct loop_value *loop_argument(struct loop_builder *b, struct loop_type type)
{
    struct loop_value *argument = new_value(b, LOOP_ARGUMENT, type);
    VEC_PUSH(b->arena, &b->function->arguments, argument);
    return argument;
}

struct loop_value *loop_constant(struct loop_builder *b, const struct literal *literal, int lanes)
{
    assert(literal->count == 1 || literal->count == lanes);
    struct loop_value *value =
        new_value(b, LOOP_CONSTANT, (struct loop_type){literal->type, lanes});
    value->literal = literal;
    return value;
}

struct loop_value *loop_float(struct loop_builder *b, struct loop_type type, double value)
{
    struct literal *literal = literal_new(b->arena, type.element, NO_DIMS);
    literal_set_float(literal, 0, value);
    return loop_constant(b, literal, type.lanes);
}

struct loop_value *loop_int(struct loop_builder *b, struct loop_type type, int64_t value)
{
    struct literal *literal = literal_new(b->arena, type.element, NO_DIMS);
    literal_set_int(literal, 0, value);
    return loop_constant(b, literal, type.lanes);
}

struct loop_value *loop_index(struct loop_builder *b, int64_t value)
{
    return loop_int(b, (struct loop_type){b->index_type, 1}, value);
}

struct loop_value *loop_local(struct loop_builder *b, struct loop_value *initial)
{
    struct loop_value *local = new_value(b, LOOP_LOCAL, initial->type);
    VEC_PUSH(b->arena, &b->function->locals, local);
    loop_set(b, local, initial);
    return local;
}

struct loop_value *loop_get(struct loop_builder *b, struct loop_value *local)
{
    return append(b, LOOP_GET, local->type, VALUES(local));
}

void loop_set(struct loop_builder *b, struct loop_value *local, struct loop_value *value)
{
    assert(local->op == LOOP_LOCAL && local->type.element == value->type.element);
    value = loop_splat(b, value, local->type.lanes);
    append(b, LOOP_SET, statement, VALUES(local, value));
}

struct loop_value *loop_address(struct loop_builder *b, const struct loop_data *data)
{
    struct loop_value *address = append(b, LOOP_ADDRESS, LOOP_POINTER, NULL, 0);
    address->data = data;
    return address;
}

struct loop_value *loop_function_address(struct loop_builder *b,
                                         const struct loop_function *function)
{
    struct loop_value *address = append(b, LOOP_FUNCTION, LOOP_POINTER, NULL, 0);
    address->callee = function;
    return address;
}

struct loop_value *loop_stack(struct loop_builder *b, int64_t bytes)
{
    assert(b->open_blocks.count == 1);
    struct loop_value *address = append(b, LOOP_STACK, LOOP_POINTER, NULL, 0);
    address->number = bytes;
    return address;
}

struct loop_value *loop_offset(struct loop_builder *b, struct loop_value *pointer,
                               struct loop_value *bytes)
{
    assert(bytes->type.element == b->index_type && bytes->type.lanes == 1);
    if (bytes->op == LOOP_CONSTANT && literal_int(bytes->literal, 0) == 0)
        return pointer;
    return append(b, LOOP_OFFSET, LOOP_POINTER, VALUES(pointer, bytes));
}

struct loop_value *loop_load(struct loop_builder *b, struct loop_type type,
                             struct loop_value *pointer, int64_t bytes)
{
    struct loop_value *load = append(b, LOOP_LOAD, type, VALUES(pointer));
    load->number = bytes;
    return load;
}

void loop_store(struct loop_builder *b, struct loop_value *value, struct loop_value *pointer,
                int64_t bytes)
{
    append(b, LOOP_STORE, statement, VALUES(pointer, value))->number = bytes;
}

void loop_prefetch(struct loop_builder *b, struct loop_value *pointer, int64_t bytes)
{
    append(b, LOOP_PREFETCH, statement, VALUES(pointer))->number = bytes;
}

void loop_copy(struct loop_builder *b, struct loop_value *to, struct loop_value *from,
               int64_t bytes)
{
    append(b, LOOP_COPY, statement, VALUES(to, from))->number = bytes;
}

struct loop_value *loop_unary(struct loop_builder *b, enum loop_op op, struct loop_value *x)
{
    return append(b, op, x->type, VALUES(x));
}

struct loop_value *loop_binary(struct loop_builder *b, enum loop_op op, struct loop_value *x,
                               struct loop_value *y)
{
    bool compares = op == LOOP_EQ || op == LOOP_NE || op == LOOP_LT || op == LOOP_LE;
    return append_lanewise(b, op, compares ? DTYPE_BOOL : x->type.element, VALUES(x, y));
}

struct loop_value *loop_with_float(struct loop_builder *b, enum loop_op op, struct loop_value *x,
                                   double number)
{
    return loop_binary(b, op, x, loop_float(b, x->type, number));
}

struct loop_value *loop_with_int(struct loop_builder *b, enum loop_op op, struct loop_value *x,
                                 int64_t number)
{
    return loop_binary(b, op, x, loop_int(b, x->type, number));
}

bool loop_can_fuse(const struct loop_builder *b, enum dtype type)
{
    return b->target->has_fma && dtype_is(type, TYPES_FLOAT) &&
           dtype_bytes(type) <= b->target->float_bytes;
}

struct loop_value *loop_multiply_add(struct loop_builder *b, struct loop_value *x,
                                     struct loop_value *y, struct loop_value *z)
{
    if (loop_can_fuse(b, x->type.element))
        return append_lanewise(b, LOOP_FMA, x->type.element, VALUES(x, y, z));
    if (z->type.element == DTYPE_F32 && z->type.lanes == 2 && b->target->vector_bytes == 0 &&
        target_fuses_slowly(b->target))
        return append_lanewise(b, LOOP_TWO_PRODUCTS, DTYPE_F32, VALUES(x, y, z));
    return loop_binary(b, LOOP_ADD, loop_binary(b, LOOP_MUL, x, y), z);
}

struct loop_value *loop_dot(struct loop_builder *b, const struct dot_unit *unit,
                            struct loop_value *sums, struct loop_value *x, struct loop_value *y,
                            int64_t y_offset)
{
    if (x->type.lanes == 1)
        x = loop_splat(b, x, unit->terms);
    y = loop_splat(b, y, sums->type.lanes * terms_in_lane(unit) / rows_in_register(unit));
    assert(x->type.lanes == unit->terms || x->type.lanes == y->type.lanes);
    struct loop_value *dot = append(b, LOOP_DOT, sums->type, VALUES(sums, x, y));
    dot->unit = unit;
    dot->number = y_offset;
    return dot;
}

void loop_tile(struct loop_builder *b, const struct assembly_tile *tile,
               struct loop_value *const *operands, int count)
{
    assert(assembly_tile_fits(*tile) && tile->unroll <= MOST_ASSEMBLY_UNROLL);
    append(b, LOOP_TILE, statement, operands, count)->tile =
        arena_copy(b->arena, tile, sizeof *tile);
}

struct loop_value *loop_select(struct loop_builder *b, struct loop_value *condition,
                               struct loop_value *if_true, struct loop_value *if_false)
{
    assert(condition->type.element == DTYPE_BOOL);
    return append_lanewise(b, LOOP_SELECT, if_true->type.element,
                           VALUES(condition, if_true, if_false));
}

struct loop_value *loop_convert(struct loop_builder *b, struct loop_value *x, enum dtype type)
{
    if (x->type.element == type)
        return x;
    if (type == DTYPE_BOOL)
        return loop_with_int(b, LOOP_NE, x, 0);
    return append(b, LOOP_CONVERT, (struct loop_type){type, x->type.lanes}, VALUES(x));
}

struct loop_value *loop_lookup(struct loop_builder *b, const struct lookup_unit *unit,
                               enum dtype type, struct loop_value *table,
                               struct loop_value *indices)
{
    struct loop_value *found = append(b, LOOP_LOOKUP, (struct loop_type){type, indices->type.lanes},
                                      VALUES(table, indices));
    found->lookup_unit = unit;
    return found;
}

struct loop_value *loop_to_integer(struct loop_builder *b, struct loop_value *x, bool rounds)
{
    assert(x->type.element == DTYPE_F32 && (!rounds || x->type.lanes == 1));
    struct loop_value *integer =
        append(b, LOOP_TO_INTEGER, (struct loop_type){DTYPE_S32, x->type.lanes}, VALUES(x));
    integer->number = rounds;
    return integer;
}

struct loop_value *loop_from_half(struct loop_builder *b, struct loop_value *bits)
{
    return append(b, LOOP_FROM_HALF, (struct loop_type){DTYPE_F32, bits->type.lanes}, VALUES(bits));
}

struct loop_value *loop_to_bf16(struct loop_builder *b, struct loop_value *x)
{
    assert(x->type.lanes == most_sums_in_register(b->target->bf16_units));
    struct loop_value *bits =
        append(b, LOOP_TO_BF16, (struct loop_type){DTYPE_U16, x->type.lanes}, VALUES(x));
    bits->unit = b->target->bf16_units;
    return bits;
}

struct loop_value *loop_in_order(struct loop_builder *b, struct loop_value *x)
{
    return append(b, LOOP_IN_ORDER, x->type, VALUES(x));
}

struct loop_value *loop_regroup(struct loop_builder *b, struct loop_value *x, struct loop_type type)
{
    assert(x->type.lanes * dtype_bytes(x->type.element) == type.lanes * dtype_bytes(type.element));
    return append(b, LOOP_BITCAST, type, VALUES(x));
}

struct loop_value *loop_bitcast(struct loop_builder *b, struct loop_value *x, enum dtype type)
{
    assert(dtype_bytes(x->type.element) == dtype_bytes(type));
    if (x->type.element == type)
        return x;
    return append(b, LOOP_BITCAST, (struct loop_type){type, x->type.lanes}, VALUES(x));
}

struct loop_value *loop_library(struct loop_builder *b, const char *name, struct loop_value *x,
                                struct loop_value *y)
{
    int lanes = (int)max64(x->type.lanes, y ? y->type.lanes : 1);
    struct loop_value *results[MAX_LANES];
    assert(lanes >= 1);
    for (int lane = 0; lane < lanes; lane++) {
        struct loop_value *arguments[] = {loop_extract(b, x, lane), NULL};
        if (y)
            arguments[1] = loop_extract(b, y, lane);
        results[lane] = append(b, LOOP_LIBRARY, arguments[0]->type, arguments, y ? 2 : 1);
        results[lane]->name = name;
    }
    return loop_from_lanes(b, results, lanes);
}

struct loop_value *loop_splat(struct loop_builder *b, struct loop_value *x, int lanes)
{
    if (x->type.lanes == lanes)
        return x;
    assert(x->type.lanes == 1);
    if (x->op == LOOP_CONSTANT)
        return loop_constant(b, x->literal, lanes);
    return append(b, LOOP_SPLAT, (struct loop_type){x->type.element, lanes}, VALUES(x));
}

struct loop_value *loop_extract(struct loop_builder *b, struct loop_value *x, int lane)
{
    if (x->type.lanes == 1)
        return x;
    assert(lane >= 0 && lane < x->type.lanes);
    struct loop_value *scalar =
        append(b, LOOP_EXTRACT, (struct loop_type){x->type.element, 1}, VALUES(x));
    scalar->number = lane;
    return scalar;
}

struct loop_value *loop_from_lanes(struct loop_builder *b, struct loop_value *const *scalars,
                                   int lanes)
{
    struct loop_value *vector = loop_splat(b, scalars[0], lanes);
    for (int lane = 1; lane < lanes; lane++) {
        vector = append(b, LOOP_INSERT, vector->type, VALUES(vector, scalars[lane]));
        vector->number = lane;
    }
    return vector;
}

/* x with more lanes; the new ones repeat its last. */
static struct loop_value *widened(struct loop_builder *b, struct loop_value *x, int lanes)
{
    if (x->type.lanes == 1 || x->type.lanes == lanes)
        return loop_splat(b, x, lanes);
    int order[MAX_LANES];
    for (int lane = 0; lane < lanes; lane++)
        order[lane] = (int)min64(lane, x->type.lanes - 1);
    return loop_shuffle(b, x, x, order, lanes);
}

struct loop_value *loop_shuffle(struct loop_builder *b, struct loop_value *x, struct loop_value *y,
                                const int *order, int lanes)
{
    int x_lanes = x->type.lanes;
    if (lanes == 1)
        return order[0] < x_lanes ? loop_extract(b, x, order[0])
                                  : loop_extract(b, y, order[0] - x_lanes);

    int common = (int)max64(max64(x_lanes, y->type.lanes), 2);
    int *moved = ARENA_ARRAY(b->arena, int, lanes);
    bool is_identity = lanes == x_lanes;
    for (int lane = 0; lane < lanes; lane++) {
        assert(order[lane] >= 0 && order[lane] < x_lanes + y->type.lanes);
        moved[lane] = order[lane] < x_lanes ? order[lane] : order[lane] - x_lanes + common;
        is_identity &= order[lane] == lane;
    }
    if (is_identity)
        return x;
    x = widened(b, x, common);
    y = widened(b, y, common);
    struct loop_value *shuffle =
        append(b, LOOP_SHUFFLE, (struct loop_type){x->type.element, lanes}, VALUES(x, y));
    shuffle->order = moved;
    return shuffle;
}

struct loop_value *loop_lane_range(struct loop_builder *b, struct loop_value *x, int first,
                                   int lanes)
{
    int order[MAX_LANES] = {0};
    for (int lane = 0; lane < lanes; lane++)
        order[lane] = first + lane;
    return loop_shuffle(b, x, x, order, lanes);
}

static struct loop_value *open_block(struct loop_builder *b, struct loop_value *owner)
{
    VEC_PUSH(b->arena, &b->open_blocks, &owner->body);
    return owner;
}

struct loop_value *loop_for(struct loop_builder *b, struct loop_value *begin,
                            struct loop_value *end, int64_t step)
{
    assert(step > 0 && begin->type.element == end->type.element);
    struct loop_value *counter = append(b, LOOP_FOR, begin->type, VALUES(begin, end));
    counter->number = step;
    return open_block(b, counter);
}

void loop_repeat(struct loop_builder *b)
{
    open_block(b, append(b, LOOP_REPEAT, statement, NULL, 0));
}

void loop_if(struct loop_builder *b, struct loop_value *condition)
{
    assert(condition->type.element == DTYPE_BOOL && condition->type.lanes == 1);
    open_block(b, append(b, LOOP_IF, statement, VALUES(condition)));
}

void loop_else(struct loop_builder *b)
{
    loop_end(b);
    loop_value_list *block = current_block(b);
    struct loop_value *branch = block->at[block->count - 1];
    assert(branch->op == LOOP_IF);
    VEC_PUSH(b->arena, &b->open_blocks, &branch->otherwise);
}

void loop_end(struct loop_builder *b)
{
    assert(b->open_blocks.count > 1);
    b->open_blocks.count--;
}

struct loop_detour loop_before(struct loop_builder *b, struct loop_value *counter)
{
    struct loop_detour detour = {counter, b->open_blocks.count};
    while (current_block(b) != &counter->body)
        loop_end(b);
    loop_end(b);
    current_block(b)->count--;
    return detour;
}

struct loop_value *loop_cursor(struct loop_builder *b, struct loop_detour detour,
                               struct loop_value *start, int64_t bytes)
{
    VEC_PUSH(b->arena, current_block(b), detour.loop);
    b->open_blocks.count++;
    loop_value_list *body = current_block(b);
    assert(body == &detour.loop->body);
    struct loop_value *cursor = append(b, LOOP_CURSOR, LOOP_POINTER, VALUES(start));
    cursor->number = bytes;
    for (int i = body->count - 1; i > 0; i--)
        body->at[i] = body->at[i - 1];
    body->at[0] = cursor;
    b->open_blocks.count = detour.depth;
    return cursor;
}

void loop_break_unless(struct loop_builder *b, struct loop_value *condition)
{
    append(b, LOOP_BREAK_UNLESS, statement, VALUES(condition));
}

struct loop_value *loop_call(struct loop_builder *b, const struct loop_function *callee,
                             struct loop_value *const *arguments)
{
    struct loop_type type = callee->is_exported ? (struct loop_type){DTYPE_S32, 1} : statement;
    struct loop_value *call = append(b, LOOP_CALL, type, arguments, callee->arguments.count);
    call->callee = callee;
    return call;
}

void loop_external(struct loop_builder *b, const char *name, struct loop_value *const *arguments,
                   int count)
{
    append(b, LOOP_EXTERNAL, statement, arguments, count)->name = name;
}

struct loop_value *loop_external_value(struct loop_builder *b, const char *name,
                                       struct loop_type type, struct loop_value *const *arguments,
                                       int count)
{
    struct loop_value *call = append(b, LOOP_EXTERNAL, type, arguments, count);
    call->name = name;
    return call;
}

struct loop_value *loop_ask_cpu(struct loop_builder *b, int query)
{
    struct loop_value *answer = append(b, LOOP_ASK_CPU, (struct loop_type){DTYPE_U32, 4}, NULL, 0);
    answer->number = query;
    return answer;
}

void loop_return(struct loop_builder *b, struct loop_value *status)
{
    assert(b->function->is_exported && status->type.element == DTYPE_S32);
    append(b, LOOP_RETURN, statement, VALUES(status));
}
