/* --quantize bf16. tests/cross runs AArch64's own instructions. */
#include "backend/llvm/machine.h"
#include "lower/compiled.h"
#include "quantize/bfloat16.h"
#include "quantize/network.h"

#include <math.h>

#define SAME_PADDING "low=[1,1], high=[1,1]"

static const char residual[] = "entry(x: f32[9,40], a: f32[40,33], b: f32[33,33]) {\n"
                               "  y = max(dot(x, a), 0)\n  return add(dot(y, b), y)\n}";
static const char three_by_three[] = "entry(x: f32[1,24,24,48], w: f32[3,3,48,48]) {\n"
                                     "  return convolution(x, w, " SAME_PADDING ")\n}";

static const struct {
    const char *text;
    int in_bf16, in_float;
} networks[] = {
    {residual, 2, 0},
    {three_by_three, 1, 0},
    /* Neither a first layer nor a depthwise one would gain. */
    {"entry(x: f32[1,9,9,3], a: f32[3,3,3,16], b: f32[3,3,1,16], c: f32[1,1,32,20]) {\n"
     "  y = convolution(x, a, " SAME_PADDING ")\n"
     "  z = convolution(y, b, groups=16, " SAME_PADDING ")\n"
     "  return convolution(concatenate(y, z, axis=3), c)\n}",
     1, 2},
};

static struct trial in_bf16(const char *text, const struct literal *input)
{
    return try_quantizing(text, input, (struct quantize_options){.mode = QUANTIZE_BF16});
}

static struct target x86(const char *cpu)
{
    return machine_named(test_arena,
                         (struct machine_names){.triple = "x86_64-linux-gnu", .cpu = cpu});
}

/* The passes before quantizing do not run again, as they do not in the compiler. */
static struct loaded load_for(struct hlo_module *module, struct lower_options options)
{
    return load_compiled(module,
                         &(struct recipe){.options = options, .skipped_passes = "widen_halves"});
}

TEST_EACH(a_network_keeps_the_precision_of_bf16_on_any_machine, COUNT_OF(networks) * MACHINE_COUNT)
{
    const char *text = networks[_i / MACHINE_COUNT].text;
    struct trial trial = in_bf16(text, network_input(text));
    ck_assert_int_eq(trial.quantized.report.narrow_products, networks[_i / MACHINE_COUNT].in_bf16);
    ck_assert_int_eq(trial.quantized.report.float_products, networks[_i / MACHINE_COUNT].in_float);
    ck_assert_double_ge(decibels_of(&trial), 45);
    ck_assert_double_le(decibels_of(&trial), 60);

    /* Another order of a sum may round a few values of a later layer's input the other way. */
    trial.exact = trial.output;
    struct loaded loaded = load_for(trial.module, test_machine(_i));
    ck_assert_int_eq(run_loaded(&loaded, &trial.input, 1, &trial.output), 0);
    jit_unload(loaded.jit);
    ck_assert_double_ge(decibels_of(&trial), 70);
}

TEST(a_residual_sum_reads_the_rounded_tensor)
{
    const struct hlo_graph *graph =
        in_bf16(residual, network_input(residual)).module->entries.at[0]->graph;
    int activations = 0;
    for (int id = 0; id < graph->nodes.count; id++)
        if (graph->nodes.at[id]->op == HLO_MAX) {
            ck_assert_int_eq(graph->nodes.at[id]->user_count, 1);
            activations++;
        }
    ck_assert_int_eq(activations, 1);
}

/* The second round has an infinity, whose patches are computed again as plain sums. */
TEST_EACH(winograds_method_reads_bf16, 2)
{
    struct literal *input = random_literal(&(struct random){1}, DTYPE_F32, DIMS(1, 24, 24, 48));
    if (_i)
        literal_set_float(input, input->count / 2, INFINITY);
    struct trial trial = in_bf16(three_by_three, input);
    struct target target = imitation(test_arena, test_machine(0).target, x86("sapphirerapids"));
    struct loaded loaded = load_for(trial.module, (struct lower_options){.target = &target});
    ck_assert_int_gt(loop_weight_bytes(loaded.program.code), sizeof(float) * 16 * 48 * 48 - 1);
    const struct literal *found = NULL;
    ck_assert_int_eq(run_loaded(&loaded, &trial.input, 1, &found), 0);
    jit_unload(loaded.jit);
    assert_close(found, trial.output, 1e-3, "the result");
}

static const struct {
    const char *cpu, *text;
    double gain;
} estimates[] = {
    {"znver4", "entry(x: f32[64,256], w: f32[256,256]) { return dot(x, w) }", 2},
    {"znver3", "entry(x: f32[64,256], w: f32[256,256]) { return dot(x, w) }", 1},
    {"sapphirerapids", "entry(x: f32[64,256], w: f32[256,256]) { return dot(x, w) }", 1},
    {"znver4", "entry(x: f32[256,256]) { return dot(x, x) }", 1},
    {"znver4", three_by_three, 1},
    {"znver4", residual, 1},
};

TEST_EACH(only_a_quicker_instruction_on_enough_work_is_said_to_gain, COUNT_OF(estimates))
{
    struct target target = x86(estimates[_i].cpu);
    ck_assert_double_eq(estimate_bf16_gain(network(estimates[_i].text), &target),
                        estimates[_i].gain);
}
