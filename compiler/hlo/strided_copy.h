/* Copying a block of elements between two layouts: what most data movement comes down to. */
#ifndef TFCC_HLO_STRIDED_COPY_H
#define TFCC_HLO_STRIDED_COPY_H

#include "hlo/literal.h"

/* Element (i, j, ...) of a block lies at offset + i * strides[0] + j * strides[1] + ... */
struct placement {
    int64_t offset;
    struct dims strides; /* may be zero or negative */
};

/* A block that starts at `origin` in the literal, with its elements `steps` apart. NO_DIMS stands
 * for an origin of zeros, and for steps of one. */
struct placement placement_in(const struct literal *literal, struct dims origin, struct dims steps);

void strided_copy(struct literal *to, struct placement target, const struct literal *from,
                  struct placement source, struct dims sizes);

#endif
