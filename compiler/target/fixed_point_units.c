#include "target/fixed_point_units.h"

bool has_rounding_instructions(const struct target *target)
{
    return target->vector_bytes > 0 &&
           (target_has_feature(target, "neon") || target_has_feature(target, "mve"));
}

bool lacks_long_multiply(const struct target *target)
{
    return target_has_feature(target, "mclass") && !target_has_feature(target, "thumb2");
}

bool multiplies_even_lanes(const struct target *target)
{
    return target_has_feature(target, "sse4.1");
}

bool converts_with_saturation(const struct target *target)
{
    return target_has_feature(target, "mclass") && target->float_bytes > 0;
}
