#include "lower/products/contraction_operands.h"

#include "lower/emit/arithmetic.h"
#include "lower/emit/packed_reading.h"
#include "lower/emit/prefetch.h"
#include "support/integer.h"

#include <math.h>

/* Smaller weights are in the cache already, or cost little to wait for. */
enum { LEAST_PREFETCHED_BYTES = 16 * 1024 };

/* The place in its group of a lane of one side. */
static int place_of(const struct packing *packing, int side, int lane)
{
    return dot_weight_place(side == 1 && packing->swaps_middle_terms, lane % (int)packing->group);
}

static int side_lanes(const struct contraction_plan *plan, int side)
{
    bool unit_repeats_terms = side == 0 && plan->unit && !plan->unit->spread;
    return (int)(unit_repeats_terms ? plan->packing.group : plan->packing.lanes);
}

/* The term in each lane. Past the end of a run, a lane repeats the last one. */
static const struct index *lane_terms(const struct contraction_loops *at, int side,
                                      const struct index *step)
{
    const struct packing *packing = &at->plan->packing;
    struct indexer *ix = at->e->ix;
    int64_t places[MAX_LANES];
    for (int lane = 0; lane < side_lanes(at->plan, side); lane++)
        places[lane] = place_of(packing, side, lane);
    const struct index *terms = index_scale_add(
        ix, step, packing->group, index_lanes(ix, places, side_lanes(at->plan, side)));
    if (step->term_count > 0)
        return terms;
    terms = index_affine(ix, terms, 1, -packing_overlap(packing, step->constant));
    return index_clamp(ix, terms, 0, packing->span - 1);
}

/* Clears the lanes of a last, partial group that are not its own. */
static struct loop_value *zero_spare_lanes(const struct contraction_loops *at, int side,
                                           const struct index *step, struct loop_value *value)
{
    const struct packing *packing = &at->plan->packing;
    if (step->term_count > 0 || (step->constant + 1) * packing->group <= packing->span)
        return value;
    struct loop_builder *b = at->e->b;
    int lanes = side_lanes(at->plan, side), order[MAX_LANES];
    for (int lane = 0; lane < lanes; lane++) {
        int64_t own = place_of(packing, side, lane) - packing_overlap(packing, step->constant);
        order[lane] = own >= 0 && own < packing->span % packing->group ? lane : lanes + lane;
    }
    value = loop_splat(b, value, lanes);
    return loop_shuffle(b, value, loop_int(b, value->type, side == 1 ? packing->zero : 0), order,
                        lanes);
}

/* A dot unit takes its operands as they are stored. */
static struct loop_value *as_factor(const struct contraction_loops *at, int side,
                                    struct loop_value *value)
{
    return at->plan->unit ? value : emit_factor(at->e, at->plan->anchor, side, value);
}

const struct index *channel_of(const struct contraction_loops *at, const struct index *column)
{
    const struct packing *packing = &at->plan->packing;
    column = index_scale_add(at->e->ix, at->panel, packing_panel_columns(packing), column);
    return index_scale_add(at->e->ix, at->group, packing->columns, column);
}

struct loop_value *load_left_terms(const struct factors *factors, int row,
                                   const struct index *terms)
{
    const struct contraction_loops *at = factors->context;
    const struct left_packing *left_packing = &at->plan->left_packing;
    if (!at->packed_left) {
        struct position position = left_position(at->e->ix, at->plan, &at->tile->positions[row],
                                                 &at->taps, at->group, terms);
        return as_factor(at, 0, emit_at(at->e, at->sides[0], &position));
    }
    struct loop_value *value =
        access_load(at->e->ix, at->packed_left, left_packing->type,
                    index_affine(at->e->ix, terms, 1, row * left_packing->row_elements));
    return left_packing->type == at->plan->anchor->type ? value : as_factor(at, 0, value);
}

struct loop_value *load_left(const struct factors *factors, int row, const struct index *step)
{
    const struct contraction_loops *at = factors->context;
    int64_t number = row * packing_steps(&at->plan->packing) + step->constant;
    if (step->term_count == 0 && number < at->held_count)
        return at->held[number];
    struct loop_value *value = load_left_terms(factors, row, lane_terms(at, 0, step));
    /* A zero weight cancels any integer, but not an infinity. */
    return dtype_is(at->plan->anchor->type, TYPES_FLOAT) ? zero_spare_lanes(at, 0, step, value)
                                                         : value;
}

struct loop_value *load_unpacked(const struct factors *factors, int vector,
                                 const struct index *step)
{
    const struct contraction_loops *at = factors->context;
    const struct packing *packing = &at->plan->packing;
    struct indexer *ix = at->e->ix;
    const struct index *lanes =
        index_affine(ix, index_ramp(ix, (int)packing->lanes), 1, vector * packing->lanes);
    const struct index *columns =
        index_clamp(ix, index_divide(ix, lanes, packing->group).quotient, 0, at->columns - 1);
    struct position position = right_position(ix, at->plan, &at->batch, &at->taps,
                                              lane_terms(at, 1, step), channel_of(at, columns));
    return zero_spare_lanes(at, 1, step, emit_at(at->e, at->sides[1], &position));
}

const struct packing *stored_packing(const struct contraction_loops *at)
{
    return at->strips ? at->strips : &at->plan->packing;
}

const struct index *packed_start(const struct contraction_loops *at, int vector,
                                 const struct index *step)
{
    const struct packing *packing = &at->plan->packing;
    struct indexer *ix = at->e->ix;
    step = index_scale_add(ix, at->run, packing_steps(packing), step);
    if (at->strips)
        return index_add(ix, at->panel_base,
                         strip_start(ix, at->strips, packing, at->panel, vector, step));
    const struct index *offset =
        index_scale_add(ix, at->panel, packing_panel_size(packing), at->panel_base);
    return index_scale_add(ix, index_affine(ix, step, at->vectors, vector), packing->lanes, offset);
}

const struct index *packed_offset(const struct contraction_loops *at, int vector,
                                  const struct index *step)
{
    const struct index *start = packed_start(at, vector, step);
    return index_add(at->e->ix, start,
                     strip_lanes(at->e->ix, stored_packing(at), &at->plan->packing));
}

static struct loop_value *load_packed(const struct factors *factors, int vector,
                                      const struct index *step)
{
    const struct contraction_loops *at = factors->context;
    const struct packing *packing = stored_packing(at);
    if (packing->format != WEIGHTS_AS_TYPED) {
        struct indexer *ix = at->e->ix;
        struct index_division place =
            index_divide(ix, packed_start(at, vector, step), packing->lanes);
        struct loop_value *codes = emit_weight_codes(
            ix, at->packed_right, packing, place.quotient,
            index_add(ix, place.remainder, index_ramp(ix, (int)at->plan->packing.lanes)));
        return at->plan->unit ? codes
                              : loop_with_int(at->e->b, LOOP_ADD, codes,
                                              weight_formats[packing->format].offset);
    }
    return access_load(at->e->ix, at->packed_right,
                       storage_type(at->plan->anchor->operands[1]->type),
                       packed_offset(at, vector, step));
}

struct loop_value *load_right(const struct factors *factors, int vector, const struct index *step)
{
    const struct contraction_loops *at = factors->context;
    return as_factor(at, 1,
                     at->plan->right_source == RIGHT_IN_PLACE ? load_unpacked(factors, vector, step)
                                                              : load_packed(factors, vector, step));
}

bool prefetches(const struct emitter *e, const struct contraction_plan *plan)
{
    int64_t bytes =
        packing_matrix_size(&plan->packing) * dtype_bytes(plan->anchor->operands[1]->type);
    return plan->right_source == RIGHT_PACKED_AHEAD && plan->packing.format == WEIGHTS_AS_TYPED &&
           tiling_total(&plan->tiling, plan->rows) > 1 && e->coverage != COVERS_ROW &&
           bytes >= LEAST_PREFETCHED_BYTES && e->target->has_operating_system;
}

/* While the tiles pass over a block, each fetches its share of what follows the block. After the
 * last one come the weights of the next kernel. */
void plan_prefetch(const struct contraction_loops *at, struct factors *factors)
{
    const struct contraction_plan *plan = at->plan;
    const struct packing *packing = &plan->packing;
    struct indexer *ix = at->e->ix;
    if (!prefetches(at->e, plan))
        return;
    int64_t tiles =
        at->prefetch_pace ? FEWEST_FETCHING_TILES : tiling_total(&plan->tiling, plan->rows);
    int64_t element = dtype_bytes(plan->anchor->operands[1]->type),
            matrix = packing_matrix_size(packing);

    factors->prefetch_pace = at->prefetch_pace;
    factors->prefetch_bytes = (double)(at->vectors * packing->lanes * element) / (double)tiles;
    const struct index *run_share =
        at->prefetch_pace ? index_affine(ix, at->prefetch_pace, packing_steps(packing), 0)
                          : index_constant(ix, (int64_t)ceil(factors->prefetch_bytes *
                                                             (double)packing_steps(packing)));
    int64_t distance = min64(plan->block_panels * packing_panel_size(packing), matrix);
    const struct index *start =
        index_scale_add(ix, at->panel, packing_panel_size(packing), at->panel_base);
    const struct index *share = index_scale_add(ix, at->tile->number, packing->runs, at->run);
    const struct index *bytes = index_add(ix, index_product(ix, share, run_share),
                                          index_affine(ix, start, element, distance * element));
    factors->prefetch = loop_offset(ix->b, at->packed_right, index_value(ix, bytes));
}

const struct index *left_offset(const struct contraction_loops *at, int row,
                                const struct index *term)
{
    struct indexer *ix = at->e->ix;
    if (at->packed_left)
        return index_affine(ix, term, 1, row * at->plan->left_packing.row_elements);
    struct position position =
        left_position(ix, at->plan, &at->tile->positions[row], &at->taps, at->group, term);
    return emit_offset(at->e, at->sides[0], &position);
}
