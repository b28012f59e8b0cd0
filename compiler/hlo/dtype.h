/* Element types. */
#ifndef TFCC_HLO_DTYPE_H
#define TFCC_HLO_DTYPE_H

#include <stdbool.h>
#include <stdint.h>

enum dtype {
    DTYPE_NONE, /* of a node that has no single value */
    DTYPE_BOOL, /* one byte, 0 or 1 */
    DTYPE_S8,
    DTYPE_S16,
    DTYPE_S32,
    DTYPE_S64,
    DTYPE_U8,
    DTYPE_U16,
    DTYPE_U32,
    DTYPE_U64,
    DTYPE_F16,
    DTYPE_BF16,
    DTYPE_F32,
    DTYPE_F64,
    DTYPE_C64,
    DTYPE_C128,
    DTYPE_COUNT
};

/* Sets of types, as masks. */
enum {
    TYPES_BOOL = 1,
    TYPES_SIGNED = 2,
    TYPES_UNSIGNED = 4,
    TYPES_FLOAT = 8,
    TYPES_COMPLEX = 16,
    TYPES_INTEGER = TYPES_SIGNED | TYPES_UNSIGNED,
    TYPES_BITS = TYPES_BOOL | TYPES_INTEGER,
    TYPES_REAL = TYPES_INTEGER | TYPES_FLOAT,
    TYPES_ORDERED = TYPES_BOOL | TYPES_REAL,
    TYPES_INEXACT = TYPES_FLOAT | TYPES_COMPLEX,
    TYPES_NUMERIC = TYPES_REAL | TYPES_COMPLEX,
    TYPES_ALL = TYPES_BOOL | TYPES_NUMERIC,
};

const char *dtype_name(enum dtype type);      /* as in the IR's text: "f32" */
const char *dtype_long_name(enum dtype type); /* as users know it: "float32" */
int dtype_bytes(enum dtype type);
bool dtype_is(enum dtype type, unsigned set);

/* The type of that kind (one TYPES_ bit) and size, or DTYPE_NONE. Two float bytes give f16. */
enum dtype dtype_of(unsigned kind, int bytes);

/* The type of a complex number's parts. Any other type is its own. */
enum dtype dtype_part(enum dtype type);

/* The range of bool or an integer type. */
int64_t dtype_lowest(enum dtype type);
uint64_t dtype_highest(enum dtype type);

#endif
