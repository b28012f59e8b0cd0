/* Bisection and inverse iteration. Both walk down the matrix with a lane for each eigenvalue. */
#include "compose/linalg/tridiagonal_spectrum.h"

#include "compose/elementwise.h"
#include "compose/formula.h"

static enum dtype bits_type(enum dtype type)
{
    return dtype_of(TYPES_UNSIGNED, dtype_bytes(type));
}

/* How many eigenvalues are less than each x: the negative pivots of t - x I, by Sylvester's law. */
static struct hlo_node *count_below(struct hlo_graph *graph, struct hlo_node *diagonal,
                                    struct hlo_node *squares_above, struct hlo_node *x)
{
    struct hlo_loop loop = loop_over(graph, hlo_dim(diagonal, 1),
                                     NODES(hlo_filled(graph, x->type, x->dims, 1),
                                           hlo_filled(graph, bits_type(x->type), x->dims, 0)));
    struct hlo_graph *body = loop.body;
    struct hlo_node *pivot = loop.values[0], *count = loop.values[1];
    struct hlo_node *d = matrix_row(body, diagonal, loop.counter);
    struct hlo_node *square = matrix_row(body, squares_above, loop.counter);
    pivot =
        FORMULA(body, "d - x - square / (pivot == 0 ? tiny(pivot) : pivot)", d, x, square, pivot);
    count = FORMULA(body, "count + as(count, pivot < 0)", count, pivot);
    return hlo_for_end(&loop, (struct hlo_node *[]){pivot, count})[1];
}

/* The float that is at that place among all floats, where the middle place is zero. */
static struct hlo_node *float_at(struct hlo_graph *graph, struct hlo_node *place,
                                 struct hlo_node *middle, enum dtype type)
{
    return hlo_bitcast(
        graph, FORMULA(graph, "place < middle ? !place : place ^ middle", place, middle), type);
}

/* Each round finds one bit of each value, so a small value is found as accurately as a large one.
 */
struct hlo_node *bisect_eigenvalues(struct hlo_graph *graph, struct tridiagonal t, int64_t count)
{
    enum dtype type = t.diagonal->type, whole = bits_type(type);
    int64_t size = hlo_dim(t.diagonal, 1), bits = 8 * (int64_t)dtype_bytes(type);
    struct hlo_node *above = hlo_pad_axis(graph, hlo_slice_axis(graph, t.beside, 1, 0, size - 1),
                                          hlo_scalar(graph, type, 0), 1, 1, 0);
    struct hlo_node *squares = hlo_mul(graph, above, above);
    struct hlo_node *middle = hlo_with_size(graph, HLO_SHL, hlo_integer(graph, whole, 1), bits - 1);
    struct hlo_loop loop = loop_over(
        graph, bits, NODES(hlo_filled(graph, whole, DIMS(hlo_dim(above, 0), 1, count), 0)));
    struct hlo_graph *body = loop.body;
    struct hlo_node *place = loop.values[0], *round = loop.counter;
    struct hlo_node *trial =
        FORMULA(body, "place | middle >> as(place, round)", place, middle, round);
    struct hlo_node *below =
        count_below(body, t.diagonal, squares, float_at(body, trial, middle, type));
    struct hlo_node *rank = hlo_with_size(body, HLO_ADD, column_numbers(body, place), size - count);
    place = FORMULA(body, "below <= as(below, rank) ? trial : place", below, rank, trial, place);
    struct hlo_node *values = float_at(graph, hlo_for_end(&loop, &place)[0], middle, type);
    /* Where subnormals count as zero, the search for a zero ends among them. */
    return FORMULA(graph, "abs(values) < tiny(values) ? 0 : values", values);
}

/* A hash of the position. It takes in the values too, so that it is not stored as a constant. */
struct hlo_node *starting_vectors(struct hlo_graph *graph, struct hlo_node *values, int64_t rows)
{
    struct hlo_node *i = hlo_iota(graph, DTYPE_U32, DIMS(rows, 1), 0);
    struct hlo_node *j = hlo_iota(graph, DTYPE_U32, DIMS(hlo_dim(values, 2)), 0);
    struct hlo_node *seed = hlo_bitcast(graph, hlo_convert(graph, values, DTYPE_F32), DTYPE_U32);
    struct hlo_node *x = FORMULA(graph, "(seed + j) * 2654435761 + j * 40503 + i", seed, i, j);
    for (int round = 0; round < 3; round++)
        x = FORMULA(graph, "(x ^ x >> 15) * 2246822519", x);
    return FORMULA(graph, "as(values, s32(x >> 8)) / 8388608 - 1", values, x);
}

/* The values that the elimination carries. The row that is being eliminated has two elements and a
 * right side. Each finished row is divided by its pivot, and keeps the same three. */
enum { FIRST, SECOND, SIDE, FINISHED };

/* Gaussian elimination with row swaps, on (t - shift I) x = b for each shift and column of b. */
static struct hlo_node **eliminate(struct hlo_graph *graph, struct tridiagonal t,
                                   struct hlo_node *shift, struct hlo_node *b)
{
    struct hlo_node *zeros = hlo_filled(graph, shift->type, b->dims, 0);
    struct hlo_node *d = matrix_row(graph, t.diagonal, NULL);
    struct hlo_node *e = hlo_broadcast_to(graph, matrix_row(graph, t.beside, NULL), shift->dims);
    struct hlo_loop loop = loop_over(
        graph, hlo_dim(b, 1),
        NODES(FORMULA(graph, "d - shift", d, shift), hlo_convert(graph, e, shift->type),
              hlo_convert(graph, matrix_row(graph, b, NULL), shift->type), zeros, zeros, zeros));
    struct hlo_graph *body = loop.body;
    struct hlo_node *k = loop.counter, *below = hlo_with(body, HLO_ADD, k, 1);
    struct hlo_node *p = loop.values[FIRST];
    d = matrix_row(body, t.diagonal, below);
    e = matrix_row(body, t.beside, k);
    struct hlo_node *swaps = FORMULA(body, "e * e > norm(p)", e, p);
    struct hlo_node *pivot = FORMULA(body, "swaps ? e : p", swaps, e, p);
    struct hlo_node *other = FORMULA(body, "swaps ? p : e", swaps, e, p);
    struct hlo_node *inverse =
        FORMULA(body, "conj(pivot) * (1 / (norm(pivot) + tiny(e)))", pivot, e);

    /* What follows the first element, in this row and in the one below. */
    struct hlo_node *held[] = {loop.values[SECOND], hlo_scalar(body, p->type, 0),
                               loop.values[SIDE]};
    struct hlo_node *fresh[] = {FORMULA(body, "d - shift", d, shift),
                                matrix_row(body, t.beside, below), matrix_row(body, b, below)};
    struct hlo_node *next[2 * FINISHED];
    for (int i = FIRST; i < FINISHED; i++) {
        struct hlo_node *x = held[i], *y = fresh[i];
        struct hlo_node *done = FORMULA(body, "(swaps ? y : x) * inverse", swaps, x, y, inverse);
        next[i] = FORMULA(body, "(swaps ? x : y) - other * done", swaps, x, y, other, done);
        next[FINISHED + i] = matrix_update(body, loop.values[FINISHED + i], done, k, NULL);
    }
    return hlo_for_end(&loop, next) + FINISHED;
}

/* The shifts lie a width w off the real axis, and the imaginary part of the solution is taken. That
 * scales an eigenvector at a distance g by w^2 / (g^2 + w^2). A real shift would favour one vector
 * of a cluster without bound, and give it for several values. */
struct hlo_node *filter_vectors(struct hlo_graph *graph, struct tridiagonal t,
                                struct hlo_node *values, struct hlo_node *width,
                                struct hlo_node *vectors)
{

    struct hlo_node *shift = hlo_binary(graph, HLO_COMPLEX, values, width);
    struct hlo_node **rows = eliminate(graph, t, shift, vectors);
    int64_t size = hlo_dim(vectors, 1);
    struct hlo_node *none = hlo_filled(graph, shift->type, shift->dims, 0);
    struct hlo_loop loop = loop_over(
        graph, size, NODES(matrix_zeros(graph, vectors, size, hlo_dim(vectors, 2)), none, none));
    struct hlo_graph *body = loop.body;
    struct hlo_node *k = counted_down(&loop, size);
    struct hlo_node *x = matrix_row(body, rows[SIDE], k);
    for (int i = FIRST; i <= SECOND; i++)
        x = hlo_sub(body, x, hlo_mul(body, matrix_row(body, rows[i], k), loop.values[1 + i]));
    struct hlo_node *next[] = {
        matrix_update(body, loop.values[0], FORMULA(body, "imag(x) * width", x, width), k, NULL), x,
        loop.values[1]};
    return hlo_for_end(&loop, next)[0];
}
