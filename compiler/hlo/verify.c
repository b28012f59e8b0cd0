#include "hlo/verify.h"

#include "support/text.h"

struct verifier {
    struct arena *scratch;
    const struct hlo_module *module;
    struct map verified; /* graphs, which nodes may share */
};

static void require(const struct verifier *verifier, bool holds, const char *fault)
{
    if (!holds)
        diag_raise(verifier->module->diag, "%s", fault);
}

static bool is_in(const struct hlo_graph *graph, const struct hlo_node *node)
{
    return node->graph == graph && node->id >= 0 && node->id < graph->nodes.count &&
           graph->nodes.at[node->id] == node;
}

static void blame(const struct verifier *verifier, const struct hlo_node *node)
{
    verifier->module->diag->subject = text_format(verifier->scratch, "invalid HLO at %%%d (%s)",
                                                  node->id, hlo_ops[node->op].name);
}

static void verify_node(const struct verifier *verifier, const struct hlo_graph *graph,
                        int position)
{
    const struct hlo_node *node = graph->nodes.at[position];
    require(verifier, node->graph == graph && node->id == position, "its id is not its position");
    for (int i = 0; i < node->operand_count; i++)
        require(verifier, is_in(graph, node->operands[i]) && node->operands[i]->id < position,
                "an operand does not come before it in its graph");
    if (node->op == HLO_PARAMETER)
        require(verifier,
                node->attrs->index < graph->parameters.count &&
                    graph->parameters.at[node->attrs->index] == node,
                "it is not that parameter of its graph");

    struct hlo_node again = *node;
    hlo_infer_shape(&again);
    require(verifier, hlo_same_shape(node, &again), "its shape is not what its rule gives");
}

static void verify_user_counts(const struct verifier *verifier, const struct hlo_graph *graph)
{
    int *uses = ARENA_ARRAY(verifier->scratch, int, graph->nodes.count);
    for (int i = 0; i < graph->results.count; i++)
        uses[graph->results.at[i]->id]++;
    for (int i = graph->nodes.count - 1; i >= 0; i--) {
        const struct hlo_node *node = graph->nodes.at[i];
        if (node->user_count < uses[i]) {
            blame(verifier, node);
            require(verifier, false, "its user_count misses a user");
        }
        for (int j = 0; j < node->operand_count; j++)
            uses[node->operands[j]->id]++;
    }
}

static void verify_graph(struct verifier *verifier, const struct hlo_graph *graph)
{
    void **seen = map_slot(verifier->scratch, &verifier->verified, (const void *)&graph,
                           sizeof(struct hlo_graph *));
    if (*seen)
        return;
    *seen = verifier;

    for (int i = 0; i < graph->nodes.count; i++) {
        const struct hlo_node *node = graph->nodes.at[i];
        for (int j = 0; j < node->attrs->graph_count; j++)
            verify_graph(verifier, node->attrs->graphs[j]);
        blame(verifier, node);
        verify_node(verifier, graph, i);
    }
    verifier->module->diag->subject = "invalid HLO";
    for (int i = 0; i < graph->parameters.count; i++)
        require(verifier, is_in(graph, graph->parameters.at[i]), "a parameter is not in its graph");
    for (int i = 0; i < graph->results.count; i++)
        require(verifier,
                is_in(graph, graph->results.at[i]) && graph->results.at[i]->type != DTYPE_NONE,
                "a result is not a value of its graph");
    verify_user_counts(verifier, graph);
}

static bool ends_with_variables(const struct hlo_module *module, const hlo_node_list *nodes)
{
    int first = nodes->count - module->variables.count;
    for (int i = 0; first >= 0 && i < module->variables.count; i++) {
        const struct literal *initial = module->variables.at[i].initial;
        const struct hlo_node *node = nodes->at[first + i];
        if (node->type != initial->type || !dims_equal(node->dims, initial->dims))
            return false;
    }
    return first >= 0;
}

static void verify_entries(void *context)
{
    struct verifier *verifier = context;
    const struct hlo_module *module = verifier->module;
    for (int i = 0; i < module->entries.count; i++) {
        const struct hlo_graph *graph = module->entries.at[i]->graph;
        verify_graph(verifier, graph);
        require(verifier,
                ends_with_variables(module, &graph->parameters) &&
                    ends_with_variables(module, &graph->results),
                "an entry does not take and return every variable");
    }
}

void hlo_verify(const struct hlo_module *module)
{
    struct arena scratch = {.diag = module->diag};
    struct verifier verifier = {.scratch = &scratch, .module = module};
    bool valid = diag_try(module->diag, verify_entries, &verifier);
    arena_free(&scratch);
    if (!valid)
        diag_abandon(module->diag);
}
