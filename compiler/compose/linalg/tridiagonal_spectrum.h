/* Eigenvalues and eigenvectors of stacks (see matrix.h) of real symmetric tridiagonal matrices, of
 * a fixed size, whose elements are scaled to about 1. */
#ifndef TFCC_COMPOSE_LINALG_TRIDIAGONAL_SPECTRUM_H
#define TFCC_COMPOSE_LINALG_TRIDIAGONAL_SPECTRUM_H

#include "compose/linalg/matrix.h"

/* Both are columns. The last element of `beside` is zero. */
struct tridiagonal {
    struct hlo_node *diagonal, *beside;
};

/* The `count` greatest eigenvalues, as a row that ascends. */
struct hlo_node *bisect_eigenvalues(struct hlo_graph *graph, struct tridiagonal t, int64_t count);

/* Columns of noise, one for each of a row of values, from which to filter their eigenvectors. */
struct hlo_node *starting_vectors(struct hlo_graph *graph, struct hlo_node *values, int64_t rows);

/* Damps, in each column of `vectors`, the eigenvectors whose values are further than `width` from
 * that column's value. Those that are nearer all keep their size. */
struct hlo_node *filter_vectors(struct hlo_graph *graph, struct tridiagonal t,
                                struct hlo_node *values, struct hlo_node *width,
                                struct hlo_node *vectors);

#endif
