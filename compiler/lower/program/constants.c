#include "lower/program/constants.h"

#include "lower/alignment.h"

struct loop_value *constant_pointer(struct kernel_cache *cache, struct loop_builder *b,
                                    const struct literal *literal, int64_t most_align,
                                    const char *reader)
{
    const void *key[] = {literal->data};
    const struct loop_data *const *known = map_find(&cache->data, (const void *)key, sizeof key);
    if (known && literal_bytes((*known)->literal) >= literal_bytes(literal))
        return loop_address(b, *known);
    int align = (int)buffer_align((int64_t)literal_bytes(literal), most_align);
    const char *source = map_find(&cache->sources, (const void *)key, sizeof key);
    const struct loop_data *data[] = {
        loop_add_named(cache->code, literal, align, source ? source : reader)};
    *map_slot(b->arena, &cache->data, (const void *)key, sizeof key) =
        arena_copy(b->arena, (const void *)data, sizeof data);
    return loop_address(b, data[0]);
}
