/* The samples and the benchmarks, run as their users run them. */
#include "driver/shell.h"
#include "harness/harness.h"
#include "support/text.h"

#include <stdlib.h>
#include <string.h>

TEST_EACH(digits_reads_each_held_out_example, 10)
{
    const char *out = shell(text_format(test_arena, "\"$BUILD/samples/digits/read_digit\" %d", _i));
    test_assert_contains(out, text_format(test_arena, "The model reads %d,", _i));
}

TEST(train_fits_the_curve)
{
    static const char verdict[] = "The largest error is ";
    const char *out = shell("\"$BUILD/samples/train/fit_curve\"");
    test_assert_contains(out, verdict);
    ck_assert_double_lt(strtod(strstr(out, verdict) + strlen(verdict), NULL), 0.05);
}

TEST(stream_tells_the_sweeps_apart)
{
    const char *out = shell("\"$BUILD/samples/stream/hear_sweeps\"");
    test_assert_contains(out, "so it rises.\nFrom 0.30");
    test_assert_contains(out, "so it falls.\n");
}

TEST(bench_reports_a_model_and_a_layer)
{
    test_assert_contains(shell("\"$SOURCE/bench/run\" models \"$MODELS/linear.pbtxt\" -- -Os"),
                         "\nlinear.pbtxt ");
    test_assert_contains(shell("\"$SOURCE/bench/run\" layers 'depthwise 14'"), "%\n");
}
