#include "compose/linalg/solve.h"

#include "compose/array/indexing.h"
#include "compose/formula.h"
#include "compose/linalg/cholesky.h"
#include "compose/linalg/lu.h"
#include "compose/linalg/matrix.h"
#include "compose/linalg/spectra.h"
#include "compose/linalg/triangular.h"

struct hlo_node *solve_by_lu(struct hlo_graph *graph, struct hlo_node *a, struct hlo_node *b)
{
    if (hlo_count(b) == 0)
        return b;
    struct lu lu = factor_lu(graph, a);
    check_pivots(graph, lu.packed);
    struct hlo_node *packed = lu.packed, *i = row_numbers(graph, a), *j = column_numbers(graph, a);
    b = solve_lower(graph, FORMULA(graph, "i == j ? 1 : packed", i, j, packed),
                    matrix_take_rows(graph, b, lu.order));
    return solve_upper(graph, packed, b);
}

/* Solves (a adjoint(a) + ridge I) x = b. */
static struct hlo_node *solve_normal_equations(struct hlo_graph *graph, struct hlo_node *a,
                                               struct hlo_node *ridge, struct hlo_node *b)
{
    struct hlo_node *gram = hlo_dot(graph, a, matrix_adjoint(graph, a));
    struct hlo_node *i = row_numbers(graph, gram), *j = column_numbers(graph, gram);
    struct cholesky factor = factor_cholesky(
        graph, FORMULA(graph, "i == j ? gram + as(gram, ridge) : gram", i, j, gram, ridge));
    hlo_check(graph, factor.valid, HLO_FAILURE_INVALID_ARGUMENT);
    return solve_upper(graph, matrix_adjoint(graph, factor.lower),
                       solve_lower(graph, factor.lower, b));
}

struct hlo_node *solve_by_svd(struct hlo_graph *graph, struct hlo_node *a, struct hlo_node *b)
{
    struct svd svd = factor_svd(graph, a, SVD_THIN);
    struct hlo_node *values = tensor_extend_rank(graph, svd.values, 3);
    int64_t count = hlo_dim(values, 1);
    struct hlo_node *largest = matrix_reduce(graph, HLO_MAX, values);
    struct hlo_node *noise =
        size_is_symbolic(count)
            ? hlo_with_size(graph, HLO_MUL,
                            hlo_with(graph, HLO_MUL, largest, type_epsilon(a->type)), count)
            : hlo_with(graph, HLO_MUL, largest, type_epsilon(a->type) * (double)count);
    struct hlo_node *y = hlo_dot(graph, matrix_adjoint(graph, svd.u), b);
    return hlo_dot(graph, svd.v,
                   FORMULA(graph, "values <= noise ? 0 : y / values", values, noise, y));
}

static struct hlo_node *fit(struct hlo_graph *graph, struct hlo_node *a, struct hlo_node *b,
                            struct hlo_node *ridge, bool is_tall)
{
    struct hlo_node *adjoint = matrix_adjoint(graph, a);
    if (is_tall)
        return solve_normal_equations(graph, adjoint, ridge, hlo_dot(graph, adjoint, b));
    return hlo_dot(graph, adjoint, solve_normal_equations(graph, a, ridge, b));
}

struct hlo_node *solve_least_squares(struct hlo_graph *graph, struct hlo_node *a,
                                     struct hlo_node *b, struct hlo_node *ridge)
{
    int64_t is_tall = size_at_most(hlo_sizes(graph), hlo_dim(a, 2), hlo_dim(a, 1));
    if (!size_is_symbolic(is_tall))
        return fit(graph, a, b, ridge, is_tall);
    struct hlo_graph *branches[2];
    for (int i = 0; i < 2; i++) {
        branches[i] = hlo_subgraph_new(graph);
        hlo_add_result(branches[i], fit(branches[i], a, b, ridge, i));
    }
    return hlo_conditional(graph, hlo_size(graph, DTYPE_BOOL, is_tall), branches, 2)[0];
}
