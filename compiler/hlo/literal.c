#include "hlo/literal.h"

#include <complex.h>
#include <math.h>
#include <string.h>

/* A 16-bit float: a sign, an exponent, and the fraction in the low bits. */
struct narrow_format {
    int fraction_bits, bias;
};

static struct narrow_format narrow_format(enum dtype type)
{
    return type == DTYPE_F16 ? (struct narrow_format){10, 15} : (struct narrow_format){7, 127};
}

static double widen(enum dtype type, uint16_t bits)
{
    struct narrow_format format = narrow_format(type);
    int one = 1 << format.fraction_bits;
    int exponent = (bits & 0x7fff) >> format.fraction_bits, fraction = bits & (one - 1);
    double magnitude;
    if (exponent == 2 * format.bias + 1)
        magnitude = fraction ? NAN : INFINITY;
    else if (exponent == 0)
        magnitude = ldexp(fraction, 1 - format.bias - format.fraction_bits);
    else
        magnitude = ldexp(one + fraction, exponent - format.bias - format.fraction_bits);
    return bits & 0x8000 ? -magnitude : magnitude;
}

/* Rounds to nearest, ties to even. */
static uint16_t narrow(enum dtype type, double value)
{
    struct narrow_format format = narrow_format(type);
    int sign = signbit(value) ? 0x8000 : 0;
    int infinity = (2 * format.bias + 1) << format.fraction_bits;
    if (isnan(value))
        return (uint16_t)(sign | infinity | 1 << (format.fraction_bits - 1));
    if (fabs(value) >= ldexp(2, format.bias))
        return (uint16_t)(sign | infinity);
    int exponent = fabs(value) < ldexp(1, 1 - format.bias) ? 1 - format.bias : ilogb(value);
    /* The leading one, and any carry from rounding, add themselves to the exponent. */
    int significand = (int)nearbyint(ldexp(fabs(value), format.fraction_bits - exponent));
    return (uint16_t)(sign |
                      (((exponent + format.bias - 1) << format.fraction_bits) + significand));
}

/* Rounds toward zero and saturates; NaN gives 0. */
static int64_t truncate_to(enum dtype type, double value)
{
    if (type == DTYPE_BOOL)
        return value != 0;
    if (isnan(value))
        return 0;
    if (value <= (double)dtype_lowest(type))
        return dtype_lowest(type);
    if (value >= (double)dtype_highest(type))
        return (int64_t)dtype_highest(type);
    return value < 0 ? (int64_t)value : (int64_t)(uint64_t)value;
}

struct literal *literal_new(struct arena *arena, enum dtype type, struct dims dims)
{
    struct literal *literal = ARENA_NEW(arena, struct literal);
    *literal = (struct literal){.type = type, .dims = dims, .count = dims_product(dims)};
    literal->data = arena_array(arena, (size_t)literal->count, (size_t)dtype_bytes(type));
    return literal;
}

size_t literal_bytes(const struct literal *literal)
{
    return (size_t)literal->count * (size_t)dtype_bytes(literal->type);
}

/* For bool and the integer types. */
static int64_t read_integer(const struct literal *literal, int64_t index)
{
    const void *data = literal->data;
    switch (literal->type) {
    case DTYPE_S8:
        return ((const int8_t *)data)[index];
    case DTYPE_S16:
        return ((const int16_t *)data)[index];
    case DTYPE_S32:
        return ((const int32_t *)data)[index];
    case DTYPE_BOOL:
    case DTYPE_U8:
        return ((const uint8_t *)data)[index];
    case DTYPE_U16:
        return ((const uint16_t *)data)[index];
    case DTYPE_U32:
        return ((const uint32_t *)data)[index];
    default:
        return ((const int64_t *)data)[index];
    }
}

static void write_integer(struct literal *literal, int64_t index, int64_t value)
{
    void *data = literal->data;
    switch (dtype_bytes(literal->type)) {
    case 1:
        ((uint8_t *)data)[index] = literal->type == DTYPE_BOOL ? value != 0 : (uint8_t)value;
        break;
    case 2:
        ((uint16_t *)data)[index] = (uint16_t)value;
        break;
    case 4:
        ((uint32_t *)data)[index] = (uint32_t)value;
        break;
    default:
        ((int64_t *)data)[index] = value;
    }
}

double literal_float(const struct literal *literal, int64_t index)
{
    const void *data = literal->data;
    switch (literal->type) {
    case DTYPE_F16:
    case DTYPE_BF16:
        return widen(literal->type, ((const uint16_t *)data)[index]);
    case DTYPE_F32:
        return ((const float *)data)[index];
    case DTYPE_F64:
        return ((const double *)data)[index];
    case DTYPE_C64:
        return ((const float *)data)[2 * index];
    case DTYPE_C128:
        return ((const double *)data)[2 * index];
    case DTYPE_U64:
        return (double)((const uint64_t *)data)[index];
    default:
        return (double)read_integer(literal, index);
    }
}

int64_t literal_int(const struct literal *literal, int64_t index)
{
    if (dtype_is(literal->type, TYPES_BITS))
        return read_integer(literal, index);
    return truncate_to(DTYPE_S64, literal_float(literal, index));
}

void literal_set_float(struct literal *literal, int64_t index, double value)
{
    void *data = literal->data;
    switch (literal->type) {
    case DTYPE_F16:
    case DTYPE_BF16:
        ((uint16_t *)data)[index] = narrow(literal->type, value);
        break;
    case DTYPE_F32:
        ((float *)data)[index] = (float)value;
        break;
    case DTYPE_F64:
        ((double *)data)[index] = value;
        break;
    case DTYPE_C64:
        ((float complex *)data)[index] = (float)value;
        break;
    case DTYPE_C128:
        ((double complex *)data)[index] = value;
        break;
    default:
        write_integer(literal, index, truncate_to(literal->type, value));
    }
}

void literal_set_int(struct literal *literal, int64_t index, int64_t value)
{
    if (dtype_is(literal->type, TYPES_BITS))
        write_integer(literal, index, value);
    else if (dtype_part(literal->type) == DTYPE_F32)
        literal_set_float(literal, index, (float)value); /* rounded once */
    else
        literal_set_float(literal, index, (double)value);
}

double complex literal_complex(const struct literal *literal, int64_t index)
{
    if (literal->type == DTYPE_C64)
        return ((const float complex *)literal->data)[index];
    if (literal->type == DTYPE_C128)
        return ((const double complex *)literal->data)[index];
    return literal_float(literal, index);
}

void literal_set_complex(struct literal *literal, int64_t index, double complex value)
{
    if (literal->type == DTYPE_C64)
        ((float complex *)literal->data)[index] = (float complex)value;
    else if (literal->type == DTYPE_C128)
        ((double complex *)literal->data)[index] = value;
    else
        literal_set_float(literal, index, creal(value));
}

bool literal_equal(const struct literal *a, const struct literal *b)
{
    return a->type == b->type && dims_equal(a->dims, b->dims) &&
           (a->data == b->data || memcmp(a->data, b->data, literal_bytes(a)) == 0);
}

bool literal_is_uniform(const struct literal *literal)
{
    size_t element = (size_t)dtype_bytes(literal->type);
    const char *bytes = literal->data;
    return literal->count > 0 &&
           memcmp(bytes, bytes + element, literal_bytes(literal) - element) == 0;
}
