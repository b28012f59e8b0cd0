/* The ops that factorize matrices, and determinants. */
#include "compose/array/indexing.h"
#include "compose/elementwise.h"
#include "compose/formula.h"
#include "compose/linalg/cholesky.h"
#include "compose/linalg/determinant.h"
#include "compose/linalg/householder.h"
#include "compose/linalg/lu.h"
#include "compose/linalg/matrix.h"
#include "compose/linalg/spectra.h"
#include "compose/linalg/triangular.h"
#include "compose/requirements.h"
#include "frontend/tensorflow/ops/inputs.h"
#include "frontend/tensorflow/ops/linalg/stacks.h"

/* A matrix that is not positive definite gives NaN, as in TensorFlow. */
static struct hlo_node *lower_cholesky(struct op *op)
{
    struct cholesky factor = factor_cholesky(op->graph, op_square_matrices(op, 0));
    return in_input_batch(
        op, matrix_lower(op->graph, nan_unless(op->graph, factor.valid, factor.lower)));
}

/* The symmetric part of L^-T P L^-1, where P is the lower triangle of L^T G with its diagonal
 * halved. */
static struct hlo_node *lower_cholesky_grad(struct op *op)
{
    struct hlo_graph *graph = op->graph;
    struct dims dims = op_square_input(op, 0)->dims;
    struct hlo_node *gradient = op_require_dims(op, op_input(op, 1), dims, "the gradient");
    struct hlo_node *upper =
        matrix_transpose(graph, matrix_lower(graph, op_square_matrices(op, 0)));
    struct hlo_node *p =
        hlo_dot(graph, upper, matrix_lower(graph, stacked(graph, gradient, batch_axes(gradient))));
    struct hlo_node *i = row_numbers(graph, p), *j = column_numbers(graph, p);
    p = FORMULA(graph, "i > j ? p : i == j ? 0.5 * p : 0", i, j, p);
    struct hlo_node *x =
        solve_upper(graph, upper, matrix_transpose(graph, solve_upper(graph, upper, p)));
    struct hlo_node *mirror = matrix_transpose(graph, x);
    return in_input_batch(op, FORMULA(graph, "0.5 * (x + mirror)", x, mirror));
}

static struct hlo_node *lower_lu(struct op *op)
{
    struct lu lu = factor_lu(op->graph, op_square_matrices(op, 0));
    check_pivots(op->graph, lu.packed);
    enum dtype index_type = attr_index_type(op, "output_idx_type", DTYPE_S32);
    return op_outputs(op, NODES(in_input_batch(op, lu.packed),
                                in_input_batch(op, hlo_convert(op->graph, lu.order, index_type))));
}

static struct hlo_node *lower_qr(struct op *op)
{
    struct qr qr =
        factor_qr(op->graph, op_matrices(op, 0), attr_bool_or(op, "full_matrices", false));
    return op_outputs(op, NODES(in_input_batch(op, qr.q), in_input_batch(op, qr.r)));
}

static struct hlo_node *lower_svd(struct op *op)
{
    struct hlo_node *a = op_matrices(op, 0);
    enum svd_vectors vectors = attr_bool_or(op, "full_matrices", false) ? SVD_FULL : SVD_THIN;
    bool wanted = attr_bool_or(op, "compute_uv", true);
    struct svd svd = factor_svd(op->graph, a, wanted ? vectors : SVD_NO_VECTORS);
    return op_outputs(op, NODES(in_input_batch(op, hlo_convert(op->graph, svd.values, a->type)),
                                optional_matrices(op, wanted, svd.u),
                                optional_matrices(op, wanted, svd.v)));
}

static struct eigensystem input_eigensystem(struct op *op, bool wants_vectors)
{
    struct hlo_node *a = op_square_matrices(op, 0);
    struct sizes *sizes = hlo_sizes(op->graph);
    int64_t rows_after_first = size_max(sizes, size_sub(sizes, hlo_dim(a, 1), 1), 0);
    if (rows_after_first != 0)
        check_unless_empty(
            op->graph, DIMS(rows_after_first),
            tensor_is_finite(op->graph, matrix_scale(op->graph, matrix_lower(op->graph, a))),
            HLO_FAILURE_INVALID_ARGUMENT);
    return hermitian_eigensystem(op->graph, a, wants_vectors);
}

static struct hlo_node *lower_self_adjoint_eig(struct op *op)
{
    bool wanted = attr_bool_or(op, "compute_v", true);
    struct eigensystem found = input_eigensystem(op, wanted && op_wants_output(op, 1));
    return op_outputs(
        op, NODES(in_input_batch(op, found.values), optional_matrices(op, wanted, found.vectors)));
}

/* The old op gives the values as a first row, above the vectors. */
static struct hlo_node *lower_packed_eig(struct op *op)
{
    struct hlo_graph *graph = op->graph;
    struct eigensystem found = input_eigensystem(op, true);
    struct hlo_node *values =
        hlo_reshape(graph, found.values, dims_insert(found.values->dims, 1, 1));
    return in_input_batch(op, hlo_concatenate(graph, NODES(values, found.vectors), 1));
}

enum { PLAIN, LOGARITHM };

static struct hlo_node *lower_determinant(struct op *op)
{
    struct hlo_graph *graph = op->graph;
    struct hlo_node *a = op_square_matrices(op, 0);
    if (op->row->variant == PLAIN)
        return in_input_batch(op, matrix_determinant(graph, a));
    struct log_determinant found = matrix_log_determinant(graph, a);
    struct hlo_node *size = hlo_convert(graph, found.size, found.sign->type);
    return op_outputs(op, NODES(in_input_batch(op, tensor_flatten(graph, found.sign)),
                                in_input_batch(op, tensor_flatten(graph, size))));
}

static const char any_phase[] = "a vector's sign or phase may differ from TensorFlow's";

static const struct op_row rows[] = {
    {"BatchCholesky", lower_cholesky, 1, .types = TYPES_INEXACT, .takes_sizes = true},
    {"BatchCholeskyGrad", lower_cholesky_grad, 2, .types = TYPES_FLOAT, .takes_sizes = true},
    {"BatchMatrixDeterminant", lower_determinant, 1, TYPES_INEXACT, .variant = PLAIN,
     .takes_sizes = true},
    {"BatchSelfAdjointEig", lower_packed_eig, 1, TYPES_FLOAT, .limits = any_phase,
     .takes_sizes = true},
    {"BatchSelfAdjointEigV2", lower_self_adjoint_eig, 1, TYPES_INEXACT, .outputs = "e v",
     .limits = any_phase, .takes_sizes = true},
    {"BatchSvd", lower_svd, 1, TYPES_INEXACT, .outputs = "s u v", .limits = any_phase,
     .takes_sizes = true},
    {"Cholesky", lower_cholesky, 1, .types = TYPES_INEXACT, .takes_sizes = true},
    {"CholeskyGrad", lower_cholesky_grad, 2, .types = TYPES_FLOAT, .takes_sizes = true},
    {"LogMatrixDeterminant", lower_determinant, 1, TYPES_INEXACT, LOGARITHM,
     .outputs = "sign log_abs_determinant", .takes_sizes = true},
    {"Lu", lower_lu, 1, TYPES_INEXACT, .outputs = "lu p", .takes_sizes = true},
    {"MatrixDeterminant", lower_determinant, 1, TYPES_INEXACT, .variant = PLAIN,
     .takes_sizes = true},
    {"Qr", lower_qr, 1, TYPES_INEXACT, .outputs = "q r", .takes_sizes = true},
    {"SelfAdjointEig", lower_packed_eig, 1, TYPES_FLOAT, .limits = any_phase, .takes_sizes = true},
    {"SelfAdjointEigV2", lower_self_adjoint_eig, 1, TYPES_INEXACT, .outputs = "e v",
     .limits = any_phase, .takes_sizes = true},
    {"Svd", lower_svd, 1, TYPES_INEXACT, .outputs = "s u v", .limits = any_phase,
     .takes_sizes = true},
};

OP_FAMILY(decompositions, "Matrix decompositions", rows);
