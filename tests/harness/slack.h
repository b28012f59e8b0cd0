/* Running error analysis: how far from the evaluator's value a correct compilation may be.
 *
 * Each op passes its operands' slack on, and adds that of its own rounding. A sum's is relative to
 * the sizes of its terms, so it holds in any order. Where an answer is open, as that of comparing
 * two values within each other's slack, the slack is infinite. The sign of a zero is always open.
 *
 * Sums and products of multiples of a power of two, the grid, do not round while they are small. So
 * an element whose slack is below its grid must be exact. */
#ifndef TFCC_TESTS_SLACK_H
#define TFCC_TESTS_SLACK_H

#include "hlo/graph.h"

struct bounded {
    const struct literal *value;
    double *slack; /* of each element, as if every step had rounded */
    double grid;   /* 0 if there is none */
};

struct bounded bounded_exactly(const struct literal *value);

/* Of any op but a parameter and those of control. */
struct bounded bounded_result(const struct hlo_node *node, const struct bounded *operands);

static inline double slack_at(struct bounded x, int64_t at)
{
    return x.slack[at] < x.grid ? 0 : x.slack[at];
}

/* For the files behind this one. */
struct precision {
    double relative, absolute; /* bounds on one rounding's error */
    double huge;               /* beyond it, another order of the arithmetic may overflow */
};

struct precision precision_of(enum dtype type);

/* 0 for a NaN, which stays one whatever its slack. */
double magnitude_at(const struct literal *x, int64_t at);

/* Sets the slack and the grid of a result that has its value. */
void bound_elementwise(const struct hlo_node *node, const struct bounded *operands,
                       struct bounded *result);

#endif
