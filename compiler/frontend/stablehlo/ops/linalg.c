/* StableHLO's own linear algebra, and JAX's custom calls of LAPACK.
 *
 * Each routine has two calls. The newer, whose name ends in _ffi, has its options as attributes
 * that are LAPACK's letters. The older has options and sizes as its first operands, and workspaces
 * among its results. */
#include "compose/array/indexing.h"
#include "compose/elementwise.h"
#include "compose/linalg/banded.h"
#include "compose/linalg/cholesky.h"
#include "compose/linalg/householder.h"
#include "compose/linalg/matrix.h"
#include "compose/linalg/packed_factors.h"
#include "compose/linalg/schur.h"
#include "compose/linalg/spectra.h"
#include "frontend/import/op_operands.h"
#include "frontend/stablehlo/ops/rows.h"

enum form { NATIVE, FFI, LEGACY };

/* An operand as [batch, rows, columns], and the axes that the batch stands for. */
struct stack {
    struct hlo_node *matrices;
    struct dims batch;
};

static struct stack stack_of(struct op *op, struct hlo_node *x)
{
    op_require_least_rank(op, x, 2, "matrices");
    if (!dtype_is(x->type, TYPES_INEXACT))
        op_refuse(op, "expected matrices of floats, found %s", hlo_shape_text(x));
    struct dims batch = dims_slice(x->dims, 0, hlo_rank(x) - 2);
    struct dims dims =
        DIMS(size_product(hlo_sizes(op->graph), batch), hlo_dim(x, -2), hlo_dim(x, -1));
    return (struct stack){hlo_reshape(op->graph, tensor_widen(op->graph, x), dims), batch};
}

/* One of the `count` operands that are data, and no options. */
static struct hlo_node *data_operand(struct op *op, int index, int count)
{
    int operands = stablehlo_operand_count(op, count);
    return op_input(op, op->row->variant == LEGACY ? operands - count + index : index);
}

static struct stack square_stack(struct op *op, struct hlo_node *x)
{
    struct stack stack = stack_of(op, x);
    struct dims dims = stack.matrices->dims;
    stack.matrices =
        op_require_dims(op, stack.matrices, dims_with(dims, 2, dims.at[1]), "square matrices");
    return stack;
}

/* The position among `letters` of an option. In the older form it is that number, as an input. */
static int option(struct op *op, const char *name, const char *letters, int legacy_input)
{
    bool is_legacy = op->row->variant == LEGACY;
    int64_t given = is_legacy ? op_known_int(op, legacy_input, name) : attr_int(op, name);
    for (int i = 0; letters[i]; i++)
        if (given == letters[i] || (is_legacy && given == i))
            return i;
    op_refuse(op, "expected its %s to be one of the letters %s", name, letters);
}

/* Gives each result the batch's axes and its declared type. One that is NULL or missing is a
 * workspace, which nothing reads. */
static struct hlo_node *unstacked(struct op *op, struct dims batch, struct hlo_node *const *results,
                                  int count)
{
    struct hlo_graph *graph = op->graph;
    struct hlo_node **outputs = ARENA_ARRAY(op->arena, struct hlo_node *, op_output_count(op));
    for (int i = 0; i < op_output_count(op); i++) {
        struct hlo_node *x = i < count ? results[i] : NULL;
        if (!x && op_wants_output(op, i))
            op_refuse(op, "its result %d is read, but it is only a workspace", i);
        outputs[i] = x ? hlo_reshape(graph, x, dims_concat(batch, dims_slice(x->dims, 1, MAX_RANK)))
                       : hlo_scalar(graph, DTYPE_F32, 0);
        outputs[i] = hlo_convert(graph, outputs[i], stablehlo_result_type(op, i));
    }
    return op_outputs(op, outputs, op_output_count(op));
}

/* LAPACK's `info`, which is 0 for each matrix that succeeded. */
static struct hlo_node *success(struct op *op, struct stack stack)
{
    return hlo_filled(op->graph, DTYPE_S32, DIMS(hlo_dim(stack.matrices, 0)), 0);
}

static struct hlo_node *lower_cholesky(struct op *op)
{
    struct hlo_graph *graph = op->graph;
    struct stack a = square_stack(op, data_operand(op, 0, 1));
    bool is_lower =
        op->row->variant == NATIVE ? attr_bool_or(op, "lower", false) : option(op, "uplo", "UL", 0);
    struct cholesky found =
        factor_cholesky(graph, is_lower ? a.matrices : matrix_adjoint(graph, a.matrices));
    struct hlo_node *factor = is_lower ? found.lower : matrix_adjoint(graph, found.lower);
    struct hlo_node *failed = tensor_flatten(graph, hlo_unary(graph, HLO_NOT, found.valid));
    return unstacked(op, a.batch, NODES(nan_unless(graph, found.valid, factor), failed));
}

static struct triangular_system triangular_options(struct op *op)
{
    struct triangular_system system = {0};
    bool is_native = op->row->variant == NATIVE;
    system.is_on_left =
        is_native ? attr_bool_or(op, "left_side", false) : option(op, "side", "RL", 0);
    system.is_lower = is_native ? attr_bool_or(op, "lower", false) : option(op, "uplo", "UL", 1);
    system.has_unit_diagonal =
        is_native ? attr_bool_or(op, "unit_diagonal", false) : option(op, "diag", "NU", 3);
    int change = is_native ? attr_choice(op, "transpose_a", "NO_TRANSPOSE TRANSPOSE ADJOINT", NULL)
                           : option(op, "trans_x", "NTC", 2);
    system.is_transposed = change > 0;
    system.is_conjugated = change > 1;
    return system;
}

/* A factor for b comes before a and b in the older form, and may follow them in the newer. */
static struct hlo_node *lower_triangular_solve(struct op *op)
{
    struct hlo_graph *graph = op->graph;
    struct stack a = square_stack(op, data_operand(op, 0, 2));
    struct stack b = stack_of(op, data_operand(op, 1, 2));
    int count = stablehlo_operand_count(op, 2);
    if (count > 2)
        b.matrices = hlo_mul(graph, b.matrices,
                             op_input_of_rank(op, op->row->variant == LEGACY ? count - 3 : 2, 0));
    struct triangular_system system = triangular_options(op);
    struct dims dims = dims_with(b.matrices->dims, 0, hlo_dim(a.matrices, 0));
    b.matrices = op_require_dims(op, b.matrices,
                                 dims_with(dims, system.is_on_left ? 1 : 2, hlo_dim(a.matrices, 1)),
                                 "a side");
    return unstacked(op, b.batch, NODES(solve_triangular(graph, a.matrices, b.matrices, system)));
}

static struct hlo_node *lower_lu(struct op *op)
{
    struct stack a = stack_of(op, data_operand(op, 0, 1));
    struct swapped_lu lu = factor_lu_with_swaps(op->graph, a.matrices);
    struct hlo_node *from_one = hlo_with(op->graph, HLO_ADD, lu.swaps, 1);
    return unstacked(op, a.batch, NODES(lu.packed, from_one, success(op, a)));
}

static struct hlo_node *lower_qr(struct op *op)
{
    struct stack a = stack_of(op, data_operand(op, 0, 1));
    struct packed_qr qr = factor_packed_qr(op->graph, a.matrices);
    return unstacked(op, a.batch, NODES(qr.packed, qr.scales, success(op, a)));
}

static struct hlo_node *lower_reflector_product(struct op *op)
{
    struct hlo_graph *graph = op->graph;
    struct stack a = stack_of(op, data_operand(op, 0, 2));
    struct hlo_node *scales = data_operand(op, 1, 2);
    op_require_least_rank(op, scales, 1, "scales");
    scales = hlo_reshape(graph, scales, DIMS(hlo_dim(a.matrices, 0), hlo_dim(scales, -1)));
    struct hlo_node *q = unpack_q(graph, (struct packed_qr){a.matrices, scales});
    return unstacked(op, a.batch, NODES(q, success(op, a)));
}

static struct hlo_node *lower_hermitian_eigensystem(struct op *op)
{
    struct hlo_graph *graph = op->graph;
    struct stack a = square_stack(op, data_operand(op, 0, 1));
    struct eigensystem found = hermitian_eigensystem(
        graph, option(op, "uplo", "UL", 0) ? a.matrices : matrix_adjoint(graph, a.matrices),
        op_wants_output(op, 0));
    return unstacked(op, a.batch, NODES(found.vectors, found.values, success(op, a)));
}

static enum svd_vectors wanted_vectors(struct op *op)
{
    if (op->row->variant == FFI)
        return option(op, "mode", "NSA", 0);
    if (!op_known_int(op, 1, "compute_uv"))
        return SVD_NO_VECTORS;
    return op_known_int(op, 0, "full_matrices") ? SVD_FULL : SVD_THIN;
}

static struct hlo_node *lower_svd(struct op *op)
{
    struct stack a = stack_of(op, data_operand(op, 0, 1));
    enum svd_vectors vectors = wanted_vectors(op);
    struct svd svd = factor_svd(op->graph, a.matrices, vectors);
    struct hlo_node *u = vectors == SVD_NO_VECTORS ? NULL : svd.u;
    struct hlo_node *v = vectors == SVD_NO_VECTORS ? NULL : matrix_adjoint(op->graph, svd.v);
    return unstacked(op, a.batch, NODES(NULL, svd.values, u, v, success(op, a)));
}

/* Its last results are the values, in two parts if the matrix is real, the left vectors, the right
 * ones, and the `info`. */
static struct hlo_node *lower_eigensystem(struct op *op)
{
    enum { MOST_RESULTS = 8 };
    struct hlo_graph *graph = op->graph;
    struct stack a = square_stack(op, data_operand(op, 0, 1));
    if (option(op, "compute_left", "NV", 2))
        op_refuse(op, "left eigenvectors are not supported; pass compute_left_eigenvectors=False");
    bool is_real = dtype_is(a.matrices->type, TYPES_FLOAT);
    int count = op_output_count(op);
    if (count < 4 + is_real || count > MOST_RESULTS)
        op_refuse(op, "expected the results of LAPACK's geev, found %d", count);
    enum dtype type = dtype_of(TYPES_COMPLEX, 2 * dtype_bytes(dtype_part(a.matrices->type)));
    struct eigensystem found = general_eigensystem(graph, hlo_convert(graph, a.matrices, type));
    struct hlo_node *results[MOST_RESULTS] = {0};
    results[count - 4 - is_real] = found.values;
    if (is_real)
        results[count - 4] = tensor_imag(graph, found.values);
    results[count - 2] = found.vectors;
    results[count - 1] = success(op, a);
    return unstacked(op, a.batch, results, count);
}

/* The diagonals come from the lowest to the highest. The lowest begins, and the highest ends, with
 * an element that is outside the matrix. */
static struct hlo_node *lower_tridiagonal_solve(struct op *op)
{
    struct hlo_graph *graph = op->graph;
    struct stack b = stack_of(op, data_operand(op, 3, 4));
    struct hlo_node *diagonals[3];
    for (int i = 0; i < 3; i++)
        diagonals[i] = hlo_reshape(graph, op_input(op, 2 - i), dims_remove(b.matrices->dims, 2));
    struct hlo_node *x =
        solve_tridiagonal(graph, tensor_stack(graph, diagonals, 3, 1), b.matrices, true);
    return unstacked(op, b.batch, NODES(NULL, NULL, NULL, x, success(op, b)));
}

/* A routine has a name for each type. */
#define ROUTINE(name, lowering, form, ...) \
    {CUSTOM_CALL(name, lowering, OP_ANY_INPUTS), .variant = form, __VA_ARGS__}
#define ROUTINES(library, real, complex, suffix, lowering, ...)      \
    ROUTINE(library "_s" real suffix, lowering, __VA_ARGS__),        \
        ROUTINE(library "_d" real suffix, lowering, __VA_ARGS__),    \
        ROUTINE(library "_c" complex suffix, lowering, __VA_ARGS__), \
        ROUTINE(library "_z" complex suffix, lowering, __VA_ARGS__)
#define LAPACK(real, complex, lowering, ...)                               \
    ROUTINES("lapack", real, complex, "_ffi", lowering, FFI, __VA_ARGS__), \
        ROUTINES("lapack", real, complex, "", lowering, LEGACY, __VA_ARGS__)

#define NO_LIMITS .limits = NULL
#define ANY_SIGNS .limits = "each vector may have another sign or phase than LAPACK's"

static const struct op_row rows[] = {
    {STABLEHLO("cholesky", lower_cholesky, 1)},
    {STABLEHLO("triangular_solve", lower_triangular_solve, 2)},
    ROUTINES("blas", "trsm", "trsm", "", lower_triangular_solve, LEGACY, NO_LIMITS),
    ROUTINES("lapack", "trsm", "trsm", "_ffi", lower_triangular_solve, FFI, NO_LIMITS),
    ROUTINES("lapack", "gtsv", "gtsv", "_ffi", lower_tridiagonal_solve, FFI, NO_LIMITS),
    LAPACK("potrf", "potrf", lower_cholesky, NO_LIMITS),
    LAPACK("getrf", "getrf", lower_lu, .limits = "complex pivots are chosen by their magnitude"),
    LAPACK("geqrf", "geqrf", lower_qr, NO_LIMITS),
    LAPACK("orgqr", "ungqr", lower_reflector_product, NO_LIMITS),
    LAPACK("syevd", "heevd", lower_hermitian_eigensystem, .ignored = "mode", ANY_SIGNS),
    LAPACK("gesdd", "gesdd", lower_svd, ANY_SIGNS),
    LAPACK("geev", "geev", lower_eigensystem, .ignored = "compute_right",
           .limits = "no left vectors; the values ascend in magnitude"),
};

STABLEHLO_FAMILY(linalg, "Linear algebra", rows);
