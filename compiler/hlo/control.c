#include "hlo/control.h"

#include "hlo/builder.h"

struct hlo_node *hlo_call(struct hlo_graph *graph, enum hlo_op op, struct hlo_node *const *operands,
                          int operand_count, struct hlo_graph *const *graphs, int graph_count)
{
    struct hlo_attrs attrs = {
        .graphs = ARENA_ARRAY(graph->module->arena, struct hlo_graph *, graph_count),
        .graph_count = graph_count,
    };
    for (int i = 0; i < graph_count; i++) {
        attrs.graphs[i] = graphs[i];
        graphs[i]->outer = NULL;
    }
    return hlo_add_node(graph, op, DTYPE_NONE, NO_DIMS, operands, operand_count, &attrs);
}

/* A result node for each result of a while or a conditional. */
static struct hlo_node **hlo_results(struct hlo_graph *graph, struct hlo_node *owner)
{
    int count = owner->attrs->graphs[0]->results.count;
    struct hlo_node **results = ARENA_ARRAY(graph->module->arena, struct hlo_node *, count);
    for (int i = 0; i < count; i++)
        results[i] = hlo_add_node(graph, HLO_RESULT, DTYPE_NONE, NO_DIMS, NODES(owner),
                                  &(struct hlo_attrs){.index = i});
    return results;
}

static struct hlo_node *carry(struct hlo_loop *loop, struct hlo_node *initial)
{
    VEC_PUSH(loop->body->module->arena, &loop->initial, initial);
    return hlo_parameter(loop->body, initial->type, initial->dims);
}

struct hlo_loop hlo_while_begin(struct hlo_graph *graph, struct hlo_node *condition,
                                struct hlo_node *const *initial, int count)
{
    struct hlo_loop loop = {
        .body = hlo_subgraph_new(graph),
        .values = ARENA_ARRAY(graph->module->arena, struct hlo_node *, count),
        .count = count,
    };
    carry(&loop, condition);
    for (int i = 0; i < count; i++)
        loop.values[i] = carry(&loop, initial[i]);
    return loop;
}

struct hlo_node **hlo_while_end(struct hlo_loop *loop, struct hlo_node *condition,
                                struct hlo_node *const *next)
{
    struct hlo_graph *body = loop->body, *graph = body->outer;
    hlo_add_result(body, condition);
    for (int i = 0; i < loop->count; i++)
        hlo_add_result(body, next[i]);
    if (loop->counter)
        hlo_add_result(body, hlo_with(body, HLO_ADD, loop->counter, 1));

    hlo_node_list operands = loop->initial;
    for (int i = 0; i < body->captures.count; i++)
        VEC_PUSH(graph->module->arena, &operands, body->captures.at[i]);
    return hlo_results(graph, hlo_call(graph, HLO_WHILE, operands.at, operands.count, &body, 1)) +
           1;
}

struct hlo_loop hlo_for_begin(struct hlo_graph *graph, struct hlo_node *trips,
                              struct hlo_node *const *initial, int count)
{
    struct hlo_loop loop =
        hlo_while_begin(graph, hlo_from(graph, HLO_LT, 0, trips), initial, count);
    loop.counter = carry(&loop, hlo_integer(graph, DTYPE_S32, 0));
    loop.trips = trips;
    return loop;
}

struct hlo_node **hlo_for_end(struct hlo_loop *loop, struct hlo_node *const *next)
{
    struct hlo_node *done = hlo_with(loop->body, HLO_ADD, loop->counter, 1);
    return hlo_while_end(loop, hlo_binary(loop->body, HLO_LT, done, loop->trips), next);
}

/* The branch again, with a parameter for each of `shared`. */
static struct hlo_graph *with_shared_parameters(const struct hlo_graph *branch,
                                                struct hlo_node *const *shared, int count)
{
    struct arena *arena = branch->module->arena;
    struct hlo_graph *copy = hlo_graph_new(branch->module);
    struct map parameters = {0};
    for (int i = 0; i < count; i++) {
        struct hlo_node *parameter = hlo_parameter(copy, shared[i]->type, shared[i]->dims);
        *map_slot(arena, &parameters, &shared[i]->id, sizeof shared[i]->id) = parameter;
    }
    struct hlo_node **arguments = ARENA_ARRAY(arena, struct hlo_node *, branch->captures.count);
    for (int i = 0; i < branch->captures.count; i++)
        arguments[i] = map_find(&parameters, &branch->captures.at[i]->id, sizeof(int));
    struct hlo_node **results = hlo_inline(copy, branch, arguments);
    for (int i = 0; i < branch->results.count; i++)
        hlo_add_result(copy, results[i]);
    return copy;
}

struct hlo_node **hlo_conditional(struct hlo_graph *graph, struct hlo_node *selector,
                                  struct hlo_graph *const *branches, int count)
{
    struct arena *arena = graph->module->arena;
    hlo_node_list operands = {0};
    if (selector->type == DTYPE_BOOL)
        selector = hlo_convert(graph, selector, DTYPE_S32);
    VEC_PUSH(arena, &operands, selector);

    struct map seen = {0};
    for (int i = 0; i < count; i++)
        for (int j = 0; j < branches[i]->captures.count; j++) {
            struct hlo_node *value = branches[i]->captures.at[j];
            void **slot = map_slot(arena, &seen, &value->id, sizeof value->id);
            if (!*slot)
                VEC_PUSH(arena, &operands, value);
            *slot = value;
        }

    struct hlo_graph **graphs = ARENA_ARRAY(arena, struct hlo_graph *, count);
    for (int i = 0; i < count; i++)
        graphs[i] = with_shared_parameters(branches[i], operands.at + 1, operands.count - 1);
    return hlo_results(
        graph, hlo_call(graph, HLO_CONDITIONAL, operands.at, operands.count, graphs, count));
}
