/* Quantizing commutes with moving elements, so with Q for the one way in which all readers
 * quantize:
 *
 *     Q(move(v, x)), v' = move(v, x)  =>  move(c, Q(x)), c' = move(c, Q(x))
 *
 * Where x is dequantized from the same scale, Q(x) is just the integers that it came from. */
#include "passes/integers/narrow_state.h"

#include "hlo/builder.h"
#include "hlo/evaluate.h"
#include "hlo/rewrite.h"
#include "passes/integers/conversion.h"
#include "passes/passes.h"

enum {
    MOST_MOVES = 64
}; /* on the way to a variable's next value, which is followed by recursion */

enum standing {
    APART,
    HOLDS_STATE, /* floats, some of which are the variable's */
    CONVERTING,  /* inside a conversion of those */
    QUANTIZES,   /* at its end */
};

/* One variable, in one entry point. */
struct variable_use {
    struct hlo_graph *graph;
    int node_count; /* before any was added */
    int parameter, result;
    enum standing *standings; /* by id */
    struct hlo_node **codes;  /* by id, once they are built */
};

struct narrower {
    struct hlo_module *module;
    struct conversion quantizing; /* its result is NULL until a reader is found */
    struct hlo_scale scale;
    struct variable_use *use;
    bool is_exact; /* nothing that the variable takes has been rounded */
};

static bool is_plain_move(const struct hlo_node *node)
{
    return node->op == HLO_SLICE || node->op == HLO_RESHAPE || node->op == HLO_TRANSPOSE ||
           node->op == HLO_REVERSE || node->op == HLO_CONCATENATE;
}

static bool is_no_arithmetic(const struct hlo_node *node)
{
    return hlo_class_of(node) != HLO_CLASS_ELEMENTWISE;
}

static bool holds_codes(const struct hlo_node *node)
{
    return is_code_type(node->type);
}

/* They must agree halfway between codes too. */
static bool quantizes_alike(struct narrower *n, struct conversion other)
{
    if (!n->quantizing.result) {
        n->quantizing = other;
        n->scale = quantizing_scale(other);
        return n->scale.scale != 0;
    }
    struct arena *arena = n->module->arena;
    struct hlo_scale scale = quantizing_scale(other);
    const struct literal *ties = reals_of(arena, all_codes(arena, other.result->type), scale, 0.5F);
    return scale.scale == n->scale.scale && scale.zero_point == n->scale.zero_point &&
           literal_equal(convert_literal(other, ties), convert_literal(n->quantizing, ties));
}

/* Returns whether nothing but its next value sees the variable before it is quantized. */
static bool trace_readers(struct narrower *n, const struct variable_use *use)
{
    const struct hlo_graph *graph = use->graph;
    enum standing *standings = use->standings;
    standings[graph->parameters.at[use->parameter]->id] = HOLDS_STATE;
    for (int id = 0; id < graph->nodes.count; id++) {
        struct hlo_node *node = graph->nodes.at[id];
        bool reads_state = false, reads_conversion = false;
        for (int i = 0; i < node->operand_count; i++) {
            reads_state |= standings[node->operands[i]->id] == HOLDS_STATE;
            reads_conversion |= standings[node->operands[i]->id] == CONVERTING;
        }
        if (!reads_state && !reads_conversion)
            continue;
        if (is_plain_move(node) && !reads_conversion) {
            standings[id] = HOLDS_STATE;
            continue;
        }
        struct conversion conversion = {conversion_source(node, is_no_arithmetic), node};
        standings[id] = holds_codes(node) ? QUANTIZES : CONVERTING;
        if (!conversion.source || (holds_codes(node) && !quantizes_alike(n, conversion)))
            return false;
    }
    for (int i = 0; i < graph->results.count; i++) {
        enum standing standing = standings[graph->results.at[i]->id];
        if (standing == CONVERTING || (standing == HOLDS_STATE && i != use->result))
            return false;
    }
    return true;
}

static bool is_on_scale(const struct narrower *n, const struct literal *reals)
{
    return literal_equal(
        reals_of(n->module->arena, convert_literal(n->quantizing, reals), n->scale, 0), reals);
}

/* The integers that Q would make of a dequantized value again, or NULL. */
static struct hlo_node *codes_behind(const struct narrower *n, struct hlo_node *node)
{
    struct conversion dequantizing = {conversion_source(node, holds_codes), node};
    if (!dequantizing.source || dequantizing.source->type != n->quantizing.result->type)
        return NULL;
    const struct literal *codes = all_codes(n->module->arena, dequantizing.source->type);
    const struct literal *reals = convert_literal(dequantizing, codes);
    return literal_equal(convert_literal(n->quantizing, reals), codes) ? dequantizing.source : NULL;
}

/* Q of a float node. The nodes that hold the variable have theirs before any user asks. */
static struct hlo_node *encoded(struct narrower *n, struct hlo_node *node, int moves_left)
{
    struct hlo_graph *graph = node->graph;
    struct hlo_node **codes = &n->use->codes[node->id];
    if (*codes)
        return *codes;
    if (is_plain_move(node) && moves_left > 0) {
        struct hlo_node **operands =
            ARENA_ARRAY(n->module->arena, struct hlo_node *, node->operand_count);
        for (int i = 0; i < node->operand_count; i++)
            operands[i] = encoded(n, node->operands[i], moves_left - 1);
        return *codes = hlo_clone(graph, node, operands);
    }
    *codes = codes_behind(n, node);
    if (*codes)
        return *codes;
    const struct literal *value = hlo_known_value(node);
    n->is_exact &= value && is_on_scale(n, value);
    graph->module->source = node->source;
    return *codes = convert_like(n->quantizing, node);
}

/* This only adds nodes, which nothing uses yet. */
static void build_codes(struct narrower *n, struct variable_use *use)
{
    struct hlo_graph *graph = use->graph;
    use->codes = ARENA_ARRAY(n->module->arena, struct hlo_node *, use->node_count);
    const struct hlo_node *parameter = graph->parameters.at[use->parameter];
    n->use = use;
    n->module->source = parameter->source;
    use->codes[parameter->id] = hlo_add_node(graph, HLO_PARAMETER, n->quantizing.result->type,
                                             parameter->dims, NULL, 0, parameter->attrs);
    for (int id = 0; id < use->node_count; id++)
        if (use->standings[id] == HOLDS_STATE)
            encoded(n, graph->nodes.at[id], MOST_MOVES);
    encoded(n, graph->results.at[use->result], MOST_MOVES);
    n->module->source = NULL;
}

/* The nodes are then out of order, until a sweep. */
static void switch_to_codes(const struct variable_use *use)
{
    struct hlo_graph *graph = use->graph;
    struct hlo_node **replacements =
        ARENA_ARRAY(graph->module->arena, struct hlo_node *, graph->nodes.count);
    for (int id = 0; id < use->node_count; id++)
        if (use->standings[id] == QUANTIZES)
            replacements[id] =
                use->codes[conversion_source(graph->nodes.at[id], is_no_arithmetic)->id];
    graph->parameters.at[use->parameter] = use->codes[graph->parameters.at[use->parameter]->id];
    graph->results.at[use->result] = use->codes[graph->results.at[use->result]->id];
    for (int id = 0; id < graph->nodes.count; id++) {
        struct hlo_node *node = graph->nodes.at[id];
        for (int i = 0; i < node->operand_count; i++)
            if (replacements[node->operands[i]->id])
                node->operands[i] = replacements[node->operands[i]->id];
    }
    for (int i = 0; i < graph->results.count; i++)
        if (replacements[graph->results.at[i]->id])
            graph->results.at[i] = replacements[graph->results.at[i]->id];
}

static struct hlo_scale narrow_variable(struct hlo_module *module, int index, bool may_round)
{
    struct arena *arena = module->arena;
    struct hlo_variable *variable = &module->variables.at[index];
    struct narrower n = {.module = module};
    int entries = module->entries.count, from_end = module->variables.count - index;
    struct variable_use *uses = ARENA_ARRAY(arena, struct variable_use, entries);
    for (int i = 0; i < entries; i++) {
        struct hlo_graph *graph = module->entries.at[i]->graph;
        uses[i] = (struct variable_use){graph,
                                        graph->nodes.count,
                                        graph->parameters.count - from_end,
                                        graph->results.count - from_end,
                                        ARENA_ARRAY(arena, enum standing, graph->nodes.count),
                                        NULL};
        if (!trace_readers(&n, &uses[i]))
            return (struct hlo_scale){0};
    }
    if (!n.quantizing.result)
        return (struct hlo_scale){0};

    n.is_exact = is_on_scale(&n, variable->initial);
    for (int i = 0; i < entries; i++)
        build_codes(&n, &uses[i]);
    bool narrows = n.is_exact || may_round;
    if (narrows)
        variable->initial = convert_literal(n.quantizing, variable->initial);
    for (int i = 0; i < entries; i++) {
        if (narrows)
            switch_to_codes(&uses[i]);
        hlo_sweep(uses[i].graph);
    }
    return narrows ? n.scale : (struct hlo_scale){0};
}

static bool has_codes(const struct hlo_module *module)
{
    for (int i = 0; i < module->entries.count; i++) {
        const struct hlo_graph *graph = module->entries.at[i]->graph;
        for (int id = 0; id < graph->nodes.count; id++)
            if (holds_codes(graph->nodes.at[id]) && !graph->nodes.at[id]->is_known)
                return true;
    }
    return false;
}

hlo_scale_list narrow_state(struct hlo_module *module, bool may_round)
{
    hlo_scale_list scales = {0};
    bool is_worth_trying = has_codes(module), has_changed = false;
    for (int i = 0; i < module->variables.count; i++) {
        const struct literal *initial = module->variables.at[i].initial;
        struct hlo_scale scale = {0};
        if (is_worth_trying && initial->type == DTYPE_F32 && initial->count > 0)
            scale = narrow_variable(module, i, may_round);
        has_changed |= scale.scale != 0;
        VEC_PUSH(module->arena, &scales, scale);
    }
    if (has_changed)
        merge_duplicates(module, NULL);
    return scales;
}
