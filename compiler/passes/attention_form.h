/* Attention, as HLO has it: a dot of queries and keys, work within each row of those scores, and a
 * dot of that with the values. The work in between may be any, so every spelling of a scale, a mask
 * and a softmax is covered. One kernel computes it all, and never holds more than a few rows. */
#ifndef TFCC_PASSES_ATTENTION_FORM_H
#define TFCC_PASSES_ATTENTION_FORM_H

#include "hlo/graph.h"
#include "target/target.h"

enum { MOST_ATTENTION_STEPS = 128 };

struct attention {
    const struct hlo_node *scores, *mix; /* the two dots */
    int side;                            /* the operand of `mix` that comes from the scores */

    /* What depends on the scores, they first, and each after its operands. Nothing else reads
     * these. A step is *wide* if it has an element for each score, and else has one for each row.
     */
    struct hlo_node *steps[MOST_ATTENTION_STEPS];
    int step_count;

    /* `mix` itself, or mul(convert(mix), broadcast(row_factor)), where that factor is a step. */
    const struct hlo_node *result;
    struct hlo_node *row_factor;
};

/* Finds attention that is large enough to gain from the kernel, with its axes in any order. Unless
 * `must_be_private`, other nodes may read the steps. */
bool find_attention(const struct hlo_node *mix, bool must_be_private, struct attention *found);

/* Finds attention that ends in that node, and that the target's kernel takes. It is then *upright*:
 * no step reshapes or transposes, and the keys lie along the last axis. */
bool find_upright_attention(const struct hlo_node *result, const struct target *target,
                            struct attention *found);

/* Finds such attention again, in the body of the fusion that was formed for it. */
bool fusion_attention(const struct hlo_graph *body, struct attention *found);

bool has_attention_kernel(const struct target *target);

/* The node's place among the steps, or -1. */
int attention_step(const struct attention *attention, const struct hlo_node *node);

bool is_wide_step(const struct attention *attention, const struct hlo_node *step);

int64_t attention_keys(const struct attention *attention);

#endif
