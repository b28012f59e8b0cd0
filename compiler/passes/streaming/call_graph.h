/* Builds the graph of one call, from the windowed graph and its plan. */
#ifndef TFCC_PASSES_STREAMING_CALL_GRAPH_H
#define TFCC_PASSES_STREAMING_CALL_GRAPH_H

#include "passes/streaming/history.h"

/* A tensor that holds some positions of a node. */
struct held_part {
    position_set positions;
    struct hlo_node *value;
};

typedef VEC(struct held_part) held_part_list;

struct streamed_tensor {
    held_part_list computed;
    held_part_list joined; /* for its users, out of those and the history */
    /* With no state, the signal is taken never to have changed. */
    struct history history;
    struct hlo_node *newest;
};

struct call_graph {
    const struct stream_plan *plan;
    struct hlo_graph *graph;
    struct hlo_node **wholes;        /* by the windowed graph's ids, where there is no time axis */
    struct streamed_tensor *tensors; /* likewise, where there is one */
};

/* A graph with the windowed one's parameters, of which the input has only the newest frames. Give
 * the histories their states before building on. */
struct call_graph call_graph_begin(const struct stream_plan *plan);

/* These add what a call computes: first of the input, and then of all the other nodes. */
void call_graph_add_input(struct call_graph *call);
void call_graph_add_rest(struct call_graph *call);

/* A node that has been added, and of which the plan says that all is needed or kept. */
struct hlo_node *call_graph_whole(struct call_graph *call, const struct hlo_node *node);

/* The state that a history leaves for the next call. It comes after all the nodes. */
struct hlo_node *call_graph_next_state(struct call_graph *call, const struct hlo_node *node);

#endif
