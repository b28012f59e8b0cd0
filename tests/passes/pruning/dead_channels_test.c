#include "hlo/builder.h"
#include "hlo/rewrite.h"
#include "hlo/verify.h"
#include "passes/rewrites.h"
#include "support/text.h"

#include <math.h>

enum { ZERO_POINT = -128 };

static const struct pass_options on_microcontroller = {
    .target = &(const struct target){.is_microcontroller = true}};

struct network {
    struct random random;
    struct hlo_graph *graph;
    bool is_float;
};

static bool one_in(struct network *network, int count)
{
    return random_int(&network->random, 1, count) == 1;
}

static struct hlo_node *numbers(struct network *network, enum dtype type, int64_t count,
                                double least, double most)
{
    return hlo_constant(network->graph,
                        random_literal_in(&network->random, type, DIMS(count), least, most));
}

/* About half of its rows, and of its columns, are zero. */
static struct hlo_node *pruned_weights(struct network *network, struct dims dims)
{
    struct literal *weights =
        random_literal(&network->random, network->is_float ? DTYPE_F32 : DTYPE_S8, dims);
    int64_t rows = dims.at[dims.count - 2], columns = dims.at[dims.count - 1];
    int64_t dead_rows = rows > 1 ? random_int(&network->random, 0, INT32_MAX) : 0;
    int64_t dead_columns = random_int(&network->random, 0, INT32_MAX);
    for (int64_t i = 0; i < weights->count; i++)
        if ((dead_rows >> i / columns % rows % 16 | dead_columns >> i % columns) & 1)
            literal_set_int(weights, i, 0);
    return hlo_constant(network->graph, weights);
}

/* Some of the integers' multipliers leave nothing of their sums, and some wrap around. */
static struct hlo_node *activated(struct network *network, struct hlo_node *sums)
{
    struct hlo_graph *graph = network->graph;
    int64_t channels = hlo_dim(sums, -1);
    if (network->is_float) {
        sums = hlo_add(graph, sums, numbers(network, DTYPE_F32, channels, -1, 1));
        return one_in(network, 3) ? hlo_unary(graph, HLO_TANH, sums)
                                  : hlo_with(graph, HLO_MAX, sums, 0);
    }
    if (one_in(network, 2)) {
        double most = one_in(network, 8) ? 1e6 : 3;
        sums =
            hlo_mul(graph, sums,
                    hlo_convert(graph, numbers(network, DTYPE_S32, channels, 0, most), sums->type));
    }
    sums = hlo_add(graph, sums, numbers(network, DTYPE_S32, channels, -9000, 9000));
    sums = hlo_binary(graph, HLO_SHR_AWAY, sums, numbers(network, DTYPE_S32, channels, 4, 7));
    sums = hlo_with(graph, HLO_ADD, sums, ZERO_POINT);
    if (!one_in(network, 8))
        sums = hlo_with(graph, HLO_MIN, hlo_with(graph, HLO_MAX, sums, ZERO_POINT), INT8_MAX);
    return hlo_convert(graph, sums, DTYPE_S8);
}

static enum dtype sum_type(const struct network *network)
{
    return network->is_float ? DTYPE_F32 : DTYPE_S32;
}

/* With no outputs, it is depthwise. */
static struct hlo_node *convolved(struct network *network, struct hlo_node *x, int64_t outputs)
{
    int64_t channels = hlo_dim(x, -1), taps = one_in(network, 2) ? 3 : 1;
    struct hlo_attrs window = {.low = DIMS(taps / 2),
                               .high = DIMS(taps / 2),
                               .groups = outputs ? 1 : channels,
                               .padding_value = network->is_float ? 0 : ZERO_POINT};
    struct hlo_node *filter =
        pruned_weights(network, outputs ? DIMS(taps, channels, outputs) : DIMS(taps, 1, channels));
    return activated(network,
                     hlo_convolution_as(network->graph, sum_type(network), x, filter, &window));
}

static struct hlo_node *next_layer(struct network *network, struct hlo_node *x)
{
    struct hlo_graph *graph = network->graph;
    struct hlo_attrs pool = {.window = DIMS(1, 2, 1), .low = DIMS(0, 1, 0), .high = DIMS(0, 0, 0)};
    switch (random_int(&network->random, 0, 7)) {
    case 0:
        return convolved(network, x, 0);
    case 1:
        return hlo_binary(graph, HLO_MAX, x, convolved(network, x, hlo_dim(x, -1)));
    case 2:
        return hlo_reduce_window(graph, one_in(network, 2) ? HLO_MAX : HLO_ADD, x, &pool);
    case 3:
        return hlo_pad_axis(graph, x, hlo_scalar(graph, x->type, 1), 1, 1, 0);
    case 4:
        return hlo_sub(graph, x,
                       hlo_reduce_keeping(graph, HLO_MIN, x, DIMS(1 + one_in(network, 3))));
    default:
        return convolved(network, x, random_int(&network->random, 3, 26));
    }
}

static int64_t weight_count(const struct hlo_graph *graph)
{
    int64_t count = 0;
    for (int i = 0; i < graph->nodes.count; i++)
        if (hlo_class_of(graph->nodes.at[i]) == HLO_CLASS_CONTRACTION)
            count += hlo_count(graph->nodes.at[i]->operands[1]);
    return count;
}

/* Returns whether any weight went. */
static bool assert_same_results(int seed)
{
    struct hlo_module *module = module_of(seed % 2 ? "x: f32[2,5,6]" : "x: s8[2,5,6]", "x");
    struct network network = {{(uint64_t)seed}, module->entries.at[0]->graph, seed % 2};
    struct hlo_graph *graph = network.graph;
    struct hlo_node *x = convolved(&network, graph->parameters.at[0], 24);
    for (int i = 0; i < 4; i++)
        x = next_layer(&network, x);
    x = one_in(&network, 2) ? hlo_reduce(graph, HLO_MAX, x, DIMS(1))
                            : hlo_reshape(graph, x, DIMS(2, hlo_count(x) / 2));
    graph->results.at[0] =
        hlo_dot_as(graph, sum_type(&network), x, pruned_weights(&network, DIMS(hlo_dim(x, 1), 7)));
    hlo_sweep(graph);

    /* A NaN in the first item must still reach all that it did. */
    struct literal *input =
        random_literal_in(&network.random, graph->parameters.at[0]->type, DIMS(2, 5, 6),
                          seed % 2 ? -1 : -128, seed % 2 ? 1 : 127);
    if (seed % 4 == 1)
        literal_set_float(input, seed % 30, NAN);
    const struct literal *arguments[] = {input}, *wanted = evaluated(graph, arguments)[0];
    int64_t before = weight_count(graph);
    remove_dead_channels(module, &on_microcontroller);
    hlo_verify(module);
    assert_close(evaluated(graph, arguments)[0], wanted, 1e-4,
                 text_format(test_arena, "seed %d", seed));
    return weight_count(graph) < before;
}

TEST(networks_give_the_same_results_without_their_dead_channels)
{
    enum { SEEDS = 600 };
    int pruned = 0;
    for (int seed = 0; seed < SEEDS; seed++)
        pruned += assert_same_results(seed);
    ck_assert_int_gt(pruned, SEEDS * 9 / 10);
}

#define TWO_LAYERS(rest)                                                              \
    "h = s32[1,8] dot(x, s8[2,8] {1, 0, 2, 0, 3, 0, 4, 5, 6, 0, 7, 0, 8, 0, 9, 1})\n" \
    "b = s8[1,8] convert(add(h, s32[1,8] {1, 2, 3, 4, 5, 6, 7, 8}))\n"                \
    "y = add(s32[1,1] dot(b, s8[8,1] {1, 10, 2, 20, 3, 30, 0, 4}), s32[1,1] {7})\n" rest

static const struct rewrite layers[] = {
    /* Three channels are constant, and one is unread. */
    {"x: s8[1,2]", TWO_LAYERS("y"),
     "h = s32[1,4] dot(x, s8[2,4] {1, 2, 3, 5, 6, 7, 8, 1})\n"
     "b = s8[1,4] convert(add(h, s32[1,4] {1, 3, 5, 8}))\n"
     "add(s32[1,1] dot(b, s8[4,1] {1, 2, 3, 4}), s32[1,1] {287})"},
    {"x: s8[1,2]", TWO_LAYERS("y, b"), NULL},
};

TEST_EACH(only_channels_between_layers_go, COUNT_OF(layers))
{
    assert_rewrite(&layers[_i],
                   (pass_function *const[]){remove_dead_channels, fold_constants, NULL},
                   &on_microcontroller);
}
