/* Cholesky's factorization, for stacks of matrices (see matrix.h). */
#ifndef TFCC_COMPOSE_LINALG_CHOLESKY_H
#define TFCC_COMPOSE_LINALG_CHOLESKY_H

#include "compose/linalg/matrix.h"

/* a = lower adjoint(lower), from a's lower triangle. */
struct cholesky {
    struct hlo_node *lower;
    struct hlo_node *valid; /* whether each matrix is positive definite */
};

struct cholesky factor_cholesky(struct hlo_graph *graph, struct hlo_node *a);

#endif
