#include "lower/products/winograd_guard.h"

#include "lower/emit/arithmetic.h"
#include "lower/emit/extent.h"
#include "lower/emit/math.h"
#include "lower/products/microkernel.h"
#include "lower/products/tiling.h"

#include <math.h>

/* The share of ordinary patches that may be computed twice by chance. */
static const double false_alarms = 1.0 / 512;
/* Quiet and loud positions do lie side by side in real data, so the test is never keener than this.
 */
static const double highest_threshold = 1.0 / 128, most_low_channels = 0.15;

/* The bits that each channel adds to a patch's verdict. */
enum { IS_NONZERO = 1, IS_EVEN = 2, IS_NOT_FINITE = 4 };

/* Not a select, which would become a branch. */
struct loop_value *emit_zero_unless(struct emitter *e, struct loop_value *condition,
                                    struct loop_value *x)
{
    struct loop_builder *b = e->b;
    if (!condition)
        return x;
    struct loop_value *mask = loop_unary(b, LOOP_NEG, loop_convert(b, condition, DTYPE_S32));
    return loop_bitcast(b, loop_binary(b, LOOP_AND, math_bits(b, x), mask), DTYPE_F32);
}

static const struct index *first_output(struct emitter *e, const struct winograd_plan *plan,
                                        const struct position *patch, int axis)
{
    return index_affine(e->ix, patch->at[axis], plan->axes[axis].outputs, 0);
}

/* A result past the extent of its axis reads mostly padding, so it is small, and nothing keeps it.
 */
static struct loop_value *ignore_past_end(struct emitter *e, const struct winograd_plan *plan,
                                          const struct position *patch, int axis, int output,
                                          struct loop_value *size)
{
    int64_t length = plan->anchor->dims.at[axis];
    bool stops_early = is_limited(e, plan->anchor, axis);
    if (output <= (stops_early ? 0 : (length - 1) % plan->axes[axis].outputs))
        return size;
    const struct index *at = index_affine(e->ix, first_output(e, plan, patch, axis), 1, output);
    struct loop_value *past_end =
        stops_early
            ? index_is_less(e->ix, extent_of(e, plan->anchor, axis), index_affine(e->ix, at, 1, 1))
            : index_within(e->ix, at, length, at->high);
    struct loop_value *infinity = loop_float(e->b, (struct loop_type){DTYPE_F32, 1}, INFINITY);
    return loop_binary(e->b, LOOP_ADD, size, emit_zero_unless(e, past_end, infinity));
}

static struct loop_value *lesser(struct loop_builder *b, struct loop_value *x, struct loop_value *y)
{
    return x ? loop_select(b, loop_binary(b, LOOP_LT, x, y), x, y) : y;
}

static struct loop_value *plus(struct loop_builder *b, struct loop_value *x, struct loop_value *y)
{
    return x ? loop_binary(b, LOOP_ADD, x, y) : y;
}

void measure_outputs(struct emitter *e, const struct winograd_plan *plan,
                     const struct position *patch, int row, struct loop_value *const *values,
                     struct patch_sizes *sizes)
{
    struct patch_axes axes = plan->transformed;
    struct loop_value *least = NULL, *total = NULL;
    for (int column = 0; column < plan->axes[axes.inner].outputs; column++) {
        struct loop_value *size = loop_unary(e->b, LOOP_ABS, values[column]);
        total = plus(e->b, total, size);
        least = lesser(e->b, least, ignore_past_end(e, plan, patch, axes.inner, column, size));
    }
    sizes->total = plus(e->b, sizes->total, total);
    sizes->least =
        lesser(e->b, sizes->least, ignore_past_end(e, plan, patch, axes.outer, row, least));
}

/* One channel's least result is often small by chance, so a patch is suspect only where every
 * channel's is. Of n normal numbers, the least is under t times their total with a chance of about
 * t * n * n / 1.5. */
static double threshold(const struct winograd_plan *plan, int channels)
{
    double count =
        plan->axes[plan->transformed.outer].outputs * plan->axes[plan->transformed.inner].outputs;
    /* A little above that 1.5, since the result is rounded down. */
    const double chance_divisor = 1.75;
    double chance = fmin(pow(false_alarms, 1.0 / channels), most_low_channels);
    /* A power of two, so that the object does not depend on the last bit of the host's pow. */
    return ldexp(1, ilogb(fmin(chance * chance_divisor / (count * count), highest_threshold)));
}

static struct loop_value *bits_where(struct loop_builder *b, struct loop_value *condition,
                                     int if_true, int if_false)
{
    struct loop_type type = {DTYPE_S32, condition->type.lanes};
    return loop_select(b, condition, loop_int(b, type, if_true), loop_int(b, type, if_false));
}

struct loop_value *patch_is_accurate(struct emitter *e, const struct winograd_plan *plan,
                                     struct patch_sizes sizes)
{
    struct loop_builder *b = e->b;
    struct loop_value *limit =
        loop_with_float(b, LOOP_MUL, sizes.total, threshold(plan, sizes.total->type.lanes));
    struct loop_value *bits =
        bits_where(b, loop_binary(b, LOOP_LT, limit, sizes.least), IS_EVEN, 0);
    bits = loop_binary(b, LOOP_OR, bits,
                       bits_where(b, loop_with_float(b, LOOP_EQ, sizes.total, 0), 0, IS_NONZERO));
    bits = loop_binary(
        b, LOOP_OR, bits,
        bits_where(b, loop_with_float(b, LOOP_LT, sizes.total, INFINITY), 0, IS_NOT_FINITE));
    bits = math_or_of_lanes(b, bits);
    struct loop_value *is_all_zero = loop_with_int(b, LOOP_EQ, bits, 0);
    return loop_binary(b, LOOP_OR, is_all_zero,
                       loop_with_int(b, LOOP_EQ, bits, IS_NONZERO | IS_EVEN));
}

/* One row of a patch at one tap of the filter. */
struct direct_row {
    struct emitter *e;
    const struct winograd_plan *plan;
    struct position source, weight; /* the source is that of the row's first result */
};

static struct loop_value *load_input(const struct factors *factors, int column,
                                     const struct index *channel)
{
    const struct direct_row *row = factors->context;
    const struct hlo_node *x = row->plan->anchor->operands[0];
    struct indexer *ix = row->e->ix;
    struct position source = row->source;
    int inner = row->plan->transformed.inner, last = source.rank - 1;
    source.at[inner] = index_affine(ix, source.at[inner], 1, column);
    struct loop_value *inside = NULL;
    for (int axis = 0; axis < last; axis++) {
        inside = emit_both(row->e->b, inside,
                           index_within(ix, source.at[axis], 0, x->dims.at[axis] - 1));
        source.at[axis] = index_clamp(ix, source.at[axis], 0, x->dims.at[axis] - 1);
    }
    source.at[last] = channel;
    return emit_zero_unless(row->e, inside,
                            emit_factor(row->e, row->plan->anchor, 0, emit_at(row->e, x, &source)));
}

static struct loop_value *load_weights(const struct factors *factors, int vector,
                                       const struct index *channel)
{
    (void)vector;
    const struct direct_row *row = factors->context;
    struct position weight = row->weight;
    weight.at[weight.rank - 2] = channel;
    const struct hlo_node *anchor = row->plan->anchor;
    return emit_factor(row->e, anchor, 1, emit_at(row->e, anchor->operands[1], &weight));
}

static struct tile_sums sum_row(struct emitter *e, const struct winograd_plan *plan,
                                const struct position *first)
{
    const struct hlo_node *filter = plan->anchor->operands[1];
    int last = first->rank - 1;
    struct dims window = dims_slice(filter->dims, 0, last - 1);
    struct tile_shape shape = {
        plan->axes[plan->transformed.inner].outputs, 1, position_lanes(first), 1, DTYPE_F32, NULL};
    struct microkernel tile =
        microkernel_begin(e, shape, dims_product(window) * plan->packing.span);

    struct index_loop taps = index_loop_begin(e->ix, dims_product(window));
    struct direct_row row = {e, plan, *first, position_unflatten(e->ix, taps.counter, window)};
    for (int axis = 1; axis < last; axis++)
        row.source.at[axis] = tap_source(e->ix, hlo_window_axis(plan->anchor, axis),
                                         first->at[axis], row.weight.at[axis - 1]);
    row.weight.rank = first->rank;
    row.weight.at[last] = first->at[last];
    struct factors factors = {.left = load_input,
                              .right = load_weights,
                              .context = &row,
                              .rows = UINT32_MAX,
                              .most_unroll = 1};
    microkernel_run(&tile, &factors, 0, plan->packing.span);
    index_loop_end(e->ix, taps);
    return microkernel_end(&tile);
}

static struct index_loop output_loop_begin(struct emitter *e, const struct winograd_plan *plan,
                                           int axis, struct position *position)
{
    const struct index *begin = position->at[axis];
    const struct index *end = index_affine(e->ix, begin, 1, plan->axes[axis].outputs);
    struct index_loop loop =
        index_loop_between(e->ix, begin, index_clamp(e->ix, end, 0, plan->anchor->dims.at[axis]));
    position->at[axis] = loop.counter;
    return loop;
}

void compute_patch_directly(struct emitter *e, const struct winograd_plan *plan,
                            const struct position *patch)
{
    struct indexer *ix = e->ix;
    struct patch_axes axes = plan->transformed;
    struct position position = *patch;
    for (int axis = 0; axis < plan->axis_count; axis++)
        position.at[axis] = first_output(e, plan, patch, axis);
    struct index_loop rows = output_loop_begin(e, plan, axes.outer, &position);
    struct tile_sums sums = sum_row(e, plan, &position);

    /* The sums pass through memory, so that one copy of the epilogue serves them all. */
    struct loop_type type = sums.vectors[0]->type;
    int64_t bytes = type.lanes * (int64_t)sizeof(float), count = plan->axes[axes.inner].outputs;
    struct loop_value *memory = emitter_scratch(e, count * bytes);
    for (int64_t i = 0; i < count; i++)
        loop_store(e->b, sums.vectors[i], memory, i * bytes);
    const struct index *first = position.at[axes.inner];
    struct index_loop columns = output_loop_begin(e, plan, axes.inner, &position);
    const struct index *place = index_scale_add(ix, first, -1, columns.counter);
    memory = loop_offset(e->b, memory, index_value(ix, index_affine(ix, place, bytes, 0)));
    emit_epilogue(e, plan->anchor, &position, loop_load(e->b, type, memory, 0));
    index_loop_end(ix, columns);
    index_loop_end(ix, rows);
}
