/* A 1x1 convolution mixes channels and an upsampling mixes positions, so either may come first. The
 * convolution has less to do on the small picture. */
#include "hlo/builder.h"
#include "hlo/window.h"
#include "passes/match.h"
#include "passes/passes.h"
#include "passes/simplify/rules.h"

/* With no more results than inputs, so that the upsampling gets no more to do. */
static bool is_narrowing_pointwise(const struct hlo_node *convolution)
{
    const struct hlo_node *x = convolution->operands[0];
    for (int axis = 1; axis < hlo_rank(x) - 1; axis++) {
        struct window_axis window = hlo_window_axis(convolution, axis);
        if (window.taps != 1 || window.stride != 1 || window.input_dilation != 1 ||
            window.low != 0 || window.high != 0)
            return false;
    }
    return x->type == convolution->type && dtype_is(x->type, TYPES_FLOAT) && x->user_count == 1 &&
           hlo_dim(convolution, -1) <= hlo_dim(x, -1);
}

/* Whether it takes more positions than there are, along one axis of a picture of fixed size. */
static bool repeats_positions(const struct hlo_node *node)
{
    if (node->op != HLO_GATHER || node->operand_count != 2)
        return false;
    const struct hlo_node *x = node->operands[0], *indices = node->operands[1];
    return indices->is_known && hlo_rank(indices) == 1 && node->attrs->batch_rank == 0 &&
           node->attrs->axis < hlo_rank(x) - 1 && hlo_count(node) > hlo_count(x) &&
           x->op != HLO_TRIM && x->op != HLO_MASK;
}

/* The same op on another first operand, which may have another shape. */
static struct hlo_node *applied_to(const struct hlo_node *model, struct hlo_node *x)
{
    return hlo_add_node(x->graph, model->op, model->type, NO_DIMS, NODES(x, model->operands[1]),
                        model->attrs);
}

/* convolution(gather(x)) => gather(convolution(x)) */
static struct hlo_node *repeat_late(struct hlo_graph *graph, struct hlo_node *node)
{
    (void)graph;
    const struct hlo_node *gather = node->operands[0];
    if (!repeats_positions(gather) || !is_narrowing_pointwise(node))
        return NULL;
    return applied_to(gather, applied_to(node, gather->operands[0]));
}

/* convolution(reshape(broadcast(x))) => reshape(broadcast(convolution(x))) */
static struct hlo_node *broadcast_late(struct hlo_graph *graph, struct hlo_node *node)
{
    const struct hlo_node *large = node->operands[0];
    if (large->op != HLO_RESHAPE || large->operands[0]->op != HLO_BROADCAST ||
        !is_narrowing_pointwise(node))
        return NULL;
    const struct hlo_node *copies = large->operands[0];
    struct hlo_node *x = copies->operands[0];
    int rank = hlo_rank(x), last = hlo_rank(copies) - 1;
    if (rank == 0 || rank > hlo_rank(node) || copies->attrs->axes.at[rank - 1] != last ||
        hlo_dim(x, -1) != hlo_dim(large, -1) || hlo_count(x) >= hlo_count(large))
        return NULL;
    int64_t channels = hlo_dim(node, -1);
    struct hlo_node *small = applied_to(
        node, hlo_reshape(graph, x, dims_concat(dims_filled(hlo_rank(node) - rank, 1), x->dims)));
    small = hlo_reshape(graph, small, dims_with(x->dims, rank - 1, channels));
    return hlo_reshape(
        graph,
        hlo_broadcast(graph, small, dims_with(copies->dims, last, channels), copies->attrs->axes),
        node->dims);
}

/* convolution(a + (b - a) * t) => a' + (b' - a') * t, where a and b are gathers of x, and a' and b'
 * those of convolution(x). It rounds differently. */
static struct hlo_node *interpolate_late(struct hlo_graph *graph, struct hlo_node *node)
{
    const struct hlo_node *sum = node->operands[0];
    if (sum->op != HLO_ADD || !is_sole(sum->operands[1], HLO_MUL) || !is_narrowing_pointwise(node))
        return NULL;
    struct hlo_node *a = sum->operands[0], *rise = sum->operands[1]->operands[0],
                    *t = sum->operands[1]->operands[1];
    if (!is_sole(rise, HLO_SUB) || rise->operands[1] != a || t->op != HLO_BROADCAST ||
        !t->is_known || dims_find(t->attrs->axes, hlo_rank(t) - 1) >= 0)
        return NULL;
    struct hlo_node *b = rise->operands[0];
    if (!repeats_positions(a) || !repeats_positions(b) || a->operands[0] != b->operands[0])
        return NULL;
    struct hlo_node *small = applied_to(node, a->operands[0]);
    a = applied_to(a, small);
    rise = hlo_sub(graph, applied_to(b, small), a);
    t = hlo_broadcast(graph, t->operands[0], node->dims, t->attrs->axes);
    return hlo_add(graph, a, hlo_mul(graph, rise, t));
}

static const struct rule upsampling_rules[] = {
    {HLO_CONVOLUTION, repeat_late, EVERYWHERE},
    {HLO_CONVOLUTION, interpolate_late, UNLESS_BRITTLE},
    {HLO_CONVOLUTION, broadcast_late, EVERYWHERE},
    {0},
};

void upsample_late(struct hlo_module *module, const struct pass_options *options)
{
    (void)options;
    apply_rules(module, (const struct rule *const[]){upsampling_rules, NULL});
}
