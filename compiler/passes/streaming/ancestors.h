/* The nodes that some values of a graph are computed from. */
#ifndef TFCC_PASSES_STREAMING_ANCESTORS_H
#define TFCC_PASSES_STREAMING_ANCESTORS_H

#include "hlo/graph.h"

/* By id. The values themselves are among them. */
bool *find_ancestors(const struct hlo_graph *graph, hlo_node_list values);

/* Computes those values again in `into`, with `arguments` for the graph's parameters. Unlike
 * hlo_inline, this leaves the graph's checks behind. */
struct hlo_node **copy_values(struct hlo_graph *into, const struct hlo_graph *graph,
                              hlo_node_list values, struct hlo_node *const *arguments);

#endif
