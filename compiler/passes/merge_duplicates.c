/* Common subexpressions: a node that repeats an earlier one is replaced by it. Exact. */
#include "hlo/rewrite.h"
#include "passes/match.h"
#include "passes/passes.h"
#include "passes/visit.h"
#include "support/text.h"

/* A constant is filed under a sample of its elements, so that large weights are read whole only
 * when they are likely to match. Few with the same sample are compared, to stay linear. */
enum { SAMPLED_ELEMENTS = 256, MAX_COMPARISONS = 16 };

struct merger {
    struct arena scratch;
    struct text key;
    struct map seen; /* from a key to the hlo_node_list of distinct nodes that have it */
};

static void append_number(struct text *key, int64_t number)
{
    text_append(key, &number, sizeof number);
}

static void append_dims(struct text *key, const struct dims *dims)
{
    text_append(key, &dims->count, sizeof dims->count);
    text_append(key, dims->at, (size_t)dims->count * sizeof dims->at[0]);
}

static void append_sample(struct text *key, const struct literal *literal)
{
    int64_t bytes = dtype_bytes(literal->type), step = literal->count / SAMPLED_ELEMENTS + 1;
    for (int64_t i = 0; i < literal->count; i += step)
        text_append(key, (const char *)literal->data + i * bytes, (size_t)bytes);
}

static void append_attrs(struct text *key, const struct hlo_attrs *attrs)
{
    const struct dims *lists[] = {&attrs->axes,           &attrs->low,    &attrs->high,
                                  &attrs->strides,        &attrs->window, &attrs->dilations,
                                  &attrs->input_dilations};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        append_dims(key, lists[i]);
    int64_t numbers[] = {attrs->axis, attrs->batch_rank, attrs->groups,  attrs->index,
                         attrs->code, attrs->descending, attrs->inverse, attrs->combiner};
    text_append(key, numbers, sizeof numbers);
    if (attrs->literal)
        append_sample(key, attrs->literal);
}

static void make_key(struct text *key, const struct hlo_node *node)
{
    key->length = 0;
    append_number(key, node->op);
    append_number(key, node->type);
    append_dims(key, &node->dims);
    append_attrs(key, node->attrs);
    int swap = is_commutative(node->op) && node->operands[0]->id > node->operands[1]->id;
    for (int i = 0; i < node->operand_count; i++)
        append_number(key, node->operands[i ^ swap]->id);
}

static struct hlo_node *merge(struct hlo_node *node, void *context)
{
    struct merger *merger = context;
    if (node->attrs->graph_count > 0)
        return NULL;
    make_key(&merger->key, node);
    void **slot = map_slot(&merger->scratch, &merger->seen, merger->key.bytes, merger->key.length);
    if (!*slot)
        *slot = ARENA_NEW(&merger->scratch, hlo_node_list);
    hlo_node_list *alike = *slot;
    for (int i = 0; i < alike->count; i++)
        if (node->op != HLO_CONSTANT ||
            literal_equal(node->attrs->literal, alike->at[i]->attrs->literal))
            return node->op == HLO_CHECK ? node->operands[0] : alike->at[i];
    if (alike->count < MAX_COMPARISONS)
        VEC_PUSH(&merger->scratch, alike, node);
    return NULL;
}

static void merge_in_graph(struct hlo_graph *graph, const void *context)
{
    (void)context;
    struct merger merger = {.scratch = {.diag = graph->module->diag}};
    merger.key.arena = &merger.scratch;
    hlo_rewrite(graph, merge, &merger);
    arena_free(&merger.scratch);
}

void merge_duplicates(struct hlo_module *module, const struct pass_options *options)
{
    (void)options;
    visit_graphs(module, merge_in_graph, NULL);
}
