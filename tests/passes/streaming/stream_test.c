/* A streamed model gives, in every call, what the windowed one gives on the latest window. */
#include "harness/random_graph.h"
#include "harness/random_stream.h"
#include "hlo/evaluate.h"
#include "hlo/parse.h"
#include "hlo/print.h"
#include "hlo/verify.h"
#include "passes/rewrites.h"
#include "passes/streaming/stream.h"
#include "passes/streaming/timing.h"
#include "support/text.h"

#include <string.h>

static struct hlo_graph *graph_of(const struct hlo_module *module)
{
    return module->entries.at[0]->graph;
}

static int64_t least_step(const struct hlo_module *module, int axis)
{
    const struct hlo_graph *graph = graph_of(module);
    const struct hlo_node *cause = NULL;
    return step_unit(graph, find_timings(graph, module->entries.at[0]->input_names.count, 0, axis),
                     graph->parameters.at[0]->dims.at[axis], &cause);
}

/* Runs it on those inputs and its state, which it renews. Returns NULL if a check fails. */
static const struct literal **call(const struct hlo_module *module, const struct literal **inputs,
                                   const struct literal **state)
{
    const struct hlo_graph *graph = graph_of(module);
    int variables = module->variables.count, count = graph->parameters.count - variables;
    const struct literal **arguments =
        ARENA_ARRAY(test_arena, const struct literal *, graph->parameters.count);
    const struct literal **results =
        ARENA_ARRAY(test_arena, const struct literal *, graph->results.count);
    for (int i = 0; i < graph->parameters.count; i++)
        arguments[i] = i < count ? inputs[i] : state[i - count];
    if (hlo_evaluate(graph, arguments, results) != 0)
        return NULL;
    for (int i = 0; i < variables; i++)
        state[i] = results[graph->results.count - variables + i];
    return results;
}

static const struct literal **initial_state(const struct hlo_module *module)
{
    const struct literal **state =
        ARENA_ARRAY(test_arena, const struct literal *, module->variables.count);
    for (int i = 0; i < module->variables.count; i++)
        state[i] = module->variables.at[i].initial;
    return state;
}

/* From the first call until the window has been filled and moved on. The other inputs change now
 * and then. */
static void assert_streams(const struct hlo_module *windowed, struct hlo_module *module,
                           struct stream_request request, int seed)
{
    const char *text = hlo_module_text(module, false);
    stream_module(module, request);
    hlo_verify(module);
    const struct hlo_node *input = graph_of(windowed)->parameters.at[0];
    struct literal *silence = literal_new(test_arena, input->type, input->dims);
    for (int64_t i = 0; i < silence->count; i++)
        literal_set_int(silence, i, request.silence);

    struct random random = {(uint64_t)seed};
    const struct literal *window = silence, **inputs = NULL;
    const struct literal **state = initial_state(module), **own_state = initial_state(windowed);
    for (int64_t turn = 0; turn < input->dims.at[request.axis] / request.step + 4; turn++) {
        if (!inputs || random_int(&random, 0, 7) == 0)
            inputs = random_arguments(&random, graph_of(module));
        inputs[0] = random_values(&random, VALUES_DYADIC, input->type, inputs[0]->dims);
        const struct literal **got = call(module, inputs, state), *newest = inputs[0];
        inputs[0] = window = window_after(window, newest, request.axis);
        const struct literal **wanted = call(windowed, inputs, own_state);
        inputs[0] = newest;
        ck_assert(!got == !wanted);
        if (!got)
            return;
        for (int i = 0; i < windowed->entries.at[0]->output_names.count; i++)
            assert_close(got[i], wanted[i], 1e-5,
                         text_format(test_arena, "seed %d, axis %d, step %d, call %d of\n%.3000s",
                                     seed, request.axis, (int)request.step, (int)turn, text));
    }
}

static struct stream_request any_request(const struct hlo_module *module, int axis, int seed)
{
    int64_t unit = least_step(module, axis);
    int64_t most = graph_of(module)->parameters.at[0]->dims.at[axis] / unit;
    int64_t multiple = seed % 31 == 0 ? most : min64(1 + seed % 3, most);
    return (struct stream_request){0, axis, unit * multiple, seed % 5 == 0, seed % 4 == 0};
}

enum { MODELS_PER_TEST = 60 };

TEST_EACH(random_signal_models_stream, 5)
{
    int with_history = 0;
    for (int seed = _i * MODELS_PER_TEST; seed < (_i + 1) * MODELS_PER_TEST; seed++) {
        struct signal_model model = random_signal_model(seed, DTYPE_S32);
        if (seed % 2)
            run_simplifications(model.module, &(struct pass_options){.target = &test_target});
        assert_streams(random_signal_model(seed, DTYPE_S32).module, model.module,
                       any_request(model.module, model.axis, seed), seed);
        with_history += model.module->variables.count > 1;
    }
    ck_assert_int_gt(with_history, MODELS_PER_TEST / 3);
}

/* Any op may meet the time axis, and any axis may be named as it. */
TEST_EACH(random_graphs_of_every_op_stream, 3)
{
    for (int seed = _i * MODELS_PER_TEST; seed < (_i + 1) * MODELS_PER_TEST; seed++) {
        struct hlo_module *modules[2];
        for (int i = 0; i < 2; i++) {
            modules[i] = random_module(&(struct random){(uint64_t)seed},
                                       seed % 3 ? STYLE_MIXED : STYLE_QUANTIZED, 10);
            run_simplifications(modules[i], &(struct pass_options){.target = &test_target});
        }
        const struct hlo_entry *entry = modules[0]->entries.at[0];
        const struct hlo_node *x = entry->input_names.count ? entry->graph->parameters.at[0] : NULL;
        if (x && hlo_rank(x) > 0 && hlo_count(x) > 0)
            assert_streams(modules[0], modules[1],
                           any_request(modules[1], seed / 3 % hlo_rank(x), seed), seed);
    }
}

static int64_t multiply_adds(const struct hlo_graph *graph)
{
    int64_t count = 0;
    for (int id = 0; id < graph->nodes.count; id++) {
        const struct hlo_node *node = graph->nodes.at[id];
        if (hlo_class_of(node) == HLO_CLASS_CONTRACTION)
            count += hlo_count(node) * hlo_count(node->operands[1]) / hlo_dim(node, -1);
    }
    return count;
}

#define TAPS "f32[3,1,1] {0.5, -1, 2}"

static const struct {
    const char *parameters, *statements;
    int64_t step, multiply_adds;
    const char *state;
} plans[] = {
    /* Each layer computes one position, and keeps what the next one's taps will read. */
    {"x: f32[1,40,1]", "a = convolution(x, " TAPS ")\n tanh(convolution(a, " TAPS "))", 1, 6,
     "[1,2,1] [1,2,1] [1,35,1]"},
    {"x: f32[1,41,1]", "convolution(convolution(x, " TAPS ", strides=[2]), " TAPS ")", 4, 12,
     "[1,1,1] [1,2,1] [1,16,1]"},
    /* Padding reaches one position at each end. The first reads the oldest frames, from a ring. */
    {"x: f32[1,40,1]", "convolution(x, " TAPS ", low=[1], high=[1])", 1, 9, "[1,40,1] [1,37,1] []"},
    /* A causal layer whose first positions nothing reads. */
    {"x: f32[1,40,1]",
     "f32[1,1,1] slice(convolution(convolution(x, " TAPS ", low=[2]), " TAPS
     ", low=[16], dilations=[8]), low=[0,39,0])",
     1, 6, "[1,2,1] [1,17,1] []"},
    /* Time is the batch of a layer whose filter comes from the window too. */
    {"x: f32[1,6,1]", "convolution(f32[6,1,1] reshape(x), f32[1,1,6] reshape(x))", 2, 36,
     "[1,4,1]"},
    /* A global pool keeps a total for each frame. */
    {"x: f32[1,20,5,3]", "reduce(exp(x), combiner=add, axes=[1,2])", 2, 0, "[1,18,3]"},
    /* Bytes are kept, and not the floats that they widen to. */
    {"x: s8[1,20,4]", "f32 convert(x)", 1, 0, "[1,19,4]s8"},
    /* Another input is watched, and does not stop the layer after it from streaming. */
    {"x: f32[1,40,1], w: f32[3,1,1]", "convolution(x, w)", 1, 3, "[1,40,1] [1,37,1] [] [] [3,1,1]"},
};

TEST_EACH(a_call_does_only_the_new_work, COUNT_OF(plans))
{
    struct hlo_module *module = module_of(plans[_i].parameters, plans[_i].statements);
    assert_streams(module_of(plans[_i].parameters, plans[_i].statements), module,
                   (struct stream_request){0, 1, plans[_i].step, 0, false}, _i);
    ck_assert_int_eq(multiply_adds(graph_of(module)), plans[_i].multiply_adds);
    struct text state = {.arena = test_arena};
    for (int i = 0; i < module->variables.count; i++) {
        const struct literal *initial = module->variables.at[i].initial;
        text_printf(&state, "%s%s%s", i ? " " : "", dims_text(test_arena, initial->dims),
                    initial->type == DTYPE_S8 ? "s8" : "");
    }
    ck_assert_str_eq(text_string(&state), plans[_i].state);
}

static void stream_by_four(void *module)
{
    stream_module(module, (struct stream_request){0, 1, 4, 0, false});
}

TEST(a_step_that_the_strides_do_not_allow_is_refused)
{
    struct hlo_module *module =
        module_of("x: f32[1,50,1]", "a = convolution(x, " TAPS ", strides=[2])\n"
                                    "convolution(a, " TAPS ", strides=[3])");
    test_assert_contains(test_error_of(stream_by_four, module), "6, 12, 18, ... 48");
}

TEST(a_stride_that_leaves_one_position_asks_for_nothing)
{
    struct hlo_module *module = module_of(
        "x: f32[1,9,1]", "reduce_window(x, combiner=max, window=[1,9,1], strides=[1,9,1])");
    ck_assert_int_eq(least_step(module, 1), 1);
}
