/* The rule engine. The nodes that a rule makes are rewritten at once, so each node sees finished
 * operands, and a change runs down a chain of any length in one round. */
#include "passes/rules.h"

#include "hlo/rewrite.h"
#include "passes/visit.h"

enum { MAX_ROUNDS = 8, REWRITES_PER_NODE = 100 };

struct engine {
    const struct rule *const *tables;
    bool *brittle;   /* for each node of the graph as the round found it */
    bool is_brittle; /* of the node at hand, and so of all that is made for it */
    int rewrites_left;
    hlo_node_list dying;
};

static bool magnifies(const struct hlo_node *node, int operand)
{
    switch (node->op) {
    case HLO_FLOOR:
    case HLO_CEIL:
    case HLO_ROUND:
    case HLO_REM:
    case HLO_SQRT:
    case HLO_LOG:
    case HLO_LOG1P:
    case HLO_POW:
    case HLO_ATAN2:
    case HLO_BITCAST:
    case HLO_WHILE:
    case HLO_CONDITIONAL:
        return true;
    case HLO_DIV:
        return operand == 1;
    default:
        return !dtype_is(node->type, TYPES_INEXACT);
    }
}

/* A sum may be taken in any order, so nothing can rely on its last bit. */
static bool is_sum(const struct hlo_node *node)
{
    return hlo_class_of(node) == HLO_CLASS_CONTRACTION ||
           (hlo_class_of(node) == HLO_CLASS_REDUCTION && node->attrs->combiner == HLO_ADD);
}

static bool is_entry(const struct hlo_graph *graph)
{
    for (int i = 0; i < graph->module->entries.count; i++)
        if (graph->module->entries.at[i]->graph == graph)
            return true;
    return false;
}

static bool *find_brittle(const struct hlo_graph *graph)
{
    bool *brittle = ARENA_ARRAY(graph->module->arena, bool, graph->nodes.count);
    for (int i = 0; i < graph->results.count; i++)
        brittle[graph->results.at[i]->id] = !is_entry(graph);
    for (int i = graph->nodes.count - 1; i >= 0; i--) {
        const struct hlo_node *node = graph->nodes.at[i];
        bool passes_on = brittle[i] && !is_sum(node);
        for (int j = 0; j < node->operand_count; j++)
            brittle[node->operands[j]->id] |= passes_on || magnifies(node, j);
    }
    return brittle;
}

static struct hlo_node *apply_first(const struct engine *engine, struct hlo_node *node)
{
    if (hlo_count(node) == 0)
        return NULL;
    enum hlo_op family = hlo_class_of(node) == HLO_CLASS_ELEMENTWISE ? ANY_ELEMENTWISE : node->op;
    bool is_brittle = engine->is_brittle || node->is_known;
    for (const struct rule *const *table = engine->tables; *table; table++)
        for (const struct rule *rule = *table; rule->apply; rule++) {
            if ((rule->op != node->op && rule->op != family) ||
                (rule->scope == UNLESS_BRITTLE && is_brittle))
                continue;
            struct hlo_node *replacement = rule->apply(node->graph, node);
            if (replacement)
                return replacement;
        }
    return NULL;
}

/* Keeps user counts true as nodes die, since many rules ask for an operand with a single user. */
static void release_operands(struct engine *engine, struct hlo_node *node)
{
    struct arena *arena = node->graph->module->arena;
    VEC_PUSH(arena, &engine->dying, node);
    while (engine->dying.count > 0) {
        const struct hlo_node *dead = engine->dying.at[--engine->dying.count];
        for (int i = 0; i < dead->operand_count; i++) {
            struct hlo_node *operand = dead->operands[i];
            if (--operand->user_count == 0 && hlo_class_of(operand) != HLO_CLASS_CONTROL)
                VEC_PUSH(arena, &engine->dying, operand);
        }
    }
}

static void replace_uses(struct hlo_node *user, const struct hlo_node *old, struct hlo_node *new)
{
    for (int i = 0; i < user->operand_count; i++)
        if (user->operands[i] == old)
            user->operands[i] = new;
}

/* Returns the node or its final replacement, which has taken over its user count. */
static struct hlo_node *settle(struct engine *engine, struct hlo_node *node)
{
    hlo_node_list *nodes = &node->graph->nodes;
    int first_made = nodes->count;
    bool is_open = node->user_count > 0 && engine->rewrites_left > 0;
    struct hlo_node *result = is_open ? apply_first(engine, node) : NULL;
    if (!result)
        return node;
    engine->rewrites_left--;
    result->user_count += node->user_count;
    release_operands(engine, node);

    for (int i = first_made, end = nodes->count; i < end; i++) {
        struct hlo_node *made = nodes->at[i], *settled = settle(engine, made);
        for (int j = i + 1; j < end && settled != made; j++)
            replace_uses(nodes->at[j], made, settled);
        if (result == made)
            result = settled;
    }
    return result;
}

static struct hlo_node *rewrite_node(struct hlo_node *node, void *context)
{
    struct engine *engine = context;
    engine->is_brittle = engine->brittle[node->id];
    engine->rewrites_left = REWRITES_PER_NODE;
    struct hlo_node *result = settle(engine, node);
    if (result != node)
        result->user_count -= node->user_count; /* hlo_rewrite hands them over itself */
    return result;
}

static void rewrite_graph(struct hlo_graph *graph, const void *tables)
{
    struct engine engine = {.tables = tables};
    bool changed = true;
    for (int round = 0; round < MAX_ROUNDS && changed; round++) {
        engine.brittle = find_brittle(graph);
        changed = hlo_rewrite(graph, rewrite_node, &engine);
    }
}

void apply_rules(struct hlo_module *module, const struct rule *const *tables)
{
    visit_graphs(module, rewrite_graph, tables);
}
