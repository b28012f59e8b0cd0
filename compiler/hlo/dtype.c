#include "hlo/dtype.h"

static const struct {
    const char *name, *long_name;
    int bytes;
    unsigned kind;
} types[DTYPE_COUNT] = {
    [DTYPE_NONE] = {"none", "no value", 0, 0},
    [DTYPE_BOOL] = {"bool", "bool", 1, TYPES_BOOL},
    [DTYPE_S8] = {"s8", "int8", 1, TYPES_SIGNED},
    [DTYPE_S16] = {"s16", "int16", 2, TYPES_SIGNED},
    [DTYPE_S32] = {"s32", "int32", 4, TYPES_SIGNED},
    [DTYPE_S64] = {"s64", "int64", 8, TYPES_SIGNED},
    [DTYPE_U8] = {"u8", "uint8", 1, TYPES_UNSIGNED},
    [DTYPE_U16] = {"u16", "uint16", 2, TYPES_UNSIGNED},
    [DTYPE_U32] = {"u32", "uint32", 4, TYPES_UNSIGNED},
    [DTYPE_U64] = {"u64", "uint64", 8, TYPES_UNSIGNED},
    [DTYPE_F16] = {"f16", "float16", 2, TYPES_FLOAT},
    [DTYPE_BF16] = {"bf16", "bfloat16", 2, TYPES_FLOAT},
    [DTYPE_F32] = {"f32", "float32", 4, TYPES_FLOAT},
    [DTYPE_F64] = {"f64", "float64", 8, TYPES_FLOAT},
    [DTYPE_C64] = {"c64", "complex64", 8, TYPES_COMPLEX},
    [DTYPE_C128] = {"c128", "complex128", 16, TYPES_COMPLEX},
};

const char *dtype_name(enum dtype type)
{
    return types[type].name;
}

const char *dtype_long_name(enum dtype type)
{
    return types[type].long_name;
}

int dtype_bytes(enum dtype type)
{
    return types[type].bytes;
}

bool dtype_is(enum dtype type, unsigned set)
{
    return (types[type].kind & set) != 0;
}

enum dtype dtype_of(unsigned kind, int bytes)
{
    for (enum dtype type = DTYPE_BOOL; type < DTYPE_COUNT; type++)
        if (types[type].kind == kind && types[type].bytes == bytes)
            return type;
    return DTYPE_NONE;
}

enum dtype dtype_part(enum dtype type)
{
    return dtype_is(type, TYPES_COMPLEX) ? dtype_of(TYPES_FLOAT, dtype_bytes(type) / 2) : type;
}

int64_t dtype_lowest(enum dtype type)
{
    return dtype_is(type, TYPES_SIGNED) ? -(int64_t)dtype_highest(type) - 1 : 0;
}

uint64_t dtype_highest(enum dtype type)
{
    if (!dtype_is(type, TYPES_INTEGER))
        return 1;
    return UINT64_MAX >> (64 - 8 * dtype_bytes(type) + dtype_is(type, TYPES_SIGNED));
}
