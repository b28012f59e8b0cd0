/* A hash map from byte strings to pointers, in an arena. A zeroed one is empty. It cannot be
 * iterated, so no output depends on the order of hashes. */
#ifndef TFCC_SUPPORT_MAP_H
#define TFCC_SUPPORT_MAP_H

#include "support/arena.h"

#include <stdint.h>

struct map {
    struct map_entry *entries;
    size_t count, capacity;
};

/* NULL if the key is absent. */
void *map_find(const struct map *map, const void *key, size_t key_bytes);

/* The place of the key's value, which is NULL for a new key. It moves at the next insertion. The
 * map keeps its own copy of the key. */
void **map_slot(struct arena *arena, struct map *map, const void *key, size_t key_bytes);

void *map_get(const struct map *map, const char *name);
void map_put(struct arena *arena, struct map *map, const char *name, void *value);

uint64_t hash_bytes(const void *bytes, size_t count);
uint64_t hash_pair(uint64_t first, uint64_t second); /* their order counts */

#endif
