/* The matrix holds a filter for each of its rows or columns, and the other operand holds signals.
 * Neighbouring filters form a panel, which has one run of terms. The lanes hold the filters of a
 * panel or, where signals are neighbours in memory, those. */
#include "lower/products/banded.h"

#include "lower/emit/extent.h"
#include "lower/emit/nest.h"
#include "lower/emit/thread_split.h"
#include "passes/match.h"
#include "passes/tile_rules.h"

#include <float.h>

enum {
    FEWEST_WEIGHTS = 1024, /* fewer would not pay for the tables and the test for NaN */
    LEAST_SAVING = 4,      /* a whole product's tiles are about twice as quick for each term */
    LONGEST_RUN = 512,     /* each run is one chain of additions */
    TILE_SUMS = 4,         /* vectors, to hide an addition's latency */
};

/* The columns of the table of runs. Term k of a panel has the weights in row k + RUN_SHIFT. */
enum { RUN_BEGIN, RUN_END, RUN_SHIFT, RUN_COLUMNS };

struct banded {
    const struct hlo_node *anchor, *signals;
    const struct literal *matrix;
    int filter_axis, signal_axis; /* of the anchor */
    int64_t terms, filters;
    int panel_width, tile_width; /* in filters, and in signals */
    bool has_signals_in_lanes;
    const struct literal *runs, *weights;
    bool splits_panels;

    /* The tile being computed. */
    struct position position;
    const struct index *tile; /* a lane for each signal */
    struct loop_value *is_spoiled;
};

static double weight_at(const struct banded *band, int64_t filter, int64_t term)
{
    bool is_on_left = band->filter_axis < band->signal_axis;
    return literal_float(band->matrix,
                         is_on_left ? filter * band->terms + term : term * band->filters + filter);
}

static bool panel_uses(const struct banded *band, int64_t first, int64_t term)
{
    for (int64_t i = first; i < min64(first + band->panel_width, band->filters); i++)
        if (weight_at(band, i, term) != 0)
            return true;
    return false;
}

static struct span run_of(const struct banded *band, int64_t panel)
{
    struct span run = {0, band->terms};
    while (run.end > 0 && !panel_uses(band, panel * band->panel_width, run.end - 1))
        run.end--;
    while (run.begin < run.end && !panel_uses(band, panel * band->panel_width, run.begin))
        run.begin++;
    return run;
}

/* Returns false if the band is too wide. */
static bool make_tables(struct emitter *e, struct banded *band)
{
    int64_t panels = ceil_div(band->filters, band->panel_width), rows = 0;
    for (int64_t panel = 0; panel < panels; panel++) {
        struct span run = run_of(band, panel);
        rows += run.end - run.begin;
        if (run.end - run.begin > LONGEST_RUN || rows * LEAST_SAVING > panels * band->terms)
            return false;
    }
    struct arena *arena = e->weights->arena;
    struct literal *runs = literal_new(arena, DTYPE_S32, DIMS(panels, RUN_COLUMNS));
    struct literal *weights =
        literal_new(arena, band->anchor->type, DIMS(max64(rows, 1), band->panel_width));
    for (int64_t panel = 0, row = 0; panel < panels; panel++) {
        struct span run = run_of(band, panel);
        literal_set_int(runs, panel * RUN_COLUMNS + RUN_BEGIN, run.begin);
        literal_set_int(runs, panel * RUN_COLUMNS + RUN_END, run.end);
        literal_set_int(runs, panel * RUN_COLUMNS + RUN_SHIFT, row - run.begin);
        int64_t first = panel * band->panel_width;
        for (int64_t term = run.begin; term < run.end; term++, row++)
            for (int64_t i = 0; i < min64(band->panel_width, band->filters - first); i++)
                literal_set_float(weights, row * band->panel_width + i,
                                  weight_at(band, first + i, term));
    }
    band->runs = shared_literal(e->weights, runs);
    band->weights = shared_literal(e->weights, weights);
    return true;
}

static const struct index *lane_of(struct indexer *ix, const struct index *x, int lane)
{
    return index_affine(ix, index_terms(ix, x), 1, index_lane_constant(x, lane));
}

/* A tile has one wide vector of sums for all its signals, or a vector for each. */
static int sum_count(const struct banded *band)
{
    return band->has_signals_in_lanes ? 1 : band->tile->lanes;
}

/* `other` is a filter of the anchor or, on the same axis, a term of the signals. */
static struct position position_of(struct emitter *e, const struct banded *band, int sum,
                                   const struct index *other)
{
    struct position position = band->position;
    position.at[band->signal_axis] =
        band->has_signals_in_lanes ? band->tile : lane_of(e->ix, band->tile, sum);
    position.at[band->filter_axis] = other;
    return position;
}

static struct loop_value *signal_at(struct emitter *e, const struct banded *band, int sum,
                                    const struct index *term)
{
    struct position position = position_of(e, band, sum, term);
    return emit_at(e, band->signals, &position);
}

/* The local `is_spoiled` gathers a sign bit from each exponent that is all ones. Integers find it,
 * which is quick even with no FPU. */
static void test_terms(struct emitter *e, const struct index *terms, const void *context)
{
    const struct banded *band = context;
    struct loop_builder *b = e->b;
    struct loop_type type = band->is_spoiled->type;
    int fraction_bits = (band->anchor->type == DTYPE_F64 ? DBL_MANT_DIG : FLT_MANT_DIG) - 1;
    int64_t unit = INT64_C(1) << fraction_bits;
    int64_t exponent = (band->anchor->type == DTYPE_F64 ? INT64_MAX : INT32_MAX) - (unit - 1);
    for (int sum = 0; sum < sum_count(band); sum++) {
        struct loop_value *x = loop_bitcast(b, signal_at(e, band, sum, terms), type.element);
        x = loop_with_int(b, LOOP_ADD, loop_with_int(b, LOOP_AND, x, exponent), unit);
        int order[MAX_LANES];
        for (int lane = 0; lane < type.lanes; lane++)
            order[lane] = (int)min64(lane, x->type.lanes - 1);
        if (x->type.lanes > 1 && x->type.lanes < type.lanes)
            x = loop_shuffle(b, x, x, order, type.lanes);
        loop_set(b, band->is_spoiled, loop_binary(b, LOOP_OR, loop_get(b, band->is_spoiled), x));
    }
}

/* Whether any signal of the tile has a term that is not finite. */
static struct loop_value *test_tile(struct emitter *e, struct banded band)
{
    struct loop_builder *b = e->b;
    int term_lanes = band.has_signals_in_lanes ? 1 : native_lanes(e->target, band.anchor->type);
    int lanes = (int)power_of_two_above(band.has_signals_in_lanes ? band.tile->lanes : term_lanes);
    enum dtype type = dtype_of(TYPES_SIGNED, dtype_bytes(band.anchor->type));
    band.is_spoiled = loop_local(b, loop_int(b, (struct loop_type){type, lanes}, 0));
    emit_vector_loop(e, band.terms, term_lanes, test_terms, &band);
    struct loop_value *signs = loop_get(b, band.is_spoiled);
    for (int half = lanes / 2; half > 0; half /= 2) {
        struct loop_value *low = loop_lane_range(b, signs, 0, half);
        signs = loop_binary(b, LOOP_OR, low, loop_lane_range(b, signs, half, half));
    }
    return loop_with_int(b, LOOP_LT, signs, 0);
}

static const struct index *run_entry(struct emitter *e, const struct banded *band,
                                     const struct index *panel, int column)
{
    struct loop_value *entry = access_load(e->ix, emitter_data(e, band->runs), DTYPE_S32,
                                           index_affine(e->ix, panel, RUN_COLUMNS, column));
    entry = loop_convert(e->b, entry, e->b->index_type);
    if (column == RUN_SHIFT)
        return index_variable(e->ix, entry, -band->terms, band->weights->dims.at[0]);
    return index_variable(e->ix, entry, 0, band->terms);
}

static void add_products(struct emitter *e, const struct banded *band, struct loop_value **sums,
                         const struct index *term, struct loop_value *weights)
{
    for (int sum = 0; sum < sum_count(band); sum++) {
        struct loop_value *x = signal_at(e, band, sum, term);
        loop_set(e->b, sums[sum], loop_multiply_add(e->b, x, weights, loop_get(e->b, sums[sum])));
    }
}

static void add_zero_products(struct emitter *e, const struct banded *band,
                              struct loop_value **sums, struct index_range run)
{
    struct loop_builder *b = e->b;
    struct index_loop loop = index_loop_begin(e->ix, band->terms);
    struct loop_value *term = index_value(e->ix, loop.counter);
    struct loop_value *is_before = loop_binary(b, LOOP_LT, term, index_value(e->ix, run.begin));
    struct loop_value *is_after = loop_binary(b, LOOP_LE, index_value(e->ix, run.end), term);
    loop_if(b, loop_binary(b, LOOP_OR, is_before, is_after));
    add_products(e, band, sums, loop.counter,
                 loop_float(b, (struct loop_type){band->anchor->type, 1}, 0));
    loop_end(b);
    index_loop_end(e->ix, loop);
}

static void compute_panel(struct emitter *e, const struct index *filters, const void *context)
{
    const struct banded *band = context;
    struct indexer *ix = e->ix;
    struct loop_builder *b = e->b;
    struct loop_type type = {band->anchor->type,
                             band->has_signals_in_lanes ? band->tile->lanes : filters->lanes};
    struct loop_value *sums[TILE_SUMS];
    for (int sum = 0; sum < sum_count(band); sum++)
        sums[sum] = loop_local(b, loop_float(b, type, 0));

    const struct index *panel =
        index_divide(ix, lane_of(ix, filters, 0), band->panel_width).quotient;
    struct index_range run = {.begin = run_entry(e, band, panel, RUN_BEGIN)};
    run.end = run_entry(e, band, panel, RUN_END);
    const struct index *shift = run_entry(e, band, panel, RUN_SHIFT);
    struct index_loop loop = index_loop_between(ix, run.begin, run.end);
    const struct index *offset = index_scale_add(ix, index_add(ix, loop.counter, shift),
                                                 band->panel_width, index_ramp(ix, filters->lanes));
    add_products(e, band, sums, loop.counter,
                 access_load(ix, emitter_data(e, band->weights), type.element, offset));
    index_loop_end(ix, loop);

    loop_if(b, band->is_spoiled);
    add_zero_products(e, band, sums, run);
    loop_end(b);
    for (int sum = 0; sum < sum_count(band); sum++) {
        struct position position = position_of(e, band, sum, filters);
        emit_epilogue(e, band->anchor, &position, loop_get(b, sums[sum]));
    }
}

static void compute_tile(struct emitter *e, const struct index *signals, const void *context)
{
    struct banded band = *(const struct banded *)context;
    band.tile = signals;
    band.is_spoiled = test_tile(e, band);
    emit_split_vector_loop(e, band.filters, extent_of(e, band.anchor, band.filter_axis),
                           band.panel_width, band.splits_panels, compute_panel, &band);
}

/* The constant matrix that is that operand for every item of the batch, or NULL. */
static const struct literal *matrix_on(const struct emitter *e, const struct hlo_node *anchor,
                                       int side)
{
    const struct hlo_node *x = anchor->operands[side];
    int rank = hlo_rank(anchor);
    if (x->op == HLO_BROADCAST && dims_equal(x->attrs->axes, DIMS(rank - 2, rank - 1)))
        x = x->operands[0];
    return hlo_rank(x) == 2 && hlo_count(x) >= FEWEST_WEIGHTS && hlo_count(x) <= INT32_MAX
               ? emitter_literal(e, x)
               : NULL;
}

static bool signals_are_neighbours(struct emitter *e, const struct banded *band)
{
    struct position position = {.rank = hlo_rank(band->anchor)};
    for (int axis = 0; axis < position.rank; axis++)
        position.at[axis] = index_constant(e->ix, 0);
    int64_t first = emit_offset(e, band->signals, &position)->constant;
    position.at[band->signal_axis] = index_constant(e->ix, 1);
    return emit_offset(e, band->signals, &position)->constant == first + 1;
}

static bool plan_side(struct emitter *e, const struct hlo_node *anchor, int side,
                      struct banded *band)
{
    int rank = hlo_rank(anchor), lanes = native_lanes(e->target, anchor->type);
    *band = (struct banded){
        .anchor = anchor,
        .signals = anchor->operands[!side],
        .matrix = matrix_on(e, anchor, side),
        .filter_axis = rank - 2 + side,
        .signal_axis = rank - 1 - side,
        .terms = hlo_dim(anchor->operands[0], -1),
        .filters = anchor->dims.at[rank - 2 + side],
        .position.rank = rank,
    };
    if (!band->matrix)
        return false;
    band->has_signals_in_lanes = lanes > 1 && anchor->dims.at[band->signal_axis] >= lanes &&

                                 signals_are_neighbours(e, band);
    band->panel_width = band->has_signals_in_lanes ? 1 : lanes;
    bool wants_small_code = e->request->options->small_code || e->target->is_microcontroller;
    band->tile_width =
        (wants_small_code ? 1 : TILE_SUMS) * (band->has_signals_in_lanes ? lanes : 1);
    return make_tables(e, band);
}

bool generate_banded(struct emitter *e, const struct hlo_node *anchor)
{
    struct banded band;
    if (anchor->op != HLO_DOT || !is_wide_float(anchor) ||
        anchor->operands[0]->type != anchor->type || anchor->operands[1]->type != anchor->type ||
        !(plan_side(e, anchor, 1, &band) || plan_side(e, anchor, 0, &band)))
        return false;

    /* The loops are over the batch's axes, then tiles, and then panels. */
    int tiles = hlo_rank(anchor) - 2, panels = tiles + 1;
    int64_t rounds[MAX_RANK], signals = anchor->dims.at[band.signal_axis];
    for (int axis = 0; axis < tiles; axis++)
        rounds[axis] = expected_rounds(anchor->dims.at[axis], is_limited(e, anchor, axis));
    rounds[tiles] =
        expected_rounds(signals / band.tile_width, is_limited(e, anchor, band.signal_axis));
    rounds[panels] = band.filters / band.panel_width;
    int split = choose_split_loop(e, rounds, panels + 1);
    band.splits_panels = split == panels;

    struct index_loop loops[MAX_RANK] = {0};
    for (int axis = 0; axis < tiles; axis++) {
        loops[axis] = axis_loop_begin(e, anchor, axis, axis == split);
        band.position.at[axis] = loops[axis].counter;
    }
    emit_split_vector_loop(e, signals, extent_of(e, anchor, band.signal_axis), band.tile_width,
                           split == tiles, compute_tile, &band);
    for (int axis = tiles - 1; axis >= 0; axis--)
        index_loop_end(e->ix, loops[axis]);
    return true;
}
