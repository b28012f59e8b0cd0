/* A convolution by Winograd's method. For each block of patches it transforms the inputs; then, for
 * each panel of output channels, it multiplies at every point and transforms the products back.
 * Both intermediate tensors are [point][patch][channel], and stay in the cache. */
#include "lower/products/winograd.h"

#include "lower/alignment.h"
#include "lower/emit/arithmetic.h"
#include "lower/emit/extent.h"
#include "lower/emit/nest.h"
#include "lower/emit/packed_reading.h"
#include "lower/emit/prefetch.h"
#include "lower/emit/thread_split.h"
#include "lower/products/microkernel.h"
#include "lower/products/tiling.h"
#include "lower/products/winograd_guard.h"
#include "passes/tile_rules.h"
#include "support/integer.h"

enum {
    PREFETCH_DISTANCE = 8192, /* bytes: far enough ahead to arrive, and well within the L1 cache */
    COLUMNS_PER_PATCH = 2, /* with more, the weights outweigh the inputs, so threads split them */
};

/* How much busier threads must be to make up for each transforming all the inputs. */
static const double panel_split_margin = 0.2;

struct planes {
    struct loop_value *memory;
    enum dtype type;
    int64_t width, stride;
};

/* Where the loops stand. Each level passes a copy inward. */
struct winograd_loops {
    struct emitter *e;
    const struct winograd_plan *plan;
    struct planes inputs, products;
    struct loop_value *weights;
    const struct packing *strips; /* how they lie, if not in the plan's own panels */
    struct extents patches;       /* that are needed */
    const struct index *patch_count;

    const struct index *first_patch, *tiles; /* of the block */
    const struct index *panel;
    int vectors;
    const struct index *point, *slot; /* a slot is a patch's place in the block */
    struct position patch;
};

static struct planes planes_new(struct emitter *e, const struct winograd_plan *plan,
                                enum dtype type, int64_t width)
{
    /* An odd number of cache lines apart, the planes do not compete for the same sets. */
    const int64_t line = CACHE_LINE_BYTES / dtype_bytes(type);
    int64_t stride = (ceil_div(plan->block_patches * width, line) | 1) * line;
    return (struct planes){emitter_scratch(e, plan->packing.runs * stride * dtype_bytes(type)),
                           type, width, stride};
}

static const struct index *plane_offset(struct indexer *ix, const struct planes *planes,
                                        const struct index *point, const struct index *slot,
                                        const struct index *channel)
{
    return index_scale_add(ix, point, planes->stride,
                           index_scale_add(ix, slot, planes->width, channel));
}

typedef void line_transform(struct loop_builder *b, struct winograd_axis axis,
                            struct loop_value **values);

/* Transforms one line of `values`, whose elements lie `stride` apart. */
static void transform_line(struct loop_builder *b, line_transform *transform,
                           struct winograd_axis axis, struct loop_value **values, int64_t stride)
{
    struct loop_value *line[MOST_POINTS] = {0};
    for (int i = 0; i < axis.points; i++)
        line[i] = values[i * stride];
    transform(b, axis, line);
    for (int i = 0; i < axis.points; i++)
        values[i * stride] = line[i];
}

/* The inputs along one axis of a patch, and whether each is inside. */
struct patch_line {
    const struct index *sources[MOST_POINTS];
    struct loop_value *inside[MOST_POINTS];
};

struct input_patch {
    const struct winograd_loops *at;
    struct patch_line lines[MAX_RANK];
    int row; /* where it goes line by line */
};

static struct patch_line locate_inputs(const struct winograd_loops *at, int axis)
{
    struct indexer *ix = at->e->ix;
    struct window_axis window = hlo_window_axis(at->plan->anchor, axis);
    const struct index *first =
        index_affine(ix, at->patch.at[axis], at->plan->axes[axis].outputs, 0);
    struct patch_line line = {0};
    for (int i = 0; i < at->plan->axes[axis].points; i++) {
        const struct index *source = tap_source(ix, window, first, index_constant(ix, i));
        line.inside[i] = index_within(ix, source, 0, window.input - 1);
        /* What no needed result reads may not have been written. */
        if (i >= window.taps && is_limited(at->e, at->plan->anchor, axis))
            line.inside[i] =
                emit_both(ix->b, line.inside[i],
                          index_is_less(ix, index_affine(ix, first, 1, i + 1 - window.taps),
                                        extent_of(at->e, at->plan->anchor, axis)));
        line.sources[i] = index_clamp(ix, source, 0, window.input - 1);
    }
    return line;
}

/* An input in the type of the transforms, or the padding where it is not `inside`. */
static struct loop_value *input_or_padding(struct emitter *e, const struct winograd_plan *plan,
                                           const struct position *source, struct loop_value *inside)
{
    struct loop_builder *b = e->b;
    struct loop_value *x = emit_at(e, plan->anchor->operands[0], source);
    if (!plan->unit)
        return emit_zero_unless(e, inside, emit_factor(e, plan->anchor, 0, x));
    x = loop_convert(b, x, plan->type);
    if (!inside)
        return x;
    int64_t padding = plan->anchor->attrs->padding_value;
    struct loop_value *mask = loop_unary(b, LOOP_NEG, loop_convert(b, inside, plan->type));
    x = loop_binary(b, LOOP_AND, loop_with_int(b, LOOP_XOR, x, padding), mask);
    return loop_with_int(b, LOOP_XOR, x, padding);
}

/* Loads row `i` of the patch into `values`, and transforms it along the inner axis. */
static void transform_input_row(struct emitter *e, const struct input_patch *patch, int i,
                                const struct index *channels, struct loop_value **values)
{
    const struct winograd_plan *plan = patch->at->plan;
    struct patch_axes axes = plan->transformed;
    struct winograd_axis outer = plan->axes[axes.outer], inner = plan->axes[axes.inner];
    struct position source = {.rank = plan->axis_count + 1};
    struct loop_value *others_inside = NULL;
    for (int axis = 0; axis < plan->axis_count; axis++) {
        source.at[axis] = patch->lines[axis].sources[0];
        if (axis != axes.outer && axis != axes.inner)
            others_inside = emit_both(e->b, others_inside, patch->lines[axis].inside[0]);
    }
    source.at[plan->axis_count] = channels;
    source.at[axes.outer] = patch->lines[axes.outer].sources[i];
    source.at[axes.inner] = patch->lines[axes.inner].sources[inner.taps - 1];
    if (i >= outer.taps - 1) /* the patches above have read the first rows */
        prefetch_next_columns(e, plan->anchor->operands[0], source, inner.outputs, channels);
    for (int j = 0; j < inner.points; j++) {
        source.at[axes.inner] = patch->lines[axes.inner].sources[j];
        struct loop_value *inside = emit_both(e->b, others_inside,
                                              emit_both(e->b, patch->lines[axes.outer].inside[i],
                                                        patch->lines[axes.inner].inside[j]));
        values[j] = input_or_padding(e, plan, &source, inside);
    }
    transform_line(e->b, winograd_transform_inputs, inner, values, 1);
}

static const struct index *input_offset(const struct winograd_loops *at, const struct index *first,
                                        int64_t further, const struct index *channels)
{
    struct indexer *ix = at->e->ix;
    return plane_offset(ix, &at->inputs, index_affine(ix, first, 1, further), at->slot, channels);
}

static void transform_whole_patch(struct emitter *e, const struct index *channels,
                                  const void *context)
{
    const struct input_patch *patch = context;
    const struct winograd_plan *plan = patch->at->plan;
    struct winograd_axis outer = plan->axes[plan->transformed.outer],
                         inner = plan->axes[plan->transformed.inner];
    struct loop_value *values[MOST_PATCH_POINTS] = {0};
    for (int i = 0; i < outer.points; i++)
        transform_input_row(e, patch, i, channels, values + (int64_t)i * inner.points);
    for (int j = 0; j < inner.points; j++) {
        transform_line(e->b, winograd_transform_inputs, outer, values + j, inner.points);
        for (int point = j; point < plan->packing.runs; point += inner.points)
            access_store(e->ix, patch->at->inputs.memory,
                         input_offset(patch->at, index_constant(e->ix, 0), point, channels),
                         values[point]);
    }
}

static void transform_one_row(struct emitter *e, const struct index *channels, const void *context)
{
    const struct input_patch *patch = context;
    const struct winograd_loops *at = patch->at;
    int points = at->plan->axes[at->plan->transformed.inner].points;
    struct loop_value *values[MOST_POINTS] = {0};
    transform_input_row(e, patch, patch->row, channels, values);
    for (int j = 0; j < points; j++)
        access_store(e->ix, at->inputs.memory, input_offset(at, at->point, j, channels), values[j]);
}

/* In place, from `point` down. */
static void transform_one_column(struct emitter *e, const struct index *channels,
                                 const void *context)
{
    const struct winograd_loops *at = context;
    struct winograd_axis outer = at->plan->axes[at->plan->transformed.outer];
    int64_t stride = at->plan->axes[at->plan->transformed.inner].points;
    struct loop_value *values[MOST_POINTS] = {0};
    for (int i = 0; i < outer.points; i++)
        values[i] = access_load(e->ix, at->inputs.memory, at->inputs.type,
                                input_offset(at, at->point, i * stride, channels));
    winograd_transform_inputs(e->b, outer, values);
    for (int i = 0; i < outer.points; i++)
        access_store(e->ix, at->inputs.memory, input_offset(at, at->point, i * stride, channels),
                     values[i]);
}

/* A large patch does not fit the registers. x86 reads the rest from the stack within its products.
 * AArch64 cannot, so there each row and then each column has a small loop of its own. */
static bool goes_line_by_line(const struct winograd_loops *at)
{
    return at->e->target->has_lane_operand &&
           at->plan->packing.runs > at->e->target->vector_registers;
}

static void transform_by_lines(struct winograd_loops at, struct input_patch patch)
{
    struct indexer *ix = at.e->ix;
    const struct winograd_plan *plan = at.plan;
    int lanes = native_lanes(at.e->target, plan->type);
    int64_t width = plan->axes[plan->transformed.inner].points;
    patch.at = &at;
    for (patch.row = 0; patch.row < plan->axes[plan->transformed.outer].points; patch.row++) {
        at.point = index_constant(ix, patch.row * width);
        emit_vector_loop(at.e, plan->packing.span, lanes, transform_one_row, &patch);
    }
    struct index_loop columns = index_loop_begin(ix, width);
    at.point = columns.counter;
    emit_vector_loop(at.e, plan->packing.span, lanes, transform_one_column, &at);
    index_loop_end(ix, columns);
}

/* Opens a loop over the first slots of the block. The last tile is filled up with repeats of the
 * last patch, unless a limit decides the patches. */
static struct index_loop slot_loop_begin(struct winograd_loops *at, bool with_repeats)
{
    struct indexer *ix = at->e->ix;
    const struct index *end = index_scale_add(ix, at->tiles, at->plan->rows, at->first_patch);
    int64_t most = at->patch_count->high;
    bool is_fixed = at->patch_count->term_count == 0;
    if (is_fixed && !with_repeats)
        end = index_clamp(ix, end, 0, most);
    else if (!is_fixed)
        end = index_min(ix, end, at->patch_count);
    struct index_loop loop = index_loop_between(ix, at->first_patch, end);
    at->slot = index_scale_add(ix, at->first_patch, -1, loop.counter);
    at->patch = extents_unflatten(ix, &at->patches, index_clamp(ix, loop.counter, 0, most - 1));
    return loop;
}

static void transform_inputs(struct winograd_loops at)
{
    struct indexer *ix = at.e->ix;
    const struct winograd_plan *plan = at.plan;
    struct index_loop slots = slot_loop_begin(&at, true);
    struct input_patch patch = {.at = &at};
    for (int axis = 0; axis < plan->axis_count; axis++)
        patch.lines[axis] = locate_inputs(&at, axis);
    if (goes_line_by_line(&at))
        transform_by_lines(at, patch);
    else
        emit_vector_loop(at.e, plan->packing.span, native_lanes(at.e->target, plan->type),
                         transform_whole_patch, &patch);
    index_loop_end(ix, slots);
}

static struct loop_value *load_input_terms(const struct factors *factors, int row,
                                           const struct index *terms)
{
    const struct winograd_loops *at = factors->context;
    struct indexer *ix = at->e->ix;
    return access_load(
        ix, at->inputs.memory, at->inputs.type,
        plane_offset(ix, &at->inputs, at->point, index_affine(ix, at->slot, 1, row), terms));
}

static struct loop_value *load_input(const struct factors *factors, int row,
                                     const struct index *step)
{
    const struct winograd_loops *at = factors->context;
    struct indexer *ix = at->e->ix;
    int64_t group = at->plan->packing.group;
    return load_input_terms(factors, row,
                            index_scale_add(ix, step, group, index_ramp(ix, (int)group)));
}

static const struct index *weight_offset(const struct winograd_loops *at, const struct index *step,
                                         int vector)
{
    struct indexer *ix = at->e->ix;
    const struct packing *packing = &at->plan->packing;
    if (at->strips)
        return index_scale_add(ix, at->point, packing_matrix_size(at->strips),
                               strip_start(ix, at->strips, packing, at->panel, vector, step));
    const struct index *vectors = index_affine(
        ix, index_scale_add(ix, at->point, packing_steps(packing), step), at->vectors, vector);
    return index_scale_add(ix, vectors, packing->lanes,
                           index_affine(ix, at->panel, packing_panel_size(packing), 0));
}

static struct loop_value *load_weights(const struct factors *factors, int vector,
                                       const struct index *step)
{
    const struct winograd_loops *at = factors->context;
    struct indexer *ix = at->e->ix;
    return access_load(ix, at->weights, at->plan->type,
                       index_add(ix, weight_offset(at, step, vector),
                                 strip_lanes(ix, at->strips ? at->strips : &at->plan->packing,
                                             &at->plan->packing)));
}

/* The offset of the panel's weights at a later point, or past the last one, of the next panel's. */
static const struct index *later_weights(const struct winograd_loops *at, int64_t points)
{
    struct indexer *ix = at->e->ix;
    const struct packing *packing = &at->plan->packing;
    if (!at->strips)
        return index_affine(ix, weight_offset(at, index_constant(ix, 0), 0), 1,
                            points * packing_steps(packing) * at->vectors * packing->lanes);
    struct index_division later =
        index_divide(ix, index_affine(ix, at->point, 1, points), packing->runs);
    const struct index *within = index_affine(ix, index_add(ix, at->panel, later.quotient),
                                              packing_panel_size(packing) / packing->runs, 0);
    return index_scale_add(ix, later.remainder, packing_matrix_size(at->strips), within);
}

/* The tiles at one point each fetch a share of the weights of a later point. */
static void plan_prefetch(const struct winograd_loops *at, const struct index *tile,
                          struct factors *factors)
{
    const struct packing *packing = &at->plan->packing;
    struct indexer *ix = at->e->ix;
    const int64_t element = dtype_bytes(at->plan->type),
                  tiles = at->plan->block_patches / at->plan->rows;
    if (packing_matrix_size(packing) * element <= resident_bytes(at->e->target))
        return;
    int64_t step_bytes = at->vectors * packing->lanes * element,
            point_bytes = step_bytes * packing_steps(packing);
    const struct index *ahead =
        index_affine(ix, later_weights(at, ceil_div(PREFETCH_DISTANCE, point_bytes)), element, 0);
    const struct index *share = index_constant(ix, ceil_div(point_bytes, tiles));
    factors->prefetch_bytes = (double)step_bytes / (double)tiles;
    if (at->patch_count->term_count > 0) {
        factors->prefetch_pace = prefetch_pace(ix, step_bytes, at->tiles);
        factors->prefetch_bytes = (double)step_bytes;
        share = index_affine(ix, factors->prefetch_pace, packing_steps(packing), 0);
    }
    factors->prefetch = loop_offset(
        ix->b, at->weights, index_value(ix, index_add(ix, index_product(ix, tile, share), ahead)));
}

static int vector_columns(const struct winograd_plan *plan)
{
    return (int)(plan->packing.lanes / plan->packing.group);
}

static void multiply_tile(struct winograd_loops at, const struct index *number, int rows)
{
    struct indexer *ix = at.e->ix;
    const struct winograd_plan *plan = at.plan;
    struct tile_shape shape = winograd_tile(plan, rows, at.vectors);
    int64_t steps = packing_steps(&plan->packing), lanes = vector_columns(plan);
    at.slot = index_affine(ix, number, plan->rows, 0);
    struct microkernel tile = microkernel_begin(at.e, shape, steps);
    struct factors factors = {.left = load_input,
                              .left_terms = load_input_terms,
                              .right = load_weights,
                              .context = &at,
                              .rows = UINT32_MAX};
    plan_prefetch(&at, number, &factors);
    microkernel_run(&tile, &factors, 0, steps);
    struct tile_sums sums = microkernel_end(&tile);
    for (int i = 0; i < shape.rows * shape.vectors; i++) {
        const struct index *channels =
            index_affine(ix, index_ramp(ix, (int)lanes), 1, i % shape.vectors * lanes);
        access_store(ix, at.products.memory,
                     plane_offset(ix, &at.products, at.point,
                                  index_affine(ix, at.slot, 1, i / shape.vectors), channels),
                     sums.vectors[i]);
    }
}

static void multiply(struct winograd_loops at)
{
    struct indexer *ix = at.e->ix;
    int rows = at.plan->rows;
    struct dims kinds = at.patch_count->term_count > 0 ? short_tile_rows(at.e, rows) : NO_DIMS;
    struct index_loop points = index_loop_begin(ix, at.plan->packing.runs);
    struct index_loop tiles = index_loop_between(ix, index_constant(ix, 0), at.tiles);
    at.point = points.counter;
    const struct index *first = index_scale_add(ix, tiles.counter, rows, at.first_patch);
    for (int i = 0; i < kinds.count; i++) {
        loop_if(ix->b,
                index_is_less(ix, at.patch_count, index_affine(ix, first, 1, kinds.at[i] + 1)));
        multiply_tile(at, tiles.counter, (int)kinds.at[i]);
        loop_else(ix->b);
    }
    multiply_tile(at, tiles.counter, rows);
    for (int i = 0; i < kinds.count; i++)
        loop_end(ix->b);
    index_loop_end(ix, tiles);
    index_loop_end(ix, points);
}

/* Moves to one output along an axis of the patch. Opens a branch, and says so, if that may lie past
 * the end. */
static bool enter_output(const struct winograd_loops *at, int axis, int output,
                         struct position *position)
{
    struct indexer *ix = at->e->ix;
    position->at[axis] = index_affine(ix, at->patch.at[axis], at->plan->axes[axis].outputs, output);
    struct loop_value *inside =
        index_within(ix, position->at[axis], 0, at->plan->anchor->dims.at[axis] - 1);
    if (inside)
        loop_if(ix->b, inside);
    return inside != NULL;
}

static void store_outputs(const struct winograd_loops *at, struct position position,
                          struct loop_value *const *values)
{
    const struct winograd_plan *plan = at->plan;
    struct patch_axes axes = plan->transformed;
    struct winograd_axis outer = plan->axes[axes.outer], inner = plan->axes[axes.inner];
    for (int64_t i = 0; i < min64(outer.outputs, plan->anchor->dims.at[axes.outer]); i++) {
        bool row_is_optional = enter_output(at, axes.outer, (int)i, &position);
        for (int j = 0; j < min64(inner.outputs, plan->anchor->dims.at[axes.inner]); j++) {
            bool is_optional = enter_output(at, axes.inner, j, &position);
            struct loop_value *sums = values[i * inner.points + j];
            if (plan->unit)
                sums = winograd_without_gain(at->e->b, sums,
                                             winograd_gain(outer) * winograd_gain(inner));
            emit_epilogue(at->e, plan->anchor, &position, sums);
            if (is_optional)
                loop_end(at->e->b);
        }
        if (row_is_optional)
            loop_end(at->e->b);
    }
}

/* Along the outer axis, in place. */
static void transform_product_column(struct emitter *e, const struct index *channels,
                                     const void *context)
{
    const struct winograd_loops *at = context;
    struct winograd_axis outer = at->plan->axes[at->plan->transformed.outer];
    int64_t stride = at->plan->axes[at->plan->transformed.inner].points;
    const struct index *offsets[MOST_POINTS] = {0};
    struct loop_value *values[MOST_POINTS] = {0};
    for (int i = 0; i < outer.points; i++) {
        offsets[i] =
            plane_offset(e->ix, &at->products, index_affine(e->ix, at->point, 1, i * stride),
                         at->slot, channels);
        values[i] = access_load(e->ix, at->products.memory, at->products.type, offsets[i]);
    }
    winograd_transform_products(e->b, outer, values);
    for (int i = 0; i < outer.outputs; i++)
        access_store(e->ix, at->products.memory, offsets[i], values[i]);
}

static struct loop_value *load_product(const struct winograd_loops *at, int64_t point,
                                       const struct index *channels)
{
    struct indexer *ix = at->e->ix;
    return access_load(
        ix, at->products.memory, at->products.type,
        plane_offset(ix, &at->products, index_constant(ix, point), at->slot, channels));
}

static void transform_product_channels(struct emitter *e, const struct index *channels,
                                       const void *context)
{
    const struct winograd_loops *at = context;
    const struct winograd_plan *plan = at->plan;
    struct patch_axes axes = plan->transformed;
    struct winograd_axis outer = plan->axes[axes.outer], inner = plan->axes[axes.inner];
    struct loop_value *values[MOST_PATCH_POINTS] = {0};
    for (int j = 0; j < inner.points && !goes_line_by_line(at); j++) {
        for (int point = j; point < plan->packing.runs; point += inner.points)
            values[point] = load_product(at, point, channels);
        transform_line(e->b, winograd_transform_products, outer, values + j, inner.points);
    }

    struct position patch = at->patch;
    patch.at[patch.rank++] =
        index_scale_add(e->ix, at->panel, packing_panel_columns(&plan->packing), channels);
    struct patch_sizes sizes = {0};
    for (int64_t i = 0; i < outer.outputs; i++) {
        for (int j = 0; j < inner.points && goes_line_by_line(at); j++)
            values[i * inner.points + j] = load_product(at, i * inner.points + j, channels);
        transform_line(e->b, winograd_transform_products, inner, values + i * inner.points, 1);
        if (!plan->unit)
            measure_outputs(e, plan, &patch, (int)i, values + i * inner.points, &sizes);
    }
    if (plan->unit) { /* integers are exact */
        store_outputs(at, patch, values);
        return;
    }
    loop_if(e->b, patch_is_accurate(e, plan, sizes));
    store_outputs(at, patch, values);
    loop_else(e->b);
    compute_patch_directly(e, plan, &patch);
    loop_end(e->b);
}

static void compute_panel(struct winograd_loops at, const struct index *panel, int64_t columns)
{
    struct indexer *ix = at.e->ix;
    const struct winograd_plan *plan = at.plan;
    at.panel = panel;
    at.vectors = (int)ceil_div(columns, vector_columns(plan));
    multiply(at);

    struct index_loop slots = slot_loop_begin(&at, false);
    if (goes_line_by_line(&at)) {
        struct index_loop lines = index_loop_begin(ix, plan->axes[plan->transformed.inner].points);
        at.point = lines.counter;
        emit_vector_loop(at.e, columns, vector_columns(plan), transform_product_column, &at);
        index_loop_end(ix, lines);
    }
    emit_vector_loop(at.e, columns, vector_columns(plan), transform_product_channels, &at);
    index_loop_end(ix, slots);
}

void generate_winograd(struct emitter *e, const struct winograd_plan *plan)
{
    int64_t width = packing_panel_columns(&plan->packing), columns = plan->packing.columns;
    struct winograd_loops at = {.e = e, .plan = plan, .strips = winograd_strips(e, plan)};
    at.weights = emitter_data(e, winograd_weights(e, plan, at.strips ? at.strips : &plan->packing));
    at.inputs = planes_new(e, plan, plan->type, plan->packing.span);
    at.products = planes_new(e, plan, plan->anchor->type, width);

    at.patches = extents_of(e, plan->anchor, plan->axis_count);
    at.patches.bounds = plan->patches;
    for (int axis = 0; axis < plan->axis_count; axis++)
        at.patches.at[axis] = index_steps(e->ix, at.patches.at[axis], plan->axes[axis].outputs,
                                          plan->patches.at[axis]);
    at.patch_count = extents_product(e->ix, &at.patches);
    const struct index *needed_tiles = index_steps(e->ix, at.patch_count, plan->rows, INT64_MAX);

    /* Threads that split the panels each transform all the inputs, but read few weights. */
    int64_t tiles = expected_rounds(needed_tiles->high, needed_tiles->term_count > 0);
    bool splits_panels =
        tiles * plan->rows < columns / COLUMNS_PER_PATCH ||
        thread_balance(e, columns / width) > thread_balance(e, tiles) + panel_split_margin;
    struct index_blocks blocks = index_blocks_begin(
        e->ix, thread_part(e, needed_tiles, !splits_panels), plan->block_patches / plan->rows);
    at.first_patch = index_affine(e->ix, blocks.range.begin, plan->rows, 0);
    at.tiles = index_scale_add(e->ix, blocks.range.begin, -1, blocks.range.end);
    transform_inputs(at);
    if (columns >= width) {
        struct index_loop panels = thread_loop_begin(e, columns / width, splits_panels);
        compute_panel(at, panels.counter, width);
        index_loop_end(e->ix, panels);
    }
    if (columns % width != 0) {
        struct index_loop once = thread_loop_begin(e, 1, splits_panels);
        compute_panel(at, index_constant(e->ix, columns / width), columns % width);
        index_loop_end(e->ix, once);
    }
    index_loop_end(e->ix, blocks.loop);
}
