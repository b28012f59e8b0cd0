/* Constant folding. A value that depends on no input becomes a constant where run-time work reads
 * it, so a chain is computed once. Where that would make the object much larger and the op is cheap
 * to repeat, the op stays and its operands are folded instead. */
#include "hlo/builder.h"
#include "hlo/evaluate.h"
#include "hlo/rewrite.h"
#include "passes/passes.h"
#include "passes/visit.h"
#include "support/integer.h"

/* How much larger than its sources a constant may be. */
struct allowance {
    int64_t small_bytes;  /* any op may make this much */
    int64_t growth;       /* or this many times what it reads */
    int64_t costly_bytes; /* the limit for an op that is slow to repeat, and for weights */
};

static const struct allowance for_speed = {64 << 10, 8, 64 << 20};
static const struct allowance for_size = {256, 1, 1 << 20};

/* The evaluator is slow, and keeps every intermediate value. */
#define MAX_EXTRA_BYTES (INT64_C(256) << 20)
#define MAX_PRODUCTS (INT64_C(1) << 29)

struct facts {
    bool can_fold;               /* it is known, and the evaluator can afford it */
    bool should_fold;            /* it is within the allowance */
    int64_t stored;              /* bytes of constants that it costs, folded or not */
    bool is_read;                /* by something that runs */
    bool is_weights;             /* a dot or a convolution reads it, and wants it dense */
    const struct literal *value; /* if it is folded */
};

struct folder {
    const struct allowance *allowance;
    int64_t constant_bytes; /* of the whole graph */
    struct facts *facts;
};

static bool is_costly(const struct hlo_node *node)
{
    enum hlo_class class = hlo_class_of(node);
    return hlo_ops[node->op].cost > 1 ||
           (class != HLO_CLASS_SOURCE && class != HLO_CLASS_ELEMENTWISE &&
            class != HLO_CLASS_MOVEMENT);
}

static bool is_affordable(const struct folder *folder, const struct hlo_node *node)
{
    int64_t terms = 1;
    if (node->op == HLO_DOT)
        terms = hlo_dim(node->operands[0], -1);
    else if (node->op == HLO_CONVOLUTION)
        terms = dims_product(dims_with(node->operands[1]->dims, hlo_rank(node) - 1, 1));
    else if (node->op == HLO_REDUCE_WINDOW)
        terms = dims_product(node->attrs->window);
    if (terms > 1 && saturating_mul(terms, hlo_count(node)) > MAX_PRODUCTS)
        return false;
    return node->type == DTYPE_NONE ||
           hlo_bytes(node) <= MAX_EXTRA_BYTES + for_speed.growth * folder->constant_bytes;
}

static void weigh(const struct folder *folder, const struct hlo_node *node)
{
    struct facts *facts = &folder->facts[node->id];
    facts->can_fold = node->is_known && is_affordable(folder, node);
    for (int i = 0; i < node->operand_count; i++) {
        const struct facts *operand = &folder->facts[node->operands[i]->id];
        facts->can_fold &= operand->can_fold;
        facts->stored = min64(facts->stored + operand->stored, folder->constant_bytes);
    }
    if (!facts->can_fold || node->type == DTYPE_NONE)
        return;

    const struct allowance *allowance = folder->allowance;
    int64_t limit = max64(is_costly(node) ? allowance->costly_bytes : allowance->small_bytes,
                          allowance->growth * facts->stored);
    bool is_free = (node->op == HLO_BROADCAST || node->op == HLO_IOTA) && hlo_count(node) > 1;
    facts->should_fold = node->op == HLO_CONSTANT || (!is_free && hlo_bytes(node) <= limit);
    if (facts->should_fold)
        facts->stored = hlo_bytes(node);
}

/* Weights that would stay smaller are unpacked at run time only for the sake of small code. */
static bool wants_folding(const struct folder *folder, const struct hlo_node *node)
{
    const struct facts *facts = &folder->facts[node->id];
    return facts->should_fold ||
           (facts->can_fold && facts->is_weights && folder->allowance == &for_speed &&
            hlo_bytes(node) <= for_speed.costly_bytes);
}

static struct hlo_node *constant_for(struct hlo_node *node, const struct literal *value, bool dense)
{
    struct hlo_graph *graph = node->graph;
    if (dense || value->count < 2 || !literal_is_uniform(value))
        return node->op == HLO_CONSTANT ? node : hlo_constant(graph, value);
    struct literal *first = ARENA_NEW(graph->module->arena, struct literal);
    *first = (struct literal){.type = value->type, .count = 1, .data = value->data};
    return hlo_broadcast_to(graph, hlo_constant(graph, first), node->dims);
}

/* Whether kernels want that operand dense. A matrix that repeats along a batch stays one matrix. */
static bool wants_dense(const struct hlo_node *user, const struct hlo_node *operand)
{
    bool repeats = user->op == HLO_DOT && hlo_rank(user) > 2 && operand->op == HLO_BROADCAST;
    return hlo_class_of(user) == HLO_CLASS_CONTRACTION && !repeats;
}

/* Called for users before their operands. */
static void decide(const struct folder *folder, struct hlo_node *node)
{
    struct facts *facts = &folder->facts[node->id];
    if (!facts->is_read && !hlo_has_effect(node))
        return;
    facts->value = wants_folding(folder, node) ? hlo_known_value(node) : NULL;
    for (int i = 0; i < node->operand_count && !facts->value; i++) {
        struct facts *operand = &folder->facts[node->operands[i]->id];
        operand->is_read = true;
        operand->is_weights |= wants_dense(node, node->operands[i]);
    }
}

static struct hlo_node *fold(struct hlo_node *node, void *context)
{
    const struct folder *folder = context;
    if (node->op == HLO_CHECK && node->operands[0]->op == HLO_CONSTANT)
        return literal_int(node->operands[0]->attrs->literal, 0) ? node->operands[0] : NULL;
    const struct facts *facts = &folder->facts[node->id];
    return facts->value ? constant_for(node, facts->value, facts->is_weights) : NULL;
}

static void fold_graph(struct hlo_graph *graph, const void *allowance)
{
    struct folder folder = {
        .allowance = allowance,
        .facts = ARENA_ARRAY(graph->module->arena, struct facts, graph->nodes.count),
    };
    for (int i = 0; i < graph->nodes.count; i++)
        if (graph->nodes.at[i]->op == HLO_CONSTANT)
            folder.constant_bytes += hlo_bytes(graph->nodes.at[i]);
    for (int i = 0; i < graph->nodes.count; i++)
        weigh(&folder, graph->nodes.at[i]);
    for (int i = 0; i < graph->results.count; i++)
        folder.facts[graph->results.at[i]->id].is_read = true;
    for (int i = graph->nodes.count - 1; i >= 0; i--)
        decide(&folder, graph->nodes.at[i]);
    hlo_rewrite(graph, fold, &folder);
}

void fold_constants(struct hlo_module *module, const struct pass_options *options)
{
    visit_graphs(module, fold_graph, options->small_code ? &for_size : &for_speed);
}
