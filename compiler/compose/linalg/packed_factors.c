#include "compose/linalg/packed_factors.h"

#include "compose/elementwise.h"
#include "compose/formula.h"
#include "compose/linalg/householder.h"
#include "compose/linalg/lu.h"
#include "compose/linalg/matrix.h"
#include "compose/linalg/triangular.h"
#include "hlo/control.h"

struct hlo_node *solve_triangular(struct hlo_graph *graph, struct hlo_node *a, struct hlo_node *b,
                                  struct triangular_system system)
{
    struct hlo_node *i = row_numbers(graph, a), *j = column_numbers(graph, a);
    if (system.has_unit_diagonal)
        a = FORMULA(graph, "i == j ? 1 : a", i, j, a);
    if (system.is_conjugated)
        a = tensor_conjugate(graph, a);
    /* x a = b is the transpose of a system on the left. */
    bool flips = system.is_transposed == system.is_on_left;
    a = flips ? matrix_transpose(graph, a) : a;
    b = system.is_on_left ? b : matrix_transpose(graph, b);
    struct hlo_node *x = (system.is_lower != flips ? solve_lower : solve_upper)(graph, a, b);
    return system.is_on_left ? x : matrix_transpose(graph, x);
}

/* Replays the steps: each brings the row that `order` has next from wherever it then is. */
static struct hlo_node *swaps_for_order(struct hlo_graph *graph, struct hlo_node *order,
                                        int64_t steps)
{
    order = hlo_reshape(graph, order, dims_concat(order->dims, DIMS(1)));
    struct hlo_node *rows = hlo_iota(graph, DTYPE_S32, order->dims, 1);
    struct hlo_loop loop = loop_over(graph, steps, NODES(rows, rows));
    struct hlo_graph *body = loop.body;
    struct hlo_node *k = loop.counter, *i = row_numbers(body, order), *held = loop.values[0];
    struct hlo_node *wanted = matrix_row(body, order, k), *displaced = matrix_row(body, held, k);
    struct hlo_node *place =
        matrix_reduce(body, HLO_MAX, FORMULA(body, "held == wanted ? i : 0", held, wanted, i));
    struct hlo_node *next[] = {
        FORMULA(body, "i == k ? wanted : i == place ? displaced : held", i, k, wanted, place,
                displaced, held),
        matrix_update(body, loop.values[1], place, k, NULL),
    };
    struct hlo_node *swaps = hlo_slice_axis(graph, hlo_for_end(&loop, next)[1], 1, 0, steps);
    return hlo_reshape(graph, swaps, dims_remove(swaps->dims, 2));
}

/* Zeros make the matrix square. They are never chosen as a pivot before a row of its own. */
struct swapped_lu factor_lu_with_swaps(struct hlo_graph *graph, struct hlo_node *a)
{
    struct sizes *sizes = hlo_sizes(graph);
    int64_t rows = hlo_dim(a, 1), columns = hlo_dim(a, 2), side = size_max(sizes, rows, columns);
    struct dims none = DIMS(0, 0, 0);
    struct dims added = DIMS(0, size_sub(sizes, side, rows), size_sub(sizes, side, columns));
    struct lu lu =
        factor_lu(graph, hlo_pad(graph, a, hlo_scalar(graph, a->type, 0), none, added, NO_DIMS));
    struct hlo_node *packed = hlo_slice(graph, lu.packed, none, a->dims, NO_DIMS);
    return (struct swapped_lu){packed,
                               swaps_for_order(graph, lu.order, size_min(sizes, rows, columns))};
}

struct packed_qr factor_packed_qr(struct hlo_graph *graph, struct hlo_node *a)
{
    struct householder found = factor_householder(graph, a);
    int64_t missing = size_sub(hlo_sizes(graph), hlo_dim(a, 2), hlo_dim(found.vectors, 1));
    struct hlo_node *v = hlo_pad_axis(graph, matrix_transpose(graph, found.vectors),
                                      hlo_scalar(graph, a->type, 0), 2, 0, missing);
    struct hlo_node *i = row_numbers(graph, a), *j = column_numbers(graph, a), *r = found.r;
    struct hlo_node *scales = hlo_reshape(graph, tensor_conjugate(graph, found.weights),
                                          dims_remove(found.weights->dims, 2));
    return (struct packed_qr){FORMULA(graph, "i > j ? v : r", i, j, v, r), scales};
}

struct hlo_node *unpack_q(struct hlo_graph *graph, struct packed_qr qr)
{
    struct hlo_node *v = hlo_slice_axis(graph, qr.packed, 2, 0, hlo_dim(qr.scales, 1));
    struct hlo_node *i = row_numbers(graph, v), *j = column_numbers(graph, v);
    v = FORMULA(graph, "i > j ? v : as(v, i == j)", i, j, v);
    struct hlo_node *weights = hlo_reshape(graph, tensor_conjugate(graph, qr.scales),
                                           dims_concat(qr.scales->dims, DIMS(1)));
    return multiply_reflectors(graph, matrix_transpose(graph, v), weights, hlo_dim(qr.packed, 2));
}
