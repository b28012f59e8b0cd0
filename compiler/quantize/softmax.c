#include "quantize/softmax.h"

#include "hlo/builder.h"
#include "quantize/requantize.h"

#include <math.h>

enum {
    FRACTION_BITS = 6, /* of a logit, in doublings */
    WIDE_FRACTION_BITS = 8,
    POWER_BITS = 15, /* of the greatest power */
    SHARE_BITS = 30,
};

static struct hlo_node *spread_back(struct hlo_node *reduced, struct dims dims, struct dims axes)
{
    return hlo_broadcast(reduced->graph, reduced, dims, dims_complement(axes, dims.count));
}

/* 2^-x: a table gives the fraction's power, and a shift the rest. */
static struct hlo_node *power_of_half(struct hlo_node *x, int fraction_bits)
{
    struct hlo_graph *graph = x->graph;
    struct literal *table = literal_new(graph->module->arena, DTYPE_U16, DIMS(1 << fraction_bits));
    for (int64_t i = 0; i < table->count; i++)
        literal_set_float(table, i, round(exp2(POWER_BITS - (double)i / (double)table->count)));
    struct hlo_node *fraction = hlo_with(graph, HLO_AND, x, (double)table->count - 1);
    struct hlo_node *power = hlo_gather(graph, hlo_constant(graph, table), NODES(fraction), 0, 0);
    struct hlo_node *whole =
        hlo_with(graph, HLO_MIN, hlo_with(graph, HLO_SHR, x, fraction_bits), POWER_BITS + 1);
    return hlo_binary(graph, HLO_SHR, hlo_convert(graph, power, DTYPE_S32), whole);
}

struct affine integer_softmax(const struct affine *logits, struct dims axes, bool is_wide)
{
    struct hlo_graph *graph = logits->graph;
    int fraction_bits = is_wide ? WIDE_FRACTION_BITS : FRACTION_BITS;
    struct hlo_node *x = affine_in_units(logits, log(2) / (1 << fraction_bits));
    struct hlo_node *most = spread_back(hlo_reduce(graph, HLO_MAX, x, axes), x->dims, axes);
    struct hlo_node *powers = power_of_half(hlo_sub(graph, most, x), fraction_bits);
    struct hlo_node *inverse =
        hlo_from(graph, HLO_DIV, 1 << SHARE_BITS, hlo_reduce(graph, HLO_ADD, powers, axes));
    struct hlo_node *shares = hlo_mul(graph, powers, spread_back(inverse, x->dims, axes));
    return affine_of_integers(shares, 0, 1 << SHARE_BITS, ldexp(1, -SHARE_BITS));
}
