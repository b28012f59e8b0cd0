#include "hlo/rewrite.h"

#include <assert.h>

enum { UNPLACED = -1 };

struct visit {
    struct hlo_node *node;
    int next_operand;
};

/* Appends `root` after everything that it needs. `stack` has room for every node. */
static void place(struct hlo_graph *graph, struct hlo_node *root, struct visit *stack)
{
    int depth = 0;
    if (root->id == UNPLACED)
        stack[depth++] = (struct visit){root, 0};
    while (depth > 0) {
        struct visit *visit = &stack[depth - 1];
        struct hlo_node *node = visit->node;
        if (visit->next_operand == node->operand_count) {
            node->id = graph->nodes.count;
            graph->nodes.at[graph->nodes.count++] = node;
            depth--;
            continue;
        }
        struct hlo_node *operand = node->operands[visit->next_operand++];
        operand->user_count++;
        if (operand->id == UNPLACED)
            stack[depth++] = (struct visit){operand, 0};
    }
}

void hlo_sweep(struct hlo_graph *graph)
{
    struct arena scratch = {.diag = graph->module->diag};
    struct visit *stack = ARENA_ARRAY(&scratch, struct visit, graph->nodes.count);
    hlo_node_list effects = {0};
    for (int i = 0; i < graph->nodes.count; i++) {
        struct hlo_node *node = graph->nodes.at[i];
        if (hlo_has_effect(node))
            VEC_PUSH(&scratch, &effects, node);
        node->id = UNPLACED;
        node->user_count = 0;
    }

    graph->nodes.count = 0;
    for (int i = 0; i < graph->parameters.count; i++)
        place(graph, graph->parameters.at[i], stack);
    for (int i = 0; i < effects.count; i++)
        place(graph, effects.at[i], stack);
    for (int i = 0; i < graph->results.count; i++) {
        place(graph, graph->results.at[i], stack);
        graph->results.at[i]->user_count++;
    }
    arena_free(&scratch);
}

static void replace_operands(struct hlo_node *node, struct hlo_node *const *replacements)
{
    bool is_known = node->op != HLO_PARAMETER;
    for (int i = 0; i < node->operand_count; i++) {
        struct hlo_node *replacement = replacements[node->operands[i]->id];
        if (replacement)
            node->operands[i] = replacement;
        is_known &= node->operands[i]->is_known;
    }
    node->is_known |= is_known;
}

bool hlo_rewrite(struct hlo_graph *graph, hlo_rule *rule, void *context)
{
    struct hlo_module *module = graph->module;
    int count = graph->nodes.count;
    struct hlo_node **replacements = ARENA_ARRAY(module->arena, struct hlo_node *, count);
    bool changed = false;
    for (int i = 0; i < count; i++) {
        struct hlo_node *node = graph->nodes.at[i];
        replace_operands(node, replacements);
        module->source = node->source;
        struct hlo_node *replacement = rule(node, context);
        if (!replacement || replacement == node)
            continue;
        assert(node->type == DTYPE_NONE || hlo_same_shape(node, replacement));
        replacement->user_count += node->user_count;
        replacements[i] = replacement;
        changed = true;
    }
    module->source = NULL;

    for (int i = 0; i < graph->results.count; i++)
        if (replacements[graph->results.at[i]->id])
            graph->results.at[i] = replacements[graph->results.at[i]->id];
    /* A replaced node leaves now, or the sweep would keep it for its effect. */
    int kept = 0;
    for (int i = 0; i < graph->nodes.count; i++)
        if (i >= count || !replacements[i] || graph->nodes.at[i]->type != DTYPE_NONE)
            graph->nodes.at[kept++] = graph->nodes.at[i];
    graph->nodes.count = kept;
    hlo_sweep(graph);
    return changed;
}

static bool rewrite_nested(struct hlo_graph *graph, hlo_rule *rule, void *context)
{
    bool changed = false;
    for (int i = 0; i < graph->nodes.count; i++) {
        const struct hlo_node *node = graph->nodes.at[i];
        for (int j = 0; j < node->attrs->graph_count && node->op != HLO_FUSION; j++)
            changed |= rewrite_nested(node->attrs->graphs[j], rule, context);
    }
    return hlo_rewrite(graph, rule, context) || changed;
}

bool hlo_rewrite_module(struct hlo_module *module, hlo_rule *rule, void *context)
{
    bool changed = false;
    for (int i = 0; i < module->entries.count; i++)
        changed |= rewrite_nested(module->entries.at[i]->graph, rule, context);
    return changed;
}
