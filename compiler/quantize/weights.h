/* Weights as s8, with a step for each output channel. */
#ifndef TFCC_QUANTIZE_WEIGHTS_H
#define TFCC_QUANTIZE_WEIGHTS_H

#include "hlo/graph.h"

enum { HIGHEST_WEIGHT = 127 };

/* The step of which all the weights are multiples, as after training with FakeQuant; or else 0. */
double trained_step(const struct literal *weights);

/* For each channel of the last axis, the least step that reaches all its weights. Weights that lie
 * on a coarser grid keep that. */
double *finest_steps(struct arena *arena, const struct literal *weights);

/* The same for a matrix, but so that the weights of terms 0 and 1, of 2 and 3, and so on, also
 * round to no more than MOST_PAIR_WEIGHT together. */
double *finest_steps_for_pairs(struct arena *arena, const struct literal *weights);

/* A step may be negative, and one of 0 gives zeros. */
struct literal *rounded_weights(struct arena *arena, const struct literal *weights,
                                const double *steps);

struct rounding {
    const struct literal *weights;
    const double *steps;
};

/* On the finest steps, as floats. */
struct rounding finest_rounding(struct arena *arena, const struct literal *weights);

/* The same, but weights that several layers share are rounded once, and stay one. */
struct rounding shared_rounding(struct arena *arena, struct map *known,
                                const struct literal *weights);

/* What each channel sums to where every input is that number. */
double *sums_of_constant(struct arena *arena, const struct literal *rounded, int input);

/* The greatest sum of magnitudes in any channel. */
int64_t largest_total_weight(struct arena *arena, const struct literal *rounded);

/* A number for each channel of the last axis, as a constant of those sizes. */
struct hlo_node *channel_constant(struct hlo_graph *graph, enum dtype type, struct dims dims,
                                  const double *numbers);

/* The dot or the convolution, on other operands and with sums of that type. */
struct hlo_node *product_like(const struct hlo_node *model, enum dtype type, struct hlo_node *input,
                              const struct literal *weights, int padding_value);

#endif
