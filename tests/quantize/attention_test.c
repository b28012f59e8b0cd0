/* Attention's products of activations, in int8. */
#include "lower/compiled.h"
#include "quantize/network.h"

#include <math.h>
#include <string.h>

/* Two heads of 8 channels. `scores` is a function of s, and `weights` of the softmax p. */
#define HEADS(name, length, weights) \
    "  " name " = transpose(f32[" length ",2,8] reshape(dot(x, " weights ")), axes=[1,0,2])\n"
#define SPREAD(length, row) "f32[2," length "," length "] broadcast(" row ", axes=[0,1])"
#define ATTENTION(length, scores, weights)                                                         \
    "entry(x: f32[" length                                                                         \
    ",16], a: f32[16,16], b: f32[16,16], c: f32[16,16]) {\n" HEADS("q", length, "a")               \
        HEADS("k", length, "b") HEADS(                                                             \
            "v", length,                                                                           \
            "c") "  s = mul(dot(q, transpose(k, axes=[0,2,1])), 0.04)\n"                           \
                 "  seen = lt(s32[2," length "," length "] iota(axis=2), s32[2," length "," length \
                 "] iota(axis=1))\n"                                                               \
                 "  t = " scores "\n"                                                              \
                 "  e = exp(sub(t, " SPREAD(                                                       \
                     length, "reduce(t, combiner=max, axes=[2])") "))\n"                           \
                                                                  "  p = div(e, " SPREAD(          \
                                                                      length,                      \
                                                                      "reduce(e, combiner=add, "   \
                                                                      "axes=[2])") ")\n"           \
                                                                                   "  return "     \
                                                                                   "dot(" weights  \
                                                                                   ", v)\n}"

/* Nothing reshapes its queries or its values. */
static const char one_head[] =
    "entry(x: f32[256,16], a: f32[16,8], b: f32[16,8], c: f32[16,8]) {\n"
    "  s = mul(dot(dot(x, a), transpose(dot(x, b), axes=[1,0])), 0.04)\n"
    "  e = exp(sub(s, f32[256,256] broadcast(reduce(s, combiner=max, axes=[1]), axes=[0])))\n"
    "  p = div(e, f32[256,256] broadcast(reduce(e, combiner=add, axes=[1]), axes=[0]))\n"
    "  return dot(p, dot(x, c))\n}";

static const struct {
    const char *text;
    int integer_products;
} models[] = {
    {one_head, 5},
    {ATTENTION("183", "add(s, 0)", "p"), 5},
    {ATTENTION("183", "select(seen, s, -1e9)", "p"), 5},
    {ATTENTION("183", "select(seen, s, -inf)", "select(ne(p, p), 0, p)"), 5},
    {ATTENTION("183", "add(s, 0)", "mul(p, p)"), 4},
    {ATTENTION("513", "add(s, 0)", "p"), 4},
    {ATTENTION("45", "add(s, 0)", "p"), 3},
};

static struct trial in_int8(const char *text)
{
    return try_quantizing(text, network_input(text),
                          (struct quantize_options){.mode = QUANTIZE_INT8});
}

TEST_EACH(attention_multiplies_bytes_where_that_is_accurate, COUNT_OF(models))
{
    struct trial trial = in_int8(models[_i].text);
    ck_assert_int_eq(trial.quantized.report.fixed_products, models[_i].integer_products);
    ck_assert_int_eq(trial.quantized.report.float_products, 5 - models[_i].integer_products);
    ck_assert_double_gt(decibels_of(&trial), 35);
}

TEST(a_query_that_sees_no_key_gives_nan_in_int8_too)
{
    struct trial trial = in_int8(ATTENTION("183", "select(seen, s, -inf)", "p"));
    ck_assert_int_eq(trial.quantized.report.fixed_products, 5);
    ck_assert(isnan(literal_float(trial.exact, 0)));
    for (int64_t i = 0; i < trial.exact->count; i++)
        ck_assert_int_eq(!isnan(literal_float(trial.output, i)),
                         !isnan(literal_float(trial.exact, i)));
}

TEST(integer_attention_is_one_kernel)
{
    const struct loop_module *code = lowered(in_int8(models[1].text).module, test_machine(0)).code;
    int count = 0;
    for (int i = 0; i < code->functions.count; i++)
        count += strstr(code->functions.at[i]->name, "attention") != NULL;
    ck_assert_int_eq(count, 1);
}
