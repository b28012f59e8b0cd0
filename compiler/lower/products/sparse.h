/* Integer layers whose weights are mostly zero, on a core without vectors. Only the other weights
 * are stored, each after its distance from the last. */
#ifndef TFCC_LOWER_PRODUCTS_SPARSE_H
#define TFCC_LOWER_PRODUCTS_SPARSE_H

#include "lower/emit/emitter.h"

/* Returns false, having emitted nothing, where dense tiles would be better. */
bool generate_sparse(struct emitter *e, const struct hlo_node *anchor);

#endif
