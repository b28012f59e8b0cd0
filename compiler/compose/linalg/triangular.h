/* Solving triangular systems, for stacks of matrices (see matrix.h). */
#ifndef TFCC_COMPOSE_LINALG_TRIANGULAR_H
#define TFCC_COMPOSE_LINALG_TRIANGULAR_H

#include "compose/linalg/matrix.h"

/* The x for which a x = b. Only one triangle of a is read. */
struct hlo_node *solve_lower(struct hlo_graph *graph, struct hlo_node *a, struct hlo_node *b);
struct hlo_node *solve_upper(struct hlo_graph *graph, struct hlo_node *a, struct hlo_node *b);

/* As solve_lower, for a fixed size, and only for b's first `columns`; NULL means all. */
struct hlo_node *solve_lower_trimmed(struct hlo_graph *graph, struct hlo_node *a,
                                     struct hlo_node *b, struct hlo_node *columns);

#endif
