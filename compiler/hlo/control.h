/* Building loops and branches. Their graphs capture outer values as they use them. */
#ifndef TFCC_HLO_CONTROL_H
#define TFCC_HLO_CONTROL_H

#include "hlo/graph.h"

struct hlo_loop {
    struct hlo_graph *body;
    struct hlo_node **values; /* the carried values, as the body receives them */
    int count;
    struct hlo_node *counter; /* of a counted loop: an s32 scalar in the body, from 0 */
    struct hlo_node *trips;
    hlo_node_list initial;
};

/* A loop that starts if `condition` holds, and goes on while the body's `condition` does. The end
 * returns the last values. */
struct hlo_loop hlo_while_begin(struct hlo_graph *graph, struct hlo_node *condition,
                                struct hlo_node *const *initial, int count);
struct hlo_node **hlo_while_end(struct hlo_loop *loop, struct hlo_node *condition,
                                struct hlo_node *const *next);

/* A loop of `trips` rounds, an s32 scalar. */
struct hlo_loop hlo_for_begin(struct hlo_graph *graph, struct hlo_node *trips,
                              struct hlo_node *const *initial, int count);
struct hlo_node **hlo_for_end(struct hlo_loop *loop, struct hlo_node *const *next);

/* Each branch is an hlo_subgraph_new(graph) with results, and with no parameters but its captures.
 * `selector` is an s32 or bool scalar; false is branch 0. Returns the chosen branch's results. */
struct hlo_node **hlo_conditional(struct hlo_graph *graph, struct hlo_node *selector,
                                  struct hlo_graph *const *branches, int count);

/* A while, a conditional or a fusion of finished graphs. */
struct hlo_node *hlo_call(struct hlo_graph *graph, enum hlo_op op, struct hlo_node *const *operands,
                          int operand_count, struct hlo_graph *const *graphs, int graph_count);

#endif
