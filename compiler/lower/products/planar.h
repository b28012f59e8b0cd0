/* A convolution with too few channels to fill a vector, whose input has each channel of a line as a
 * row of its own. The lanes hold neighbouring positions, and a tile has a row for each channel of
 * the result. */
#ifndef TFCC_LOWER_PRODUCTS_PLANAR_H
#define TFCC_LOWER_PRODUCTS_PLANAR_H

#include "lower/emit/emitter.h"

/* It writes nothing, and returns false, unless the anchor is such a convolution. */
bool generate_planar(struct emitter *e, const struct hlo_node *anchor);

#endif
