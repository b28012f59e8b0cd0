#include "frontend/call.h"

#include "frontend/run.h"
#include "frontend/state.h"
#include "support/text.h"

#include <string.h>

/* TensorFlow runs these in a function even where no result needs them. */
static bool has_effect(const Tf__NodeDef *def)
{
    static const char *const beginnings[] = {
        "Assign", "ResourceApply", "ResourceSparseApply", "ResourceScatter", "ResourceStridedSlice",
    };
    for (size_t i = 0; i < COUNT_OF(beginnings); i++)
        if (strncmp(def->op, beginnings[i], strlen(beginnings[i])) == 0)
            return true;
    return word_position("Assert StatefulPartitionedCall If While Case", def->op) >= 0;
}

static const char *returned_tensor(struct arena *arena, const struct map *returns,
                                   const Tf__Argument *output)
{
    const char *tensor = map_get(returns, output->name);
    if (!tensor || tensor[0] == '^')
        diag_raise(arena->diag, "it returns nothing for its output '%s'", output->name);
    return tensor;
}

static void refuse_lists(struct arena *arena, Tf__Argument *const *arguments, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (*arguments[i]->number_attr || *arguments[i]->type_list_attr)
            diag_raise(arena->diag, "its argument '%s' is a list, which is not supported",
                       arguments[i]->name);
}

static const struct plan *plan_function(struct importer *importer, const Tf__FunctionDef *def)
{
    struct arena *arena = importer->arena;
    const Tf__Signature *signature = def->signature;
    arena->diag->subject = text_format(arena, "function '%s'", signature->name);
    refuse_lists(arena, signature->input_arg, signature->n_input_arg);
    refuse_lists(arena, signature->output_arg, signature->n_output_arg);
    struct node_set *nodes = node_set_new(importer, def);
    for (size_t i = 0; i < signature->n_input_arg; i++)
        node_set_bind(nodes, (struct tensor_name){signature->input_arg[i]->name, 0});

    struct map returns = {0};
    for (size_t i = 0; i < def->n_ret; i++)
        map_put(arena, &returns, def->ret[i]->key, def->ret[i]->value);
    edge_list results = {0};
    for (size_t i = 0; i < signature->n_output_arg; i++)
        VEC_PUSH(arena, &results,
                 node_set_input(nodes, returned_tensor(arena, &returns, signature->output_arg[i])));
    for (size_t i = 0; i < def->n_control_ret; i++)
        VEC_PUSH(
            arena, &results,
            node_set_tensor(nodes, (struct tensor_name){def->control_ret[i]->value, CONTROL_EDGE}));
    for (size_t i = 0; i < def->n_node_def; i++)
        if (has_effect(def->node_def[i]))
            VEC_PUSH(
                arena, &results,
                node_set_tensor(nodes, (struct tensor_name){def->node_def[i]->name, CONTROL_EDGE}));
    const struct plan *plan = plan_new(arena, results);
    arena->diag->subject = NULL;
    return plan;
}

static const struct map *bind_attrs(const struct op *op, const Tf__Signature *signature,
                                    const Tf__FunctionRef *reference)
{
    struct map *attrs = ARENA_NEW(op->arena, struct map);
    for (size_t i = 0; i < signature->n_attr; i++)
        map_put(op->arena, attrs, signature->attr[i]->name, signature->attr[i]->default_value);
    for (size_t i = 0; i < reference->n_attr; i++)
        map_put(op->arena, attrs, reference->attr[i]->key,
                (void *)attr_resolved(op, reference->attr[i]->value));
    return attrs;
}

struct callee find_callee(struct op *op, const Tf__FunctionRef *reference, int argument_count)
{
    const struct scope *scope = op->site->scope;
    struct function *function = map_get(&scope->importer->functions, reference->name);
    if (!function)
        op_refuse(op, "the graph's library has no function '%s'", reference->name);
    for (const struct scope *outer = scope; outer->caller; outer = outer->caller->scope)
        if (outer->function == function)
            op_refuse(op,
                      "the function '%s' calls itself, and recursion is not supported; write it as "
                      "a loop",
                      reference->name);
    const Tf__Signature *signature = function->def->signature;
    if (!function->plan)
        function->plan = plan_function(scope->importer, function->def);
    if (signature->n_input_arg != (size_t)argument_count)
        op_refuse(op, "expected as many arguments as the function '%s' takes, %zu, found %d",
                  reference->name, signature->n_input_arg, argument_count);
    return (struct callee){function->plan, function, bind_attrs(op, signature, reference)};
}

struct callee attr_callee(struct op *op, const char *name, int argument_count)
{
    return find_callee(op, attr_required(op, name, TF__ATTR_VALUE__VALUE_FUNC)->func,
                       argument_count);
}

int callee_result_count(struct callee callee)
{
    return callee.plan->steps.at[RESULT_STEP]->input_count;
}

struct outcome call(const struct op *op, struct hlo_graph *graph, struct callee callee,
                    value_list arguments)
{
    const struct scope *outer = op->site->scope;
    if (outer->depth == MAX_NESTING)
        op_refuse(op,
                  "calls, loops and branches are nested more than %d deep; export the model with "
                  "fewer levels",
                  MAX_NESTING);
    struct scope scope = {outer->importer, graph,        op->site,
                          callee.function, callee.attrs, outer->depth + 1};
    return run_plan(&scope, callee.plan, arguments.at);
}

struct obstacle *survey(const struct op *op, struct callee callee, value_list arguments)
{
    struct importer *importer = op->site->scope->importer;
    int mark = importer->journal.count;
    struct outcome outcome = call(op, hlo_subgraph_new(op->graph), callee, arguments);
    undo_writes(importer, mark);
    struct obstacle *found = outcome.failure;
    for (int i = 0; i < outcome.values.count; i++) {
        struct obstacle *obstacle = outcome.values.at[i]->obstacle;
        if (obstacle && !obstacle->is_minor)
            found = obstacle_join(op->arena, found, obstacle);
    }
    return found;
}

struct hlo_node *truth_of(struct hlo_graph *graph, struct hlo_node *condition)
{
    if (hlo_rank(condition) > 0)
        return hlo_scalar(graph, DTYPE_BOOL, hlo_count(condition) > 0);
    return hlo_convert(graph, condition, DTYPE_BOOL);
}
