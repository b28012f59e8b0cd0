/* The canonical form of a dot: as few batch axes as it can have, and something to sum. */
#include "hlo/builder.h"
#include "passes/match.h"
#include "passes/simplify/tables.h"

/* dot([M, 1], [1, N]) => a product of broadcasts. A zero may keep its minus sign. */
static struct hlo_node *outer_product(struct hlo_graph *graph, struct hlo_node *node)
{
    if (hlo_dim(node->operands[0], -1) != 1)
        return NULL;
    return hlo_mul(graph, hlo_convert(graph, node->operands[0], node->type),
                   hlo_convert(graph, node->operands[1], node->type));
}

/* Unit batch axes go. */
static struct hlo_node *drop_unit_batch(struct hlo_graph *graph, struct hlo_node *node)
{
    int rank = hlo_rank(node);
    struct dims kept =
        dims_concat(long_axes(dims_range(0, rank - 2), node->dims), dims_range(rank - 2, rank));
    if (kept.count == rank)
        return NULL;
    struct hlo_node *operands[2];
    for (int i = 0; i < 2; i++)
        operands[i] =
            hlo_reshape(graph, node->operands[i], dims_select(node->operands[i]->dims, kept));
    return hlo_reshape(graph, hlo_clone(graph, node, operands), node->dims);
}

/* dot([..., B, M, K], broadcast([..., K, N])) => reshape(dot([..., B * M, K], [..., K, N])) */
static struct hlo_node *batch_as_rows(struct hlo_graph *graph, struct hlo_node *node)
{
    struct hlo_node *left = node->operands[0], *right = node->operands[1];
    int last_batch = hlo_rank(node) - 3;
    if (last_batch < 0 || dims_find(varying_axes(right), last_batch) >= 0)
        return NULL;
    struct dims rows = dims_remove(left->dims, last_batch);
    rows.at[last_batch] *= left->dims.at[last_batch];
    struct dims kept = dims_remove(dims_range(0, hlo_rank(node)), last_batch);
    struct hlo_node *operands[] = {
        hlo_reshape(graph, left, rows),
        hlo_broadcast(graph, right->operands[0], dims_select(right->dims, kept),
                      positions_in(kept, right->attrs->axes)),
    };
    return hlo_reshape(graph, hlo_clone(graph, node, operands), node->dims);
}

const struct rule dot_rules[] = {
    {HLO_DOT, outer_product, EVERYWHERE},
    {HLO_DOT, drop_unit_batch, EVERYWHERE},
    {HLO_DOT, batch_as_rows, EVERYWHERE},
    {0},
};
