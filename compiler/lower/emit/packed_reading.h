/* Lets any kernel read weights that are stored only in a product's packing, as a gather reads a
 * tied embedding. */
#ifndef TFCC_LOWER_EMIT_PACKED_READING_H
#define TFCC_LOWER_EMIT_PACKED_READING_H

#include "lower/emit/index.h"
#include "lower/weights/shared_weights.h"

bool can_read_packed(const struct packed_weights *weights);

/* The elements that lie at `offset` in the source. `memory` holds the packed literal. */
struct loop_value *emit_packed_read(struct indexer *ix, struct loop_value *memory,
                                    const struct packed_weights *weights,
                                    const struct index *offset);

/* Where a vector of the packing `tiles` starts in one matrix of `strips`, and how far its lanes lie
 * from there. Steps count through all runs. */
const struct index *strip_start(struct indexer *ix, const struct packing *strips,
                                const struct packing *tiles, const struct index *panel, int vector,
                                const struct index *step);
const struct index *strip_lanes(struct indexer *ix, const struct packing *strips,
                                const struct packing *tiles);

/* The codes in those lanes of a vector of the packed order, as s8. */
struct loop_value *emit_weight_codes(struct indexer *ix, struct loop_value *memory,
                                     const struct packing *packing, const struct index *vector,
                                     const struct index *lanes);

#endif
