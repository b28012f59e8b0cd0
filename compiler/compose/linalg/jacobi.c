/* The one-sided Jacobi method: pairs of rows are rotated until all rows are orthogonal. Each step
 * pairs the top half with the bottom half, as in a round-robin tournament, so it is vector work. */
#include "compose/linalg/jacobi.h"

#include "compose/approximate.h"
#include "compose/array/indexing.h"
#include "compose/elementwise.h"
#include "compose/formula.h"
#include "compose/linalg/householder.h"
#include "compose/linalg/matrix.h"
#include "hlo/control.h"

#include <math.h>

enum { MOST_SWEEPS = 40 }; /* convergence is quadratic, and seldom takes ten */

static struct hlo_node *row_sums(struct hlo_graph *graph, struct hlo_node *a)
{
    return hlo_reduce_keeping(graph, HLO_ADD, a, DIMS(2));
}

static struct hlo_node *row_norms(struct hlo_graph *graph, struct hlo_node *a)
{
    return row_sums(graph, tensor_squared_magnitude(graph, a));
}

/* Row 0 stays, and the others move one place round a ring. `count` - 1 steps bring them home. */
static struct hlo_node *next_pairing(struct hlo_graph *graph, int64_t count)
{
    struct hlo_node *i = hlo_iota(graph, DTYPE_S32, DIMS(count), 0);
    struct hlo_node *half = hlo_size(graph, DTYPE_S32, size_div(hlo_sizes(graph), count, 2));
    return FORMULA(graph,
                   "i == 0 | half == 1 ? i : i == 1 ? half : i < half ? i - 1 : "
                   "i == 2 * half - 1 ? half - 1 : i + 1",
                   i, half);
}

/* Makes each pair orthogonal in its first `width` columns. Sets whether any was far from that. */
static struct hlo_node *rotate_pairs(struct hlo_graph *graph, struct hlo_node *rows, int64_t width,
                                     struct hlo_node **unsettled)
{
    int64_t half = size_div(hlo_sizes(graph), hlo_dim(rows, 1), 2);
    struct hlo_node *p = hlo_slice_axis(graph, rows, 1, 0, half);
    struct hlo_node *q = hlo_slice_axis(graph, rows, 1, half, half);
    struct hlo_node *x = hlo_slice_axis(graph, p, 2, 0, width);
    struct hlo_node *y = hlo_slice_axis(graph, q, 2, 0, width);
    struct hlo_node *xx = row_norms(graph, x), *yy = row_norms(graph, y);
    struct hlo_node *xy = row_sums(graph, FORMULA(graph, "conj(x) * y", x, y));

    /* The cosine of the angle between the rows, in roundings. */
    struct hlo_node *overlap = FORMULA(
        graph,
        "min(xx, yy) * epsilon(xx) > tiny(xx) ? abs(xy) / (sqrt(xx) * sqrt(yy) * epsilon(xx)) : 0",
        xx, yy, xy);
    struct hlo_node *noise =
        size_is_symbolic(width)
            ? hlo_with(graph, HLO_ADD,
                       hlo_unary(graph, HLO_SQRT, hlo_size(graph, overlap->type, width)), 2)
            : hlo_scalar(graph, overlap->type, 2 + sqrt((double)width));
    *unsettled = any_true(graph, hlo_binary(graph, HLO_LT, noise, overlap));

    struct hlo_node *gap = FORMULA(graph, "(yy - xx) / (xx + yy)", xx, yy);
    struct hlo_node *cross = FORMULA(graph, "xy * (2 / (xx + yy))", xx, yy, xy);
    struct hlo_node *root = FORMULA(graph, "sqrt(gap * gap + norm(cross))", gap, cross);
    struct hlo_node *t =
        FORMULA(graph, "overlap > 1 ? cross / (gap < 0 ? gap - root : gap + root) : 0", overlap,
                cross, gap, root);
    struct hlo_node *c = FORMULA(graph, "1 / sqrt(1 + norm(t))", t);
    struct hlo_node *s = FORMULA(graph, "t * c", t, c);
    return hlo_concatenate(graph,
                           NODES(FORMULA(graph, "c * p - conj(s) * q", c, s, p, q),
                                 FORMULA(graph, "s * p + c * q", c, s, p, q)),
                           1);
}

/* Rotates the rows until their first `width` columns are orthogonal. Those are scaled, so that
 * their squares neither overflow nor vanish. */
static struct hlo_node *orthogonalize(struct hlo_graph *graph, struct hlo_node *rows, int64_t width)
{
    struct sizes *sizes = hlo_sizes(graph);
    int64_t count = hlo_dim(rows, 1), even = size_mul(sizes, size_ceil_div(sizes, count, 2), 2);
    if (size_bound(sizes, count) < 2)
        return rows;
    rows = hlo_pad_axis(graph, rows, hlo_scalar(graph, rows->type, 0), 1, 0,
                        size_mod(sizes, count, 2));
    rows = hlo_resize(graph, rows, dims_with(rows->dims, 1, even));
    struct hlo_loop sweeps =
        hlo_while_begin(graph, hlo_integer(graph, DTYPE_BOOL, true),
                        NODES(rows, hlo_integer(graph, DTYPE_S32, MOST_SWEEPS)));
    struct hlo_loop steps =
        loop_over(sweeps.body, size_max(sizes, size_sub(sizes, even, 1), 0),
                  NODES(sweeps.values[0], hlo_integer(graph, DTYPE_BOOL, false)));
    struct hlo_node *unsettled;
    rows = rotate_pairs(steps.body, steps.values[0], width, &unsettled);
    rows = tensor_take(steps.body, rows, next_pairing(graph, even), 1);
    unsettled = hlo_binary(steps.body, HLO_OR, steps.values[1], unsettled);
    struct hlo_node **swept = hlo_for_end(&steps, (struct hlo_node *[]){rows, unsettled});

    struct hlo_node *left = hlo_with(sweeps.body, HLO_SUB, sweeps.values[1], 1);
    unsettled = swept[1];
    rows = hlo_while_end(&sweeps, FORMULA(sweeps.body, "unsettled & left > 0", unsettled, left),
                         (struct hlo_node *[]){swept[0], left})[0];
    return hlo_slice_axis(graph, rows, 1, 0, count);
}

/* Rotating a's columns gives u diag(values), and an identity beside them collects v. A QR
 * factorization takes u from the first, and completes it where values are zero. */
static struct svd tall_svd(struct hlo_graph *graph, struct hlo_node *a, enum svd_vectors vectors)
{
    int64_t height = hlo_dim(a, 1), count = hlo_dim(a, 2);
    struct hlo_node *scale = matrix_scale(graph, a);
    struct hlo_node *columns = matrix_transpose(graph, tensor_div_real(graph, a, scale));
    struct hlo_node *rotation = matrix_identity(
        graph, a->type, dims_with(columns->dims, 2, vectors == SVD_NO_VECTORS ? 0 : count));
    struct hlo_node *both =
        orthogonalize(graph, hlo_concatenate(graph, NODES(columns, rotation), 2), height);
    struct hlo_node *squares = row_norms(graph, hlo_slice_axis(graph, both, 2, 0, height));
    struct hlo_node *values = FORMULA(graph, "sqrt(squares) * scale", squares, scale);
    struct hlo_node *order = hlo_sort(graph, matrix_as_list(graph, values), count, true);
    values = matrix_as_list(graph, matrix_take_rows(graph, values, order));
    both = matrix_transpose(graph, matrix_take_rows(graph, both, order));

    struct qr qr = factor_qr(graph, hlo_slice_axis(graph, both, 1, 0, height), vectors == SVD_FULL);
    struct hlo_node *q = qr.q, *finite = tensor_is_finite(graph, scale);
    struct hlo_node *diagonal =
        hlo_pad_axis(graph, matrix_diagonal(graph, qr.r), hlo_scalar(graph, a->type, 0), 2, 0,
                     size_sub(hlo_sizes(graph), hlo_dim(q, 2), count));
    struct hlo_node *u = FORMULA(graph, "real(diagonal) < 0 ? -q : q", diagonal, q);
    struct hlo_node *v = hlo_slice_axis(graph, both, 1, height, hlo_dim(rotation, 2));
    return (struct svd){values, nan_unless(graph, finite, u), nan_unless(graph, finite, v)};
}

/* Where a run may have fewer rows than columns, rows of zeros make the
 * matrix tall. They add only values of zero, which are cut off again. */
static struct svd svd_by_columns(struct hlo_graph *graph, struct hlo_node *a,
                                 enum svd_vectors vectors)
{
    struct sizes *sizes = hlo_sizes(graph);
    int64_t rows = hlo_dim(a, 1), columns = hlo_dim(a, 2), count = size_min(sizes, rows, columns);
    int64_t missing = size_sub(sizes, size_max(sizes, rows, columns), rows);
    struct svd svd = tall_svd(
        graph, hlo_pad_axis(graph, a, hlo_scalar(graph, a->type, 0), 1, 0, missing), vectors);
    bool is_full = vectors == SVD_FULL;
    return (struct svd){
        hlo_slice_axis(graph, svd.values, 1, 0, count),
        hlo_resize(graph, svd.u, DIMS(hlo_dim(a, 0), rows, is_full ? rows : count)),
        is_full ? svd.v : hlo_slice_axis(graph, svd.v, 2, 0, count),
    };
}

struct svd jacobi_svd(struct hlo_graph *graph, struct hlo_node *a, enum svd_vectors vectors)
{
    int64_t rows = hlo_dim(a, 1), columns = hlo_dim(a, 2);
    if (size_is_symbolic(rows) || (!size_is_symbolic(columns) && rows >= columns))
        return svd_by_columns(graph, a, vectors);
    struct svd adjoint = svd_by_columns(graph, matrix_adjoint(graph, a), vectors);
    return (struct svd){adjoint.values, adjoint.v, adjoint.u};
}

struct eigensystem sorted_eigensystem(struct hlo_graph *graph, struct hlo_node *keys,
                                      struct hlo_node *values, struct hlo_node *vectors)
{
    struct hlo_node *order = hlo_sort(graph, matrix_as_list(graph, keys), hlo_dim(keys, 1), false);
    return (struct eigensystem){matrix_as_list(graph, matrix_take_rows(graph, values, order)),
                                matrix_transpose(graph, matrix_take_rows(graph, vectors, order))};
}

/* From rows that nearly are a's left eigenvectors, by one Newton step (Ogita and Aishima, 2018).
 * Vectors whose values lie too close for that are only made orthogonal. */
static struct eigensystem refined(struct hlo_graph *graph, struct hlo_node *a,
                                  struct hlo_node *vectors)
{
    struct hlo_node *adjoint = matrix_adjoint(graph, vectors);
    struct hlo_node *rotated = hlo_dot(graph, hlo_dot(graph, vectors, a), adjoint);
    struct hlo_node *skew =
        hlo_sub(graph, matrix_identity(graph, a->type, a->dims), hlo_dot(graph, vectors, adjoint));
    struct hlo_node *across = tensor_real(graph, matrix_diagonal(graph, rotated));
    struct hlo_node *values = matrix_transpose(graph, across),
                    *gap = hlo_sub(graph, values, across);
    struct hlo_node *rest = FORMULA(graph, "rotated + skew * (0.5 * values + 0.5 * across)",
                                    rotated, skew, values, across);
    struct hlo_node *mirror = matrix_adjoint(graph, rest);
    rest = FORMULA(graph, "0.5 * rest + 0.5 * mirror", rest, mirror);
    struct hlo_node *change =
        FORMULA(graph, "0.5 * skew + (abs(rest) < sqrt(epsilon(gap)) * abs(gap) ? rest / gap : 0)",
                skew, rest, gap);
    return sorted_eigensystem(graph, values, hlo_convert(graph, values, a->type),
                              hlo_add(graph, vectors, hlo_dot(graph, change, vectors)));
}

/* Shifted until it is positive definite, a has multiples of its eigenvectors as its orthogonalized
 * columns. Refinement then undoes the shift's rounding. */
struct eigensystem jacobi_eigensystem(struct hlo_graph *graph, struct hlo_node *a)
{
    struct hlo_node *mirror = matrix_transpose(graph, a);
    struct hlo_node *i = row_numbers(graph, a), *j = column_numbers(graph, a);
    struct hlo_node *transposed =
        FORMULA(graph, "i < j ? mirror : i == j ? real(a) : conj(a)", i, j, a, mirror);
    struct hlo_node *scale = matrix_scale(graph, transposed);
    struct hlo_node *scaled = tensor_div_real(graph, transposed, scale);
    struct hlo_node *widest =
        matrix_reduce(graph, HLO_MAX, row_sums(graph, hlo_unary(graph, HLO_ABS, scaled)));
    struct hlo_node *squares = matrix_reduce(graph, HLO_ADD, row_norms(graph, scaled));
    struct hlo_node *shifted =
        FORMULA(graph, "i == j ? scaled + (min(widest, sqrt(squares)) + 0.5) : scaled", i, j,
                scaled, widest, squares);

    struct hlo_node *vectors = orthogonalize(graph, shifted, hlo_dim(a, 2));
    struct hlo_node *norms = row_norms(graph, vectors);
    return refined(graph, transposed, FORMULA(graph, "vectors / sqrt(norms)", vectors, norms));
}
