/* Small float networks from text, calibrated by the evaluator. */
#ifndef TFCC_TESTS_QUANTIZE_NETWORK_H
#define TFCC_TESTS_QUANTIZE_NETWORK_H

#include "harness/tensors.h"
#include "quantize/quantize.h"

/* Simplified. Its first parameter is the input, and the others become random weights, the same at
 * each call. */
struct hlo_module *network(const char *text);

const struct literal *network_input(const char *text);

/* From the least and the greatest values for those arguments. Loops and branches get none. It uses
 * the module up. */
struct ranges *ranges_for(struct hlo_module *module, const struct literal *const *arguments);

struct trial {
    struct hlo_module *module;
    struct quantized quantized;
    const struct literal *input;          /* as the module takes it */
    const struct literal *output, *exact; /* both with the float model's type */
};

/* Calibrates on `input`, unless the options have ranges or need none. A NULL target is the host. */
struct trial try_quantizing(const char *text, const struct literal *input,
                            struct quantize_options options);

/* The exact result's mean square over that of the error. */
double decibels_of(const struct trial *trial);

int count_float_nodes(const struct hlo_graph *graph);

/* A random graph, as the quantizer would be given it. */
struct hlo_module *simplified_random_module(int seed);

#endif
