/* Recognizes a gather that cuts a signal into frames, or resamples it, by its known indices. */
#ifndef TFCC_PASSES_STREAMING_FRAMING_H
#define TFCC_PASSES_STREAMING_FRAMING_H

#include "passes/streaming/positions.h"

/* Along one axis of the indices, those at position p + `period` are those at p, plus `hop`. */
struct framing {
    const struct literal *indices;
    int axis;
    int64_t period, hop;
    struct span regular; /* the positions for which that holds; a mirrored edge is not among them */
    struct span *reads;  /* for each position, the least span that holds its indices */
};

/* NULL if the gather is nothing of the kind. */
const struct framing *find_framing(const struct hlo_node *gather);

/* The least span that holds the indices of those positions. */
struct span framing_reach(const struct framing *framing, struct span positions);

/* Those positions of the gather's result, from an operand that holds just their reach. */
struct hlo_node *cut_framing(struct hlo_graph *graph, const struct hlo_node *gather,
                             const struct framing *framing, struct span positions,
                             struct hlo_node *x);

#endif
