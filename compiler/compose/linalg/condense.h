/* Unitary changes of basis that leave only two diagonals of a matrix, which are real. They take
 * stacks (see matrix.h) of a fixed size, whose elements are scaled to about 1. */
#ifndef TFCC_COMPOSE_LINALG_CONDENSE_H
#define TFCC_COMPOSE_LINALG_CONDENSE_H

#include "compose/linalg/matrix.h"

/* Each member has a row for each of the matrix's columns. */
struct condensed {
    struct hlo_node *diagonal;
    struct hlo_node *beside; /* the elements right of the diagonal, and then a zero */
    /* reflect_rows_back with these takes the adjoints of the form's eigenvectors, or of its right
     * singular vectors, to those of the matrix's. */
    struct hlo_node *vectors, *weights;
};

/* For a Hermitian matrix, both of whose triangles are given. */
struct condensed tridiagonal_form(struct hlo_graph *graph, struct hlo_node *a);

/* For a matrix with no more columns than rows. */
struct condensed bidiagonal_form(struct hlo_graph *graph, struct hlo_node *a);

#endif
