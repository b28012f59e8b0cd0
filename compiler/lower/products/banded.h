/* A product with a constant matrix whose nonzero elements lie in a narrow band, as a mel filter
 * bank's do. Only the band is stored and multiplied. The results are those of the whole product,
 * even where a zero outside the band meets an infinity or a NaN. */
#ifndef TFCC_LOWER_PRODUCTS_BANDED_H
#define TFCC_LOWER_PRODUCTS_BANDED_H

#include "lower/emit/emitter.h"

/* It writes nothing, and returns false, unless the anchor is such a product. */
bool generate_banded(struct emitter *e, const struct hlo_node *anchor);

#endif
