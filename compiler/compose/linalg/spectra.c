/* A small matrix goes to Jacobi's method. A larger one is condensed to two diagonals, and bisection
 * finds its values. Its vectors are filtered from noise and made orthogonal, in rounds, until they
 * fit the values. One round is usual, and clusters of values take two. */
#include "compose/linalg/spectra.h"

#include "compose/approximate.h"
#include "compose/elementwise.h"
#include "compose/formula.h"
#include "compose/linalg/condense.h"
#include "compose/linalg/householder.h"
#include "compose/linalg/tridiagonal_spectrum.h"

#include <math.h>

enum {
    LEAST_CONDENSED_SIZE = 16,
    TALL_RATIO = 2, /* from this many rows for each column, a QR factorization first saves work */
    MOST_ROUNDS = 6,
    MOST_ROUNDINGS_PER_ROW =
        16, /* in the end; the worst chains of close values have left about one */
};

/* The power of two at or below the largest magnitude, by which a can be divided exactly. It is
 * infinite unless all of a is finite. */
static struct hlo_node *exact_scale(struct hlo_graph *graph, struct hlo_node *a)
{
    struct hlo_node *largest = matrix_scale(graph, a);
    enum dtype type = largest->type, whole = dtype_of(TYPES_UNSIGNED, dtype_bytes(type));
    largest = FORMULA(graph, "max(largest, tiny(largest))", largest);
    struct hlo_node *exponent = hlo_bitcast(graph, hlo_scalar(graph, type, INFINITY), whole);
    return hlo_bitcast(
        graph, hlo_binary(graph, HLO_AND, hlo_bitcast(graph, largest, whole), exponent), type);
}

/* The rows (axis 1) or the columns, from the longest to the shortest. Reflectors that meet them in
 * this order keep the small values of a graded matrix. */
static struct hlo_node *longest_first(struct hlo_graph *graph, struct hlo_node *a, int axis)
{
    struct hlo_node *squares =
        hlo_reduce(graph, HLO_ADD, tensor_squared_magnitude(graph, a), DIMS(3 - axis));
    return hlo_sort(graph, squares, hlo_dim(a, axis), true);
}

/* Undoes matrix_take_rows. */
static struct hlo_node *unsorted_rows(struct hlo_graph *graph, struct hlo_node *a,
                                      struct hlo_node *order)
{
    return matrix_take_rows(graph, a, hlo_sort(graph, order, hlo_dim(order, 1), false));
}

/* The matrix's own vectors, as columns, from those of its condensed form. */
static struct hlo_node *original_vectors(struct hlo_graph *graph, struct condensed form,
                                         struct hlo_node *vectors)
{
    struct hlo_node *rows =
        hlo_convert(graph, matrix_transpose(graph, vectors), form.vectors->type);
    return matrix_adjoint(graph, reflect_rows_back(graph, form.vectors, form.weights, rows));
}

/* A loop that improves vectors carries these values, and then its own. */
enum { ROUNDS, ROUGHNESS, OWN_VALUES };

/* Narrow and wide rounds alternate. A narrow filter parts a long chain of close values. A wide one
 * is even across a cluster, so that making its vectors orthogonal does not magnify their errors. */
static struct hlo_node *filter_width(const struct hlo_loop *loop, struct hlo_node *norm)
{
    struct hlo_node *round = loop->values[ROUNDS];
    return FORMULA(loop->body, "(round % 2 == 0 ? 0.5 * norm : 3 * norm) * epsilon(norm)", round,
                   norm);
}

/* Ends such a loop. It goes on while some column of `errors` is
 * longer than rounding explains, for a matrix of that norm. */
static struct hlo_node **until_settled(struct hlo_loop *loop, struct hlo_node *errors,
                                       struct hlo_node *norm, struct hlo_node **next)
{
    struct hlo_graph *body = loop->body;
    double size = (double)hlo_dim(errors, 1);
    struct hlo_node *squares =
        hlo_reduce_keeping(body, HLO_ADD, tensor_squared_magnitude(body, errors), DIMS(1));
    struct hlo_node *roundings =
        FORMULA(body, "sqrt(squares) / (norm * epsilon(norm))", squares, norm);
    next[ROUNDS] = hlo_with(body, HLO_ADD, loop->values[ROUNDS], 1);
    next[ROUGHNESS] = matrix_reduce(body, HLO_MAX, roundings);
    struct hlo_node *may_go_on = hlo_with(body, HLO_LT, next[ROUNDS], MOST_ROUNDS);
    struct hlo_node *is_rough =
        any_true(body, hlo_from(body, HLO_LT, 8 + sqrt(size) / 2, next[ROUGHNESS]));
    struct hlo_graph *graph = body->outer;
    struct hlo_node **last =
        hlo_while_end(loop, hlo_binary(body, HLO_AND, may_go_on, is_rough), next);
    hlo_check(graph, hlo_with(graph, HLO_LE, last[ROUGHNESS], MOST_ROUNDINGS_PER_ROW * size),
              HLO_FAILURE_INVALID_ARGUMENT);
    return last;
}

/* The columns in the order of the values that they really belong to. In a long chain of close
 * values, a vector may be left over for a column far from its own, whose filter cannot mend it. */
static struct hlo_node *sorted_columns(struct hlo_graph *graph, struct hlo_node *x,
                                       struct hlo_node *values, bool descending)
{
    return matrix_take_columns(
        graph, x, hlo_sort(graph, matrix_as_list(graph, values), hlo_dim(x, 2), descending));
}

/* Noise would do for a diagonal matrix too, but a repeated value would then get a random basis
 * where unit vectors are expected. */
static struct hlo_node *first_guess(struct hlo_graph *graph, struct tridiagonal t,
                                    struct hlo_node *values, bool descending)
{
    struct hlo_node *is_diagonal =
        matrix_reduce(graph, HLO_AND, hlo_with(graph, HLO_EQ, t.beside, 0));
    struct hlo_node *noise = starting_vectors(graph, values, hlo_dim(values, 2));
    struct hlo_node *units = sorted_columns(graph, matrix_identity(graph, noise->type, noise->dims),
                                            t.diagonal, descending);
    return hlo_select(graph, is_diagonal, units, noise);
}

/* t x */
static struct hlo_node *tridiagonal_product(struct hlo_graph *graph, struct tridiagonal t,
                                            struct hlo_node *x)
{
    int64_t most = hlo_dim(x, 1) - 1;
    struct hlo_node *zero = hlo_scalar(graph, x->type, 0), *d = t.diagonal, *e = t.beside;
    struct hlo_node *above =
        hlo_pad_axis(graph, hlo_slice_axis(graph, hlo_mul(graph, e, x), 1, 0, most), zero, 1, 1, 0);
    struct hlo_node *below =
        hlo_pad_axis(graph, hlo_slice_axis(graph, x, 1, 1, most), zero, 1, 0, 1);
    return FORMULA(graph, "above + d * x + e * below", above, d, x, e, below);
}

static struct hlo_node *tridiagonal_eigenvectors(struct hlo_graph *graph, struct tridiagonal t,
                                                 struct hlo_node *values)
{
    struct hlo_node *norm = matrix_scale(graph, values);
    enum { VECTORS = OWN_VALUES, FOUND };
    struct hlo_loop loop = hlo_while_begin(graph, hlo_integer(graph, DTYPE_BOOL, true),
                                           NODES(hlo_integer(graph, DTYPE_S32, 0), norm,
                                                 first_guess(graph, t, values, false), values));
    struct hlo_graph *body = loop.body;
    struct hlo_node *x = sorted_columns(body, loop.values[VECTORS], loop.values[FOUND], false);
    x = factor_qr(body, filter_vectors(body, t, values, filter_width(&loop, norm), x), false).q;
    struct hlo_node *errors =
        hlo_sub(body, tridiagonal_product(body, t, x), hlo_mul(body, x, values));
    struct hlo_node *found =
        hlo_add(body, values, hlo_reduce_keeping(body, HLO_ADD, hlo_mul(body, x, errors), DIMS(1)));
    return until_settled(&loop, errors, norm, (struct hlo_node *[]){[VECTORS] = x, found})[VECTORS];
}

/* A matrix that is not finite is replaced by zeros, so that it cannot fail to converge. */
static struct hlo_node *scaled_down(struct hlo_graph *graph, struct hlo_node *a,
                                    struct hlo_node *scale)
{
    return FORMULA(graph, "scale < inf ? a / scale : 0", a, scale);
}

struct eigensystem hermitian_eigensystem(struct hlo_graph *graph, struct hlo_node *a,
                                         bool wants_vectors)
{
    if (!is_large(graph, hlo_dim(a, 1), LEAST_CONDENSED_SIZE))
        return jacobi_eigensystem(graph, a);
    struct hlo_node *mirror = matrix_adjoint(graph, a);
    struct hlo_node *i = row_numbers(graph, a), *j = column_numbers(graph, a);
    a = FORMULA(graph, "i < j ? mirror : i == j ? real(a) : a", i, j, a, mirror);
    struct hlo_node *scale = exact_scale(graph, a), *finite = tensor_is_finite(graph, scale);
    a = scaled_down(graph, a, scale);
    struct hlo_node *order = longest_first(graph, a, 2);
    struct condensed form = tridiagonal_form(
        graph, matrix_take_columns(graph, matrix_take_rows(graph, a, order), order));
    struct tridiagonal t = {form.diagonal, form.beside};
    struct hlo_node *values = bisect_eigenvalues(graph, t, hlo_dim(a, 1));
    struct hlo_node *vectors = a;
    if (wants_vectors) {
        vectors = original_vectors(graph, form, tridiagonal_eigenvectors(graph, t, values));
        vectors = unsorted_rows(graph, vectors, order);
    }
    values = nan_unless(graph, finite, hlo_mul(graph, values, scale));
    return (struct eigensystem){hlo_convert(graph, matrix_as_list(graph, values), a->type),
                                nan_unless(graph, finite, vectors)};
}

/* The rows of two matrices in turn. */
static struct hlo_node *interleave(struct hlo_graph *graph, struct hlo_node *even,
                                   struct hlo_node *odd)
{
    return hlo_reshape(graph, hlo_concatenate(graph, NODES(even, odd), 2),
                       dims_with(even->dims, 1, 2 * hlo_dim(even, 1)));
}

/* Golub and Kahan's matrix. Its eigenvalues are the singular values and their negatives, and each
 * eigenvector has the elements of the right and the left singular vector in turn. */
static struct tridiagonal golub_kahan(struct hlo_graph *graph, struct condensed form)
{
    struct hlo_node *beside = interleave(graph, form.diagonal, form.beside);
    return (struct tridiagonal){matrix_zeros(graph, beside, hlo_dim(beside, 1), 1), beside};
}

static struct hlo_node *filter_right_vectors(struct hlo_graph *graph, struct tridiagonal t,
                                             struct hlo_node *values, struct hlo_node *width,
                                             struct hlo_node *v)
{
    int64_t count = hlo_dim(v, 1);
    struct hlo_node *both = filter_vectors(
        graph, t, values, width, interleave(graph, v, matrix_zeros(graph, v, count, count)));
    return hlo_slice(graph, both, DIMS(0, 0, 0), v->dims, DIMS(1, 2, 1));
}

/* With the right v, a v is u diag(values). Its QR factorization gives u, complete even where values
 * are zero, and a triangle that shows how good v is. */
static struct svd singular_vectors(struct hlo_graph *graph, struct hlo_node *a,
                                   struct condensed form, struct hlo_node *values, bool is_full)
{
    int64_t rows = hlo_dim(a, 1), count = hlo_dim(a, 2);
    struct tridiagonal t = golub_kahan(graph, form);
    struct tridiagonal sizes = {hlo_unary(graph, HLO_ABS, form.diagonal), form.beside};
    struct hlo_node *norm = matrix_scale(graph, values);
    enum { CONDENSED_V = OWN_VALUES, V, VECTORS, WEIGHTS, DIAGONAL };
    struct hlo_loop loop = hlo_while_begin(
        graph, hlo_integer(graph, DTYPE_BOOL, true),
        NODES(hlo_integer(graph, DTYPE_S32, 0), norm, first_guess(graph, sizes, values, true),
              matrix_zeros(graph, a, count, count), matrix_zeros(graph, a, count, rows),
              matrix_zeros(graph, a, count, 1), hlo_convert(graph, values, a->type)));
    struct hlo_graph *body = loop.body;
    struct hlo_node *x = sorted_columns(body, loop.values[CONDENSED_V],
                                        hlo_unary(body, HLO_ABS, loop.values[DIAGONAL]), true);
    x = factor_qr(body, filter_right_vectors(body, t, values, filter_width(&loop, norm), x), false)
            .q;
    struct hlo_node *v = original_vectors(body, form, x);
    struct householder left = factor_householder(body, hlo_dot(body, a, v));
    struct hlo_node *r = hlo_slice_axis(body, left.r, 1, 0, count);
    struct hlo_node *i = row_numbers(body, r), *j = column_numbers(body, r);
    struct hlo_node *errors =
        FORMULA(body, "i < j ? abs(r) : i == j ? abs(r) - values : 0", i, j, r, values);
    struct hlo_node *next[] = {
        [CONDENSED_V] = x, v, left.vectors, left.weights, matrix_diagonal(body, r)};
    struct hlo_node **last = until_settled(&loop, errors, norm, next);

    struct hlo_node *u =
        multiply_reflectors(graph, last[VECTORS], last[WEIGHTS], is_full ? rows : count);
    struct hlo_node *diagonal = last[DIAGONAL];
    v = last[V];
    return (struct svd){values, u, FORMULA(graph, "real(diagonal) < 0 ? -v : v", diagonal, v)};
}

/* Here and in the next function, a is scaled, and the values are a row. */
static struct svd condensed_svd(struct hlo_graph *graph, struct hlo_node *a,
                                enum svd_vectors vectors)
{
    struct condensed form = bidiagonal_form(graph, a);
    struct hlo_node *values =
        mirror_columns(graph, bisect_eigenvalues(graph, golub_kahan(graph, form), hlo_dim(a, 2)));
    if (vectors == SVD_NO_VECTORS)
        return (struct svd){values, a, a};
    return singular_vectors(graph, a, form, values, vectors == SVD_FULL);
}

/* If a = q r, it has r's values and right vectors. */
static struct svd svd_through_qr(struct hlo_graph *graph, struct hlo_node *a,
                                 enum svd_vectors vectors)
{
    int64_t count = hlo_dim(a, 2);
    struct qr qr = factor_qr(graph, a, vectors == SVD_FULL);
    struct svd svd = condensed_svd(graph, hlo_slice_axis(graph, qr.r, 1, 0, count), vectors);
    struct hlo_node *spanning = hlo_dot(graph, hlo_slice_axis(graph, qr.q, 2, 0, count), svd.u);
    struct hlo_node *others = hlo_slice_axis(graph, qr.q, 2, count, hlo_dim(qr.q, 2) - count);
    svd.u = hlo_concatenate(graph, NODES(spanning, others), 2);
    return svd;
}

static struct svd tall_svd(struct hlo_graph *graph, struct hlo_node *a, enum svd_vectors vectors)
{
    struct hlo_node *scale = exact_scale(graph, a), *finite = tensor_is_finite(graph, scale);
    a = scaled_down(graph, a, scale);
    struct hlo_node *rows = longest_first(graph, a, 1), *columns = longest_first(graph, a, 2);
    a = matrix_take_columns(graph, matrix_take_rows(graph, a, rows), columns);
    bool is_very_tall = hlo_dim(a, 1) >= TALL_RATIO * hlo_dim(a, 2);
    struct svd svd = (is_very_tall ? svd_through_qr : condensed_svd)(graph, a, vectors);
    return (struct svd){
        matrix_as_list(graph, nan_unless(graph, finite, hlo_mul(graph, svd.values, scale))),
        nan_unless(graph, finite, unsorted_rows(graph, svd.u, rows)),
        nan_unless(graph, finite, unsorted_rows(graph, svd.v, columns)),
    };
}

struct svd factor_svd(struct hlo_graph *graph, struct hlo_node *a, enum svd_vectors vectors)
{
    int64_t rows = hlo_dim(a, 1), columns = hlo_dim(a, 2);
    if (!is_large(graph, rows, LEAST_CONDENSED_SIZE) ||
        !is_large(graph, columns, LEAST_CONDENSED_SIZE))
        return jacobi_svd(graph, a, vectors);
    if (rows >= columns)
        return tall_svd(graph, a, vectors);
    struct svd adjoint = tall_svd(graph, matrix_adjoint(graph, a), vectors);
    return (struct svd){adjoint.values, adjoint.v, adjoint.u};
}
