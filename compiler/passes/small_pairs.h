/* Whether a product of bytes can use an instruction that adds two products in 16 bits. */
#ifndef TFCC_PASSES_SMALL_PAIRS_H
#define TFCC_PASSES_SMALL_PAIRS_H

#include "hlo/literal.h"
#include "target/target.h"

/* Whether the target has such a unit, and these weights cannot saturate it: in each column, those
 * of terms 0 and 1, of 2 and 3, and so on keep to MOST_PAIR_WEIGHT. The weights may be NULL. */
bool takes_small_pairs(const struct target *target, const struct literal *weights);

#endif
