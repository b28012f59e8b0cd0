#include "hlo/strided_copy.h"

#include "support/integer.h"

#include <string.h>

/* The side of the squares in which a transposing copy works, so that both ends stay in cache. */
enum { TILE = 32 };

/* Steps are in bytes. */
struct copy_axis {
    int64_t size, to_step, from_step;
};

struct placement placement_in(const struct literal *literal, struct dims origin, struct dims steps)
{
    struct placement placement = {.strides = dims_strides(literal->dims)};
    for (int i = 0; i < origin.count; i++)
        placement.offset += origin.at[i] * placement.strides.at[i];
    /* A step beyond the axis is never taken, and could overflow. */
    for (int i = 0; i < steps.count; i++)
        placement.strides.at[i] *= min64(steps.at[i], literal->dims.at[i]);
    return placement;
}

/* Inlined with a constant size, each memcpy is one move. */
static inline void copy_elements(char *to, const char *from, struct copy_axis axis, size_t bytes)
{
    for (int64_t i = 0; i < axis.size; i++)
        memcpy(to + i * axis.to_step, from + i * axis.from_step, bytes);
}

static void copy_row(char *to, const char *from, struct copy_axis axis, int bytes)
{
    if (axis.to_step == bytes && axis.from_step == bytes)
        memcpy(to, from, (size_t)(axis.size * bytes));
    else if (bytes == 4)
        copy_elements(to, from, axis, 4);
    else if (bytes == 1)
        copy_elements(to, from, axis, 1);
    else
        copy_elements(to, from, axis, (size_t)bytes);
}

static void copy_plane(char *to, const char *from, struct copy_axis rows, struct copy_axis columns,
                       int bytes)
{
    int64_t width = columns.from_step > bytes ? TILE : columns.size;
    for (int64_t top = 0; top < rows.size; top += TILE)
        for (int64_t left = 0; left < columns.size; left += width) {
            struct copy_axis part = columns;
            part.size = min64(width, columns.size - left);
            for (int64_t row = top; row < min64(top + TILE, rows.size); row++)
                copy_row(to + row * rows.to_step + left * columns.to_step,
                         from + row * rows.from_step + left * columns.from_step, part, bytes);
        }
}

/* Adds an inner axis, as a part of the last one where both layouts allow. Returns the count. */
static int add_axis(struct copy_axis *axes, int count, struct copy_axis axis)
{
    struct copy_axis *last = &axes[count - 1];
    if (last->to_step == axis.size * axis.to_step &&
        last->from_step == axis.size * axis.from_step) {
        *last = (struct copy_axis){last->size * axis.size, axis.to_step, axis.from_step};
        return count;
    }
    axes[count] = axis;
    return count + 1;
}

void strided_copy(struct literal *to, struct placement target, const struct literal *from,
                  struct placement source, struct dims sizes)
{
    if (dims_product(sizes) == 0)
        return;
    int bytes = dtype_bytes(to->type);
    struct copy_axis axes[MAX_RANK + 2] = {{.size = 1}, {.size = 1}};
    int count = 2;
    for (int i = 0; i < sizes.count; i++)
        if (sizes.at[i] > 1)
            count = add_axis(axes, count,
                             (struct copy_axis){sizes.at[i], target.strides.at[i] * bytes,
                                                source.strides.at[i] * bytes});

    /* The rows of each plane run along the axis on which the source is dense, if there is one. */
    struct copy_axis columns = axes[--count];
    int dense = count - 1;
    for (int i = 0; i < count; i++)
        if (axes[i].from_step == bytes)
            dense = i;
    struct copy_axis rows = axes[dense];
    axes[dense].size = 1;

    int64_t planes = dims_product(sizes) / (rows.size * columns.size);
    for (int64_t plane = 0; plane < planes; plane++) {
        int64_t to_at = target.offset * bytes, from_at = source.offset * bytes, rest = plane;
        for (int i = count - 1; i >= 0 && rest > 0; i--) {
            to_at += rest % axes[i].size * axes[i].to_step;
            from_at += rest % axes[i].size * axes[i].from_step;
            rest /= axes[i].size;
        }
        copy_plane((char *)to->data + to_at, (const char *)from->data + from_at, rows, columns,
                   bytes);
    }
}
