/* One copy of the weights for all variants of a model. Each variant has imported and folded its
 * own, so equal ones are found by their content. */
#ifndef TFCC_LOWER_SHARED_WEIGHTS_H
#define TFCC_LOWER_SHARED_WEIGHTS_H

#include "loop/builder.h"
#include "lower/packing.h"

/* The address of the literal, which joins the code's data at its first use. */
struct loop_value *constant_pointer(struct kernel_library *library, struct loop_builder *b,
                                    const struct literal *literal, int64_t most_align);

/* An equal literal, whose elements are those of the first with the same bytes. */
const struct literal *shared_literal(struct kernel_library *library, const struct literal *literal);

/* Makes this the layout of those weights for later batch sizes, unless they have one. */
void settle_layout(struct kernel_library *library, const struct literal *source,
                   const struct packing *packing);

/* A factor for a plan's cycles: 1, or if it would take another copy of the weights, so much that
 * any plan which takes none is better. `source` may be NULL. */
double layout_penalty(const struct kernel_library *library, const struct literal *source,
                      const struct packing *packing);

#endif
