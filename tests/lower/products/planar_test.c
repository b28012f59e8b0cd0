/* Convolutions of very few channels, whose vectors run along the lines. */
#include "harness/random_layer.h"
#include "hlo/builder.h"
#include "lower/compiled.h"

static const int hosted_machines[] = {0, 1, 2, 5};

TEST_EACH(few_channels_match_the_evaluator, 24)
{
    struct layer layer = layer_new(_i);
    layer.type = DTYPE_F32;
    int machine = hosted_machines[_i % COUNT_OF(hosted_machines)], outer = _i % 3;
    struct hlo_attrs window = {0};
    window.low = random_dims(&layer.random, outer + 1, -1, 2);
    window.high = random_dims(&layer.random, outer + 1, -1, 2);
    window.dilations = random_dims(&layer.random, outer + 1, 1, 2);
    window.strides = dims_concat(random_dims(&layer.random, outer, 1, 2), DIMS(1));
    int64_t depth = 1 + _i / 3 % 7, columns = 2 + edgy_size(&layer, 30) % (machine == 2 ? 2 : 6);
    columns = depth < 4 && one_in(&layer, 3) ? 1 : columns;
    struct dims sizes = dims_insert(random_dims(&layer.random, outer, 5, 6), 0, 1 + _i % 2);
    struct dims taps = random_dims(&layer.random, outer, 1, 2);
    taps = dims_concat(taps, random_dims(&layer.random, 1, 2, 6));
    struct hlo_node *x =
        layer_input(&layer, dims_concat(sizes, DIMS(44 + edgy_size(&layer, 50), depth)));
    struct dims dims = dims_concat(taps, DIMS(depth, columns));
    struct hlo_node *filter =
        _i % 5 ? hlo_constant(layer.graph, random_literal(&layer.random, DTYPE_F32, dims))
               : layer_input(&layer, dims);
    struct hlo_node *y = hlo_convolution(layer.graph, x, filter, &window);
    y = hlo_add(layer.graph, y, layer_input(&layer, one_in(&layer, 2) ? y->dims : DIMS(columns)));
    layer_output(&layer, one_in(&layer, 3) ? hlo_with(layer.graph, HLO_MAX, y, 0) : y);
    check_compiled(layer.module, machine, NULL, 1e-4);
}

static const struct {
    const char *text, *kinds;
} layers[] = {
    {"entry(x: f32[1,4,40,3], w: f32[3,3,3,3]) { return convolution(x, w) }", "loop planar"},
    {"entry(x: f32[1,4,40,1], w: f32[3,3,1,4]) { return convolution(x, w) }", "planar"},
    {"entry(x: f32[1,4,40,3], w: f32[3,3,3,8]) { return convolution(x, w) }", "convolution"},
    {"entry(x: f32[1,4,12,3], w: f32[3,3,3,3]) { return convolution(x, w) }", "convolution"},
};

TEST_EACH(only_long_lines_of_few_channels_become_planes, COUNT_OF(layers))
{
    ck_assert_str_eq(kernel_kinds(layers[_i].text, 0), layers[_i].kinds);
}
