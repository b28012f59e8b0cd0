#include "passes/streaming/refill.h"

#include "hlo/builder.h"
#include "hlo/control.h"
#include "passes/streaming/ancestors.h"

bool is_refilled(const struct stream_plan *plan, const struct hlo_node *node)
{
    return has_history(&plan->tensors[node->id]) &&
           plan->timings[node->id].dependence == DEPENDS_ON_OTHER_INPUTS;
}

static hlo_node_list refilled_nodes(const struct stream_plan *plan)
{
    hlo_node_list nodes = {0};
    for (int i = 0; i < plan->kept.count; i++)
        if (is_refilled(plan, plan->kept.at[i]))
            VEC_PUSH(plan->windowed->module->arena, &nodes, plan->kept.at[i]);
    return nodes;
}

hlo_node_list inputs_to_watch(const struct stream_plan *plan)
{
    const bool *is_needed = find_ancestors(plan->windowed, refilled_nodes(plan));
    hlo_node_list inputs = {0};
    for (int i = 0; i < plan->windowed->parameters.count; i++) {
        struct hlo_node *input = plan->windowed->parameters.at[i];
        if (is_needed[input->id] && input != plan->input && hlo_count(input) > 0 &&
            plan->timings[input->id].dependence == DEPENDS_ON_OTHER_INPUTS)
            VEC_PUSH(plan->windowed->module->arena, &inputs, input);
    }
    return inputs;
}

static struct hlo_node *bits_of(struct hlo_graph *graph, struct hlo_node *x)
{
    if (!dtype_is(x->type, TYPES_FLOAT))
        return x;
    static const enum dtype words[] = {[2] = DTYPE_U16, [4] = DTYPE_U32, [8] = DTYPE_U64};
    return hlo_bitcast(graph, x, words[dtype_bytes(x->type)]);
}

struct hlo_node *bits_differ(struct hlo_graph *graph, struct hlo_node *a, struct hlo_node *b)
{
    struct hlo_node *differs = hlo_binary(graph, HLO_NE, bits_of(graph, a), bits_of(graph, b));
    return hlo_reduce(graph, HLO_OR, differs, dims_range(0, hlo_rank(a)));
}

/* The window, read inside the loop, so that the calls that do not refill do not copy it. */
static struct hlo_node *window_in(struct call_graph *call, struct hlo_graph *body)
{
    const struct hlo_node *input = call->plan->input;
    const struct history *history = &call->tensors[input->id].history;
    return history->plan.is_ring ? ring_read(body, history, history->plan.kept)
                                 : call_graph_whole(call, input);
}

/* A loop of at most one round leaves its values in place when it does not run, and a branch would
 * copy them. */
void refill_histories(struct call_graph *call, struct hlo_node *is_stale)
{
    const struct hlo_graph *windowed = call->plan->windowed;
    struct arena *arena = windowed->module->arena;
    hlo_node_list refilled = refilled_nodes(call->plan), states = {0}, arguments = {0},
                  renewed = {0};
    for (int i = 0; i < refilled.count; i++)
        VEC_PUSH(arena, &states, call->tensors[refilled.at[i]->id].history.state);
    struct hlo_loop loop = hlo_while_begin(call->graph, is_stale, states.at, states.count);
    for (int i = 0; i < windowed->parameters.count; i++) {
        const struct hlo_node *parameter = windowed->parameters.at[i];
        VEC_PUSH(arena, &arguments,
                 parameter == call->plan->input ? window_in(call, loop.body)
                                                : call->wholes[parameter->id]);
    }
    struct hlo_node **values = copy_values(loop.body, windowed, refilled, arguments.at);
    for (int i = 0; i < refilled.count; i++) {
        const struct history *history = &call->tensors[refilled.at[i]->id].history;
        windowed->module->source = refilled.at[i]->source;
        struct hlo_node *kept =
            slice_positions(loop.body, values[i], history->time, history->plan.kept);
        VEC_PUSH(arena, &renewed, history_state_from(loop.body, history, kept));
    }
    struct hlo_node **results =
        hlo_while_end(&loop, hlo_integer(loop.body, DTYPE_BOOL, 0), renewed.at);
    for (int i = 0; i < refilled.count; i++)
        call->tensors[refilled.at[i]->id].history.state = results[i];
}
