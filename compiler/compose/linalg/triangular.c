/* Substitution, a row in each round. A large system goes a panel of rows at a time, so that most of
 * its work is in products of matrices. */
#include "compose/linalg/triangular.h"

#include "compose/formula.h"
#include "support/integer.h"

enum {
    LEAST_BLOCKED_SIZE = 65,
    LEAST_BLOCKED_COLUMNS = 8, /* with fewer, reading the triangle takes the time in any case */
    WIDE_PANEL = 72,           /* enough rows to repay the packing of the product's right side */
    MOST_WIDE_PANELS = 8,      /* each reads all of the solution so far */
    NARROW_PANEL = 16,         /* the panels within a wide one */
};

/* Rows of x that are not yet found are zero, so a whole row of the triangle may multiply it. */
static struct hlo_node *substitute(struct hlo_graph *graph, struct hlo_node *triangle,
                                   struct hlo_node *b, bool backward)
{
    int64_t size = hlo_dim(triangle, 1);
    struct hlo_loop loop = loop_over(graph, size, NODES(hlo_filled(graph, b->type, b->dims, 0)));
    struct hlo_graph *body = loop.body;
    struct hlo_node *x = loop.values[0], *k = loop.counter;
    if (backward)
        k = counted_down(&loop, size);
    struct hlo_node *row = matrix_row(body, triangle, k), *j = column_numbers(body, triangle);
    struct hlo_node *known = hlo_dot(body, FORMULA(body, "j == k ? 0 : row", j, k, row), x);
    struct hlo_node *found = hlo_div(body, hlo_sub(body, matrix_row(body, b, k), known),
                                     matrix_entry(body, triangle, k, k));
    return hlo_for_end(&loop, (struct hlo_node *[]){matrix_update(body, x, found, k, NULL)})[0];
}

/* The solution takes the place of b, row by row. */
static struct hlo_node *solve_by_rows(struct hlo_graph *graph, struct hlo_node *a,
                                      struct hlo_node *b, struct hlo_node *columns)
{
    struct hlo_loop loop =
        loop_over(graph, hlo_dim(a, 1), NODES(matrix_trim(graph, b, NULL, columns)));
    struct hlo_graph *body = loop.body;
    struct hlo_node *x = loop.values[0], *k = loop.counter;
    struct hlo_node *known = partial_dot(body, matrix_row(body, a, k), x, k);
    struct hlo_node *found =
        hlo_div(body, hlo_sub(body, matrix_row(body, x, k), known), matrix_entry(body, a, k, k));
    x = matrix_trim(body, matrix_update(body, x, found, k, NULL), NULL, columns);
    return hlo_for_end(&loop, &x)[0];
}

/* The last panel may overlap the one before it, whose last rows it then finds again. */
struct hlo_node *solve_lower_trimmed(struct hlo_graph *graph, struct hlo_node *a,
                                     struct hlo_node *b, struct hlo_node *columns)
{
    int64_t size = hlo_dim(a, 1);
    if (size <= 2 * (int64_t)NARROW_PANEL)
        return solve_by_rows(graph, a, b, columns);
    bool is_wide = size > 2 * (int64_t)WIDE_PANEL;
    struct panels panels =
        panels_of(size, is_wide ? max64(WIDE_PANEL, size / MOST_WIDE_PANELS) : NARROW_PANEL);
    int64_t width = panels.width;
    struct hlo_loop loop =
        loop_over(graph, panels.count, NODES(matrix_zeros(graph, b, size, hlo_dim(b, 2))));
    struct hlo_graph *body = loop.body;
    struct hlo_node *x = loop.values[0], *first = panel_start(&loop, size, width);
    struct hlo_node *known =
        partial_dot(body, matrix_block(body, a, first, NULL, width, size), x, first);
    struct hlo_node *rest =
        hlo_sub(body, matrix_block(body, b, first, NULL, width, hlo_dim(b, 2)), known);
    struct hlo_node *found =
        solve_lower_trimmed(body, matrix_block(body, a, first, first, width, width), rest, columns);
    x = matrix_trim(body, matrix_update(body, x, found, first, NULL), NULL, columns);
    return hlo_for_end(&loop, &x)[0];
}

static bool is_worth_blocking(struct hlo_graph *graph, const struct hlo_node *a,
                              const struct hlo_node *b)
{
    return is_large(graph, hlo_dim(a, 1), LEAST_BLOCKED_SIZE) && hlo_dim(b, 1) == hlo_dim(a, 1) &&
           size_bound(hlo_sizes(graph), hlo_dim(b, 2)) >= LEAST_BLOCKED_COLUMNS;
}

struct hlo_node *solve_lower(struct hlo_graph *graph, struct hlo_node *a, struct hlo_node *b)
{
    if (is_worth_blocking(graph, a, b))
        return solve_lower_trimmed(graph, a, b, NULL);
    return substitute(graph, matrix_lower(graph, a), b, false);
}

struct hlo_node *solve_upper(struct hlo_graph *graph, struct hlo_node *a, struct hlo_node *b)
{
    if (is_worth_blocking(graph, a, b))
        return mirror_rows(graph, solve_lower(graph, mirror_both(graph, a), mirror_rows(graph, b)));
    return substitute(graph, matrix_upper(graph, a), b, true);
}
