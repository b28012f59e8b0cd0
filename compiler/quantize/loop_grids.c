#include "quantize/loop_grids.h"

#include "quantize/widths.h"

/* A float that counts the rounds, or that must settle, could keep the loop from ending if it were
 * rounded. So this follows the condition back through all rounds, but not through a product. */
static bool *find_deciders(const struct study *study)
{
    const struct hlo_graph *graph = study->graph;
    bool *decides = ARENA_ARRAY(graph->module->arena, bool, study->node_count), has_more = true;
    decides[graph->results.at[0]->id] = true;
    while (has_more) {
        has_more = false;
        for (int id = study->node_count - 1; id >= 0; id--) {
            const struct hlo_node *node = graph->nodes.at[id];
            for (int i = 0; i < node->operand_count && study->forms[id].kind != FORM_PRODUCT; i++)
                decides[node->operands[i]->id] |= decides[id];
        }
        for (int i = 0; i < graph->results.count; i++)
            if (decides[graph->parameters.at[i]->id] && !decides[graph->results.at[i]->id])
                has_more = decides[graph->results.at[i]->id] = true;
    }
    return decides;
}

static struct quant_params *possible_ports(const struct study *study, const struct ranges *ranges)
{
    const struct hlo_graph *graph = study->graph;
    const bool *decides = find_deciders(study);
    struct quant_params *ports =
        ARENA_ARRAY(graph->module->arena, struct quant_params, graph->parameters.count);
    for (int i = 0; i < graph->parameters.count; i++) {
        struct hlo_node *parameter = graph->parameters.at[i];
        if (parameter->type != DTYPE_F32 || decides[parameter->id])
            continue;
        struct bounds range = wide_range(study, ranges, parameter);
        if (i < graph->results.count)
            range = bounds_of_either(range, wide_range(study, ranges, graph->results.at[i]));
        ports[i] = wide_params_covering(range);
    }
    return ports;
}

/* What is read or made as a float is better carried as one. Returns whether any port was closed. */
static bool close_float_ports(const struct hlo_graph *graph, const struct node_plan *plans,
                              struct quant_params *ports)
{
    bool closed_any = false;
    for (int i = 0; i < graph->parameters.count; i++) {
        const struct hlo_node *result = i < graph->results.count ? graph->results.at[i] : NULL;
        if (ports[i].scale != 0 &&
            (plans[graph->parameters.at[i]->id].float_uses > 0 ||
             (result && !result->is_known && !plans[result->id].is_integer))) {
            ports[i] = (struct quant_params){0};
            closed_any = true;
        }
    }
    return closed_any;
}

struct node_plan *plan_with_ports(const struct study *study, struct plan_request *request)
{
    if (!request->is_wide || !is_cell(study))
        return plan_integers(study, *request);
    struct arena *arena = study->graph->module->arena;
    struct quant_params *ports = possible_ports(study, request->ranges);
    request->ports = ports;
    *map_slot(arena, request->loops, (const void *)&study->graph, sizeof(struct hlo_graph *)) =
        ports;
    struct node_plan *plans;
    do
        plans = plan_integers(study, *request);
    while (close_float_ports(study->graph, plans, ports));
    return plans;
}
