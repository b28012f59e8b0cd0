/* Rebuilds attention upright, as attention_form.h defines that, so that one kernel can take it. */
#ifndef TFCC_PASSES_FUSION_ORIENT_ATTENTION_H
#define TFCC_PASSES_FUSION_ORIENT_ATTENTION_H

#include "passes/attention_form.h"

/* Returns the new second dot, or NULL if the steps mix rows or heads. */
struct hlo_node *rebuild_upright(const struct attention *attention);

/* What stands for the old second dot, given a value that has the shape of the new one. */
struct hlo_node *as_former_mix(const struct attention *attention, struct hlo_node *value);

#endif
