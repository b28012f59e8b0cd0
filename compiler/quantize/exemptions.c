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

/* By id: whether a logarithm reads it, through nothing that would hide its small values. */
static bool *find_logged(const struct study *study)
{
    bool *is_logged = ARENA_ARRAY(study->graph->module->arena, bool, study->node_count);
    for (int id = study->node_count - 1; id >= 0; id--) {
        const struct hlo_node *node = study->graph->nodes.at[id];
        const struct form *form = &study->forms[id];
        if (node->op == HLO_LOG)
            is_logged[node->operands[0]->id] = true;
        else if (is_logged[id] &&
                 (form->kind == FORM_LINEAR || form->kind == FORM_CLAMP || form->kind == FORM_MOVE))
            is_logged[form->inputs.at[0]->id] = true;
    }
    return is_logged;
}

bool *find_exemptions(const struct study *study, string_list patterns)
{
    bool *is_exempt = ARENA_ARRAY(study->graph->module->arena, bool, study->node_count);
    const bool *is_logged = find_logged(study);
    for (int id = study->node_count - 1; id >= 0; id--) {
        const struct hlo_node *node = study->graph->nodes.at[id];
        const struct form *form = &study->forms[id];
        if (form->kind == FORM_PRODUCT)
            is_exempt[id] |= is_logged[id];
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
