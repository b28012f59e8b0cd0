#include "lower/kernels/sort_list.h"

#include "lower/emit/arithmetic.h"
#include "passes/tile_rules.h"

enum {
    /* Up to this many vectors of keys, comparing all pairs beats the passes of a radix sort. */
    MOST_COUNTED_VECTORS = 24,
    COUNTED_VECTORS_AT_ONCE = 2,
    /* A wide digit saves a pass, which pays for its counters only in a long list. */
    NARROW_DIGIT_BITS = 8,
    WIDE_DIGIT_BITS = 11,
    LEAST_FOR_WIDE_DIGITS = 4096,
    /* Fewer are put in order sooner than the counters are read. */
    LEAST_NARROWED_VECTORS = 10,
};

static int digit_bits(const struct sort_list *list)
{
    return list->capacity < LEAST_FOR_WIDE_DIGITS ? NARROW_DIGIT_BITS : WIDE_DIGIT_BITS;
}

static int64_t digit_count(const struct sort_list *list)
{
    return INT64_C(1) << digit_bits(list);
}

static int64_t most_counted(const struct sort_list *list)
{
    return (int64_t)MOST_COUNTED_VECTORS * list->lanes;
}

struct sort_list sort_list_new(struct emitter *e, enum dtype key_type, int64_t capacity)
{
    struct sort_list list = {e->b, key_type, native_lanes(e->target, key_type),
                             .capacity = capacity};
    /* Loops end with whole vectors, and so run past the last entry. */
    int64_t rest = (int64_t)COUNTED_VECTORS_AT_ONCE * list.lanes;
    list.half = round_up(capacity, list.lanes) + rest;
    int64_t counters = max64(digit_count(&list), most_counted(&list) + rest);
    list.keys = emitter_scratch(e, 2 * list.half * dtype_bytes(key_type));
    list.positions = emitter_scratch(e, 2 * list.half * dtype_bytes(DTYPE_S32));
    list.counters = emitter_scratch(e, counters * dtype_bytes(DTYPE_S32));
    list.start = loop_local(e->b, loop_index(e->b, 0));
    list.count = loop_local(e->b, loop_index(e->b, 0));
    return list;
}

static struct loop_value *address_of(struct loop_builder *b, struct loop_value *array,
                                     enum dtype type, struct loop_value *at)
{
    at = loop_convert(b, at, b->index_type);
    return loop_offset(b, array, loop_with_int(b, LOOP_MUL, at, dtype_bytes(type)));
}

static struct loop_value *load_at(struct loop_builder *b, struct loop_value *array, enum dtype type,
                                  int lanes, struct loop_value *at)
{
    return loop_load(b, (struct loop_type){type, lanes}, address_of(b, array, type, at), 0);
}

static void store_at(struct loop_builder *b, struct loop_value *array, struct loop_value *at,
                     struct loop_value *value)
{
    loop_store(b, value, address_of(b, array, value->type.element, at), 0);
}

static struct loop_value *load_count(const struct sort_list *list, struct loop_value *at)
{
    struct loop_builder *b = list->b;
    return loop_convert(b, load_at(b, list->counters, DTYPE_U32, 1, at), b->index_type);
}

static void store_count(const struct sort_list *list, struct loop_value *at,
                        struct loop_value *count)
{
    store_at(list->b, list->counters, at, loop_convert(list->b, count, DTYPE_U32));
}

/* `amount` may be a bool. */
static void increase(struct loop_builder *b, struct loop_value *local, struct loop_value *amount)
{
    amount = loop_convert(b, amount, local->type.element);
    loop_set(b, local, loop_binary(b, LOOP_ADD, loop_get(b, local), amount));
}

/* One half of both arrays. */
struct entries {
    struct loop_value *keys, *positions;
};

static struct entries current_entries(const struct sort_list *list)
{
    struct loop_builder *b = list->b;
    struct loop_value *start = loop_get(b, list->start);
    return (struct entries){address_of(b, list->keys, list->key_type, start),
                            address_of(b, list->positions, DTYPE_S32, start)};
}

static struct entries switch_halves(const struct sort_list *list)
{
    struct loop_builder *b = list->b;
    loop_set(b, list->start, loop_with_int(b, LOOP_XOR, loop_get(b, list->start), list->half));
    return current_entries(list);
}

static struct loop_value *key_at(const struct sort_list *list, struct entries entries,
                                 struct loop_value *at)
{
    return load_at(list->b, entries.keys, list->key_type, 1, at);
}

static void put_entry(struct loop_builder *b, struct entries entries, struct loop_value *at,
                      struct loop_value *key, struct loop_value *position)
{
    store_at(b, entries.keys, at, key);
    store_at(b, entries.positions, at, position);
}

static struct loop_value *for_entries(const struct sort_list *list, int step)
{
    return loop_for(list->b, loop_index(list->b, 0), loop_get(list->b, list->count), step);
}

struct loop_value *sort_list_key(const struct sort_list *list, struct loop_value *entry)
{
    return key_at(list, current_entries(list), entry);
}

struct loop_value *sort_list_positions(const struct sort_list *list)
{
    return current_entries(list).positions;
}

void sort_list_append(const struct sort_list *list, struct loop_value *key,
                      struct loop_value *position, struct loop_value *is_kept)
{
    struct loop_builder *b = list->b;
    put_entry(b, current_entries(list), loop_get(b, list->count), key,
              loop_convert(b, position, DTYPE_S32));
    increase(b, list->count, is_kept ? is_kept : loop_index(b, 1));
}

/* How many entries go before each of those from `first` on, as many as `lanes`. */
static struct loop_value *count_places(const struct sort_list *list, struct entries entries,
                                       struct loop_value *first, int lanes)
{
    struct loop_builder *b = list->b;
    enum dtype type = list->key_type;
    struct loop_value *own = load_at(b, entries.keys, type, lanes, first);
    struct loop_value *count = loop_get(b, list->count);
    struct loop_value *end =
        emit_binary(b, HLO_MIN, loop_with_int(b, LOOP_ADD, first, lanes), count);
    struct loop_value *places = loop_local(b, loop_int(b, own->type, 0));

    struct loop_value *rival = loop_for(b, loop_index(b, 0), first, 1);
    increase(b, places, loop_binary(b, LOOP_LE, key_at(list, entries, rival), own));
    loop_end(b);

    struct literal *ramp = literal_new(b->arena, type, DIMS(lanes));
    for (int lane = 0; lane < lanes; lane++)
        literal_set_int(ramp, lane, lane);
    struct loop_value *ahead = loop_local(b, loop_constant(b, ramp, lanes));
    rival = loop_for(b, first, end, 1);
    struct loop_value *key = key_at(list, entries, rival), *distance = loop_get(b, ahead);
    struct loop_value *is_earlier = loop_binary(b, LOOP_LT, loop_int(b, own->type, 0), distance);
    struct loop_value *wins_tie = emit_both(b, is_earlier, loop_binary(b, LOOP_EQ, key, own));
    increase(b, places, loop_binary(b, LOOP_OR, loop_binary(b, LOOP_LT, key, own), wins_tie));
    loop_set(b, ahead, loop_with_int(b, LOOP_SUB, distance, 1));
    loop_end(b);

    rival = loop_for(b, end, count, 1);
    increase(b, places, loop_binary(b, LOOP_LT, key_at(list, entries, rival), own));
    loop_end(b);
    return loop_get(b, places);
}

/* Compares every pair, on vectors and with no branch to mispredict. */
static void order_by_counting(const struct sort_list *list)
{
    struct loop_builder *b = list->b;
    int lanes = list->lanes * (list->capacity > list->lanes ? COUNTED_VECTORS_AT_ONCE : 1);
    struct entries from = current_entries(list), to = switch_halves(list);
    struct loop_value *entry = for_entries(list, lanes);
    store_count(list, entry, count_places(list, from, entry, lanes));
    loop_end(b);

    entry = for_entries(list, 1);
    struct loop_value *place = load_count(list, entry), *key = key_at(list, from, entry);
    put_entry(b, to, place, key, load_at(b, from.positions, DTYPE_S32, 1, entry));
    loop_end(b);
}

/* Digits are those of a key's distance from the least, so keys that lie close have few. */
struct key_range {
    struct loop_value *least, *width; /* unsigned */
};

static struct loop_value *as_unsigned(struct loop_builder *b, struct loop_value *key)
{
    return loop_bitcast(b, key, dtype_of(TYPES_UNSIGNED, dtype_bytes(key->type.element)));
}

static struct loop_value *extreme_lane(struct loop_builder *b, enum hlo_op op, struct loop_value *x)
{
    for (int half = x->type.lanes / 2; half > 0; half /= 2) {
        struct loop_value *low = loop_lane_range(b, x, 0, half);
        x = emit_binary(b, op, low, loop_lane_range(b, x, half, half));
    }
    return as_unsigned(b, x);
}

static struct key_range find_range(const struct sort_list *list)
{
    struct loop_builder *b = list->b;
    struct entries entries = current_entries(list);
    struct loop_value *first = loop_splat(b, key_at(list, entries, loop_index(b, 0)), list->lanes);
    store_at(b, entries.keys, loop_get(b, list->count), first); /* for the last vector */
    struct loop_value *least = loop_local(b, first), *greatest = loop_local(b, first);
    struct loop_value *entry = for_entries(list, list->lanes);
    struct loop_value *keys = load_at(b, entries.keys, list->key_type, list->lanes, entry);
    loop_set(b, least, emit_binary(b, HLO_MIN, loop_get(b, least), keys));
    loop_set(b, greatest, emit_binary(b, HLO_MAX, loop_get(b, greatest), keys));
    loop_end(b);
    least = extreme_lane(b, HLO_MIN, loop_get(b, least));
    greatest = extreme_lane(b, HLO_MAX, loop_get(b, greatest));
    return (struct key_range){least, loop_binary(b, LOOP_SUB, greatest, least)};
}

static struct loop_value *digit_of(const struct sort_list *list, struct loop_value *key,
                                   struct key_range range, struct loop_value *shift)
{
    struct loop_builder *b = list->b;
    struct loop_value *distance = loop_binary(b, LOOP_SUB, as_unsigned(b, key), range.least);
    return loop_with_int(b, LOOP_AND, loop_binary(b, LOOP_SHR, distance, shift),
                         digit_count(list) - 1);
}

static struct loop_value *for_digits(const struct sort_list *list, int step)
{
    return loop_for(list->b, loop_index(list->b, 0), loop_index(list->b, digit_count(list)), step);
}

/* Adds one to a digit's counter, and returns what it was. */
static struct loop_value *take_number(const struct sort_list *list, struct loop_value *digit)
{
    struct loop_value *number = load_count(list, digit);
    store_count(list, digit, loop_with_int(list->b, LOOP_ADD, number, 1));
    return number;
}

static void count_digits(const struct sort_list *list, struct key_range range,
                         struct loop_value *shift)
{
    struct loop_builder *b = list->b;
    struct loop_value *digit = for_digits(list, list->lanes);
    store_count(list, digit, loop_int(b, (struct loop_type){DTYPE_U32, list->lanes}, 0));
    loop_end(b);
    struct entries entries = current_entries(list);
    struct loop_value *entry = for_entries(list, 1);
    take_number(list, digit_of(list, key_at(list, entries, entry), range, shift));
    loop_end(b);
}

static void order_by_digit(const struct sort_list *list, struct key_range range,
                           struct loop_value *shift)
{
    struct loop_builder *b = list->b;
    count_digits(list, range, shift);
    struct loop_value *total = loop_local(b, loop_index(b, 0));
    struct loop_value *digit = for_digits(list, 1), *count = load_count(list, digit);
    store_count(list, digit, loop_get(b, total));
    increase(b, total, count);
    loop_end(b);

    struct entries from = current_entries(list), to = switch_halves(list);
    struct loop_value *entry = for_entries(list, 1), *key = key_at(list, from, entry);
    struct loop_value *position = load_at(b, from.positions, DTYPE_S32, 1, entry);
    put_entry(b, to, take_number(list, digit_of(list, key, range, shift)), key, position);
    loop_end(b);
}

/* A radix sort, from the lowest digit up. */
static void order_by_digits(const struct sort_list *list)
{
    struct loop_builder *b = list->b;
    struct key_range range = find_range(list);
    struct loop_value *shift = loop_local(b, loop_int(b, range.width->type, 0));
    struct loop_value *rest = loop_local(b, range.width);
    loop_repeat(b);
    loop_break_unless(b, loop_with_int(b, LOOP_NE, loop_get(b, rest), 0));
    order_by_digit(list, range, loop_get(b, shift));
    increase(b, shift, loop_index(b, digit_bits(list)));
    loop_set(b, rest, loop_with_int(b, LOOP_SHR, loop_get(b, rest), digit_bits(list)));
    loop_end(b);
}

void sort_list_order(const struct sort_list *list)
{
    struct loop_builder *b = list->b;
    if (list->capacity <= most_counted(list)) {
        order_by_counting(list);
        return;
    }
    loop_if(b, loop_with_int(b, LOOP_LE, loop_get(b, list->count), most_counted(list)));
    order_by_counting(list);
    loop_else(b);
    order_by_digits(list);
    loop_end(b);
}

/* The least shift that leaves one digit. */
static struct loop_value *top_digit_shift(const struct sort_list *list, struct key_range range)
{
    struct loop_builder *b = list->b;
    struct loop_value *shift = loop_local(b, loop_int(b, range.width->type, 0));
    loop_repeat(b);
    struct loop_value *top = loop_binary(b, LOOP_SHR, range.width, loop_get(b, shift));
    loop_break_unless(b, loop_binary(b, LOOP_LE, loop_int(b, top->type, digit_count(list)), top));
    increase(b, shift, loop_index(b, 1));
    loop_end(b);
    return loop_get(b, shift);
}

/* The digits of the first and the last entry that are wanted, and how many have a lower one. */
struct wanted_digits {
    struct loop_value *low, *high, *below;
};

static struct wanted_digits find_wanted_digits(const struct sort_list *list,
                                               struct loop_value *first, struct loop_value *end)
{
    struct loop_builder *b = list->b;
    struct loop_value *zero = loop_index(b, 0), *total = loop_local(b, zero);
    struct loop_value *low = loop_local(b, zero), *high = loop_local(b, zero);
    struct loop_value *below = loop_local(b, zero);
    increase(b, total, load_count(list, for_digits(list, 1)));
    struct loop_value *seen = loop_get(b, total), *is_below = loop_binary(b, LOOP_LE, seen, first);
    increase(b, low, is_below);
    increase(b, high, loop_binary(b, LOOP_LT, seen, end));
    loop_set(b, below, loop_select(b, is_below, seen, loop_get(b, below)));
    loop_end(b);
    return (struct wanted_digits){loop_get(b, low), loop_get(b, high), loop_get(b, below)};
}

static void keep_digits(const struct sort_list *list, struct key_range range,
                        struct loop_value *shift, struct wanted_digits digits)
{
    struct loop_builder *b = list->b;
    enum dtype type = range.width->type.element;
    struct loop_value *low = loop_convert(b, digits.low, type);
    struct loop_value *span = loop_binary(b, LOOP_SUB, loop_convert(b, digits.high, type), low);
    struct entries entries = current_entries(list);
    struct loop_value *count = loop_get(b, list->count);
    loop_set(b, list->count, loop_index(b, 0));
    struct loop_value *entry = loop_for(b, loop_index(b, 0), count, 1);
    struct loop_value *key = key_at(list, entries, entry);
    struct loop_value *position = load_at(b, entries.positions, DTYPE_S32, 1, entry);
    struct loop_value *above = loop_binary(b, LOOP_SUB, digit_of(list, key, range, shift), low);
    sort_list_append(list, key, position, loop_binary(b, LOOP_LE, above, span));
    loop_end(b);
}

/* A radix selection, from the highest digit down, for as long as the wanted entries share one. */
struct loop_value *sort_list_narrow(const struct sort_list *list, struct loop_value *first,
                                    struct loop_value *wanted)
{
    struct loop_builder *b = list->b;
    int64_t least = (int64_t)LEAST_NARROWED_VECTORS * list->lanes;
    if (list->capacity <= least)
        return first;
    struct loop_value *few = emit_binary(b, HLO_MAX, wanted, loop_index(b, least / 2));
    struct loop_value *skipped = loop_local(b, first);
    loop_repeat(b);
    struct loop_value *half = loop_with_int(b, LOOP_SHR, loop_get(b, list->count), 1);
    loop_break_unless(b, loop_binary(b, LOOP_LT, few, half));
    struct key_range range = find_range(list);
    loop_break_unless(b, loop_with_int(b, LOOP_NE, range.width, 0));
    struct loop_value *shift = top_digit_shift(list, range);
    count_digits(list, range, shift);
    first = loop_get(b, skipped);
    struct wanted_digits digits =
        find_wanted_digits(list, first, loop_binary(b, LOOP_ADD, first, wanted));
    keep_digits(list, range, shift, digits);
    loop_set(b, skipped, loop_binary(b, LOOP_SUB, first, digits.below));
    loop_break_unless(b, loop_binary(b, LOOP_EQ, digits.low, digits.high));
    loop_end(b);
    return loop_get(b, skipped);
}
