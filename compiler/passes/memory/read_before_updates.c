/* An update works in place only if nothing reads its operand afterwards. This moves such readers
 * before it, where they do not depend on it. It only reorders, so it comes after the last sweep. */
#include "passes/fusion/fusion_form.h"
#include "passes/passes.h"
#include "passes/visit.h"

enum { MOST_MOVED = 32 }; /* for one reader, with what it needs */

struct order {
    struct arena *arena;
    hlo_node_list placed;
    bool *is_placed; /* by id */
};

static void place(struct order *order, struct hlo_node *node)
{
    order->is_placed[node->id] = true;
    VEC_PUSH(order->arena, &order->placed, node);
}

/* Places the node after its operands, unless that takes the update, a loop or too many others. */
static bool place_early(struct order *order, struct hlo_node *node, const struct hlo_node *update,
                        int *budget)
{
    if (order->is_placed[node->id])
        return true;
    if (node == update || node->type == DTYPE_NONE || --*budget < 0)
        return false;
    for (int i = 0; i < node->operand_count; i++)
        if (!place_early(order, node->operands[i], update, budget))
            return false;
    place(order, node);
    return true;
}

static bool is_update(const struct hlo_node *node)
{
    return node->op == HLO_FUSION &&
           hlo_class_of(node->attrs->graphs[0]->results.at[0]) == HLO_CLASS_UPDATE;
}

static void place_readers(struct order *order, hlo_node_list *waiting,
                          const struct hlo_node *update)
{
    for (; waiting->count > 0; waiting->count--)
        place_early(order, waiting->at[waiting->count - 1], update, &(int){MOST_MOVED});
}

static void reorder(struct hlo_graph *graph, const void *context)
{
    (void)context;
    struct arena *arena = graph->module->arena;
    int count = graph->nodes.count;
    hlo_node_list *readers = ARENA_ARRAY(arena, hlo_node_list, count);
    for (int id = 0; id < count; id++) {
        struct hlo_node *node = graph->nodes.at[id];
        for (int i = is_update(node); node->op == HLO_FUSION && i < node->operand_count; i++)
            VEC_PUSH(arena, &readers[node->operands[i]->id], node);
    }

    struct order order = {arena, {0}, ARENA_ARRAY(arena, bool, count)};
    for (int id = 0; id < count; id++) {
        struct hlo_node *node = graph->nodes.at[id];
        if (order.is_placed[id])
            continue;
        if (is_update(node))
            place_readers(&order, &readers[node->operands[0]->id], node);
        for (int i = 0; node->op == HLO_CONDITIONAL && i < node->attrs->graphs[0]->results.count;
             i++) {
            const struct hlo_node *changed = operand_changed_into(node, i);
            if (changed)
                place_readers(&order, &readers[changed->id], node);
        }
        place(&order, node);
    }
    graph->nodes = order.placed;
    for (int id = 0; id < graph->nodes.count; id++)
        graph->nodes.at[id]->id = id;
}

void read_before_updates(struct hlo_module *module, const struct pass_options *options)
{
    (void)options;
    visit_graphs(module, reorder, NULL);
}
