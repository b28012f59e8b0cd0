/* Tensors whose parts differ so much in range that one grid would lose the smaller, such as a
 * detector's scores beside its coordinates.
 *
 * A join shows this by the ranges of what it joins, and a slice by its own range. Such a tensor is
 * kept in float, as is what is made of it, until a product, a norm or a logarithm has blended the
 * parts. */
#ifndef TFCC_QUANTIZE_MIXED_RANGES_H
#define TFCC_QUANTIZE_MIXED_RANGES_H

#include "quantize/study.h"

struct parts {
    bool is_mixed;    /* it must have no grid */
    bool needs_gains; /* it would be mixed, but only products read it, and see gains.h */
    bool is_final;    /* it only picks elements, and only outputs and other final nodes read it */

    unsigned axes; /* those along which it was joined, a bit for each */
    double finest; /* the extent of its smallest part's range, or infinity */
    /* Where it was joined along its last axis alone, the range of each channel's part; or NULL. */
    const struct bounds *channels;
    bool normalizes; /* it is made of the root of a mixed tensor's statistic, and of constants */
};

/* By id. `ranges` may be NULL. */
const struct parts *find_parts(const struct study *study, const struct ranges *ranges,
                               bool quantizes_io, bool is_wide);

/* Adds the nodes that give or read a mixed tensor. A product may give one from its sums, and may
 * read one whose channels have known ranges, on a grid for each part. */
void exempt_mixed(const struct study *study, const struct parts *parts, bool *is_exempt);

#endif
