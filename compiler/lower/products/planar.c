#include "lower/products/planar.h"

#include "lower/emit/extent.h"
#include "lower/emit/nest.h"
#include "lower/emit/thread_split.h"
#include "lower/products/microkernel.h"
#include "lower/products/tiling.h"
#include "passes/memory/band_form.h"
#include "passes/tile_rules.h"
#include "support/integer.h"

/* Where the loops stand. Each level passes a copy inward. */
struct planar_loops {
    struct emitter *e;
    const struct hlo_node *anchor;
    int axis;               /* along the line; the channels follow it */
    struct position output; /* of the tile's first lane */
    struct position source, weight;
    int lanes;
};

static struct loop_value *load_weight(const struct factors *factors, int row,
                                      const struct index *tap)
{
    const struct planar_loops *at = factors->context;
    struct position weight = at->weight;
    weight.at[at->axis - 1] = tap;
    weight.at[at->axis + 1] = index_constant(at->e->ix, row);
    return emit_factor(at->e, at->anchor, 1, emit_at(at->e, at->anchor->operands[1], &weight));
}

static struct loop_value *load_inputs(const struct factors *factors, int vector,
                                      const struct index *tap)
{
    const struct planar_loops *at = factors->context;
    struct indexer *ix = at->e->ix;
    const struct index *lanes =
        index_affine(ix, index_ramp(ix, at->lanes), 1, (int64_t)vector * at->lanes);
    struct position source = at->source;
    source.at[at->axis] = tap_source(ix, hlo_window_axis(at->anchor, at->axis),
                                     index_add(ix, at->output.at[at->axis], lanes), tap);
    return emit_factor(at->e, at->anchor, 0, emit_at(at->e, at->anchor->operands[0], &source));
}

/* One vector's positions have as many vectors of results as channels. This finishes one of those.
 */
static void finish_piece(const struct planar_loops *at, struct loop_value *const *planes,
                         int vector, int piece)
{
    struct indexer *ix = at->e->ix;
    int count = (int)hlo_dim(at->anchor, -1), lanes = at->lanes;
    int64_t places[MAX_LANES] = {0}, channels[MAX_LANES] = {0};
    for (int lane = 0; lane < lanes; lane++) {
        places[lane] = (piece * lanes + lane) / count;
        channels[lane] = (piece * lanes + lane) % count;
    }
    struct loop_value *sums = planes[0];
    for (int channel = 1; channel < count; channel++) {
        int order[MAX_LANES];
        for (int lane = 0; lane < lanes; lane++) {
            int known = channel == 1 ? (int)places[lane] : lane;
            order[lane] = channels[lane] == channel ? lanes + (int)places[lane] : known;
        }
        sums = loop_shuffle(ix->b, sums, planes[channel], order, lanes);
    }
    struct position output = at->output;
    output.at[at->axis] =
        index_add(ix, output.at[at->axis],
                  index_affine(ix, index_lanes(ix, places, lanes), 1, (int64_t)vector * lanes));
    output.at[at->axis + 1] = index_lanes(ix, channels, lanes);
    emit_epilogue(at->e, at->anchor, &output, sums);
}

static struct tile_shape planar_tile(const struct hlo_node *anchor, int vectors, int lanes)
{
    return (struct tile_shape){(int)hlo_dim(anchor, -1), vectors, lanes, 1, anchor->type, NULL};
}

static void compute_tile(struct planar_loops at, int vectors, int lanes)
{
    struct indexer *ix = at.e->ix;
    const struct hlo_node *filter = at.anchor->operands[1];
    struct tile_shape shape = planar_tile(at.anchor, vectors, lanes);
    struct microkernel tile = microkernel_begin(at.e, shape, hlo_count(filter) / shape.rows);
    at.lanes = lanes;
    at.source = at.weight = at.output;
    struct index_loop loops[MAX_RANK] = {0};
    for (int axis = 1; axis < at.axis; axis++) {
        struct window_axis window = hlo_window_axis(at.anchor, axis);
        loops[axis] = index_loop_begin(ix, window.taps);
        at.weight.at[axis - 1] = loops[axis].counter;
        at.source.at[axis] = tap_source(ix, window, at.output.at[axis], loops[axis].counter);
    }
    loops[at.axis] = index_loop_begin(ix, hlo_dim(filter, -2));
    at.source.at[at.axis + 1] = at.weight.at[at.axis] = loops[at.axis].counter;
    struct factors factors = {
        .left = load_weight, .right = load_inputs, .context = &at, .rows = UINT32_MAX};
    microkernel_run(&tile, &factors, 0, hlo_window_axis(at.anchor, at.axis).taps);
    for (int axis = at.axis; axis > 0; axis--)
        index_loop_end(ix, loops[axis]);

    struct tile_sums sums = microkernel_end(&tile);
    for (int vector = 0; vector < vectors; vector++) {
        struct loop_value *planes[MOST_TILE_SUMS] = {0};
        for (int row = 0; row < shape.rows; row++)
            planes[row] = sums.vectors[row * vectors + vector];
        for (int piece = 0; piece < shape.rows; piece++)
            finish_piece(&at, planes, vector, piece);
    }
}

/* The end of a line has a tile of whole vectors, and then one of a shorter vector. */
static void compute_positions(struct emitter *e, const struct index *positions, const void *context)
{
    struct planar_loops at = *(const struct planar_loops *)context;
    int lanes = native_lanes(e->target, at.anchor->type), rest = positions->lanes % lanes;
    const struct index *first =
        index_affine(e->ix, index_terms(e->ix, positions), 1, index_lane_constant(positions, 0));
    at.output.at[at.axis] = first;
    if (positions->lanes >= lanes)
        compute_tile(at, positions->lanes / lanes, lanes);
    at.output.at[at.axis] = index_affine(e->ix, first, 1, positions->lanes - rest);
    if (rest > 0)
        compute_tile(at, 1, rest);
}

static bool has_planar_input(struct emitter *e, const struct hlo_node *anchor, int axis)
{
    const struct hlo_node *x = anchor->operands[0];
    struct position position =
        position_unflatten(e->ix, index_constant(e->ix, 0), dims_filled(hlo_rank(x), 1));
    position.at[axis] = index_variable(e->ix, NULL, 0, x->dims.at[axis] - 1);
    const struct index *offset = emit_offset(e, x, &position);
    for (int other = 1; other <= axis; other++)
        if (window_is_padded(hlo_window_axis(anchor, other)))
            return false;
    return offset->term_count == 1 && index_is_affine(offset) && offset->terms[0].factor == 1;
}

bool generate_planar(struct emitter *e, const struct hlo_node *anchor)
{
    int line = hlo_rank(anchor) - 2, lanes = native_lanes(e->target, anchor->type), vectors = 1;
    if (!suits_planes(anchor, e->target) || prefers_small_code(e, anchor->type) ||
        (e->coverage == COVERS_ROW && row_axis(anchor) == line) ||
        !has_planar_input(e, anchor, line))
        return false;
    while ((vectors + 1) * lanes <= MAX_LANES &&
           tile_most_rows(e->target, planar_tile(anchor, vectors + 1, lanes)) >=
               hlo_dim(anchor, -1))
        vectors++;

    int64_t rounds[MAX_RANK];
    for (int axis = 0; axis <= line; axis++)
        rounds[axis] = expected_rounds(anchor->dims.at[axis] / (axis == line ? vectors * lanes : 1),
                                       is_limited(e, anchor, axis));
    int split = choose_split_loop(e, rounds, line + 1);
    struct planar_loops at = {e, anchor, line, .output.rank = line + 2};
    struct index_loop loops[MAX_RANK] = {0};
    for (int axis = 0; axis < line; axis++) {
        loops[axis] = axis_loop_begin(e, anchor, axis, axis == split);
        at.output.at[axis] = loops[axis].counter;
    }
    emit_split_vector_loop(e, anchor->dims.at[line], extent_of(e, anchor, line), vectors * lanes,
                           split == line, compute_positions, &at);
    for (int axis = line - 1; axis >= 0; axis--)
        index_loop_end(e->ix, loops[axis]);
    return true;
}
