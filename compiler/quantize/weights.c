#include "quantize/weights.h"

#include "hlo/builder.h"
#include "support/integer.h"
#include "target/dot_units.h"

#include <math.h>
#include <stdlib.h>

static int64_t columns_of(const struct literal *weights)
{
    return weights->dims.at[weights->dims.count - 1];
}

/* The share of a step by which rounding to float may have moved a trained weight. */
static const float step_tolerance = 0x1p-10F;

double trained_step(const struct literal *weights)
{
    const float *values = weights->data;
    float least = INFINITY;
    for (int64_t i = 0; i < weights->count; i++)
        least = values[i] != 0 && fabsf(values[i]) < least ? fabsf(values[i]) : least;
    for (int64_t i = 0; i < weights->count; i++)
        if (fabsf(values[i]) > 2 * (HIGHEST_WEIGHT + 1) * least ||
            fabsf(remainderf(values[i], least)) > least * step_tolerance)
            return 0;
    return isfinite(least) ? least : 0;
}

double *finest_steps(struct arena *arena, const struct literal *weights)
{
    int64_t columns = columns_of(weights);
    double *steps = ARENA_ARRAY(arena, double, columns);
    for (const float *row = weights->data, *end = row + weights->count; row < end; row += columns)
        for (int64_t c = 0; c < columns; c++)
            steps[c] = fabsf(row[c]) > steps[c] ? fabsf(row[c]) : steps[c];
    double trained = trained_step(weights);
    for (int64_t c = 0; c < columns; c++)
        steps[c] = fmax(steps[c] / HIGHEST_WEIGHT, trained);
    return steps;
}

double *finest_steps_for_pairs(struct arena *arena, const struct literal *weights)
{
    const double most_before_rounding = MOST_PAIR_WEIGHT - 1; /* each may gain a half */
    double *steps = finest_steps(arena, weights);
    if (trained_step(weights) > 0)
        return steps;
    int64_t columns = columns_of(weights);
    const float *values = weights->data;
    for (int64_t row = 0; row + columns < weights->count; row += 2 * columns)
        for (int64_t c = 0; c < columns; c++) {
            double pair = (double)values[row + c] + values[row + columns + c];
            steps[c] = fmax(steps[c], fabs(pair) / most_before_rounding);
        }
    return steps;
}

struct literal *rounded_weights(struct arena *arena, const struct literal *weights,
                                const double *steps)
{
    struct literal *rounded = literal_new(arena, DTYPE_S8, weights->dims);
    const float *from = weights->data;
    int8_t *to = rounded->data;
    int64_t columns = columns_of(weights);
    for (int64_t row = 0; row < weights->count; row += columns)
        for (int64_t c = 0; c < columns; c++) {
            double code = steps[c] == 0 ? 0 : nearbyint(from[row + c] / steps[c]);
            to[row + c] =
                (int8_t)(fabs(code) > HIGHEST_WEIGHT ? copysign(HIGHEST_WEIGHT, code) : code);
        }
    return rounded;
}

struct rounding finest_rounding(struct arena *arena, const struct literal *weights)
{
    double *steps = finest_steps(arena, weights);
    for (int64_t c = 0; c < columns_of(weights); c++)
        steps[c] = (float)steps[c];
    return (struct rounding){rounded_weights(arena, weights, steps), steps};
}

struct rounding shared_rounding(struct arena *arena, struct map *known,
                                const struct literal *weights)
{
    void **slot = map_slot(arena, known, (const void *)&weights, sizeof(const struct literal *));
    if (!*slot) {
        struct rounding rounding = finest_rounding(arena, weights);
        *slot = arena_copy(arena, &rounding, sizeof rounding);
    }
    return *(const struct rounding *)*slot;
}

double *sums_of_constant(struct arena *arena, const struct literal *rounded, int input)
{
    int64_t columns = columns_of(rounded);
    double *sums = ARENA_ARRAY(arena, double, columns);
    for (const int8_t *row = rounded->data, *end = row + rounded->count; row < end; row += columns)
        for (int64_t c = 0; c < columns; c++)
            sums[c] += input * row[c];
    return sums;
}

int64_t largest_total_weight(struct arena *arena, const struct literal *rounded)
{
    int64_t columns = columns_of(rounded), *totals = ARENA_ARRAY(arena, int64_t, columns);
    for (const int8_t *row = rounded->data, *end = row + rounded->count; row < end; row += columns)
        for (int64_t c = 0; c < columns; c++)
            totals[c] += abs(row[c]);
    int64_t largest = 0;
    for (int64_t c = 0; c < columns; c++)
        largest = max64(largest, totals[c]);
    return largest;
}

struct hlo_node *channel_constant(struct hlo_graph *graph, enum dtype type, struct dims dims,
                                  const double *numbers)
{
    struct literal *literal = literal_new(graph->module->arena, type,
                                          dims.count ? DIMS(dims.at[dims.count - 1]) : NO_DIMS);
    for (int64_t c = 0; c < literal->count; c++)
        literal_set_float(literal, c, numbers[c]);
    if (literal_is_uniform(literal))
        return hlo_filled(graph, type, dims, numbers[0]);
    return hlo_broadcast_to(graph, hlo_constant(graph, literal), dims);
}

struct hlo_node *product_like(const struct hlo_node *model, enum dtype type, struct hlo_node *input,
                              const struct literal *weights, int padding_value)
{
    struct hlo_graph *graph = model->graph;
    if (model->op == HLO_DOT)
        return hlo_dot_as(graph, type, input, hlo_constant(graph, weights));
    struct hlo_attrs window = *model->attrs;
    window.padding_value = padding_value;
    return hlo_convolution_as(graph, type, input, hlo_constant(graph, weights), &window);
}
