#include "lower/products/contraction_plan.h"

#include "lower/emit/extent.h"
#include "lower/weights/shared_weights.h"
#include "passes/anchor.h"
#include "passes/masked_terms.h"
#include "passes/match.h"
#include "passes/small_pairs.h"
#include "passes/tile_rules.h"
#include "support/integer.h"

#include <math.h>
#include <string.h>

/* Limits on the search. */
enum {
    MOST_VARIANTS = 6,        /* each kind of tile is another copy of the code */
    MOST_ROWS = 16,           /* a taller tile saves few more loads */
    MOST_VECTORS = 16,        /* nor does a wider one */
    MOST_SMALL_CODE_SUMS = 4, /* each sum has its own code, epilogue included */
    MOST_ROW_POINTERS = 6,    /* where rows are no fixed distance apart, each takes a register */
    L1_WAYS = 7,              /* of eight, one is left for the columns */
    L1_WAY_BYTES = 4096,      /* addresses this far apart fall into the same set */
    L2_BLOCKS = 4, /* a block of panels leaves the rest of the cache to the input and the result */
    /* Where a limit decides the columns, the last panel is computed whole, so it stays narrow. */
    MOST_LIMITED_VECTORS = 2,
    PACKED_ROW_UNIT = 4, /* elements, so that each packed row starts on a word */
};

/* The model of cycles. Its numbers are estimates from counting instructions, and serve only to rank
 * the plans of one product. */
enum {
    TILE_OVERHEAD_CYCLES = 12, /* to set up a tile's pointers and loops */
    RUN_OVERHEAD_CYCLES = 3,   /* to enter and leave the loop over a run */
    ROW_POINTER_CYCLES = 2,    /* to find a row that is no fixed distance from the last */
    GROUPED_SUM_CYCLES = 2,    /* to add up a sum's lanes, and store it */
};
static const double plain_sum_cycles = 1.5;   /* to clear a sum, and store it */
static const double vector_load_cycles = 0.5; /* a core has two load ports */
static const double widening_cycles = 0.5;    /* from bf16, for a row or a vector of a step */
static const double near_share_of_l1 = 0.75;  /* the rows need the rest */

/* On a microcontroller, costs are in cycles, and memory has a price too. */
enum {
    INSTRUCTIONS_FOR_A_SUM = 8,     /* to clear, finish and store it */
    TILE_FRAME_INSTRUCTIONS = 48,   /* the code of the loops around one kind of tile */
    LEFT_PACKING_INSTRUCTIONS = 60, /* the code that copies a tile's terms */
    INSTRUCTION_BYTES = 4,          /* in flash */
    RAM_BYTE_WORTH = 20,            /* RAM is scarcer than flash */
    LEAST_FLASH_WORTH = 10,         /* even a product that is used once should not bloat */
    MOST_FLASH_WORTH = 100,         /* and a busy one should not give up speed for a little code */
    DENSE_FLASH_WORTH = 2,          /* for unrolling a product whose weights dwarf its code */
};

struct tile_shape plan_tile(const struct contraction_plan *plan, int rows, int64_t vectors)
{
    return (struct tile_shape){rows,
                               (int)vectors,
                               (int)plan->packing.lanes,
                               (int)plan->packing.group,
                               plan->anchor->type,
                               plan->unit};
}

/* Rows that overlap would share their loads, and keep them in registers that are needed. */
int plan_most_unroll(const struct contraction_plan *plan, int rows)
{
    bool is_apart = plan->row_distance >= plan->packing.span;
    if (plan->row_distance <= 0 || rows == 1 || (is_apart && plan->unit && plan->unit->most_sums))
        return 0;
    return (int)clamp64(plan->row_distance / plan->packing.group, 1, MAX_LANES);
}

int64_t plan_packed_left_bytes(const struct contraction_plan *plan)
{
    return plan->rows * plan->left_packing.row_elements * dtype_bytes(plan->left_packing.type);
}

static bool packs_left(const struct contraction_plan *plan)
{
    return plan->left_packing.type != DTYPE_NONE;
}

/* The taps of a run's axes, and its channels. */
static struct dims run_dims(const struct contraction_plan *plan)
{
    struct dims dims = {0};
    for (int axis = plan->run_axis; axis < plan->tiling.axis_count; axis++)
        dims_push(&dims, plan->tiling.windows[axis].taps);
    dims_push(&dims, hlo_dim(plan->anchor->operands[1], -2));
    return dims;
}

/* The taps of every axis, and then the channel. */
static struct position all_taps(struct indexer *ix, const struct contraction_plan *plan,
                                const struct position *taps, const struct index *term)
{
    struct position run = position_unflatten(ix, term, run_dims(plan)), all = *taps;
    all.rank = plan->tiling.axis_count + 1;
    for (int i = 0; i < run.rank; i++)
        all.at[plan->run_axis + i] = run.at[i];
    return all;
}

struct position left_position(struct indexer *ix, const struct contraction_plan *plan,
                              const struct position *output, const struct position *taps,
                              const struct index *group, const struct index *term)
{
    struct position position = all_taps(ix, plan, taps, term);
    int last = plan->tiling.axis_count;
    for (int axis = 0; axis < last; axis++)
        position.at[axis] =
            tap_source(ix, plan->tiling.windows[axis], output->at[axis], position.at[axis]);
    position.at[last] =
        index_scale_add(ix, group, hlo_dim(plan->anchor->operands[1], -2), position.at[last]);
    return position;
}

struct position right_position(struct indexer *ix, const struct contraction_plan *plan,
                               const struct position *output, const struct position *taps,
                               const struct index *term, const struct index *channel)
{
    struct position all = all_taps(ix, plan, taps, term), position = {.rank = all.rank};
    for (int axis = 0; axis < position.rank - 1; axis++)
        position.at[axis] = axis < plan->tiling.first_own ? output->at[axis] : all.at[axis + 1];
    position.at[position.rank - 1] = channel;
    return position;
}

/* How far an offset moves with its one variable, or 0 if that is not a constant. */
static int64_t slope(const struct index *offset)
{
    return offset->term_count == 1 && index_is_affine(offset) ? offset->terms[0].factor : 0;
}

static struct position origin(struct indexer *ix, int rank)
{
    return position_unflatten(ix, index_constant(ix, 0), dims_filled(rank, 1));
}

static const struct index *any_below(struct indexer *ix, int64_t count)
{
    return index_variable(ix, NULL, 0, count - 1);
}

/* The distances in the left side from row to row, or else from term to term. */
static int64_t left_slope(struct emitter *e, const struct contraction_plan *plan, bool of_rows)
{
    const struct tiling *tiling = &plan->tiling;
    struct position zeros = origin(e->ix, tiling->axis_count + 1), output = zeros;
    struct dims tiled = dims_slice(plan->anchor->dims, tiling->first, tiling->last + 1);
    struct position row =
        position_unflatten(e->ix, any_below(e->ix, of_rows ? tiling->length : 1), tiled);
    for (int i = 0; i < row.rank; i++)
        output.at[tiling->first + i] = row.at[i];
    const struct index *term = any_below(e->ix, of_rows ? 1 : dims_product(run_dims(plan)));
    struct position position = left_position(e->ix, plan, &output, &zeros, zeros.at[0], term);
    return slope(emit_offset(e, plan->anchor->operands[0], &position));
}

/* Whether the lanes of one vector are consecutive in the right side as it is given. */
static bool is_right_consecutive(struct emitter *e, const struct contraction_plan *plan)
{
    const struct packing *packing = &plan->packing;
    bool of_columns = packing->group == 1;
    if (!of_columns && packing->group < packing->lanes)
        return false;
    struct position zeros = origin(e->ix, plan->tiling.axis_count + 1);
    const struct index *term = any_below(e->ix, of_columns ? 1 : packing->span);
    const struct index *column = any_below(e->ix, of_columns ? packing->columns : 1);
    struct position position = right_position(e->ix, plan, &zeros, &zeros, term, column);
    return slope(emit_offset(e, plan->anchor->operands[1], &position)) == 1;
}

/* Makes the runs as long as they can be. */
static void choose_runs(struct emitter *e, struct contraction_plan *plan)
{
    const struct tiling *tiling = &plan->tiling;
    plan->run_axis = tiling->axis_count;
    for (bool is_cut = false; plan->run_axis > tiling->first_own && !is_cut;) {
        struct contraction_plan longer = *plan;
        struct window_axis window = tiling->windows[--longer.run_axis];
        /* Tiles at the edge cut a run short, which they can do only between groups. */
        is_cut = window_is_padded(window);
        if (is_cut && (longer.run_axis != tiling->last ||
                       dims_product(run_dims(plan)) % plan->packing.group != 0))
            break;
        if (window.taps > 1 && !packs_left(plan) && left_slope(e, &longer, false) != 1)
            break;
        plan->run_axis = longer.run_axis;
    }
    plan->packing.span = dims_product(run_dims(plan));
    plan->packing.runs = 1;
    for (int axis = 0; axis < plan->run_axis; axis++)
        plan->packing.runs *= tiling->windows[axis].taps;
}

/* The cycles that an instruction in flash must save: as many as the weights in its four bytes
 * take part in, within bounds. */
static double flash_worth(const struct contraction_plan *plan)
{
    int64_t uses = hlo_count(plan->anchor) / hlo_dim(plan->anchor, -1);
    return (double)clamp64(uses * INSTRUCTION_BYTES / dtype_bytes(plan->anchor->operands[1]->type),
                           LEAST_FLASH_WORTH, MOST_FLASH_WORTH);
}

/* With one step. */
static struct assembly_tile assembly_shape(const struct contraction_plan *plan, int rows,
                                           int64_t columns)
{
    enum dtype left = packs_left(plan) ? plan->left_packing.type : plan->anchor->operands[0]->type;
    bool is_interleaved = plan->left_packing.makes_pairs && rows == INTERLEAVED_ROWS;
    bool has_distance = rows > 1 && !is_interleaved && plan->assembly != TILE_BY_BYTES;
    return (struct assembly_tile){
        .method = is_interleaved ? TILE_HOLDS_WEIGHTS : plan->assembly,
        .rows = rows,
        .columns = (int)columns,
        .steps = 1,
        .unroll = 1,
        .left_bytes = dtype_bytes(left),
        .left_is_signed = dtype_is(left, TYPES_SIGNED),
        .row_bytes = has_distance ? plan->row_distance * dtype_bytes(left) : 0,
    };
}

struct assembly_tile plan_assembly_tile(const struct emitter *e,
                                        const struct contraction_plan *plan, int rows,
                                        int64_t columns, int64_t steps, bool is_lone)
{
    struct assembly_tile tile = assembly_shape(plan, rows, columns);
    tile.steps = (int)steps;
    if (e->request->options->small_code)
        return tile;
    const struct packing *packing = &plan->packing;
    struct tile_counts counts = tiling_counts(&plan->tiling, plan->rows);
    int64_t alike = rows > counts.narrow_rows ? counts.wide : counts.narrow,
            tiles = is_lone ? 1 : alike;
    int64_t panels = columns == packing->vectors ? packing->columns / packing->vectors : 1;
    double runs = (double)(tiles * tiling_repeats(&plan->tiling)) *
                  (double)(panels * packing->runs * packing->groups * packing->batches);
    double worth = flash_worth(plan) > LEAST_FLASH_WORTH ? flash_worth(plan) : DENSE_FLASH_WORTH;
    tile.unroll = assembly_unroll(tile, runs, worth / INSTRUCTION_BYTES);
    return tile;
}

bool plan_sums_across(const struct emitter *e, const struct contraction_plan *plan)
{
    return plan->unit && plan->unit->most_lanes == 1 && e->target->is_microcontroller &&
           e->target->vector_bytes > 0;
}

/* A step with one vector to load on either side needs two registers, and any other three. */
int plan_held_terms(const struct emitter *e, const struct contraction_plan *plan, int rows)
{
    const struct packing *packing = &plan->packing;
    int64_t steps = packing_steps(packing), whole = packing->span / packing->group;
    if (!plan_sums_across(e, plan) || packing->runs > 1 || e->request->options->small_code ||
        packing->columns < 2 * packing->vectors || tiling_is_padded(&plan->tiling) ||
        real_term_count(plan->anchor, hlo_rank(plan->anchor) - 1) ||
        unroll_in_flash(plan_tile(plan, rows, packing->vectors), 0, whole) < whole)
        return 0;
    if (rows * steps <= MOST_HELD_TERMS)
        return rows * (int)steps;
    bool loads_one = packing->vectors == 1 || (rows - 1) * steps < MOST_HELD_TERMS;
    return MOST_HELD_TERMS - (loads_one ? 1 : 2);
}

/* Scalars of one row join into a vector if they fill one. Otherwise each has its own epilogue. */
static double finish_across(const struct emitter *e, const struct contraction_plan *plan, int rows,
                            int64_t columns)
{
    enum { FOR_A_VECTOR = 11, FOR_A_SCALAR = 3, FOR_A_COLUMN = 2 };
    if (columns == native_lanes(e->target, plan->anchor->type))
        return rows * FOR_A_VECTOR;
    return (double)(columns * (rows * FOR_A_SCALAR + FOR_A_COLUMN));
}

static double tile_cycles(const struct emitter *e, const struct contraction_plan *plan, int rows,
                          int64_t vectors, double load_cycles)
{
    const struct packing *packing = &plan->packing;
    struct tile_shape shape = plan_tile(plan, rows, vectors);
    int64_t block_bytes =
        min64(plan->block_panels * packing_panel_size(packing), packing_matrix_size(packing)) *
        dtype_bytes(plan->anchor->operands[1]->type);
    double step = tile_step_cycles(
        e->target, shape, (double)block_bytes > near_share_of_l1 * (double)e->target->l1_bytes);
    if (!plan->unit && plan->anchor->operands[0]->type == DTYPE_BF16)
        step += widening_cycles * (double)(vectors + (packs_left(plan) ? 0 : 2 * rows));
    if (plan->assembly)
        step = assembly_cycles(
                   plan_assembly_tile(e, plan, rows, vectors, packing_steps(packing), false)) /
               (double)packing_steps(packing);
    if (plan->right_source == RIGHT_IN_PLACE)
        step = fmax(step, (double)vectors * load_cycles);
    double run = (double)packing_steps(packing) * step + RUN_OVERHEAD_CYCLES;
    if (packing->span % packing->group != 0 && !packing->ends_at_span &&
        !(plan->assembly && packs_left(plan))) /* a last, partial group */
        run += rows * (plan->unit ? (double)packing->group : 1);
    double sums = (double)(rows * vectors), spread = lanes_of_sum(shape);
    double finish = spread > 1 ? GROUPED_SUM_CYCLES * sums + rows : plain_sum_cycles * sums;
    if (plan->unit && plan->unit->spread) /* the epilogue takes whole registers */
        finish += GROUPED_SUM_CYCLES * (double)(rows * round_up(vectors, plan->unit->spread)) / 2;
    if (e->target->is_microcontroller) /* nothing overlaps, and adding lanes goes through scalars */
        finish =
            sums * INSTRUCTIONS_FOR_A_SUM * spread + (double)(packing->runs * RUN_OVERHEAD_CYCLES);
    if (plan_sums_across(e, plan)) /* its loops cost little, and its pointers move as they load */
        finish = finish_across(e, plan, rows, vectors) - plan_held_terms(e, plan, rows) +
                 (double)(packing->runs * RUN_OVERHEAD_CYCLES);
    else
        finish += TILE_OVERHEAD_CYCLES;
    return (double)packing->runs * run + finish +
           (plan->row_distance == 0 ? ROW_POINTER_CYCLES * rows : 0);
}

/* What a microcontroller's flash is worth: each kind of tile and of panel has its own code. */
static double code_cost(const struct emitter *e, const struct contraction_plan *plan,
                        int64_t vectors)
{
    const struct packing *packing = &plan->packing;
    const int64_t kinds[] = {packing->vectors, vectors % packing->vectors};
    double instructions = TILE_FRAME_INSTRUCTIONS;
    for (size_t i = 0; i < COUNT_OF(kinds) && kinds[i] > 0; i++) {
        struct tile_shape shape = plan_tile(plan, plan->rows, kinds[i]);
        instructions += (double)(plan->rows * kinds[i] * INSTRUCTIONS_FOR_A_SUM);
        if (plan->assembly)
            instructions += (double)assembly_bytes(plan_assembly_tile(
                                e, plan, plan->rows, kinds[i], packing_steps(packing), false)) /
                            INSTRUCTION_BYTES;
        else if (plan->unit && !prefers_small_code(e, shape.type))
            instructions += tile_step_cycles(e->target, shape, false) *
                            unroll_in_flash(shape, plan_most_unroll(plan, plan->rows),
                                            max64(packing->span / packing->group, 1));
    }
    if (packs_left(plan))
        instructions += LEFT_PACKING_INSTRUCTIONS;
    return (double)tiling_variants(&plan->tiling, plan->rows) * instructions * flash_worth(plan);
}

static double estimate_cycles(const struct emitter *e, const struct contraction_plan *plan,
                              bool is_consecutive)
{
    const struct packing *packing = &plan->packing;
    struct tile_counts counts = tiling_counts(&plan->tiling, plan->rows);
    int64_t vectors = ceil_div(packing->columns * packing->group, packing->lanes);
    int64_t whole = vectors / packing->vectors, rest = vectors % packing->vectors;
    double load_cycles = is_consecutive ? vector_load_cycles : (double)packing->lanes, cycles = 0;
    for (int extra = 0; extra < 2; extra++) {
        int rows = counts.narrow_rows + extra;
        double row = (double)whole * tile_cycles(e, plan, rows, packing->vectors, load_cycles) +
                     (rest ? tile_cycles(e, plan, rows, rest, load_cycles) : 0);
        cycles += row * (double)(extra ? counts.wide : counts.narrow);
    }
    if (packs_left(plan))
        cycles += left_packing_cycles(e->target, &plan->tiling, plan->left_packing) *
                  (double)(plan->tiling.length *
                           ceil_div(vectors, packing->vectors * plan->block_panels));
    cycles *= (double)tiling_repeats(&plan->tiling);
    if (plan->right_source == RIGHT_PACKED_IN_BLOCKS)
        cycles += (double)(packing->runs * packing_steps(packing) * vectors) * (1 + load_cycles);
    if (e->target->is_microcontroller) {
        int64_t padding =
            packing_matrix_size(packing) - packing->runs * packing->span * packing->columns;
        return cycles + code_cost(e, plan, vectors) +
               (double)(plan_packed_left_bytes(plan) * RAM_BYTE_WORTH) +
               (double)(padding * dtype_bytes(plan->anchor->operands[1]->type)) /
                   INSTRUCTION_BYTES * flash_worth(plan);
    }
    if (plan->right_source == RIGHT_PACKED_AHEAD)
        return cycles_with_weights(cycles, packing_matrix_size(packing) *
                                               dtype_bytes(plan->anchor->operands[1]->type));
    return cycles;
}

static int rows_in_registers(const struct emitter *e, const struct contraction_plan *plan)
{
    if (!plan->assembly)
        return tile_most_rows(e->target, plan_tile(plan, 0, plan->packing.vectors));
    int rows = 0, most = plan->row_distance > 0 ? MOST_ASSEMBLY_ROWS : 1;
    while (rows < most && assembly_tile_fits(assembly_shape(plan, rows + 1, plan->packing.vectors)))
        rows++;
    return rows;
}

static int most_rows(const struct emitter *e, const struct contraction_plan *plan)
{
    int64_t rows = min64(min64(rows_in_registers(e, plan), MOST_ROWS), plan->tiling.length);
    if (plan->row_distance == 0)
        return (int)min64(rows, MOST_ROW_POINTERS);
    int element =
        dtype_bytes(packs_left(plan) ? plan->left_packing.type : plan->anchor->operands[0]->type);
    if (packs_left(plan) && e->request->is_frugal)
        rows = min64(rows, 1);
    if (e->target->is_microcontroller)
        return (int)rows;
    /* Rows that are a power of two apart compete for the same cache sets. */
    int64_t bytes = plan->row_distance * element;
    return (int)min64(rows, L1_WAYS * (L1_WAY_BYTES / gcd64(bytes, L1_WAY_BYTES)));
}

/* Whether the right side is weights that other kernels read too, and so cannot be packed ahead. */
static bool has_unpacked_weights(const struct emitter *e, const struct hlo_node *anchor)
{
    const struct hlo_node *right = under_views(anchor->operands[1]);
    const struct literal *weights = emitter_literal(e, right);
    return weights && (right != anchor->operands[1] || must_stay_unpacked(e->weights, weights));
}

static bool packs_ahead(const struct emitter *e, const struct hlo_node *anchor)
{
    return emitter_literal(e, anchor->operands[1]) && !has_unpacked_weights(e, anchor);
}

/* With no cache, a packed copy gains too little for a microcontroller's default to spend RAM. */
static bool shuns_packing(const struct emitter *e)
{
    return e->request->is_frugal ||
           (!e->target->has_operating_system && e->request->options->memory_budget == 0);
}

static void try_plan(const struct emitter *e, struct contraction_plan plan, bool is_consecutive,
                     double penalty, struct contraction_plan *best)
{
    plan.cycles = estimate_cycles(e, &plan, is_consecutive) * penalty;
    if (plan.cycles < best->cycles && tiling_variants(&plan.tiling, plan.rows) <= MOST_VARIANTS)
        *best = plan;
}

static void try_tile_shapes(struct emitter *e, struct contraction_plan plan, bool is_constant,
                            struct contraction_plan *best)
{
    struct packing *packing = &plan.packing;
    bool is_consecutive = is_constant || is_right_consecutive(e, &plan);
    int64_t all_vectors = ceil_div(packing->columns * packing->group, packing->lanes);
    int64_t most_sums =
        prefers_small_code(e, plan.anchor->type) ? MOST_SMALL_CODE_SUMS : MOST_TILE_SUMS;
    int64_t most_vectors = MOST_VECTORS;
    if (is_limited(e, plan.anchor, hlo_rank(plan.anchor) - 1))
        most_vectors = min64(most_vectors, MOST_LIMITED_VECTORS * packing->group);
    for (packing->vectors = 1; packing->vectors <= min64(all_vectors, most_vectors);
         packing->vectors++) {
        int64_t panel_bytes =
            packing_panel_size(packing) * dtype_bytes(plan.anchor->operands[1]->type);
        plan.block_panels = is_constant && e->target->is_microcontroller
                                ? all_vectors
                                : max64(e->target->l2_bytes / L2_BLOCKS / panel_bytes, 1);
        double penalty = layout_penalty(
            e->weights, is_constant ? emitter_literal(e, plan.anchor->operands[1]) : NULL, packing);
        for (plan.rows = (int)min64(most_rows(e, &plan),
                                    most_sums / packing->vectors * rows_in_register(plan.unit));
             plan.rows > 0; plan.rows--) {
            bool is_one_tile = plan.rows == plan.tiling.length && tiling_repeats(&plan.tiling) == 1;
            plan.right_source =
                is_one_tile || shuns_packing(e) ? RIGHT_IN_PLACE : RIGHT_PACKED_IN_BLOCKS;
            if (is_constant)
                plan.right_source = RIGHT_PACKED_AHEAD;
            try_plan(e, plan, is_consecutive, penalty, best);
            /* Where a vector holds terms of one sum, the weights already lie in a good order. */
            plan.right_source = RIGHT_IN_PLACE;
            if (is_consecutive && packing->group > 1 && has_unpacked_weights(e, plan.anchor))
                try_plan(e, plan, is_consecutive, penalty, best);
        }
    }
}

static void choose_assembly(const struct emitter *e, struct contraction_plan *plan)
{
    const struct hlo_node *anchor = plan->anchor, *left = under_views(anchor->operands[0]);
    struct packing *packing = &plan->packing;
    enum tile_method method = assembly_method(e->target);
    bool has_address = packs_left(plan) || (plan->has_consecutive_terms &&
                                            left->op == HLO_PARAMETER && !emitter_literal(e, left));
    bool suits_method =
        method == TILE_BY_BYTES ? dtype_bytes(anchor->operands[0]->type) == 1 : plan->unit != NULL;
    if (!method || !suits_method || !has_address || !is_narrow_product(anchor) ||
        !packs_ahead(e, anchor) || packing->zero != 0 || packing->format != WEIGHTS_AS_TYPED ||
        real_term_count(anchor, hlo_rank(anchor) - 1))
        return;
    plan->assembly = method;
    if (!packs_left(plan) || method == TILE_BY_BYTES)
        return;
    /* The copy's rows are whole groups, and weights of zero cancel what fills them. */
    packing->ends_at_span = false;
    plan->left_packing.makes_pairs =
        plan->left_packing.type == DTYPE_S16 && can_pack_pairs(&plan->tiling, plan->left_packing);
    packing->swaps_middle_terms &= !plan->left_packing.makes_pairs;
}

/* With `group` terms of a sum in each step. Returns false if the terms are not consecutive,
 * or would fill no more than half of a group. */
static bool try_group(struct emitter *e, struct contraction_plan plan, int64_t group,
                      struct contraction_plan *best)
{
    struct packing *packing = &plan.packing;
    packing->group = group;
    choose_runs(e, &plan);
    plan.has_consecutive_terms = packs_left(&plan) || left_slope(e, &plan, false) == 1;
    if (group > 1 && (group >= 2 * packing->span || !plan.has_consecutive_terms))
        return false;
    if (packs_left(&plan))
        plan.row_distance = plan.left_packing.row_elements =
            round_up(packing->span, PACKED_ROW_UNIT);
    else
        plan.row_distance = plan.tiling.length > 1 ? left_slope(e, &plan, true) : 1;
    packing->lanes = min64(native_lanes(e->target, plan.anchor->type),
                           power_of_two_above(packing->columns * group));
    if (plan.unit) {
        packing->lanes = group * clamp64(power_of_two_above(packing->columns),
                                         plan.unit->least_lanes, plan.unit->most_lanes);
        packing->ends_at_span = packing->span > group;
        packing->swaps_middle_terms = plan.unit->swaps_middle_terms;
    }
    choose_assembly(e, &plan);
    try_tile_shapes(e, plan, packs_ahead(e, plan.anchor), best);
    return true;
}

static bool has_symmetric_weights(const struct emitter *e, const struct hlo_node *anchor)
{
    const struct literal *weights = emitter_literal(e, under_views(anchor->operands[1]));
    return weights && !memchr(weights->data, (uint8_t)INT8_MIN, literal_bytes(weights));
}

static void try_groups(struct emitter *e, struct contraction_plan plan,
                       struct contraction_plan *best)
{
    int64_t group = 1;
    while (group <= native_lanes(e->target, plan.anchor->type) && try_group(e, plan, group, best))
        group *= 2;
    for (int i = 0; i < e->target->bf16_unit_count; i++) {
        plan.unit = &e->target->bf16_units[i];
        if (is_bf16_product(plan.anchor) && !packs_left(&plan))
            try_group(e, plan, plan.unit->terms, best);
    }
    enum dtype left = plan.anchor->operands[0]->type;
    for (int i = 0; i < e->target->dot_unit_count; i++) {
        plan.unit = &e->target->dot_units[i];
        if (packs_left(&plan))
            plan.left_packing.type = plan.unit->stored & stored_as(left) ? left : DTYPE_S16;
        if (is_narrow_product(plan.anchor) &&
            (plan.packing.zero == 0 || widens_weights(plan.unit)) &&
            (!plan.unit->needs_small_pairs || plan.has_small_pairs) &&
            (!plan.unit->needs_symmetric_weights || has_symmetric_weights(e, plan.anchor)) &&
            plan.unit->stored & stored_as(packs_left(&plan) ? plan.left_packing.type : left))
            try_group(e, plan, plan.unit->terms, best);
    }
}

static void try_tilings(struct emitter *e, struct contraction_plan plan,
                        struct contraction_plan *best)
{
    do
        try_groups(e, plan, best);
    while (tiling_extend(&plan.tiling));
}

/* Its tiles then see an input that has no padding. */
static struct contraction_plan with_left_packing(struct emitter *e, struct contraction_plan plan)
{
    struct tiling *tiling = &plan.tiling;
    plan.run_axis = tiling->axis_count - 1;
    enum dtype left = plan.anchor->operands[0]->type;
    plan.left_packing = (struct left_packing){.type = left == DTYPE_BF16 ? DTYPE_F32 : left};
    tiling_absorb_padding(tiling);
    struct window_axis last = tiling->windows[plan.run_axis];
    plan.left_packing.joins_taps = last.dilation == 1 && left_slope(e, &plan, false) == 1;
    return plan;
}

struct contraction_plan plan_contraction(struct emitter *e, const struct hlo_node *anchor)
{
    bool is_dot = anchor->op == HLO_DOT;

    struct contraction_plan plan = {
        .anchor = anchor, .tiling = tiling_of(e, anchor, is_dot ? hlo_rank(anchor) - 2 : 0)};
    struct packing *packing = &plan.packing;
    packing->batches = dims_product(dims_slice(anchor->dims, 0, plan.tiling.first_own));
    packing->groups = is_dot ? 1 : anchor->attrs->groups;
    packing->columns = hlo_dim(anchor, -1) / packing->groups;
    packing->zero = -anchor->attrs->weight_offset;
    if (packs_ahead(e, anchor) && packing->zero == 0)
        packing->format = narrowest_format(emitter_literal(e, anchor->operands[1]));

    plan.has_small_pairs = is_narrow_product(anchor) &&
                           takes_small_pairs(e->target, emitter_literal(e, anchor->operands[1]));

    struct contraction_plan best = {.cycles = INFINITY};
    if (!pads_with_value(anchor))
        try_tilings(e, plan, &best);
    /* Without an instruction for bf16, a tile's terms are better widened once for all panels. */
    bool widens_left = anchor->operands[0]->type == DTYPE_BF16 && e->target->vector_bytes > 0;
    if ((is_narrow_product(anchor) || widens_left) && !(best.anchor && e->request->is_frugal))
        try_tilings(e, with_left_packing(e, plan), &best);
    return best;
}
