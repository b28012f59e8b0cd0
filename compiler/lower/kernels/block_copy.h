/* Kernels that only move long runs of elements, as those that shift a ring buffer do. Without
 * vectors, a loop would move one element in each round, where memcpy moves several words. */
#ifndef TFCC_LOWER_KERNELS_BLOCK_COPY_H
#define TFCC_LOWER_KERNELS_BLOCK_COPY_H

#include "lower/emit/emitter.h"

/* Writes `value` into the result, at `starts` if those are not NULL: a scalar for each axis. It
 * writes nothing, and returns false, unless that is such a copy on such a target. */
bool copy_in_blocks(struct emitter *e, const struct hlo_node *value,
                    struct hlo_node *const *starts);

#endif
