#include "lower/weights/shared_weights.h"

#include <string.h>

/* More than any two plans of one product should differ by. */
static const double repacking_penalty = 1000;

static const struct literal *first_equal(struct arena *arena, struct literal_pool *pool,
                                         const struct literal *literal)
{
    size_t bytes = literal_bytes(literal);
    const uint64_t key[] = {hash_bytes(literal->data, bytes), bytes, literal->type};
    void **slot = map_slot(arena, &pool->by_content, key, sizeof key);
    if (!*slot)
        *slot = arena_copy(arena, literal, sizeof *literal);
    const struct literal *first = *slot;
    if (first->data != literal->data && memcmp(first->data, literal->data, bytes) != 0)
        return literal;
    if (dims_equal(first->dims, literal->dims))
        return first;
    struct literal *reshaped = arena_copy(arena, literal, sizeof *literal);
    reshaped->data = first->data;
    return reshaped;
}

const struct literal *shared_literal(struct weight_store *store, const struct literal *literal)
{
    struct arena *arena = store->arena;
    struct literal_pool *pool = store->pool;
    const uintptr_t address = (uintptr_t)literal;
    void **slot = map_slot(arena, &pool->by_address, &address, sizeof address);
    if (!*slot)
        *slot = (void *)first_equal(arena, pool, literal);
    return *slot;
}

static const struct literal *share_packed(struct weight_store *store, struct packed_weights weights)
{
    struct arena *arena = store->arena;

    weights.packed = shared_literal(store, weights.packed);
    struct packed_weights *kept = arena_copy(arena, &weights, sizeof weights);
    *weight_slot(arena, &store->origins, weights.packed) = kept;
    if (store->keeps_first_layout && !weight_find(&store->layouts, weights.source))
        *weight_slot(arena, &store->layouts, weights.source) = &kept->packing;
    return weights.packed;
}

struct packing_key {
    struct packing packing;
    uint64_t source;
};

const struct literal *find_packed(const struct weight_store *store, const struct literal *source,
                                  const struct packing *packing)
{
    return map_find(&store->packings, &(struct packing_key){*packing, (uintptr_t)source},
                    sizeof(struct packing_key));
}

enum dtype transformed_type(enum dtype type)
{
    return dtype_is(type, TYPES_INTEGER) ? DTYPE_S16 : DTYPE_F32;
}

const struct literal *pack_weights(struct weight_store *store, const struct literal *source,
                                   const void *elements, const struct packing *packing)
{
    struct packing_key key = {*packing, (uintptr_t)source};
    bool is_transformed = elements != source->data;
    const struct literal *packed =
        pack_elements(store->arena, is_transformed ? transformed_type(source->type) : source->type,
                      elements, packing);
    packed = share_packed(store, (struct packed_weights){packed, source, *packing, is_transformed});
    *map_slot(store->arena, &store->packings, &key, sizeof key) = (void *)packed;
    return packed;
}

/* Runs of whole groups lie in memory as one long run would. */
static struct packing plainest(struct packing packing)
{
    if (packing.span % packing.group == 0) {
        packing.span *= packing.runs;
        packing.runs = 1;
        packing.ends_at_span = false;
    }
    return packing;
}

double layout_penalty(const struct weight_store *store, const struct literal *source,
                      const struct packing *packing)
{
    const struct packing *settled = source ? weight_find(&store->layouts, source) : NULL;
    if (!settled)
        return 1;
    struct packing old = plainest(*settled), wanted = plainest(*packing);
    return memcmp(&old, &wanted, sizeof old) == 0 ? 1 : repacking_penalty;
}

bool must_stay_unpacked(const struct weight_store *store, const struct literal *source)
{
    return weight_find(&store->unpacked, source) != NULL;
}
