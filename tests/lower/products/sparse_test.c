#include "harness/random_exact.h"
#include "hlo/builder.h"
#include "lower/compiled.h"

enum { SCALAR_MACHINE = 3 };

/* One weight in `rarity` differs from `zero`. */
static struct hlo_node *pruned_weights(struct layer *layer, struct dims dims, int rarity, int zero)
{
    struct literal *weights =
        random_literal_in(&layer->random, DTYPE_S16, dims, INT8_MIN - zero, INT8_MAX - zero);
    for (int64_t i = 0; i < weights->count; i++)
        if (!one_in(layer, rarity))
            literal_set_int(weights, i, 0);
    struct hlo_node *node = hlo_constant(layer->graph, weights);
    return zero ? node : hlo_convert(layer->graph, node, DTYPE_S8);
}

/* Returns how many weights it has. The rarest leave empty columns, and gaps of over a byte. */
static int64_t add_pruned_layer(struct layer *layer, int round)
{
    static const enum dtype types[] = {DTYPE_S8, DTYPE_U8, DTYPE_S16};
    layer->type = types[round % COUNT_OF(types)];
    struct dims sizes = DIMS(edgy_size(layer, 20));
    struct hlo_attrs window = round % 2 ? random_window(layer, &sizes) : (struct hlo_attrs){0};
    window.padding_value = round % 4 == 1 ? 5 : 0;
    int64_t depth = ceil_div(700, dims_product(window.window)) + edgy_size(layer, 9);
    struct hlo_node *x = layer_input(layer, dims_concat(sizes, DIMS(depth)));
    struct hlo_node *weights =
        pruned_weights(layer, dims_concat(window.window, DIMS(depth, 4 + edgy_size(layer, 9))),
                       round % 5 ? 6 : 300, round % 7 ? 0 : -20);
    layer_output(layer, round % 2 ? hlo_convolution_as(layer->graph, DTYPE_S32, x, weights, &window)
                                  : hlo_dot_as(layer->graph, DTYPE_S32, x, weights));
    return hlo_count(weights);
}

TEST_EACH(a_pruned_layer_matches_the_evaluator_in_less_flash, 30)
{
    struct layer layer = layer_new(_i), again = layer_new(_i);
    add_pruned_layer(&layer, _i);
    check_compiled(layer.module, SCALAR_MACHINE, full_range_arguments(&layer), 0);
    int64_t weights = add_pruned_layer(&again, _i);
    ck_assert_int_lt(loop_weight_bytes(lowered(again.module, test_machine(SCALAR_MACHINE)).code),
                     weights / 2);
}
