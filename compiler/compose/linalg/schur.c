#include "compose/linalg/schur.h"

#include "compose/approximate.h"
#include "compose/elementwise.h"
#include "compose/formula.h"
#include "compose/linalg/householder.h"
#include "compose/linalg/jacobi.h"
#include "compose/linalg/matrix.h"
#include "hlo/control.h"
#include "support/integer.h"

enum { MOST_QR_STEPS = 200 };

/* A form like Schur's, with t zero below its first subdiagonal. Until the form is finished, its q
 * is held as the adjoint, so that rotations work on rows. */
static struct schur hessenberg(struct hlo_graph *graph, struct hlo_node *a)
{
    struct hlo_loop loop = loop_over(graph, max64(hlo_dim(a, 1) - 2, 0),
                                     NODES(matrix_identity(graph, a->type, a->dims), a));
    struct hlo_graph *body = loop.body;
    struct hlo_node *t = loop.values[1];
    struct reflector reflector = reflector_for(body, matrix_column(body, t, loop.counter),
                                               hlo_with(body, HLO_ADD, loop.counter, 1));
    for (int side = 0; side < 2; side++)
        t = matrix_adjoint(body, reflect(body, reflector, t));
    struct hlo_node **last =
        hlo_for_end(&loop, (struct hlo_node *[]){reflect(body, reflector, loop.values[0]), t});
    return (struct schur){last[0], last[1]};
}

/* The eigenvalue of the 2 by 2 block that ends at row k which is nearer to its last element. Every
 * tenth step moves away from that, to break cycles. */
static struct hlo_node *wilkinson_shift(struct hlo_graph *graph, struct hlo_node *t,
                                        struct hlo_node *k, struct hlo_node *step)
{
    struct hlo_node *above = hlo_with(graph, HLO_SUB, k, 1);
    struct hlo_node *a = matrix_entry(graph, t, above, above),
                    *b = matrix_entry(graph, t, above, k);
    struct hlo_node *c = matrix_entry(graph, t, k, above), *d = matrix_entry(graph, t, k, k);
    struct hlo_node *half = FORMULA(graph, "0.5 * (a - d)", a, d);
    struct hlo_node *root = FORMULA(graph, "sqrt(half * half + b * c)", half, b, c);
    struct hlo_node *far =
        FORMULA(graph, "real(conj(half) * root) < 0 ? half - root : half + root", half, root);
    return FORMULA(graph, "step % 10 == 0 ? d + 0.75 * abs(c) : far == 0 ? d : d - b * c / far",
                   step, far, b, c, d);
}

/* The unitary 2 by 2 matrix that clears t[i + 1, i]. */
static struct hlo_node *givens_rotation(struct hlo_graph *graph, struct hlo_node *t,
                                        struct hlo_node *i)
{
    struct hlo_node *x = matrix_entry(graph, t, i, i);
    struct hlo_node *y = matrix_entry(graph, t, hlo_with(graph, HLO_ADD, i, 1), i);
    struct hlo_node *length = FORMULA(graph, "abs(complex(abs(x), abs(y)))", x, y);
    x = FORMULA(graph, "length > tiny(length) ? x / length : 1", x, length);
    y = FORMULA(graph, "length > tiny(length) ? y / length : 0", y, length);
    struct hlo_node *entries =
        hlo_concatenate(graph,
                        NODES(tensor_conjugate(graph, x), tensor_conjugate(graph, y),
                              hlo_unary(graph, HLO_NEG, y), x),
                        2);
    return hlo_reshape(graph, entries, DIMS(hlo_dim(t, 0), 2, 2));
}

/* Multiplies rows i and i + 1 by a 2 by 2 matrix. */
static struct hlo_node *rotate_rows(struct hlo_graph *graph, struct hlo_node *rotation,
                                    struct hlo_node *a, struct hlo_node *i)
{
    struct hlo_node *rows = matrix_block(graph, a, i, NULL, 2, hlo_dim(a, 2));
    return matrix_update(graph, a, hlo_dot(graph, rotation, rows), i, NULL);
}

/* One step of the QR algorithm on rows 0 to k of a Hessenberg form. */
static struct schur qr_step(struct hlo_graph *graph, struct schur form, struct hlo_node *k,
                            struct hlo_node *shift)
{
    int64_t batch = hlo_dim(form.t, 0), size = hlo_dim(form.t, 1);
    struct hlo_loop left =
        hlo_for_begin(graph, k,
                      NODES(add_to_diagonal(graph, form.t, hlo_unary(graph, HLO_NEG, shift)),
                            hlo_filled(graph, form.t->type, DIMS(batch, 2 * size, 2), 0)));
    struct hlo_graph *body = left.body;
    struct hlo_node *t = left.values[0], *i = left.counter, *rotation = givens_rotation(body, t, i);
    struct hlo_node *next[] = {
        rotate_rows(body, rotation, t, i),
        matrix_update(body, left.values[1], rotation, hlo_add(body, i, i), NULL),
    };
    struct hlo_node **rotated = hlo_for_end(&left, next);

    t = matrix_adjoint(graph, matrix_upper(graph, rotated[0]));
    struct hlo_loop right = hlo_for_begin(graph, k, NODES(form.q, t));
    body = right.body;
    i = right.counter;
    rotation = matrix_block(body, rotated[1], hlo_add(body, i, i), NULL, 2, 2);
    for (int which = 0; which < 2; which++)
        next[which] = rotate_rows(body, rotation, right.values[which], i);
    struct hlo_node **last = hlo_for_end(&right, next);
    return (struct schur){last[0], add_to_diagonal(graph, matrix_adjoint(graph, last[1]), shift)};
}

/* Whether row k of any matrix still reaches left of the diagonal. */
static struct hlo_node *row_unsettled(struct hlo_graph *graph, struct hlo_node *t,
                                      struct hlo_node *k)
{
    struct hlo_node *left = matrix_entry(graph, t, k, hlo_with(graph, HLO_SUB, k, 1));
    return any_true(graph, FORMULA(graph, "abs(left) > 0.5 * epsilon(left)", left));
}

struct schur factor_schur(struct hlo_graph *graph, struct hlo_node *a)
{
    hlo_require_fixed(graph, dims_remove(a->dims, 0), "the size of each matrix");
    a = hlo_convert(graph, a, dtype_of(TYPES_COMPLEX, 2 * dtype_bytes(dtype_part(a->type))));
    struct hlo_node *scale = matrix_scale(graph, a);
    struct schur form = hessenberg(graph, tensor_div_real(graph, a, scale));
    int64_t last_row = max64(hlo_dim(a, 1) - 1, 0);
    struct hlo_loop rows = loop_over(graph, last_row, NODES(form.q, form.t));
    struct hlo_node *k = hlo_from(rows.body, HLO_SUB, (double)last_row, rows.counter);
    struct hlo_loop steps =
        hlo_while_begin(rows.body, row_unsettled(rows.body, rows.values[1], k),
                        NODES(rows.values[0], rows.values[1], hlo_integer(graph, DTYPE_S32, 1)));
    struct hlo_graph *body = steps.body;
    struct hlo_node *step = steps.values[2];
    form = (struct schur){steps.values[0], steps.values[1]};
    form = qr_step(body, form, k, wilkinson_shift(body, form.t, k, step));
    hlo_check(body, hlo_with(body, HLO_LT, step, MOST_QR_STEPS), HLO_FAILURE_INVALID_ARGUMENT);
    struct hlo_node *next[] = {form.q, form.t, hlo_with(body, HLO_ADD, step, 1)};
    struct hlo_node **last =
        hlo_for_end(&rows, hlo_while_end(&steps, row_unsettled(body, form.t, k), next));
    struct hlo_node *t = matrix_upper(graph, last[1]);
    return (struct schur){matrix_adjoint(graph, last[0]), FORMULA(graph, "t * scale", t, scale)};
}

/* The eigenvectors of t, by back substitution in all columns at once. */
static struct hlo_node *triangular_eigenvectors(struct hlo_graph *graph, struct hlo_node *t)
{
    struct hlo_node *values = matrix_diagonal(graph, t), *scale = matrix_scale(graph, t);
    struct hlo_loop loop =
        loop_over(graph, hlo_dim(t, 1), NODES(hlo_filled(graph, t->type, t->dims, 0)));
    struct hlo_graph *body = loop.body;
    struct hlo_node *k = hlo_from(body, HLO_SUB, (double)hlo_dim(t, 1) - 1, loop.counter);
    struct hlo_node *sum = hlo_dot(body, matrix_row(body, t, k), loop.values[0]);
    struct hlo_node *gap = hlo_sub(body, values, matrix_entry(body, t, k, k)),
                    *j = column_numbers(body, t);
    struct hlo_node *row =
        FORMULA(body, "j > k ? sum / (gap == 0 ? epsilon(scale) * scale : gap) : as(sum, j == k)",
                j, k, sum, gap, scale);
    return hlo_for_end(&loop,
                       (struct hlo_node *[]){matrix_update(body, loop.values[0], row, k, NULL)})[0];
}

struct eigensystem general_eigensystem(struct hlo_graph *graph, struct hlo_node *a)
{
    struct schur form = factor_schur(graph, a);
    struct hlo_node *values = matrix_transpose(graph, matrix_diagonal(graph, form.t));
    struct hlo_node *vectors =
        matrix_transpose(graph, hlo_dot(graph, form.q, triangular_eigenvectors(graph, form.t)));
    struct hlo_node *norms =
        hlo_reduce_keeping(graph, HLO_ADD, tensor_squared_magnitude(graph, vectors), DIMS(2));
    return sorted_eigensystem(graph, hlo_unary(graph, HLO_ABS, values), values,
                              FORMULA(graph, "vectors / sqrt(norms)", vectors, norms));
}
