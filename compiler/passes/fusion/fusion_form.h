/* What a fusion's body says about its kernel: what leads the loops, and what it may overwrite. */
#ifndef TFCC_PASSES_FUSION_FUSION_FORM_H
#define TFCC_PASSES_FUSION_FUSION_FORM_H

#include "hlo/graph.h"

/* What its loops compute: the result or, if that is a mask, the mask's operand. */
const struct hlo_node *fusion_root(const struct hlo_graph *body);

const struct hlo_node *fusion_anchor(const struct hlo_graph *body); /* or NULL */

/* Where reductions along rows are spread back over those rows, their length. Otherwise 0. */
int64_t fusion_row_length(const struct hlo_graph *body);

/* Whether the body reads each element of that operand only before it writes the same place of the
 * result, so that both may share their memory. */
bool fusion_can_overwrite(const struct hlo_graph *body, int operand);

/* The operand that some branch of a fused conditional turns into that result, by updates and loops
 * or by leaving it as it is. NULL if there is none. */
const struct hlo_node *operand_changed_into(const struct hlo_node *conditional, int result);

#endif
