/* Seeded random graphs, of every op but fft, the complex ops and control flow.
 *
 * They are well conditioned for random_arguments: floats stay small and finite, and only values
 * that have no rounding error are rounded or compared. So any correct compilation agrees with the
 * evaluator, to RANDOM_GRAPH_TOLERANCE in floats and exactly otherwise. */
#ifndef TFCC_TESTS_RANDOM_GRAPH_H
#define TFCC_TESTS_RANDOM_GRAPH_H

#include "harness/tensors.h"

#define RANDOM_GRAPH_TOLERANCE 1e-3

struct random_graph_options {
    int steps;            /* each adds an op, and what that needs */
    int64_t longest_axis; /* of a new tensor */
    int64_t max_elements; /* of any value that later steps build on */
    bool only_f32;        /* otherwise bool, every integer type and f64 too */
};

/* It has one entry point, whose results are the values that nothing else uses. */
struct hlo_module *random_module(struct random *random, struct random_graph_options options);

#endif
