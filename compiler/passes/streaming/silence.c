/* Every step of silence is the same, so a history is its newest positions over and over, and all of
 * them take only the work of one call. */
#include "passes/streaming/silence.h"

#include "hlo/builder.h"
#include "hlo/evaluate.h"
#include "passes/streaming/ancestors.h"
#include "passes/streaming/refill.h"

static struct hlo_node *state_of(struct call_graph *call, const struct hlo_node *node)
{
    const struct streamed_tensor *tensor = &call->tensors[node->id];
    const struct history *history = &tensor->history;
    struct dims dims = history_state_dims(history);
    if (is_refilled(call->plan,
                    node)) /* by the first call; till then it is the middle of its type */
        return hlo_filled(call->graph, node->type, dims, node->type == DTYPE_U8 ? -INT8_MIN : 0);
    struct span span = history->plan.kept;
    if (history->plan.is_ring)
        span.begin = span.end - ring_slots(history) * history->plan.step;
    else
        span.end -= history->plan.step;
    return hlo_reshape(call->graph, repeat_newest(call->graph, history, tensor->newest, span),
                       dims);
}

const struct literal **states_after_silence(const struct stream_plan *plan, int64_t silence)
{
    struct hlo_module *module = plan->windowed->module;
    struct arena *arena = module->arena;
    struct call_graph call = call_graph_begin(plan);
    call_graph_add_input(&call);
    call_graph_add_rest(&call);
    hlo_node_list states = {0};
    for (int i = 0; i < plan->kept.count; i++)
        VEC_PUSH(arena, &states, state_of(&call, plan->kept.at[i]));

    struct hlo_graph *graph = hlo_graph_new(module);
    hlo_node_list arguments = {0};
    for (int i = 0; i < call.graph->parameters.count; i++) {
        const struct hlo_node *parameter = call.graph->parameters.at[i];
        double element = i == plan->input->attrs->index ? (double)silence : 0;
        VEC_PUSH(arena, &arguments, hlo_filled(graph, parameter->type, parameter->dims, element));
    }
    struct hlo_node **copies = copy_values(graph, call.graph, states, arguments.at);
    for (int i = 0; i < states.count; i++)
        hlo_add_result(graph, copies[i]);
    const struct literal **values = ARENA_ARRAY(arena, const struct literal *, states.count);
    if (hlo_evaluate(graph, NULL, values) != 0)
        diag_raise(module->diag,
                   "--stream starts from a window of zeros, on which one of the "
                   "model's checks fails; cut the model after that check, with --input");
    return values;
}
