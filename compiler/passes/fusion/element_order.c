#include "passes/fusion/element_order.h"

#include "hlo/builder.h"

void order_push(struct element_order *order, int64_t size, int64_t stride)
{
    int last = order->sizes.count - 1;
    if (size == 1)
        return;
    if (last >= 0 && order->strides.at[last] == size * stride) {
        order->sizes.at[last] *= size;
        order->strides.at[last] = stride;
        return;
    }
    dims_push(&order->sizes, size);
    dims_push(&order->strides, stride);
}

void order_append(struct element_order *order, struct element_order inner)
{
    for (int i = 0; i < inner.sizes.count; i++)
        order_push(order, inner.sizes.at[i], inner.strides.at[i]);
}

bool order_equal(struct element_order a, struct element_order b)
{
    return dims_equal(a.sizes, b.sizes) && dims_equal(a.strides, b.strides);
}

bool order_split(struct element_order order, struct dims sizes, struct element_order *parts)
{
    if (order.sizes.overflowed)
        return false;
    for (int axis = 0, next = 0; axis < sizes.count; axis++) {
        parts[axis] = (struct element_order){0};
        for (int64_t left = sizes.at[axis]; left > 1;) {
            int64_t *size = &order.sizes.at[next], taken = min64(left, *size);
            if (left % taken != 0 || *size % taken != 0)
                return false;
            left /= taken;
            *size /= taken;
            order_push(&parts[axis], taken, order.strides.at[next] * *size);
            next += *size == 1;
        }
    }
    return true;
}

struct element_order order_scaled(struct element_order order, int64_t divisor, int64_t factor)
{
    for (int i = 0; i < order.strides.count; i++)
        order.strides.at[i] = order.strides.at[i] / divisor * factor;
    return order;
}

struct hlo_node *in_order(struct hlo_node *x, struct element_order order, struct dims sizes,
                          int kept)
{
    int count = order.sizes.count;
    if (count <= 1)
        return hlo_reshape(x->graph, x, sizes);
    struct dims axes = dims_range(0, count + kept);
    for (int i = 0; i < count; i++) {
        int place = 0;
        for (int j = 0; j < count; j++)
            place += order.strides.at[j] > order.strides.at[i];
        axes.at[place] = i;
    }
    x = hlo_reshape(x->graph, x,
                    dims_concat(order.sizes, dims_slice(sizes, sizes.count - kept, MAX_RANK)));
    return hlo_reshape(x->graph, hlo_transpose(x->graph, x, axes), sizes);
}
