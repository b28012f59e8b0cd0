/* Recognizes the elementwise arithmetic that quantizes floats to integers of 8 or 16 bits, or that
 * dequantizes those, however a format writes it. Such a conversion is known by what it computes. */
#ifndef TFCC_PASSES_INTEGERS_CONVERSION_H
#define TFCC_PASSES_INTEGERS_CONVERSION_H

#include "hlo/graph.h"

/* Each element of `result` is one function of the same element of `source`. */
struct conversion {
    struct hlo_node *source, *result;
};

bool is_code_type(enum dtype type);

/* Follows elementwise ops back to the nearest tensors that pass the test. If the node is a function
 * of just one of them, and of numbers, returns that one, and otherwise NULL. */
struct hlo_node *conversion_source(struct hlo_node *node,
                                   bool (*is_source)(const struct hlo_node *node));

/* The same function of `x`, in x's graph. */
struct hlo_node *convert_like(struct conversion conversion, struct hlo_node *x);
const struct literal *convert_literal(struct conversion conversion, const struct literal *x);

/* Every value of the type, as a vector. */
const struct literal *all_codes(struct arena *arena, enum dtype type);

/* The floats that those codes stand for, each moved by that part of a step. */
const struct literal *reals_of(struct arena *arena, const struct literal *codes,
                               struct hlo_scale scale, float offset);

/* The scale on which a conversion of floats gives the nearest code. It is 0 if there is none. */
struct hlo_scale quantizing_scale(struct conversion conversion);

#endif
