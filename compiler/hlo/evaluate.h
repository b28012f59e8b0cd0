/* The reference evaluator: slow and plainly right. It folds constants, gives the importer the
 * values that decide shapes, and is the oracle for every kernel and pass. */
#ifndef TFCC_HLO_EVALUATE_H
#define TFCC_HLO_EVALUATE_H

#include "hlo/node.h"

/* Runs a graph, with a literal for each parameter, and fills in one for each result. Returns 0, or
 * the hlo_failure of the check that failed. */
int hlo_evaluate(const struct hlo_graph *graph, const struct literal *const *arguments,
                 const struct literal **results);

/* The same, with the results in `arena` and not in the module's. */
int hlo_evaluate_in(struct arena *arena, const struct hlo_graph *graph,
                    const struct literal *const *arguments, const struct literal **results);

enum { HLO_OUT_OF_WORK = -1 };

/* The same, but it returns HLO_OUT_OF_WORK after that much. A unit is a few nanoseconds. */
int hlo_evaluate_within(struct arena *arena, const struct hlo_graph *graph,
                        const struct literal *const *arguments, const struct literal **results,
                        int64_t most_work);

/* The value of a node that `is_known`, computed once. NULL for any other node, where a check fails,
 * and where it takes more work than the module has left. Small values are always within reach. */
const struct literal *hlo_known_value(struct hlo_node *node);

/* The same, but an error in place of NULL. */
const struct literal *hlo_required_value(struct hlo_node *node);

#endif
