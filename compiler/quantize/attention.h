/* Attention's two products of activations, on bytes. The softmax between them stays float, since it
 * runs inside their kernel, and its scores are never rounded. */
#ifndef TFCC_QUANTIZE_ATTENTION_H
#define TFCC_QUANTIZE_ATTENTION_H

#include "quantize/mixed_ranges.h"

struct attention_plan {
    struct map dots; /* those that are to be integer, by address */
    int count;
};

/* `parts` and `is_exempt` are by id. */
struct attention_plan plan_integer_attention(const struct study *study, const struct ranges *ranges,
                                             const struct parts *parts, const bool *is_exempt);

bool is_planned_attention(const struct attention_plan *plan, const struct hlo_node *node);

/* On the integer graph. Returns how many dots it replaced. */
int build_integer_attention(struct hlo_graph *graph, const struct attention_plan *plan);

#endif
