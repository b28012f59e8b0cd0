/* Seeded random modules, of every op and type, with loops, branches, checks and state. Their loops
 * end whatever the inputs are. harness/expected.h says what they must compute. */
#ifndef TFCC_TESTS_RANDOM_GRAPH_H
#define TFCC_TESTS_RANDOM_GRAPH_H

#include "harness/tensors.h"

enum graph_style {
    STYLE_MIXED,     /* everything, on small tensors */
    STYLE_FLOATS,    /* float32, on axes of several vectors */
    STYLE_LAYERS,    /* chains of convolutions and pools, as in bands */
    STYLE_COUNTERS,  /* int32 scalars in nests of loops and branches */
    STYLE_QUANTIZED, /* layers of small integers */
    STYLE_WIDE,      /* float32, with enough channels for whole tiles */
    STYLE_COUNT
};

/* It has one entry point. Each step adds an op, and what that needs. */
struct hlo_module *random_module(struct random *random, enum graph_style style, int steps);

/* Makes these the entry's parameters, in this order. */
void set_parameters(struct hlo_graph *graph, hlo_node_list parameters);

#endif
