#include "lower/products/winograd_transform.h"

#include <assert.h>
#include <math.h>
#include <string.h>

/* Points near 1 keep the rounding error low, and these have exact squares and cubes. The last point
 * of an axis is infinity. */
static double point_at(struct winograd_axis axis, int point)
{
    static const double six[MOST_POINTS] = {0, 0.625, -0.625, 1.5, -1.5},
                        whole[MOST_POINTS] = {0, 1, -1, 2, -2};
    assert(point >= 0 && point < MOST_POINTS);
    return axis.points == MOST_POINTS && !axis.is_integer ? six[point] : whole[point];
}

/* The least that makes the factors of the weights whole. */
int64_t winograd_gain(struct winograd_axis axis)
{
    if (!axis.is_integer || axis.points == 1)
        return 1;
    return axis.points == MOST_POINTS ? 24 : 2;
}

/* The part of the gain that the product at infinity gets late, so that its weights fit 16 bits. */
static double late_gain(struct winograd_axis axis)
{
    return axis.is_integer && axis.points == MOST_POINTS ? 4 : 1;
}

struct loop_value *winograd_without_gain(struct loop_builder *b, struct loop_value *x, int64_t gain)
{
    int twos = 0;
    for (; gain % 2 == 0; gain /= 2)
        twos++;
    /* An odd number has an inverse modulo 2^32. Each step of Newton's doubles the right bits. */
    uint32_t odd = (uint32_t)gain, inverse = odd;
    while (odd * inverse != 1)
        inverse *= 2 - odd * inverse;
    return loop_with_int(b, LOOP_SHR, loop_with_int(b, LOOP_MUL, x, (int32_t)inverse), twos);
}

double winograd_weight_factor(struct winograd_axis axis, int point, int tap)
{
    double gain = (double)winograd_gain(axis);
    if (point == axis.points - 1)
        return tap == axis.taps - 1 ? gain / late_gain(axis) : 0;
    double factor = gain * pow(point_at(axis, point), tap);
    for (int other = 0; other < axis.points - 1; other++)
        if (other != point)
            factor /= point_at(axis, point) - point_at(axis, other);
    return factor;
}

/* The sum of the values, each times its factor. */
static struct loop_value *combine(struct loop_builder *b, struct loop_value *const *values,
                                  const double *factors, int count)
{
    struct loop_value *sum = NULL;
    /* Terms that need no product come first, so that all the others can be fused. */
    for (int i = 0; i < count; i++)
        if (factors[i] == 1)
            sum = sum ? loop_binary(b, LOOP_ADD, sum, values[i]) : values[i];
    for (int i = 0; i < count; i++) {
        if (factors[i] == 0 || factors[i] == 1)
            continue;
        assert(values[i]);
        struct loop_value *factor = dtype_is(values[i]->type.element, TYPES_FLOAT)
                                        ? loop_float(b, values[i]->type, factors[i])
                                        : loop_int(b, values[i]->type, (int64_t)factors[i]);
        sum = sum ? loop_multiply_add(b, values[i], factor, sum)
                  : loop_binary(b, LOOP_MUL, values[i], factor);
    }
    return sum;
}

/* The coefficients of the product of (x - p) over the finite points, but for one or two of them. */
static void root_polynomial(struct winograd_axis axis, int first_skipped, int last_skipped,
                            double *coefficients)
{
    memset(coefficients, 0, MOST_POINTS * sizeof *coefficients);
    coefficients[0] = 1;
    for (int point = 0; point < axis.points - 1; point++)
        for (int i = MOST_POINTS - 1; i >= 0 && (point < first_skipped || point > last_skipped);
             i--)
            coefficients[i] =
                (i ? coefficients[i - 1] : 0) - point_at(axis, point) * coefficients[i];
}

void winograd_transform_inputs(struct loop_builder *b, struct winograd_axis axis,
                               struct loop_value **values)
{
    struct loop_value *inputs[MOST_POINTS];
    memcpy((void *)inputs, (const void *)values, sizeof inputs);
    double factors[MOST_POINTS];
    int last = axis.points - 1;
    for (int point = 0; point <= last && last > 0; point++) {
        bool is_paired = point > 0 && point < last;
        root_polynomial(axis, point, point + is_paired, factors);
        struct loop_value *plain = combine(b, inputs, factors, axis.points);
        values[point] = plain;
        if (!is_paired)
            continue;
        /* With q for the polynomial without p and -p, these two are q * (x + p) and q * (x - p). */
        struct loop_value *shifted = combine(b, inputs + 1, factors, last);
        for (int twin = point; twin <= point + 1; twin++)
            values[twin] = combine(b, (struct loop_value *[]){shifted, plain},
                                   (double[]){1, point_at(axis, twin)}, 2);
        point++;
    }
}

void winograd_transform_products(struct loop_builder *b, struct winograd_axis axis,
                                 struct loop_value **values)
{
    /* Even powers take the sum of a pair's products, and odd powers their difference. */
    struct loop_value *terms[MOST_POINTS];
    memcpy((void *)terms, (const void *)values, sizeof terms);
    int last = axis.points - 1;
    for (int point = 1; point < last; point += 2) {
        terms[point] = loop_binary(b, LOOP_ADD, values[point], values[point + 1]);
        terms[point + 1] = loop_binary(b, LOOP_SUB, values[point], values[point + 1]);
    }
    for (int output = 0; output < axis.outputs && last > 0; output++) {
        double factors[MOST_POINTS] = {output == 0};
        for (int point = 1; point < last; point += 2)
            factors[point + output % 2] = pow(point_at(axis, point), output);
        factors[last] = output == axis.outputs - 1 ? late_gain(axis) : 0;
        values[output] = combine(b, terms, factors, axis.points);
    }
}
