/* A value that several kernels read is stored. Integers that are widened for several readers would
 * thus be stored wide, although a load widens them for nothing. So each reader gets a conversion of
 * its own, which joins its kernel. */
#include "hlo/rewrite.h"
#include "passes/passes.h"

static bool is_shared_widening(const struct hlo_node *node)
{
    if (node->op != HLO_CONVERT || node->user_count < 2 || node->is_known)
        return false;
    enum dtype from = node->operands[0]->type;
    return dtype_is(from, TYPES_INTEGER) && dtype_is(node->type, TYPES_INTEGER) &&
           dtype_bytes(from) < dtype_bytes(node->type);
}

static struct hlo_node *with_own_widenings(struct hlo_node *node, void *context)
{
    (void)context;
    if (hlo_class_of(node) != HLO_CLASS_ELEMENTWISE && node->op != HLO_REDUCE)
        return NULL;
    struct hlo_node **operands = NULL;
    for (int i = 0; i < node->operand_count; i++) {
        const struct hlo_node *operand = node->operands[i];
        if (!is_shared_widening(operand))
            continue;
        if (!operands)
            operands = (struct hlo_node **)arena_copy(node->graph->module->arena,
                                                      (const void *)node->operands,
                                                      node->operand_count * sizeof *operands);
        operands[i] = hlo_clone(node->graph, operand, operand->operands);
    }
    return operands ? hlo_clone(node->graph, node, operands) : NULL;
}

void repeat_widenings(struct hlo_module *module, const struct pass_options *options)
{
    (void)options;
    hlo_rewrite_module(module, with_own_widenings, NULL);
}
