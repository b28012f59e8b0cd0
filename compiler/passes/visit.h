/* For passes that study each graph as a whole before they rewrite it. */
#ifndef TFCC_PASSES_VISIT_H
#define TFCC_PASSES_VISIT_H

#include "hlo/graph.h"

typedef void graph_visitor(struct hlo_graph *graph, const void *context);

/* Visits the graph of every loop, branch and entry point, innermost first. */
void visit_graphs(struct hlo_module *module, graph_visitor *visitor, const void *context);

#endif
