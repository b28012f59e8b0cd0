/* The evaluator's parts. Each fills in a `result` that is zeroed, has the node's shape, and is not
 * empty. Floats are computed in double and rounded once. */
#ifndef TFCC_HLO_EVALUATE_OPS_H
#define TFCC_HLO_EVALUATE_OPS_H

#include "hlo/window.h"

struct evaluation {
    const struct hlo_node *node;
    const struct literal *const *operands;
    struct literal *result;
    struct arena *scratch;
};

void evaluate_elementwise(const struct evaluation *op);
void evaluate_movement(const struct evaluation *op); /* updates and iota too */
void evaluate_contraction(const struct evaluation *op);
void evaluate_reduction(const struct evaluation *op); /* sequential ops too */

/* into[at] = combiner(into[at], from[from_at]). `into` may be of a wider type. */
void combine_element(enum hlo_op combiner, struct literal *into, int64_t at,
                     const struct literal *from, int64_t from_at);

/* Converts every element of `from`, into `to` from `at` on. */
void convert_elements(struct literal *to, int64_t at, const struct literal *from);

/* Copies of the combiner's identity, in the type in which values of `type` are accumulated. */
struct literal *accumulators_new(struct arena *arena, enum hlo_op combiner, enum dtype type,
                                 int64_t count);

/* Where the taps of a convolution or a window reduction fall. */
struct tap_walk {
    struct window_axis *axes;
    struct dims taps, input_strides;
};

struct tap_walk tap_walk_new(const struct evaluation *op);

/* The input element under a tap of the window at `position`, or -1 if that is padding. */
int64_t tap_offset(const struct tap_walk *walk, const struct dims *position,
                   const struct dims *tap);

static inline int64_t strided_offset(const struct dims *index, const struct dims *strides)
{
    int64_t offset = 0;
    for (int i = 0; i < index->count; i++)
        offset += index->at[i] * strides->at[i];
    return offset;
}

#endif
