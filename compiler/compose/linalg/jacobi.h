/* Singular values, and the eigenvalues of Hermitian matrices, of stacks (see matrix.h), by
 * Jacobi's method. It suits small matrices, microcontrollers, and sizes that are decided at run
 * time. */
#ifndef TFCC_COMPOSE_LINALG_JACOBI_H
#define TFCC_COMPOSE_LINALG_JACOBI_H

#include "hlo/builder.h"

/* a = u diag(values) adjoint(v) */
struct svd {
    struct hlo_node *values; /* real, [batch, count], descending */
    struct hlo_node *u, *v;
};

/* Full vectors make u and v square. With none, u and v mean nothing. */
enum svd_vectors { SVD_NO_VECTORS, SVD_THIN, SVD_FULL };

struct svd jacobi_svd(struct hlo_graph *graph, struct hlo_node *a, enum svd_vectors vectors);

/* a vectors = vectors diag(values) */
struct eigensystem {
    struct hlo_node *values; /* [batch, count] */
    struct hlo_node *vectors;
};

/* Puts the values, a column, and the rows of `vectors` in the ascending order of `keys`. */
struct eigensystem sorted_eigensystem(struct hlo_graph *graph, struct hlo_node *keys,
                                      struct hlo_node *values, struct hlo_node *vectors);

/* From a's lower triangle. The values ascend. */
struct eigensystem jacobi_eigensystem(struct hlo_graph *graph, struct hlo_node *a);

#endif
