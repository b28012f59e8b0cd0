/* Which anchors a target can compute in register tiles: what the passes and the lowering agree on.
 */
#ifndef TFCC_PASSES_TILE_RULES_H
#define TFCC_PASSES_TILE_RULES_H

#include "hlo/node.h"
#include "target/target.h"

/* How many elements of the type fill one vector register; 1 on a scalar target. */
int native_lanes(const struct target *target, enum dtype type);

/* Whether the anchor has channels enough for the lanes of a vector. If it has not, its positions go
 * in the lanes. */
bool suits_tiles(const struct hlo_node *anchor, const struct target *target);

/* Whether it is a convolution that is quicker with the positions of a line in the lanes. */
bool suits_planes(const struct hlo_node *node, const struct target *target);

/* The axis along which its tiles lie: the last with several positions, from `first` on. */
int tiled_axis(const struct hlo_node *anchor, int first);

/* The type as a member of a dot unit's set, or 0. */
unsigned stored_as(enum dtype type);

/* Whether it sums such activations and s8 weights in s32, as a quantized layer does. */
bool is_narrow_product(const struct hlo_node *anchor);

/* Whether it sums products of two bf16 in f32. */
bool is_bf16_product(const struct hlo_node *anchor);

/* The target's unit for pairs of s16 on both sides, or NULL. */
const struct dot_unit *short_pair_unit(const struct target *target);

/* The one type of byte that the target's best dot unit takes, if it is particular. */
enum dtype product_storage(const struct target *target);

#endif
