/* Sorts. Each element becomes an integer key, and the keys that may matter go into a sort_list. If
 * few results are wanted, a threshold keeps most keys out of it. */
#include "lower/kernels/generators.h"

#include "lower/emit/arithmetic.h"
#include "lower/emit/extent.h"
#include "lower/emit/inline_reduction.h"
#include "lower/emit/math.h"
#include "lower/emit/nest.h"
#include "lower/kernels/heap_sort.h"
#include "lower/kernels/sort_list.h"
#include "passes/match.h"
#include "passes/tile_rules.h"

#include <math.h>

enum {
    /* A threshold pays in a row of this length, if it is also so many times the wanted part. */
    LEAST_FILTERED_LENGTH = 48,
    LEAST_FILTERED_RATIO = 4,
    /* The list gains at least this many entries between two updates of the threshold. */
    LEAST_INTAKE = 8,
    /* Keys are tested in blocks. In a short row, most of a long block would pass. */
    SHORT_BLOCK_VECTORS = 2,
    LONG_BLOCK_VECTORS = 4,
    LEAST_FOR_LONG_BLOCKS = 2048,
    MOST_BLOCK_LANES = 32, /* each has a bit in a u32 */
};

struct row_sort {
    struct emitter *e;
    struct position row;
    const struct index *length; /* of the part of the row that takes part */
    const struct index *end;    /* how many must be in order: those skipped, and those wanted */
    struct sort_list list;
};

static enum dtype key_type_of(enum dtype type)
{
    return dtype_bytes(type) == 8 ? DTYPE_S64 : DTYPE_S32;
}

/* Both zeros have one key, and every NaN has the key after that of infinity. */
static struct loop_value *float_key(struct loop_builder *b, struct loop_value *x)
{
    struct loop_value *bits = math_bits(b, x);
    struct loop_value *size = math_bits(b, loop_unary(b, LOOP_ABS, x));
    struct loop_value *infinity = math_bits(b, loop_float(b, x->type, INFINITY));
    struct loop_value *is_negative = loop_with_int(b, LOOP_LT, bits, 0);
    struct loop_value *key = loop_select(b, is_negative, loop_unary(b, LOOP_NEG, size), size);
    struct loop_value *is_nan = loop_binary(b, LOOP_LT, infinity, size);
    return loop_select(b, is_nan, loop_with_int(b, LOOP_ADD, infinity, 1), key);
}

/* A signed integer that is less for an element that goes first. */
static struct loop_value *key_of(const struct emitter *e, struct loop_value *x)
{
    struct loop_builder *b = e->b;
    enum dtype type = x->type.element, key_type = key_type_of(type);
    if (dtype_is(type, TYPES_FLOAT))
        x = float_key(b, x);
    else if (type == DTYPE_U32 || type == DTYPE_U64)
        x = loop_with_int(b, LOOP_XOR, loop_bitcast(b, x, key_type), dtype_lowest(key_type));
    x = loop_convert(b, x, key_type);
    return e->root->attrs->descending ? loop_with_int(b, LOOP_XOR, x, -1) : x;
}

/* No element has a greater one. */
static struct loop_value *last_key(struct emitter *e)
{
    enum dtype type = e->root->operands[0]->type;
    bool descending = e->root->attrs->descending;
    if (!descending && dtype_is(type, TYPES_FLOAT))
        return key_of(e, loop_float(e->b, (struct loop_type){type, 1}, NAN));
    return key_of(e, emit_identity(e, descending ? HLO_MAX : HLO_MIN, type, 1));
}

static struct position place_in_row(const struct row_sort *sort, const struct index *at)
{
    struct position position = sort->row;
    position.at[position.rank - 1] = at;
    return position;
}

static struct loop_value *keys_at(const struct row_sort *sort, const struct index *at)
{
    struct emitter *e = sort->e;
    struct position position = place_in_row(sort, at);
    return loop_splat(e->b, key_of(e, emit_at(e, e->root->operands[0], &position)), at->lanes);
}

static int64_t row_bound(const struct emitter *e)
{
    return hlo_dim(e->root->operands[0], -1);
}

static struct loop_value *key_at(const struct row_sort *sort, struct loop_value *position)
{
    return keys_at(sort, index_variable(sort->e->ix, position, 0, row_bound(sort->e) - 1));
}

static void list_keys(struct emitter *e, const struct index *at, const void *context)
{
    const struct row_sort *sort = context;
    access_store(e->ix, sort->list.keys, at, keys_at(sort, at));
    access_store(e->ix, sort->list.positions, at,
                 loop_convert(e->b, index_value(e->ix, at), DTYPE_S32));
}

/* Of a u32 that is not 0. A power of two is an exact float, whose exponent tells which it is. */
static struct loop_value *lowest_set_bit(struct loop_builder *b, struct loop_value *bits)
{
    struct loop_value *bit = loop_binary(b, LOOP_AND, bits, loop_unary(b, LOOP_NEG, bits));
    struct loop_value *exponent = loop_with_int(
        b, LOOP_SHR, math_bits(b, loop_convert(b, bit, DTYPE_F32)), F32_FRACTION_BITS);
    return loop_convert(b, loop_with_int(b, LOOP_SUB, exponent, F32_EXPONENT_BIAS), b->index_type);
}

static struct loop_value *lanes_as_bits(struct loop_builder *b, struct loop_value *condition)
{
    int lanes = condition->type.lanes;
    struct literal *powers = literal_new(b->arena, DTYPE_U32, DIMS(lanes));
    for (int lane = 0; lane < lanes; lane++)
        literal_set_int(powers, lane, INT64_C(1) << lane);
    struct loop_value *bits = loop_constant(b, powers, lanes);
    return math_or_of_lanes(b, loop_select(b, condition, bits, loop_int(b, bits->type, 0)));
}

/* Lists the keys below the threshold, of those from `begin` on, as many as `lanes`. */
static void filter_block(const struct row_sort *sort, struct loop_value *begin, int lanes,
                         struct loop_value *threshold)
{
    struct indexer *ix = sort->e->ix;
    struct loop_builder *b = ix->b;
    /* The last block may overlap the one before it. */
    int64_t last = row_bound(sort->e) - lanes;
    struct loop_value *first = emit_binary(b, HLO_MIN, begin, loop_index(b, last));
    const struct index *at =
        index_add(ix, index_variable(ix, first, 0, last), index_ramp(ix, lanes));
    struct loop_value *passes = loop_binary(b, LOOP_LT, keys_at(sort, at), threshold);
    loop_if(b,
            loop_convert(b, math_or_of_lanes(b, loop_convert(b, passes, DTYPE_S32)), DTYPE_BOOL));
    struct loop_value *waiting = loop_local(b, lanes_as_bits(b, passes));
    loop_repeat(b);
    struct loop_value *bits = loop_get(b, waiting);
    loop_break_unless(b, loop_with_int(b, LOOP_NE, bits, 0));
    struct loop_value *position = loop_binary(b, LOOP_ADD, first, lowest_set_bit(b, bits));
    struct loop_value *is_new = loop_binary(b, LOOP_LE, begin, position);
    struct loop_value *is_real = loop_binary(b, LOOP_LT, position, index_value(ix, sort->length));
    sort_list_append(&sort->list, key_at(sort, position), position, emit_both(b, is_new, is_real));
    loop_set(b, waiting, loop_binary(b, LOOP_AND, bits, loop_with_int(b, LOOP_SUB, bits, 1)));
    loop_end(b);
    loop_end(b);
}

/* Where too few keys were below the last one, the first that equal it make up the number. */
static void list_last_keys(const struct row_sort *sort)
{
    struct emitter *e = sort->e;
    struct loop_builder *b = e->b;
    struct loop_value *end = index_value(e->ix, sort->end), *last = last_key(e);
    struct loop_value *next = loop_local(b, loop_index(b, 0));
    loop_repeat(b);
    loop_break_unless(b, loop_binary(b, LOOP_LT, loop_get(b, sort->list.count), end));
    struct loop_value *position = loop_get(b, next), *key = key_at(sort, position);
    sort_list_append(&sort->list, key, position, loop_binary(b, LOOP_EQ, key, last));
    loop_set(b, next, loop_with_int(b, LOOP_ADD, position, 1));
    loop_end(b);
}

/* Whenever the list is full, it is sorted and cut, and its last key becomes the threshold. A later
 * key that equals it would lose the tie. Masked elements, such as -inf, never enter the sort. */
static void order_through_filter(struct row_sort *sort, enum dtype key_type)
{
    struct emitter *e = sort->e;
    struct loop_builder *b = e->b;
    int vectors = row_bound(e) < LEAST_FOR_LONG_BLOCKS ? SHORT_BLOCK_VECTORS : LONG_BLOCK_VECTORS;
    int lanes = (int)min64((int64_t)vectors * native_lanes(e->target, key_type), MOST_BLOCK_LANES);
    int64_t full = sort->end->high + max64(sort->end->high, LEAST_INTAKE);
    sort->list = sort_list_new(e, key_type, full + lanes);
    const struct sort_list *list = &sort->list;
    struct loop_value *length = index_value(e->ix, sort->length);
    struct loop_value *end = index_value(e->ix, sort->end);
    struct loop_value *threshold = loop_local(b, last_key(e));
    struct loop_value *next = loop_local(b, loop_index(b, 0));
    loop_repeat(b);

    loop_repeat(b);
    struct loop_value *begin = loop_get(b, next);
    loop_break_unless(b, loop_binary(b, LOOP_LT, begin, length));
    loop_break_unless(b, loop_with_int(b, LOOP_LT, loop_get(b, list->count), full));
    filter_block(sort, begin, lanes, loop_get(b, threshold));
    loop_set(b, next, loop_with_int(b, LOOP_ADD, begin, lanes));
    loop_end(b);

    sort_list_order(list);
    loop_break_unless(b, loop_binary(b, LOOP_LT, loop_get(b, next), length));
    loop_set(b, list->count, end);
    loop_set(b, threshold, sort_list_key(list, loop_with_int(b, LOOP_SUB, end, 1)));
    loop_end(b);
    list_last_keys(sort);
}

/* Returns the entry of the list that is the first result. */
static struct loop_value *order_row(struct row_sort *sort, const struct index *wanted)
{
    struct emitter *e = sort->e;
    enum dtype key_type = key_type_of(e->root->operands[0]->type);
    struct loop_value *first = loop_index(e->b, e->root->attrs->index);
    if (row_bound(e) >= max64(LEAST_FILTERED_LENGTH, LEAST_FILTERED_RATIO * sort->end->high)) {
        order_through_filter(sort, key_type);
        return first;
    }
    sort->list = sort_list_new(e, key_type, row_bound(e));
    emit_vector_loop_to(e, row_bound(e), sort->length, sort->list.lanes, list_keys, sort);
    loop_set(e->b, sort->list.count, index_value(e->ix, sort->length));
    if (2 * wanted->low < row_bound(e))
        first = sort_list_narrow(&sort->list, first, index_value(e->ix, wanted));
    sort_list_order(&sort->list);
    return first;
}

struct sorted_row {
    const struct row_sort *sort;
    struct loop_value *positions;
};

static void store_positions(struct emitter *e, const struct index *at, const void *context)
{
    const struct sorted_row *sorted = context;
    struct position position = place_in_row(sorted->sort, at);
    emit_store(e, &position, access_load(e->ix, sorted->positions, DTYPE_S32, at));
}

static bool comes_last(struct hlo_node *key, bool descending)
{
    const struct literal *value = uniform_value(key);
    if (!descending && dtype_is(key->type, TYPES_FLOAT))
        return value && isnan(literal_float(value, 0));
    return is_identity(key, descending ? HLO_MAX : HLO_MIN);
}

/* How many keys may be among those that are kept. */
static const struct index *rival_count(struct emitter *e)
{
    const struct hlo_node *keys = e->root->operands[0];
    const struct index *real =
        keys->op == HLO_MASK && comes_last(keys->operands[1], e->root->attrs->descending)
            ? masked_extent(e, keys, hlo_rank(keys) - 1)
            : NULL;
    return real ? real : index_constant(e->ix, hlo_dim(keys, -1));
}

static bool favors_size(const struct emitter *e)
{
    const struct target *target = e->target;
    return e->request->is_frugal || e->request->options->small_code || target->is_microcontroller ||
           (!target->has_operating_system && target->vector_bytes == 0);
}

static void sort_row(struct emitter *e, const struct position *row, const void *context)
{
    (void)context;
    struct indexer *ix = e->ix;
    /* An empty heap would have no top, and an empty list no threshold. */
    const struct index *wanted =
        index_clamp(ix, extent_of(e, e->root, row->rank - 1), 1, hlo_dim(e->root, -1));
    const struct index *rivals = rival_count(e);
    if (favors_size(e)) {
        heap_sort_row(e, row, wanted, rivals);
        return;
    }
    const struct index *end = index_affine(ix, wanted, 1, e->root->attrs->index);
    struct row_sort sort = {e, *row, index_max(ix, rivals, end), .end = end};
    struct loop_value *skipped =
        loop_with_int(e->b, LOOP_MUL, order_row(&sort, wanted), dtype_bytes(DTYPE_S32));
    struct sorted_row sorted = {&sort, loop_offset(e->b, sort_list_positions(&sort.list), skipped)};
    emit_exact_loop(e, (struct index_range){index_constant(ix, 0), wanted},
                    native_lanes(e->target, DTYPE_S32), store_positions, &sorted);
}

void generate_sort(struct emitter *e)
{
    int rank = hlo_rank(e->root);
    emit_nest(e, &(struct nest){
                     .sizes = dims_with(e->root->dims, rank - 1, 1),
                     .first_vector_axis = rank,
                     .type = DTYPE_S32,
                     .node = e->root,
                     .body = sort_row,
                 });
}
