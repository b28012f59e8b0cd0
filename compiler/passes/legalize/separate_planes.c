/* convolution(x, padding) => convolution(transpose(pad(transpose(x)))), where the channels are too
 * few for a vector. The copy has each channel of a line as a row of its own, and the outer
 * transpose is only a view of it. Exact, unless a weight is infinite. */
#include "hlo/builder.h"
#include "hlo/rewrite.h"
#include "passes/passes.h"
#include "passes/tile_rules.h"
#include "support/integer.h"

static struct hlo_node *separate(struct hlo_node *node, void *options)
{
    if (!suits_planes(node, ((const struct pass_options *)options)->target))
        return NULL;
    struct hlo_graph *graph = node->graph;
    struct hlo_attrs attrs = *node->attrs;
    struct hlo_node *planes = hlo_move_axis(graph, node->operands[0], -1, -2);
    struct dims low = dims_filled(hlo_rank(node), 0), high = low;
    for (int i = 0; i < attrs.low.count; i++) {
        int axis = i + 1 + (i == attrs.low.count - 1);
        attrs.low.at[i] -= low.at[axis] = max64(attrs.low.at[i], 0);
        attrs.high.at[i] -= high.at[axis] = max64(attrs.high.at[i], 0);
    }
    planes = hlo_pad(graph, planes, hlo_integer(graph, planes->type, 0), low, high, NO_DIMS);
    return hlo_add_node(graph, node->op, node->type, NO_DIMS,
                        NODES(hlo_move_axis(graph, planes, -1, -2), node->operands[1]), &attrs);
}

void separate_planes(struct hlo_module *module, const struct pass_options *options)
{
    struct pass_options context = *options;
    if (memory_goal(options) == INT64_MAX && !options->small_code)
        hlo_rewrite_module(module, separate, &context);
}
