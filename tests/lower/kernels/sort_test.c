/* Each method of sorting, at the lengths where one gives way to the next. */
#include "hlo/parse.h"
#include "lower/compiled.h"
#include "support/text.h"

#include <math.h>

/* The rows of one input. */
enum pattern { WILD, TIES, RISING, FALLING, EQUAL, MOSTLY_LAST, CLOSE, PATTERN_COUNT };

static const struct {
    enum dtype type;
    int64_t length, skipped, kept;
} sorts[] = {
    /* Whole rows. */
    {DTYPE_F32, 1, 0, 1},
    {DTYPE_U8, 9, 0, 9},
    {DTYPE_F64, 33, 0, 33},
    {DTYPE_F32, 193, 0, 193},
    {DTYPE_U64, 401, 0, 401},
    {DTYPE_F32, 4099, 0, 4099},
    {DTYPE_S64, 4100, 0, 4000},
    /* Through a threshold. */
    {DTYPE_F32, 48, 0, 1},
    {DTYPE_S32, 77, 0, 5},
    {DTYPE_F64, 500, 3, 9},
    {DTYPE_U32, 2051, 0, 300},
    {DTYPE_F32, 2100, 0, 40},
    {DTYPE_S8, 900, 20, 1},
    /* Selections. */
    {DTYPE_F32, 25, 12, 1},
    {DTYPE_S32, 300, 149, 2},
    {DTYPE_F32, 5000, 2500, 1},
    {DTYPE_F64, 4500, 4499, 1},
    {DTYPE_U16, 1000, 0, 400},
};

static double pattern_value(struct random *random, enum pattern pattern, int64_t at, double last)
{
    switch (pattern) {
    case TIES:
        return (double)random_int(random, 0, 3);
    case RISING:
        return (double)at;
    case FALLING:
        return (double)(5000 - at);
    case MOSTLY_LAST:
        return random_int(random, 0, 99) == 0 ? (double)(at % 7) : last;
    case CLOSE:
        return at == 5 ? 1e9 : 100 + (double)random_int(random, 0, 999) / 512;
    default:
        return last;
    }
}

static struct literal *patterned_rows(struct random *random, enum dtype type, int64_t length,
                                      bool descending)
{
    double greatest = dtype_is(type, TYPES_FLOAT) ? NAN : INFINITY;
    double last = descending ? -INFINITY : greatest;
    struct literal *x = random_values(random, VALUES_WILD, type, DIMS(PATTERN_COUNT, length));
    for (int64_t at = length; at < x->count; at++) {
        double value = pattern_value(random, (enum pattern)(at / length), at % length, last);
        literal_set_float(x, at, value == 0 && at % 2 ? -0.0 : value);
    }
    return x;
}

TEST_EACH(a_sort_is_stable_with_any_method, COUNT_OF(sorts))
{
    struct random random = {(uint64_t)_i};
    for (int machine = _i % 2; machine < MACHINE_COUNT; machine += 2) {
        bool descending = (machine / 2 + _i / 2) % 2;
        const struct literal *x =
            patterned_rows(&random, sorts[_i].type, sorts[_i].length, descending);
        const char *text = text_format(
            test_arena,
            "entry(x: %s[%d,%d]) { return s32[%d,%d] sort(x, index=%d, descending=%s) }",
            dtype_name(x->type), PATTERN_COUNT, (int)sorts[_i].length, PATTERN_COUNT,
            (int)sorts[_i].kept, (int)sorts[_i].skipped, descending ? "true" : "false");
        check_compiled(hlo_parse(test_arena, text), machine, &x, 0);
    }
}
