/* The LU factorization, for stacks of matrices (see matrix.h). */
#ifndef TFCC_COMPOSE_LINALG_LU_H
#define TFCC_COMPOSE_LINALG_LU_H

#include "compose/linalg/matrix.h"

/* The rows of a, in `order`, are L U. */
struct lu {
    struct hlo_node *packed; /* U, and below it L without its diagonal of ones */
    struct hlo_node *order;  /* s32 [batch, rows] */
    struct hlo_node *odd;    /* whether each order is an odd permutation */
};

struct lu factor_lu(struct hlo_graph *graph, struct hlo_node *a);

/* Stops the run if a matrix has a zero on its diagonal. */
void check_pivots(struct hlo_graph *graph, struct hlo_node *triangular);

#endif
