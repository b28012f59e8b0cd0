#include "quantize/softmax.h"

#include "hlo/builder.h"
#include "quantize/requantize.h"

#include <math.h>

enum {
    FRACTION_BITS = 6, /* of a logit, in doublings */
    POWER_BITS = 15,   /* of the greatest power */
    SHARE_BITS = 30,
    MOST_CLASSES = 1 << 15, /* the sum of more could overflow */
};

static struct hlo_node *unreshaped(struct hlo_node *node)
{
    while (node->op == HLO_RESHAPE)
        node = node->operands[0];
    return node;
}

/* The reduction of x that `spread` repeats along the reduced axes, after inverting it if asked. */
static const struct hlo_node *spread_reduction(struct hlo_node *spread, bool is_inverted,
                                               enum hlo_op combiner, const struct hlo_node *x)
{
    if (spread->op != HLO_BROADCAST)
        return NULL;
    struct hlo_node *reduce = unreshaped(spread->operands[0]);
    if (is_inverted && (reduce->op != HLO_DIV || !is_uniform(reduce->operands[0], 1)))
        return NULL;
    reduce = is_inverted ? unreshaped(reduce->operands[1]) : reduce;
    if (reduce->op != HLO_REDUCE || reduce->attrs->combiner != combiner || reduce->operands[0] != x)
        return NULL;
    struct dims kept = dims_complement(reduce->attrs->axes, hlo_rank(x));
    return dims_equal(long_axes(kept, x->dims), long_axes(spread->attrs->axes, x->dims)) ? reduce
                                                                                         : NULL;
}

const struct hlo_node *softmax_maximum(struct hlo_node *node)
{
    if ((node->op != HLO_MUL && node->op != HLO_DIV) || node->type != DTYPE_F32)
        return NULL;
    const struct hlo_node *powers = node->operands[0];
    if (powers->op != HLO_EXP || powers->operands[0]->op != HLO_SUB)
        return NULL;
    struct hlo_node *const *difference = powers->operands[0]->operands;
    const struct hlo_node *sum =
        spread_reduction(node->operands[1], node->op == HLO_MUL, HLO_ADD, powers);
    const struct hlo_node *most = spread_reduction(difference[1], false, HLO_MAX, difference[0]);
    return sum && most && dims_equal(sum->attrs->axes, most->attrs->axes) &&
                   hlo_count(node) / hlo_count(sum) <= MOST_CLASSES
               ? most
               : NULL;
}

static struct hlo_node *spread_back(struct hlo_node *reduced, struct dims dims, struct dims axes)
{
    return hlo_broadcast(reduced->graph, reduced, dims, dims_complement(axes, dims.count));
}

/* 2^-x: a table gives the fraction's power, and a shift the rest. */
static struct hlo_node *power_of_half(struct hlo_node *x)
{
    struct hlo_graph *graph = x->graph;
    struct literal *table = literal_new(graph->module->arena, DTYPE_U16, DIMS(1 << FRACTION_BITS));
    for (int64_t i = 0; i < table->count; i++)
        literal_set_float(table, i, round(exp2(POWER_BITS - (double)i / (double)table->count)));
    struct hlo_node *fraction = hlo_with(graph, HLO_AND, x, (double)table->count - 1);
    struct hlo_node *power = hlo_gather(graph, hlo_constant(graph, table), NODES(fraction), 0, 0);
    struct hlo_node *whole =
        hlo_with(graph, HLO_MIN, hlo_with(graph, HLO_SHR, x, FRACTION_BITS), POWER_BITS + 1);
    return hlo_binary(graph, HLO_SHR, hlo_convert(graph, power, DTYPE_S32), whole);
}

struct affine integer_softmax(const struct affine *logits, struct dims axes)
{
    struct hlo_graph *graph = logits->graph;
    struct hlo_node *x = affine_in_units(logits, log(2) / (1 << FRACTION_BITS));
    struct hlo_node *most = spread_back(hlo_reduce(graph, HLO_MAX, x, axes), x->dims, axes);
    struct hlo_node *powers = power_of_half(hlo_sub(graph, most, x));
    struct hlo_node *inverse =
        hlo_from(graph, HLO_DIV, 1 << SHARE_BITS, hlo_reduce(graph, HLO_ADD, powers, axes));
    struct hlo_node *shares = hlo_mul(graph, powers, spread_back(inverse, x->dims, axes));
    return affine_of_integers(shares, 0, 1 << SHARE_BITS, ldexp(1, -SHARE_BITS));
}
