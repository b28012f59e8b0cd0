/* Building blocks for linear algebra. They take empty matrices too, so the algorithms need not. */
#include "compose/linalg/matrix.h"

#include "compose/elementwise.h"
#include "compose/formula.h"
#include "hlo/control.h"
#include "support/integer.h"

#include <math.h>

struct hlo_loop loop_over(struct hlo_graph *graph, int64_t count, struct hlo_node *const *initial,
                          int value_count)
{
    return hlo_for_begin(graph, hlo_size(graph, DTYPE_S32, count), initial, value_count);
}

struct hlo_node *counted_down(const struct hlo_loop *loop, int64_t count)
{
    int64_t last = size_sub(hlo_sizes(loop->body), count, 1);
    return hlo_sub(loop->body, hlo_size(loop->body, DTYPE_S32, last), loop->counter);
}

bool is_large(const struct hlo_graph *graph, int64_t size, int64_t least)
{
    return !graph->module->is_for_microcontroller && !size_is_symbolic(size) && size >= least;
}

struct panels panels_of(int64_t size, int64_t widest)
{
    int64_t count = ceil_div(size, widest);
    return (struct panels){count, ceil_div(size, count)};
}

struct panels balanced_panels(int64_t size)
{
    enum { USUAL_LANES = 8 };
    return panels_of(size, round_up((int64_t)sqrt(2 * (double)size), USUAL_LANES));
}

struct hlo_node *panel_start(const struct hlo_loop *loop, int64_t size, int64_t width)
{
    struct hlo_node *start = hlo_with_size(loop->body, HLO_MUL, loop->counter, width);
    return hlo_with_size(loop->body, HLO_MIN, start, size - width);
}

struct hlo_node *row_numbers(struct hlo_graph *graph, const struct hlo_node *a)
{
    return hlo_iota(graph, DTYPE_S32, DIMS(hlo_dim(a, 1), 1), 0);
}

struct hlo_node *column_numbers(struct hlo_graph *graph, const struct hlo_node *a)
{
    return hlo_iota(graph, DTYPE_S32, DIMS(hlo_dim(a, 2)), 0);
}

/* Only a loop of no rounds asks for a block that is larger than its matrix. */
static bool block_fits(const struct hlo_node *a, struct dims block)
{
    struct sizes *sizes = hlo_sizes(a->graph);
    return size_at_most(sizes, block.at[1], hlo_dim(a, 1)) != 0 &&
           size_at_most(sizes, block.at[2], hlo_dim(a, 2)) != 0;
}

struct hlo_node *matrix_block(struct hlo_graph *graph, struct hlo_node *a, struct hlo_node *row,
                              struct hlo_node *column, int64_t rows, int64_t columns)
{
    struct dims dims = DIMS(hlo_dim(a, 0), rows, columns);
    if (!block_fits(a, dims))
        return hlo_filled(graph, a->type, dims, 0);
    return hlo_dynamic_slice(graph, a, (struct hlo_node *[]){NULL, row, column}, dims);
}

struct hlo_node *matrix_row(struct hlo_graph *graph, struct hlo_node *a, struct hlo_node *row)
{
    return matrix_block(graph, a, row, NULL, 1, hlo_dim(a, 2));
}

struct hlo_node *matrix_column(struct hlo_graph *graph, struct hlo_node *a, struct hlo_node *column)
{
    return matrix_block(graph, a, NULL, column, hlo_dim(a, 1), 1);
}

struct hlo_node *matrix_entry(struct hlo_graph *graph, struct hlo_node *a, struct hlo_node *row,
                              struct hlo_node *column)
{
    return matrix_block(graph, a, row, column, 1, 1);
}

struct hlo_node *matrix_diagonal(struct hlo_graph *graph, struct hlo_node *a)
{
    int64_t batch = hlo_dim(a, 0), rows = hlo_dim(a, 1), columns = hlo_dim(a, 2);
    int64_t count = size_min(hlo_sizes(graph), rows, columns);
    if (dims_are_symbolic(DIMS(rows, columns))) {
        struct hlo_node *steps = hlo_iota(graph, DTYPE_S32, DIMS(1, count), 1);
        return count == 0 ? hlo_filled(graph, a->type, DIMS(batch, 1, 0), 0)
                          : hlo_gather(graph, a, NODES(steps, steps), 1, 0);
    }
    struct hlo_node *flat = hlo_reshape(graph, a, DIMS(batch, 1, rows * columns));
    return hlo_slice(graph, flat, DIMS(0, 0, 0), DIMS(batch, 1, count), DIMS(1, 1, columns + 1));
}

struct hlo_node *matrix_update(struct hlo_graph *graph, struct hlo_node *a, struct hlo_node *block,
                               struct hlo_node *row, struct hlo_node *column)
{
    if (!block_fits(a, block->dims))
        return a;
    return hlo_dynamic_update(graph, a, block, (struct hlo_node *[]){NULL, row, column});
}

struct hlo_node *matrix_take_rows(struct hlo_graph *graph, struct hlo_node *a,
                                  struct hlo_node *order)
{
    if (hlo_count(a) == 0)
        return hlo_filled(graph, a->type, dims_with(a->dims, 1, hlo_dim(order, 1)), 0);
    return hlo_gather(graph, a, NODES(order), 1, 1);
}

struct hlo_node *matrix_take_columns(struct hlo_graph *graph, struct hlo_node *a,
                                     struct hlo_node *order)
{
    if (hlo_count(a) == 0)
        return matrix_zeros(graph, a, hlo_dim(a, 1), hlo_dim(order, 1));
    return hlo_gather(graph, a, NODES(order), 2, 1);
}

/* A mask or a trim, whose operands ops.def lists. */
static struct hlo_node *limited(struct hlo_graph *graph, enum hlo_op op, struct hlo_node *a,
                                struct hlo_node *rows, struct hlo_node *columns)
{
    struct hlo_node *lengths[] = {NULL, rows, columns}, *operands[6] = {a};
    struct hlo_attrs attrs = {0};
    int count = 1;
    if (op == HLO_MASK)
        operands[count++] = hlo_scalar(graph, a->type, 0);
    for (int axis = 1; axis <= 2; axis++)
        if (lengths[axis]) {
            dims_push(&attrs.axes, axis);
            operands[count++] = lengths[axis];
        }
    for (int i = 0; op == HLO_MASK && i < attrs.axes.count; i++)
        operands[count++] = hlo_integer(graph, DTYPE_S32, 0);
    return attrs.axes.count ? hlo_add_node(graph, op, a->type, a->dims, operands, count, &attrs)
                            : a;
}

struct hlo_node *matrix_trim(struct hlo_graph *graph, struct hlo_node *a, struct hlo_node *rows,
                             struct hlo_node *columns)
{
    return limited(graph, HLO_TRIM, a, rows, columns);
}

struct hlo_node *matrix_mask(struct hlo_graph *graph, struct hlo_node *a, struct hlo_node *rows,
                             struct hlo_node *columns)
{
    return limited(graph, HLO_MASK, a, rows, columns);
}

struct hlo_node *partial_dot(struct hlo_graph *graph, struct hlo_node *a, struct hlo_node *b,
                             struct hlo_node *terms)
{
    return hlo_dot(graph, matrix_mask(graph, a, NULL, terms), matrix_mask(graph, b, terms, NULL));
}

struct hlo_node *mirror_rows(struct hlo_graph *graph, struct hlo_node *a)
{
    return hlo_reverse(graph, a, DIMS(1));
}

struct hlo_node *mirror_columns(struct hlo_graph *graph, struct hlo_node *a)
{
    return hlo_reverse(graph, a, DIMS(2));
}

struct hlo_node *mirror_both(struct hlo_graph *graph, struct hlo_node *a)
{
    return hlo_reverse(graph, a, DIMS(1, 2));
}

struct hlo_node *matrix_extend(struct hlo_graph *graph, struct hlo_node *a, int64_t rows,
                               int64_t columns)
{
    return hlo_pad(graph, a, hlo_scalar(graph, a->type, 0), DIMS(0, 0, 0), DIMS(0, rows, columns),
                   NO_DIMS);
}

struct hlo_node *matrix_zeros(struct hlo_graph *graph, const struct hlo_node *a, int64_t rows,
                              int64_t columns)
{
    return hlo_filled(graph, a->type, DIMS(hlo_dim(a, 0), rows, columns), 0);
}

struct hlo_node *matrix_as_list(struct hlo_graph *graph, struct hlo_node *a)
{
    return hlo_reshape(graph, a, dims_remove(a->dims, hlo_dim(a, 2) == 1 ? 2 : 1));
}

struct hlo_node *matrix_lower(struct hlo_graph *graph, struct hlo_node *a)
{
    struct hlo_node *i = row_numbers(graph, a), *j = column_numbers(graph, a);
    return FORMULA(graph, "i >= j ? a : 0", i, j, a);
}

struct hlo_node *matrix_upper(struct hlo_graph *graph, struct hlo_node *a)
{
    struct hlo_node *i = row_numbers(graph, a), *j = column_numbers(graph, a);
    return FORMULA(graph, "i <= j ? a : 0", i, j, a);
}

struct hlo_node *matrix_transpose(struct hlo_graph *graph, struct hlo_node *a)
{
    return hlo_transpose(graph, a, DIMS(0, 2, 1));
}

struct hlo_node *matrix_adjoint(struct hlo_graph *graph, struct hlo_node *a)
{
    return tensor_conjugate(graph, matrix_transpose(graph, a));
}

struct hlo_node *matrix_identity(struct hlo_graph *graph, enum dtype type, struct dims dims)
{
    struct hlo_node *on_diagonal = hlo_binary(graph, HLO_EQ, hlo_iota(graph, DTYPE_S32, dims, 1),
                                              hlo_iota(graph, DTYPE_S32, dims, 2));
    return hlo_convert(graph, on_diagonal, type);
}

struct hlo_node *matrix_reduce(struct hlo_graph *graph, enum hlo_op combiner, struct hlo_node *a)
{
    return hlo_reduce_keeping(graph, combiner, a, DIMS(1, 2));
}

struct hlo_node *matrix_scale(struct hlo_graph *graph, struct hlo_node *a)
{
    struct hlo_node *largest = matrix_reduce(graph, HLO_MAX, hlo_unary(graph, HLO_ABS, a));
    return FORMULA(graph, "largest <= 0 ? 1 : largest", largest);
}

struct hlo_node *nan_unless(struct hlo_graph *graph, struct hlo_node *valid, struct hlo_node *a)
{
    return tensor_mask(graph, valid, a, NAN);
}

struct hlo_node *add_to_diagonal(struct hlo_graph *graph, struct hlo_node *a,
                                 struct hlo_node *shift)
{
    struct hlo_node *i = row_numbers(graph, a), *j = column_numbers(graph, a);
    return FORMULA(graph, "i == j ? a + shift : a", i, j, a, shift);
}
