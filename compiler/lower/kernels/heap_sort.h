/* The sort that takes the least code and memory. */
#ifndef TFCC_LOWER_KERNELS_HEAP_SORT_H
#define TFCC_LOWER_KERNELS_HEAP_SORT_H

#include "lower/emit/emitter.h"

/* One row of a sort, of which the first `rivals` keys may be among the `wanted` results. */
void heap_sort_row(struct emitter *e, const struct position *row, const struct index *wanted,
                   const struct index *rivals);

#endif
