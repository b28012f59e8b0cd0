/* A list of integer keys with their positions, in a kernel's scratch memory, and the code that
 * orders it. No method takes more than linear time, and equal keys keep their order. */
#ifndef TFCC_LOWER_KERNELS_SORT_LIST_H
#define TFCC_LOWER_KERNELS_SORT_LIST_H

#include "lower/emit/emitter.h"

struct sort_list {
    struct loop_builder *b;
    enum dtype key_type; /* s32 or s64 */
    int lanes;           /* of keys in one register */
    int64_t capacity;
    int64_t half; /* each array has two halves of this length, between which the entries move */
    struct loop_value *keys, *positions, *counters;
    struct loop_value *start, *count; /* locals, of the index type */
};

/* An empty list, at the start of its arrays. */
struct sort_list sort_list_new(struct emitter *e, enum dtype key_type, int64_t capacity);

struct loop_value *sort_list_key(const struct sort_list *list, struct loop_value *entry);

/* The address of the first entry's s32 position. The others follow it. */
struct loop_value *sort_list_positions(const struct sort_list *list);

/* Writes an entry after the last. It stays there if `is_kept` holds or is NULL. */
void sort_list_append(const struct sort_list *list, struct loop_value *key,
                      struct loop_value *position, struct loop_value *is_kept);

void sort_list_order(const struct sort_list *list);

/* Drops entries that would not be among the `wanted` from `first` on, if the list were in order.
 * Returns where those now begin. */
struct loop_value *sort_list_narrow(const struct sort_list *list, struct loop_value *first,
                                    struct loop_value *wanted);

#endif
