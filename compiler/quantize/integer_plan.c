#include "quantize/integer_plan.h"

#include "passes/anchor.h"
#include "quantize/affine.h"
#include "quantize/lookup_tables.h"
#include "quantize/widths.h"

#include <math.h>
#include <string.h>

/* A float input whose scale is so much coarser would leave an integer one four bits of eight. */
enum { SWAMPING_RATIO = 16 };

struct planner {
    const struct study *study;
    struct plan_request request;
    struct node_plan *plans;
};

static struct node_plan *plan_of(const struct planner *p, const struct hlo_node *node)
{
    return &p->plans[node->id];
}

/* The grid that suits the node's own values. */
static struct quant_params own_grid(const struct planner *p, struct hlo_node *node)
{
    return quant_params_covering(own_range(p->study, p->request.ranges, node));
}

static bool wants_wide(const struct planner *p, struct hlo_node *node)
{
    return p->request.is_wide || is_widened(p->study, p->request.ranges, node);
}

static bool is_mixed(const struct planner *p, const struct hlo_node *node)
{
    return p->request.parts[node->id].is_mixed;
}

/* What only arranges a float output would gain nothing by rounding it. */
static bool arranges_floats(const struct planner *p, const struct hlo_node *node)
{
    return p->request.parts[node->id].is_final && !p->request.quantizes_io;
}

/* A sum or a join may also read floats, but one of a far wider range, such as a mask, would leave
 * the others no codes. */
static bool can_follow_inputs(const struct planner *p, const struct form *form)
{
    double scales[2] = {0}; /* the largest of the float inputs and of the integer ones */
    int counts[2] = {0};
    for (int i = 0; i < form->inputs.count; i++) {
        struct hlo_node *input = form->inputs.at[i];
        bool is_integer = plan_of(p, input)->is_integer;
        counts[is_integer] += !input->is_known;
        if (!input->is_known && form->inputs.count > 1)
            scales[is_integer] = fmax(scales[is_integer], own_grid(p, input).scale);
    }
    if (counts[false] == 0 || counts[true] == 0 ||
        (form->kind != FORM_SUM && form->kind != FORM_JOIN))
        return counts[false] == 0;
    return scales[false] <= SWAMPING_RATIO * scales[true];
}

struct quant_params port_of(struct plan_request request, const struct hlo_node *loop, int64_t index)
{
    const struct quant_params *ports =
        loop->op == HLO_WHILE
            ? *map_slot(loop->graph->module->arena, request.loops,
                        (const void *)loop->attrs->graphs, sizeof(struct hlo_graph *))
            : NULL;
    return ports ? ports[index] : (struct quant_params){0};
}

struct hlo_node *carried_into(const struct study *study, int result)
{
    const struct hlo_graph *graph = study->graph;
    if (study->loop)
        return graph->parameters.at[result];
    int from_end = graph->results.count - result;
    return study->entry && from_end <= graph->module->variables.count
               ? graph->parameters.at[graph->parameters.count - from_end]
               : NULL;
}

struct quant_params result_port(const struct study *study, struct plan_request request, int result)
{
    const struct hlo_node *parameter = request.ports ? carried_into(study, result) : NULL;
    return parameter ? request.ports[parameter->attrs->index] : (struct quant_params){0};
}

static struct quant_params own_port(const struct planner *p, const struct hlo_node *node)
{
    if (node->op == HLO_RESULT)
        return port_of(p->request, node->operands[0], node->attrs->index);
    return node->op == HLO_PARAMETER && p->request.ports ? p->request.ports[node->attrs->index]
                                                         : (struct quant_params){0};
}

static void find_candidates(const struct planner *p)
{
    for (int id = 0; id < p->study->node_count; id++) {
        const struct hlo_node *node = p->study->graph->nodes.at[id];
        const struct form *form = &p->study->forms[id];
        if (own_port(p, node).scale != 0)
            p->plans[id].is_integer = p->plans[id].is_port = true;
        else if (is_model_input(p->study, node))
            p->plans[id].is_integer = p->request.quantizes_io && node->type == DTYPE_F32;
        else if (form->kind != FORM_NONE && !p->request.is_exempt[id] && !arranges_floats(p, node))
            p->plans[id].is_integer = form->kind == FORM_PRODUCT || can_follow_inputs(p, form);
    }
}

/* An output takes an integer form as it is, so any number of them count as one use. */
static void use_for_output(const struct planner *p, const struct hlo_node *node)
{
    struct node_plan *plan = plan_of(p, node);
    if (node->type != DTYPE_F32 || is_mixed(p, node)) {
        plan->float_uses++;
        return;
    }
    plan->integer_uses += !plan->is_shown;
    plan->is_shown = true;
}

/* A value that is rounded straight to the port's grid need not be rounded again there. */
static void use_for_port(const struct planner *p, struct hlo_node *node, struct quant_params grid)
{
    struct node_plan *plan = plan_of(p, node);
    if (grid.scale == 0 || is_mixed(p, node)) {
        plan->float_uses++;
        return;
    }
    plan->integer_uses++;
    plan->feeds_port = true;
    plan_of(p, before_views(node))->wanted_grid = grid;
}

static void use_operands(const struct planner *p, const struct hlo_node *node)
{
    if (arranges_floats(p, node)) {
        for (int i = 0; i < node->operand_count; i++)
            use_for_output(p, node->operands[i]);
        return;
    }
    if (node->op == HLO_WHILE) {
        for (int i = 0; i < node->operand_count; i++)
            use_for_port(p, node->operands[i], port_of(p->request, node, i));
        return;
    }
    const struct node_plan *plan = plan_of(p, node);
    const struct form *form = &p->study->forms[node->id];
    /* In these forms, what is no input is inside. */
    bool is_composite = plan->is_integer && (form->kind == FORM_TABLE ||
                                             (form->kind == FORM_MOVE && node->op == HLO_SELECT));
    for (int i = 0; i < node->operand_count && !is_composite; i++)
        if (!plan->is_integer || node->operands[i]->type != DTYPE_F32)
            plan_of(p, node->operands[i])->float_uses++;
    for (int i = 0; i < form->inputs.count && plan->is_integer; i++) {
        struct node_plan *input = plan_of(p, form->inputs.at[i]);
        ++*(is_mixed(p, form->inputs.at[i]) ? &input->float_uses : &input->integer_uses);
        input->feeds_full_product |= form->kind == FORM_PRODUCT
                                         ? !is_channelwise(node)
                                         : form->kind == FORM_MOVE && plan->feeds_full_product;
        input->feeds_output |= form->kind == FORM_MOVE && plan->feeds_output;
    }
}

/* Also gives up the integer form where only floats are wanted. */
static void count_uses(const struct planner *p)
{
    const struct hlo_graph *graph = p->study->graph;
    for (int i = 0; i < graph->results.count; i++) {
        struct node_plan *result = plan_of(p, graph->results.at[i]);
        bool is_output = is_model_output(p->study, i) && graph->results.at[i]->type == DTYPE_F32;
        if (is_output)
            use_for_output(p, graph->results.at[i]);
        else
            use_for_port(p, graph->results.at[i], result_port(p->study, p->request, i));
        result->feeds_output |= is_output && p->request.quantizes_io;
        result->has_codes = result->feeds_output;
    }
    for (int id = p->study->node_count - 1; id >= 0; id--) {
        const struct hlo_node *node = graph->nodes.at[id];
        struct node_plan *plan = &p->plans[id];
        plan->float_uses += node->type == DTYPE_NONE;
        if (plan->integer_uses == 0 && node->type == DTYPE_F32 && node->op != HLO_PARAMETER &&
            !plan->is_port && p->study->forms[id].kind != FORM_PRODUCT)
            plan->is_integer = false;
        if (is_live(plan))
            use_operands(p, node);
    }
}

/* A kernel has one anchor, so an expression that had two would keep one of them as s32. */
static void read_input(const struct planner *p, const struct hlo_node *user,
                       const struct hlo_node *input)
{
    struct node_plan *plan = plan_of(p, user), *before = plan_of(p, input);
    enum form_kind kind = p->study->forms[user->id].kind;
    bool extends = kind == FORM_LINEAR || kind == FORM_CLAMP || kind == FORM_SUM;
    bool continues =
        before->is_integer && !before->has_codes && can_continue(p->study->forms, user, input) &&
        !(kind == FORM_SUM &&
          ((plan->has_anchor && before->has_anchor) || before->term_count > MOST_TERMS / 2));
    if (!continues && !input->is_known && !is_mixed(p, input) &&
        (before->is_integer || kind != FORM_JOIN))
        before->has_codes = true;
    if (extends) {
        plan->term_count += continues ? before->term_count : 1;
        plan->has_anchor |= continues && before->has_anchor;
    }
}

static void place_roundings(const struct planner *p)
{
    for (int id = 0; id < p->study->node_count; id++) {
        const struct hlo_node *node = p->study->graph->nodes.at[id];
        const struct form *form = &p->study->forms[id];
        struct node_plan *plan = &p->plans[id];
        if (!plan->is_integer || (!is_live(plan) && node->op != HLO_PARAMETER))
            continue;
        /* The later input first: a residual block's shortcut is the one to wait as codes. */
        for (int i = form->inputs.count - 1; i >= 0; i--)
            read_input(p, node, form->inputs.at[i]);
        if (plan->term_count == 0) {
            plan->term_count = 1;
            plan->has_anchor = form->kind == FORM_PRODUCT || form->kind == FORM_TOTAL ||
                               form->kind == FORM_SOFTMAX;
        }
        plan->has_codes |= node->type == DTYPE_F32 &&
                           (!is_expression(form->kind) || plan->feeds_port ||
                            (plan->integer_uses > 0 && plan->integer_uses + plan->float_uses > 1));
    }
}

/* Under int8, the model's inputs and outputs keep their type. */
static void choose_own_grid(const struct planner *p, struct hlo_node *node)
{
    struct node_plan *plan = plan_of(p, node);
    bool is_io = plan->feeds_output || (p->request.quantizes_io && is_model_input(p->study, node));
    bool is_wide = is_io ? p->request.is_wide : wants_wide(p, node);
    if (plan->is_port || (plan->wanted_grid.scale != 0 && !is_io)) {
        plan->grid = plan->is_port ? own_port(p, node) : plan->wanted_grid;
        return;
    }
    plan->grid = is_wide ? wide_params_covering(wide_range(p->study, p->request.ranges, node))
                         : own_grid(p, node);
    plan->could_widen = !is_wide && !is_io;
}

/* Returns whether all that need a grid have one. Those that lack one become exempt. */
static bool choose_grids(const struct planner *p)
{
    bool is_complete = true;
    for (int id = 0; id < p->study->node_count; id++) {
        struct hlo_node *node = p->study->graph->nodes.at[id];
        const struct form *form = &p->study->forms[id];
        struct node_plan *plan = &p->plans[id];
        if (form->kind == FORM_PRODUCT && is_mixed(p, node->operands[0]))
            plan->input_channels = p->request.parts[node->operands[0]->id].channels;
        if (form->kind == FORM_PRODUCT)
            plan->reads_wide = plan->input_channels ? wants_wide(p, node->operands[0])
                                                    : plan_of(p, node->operands[0])->grid.is_wide;
        if (plan->has_codes && plan->is_integer && form->kind == FORM_MOVE)
            plan->grid = plan_of(p, form->inputs.at[0])->grid;
        else if (plan->has_codes)
            choose_own_grid(p, node);
        if (!plan->is_integer || !is_live(plan) || node->op == HLO_PARAMETER)
            continue;
        bool lacks = plan->has_codes && plan->grid.scale == 0;
        for (int i = 0; i < form->inputs.count; i++)
            lacks |= plan_of(p, form->inputs.at[i])->has_codes &&
                     plan_of(p, form->inputs.at[i])->grid.scale == 0;
        if (form->kind == FORM_TABLE && !lacks)
            lacks = !can_look_up(node, form->root, plan_of(p, form->root)->grid, plan->grid);
        p->request.is_exempt[id] |= lacks;
        is_complete &= !lacks;
    }
    return is_complete;
}

struct node_plan *plan_integers(const struct study *study, struct plan_request request)
{
    struct planner p = {
        study, request,
        ARENA_ARRAY(study->graph->module->arena, struct node_plan, study->node_count)};
    do {
        memset(p.plans, 0, (size_t)study->node_count * sizeof *p.plans);
        find_candidates(&p);
        count_uses(&p);
        place_roundings(&p);
    } while (!choose_grids(&p));
    return p.plans;
}
