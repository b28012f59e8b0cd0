#include "hlo/dims.h"

#include "support/integer.h"
#include "support/text.h"

#include <assert.h>
#include <inttypes.h>
#include <string.h>

void dims_push(struct dims *dims, int64_t value)
{
    if (dims->count == MAX_RANK)
        dims->overflowed = true;
    else
        dims->at[dims->count++] = value;
}

struct dims dims_filled(int count, int64_t value)
{
    struct dims result = {0};
    for (int i = 0; i < count && !result.overflowed; i++)
        dims_push(&result, value);
    return result;
}

struct dims dims_range(int begin, int end)
{
    struct dims result = {0};
    for (int i = begin; i < end && !result.overflowed; i++)
        dims_push(&result, i);
    return result;
}

struct dims dims_slice(struct dims dims, int begin, int end)
{
    struct dims result = {.overflowed = dims.overflowed};
    for (int i = begin < 0 ? 0 : begin; i < end && i < dims.count; i++)
        dims_push(&result, dims.at[i]);
    return result;
}

struct dims dims_concat(struct dims first, struct dims second)
{
    first.overflowed |= second.overflowed;
    for (int i = 0; i < second.count; i++)
        dims_push(&first, second.at[i]);
    return first;
}

struct dims dims_insert(struct dims dims, int position, int64_t value)
{
    struct dims head = dims_slice(dims, 0, position);
    dims_push(&head, value);
    return dims_concat(head, dims_slice(dims, position, dims.count));
}

struct dims dims_remove(struct dims dims, int position)
{
    return dims_concat(dims_slice(dims, 0, position), dims_slice(dims, position + 1, dims.count));
}

struct dims dims_with(struct dims dims, int position, int64_t value)
{
    assert(position >= 0 && position < MAX_RANK);
    dims.at[position] = value;
    return dims;
}

struct dims dims_select(struct dims dims, struct dims positions)
{
    struct dims result = {.overflowed = dims.overflowed || positions.overflowed};
    for (int i = 0; i < positions.count; i++) {
        assert(positions.at[i] >= 0 && positions.at[i] < MAX_RANK);
        dims_push(&result, dims.at[positions.at[i]]);
    }
    return result;
}

struct dims dims_complement(struct dims axes, int rank)
{
    struct dims result = {0};
    for (int axis = 0; axis < rank; axis++)
        if (dims_find(axes, axis) < 0)
            dims_push(&result, axis);
    return result;
}

struct dims dims_inverse(struct dims permutation)
{
    struct dims result = permutation;
    for (int i = 0; i < permutation.count; i++)
        result.at[i] = dims_find(permutation, i);
    return result;
}

struct dims dims_strides(struct dims sizes)
{
    struct dims strides = sizes;
    int64_t stride = 1;
    for (int i = sizes.count - 1; i >= 0; i--) {
        strides.at[i] = stride;
        stride = saturating_mul(stride, sizes.at[i]);
    }
    return strides;
}

bool dims_reshape_strides(struct dims from, struct dims strides, struct dims to, struct dims *found)
{
    *found = dims_strides(to);
    int64_t left = 1, stride = 1; /* of a stretch of evenly spaced elements */
    for (int axis = to.count - 1, source = from.count - 1; axis >= 0 && dims_product(to) > 0;
         axis--) {
        for (; left % to.at[axis] != 0; left *= from.at[source--]) {
            if (left == 1)
                stride = strides.at[source];
            else if (from.at[source] > 1 && strides.at[source] != stride * left)
                return false;
        }
        found->at[axis] = stride;
        stride *= to.at[axis];
        left /= to.at[axis];
    }
    return true;
}

int64_t dims_product(struct dims dims)
{
    int64_t product = 1;
    for (int i = 0; i < dims.count; i++)
        product = saturating_mul(product, dims.at[i]);
    return product;
}

bool dims_equal(struct dims a, struct dims b)
{
    return a.count == b.count && memcmp(a.at, b.at, (size_t)a.count * sizeof a.at[0]) == 0;
}

bool dims_all(struct dims dims, int64_t value)
{
    return dims_equal(dims, dims_filled(dims.count, value));
}

int dims_find(struct dims dims, int64_t value)
{
    for (int i = 0; i < dims.count; i++)
        if (dims.at[i] == value)
            return i;
    return -1;
}

bool dims_next(struct dims *index, const struct dims *sizes)
{
    for (int i = sizes->count - 1; i >= 0; i--) {
        if (++index->at[i] < sizes->at[i])
            return true;
        index->at[i] = 0;
    }
    return false;
}

const char *dims_text(struct arena *arena, struct dims dims)
{
    struct text text = {.arena = arena};
    text_printf(&text, "[");
    for (int i = 0; i < dims.count; i++)
        text_printf(&text, "%s%" PRId64, i ? "," : "", dims.at[i]);
    text_printf(&text, "]");
    return text_string(&text);
}
