#include "quantize/weight_only.h"

#include "hlo/builder.h"
#include "hlo/evaluate.h"
#include "quantize/bfloat16.h"
#include "quantize/dynamic.h"
#include "quantize/forms.h"
#include "quantize/weights.h"

#include <float.h>
#include <math.h>

enum {
    LEAST_EMBEDDING_WIDTH = 8,    /* narrower rows are more likely coordinates than weights */
    LEAST_EMBEDDING_COUNT = 1024, /* a smaller table has few bytes to save */
    MOST_HALF_EXPONENT = 14,      /* of the largest weight: above it, rounding could overflow */
    LEAST_HALF_EXPONENT = -8,     /* of the largest weight: below it, too many would be subnormal */
};

struct halves {
    const struct literal *values;
    double factor; /* a power of two */
};

static struct halves as_halves(struct arena *arena, struct map *shared,
                               const struct literal *weights)
{
    void **slot = map_slot(arena, shared, (const void *)&weights, sizeof(const struct literal *));
    if (!*slot) {
        const float *floats = weights->data;
        float most = FLT_MIN;
        for (int64_t i = 0; i < weights->count; i++)
            most = fabsf(floats[i]) > most ? fabsf(floats[i]) : most;
        int exponent = ilogbf(most);
        double factor = exponent > MOST_HALF_EXPONENT || exponent < LEAST_HALF_EXPONENT
                            ? ldexp(1, exponent)
                            : 1;
        struct literal *values = literal_new(arena, DTYPE_F16, weights->dims);
        for (int64_t i = 0; i < weights->count; i++)
            literal_set_float(values, i, floats[i] / factor);
        *slot = arena_copy(arena, &(struct halves){values, factor}, sizeof(struct halves));
    }
    return *(const struct halves *)*slot;
}

static struct hlo_node *scaled(struct hlo_node *x, double factor)
{
    return factor == 1 ? x : hlo_with(x->graph, HLO_MUL, x, factor);
}

static struct hlo_node *narrow_product(const struct hlo_node *node, const struct literal *weights,
                                       const struct quantize_options *options, struct map *shared)
{
    struct hlo_graph *graph = node->graph;
    if (options->mode == QUANTIZE_BF16)
        return bf16_product(node, weights, shared);
    if (options->mode == QUANTIZE_FP16) {
        struct halves halves = as_halves(graph->module->arena, shared, weights);
        return scaled(product_like(node, DTYPE_F32, node->operands[0], halves.values, 0),
                      halves.factor);
    }
    if (options->mode == QUANTIZE_DYNAMIC && suits_dynamic_ranges(node))
        return dynamic_product(node, weights, options->target, shared);
    struct rounding rounding = shared_rounding(graph->module->arena, shared, weights);
    struct hlo_node *sums = product_like(node, DTYPE_F32, node->operands[0], rounding.weights, 0);
    return hlo_mul(graph, sums, channel_constant(graph, DTYPE_F32, node->dims, rounding.steps));
}

static const struct literal *embeddings_of(const struct hlo_node *node)
{
    if (node->op != HLO_GATHER || node->type != DTYPE_F32 || node->is_known ||
        node->operand_count != 2 || node->attrs->axis != 0)
        return NULL;
    struct hlo_node *table = node->operands[0];
    if (hlo_rank(table) != 2 || hlo_dim(table, 1) < LEAST_EMBEDDING_WIDTH ||
        hlo_count(table) < LEAST_EMBEDDING_COUNT)
        return NULL;
    const struct literal *value = hlo_known_value(table);
    return is_finite_literal(value) ? value : NULL;
}

static struct hlo_node *rows_at(const struct literal *table, struct hlo_node *indices)
{
    struct hlo_graph *graph = indices->graph;
    return hlo_convert(graph, hlo_gather(graph, hlo_constant(graph, table), NODES(indices), 0, 0),
                       DTYPE_F32);
}

/* Each row has its own step. */
static struct hlo_node *narrow_embeddings(const struct hlo_node *node, const struct literal *table,
                                          enum quantize_mode mode, struct map *shared)
{
    struct hlo_graph *graph = node->graph;
    struct arena *arena = graph->module->arena;
    struct hlo_node *indices = node->operands[1];
    if (mode == QUANTIZE_BF16)
        return rows_at(bf16_weights(arena, shared, table), indices);
    if (mode == QUANTIZE_FP16) {
        struct halves halves = as_halves(arena, shared, table);
        return scaled(rows_at(halves.values, indices), halves.factor);
    }
    int64_t rows = table->dims.at[0], width = table->dims.at[1];
    struct literal *steps = literal_new(arena, DTYPE_F32, DIMS(rows)),
                   *codes = literal_new(arena, DTYPE_S8, table->dims);
    for (int64_t row = 0; row < rows; row++) {
        const float *from = (const float *)table->data + row * width;
        float most = 0;
        for (int64_t i = 0; i < width; i++)
            most = fabsf(from[i]) > most ? fabsf(from[i]) : most;
        float step = ((float *)steps->data)[row] = fmaxf(most / HIGHEST_WEIGHT, FLT_MIN);
        /* In double, as a product's weights are, so that a tied table has the same codes. */
        for (int64_t i = 0; i < width; i++)
            ((int8_t *)codes->data)[row * width + i] = (int8_t)nearbyint(from[i] / (double)step);
    }
    struct hlo_node *step =
        hlo_broadcast(graph, rows_at(steps, indices), node->dims, dims_range(0, hlo_rank(indices)));
    return hlo_mul(graph, rows_at(codes, indices), step);
}

struct hlo_node *narrowed(struct hlo_node *node, const struct quantize_options *options,
                          struct map *shared)
{
    const struct literal *weights = product_weights(node);
    if (weights)
        return narrow_product(node, weights, options, shared);
    weights = embeddings_of(node);
    return weights ? narrow_embeddings(node, weights, options->mode, shared) : NULL;
}
