/* Loads and stores at symbolic indices, in as few instructions as their lanes allow. */
#ifndef TFCC_LOWER_EMIT_ACCESS_H
#define TFCC_LOWER_EMIT_ACCESS_H

#include "lower/emit/index.h"
#include "passes/fusion/fusion_form.h"

/* An index for each axis of a tensor. */
struct position {
    int rank;
    const struct index *at[MAX_RANK];
};

int position_lanes(const struct position *position);

/* The sum of each index times its stride. Axes of size 1 count for nothing. */
const struct index *position_offset(struct indexer *ix, const struct position *position,
                                    struct dims sizes, struct dims strides);

/* To and from the row-major rank of an element. */
const struct index *position_flatten(struct indexer *ix, const struct position *position,
                                     struct dims sizes);
struct position position_unflatten(struct indexer *ix, const struct index *flat, struct dims sizes);

/* Offsets are in elements. A load gives a scalar where all lanes have one offset. */
struct loop_value *access_load(struct indexer *ix, struct loop_value *base, enum dtype type,
                               const struct index *offset);
void access_store(struct indexer *ix, struct loop_value *base, const struct index *offset,
                  struct loop_value *value);
/* Where the first lane lies. */
struct loop_value *access_address(struct indexer *ix, struct loop_value *base, enum dtype type,
                                  const struct index *offset);
void access_prefetch(struct indexer *ix, struct loop_value *base, enum dtype type,
                     const struct index *offset);

#endif
