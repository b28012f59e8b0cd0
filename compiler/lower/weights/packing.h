/* The right side of a product, laid out in the order in which a microkernel reads it:
 *
 *     [matrix][panel][run][step][vector][column][term of the group]
 *
 * A panel is the columns of one tile; the last may have fewer vectors. Each run of `span` terms is
 * filled up to whole groups, and each vector to whole lanes, with zeros. With `ends_at_span`, a
 * last group that is not whole starts early instead, so that the left side is read with whole
 * loads. */
#ifndef TFCC_LOWER_WEIGHTS_PACKING_H
#define TFCC_LOWER_WEIGHTS_PACKING_H

#include "lower/weights/weight_format.h"

struct packing {
    int64_t batches, groups; /* the source is [batches][runs][span][groups][columns] */
    int64_t runs, span, columns;
    int64_t vectors, lanes, group;
    int64_t ends_at_span,
        swaps_middle_terms; /* flags, as wide as the rest so that a key has no holes */
    int64_t zero;           /* the s8 that stands for a weight of zero; 0 for any other type */
    int64_t format;         /* a weight_format_id */
};

int64_t packing_steps(const struct packing *packing); /* in one run */
/* How many places early a step's group starts. */
int64_t packing_overlap(const struct packing *packing, int64_t step);
int64_t packing_panel_columns(const struct packing *packing);
int64_t packing_panel_size(const struct packing *packing); /* in elements, of a whole one */
int64_t packing_matrix_size(const struct packing *packing);
/* Runs of whole groups lie in memory as one long run would. */
struct packing packing_plainest(struct packing packing);

/* `elements` are in the order of the source. */
struct literal *pack_elements(struct arena *arena, enum dtype type, const void *elements,
                              const struct packing *packing);

#endif
