#include "quantize/exemptions.h"

#include "support/suggest.h"

#include <fnmatch.h>
#include <string.h>

/* A pattern, as the shell's, may match any run of the parts between a name's slashes. */
static bool matches(struct arena *arena, const char *pattern, const char *name)
{
    const char *as_scope = text_format(arena, "%s/*", pattern);
    for (const char *part = name; part; part = strchr(part, '/')) {
        part += *part == '/';
        if (strcmp(pattern, part) == 0 || fnmatch(pattern, part, 0) == 0 ||
            fnmatch(as_scope, part, 0) == 0)
            return true;
    }
    return false;
}

/* How a logarithm reads a value, through nothing that would hide its small parts. */
enum logging { UNLOGGED, LOGGED_AFTER_FILTER, LOGGED };

static bool is_power(const struct hlo_node *node)
{
    return node->op == HLO_SQRT || node->op == HLO_POW || node->op == HLO_ABS ||
           (node->op == HLO_MUL && node->operands[0] == node->operands[1]);
}

/* Before a product, only a chain of linear filters counts, and no layer with an activation. */
static enum logging logging_of_operands(const struct hlo_node *node, enum form_kind kind,
                                        enum logging own)
{
    if (node->op == HLO_LOG)
        return LOGGED;
    if (kind == FORM_PRODUCT)
        return own == UNLOGGED ? UNLOGGED : LOGGED_AFTER_FILTER;
    if (kind == FORM_LINEAR || kind == FORM_MOVE || node->op == HLO_CONCATENATE ||
        (node->op == HLO_MUL && node->operands[1]->is_known))
        return own;
    bool adds_powers = (kind == FORM_TOTAL || node->op == HLO_ADD) && is_power(node->operands[0]);
    return own == LOGGED && (kind == FORM_CLAMP || is_power(node) || adds_powers) ? LOGGED
                                                                                  : UNLOGGED;
}

/* By id. */
static const enum logging *find_logged(const struct study *study)
{
    enum logging *logged =
        ARENA_ARRAY(study->graph->module->arena, enum logging, study->node_count);
    for (int id = study->node_count - 1; id >= 0; id--) {
        const struct hlo_node *node = study->graph->nodes.at[id];
        enum logging passed = logging_of_operands(node, study->forms[id].kind, logged[id]);
        for (int i = 0; i < node->operand_count; i++)
            if (node->operands[i]->type == DTYPE_F32 && passed > logged[node->operands[i]->id])
                logged[node->operands[i]->id] = passed;
    }
    return logged;
}

/* Whether that node of the model multiplies two computed matrices in one of the node's graphs. */
static bool multiplies_within(const struct hlo_node *node, const char *source)
{
    for (int i = 0; i < node->attrs->graph_count; i++) {
        const struct hlo_graph *graph = node->attrs->graphs[i];
        for (int id = 0; id < graph->nodes.count; id++) {
            const struct hlo_node *inner = graph->nodes.at[id];
            if (!inner->source || strcmp(inner->source, source) != 0)
                continue;
            bool is_unweighted = inner->op == HLO_DOT && !inner->operands[0]->is_known &&
                                 !inner->operands[1]->is_known;
            if (is_unweighted || multiplies_within(inner, source))
                return true;
        }
    }
    return false;
}

/* By id: what a solver or a factorization reads or is made of. Such a node of the model became a
 * loop of products that have no weights. It would magnify their rounding, by up to the square of
 * its condition number. */
static const bool *find_solved(const struct study *study)
{
    const struct hlo_graph *graph = study->graph;
    struct arena *arena = graph->module->arena;
    struct map solvers = {0}; /* by name */
    for (int id = 0; id < study->node_count; id++) {
        struct hlo_node *node = graph->nodes.at[id];
        if (node->op == HLO_WHILE && node->source && multiplies_within(node, node->source))
            map_put(arena, &solvers, node->source, node);
    }
    bool *is_solved = ARENA_ARRAY(arena, bool, study->node_count);
    for (int id = study->node_count - 1; id >= 0; id--) {
        const struct hlo_node *node = graph->nodes.at[id];
        bool is_own = node->source && map_get(&solvers, node->source);
        is_solved[id] |= is_own;
        if (is_own || (is_solved[id] && hlo_class_of(node) == HLO_CLASS_MOVEMENT))
            for (int i = 0; i < node->operand_count; i++)
                is_solved[node->operands[i]->id] = true;
    }
    return is_solved;
}

bool *find_exemptions(const struct study *study, string_list patterns)
{
    bool *is_exempt = ARENA_ARRAY(study->graph->module->arena, bool, study->node_count);
    const enum logging *logged = find_logged(study);
    const bool *is_solved = find_solved(study);
    for (int id = study->node_count - 1; id >= 0; id--) {
        const struct hlo_node *node = study->graph->nodes.at[id];
        const struct form *form = &study->forms[id];
        if (form->kind == FORM_PRODUCT)
            is_exempt[id] |= logged[id] != UNLOGGED || is_solved[id];
        for (int i = 0; i < patterns.count; i++)
            is_exempt[id] |= matches(study->graph->module->arena, patterns.at[i], node->source);
        bool ends_layer =
            form->kind == FORM_LINEAR || form->kind == FORM_CLAMP || form->kind == FORM_SUM;
        for (int i = 0; is_exempt[id] && ends_layer && i < form->inputs.count; i++)
            is_exempt[form->inputs.at[i]->id] |=
                form->inputs.at[i]->user_count == 1 &&
                can_continue(study->forms, node, form->inputs.at[i]);
    }
    return is_exempt;
}

void check_exemptions(struct arena *arena, study_list studies, string_list patterns)
{
    string_list names = {0};
    for (int i = 0; i < studies.count && patterns.count > 0; i++)
        for (int id = 0; id < studies.at[i].node_count; id++) {
            const struct hlo_node *node = studies.at[i].graph->nodes.at[id];
            if (node->source && !node->is_known &&
                (names.count == 0 || names.at[names.count - 1] != node->source))
                VEC_PUSH(arena, &names, node->source);
        }
    for (int i = 0; i < patterns.count; i++) {
        bool is_found = false;
        for (int k = 0; k < names.count && !is_found; k++)
            is_found = matches(arena, patterns.at[i], names.at[k]);
        if (!is_found)
            diag_raise(arena->diag,
                       "--keep-float '%s' matches no node that is left to compute, as --report "
                       "shows them%s",
                       patterns.at[i], suggest_names(arena, patterns.at[i], names.at, names.count));
    }
}
