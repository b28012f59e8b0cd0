#include "quantize/quantize.h"

#include "hlo/entry_sizes.h"
#include "hlo/rewrite.h"
#include "passes/passes.h"
#include "quantize/attention.h"
#include "quantize/bfloat16.h"
#include "quantize/dynamic.h"
#include "quantize/exemptions.h"
#include "quantize/gains.h"
#include "quantize/integer_graph.h"
#include "quantize/loop_grids.h"
#include "quantize/weight_only.h"
#include "quantize/widths.h"

struct quantizer {
    struct arena *arena;
    const struct quantize_options *options;
    struct quantized result;
    struct attention_plan attention; /* of the present graph */
    struct map shared_weights, float_sources, narrow_sources, widened_sources;
    struct map loops; /* from a body to its ports */
    struct map kept;  /* the nodes that stay float, weights and all, by address */
};

static void add_io_grid(struct quantizer *q, const struct hlo_node *node, const char *name,
                        struct quant_params grid)
{
    if (node->type == DTYPE_F32 && grid.scale == 0)
        diag_raise(q->arena->diag,
                   "--quantize-io needs the range of '%s'; give samples with --calibration, or "
                   "leave the inputs and outputs float",
                   name);
    VEC_PUSH(q->arena, &q->result.io_params, grid);
}

static void add_io_grids(struct quantizer *q, const struct hlo_entry *entry,
                         const struct node_plan *plans)
{
    for (int i = 0; i < entry_input_count(entry); i++) {
        const struct hlo_node *input = entry->graph->parameters.at[i];
        add_io_grid(q, input, entry->input_names.at[i], plans[input->id].grid);
    }
    for (int i = 0; i < entry_output_count(entry); i++) {
        const struct hlo_node *output = entry->graph->results.at[i];
        add_io_grid(q, output, entry->output_names.at[i], plans[output->id].grid);
    }
}

static bool computes_in_float(const struct hlo_node *node)
{
    enum hlo_class class = hlo_class_of(node);
    if (node->is_known || class == HLO_CLASS_SOURCE || class == HLO_CLASS_MOVEMENT ||
        class == HLO_CLASS_CONTROL || node->op == HLO_DYNAMIC_UPDATE || hlo_changes_layout(node))
        return false;
    return dtype_is(node->type, TYPES_FLOAT) || dtype_is(node->operands[0]->type, TYPES_FLOAT);
}

static void add_once(struct quantizer *q, string_list *names, struct map *seen, const char *name)
{
    if (!name || map_get(seen, name))
        return;
    map_put(q->arena, seen, name, q);
    VEC_PUSH(q->arena, names, name);
}

static void note_width(struct quantizer *q, const struct study *study, struct hlo_node *node,
                       bool is_wide)
{
    struct quantize_report *report = &q->result.report;
    if (!is_wide)
        add_once(q, &report->narrow_layers, &q->narrow_sources, layer_of(study, node));
    else if (report->mode == QUANTIZE_INT8 && is_widened(study, q->options->ranges, node))
        add_once(q, &report->widened_layers, &q->widened_sources, layer_of(study, node));
}

static void note_plan(struct quantizer *q, const struct study *study, const struct node_plan *plans)
{
    struct quantize_report *report = &q->result.report;
    for (int id = 0; id < study->node_count; id++) {
        struct hlo_node *node = study->graph->nodes.at[id];
        const struct node_plan *plan = &plans[id];
        report->fixed_products += plan->is_integer && study->forms[id].kind == FORM_PRODUCT;
        report->wide_products += plan->is_integer && plan->reads_wide;
        if (plan->could_widen || plan->grid.is_wide)
            note_width(q, study, node, plan->grid.is_wide);
        if (plan->is_integer && plan->input_channels)
            note_width(q, study, node->operands[0], plan->reads_wide);
        if (!plan->is_integer && is_live(plan) && computes_in_float(node) &&
            !is_planned_attention(&q->attention, node))
            add_once(q, &report->float_nodes, &q->float_sources, node->source);
    }
}

static void **kept_slot(struct quantizer *q, const struct hlo_node *node)
{
    return map_slot(q->arena, &q->kept, (const void *)&node, sizeof(const struct hlo_node *));
}

static struct hlo_node *narrow_node(struct hlo_node *node, void *context)
{
    struct quantizer *q = context;
    bool is_product = hlo_class_of(node) == HLO_CLASS_CONTRACTION &&
                      dtype_is(node->type, TYPES_FLOAT) && !node->is_known;
    if (!is_product && node->op != HLO_GATHER)
        return NULL;
    enum quantize_mode mode = q->options->mode;
    struct hlo_node *replacement =
        *kept_slot(q, node) ? NULL : narrowed(node, q->options, &q->shared_weights);
    struct quantize_report *report = &q->result.report;
    if (is_planned_attention(&q->attention, node)) /* its weights were no softmax */
        add_once(q, &report->float_nodes, &q->float_sources, node->source);
    if (is_product && !replacement)
        report->float_products++;
    else if (is_product && mode == QUANTIZE_DYNAMIC && suits_dynamic_ranges(node))
        report->dynamic_products++;
    else if (is_product)
        report->narrow_products++;
    return replacement;
}

static void quantize_graph(struct quantizer *q, const struct study *study)
{
    const struct quantize_options *options = q->options;
    bool *is_exempt = find_exemptions(study, options->kept);
    const struct parts *parts = NULL;
    bool is_wide = options->mode == QUANTIZE_INT16;
    if (has_fixed_ranges(options->mode)) {
        parts = find_parts(study, options->ranges, options->quantizes_io, is_wide);
        exempt_mixed(study, parts, is_exempt);
    }
    for (int id = 0; id < study->node_count; id++)
        if (is_exempt[id])
            *kept_slot(q, study->graph->nodes.at[id]) = q;
    if (has_fixed_ranges(options->mode)) {
        struct plan_request request = {options->ranges,       parts,   is_exempt,
                                       options->quantizes_io, is_wide, .loops = &q->loops};
        struct node_plan *plans = plan_with_ports(study, &request);
        choose_gains(study, request, plans);
        if (study->entry && options->quantizes_io)
            add_io_grids(q, study->entry, plans);
        if (!is_wide)
            q->attention = plan_integer_attention(study, options->ranges, parts, is_exempt);
        note_plan(q, study, plans);
        build_integer_graph(study, plans, request, options, &q->shared_weights);
        q->result.report.fixed_products += build_integer_attention(study->graph, &q->attention);
    } else if (options->watches) {
        for (int id = 0; id < study->node_count; id++)
            watch_node(options->watches, study, study->graph->nodes.at[id], RECORD_RANGE,
                       study->graph->nodes.at[id]);
    }
    hlo_rewrite(study->graph, narrow_node, q);
}

struct quantized quantize_module(struct hlo_module *module, const struct quantize_options *options)
{
    struct quantizer q = {module->arena, options, .result.report.mode = options->mode};
    study_list studies = study_module(module, options->mode == QUANTIZE_INT16);
    check_exemptions(module->arena, studies, options->kept);
    for (int i = 0; i < studies.count; i++)
        quantize_graph(&q, &studies.at[i]);
    if (options->mode == QUANTIZE_BF16)
        share_bf16_inputs(module);
    merge_duplicates(module, NULL);
    return q.result;
}
