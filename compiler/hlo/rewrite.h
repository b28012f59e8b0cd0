/* Changing a graph: the loop that every pass is written around. */
#ifndef TFCC_HLO_REWRITE_H
#define TFCC_HLO_REWRITE_H

#include "hlo/graph.h"

/* Returns a node of the same shape to stand for `node`, or NULL to keep it. It adds its new nodes
 * to node->graph. A check is removed by returning its operand. */
typedef struct hlo_node *hlo_rule(struct hlo_node *node, void *context);

/* Offers each node to the rule once, after its operands have been replaced; then sweeps. New nodes
 * wait for the next call. During it, user_count may count dead users, but misses no live one.
 * Returns whether anything was replaced. */
bool hlo_rewrite(struct hlo_graph *graph, hlo_rule *rule, void *context);

/* The same for every entry point, after the graphs of its loops and branches. */
bool hlo_rewrite_module(struct hlo_module *module, hlo_rule *rule, void *context);

/* Drops dead nodes and puts the rest in an order that depends only on the graph's structure: the
 * parameters, what the checks need, then what each result needs. Renews ids and user counts. */
void hlo_sweep(struct hlo_graph *graph);

#endif
