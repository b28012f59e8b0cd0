#include "support/map.h"

#include <string.h>

struct map_entry {
    const void *key; /* NULL in a free entry */
    size_t key_bytes;
    uint64_t hash;
    void *value;
};

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ (hash >> 29);
}

uint64_t hash_bytes(const void *bytes, size_t count)
{
    const unsigned char *at = bytes;
    uint64_t hash = count, word;
    for (; count >= sizeof word; count -= sizeof word, at += sizeof word) {
        memcpy(&word, at, sizeof word);
        hash = mix(hash, word);
    }
    for (word = 0; count > 0; count--)
        word = word << 8 | *at++;
    return mix(mix(hash, word), 0);
}

uint64_t hash_pair(uint64_t first, uint64_t second)
{
    return hash_bytes((const uint64_t[]){first, second}, 2 * sizeof first);
}

static struct map_entry *probe(const struct map *map, const void *key, size_t key_bytes,
                               uint64_t hash)
{
    for (size_t i = (size_t)hash;; i++) {
        struct map_entry *entry = &map->entries[i & (map->capacity - 1)];
        if (!entry->key || (entry->hash == hash && entry->key_bytes == key_bytes &&
                            memcmp(entry->key, key, key_bytes) == 0))
            return entry;
    }
}

static void grow(struct arena *arena, struct map *map)
{
    struct map old = *map;
    map->capacity = old.capacity ? 2 * old.capacity : 16;
    map->entries = ARENA_ARRAY(arena, struct map_entry, map->capacity);
    for (size_t i = 0; i < old.capacity; i++) {
        const struct map_entry *entry = &old.entries[i];
        if (entry->key)
            *probe(map, entry->key, entry->key_bytes, entry->hash) = *entry;
    }
}

void *map_find(const struct map *map, const void *key, size_t key_bytes)
{
    return map->count ? probe(map, key, key_bytes, hash_bytes(key, key_bytes))->value : NULL;
}

void **map_slot(struct arena *arena, struct map *map, const void *key, size_t key_bytes)
{
    if (2 * map->count >= map->capacity)
        grow(arena, map);
    uint64_t hash = hash_bytes(key, key_bytes);
    struct map_entry *entry = probe(map, key, key_bytes, hash);
    if (!entry->key) {
        *entry = (struct map_entry){arena_copy(arena, key, key_bytes), key_bytes, hash, NULL};
        map->count++;
    }
    return &entry->value;
}

void *map_get(const struct map *map, const char *name)
{
    return map_find(map, name, strlen(name));
}

void map_put(struct arena *arena, struct map *map, const char *name, void *value)
{
    *map_slot(arena, map, name, strlen(name)) = value;
}
