#include "quantize/mixed_ranges.h"

#include "quantize/moved_axes.h"

#include <math.h>

/* The smallest part on a common grid then has 32 narrow codes, or 256 wide ones. */
enum { MOST_RATIO = 8, MOST_WIDE_RATIO = 32 };

struct finder {
    const struct study *study;
    const struct ranges *ranges;
    bool quantizes_io, is_wide;
    struct parts *parts;
};

/* What a grid would have to cover. */
static double extent_of(struct bounds range)
{
    return fmax(range.most, 0) - fmin(range.least, 0);
}

static double own_extent(const struct finder *f, struct hlo_node *node)
{
    return extent_of(own_range(f->study, f->ranges, node));
}

/* Zeros are exact on any grid, and what has no range stays float anyway. */
static bool is_swamped(const struct finder *f, double small, double large)
{
    return small > 0 && isfinite(large) &&
           large > (f->is_wide ? MOST_WIDE_RATIO : MOST_RATIO) * small;
}

/* A leaky ReLU, which picks between two scalings of one tensor, is no join. A sum of pads is. */
static bool is_join(const struct form *forms, const struct hlo_node *node)
{
    const struct form *form = &forms[node->id];
    if (form->kind != FORM_JOIN && form->kind != FORM_SUM)
        return false;
    const struct hlo_node *first = form->inputs.at[0],
                          *last = form->inputs.at[form->inputs.count - 1];
    if (form->kind == FORM_SUM)
        return first->op == HLO_PAD && last->op == HLO_PAD;
    return node->op == HLO_CONCATENATE || before_lines(forms, first) != before_lines(forms, last);
}

static void find_final(const struct finder *f)
{
    const struct hlo_graph *graph = f->study->graph;
    int *final_uses = ARENA_ARRAY(graph->module->arena, int, f->study->node_count);
    for (int i = 0; i < graph->results.count && is_model_output(f->study, i); i++)
        final_uses[graph->results.at[i]->id]++;
    for (int id = f->study->node_count - 1; id >= 0; id--) {
        const struct hlo_node *node = graph->nodes.at[id];
        enum form_kind kind = f->study->forms[id].kind;
        bool picks = kind == FORM_JOIN
                         ? is_join(f->study->forms, node)
                         : kind == FORM_MOVE && (hlo_class_of(node) == HLO_CLASS_MOVEMENT ||
                                                 hlo_changes_layout(node));
        f->parts[id].is_final = picks && final_uses[id] == node->user_count;
        for (int i = 0; i < node->operand_count && f->parts[id].is_final; i++)
            final_uses[node->operands[i]->id]++;
    }
}

/* A slice of a far smaller range than its source shows that the source is mixed. */
static void mark_source(const struct finder *f, struct hlo_node *slice)
{
    const struct form *forms = f->study->forms;
    if (forms[slice->id].kind != FORM_MOVE ||
        (slice->op != HLO_SLICE && slice->op != HLO_DYNAMIC_SLICE && slice->op != HLO_GATHER))
        return;
    /* The range of a gate is small only because it saturates, and 16 bits serve it well enough. */
    if (f->is_wide && isfinite(extent_of(f->study->limits[slice->id].telling)))
        return;
    struct hlo_node *origin = f->study->graph->nodes.at[forms[slice->id].origin->id];
    if (!is_swamped(f, own_extent(f, slice), own_extent(f, origin)) ||
        (f->quantizes_io && is_model_input(f->study, origin)))
        return;
    for (const struct hlo_node *node = slice; node != origin;) {
        node = forms[node->id].inputs.at[0];
        f->parts[node->id].is_mixed = true;
    }
}

static struct bounds *new_channels(const struct hlo_node *node)
{
    return ARENA_ARRAY(node->graph->module->arena, struct bounds, channel_count(node));
}

static const struct bounds *concatenated_channels(const struct finder *f,
                                                  const struct hlo_node *node)
{
    struct bounds *channels = new_channels(node), *next = channels;
    for (int i = 0; i < node->operand_count; i++) {
        struct hlo_node *input = node->operands[i];
        const struct parts *part = &f->parts[input->id];
        struct bounds range = own_range(f->study, f->ranges, input);
        if (!part->channels && (part->is_mixed || !isfinite(extent_of(range))))
            return NULL;
        for (int64_t c = 0; c < channel_count(input); c++)
            *next++ = part->channels ? part->channels[c] : range;
    }
    return channels;
}

static struct bounds mapped_range(const struct hlo_node *node, enum form_kind kind, int64_t channel,
                                  struct bounds x)
{
    if (kind == FORM_CLAMP)
        return bounds_within(x, clamp_of(node));
    struct line line =
        kind == FORM_TOTAL ? (struct line){(double)total_terms(node), 0} : line_of(node, channel);
    double a = x.least * line.factor + line.offset, b = x.most * line.factor + line.offset;
    return (struct bounds){fmin(a, b), fmax(a, b)};
}

/* The channels of one part keep one range, which covers them all. */
static const struct bounds *mapped_channels(const struct finder *f, struct hlo_node *node,
                                            const struct bounds *before)
{
    struct bounds *channels = new_channels(node), whole = own_range(f->study, f->ranges, node);
    for (int64_t first = 0, end; first < channel_count(node); first = end) {
        struct bounds range = {INFINITY, -INFINITY};
        for (end = first; end < channel_count(node) && before[end].least == before[first].least &&
                          before[end].most == before[first].most;
             end++)
            range = bounds_of_either(
                range, mapped_range(node, f->study->forms[node->id].kind, end, before[end]));
        for (int64_t c = first; c < end; c++)
            channels[c] = bounds_within(range, whole);
    }
    return channels;
}

static const struct bounds *inherited_channels(const struct finder *f, struct hlo_node *node)
{
    const struct form *form = &f->study->forms[node->id];
    const struct hlo_node *input = form->inputs.count == 1 ? form->inputs.at[0] : NULL;
    const struct bounds *before = input ? f->parts[input->id].channels : NULL;
    if (!before || f->parts[node->id].axes != last_axis_bit(node))
        return NULL;
    if (node->op == HLO_SLICE && node->attrs->strides.at[hlo_rank(node) - 1] == 1 &&
        moved_axes(node, input, last_axis_bit(input)) == last_axis_bit(node))
        return before + node->attrs->low.at[hlo_rank(node) - 1];
    if (!keeps_channels(node, input))
        return NULL;
    if (form->kind == FORM_LINEAR || form->kind == FORM_CLAMP || form->kind == FORM_TOTAL)
        return mapped_channels(f, node, before);
    return form->kind == FORM_MOVE ? before : NULL;
}

static void judge_channels(const struct finder *f, struct parts *own, int64_t count)
{
    double widest = 0;
    own->finest = INFINITY;
    for (int64_t c = 0; c < count; c++) {
        double extent = extent_of(own->channels[c]);
        widest = fmax(widest, extent);
        own->finest = extent > 0 ? fmin(own->finest, extent) : own->finest;
    }
    own->is_mixed = is_swamped(f, own->finest, widest);
}

static void judge_join(const struct finder *f, struct hlo_node *node)
{
    const struct form *form = &f->study->forms[node->id];
    struct parts *own = &f->parts[node->id];
    own->axes |= joined_axes(node);
    if (node->op == HLO_CONCATENATE && own->axes == last_axis_bit(node))
        own->channels = concatenated_channels(f, node);
    if (own->channels) {
        judge_channels(f, own, channel_count(node));
        return;
    }
    double widest = 0;
    for (int i = 0; i < form->inputs.count; i++) {
        struct hlo_node *input = form->inputs.at[i];
        double extent = own_extent(f, input);
        widest = fmax(widest, extent);
        if (extent > 0 && !input->is_known) /* a small filling is only rounded, as any value is */
            own->finest = fmin(own->finest, extent);
    }
    if (node->op != HLO_CONCATENATE) /* it may never pick the extremes */
        widest = fmin(widest, own_extent(f, node));
    own->is_mixed |= is_swamped(f, own->finest, widest);
}

/* Parts that are not yet too far apart are followed only while later joins could add to them. */
static void inherit(const struct finder *f, struct hlo_node *node)
{
    struct parts *own = &f->parts[node->id];
    enum form_kind kind = f->study->forms[node->id].kind;
    bool picks = kind == FORM_MOVE || kind == FORM_JOIN;
    for (int i = 0; i < node->operand_count; i++) {
        const struct parts *input = &f->parts[node->operands[i]->id];
        unsigned axes = moved_axes(node, node->operands[i], input->axes);
        if (axes == 0 || !(picks || input->is_mixed || input->channels))
            continue;
        own->axes |= axes;
        own->is_mixed |= input->is_mixed;
        own->finest = picks ? fmin(own->finest, input->finest) : INFINITY;
    }
}

static void follow_norm(const struct finder *f, const struct hlo_node *node)
{
    struct parts *own = &f->parts[node->id];
    bool meets_root = false, meets_data = false;
    for (int i = 0; i < node->operand_count; i++) {
        bool normalizes = f->parts[node->operands[i]->id].normalizes;
        meets_root |= normalizes;
        meets_data |= !normalizes && !node->operands[i]->is_known;
    }
    own->normalizes = (node->op == HLO_SQRT && own->is_mixed) || (meets_root && !meets_data);
    if (node->op == HLO_LOG ||
        (meets_root && meets_data && (node->op == HLO_MUL || node->op == HLO_DIV)))
        *own = (struct parts){.finest = INFINITY};
}

/* An output of int8 has one grid in any case, and so has what was trained with one. */
static bool has_one_grid_anyway(const struct finder *f, int id)
{
    return (f->quantizes_io && f->parts[id].is_final) ||
           (f->study->graph->module->has_trained_ranges &&
            isfinite(extent_of(f->study->limits[id].telling)));
}

/* Wide codes have no zero point, so each part can keep a scale of its own where they are joined. */
static void find_gained(const struct finder *f)
{
    const struct hlo_graph *graph = f->study->graph;
    int *products = ARENA_ARRAY(graph->module->arena, int, f->study->node_count);
    for (int id = 0; id < f->study->node_count; id++)
        if (f->study->forms[id].kind == FORM_PRODUCT)
            products[graph->nodes.at[id]->operands[0]->id]++;
    for (int id = 0; id < f->study->node_count; id++) {
        const struct hlo_node *node = graph->nodes.at[id];
        struct parts *own = &f->parts[id];
        own->needs_gains = own->is_mixed && own->channels && node->op == HLO_CONCATENATE &&
                           products[id] == node->user_count;
        for (int i = 0; i < node->operand_count; i++)
            own->needs_gains &= !f->parts[node->operands[i]->id].is_mixed;
        own->is_mixed &= !own->needs_gains;
    }
}

const struct parts *find_parts(const struct study *study, const struct ranges *ranges,
                               bool quantizes_io, bool is_wide)
{
    struct finder f = {study, ranges, quantizes_io, is_wide,
                       ARENA_ARRAY(study->graph->module->arena, struct parts, study->node_count)};
    find_final(&f);
    for (int id = 0; id < study->node_count; id++) {
        struct hlo_node *node = study->graph->nodes.at[id];
        struct parts *own = &f.parts[id];
        own->finest = INFINITY;
        if (node->type != DTYPE_F32 || node->is_known)
            continue;
        inherit(&f, node);
        follow_norm(&f, node);
        own->channels = inherited_channels(&f, node);
        if (is_join(study->forms, node))
            judge_join(&f, node);
        else if (own->channels)
            judge_channels(&f, own, channel_count(node));
        own->is_mixed &= !has_one_grid_anyway(&f, id);
    }
    for (int id = 0; id < study->node_count; id++)
        mark_source(&f, study->graph->nodes.at[id]);
    if (is_wide)
        find_gained(&f);
    return f.parts;
}

void exempt_mixed(const struct study *study, const struct parts *parts, bool *is_exempt)
{
    for (int id = 0; id < study->node_count; id++) {
        const struct form *form = &study->forms[id];
        bool is_product = form->kind == FORM_PRODUCT;
        is_exempt[id] |= parts[id].is_mixed && !is_product;
        for (int i = 0; i < form->inputs.count; i++) {
            const struct parts *input = &parts[form->inputs.at[i]->id];
            is_exempt[id] |= input->is_mixed && !(is_product && input->channels);
        }
    }
}
