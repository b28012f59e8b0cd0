#include "quantize/requantize.h"

#include "hlo/builder.h"
#include "quantize/long_terms.h"
#include "quantize/tap_balance.h"
#include "quantize/weights.h"

#include <assert.h>
#include <math.h>

enum {
    HEADROOM = 2 * (GRID_STEPS + 1), /* in units: for any zero point, stored either way */
    LEAST_COMMON_SHIFT = 14, /* with less, a large channel costs the others their precision */
};

/* The rest of an s32 is for the rounding of multipliers and of the smallest weights. */
static const double most_sum = 0x1.8p30, most_units = 0x1p29;
static const double least_unit = 1e-30;

/* A multiplier that is whole but for rounding error must not be rounded up to the next. */
static const double multiplier_slack = 0x1p-10;

/* For each channel: what 1 in the result stands for, what is added in those units, and the shift.
 */
struct scaling {
    double *units, *offsets, *shifts;
    enum dtype multiplier_type; /* of a product's */
};

static double *per_channel(const struct affine *x)
{
    return ARENA_ARRAY(x->graph->module->arena, double, x->channels);
}

static struct scaling scaling_new(const struct affine *x)
{
    return (struct scaling){per_channel(x), per_channel(x), per_channel(x), DTYPE_S32};
}

/* No input takes the terms' sum further from zero. */
static double terms_reach(const struct affine *x, int64_t c)
{
    double reach = 0;
    for (const struct term *term = x->terms; term < x->terms + x->term_count; term++)
        reach += fabs(term->factors[c]) *
                 (term->product ? term->product->reach[c] : (double)term->reach);
    return reach;
}

/* What 1 in the term adds to the expression, with a product's weights on their finest steps. */
static double term_unit(const struct term *term, int64_t c)
{
    const struct product *product = term->product;
    return term->factors[c] * (product ? product->input.grid.scale * product->finest_steps[c] : 1);
}

static void choose_shifts(const struct affine *x, const struct scaling *scaling)
{
    double least = INFINITY;
    for (int64_t c = 0; c < x->channels; c++) {
        double unit = scaling->units[c];
        double room = most_sum / (terms_reach(x, c) / unit + fabs(scaling->offsets[c]) + HEADROOM);
        for (int i = 0; i < x->term_count; i++)
            if (x->terms[i].product)
                room = fmin(room, (INT16_MAX - 1) * unit / fabs(term_unit(&x->terms[i], c)));
        scaling->shifts[c] = fmax(ilogb(room), 0);
        least = fmin(least, scaling->shifts[c]);
    }
    for (int64_t c = 0; c < x->channels && least >= LEAST_COMMON_SHIFT; c++)
        scaling->shifts[c] = least;
}

static struct hlo_node *multiplied(struct hlo_node *x, const double *multipliers, enum dtype stored)
{
    struct hlo_graph *graph = x->graph;
    struct hlo_node *factor = channel_constant(graph, DTYPE_S32, x->dims, multipliers);
    if (is_uniform(factor, 1))
        return x;
    if (!uniform_source(factor) && magnitudes_of(factor).most <= INT16_MAX)
        factor =
            hlo_convert(graph, channel_constant(graph, stored, x->dims, multipliers), DTYPE_S32);
    return hlo_mul(graph, x, factor);
}

/* A bias wraps around as the sums do. */
static void add_to_bias(uint32_t *bias, double whole, double multiplier)
{
    *bias += (uint32_t)(int64_t)whole * (uint32_t)(int64_t)multiplier;
}

static struct hlo_node *product_term(const struct affine *x, const struct term *term,
                                     const struct scaling *scaling, uint32_t *biases)
{
    const struct product *product = term->product;
    double *multipliers = per_channel(x), *steps = per_channel(x);
    for (int64_t c = 0; c < x->channels; c++) {
        double ideal = ldexp(term_unit(term, c) / scaling->units[c], (int)scaling->shifts[c]);
        multipliers[c] = fmax(ceil(fabs(ideal) - multiplier_slack), 1);
        steps[c] = ideal == 0 ? 0 : product->finest_steps[c] * multipliers[c] / ideal;
    }
    struct product_sums sums = product_sums(
        product, balanced_weights(x->graph->module->arena, product->weights, steps), steps);
    for (int64_t c = 0; c < x->channels; c++) {
        double drift = sums.drift[c] * term->factors[c] / scaling->units[c];
        add_to_bias(&biases[c], round(ldexp(drift, (int)scaling->shifts[c])), 1);
        add_to_bias(&biases[c], -sums.zeros[c], multipliers[c]);
    }
    return multiplied(sums.sums, multipliers, scaling->multiplier_type);
}

static struct hlo_node *plain_term(const struct affine *x, const struct term *term,
                                   const struct scaling *scaling, uint32_t *biases)
{
    double *multipliers = per_channel(x);
    for (int64_t c = 0; c < x->channels; c++) {
        multipliers[c] =
            round(ldexp(term->factors[c] / scaling->units[c], (int)scaling->shifts[c]));
        add_to_bias(&biases[c], -(double)term->zero, multipliers[c]);
    }
    return multiplied(hlo_convert(x->graph, term->integers, DTYPE_S32), multipliers, DTYPE_S32);
}

static struct hlo_node *long_term(const struct affine *x, const struct term *term,
                                  const struct scaling *scaling)
{
    double *multipliers = per_channel(x);
    for (int64_t c = 0; c < x->channels; c++)
        multipliers[c] = round(
            ldexp(term->factors[c] / scaling->units[c], (int)scaling->shifts[c] + HIGH_HALF_SHIFT));
    return hlo_binary(x->graph, HLO_MUL_HIGH, term->integers,
                      channel_constant(x->graph, DTYPE_S32, x->dims, multipliers));
}

static struct hlo_node *apply_unless_zero(struct hlo_node *x, enum hlo_op op, const double *numbers)
{
    struct hlo_node *constant = channel_constant(x->graph, DTYPE_S32, x->dims, numbers);
    return is_uniform(constant, 0) ? x : hlo_binary(x->graph, op, x, constant);
}

/* The expression in units, unclamped, plus `zero`. */
static struct hlo_node *scaled_sum(const struct affine *x, const struct scaling *scaling, int zero)
{
    uint32_t *biases = ARENA_ARRAY(x->graph->module->arena, uint32_t, x->channels);
    struct hlo_node *sum = NULL;
    for (const struct term *term = x->terms; term < x->terms + x->term_count; term++) {
        struct hlo_node *next =
            term->is_long ? long_term(x, term, scaling)
                          : (term->product ? product_term : plain_term)(x, term, scaling, biases);
        sum = sum ? hlo_add(x->graph, sum, next) : next;
    }
    assert(sum);
    double *signed_biases = per_channel(x);
    for (int64_t c = 0; c < x->channels; c++) {
        double one = ldexp(1, (int)scaling->shifts[c]);
        add_to_bias(&biases[c], round(scaling->offsets[c] * one) + floor(one / 2), 1);
        add_to_bias(&biases[c], zero, one);
        signed_biases[c] = biases[c] > INT32_MAX ? biases[c] - 0x1p32 : biases[c];
    }
    return apply_unless_zero(apply_unless_zero(sum, HLO_ADD, signed_biases), HLO_SHR,
                             scaling->shifts);
}

/* Limits that are infinite are left out. */
static struct hlo_node *clamped(struct hlo_node *x, double least, double most)
{
    x = isfinite(least) ? hlo_with(x->graph, HLO_MAX, x, least) : x;
    return isfinite(most) ? hlo_with(x->graph, HLO_MIN, x, most) : x;
}

static struct hlo_node *short_codes(const struct affine *x, struct quant_params grid, int zero,
                                    bool saves_flash)
{
    struct scaling scaling = scaling_new(x);
    scaling.multiplier_type = saves_flash ? DTYPE_S16 : DTYPE_S32;
    for (int64_t c = 0; c < x->channels; c++) {
        /* A channel that saturates still does so with a lesser offset, or on a coarser unit. */
        double reach = terms_reach(x, c), limit = reach + HEADROOM * (double)grid.scale;
        scaling.units[c] = fmax(grid.scale, reach / most_units);
        scaling.offsets[c] = fmin(fmax(x->offsets[c], -limit), limit) / scaling.units[c];
    }
    choose_shifts(x, &scaling);
    return scaled_sum(x, &scaling, zero);
}

/* The expression in that unit, plus `zero`. A channel whose worst input would be too many units is
 * computed in a coarser one, and is then shifted left, saturating far beyond any grid. */
static struct hlo_node *long_sum(const struct affine *x, double unit, int zero)
{
    struct scaling scaling = scaling_new(x);
    double *lefts = per_channel(x), *lows = per_channel(x), *highs = per_channel(x);
    bool has_lefts = false;
    for (int64_t c = 0; c < x->channels; c++) {
        double reach = terms_reach(x, c), room = most_units * unit, limit = reach + room / 2;
        int left = reach > room ? ilogb(reach / room) + 1 : 0;
        scaling.units[c] = ldexp(unit, left);
        scaling.offsets[c] = fmin(fmax(x->offsets[c], -limit), limit) / scaling.units[c];
        lefts[c] = fmin(left, ilogb(most_units));
        highs[c] = ldexp(most_units, -(int)lefts[c]);
        lows[c] = -highs[c];
        has_lefts |= left > 0;
    }
    choose_shifts(x, &scaling);
    if (!has_lefts)
        return scaled_sum(x, &scaling, zero);
    struct hlo_node *sum = apply_unless_zero(scaled_sum(x, &scaling, 0), HLO_MAX, lows);
    sum = apply_unless_zero(apply_unless_zero(sum, HLO_MIN, highs), HLO_SHL, lefts);
    return zero ? hlo_with(x->graph, HLO_ADD, sum, zero) : sum;
}

static struct affine in_one_length(const struct affine *x, bool wants_long)
{
    return wants_long || has_long_term(x) ? with_long_terms(x) : *x;
}

struct quantized_tensor requantize(const struct affine *expression, struct quant_params grid,
                                   enum dtype type, bool saves_flash)
{
    const struct affine uniform = in_one_length(expression, grid.is_wide), *x = &uniform;
    type = stored_type(grid, type);
    int excess = stored_excess(type), zero = grid.zero_point + excess;
    struct hlo_node *codes = clamped(has_long_term(x) ? long_sum(x, grid.scale, zero)
                                                      : short_codes(x, grid, zero, saves_flash),
                                     quantize_number(grid, x->clamp.least) + excess,
                                     quantize_number(grid, x->clamp.most) + excess);
    return (struct quantized_tensor){hlo_convert(x->graph, codes, type), grid};
}

static double coarsest_unit(const struct affine *x, int64_t c)
{
    return fmax((terms_reach(x, c) + fabs(x->offsets[c])) / most_units, least_unit);
}

struct hlo_node *affine_in_units(const struct affine *expression, double unit)
{
    bool overflows = false;
    for (int64_t c = 0; c < expression->channels && !has_long_term(expression); c++)
        overflows |= coarsest_unit(expression, c) > unit;
    const struct affine uniform = in_one_length(expression, overflows), *x = &uniform;
    struct scaling scaling = scaling_new(x);
    for (int64_t c = 0; c < x->channels; c++) {
        scaling.units[c] = unit;
        scaling.offsets[c] = x->offsets[c] / unit;
    }
    choose_shifts(x, &scaling);
    double least = round(x->clamp.least / unit), most = round(x->clamp.most / unit);
    return clamped(has_long_term(x) ? long_sum(x, unit, 0) : scaled_sum(x, &scaling, 0),
                   least < -most_units ? -INFINITY : fmin(least, most_units),
                   most > most_units ? INFINITY : fmax(most, -most_units));
}

struct hlo_node *affine_as_floats(const struct affine *expression)
{
    const struct affine uniform = in_one_length(expression, false), *x = &uniform;
    struct scaling scaling = scaling_new(x);
    const struct term *lone = x->term_count == 1 ? x->terms : NULL;
    for (int64_t c = 0; c < x->channels; c++) {
        /* A lone term needs no multiplier, if its own unit is fine enough for the offset. */
        bool keeps_unit = lone && (lone->product || x->offsets[c] == 0);
        scaling.units[c] =
            (float)fmax(keeps_unit ? fabs(term_unit(lone, c)) : 0, coarsest_unit(x, c) / 2);
        scaling.offsets[c] = x->offsets[c] / scaling.units[c];
    }
    struct hlo_node *floats = hlo_convert(x->graph, scaled_sum(x, &scaling, 0), DTYPE_F32);
    floats =
        hlo_mul(x->graph, floats, channel_constant(x->graph, DTYPE_F32, x->dims, scaling.units));
    return clamped(floats, x->clamp.least, x->clamp.most);
}
