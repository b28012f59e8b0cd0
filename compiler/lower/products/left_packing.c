#include "lower/products/left_packing.h"

#include "lower/emit/arithmetic.h"
#include "passes/anchor.h"
#include "passes/tile_rules.h"
#include "support/integer.h"

/* A piece is what one load and one store copy. */
enum {
    MOST_UNROLLED_PIECES = 16, /* of single elements, whose loop would cost as much as the copy */
    FEW_PIECES = 4,            /* in a round, where they are vectors or only padding */
    MOST_LOOPLESS_PIECES = 32, /* a tile with no more is copied with no loop over its rows */
    PIECE_INSTRUCTIONS = 2,    /* the load and the store */
    STRETCH_OVERHEAD = 12,     /* instructions, for a stretch's addresses and its test of padding */
    INSTRUCTIONS_PER_CYCLE = 2, /* a cautious guess for any core but a microcontroller's */
};

/* Consecutive terms of one row: a tap's channels, or those of all the taps along the last axis. */
struct stretch {
    struct emitter *e;
    const struct hlo_node *anchor;
    enum dtype type;
    struct loop_value *memory;
    struct position source;
    const struct index *destination;
    int64_t length;
    bool is_padding;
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

static void copy_piece(const struct stretch *stretch, const struct index *first, int lanes)
{
    struct emitter *e = stretch->e;
    const struct index *terms = index_add(e->ix, first, index_ramp(e->ix, lanes));
    struct loop_value *value =
        loop_int(e->b, (struct loop_type){stretch->type, 1}, stretch->anchor->attrs->padding_value);
    if (!stretch->is_padding) {
        struct position source = stretch->source;
        struct index_division parts = index_divide(e->ix, terms, depth_of(stretch->anchor));
        source.at[source.rank - 2] = index_add(e->ix, source.at[source.rank - 2], parts.quotient);
        source.at[source.rank - 1] = index_add(e->ix, source.at[source.rank - 1], parts.remainder);
        const struct hlo_node *x = stretch->anchor->operands[0];
        value = emit_convert(e->b, emit_at(e, x, &source), x->type, stretch->type);
    }
    access_store(e->ix, stretch->memory, index_add(e->ix, stretch->destination, terms), value);
}

/* A last piece overlaps the one before, so that all are whole vectors. */
static void copy_stretch(const struct stretch *stretch)
{
    struct emitter *e = stretch->e;
    int lanes = piece_lanes(e->target, stretch->type, stretch->length);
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

static void pack_row(struct stretch stretch, const struct position *output, bool joins_taps)
{
    struct emitter *e = stretch.e;
    struct indexer *ix = e->ix;
    int axes = output->rank - 1;
    struct index_loop loops[MAX_RANK] = {0};
    struct loop_value *inside = NULL, *all_taps_inside = NULL;
    const struct index *number = index_constant(ix, 0);
    for (int axis = 0; axis < axes; axis++) {
        stretch.source.at[axis] = output->at[axis];
        if (stretch.anchor->op == HLO_DOT)
            continue;
        struct window_axis window = hlo_window_axis(stretch.anchor, axis);
        int64_t joined = joins_taps && axis == axes - 1 ? window.taps : 1;
        loops[axis] = index_loop_begin(ix, window.taps / joined);
        number = index_scale_add(ix, number, window.taps / joined, loops[axis].counter);
        stretch.source.at[axis] = tap_source(ix, window, output->at[axis], loops[axis].counter);
        struct loop_value *fits =
            index_within(ix, stretch.source.at[axis], 0, window.input - joined);
        if (joined > 1)
            all_taps_inside = fits;
        else
            inside = emit_both(e->b, inside, fits);
    }
    stretch.destination = index_scale_add(ix, number, stretch.length, stretch.destination);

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
    for (int axis = axes - 1; axis >= 0; axis--)
        index_loop_end(ix, loops[axis]);
}

void emit_left_packing(struct emitter *e, const struct tiling *tiling, const struct tile *tile,
                       const struct index *group, struct left_packing left_packing,
                       struct loop_value *memory)
{
    struct indexer *ix = e->ix;
    struct stretch stretch = {e,
                              tiling->anchor,
                              left_packing.type,
                              memory,
                              .source.rank = tiling->axis_count + 1,
                              .length = stretch_length(tiling, left_packing)};
    stretch.source.at[tiling->axis_count] = index_affine(ix, group, depth_of(tiling->anchor), 0);
    bool is_short = anchor_terms(tiling->anchor) == depth_of(tiling->anchor) &&
                    !e->request->options->small_code &&
                    tile->rows * stretch.length <=
                        MOST_LOOPLESS_PIECES *
                            (int64_t)piece_lanes(e->target, left_packing.type, stretch.length);
    int unroll = is_short ? tile->rows : 1;
    struct index_loop rows = index_loop_begin(ix, tile->rows / unroll);
    for (int i = 0; i < unroll; i++) {
        const struct index *row = index_affine(ix, rows.counter, 1, i);
        struct position output = tile_position(ix, tiling, tile, row);
        stretch.destination = index_affine(ix, row, left_packing.row_elements, 0);
        pack_row(stretch, &output, left_packing.joins_taps);
    }
    index_loop_end(ix, rows);
}

double left_packing_cycles(const struct target *target, const struct tiling *tiling,
                           struct left_packing left_packing)
{
    int64_t length = stretch_length(tiling, left_packing),
            stretches = anchor_terms(tiling->anchor) / length;
    int64_t pieces = ceil_div(length, piece_lanes(target, left_packing.type, length));
    double instructions = (double)(stretches * (PIECE_INSTRUCTIONS * pieces + STRETCH_OVERHEAD));
    return target->is_microcontroller ? instructions : instructions / INSTRUCTIONS_PER_CYCLE;
}
