/* The choice of a range, and the file that keeps it. */
#include "harness/harness.h"
#include "quantize/histogram.h"
#include "quantize/quant_params.h"
#include "quantize/ranges.h"

#include <float.h>
#include <math.h>
#include <string.h>

static struct bounds best_range(double least, double most, float extra, int extra_count)
{
    struct histogram *histogram = ARENA_NEW(test_arena, struct histogram);
    struct random random = {1};
    for (int i = 0; i < 4000000; i++)
        histogram_add(histogram,
                      &(float){i < extra_count ? extra : (float)random_float(&random, least, most)},
                      1);
    ck_assert(histogram_is_finite(histogram));
    return histogram_best_range(histogram);
}

TEST(a_range_drops_a_rare_outlier_and_keeps_a_common_one)
{
    struct bounds range = best_range(-1, 1, -8, 1);
    ck_assert_double_eq_tol(range.most, 1, 0.04);
    ck_assert(range.least > -6 && range.least <= -1);
    range = best_range(0, 1, 6, 4000);
    ck_assert(range.least == 0 && range.most == 6);
}

TEST(a_grid_holds_zero_exactly)
{
    static const struct bounds ranges[] = {{2, 5}, {-5, -2}, {-1, 3}, {0, 0}, {-1e-44, 1e-44}};
    for (size_t i = 0; i < COUNT_OF(ranges); i++) {
        struct quant_params grid = quant_params_covering(ranges[i]);
        ck_assert_double_eq(dequantize_number(grid, quantize_number(grid, 0)), 0);
        ck_assert_double_eq_tol(dequantize_number(grid, quantize_number(grid, ranges[i].least)),
                                ranges[i].least, grid.scale);
        ck_assert_double_eq_tol(dequantize_number(grid, quantize_number(grid, ranges[i].most)),
                                ranges[i].most, grid.scale);
    }
    ck_assert_float_eq(quant_params_covering((struct bounds){0, INFINITY}).scale, 0);
}

static struct ranges *parsed(const char *text)
{
    return ranges_parse(test_arena, "m.ranges", (struct bytes){text, strlen(text)});
}

static const char clean[] = "tfcc ranges 1\nmodel 00000000000000ff\nrange \"a/b "
                            "#c\\x22\\x0a\\xc3\\xa9\" -1.5 3\nmeans \"d\" 0.25 -1e-05\nend\n";

static const char *const spellings[] = {
    clean,
    "\xef\xbb\xbftfcc ranges 1\r\nmodel 00000000000000FF\r\nrange \"a/b #c\\x22\\x0a\xc3\xa9\" "
    "-1.5 3\r\nmeans \"d\" 0.25 -1e-5\r\nend",
    "# notes\r\r  tfcc\tranges  1 \rmeans \"d\" .25 -0.00001# why\r\trange \"a/b "
    "#c\\x22\\x0A\\xc3\\xa9\"\t-1.50 +3. \rmodel 00000000000000ff\rend\r\r# more",
};

TEST_EACH(a_file_reads_as_editors_save_it, COUNT_OF(spellings))
{
    const struct ranges *ranges = parsed(spellings[_i]);
    ck_assert_double_eq(ranges_find(ranges, RECORD_RANGE, "a/b #c\"\n\xc3\xa9")->numbers.at[0],
                        -1.5);
    ck_assert_str_eq(ranges_text(test_arena, ranges).data, clean);
}

TEST(the_second_version_has_shares_and_wide_layers)
{
    const char *text = "tfcc ranges 2\nshares \"a\" 1 0.25 0\nwide \"a\"\nend\n";
    ck_assert_str_eq(ranges_text(test_arena, parsed(text)).data, text);
}

TEST(saving_changes_no_number)
{
    struct ranges ranges = {0};
    ranges_add(test_arena, &ranges, RECORD_RANGE, "x", (double[]){-1.0 / 3, 1e20 / 7}, 2);
    const struct record *saved =
        ranges_find(parsed(ranges_text(test_arena, &ranges).data), RECORD_RANGE, "x");
    ck_assert_mem_eq(saved->numbers.at, ranges.records.at[0]->numbers.at, 2 * sizeof(double));
}

TEST(a_saved_range_may_span_all_floats)
{
    struct ranges ranges = {0};
    ranges_add(test_arena, &ranges, RECORD_RANGE, "x", (double[]){-FLT_MAX, FLT_MAX}, 2);
    const struct record *saved =
        ranges_find(parsed(ranges_text(test_arena, &ranges).data), RECORD_RANGE, "x");
    ck_assert_double_eq_tol(saved->numbers.at[0] / FLT_MAX, -1, 1e-5);
}

#define HEAD "tfcc ranges 1\n"

static const struct {
    const char *text, *message;
} faults[] = {
    {"", "m.ranges:1: expected 'tfcc ranges'"},
    {"tfcc ranges 3\nend\n", "m.ranges has version 3, and this tfcc reads versions up to 2"},
    {HEAD "range \"x\" 0 1\n",
     "m.ranges:3: expected 'range', 'means', 'shares', 'wide' or 'end', but found the end "
     "of the file, which may be cut short"},
    {HEAD "range \"x\" 0\nend",
     ":2: expected a finite number, such as -1.5, but found the end of the line"},
    {HEAD "range \"x\" 0 1,5\nend", "but found '1,5'"},
    {HEAD "range \"x\" 0 nan\nend", "but found 'nan'"},
    {HEAD "range \"x\" 0 1 2\nend", "expected the end of the line, but found '2'"},
    {HEAD "range \"x\" 2 1\nend", "runs from 2 down to 1"},
    {HEAD "range x 0 1\nend", "in straight double quotes"},
    {HEAD "range \"x 0 1\nend", "the name's closing quote"},
    {HEAD "range \"\\x2\" 0 1\nend", "an escape such as"},
    {HEAD "range \"x\" 0 1\r\nrange \"x\" 0 2\nend", ":3: 'x' has a range line already"},
    {HEAD "shares \"x\" 0.5 2\nend", "a share runs from 0 to 1, but one is 2"},
    {HEAD "wide \"x\" 1\nend", "expected the end of the line, but found '1'"},
    {HEAD "model 12\nend", "16 hexadecimal digits"},
    {HEAD "end\n" HEAD, "nothing after 'end'"},
};

static void parse_fault(void *index)
{
    parsed(faults[*(const int *)index].text);
}

TEST_EACH(a_fault_is_named_with_its_line, COUNT_OF(faults))
{
    test_assert_contains(test_error_of(parse_fault, &_i), faults[_i].message);
}
