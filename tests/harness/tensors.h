/* Tensors for tests: random ones, what the evaluator makes of them, and comparisons. */
#ifndef TFCC_TESTS_TENSORS_H
#define TFCC_TESTS_TENSORS_H

#include "harness/harness.h"
#include "hlo/graph.h"

/* From text, as "f32[2] {1, 2}". */
const struct literal *literal_of(const char *text);

struct dims random_dims(struct random *random, int rank, int64_t least, int64_t most);

/* Every element, and each part of a complex one, lies between the bounds. */
struct literal *random_literal_in(struct random *random, enum dtype type, struct dims dims,
                                  double least, double most);

/* Floats lie between -1 and 1. Integers have one digit, and either sign if they can. */
struct literal *random_literal(struct random *random, enum dtype type, struct dims dims);

enum value_kind {
    VALUES_DYADIC,   /* as below, but floats are quarters up to 2, so that sums are exact */
    VALUES_ORDINARY, /* as random_literal */
    VALUES_WILD,     /* with any bits, the ends of the range, infinities and NaN among them */
    VALUE_KIND_COUNT
};

struct literal *random_values(struct random *random, enum value_kind kind, enum dtype type,
                              struct dims dims);

/* A random_literal for each parameter. */
const struct literal **random_arguments(struct random *random, const struct hlo_graph *graph);

/* The evaluator's results. The test fails if a check does. */
const struct literal **evaluated(const struct hlo_graph *graph,
                                 const struct literal *const *arguments);

/* The shapes must be the same. A float matches within tolerance * (1 + |want|), and NaN matches
 * NaN; other types match exactly. A failure's message starts with `what`. */
void assert_close(const struct literal *got, const struct literal *want, double tolerance,
                  const char *what);

/* How many nodes of the graph, and of the graphs inside it, are that op. */
int count_nested_ops(const struct hlo_graph *graph, enum hlo_op op);

#endif
