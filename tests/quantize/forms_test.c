/* Each integer form: close to float, free of floats, and the same bits however it is compiled. */
#include "backend/llvm/machine.h"
#include "lower/compiled.h"
#include "quantize/network.h"

#include <stdlib.h>

#define PICTURE(weights, body)                                          \
    "entry(x: f32[1,7,6,5], w: f32[3,3,5,8], b: f32[8]" weights ") {\n" \
    "  bias = f32[1,7,6,8] broadcast(b, axes=[3])\n"                    \
    "  c = add(convolution(x, w, low=[1,1], high=[1,1]), bias)\n  " body "\n}"
#define ROWS(weights, body) \
    "entry(x: f32[6,20], w: f32[20,12]" weights ") {\n  d = dot(x, w)\n  " body "\n}"
#define SOFTMAX(shape, x, kept, last)                                                           \
    "e = exp(sub(" x ", " shape " broadcast(reduce(" x ", combiner=max, axes=[" last            \
    "]), axes=[" kept "])))\n"                                                                  \
    "  return div(e, " shape " broadcast(reduce(e, combiner=add, axes=[" last "]), axes=[" kept \
    "]))"

static const struct {
    const char *text;
    double least_decibels;
} networks[] = {
    {PICTURE("", "return c"), 36},
    {PICTURE("", "return min(max(c, 0), 6)"), 36},
    {PICTURE("", "return sub(3, mul(max(c, 0), 0.5))"), 33},
    {PICTURE("", "return mul(max(neg(c), 1), bias)"), 30},
    {PICTURE(", v: f32[3,3,1,8]",
             "return convolution(max(c, 0), v, low=[1,1], high=[1,1], groups=8)"),
     32},
    {PICTURE(", v: f32[3,2,4,6]",
             "return convolution(c, v, low=[2,0], strides=[2,1], dilations=[1,2], groups=2)"),
     32},
    {PICTURE(", v: f32[3,3,8,4]",
             "return convolution(c, v, low=[2,2], high=[1,1], input_dilations=[2,2])"),
     32},
    {PICTURE(", v: f32[1,1,8,8]", "r = max(c, 0)\n  return max(add(r, convolution(r, v)), 0)"), 32},
    {PICTURE(", v: f32[1,1,5,8]", "return sub(c, convolution(x, v))"), 33},
    {PICTURE(", p: f32[1,7,6,8]", "return mul(add(c, p), p)"), 32},
    {PICTURE(", p: f32[1,7,6,8]", "return div(c, add(abs(p), 1))"), 33},
    {PICTURE("",
             "return max(reduce_window(c, combiner=max, window=[1,2,2,1], strides=[1,2,2,1]), 0)"),
     36},
    {PICTURE(
         "",
         "return reduce_window(c, combiner=add, window=[1,3,3,1], low=[0,1,1,0], high=[0,1,1,0])"),
     33},
    {PICTURE("", "return reduce_window(c, combiner=add, window=[1,1,1,3], low=[0,0,0,1])"), 33},
    {PICTURE("", "return mul(reduce(max(c, 0), combiner=add, axes=[1,2]), 0.025)"), 40},
    {PICTURE("", "return concatenate(max(c, 0), x, mul(x, 3), f32[1,7,6,1] {2}, axis=3)"), 33},
    {PICTURE("", "return pad(transpose(reverse(c, axes=[1]), axes=[0,3,1,2]), 0, low=[0,1,0,2])"),
     36},
    {PICTURE("", "return pad(c, 1.5, high=[0,1,0,0])"), 36},
    {PICTURE("", "return gather(c, s32[3] {5, 0, 2}, axis=2)"), 35},
    {PICTURE("", "return max(c, mul(c, 0.1))"), 33},
    {PICTURE("", "return logistic(c)"), 36},
    {PICTURE("", "return mul(c, logistic(c))"), 33},
    {PICTURE("", "return select(lt(c, 0), sub(exp(c), 1), c)"), 33},
    {PICTURE("", "return mul(c, mul(min(max(add(c, 3), 0), 6), 0.16667))"), 32},
    {PICTURE(", v: f32[8,8]", "gate = logistic(dot(mul(reduce(c, combiner=add, axes=[1,2]), 0.02), "
                              "v))\n  return mul(c, f32[1,7,6,8] broadcast(gate, axes=[0,3]))"),
     30},
    {PICTURE("", SOFTMAX("f32[1,7,6,8]", "c", "0,1,2", "3")), 30},
    {ROWS("", SOFTMAX("f32[6,12]", "d", "0", "1")), 32},
    {ROWS("", "r = min(max(d, -1), 2)\n  " SOFTMAX("f32[6,12]", "r", "1", "0")), 32},
    {ROWS(", v: f32[12,12]", "return dot(tanh(dot(max(d, 0), v)), v)"), 20},
    {ROWS(", v: f32[4,6]", "return dot(v, d)"), 33},
    {"entry(x: f32[2,3,9], w: f32[9,4]) { return dot(x, f32[2,9,4] broadcast(w, axes=[1,2])) }",
     36},
    {"entry(x: u8[6,20], w: f32[20,12]) { return dot(sub(mul(f32 convert(x), 0.0078), 1), w) }",
     36},
};

static struct trial in_integers(const char *text, const struct target *target)
{
    return try_quantizing(
        text, network_input(text),
        (struct quantize_options){.mode = QUANTIZE_INT8, .quantizes_io = true, .target = target});
}

TEST_EACH(a_form_needs_no_float_and_stays_close, COUNT_OF(networks))
{
    struct trial trial = in_integers(networks[_i].text, NULL);
    ck_assert_int_eq(count_float_nodes(trial.module->entries.at[0]->graph), 0);
    ck_assert_int_eq(trial.quantized.report.float_nodes.count, 0);
    ck_assert_double_ge(decibels_of(&trial), networks[_i].least_decibels);

    trial = try_quantizing(networks[_i].text, network_input(networks[_i].text),
                           (struct quantize_options){.mode = QUANTIZE_INT8});
    ck_assert_double_ge(decibels_of(&trial), networks[_i].least_decibels);
}

static struct trial in_int16(const char *text)
{
    return try_quantizing(text, network_input(text),
                          (struct quantize_options){.mode = QUANTIZE_INT16, .quantizes_io = true});
}

TEST_EACH(a_wide_form_needs_no_float_and_is_closer, COUNT_OF(networks))
{
    struct trial trial = in_int16(networks[_i].text);
    ck_assert_int_eq(count_float_nodes(trial.module->entries.at[0]->graph), 0);
    ck_assert_double_ge(decibels_of(&trial), networks[_i].least_decibels + 6);
    check_compiled(trial.module, _i, &trial.input, 0);
}

/* These want their codes signed, unsigned, and either way. */
static const struct machine_names storages[] = {
    {.triple = "aarch64-linux-gnu", .cpu = "neoverse-n1"},
    {.triple = "x86_64-linux-gnu", .cpu = "znver4"},
    {.cpu = "cortex-m4"},
};

TEST_EACH(a_form_has_the_same_bits_on_any_target, COUNT_OF(networks))
{
    const struct literal *wanted = in_integers(networks[_i].text, NULL).output;
    for (size_t i = 0; i < COUNT_OF(storages); i++) {
        struct target target = machine_named(test_arena, storages[i]);
        ck_assert(literal_equal(in_integers(networks[_i].text, &target).output, wanted));
    }
    struct trial trial = in_integers(networks[_i].text, test_machine(_i).target);
    check_compiled(trial.module, _i, &trial.input, 0);
}

static const char *const decisions[] = {
    ROWS("", "g = select(lt(-3.4028234663852886e38, d), d, -3.4028234663852886e38)\n  return eq(g, "
             "f32[6,12] broadcast(reduce(g, combiner=max, axes=[1]), axes=[0]))"),
    ROWS("", "return s32[6,1] sort(d, descending=true)"),
    ROWS("", "return lt(0.75, logistic(d))"),
};

TEST_EACH(a_decision_is_taken_on_codes, 2 * COUNT_OF(decisions))
{
    const char *text = decisions[_i / 2];
    struct trial trial = _i % 2 ? in_int16(text) : in_integers(text, NULL);
    ck_assert_int_eq(count_float_nodes(trial.module->entries.at[0]->graph), 0);
    int differences = 0;
    for (int64_t i = 0; i < trial.exact->count; i++)
        differences += literal_int(trial.exact, i) != literal_int(trial.output, i);
    ck_assert_int_le(differences, trial.exact->count / 50);
}

/* Every term pulls the same way, on a grid that calibration found far too narrow. */
TEST_EACH(the_worst_input_saturates_and_does_not_wrap, 16)
{
    static const char *const tails[] = {"d", "add(d, f32[1,2] {1e9, -1e9})",
                                        "mul(d, f32[1,2] {1e7, 1e-7})",
                                        "add(d, f32[1,2] slice(x))"};
    const char *text =
        text_format(test_arena,
                    "entry(x: f32[1,60000]) {\n  d = dot(x, concatenate(f32[60000,1] {1}, "
                    "f32[60000,1] {-0.5}, axis=1))\n  return %s\n}",
                    tails[_i / 2 % 4]);
    struct literal *input = literal_new(test_arena, DTYPE_F32, DIMS(1, 60000));
    literal_set_float(input, 0, 2);
    literal_set_float(input, 1, -1);
    const struct ranges *ranges = ranges_for(network(text), (const struct literal *[]){input});
    for (int64_t i = 0; i < input->count; i++)
        literal_set_float(input, i, _i % 2 ? 2 : -1);
    enum quantize_mode mode = _i < 8 ? QUANTIZE_INT8 : QUANTIZE_INT16;
    struct trial trial = try_quantizing(
        text, input,
        (struct quantize_options){.mode = mode, .ranges = ranges, .quantizes_io = true});
    struct quant_params grid = trial.quantized.io_params.at[1];
    for (int i = 0; i < 2; i++)
        ck_assert_int_le(abs(quantize_number(grid, literal_float(trial.output, i)) -
                             quantize_number(grid, literal_float(trial.exact, i))),
                         1);
}

TEST(a_huge_channel_leaves_the_others_their_precision)
{
    const char *text = ROWS("", "gains = concatenate(f32[1] {-1e5}, f32[11] {1}, axis=0)\n  return "
                                "min(max(mul(d, f32[6,12] broadcast(gains, axes=[1])), -6), 6)");
    struct trial trial = in_integers(text, NULL);
    for (int64_t i = 0; i < trial.exact->count; i++)
        if (i % 12 > 0)
            ck_assert_double_eq_tol(literal_float(trial.output, i), literal_float(trial.exact, i),
                                    0.1);
}

/* Each weight is rounded the same way, which the mean input would turn into a bias. */
TEST(the_means_cancel_the_rounding_of_the_weights)
{
    const char *text = "entry(x: f32[50,200]) { return dot(x, concatenate(f32[1,1] {1}, f32[199,1] "
                       "{0.003}, axis=0)) }";
    const struct literal *input =
        random_literal_in(&(struct random){1}, DTYPE_F32, DIMS(50, 200), 0.9, 1);
    struct ranges *ranges = ranges_for(network(text), &input);
    struct quantize_options options = {.mode = QUANTIZE_INT8, .ranges = ranges};
    struct trial corrected = try_quantizing(text, input, options);
    ranges->by_name[RECORD_MEANS] = (struct map){0};
    struct trial plain = try_quantizing(text, input, options);
    ck_assert_double_gt(decibels_of(&corrected), 45);
    ck_assert_double_lt(decibels_of(&plain), 15);
}
