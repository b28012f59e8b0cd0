/* Signs are chosen as TensorFlow's are. A large matrix is transposed and mirrored, and meets a
 * panel of reflectors at a time, as one product. */
#include "compose/linalg/householder.h"

#include "compose/elementwise.h"
#include "compose/formula.h"
#include "compose/linalg/triangular.h"

enum { LEAST_BLOCKED_ROWS = 80, LEAST_BLOCKED_COLUMNS = 40 };

/* For a vector x, of which `head` is kept, and the elements `in_tail` are cleared. */
static struct reflector reflector_of(struct hlo_graph *graph, struct hlo_node *x,
                                     struct hlo_node *head, struct hlo_node *is_head,
                                     struct hlo_node *in_tail)
{
    struct hlo_node *tail =
        matrix_reduce(graph, HLO_ADD, FORMULA(graph, "in_tail ? norm(x) : 0", in_tail, x));
    struct hlo_node *clear = FORMULA(graph, "tail + norm(imag(head)) <= tiny(tail)", tail, head);
    struct hlo_node *length = FORMULA(graph, "sqrt(norm(head) + tail)", head, tail);
    length = FORMULA(graph, "real(head) >= 0 ? length : -length", head, length);
    return (struct reflector){
        FORMULA(graph, "in_tail & !clear ? x / (head + length) : as(head, is_head)", in_tail, clear,
                x, head, length, is_head),
        FORMULA(graph, "clear ? 0 : conj(head + length) / length", clear, head, length),
        FORMULA(graph, "clear ? real(head) : -length", clear, head, length),
    };
}

struct reflector reflector_for(struct hlo_graph *graph, struct hlo_node *column, struct hlo_node *k)
{
    struct hlo_node *i = row_numbers(graph, column);
    return reflector_of(graph, column, matrix_row(graph, column, k), FORMULA(graph, "i == k", i, k),
                        FORMULA(graph, "i > k", i, k));
}

struct reflector reflector_for_row(struct hlo_graph *graph, struct hlo_node *row,
                                   struct hlo_node *length)
{
    struct hlo_node *j = column_numbers(graph, row), *k = hlo_with(graph, HLO_SUB, length, 1);
    row = matrix_trim(graph, row, NULL, length);
    struct hlo_node *head = matrix_column(graph, row, k);
    return reflector_of(graph, row, FORMULA(graph, "k < 0 ? 0 : head", k, head),
                        FORMULA(graph, "j == k", j, k), FORMULA(graph, "j < k", j, k));
}

struct hlo_node *reflect(struct hlo_graph *graph, struct reflector reflector, struct hlo_node *a)
{
    struct hlo_node *along = hlo_dot(graph, matrix_adjoint(graph, reflector.v), a);
    return hlo_sub(graph, a, hlo_mul(graph, reflector.v, hlo_mul(graph, reflector.weight, along)));
}

/* The product of a panel of reflectors is I - adjoint(vectors) t vectors, where t is a triangle.
 * Only the first `length` columns of the vectors are not zero. */
struct block_reflector {
    struct hlo_node *vectors, *t, *length;
};

/* t = (I + W S)^-1 W, where W has the weights, and S the vectors' products above its diagonal. */
static struct block_reflector join_reflectors(struct hlo_graph *graph, struct hlo_node *vectors,
                                              struct hlo_node *weights, struct hlo_node *length)
{
    struct hlo_node *s = partial_dot(graph, vectors, matrix_adjoint(graph, vectors), length);
    struct hlo_node *i = row_numbers(graph, s), *j = column_numbers(graph, s);
    struct hlo_node *t =
        solve_upper(graph, FORMULA(graph, "i == j ? 1 : weights * s", i, j, weights, s),
                    FORMULA(graph, "i == j ? weights : 0", i, j, weights));
    return (struct block_reflector){vectors, t, length};
}

/* a's first `rows` times the reflectors, trimmed to what they change. NULL means all rows. */
static struct hlo_node *reflect_block(struct hlo_graph *graph, struct block_reflector block,
                                      struct hlo_node *a, struct hlo_node *rows)
{
    struct hlo_node *along =
        partial_dot(graph, a, matrix_adjoint(graph, block.vectors), block.length);
    struct hlo_node *change = hlo_dot(graph, hlo_dot(graph, along, block.t), block.vectors);
    return matrix_trim(graph, hlo_sub(graph, a, change), rows, block.length);
}

/* Copies the `width` rows (axis 1) or columns that end at `end`. */
static struct hlo_node *copy_strip(struct hlo_graph *graph, struct hlo_node *to,
                                   struct hlo_node *from, int axis, struct hlo_node *end,
                                   int64_t width)
{
    struct hlo_node *starts[3] = {0};
    starts[axis] = hlo_with_size(graph, HLO_SUB, end, width);
    struct hlo_node *strip =
        hlo_dynamic_slice(graph, from, starts, dims_with(from->dims, axis, width));
    return hlo_dynamic_update(graph, to, strip, starts);
}

/* Each panel of reflectors reaches one more strip of the given columns. Of an identity, it also
 * changes only one more strip of rows. */
static struct hlo_node *reflect_back(struct hlo_graph *graph, struct hlo_node *vectors,
                                     struct hlo_node *weights, struct hlo_node *given,
                                     bool is_identity)
{
    struct dims dims = given->dims;
    struct panels panels = balanced_panels(hlo_dim(vectors, 1));
    int64_t added = panels.count * panels.width - hlo_dim(vectors, 1), size = dims.at[2] + added;
    vectors = mirror_columns(graph, matrix_extend(graph, vectors, added, added));
    weights = matrix_extend(graph, weights, added, 0);
    given = mirror_both(graph, matrix_extend(graph, given, is_identity ? added : 0, added));
    struct hlo_loop loop = loop_over(graph, panels.count, NODES(given));
    struct hlo_graph *body = loop.body;
    struct hlo_node *first =
        hlo_with_size(body, HLO_MUL, counted_down(&loop, panels.count), panels.width);
    struct block_reflector block =
        join_reflectors(body, matrix_block(body, vectors, first, NULL, panels.width, size),
                        matrix_block(body, weights, first, NULL, panels.width, 1),
                        hlo_from(body, HLO_SUB, (double)size, first));
    block.t = matrix_adjoint(body, block.t);
    struct hlo_node *a = copy_strip(body, loop.values[0], given, 2, block.length, panels.width);
    struct hlo_node *rows = NULL;
    if (is_identity) {
        rows = hlo_from(body, HLO_SUB, (double)hlo_dim(given, 1), first);
        a = copy_strip(body, a, given, 1, rows, panels.width);
    }
    a = reflect_block(body, block, a, rows);
    return hlo_slice(graph, mirror_both(graph, hlo_for_end(&loop, &a)[0]), DIMS(0, 0, 0), dims,
                     NO_DIMS);
}

struct hlo_node *reflect_rows_back(struct hlo_graph *graph, struct hlo_node *vectors,
                                   struct hlo_node *weights, struct hlo_node *rows)
{
    return reflect_back(graph, vectors, weights, rows, false);
}

static bool is_worth_blocking(const struct hlo_graph *graph, int64_t rows, int64_t columns)
{
    return is_large(graph, rows, LEAST_BLOCKED_ROWS) &&
           is_large(graph, columns, LEAST_BLOCKED_COLUMNS);
}

struct hlo_node *multiply_reflectors(struct hlo_graph *graph, struct hlo_node *vectors,
                                     struct hlo_node *weights, int64_t columns)
{
    int64_t count = hlo_dim(vectors, 1);
    struct dims dims = DIMS(hlo_dim(vectors, 0), hlo_dim(vectors, 2), columns);
    if (is_worth_blocking(graph, dims.at[1], count) && is_large(graph, columns, count)) {
        struct hlo_node *rows =
            matrix_identity(graph, vectors->type, DIMS(dims.at[0], columns, dims.at[1]));
        return matrix_transpose(graph, reflect_back(graph, vectors, weights, rows, true));
    }
    struct hlo_loop loop =
        loop_over(graph, count, NODES(matrix_identity(graph, vectors->type, dims)));
    struct hlo_graph *body = loop.body;
    struct hlo_node *k = counted_down(&loop, count);
    struct reflector adjoint = {matrix_transpose(body, matrix_row(body, vectors, k)),
                                tensor_conjugate(body, matrix_row(body, weights, k)), NULL};
    return hlo_for_end(&loop, (struct hlo_node *[]){reflect(body, adjoint, loop.values[0])})[0];
}

static struct householder factor_by_columns(struct hlo_graph *graph, struct hlo_node *a)
{
    int64_t batch = hlo_dim(a, 0), rows = hlo_dim(a, 1),
            count = size_min(hlo_sizes(graph), rows, hlo_dim(a, 2));
    struct hlo_loop loop =
        loop_over(graph, count,
                  NODES(a, hlo_filled(graph, a->type, DIMS(batch, count, rows), 0),
                        hlo_filled(graph, a->type, DIMS(batch, count, 1), 0)));
    struct hlo_graph *body = loop.body;
    struct hlo_node *k = loop.counter;
    struct reflector reflector = reflector_for(body, matrix_column(body, loop.values[0], k), k);
    struct hlo_node *next[] = {
        reflect(body, reflector, loop.values[0]),
        matrix_update(body, loop.values[1], matrix_transpose(body, reflector.v), k, NULL),
        matrix_update(body, loop.values[2], reflector.weight, k, NULL),
    };
    struct hlo_node **last = hlo_for_end(&loop, next);
    return (struct householder){last[0], last[1], last[2]};
}

/* The vectors and the weights of the reflectors that clear a panel's rows, from its last row up. */
static struct hlo_node **clear_panel(struct hlo_graph *graph, struct hlo_node *panel,
                                     struct hlo_node *length)
{
    int64_t width = hlo_dim(panel, 1);
    struct hlo_loop loop = loop_over(graph, width,
                                     NODES(matrix_zeros(graph, panel, width, hlo_dim(panel, 2)),
                                           matrix_zeros(graph, panel, width, 1),
                                           matrix_trim(graph, panel, NULL, length)));
    struct hlo_graph *body = loop.body;
    struct hlo_node *k = loop.counter, *left = counted_down(&loop, width);
    panel = loop.values[2];
    struct reflector found =
        reflector_for_row(body, matrix_row(body, panel, left), hlo_sub(body, length, k));
    struct hlo_node *along = partial_dot(body, panel, matrix_adjoint(body, found.v), length);
    struct hlo_node *change = hlo_mul(body, hlo_mul(body, along, found.weight), found.v);
    struct hlo_node *next[] = {
        matrix_update(body, loop.values[0], found.v, k, NULL),
        matrix_update(body, loop.values[1], found.weight, k, NULL),
        matrix_trim(body, hlo_sub(body, panel, change), left, length),
    };
    return hlo_for_end(&loop, next);
}

/* Rows and columns of zeros fill the last panel. Their reflectors change nothing. */
static struct householder factor_by_panels(struct hlo_graph *graph, struct hlo_node *a)
{
    int64_t batch = hlo_dim(a, 0), count = size_min(hlo_sizes(graph), hlo_dim(a, 1), hlo_dim(a, 2));
    struct panels panels = balanced_panels(count);
    int64_t steps = panels.count * panels.width, added = steps - count;
    int64_t rows = hlo_dim(a, 1) + added, columns = hlo_dim(a, 2) + added;
    struct hlo_node *rest =
        mirror_both(graph, matrix_extend(graph, matrix_transpose(graph, a), added, added));
    struct hlo_loop loop =
        loop_over(graph, panels.count,
                  NODES(rest, matrix_zeros(graph, a, steps, rows), matrix_zeros(graph, a, steps, 1),
                        matrix_zeros(graph, a, columns, steps)));
    struct hlo_graph *body = loop.body;
    struct hlo_node *first = panel_start(&loop, steps, panels.width);
    struct hlo_node *length = hlo_from(body, HLO_SUB, (double)rows, first);
    struct hlo_node *live = hlo_from(body, HLO_SUB, (double)columns, first);
    struct hlo_node *panel =
        matrix_block(body, loop.values[0], hlo_with_size(body, HLO_SUB, live, panels.width), NULL,
                     panels.width, rows);
    struct hlo_node **found = clear_panel(body, panel, length);
    rest = reflect_block(body, join_reflectors(body, found[0], found[1], length), loop.values[0],
                         live);
    struct hlo_node *finished =
        matrix_block(body, rest, NULL, hlo_with_size(body, HLO_SUB, length, panels.width), columns,
                     panels.width);
    struct hlo_node *next[] = {
        rest,
        matrix_update(body, loop.values[1], found[0], first, NULL),
        matrix_update(body, loop.values[2], found[1], first, NULL),
        matrix_update(body, loop.values[3], mirror_columns(body, finished), NULL, first),
    };
    struct hlo_node **last = hlo_for_end(&loop, next);
    struct hlo_node *r = matrix_upper(graph, matrix_transpose(graph, mirror_rows(graph, last[3])));
    r = matrix_extend(graph, r, rows - steps, 0);
    return (struct householder){
        hlo_slice(graph, r, DIMS(0, 0, 0), a->dims, NO_DIMS),
        hlo_slice(graph, mirror_columns(graph, last[1]), DIMS(0, 0, 0),
                  DIMS(batch, count, hlo_dim(a, 1)), NO_DIMS),
        hlo_slice_axis(graph, last[2], 1, 0, count),
    };
}

struct householder factor_householder(struct hlo_graph *graph, struct hlo_node *a)
{
    bool is_blocked = is_worth_blocking(graph, hlo_dim(a, 1), hlo_dim(a, 2));
    return is_blocked ? factor_by_panels(graph, a) : factor_by_columns(graph, a);
}

struct qr factor_qr(struct hlo_graph *graph, struct hlo_node *a, bool full)
{
    struct householder found = factor_householder(graph, a);
    int64_t inner = hlo_dim(full ? a : found.vectors, 1);
    return (struct qr){multiply_reflectors(graph, found.vectors, found.weights, inner),
                       matrix_upper(graph, hlo_slice_axis(graph, found.r, 1, 0, inner))};
}
