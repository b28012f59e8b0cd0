/* Quantizations of floats that may be NaN, for a core whose conversion rounds and saturates. */
#ifndef TFCC_PASSES_INTEGERS_FLOAT_QUANTIZATIONS_H
#define TFCC_PASSES_INTEGERS_FLOAT_QUANTIZATIONS_H

#include "hlo/graph.h"

/* A rule for hlo_rewrite. It converts first, and then adds and clamps integers. */
struct hlo_node *clamp_after_converting(struct hlo_node *node, void *context);

#endif
