/* What the files behind random_graph.h share.
 *
 * C evaluates arguments in no fixed order, so no call draws twice among its arguments. */
#ifndef TFCC_TESTS_RANDOM_MAKER_H
#define TFCC_TESTS_RANDOM_MAKER_H

#include "harness/random_graph.h"
#include "hlo/builder.h"

struct maker;

/* Builds on x. Returns NULL if that does not suit it. */
typedef struct hlo_node *random_step(struct maker *maker, struct hlo_node *x);

struct style {
    enum dtype type; /* DTYPE_NONE for any */
    int least_rank, most_rank;
    int64_t longest_axis; /* of a new tensor */
    int64_t max_elements; /* of any value that later steps build on */
};

/* A loop or a branch works on a copy. */
struct maker {
    struct random *random;
    enum graph_style style_index;
    struct style style;
    enum value_kind constants;
    struct hlo_graph *entry, *graph;
    hlo_node_list values;
    int depth;
};

static inline int64_t between(struct maker *maker, int64_t least, int64_t most)
{
    return random_int(maker->random, least, most);
}

static inline bool once_in(struct maker *maker, int64_t count)
{
    return between(maker, 1, count) == 1;
}

#define ONE_OF(maker, array) ((array)[between(maker, 0, (int64_t)COUNT_OF(array) - 1)])

/* random_graph.c: adds that many values. */
void add_steps(struct maker *maker, int64_t count);

/* random_operands.c */
int any_axis(struct maker *maker, const struct hlo_node *x);
int64_t any_size(struct maker *maker);
struct dims some_axes(struct maker *maker, int rank);
enum dtype any_type(struct maker *maker);
enum hlo_op any_combiner(struct maker *maker, const struct hlo_node *x);
struct hlo_node *any_value(struct maker *maker); /* likelier a recent one */
struct hlo_node *fresh(struct maker *maker, enum dtype type, struct dims dims, bool is_known);
/* In one of the forms that rewrites and kernels look for. */
struct hlo_node *any_operand(struct maker *maker, enum dtype type, struct dims dims);
/* x, converted and then cut or repeated. */
struct hlo_node *fitted(struct maker *maker, struct hlo_node *x, enum dtype type, struct dims dims);
/* Into an axis of that size. Some lie outside it. */
struct hlo_node *any_indices(struct maker *maker, enum dtype type, struct dims dims, int64_t size);
/* A value to follow x in a loop or a variable. */
struct hlo_node *successor(struct maker *maker, struct hlo_node *x);

/* random_arithmetic.c */
random_step step_unary, step_convert, step_binary, step_select, step_complex, step_dot,
    step_convolution, step_window, step_reduce, step_sequential, step_layer, step_pool;

/* random_quantized.c */
random_step step_quantized;

/* random_movement.c */
random_step step_broadcast, step_reshape, step_transpose, step_reverse, step_slice, step_pad,
    step_concatenate, step_dynamic, step_gather, step_scatter, step_empty, step_upsample;

/* random_control.c */
random_step step_loop, step_recurrence, step_branch, step_check;

#endif
