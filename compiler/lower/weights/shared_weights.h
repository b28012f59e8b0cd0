/* One copy of each weight, whichever kernels, signatures and variants read it. Each of those has
 * imported and folded its own, so equal ones are found by their content.
 *
 * A product would like its weights packed for its own tiles. weight_conflicts.h finds where that
 * makes copies, and leaves rules here for the next lowering. */
#ifndef TFCC_LOWER_WEIGHTS_SHARED_WEIGHTS_H
#define TFCC_LOWER_WEIGHTS_SHARED_WEIGHTS_H

#include "lower/weights/packing.h"
#include "support/map.h"

/* The literals of all CPUs. */
struct literal_pool {
    struct map by_content, by_address;
    bool has_several_cpus;
    /* The layout that they share, by the address of a literal's elements: in its own type, and
     * transformed into a wider one. */
    struct map strips[2];
};

/* A packed literal, and what it was made from. */
struct packed_weights {
    const struct literal *packed, *source;
    struct packing packing;
    bool is_transformed; /* its numbers are not the source's, as with Winograd's method */
};

/* How one CPU's kernels store the weights. It lasts from one lowering to the next. The maps after
 * the first go by the address of a shared literal's elements. */
struct weight_store {
    struct arena *arena;
    struct literal_pool *pool;
    struct map packings;    /* the packed literals, by source and packing */
    struct map origins;     /* of packed literals */
    struct map layouts;     /* the packing that every product should use */
    struct map unpacked;    /* the weights that products read as they are */
    struct map only_packed; /* the packed_weights through which any other kernel reads them */
    bool keeps_first_layout;
};

/* An equal literal, whose elements are those of the first with the same bytes. */
const struct literal *shared_literal(struct weight_store *store, const struct literal *literal);

/* The type of numbers that are derived from weights of that type. */
enum dtype transformed_type(enum dtype type);

/* Packs `elements`, which are the source's own or derived from them, and remembers the result. */
const struct literal *pack_weights(struct weight_store *store, const struct literal *source,
                                   const void *elements, const struct packing *packing);

/* What an equal request has packed, or NULL. */
const struct literal *find_packed(const struct weight_store *store, const struct literal *source,
                                  const struct packing *packing);

/* The layout that all CPUs share, which the first to ask decides. NULL if those tiles are to have
 * panels of their own. */
const struct packing *shared_strips(struct weight_store *store, const struct literal *source,
                                    enum dtype packed_type, const struct packing *tiles);

/* A factor for a plan's cycles: about 1, or if it would take another copy of the weights, so much
 * that any plan which takes none is better. `source` may be NULL. */
double layout_penalty(const struct weight_store *store, const struct literal *source,
                      const struct packing *packing);

/* The same for weights that are transformed into that type. */
double layout_penalty_as(const struct weight_store *store, const struct literal *source,
                         enum dtype packed_type, const struct packing *packing);

bool must_stay_unpacked(const struct weight_store *store, const struct literal *source);

/* In a map that goes by the address of elements. */
static inline void *weight_find(const struct map *map, const struct literal *literal)
{
    return map_find(map, (const void *)&literal->data, sizeof literal->data);
}

static inline void **weight_slot(struct arena *arena, struct map *map,
                                 const struct literal *literal)
{
    return map_slot(arena, map, (const void *)&literal->data, sizeof literal->data);
}

#endif
