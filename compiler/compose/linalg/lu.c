/* Gaussian elimination, a column in each round or, for a large matrix, a panel of columns. Pivots
 * are chosen as TensorFlow's are. */
#include "compose/linalg/lu.h"

#include "compose/formula.h"
#include "compose/linalg/triangular.h"

enum { LEAST_BLOCKED_SIZE = 40 };

/* The first row from k on with the largest magnitude in column k, as [batch, 1, 1]. */
static struct hlo_node *pivot_row(struct hlo_graph *graph, struct hlo_node *a, struct hlo_node *k)
{
    struct hlo_node *column = matrix_column(graph, a, k), *i = row_numbers(graph, a);
    struct hlo_node *score =
        FORMULA(graph, "i >= k & column == column ? abs(column) : -1", i, k, column);
    struct hlo_node *best = matrix_reduce(graph, HLO_MAX, score);
    return matrix_reduce(graph, HLO_MIN,
                         FORMULA(graph, "i >= k & score == best ? i : inf", i, k, score, best));
}

static struct hlo_node *row_of_each(struct hlo_graph *graph, struct hlo_node *a, struct hlo_node *p)
{
    return matrix_take_rows(graph, a, hlo_reshape(graph, p, DIMS(hlo_dim(a, 0), 1)));
}

static struct hlo_node *swap_rows(struct hlo_graph *graph, struct hlo_node *a, struct hlo_node *k,
                                  struct hlo_node *p)
{
    struct hlo_node *at_k = matrix_row(graph, a, k), *at_p = row_of_each(graph, a, p);
    struct hlo_node *i = row_numbers(graph, a);
    return FORMULA(graph, "i == k ? at_p : i == p ? at_k : a", i, k, p, at_k, at_p, a);
}

static struct lu factor_by_columns(struct hlo_graph *graph, struct hlo_node *a)
{
    int64_t batch = hlo_dim(a, 0), size = hlo_dim(a, 1);
    struct hlo_loop loop =
        loop_over(graph, size,
                  NODES(a, hlo_iota(graph, DTYPE_S32, DIMS(batch, size, 1), 1),
                        hlo_filled(graph, DTYPE_BOOL, DIMS(batch, 1, 1), false)));
    struct hlo_graph *body = loop.body;
    struct hlo_node *odd = loop.values[2], *k = loop.counter;
    a = loop.values[0];
    struct hlo_node *p = pivot_row(body, a, k), *row = row_of_each(body, a, p);
    struct hlo_node *pivot = matrix_column(body, row, k);
    struct hlo_node *column = swap_rows(body, matrix_column(body, a, k), k, p);
    struct hlo_node *factor = FORMULA(body, "pivot == 0 ? column : column / pivot", column, pivot);
    struct hlo_node *i = row_numbers(body, a), *j = column_numbers(body, a);
    a = swap_rows(body, a, k, p);
    a = FORMULA(body, "i <= k | j < k ? a : j == k ? factor : a - factor * row", i, j, k, a, factor,
                row);
    struct hlo_node **last =
        hlo_for_end(&loop, (struct hlo_node *[]){a, swap_rows(body, loop.values[1], k, p),
                                                 FORMULA(body, "odd ^ (p != k)", odd, p, k)});
    return (struct lu){last[0], hlo_reshape(graph, last[1], DIMS(batch, size)), last[2]};
}

/* A factorized panel. Its rows have not moved: two permutations say where they belong. */
struct eliminated {
    struct hlo_node *factors; /* a row for each step, with the multiplier of each row */
    struct hlo_node *upper;   /* the pivots' rows, with mirrored columns */
    struct hlo_node *place;   /* as a row: where each row goes */
    struct hlo_node *source;  /* its inverse */
    struct hlo_node *odd;
};

/* The place of the row with the largest magnitude, among those up to place k. The matrix is
 * mirrored, so the last place wins a tie. */
static struct hlo_node *pivot_place(struct hlo_graph *graph, struct hlo_node *column,
                                    struct hlo_node *place, struct hlo_node *k,
                                    struct hlo_node *live)
{
    struct hlo_node *score =
        FORMULA(graph, "place <= k & column == column ? abs(column) : -1", place, k, column);
    struct hlo_node *best = matrix_reduce(graph, HLO_MAX, matrix_mask(graph, score, NULL, live));
    struct hlo_node *rivals =
        FORMULA(graph, "place <= k & score >= best ? place : -1", place, k, score, best);
    rivals = matrix_reduce(graph, HLO_MAX, rivals);
    return FORMULA(graph, "rivals < 0 ? k : rivals", rivals, k);
}

/* `panel` has a row for each of its columns, and is mirrored. Its first `live` columns count. */
static struct eliminated eliminate_panel(struct hlo_graph *graph, struct hlo_node *panel,
                                         struct hlo_node *live, struct hlo_node *odd)
{
    int64_t width = hlo_dim(panel, 1), size = hlo_dim(panel, 2);
    struct hlo_node *unmoved = hlo_iota(graph, DTYPE_S32, DIMS(hlo_dim(panel, 0), 1, size), 2);
    struct hlo_loop loop = loop_over(graph, width,
                                     NODES(matrix_zeros(graph, panel, width, size),
                                           matrix_zeros(graph, panel, width, width), unmoved,
                                           unmoved, odd, matrix_trim(graph, panel, NULL, live)));
    struct hlo_graph *body = loop.body;
    struct hlo_node *step = loop.counter, *k = FORMULA(body, "live - 1 - step", live, step);
    struct hlo_node *place = loop.values[2], *source = loop.values[3];
    odd = loop.values[4];
    panel = loop.values[5];

    struct hlo_node *left = counted_down(&loop, width), *j = column_numbers(body, panel);
    struct hlo_node *column = matrix_trim(body, matrix_row(body, panel, left), NULL, live);
    struct hlo_node *p = pivot_place(body, column, place, k, live);
    struct hlo_node *at_p = matrix_take_columns(body, source, matrix_as_list(body, p));
    struct hlo_node *at_k = matrix_column(body, source, k);
    struct hlo_node *row = matrix_take_columns(body, panel, matrix_as_list(body, at_p));
    struct hlo_node *pivot = matrix_row(body, row, left);
    struct hlo_node *factor = matrix_trim(
        body, FORMULA(body, "pivot == 0 ? column : column / pivot", column, pivot), NULL, live);
    struct hlo_node *next[] = {
        matrix_trim(body, matrix_update(body, loop.values[0], factor, step, NULL), NULL, live),
        matrix_update(body, loop.values[1], matrix_transpose(body, row), step, NULL),
        FORMULA(body, "place == p ? k : place == k ? p : place", place, p, k),
        FORMULA(body, "j == k ? at_p : j == p ? at_k : source", j, k, p, at_p, at_k, source),
        FORMULA(body, "odd ^ (p != k)", odd, p, k),
        matrix_trim(body, FORMULA(body, "panel - row * factor", panel, row, factor), left, live),
    };
    struct hlo_node **last = hlo_for_end(&loop, next);
    return (struct eliminated){last[0], last[1], last[2], last[3], last[4]};
}

/* The values that the loop over panels carries. */
enum {
    REST,  /* what is left to eliminate, mirrored */
    LOWER, /* L, with its rows where they were at first, so that no later swap moves them */
    UPPER, /* U, with mirrored columns */
    PLACE, /* where each of the first rows is by now */
    ORDER, /* its inverse */
    ODD,
};

static struct hlo_node **eliminate_panels(struct hlo_graph *graph, struct hlo_node *a,
                                          struct panels panels)
{
    int64_t batch = hlo_dim(a, 0), size = hlo_dim(a, 1), width = panels.width;
    struct hlo_node *unmoved = hlo_iota(graph, DTYPE_S32, DIMS(batch, 1, size), 2);
    struct hlo_node *zeros = matrix_zeros(graph, a, size, size);
    struct hlo_loop loop =
        loop_over(graph, panels.count,
                  NODES(a, zeros, zeros, unmoved, unmoved,
                        hlo_filled(graph, DTYPE_BOOL, DIMS(batch, 1, 1), false)));
    struct hlo_graph *body = loop.body;
    struct hlo_node *rest = loop.values[REST], *first = panel_start(&loop, size, width);
    struct hlo_node *live = hlo_from(body, HLO_SUB, (double)size, first);
    struct hlo_node *left = hlo_with_size(body, HLO_SUB, live, width);
    struct eliminated panel = eliminate_panel(
        body, matrix_transpose(body, matrix_block(body, rest, NULL, left, size, width)), live,
        loop.values[ODD]);

    struct hlo_node *source = matrix_as_list(body, panel.source);
    struct hlo_node *factors = matrix_trim(body, matrix_transpose(body, panel.factors), live, NULL);
    factors = matrix_trim(body, matrix_take_rows(body, factors, source), live, NULL);
    rest = matrix_trim(body, matrix_take_rows(body, rest, source), live, left);
    struct hlo_node *corner =
        mirror_rows(body, matrix_block(body, factors, left, NULL, width, width));
    struct hlo_node *i = row_numbers(body, corner), *j = column_numbers(body, corner);
    struct hlo_node *upper = solve_lower_trimmed(
        body, FORMULA(body, "i == j ? 1 : corner", i, j, corner),
        mirror_rows(body, matrix_block(body, rest, left, NULL, width, size)), left);
    struct hlo_node *place =
        matrix_take_columns(body, panel.place, matrix_as_list(body, loop.values[PLACE]));
    struct hlo_node *next[] = {
        [REST] = matrix_trim(body, hlo_sub(body, rest, hlo_dot(body, factors, upper)), left, left),
        [LOWER] = matrix_update(body, loop.values[LOWER],
                                matrix_take_rows(body, factors, matrix_as_list(body, place)), NULL,
                                first),
        [UPPER] = matrix_update(body, matrix_update(body, loop.values[UPPER], upper, first, NULL),
                                panel.upper, first, left),
        [PLACE] = place,
        [ORDER] = matrix_take_columns(body, loop.values[ORDER], source),
        [ODD] = panel.odd,
    };
    return hlo_for_end(&loop, next);
}

/* Rows and columns of zeros come before a's own, to fill the panels. Their steps change nothing. */
static struct lu factor_by_panels(struct hlo_graph *graph, struct hlo_node *a)
{
    int64_t size = hlo_dim(a, 1);
    struct panels panels = balanced_panels(size);
    int64_t added = panels.count * panels.width - size;
    struct hlo_node **last =
        eliminate_panels(graph, matrix_extend(graph, mirror_both(graph, a), added, added), panels);
    struct hlo_node *order = matrix_as_list(
        graph, mirror_columns(graph, hlo_slice_axis(graph, last[ORDER], 2, 0, size)));
    struct hlo_node *lower =
        matrix_take_rows(graph, hlo_slice_axis(graph, last[LOWER], 2, added, size), order);
    struct hlo_node *upper =
        mirror_columns(graph, hlo_slice(graph, last[UPPER], DIMS(0, added, 0), a->dims, NO_DIMS));
    struct hlo_node *i = row_numbers(graph, a), *j = column_numbers(graph, a);
    return (struct lu){FORMULA(graph, "i > j ? lower : upper", i, j, lower, upper),
                       hlo_from(graph, HLO_SUB, (double)size - 1, order), last[ODD]};
}

struct lu factor_lu(struct hlo_graph *graph, struct hlo_node *a)
{
    bool is_blocked = is_large(graph, hlo_dim(a, 1), LEAST_BLOCKED_SIZE);
    return is_blocked ? factor_by_panels(graph, a) : factor_by_columns(graph, a);
}

void check_pivots(struct hlo_graph *graph, struct hlo_node *triangular)
{
    hlo_check(graph, hlo_with(graph, HLO_NE, matrix_diagonal(graph, triangular), 0),
              HLO_FAILURE_INVALID_ARGUMENT);
}
