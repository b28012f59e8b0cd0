/* Dots and convolutions of random shapes, around the edges of vectors, tiles and blocks. */
#ifndef TFCC_TESTS_RANDOM_LAYER_H
#define TFCC_TESTS_RANDOM_LAYER_H

#include "harness/tensors.h"

struct layer {
    struct random random;
    struct hlo_module *module;
    struct hlo_entry *entry;
    struct hlo_graph *graph;
    enum dtype type; /* of the next input */
};

struct layer layer_new(int seed);

bool one_in(struct layer *layer, int count);

/* At, below or above a multiple of a likely vector or tile. */
int64_t edgy_size(struct layer *layer, int64_t most);

struct hlo_node *layer_input(struct layer *layer, struct dims dims);
void layer_output(struct layer *layer, struct hlo_node *y);

/* Also gives the input's sizes, without its channels. */
struct hlo_attrs random_window(struct layer *layer, struct dims *sizes);

/* A quantized layer of up to `most` channels, with inputs and an output of its own. */
void add_integer_layer(struct layer *layer, enum dtype stored, int64_t most);

/* The same for a product of bf16 operands, which are whole numbers. */
void add_bf16_layer(struct layer *layer, int64_t most);

/* The same for a look-up in a table of 256 bytes. */
void add_table_layer(struct layer *layer);

/* For those layers: all the values that quantized activations take, so that a saturating sum shows.
 */
const struct literal **full_range_arguments(struct layer *layer);

#endif
