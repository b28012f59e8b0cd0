#include "lower/weights/shared_weights.h"

#include "lower/weights/strips.h"

#include <string.h>

/* More than any two plans of one product should differ by. */
static const double repacking_penalty = 1000;
/* About two shuffles for each vector that serves six rows. */
static const double regrouping_penalty = 1.3;
/* A CPU with an instruction for narrow weights reads them as they are. Another may be twice as fast
 * with Winograd's wider form, which is worth keeping too unless the gain is small. */
static const double second_form_penalty = 1.2;

/* Another copy of fewer weights is smaller than the code that reads it. */
enum { LEAST_STRIPPED_BYTES = 2048 };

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

const struct packing *shared_strips(struct weight_store *store, const struct literal *source,
                                    enum dtype packed_type, const struct packing *tiles)
{
    if (!store->pool->has_several_cpus || literal_bytes(source) < LEAST_STRIPPED_BYTES)
        return NULL;
    void **slot =
        weight_slot(store->arena, &store->pool->strips[packed_type != source->type], source);
    if (!*slot) {
        struct packing strips = strips_for(*tiles, packed_type);
        *slot = arena_copy(store->arena, &strips, sizeof strips);
    }
    return strips_fit(*slot, tiles) == STRIPS_UNREADABLE ? NULL : *slot;
}

static double own_layout_penalty(const struct weight_store *store, const struct literal *source,
                                 const struct packing *packing)
{
    const struct packing *settled = weight_find(&store->layouts, source);
    if (!settled)
        return 1;
    struct packing old = packing_plainest(*settled), wanted = packing_plainest(*packing);
    return memcmp(&old, &wanted, sizeof old) == 0 ? 1 : repacking_penalty;
}

double layout_penalty_as(const struct weight_store *store, const struct literal *source,
                         enum dtype packed_type, const struct packing *packing)
{
    bool is_widened = packed_type != source->type;
    const struct packing *strips = weight_find(&store->pool->strips[is_widened], source);
    if (!strips)
        return own_layout_penalty(store, source, packing) *
               (weight_find(&store->pool->strips[!is_widened], source) ? second_form_penalty : 1);
    enum strip_fit fit = strips_fit(strips, packing);
    if (fit == STRIPS_UNREADABLE)
        return repacking_penalty * own_layout_penalty(store, source, packing);
    return fit == STRIPS_REGROUPED ? regrouping_penalty : 1;
}

double layout_penalty(const struct weight_store *store, const struct literal *source,
                      const struct packing *packing)
{
    return source ? layout_penalty_as(store, source, source->type, packing) : 1;
}

bool must_stay_unpacked(const struct weight_store *store, const struct literal *source)
{
    return weight_find(&store->unpacked, source) != NULL;
}
