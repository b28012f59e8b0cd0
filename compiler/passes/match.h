/* Questions that rewrites ask about nodes and axes. */
#ifndef TFCC_PASSES_MATCH_H
#define TFCC_PASSES_MATCH_H

#include "hlo/graph.h"

bool is_commutative(enum hlo_op op);

/* Whether it is that op, and dies when its one user is replaced. */
bool is_sole(const struct hlo_node *node, enum hlo_op op);

/* Whether it is f32 or f64. Narrower floats round too coarsely for their arithmetic to move. */
bool is_wide_float(const struct hlo_node *node);

/* The node whose one element fills `node`, or NULL. */
struct hlo_node *uniform_source(struct hlo_node *node);

/* That element, where it is known. */
const struct literal *uniform_value(struct hlo_node *node);

/* Whether it is real, and every element is known to equal `number`. */
bool is_uniform(struct hlo_node *node, double number);

/* Whether every element is known to have the bits of the combiner's identity. */
bool is_identity(struct hlo_node *node, enum hlo_op combiner);

/* What a broadcast repeats, and the axes where that lies. Any other node is all its own. */
struct hlo_node *unbroadcast(struct hlo_node *node);
struct dims varying_axes(const struct hlo_node *node);

/* The value of unbroadcast(node), if it is known and small enough to look through. */
const struct literal *small_value(struct hlo_node *node);

/* Whether there is such a value, and its magnitudes are zero or within a factor of 2^exponent of
 * one. Scaling by such numbers can move without risk of overflow. */
bool is_moderate(struct hlo_node *node, int exponent);

/* Whether one of them varies along every axis that the other does, so that joining them makes
 * nothing larger. */
bool joins_compactly(const struct hlo_node *a, const struct hlo_node *b);

/* The ascending axes, below `rank`, of either list. */
struct dims axes_union(struct dims a, struct dims b, int rank);

/* Those of `axes` whose size is not 1. */
struct dims long_axes(struct dims axes, struct dims sizes);

/* Whether a transpose of those sizes leaves the elements in their order. */
bool keeps_order(struct dims sizes, struct dims permutation);

/* Finds the long axes of `to` that a reshape makes of `axes` of `from`. Fails if it mixes them with
 * other axes. */
bool axes_across_reshape(struct dims from, struct dims axes, struct dims to, struct dims *found);

/* The one axis of `to` that a reshape makes of a long axis of `from`, or -1. */
int axis_across_reshape(struct dims from, int axis, struct dims to);

#endif
