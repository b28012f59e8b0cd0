/* Building HLO. ops.def says what each op means.
 *
 * A function raises an error where its operands do not suit it, so none returns NULL. Elementwise
 * functions broadcast their operands as NumPy does. A single `axis` may be negative, to count from
 * the end. A function that would change nothing returns its operand. C evaluates arguments in no
 * fixed order, so the order of nodes is arbitrary until hlo_sweep sorts them.
 *
 * Shapes, the starts of slices and paddings may be symbolic (size.h). Where two sizes must be equal
 * and only a run can tell, these functions add the check. That a slice fits is the caller's to
 * check. */
#ifndef TFCC_HLO_BUILDER_H
#define TFCC_HLO_BUILDER_H

#include "hlo/size_builder.h"

/* A list and its length, as two arguments. */
#define NODES(...) \
    (struct hlo_node *[]){__VA_ARGS__}, (int)COUNT_OF(((struct hlo_node *[]){__VA_ARGS__}))

struct hlo_node *hlo_constant(struct hlo_graph *graph, const struct literal *literal);
struct hlo_node *hlo_scalar(struct hlo_graph *graph, enum dtype type, double value);
struct hlo_node *hlo_integer(struct hlo_graph *graph, enum dtype type, int64_t value);
struct hlo_node *hlo_vector(struct hlo_graph *graph, enum dtype type, struct dims values);
struct hlo_node *hlo_filled(struct hlo_graph *graph, enum dtype type, struct dims dims,
                            double value);
struct hlo_node *hlo_iota(struct hlo_graph *graph, enum dtype type, struct dims dims, int axis);

struct hlo_node *hlo_unary(struct hlo_graph *graph, enum hlo_op op, struct hlo_node *x);
struct hlo_node *hlo_binary(struct hlo_graph *graph, enum hlo_op op, struct hlo_node *a,
                            struct hlo_node *b);
struct hlo_node *hlo_add(struct hlo_graph *graph, struct hlo_node *a, struct hlo_node *b);
struct hlo_node *hlo_sub(struct hlo_graph *graph, struct hlo_node *a, struct hlo_node *b);
struct hlo_node *hlo_mul(struct hlo_graph *graph, struct hlo_node *a, struct hlo_node *b);
struct hlo_node *hlo_div(struct hlo_graph *graph, struct hlo_node *a, struct hlo_node *b);

/* x op number, and number op x, with the number in x's type. */
struct hlo_node *hlo_with(struct hlo_graph *graph, enum hlo_op op, struct hlo_node *x,
                          double number);
struct hlo_node *hlo_from(struct hlo_graph *graph, enum hlo_op op, double number,
                          struct hlo_node *x);

/* x op size. A size that may be symbolic goes here, and never to a function that takes a number. */
struct hlo_node *hlo_with_size(struct hlo_graph *graph, enum hlo_op op, struct hlo_node *x,
                               int64_t size);

struct hlo_node *hlo_select(struct hlo_graph *graph, struct hlo_node *condition,
                            struct hlo_node *if_true, struct hlo_node *if_false);
struct hlo_node *hlo_convert(struct hlo_graph *graph, struct hlo_node *x, enum dtype type);
struct hlo_node *hlo_bitcast(struct hlo_graph *graph, struct hlo_node *x, enum dtype type);

/* The sizes to which NumPy broadcasts both. */
struct dims hlo_broadcast_dims(struct hlo_graph *graph, struct dims a, struct dims b);

/* Axis i of x becomes axis axes[i]; they ascend. An axis of size 1 may stretch. */
struct hlo_node *hlo_broadcast(struct hlo_graph *graph, struct hlo_node *x, struct dims dims,
                               struct dims axes);
/* The same, with x's axes last. */
struct hlo_node *hlo_broadcast_to(struct hlo_graph *graph, struct hlo_node *x, struct dims dims);

struct hlo_node *hlo_reshape(struct hlo_graph *graph, struct hlo_node *x, struct dims dims);
struct hlo_node *hlo_transpose(struct hlo_graph *graph, struct hlo_node *x, struct dims axes);
struct hlo_node *hlo_move_axis(struct hlo_graph *graph, struct hlo_node *x, int from, int to);
struct hlo_node *hlo_slice(struct hlo_graph *graph, struct hlo_node *x, struct dims starts,
                           struct dims sizes, struct dims strides);
struct hlo_node *hlo_slice_axis(struct hlo_graph *graph, struct hlo_node *x, int axis,
                                int64_t start, int64_t size);
/* NO_DIMS for `strides` means all ones, here and in hlo_slice. */
struct hlo_node *hlo_pad(struct hlo_graph *graph, struct hlo_node *x, struct hlo_node *value,
                         struct dims low, struct dims high, struct dims strides);
struct hlo_node *hlo_pad_axis(struct hlo_graph *graph, struct hlo_node *x, struct hlo_node *value,
                              int axis, int64_t low, int64_t high);
struct hlo_node *hlo_concatenate(struct hlo_graph *graph, struct hlo_node *const *parts, int count,
                                 int axis);
struct hlo_node *hlo_reverse(struct hlo_graph *graph, struct hlo_node *x, struct dims axes);

/* `starts` has a scalar for each axis; NULL among them stands for zero. */
struct hlo_node *hlo_dynamic_slice(struct hlo_graph *graph, struct hlo_node *x,
                                   struct hlo_node *const *starts, struct dims sizes);
struct hlo_node *hlo_dynamic_update(struct hlo_graph *graph, struct hlo_node *x,
                                    struct hlo_node *update, struct hlo_node *const *starts);

struct hlo_node *hlo_gather(struct hlo_graph *graph, struct hlo_node *x,
                            struct hlo_node *const *indices, int count, int axis, int batch_rank);
struct hlo_node *hlo_scatter(struct hlo_graph *graph, enum hlo_op combiner, struct hlo_node *x,
                             struct hlo_node *updates, struct hlo_node *const *indices, int count);

/* The batch axes broadcast. The forms with `as` name the type of the sums. */
struct hlo_node *hlo_dot_as(struct hlo_graph *graph, enum dtype type, struct hlo_node *a,
                            struct hlo_node *b);
struct hlo_node *hlo_dot(struct hlo_graph *graph, struct hlo_node *a, struct hlo_node *b);

/* In `window`, a list left empty means no padding or steps of one, and no groups means one. */
struct hlo_node *hlo_convolution(struct hlo_graph *graph, struct hlo_node *input,
                                 struct hlo_node *filter, const struct hlo_attrs *window);
struct hlo_node *hlo_convolution_as(struct hlo_graph *graph, enum dtype type,
                                    struct hlo_node *input, struct hlo_node *filter,
                                    const struct hlo_attrs *window);
struct hlo_node *hlo_reduce_window(struct hlo_graph *graph, enum hlo_op combiner,
                                   struct hlo_node *x, const struct hlo_attrs *window);

/* The axes may come in any order, and repeat. The second form keeps them, with size 1. */
struct hlo_node *hlo_reduce(struct hlo_graph *graph, enum hlo_op combiner, struct hlo_node *x,
                            struct dims axes);
struct hlo_node *hlo_reduce_keeping(struct hlo_graph *graph, enum hlo_op combiner,
                                    struct hlo_node *x, struct dims axes);

struct hlo_node *hlo_scan(struct hlo_graph *graph, enum hlo_op combiner, struct hlo_node *x,
                          int axis);
struct hlo_node *hlo_sort(struct hlo_graph *graph, struct hlo_node *keys, int64_t count,
                          bool descending);

/* Stops the run with `failure` unless every element of `condition` is true. */
void hlo_check(struct hlo_graph *graph, struct hlo_node *condition, enum hlo_failure failure);

#endif
