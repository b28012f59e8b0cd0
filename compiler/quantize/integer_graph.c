#include "quantize/integer_graph.h"

#include "hlo/builder.h"
#include "hlo/rewrite.h"
#include "passes/anchor.h"
#include "passes/tile_rules.h"
#include "quantize/expressions.h"
#include "quantize/lookup_tables.h"
#include "quantize/requantize.h"
#include "quantize/softmax.h"
#include "quantize/weights.h"

/* What a node of the float graph has become. */
struct value {
    struct quantized_tensor codes;
    struct affine *expression; /* until its user takes it */
    struct hlo_node *plain;    /* in the node's own type, once that is wanted */
};

struct builder {
    const struct study *study;
    const struct node_plan *plans;
    struct plan_request request;
    const struct quantize_options *options;
    struct map *shared;
    struct value *values;
};

/* Where no product is particular, the type in which padding is zero, so that kernels may skip it.
 */
static enum dtype storage_for(const struct builder *b, const struct node_plan *plan)
{
    enum dtype wanted = product_storage(b->options->target);
    if (plan->grid.is_wide)
        return DTYPE_S16;
    if (plan->feeds_output)
        return DTYPE_S8;
    if (plan->feeds_full_product && wanted != DTYPE_NONE)
        return wanted;
    return plan->grid.zero_point == LOWEST_CODE ? DTYPE_U8 : DTYPE_S8;
}

static struct hlo_node *floats_of_codes(const struct builder *b, const struct hlo_node *node)
{
    struct hlo_node *floats = dequantize_to_floats(b->values[node->id].codes);
    const double *gains = b->plans[node->id].gains;
    return gains ? hlo_div(node->graph, floats,
                           channel_constant(node->graph, DTYPE_F32, node->dims, gains))
                 : floats;
}

static struct hlo_node *plain_of(const struct builder *b, const struct hlo_node *node)
{
    struct value *value = &b->values[node->id];
    if (!value->plain)
        value->plain =
            value->expression ? affine_as_floats(value->expression) : floats_of_codes(b, node);
    return value->plain;
}

static struct quantized_tensor codes_of(const struct builder *b, const struct hlo_node *node)
{
    return b->values[node->id].codes;
}

static struct affine expression_of(const struct builder *b, struct hlo_node *node)
{
    const struct value *value = &b->values[node->id];
    if (node->is_known)
        return express_known(node, false);
    return value->expression ? *value->expression : affine_of_quantized(value->codes);
}

static struct quantized_tensor codes_on(const struct builder *b, struct hlo_node *node,
                                        struct quant_params grid, enum dtype type)
{
    const struct value *value = &b->values[node->id];
    if (!b->plans[node->id].is_integer)
        return quantize_floats(node, grid, type);
    if (!value->expression && quant_params_equal(value->codes.grid, grid))
        return quantized_stored_as(value->codes, type);
    struct affine expression = expression_of(b, node);
    return requantize(&expression, grid, type, b->options->target->is_microcontroller);
}

static struct quantized_tensor own_codes(const struct builder *b, struct hlo_node *node)
{
    const struct node_plan *plan = &b->plans[node->id];
    struct affine *expression = b->values[node->id].expression;
    if (plan->gains && !expression) {
        struct hlo_node *gains = channel_constant(node->graph, DTYPE_F32, node->dims, plan->gains);
        return quantize_floats(hlo_mul(node->graph, node, gains), plan->grid, storage_for(b, plan));
    }
    for (int64_t c = 0; plan->gains && c < expression->channels; c++)
        affine_map_channel(expression, c, plan->gains[c], 0);
    return codes_on(b, node, plan->grid, storage_for(b, plan));
}

/* A loop takes floats where that port has no grid. */
static struct hlo_node *for_port(const struct builder *b, struct hlo_node *node,
                                 struct quant_params port)
{
    if (port.scale == 0)
        return plain_of(b, node);
    return b->plans[node->id].has_codes ? codes_on(b, node, port, DTYPE_S16).node
                                        : quantize_floats(plain_of(b, node), port, DTYPE_S16).node;
}

static struct affine product_expression(const struct builder *b, const struct hlo_node *node)
{
    const struct record *means = ranges_find(b->options->ranges, RECORD_MEANS,
                                             b->study->recorded[node->id].names[RECORD_MEANS]);
    if (means && means->numbers.count != channel_count(node->operands[0]))
        diag_raise(node->graph->module->diag,
                   "the ranges have %d means for '%s', whose input has %lld channels; calibrate "
                   "this model again",
                   means->numbers.count, means->name, (long long)channel_count(node->operands[0]));
    const double *numbers = means ? means->numbers.at : NULL;
    enum dtype wanted = is_channelwise(node) ? DTYPE_NONE : product_storage(b->options->target);
    const struct bounds *channels = b->plans[node->id].input_channels;
    if (b->plans[node->id].reads_wide)
        wanted = DTYPE_S16;
    if (channels)
        return express_product_of_parts(node, plain_of(b, node->operands[0]), channels, numbers,
                                        wanted == DTYPE_NONE ? DTYPE_S8 : wanted);
    struct quantized_tensor input = codes_of(b, node->operands[0]);
    input = wanted == DTYPE_NONE ? input : quantized_stored_as(input, wanted);
    const double *gains = b->plans[node->operands[0]->id].gains;
    return gains ? express_gained_product(node, input, gains, numbers)
                 : express_product(node, input, numbers, b->shared);
}

static struct affine expression_from_inputs(const struct builder *b, const struct hlo_node *node,
                                            const struct form *form)
{
    struct affine x = expression_of(b, form->inputs.at[0]);
    struct hlo_node *last = form->inputs.at[form->inputs.count - 1];
    if (form->kind == FORM_SOFTMAX)
        return integer_softmax(&x, form->reduce->attrs->axes,
                               b->options->mode == QUANTIZE_INT16 ||
                                   b->plans[node->id].grid.is_wide);
    if (form->kind == FORM_MULTIPLY) {
        struct affine y = node->op == HLO_DIV ? express_known(last, true) : expression_of(b, last);
        return express_multiplication(&x, &y);
    }
    if (form->kind == FORM_SUM) {
        affine_add(&x, expression_of(b, last), node->op == HLO_SUB ? -1 : 1);
    } else if (form->kind == FORM_CLAMP) {
        affine_clamp(&x, clamp_of(node));
    } else {
        for (int64_t c = 0; c < x.channels; c++)
            affine_map_channel(&x, c, line_of(node, c).factor, line_of(node, c).offset);
        affine_map_clamp(&x, line_of(node, 0).factor, line_of(node, 0).offset);
    }
    return x;
}

static struct affine build_expression(const struct builder *b, const struct hlo_node *node,
                                      const struct form *form)
{
    switch (form->kind) {
    case FORM_PRODUCT:
        return product_expression(b, node);
    case FORM_TOTAL:
        return express_total(node, codes_of(b, node->operands[0]));
    case FORM_WIDEN:
        return affine_of_integers(plain_of(b, node->operands[0]), 0, GRID_STEPS, 1);
    default:
        return expression_from_inputs(b, node, form);
    }
}

/* The same op, with each float operand as codes on that grid. */
static struct hlo_node *on_codes(const struct builder *b, const struct hlo_node *node,
                                 struct quant_params grid, enum dtype type)
{
    struct hlo_node **operands =
        ARENA_ARRAY(node->graph->module->arena, struct hlo_node *, node->operand_count);
    for (int i = 0; i < node->operand_count; i++)
        operands[i] = node->operands[i]->type == DTYPE_F32
                          ? codes_on(b, node->operands[i], grid, type).node
                          : plain_of(b, node->operands[i]);
    return hlo_add_node(node->graph, node->op, node->type == DTYPE_F32 ? type : node->type,
                        node->dims, operands, node->operand_count, node->attrs);
}

/* Each part has one gain, which is the same as a finer scale. */
static struct hlo_node *join_with_gains(const struct builder *b, const struct hlo_node *node)
{
    const struct node_plan *plan = &b->plans[node->id];
    struct hlo_node **parts =
        ARENA_ARRAY(node->graph->module->arena, struct hlo_node *, node->operand_count);
    const double *gains = plan->gains;
    for (int i = 0; i < node->operand_count; gains += channel_count(node->operands[i++])) {
        struct quant_params grid = plan->grid;
        grid.scale /= (float)*gains;
        parts[i] = codes_on(b, node->operands[i], grid, DTYPE_S16).node;
    }
    return hlo_concatenate(node->graph, parts, node->operand_count, -1);
}

/* Gives codes, or something that is no float. */
static struct hlo_node *build_on_codes(const struct builder *b, struct hlo_node *node,
                                       const struct form *form)
{
    const struct node_plan *plan = &b->plans[node->id];
    if (plan->is_port && node->op == HLO_PARAMETER && b->study->entry)
        return quantize_floats(node, plan->grid, DTYPE_S16).node;
    if (node->op == HLO_PARAMETER) {
        struct hlo_node *input =
            hlo_add_node(node->graph, HLO_PARAMETER, stored_type(plan->grid, DTYPE_S8), node->dims,
                         NULL, 0, node->attrs);
        return node->graph->parameters.at[node->attrs->index] = input;
    }
    if (node->op == HLO_RESULT)
        return hlo_add_node(node->graph, HLO_RESULT, DTYPE_S16, node->dims, node->operands, 1,
                            node->attrs);
    if (form->kind == FORM_TABLE)
        return look_up(node, form->root, codes_of(b, form->root), plan->grid, storage_for(b, plan));
    if (form->kind == FORM_JOIN)
        return plan->gains ? join_with_gains(b, node)
                           : on_codes(b, node, plan->grid, storage_for(b, plan));
    struct quantized_tensor first = codes_of(b, form->inputs.at[0]);
    return node->op == HLO_SELECT ? first.node : on_codes(b, node, first.grid, first.node->type);
}

static void build_node(const struct builder *b, struct hlo_node *node)
{
    const struct node_plan *plan = &b->plans[node->id];
    const struct form *form = &b->study->forms[node->id];
    struct value *value = &b->values[node->id];
    if (!plan->is_integer) {
        value->plain = node;
    } else if (is_expression(form->kind)) {
        struct affine expression = build_expression(b, node, form);
        value->expression = arena_copy(node->graph->module->arena, &expression, sizeof expression);
    } else if (node->type != DTYPE_F32) {
        value->plain = build_on_codes(b, node, form);
    } else {
        value->codes = (struct quantized_tensor){build_on_codes(b, node, form), plan->grid};
    }
    if (plan->has_codes && !value->codes.node) {
        value->codes = own_codes(b, node);
        value->expression = NULL;
    }
}

/* This waits for the end, since tables and limits read the float graph as it was. */
static void connect_plain_nodes(const struct builder *b)
{
    struct hlo_graph *graph = b->study->graph;
    for (int id = 0; id < b->study->node_count; id++) {
        struct hlo_node *node = graph->nodes.at[id];
        const struct value *value = &b->values[id];
        graph->module->source = node->source;
        for (int i = 0; i < node->operand_count && value->plain == node; i++)
            node->operands[i] = for_port(b, node->operands[i], port_of(b->request, node, i));
    }
    for (int i = 0; i < graph->results.count; i++) {
        struct hlo_node *result = graph->results.at[i];
        struct quant_params port = result_port(b->study, b->request, i);
        graph->module->source = result->source;
        bool gives_codes =
            b->options->quantizes_io && is_model_output(b->study, i) && result->type == DTYPE_F32;
        graph->results.at[i] = gives_codes ? quantized_stored_as(codes_of(b, result), DTYPE_S8).node
                                           : for_port(b, result, port);
        if (port.scale != 0 && b->study->entry)
            graph->results.at[i] =
                dequantize_to_floats((struct quantized_tensor){graph->results.at[i], port});
    }
}

/* This comes last, since an expression becomes a tensor only when something reads it. */
static void watch_values(const struct builder *b)
{
    for (int id = 0; id < b->study->node_count; id++) {
        const struct hlo_node *node = b->study->graph->nodes.at[id];
        const struct value *value = &b->values[id];
        node->graph->module->source = node->source;
        if (value->codes.node || value->plain)
            watch_node(b->options->watches, b->study, node, RECORD_RANGE,
                       value->codes.node ? floats_of_codes(b, node) : value->plain);
    }
}

void build_integer_graph(const struct study *study, const struct node_plan *plans,
                         struct plan_request request, const struct quantize_options *options,
                         struct map *shared)
{
    struct hlo_graph *graph = study->graph;
    struct builder b = {
        study,   plans,  request,
        options, shared, ARENA_ARRAY(graph->module->arena, struct value, study->node_count)};
    for (int id = 0; id < study->node_count; id++) {
        struct hlo_node *node = graph->nodes.at[id];
        graph->module->source = node->source;
        if (is_live(&plans[id]) || node->op == HLO_PARAMETER)
            build_node(&b, node);
    }
    connect_plain_nodes(&b);
    if (options->watches)
        watch_values(&b);
    graph->module->source = NULL;
    hlo_sweep(graph);
}
