/* Singular values, and the eigenvalues of Hermitian matrices, of stacks (see matrix.h). Each vector
 * is defined only up to its sign or phase. The run stops if the vectors do not converge. */
#ifndef TFCC_COMPOSE_LINALG_SPECTRA_H
#define TFCC_COMPOSE_LINALG_SPECTRA_H

#include "compose/linalg/jacobi.h"

struct svd factor_svd(struct hlo_graph *graph, struct hlo_node *a, enum svd_vectors vectors);

/* From a's lower triangle. The values ascend. Unless it `wants_vectors`, they mean nothing. */
struct eigensystem hermitian_eigensystem(struct hlo_graph *graph, struct hlo_node *a,
                                         bool wants_vectors);

#endif
