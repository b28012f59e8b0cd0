/* A large layer's weights leave room for an instruction that adds two products in 16 bits. */
#include "hlo/evaluate.h"
#include "quantize/network.h"

#include <stdlib.h>

static int64_t largest_pair(const struct hlo_graph *graph)
{
    int64_t largest = 0;
    for (int id = 0; id < graph->nodes.count; id++) {
        const struct hlo_node *node = graph->nodes.at[id];
        const struct literal *weights =
            hlo_class_of(node) == HLO_CLASS_CONTRACTION ? hlo_known_value(node->operands[1]) : NULL;
        int64_t columns = weights ? hlo_dim(node, -1) : 1;
        for (int64_t i = 0; weights && i < weights->count; i++)
            if (i / columns % 2 == 1)
                largest = max64(largest,
                                llabs(literal_int(weights, i - columns) + literal_int(weights, i)));
    }
    return largest;
}

static struct trial layer_in_int8(const char *text)
{
    return try_quantizing(text, network_input(text),
                          (struct quantize_options){.mode = QUANTIZE_INT8});
}

TEST(a_large_layers_pairs_of_weights_are_small)
{
    struct trial trial =
        layer_in_int8("entry(x: f32[2,256], w: f32[256,256]) { return dot(x, w) }");
    ck_assert_int_le(largest_pair(trial.module->entries.at[0]->graph), MOST_PAIR_WEIGHT);
    ck_assert_double_gt(decibels_of(&trial), 40);
}

TEST(a_pointwise_convolution_has_small_pairs_if_its_picture_is_large)
{
    struct trial large =
        layer_in_int8("entry(x: f32[1,32,32,64], w: f32[1,1,64,64]) { return convolution(x, w) }");
    ck_assert_int_le(largest_pair(large.module->entries.at[0]->graph), MOST_PAIR_WEIGHT);
    ck_assert_double_gt(decibels_of(&large), 40);
    struct trial batch =
        layer_in_int8("entry(x: f32[16,8,8,64], w: f32[1,1,64,64]) { return convolution(x, w) }");
    ck_assert_int_gt(largest_pair(batch.module->entries.at[0]->graph), MOST_PAIR_WEIGHT);
}

TEST(a_smaller_layers_weights_use_their_whole_range)
{
    struct trial trial =
        layer_in_int8("entry(x: f32[2,256], w: f32[256,128]) { return dot(x, w) }");
    ck_assert_int_gt(largest_pair(trial.module->entries.at[0]->graph), MOST_PAIR_WEIGHT);
}
