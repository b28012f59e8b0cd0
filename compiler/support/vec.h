/* Growable arrays in an arena. A zeroed one is empty. */
#ifndef TFCC_SUPPORT_VEC_H
#define TFCC_SUPPORT_VEC_H

#include "support/arena.h"

#define VEC(type)            \
    struct {                 \
        type *at;            \
        int count, capacity; \
    }

/* Evaluates `vec` several times; `item` must not itself push to it. */
#define VEC_PUSH(arena, vec, item)                                                                 \
    ((vec)->at = vec_reserve(arena, (vec)->at, (vec)->count, &(vec)->capacity, sizeof *(vec)->at), \
     (vec)->at[(vec)->count] = (item), (void)(vec)->count++)

/* Returns the items, moved if need be so that one more fits. */
void *vec_reserve(struct arena *arena, void *items, int count, int *capacity, size_t item_bytes);

#endif
