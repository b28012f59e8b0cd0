/* Winograd's method on integers, which must keep every bit, the price of its larger weights, and
 * its transforms on AArch64. */
#include "backend/llvm/machine.h"
#include "harness/random_layer.h"
#include "hlo/builder.h"
#include "lower/compiled.h"
#include "passes/passes.h"

#include <string.h>

static const struct dot_unit short_pairs = {.instruction = DOT_BY_LANES,
                                            .terms = 2,
                                            .stored = STORED_S16,
                                            .least_lanes = 4,
                                            .most_lanes = 8,
                                            .spare_registers = 2,
                                            .time = 1};

/* Whatever the host is, it multiplies as AVX2 does. With a goal for memory, bytes stay bytes. */
static struct lower_options machine(int seed)
{
    static const int hosted[] = {0, 1, 2, 5};
    struct lower_options options = test_machine(hosted[seed % COUNT_OF(hosted)]);
    struct target *target = arena_copy(test_arena, options.target, sizeof *target);
    if (target->dot_unit_count != 1 || target->dot_units[0].instruction != DOT_PMADDWD) {
        target->dot_units = &short_pairs;
        target->dot_unit_count = 1;
    }
    options.target = target;
    return options;
}

static bool uses_winograd(const struct loop_module *code)
{
    for (int i = 0; i < code->functions.count; i++)
        if (strstr(code->functions.at[i]->name, "winograd"))
            return true;
    return false;
}

/* Returns whether the method was used. Odd seeds let the kernel read the bytes as they are. */
static bool check_exactly(struct layer *layer, const struct literal *x,
                          const struct literal *filter, struct hlo_attrs window, int seed)
{
    layer->type = x->type;
    layer_output(layer, hlo_convolution_as(layer->graph, DTYPE_S32, layer_input(layer, x->dims),
                                           hlo_constant(layer->graph, filter), &window));
    const struct literal *wanted = evaluated(layer->graph, &x)[0], *found = NULL;
    struct loaded model = load_compiled(
        layer->module, &(struct recipe){machine(seed / 2), seed % 2 ? "widen_inputs" : NULL, NULL});
    ck_assert_int_eq(run_loaded(&model, &x, 1, &found), 0);
    assert_close(found, wanted, 0, "the sums");
    jit_unload(model.jit);
    return uses_winograd(model.program.code);
}

TEST_EACH(integer_patches_match_the_evaluator, 12)
{
    static const int64_t taps[][2] = {{3, 3}, {3, 3}, {3, 3}, {2, 3}, {1, 4}, {3, 1}};
    struct layer layer = layer_new(_i);
    enum dtype type = one_in(&layer, 2) ? DTYPE_U8 : DTYPE_S8;
    int64_t least = dtype_lowest(type), depth = 30 + 2 * edgy_size(&layer, 6);
    struct hlo_attrs window = {.padding_value = least + 37 * _i % 256};
    window.low = random_dims(&layer.random, 2, 0, 2);
    window.high = random_dims(&layer.random, 2, 0, 2);
    struct dims sizes = dims_insert(random_dims(&layer.random, 2, 13, 19), 0, 1 + (_i % 5 == 0));
    const struct literal *x =
        random_literal_in(&layer.random, type, dims_concat(sizes, DIMS(depth)), least, least + 255);
    struct dims dims = DIMS(taps[_i / 2][0], taps[_i / 2][1], depth, 22 + edgy_size(&layer, 20));
    const struct literal *filter = random_literal_in(&layer.random, DTYPE_S8, dims, -128, 127);
    ck_assert(check_exactly(&layer, x, filter, window, _i));
}

TEST_EACH(the_integers_of_a_quantized_file_stay_as_narrow_as_they_are, 2)
{
    struct layer layer = layer_new(0);
    layer.type = DTYPE_U8;
    struct hlo_node *filter =
        hlo_constant(layer.graph, random_literal(&layer.random, DTYPE_S8, DIMS(3, 3, 32, 32)));
    layer_output(&layer, hlo_convolution_as(layer.graph, DTYPE_S32,
                                            layer_input(&layer, DIMS(1, 18, 18, 32)), filter,
                                            &(struct hlo_attrs){0}));
    allow_winograd(layer.module,
                   &(struct pass_options){.target = machine(0).target, .keeps_integer_widths = _i});
    ck_assert_int_eq(layer.graph->results.at[0]->attrs->allows_winograd, !_i);
}

/* 114 channels take a sum just within what the method can hold, and 116 just beyond. The stripes
 * have the signs of the largest transform, and the weights give the largest transformed ones. */
TEST_EACH(the_largest_integers_stay_exact, 8)
{
    struct layer layer = layer_new(_i);
    bool fits = _i % 4 < 2, is_striped = _i >= 4;
    int64_t depth = fits ? 114 : 116;
    struct literal *x = literal_new(test_arena, DTYPE_U8, DIMS(1, 18, 18, depth));
    struct literal *filter = literal_new(test_arena, DTYPE_S8, DIMS(3, 3, depth, 16));
    for (int64_t i = 0; i < x->count; i++) {
        int64_t row = i / depth / 18, column = i / depth % 18;
        literal_set_int(x, i, is_striped && (row % 4 == 2) != (column % 4 == 2) ? 0 : 255);
    }
    for (int64_t i = 0; i < filter->count; i++)
        literal_set_int(filter, i, i % 2 ? 127 : -128);
    ck_assert_int_eq(check_exactly(&layer, x, filter, (struct hlo_attrs){0}, _i % 2), fits);
}

static const struct {
    int64_t side, points;
} pictures[] = {{4, 9}, {14, 16}, {40, 36}};

TEST_EACH(only_a_large_picture_pays_for_large_weights, COUNT_OF(pictures))
{
    enum { CHANNELS = 256 };
    struct layer layer = layer_new(_i);
    layer.type = DTYPE_F32;
    struct hlo_node *x =
        layer_input(&layer, DIMS(1, pictures[_i].side, pictures[_i].side, CHANNELS));
    const struct literal *filter =
        random_literal(&layer.random, DTYPE_F32, DIMS(3, 3, CHANNELS, CHANNELS));
    layer_output(&layer,
                 hlo_convolution(layer.graph, x, hlo_constant(layer.graph, filter),
                                 &(struct hlo_attrs){.low = DIMS(1, 1), .high = DIMS(1, 1)}));
    struct lower_options options = test_machine(0);
    /* The method keeps the plain filter too, for doubtful patches. */
    int64_t kept = pictures[_i].points == 9 ? 0 : 9;
    ck_assert_int_eq(loop_weight_bytes(lowered(layer.module, options).code),
                     (pictures[_i].points + kept) * CHANNELS * CHANNELS * sizeof(float));
}

/* As AArch64 has them. */
TEST_EACH(patches_that_go_line_by_line_match_the_evaluator, 4)
{
    enum { POINTS = 36 };
    struct target other = machine_named(
        test_arena, (struct machine_names){.triple = "aarch64-linux-gnu",
                                           .cpu = _i % 2 ? "neoverse-n1" : "cortex-a53"});
    struct target target = imitation(test_arena, test_machine(0).target, other);
    struct layer layer = layer_new(_i);
    layer.type = DTYPE_F32;
    int64_t depth = 24 + _i, columns = 27 - _i;
    struct hlo_node *x = layer_input(&layer, DIMS(1, 19 + _i, 23, depth));
    const struct literal *filter =
        random_literal(&layer.random, DTYPE_F32, DIMS(3, 3, depth, columns));
    struct hlo_attrs window = {.low = DIMS(1, _i % 2), .high = DIMS(1, 1), .groups = 1};
    layer_output(&layer, hlo_convolution_as(layer.graph, DTYPE_F32, x,
                                            hlo_constant(layer.graph, filter), &window));
    const struct literal *input = random_literal(&layer.random, DTYPE_F32, x->dims), *found = NULL;
    const struct literal *wanted = evaluated(layer.graph, &input)[0];

    struct loaded loaded = load_compiled(
        layer.module, &(struct recipe){.options = {.target = &target, .threads = _i / 2 * 2}});
    ck_assert_int_ge(loop_weight_bytes(loaded.program.code), POINTS * depth * columns * 4);
    ck_assert_int_eq(run_loaded(&loaded, &input, 1, &found), 0);
    jit_unload(loaded.jit);
    assert_close(found, wanted, 1e-4, "the result");
}
