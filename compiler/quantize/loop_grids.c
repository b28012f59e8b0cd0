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

/* A running sum, which no range would bound, is none, and neither is a buffer that only shifts. */
static bool is_cell_variable(const struct study *study, const struct hlo_node *variable,
                             const struct hlo_node *next)
{
    enum form_kind made_by = study->forms[next->id].kind;
    if (!is_expression(made_by) && made_by != FORM_TABLE && next->op != HLO_SELECT &&
        next->op != HLO_RESULT)
        return false;
    bool *holds = ARENA_ARRAY(study->graph->module->arena, bool, study->node_count);
    holds[variable->id] = true;
    for (int id = variable->id + 1; id <= next->id; id++) {
        const struct hlo_node *node = study->graph->nodes.at[id];
        enum form_kind kind = study->forms[id].kind;
        bool reads = false;
        for (int i = 0; i < node->operand_count; i++)
            reads |= holds[node->operands[i]->id];
        if (reads && (kind == FORM_PRODUCT || kind == FORM_MULTIPLY || node->op == HLO_WHILE))
            return true;
        holds[id] = reads && (kind == FORM_MOVE || kind == FORM_JOIN);
    }
    return false;
}

/* By parameter: the value that a cell gives it next, or NULL. */
static struct hlo_node **find_next_values(const struct study *study)
{
    const struct hlo_graph *graph = study->graph;
    struct hlo_node **next =
        ARENA_ARRAY(graph->module->arena, struct hlo_node *, graph->parameters.count);
    for (int i = 0; i < graph->results.count; i++) {
        const struct hlo_node *parameter = carried_into(study, i);
        if (study->loop ||
            (parameter && is_cell_variable(study, parameter, before_views(graph->results.at[i]))))
            next[parameter->attrs->index] = graph->results.at[i];
    }
    return next;
}

static struct quant_params covering_both(const struct study *study, const struct ranges *ranges,
                                         struct hlo_node *parameter, struct hlo_node *next)
{
    struct bounds range = wide_range(study, ranges, parameter);
    return wide_params_covering(next ? bounds_of_either(range, wide_range(study, ranges, next))
                                     : range);
}

/* A variable that a loop updates takes the loop's grid. Any other has all its values but the last
 * in its own range, which serves where those values have none. */
static struct quant_params variable_port(const struct study *study, struct plan_request request,
                                         struct hlo_node *variable, struct hlo_node *next)
{
    const struct hlo_node *source = before_views(next);
    if (source->op == HLO_RESULT)
        return port_of(request, source->operands[0], source->attrs->index);
    struct quant_params grid = covering_both(study, request.ranges, variable, next);
    return grid.scale != 0 ? grid : covering_both(study, request.ranges, variable, NULL);
}

static struct quant_params *possible_ports(const struct study *study, struct plan_request request,
                                           struct hlo_node *const *next)
{
    const struct hlo_graph *graph = study->graph;
    const bool *decides = study->loop ? find_deciders(study) : NULL;
    struct quant_params *ports =
        ARENA_ARRAY(graph->module->arena, struct quant_params, graph->parameters.count);
    for (int i = 0; i < graph->parameters.count; i++) {
        struct hlo_node *parameter = graph->parameters.at[i];
        if (parameter->type == DTYPE_F32 && decides && !decides[parameter->id])
            ports[i] = covering_both(study, request.ranges, parameter, next[i]);
        else if (parameter->type == DTYPE_F32 && !decides && next[i])
            ports[i] = variable_port(study, request, parameter, next[i]);
    }
    return ports;
}

/* What is read or made as a float is better carried as one. Returns whether any port was closed. */
static bool close_float_ports(const struct hlo_graph *graph, const struct node_plan *plans,
                              struct hlo_node *const *next, struct quant_params *ports)
{
    bool closed_any = false;
    for (int i = 0; i < graph->parameters.count; i++)
        if (ports[i].scale != 0 &&
            (plans[graph->parameters.at[i]->id].float_uses > 0 ||
             (next[i] && !next[i]->is_known && !plans[next[i]->id].is_integer))) {
            ports[i] = (struct quant_params){0};
            closed_any = true;
        }
    return closed_any;
}

struct node_plan *plan_with_ports(const struct study *study, struct plan_request *request)
{
    if (!request->is_wide || !(is_cell(study) || study->entry))
        return plan_integers(study, *request);
    struct arena *arena = study->graph->module->arena;
    struct hlo_node **next = find_next_values(study);
    struct quant_params *ports = possible_ports(study, *request, next);
    request->ports = ports;
    *map_slot(arena, request->loops, (const void *)&study->graph, sizeof(struct hlo_graph *)) =
        ports;
    struct node_plan *plans;
    do
        plans = plan_integers(study, *request);
    while (close_float_ports(study->graph, plans, next, ports));
    return plans;
}
