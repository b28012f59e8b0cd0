#include "hlo/literal_file.h"

#include "support/npy.h"

#include <complex.h>
#include <math.h>
#include <string.h>

static const struct {
    enum npy_kind kind;
    unsigned types;
} kinds[] = {
    {NPY_BOOL, TYPES_BOOL},   {NPY_SIGNED, TYPES_SIGNED},   {NPY_UNSIGNED, TYPES_UNSIGNED},
    {NPY_FLOAT, TYPES_FLOAT}, {NPY_COMPLEX, TYPES_COMPLEX},
};

struct literal *literal_read_npy(struct arena *arena, const char *path)
{
    struct npy_array array = npy_read(arena, path);
    if (array.rank > MAX_RANK)
        diag_raise(arena->diag, "%s: the array has %d axes, but the most is %d; reshape it", path,
                   array.rank, MAX_RANK);
    struct literal *literal = ARENA_NEW(arena, struct literal);
    *literal = (struct literal){DTYPE_BF16, NO_DIMS, array.count, array.data};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (kinds[i].kind == array.kind)
            literal->type = dtype_of(kinds[i].types, array.item_bytes);
    for (int axis = 0; axis < array.rank; axis++)
        dims_push(&literal->dims, array.dims[axis]);
    return literal;
}

/* Returns whether the element is still the same number, but for a float's rounding. */
static bool convert_element(struct literal *to, const struct literal *from, int64_t index)
{
    double complex value = literal_complex(from, index);
    if (dtype_is(from->type, TYPES_BITS) && dtype_is(to->type, TYPES_BITS)) {
        literal_set_int(to, index, literal_int(from, index));
        return literal_int(to, index) == literal_int(from, index) &&
               literal_float(to, index) == creal(value);
    }
    literal_set_complex(to, index, value);
    double complex result = literal_complex(to, index);
    if (dtype_is(to->type, TYPES_BITS))
        return result == value;
    return !isinf(creal(result)) == !isinf(creal(value)) &&
           (dtype_is(to->type, TYPES_COMPLEX) || cimag(value) == 0);
}

static struct literal *converted(struct arena *arena, const struct literal *read, const char *path,
                                 enum dtype type)
{
    struct literal *literal = literal_new(arena, type, read->dims);
    for (int64_t i = 0; i < read->count; i++)
        if (!convert_element(literal, read, i))
            diag_raise(arena->diag,
                       "%s: the array is %s, and its element %lld (%.9g) does not fit the model's "
                       "%s; check the file, or convert it with astype('%s')",
                       path, dtype_long_name(read->type), (long long)i, literal_float(read, i),
                       dtype_long_name(type), dtype_long_name(type));
    return literal;
}

struct literal *literal_read_npy_as(struct arena *arena, const char *path, enum dtype type)
{
    struct literal *read = literal_read_npy(arena, path);
    return read->type == type ? read : converted(arena, read, path, type);
}

const struct literal *literal_from_file_as(struct arena *arena, const struct literal *read,
                                           const char *path, enum dtype type)
{
    return read->type == type ? read : converted(arena, read, path, type);
}

struct bytes literal_npy_bytes(struct arena *arena, const struct literal *literal)
{
    if (literal->type == DTYPE_BF16) {
        struct literal *wide = literal_new(arena, DTYPE_F32, literal->dims);
        for (int64_t i = 0; i < literal->count; i++)
            convert_element(wide, literal, i);
        literal = wide;
    }
    struct npy_array array = {.item_bytes = dtype_bytes(literal->type),
                              .rank = literal->dims.count,
                              .count = literal->count,
                              .data = literal->data};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (dtype_is(literal->type, kinds[i].types))
            array.kind = kinds[i].kind;
    memcpy(array.dims, literal->dims.at, sizeof literal->dims.at);
    return npy_encode(arena, &array);
}
