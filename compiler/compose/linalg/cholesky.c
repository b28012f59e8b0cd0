/* Both forms build the factor's transpose, whose rows are contiguous: a row in each round or, for a
 * large matrix, a panel of rows. */
#include "compose/linalg/cholesky.h"

#include "compose/elementwise.h"
#include "compose/formula.h"

enum {
    LEAST_BLOCKED_SIZE = 65,
    PANEL = 24, /* a wider one does more of the work a row at a time, a narrower one packs more */
};

static struct cholesky factor_by_rows(struct hlo_graph *graph, struct hlo_node *a)
{
    struct hlo_node *columns = matrix_transpose(graph, a);
    struct hlo_loop loop =
        loop_over(graph, hlo_dim(a, 1),
                  NODES(hlo_filled(graph, a->type, a->dims, 0),
                        hlo_filled(graph, DTYPE_BOOL, DIMS(hlo_dim(a, 0), 1, 1), true)));
    struct hlo_graph *body = loop.body;
    struct hlo_node *upper = loop.values[0], *valid = loop.values[1], *k = loop.counter;
    struct hlo_node *known =
        hlo_dot(body, matrix_adjoint(body, matrix_column(body, upper, k)), upper);
    struct hlo_node *row = hlo_sub(body, matrix_row(body, columns, k), known);
    struct hlo_node *pivot = tensor_real(body, matrix_column(body, row, k));
    struct hlo_node *root = hlo_unary(body, HLO_SQRT, pivot), *j = column_numbers(body, a);
    row = FORMULA(body, "j > k ? row / root : j == k ? root : 0", j, k, row, root);
    struct hlo_node **last = hlo_for_end(
        &loop, (struct hlo_node *[]){matrix_update(body, upper, row, k, NULL),
                                     FORMULA(body, "valid & !(pivot <= 0)", valid, pivot)});
    return (struct cholesky){matrix_transpose(graph, last[0]), last[1]};
}

/* Finishes a panel from which all earlier panels are already subtracted. Its columns are mirrored,
 * so that the first `live` are those from the diagonal on. Gives the panel, and `valid`. */
static struct hlo_node **finish_panel(struct hlo_graph *graph, struct hlo_node *panel,
                                      struct hlo_node *live, struct hlo_node *valid)
{
    struct hlo_loop loop =
        loop_over(graph, hlo_dim(panel, 1), NODES(matrix_trim(graph, panel, NULL, live), valid));
    struct hlo_graph *body = loop.body;
    struct hlo_node *k = loop.counter, *corner = FORMULA(body, "live - 1 - k", live, k);
    panel = loop.values[0];
    valid = loop.values[1];
    struct hlo_node *known =
        partial_dot(body, matrix_adjoint(body, matrix_column(body, panel, corner)), panel, k);
    struct hlo_node *row =
        matrix_trim(body, hlo_sub(body, matrix_row(body, panel, k), known), NULL, live);
    struct hlo_node *pivot = tensor_real(body, matrix_column(body, row, corner));
    struct hlo_node *root = hlo_unary(body, HLO_SQRT, pivot), *j = column_numbers(body, panel);
    row = FORMULA(body, "j == corner ? root : row / root", j, corner, row, root);
    struct hlo_node *next[] = {
        matrix_trim(body, matrix_update(body, panel, row, k, NULL), NULL, live),
        FORMULA(body, "valid & !(pivot <= 0)", valid, pivot),
    };
    return hlo_for_end(&loop, next);
}

static struct cholesky factor_by_panels(struct hlo_graph *graph, struct hlo_node *a)
{
    int64_t size = hlo_dim(a, 1);
    struct hlo_loop loop =
        loop_over(graph, panels_of(size, PANEL).count,
                  NODES(matrix_zeros(graph, a, size, size),
                        hlo_filled(graph, DTYPE_BOOL, DIMS(hlo_dim(a, 0), 1, 1), true)));
    struct hlo_graph *body = loop.body;
    struct hlo_node *upper = loop.values[0], *first = panel_start(&loop, size, PANEL);
    struct hlo_node *live = hlo_from(body, HLO_SUB, (double)size, first);
    struct hlo_node *given =
        matrix_transpose(body, mirror_rows(body, matrix_block(body, a, NULL, first, size, PANEL)));
    struct hlo_node *above =
        matrix_block(body, upper, NULL, hlo_with(body, HLO_SUB, live, PANEL), size, PANEL);
    struct hlo_node *known =
        partial_dot(body, matrix_adjoint(body, mirror_columns(body, above)), upper, first);
    struct hlo_node **found = finish_panel(body, hlo_sub(body, given, known), live, loop.values[1]);
    struct hlo_node **last = hlo_for_end(
        &loop, (struct hlo_node *[]){matrix_update(body, upper, found[0], first, NULL), found[1]});
    return (struct cholesky){
        matrix_lower(graph, mirror_rows(graph, matrix_transpose(graph, last[0]))), last[1]};
}

struct cholesky factor_cholesky(struct hlo_graph *graph, struct hlo_node *a)
{
    bool is_blocked = is_large(graph, hlo_dim(a, 1), LEAST_BLOCKED_SIZE);
    return is_blocked ? factor_by_panels(graph, a) : factor_by_rows(graph, a);
}
