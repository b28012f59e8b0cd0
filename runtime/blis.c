/* The bridge to BLIS, for models compiled with --blis. It has an archive of its own. */
#include "tfcc_rt.h"

#include <blis.h>

/* BLIS only reads the factors, though its older prototypes do not say so. */
#define DEFINE_PRODUCT(name, type, gemm)                                                          \
    void name(ptrdiff_t rows, ptrdiff_t columns, ptrdiff_t terms, const type *a, ptrdiff_t a_row, \
              ptrdiff_t a_column, const type *b, ptrdiff_t b_row, ptrdiff_t b_column, type *c)    \
    {                                                                                             \
        type one = 1, zero = 0;                                                                   \
        gemm(BLIS_NO_TRANSPOSE, BLIS_NO_TRANSPOSE, rows, columns, terms, &one, (type *)a, a_row,  \
             a_column, (type *)b, b_row, b_column, &zero, c, columns, 1);                         \
    }

DEFINE_PRODUCT(tfcc_blis_f32, float, bli_sgemm)
DEFINE_PRODUCT(tfcc_blis_f64, double, bli_dgemm)
