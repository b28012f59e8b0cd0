/* A short list of integers, one for each axis at most: sizes, axes, strides. Passed by value. */
#ifndef TFCC_HLO_DIMS_H
#define TFCC_HLO_DIMS_H

#include "support/arena.h"

#include <stdint.h>

enum { MAX_RANK = 16 };

struct dims {
    int count;
    bool overflowed; /* an item did not fit; the builder refuses such a list */
    int64_t at[MAX_RANK];
};

#define DIMS(...) \
    ((struct dims){.count = (int)COUNT_OF(((int64_t[]){__VA_ARGS__})), .at = {__VA_ARGS__}})
#define NO_DIMS ((struct dims){0})

void dims_push(struct dims *dims, int64_t value);

struct dims dims_filled(int count, int64_t value);
struct dims dims_range(int begin, int end);                   /* begin, begin + 1, ..., end - 1 */
struct dims dims_slice(struct dims dims, int begin, int end); /* the range is clamped */
struct dims dims_concat(struct dims first, struct dims second);
struct dims dims_insert(struct dims dims, int position, int64_t value);
struct dims dims_remove(struct dims dims, int position);
struct dims dims_with(struct dims dims, int position, int64_t value);

/* result[i] = dims[positions[i]], as a transpose does to sizes. */
struct dims dims_select(struct dims dims, struct dims positions);

/* The axes below `rank` that are not in `axes`, in order. */
struct dims dims_complement(struct dims axes, int rank);

struct dims dims_inverse(struct dims permutation);

/* The strides, in elements, of a dense row-major tensor. */
struct dims dims_strides(struct dims sizes);

/* Finds the strides with which the same memory has the sizes `to`. Fails where none do. */
bool dims_reshape_strides(struct dims from, struct dims strides, struct dims to,
                          struct dims *found);

int64_t dims_product(struct dims dims); /* saturates */
bool dims_equal(struct dims a, struct dims b);
bool dims_all(struct dims dims, int64_t value);
int dims_find(struct dims dims, int64_t value); /* the first position, or -1 */

/* Steps a row-major index. Returns false after the last, when the index is all zeros again. */
bool dims_next(struct dims *index, const struct dims *sizes);

const char *dims_text(struct arena *arena, struct dims dims); /* "[1,2,3]" */

#endif
