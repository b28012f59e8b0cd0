/* The math functions in float64, from the C library. */
#ifndef TFCC_TESTS_REFERENCES_H
#define TFCC_TESTS_REFERENCES_H

#include "hlo/op.h"

enum { BLOCK = 1024 };

/* Of a block of arguments. A result is meaningless where it should be NaN. */
void compute_references(enum hlo_op op, const float *x, const float *y, double *results);

#endif
