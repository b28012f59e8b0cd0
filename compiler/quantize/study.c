#include "quantize/study.h"

#include "hlo/builder.h"
#include "hlo/rewrite.h"
#include "passes/attention_form.h"
#include "passes/fusion/live_box.h"
#include "support/text.h"

#include <math.h>

struct hlo_node *before_views(struct hlo_node *node)
{
    while (node->op == HLO_RESHAPE || node->op == HLO_TRANSPOSE || node->op == HLO_BROADCAST ||
           hlo_changes_layout(node) || node->op == HLO_TRIM)
        node = node->operands[0];
    return node;
}

struct bounds own_range(const struct study *study, const struct ranges *ranges,
                        struct hlo_node *node)
{
    const struct hlo_node *source = before_views(node);
    enum form_kind kind = study->forms[source->id].kind;
    struct bounds range = study->limits[source->id].possible,
                  telling = study->limits[node->id].telling;
    bool was_trained = node->graph->module->has_trained_ranges && kind == FORM_CLAMP &&
                       isfinite(range.most - range.least);
    const struct record *record =
        ranges_find(ranges, RECORD_RANGE, study->recorded[source->id].names[RECORD_RANGE]);
    if (record && !was_trained && kind != FORM_SOFTMAX && kind != FORM_WIDEN)
        range = (struct bounds){record->numbers.at[0], record->numbers.at[1]};
    return (struct bounds){fmax(range.least, telling.least), fmin(range.most, telling.most)};
}

bool is_model_input(const struct study *study, const struct hlo_node *node)
{
    return study->entry && node->op == HLO_PARAMETER &&
           node->attrs->index < study->entry->input_names.count;
}

bool is_model_output(const struct study *study, int result)
{
    return study->entry && result < study->entry->output_names.count;
}

/* w . x => transpose(transpose(x) . transpose(w)) */
static struct hlo_node *put_weights_right(struct hlo_node *node, void *context)
{
    (void)context;
    struct hlo_graph *graph = node->graph;
    if (node->op != HLO_DOT || node->type != DTYPE_F32 || node->is_known ||
        !node->operands[0]->is_known || hlo_rank(node) != 2)
        return NULL;
    struct hlo_node *x = hlo_transpose(graph, node->operands[1], DIMS(1, 0));
    struct hlo_node *weights = hlo_transpose(graph, node->operands[0], DIMS(1, 0));
    return hlo_transpose(graph, hlo_dot_as(graph, node->type, x, weights), DIMS(1, 0));
}

/* Until they are numbered, the records have their nodes' own names. */
static void want_record(const struct study *study, const struct hlo_node *node,
                        enum record_kind kind, const struct hlo_node *reader)
{
    if (node->type != DTYPE_F32 || node->is_known)
        return;
    const char *source = node->op == HLO_PARAMETER ? reader->source : node->source;
    if (is_model_input(study, node))
        source = study->entry->input_names.at[node->attrs->index];
    study->recorded[node->id].names[kind] = study->recorded[node->id].source = source ? source : "";
}

static bool is_always_continued(const struct study *study, const struct hlo_node *user,
                                const struct hlo_node *input)
{
    enum form_kind kind = study->forms[user->id].kind;
    return (kind == FORM_LINEAR || kind == FORM_CLAMP) && input->user_count == 1 &&
           can_continue(study->forms, user, input);
}

static void want_records(const struct study *study)
{
    const struct hlo_graph *graph = study->graph;
    for (int i = 0; i < graph->results.count && is_model_output(study, i); i++) {
        want_record(study, before_views(graph->results.at[i]), RECORD_RANGE, graph->results.at[i]);
        study->recorded[graph->results.at[i]->id].keeps_extremes = true;
    }
    for (int id = graph->nodes.count - 1; id >= 0; id--) {
        const struct hlo_node *node = graph->nodes.at[id];
        const struct form *form = &study->forms[id];
        bool ranks = form->kind == FORM_SOFTMAX || form->kind == FORM_COMPARE ||
                     (form->kind == FORM_MOVE && study->recorded[id].keeps_extremes);
        for (int i = 0; i < form->inputs.count; i++) {
            if (!is_always_continued(study, node, form->inputs.at[i]))
                want_record(study, before_views(form->inputs.at[i]), RECORD_RANGE, node);
            study->recorded[form->inputs.at[i]->id].keeps_extremes |= ranks;
        }
        if (is_model_input(study, node))
            want_record(study, node, RECORD_RANGE, node);
        if (form->kind == FORM_PRODUCT)
            want_record(study, node, RECORD_MEANS, node);
        study->recorded[id].has_shares =
            study->forms[before_lines(study->forms, node)->id].kind == FORM_PRODUCT &&
            !study->recorded[id].keeps_extremes && channel_count(node) > 1;
    }
}

/* Of the values from a node that has a Fourier transform, only the last keeps its name, and only if
 * it is not both parts of a spectrum. Stored files have names such as "rfft#slice" for values
 * inside a transform, whose ranges would be wrong for its result. */
static void mark_transform_records(const struct study *study)
{
    const struct hlo_graph *graph = study->graph;
    struct arena *arena = graph->module->arena;
    struct map is_taken = {0}; /* by the name of such a node */
    for (int id = 0; id < graph->nodes.count; id++)
        if (graph->nodes.at[id]->op == HLO_FFT && graph->nodes.at[id]->source)
            map_put(arena, &is_taken, graph->nodes.at[id]->source, ARENA_NEW(arena, bool));
    for (int id = graph->nodes.count - 1; id >= 0; id--) {
        const struct hlo_node *node = graph->nodes.at[id];
        const char **name = &study->recorded[id].names[RECORD_RANGE];
        bool *taken = *name ? map_get(&is_taken, *name) : NULL;
        if (!taken)
            continue;
        if (*taken || (node->op == HLO_FFT && !node->attrs->inverse))
            *name = text_format(arena, "%s#spectrum", *name);
        *taken = true;
    }
}

bool is_cell(const struct study *study)
{
    for (int id = 0; id < study->node_count && study->loop; id++)
        if (study->forms[id].kind == FORM_PRODUCT)
            return true;
    return false;
}

struct walk {
    struct arena *arena;
    study_list studies;
    struct map seen;                /* graphs, which loops may share */
    struct map taken[RECORD_KINDS]; /* from a name to how often it was wanted */
};

/* Of the values that came from one node of the model, the last has its name. */
static const char *claim_name(struct walk *walk, const struct study *study, enum record_kind kind,
                              const char *name, const struct hlo_node *node)
{
    struct arena *arena = walk->arena;
    name = text_format(arena, "%s%s", study->prefix, name);
    if (!*name || map_get(&walk->taken[kind], name))
        name = text_format(arena, "%s#%s", name, hlo_ops[node->op].name);
    for (int *count; (count = map_get(&walk->taken[kind], name));)
        name = text_format(arena, "%s#%d", name, ++*count + 1);
    map_put(arena, &walk->taken[kind], name, ARENA_NEW(arena, int));
    return name;
}

static const struct live_box *find_real_parts(const struct hlo_graph *graph)
{
    if (hlo_sizes(graph)->origins.count == 0)
        return NULL;
    struct live_box *boxes = ARENA_ARRAY(graph->module->arena, struct live_box, graph->nodes.count);
    for (int i = 0; i < graph->results.count; i++)
        live_need_whole(boxes, graph->results.at[i]);
    for (int id = graph->nodes.count - 1; id >= 0; id--)
        live_need_operands(boxes, graph->nodes.at[id]);
    return boxes;
}

/* The study has only its graph and its place in the module so far. */
static void study_graph(struct walk *walk, struct study study)
{
    struct hlo_graph *graph = study.graph;
    void **slot =
        map_slot(walk->arena, &walk->seen, (const void *)&graph, sizeof(struct hlo_graph *));
    if (*slot)
        return;
    *slot = graph;
    study.node_count = graph->nodes.count;
    study.forms = find_forms(graph, false);
    study.limits = find_limits(graph, study.forms);
    study.recorded = ARENA_ARRAY(walk->arena, struct recorded, graph->nodes.count);
    study.real_parts = find_real_parts(graph);
    want_records(&study);
    mark_transform_records(&study);
    for (int id = graph->nodes.count - 1; id >= 0; id--) {
        const struct hlo_node *node = graph->nodes.at[id];
        const char **names = study.recorded[id].names;
        for (enum record_kind kind = 0; kind < RECORD_KINDS; kind++)
            names[kind] = names[kind] ? claim_name(walk, &study, kind, names[kind], node) : NULL;
        for (int i = 0; i < node->attrs->graph_count; i++)
            study_graph(walk, (struct study){.graph = node->attrs->graphs[i],
                                             .loop = node->op == HLO_WHILE ? node : NULL,
                                             .prefix = study.prefix});
    }
    VEC_PUSH(walk->arena, &walk->studies, study);
}

/* These records are named after all others, so that those have the same names without them. */
static void add_cells(struct walk *walk, struct study *study)
{
    const struct hlo_graph *graph = study->graph;
    study->forms = find_forms(graph, true);
    study->limits = find_limits(graph, study->forms);
    struct study more = *study;
    more.recorded = ARENA_ARRAY(walk->arena, struct recorded, study->node_count);
    if (is_cell(study)) {
        for (int i = 0; i < graph->parameters.count; i++)
            want_record(&more, graph->parameters.at[i], RECORD_RANGE, study->loop);
        for (int i = 0; i < graph->results.count; i++)
            want_record(&more, before_views(graph->results.at[i]), RECORD_RANGE, study->loop);
    }
    want_records(&more);
    for (int id = study->node_count - 1; id >= 0; id--) {
        struct recorded *own = &study->recorded[id];
        const char *name = more.recorded[id].names[RECORD_RANGE];
        if (!name || own->names[RECORD_RANGE])
            continue;
        own->source = more.recorded[id].source;
        own->names[RECORD_RANGE] = claim_name(walk, study, RECORD_RANGE, name, graph->nodes.at[id]);
    }
}

/* Most of attention's operands have records for their views' sake. The others get names that no
 * other record could take. */
static void add_attention(struct walk *walk, const struct study *study, const struct hlo_node *mix)
{
    struct attention attention;
    if (!find_attention(mix, true, &attention))
        return;
    struct hlo_node *operands[] = {attention.scores->operands[0], attention.scores->operands[1],
                                   mix->operands[!attention.side]};
    for (size_t i = 0; i < COUNT_OF(operands); i++) {
        const struct hlo_node *node = before_views(operands[i]);
        const char **name = &study->recorded[node->id].names[RECORD_RANGE];
        if (*name || node->op == HLO_MASK)
            continue;
        want_record(study, node, RECORD_RANGE, mix);
        if (*name)
            *name = claim_name(walk, study, RECORD_RANGE,
                               text_format(walk->arena, "%s#attention", *name), node);
    }
}

study_list study_module(struct hlo_module *module, bool with_cells)
{
    hlo_rewrite_module(module, put_weights_right, NULL);
    struct walk walk = {.arena = module->arena};
    for (int i = 0; i < module->entries.count; i++) {
        const struct hlo_entry *entry = module->entries.at[i];
        const char *prefix =
            module->entries.count > 1 ? text_format(module->arena, "%s:", entry->name) : "";
        study_graph(&walk, (struct study){.graph = entry->graph, .entry = entry, .prefix = prefix});
    }
    for (int i = 0; i < walk.studies.count && with_cells; i++)
        add_cells(&walk, &walk.studies.at[i]);
    for (int i = 0; i < walk.studies.count; i++)
        for (int id = 0; id < walk.studies.at[i].node_count; id++)
            add_attention(&walk, &walk.studies.at[i], walk.studies.at[i].graph->nodes.at[id]);
    return walk.studies;
}
