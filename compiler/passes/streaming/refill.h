/* A history that depends on another input, such as a sample rate, holds only while that input keeps
 * its value. So each call compares it with the last call's, and where they differ, computes those
 * histories again from the whole window. */
#ifndef TFCC_PASSES_STREAMING_REFILL_H
#define TFCC_PASSES_STREAMING_REFILL_H

#include "passes/streaming/call_graph.h"

bool is_refilled(const struct stream_plan *plan, const struct hlo_node *node);

/* The windowed graph's other inputs that those histories depend on. */
hlo_node_list inputs_to_watch(const struct stream_plan *plan);

/* A bool scalar: whether any bit of the two differs. */
struct hlo_node *bits_differ(struct hlo_graph *graph, struct hlo_node *a, struct hlo_node *b);

/* Replaces the states of those histories if `is_stale`. It comes right after the input is added. */
void refill_histories(struct call_graph *call, struct hlo_node *is_stale);

#endif
