/* The passes on exact integer arithmetic. Their results must keep every bit. */
#include "harness/random_exact.h"
#include "hlo/builder.h"
#include "hlo/verify.h"
#include "passes/rewrites.h"

#define BYTE_UNIT(stored_type) \
    .dot_units = &(const struct dot_unit){.terms = 4, .stored = (stored_type)}, .dot_unit_count = 1

/* One of each kind that these passes tell apart. */
static const struct target targets[] = {
    {.family = "c", .features = ""},
    {.family = "x86-64", .features = "+avx2", .vector_bytes = 32, BYTE_UNIT(STORED_U8)},
    {.family = "aarch64", .features = "+neon", .vector_bytes = 16, BYTE_UNIT(STORED_S8)},
    {.family = "x86-64",
     .features = "+avx2",
     .vector_bytes = 32,
     .has_operating_system = true,
     BYTE_UNIT(STORED_S16)},
};
enum { SCALAR, UNSIGNED_VECTORS, ROUNDING_VECTORS, WIDENING_VECTORS };

static void assert_same_bits(void (*add)(struct layer *), int seed)
{
    struct layer layer = layer_new(seed);
    add(&layer);
    const struct literal **inputs = full_range_arguments(&layer);
    const struct literal *wanted = evaluated(layer.graph, inputs)[0];
    static pass_function *const passes[] = {fold_constants, narrow_sums,         choose_storage,
                                            tabulate_bytes, cheapen_fixed_point, offset_weights,
                                            widen_inputs,   repeat_widenings};
    for (size_t i = 0; i < COUNT_OF(passes); i++) {
        passes[i](layer.module,
                  &(struct pass_options){.target = &targets[seed % COUNT_OF(targets)]});
        hlo_verify(layer.module);
    }
    ck_assert_msg(literal_equal(evaluated(layer.graph, inputs)[0], wanted), "seed %d differs",
                  seed);
}

TEST(a_shorter_rescaling_gives_the_same_integers)
{
    for (int seed = 0; seed < 450; seed++)
        assert_same_bits(add_rescaling, seed);
}

TEST(rewritten_layers_give_the_same_integers)
{
    for (int seed = 0; seed < 150; seed++)
        assert_same_bits(add_exact_layers, seed);
}

TEST(a_shorter_sum_gives_the_same_integers_for_every_pair_of_bytes)
{
    for (int seed = 0; seed < 18; seed++)
        assert_same_bits(add_every_sum, seed);
}

TEST(bytes_that_two_kernels_widen_are_stored_as_bytes)
{
    struct layer layer = layer_new(0);
    layer.type = DTYPE_S8;
    struct hlo_node *wide = hlo_convert(layer.graph, layer_input(&layer, DIMS(50, 16)), DTYPE_S32);
    struct hlo_node *sums = hlo_reduce(layer.graph, HLO_ADD, wide, DIMS(0));
    layer_output(&layer, hlo_mul(layer.graph, wide, sums));
    run_target_passes(layer.module, &(struct pass_options){.target = &targets[WIDENING_VECTORS]});
    int kernels = 0;
    for (int id = 0; id < layer.graph->nodes.count; id++)
        kernels += layer.graph->nodes.at[id]->op == HLO_FUSION;
    ck_assert_int_eq(kernels, 2);
}

TEST(a_sum_of_two_bytes_becomes_one_shift)
{
    struct hlo_module *module =
        module_of("a: s8[64], b: u8[64]",
                  "first = mul_q31(shl(s32 convert(a), 20), 1073741824)\n"
                  "second = shr_away(mul_q31(shl(s32 convert(b), 20), 1500000001), 1)\n"
                  "shr_away(mul_q31(add(first, second), 1234567891), 19)");
    cheapen_fixed_point(module, &(struct pass_options){.target = &targets[SCALAR]});
    const hlo_node_list *nodes = &module->entries.at[0]->graph->nodes;
    int shifts = 0;
    for (int id = 0; id < nodes->count; id++)
        shifts += nodes->at[id]->op >= HLO_SHL && nodes->at[id]->op <= HLO_MUL_Q31;
    ck_assert_int_eq(shifts, 1);
}

#define HALVES "h = round(mul(f32 convert(x), 0.5))\n"

/* Every other value is a tie, and both ends saturate. */
static const struct {
    const char *statements;
    int conversions; /* that remain */
} roundings[] = {
    {HALVES "s8 convert(h)", 2},
    {HALVES "s8 convert(add(h, -127))", 2},
    {HALVES "u8 convert(add(h, 3))", 2},
    {HALVES "s16 convert(add(h, 32701))", 2},
    {HALVES "u16 convert(add(h, 1))", 2},
    {HALVES "q = add(s32 convert(s8 convert(add(h, 21))), -21)\n"
            "u8 convert(round(add(mul(f32 convert(q), 1.5), mul(f32 convert(x), 0.125))))",
     3},
};

TEST_EACH(rounding_by_an_addition_gives_the_same_codes, COUNT_OF(roundings))
{
    struct hlo_module *module = module_of("x: s32[1200]", roundings[_i].statements);
    const struct hlo_graph *graph = module->entries.at[0]->graph;
    struct literal *x = literal_new(module->arena, DTYPE_S32, DIMS(1200));
    for (int64_t i = 0; i < x->count; i++)
        literal_set_int(x, i, i - 600);
    literal_set_int(x, 0, INT32_MIN);
    literal_set_int(x, 1, INT32_MAX);
    const struct literal *inputs[] = {x}, *wanted = evaluated(graph, inputs)[0];

    cheapen_rounding(module, &(struct pass_options){.target = &targets[WIDENING_VECTORS]});
    hlo_verify(module);
    ck_assert(literal_equal(evaluated(graph, inputs)[0], wanted));
    int counts[HLO_OP_COUNT] = {0};
    for (int id = 0; id < graph->nodes.count; id++)
        counts[graph->nodes.at[id]->op]++;
    ck_assert_int_eq(counts[HLO_BITCAST], 1);
    ck_assert_int_eq(counts[HLO_CONVERT], roundings[_i].conversions);
}

#define SCALED "t = shr_away(mul_q31(s32 convert(x), 1500000001), 3)\n"
#define PADDED_LAYER "s32 convolution(x, s8[3,4,4] {3}, low=[1], high=[1], padding_value=5)"
#define HIGH "h = mul_high(shl(s32 convert(x), 2), 1500000001)\n"

static const struct {
    pass_function *pass;
    int target;
    struct rewrite rewrite;
} rewrites[] = {
    {cheapen_fixed_point,
     SCALAR,
     {"x: s16[9]", SCALED "max(add(t, 5), 5)", HIGH "max(shr(add(h, 89), 4), 5)"}},
    {cheapen_fixed_point,
     SCALAR,
     {"x: s16[9]", SCALED "max(add(t, 5), 4)",
      HIGH "max(shr(add(add(h, and(shr(h, 31), -2)), 89), 4), 4)"}},
    {cheapen_fixed_point, SCALAR, {"x: u8[9]", SCALED "t", HIGH "shr(add(h, 9), 4)"}},
    {cheapen_fixed_point,
     ROUNDING_VECTORS,
     {"x: u8[9]", SCALED "t", "shr_round(mul_q31(s32 convert(x), 1500000001), 3)"}},
    {narrow_sums,
     SCALAR,
     {"x: s16[1,500]", "s64 dot(x, s8[500,2] {127})", "s64 convert(s32 dot(x, s8[500,2] {127}))"}},
    {narrow_sums, SCALAR, {"x: s16[1,520]", "s64 dot(x, s8[520,2] {127})", NULL}},
    {choose_storage,
     UNSIGNED_VECTORS,
     {"x: s32[2,4]", "s32 dot(s8 convert(min(max(shr(x, 8), -128), 127)), s8[4,2] {3})",
      "add(s32 dot(u8 convert(min(max(add(shr(x, 8), 128), 0), 255)), s8[4,2] {3}), -1536)"}},
    {choose_storage,
     ROUNDING_VECTORS,
     {"x: s32[2,4]", "s32 dot(s8 convert(x), s8[4,2] {3})", NULL}},
    {offset_weights,
     SCALAR,
     {"x: u8[1,2]", "s32 dot(x, s16[2,1] {-200, 55})",
      "s32 dot(x, s8[2,1] {-128, 127}, weight_offset=-72)"}},
    {widen_inputs,
     WIDENING_VECTORS,
     {"x: s8[1,6,4]", "add(" PADDED_LAYER ", 100)",
      "add(s32 convolution(add(s16 convert(x), -5), s8[3,4,4] {3}, low=[1], high=[1]), 280)"}},
    {widen_inputs, UNSIGNED_VECTORS, {"x: s8[1,6,4]", PADDED_LAYER, NULL}},
    {widen_inputs, WIDENING_VECTORS, {"x: s8[1,6,4]", "s32 convolution(x, s8[1,4,4] {3})", NULL}},
    {cheapen_rounding, SCALAR, {"x: f32[9]", "s8 convert(round(x))", NULL}},
    {cheapen_rounding, SCALAR, {"x: s32[9]", "s8 convert(round(mul(f32 convert(x), 1e38)))", NULL}},
    {cheapen_rounding, SCALAR, {"x: s8[9]", "s8 convert(add(round(f32 convert(x)), 0.5))", NULL}},
};

TEST_EACH(a_pass_finds_the_cheaper_form, COUNT_OF(rewrites))
{
    assert_rewrite(&rewrites[_i].rewrite, (pass_function *const[]){rewrites[_i].pass, NULL},
                   &(struct pass_options){.target = &targets[rewrites[_i].target]});
}

TEST_EACH(arithmetic_on_one_byte_becomes_a_table_where_that_is_quicker, 2)
{
    struct hlo_module *module = module_of("x: s8[99]", SCALED "s8 convert(t)");
    tabulate_bytes(module, &(struct pass_options){.target = &targets[_i]});
    ck_assert_int_eq(module->entries.at[0]->graph->results.at[0]->op,
                     _i == SCALAR ? HLO_GATHER : HLO_CONVERT);
}
