/* The integer form that each float node could take, judged by the graph's structure alone. */
#ifndef TFCC_QUANTIZE_FORMS_H
#define TFCC_QUANTIZE_FORMS_H

#include "passes/match.h"

enum { MOST_PRODUCT_TERMS = 1 << 16 }; /* more could overflow the sums */

enum form_kind {
    FORM_NONE,

    /* Each of these gives an affine.h expression, which its user may extend before it is rounded.
     */
    FORM_PRODUCT,  /* a dot or a convolution with known weights */
    FORM_LINEAR,   /* scaled or shifted by a known number for each channel */
    FORM_CLAMP,    /* by one known number */
    FORM_SUM,      /* or a difference, of two tensors */
    FORM_MULTIPLY, /* of two tensors */
    FORM_TOTAL,    /* a sum along axes or over windows */
    FORM_SOFTMAX,
    FORM_WIDEN, /* bytes converted to float */

    /* These give codes, or something that is no float. */
    FORM_TABLE,   /* any function of one tensor's elements */
    FORM_MOVE,    /* it picks elements, and keeps their grid */
    FORM_JOIN,    /* it picks among several tensors, which take its grid */
    FORM_COMPARE, /* or sorts, on one grid */
};

struct form {
    enum form_kind kind;
    hlo_node_list inputs; /* the floats that it reads in that form, of which some may be known */
    bool is_clamped;      /* its expression ends in a clamp */
    const struct hlo_node *reduce; /* of a softmax: one of those that have its axes */

    /* It is a function of the root's elements and of known numbers, by so many ops. */
    struct hlo_node *root;
    int op_count;
    bool is_curved; /* one of them has no form but a table */

    const struct hlo_node *origin; /* the first on its grid, if moves lead to it */
};

/* By id. A recurrent cell rounds its state again at every step, which only 16 bits can bear. So its
 * gates, and the updates that collect its results, have a form only `with_cells`. */
struct form *find_forms(const struct hlo_graph *graph, bool with_cells);

static inline bool is_expression(enum form_kind kind)
{
    return kind != FORM_NONE && kind < FORM_TABLE;
}

/* What the node is made of by linear forms and clamps alone. */
const struct hlo_node *before_lines(const struct form *forms, const struct hlo_node *node);

/* Whether the user's form, with no rounding between, can continue the input's. */
bool can_continue(const struct form *forms, const struct hlo_node *user,
                  const struct hlo_node *input);

/* Of f32. It may be NULL, which is not. */
bool is_finite_literal(const struct literal *literal);

/* A product's weights: finite, with the output channels last and no batch. NULL for other nodes. */
const struct literal *product_weights(const struct hlo_node *node);

/* For a linear form: node = factor * input + offset in that channel of the last axis. */
struct line {
    double factor, offset;
};
struct line line_of(const struct hlo_node *node, int64_t channel);

/* For a clamp. */
struct bounds clamp_of(const struct hlo_node *node);

/* For a total: how many elements each of its own joins. */
int64_t total_terms(const struct hlo_node *node);

int64_t channel_count(const struct hlo_node *node);

#endif
