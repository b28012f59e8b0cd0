/* Depthwise convolutions and pools. Each lane is a channel, and a tile loads each input once for
 * all the windows that cover it. */
#include "lower/kernels/generators.h"

#include "lower/emit/arithmetic.h"
#include "lower/emit/extent.h"
#include "lower/emit/inline_reduction.h"
#include "lower/emit/nest.h"
#include "lower/emit/packed_reading.h"
#include "lower/emit/prefetch.h"
#include "lower/products/microkernel.h"
#include "lower/products/tile_epilogue.h"
#include "passes/anchor.h"
#include "passes/tile_rules.h"
#include "support/integer.h"

enum {
    MOST_VARIANTS = 8,          /* each kind of tile is another copy of the code */
    SPARE_REGISTERS = 3,        /* for the input and the epilogue */
    BEST_ROWS = 8,              /* as many sums as keep two units, each four cycles deep, busy */
    FEWEST_ROWS = 4,            /* with fewer, the windows share too few of their loads */
    SMALL_TILE_ROWS = 2,        /* where code or registers are scarce */
    FIRMWARE_INTEGER_ROWS = 6,  /* the other integer registers hold weights and pointers */
    HELIUM_INTEGER_ROWS = 5,    /* measured: with fewer or more, its loads or its spills grow */
    FEW_INTEGER_REGISTERS = 8,  /* as in Thumb-1, which has no room for so many rows */
    MOST_UNROLLED_TAPS = 9,     /* the usual 3 by 3 window */
    MOST_PREFETCHED_STRIDE = 2, /* a longer one skips much of what would be fetched */
};

struct channelwise {
    const struct hlo_node *anchor;
    struct tiling tiling;
    const struct tile *tile;
    bool unrolls; /* the taps of the other axes, whose loops would cost as much as their work */
    /* Weights of a narrower format, as a vector of all the channels for each tap; or NULL. */
    struct loop_value *encoded;
    struct packing packing;
};

/* Where one step of the loops over taps stands. */
struct taps {
    struct position source, weight;
    struct loop_value *totals[MOST_TILE_ROWS];
};

static struct loop_value *weight_at(struct emitter *e, const struct channelwise *work,
                                    struct taps *taps, int64_t tap)
{
    if (work->tiling.last > 0)
        taps->weight.at[work->tiling.last - 1] = index_constant(e->ix, tap);
    const struct hlo_node *filter = work->anchor->operands[1];
    if (!work->encoded)
        return emit_factor(e, work->anchor, 1, emit_at(e, filter, &taps->weight));
    struct position window = taps->weight;
    const struct index *channels = window.at[--window.rank];
    const struct index *vector =
        position_flatten(e->ix, &window, dims_slice(filter->dims, 0, window.rank));
    struct loop_value *codes =
        emit_weight_codes(e->ix, work->encoded, &work->packing, vector, channels);
    return emit_factor(
        e, work->anchor, 1,
        loop_with_int(e->b, LOOP_ADD, codes, weight_formats[work->packing.format].offset));
}

static void encode_filter(struct emitter *e, struct channelwise *work)
{
    const struct hlo_node *anchor = work->anchor;
    const struct literal *filter =
        anchor->op == HLO_CONVOLUTION ? emitter_literal(e, anchor->operands[1]) : NULL;
    enum weight_format_id format = filter ? narrowest_format(filter) : WEIGHTS_AS_TYPED;
    if (format == WEIGHTS_AS_TYPED || must_stay_unpacked(e->weights, filter))
        return;
    int64_t channels = hlo_dim(anchor, -1);
    work->packing = (struct packing){.batches = 1,
                                     .groups = 1,
                                     .runs = 1,
                                     .span = anchor_terms(anchor),
                                     .columns = channels,
                                     .vectors = 1,
                                     .lanes = channels,
                                     .group = 1,
                                     .format = format};
    const struct literal *packed = find_packed(e->weights, filter, &work->packing);
    work->encoded = emitter_data(
        e, packed ? packed : pack_weights(e->weights, filter, filter->data, &work->packing));
}

/* All the taps along the tiled axis, in the order of their inputs. */
static void join_tiled_taps(struct emitter *e, const struct channelwise *work, struct taps *taps)
{
    const struct hlo_node *anchor = work->anchor;
    int axis = work->tiling.last, rows = work->tile->rows;
    struct window_axis window = work->tiling.windows[axis];
    struct loop_value *totals[MOST_TILE_ROWS] = {0};
    int64_t next_tap[MOST_TILE_ROWS] = {0};
    for (int row = 0; row < rows; row++)
        totals[row] = loop_get(e->b, taps->totals[row]);

    for (int64_t left = rows * window.taps; left > 0; left--) {
        int row = -1;
        for (int other = 0; other < rows; other++)
            if (next_tap[other] < window.taps &&
                (row < 0 || (other - row) * window.stride <
                                (next_tap[row] - next_tap[other]) * window.dilation))
                row = other;
        int64_t tap = next_tap[row]++;
        const struct index *position = work->tile->positions[row].at[axis];
        if (!tap_is_inside(window, position, tap))
            continue;
        taps->source.at[axis] = tap_source(e->ix, window, position, index_constant(e->ix, tap));
        struct loop_value *x =
            emit_factor(e, anchor, 0, emit_at(e, anchor->operands[0], &taps->source));
        if (anchor->op == HLO_CONVOLUTION)
            totals[row] = loop_multiply_add(e->b, x, weight_at(e, work, taps, tap), totals[row]);
        else
            totals[row] = emit_binary(e->b, anchor->attrs->combiner, totals[row], x);
    }
    for (int row = 0; row < rows; row++)
        loop_set(e->b, taps->totals[row], totals[row]);
}

static void join_taps_from(struct emitter *e, const struct channelwise *work, struct taps *taps,
                           int axis);

static void join_tap(struct emitter *e, const struct channelwise *work, struct taps *taps, int axis,
                     const struct index *tap)
{
    taps->source.at[axis] =
        tap_source(e->ix, work->tiling.windows[axis], work->tile->positions[0].at[axis], tap);
    if (axis > 0)
        taps->weight.at[axis - 1] = tap;
    join_taps_from(e, work, taps, axis + 1);
}

static void join_taps_from(struct emitter *e, const struct channelwise *work, struct taps *taps,
                           int axis)
{
    axis += axis == work->tiling.last;
    if (axis >= work->tiling.axis_count) {
        join_tiled_taps(e, work, taps);
        return;
    }
    struct window_axis window = work->tiling.windows[axis];
    const struct index *position = work->tile->positions[0].at[axis];
    if (!work->unrolls) {
        struct index_loop loop = tap_loop_begin(e->ix, window, position);
        join_tap(e, work, taps, axis, loop.counter);
        index_loop_end(e->ix, loop);
        return;
    }
    for (int64_t tap = 0; tap < window.taps; tap++) {
        const struct index *source =
            tap_source(e->ix, window, position, index_constant(e->ix, tap));
        if (source->high < 0 || source->low >= window.input)
            continue;
        struct loop_value *inside = index_within(e->ix, source, 0, window.input - 1);
        if (inside)
            loop_if(e->b, inside);
        join_tap(e, work, taps, axis, index_constant(e->ix, tap));
        if (inside)
            loop_end(e->b);
    }
}

/* Only the last row of the window is new: earlier tiles have read the others. */
static void prefetch_next_tile(struct emitter *e, const struct channelwise *work,
                               const struct index *channels)
{
    const struct tiling *tiling = &work->tiling;
    struct position last = work->tile->positions[0];
    for (int axis = 0; axis < tiling->axis_count; axis++)
        last.at[axis] = tap_source(e->ix, tiling->windows[axis], last.at[axis],
                                   index_constant(e->ix, tiling->windows[axis].taps - 1));
    prefetch_next_columns(e, work->anchor->operands[0], last,
                          work->tile->rows *
                              min64(tiling->windows[tiling->last].stride, MOST_PREFETCHED_STRIDE),
                          channels);
}

static void emit_channels(struct emitter *e, const struct index *channels, const void *context)
{
    const struct channelwise *work = context;
    const struct hlo_node *anchor = work->anchor;
    const struct tiling *tiling = &work->tiling;
    int last = tiling->axis_count;
    int64_t multiplier = hlo_dim(anchor, -1) / hlo_dim(anchor->operands[0], -1);
    struct taps taps = {.source.rank = last + 1, .weight.rank = last + 1};
    taps.source.at[last] = index_divide(e->ix, channels, multiplier).quotient;
    taps.weight.at[last - 1] = index_constant(e->ix, 0);
    taps.weight.at[last] = channels;
    enum hlo_op combiner = anchor->op == HLO_CONVOLUTION ? HLO_ADD : anchor->attrs->combiner;
    for (int row = 0; row < work->tile->rows; row++)
        taps.totals[row] =
            loop_local(e->b, emit_identity(e, combiner, anchor->type, channels->lanes));

    prefetch_next_tile(e, work, channels);
    join_taps_from(e, work, &taps, 0);

    struct tile_values finished = {.pieces = 1, .channels = {channels}};
    for (int row = 0; row < work->tile->rows; row++)
        finished.values[row] = loop_get(e->b, taps.totals[row]);
    emit_tile_epilogue(e, tiling, work->tile, &finished);
}

static void emit_tile(struct emitter *e, const struct tile *tile, const void *context)
{
    struct channelwise work = *(const struct channelwise *)context;
    work.tile = tile;
    emit_vector_loop_to(e, hlo_dim(work.anchor, -1),
                        extent_of(e, work.anchor, work.tiling.axis_count),
                        native_lanes(e->target, work.anchor->type), emit_channels, &work);
}

bool generate_channelwise(struct emitter *e, const struct hlo_node *anchor)
{
    struct channelwise work = {.anchor = anchor, .tiling = tiling_of(e, anchor, 0)};
    int64_t weights =
        anchor->op == HLO_CONVOLUTION ? work.tiling.windows[work.tiling.last].taps : 0;
    /* Of a long filter, only as many weights as there are rows are in use at once. */
    int64_t free = tile_registers(e->target, anchor->type) - SPARE_REGISTERS;
    int rows = (int)clamp64(max64(free - weights, free / 2), FEWEST_ROWS, BEST_ROWS);
    if (prefers_small_code(e, anchor->type)) {
        rows = SMALL_TILE_ROWS;
    } else if (e->target->is_microcontroller && is_narrow_product(anchor)) {
        rows = e->target->integer_registers > FEW_INTEGER_REGISTERS ? FIRMWARE_INTEGER_ROWS
                                                                    : SMALL_TILE_ROWS;
        if (e->target->vector_bytes > 0)
            rows = HELIUM_INTEGER_ROWS;
        work.unrolls = anchor_terms(anchor) <= MOST_UNROLLED_TAPS;
    }
    if (tiling_variants(&work.tiling, rows) > MOST_VARIANTS || pads_with_value(anchor))
        return false;
    encode_filter(e, &work);
    emit_tiles(e, &work.tiling, rows, &(struct position){0}, true, emit_tile, &work);
    return true;
}
