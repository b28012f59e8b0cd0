/* The methods for large matrices, compiled, since only then does a trim leave anything unwritten.
 * Each graph gives what should be zero if its factors are right. */
#include "compose/formula.h"
#include "compose/linalg/cholesky.h"
#include "compose/linalg/householder.h"
#include "compose/linalg/lu.h"
#include "compose/linalg/solve.h"
#include "compose/linalg/spectra.h"
#include "compose/linalg/triangular.h"
#include "hlo/rewrite.h"
#include "lower/compiled.h"
#include "passes/batches/row_trace.h"
#include "sizes/bound_sizes.h"
#include "support/text.h"

#include <math.h>

/* The matrices of a batch. Each is made from random numbers r. */
static const char *const kinds[] = {
    "r",
    "0 * r",
    "as(r, i == j)",
    "as(r, 1)",                                                   /* of rank one */
    "as(r, i % 3 == j % 3) / 8 + as(r, i == j)",                  /* two values, both repeated */
    "as(r, i == j) * (1 + as(r, i / 2) * epsilon(r))",            /* a chain of close values */
    "as(r, 1) / as(r, 1 + i + j)",                                /* Hilbert's */
    "r * pow(as(real(r), 0.7), as(real(r), i + j))",              /* graded */
    "as(r, abs(i - j) == 1) + as(r, i == j) * as(r, abs(i - 9))", /* pairs of values nearly meet */
};

static struct hlo_graph *new_graph(void)
{
    return hlo_entry_new(hlo_module_new(test_arena), "")->graph;
}

static struct hlo_node *input(struct hlo_graph *graph, enum dtype type, struct dims dims)
{
    VEC_PUSH(test_arena, &graph->module->entries.at[0]->input_names,
             text_format(test_arena, "x%d", graph->parameters.count));
    return hlo_parameter(graph, type, dims);
}

static void output(struct hlo_graph *graph, struct hlo_node *x)
{
    VEC_PUSH(test_arena, &graph->module->entries.at[0]->output_names,
             text_format(test_arena, "y%d", graph->results.count));
    hlo_add_result(graph, x);
}

static void want_equal(struct hlo_graph *graph, struct hlo_node *a, struct hlo_node *b)
{
    output(graph, hlo_sub(graph, a, b));
}

static void want_orthonormal(struct hlo_graph *graph, struct hlo_node *q)
{
    struct hlo_node *products = hlo_dot(graph, matrix_adjoint(graph, q), q);
    want_equal(graph, products, matrix_identity(graph, q->type, products->dims));
}

/* For a row of values. */
static void want_ascending(struct hlo_graph *graph, struct hlo_node *values)
{
    int64_t pairs = hlo_dim(values, 2) - 1;
    struct hlo_node *a = hlo_slice_axis(graph, values, 2, 0, pairs);
    struct hlo_node *b = hlo_slice_axis(graph, values, 2, 1, pairs);
    output(graph, FORMULA(graph, "as(a, real(a) > real(b))", a, b));
}

/* The evaluator's value of a formula in a random matrix r, and its positions i and j. */
static const struct literal *made_of(const char *const *formulas, int count, enum dtype type,
                                     int64_t rows, int64_t columns)
{
    struct hlo_graph *graph = new_graph();
    struct random random = {(uint64_t)rows};
    struct hlo_node **parts = ARENA_ARRAY(test_arena, struct hlo_node *, count);
    for (int k = 0; k < count; k++) {
        struct hlo_node *r =
            hlo_constant(graph, random_literal(&random, type, DIMS(1, rows, columns)));
        struct hlo_node *i = row_numbers(graph, r), *j = column_numbers(graph, r);
        parts[k] = hlo_broadcast_to(graph, FORMULA(graph, formulas[k], r, i, j), r->dims);
    }
    output(graph, hlo_concatenate(graph, parts, count, 0));
    return evaluated(graph, NULL)[0];
}

static const struct literal **run(struct hlo_graph *graph, int machine,
                                  const struct literal *const *inputs)
{
    const struct literal **found =
        ARENA_ARRAY(test_arena, const struct literal *, graph->results.count);
    ck_assert_int_eq(run_compiled(graph->module, test_machine(machine), inputs, 1, found), 0);
    return found;
}

static void check_zeros(struct hlo_graph *graph, int machine, const struct literal *const *inputs,
                        double roundings)
{
    int count = graph->results.count;
    const struct literal **found = run(graph, machine, inputs);
    for (int i = 0; i < count; i++)
        assert_close(found[i], literal_new(test_arena, found[i]->type, found[i]->dims),
                     roundings * type_epsilon(found[i]->type),
                     text_format(test_arena, "difference %d", i));
}

static const struct shape {
    int64_t rows, columns;
    enum dtype type;
    int machine;
} squares[] = {{67, 67, DTYPE_C64, 0}, {96, 96, DTYPE_F64, 2}, {149, 149, DTYPE_F32, 1}},
  oblongs[] = {{83, 41, DTYPE_C64, 3}, {80, 97, DTYPE_F32, 5}},
  hermitians[] = {{16, 16, DTYPE_F64, 2}, {37, 37, DTYPE_C64, 3}},
  singulars[] = {{17, 25, DTYPE_C128, 3}, {50, 19, DTYPE_F32, 0}};

/* Only the lower triangle may be read. */
static const char *const definite[] = {"i < j ? nan : i == j ? 2 : r / 64",
                                       "i < j ? nan : as(r, i == j)"};

static const struct literal *of_shape(const char *const *formulas, int count, struct shape shape)
{
    return made_of(formulas, count, shape.type, shape.rows, shape.columns);
}

TEST_EACH(triangles_are_found_and_solved, COUNT_OF(squares))
{
    struct shape shape = squares[_i];
    const struct literal *given[] = {of_shape(definite, 2, shape),
                                     made_of(kinds, 1, shape.type, shape.rows, 11)};
    struct hlo_graph *graph = new_graph();
    struct hlo_node *a = input(graph, shape.type, given[0]->dims);
    struct hlo_node *b = input(graph, shape.type, given[1]->dims), *lower = matrix_lower(graph, a);
    b = hlo_broadcast_to(graph, b, dims_with(b->dims, 0, 2));
    struct cholesky found = factor_cholesky(graph, a);
    struct hlo_node *product = hlo_dot(graph, found.lower, matrix_adjoint(graph, found.lower));
    want_equal(graph, matrix_lower(graph, nan_unless(graph, found.valid, product)), lower);
    want_equal(graph, hlo_dot(graph, lower, solve_lower(graph, a, b)), b);
    struct hlo_node *x = solve_upper(graph, matrix_transpose(graph, a), b);
    want_equal(graph, hlo_dot(graph, matrix_transpose(graph, lower), x), b);
    check_zeros(graph, shape.machine, given, 16);
}

TEST(a_last_pivot_that_is_not_positive_is_noticed)
{
    const char *const formulas[] = {"as(r, i == j)", "as(r, i == j & i < 69)"};
    const struct literal *given = made_of(formulas, 2, DTYPE_F32, 70, 70);
    struct hlo_graph *graph = new_graph();
    output(graph, factor_cholesky(graph, input(graph, DTYPE_F32, given->dims)).valid);
    const struct literal *valid = run(graph, 0, &given)[0];
    ck_assert(literal_int(valid, 0) && !literal_int(valid, 1));
}

TEST_EACH(elimination_keeps_its_multipliers_small, COUNT_OF(squares))
{
    const struct literal *given = of_shape(kinds, 6, squares[_i]);
    struct hlo_graph *graph = new_graph();
    struct hlo_node *a = input(graph, given->type, given->dims);
    struct lu lu = factor_lu(graph, a);
    struct hlo_node *i = row_numbers(graph, a), *j = column_numbers(graph, a), *packed = lu.packed;
    struct hlo_node *lower = FORMULA(graph, "i > j ? packed : as(packed, i == j)", i, j, packed);
    want_equal(graph, hlo_dot(graph, lower, matrix_upper(graph, packed)),
               matrix_take_rows(graph, a, lu.order));
    output(graph, FORMULA(graph, "max(abs(lower) - 1, 0)", lower));
    check_zeros(graph, squares[_i].machine, &given, 400);
}

/* In the first matrix, each column but the last offers two equal pivots. */
TEST(the_first_of_equal_pivots_is_taken_and_swaps_are_counted)
{
    const char *const formulas[] = {"as(r, i == j | i == j + 1)", "as(r, i == (j + 1) % 42)"};
    const struct literal *given = made_of(formulas, 2, DTYPE_F32, 42, 42);
    struct hlo_graph *graph = new_graph();
    struct lu lu = factor_lu(graph, input(graph, DTYPE_F32, given->dims));
    output(graph, lu.order);
    output(graph, lu.odd);
    const struct literal **found = run(graph, 0, &given);
    for (int i = 0; i < 42; i++) {
        ck_assert_int_eq(literal_int(found[0], i), i);
        ck_assert_int_eq(literal_int(found[0], 42 + i), (i + 1) % 42);
    }
    ck_assert(!literal_int(found[1], 0) && literal_int(found[1], 1));
}

TEST(a_column_of_zeros_stops_a_solver)
{
    const char *formula = "j == 30 ? 0 : r";
    const struct literal *given = made_of(&formula, 1, DTYPE_F32, 41, 41), *found;
    struct hlo_graph *graph = new_graph();
    struct hlo_node *a = input(graph, DTYPE_F32, given->dims);
    output(graph, solve_by_lu(graph, a, a));
    ck_assert_int_eq(run_compiled(graph->module, test_machine(0), &given, 1, &found),
                     HLO_FAILURE_INVALID_ARGUMENT);
}

TEST_EACH(panels_of_reflectors_give_q_and_r, COUNT_OF(oblongs))
{
    const struct literal *given = of_shape(kinds, COUNT_OF(kinds), oblongs[_i]);
    struct hlo_graph *graph = new_graph();
    struct hlo_node *a = input(graph, given->type, given->dims);
    struct qr qr = factor_qr(graph, a, true);
    want_equal(graph, hlo_dot(graph, qr.q, qr.r), a);
    want_orthonormal(graph, qr.q);
    check_zeros(graph, oblongs[_i].machine, &given, 400);
}

/* A list of values as a row of that type. */
static struct hlo_node *as_row(struct hlo_graph *graph, struct hlo_node *list, enum dtype type)
{
    return hlo_convert(graph, hlo_reshape(graph, list, dims_insert(list->dims, 1, 1)), type);
}

TEST_EACH(eigenvectors_fit_their_values, COUNT_OF(hermitians))
{
    const struct literal *given = of_shape(kinds, COUNT_OF(kinds), hermitians[_i]);
    struct hlo_graph *graph = new_graph();
    struct hlo_node *a = input(graph, given->type, given->dims), *mirror = matrix_adjoint(graph, a);
    a = FORMULA(graph, "(a + mirror) / 2", a, mirror);
    struct eigensystem found = hermitian_eigensystem(graph, matrix_lower(graph, a), true);
    struct hlo_node *values = as_row(graph, found.values, a->type);
    want_equal(graph, hlo_dot(graph, a, found.vectors), hlo_mul(graph, found.vectors, values));
    want_orthonormal(graph, found.vectors);
    want_ascending(graph, values);
    check_zeros(graph, hermitians[_i].machine, &given, 400);
}

TEST_EACH(singular_vectors_fit_their_values, COUNT_OF(singulars))
{
    const struct literal *given = of_shape(kinds, COUNT_OF(kinds), singulars[_i]);
    struct hlo_graph *graph = new_graph();
    struct hlo_node *a = input(graph, given->type, given->dims);
    struct svd svd = factor_svd(graph, a, SVD_FULL);
    struct hlo_node *values = as_row(graph, svd.values, a->type);
    int64_t count = hlo_dim(values, 2);
    struct hlo_node *left = hlo_mul(graph, hlo_slice_axis(graph, svd.u, 2, 0, count), values);
    struct hlo_node *right = matrix_adjoint(graph, hlo_slice_axis(graph, svd.v, 2, 0, count));
    want_equal(graph, hlo_dot(graph, left, right), a);
    want_orthonormal(graph, svd.u);
    want_orthonormal(graph, svd.v);
    want_ascending(graph, mirror_columns(graph, values));
    check_zeros(graph, singulars[_i].machine, &given, 400);
}

TEST(the_identity_has_unit_vectors)
{
    const char *formula = "as(r, i == j)";
    const struct literal *given = made_of(&formula, 1, DTYPE_F32, 16, 16);
    struct hlo_graph *graph = new_graph();
    struct hlo_node *a = input(graph, DTYPE_F32, given->dims);
    want_equal(graph, hlo_unary(graph, HLO_ABS, hermitian_eigensystem(graph, a, true).vectors), a);
    want_equal(graph, hlo_unary(graph, HLO_ABS, factor_svd(graph, a, SVD_THIN).v), a);
    check_zeros(graph, 3, &given, 1);
}

/* The second difference has the values 2 - 2 cos(k pi / (n + 1)). */
TEST(values_keep_their_accuracy_at_any_scale)
{
    enum { SIZE = 20 };
    const double scales[] = {1e-36, 1e37, NAN};
    const char *formulas[COUNT_OF(scales)];
    for (size_t k = 0; k < COUNT_OF(scales); k++)
        formulas[k] = text_format(
            test_arena, "(2 * as(r, i == j) - as(r, abs(i - j) == 1)) * as(r, %g)", scales[k]);
    const struct literal *given = made_of(formulas, COUNT_OF(scales), DTYPE_F32, SIZE, SIZE);
    struct hlo_graph *graph = new_graph();
    struct hlo_node *a = input(graph, DTYPE_F32, given->dims);
    output(graph, hermitian_eigensystem(graph, a, false).values);
    output(graph, hlo_reverse(graph, factor_svd(graph, a, SVD_NO_VECTORS).values, DIMS(1)));
    const struct literal **found = run(graph, 0, &given);
    for (int i = 0; i < 2 * SIZE * (int)COUNT_OF(scales); i++) {
        double scale = scales[i / 2 / SIZE], got = literal_float(found[i % 2], i / 2);
        if (isnan(scale))
            ck_assert(isnan(got));
        else
            ck_assert_double_eq_tol(
                got / scale, 2 - 2 * cos((i / 2 % SIZE + 1) * (double)PI / (SIZE + 1)), 4e-6);
    }
}

static struct hlo_graph *solver_for(int64_t batch)
{
    struct hlo_graph *graph = new_graph();
    struct hlo_node *a = input(graph, DTYPE_F32, DIMS(batch, 70, 70));
    output(graph, solve_by_lu(graph, factor_cholesky(graph, a).lower, a));
    hlo_sweep(graph);
    return graph;
}

TEST(panels_keep_the_matrices_of_a_batch_apart)
{
    const struct hlo_entry *entry = solver_for(3)->module->entries.at[0];
    ck_assert_ptr_null(trace_rows(entry, (const bool[]){true}, 3).obstacle);
}

TEST(the_batch_may_be_decided_at_run_time)
{
    const struct literal *given[] = {made_of(definite, 2, DTYPE_F32, 70, 70),
                                     literal_of("s64[3] {2, 70, 70}")};
    struct hlo_graph *graph = new_graph();
    int64_t batch = hlo_input_size(graph, (struct size_range){0, 3}, "batch");
    struct hlo_node *a = input(graph, DTYPE_F32, DIMS(batch, 70, 70));
    struct hlo_node *lower = factor_cholesky(graph, a).lower;
    want_equal(graph, solve_by_lu(graph, lower, lower), matrix_identity(graph, a->type, a->dims));
    hlo_sweep(graph);
    bound_sizes(graph->module);
    const struct literal *found = run(graph->module->entries.at[0]->graph, 0, given)[0];
    assert_close(found, literal_new(test_arena, DTYPE_F32, given[0]->dims), 1e-6, "difference");
}

TEST(a_microcontroller_keeps_the_methods_that_need_less_memory)
{
    for (int is_small = 0; is_small < 2; is_small++) {
        struct hlo_graph *graph = new_graph();
        graph->module->is_for_microcontroller = is_small;
        factor_lu(graph, input(graph, DTYPE_F32, DIMS(1, 100, 100)));
        ck_assert_int_eq(count_nested_ops(graph, HLO_WHILE) == 1, is_small);
    }
}
