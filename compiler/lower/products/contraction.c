/* Dots and convolutions, as a plan lays them out. From the outside in, the loops are over
 * matrices, blocks of panels, tiles of rows, the block's panels, and runs of terms. */
#include "lower/products/contraction.h"

#include "lower/emit/arithmetic.h"
#include "lower/emit/extent.h"
#include "lower/emit/packed_reading.h"
#include "lower/emit/prefetch.h"
#include "lower/emit/thread_split.h"
#include "lower/products/contraction_operands.h"
#include "passes/match.h"
#include "passes/tile_rules.h"
#include "support/integer.h"

/* With six sums in a panel, so many take under 200 bytes of RAM, and the loop around them costs
 * little. */
enum { GATHERED_PANELS = 8 };

static int64_t whole_panels(const struct packing *packing)
{
    return packing->columns / packing_panel_columns(packing);
}

static int64_t all_panels(const struct packing *packing)
{
    return ceil_div(packing->columns, packing_panel_columns(packing));
}

/* The plan has studied only the first window, and a view may be less regular elsewhere. */
static bool has_even_rows(const struct contraction_loops *at, int first_row, int rows,
                          int64_t first, int64_t end)
{
    struct indexer *ix = at->e->ix;
    const struct index *term = index_variable(ix, NULL, 0, end - first - 1);
    const struct index *start =
        index_add(ix, left_offset(at, first_row, index_constant(ix, first)), term);
    for (int row = 0; row < rows; row++)
        if (left_offset(at, first_row + row, index_affine(ix, term, 1, first)) !=
            index_affine(ix, start, 1, row * at->plan->row_distance))
            return false;
    return true;
}

/* Returns the term up to which it has come. */
static int64_t run_in_assembly(const struct contraction_loops *at, struct microkernel *tile,
                               uint32_t row_bits, int64_t first, int64_t end)
{
    const struct contraction_plan *plan = at->plan;
    struct indexer *ix = at->e->ix;
    int64_t group = plan->packing.group;
    int64_t steps = at->packed_left ? ceil_div(end - first, group) : (end - first) / group;
    int first_row = __builtin_ctz(row_bits), rows = __builtin_popcount(row_bits);
    if (steps == 0 ||
        (!at->packed_left && !has_even_rows(at, first_row, rows, first, first + steps * group)))
        return first;

    struct assembly_tile shape =
        plan_assembly_tile(at->e, plan, rows, at->vectors, steps, at->tile->start->term_count == 0);
    shape.starts = plan->packing.runs == 1 && first == 0;
    struct loop_value *operands[MOST_ASSEMBLY_SUMS + 1 + MOST_ASSEMBLY_ROWS];
    int count = 0;
    for (; count < rows * at->vectors; count++)
        operands[count] = tile->sums[first_row * at->vectors + count];
    operands[count++] = access_address(ix, at->packed_right, DTYPE_S8,
                                       packed_start(at, 0, index_constant(ix, first / group)));
    struct loop_value *left =
        at->packed_left ? at->packed_left : emitter_operand(at->e, under_views(at->sides[0]));
    enum dtype type = at->packed_left ? plan->left_packing.type : at->sides[0]->type;
    for (int row = first_row; row < first_row + assembly_left_pointers(shape); row++)
        operands[count++] =
            access_address(ix, left, type, left_offset(at, row, index_constant(ix, first)));
    loop_tile(ix->b, &shape, operands, count);
    return first + steps * group;
}

/* The terms from `first` up to `end` of one run. */
static void emit_run(struct contraction_loops at, struct microkernel *tile, uint32_t rows,
                     int64_t first, int64_t end)
{
    const struct contraction_plan *plan = at.plan;
    at.run = index_constant(at.e->ix, 0);
    for (int axis = 0; axis < plan->run_axis; axis++)
        at.run =
            index_scale_add(at.e->ix, at.run, plan->tiling.windows[axis].taps, at.taps.at[axis]);

    if (plan->assembly)
        first = run_in_assembly(&at, tile, rows, first, end);
    if (first >= end)
        return;

    int64_t group = plan->packing.group;
    struct factors factors = {
        .left = load_left,
        .right = load_right,
        .left_terms = plan->has_consecutive_terms ? load_left_terms : NULL,
        .context = &at,
        .rows = rows,
        .right_offset =
            plan->anchor->attrs->weight_offset + weight_formats[plan->packing.format].offset,
        .most_unroll = plan_most_unroll(plan, at.tile->rows),
    };
    plan_prefetch(&at, &factors);
    if (at.needed_steps)
        microkernel_run_to(tile, &factors, at.needed_steps);
    else
        microkernel_run(tile, &factors, first / group, (end - first) / group);
    factors.left_terms = NULL;
    if (end % group != 0)
        microkernel_run(tile, &factors, end / group, 1);
}

static uint32_t rows_inside(const struct contraction_loops *at, int64_t tap)
{
    const struct tiling *tiling = &at->plan->tiling;
    uint32_t rows = 0;
    for (int row = 0; row < at->tile->rows; row++)
        if (tap_is_inside(tiling->windows[tiling->last], at->tile->positions[row].at[tiling->last],
                          tap))
            rows |= UINT32_C(1) << row;
    return rows;
}

/* The taps of the tiled axis, in stretches that concern the same rows. */
static void emit_tiled_taps(struct contraction_loops at, struct microkernel *tile)
{
    const struct contraction_plan *plan = at.plan;
    struct indexer *ix = at.e->ix;
    int axis = plan->tiling.last;
    int64_t taps = plan->tiling.windows[axis].taps, span = plan->packing.span;
    for (int64_t first = 0, end; first < taps; first = end) {
        uint32_t rows = rows_inside(&at, first);
        for (end = first + 1; end < taps && rows_inside(&at, end) == rows;)
            end++;
        if (rows == 0)
            continue;
        if (axis >= plan->run_axis) {
            emit_run(at, tile, rows, first * (span / taps), end * (span / taps));
            continue;
        }
        struct index_loop loop =
            index_loop_between(ix, index_constant(ix, first), index_constant(ix, end));
        at.taps.at[axis] = loop.counter;
        emit_run(at, tile, rows, 0, span);
        index_loop_end(ix, loop);
    }
}

static void store_sums(const struct contraction_loops *at, const struct tile_sums *sums)
{
    const struct packing *packing = &at->plan->packing;
    struct emitter *e = at->e;
    int lanes = sums->vectors[0]->type.lanes;
    int places = at->vectors * (int)(packing->lanes / packing->group);
    int joined = native_lanes(e->target, at->plan->anchor->type);
    bool joins_sums =
        plan_sums_across(e, at->plan) && at->columns == joined && !at->gathered.memory;
    lanes = joins_sums ? joined : lanes;
    struct tile_values finished = {.pieces = (int)ceil_div(at->columns, lanes)};
    for (int piece = 0; piece < finished.pieces; piece++) {
        int column = piece * lanes, count = (int)min64(lanes, at->columns - column);
        finished.channels[piece] =
            channel_of(at, index_affine(e->ix, index_ramp(e->ix, count), 1, column));
        for (int row = 0; row < at->tile->rows; row++)
            finished.values[row * finished.pieces + piece] =
                joins_sums ? loop_from_lanes(e->b, sums->vectors + row * places, count)
                           : tile_sums_range(e->b, sums, row * places + column, count);
    }
    if (at->gathered.memory)
        gather_tile_sums(e, &at->gathered, at->tile, &finished);
    else
        emit_tile_epilogue(e, &at->plan->tiling, at->tile, &finished);
}

static void compute_panel(struct contraction_loops at)
{
    const struct contraction_plan *plan = at.plan;
    struct indexer *ix = at.e->ix;
    struct microkernel tile = microkernel_begin(at.e, plan_tile(plan, at.tile->rows, at.vectors),
                                                plan->packing.runs * packing_steps(&plan->packing));
    struct index_loop loops[MAX_RANK] = {0};
    for (int axis = 0; axis < plan->run_axis; axis++)
        if (axis != plan->tiling.last) {
            loops[axis] =
                tap_loop_begin(ix, plan->tiling.windows[axis], at.tile->positions[0].at[axis]);
            at.taps.at[axis] = loops[axis].counter;
        }
    emit_tiled_taps(at, &tile);
    for (int axis = plan->run_axis - 1; axis >= 0; axis--)
        index_loop_end(ix, loops[axis]);

    struct tile_sums sums = microkernel_end(&tile);
    store_sums(&at, &sums);
}

static void pack_step(const struct contraction_loops *at, const struct index *step)
{
    for (int vector = 0; vector < at->vectors; vector++) {
        struct loop_value *value = load_unpacked(&(struct factors){.context = at}, vector, step);
        access_store(at->e->ix, at->packed_right, packed_offset(at, vector, step), value);
    }
}

static void pack_panel(struct contraction_loops at)
{
    const struct contraction_plan *plan = at.plan;
    struct indexer *ix = at.e->ix;
    struct dims taps = {0};
    for (int axis = 0; axis < plan->run_axis; axis++)
        dims_push(&taps, plan->tiling.windows[axis].taps);
    struct index_loop runs = index_loop_begin(ix, plan->packing.runs);
    at.run = runs.counter;
    at.taps = position_unflatten(ix, at.run, taps);

    int64_t whole = plan->packing.span / plan->packing.group;
    if (whole > 0) {
        struct index_loop steps =
            index_loop_between(ix, index_constant(ix, 0),
                               at.needed_steps ? at.needed_steps : index_constant(ix, whole));
        pack_step(&at, steps.counter);
        index_loop_end(ix, steps);
    }
    if (whole < packing_steps(&plan->packing))
        pack_step(&at, index_constant(ix, whole));
    index_loop_end(ix, runs);
}

static void visit_panel(struct contraction_loops at, const struct index *panel, int64_t columns,
                        void (*visit)(struct contraction_loops))
{
    at.panel = panel;
    at.columns = (int)columns;
    at.vectors = (int)ceil_div(columns * at.plan->packing.group, at.plan->packing.lanes);
    visit(at);
}

static void each_panel(const struct contraction_loops *at, void (*visit)(struct contraction_loops))
{
    const struct packing *packing = &at->plan->packing;
    struct indexer *ix = at->e->ix;
    int64_t width = packing_panel_columns(packing), whole = whole_panels(packing);
    if (whole > 0) {
        struct index_loop loop =
            index_loop_between(ix, at->first_panel, index_clamp(ix, at->end_panel, 0, whole));
        visit_panel(*at, loop.counter, width, visit);
        index_loop_end(ix, loop);
    }
    if (whole == all_panels(packing))
        return;
    struct loop_value *has_narrow_panel = index_within(ix, at->end_panel, whole + 1, whole + 1);
    if (has_narrow_panel)
        loop_if(ix->b, has_narrow_panel);
    visit_panel(*at, index_constant(ix, whole), packing->columns % width, visit);
    if (has_narrow_panel)
        loop_end(ix->b);
}

/* Groups whose weights all stay near go inside the tiles, so that the input is read only once. */
static bool has_groups_inside(const struct contraction_loops *at)
{
    return at->plan->right_source == RIGHT_PACKED_AHEAD &&
           hlo_bytes(at->plan->anchor->operands[1]) <= resident_bytes(at->e->target);
}

static struct index_loop group_loop_begin(struct contraction_loops *at, bool is_inside)
{
    const struct packing *packing = &at->plan->packing;
    if (is_inside != has_groups_inside(at))
        return (struct index_loop){NULL, false};
    struct index_loop groups = thread_loop_begin(at->e, packing->groups, at->split == GROUPS);
    at->group = groups.counter;
    at->panel_base = index_scale_add(at->e->ix, at->group, packing_matrix_size(stored_packing(at)),
                                     at->panel_base);
    return groups;
}

static void compute_panels(struct contraction_loops at)
{
    int64_t steps = packing_steps(&at.plan->packing);
    for (int axis = 0; axis < at.plan->run_axis; axis++)
        at.taps.at[axis] = index_constant(at.e->ix, 0);
    for (int count = plan_held_terms(at.e, at.plan, at.tile->rows); at.held_count < count;) {
        at.held[at.held_count] =
            load_left(&(struct factors){.context = &at}, (int)(at.held_count / steps),
                      index_constant(at.e->ix, at.held_count % steps));
        at.held_count++;
    }
    each_panel(&at, compute_panel);
}

static void compute_gathered_panels(struct contraction_loops at)
{
    struct indexer *ix = at.e->ix;
    int64_t panels = all_panels(&at.plan->packing);
    struct index_loop rounds = index_loop_begin(ix, ceil_div(panels, GATHERED_PANELS));
    at.first_panel = index_affine(ix, rounds.counter, GATHERED_PANELS, 0);
    at.end_panel = index_clamp(ix, index_affine(ix, at.first_panel, 1, GATHERED_PANELS), 0, panels);
    at.gathered.first_channel = index_affine(ix, rounds.counter, at.gathered.width, 0);
    compute_panels(at);
    emit_gathered_epilogue(at.e, &at.plan->tiling, at.tile, &at.gathered);
    index_loop_end(ix, rounds);
}

static void compute_tile(struct emitter *e, const struct tile *tile, const void *context)
{
    struct contraction_loops at = *(const struct contraction_loops *)context;
    at.tile = tile;
    struct index_loop groups = group_loop_begin(&at, true);
    if (at.packed_left)
        emit_left_packing(e, &at.plan->tiling, tile, at.group, at.plan->left_packing,
                          at.packed_left);
    if (at.gathered.memory)
        compute_gathered_panels(at);
    else
        compute_panels(at);
    index_loop_end(e->ix, groups);
}

static bool limits_columns(const struct emitter *e, const struct contraction_plan *plan)
{
    return plan->packing.groups == 1 && is_limited(e, plan->anchor, hlo_rank(plan->anchor) - 1);
}

static const struct index *needed_panels(struct emitter *e, const struct contraction_plan *plan)
{
    if (!limits_columns(e, plan))
        return index_constant(e->ix, all_panels(&plan->packing));
    return index_steps(e->ix, extent_of(e, plan->anchor, hlo_rank(plan->anchor) - 1),
                       packing_panel_columns(&plan->packing), all_panels(&plan->packing));
}

static void compute_matrix(struct contraction_loops at)
{
    const struct contraction_plan *plan = at.plan;
    struct indexer *ix = at.e->ix;
    struct index_range panels = thread_part(at.e, needed_panels(at.e, plan), at.split == PANELS);
    struct index_blocks blocks = index_blocks_begin(ix, panels, plan->block_panels);
    at.first_panel = blocks.range.begin;
    at.end_panel = blocks.range.end;
    if (plan->right_source == RIGHT_PACKED_IN_BLOCKS) {
        at.panel_base = index_affine(ix, at.first_panel, -packing_panel_size(&plan->packing), 0);
        each_panel(&at, pack_panel);
    }
    emit_tiles(at.e, &plan->tiling, plan->rows, &at.batch, at.split == TILES, compute_tile, &at);
    index_loop_end(ix, blocks.loop);
}

static struct loop_value *packed_memory(struct emitter *e, const struct contraction_plan *plan,
                                        const struct packing *packing)
{
    const struct hlo_node *right = plan->anchor->operands[1];
    if (plan->right_source == RIGHT_IN_PLACE)
        return NULL;
    if (plan->right_source == RIGHT_PACKED_AHEAD) {
        const struct literal *weights = emitter_literal(e, right);
        const struct literal *packed = find_packed(e->weights, weights, packing);
        return emitter_data(e, packed ? packed
                                      : pack_weights(e->weights, weights, weights->data, packing));
    }
    int64_t size =
        min64(plan->block_panels * packing_panel_size(packing), packing_matrix_size(packing));
    return emitter_scratch(e, size * dtype_bytes(right->type));
}

/* Each thread reads all of one side and a part of the other, which had better be the larger. */
static enum level level_to_split(const struct emitter *e, const struct contraction_plan *plan)
{
    const struct packing *packing = &plan->packing;
    bool right_is_larger = hlo_bytes(plan->anchor->operands[1]) >
                           hlo_bytes(plan->anchor->operands[0]) + hlo_bytes(plan->anchor);
    const enum level order[] = {BATCHES, GROUPS, right_is_larger ? PANELS : TILES,
                                right_is_larger ? TILES : PANELS};
    const struct tiling *tiling = &plan->tiling;
    const int64_t rounds[] = {
        expected_rounds(packing->batches, has_limited_axis(e, plan->anchor, 0, tiling->first_own)),
        packing->groups, expected_rounds(all_panels(packing), limits_columns(e, plan)),
        expected_rounds(tiling_total(tiling, plan->rows),
                        has_limited_axis(e, plan->anchor, tiling->first_own, tiling->first + 1))};
    int64_t ordered[COUNT_OF(order)];
    for (size_t i = 0; i < COUNT_OF(order); i++)
        ordered[i] = rounds[order[i]];
    return order[choose_split_loop(e, ordered, (int)COUNT_OF(order))];
}

/* Where each step is one term, the sums stop just before the masks, which then cost nothing. */
static void follow_limits(struct contraction_loops *at)
{
    const struct contraction_plan *plan = at->plan;
    const struct packing *packing = &plan->packing;
    struct indexer *ix = at->e->ix;
    const struct index *terms = term_extent(at->e, plan->anchor, hlo_rank(plan->anchor) - 1);
    if (terms && packing->span >= packing->group)
        at->needed_steps = index_steps(ix, terms, packing->group, packing->span / packing->group);
    for (int side = 0; side < 2; side++) {
        const struct hlo_node *operand = plan->anchor->operands[side];
        at->sides[side] = terms && packing->group == 1 ? operand->operands[0] : operand;
    }
    const struct index *tiles =
        prefetches(at->e, plan) ? tiling_needed(at->e, &plan->tiling, plan->rows) : NULL;
    int64_t step_bytes =
        packing->vectors * packing->lanes * dtype_bytes(plan->anchor->operands[1]->type);
    at->prefetch_pace = tiles ? prefetch_pace(ix, step_bytes, tiles) : NULL;
}

/* The gathering loop takes all the columns, in whole vectors. */
static struct gathered_sums plan_gathering(struct emitter *e, const struct contraction_plan *plan)
{
    const struct packing *packing = &plan->packing;
    int lanes = native_lanes(e->target, plan->anchor->type);
    if (!plan->unit || plan->unit->most_lanes > 1 || lanes == 1 || GATHERED_PANELS % lanes != 0 ||
        packing->columns < lanes || packing->vectors == lanes || packing->groups > 1 ||
        limits_columns(e, plan) || plan->block_panels < all_panels(packing) ||
        e->coverage == COVERS_THREAD_PART || e->request->is_frugal ||
        !gains_from_gathering(e->request->body))
        return (struct gathered_sums){0};
    int64_t width = min64(GATHERED_PANELS * packing_panel_columns(packing), packing->columns);
    int64_t bytes = plan->rows * width * dtype_bytes(plan->anchor->type);
    return (struct gathered_sums){emitter_scratch(e, bytes), width, NULL};
}

void generate_contraction(struct emitter *e, const struct contraction_plan *plan)
{
    struct indexer *ix = e->ix;
    struct contraction_loops at = {.e = e, .plan = plan, .split = level_to_split(e, plan)};
    const struct hlo_node *right = plan->anchor->operands[1];
    if (plan->right_source == RIGHT_PACKED_AHEAD)
        at.strips =
            shared_strips(e->weights, emitter_literal(e, right), right->type, &plan->packing);
    at.packed_right = packed_memory(e, plan, stored_packing(&at));
    if (plan->left_packing.type != DTYPE_NONE)
        at.packed_left = emitter_scratch(e, plan_packed_left_bytes(plan));
    at.gathered = plan_gathering(e, plan);
    /* LLVM would otherwise move all the terms out of the loop over panels, and spill most. */
    e->b->function->pointers_may_overlap |=
        e->target->is_microcontroller && is_narrow_product(plan->anchor);
    follow_limits(&at);
    struct extents box = extents_of(e, plan->anchor, plan->tiling.first_own);
    struct index_loop batches =
        thread_part_begin(e, extents_product(ix, &box), at.split == BATCHES);

    at.batch = extents_unflatten(ix, &box, batches.counter);
    at.panel_base =
        index_affine(ix, position_flatten(ix, &at.batch, box.bounds),
                     plan->packing.groups * packing_matrix_size(stored_packing(&at)), 0);
    struct index_loop groups = group_loop_begin(&at, false);
    compute_matrix(at);
    index_loop_end(ix, groups);
    index_loop_end(ix, batches);
}
