#include "passes/fusion/fusion_form.h"

#include "hlo/mask.h"
#include "passes/anchor.h"

const struct hlo_node *fusion_root(const struct hlo_graph *body)
{
    const struct hlo_node *result = body->results.at[0];
    return result->op == HLO_MASK ? result->operands[0] : result;
}

const struct hlo_node *fusion_anchor(const struct hlo_graph *body)
{
    for (int id = 0; id < body->nodes.count; id++)
        if (is_anchor(body->nodes.at[id]))
            return body->nodes.at[id];
    return NULL;
}

int64_t fusion_row_length(const struct hlo_graph *body)
{
    bool *is_reduced = ARENA_ARRAY(body->module->arena, bool, body->nodes.count);
    for (int id = 0; id < body->nodes.count; id++) {
        const struct hlo_node *node = body->nodes.at[id];
        for (int i = 0; i < node->operand_count; i++)
            is_reduced[id] |= is_reduced[node->operands[i]->id];
        if (is_reduced[id] && node->op == HLO_BROADCAST)
            return hlo_count(node) / hlo_count(node->operands[0]);
        is_reduced[id] |= node->op == HLO_REDUCE;
    }
    return 0;
}

bool fusion_can_overwrite(const struct hlo_graph *body, int operand)
{
    const struct hlo_node *root = body->results.at[0], *parameter = body->parameters.at[operand];
    if (hlo_class_of(root) == HLO_CLASS_UPDATE)
        return root->operands[0] == parameter && parameter->user_count == 1;
    if (hlo_count(parameter) != hlo_count(root) || hlo_bytes(parameter) != hlo_bytes(root))
        return false;

    /* A node is displaced if it is read anywhere but at the place that is being written. A row's
     * reductions are finished before any of the row is written. */
    bool in_rows = fusion_row_length(body) > 0;
    bool *displaced = ARENA_ARRAY(body->module->arena, bool, body->nodes.count);
    for (int id = body->nodes.count - 1; id >= 0; id--) {
        const struct hlo_node *node = body->nodes.at[id];
        bool keeps_place = hlo_class_of(node) == HLO_CLASS_ELEMENTWISE || node->op == HLO_RESHAPE ||
                           hlo_masks_in_place(node);
        if (in_rows && node->op == HLO_REDUCE)
            continue;
        for (int i = 0; i < node->operand_count; i++)
            displaced[node->operands[i]->id] |= displaced[id] || !keeps_place;
    }
    return !displaced[parameter->id];
}

/* The value whose memory the node would best take over, or NULL. */
static const struct hlo_node *earlier_version(const struct hlo_node *node)
{
    if (node->op == HLO_RESULT) {
        const struct hlo_node *owner = node->operands[0];
        return owner->op == HLO_WHILE ? owner->operands[node->attrs->index]
                                      : operand_changed_into(owner, (int)node->attrs->index);
    }
    bool updates = node->op == HLO_FUSION &&
                   hlo_class_of(node->attrs->graphs[0]->results.at[0]) == HLO_CLASS_UPDATE;
    return updates || node->op == HLO_RESHAPE || node->op == HLO_TRIM ? node->operands[0] : NULL;
}

const struct hlo_node *operand_changed_into(const struct hlo_node *conditional, int result)
{
    for (int branch = 0; branch < conditional->attrs->graph_count; branch++) {
        const struct hlo_node *node = conditional->attrs->graphs[branch]->results.at[result];
        while (node && node->op != HLO_PARAMETER)
            node = earlier_version(node);
        if (node)
            return conditional->operands[1 + node->attrs->index];
    }
    return NULL;
}
