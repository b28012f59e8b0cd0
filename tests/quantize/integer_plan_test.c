/* What stays float, and the modes that need no ranges. */
#include "backend/llvm/machine.h"
#include "harness/random_graph.h"
#include "hlo/evaluate.h"
#include "hlo/verify.h"
#include "lower/compiled.h"
#include "passes/passes.h"
#include "quantize/network.h"

#define LAYERS(between)                                      \
    "entry(x: f32[6,16], w: f32[16,16], v: f32[16,9]) {\n"   \
    "  d = dot(x, w) from \"first/MatMul\"\n  " between "\n" \
    "  y = dot(m, v) from \"last/MatMul\"\n  return y\n}"
#define RELU LAYERS("m = max(d, 0) from \"first/Relu\"")

static const struct {
    const char *text, *kept;
    int fixed_products;
    const char *float_nodes;
} plans[] = {
    {RELU, NULL, 2, ""},
    {RELU, "last", 1, "first/Relu last/MatMul"},
    {RELU, "Relu", 1, "first/MatMul first/Relu"},
    {RELU, "*t/Mat?ul", 0, "first/MatMul first/Relu last/MatMul"},
    {LAYERS("a = mul(d, d) from \"Square\"\n  m = sqrt(a) from \"Sqrt\""), NULL, 2, "Square Sqrt"},
    {LAYERS("a = max(d, 0.5) from \"Floor\"\n  m = log(a) from \"Log\""), NULL, 1,
     "first/MatMul Floor Log"},
    {LAYERS("a = mul(d, d) from \"Square\"\n  m = log(add(a, 1))"), NULL, 1, "first/MatMul Square"},
    {LAYERS("a = tanh(d) from \"Tanh\"\n  m = mul(a, x) from \"Gate\""), NULL, 2, "Tanh Gate"},
    {LAYERS("m = add(d, x) from \"Add\""), NULL, 2, ""},
    {LAYERS("a = mul(x, 1e4) from \"Mask\"\n  m = add(d, a) from \"Add\""), NULL, 2, "Mask Add"},
    {LAYERS("f = f32[6,18] fft(d, axis=1) from \"FFT\"\n  m = f32[6,16] slice(f)"), NULL, 2, "FFT"},
};

TEST_EACH(the_report_names_what_stays_float, COUNT_OF(plans))
{
    const char *kept = plans[_i].kept, *text = plans[_i].text;
    struct trial trial = try_quantizing(
        text, network_input(text),
        (struct quantize_options){.mode = QUANTIZE_INT8, .kept = {&kept, kept != NULL, 0}});
    const struct quantize_report *report = &trial.quantized.report;
    struct text names = {.arena = test_arena};
    for (int i = 0; i < report->float_nodes.count; i++)
        text_printf(&names, i ? " %s" : "%s", report->float_nodes.at[i]);
    ck_assert_str_eq(text_string(&names), plans[_i].float_nodes);
    ck_assert_int_eq(report->fixed_products, plans[_i].fixed_products);
    ck_assert_int_eq(report->narrow_products, 0);
    ck_assert_double_gt(decibels_of(&trial), 28);
}

TEST(clamps_serve_for_ranges_and_the_rest_has_narrow_weights)
{
    const char *text = "entry(x: f32[6,16], w: f32[16,16], v: f32[16,16], u: f32[16,4]) {\n"
                       "  a = min(max(dot(x, w), -3), 4)\n"
                       "  b = tanh(min(max(dot(a, v), -9), 9))\n"
                       "  mixed = add(b, mul(sub(a, b), 0.25))\n"
                       "  return dot(mixed, u)\n}";
    struct trial trial = try_quantizing(
        text, network_input(text),
        (struct quantize_options){.mode = QUANTIZE_INT8, .ranges = &(struct ranges){0}});
    ck_assert_int_eq(trial.quantized.report.narrow_products, 1);
    ck_assert_int_eq(trial.quantized.report.fixed_products, 2);
    ck_assert_double_gt(decibels_of(&trial), 28);
}

static int64_t constant_bytes(const struct hlo_graph *graph)
{
    int64_t bytes = 0;
    for (int id = 0; id < graph->nodes.count; id++)
        bytes += graph->nodes.at[id]->op == HLO_CONSTANT ? hlo_bytes(graph->nodes.at[id]) : 0;
    return bytes;
}

static const struct {
    enum quantize_mode mode;
    double least_decibels, most_bytes_for_a_weight;
} modes[] = {{QUANTIZE_WEIGHTS, 40, 1.3},
             {QUANTIZE_FP16, 65, 2.1},
             {QUANTIZE_DYNAMIC, 36, 1.3},
             {QUANTIZE_INT8, 30, 1.8}};

static const struct {
    const char *text;
    int weights;
} narrowed[] = {
    {"entry(x: f32[3,64], w: f32[64,64]) { return dot(max(dot(x, w), 0), w) }", 64 * 64},
    {"entry(x: f32[3,64], w: f32[64,40]) { return dot(x, mul(w, 1e6)) }", 64 * 40},
    {"entry(x: f32[3,64], w: f32[64,40]) { return dot(x, mul(w, 1e-7)) }", 64 * 40},
    {"entry(x: f32[2,5,5,12], w: f32[3,3,12,9], v: f32[5,5,1,9]) {\n  return "
     "convolution(convolution(x, w, low=[1,1], high=[1,1]), v, low=[2,2], groups=9)\n}",
     9 * 12 * 9 + 25 * 9},
    {"entry(x: u8[5], w: f32[256,32]) { return gather(w, x) }", 256 * 32},
};

TEST_EACH(weights_shrink_and_shared_ones_stay_one, COUNT_OF(modes) * COUNT_OF(narrowed))
{
    size_t row = _i / COUNT_OF(modes), mode = _i % COUNT_OF(modes);
    const char *text = narrowed[row].text;
    struct trial trial = try_quantizing(text, network_input(text),
                                        (struct quantize_options){.mode = modes[mode].mode});
    ck_assert_double_ge(decibels_of(&trial), modes[mode].least_decibels);
    ck_assert_double_le((double)constant_bytes(trial.module->entries.at[0]->graph),
                        narrowed[row].weights * modes[mode].most_bytes_for_a_weight);
    ck_assert_int_eq(trial.quantized.report.float_products, 0);
    ck_assert_int_eq(trial.quantized.report.dynamic_products > 0,
                     modes[mode].mode == QUANTIZE_DYNAMIC && trial.input->type == DTYPE_F32);
}

TEST_EACH(any_graph_can_be_quantized_and_its_storage_changes_nothing, 80)
{
    struct hlo_module *module = simplified_random_module(_i);
    const struct hlo_graph *graph = module->entries.at[0]->graph;
    const struct literal **arguments = random_arguments(&(struct random){1}, graph), **results[2];
    int count = graph->results.count;
    bool runs =
        hlo_evaluate(graph, arguments, ARENA_ARRAY(test_arena, const struct literal *, count)) == 0;
    struct quantize_options options = {.mode = QUANTIZE_INT8,
                                       .ranges = runs ? ranges_for(module, arguments) : NULL};
    int statuses[2];
    for (int i = 0; i < 2; i++) {
        struct target target = machine_named(
            test_arena, i ? (struct machine_names){.cpu = "cortex-m55"}
                          : (struct machine_names){.triple = "x86_64-linux-gnu", .cpu = "znver4"});
        options.target = &target;
        module = simplified_random_module(_i);
        quantize_module(module, &options);
        hlo_verify(module);
        results[i] = ARENA_ARRAY(test_arena, const struct literal *, count);
        statuses[i] = hlo_evaluate(module->entries.at[0]->graph, arguments, results[i]);
    }
    ck_assert_int_eq(statuses[0], statuses[1]);
    for (int i = 0; i < count && statuses[0] == 0; i++)
        assert_close(results[0][i], results[1][i], 0, "a result");
}
