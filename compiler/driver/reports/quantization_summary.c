#include "driver/reports/quantization_summary.h"

#include "driver/quantizing/error_text.h"
#include "driver/reports/summary_line.h"

enum { MOST_NODES = 12, MOST_LAYERS = 3 };

static const char *narrow_kind(enum quantize_mode mode)
{
    if (mode == QUANTIZE_BF16)
        return "in bfloat16";
    return mode == QUANTIZE_FP16 ? "with float16 weights" : "with int8 weights";
}

static void add_products(struct text *out, const struct quantize_report *report)
{
    const struct {
        int count;
        const char *kind;
    } kinds[] = {
        {report->fixed_products - report->wide_products, "in int8"},
        {report->wide_products, "in int16 with int8 weights"},
        {report->dynamic_products, "in int8 with ranges taken at run time"},
        {report->narrow_products, narrow_kind(report->mode)},
        {report->float_products, "in float"},
    };
    struct text line = {.arena = out->arena};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (kinds[i].count > 0)
            text_printf(&line, "%s%d %s", line.length ? ", " : "", kinds[i].count, kinds[i].kind);
    summary_line(out, "products", line.length ? text_string(&line) : "none to quantize");
}

static void add_nodes(struct text *out, const char *heading, string_list nodes)
{
    int count = nodes.count;
    for (int i = 0; i < count && i < MOST_NODES; i++)
        summary_line(out, i ? "" : heading, nodes.at[i]);
    if (count > MOST_NODES)
        summary_line(
            out, "",
            text_format(out->arena, "and %d more, which --json lists", count - MOST_NODES));
}

void add_quantization_lines(struct text *out, const struct quantize_report *report)
{
    const double least_gain = 1.2; /* a smaller one is within the estimate's error */
    if (report->bf16_cpu && report->bf16_gain >= least_gain)
        summary_line(out, "estimate",
                     text_format(out->arena,
                                 "on %s, --quantize bf16 would make the products up to %.1f times "
                                 "as fast, with less precision",
                                 report->bf16_cpu, report->bf16_gain));
    if (report->mode == QUANTIZE_NONE)
        return;
    add_products(out, report);
    add_nodes(out, "widened", report->widened_layers);
    add_nodes(out, "stays float", report->float_nodes);
    for (int i = 0; i < report->outputs.count; i++)
        summary_line(out, "error",
                     output_error_text(out->arena, &report->outputs.at[i], report->sample_count));
    for (int i = 0; i < report->layers.count && i < MOST_LAYERS; i++)
        summary_line(out, i ? "" : "loses most",
                     layer_error_text(out->arena, &report->layers.at[i]));
}
