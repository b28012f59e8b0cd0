/* Householder's reflectors and the QR factorization, for stacks of matrices (see matrix.h). */
#ifndef TFCC_COMPOSE_LINALG_HOUSEHOLDER_H
#define TFCC_COMPOSE_LINALG_HOUSEHOLDER_H

#include "compose/linalg/matrix.h"

/* The unitary matrix I - weight v adjoint(v). */
struct reflector {
    struct hlo_node *v, *weight;
    struct hlo_node *image; /* the one real element that it leaves of the vector it was made for */
};

/* The reflector that clears a column below row k, and makes that row real. */
struct reflector reflector_for(struct hlo_graph *graph, struct hlo_node *column,
                               struct hlo_node *k);
struct hlo_node *reflect(struct hlo_graph *graph, struct reflector reflector, struct hlo_node *a);

/* The mirrored form, for a row: row (I - weight adjoint(v) v) is zero before position `length` - 1.
 * Only the first `length` elements are read, and v is zero after them. */
struct reflector reflector_for_row(struct hlo_graph *graph, struct hlo_node *row,
                                   struct hlo_node *length);

/* The reflectors that clear each column of a in turn. Each row of the last two holds one. */
struct householder {
    struct hlo_node *r; /* what they leave, with rounding errors below its diagonal */
    struct hlo_node *vectors, *weights;
};

struct householder factor_householder(struct hlo_graph *graph, struct hlo_node *a);

/* The product of the reflectors' adjoints, times the first columns of the identity. */
struct hlo_node *multiply_reflectors(struct hlo_graph *graph, struct hlo_node *vectors,
                                     struct hlo_node *weights, int64_t columns);

/* `rows` times the adjoint of the product of the reflectors I - weight adjoint(v) v, for fixed
 * sizes. Row k of `vectors` is zero before position k. */
struct hlo_node *reflect_rows_back(struct hlo_graph *graph, struct hlo_node *vectors,
                                   struct hlo_node *weights, struct hlo_node *rows);

/* a = q r. q is square if `full`, and otherwise has no more columns than a. */
struct qr {
    struct hlo_node *q, *r;
};

struct qr factor_qr(struct hlo_graph *graph, struct hlo_node *a, bool full);

#endif
