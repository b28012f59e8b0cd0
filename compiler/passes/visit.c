#include "passes/visit.h"

static void visit_inner_graphs(const struct hlo_graph *graph, graph_visitor *visitor,
                               const void *context)
{
    for (int i = 0; i < graph->nodes.count; i++) {
        const struct hlo_node *node = graph->nodes.at[i];
        for (int j = 0; j < node->attrs->graph_count && node->op != HLO_FUSION; j++) {
            visit_inner_graphs(node->attrs->graphs[j], visitor, context);
            visitor(node->attrs->graphs[j], context);
        }
    }
}

void visit_graphs(struct hlo_module *module, graph_visitor *visitor, const void *context)
{
    for (int i = 0; i < module->entries.count; i++) {
        visit_inner_graphs(module->entries.at[i]->graph, visitor, context);
        visitor(module->entries.at[i]->graph, context);
    }
}
