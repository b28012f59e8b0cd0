/* What a target has for fixed-point arithmetic on 32-bit integers. */
#ifndef TFCC_TARGET_FIXED_POINT_UNITS_H
#define TFCC_TARGET_FIXED_POINT_UNITS_H

#include "target/target.h"

/* Whether its vectors have a rounding doubling multiply and a rounding shift, as Arm's VQRDMULH and
 * VRSHL. */
bool has_rounding_instructions(const struct target *target);

/* Whether its vectors multiply the even lanes into products of 64 bits, as x86's PMULDQ. */
bool multiplies_even_lanes(const struct target *target);

/* Whether its multiply gives only the low half of a product, as in Thumb-1. */
bool lacks_long_multiply(const struct target *target);

/* Whether its conversion of an f32 to an s32 saturates and makes a NaN 0, and can round too. */
bool converts_with_saturation(const struct target *target);

#endif
