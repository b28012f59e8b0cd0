/* Where the elements of a tensor lie in another one, which has them in a different order.
 *
 * The tensor is taken as having `sizes`, and a step along each of those moves by its stride in the
 * other. A reshape therefore changes nothing. No size is 1, and no neighbours could be merged, so
 * each order has one form. */
#ifndef TFCC_PASSES_FUSION_ELEMENT_ORDER_H
#define TFCC_PASSES_FUSION_ELEMENT_ORDER_H

#include "hlo/graph.h"

struct element_order {
    struct dims sizes, strides;
};

/* Adds an innermost axis. */
void order_push(struct element_order *order, int64_t size, int64_t stride);
void order_append(struct element_order *order, struct element_order inner);

bool order_equal(struct element_order a, struct element_order b);

/* Finds the part that belongs to each axis of a tensor of those sizes. Fails if there are none. */
bool order_split(struct element_order order, struct dims sizes, struct element_order *parts);

/* With each stride divided by the first number, which divides it, and multiplied by the second. */
struct element_order order_scaled(struct element_order order, int64_t divisor, int64_t factor);

/* The other tensor, with those sizes. The last `kept` axes are no part of the order, and stay. */
struct hlo_node *in_order(struct hlo_node *x, struct element_order order, struct dims sizes,
                          int kept);

#endif
