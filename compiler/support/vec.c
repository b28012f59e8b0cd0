#include "support/vec.h"

#include <limits.h>
#include <string.h>

void *vec_reserve(struct arena *arena, void *items, int count, int *capacity, size_t item_bytes)
{
    if (count < *capacity)
        return items;
    if (count > INT_MAX / 2)
        diag_raise(arena->diag, "out of memory: a list has more than %d items", count);
    *capacity = count < 2 ? 4 : 2 * count;
    void *larger = arena_array(arena, (size_t)*capacity, item_bytes);
    return count ? memcpy(larger, items, (size_t)count * item_bytes) : larger;
}
