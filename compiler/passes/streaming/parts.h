/* A part of a node is some of its positions along time. This says what a part reads of each
 * operand, and builds the op that computes it. */
#ifndef TFCC_PASSES_STREAMING_PARTS_H
#define TFCC_PASSES_STREAMING_PARTS_H

#include "passes/streaming/timing.h"

struct part_reading {
    struct time_axis time; /* its axis is SHARED_OPERAND if the whole is read */
    position_set positions;
};

/* Whether a part of it must be a single run of positions. */
bool is_built_in_runs(const struct timing *timing);

/* Those positions, with any more that make them cheaper or possible to compute. */
position_set computable_positions(const struct hlo_node *node, const struct timing *timings,
                                  position_set wanted);

struct part_reading part_reads(const struct hlo_node *node, const struct timing *timings,
                               int operand, position_set part);

/* Each operand holds what part_reads says, and is NULL if that is nothing. */
struct hlo_node *build_part(struct hlo_graph *graph, const struct hlo_node *node,
                            const struct timing *timing, position_set part,
                            struct hlo_node *const *operands);

#endif
