/* The terms of a tile's rows, copied side by side into scratch memory before an integer product.
 *
 * The copy widens them for a dot unit and fills in the padding, so that every tile is one run of
 * terms with no edges. It is made once for all the columns. */
#ifndef TFCC_LOWER_PRODUCTS_LEFT_PACKING_H
#define TFCC_LOWER_PRODUCTS_LEFT_PACKING_H

#include "lower/products/tiling.h"

struct left_packing {
    enum dtype type;      /* DTYPE_NONE where the terms are read in place */
    int64_t row_elements; /* from one row of the copy to the next */
    bool joins_taps;      /* the last axis's taps are consecutive in the input */
    /* Each four bytes become a pair of their even terms and a pair of their odd ones. A tile of
     * INTERLEAVED_ROWS has them as TILE_HOLDS_WEIGHTS wants, and any other row after row. */
    bool makes_pairs;
};

enum { INTERLEAVED_ROWS = 3 };

/* Whether the terms are bytes that can be copied four at a time. */
bool can_pack_pairs(const struct tiling *tiling, struct left_packing left_packing);

/* `group` is the convolution's. */
void emit_left_packing(struct emitter *e, const struct tiling *tiling, const struct tile *tile,
                       const struct index *group, struct left_packing left_packing,
                       struct loop_value *memory);

/* For one row. */
double left_packing_cycles(const struct target *target, const struct tiling *tiling,
                           struct left_packing left_packing);

#endif
