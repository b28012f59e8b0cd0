#include "compose/linalg/determinant.h"

#include "compose/array/indexing.h"
#include "compose/elementwise.h"
#include "compose/formula.h"
#include "compose/linalg/lu.h"
#include "compose/linalg/matrix.h"

/* Logarithms keep the product of the pivots from overflowing on its way. */
struct log_determinant matrix_log_determinant(struct hlo_graph *graph, struct hlo_node *a)
{
    struct lu lu = factor_lu(graph, a);
    struct hlo_node *pivots = matrix_diagonal(graph, lu.packed), *odd = lu.odd;
    struct hlo_node *size =
        matrix_reduce(graph, HLO_ADD, FORMULA(graph, "log(abs(pivots))", pivots));
    struct hlo_node *sign = matrix_reduce(graph, HLO_MUL, tensor_sign(graph, pivots));
    return (struct log_determinant){FORMULA(graph, "odd ? -sign : sign", odd, sign), size};
}

struct hlo_node *matrix_determinant(struct hlo_graph *graph, struct hlo_node *a)
{
    struct log_determinant found = matrix_log_determinant(graph, a);
    struct hlo_node *sign = found.sign, *size = found.size;
    return tensor_flatten(graph, FORMULA(graph, "sign * exp(size)", sign, size));
}
