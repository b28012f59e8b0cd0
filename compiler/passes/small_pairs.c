#include "passes/small_pairs.h"

#include <stdlib.h>

/* Each tap must have an even number of terms, so that every run and step starts with a pair. */
bool takes_small_pairs(const struct target *target, const struct literal *weights)
{
    bool has_unit = false;
    for (int i = 0; i < target->dot_unit_count; i++)
        has_unit |= target->dot_units[i].needs_small_pairs;
    if (!has_unit || !weights || weights->type != DTYPE_S8 || weights->dims.count < 2 ||
        weights->dims.at[weights->dims.count - 2] % 2 != 0)
        return false;
    int64_t columns = weights->dims.at[weights->dims.count - 1];
    const int8_t *values = weights->data;
    for (int64_t row = 0; row < weights->count; row += 2 * columns)
        for (int64_t c = 0; c < columns; c++)
            if (abs(values[row + c] + values[row + columns + c]) > MOST_PAIR_WEIGHT)
                return false;
    return true;
}
