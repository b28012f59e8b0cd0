/* What is particular to 16 bits: curves, long sums, and layers of both widths in one model. */
#include "harness/random_graph.h"
#include "hlo/evaluate.h"
#include "hlo/parse.h"
#include "hlo/verify.h"
#include "lower/compiled.h"
#include "passes/integers/narrow_state.h"
#include "passes/passes.h"
#include "quantize/network.h"

static struct trial in_int16(const char *text)
{
    return try_quantizing(text, network_input(text),
                          (struct quantize_options){.mode = QUANTIZE_INT16, .quantizes_io = true});
}

static const struct {
    const char *curve;
    double least_decibels;
    bool is_integer;
} curves[] = {
    {"tanh(x)", 70, true},
    {"logistic(mul(x, 300))", 55, true},
    {"exp(x)", 60, true},
    {"select(lt(x, 0), sub(exp(x), 1), x)", 70, true},
    {"select(lt(x, 0.5), -1, 1)", 70, true},
    {"floor(mul(x, 3))", 70, false},
    {"sin(mul(x, 200))", 35, false},
    /* Their periods divide the grid's range, which ends at a power of two. */
    {"sin(mul(x, 25.132))", 35, false},
    {"add(x, cos(mul(x, 50.264)))", 35, false},
};

TEST_EACH(a_curve_is_followed_closely_or_stays_float, COUNT_OF(curves))
{
    struct trial trial =
        in_int16(text_format(test_arena, "entry(x: f32[500]) { return %s }", curves[_i].curve));
    ck_assert_double_ge(decibels_of(&trial), curves[_i].least_decibels);
    ck_assert_int_eq(count_float_nodes(trial.module->entries.at[0]->graph) == 0,
                     curves[_i].is_integer);
    if (curves[_i].is_integer)
        check_compiled(trial.module, _i, &trial.input, 0);
}

/* Every input is at the end of its grid, far beyond what calibration saw. */
TEST_EACH(a_long_total_saturates_and_does_not_wrap, 2)
{
    const char *text = "entry(x: f32[1,200000]) { return reduce(x, combiner=add, axes=[1]) }";
    struct literal *input = literal_new(test_arena, DTYPE_F32, DIMS(1, 200000));
    literal_set_float(input, 0, 1);
    const struct ranges *ranges = ranges_for(network(text), (const struct literal *[]){input});
    for (int64_t i = 0; i < input->count; i++)
        literal_set_float(input, i, _i ? 100 : -100);
    struct trial trial = try_quantizing(
        text, input,
        (struct quantize_options){.mode = QUANTIZE_INT16, .ranges = ranges, .quantizes_io = true});
    ck_assert_double_eq_tol(literal_float(trial.output, 0), _i ? 4 : -4, 0.001);
}

/* In the logits' unit, such a bias is more than an s32 holds. */
TEST_EACH(a_class_that_is_masked_out_leaves_the_others_their_shares, 2)
{
    const char *text = "entry(x: f32[40,8], w: f32[8,4]) {\n"
                       "  mask = f32[4] {0, -1e9, 0.5, 0}\n"
                       "  logits = add(dot(x, w), f32[40,4] broadcast(mask, axes=[1]))\n"
                       "  most = reduce(logits, combiner=max, axes=[1])\n"
                       "  powers = exp(sub(logits, f32[40,4] broadcast(most, axes=[0])))\n"
                       "  total = reduce(powers, combiner=add, axes=[1])\n"
                       "  return div(powers, f32[40,4] broadcast(total, axes=[0]))\n}";
    struct trial trial =
        try_quantizing(text, network_input(text),
                       (struct quantize_options){.mode = _i ? QUANTIZE_INT16 : QUANTIZE_INT8,
                                                 .quantizes_io = true});
    ck_assert_int_eq(count_float_nodes(trial.module->entries.at[0]->graph), 0);
    ck_assert_double_ge(decibels_of(&trial), 30);
}

TEST(joined_parts_keep_their_own_scales_without_floats)
{
    struct trial trial = in_int16("entry(x: f32[6,8], w: f32[8,5], v: f32[8,5]) {\n"
                                  "  both = concatenate(mul(x, 5000), tanh(x), axis=1)\n"
                                  "  return dot(both, concatenate(mul(w, 0.0002), v, axis=0))\n}");
    ck_assert_int_eq(count_float_nodes(trial.module->entries.at[0]->graph), 0);
    ck_assert_double_ge(decibels_of(&trial), 36);
}

TEST(a_cell_keeps_its_variable_as_codes)
{
    const char *text =
        "variable \"h\" = f32[1,2] {0.5, -0.25}\n"
        "entry(x: f32[1,2] \"x\", h: f32[1,2]) {\n"
        "  w = f32[2,2] {1, -0.5, 0.3, 0.8}\n"
        "  next = add(h, mul(logistic(add(x, dot(h, w))), sub(tanh(dot(x, w)), h)))\n"
        "  return dot(next, w) \"y\", next\n}";
    const struct literal *arguments[] = {literal_of("f32[1,2] {1.5, -2}"),
                                         literal_of("f32[1,2] {0.5, -0.25}")};
    struct hlo_module *module = hlo_parse(test_arena, text);
    const struct literal *exact = evaluated(module->entries.at[0]->graph, arguments)[1];
    struct quantize_options options = {.mode = QUANTIZE_INT16,
                                       .ranges = ranges_for(hlo_parse(test_arena, text), arguments),
                                       .target = test_machine(0).target};
    ck_assert_int_eq(quantize_module(module, &options).report.float_nodes.count, 0);
    double scale = narrow_state(module, true).at[0].scale;
    hlo_verify(module);
    arguments[1] = module->variables.at[0].initial;
    ck_assert_int_eq(arguments[1]->type, DTYPE_S16);
    const struct literal *next = evaluated(module->entries.at[0]->graph, arguments)[1];
    for (int i = 0; i < 2; i++)
        ck_assert_double_eq_tol(literal_float(next, i) * scale, literal_float(exact, i), 0.02);
}

static const char *const layers[] = {"a", "b", "c", "d"};

TEST_EACH(any_layers_of_an_int8_model_can_be_wide, 1 << COUNT_OF(layers))
{
    const char *text = "entry(x: f32[1,5,5,4], w: f32[3,3,4,6], v: f32[1,1,6,6]) {\n"
                       "  a = convolution(x, w, low=[1,1], high=[1,1]) from \"a\"\n"
                       "  b = logistic(a) from \"b\"\n  p = convolution(b, v)\n"
                       "  c = add(p, a) from \"c\"\n  d = mul(c, b) from \"d\"\n"
                       "  return concatenate(d, a, mul(d, 2), axis=3)\n}";
    const struct literal *input = network_input(text);
    struct ranges *ranges = ranges_for(network(text), &input);
    int count = 0;
    for (size_t i = 0; i < COUNT_OF(layers); i++)
        if (_i >> i & 1) {
            ranges_add(test_arena, ranges, RECORD_WIDE, layers[i], NULL, 0);
            count++;
        }
    struct trial trial = try_quantizing(
        text, input,
        (struct quantize_options){.mode = QUANTIZE_INT8, .ranges = ranges, .quantizes_io = true});
    ck_assert_int_eq(trial.quantized.report.widened_layers.count, count);
    ck_assert_int_eq(trial.module->entries.at[0]->graph->results.at[0]->type, DTYPE_S8);
    ck_assert_int_eq(count_float_nodes(trial.module->entries.at[0]->graph), 0);
    ck_assert_double_ge(decibels_of(&trial), 30);
    check_compiled(trial.module, _i, &trial.input, 0);
}

TEST_EACH(any_graph_can_be_wide, 60)
{
    struct hlo_module *module = simplified_random_module(_i);
    const struct hlo_graph *graph = module->entries.at[0]->graph;
    const struct literal **arguments = random_arguments(&(struct random){1}, graph),
                         **results =
                             ARENA_ARRAY(test_arena, const struct literal *, graph->results.count);
    bool runs = hlo_evaluate(graph, arguments, results) == 0;
    struct quantize_options options = {.mode = QUANTIZE_INT16,
                                       .ranges = runs ? ranges_for(module, arguments) : NULL,
                                       .target = test_machine(0).target};
    module = simplified_random_module(_i);
    quantize_module(module, &options);
    hlo_verify(module);
}
