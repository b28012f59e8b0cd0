/* Each edit is tried at each place, and kept if the trial gets shorter and still fails. */
#include "random/shrink.h"

#include "harness/random_graph.h"
#include "hlo/builder.h"
#include "hlo/rewrite.h"
#include "random/trial.h"
#include "support/text.h"

#include <string.h>

/* Changes the trial at that place. Returns false past the last. */
typedef bool edit(struct trial *trial, int place);

static struct hlo_entry *entry_of(const struct trial *trial)
{
    return trial->module->entries.at[0];
}

static bool drop_setting(struct trial *trial, int place)
{
    const char *word = trial->settings;
    for (; place > 0 && word; place--)
        word = strchr(word + 1, ' ');
    if (word && *word)
        trial->settings = text_format(test_arena, "%.*s%s", (int)(word - trial->settings),
                                      trial->settings, word + 1 + strcspn(word + 1, " "));
    return word && *word;
}

/* The variables become inputs and outputs. */
static bool drop_state(struct trial *trial, int place)
{
    struct hlo_entry *entry = entry_of(trial);
    for (int i = 0; i < trial->module->variables.count; i++) {
        VEC_PUSH(test_arena, &entry->input_names, trial->module->variables.at[i].name);
        VEC_PUSH(test_arena, &entry->output_names, "y");
    }
    trial->module->variables.count = 0;
    return place == 0;
}

static bool drop_output(struct trial *trial, int place)
{
    hlo_node_list *results = &entry_of(trial)->graph->results;
    if (place >= entry_of(trial)->output_names.count || results->count == 1)
        return false;
    for (int i = place + 1; i < results->count; i++)
        results->at[i - 1] = results->at[i];
    results->count--;
    entry_of(trial)->output_names.count--;
    return true;
}

static bool end_early(struct trial *trial, int place)
{
    struct hlo_graph *graph = entry_of(trial)->graph;
    if (place >= graph->nodes.count || entry_of(trial)->output_names.count == 0)
        return false;
    if (graph->nodes.at[place]->type != DTYPE_NONE)
        graph->results.at[0] = graph->nodes.at[place];
    return true;
}

static struct hlo_node *bypass_node(struct hlo_node *node, void *context)
{
    int *place = context;
    const struct hlo_node *user = node->op == HLO_RESULT ? node->operands[0] : node;
    for (int i = 0; i < user->operand_count; i++)
        if ((node->op == HLO_CHECK || hlo_same_shape(node, user->operands[i])) && (*place)-- == 0)
            return user->operands[i];
    return NULL;
}

static bool bypass(struct trial *trial, int place)
{
    hlo_rewrite_module(trial->module, bypass_node, &place);
    return place < 0;
}

/* A new input, or inside a loop or a branch, zeros. */
static struct hlo_node *cut_node(struct hlo_node *node, void *context)
{
    int *place = context;
    if (node->type == DTYPE_NONE || node->op == HLO_PARAMETER || (*place)-- != 0)
        return NULL;
    if (node->graph == node->graph->module->entries.at[0]->graph)
        return hlo_parameter(node->graph, node->type, node->dims);
    return hlo_constant(node->graph, literal_new(test_arena, node->type, node->dims));
}

static bool cut(struct trial *trial, int place)
{
    hlo_rewrite_module(trial->module, cut_node, &place);
    return place < 0;
}

/* Drops the unused inputs, and names a new one, which `cut` has put after the variables. */
static void renew_inputs(const struct trial *trial)
{
    struct hlo_entry *entry = entry_of(trial);
    const hlo_node_list *old = &entry->graph->parameters;
    int first = entry->input_names.count, end = first + trial->module->variables.count;
    const char **names = entry->input_names.at;
    hlo_node_list kept = {0};
    hlo_sweep(entry->graph);
    entry->input_names.count = 0;
    for (int i = 0; i < old->count; i++) {
        if ((i >= first && i < end) || old->at[i]->user_count == 0)
            continue;
        VEC_PUSH(test_arena, &kept, old->at[i]);
        VEC_PUSH(test_arena, &entry->input_names,
                 i < first ? names[i] : text_format(test_arena, "z%d", entry->graph->nodes.count));
    }
    for (int i = first; i < end; i++)
        VEC_PUSH(test_arena, &kept, old->at[i]);
    set_parameters(entry->graph, kept);
}

/* Lines count most, since an input's declaration may be longer than the op that it replaces. */
static size_t size_of(const char *text)
{
    size_t size = 0;
    for (; *text; text++)
        size += *text == '\n' ? 100 : 1;
    return size;
}

const char *shrunk(const char *text, int failure)
{
    static edit *const edits[] = {drop_state, drop_output, end_early, cut, bypass, drop_setting};
    for (const char *before = NULL; text != before;) {
        before = text;
        for (size_t i = 0; i < COUNT_OF(edits); i++)
            for (int place = 0;; place++) {
                struct trial trial = trial_parse(text);
                if (!edits[i](&trial, place))
                    break;
                renew_inputs(&trial);
                const char *smaller = trial_text(trial);
                if (size_of(smaller) < size_of(text) && trial_failure(smaller, true) == failure) {
                    text = smaller;
                    place--;
                }
            }
    }
    return text;
}
