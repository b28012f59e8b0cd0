#include "quantize/widths.h"

#include <math.h>

enum {
    LEAST_HEADROOM = 3, /* leaves 13 bits, whose error is still far below that of 8-bit weights */
    /* A curve that is within half a narrow step of its end takes twice as far for a wide step. */
    TELLING_RATIO = 2,
};

static struct bounds stretched(struct bounds range, double ratio)
{
    return (struct bounds){fmin(range.least, 0) * ratio, fmax(range.most, 0) * ratio};
}

/* It ends at a power of two, so that the steps of an unrolled cell can share their tables. */
struct bounds with_headroom(struct bounds range)
{
    double most = fmax(fabs(range.least), fabs(range.most));
    double end = most > 0 ? exp2(ceil(log2(most * LEAST_HEADROOM))) : 0;
    return (struct bounds){-end, end};
}

struct bounds wide_range(const struct study *study, const struct ranges *ranges,
                         struct hlo_node *node)
{
    const struct limits *limits = &study->limits[node->id];
    struct bounds own = own_range(study, ranges, node);
    struct bounds useful =
        bounds_within(limits->possible, stretched(limits->telling, TELLING_RATIO));
    return bounds_of_either(own, bounds_within(with_headroom(own), useful));
}

const char *layer_of(const struct study *study, struct hlo_node *node)
{
    const char *source = study->recorded[before_views(node)->id].source;
    return source && *source ? source : NULL;
}

bool is_widened(const struct study *study, const struct ranges *ranges, struct hlo_node *node)
{
    return ranges_find(ranges, RECORD_WIDE, layer_of(study, node)) != NULL;
}
