#include "lower/products/winograd_plan.h"

#include "lower/emit/extent.h"
#include "lower/emit/prefetch.h"
#include "lower/weights/shared_weights.h"
#include "passes/tile_rules.h"
#include "support/integer.h"

#include <math.h>

enum {
    FEWEST_POINTS = 4,         /* the transforms exist for this many, and for MOST_POINTS */
    MOST_VECTORS = 6,          /* a wider tile leaves registers for too few rows */
    MOST_ROWS = 14,            /* two vectors of so many rows about fill 32 registers */
    TILE_OVERHEAD_CYCLES = 10, /* an estimate, to set up a tile's pointers and its loop */
    /* Weights that leave the cache between blocks must serve this many patches on each visit. */
    PATCHES_PER_VISIT = 24,
    /* Beside weights that stay, a block's inputs take one of so many parts of the L2 cache. */
    L2_BLOCKS_BESIDE_WEIGHTS = 8,
    SMALL_RUN_FRACTION = 4, /* of each limited axis: a picture of 160 pixels, where 640 may come */
};

/* The loads, additions and stores for one vector at one point of one axis. */
static const double transform_cycles = 1.7;

/* What each byte that a layer adds to the object must save in a run, beyond a size that no one on a
 * host would notice. That is about 120 microseconds for each megabyte. */
static const double cycles_per_added_byte = 0.4;
static const int64_t free_added_bytes = 1 << 20;

/* The weights grow, which neither small code nor a microcontroller can afford. */
static bool applies(const struct emitter *e, const struct hlo_node *anchor)
{
    return anchor->attrs->allows_winograd && emitter_literal(e, anchor->operands[1]) &&
           e->coverage != COVERS_ROW && !e->request->is_frugal &&
           !e->request->options->small_code && e->target->has_operating_system;
}

struct tile_shape winograd_tile(const struct winograd_plan *plan, int rows, int64_t vectors)
{
    return (struct tile_shape){rows,
                               (int)vectors,
                               (int)plan->packing.lanes,
                               (int)plan->packing.group,
                               plan->anchor->type,
                               plan->unit};
}

/* Whether every transformed weight of an s8 filter fits an s16. */
static bool has_short_weights(const struct winograd_plan *plan)
{
    double largest = -INT8_MIN;
    for (const struct winograd_axis *axis = plan->axes; axis < plan->axes + plan->axis_count;
         axis++) {
        double growth = 0;
        for (int point = 0; point < axis->points; point++) {
            double sum = 0;
            for (int tap = 0; tap < axis->taps; tap++)
                sum += fabs(winograd_weight_factor(*axis, point, tap));
            growth = fmax(growth, sum);
        }
        largest *= growth;
    }
    return largest <= INT16_MAX;
}

static bool choose_axes(struct winograd_plan *plan, int points)
{
    plan->packing.runs = 1;
    plan->patches = NO_DIMS;
    plan->transformed = (struct patch_axes){0, 0};
    for (int i = 0; i < plan->axis_count; i++) {
        struct window_axis window = hlo_window_axis(plan->anchor, i);
        if (window.taps >= points)
            return false;
        int taps = (int)window.taps;
        plan->axes[i] =
            taps > 1 ? (struct winograd_axis){points - taps + 1, taps, points, plan->unit != NULL}
                     : (struct winograd_axis){1, 1, 1, false};
        if (taps > 1)
            plan->transformed = (struct patch_axes){plan->transformed.inner, i};
        plan->packing.runs *= plan->axes[i].points;
        dims_push(&plan->patches, ceil_div(plan->anchor->dims.at[i], plan->axes[i].outputs));
    }
    return plan->packing.runs > 1 && plan->packing.runs <= MOST_PATCH_POINTS &&
           (!plan->unit || has_short_weights(plan));
}

static void choose_blocks(const struct target *target, struct winograd_plan *plan)
{
    const struct packing *packing = &plan->packing;
    int64_t patch_bytes = packing->runs * packing->span * dtype_bytes(plan->type);
    bool weights_stay = patch_bytes * packing->columns <= resident_bytes(target);
    int64_t wanted = weights_stay ? target->l2_bytes / L2_BLOCKS_BESIDE_WEIGHTS / patch_bytes
                                  : max64(resident_bytes(target) / patch_bytes, PATCHES_PER_VISIT);
    int64_t tiles = ceil_div(dims_product(plan->patches), plan->rows);
    int64_t blocks = max64(tiles / ceil_div(max64(wanted, 1), plan->rows), 1);
    plan->block_patches = ceil_div(tiles, blocks) * plan->rows;
}

static double panel_cycles(const struct target *target, const struct winograd_plan *plan,
                           int64_t vectors)
{
    struct tile_shape shape = winograd_tile(plan, plan->rows, vectors);
    return vectors ? (double)packing_steps(&plan->packing) * tile_step_cycles(target, shape, true) +
                         (double)(plan->rows * vectors) + TILE_OVERHEAD_CYCLES
                   : 0;
}

static int64_t weight_bytes(const struct winograd_plan *plan)
{
    return packing_matrix_size(&plan->packing) * dtype_bytes(plan->type);
}

/* A float filter stays beside its transform, for the guard. */
static double size_charge(const struct winograd_plan *plan)
{
    int64_t added = weight_bytes(plan) - (plan->unit ? hlo_bytes(plan->anchor->operands[1]) : 0);
    return cycles_per_added_byte * (double)max64(added - free_added_bytes, 0);
}

static double estimate_cycles(const struct target *target, const struct winograd_plan *plan)
{
    const struct packing *packing = &plan->packing;
    int64_t vectors = ceil_div(packing->columns * packing->group, packing->lanes),
            whole = vectors / packing->vectors;
    int64_t patches = dims_product(plan->patches);
    double tile = (double)whole * panel_cycles(target, plan, packing->vectors) +
                  panel_cycles(target, plan, vectors % packing->vectors);
    double products = tile * (double)(packing->runs * ceil_div(patches, plan->rows));
    int axes = packing->runs > MOST_POINTS ? 2 : 1;
    double transforms =
        transform_cycles * axes *
        (double)(packing->runs * patches * (vectors + ceil_div(packing->span, packing->lanes)));
    return cycles_with_weights(products, weight_bytes(plan)) + transforms + size_charge(plan);
}

/* What plans are ranked by. A small run waits for the weights, which larger patches swell, so where
 * there are limits it counts as much as a run at the bounds. */
static double rank_of(const struct emitter *e, struct winograd_plan plan)
{
    double at_bounds = estimate_cycles(e->target, &plan);
    if (!has_limited_axis(e, plan.anchor, 0, plan.axis_count))
        return at_bounds;
    for (int axis = 0; axis < plan.axis_count; axis++)
        if (is_limited(e, plan.anchor, axis))
            plan.patches.at[axis] = ceil_div(plan.patches.at[axis], SMALL_RUN_FRACTION);
    return sqrt(at_bounds * estimate_cycles(e->target, &plan));
}

struct winograd_plan plan_winograd(const struct emitter *e, const struct hlo_node *anchor)
{
    struct winograd_plan best = {.cycles = INFINITY};
    if (!applies(e, anchor))
        return best;
    struct winograd_plan plan = {.anchor = anchor, .axis_count = hlo_rank(anchor) - 1};
    struct packing *packing = &plan.packing;
    *packing = (struct packing){.batches = 1,
                                .groups = 1,
                                .span = hlo_dim(anchor->operands[0], -1),
                                .columns = hlo_dim(anchor, -1),
                                .group = 1};
    plan.type = transformed_type(anchor->operands[1]->type);
    packing->lanes =
        min64(native_lanes(e->target, DTYPE_F32), power_of_two_above(packing->columns));
    if (plan.type == DTYPE_S16) {
        plan.unit = short_pair_unit(e->target);
        if (!plan.unit)
            return best;
        packing->group = plan.unit->terms;
        packing->lanes =
            packing->group * clamp64(packing->lanes, plan.unit->least_lanes, plan.unit->most_lanes);
    }
    double best_rank = INFINITY;
    int64_t most_vectors =
        min64(ceil_div(packing->columns * packing->group, packing->lanes), MOST_VECTORS);
    for (int points = FEWEST_POINTS; points <= MOST_POINTS; points += MOST_POINTS - FEWEST_POINTS) {
        if (!choose_axes(&plan, points))
            continue;
        for (packing->vectors = 1; packing->vectors <= most_vectors; packing->vectors++)
            for (plan.rows = (int)min64(
                     tile_most_rows(e->target, winograd_tile(&plan, 0, packing->vectors)),
                     MOST_ROWS);
                 plan.rows > 0; plan.rows--) {
                double penalty = layout_penalty_as(
                    e->weights, emitter_literal(e, anchor->operands[1]), plan.type, packing);
                double rank = rank_of(e, plan) * penalty;
                if (rank >= best_rank)
                    continue;
                best_rank = rank;
                best = plan;
                best.cycles = estimate_cycles(e->target, &plan) * penalty;
            }
    }
    if (best.anchor)
        choose_blocks(e->target, &best);
    return best;
}

/* [point][tap]: how the transforms of all axes together weigh each tap. */
static void weight_factors(const struct winograd_plan *plan, double factors[][MOST_PATCH_POINTS],
                           int64_t taps)
{
    for (int point = 0; point < plan->packing.runs; point++)
        for (int tap = 0; tap < taps; tap++) {
            factors[point][tap] = 1;
            for (int i = plan->axis_count - 1, p = point, t = tap; i >= 0; i--) {
                struct winograd_axis axis = plan->axes[i];
                factors[point][tap] *= winograd_weight_factor(axis, p % axis.points, t % axis.taps);
                p /= axis.points;
                t /= axis.taps;
            }
        }
}

static void transform_weights(const struct winograd_plan *plan, const struct literal *filter,
                              struct literal *transformed)
{
    int64_t pairs = plan->packing.span * plan->packing.columns, taps = filter->count / pairs;
    double factors[MOST_PATCH_POINTS][MOST_PATCH_POINTS];
    weight_factors(plan, factors, taps);
    enum { CHUNK = 256 }; /* so many sums stay in the cache while the taps pass */
    const float *weights = filter->data;
    for (int64_t first = 0; first < pairs; first += CHUNK)
        for (int point = 0; point < plan->packing.runs; point++) {
            int64_t count = min64(CHUNK, pairs - first);
            double sums[CHUNK] = {0};
            for (int64_t tap = 0; tap < taps; tap++)
                for (int64_t i = 0; i < count && factors[point][tap] != 0; i++)
                    sums[i] += factors[point][tap] * weights[tap * pairs + first + i];
            for (int64_t i = 0, place = point * pairs + first; i < count; i++)
                if (plan->unit)
                    ((int16_t *)transformed->data)[place + i] = (int16_t)sums[i];
                else
                    ((float *)transformed->data)[place + i] = (float)sums[i];
        }
}

static const struct literal *as_f32(struct arena *arena, const struct literal *filter)
{
    if (filter->type == DTYPE_F32)
        return filter;
    struct literal *wide = literal_new(arena, DTYPE_F32, filter->dims);
    for (int64_t i = 0; i < filter->count; i++)
        ((float *)wide->data)[i] = dtype_is(filter->type, TYPES_INTEGER)
                                       ? (float)literal_int(filter, i)
                                       : (float)literal_float(filter, i);
    return wide;
}

const struct packing *winograd_strips(const struct emitter *e, const struct winograd_plan *plan)
{
    const struct packing *strips = shared_strips(
        e->weights, emitter_literal(e, plan->anchor->operands[1]), plan->type, &plan->packing);
    if (!strips)
        return NULL;
    struct packing *by_point = arena_copy(e->b->arena, strips, sizeof *strips);
    by_point->batches = plan->packing.runs;
    by_point->runs = 1;
    by_point->span = plan->packing.span;
    return by_point;
}

const struct literal *winograd_weights(const struct emitter *e, const struct winograd_plan *plan,
                                       const struct packing *packing)
{
    const struct literal *filter = emitter_literal(e, plan->anchor->operands[1]);
    const struct literal *packed = find_packed(e->weights, filter, packing);
    if (packed)
        return packed;
    struct arena scratch = {.diag = e->b->arena->diag};
    struct literal *transformed = literal_new(
        &scratch, plan->type, DIMS(plan->packing.runs, plan->packing.span, plan->packing.columns));
    transform_weights(plan, as_f32(&scratch, filter), transformed);
    packed = pack_weights(e->weights, filter, transformed->data, packing);
    arena_free(&scratch);
    return packed;
}
