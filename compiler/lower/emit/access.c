#include "lower/emit/access.h"

#include "lower/emit/index_range.h"
#include "passes/tile_rules.h"
#include "support/integer.h"

int position_lanes(const struct position *position)
{
    int lanes = 1;
    for (int axis = 0; axis < position->rank; axis++)
        lanes = (int)max64(lanes, position->at[axis]->lanes);
    return lanes;
}

const struct index *position_offset(struct indexer *ix, const struct position *position,
                                    struct dims sizes, struct dims strides)
{
    const struct index *offset = index_constant(ix, 0);
    for (int axis = 0; axis < position->rank; axis++)
        if (sizes.at[axis] != 1)
            offset = index_scale_add(ix, position->at[axis], strides.at[axis], offset);
    return offset;
}

const struct index *position_flatten(struct indexer *ix, const struct position *position,
                                     struct dims sizes)
{
    return position_offset(ix, position, sizes, dims_strides(sizes));
}

struct position position_unflatten(struct indexer *ix, const struct index *flat, struct dims sizes)
{
    int outermost = 0;
    while (outermost < sizes.count && sizes.at[outermost] == 1)
        outermost++;
    struct position position = {.rank = sizes.count};
    for (int axis = sizes.count - 1; axis >= 0; axis--) {
        if (axis <= outermost) {
            position.at[axis] = axis == outermost ? flat : index_constant(ix, 0);
            continue;
        }
        struct index_division parts = index_divide(ix, flat, sizes.at[axis]);
        position.at[axis] = parts.remainder;
        flat = parts.quotient;
    }
    return position;
}

/* The latest run-time value that an atom depends on. */
static int newest_value(const struct index_atom *atom)
{
    if (atom->kind == ATOM_VALUE)
        return atom->value->id;
    int newest = -1;
    for (int i = 0; i < atom->dividend->term_count; i++)
        newest = (int)max64(newest, newest_value(atom->dividend->terms[i].atom));
    return newest;
}

/* The term of a loop's counter, if nothing else in the address changes within that loop. */
static const struct index_term *only_moving_term(const struct loop_value *base,
                                                 const struct index *bytes)
{
    const struct index_term *newest = NULL;
    int others = base->op == LOOP_ARGUMENT ? -1 : base->id;
    for (int i = 0; i < bytes->term_count; i++) {
        const struct index_term *term = &bytes->terms[i], *older = term;
        if (!newest || newest_value(term->atom) > newest_value(newest->atom)) {
            older = newest;
            newest = term;
        }
        others = older ? (int)max64(others, newest_value(older->atom)) : others;
    }
    bool is_counter =
        newest && newest->atom->kind == ATOM_VALUE && newest->atom->value->op == LOOP_FOR;
    return is_counter && newest->atom->value->id > others ? newest : NULL;
}

static struct loop_value *moved_by(struct indexer *ix, struct loop_value *base,
                                   const struct index *bytes)
{
    struct loop_builder *b = ix->b;
    struct scope_key key = {base, bytes};
    struct loop_value *known = scope_find(ix, key);
    if (known)
        return known;
    const struct index_term *term =
        b->target->is_microcontroller ? only_moving_term(base, bytes) : NULL;
    if (!term)
        return scope_remember(ix, key, loop_offset(b, base, index_value(ix, bytes)));

    struct loop_value *loop = term->atom->value, *begin = loop->operands[0];
    struct loop_detour detour = loop_before(b, loop);
    int depth = b->open_blocks.count;
    struct loop_value *start = moved_by(ix, base, index_without(ix, bytes, term));
    start = loop_offset(b, start, loop_with_int(b, LOOP_MUL, begin, term->factor));
    return scope_remember_at(ix, key, loop_cursor(b, detour, start, term->factor * loop->number),
                             depth);
}

/* The base moved by the offset's terms. Its constants go in the instructions that use it. */
static struct loop_value *moved_base(struct indexer *ix, struct loop_value *base, enum dtype type,
                                     const struct index *offset)
{
    return moved_by(ix, base, index_affine(ix, index_terms(ix, offset), dtype_bytes(type), 0));
}

static struct loop_value *lane_address(struct indexer *ix, struct loop_value *base, enum dtype type,
                                       const struct index *offset, int lane)
{
    struct loop_builder *b = ix->b;
    struct loop_value *elements =
        loop_convert(b, loop_extract(b, index_value(ix, offset), lane), b->index_type);
    return loop_offset(b, base, loop_with_int(b, LOOP_MUL, elements, dtype_bytes(type)));
}

/* How many lanes from `first` on have consecutive offsets. */
static int run_length(const struct index *offset, int first)
{
    int length = 1;
    while (first + length < offset->lanes && index_lane_constant(offset, first + length) ==
                                                 index_lane_constant(offset, first) + length)
        length++;
    return length;
}

/* The next piece of memory that a scattered load needs: from the lowest offset that is not below
 * `from` to the highest within one register of it. Returns its length, or 0 if there is none. */
static int next_window(const struct index *offset, int64_t from, int width, int64_t *start)
{
    int64_t first = INT64_MAX, last = INT64_MIN;
    for (int lane = 0; lane < offset->lanes; lane++)
        if (index_lane_constant(offset, lane) >= from)
            first = min64(first, index_lane_constant(offset, lane));
    for (int lane = 0; lane < offset->lanes && first != INT64_MAX; lane++)
        if (index_lane_constant(offset, lane) < first + width)
            last = max64(last, index_lane_constant(offset, lane));
    *start = first;
    return first == INT64_MAX ? 0 : (int)(last - first + 1);
}

/* Loads a few pieces and shuffles them. It reads only between elements that some lane needs. */
static struct loop_value *load_scattered(struct loop_builder *b, struct loop_value *pointer,
                                         enum dtype type, const struct index *offset)
{
    int64_t least = offset->constant, most = offset->constant, start;
    for (int lane = 0; lane < offset->lanes; lane++) {
        least = min64(least, index_lane_constant(offset, lane));
        most = max64(most, index_lane_constant(offset, lane));
    }
    struct loop_value *result = NULL;
    int width = native_lanes(b->target, type);
    for (int64_t from = least; from <= most;) {
        int length = next_window(offset, from, width, &start);
        from = start + length;
        if (power_of_two_above(length) <= most - least + 1) {
            length = (int)power_of_two_above(length);
            start = min64(start, most + 1 - length);
        }
        struct loop_value *piece =
            loop_load(b, (struct loop_type){type, length}, pointer, start * dtype_bytes(type));
        int spread[MAX_LANES], merge[MAX_LANES];
        for (int lane = 0; lane < offset->lanes; lane++) {
            int64_t within = index_lane_constant(offset, lane) - start;
            bool is_here = within >= 0 && within < length;
            spread[lane] = is_here ? (int)within : 0;
            merge[lane] = is_here ? offset->lanes + lane : lane;
        }
        piece = length == 1 ? loop_splat(b, piece, offset->lanes)
                            : loop_shuffle(b, piece, piece, spread, offset->lanes);
        result = result ? loop_shuffle(b, result, piece, merge, offset->lanes) : piece;
    }
    return result;
}

/* A Thumb-2 load reaches far forward but not far back, where LLVM would build each offset in a
 * register. Neighbouring loads share one step back instead. */
static int64_t step_back(const struct target *target, int64_t bytes)
{
    enum { FARTHEST_BACK = -255, STEP_BYTES = 1024 };
    bool is_scalar_thumb_2 = target->is_microcontroller && target->vector_bytes == 0 &&
                             target_has_feature(target, "thumb2");
    return bytes < FARTHEST_BACK && is_scalar_thumb_2 ? floor_div(bytes, STEP_BYTES) * STEP_BYTES
                                                      : 0;
}

struct loop_value *access_load(struct indexer *ix, struct loop_value *base, enum dtype type,
                               const struct index *offset)
{
    if (offset->has_vector_atom) {
        struct loop_value *scalars[MAX_LANES];
        for (int lane = 0; lane < offset->lanes; lane++)
            scalars[lane] = loop_load(ix->b, (struct loop_type){type, 1},
                                      lane_address(ix, base, type, offset, lane), 0);
        return loop_from_lanes(ix->b, scalars, offset->lanes);
    }
    struct loop_value *pointer = moved_base(ix, base, type, offset);
    if (run_length(offset, 0) < offset->lanes)
        return load_scattered(ix->b, pointer, type, offset);
    int64_t bytes = offset->constant * dtype_bytes(type), step = step_back(ix->b->target, bytes);
    if (step < 0)
        pointer = moved_by(ix, pointer, index_constant(ix, step));
    return loop_load(ix->b, (struct loop_type){type, offset->lanes}, pointer, bytes - step);
}

void access_store(struct indexer *ix, struct loop_value *base, const struct index *offset,
                  struct loop_value *value)
{
    struct loop_builder *b = ix->b;
    enum dtype type = value->type.element;
    value = loop_splat(b, value, offset->lanes);
    if (offset->has_vector_atom) {
        for (int lane = 0; lane < offset->lanes; lane++)
            loop_store(b, loop_extract(b, value, lane), lane_address(ix, base, type, offset, lane),
                       0);
        return;
    }
    struct loop_value *pointer = moved_base(ix, base, type, offset);
    for (int lane = 0, length; lane < offset->lanes; lane += length) {
        length = run_length(offset, lane);
        loop_store(b, loop_lane_range(b, value, lane, length), pointer,
                   index_lane_constant(offset, lane) * dtype_bytes(type));
    }
}

struct loop_value *access_address(struct indexer *ix, struct loop_value *base, enum dtype type,
                                  const struct index *offset)
{
    return loop_offset(ix->b, moved_base(ix, base, type, offset),
                       loop_index(ix->b, offset->constant * dtype_bytes(type)));
}

void access_prefetch(struct indexer *ix, struct loop_value *base, enum dtype type,
                     const struct index *offset)
{
    if (!offset->has_vector_atom)
        loop_prefetch(ix->b, moved_base(ix, base, type, offset),
                      offset->constant * dtype_bytes(type));
}
