#include "lower/products/left_packing.h"

#include "lower/emit/arithmetic.h"
#include "passes/anchor.h"
#include "passes/tile_rules.h"
#include "support/integer.h"

/* A piece is what one load and one store copy. */
enum {
    MOST_UNROLLED_PIECES = 16,   /* of single elements, whose loop would cost as much as the copy */
    FEW_PIECES = 4,              /* in a round, where they are vectors or only padding */
    MOST_LOOPLESS_PIECES = 32,   /* a tile with no more is copied with no loop over its rows */
    PIECE_INSTRUCTIONS = 2,      /* the load and the store */
    MOST_INNER_PIECES = 9,       /* in a stretch that is also written without its tests */
    FEWEST_INNER_POSITIONS = 12, /* along the tiles; with fewer, most tiles are at an edge */
    WORD_TERMS = 4,
    MOST_UNROLLED_WORDS = 12, /* three taps of sixteen channels */
    PAIRS_CYCLES = 6,         /* to load a word, and extend and store both of its pairs */
    STRETCH_OVERHEAD = 12,    /* instructions, for a stretch's addresses and its test of padding */
    INSTRUCTIONS_PER_CYCLE = 2, /* a cautious guess for any core but a microcontroller's */
};

/* Consecutive terms of one row: a tap's channels, or those of all the taps along the last axis. */
struct stretch {
    struct emitter *e;
    const struct hlo_node *anchor;
    struct loop_value *memory;
    struct position source;
    const struct index *row, *destination; /* the second counts the row's terms */
    int64_t length;
    bool is_padding;
    bool is_inner; /* it is known to meet no padding */
    struct left_packing layout;
    int rows; /* of the tile */
};

static int64_t depth_of(const struct hlo_node *anchor)
{
    return hlo_dim(anchor->operands[1], -2);
}

static int64_t stretch_length(const struct tiling *tiling, struct left_packing left_packing)
{
    return depth_of(tiling->anchor) *
           (left_packing.joins_taps ? tiling->windows[tiling->axis_count - 1].taps : 1);
}

static int piece_lanes(const struct target *target, enum dtype type, int64_t length)
{
    return (int)max64(min64(native_lanes(target, type), power_of_two_above(length + 1) / 2), 1);
}

bool can_pack_pairs(const struct tiling *tiling, struct left_packing left_packing)
{
    int64_t length = stretch_length(tiling, left_packing);
    return dtype_bytes(tiling->anchor->operands[0]->type) == 1 &&
           (length % WORD_TERMS == 0 || length == anchor_terms(tiling->anchor));
}

/* Of the stretch's term in the copy, in elements. */
static const struct index *place_of(const struct stretch *stretch, const struct index *term)
{
    struct indexer *ix = stretch->e->ix;
    term = index_add(ix, stretch->destination, term);
    if (!stretch->layout.makes_pairs)
        return index_scale_add(ix, stretch->row, stretch->layout.row_elements, term);
    bool interleaves = stretch->rows == INTERLEAVED_ROWS;
    int64_t pair_distance = interleaves ? 2 * INTERLEAVED_ROWS : 2;
    struct index_division step = index_divide(ix, term, WORD_TERMS);
    struct index_division within = index_divide(ix, step.remainder, 2);
    const struct index *pair = index_scale_add(ix, step.quotient, 2, within.remainder);
    return index_scale_add(ix, stretch->row, interleaves ? 2 : stretch->layout.row_elements,
                           index_scale_add(ix, pair, pair_distance, within.quotient));
}

static struct loop_value *load_piece(const struct stretch *stretch, const struct index *first,
                                     int lanes)
{
    struct emitter *e = stretch->e;
    if (stretch->is_padding)
        return loop_int(e->b, (struct loop_type){stretch->layout.type, 1},
                        stretch->anchor->attrs->padding_value);
    struct position source = stretch->source;
    struct index_division parts = index_divide(
        e->ix, index_add(e->ix, first, index_ramp(e->ix, lanes)), depth_of(stretch->anchor));
    source.at[source.rank - 2] = index_add(e->ix, source.at[source.rank - 2], parts.quotient);
    source.at[source.rank - 1] = index_add(e->ix, source.at[source.rank - 1], parts.remainder);
    return emit_at(e, stretch->anchor->operands[0], &source);
}

static void store_piece(const struct stretch *stretch, const struct index *first, int lanes,
                        struct loop_value *value)
{
    struct emitter *e = stretch->e;
    if (!stretch->is_padding)
        value = emit_convert(e->b, value, stretch->anchor->operands[0]->type, stretch->layout.type);
    access_store(e->ix, stretch->memory,
                 index_add(e->ix, place_of(stretch, first), index_ramp(e->ix, lanes)), value);
}

static void copy_piece(const struct stretch *stretch, const struct index *first, int lanes)
{
    store_piece(stretch, first, lanes, load_piece(stretch, first, lanes));
}

/* Loads that stand together are quicker. */
static void copy_words(const struct stretch *stretch, const struct index *first, int64_t count)
{
    struct emitter *e = stretch->e;
    struct loop_value *words[FEW_PIECES];
    for (int64_t i = 0; i < count; i++) {
        for (int64_t j = i; i % FEW_PIECES == 0 && j < min64(i + FEW_PIECES, count); j++)
            words[j - i] =
                load_piece(stretch, index_affine(e->ix, first, 1, j * WORD_TERMS), WORD_TERMS);
        for (int odd = 0; odd < 2; odd++) {
            struct loop_value *pair = words[i % FEW_PIECES];
            if (pair->type.lanes > 1)
                pair = loop_shuffle(e->b, pair, pair, (int[]){odd, odd + 2}, 2);
            store_piece(stretch, index_affine(e->ix, first, 1, i * WORD_TERMS + odd), 2, pair);
        }
    }
}

static void copy_as_pairs(const struct stretch *stretch)
{
    struct indexer *ix = stretch->e->ix;
    const struct index *skew = index_divide(ix, stretch->destination, WORD_TERMS).remainder;
    int64_t words = skew->high == 0 ? stretch->length / WORD_TERMS : 0;
    int64_t unroll = FEW_PIECES;
    if (!stretch->is_padding && words <= MOST_UNROLLED_WORDS)
        unroll = max64(words, 1);
    else if (!stretch->is_padding && words % (2 * unroll) == 0)
        unroll *= 2;
    if (stretch->e->request->options->small_code)
        unroll = 1;
    if (words >= unroll) {
        struct index_loop loop = index_loop_begin(ix, words / unroll);
        copy_words(stretch, index_affine(ix, loop.counter, unroll * WORD_TERMS, 0), unroll);
        index_loop_end(ix, loop);
    }
    copy_words(stretch, index_constant(ix, (words - words % unroll) * WORD_TERMS), words % unroll);
    if (stretch->length - words * WORD_TERMS < WORD_TERMS) {
        for (int64_t term = words * WORD_TERMS; term < stretch->length; term++)
            copy_piece(stretch, index_constant(ix, term), 1);
        return;
    }
    struct index_loop terms = index_loop_begin(ix, stretch->length);
    copy_piece(stretch, terms.counter, 1);
    index_loop_end(ix, terms);
}

/* A last piece overlaps the one before, so that all are whole vectors. */
static void copy_stretch(const struct stretch *stretch)
{
    struct emitter *e = stretch->e;
    if (stretch->layout.makes_pairs) {
        copy_as_pairs(stretch);
        return;
    }
    int lanes = piece_lanes(e->target, stretch->layout.type, stretch->length);
    int64_t pieces = stretch->length / lanes;
    int64_t unroll = lanes > 1 || stretch->is_padding ? FEW_PIECES : MOST_UNROLLED_PIECES;
    unroll = e->request->options->small_code ? 1 : min64(unroll, pieces);
    struct index_loop loop = index_loop_begin(e->ix, pieces / unroll);
    for (int64_t i = 0; i < unroll; i++)
        copy_piece(stretch, index_affine(e->ix, loop.counter, unroll * lanes, i * lanes), lanes);
    index_loop_end(e->ix, loop);
    for (int64_t first = (pieces - pieces % unroll) * lanes; first < stretch->length;
         first += lanes)
        copy_piece(stretch, index_constant(e->ix, min64(first, stretch->length - lanes)), lanes);
}

/* Where only some taps of the last axis meet the input. */
static void copy_inner_taps(struct stretch stretch, const struct index *position,
                            struct loop_value *inside)
{
    struct emitter *e = stretch.e;
    int axis = stretch.source.rank - 2;
    if (inside)
        loop_if(e->b, inside);
    struct index_loop taps = tap_loop_begin(e->ix, hlo_window_axis(stretch.anchor, axis), position);
    stretch.length = depth_of(stretch.anchor);
    stretch.source.at[axis] = index_add(e->ix, stretch.source.at[axis], taps.counter);
    stretch.destination = index_scale_add(e->ix, taps.counter, stretch.length, stretch.destination);
    copy_stretch(&stretch);
    index_loop_end(e->ix, taps);
    if (inside)
        loop_end(e->b);
}

/* The loops over a convolution's taps, apart from those that a stretch joins. */
struct tap_loops {
    struct index_loop at[MAX_RANK];
    int count;
};

static int64_t joined_taps(const struct stretch *stretch, int axis)
{
    bool is_joined = stretch->layout.joins_taps && axis == stretch->source.rank - 2;
    return is_joined ? hlo_window_axis(stretch->anchor, axis).taps : 1;
}

static struct tap_loops tap_loops_begin(struct stretch *stretch)
{
    struct indexer *ix = stretch->e->ix;
    struct tap_loops loops = {.count =
                                  stretch->anchor->op == HLO_DOT ? 0 : stretch->source.rank - 1};
    const struct index *number = index_constant(ix, 0);
    for (int axis = 0; axis < loops.count; axis++) {
        int64_t rounds = hlo_window_axis(stretch->anchor, axis).taps / joined_taps(stretch, axis);
        loops.at[axis] = index_loop_begin(ix, rounds);
        number = index_scale_add(ix, number, rounds, loops.at[axis].counter);
    }
    stretch->destination = index_affine(ix, number, stretch->length, 0);
    return loops;
}

static void tap_loops_end(struct indexer *ix, const struct tap_loops *loops)
{
    for (int axis = loops->count - 1; axis >= 0; axis--)
        index_loop_end(ix, loops->at[axis]);
}

static void pack_stretch(struct stretch stretch, const struct position *output,
                         const struct tap_loops *taps)
{
    struct emitter *e = stretch.e;
    struct indexer *ix = e->ix;
    int axes = output->rank - 1;
    struct loop_value *inside = NULL, *all_taps_inside = NULL;
    for (int axis = 0; axis < axes; axis++) {
        stretch.source.at[axis] = output->at[axis];
        if (stretch.anchor->op == HLO_DOT)
            continue;
        struct window_axis window = hlo_window_axis(stretch.anchor, axis);
        int64_t joined = joined_taps(&stretch, axis);
        stretch.source.at[axis] = tap_source(ix, window, output->at[axis], taps->at[axis].counter);
        struct loop_value *fits =
            stretch.is_inner ? NULL
                             : index_within(ix, stretch.source.at[axis], 0, window.input - joined);
        if (joined > 1)
            all_taps_inside = fits;
        else
            inside = emit_both(e->b, inside, fits);
    }

    struct loop_value *is_whole = emit_both(e->b, inside, all_taps_inside);
    if (is_whole)
        loop_if(e->b, is_whole);
    copy_stretch(&stretch);
    if (is_whole) {
        loop_else(e->b);
        struct stretch padding = stretch;
        padding.is_padding = true;
        copy_stretch(&padding);
        if (all_taps_inside)
            copy_inner_taps(stretch, output->at[axes - 1], inside);
        loop_end(e->b);
    }
}

/* With `unroll` rows in a round. */
static void pack_rows(struct stretch stretch, const struct tiling *tiling, const struct tile *tile,
                      int unroll)
{
    struct indexer *ix = stretch.e->ix;
    /* A line of a ring takes a division to find, and the rows of a tile can share it. */
    bool has_taps_outside = stretch.e->target->is_microcontroller;
    struct tap_loops outer = has_taps_outside ? tap_loops_begin(&stretch) : (struct tap_loops){0};
    struct index_loop rows = index_loop_begin(ix, tile->rows / unroll);
    for (int i = 0; i < unroll; i++) {
        stretch.row = index_affine(ix, rows.counter, 1, i);
        struct position output = tile_position(ix, tiling, tile, stretch.row);
        struct tap_loops inner =
            has_taps_outside ? (struct tap_loops){0} : tap_loops_begin(&stretch);
        pack_stretch(stretch, &output, has_taps_outside ? &outer : &inner);
        tap_loops_end(ix, &inner);
    }
    index_loop_end(ix, rows);
    tap_loops_end(ix, &outer);
}

/* Whether no window of the tile meets the padding, or NULL if none ever does. */
static struct loop_value *is_inner_tile(struct emitter *e, const struct tiling *tiling,
                                        const struct tile *tile)
{
    struct loop_value *inside = NULL;
    for (int axis = 0; axis < tiling->axis_count; axis++) {
        struct window_axis window = hlo_window_axis(tiling->anchor, axis);
        bool is_tiled = axis >= tiling->first && axis <= tiling->last;
        bool is_straight = is_tiled && tiling->first == tiling->last;
        int64_t reach = dilated_size(window.taps, window.dilation) +
                        (is_straight ? (tile->rows - 1) * window.stride : 0);
        for (int row = 0; row < (is_tiled && !is_straight ? tile->rows : 1); row++) {
            const struct index *first =
                tap_source(e->ix, window, tile->positions[row].at[axis], index_constant(e->ix, 0));
            inside = emit_both(e->b, inside, index_within(e->ix, first, 0, window.input - reach));
        }
    }
    return inside;
}

static int64_t pieces_of(const struct target *target, struct left_packing left_packing,
                         int64_t length)
{
    return ceil_div(length, left_packing.makes_pairs
                                ? WORD_TERMS
                                : piece_lanes(target, left_packing.type, length));
}

/* On a microcontroller, the tests of padding would cost more than such short copies. */
static bool has_inner_path(const struct emitter *e, const struct tiling *tiling,
                           struct left_packing left_packing)
{
    int64_t length = stretch_length(tiling, left_packing);
    int64_t most = left_packing.makes_pairs ? FEW_PIECES : MOST_INNER_PIECES;
    return e->target->is_microcontroller && !e->request->options->small_code &&
           anchor_terms(tiling->anchor) > length && tiling->length >= FEWEST_INNER_POSITIONS &&
           pieces_of(e->target, left_packing, length) <= most;
}

void emit_left_packing(struct emitter *e, const struct tiling *tiling, const struct tile *tile,
                       const struct index *group, struct left_packing left_packing,
                       struct loop_value *memory)
{
    struct stretch stretch = {e,
                              tiling->anchor,
                              memory,
                              .layout = left_packing,
                              .rows = tile->rows,
                              .source.rank = tiling->axis_count + 1,
                              .length = stretch_length(tiling, left_packing)};
    stretch.source.at[tiling->axis_count] = index_affine(e->ix, group, depth_of(tiling->anchor), 0);
    if (!has_inner_path(e, tiling, left_packing)) {
        bool is_short = anchor_terms(tiling->anchor) == depth_of(tiling->anchor) &&
                        !e->request->options->small_code &&
                        tile->rows * stretch.length <=
                            MOST_LOOPLESS_PIECES *
                                (int64_t)piece_lanes(e->target, left_packing.type, stretch.length);
        pack_rows(stretch, tiling, tile, is_short ? tile->rows : 1);
        return;
    }
    struct loop_value *is_inner = is_inner_tile(e, tiling, tile);
    if (is_inner)
        loop_if(e->b, is_inner);
    stretch.is_inner = true;
    pack_rows(stretch, tiling, tile, tile->rows);
    if (is_inner) {
        loop_else(e->b);
        stretch.is_inner = false;
        pack_rows(stretch, tiling, tile, 1);
        loop_end(e->b);
    }
}

double left_packing_cycles(const struct target *target, const struct tiling *tiling,
                           struct left_packing left_packing)
{
    int64_t length = stretch_length(tiling, left_packing),
            stretches = anchor_terms(tiling->anchor) / length;
    int64_t pieces = ceil_div(length, piece_lanes(target, left_packing.type, length));
    int64_t copy = PIECE_INSTRUCTIONS * pieces;
    if (left_packing.makes_pairs)
        copy = PAIRS_CYCLES * ceil_div(length, WORD_TERMS);
    else if (target->is_microcontroller && target->vector_bytes == 0)
        copy += pieces; /* a lone load takes two cycles */
    double instructions = (double)(stretches * (copy + STRETCH_OVERHEAD));
    return target->is_microcontroller ? instructions : instructions / INSTRUCTIONS_PER_CYCLE;
}
