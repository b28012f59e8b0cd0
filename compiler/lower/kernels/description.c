#include "lower/kernels/description.h"

#include "hlo/fft.h"
#include "passes/anchor.h"
#include "passes/fusion/fusion_form.h"
#include "support/integer.h"
#include "support/text.h"

#include <math.h>

struct kernel_work kernel_work(const struct hlo_graph *body)
{
    const struct hlo_node *root = body->results.at[0], *anchor = fusion_anchor(body);
    const struct hlo_node *written =
        hlo_class_of(root) == HLO_CLASS_UPDATE ? root->operands[1] : root;
    struct kernel_work work = {0, (double)hlo_bytes(written)};
    for (int id = 0; id < body->nodes.count; id++) {
        const struct hlo_node *node = body->nodes.at[id];
        if (node->op == HLO_PARAMETER)
            work.bytes += (double)hlo_bytes(node);
        else if (hlo_class_of(node) == HLO_CLASS_ELEMENTWISE)
            work.operations += (double)hlo_count(node);
        else if (node->op == HLO_FUSION)
            work.operations += kernel_work(node->attrs->graphs[0]).operations;
        else if (node->op == HLO_FFT) /* by convention, 5 n log2 n for n complex points */
            work.operations += 2.5 * (double)hlo_count(node) * log2((double)fft_length(node));
        else if (node->op == HLO_REDUCE || hlo_class_of(node) == HLO_CLASS_SEQUENTIAL)
            work.operations += (double)hlo_count(node->operands[0]);
        /* These touch only a part of their first operand. */
        bool picks = node->op == HLO_GATHER || node->op == HLO_SLICE ||
                     node->op == HLO_DYNAMIC_SLICE || hlo_class_of(node) == HLO_CLASS_UPDATE;
        const struct hlo_node *whole = picks ? node->operands[0] : NULL;
        while (whole && whole->user_count == 1 &&
               (whole->op == HLO_RESHAPE || whole->op == HLO_TRANSPOSE))
            whole = whole->operands[0];
        if (whole && whole->op == HLO_PARAMETER && whole->user_count == 1)
            work.bytes -= (double)max64(hlo_bytes(whole) - hlo_bytes(written), 0);
    }
    if (anchor)
        work.operations = anchor->op == HLO_REDUCE_WINDOW
                              ? (double)hlo_count(anchor) * (double)anchor_terms(anchor)
                              : 2 * kernel_multiply_adds(body);
    return work;
}

double kernel_multiply_adds(const struct hlo_graph *body)
{
    double products = 0;
    for (int id = 0; id < body->nodes.count; id++) {
        const struct hlo_node *node = body->nodes.at[id];
        if (node->op == HLO_DOT || node->op == HLO_CONVOLUTION)
            products += (double)hlo_count(node) * (double)anchor_terms(node);
        else if (node->op == HLO_FUSION)
            products += kernel_multiply_adds(node->attrs->graphs[0]);
    }
    return products;
}

const char *kernel_shape_text(struct arena *arena, const struct hlo_graph *body)
{
    const struct hlo_node *anchor = fusion_anchor(body);
    int stages = 0;
    for (int id = 0; id < body->nodes.count; id++)
        stages += body->nodes.at[id]->op == HLO_FUSION;
    if (stages > 0)
        return text_format(arena, "%d kernel%s to %s", stages, stages > 1 ? "s" : "",
                           dims_text(arena, body->results.at[0]->dims));
    if (!anchor)
        return dims_text(arena, body->results.at[0]->dims);
    struct dims second =
        anchor->op == HLO_REDUCE_WINDOW ? anchor->attrs->window : anchor->operands[1]->dims;
    struct text text = {.arena = arena};
    text_printf(&text, "%s * %s", dims_text(arena, anchor->operands[0]->dims),
                dims_text(arena, second));
    if (!dims_all(anchor->attrs->strides, 1))
        text_printf(&text, " / %s", dims_text(arena, anchor->attrs->strides));
    return text_string(&text);
}

/* Equal constants are merged, with their broadcasts, under the name of whichever came first. */
static bool names_its_work(const struct hlo_node *node)
{
    bool is_shared = node->is_known || node->op == HLO_BROADCAST;
    return node->source && hlo_class_of(node) != HLO_CLASS_SOURCE &&
           (!is_shared || node == node->graph->results.at[0]);
}

source_list kernel_sources(struct arena *arena, const struct hlo_graph *body)
{
    const struct hlo_node *anchor = fusion_anchor(body);
    source_list sources = {0};
    struct map seen = {0};
    for (int id = anchor ? -1 : 0; id < body->nodes.count; id++) {
        const struct hlo_node *node = id < 0 ? anchor : body->nodes.at[id];
        if (!names_its_work(node) || map_get(&seen, node->source))
            continue;
        map_put(arena, &seen, node->source, &seen);
        VEC_PUSH(arena, &sources, node->source);
    }
    return sources;
}

const char *kernel_sources_text(struct arena *arena, const struct hlo_graph *body, int most)
{
    source_list sources = kernel_sources(arena, body);
    struct text text = {.arena = arena};
    for (int i = 0; i < sources.count && i < most; i++)
        text_printf(&text, "%s%s", i > 0 ? ", " : "", sources.at[i]);
    if (sources.count > most)
        text_printf(&text, " and %d more", sources.count - most);
    return text_string(&text);
}
