#include "passes/tile_rules.h"

#include "hlo/window.h"
#include "passes/anchor.h"
#include "support/integer.h"

enum {
    FEWEST_CHANNELS = 4,     /* with fewer, most lanes of a vector of channels would be idle */
    MOST_UNROLLED_TAPS = 32, /* a channelwise tile has code for every tap along its axis */
    /* With more, separating the input's channels and joining the result's costs what is gained. */
    MOST_PLANES = 7,
    MOST_PLANES_FOR_ONE = 3,   /* of the input, where the result has one channel */
    FEWEST_PLANAR_VECTORS = 2, /* in a line, so that most of them are whole */
};

int native_lanes(const struct target *target, enum dtype type)
{
    return (int)max64(target->vector_bytes / dtype_bytes(type), 1);
}

int tiled_axis(const struct hlo_node *anchor, int first)
{
    int axis = hlo_rank(anchor) - 2;
    while (axis > first && anchor->dims.at[axis] == 1)
        axis--;
    return axis;
}

bool suits_tiles(const struct hlo_node *anchor, const struct target *target)
{
    int64_t enough = min64(FEWEST_CHANNELS, native_lanes(target, anchor->type));
    if (anchor->op == HLO_CONVOLUTION && !dims_all(anchor->attrs->input_dilations, 1))
        return false;
    if (is_channelwise(anchor))
        return hlo_dim(anchor, -1) >= enough &&
               hlo_window_axis(anchor, tiled_axis(anchor, 0)).taps <= MOST_UNROLLED_TAPS;
    if (anchor->op == HLO_REDUCE_WINDOW)
        return false;
    int64_t columns = hlo_dim(anchor, -1) / max64(anchor->attrs->groups, 1);
    return columns * hlo_dim(anchor->operands[1], -2) >= enough;
}

bool suits_planes(const struct hlo_node *node, const struct target *target)
{
    if (node->op != HLO_CONVOLUTION || node->type != DTYPE_F32 ||
        node->operands[0]->type != DTYPE_F32 || hlo_rank(node) < 3 || node->attrs->groups > 1 ||
        !dims_all(node->attrs->input_dilations, 1) || target->is_microcontroller)
        return false;
    int64_t lanes = native_lanes(target, node->type), depth = hlo_dim(node->operands[0], -1);
    struct window_axis line = hlo_window_axis(node, hlo_rank(node) - 2);
    return line.taps > 1 && line.stride == 1 &&
           hlo_dim(node, -2) >= FEWEST_PLANAR_VECTORS * lanes &&
           hlo_dim(node, -1) <= min64(lanes - 1, MOST_PLANES) &&
           depth <= (hlo_dim(node, -1) > 1 ? MOST_PLANES : MOST_PLANES_FOR_ONE);
}

unsigned stored_as(enum dtype type)
{
    static const unsigned members[DTYPE_COUNT] = {[DTYPE_S8] = STORED_S8,
                                                  [DTYPE_U8] = STORED_U8,
                                                  [DTYPE_S16] = STORED_S16,
                                                  [DTYPE_BF16] = STORED_BF16};
    return members[type];
}

bool is_narrow_product(const struct hlo_node *anchor)
{
    return hlo_class_of(anchor) == HLO_CLASS_CONTRACTION && anchor->type == DTYPE_S32 &&
           anchor->operands[1]->type == DTYPE_S8 && stored_as(anchor->operands[0]->type);
}

bool is_bf16_product(const struct hlo_node *anchor)
{
    return hlo_class_of(anchor) == HLO_CLASS_CONTRACTION && anchor->type == DTYPE_F32 &&
           anchor->operands[0]->type == DTYPE_BF16 && anchor->operands[1]->type == DTYPE_BF16;
}

const struct dot_unit *short_pair_unit(const struct target *target)
{
    for (int i = 0; i < target->dot_unit_count; i++)
        if (target->dot_units[i].stored == STORED_S16 && target->dot_units[i].terms == 2)
            return &target->dot_units[i];
    return NULL;
}

enum dtype product_storage(const struct target *target)
{
    unsigned stored =
        target->dot_unit_count ? target->dot_units[0].stored & (STORED_S8 | STORED_U8) : 0;
    if (stored == STORED_S8)
        return DTYPE_S8;
    return stored == STORED_U8 ? DTYPE_U8 : DTYPE_NONE;
}
