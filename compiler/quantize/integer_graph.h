/* Rewrites one graph as its plan says. */
#ifndef TFCC_QUANTIZE_INTEGER_GRAPH_H
#define TFCC_QUANTIZE_INTEGER_GRAPH_H

#include "quantize/integer_plan.h"
#include "quantize/options.h"

/* `shared` is as in weights.h. */
void build_integer_graph(const struct study *study, const struct node_plan *plans,
                         struct plan_request request, const struct quantize_options *options,
                         struct map *shared);

#endif
