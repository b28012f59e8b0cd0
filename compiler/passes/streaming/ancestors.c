#include "passes/streaming/ancestors.h"

bool *find_ancestors(const struct hlo_graph *graph, hlo_node_list values)
{
    bool *is_ancestor = ARENA_ARRAY(graph->module->arena, bool, graph->nodes.count);
    for (int i = 0; i < values.count; i++)
        is_ancestor[values.at[i]->id] = true;
    for (int id = graph->nodes.count - 1; id >= 0; id--)
        for (int i = 0; i < graph->nodes.at[id]->operand_count && is_ancestor[id]; i++)
            is_ancestor[graph->nodes.at[id]->operands[i]->id] = true;
    return is_ancestor;
}

struct hlo_node **copy_values(struct hlo_graph *into, const struct hlo_graph *graph,
                              hlo_node_list values, struct hlo_node *const *arguments)
{
    struct arena *arena = graph->module->arena;
    const bool *is_ancestor = find_ancestors(graph, values);
    struct hlo_node **copies = ARENA_ARRAY(arena, struct hlo_node *, graph->nodes.count);
    for (int id = 0; id < graph->nodes.count; id++) {
        const struct hlo_node *node = graph->nodes.at[id];
        if (!is_ancestor[id])
            continue;
        struct hlo_node **operands = ARENA_ARRAY(arena, struct hlo_node *, node->operand_count);
        for (int i = 0; i < node->operand_count; i++)
            operands[i] = copies[node->operands[i]->id];
        copies[id] = node->op == HLO_PARAMETER ? hlo_capture(into, arguments[node->attrs->index])
                                               : hlo_clone(into, node, operands);
    }
    struct hlo_node **results = ARENA_ARRAY(arena, struct hlo_node *, values.count);
    for (int i = 0; i < values.count; i++)
        results[i] = copies[values.at[i]->id];
    return results;
}
