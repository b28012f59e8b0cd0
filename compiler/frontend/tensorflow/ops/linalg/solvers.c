/* The ops that solve linear systems: dense, triangular, banded, and by least squares. */
#include "compose/elementwise.h"
#include "compose/formula.h"
#include "compose/linalg/banded.h"
#include "compose/linalg/matrix.h"
#include "compose/linalg/solve.h"
#include "compose/linalg/triangular.h"
#include "frontend/tensorflow/ops/inputs.h"
#include "frontend/tensorflow/ops/linalg/stacks.h"

#include <inttypes.h>

/* The first two inputs, as stacks over the batch axes to which they broadcast. */
struct system {
    struct hlo_node *a, *b;
    struct dims batch;
};

/* The axis `equations` of a, which is the first input, must match the rows of the second. */
static struct system op_system(struct op *op, struct hlo_node *a, int equations)
{
    struct hlo_node *b = op_input(op, 1);
    op_require_least_rank(op, a, 2, "a matrix");
    op_require_least_rank(op, b, 2, "a right-hand side");
    b = hlo_agree(op->graph, b, dims_with(b->dims, hlo_rank(b) - 2, hlo_dim(a, equations)));
    if (b->type != a->type || hlo_dim(b, -2) != hlo_dim(a, equations))
        op_refuse(op, "expected a right-hand side of %s with %s rows, found %s",
                  dtype_long_name(a->type), size_text(hlo_sizes(op->graph), hlo_dim(a, equations)),
                  hlo_shape_text(b));
    struct dims batch = hlo_broadcast_dims(op->graph, batch_axes(a), batch_axes(b));
    return (struct system){stacked(op->graph, a, batch), stacked(op->graph, b, batch), batch};
}

static struct hlo_node *solution(struct op *op, const struct system *system, struct hlo_node *x)
{
    x = hlo_reshape(op->graph, x, dims_concat(system->batch, dims_slice(x->dims, 1, 3)));
    return hlo_convert(op->graph, x, op_input(op, 0)->type);
}

static struct hlo_node *maybe_adjoint(struct op *op, struct hlo_node *a)
{
    return attr_bool_or(op, "adjoint", false) ? matrix_adjoint(op->graph, a) : a;
}

static struct system op_square_system(struct op *op)
{
    struct system system = op_system(op, op_square_input(op, 0), -2);
    system.a = maybe_adjoint(op, system.a);
    return system;
}

static struct hlo_node *lower_solve(struct op *op)
{
    struct system system = op_square_system(op);
    return solution(op, &system, solve_by_lu(op->graph, system.a, system.b));
}

static struct hlo_node *lower_inverse(struct op *op)
{
    struct hlo_node *a = maybe_adjoint(op, op_square_matrices(op, 0));
    return in_input_batch(op,
                          solve_by_lu(op->graph, a, matrix_identity(op->graph, a->type, a->dims)));
}

static bool solves_forward(struct op *op)
{
    return attr_bool_or(op, "lower", true) != attr_bool_or(op, "adjoint", false);
}

static struct hlo_node *lower_triangular_solve(struct op *op)
{
    struct system system = op_square_system(op);
    return solution(
        op, &system,
        (solves_forward(op) ? solve_lower : solve_upper)(op->graph, system.a, system.b));
}

static struct hlo_node *lower_least_squares(struct op *op)
{
    struct hlo_graph *graph = op->graph;
    struct system system = op_system(op, op_input(op, 0), -2);

    struct hlo_node *ridge = op_input_of_rank(op, 2, 0);
    hlo_check(graph, FORMULA(graph, "ridge >= 0", ridge), HLO_FAILURE_INVALID_ARGUMENT);
    struct hlo_node *x = attr_bool_or(op, "fast", true)
                             ? solve_least_squares(graph, system.a, system.b, ridge)
                             : solve_by_svd(graph, system.a, system.b);
    return solution(op, &system, x);
}

static struct hlo_node *lower_banded_solve(struct op *op)
{
    struct system system = op_system(op, op_input(op, 0), -1);
    bool lower = attr_bool_or(op, "lower", true), adjoint = attr_bool_or(op, "adjoint", false);
    return solution(op, &system,
                    solve_banded_triangle(op->graph, system.a, system.b, lower, adjoint));
}

enum { BAND = 3 }; /* the diagonals of a tridiagonal matrix */

/* A singular matrix gives NaN, as in TensorFlow. */
static struct hlo_node *lower_tridiagonal_solve(struct op *op)
{
    struct system system = op_system(op, op_input(op, 0), -1);
    system.a = hlo_agree(op->graph, system.a, dims_with(system.a->dims, 1, BAND));
    if (hlo_dim(system.a, 1) != BAND)
        op_refuse(op, "expected 3 diagonals, found %" PRId64, hlo_dim(system.a, 1));
    if (attr_bool_or(op, "perturb_singular", false))
        op_refuse(op,
                  "perturb_singular is not supported; add a small number to the diagonal instead");
    bool pivoting = attr_bool_or(op, "partial_pivoting", true);
    return solution(op, &system, solve_tridiagonal(op->graph, system.a, system.b, pivoting));
}

static struct hlo_node *lower_tridiagonal_matmul(struct op *op)
{
    struct hlo_graph *graph = op->graph;
    struct hlo_node *x = op_matrices(op, BAND), *sum = hlo_filled(graph, x->type, x->dims, 0);
    int64_t size = hlo_dim(x, 1);
    struct sizes *sizes = hlo_sizes(graph);
    struct dims batch = batch_axes(op_input(op, BAND));
    for (int i = 0; i < BAND; i++) {
        struct dims dims = dims_concat(batch, DIMS(1, size));
        struct hlo_node *given = op_require_dims(op, op_input(op, i), dims, "a diagonal");
        /* The diagonals come from the highest to the lowest. */
        int64_t count = size_max(sizes, size_sub(sizes, size, i != 1), 0),
                rest = size_sub(sizes, size, count);
        int64_t first = i == 2 ? rest : 0, first_read = i == 0 ? rest : 0;
        struct hlo_node *diagonal = matrix_transpose(graph, stacked(graph, given, batch));
        struct hlo_node *product = hlo_mul(graph, hlo_slice_axis(graph, diagonal, 1, first, count),
                                           hlo_slice_axis(graph, x, 1, first_read, count));
        sum = hlo_add(graph, sum,
                      hlo_pad_axis(graph, product, hlo_scalar(graph, x->type, 0), 1, first,
                                   size_sub(sizes, rest, first)));
    }
    return in_input_batch(op, sum);
}

static const char fixed_unless_fast[] =
    "without `fast`, the number of rows or of columns must be fixed";

static const struct op_row rows[] = {
    {"BandedTriangularSolve", lower_banded_solve, 2, .types = TYPES_INEXACT,
     .limits = "the number of bands must be fixed", .takes_sizes = true},
    {"BatchMatrixInverse", lower_inverse, 1, .types = TYPES_INEXACT, .takes_sizes = true},
    {"BatchMatrixSolve", lower_solve, 2, .types = TYPES_INEXACT, .takes_sizes = true},
    {"BatchMatrixSolveLs", lower_least_squares, 3, .types = TYPES_INEXACT,
     .limits = fixed_unless_fast, .takes_sizes = true},
    {"BatchMatrixTriangularSolve", lower_triangular_solve, 2, .types = TYPES_INEXACT,
     .takes_sizes = true},
    {"MatrixInverse", lower_inverse, 1, .types = TYPES_INEXACT, .takes_sizes = true},
    {"MatrixSolve", lower_solve, 2, .types = TYPES_INEXACT, .takes_sizes = true},
    {"MatrixSolveLs", lower_least_squares, 3, .types = TYPES_INEXACT, .limits = fixed_unless_fast,
     .takes_sizes = true},
    {"MatrixTriangularSolve", lower_triangular_solve, 2, .types = TYPES_INEXACT,
     .takes_sizes = true},
    {"TridiagonalMatMul", lower_tridiagonal_matmul, 4, .types = TYPES_INEXACT, .takes_sizes = true},
    {"TridiagonalSolve", lower_tridiagonal_solve, 2, TYPES_INEXACT, .limits = "no perturb_singular",
     .takes_sizes = true},
};

OP_FAMILY(solvers, "Linear systems", rows);
