/* A float variable that is only moved about and quantized, as a ring buffer in front of a quantized
 * layer is, is stored as those integers. No output changes by a bit. */
#ifndef TFCC_PASSES_INTEGERS_NARROW_STATE_H
#define TFCC_PASSES_INTEGERS_NARROW_STATE_H

#include "hlo/graph.h"

/* Returns a scale for each variable, which is 0 for those that stay as they are. Unless it
 * `may_round`, it takes only those that hold nothing but dequantized integers of that scale. */
hlo_scale_list narrow_state(struct hlo_module *module, bool may_round);

#endif
