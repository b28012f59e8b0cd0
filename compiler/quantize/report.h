/* What quantizing did to a model, and what that cost: for the summary and the report. */
#ifndef TFCC_QUANTIZE_REPORT_H
#define TFCC_QUANTIZE_REPORT_H

#include "support/text.h"
#include "support/vec.h"

#include <stdbool.h>
#include <stdint.h>

enum quantize_mode {
    QUANTIZE_NONE,
    QUANTIZE_INT8,
    QUANTIZE_INT16,
    QUANTIZE_DYNAMIC,
    QUANTIZE_WEIGHTS,
    QUANTIZE_FP16,
    QUANTIZE_BF16,
};

/* As --quantize spells it. */
static inline const char *quantize_mode_name(enum quantize_mode mode)
{
    static const char *const names[] = {"none",    "int8", "int16", "dynamic",
                                        "weights", "fp16", "bf16"};
    return names[mode];
}

/* Whether tensors become integers too, on ranges that are chosen while compiling. */
static inline bool has_fixed_ranges(enum quantize_mode mode)
{
    return mode == QUANTIZE_INT8 || mode == QUANTIZE_INT16;
}

/* A ratio of signal to noise is in decibels, and infinite where there is no error. An output's
 * signal is its variation from sample to sample, and a layer's is its mean square. */
struct output_error {
    const char *name;
    double snr, largest;
    double agreement; /* the share of rows whose greatest element stays so; -1 for single numbers */
    const char
        *part;    /* where `snr` is that of a small part, which fares worse, its place; or NULL */
    double merit; /* what --min-snr judges: `snr`, or more where that would mislead */
};

struct layer_error {
    const char *name; /* of the model's node */
    double snr;       /* with the errors of all layers before it */
    double added;     /* its error's power over its signal's, less that of its worst input */
};

struct quantize_report {
    enum quantize_mode mode;
    /* Dots and convolutions: with fixed ranges, with ranges taken at run time, with narrow weights
     * alone, and left as they were. */
    int fixed_products, dynamic_products, narrow_products, float_products;
    int wide_products; /* those with fixed ranges whose input has 16 bits */

    /* With fixed ranges: the model's nodes that compute in float, and those whose values are
     * rounded to 8 bits but could have 16. Under int8, also those that have 16. */
    string_list float_nodes, narrow_layers, widened_layers;

    /* With no mode: the CPU that bf16 would speed up most, or NULL, and the estimate of that. */
    const char *bf16_cpu;
    double bf16_gain;

    int64_t sample_count; /* on which the errors were measured; 0 where they were not */
    VEC(struct output_error) outputs;
    VEC(struct layer_error) layers; /* the one that adds most comes first */
};

#endif
