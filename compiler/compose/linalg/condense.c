/* Each step needs the product of the matrix and a vector, and changes the matrix by two outer
 * products. Those changes are put off for a panel of steps, and then made as one product (Dongarra,
 * Hammarling and Sorensen, 1989). The matrix is mirrored. Steps past the last are dropped. */
#include "compose/linalg/condense.h"

#include "compose/elementwise.h"
#include "compose/formula.h"
#include "compose/linalg/householder.h"
#include "support/integer.h"

enum {
    PANEL = 12, /* steps; each must correct its products for all earlier ones of its panel */
    LINE_BYTES = 64,
    LEAST_PADDED_BYTES = 512,
};

/* The matrix base - adjoint(left) right, where the first `used` rows of left and right count. */
struct deferred {
    struct hlo_node *base, *left, *right, *used;
};

static struct hlo_node *deferred_row(struct hlo_graph *graph, struct deferred a, struct hlo_node *k)
{
    struct hlo_node *shares = matrix_adjoint(graph, matrix_column(graph, a.left, k));
    return hlo_sub(graph, matrix_row(graph, a.base, k),
                   partial_dot(graph, shares, a.right, a.used));
}

/* The adjoint of column k. */
static struct hlo_node *deferred_column(struct hlo_graph *graph, struct deferred a,
                                        struct hlo_node *k)
{
    struct hlo_node *shares = matrix_adjoint(graph, matrix_column(graph, a.right, k));
    return hlo_sub(graph, matrix_adjoint(graph, matrix_column(graph, a.base, k)),
                   partial_dot(graph, shares, a.left, a.used));
}

/* v adjoint(m), of their first `length` columns. It reads m row by row. */
static struct hlo_node *times_adjoint(struct hlo_graph *graph, struct hlo_node *v,
                                      struct hlo_node *m, struct hlo_node *length)
{
    return matrix_adjoint(graph, partial_dot(graph, m, matrix_adjoint(graph, v), length));
}

/* v adjoint(a) */
static struct hlo_node *times_deferred_adjoint(struct hlo_graph *graph, struct hlo_node *v,
                                               struct deferred a, struct hlo_node *length)
{
    return hlo_sub(graph, times_adjoint(graph, v, a.base, length),
                   partial_dot(graph, times_adjoint(graph, v, a.right, length), a.left, a.used));
}

/* v a */
static struct hlo_node *times_deferred(struct hlo_graph *graph, struct hlo_node *v,
                                       struct deferred a, struct hlo_node *length)
{
    return hlo_sub(graph, partial_dot(graph, v, a.base, length),
                   partial_dot(graph, times_adjoint(graph, v, a.left, length), a.right, a.used));
}

/* Subtracts adjoint(left) right, for two rows. */
static void defer(struct hlo_graph *graph, struct deferred *a, struct hlo_node *left,
                  struct hlo_node *right)
{
    a->left = matrix_update(graph, a->left, left, a->used, NULL);
    a->right = matrix_update(graph, a->right, right, a->used, NULL);
    a->used = hlo_with(graph, HLO_ADD, a->used, 1);
}

/* A step finishes the last of the first `rows`, which has `columns` elements left. It gives one row
 * of each member of the form. */
typedef struct condensed condensing_step(struct hlo_graph *graph, struct deferred *a,
                                         struct hlo_node *rows, struct hlo_node *columns);

/* adjoint(G) a G = a - adjoint(v) y - adjoint(y) v, for the reflector G that clears the row. */
static struct condensed tridiagonal_step(struct hlo_graph *graph, struct deferred *a,
                                         struct hlo_node *rows, struct hlo_node *columns)
{
    struct hlo_node *k = hlo_with(graph, HLO_SUB, rows, 1);
    struct hlo_node *row = matrix_trim(graph, deferred_row(graph, *a, k), NULL, columns);
    struct reflector found = reflector_for_row(graph, row, k);
    struct hlo_node *v = found.v, *weight = found.weight;
    struct hlo_node *p = matrix_mask(graph, times_deferred_adjoint(graph, v, *a, k), NULL, k);
    struct hlo_node *along =
        matrix_reduce(graph, HLO_ADD, FORMULA(graph, "real(p * conj(v))", p, v));
    struct hlo_node *y =
        FORMULA(graph, "conj(weight) * p - 0.5 * norm(weight) * along * v", weight, p, along, v);
    defer(graph, a, v, y);
    defer(graph, a, y, v);
    return (struct condensed){tensor_real(graph, matrix_column(graph, row, k)), found.image, v,
                              weight};
}

/* On the adjoint of the given matrix: one reflector clears the row, and another then its column. */
static struct condensed bidiagonal_step(struct hlo_graph *graph, struct deferred *a,
                                        struct hlo_node *rows, struct hlo_node *columns)
{
    struct hlo_node *k = hlo_with(graph, HLO_SUB, rows, 1);
    struct reflector across = reflector_for_row(graph, deferred_row(graph, *a, k), columns);
    struct hlo_node *y = hlo_mul(graph, tensor_conjugate(graph, across.weight),
                                 times_deferred_adjoint(graph, across.v, *a, columns));
    defer(graph, a, matrix_mask(graph, y, NULL, k), across.v);

    struct hlo_node *left = hlo_with(graph, HLO_SUB, columns, 1);
    struct reflector down = reflector_for_row(graph, deferred_column(graph, *a, left), k);
    y = hlo_mul(graph, tensor_conjugate(graph, down.weight), times_deferred(graph, down.v, *a, k));
    defer(graph, a, down.v, matrix_mask(graph, y, NULL, left));
    return (struct condensed){across.image, down.image, down.v, down.weight};
}

/* The values that both loops carry. After them come the matrix, or its deferred changes. */
enum { DIAGONAL, BESIDE, VECTORS, WEIGHTS, BASE };
enum { LEFT = BASE, RIGHT };

static struct hlo_node **condense_panel(struct hlo_graph *graph, struct hlo_node *const *so_far,
                                        struct dims real, struct hlo_node *first,
                                        condensing_step *step)
{
    struct hlo_node *base = so_far[BASE];
    struct hlo_loop loop =
        loop_over(graph, PANEL,
                  NODES(so_far[DIAGONAL], so_far[BESIDE], so_far[VECTORS], so_far[WEIGHTS],
                        matrix_zeros(graph, base, 2 * (int64_t)PANEL, hlo_dim(base, 1)),
                        matrix_zeros(graph, base, 2 * (int64_t)PANEL, hlo_dim(base, 2))));
    struct hlo_graph *body = loop.body;
    struct hlo_node *k = hlo_add(body, first, loop.counter);
    struct deferred a = {base, loop.values[LEFT], loop.values[RIGHT],
                         hlo_with(body, HLO_MUL, loop.counter, 2)};
    struct condensed found = step(body, &a, hlo_from(body, HLO_SUB, (double)real.at[1], k),
                                  hlo_from(body, HLO_SUB, (double)real.at[2], k));
    struct hlo_node *next[] = {found.diagonal, found.beside, found.vectors,
                               found.weights,  a.left,       a.right};
    for (int i = DIAGONAL; i <= WEIGHTS; i++)
        next[i] = matrix_update(body, loop.values[i], next[i], k, NULL);
    return hlo_for_end(&loop, next);
}

/* What makes a row an odd number of cache lines long. Rows then start on a line, and the part of
 * the matrix that is left spreads over all the cache's sets. */
static int64_t row_padding(int64_t size, enum dtype type)
{
    int64_t line = LINE_BYTES / dtype_bytes(dtype_part(type));
    return size * LINE_BYTES < LEAST_PADDED_BYTES * line ? 0
                                                         : (ceil_div(size, line) | 1) * line - size;
}

static struct condensed condense(struct hlo_graph *graph, struct hlo_node *a, condensing_step *step)
{
    int64_t rows = hlo_dim(a, 1), panels = panels_of(rows, PANEL).count, steps = panels * PANEL;
    struct hlo_node *reals =
        hlo_filled(graph, dtype_part(a->type), DIMS(hlo_dim(a, 0), steps, 1), 0);
    struct hlo_node *base = matrix_extend(graph, mirror_both(graph, a), row_padding(rows, a->type),
                                          row_padding(hlo_dim(a, 2), a->type));
    struct hlo_loop loop =
        loop_over(graph, panels,
                  NODES(reals, reals, matrix_zeros(graph, a, steps, hlo_dim(base, 1)),
                        matrix_zeros(graph, a, steps, 1), base));
    struct hlo_graph *body = loop.body;
    struct hlo_node *first = panel_start(&loop, steps, PANEL);
    struct hlo_node **next = condense_panel(body, loop.values, a->dims, first, step);
    struct hlo_node *change = hlo_dot(body, matrix_adjoint(body, next[LEFT]), next[RIGHT]);
    next[BASE] = matrix_trim(body, hlo_sub(body, loop.values[BASE], change),
                             hlo_from(body, HLO_SUB, (double)(rows - PANEL), first),
                             hlo_from(body, HLO_SUB, (double)(hlo_dim(a, 2) - PANEL), first));
    struct hlo_node **last = hlo_for_end(&loop, next);
    for (int i = DIAGONAL; i <= WEIGHTS; i++)
        last[i] = hlo_slice_axis(graph, last[i], 1, 0, rows);
    struct hlo_node *vectors =
        mirror_columns(graph, hlo_slice_axis(graph, last[VECTORS], 2, 0, rows));
    return (struct condensed){last[DIAGONAL], last[BESIDE], vectors, last[WEIGHTS]};
}

struct condensed tridiagonal_form(struct hlo_graph *graph, struct hlo_node *a)
{
    return condense(graph, a, tridiagonal_step);
}

struct condensed bidiagonal_form(struct hlo_graph *graph, struct hlo_node *a)
{
    return condense(graph, matrix_adjoint(graph, a), bidiagonal_step);
}
