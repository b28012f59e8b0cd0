#include "quantize/output_kinds.h"

#include "hlo/entry_sizes.h"
#include "quantize/limits.h"
#include "quantize/watches.h"

#include <math.h>

struct traits {
    bool follows_product, is_chosen, has_probabilities;
    const struct hlo_node *watch;
};

static bool is_probability(struct bounds range)
{
    return range.least >= 0 && range.most > 0.5 && range.most <= 1;
}

/* A product blends whatever was chosen before it. A select that only shapes one tensor's elements,
 * as in an ELU, chooses nothing. */
static struct traits traits_of(const struct traits *traits, const struct hlo_node *node,
                               const struct form *form, struct bounds possible)
{
    struct traits own = {.has_probabilities = !node->is_known && is_probability(possible)};
    for (int i = 0; i < node->operand_count; i++) {
        const struct traits *operand = &traits[node->operands[i]->id];
        own.follows_product |= operand->follows_product;
        own.is_chosen |=
            operand->is_chosen && !(node->op == HLO_SELECT && i == 0 && form->kind == FORM_TABLE);
        own.has_probabilities |=
            operand->has_probabilities && (form->kind == FORM_MOVE || form->kind == FORM_JOIN);
    }
    bool is_product = hlo_class_of(node) == HLO_CLASS_CONTRACTION;
    bool is_discrete = node->type != DTYPE_NONE && !dtype_is(node->type, TYPES_INEXACT);
    bool rounds = node->op == HLO_ROUND || node->op == HLO_FLOOR || node->op == HLO_CEIL;
    own.is_chosen =
        !is_product && (own.is_chosen || (own.follows_product && (is_discrete || rounds)));
    own.follows_product |= is_product || node->attrs->graph_count > 0;
    return own;
}

static void find_grounds(const struct traits *traits, const struct hlo_node *output,
                         struct output_kind *kind)
{
    struct arena *arena = output->graph->module->arena;
    bool *is_reached = ARENA_ARRAY(arena, bool, output->id + 1);
    is_reached[output->id] = true;
    for (int id = output->id; id >= 0; id--) {
        const struct hlo_node *node = output->graph->nodes.at[id];
        if (!is_reached[id] || !traits[id].follows_product)
            continue;
        if (traits[id].watch && !traits[id].is_chosen && (kind->is_chosen || hlo_count(node) > 1)) {
            VEC_PUSH(arena, &kind->grounds, (int)traits[id].watch->attrs->index);
            continue;
        }
        for (int i = 0; i < node->operand_count; i++)
            is_reached[node->operands[i]->id] = true;
    }
}

static void describe_outputs(const struct hlo_entry *entry, struct output_kind *kinds)
{
    const struct hlo_graph *graph = entry->graph;
    const struct form *forms = find_forms(graph, false);
    const struct limits *limits = find_limits(graph, forms);
    struct traits *traits = ARENA_ARRAY(graph->module->arena, struct traits, graph->nodes.count);
    for (int id = 0; id < graph->nodes.count; id++) {
        const struct hlo_node *node = graph->nodes.at[id];
        traits[id] = traits_of(traits, node, &forms[id], limits[id].possible);
        if (node->op == HLO_WATCH)
            traits[watched_value(node)->id].watch = node;
    }
    for (int i = 0; i < entry_output_count(entry); i++) {
        int id = graph->results.at[i]->id;
        kinds[i] = (struct output_kind){
            .is_bounded = isfinite(limits[id].possible.most - limits[id].possible.least),
            .has_probabilities = traits[id].has_probabilities,
            .is_joined = forms[forms[id].origin->id].kind == FORM_JOIN,
            .is_chosen = traits[id].is_chosen};
        if (kinds[i].is_chosen || hlo_count(graph->results.at[i]) == 1)
            find_grounds(traits, graph->results.at[i], &kinds[i]);
    }
}

const struct output_kind *find_output_kinds(const struct hlo_module *module)
{
    int count = 0;
    for (int i = 0; i < module->entries.count; i++)
        count += entry_output_count(module->entries.at[i]);
    struct output_kind *kinds = ARENA_ARRAY(module->arena, struct output_kind, count),
                       *next = kinds;
    for (int i = 0; i < module->entries.count; i++) {
        describe_outputs(module->entries.at[i], next);
        next += entry_output_count(module->entries.at[i]);
    }
    return kinds;
}
