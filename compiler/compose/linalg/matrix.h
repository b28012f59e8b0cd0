/* Stacks of matrices, [batch, rows, columns], for the loops of linear algebra. Those loops work on
 * whole rows and matrices under masks, so that every shape stays fixed. Positions are s32 scalars.
 */
#ifndef TFCC_COMPOSE_LINALG_MATRIX_H
#define TFCC_COMPOSE_LINALG_MATRIX_H

#include "hlo/builder.h"
#include "hlo/control.h"

/* A loop whose count is a size. */
struct hlo_loop loop_over(struct hlo_graph *graph, int64_t count, struct hlo_node *const *initial,
                          int value_count);

/* From count - 1 in the first round to 0 in the last. */
struct hlo_node *counted_down(const struct hlo_loop *loop, int64_t count);

/* Whether a method for large matrices may be used: the size is fixed and at least `least`, and the
 * target can spare the code and the memory. */
bool is_large(const struct hlo_graph *graph, int64_t size, int64_t least);

/* Equal panels that cover a size, and overshoot it as little as they can. */
struct panels {
    int64_t count, width;
};

struct panels panels_of(int64_t size, int64_t widest);

/* For a method that passes over the rest of the matrix after each panel, and over the panel after
 * each step. The two cost the same at a width near the root of the size. */
struct panels balanced_panels(int64_t size);

/* The first row of a round's panel. The last panel moves back, to end where the matrix does. */
struct hlo_node *panel_start(const struct hlo_loop *loop, int64_t size, int64_t width);

/* Each element's row or column number, in sizes that broadcast to a's. */
struct hlo_node *row_numbers(struct hlo_graph *graph, const struct hlo_node *a);
struct hlo_node *column_numbers(struct hlo_graph *graph, const struct hlo_node *a);

/* Parts of each matrix, as matrices. A NULL position is 0. */
struct hlo_node *matrix_block(struct hlo_graph *graph, struct hlo_node *a, struct hlo_node *row,
                              struct hlo_node *column, int64_t rows, int64_t columns);
struct hlo_node *matrix_row(struct hlo_graph *graph, struct hlo_node *a, struct hlo_node *row);
struct hlo_node *matrix_column(struct hlo_graph *graph, struct hlo_node *a,
                               struct hlo_node *column);
struct hlo_node *matrix_entry(struct hlo_graph *graph, struct hlo_node *a, struct hlo_node *row,
                              struct hlo_node *column);
struct hlo_node *matrix_diagonal(struct hlo_graph *graph, struct hlo_node *a); /* as a row */

/* a, with `block` written at a position. */
struct hlo_node *matrix_update(struct hlo_graph *graph, struct hlo_node *a, struct hlo_node *block,
                               struct hlo_node *row, struct hlo_node *column);

/* The rows or the columns that `order`, [batch, count], names. */
struct hlo_node *matrix_take_rows(struct hlo_graph *graph, struct hlo_node *a,
                                  struct hlo_node *order);
struct hlo_node *matrix_take_columns(struct hlo_graph *graph, struct hlo_node *a,
                                     struct hlo_node *order);

/* Kernels can stop early, but they always start at the origin. These three say where to stop, on
 * axes of fixed size; a NULL count means all. A method that works on a shrinking last corner of a
 * matrix therefore mirrors the matrix first. */

/* a's first rows and columns. Its other elements may be anything. */
struct hlo_node *matrix_trim(struct hlo_graph *graph, struct hlo_node *a, struct hlo_node *rows,
                             struct hlo_node *columns);
/* The same, with zeros for the other elements. */
struct hlo_node *matrix_mask(struct hlo_graph *graph, struct hlo_node *a, struct hlo_node *rows,
                             struct hlo_node *columns);
/* The product of a's first columns and b's first rows. */
struct hlo_node *partial_dot(struct hlo_graph *graph, struct hlo_node *a, struct hlo_node *b,
                             struct hlo_node *terms);

/* With the rows, the columns, or both in reverse order. */
struct hlo_node *mirror_rows(struct hlo_graph *graph, struct hlo_node *a);
struct hlo_node *mirror_columns(struct hlo_graph *graph, struct hlo_node *a);
struct hlo_node *mirror_both(struct hlo_graph *graph, struct hlo_node *a);

/* a, with rows and columns of zeros after its own. */
struct hlo_node *matrix_extend(struct hlo_graph *graph, struct hlo_node *a, int64_t rows,
                               int64_t columns);

/* Zeros of a's type and batch. */
struct hlo_node *matrix_zeros(struct hlo_graph *graph, const struct hlo_node *a, int64_t rows,
                              int64_t columns);

/* One row or one column, as [batch, count]. */
struct hlo_node *matrix_as_list(struct hlo_graph *graph, struct hlo_node *a);

/* A triangle, with the diagonal, and zeros elsewhere. */
struct hlo_node *matrix_lower(struct hlo_graph *graph, struct hlo_node *a);
struct hlo_node *matrix_upper(struct hlo_graph *graph, struct hlo_node *a);

struct hlo_node *matrix_transpose(struct hlo_graph *graph, struct hlo_node *a);
struct hlo_node *matrix_adjoint(struct hlo_graph *graph, struct hlo_node *a);
struct hlo_node *matrix_identity(struct hlo_graph *graph, enum dtype type, struct dims dims);

/* a + shift I */
struct hlo_node *add_to_diagonal(struct hlo_graph *graph, struct hlo_node *a,
                                 struct hlo_node *shift);

/* Joins each matrix into one of a single element. */
struct hlo_node *matrix_reduce(struct hlo_graph *graph, enum hlo_op combiner, struct hlo_node *a);

/* The largest magnitude in each matrix, or 1 if that is 0. */
struct hlo_node *matrix_scale(struct hlo_graph *graph, struct hlo_node *a);

/* a with NaN throughout wherever `valid` fails. */
struct hlo_node *nan_unless(struct hlo_graph *graph, struct hlo_node *valid, struct hlo_node *a);

#endif
