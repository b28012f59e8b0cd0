/* Products of narrow operands. tests/cross runs the other machines' own instructions. */
#include "backend/llvm/machine.h"
#include "harness/random_exact.h"
#include "hlo/builder.h"
#include "lower/compiled.h"

static const enum dtype stored_types[] = {DTYPE_S8, DTYPE_U8, DTYPE_S16};

TEST_EACH(an_integer_layer_matches_the_evaluator, 90)
{
    struct layer layer = layer_new(_i);
    add_integer_layer(&layer, stored_types[_i / MACHINE_COUNT % COUNT_OF(stored_types)], 50);
    check_compiled(layer.module, _i, full_range_arguments(&layer), 0);
}

TEST_EACH(a_bf16_layer_matches_the_evaluator, 4 * MACHINE_COUNT)
{
    struct layer layer = layer_new(_i);
    add_bf16_layer(&layer, 50);
    check_compiled(layer.module, _i, full_range_arguments(&layer), 0);
}

TEST_EACH(exact_layers_match_the_evaluator, 3 * MACHINE_COUNT)
{
    struct layer layer = layer_new(_i);
    add_exact_layers(&layer);
    add_rescaling(&layer);
    check_compiled(layer.module, _i, full_range_arguments(&layer), 0);
}

TEST_EACH(the_fixed_point_ops_match_the_evaluator_at_their_edges, MACHINE_COUNT)
{
    struct layer layer = layer_new(_i);
    add_fixed_point_edges(&layer);
    check_compiled(layer.module, _i, full_range_arguments(&layer), 0);
}

static const struct {
    int least, most, bits;
} weight_ranges[] = {{-8, 7, 4}, {-8, 8, 8}, {-200, 55, 8}, {0, 255, 8}, {-200, 56, 16}};

TEST_EACH(weights_take_no_more_bits_than_their_range_needs, 2 * COUNT_OF(weight_ranges))
{
    struct layer layer = layer_new(_i);
    bool is_depthwise = _i % 2;
    int least = weight_ranges[_i / 2].least, most = weight_ranges[_i / 2].most;
    struct literal *weights = random_literal_in(&layer.random, DTYPE_S16,
                                                DIMS(4, is_depthwise ? 1 : 128, 128), least, most);
    literal_set_int(weights, 0, least);
    literal_set_int(weights, 1, most);
    layer.type = DTYPE_U8;
    layer_output(&layer,
                 hlo_convolution_as(layer.graph, DTYPE_S32, layer_input(&layer, DIMS(1, 8, 128)),
                                    hlo_constant(layer.graph, weights),
                                    &(struct hlo_attrs){.groups = is_depthwise ? 128 : 1}));
    struct program program = lowered(layer.module, test_machine(0));
    ck_assert_int_eq(loop_weight_bytes(program.code),
                     weights->count * weight_ranges[_i / 2].bits / 8);
}

TEST_EACH(a_table_of_bytes_matches_the_evaluator, 3 * MACHINE_COUNT)
{
    struct layer layer = layer_new(_i);
    add_table_layer(&layer);
    check_compiled(layer.module, _i, full_range_arguments(&layer), 0);
}

static const struct {
    const char *triple, *cpu;
    enum dtype stored;
} shapes[] = {
    {"x86_64-linux-gnu", "cascadelake", DTYPE_U8},      {"x86_64-linux-gnu", "alderlake", DTYPE_U8},
    {"x86_64-linux-gnu", "skylake-avx512", DTYPE_S16},  {"x86_64-linux-gnu", "znver4", DTYPE_BF16},
    {"x86_64-linux-gnu", "sapphirerapids", DTYPE_BF16}, {"wasm32-unknown-unknown", NULL, DTYPE_S16},
};

/* No emulator runs these, so their tiles run here, with plain arithmetic for the instruction. */
TEST_EACH(the_tiles_of_another_machine_match_the_evaluator, 16 * COUNT_OF(shapes))
{
    size_t row = _i % COUNT_OF(shapes);
    struct target other = machine_named(
        test_arena, (struct machine_names){.triple = shapes[row].triple, .cpu = shapes[row].cpu});
    struct target target = imitation(test_arena, test_machine(0).target, other);

    struct layer layer = layer_new(_i);
    if (shapes[row].stored == DTYPE_BF16)
        add_bf16_layer(&layer, 50);
    else
        add_integer_layer(&layer, shapes[row].stored, 50);
    const struct literal **inputs = full_range_arguments(&layer), *found = NULL;
    const struct literal *wanted = evaluated(layer.graph, inputs)[0];
    ck_assert_int_eq(
        run_compiled(layer.module, (struct lower_options){.target = &target}, inputs, 1, &found),
        0);
    assert_close(found, wanted, 0, "the result");
}

/* Helium loads a pointwise layer's terms once for all panels. A line of padding has none to load,
 * and the input lies against a guard page. */
TEST_EACH(held_terms_never_come_from_padding, 4)
{
    struct target target =
        imitation(test_arena, test_machine(0).target,
                  machine_named(test_arena, (struct machine_names){.cpu = "cortex-m55"}));
    struct layer layer = layer_new(_i);
    layer.type = DTYPE_S8;
    int64_t depth = _i < 2 ? 16 : 32;
    struct hlo_node *x = layer_input(&layer, DIMS(1, 3, 8, depth));
    const struct literal *filter =
        random_literal_in(&layer.random, DTYPE_S8, DIMS(1, 1, depth, 32), INT8_MIN, INT8_MAX);
    struct hlo_attrs window = {.low = DIMS(_i % 2, 0), .high = DIMS(1 - _i % 2, 0), .groups = 1};
    layer_output(&layer, hlo_convolution_as(layer.graph, DTYPE_S32, x,
                                            hlo_constant(layer.graph, filter), &window));
    const struct literal **inputs = full_range_arguments(&layer), *found = NULL;
    const struct literal *wanted = evaluated(layer.graph, inputs)[0];
    ck_assert_int_eq(
        run_compiled(layer.module, (struct lower_options){.target = &target}, inputs, 1, &found),
        0);
    assert_close(found, wanted, 0, "the result");
}

TEST_EACH(narrow_weights_are_widened_as_they_are_loaded, 36)
{
    static const enum dtype types[] = {DTYPE_S8, DTYPE_F16, DTYPE_BF16};
    struct layer layer = layer_new(_i);
    layer.type = DTYPE_F32;
    enum dtype stored = types[_i / MACHINE_COUNT % COUNT_OF(types)];
    struct dims sizes;
    struct hlo_attrs window = random_window(&layer, &sizes);
    window.groups = one_in(&layer, 3) ? edgy_size(&layer, 30) : 1;
    int64_t depth = window.groups > 1 ? 1 : edgy_size(&layer, 18);
    struct dims filter = dims_concat(
        window.window, DIMS(depth, window.groups > 1 ? window.groups : edgy_size(&layer, 30)));
    struct hlo_node *x = layer_input(&layer, dims_concat(sizes, DIMS(depth * window.groups)));
    struct hlo_node *weights =
        hlo_constant(layer.graph, random_literal(&layer.random, stored, filter));
    layer_output(&layer, hlo_convolution_as(layer.graph, DTYPE_F32, x, weights, &window));
    check_compiled(layer.module, _i, NULL, 1e-4);
}
