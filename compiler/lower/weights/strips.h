/* A layout of weights that the tiles of any CPU can read, so that a list of CPUs keeps one copy.
 *
 * It is a packing whose panels, the strips, take about a cache line for each step. A wide tile
 * reads several strips side by side, and a narrow one reads a part of a strip. */
#ifndef TFCC_LOWER_WEIGHTS_STRIPS_H
#define TFCC_LOWER_WEIGHTS_STRIPS_H

#include "lower/weights/packing.h"

/* With the same order of terms as `tiles`, for weights of that type. */
struct packing strips_for(struct packing tiles, enum dtype type);

enum strip_fit {
    STRIPS_UNREADABLE,
    STRIPS_REGROUPED, /* a step has another number of terms, so each load needs a shuffle */
    STRIPS_DIRECT,
};

enum strip_fit strips_fit(const struct packing *strips, const struct packing *tiles);

#endif
