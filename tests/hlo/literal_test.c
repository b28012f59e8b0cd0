/* Literals, and above all how they round to 16-bit floats. */
#include "harness/tensors.h"

#include <math.h>

static uint16_t rounded_bits(enum dtype type, double value)
{
    uint16_t bits = 0;
    literal_set_float(&(struct literal){.type = type, .data = &bits}, 0, value);
    return bits;
}

static double value_of_bits(enum dtype type, uint16_t bits)
{
    return literal_float(&(struct literal){.type = type, .data = &bits}, 0);
}

static const struct {
    double value;
    enum dtype type;
    uint16_t bits;
} encodings[] = {
    {1, DTYPE_F16, 0x3c00},          {-2, DTYPE_F16, 0xc000},      {-0.0, DTYPE_F16, 0x8000},
    {65504, DTYPE_F16, 0x7bff},      {0x1p-14, DTYPE_F16, 0x0400}, {0x1p-24, DTYPE_F16, 0x0001},
    {INFINITY, DTYPE_F16, 0x7c00},   {1, DTYPE_BF16, 0x3f80},      {0x1p-133, DTYPE_BF16, 0x0001},
    {-INFINITY, DTYPE_BF16, 0xff80},
};

TEST_EACH(narrow_floats_have_the_standard_encoding, COUNT_OF(encodings))
{
    ck_assert_uint_eq(rounded_bits(encodings[_i].type, encodings[_i].value), encodings[_i].bits);
    ck_assert(value_of_bits(encodings[_i].type, encodings[_i].bits) == encodings[_i].value);
}

TEST_EACH(narrow_floats_round_to_nearest_and_ties_to_even, 2)
{
    enum dtype type = _i ? DTYPE_BF16 : DTYPE_F16;
    int wrong = 0;
    for (uint16_t bits = 0; isfinite(value_of_bits(type, bits + 1)); bits++) {
        double middle = (value_of_bits(type, bits) + value_of_bits(type, bits + 1)) / 2;
        wrong += rounded_bits(type, nextafter(middle, 0)) != bits;
        wrong += rounded_bits(type, middle) != bits + bits % 2;
        wrong += rounded_bits(type, nextafter(middle, INFINITY)) != bits + 1;
    }
    ck_assert_int_eq(wrong, 0);
    ck_assert(isnan(value_of_bits(type, rounded_bits(type, NAN))));
}

TEST(half_overflows_half_a_step_above_its_largest_value)
{
    ck_assert_uint_eq(rounded_bits(DTYPE_F16, 65519.99), 0x7bff);
    ck_assert_uint_eq(rounded_bits(DTYPE_F16, 65520), 0x7c00);
}

TEST(literals_are_compared_by_their_bits)
{
    ck_assert(literal_equal(literal_of("f32[2] {nan, 1}"), literal_of("f32[2] {nan, 1}")));
    ck_assert(!literal_equal(literal_of("f32[] {0}"), literal_of("f32[] {-0}")));
    ck_assert(!literal_equal(literal_of("f32[1] {0}"), literal_of("f32[] {0}")));
    ck_assert(literal_is_uniform(literal_of("c64[3] {(1, 2)}")));
    ck_assert(!literal_is_uniform(literal_of("s8[3] {1, 1, 2}")));
    ck_assert(!literal_is_uniform(literal_of("s8[0] {}")));
}
