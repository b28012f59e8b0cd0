#include "compose/linalg/matrix_functions.h"

#include "compose/approximate.h"
#include "compose/elementwise.h"
#include "compose/formula.h"
#include "compose/linalg/matrix.h"
#include "compose/linalg/schur.h"
#include "compose/linalg/triangular.h"
#include "hlo/control.h"

enum { MOST_ROOTS = 64 };

/* f(a) = q f(t) adjoint(q) */
static struct hlo_node *from_schur_basis(struct hlo_graph *graph, struct hlo_node *q,
                                         struct hlo_node *f)
{
    return hlo_dot(graph, hlo_dot(graph, q, f), matrix_adjoint(graph, q));
}

/* Above its diagonal, column k of the root r solves (r + r[k, k] I) x = t[:, k]. */
static struct hlo_node *triangular_root(struct hlo_graph *graph, struct hlo_node *t)
{
    struct hlo_node *i = row_numbers(graph, t), *j = column_numbers(graph, t);
    struct hlo_loop loop =
        loop_over(graph, hlo_dim(t, 1), NODES(FORMULA(graph, "i == j ? sqrt(t) : 0", i, j, t)));
    struct hlo_graph *body = loop.body;
    struct hlo_node *r = loop.values[0], *k = loop.counter, *corner = matrix_entry(body, r, k, k);
    struct hlo_node *column = matrix_column(body, t, k);
    column =
        solve_upper(body, FORMULA(body, "i != j ? r : i < k ? r + corner : 1", i, j, k, r, corner),
                    FORMULA(body, "i < k ? column : 0", i, k, column));
    r = matrix_update(body, r, FORMULA(body, "i == k ? corner : column", i, k, corner, column),
                      NULL, k);
    return hlo_for_end(&loop, &r)[0];
}

struct hlo_node *matrix_square_root(struct hlo_graph *graph, struct hlo_node *a)
{
    struct schur form = factor_schur(graph, a);
    struct hlo_node *root = from_schur_basis(graph, form.q, triangular_root(graph, form.t));
    if (root->type == a->type)
        return root;
    struct hlo_node *scale = matrix_scale(graph, root);
    struct hlo_node *is_real = matrix_reduce(
        graph, HLO_AND,
        FORMULA(graph, "abs(imag(root)) <= sqrt(epsilon(scale)) * scale", root, scale));
    return nan_unless(graph, is_real, tensor_real(graph, root));
}

/* The largest sum of magnitudes in a row, which bounds every power's growth. */
static struct hlo_node *matrix_norm(struct hlo_graph *graph, struct hlo_node *a)
{
    return matrix_reduce(graph, HLO_MAX,
                         hlo_reduce_keeping(graph, HLO_ADD, hlo_unary(graph, HLO_ABS, a), DIMS(2)));
}

static struct hlo_node *far_from_identity(struct hlo_graph *graph, struct hlo_node *t)
{
    struct hlo_node *offset = add_to_diagonal(graph, t, hlo_scalar(graph, t->type, -1));
    return hlo_from(graph, HLO_LT, 0.5, matrix_norm(graph, offset));
}

/* Horner's rule, from k = `terms` down to 1: sum = step(k, product = x sum, identity). */
static struct hlo_node *matrix_series(struct hlo_graph *graph, struct hlo_node *x, const char *step)
{
    int terms = dtype_part(x->type) == DTYPE_F64 ? 18 : 10;
    struct hlo_loop loop = loop_over(graph, terms, NODES(hlo_filled(graph, x->type, x->dims, 0)));
    struct hlo_graph *body = loop.body;
    struct hlo_node *k =
        hlo_convert(body, hlo_from(body, HLO_SUB, terms, loop.counter), dtype_part(x->type));
    struct hlo_node *product = hlo_dot(body, x, loop.values[0]);
    struct hlo_node *identity = matrix_identity(body, x->type, x->dims);
    return hlo_for_end(&loop, (struct hlo_node *[]){FORMULA(body, step, k, product, identity)})[0];
}

/* log(t) = 2 log(sqrt(t)), and near the identity, log(t) = 2 atanh((t + I)^-1 (t - I)). */
struct hlo_node *matrix_logarithm(struct hlo_graph *graph, struct hlo_node *a)
{
    struct schur form = factor_schur(graph, a);
    struct hlo_node *far = far_from_identity(graph, form.t);
    struct hlo_loop roots =
        hlo_while_begin(graph, any_true(graph, far),
                        NODES(form.t, hlo_filled(graph, DTYPE_S32, far->dims, 0), far));
    struct hlo_graph *body = roots.body;
    struct hlo_node *t =
        hlo_select(body, roots.values[2], triangular_root(body, roots.values[0]), roots.values[0]);
    struct hlo_node *count =
        hlo_add(body, roots.values[1], hlo_convert(body, roots.values[2], DTYPE_S32));
    far = hlo_binary(body, HLO_AND, far_from_identity(body, t),
                     hlo_with(body, HLO_LT, count, MOST_ROOTS));
    struct hlo_node **last =
        hlo_while_end(&roots, any_true(body, far), (struct hlo_node *[]){t, count, far});

    struct hlo_node *identity = matrix_identity(graph, t->type, t->dims);
    struct hlo_node *z =
        solve_upper(graph, hlo_add(graph, last[0], identity), hlo_sub(graph, last[0], identity));
    t = hlo_dot(graph, z,
                matrix_series(graph, hlo_dot(graph, z, z), "identity / (2 * k - 1) + product"));
    count = last[1];
    t = FORMULA(graph, "t * pow(2, as(real(t), count + 1))", t, count);
    return from_schur_basis(graph, form.q, t);
}

/* exp(a) = exp(a / 2)^2, and Taylor's series for small a. */
struct hlo_node *matrix_exponential(struct hlo_graph *graph, struct hlo_node *a)
{
    struct hlo_node *size = matrix_norm(graph, a);
    struct hlo_node *halvings =
        FORMULA(graph, "size > 1 & size < inf ? ceil(log(size) * 1.4427) : 0", size);
    struct hlo_node *power = matrix_series(
        graph, FORMULA(graph, "a * pow(0.5, halvings)", a, halvings), "identity + product / k");
    halvings = hlo_convert(graph, halvings, DTYPE_S32);
    struct hlo_loop loop =
        hlo_for_begin(graph, hlo_reduce(graph, HLO_MAX, halvings, DIMS(0, 1, 2)), NODES(power));
    power = loop.values[0];
    power = hlo_select(loop.body, hlo_binary(loop.body, HLO_LT, loop.counter, halvings),
                       hlo_dot(loop.body, power, power), power);
    return hlo_for_end(&loop, &power)[0];
}
