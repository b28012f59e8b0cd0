/* The source of --emit c, as its readers and their tools see it. */
#include "cross/machines.h"
#include "driver/shell.h"
#include "harness/harness.h"
#include "support/text.h"

#include <string.h>

#define DIGITS "\"$TFCC\" \"$SOURCE/samples/digits/digits.pb\" --emit c "
#define CPPCHECK                                                 \
    "cppcheck --quiet --enable=warning,portability,information " \
    "--suppress=missingIncludeSystem --template={id} "

TEST(pointers_have_types_and_arrays_have_names)
{
    const char *source = shell(DIGITS "-o m.c; cat m.c");
    test_assert_contains(source, "(const float *restrict p0, const float *restrict p1,");
    test_assert_contains(source, "_sequential_1_conv2d_1_2_convolution[");
    ck_assert_ptr_null(strstr(source, "LARGE_ARRAY"));
    ck_assert_ptr_null(strstr(source, "tfcc_pool_create("));
}

static const char *const models[] = {
    "\"$SOURCE/samples/digits/digits.pb\" --self-test --slice 2000",
    "\"$MODELS/wide.pbtxt\" --threads 2",
    "\"$MODELS/linear.pbtxt\" --batch 1,4",
    "\"$MODELS/wide.pbtxt\" --blis",
    "\"$MODELS/noise.pbtxt\" --output first",
};

TEST_EACH(no_const_is_cast_away_and_nothing_is_unused, COUNT_OF(models))
{
    shell(text_format(test_arena,
                      "\"$TFCC\" %s --emit c -o m.c\n"
                      "\"$CC\" -std=c99 -Wall -Wextra -Wcast-qual -Wunused-macros -Werror "
                      "-I\"$SOURCE/runtime\" -c m.c",
                      models[_i]));
}

/* A file that it skips gives no finding either, so the second run has a fault to find. */
TEST(cppcheck_analyses_the_source_and_finds_no_fault)
{
    shell("\"$TFCC\" \"$MODELS/linear.pbtxt\" --emit c --cpu cortex-m4 --self-test -o m.c");
    ck_assert_str_eq(shell(CPPCHECK "m.c 2>&1"), "");
    test_assert_contains(
        shell("echo 'int fault(void) { int a[2] = {0}; return a[2]; }' >>m.c; " CPPCHECK
              "m.c 2>&1"),
        "arrayIndexOutOfBounds");
}

/* A product with 80,000 bytes of weights. */
static void write_large_model(const char *name, int last)
{
    shell_write(
        name,
        text_format(
            test_arena,
            "node { name: 'x' op: 'Placeholder' attr { key: 'dtype' value { type: DT_FLOAT } }\n"
            "  attr { key: 'shape' value { shape { dim { size: 1 } dim { size: 100 } } } } }\n"
            "node { name: 'w' op: 'Const' attr { key: 'value' value { tensor { dtype: DT_FLOAT\n"
            "  tensor_shape { dim { size: 100 } dim { size: 200 } } float_val: [1, 2.1, %d.3] } } "
            "} }\n"
            "node { name: 'y' op: 'MatMul' input: ['x', 'w'] }\n",
            last));
}

#define TEST_PROGRAM " -I\"$SOURCE/runtime\" \"$SOURCE/tests/programs/test_itself.c\" "

TEST(large_weights_have_a_file_that_the_source_includes)
{
    write_large_model("a.pbtxt", 3);
    write_large_model("b.pbtxt", 4);
    ck_assert_str_eq(shell("mkdir out; \"$TFCC\" a.pbtxt --emit c --self-test -o out/m.c; ls out\n"
                           "\"$CC\" -Iout" TEST_PROGRAM "out/m.c -lm; ./a.out\n"
                           "test $(wc -c <out/m.c) -lt 40000"),
                     "m.c\nm.h\nm.weights.inc\n0 0\n");
    ck_assert_str_eq(shell("mkdir one; \"$TFCC\" a.pbtxt --emit c --inline-weights -o one/m.c\n"
                           "\"$CC\" -c one/m.c; ls one"),
                     "m.c\nm.h\n");

    struct outcome stale = shell_try("\"$TFCC\" b.pbtxt --emit c --self-test -o m.c\n"
                                     "cp out/m.weights.inc .; \"$CC\" -c m.c");
    test_assert_contains(stale.err, "The weights are stale");
    struct outcome mine = shell_try("echo mine >m.weights.inc; \"$TFCC\" a.pbtxt --emit c -o m.c");
    test_assert_contains(mine.err, "'m.weights.inc', which tfcc did not generate");
    ck_assert_str_eq(shell("cat m.weights.inc"), "mine\n");
}

TEST(the_source_runs_on_a_board)
{
    write_large_model("a.pbtxt", 3);
    ck_assert_str_eq(
        shell("\"$TFCC\" a.pbtxt --emit c --cpu cortex-m4 --self-test -o m.c\n" CORTEX_M(
            "-mcpu=cortex-m4 -mfloat-abi=hard -O1") " -I." TEST_PROGRAM
                                                    "m.c -lm\n" BOARD("mps2-an386") " a.out"),
        "0 0\n");
}
