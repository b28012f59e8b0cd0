/* What a compilation says of itself, and the list of targets. */
#include "driver/shell.h"
#include "harness/harness.h"

#include <stdlib.h>
#include <string.h>

#define DIGITS "\"$TFCC\" \"$SOURCE/samples/digits/digits.pb\" -o m.o --cpu cortex-m4 "

TEST(the_summary_has_the_headers_figures)
{
    const char *summary = shell_try(DIGITS "--output probabilities").err;
    test_assert_contains(summary, "input          image: float32[1,8,8,1]\n");
    test_assert_contains(summary, "output         probabilities: float32[1,10]\n");
    /* 64 positions of 3 x 3 x 1 x 16 and of 3 x 3 x 16 x 32, and then 512 x 10. */
    test_assert_contains(summary, "multiply-adds  309,248\n");
    test_assert_contains(summary, "weights        39,720 bytes\n");
    test_assert_contains(summary, "a batch of 1 for image");
    test_assert_contains(summary,
                         shell("awk '/define M_STACK_BYTES/ { printf \" %s bytes at\", $3 }' m.h"));
}

TEST(only_a_microcontroller_has_an_estimate_of_cycles)
{
    /* Each of its 309,248 products is two cycles, and their loads add less than as much again. */
    const char *line =
        strstr(shell_try(DIGITS "--output probabilities").err, "cycles         about ");
    ck_assert_ptr_nonnull(line);
    test_assert_contains(line, ",000, an estimate with no wait states\n");
    long thousands = strtol(line + strlen("cycles         about "), NULL, 10);
    ck_assert(thousands > 2 * 309 && thousands < 1000);
    ck_assert_ptr_null(strstr(shell_try(DIGITS "--cpu native").err, "cycles"));
}

TEST(a_given_batch_is_not_assumed)
{
    ck_assert_ptr_null(strstr(shell_try(DIGITS "--batch 1").err, "assumed"));
}

TEST(a_kept_default_is_named)
{
    shell_write("m.pbtxt", "node { name: 'one' op: 'Const'\n"
                           "  attr { key: 'dtype' value { type: DT_FLOAT } }\n"
                           "  attr { key: 'value' value { tensor { dtype: DT_FLOAT } } } }\n"
                           "node { name: 'gain' op: 'PlaceholderWithDefault' input: 'one'\n"
                           "  attr { key: 'dtype' value { type: DT_FLOAT } } }\n"
                           "node { name: 'y' op: 'Neg' input: 'gain' }\n");
    test_assert_contains(shell_try("\"$TFCC\" m.pbtxt -o m.o").err, "the default of gain");
    ck_assert_ptr_null(strstr(shell("\"$TFCC\" m.pbtxt -o m.o --set gain=2 2>&1"), "assumed"));
}

TEST(quiet_prints_nothing)
{
    ck_assert_str_eq(shell(DIGITS "--quiet 2>&1"), "");
}

TEST(a_section_for_code_is_no_place_for_weights)
{
    struct outcome outcome = shell_try(DIGITS "--weights-section .text");
    ck_assert_int_eq(outcome.status, 2);
    test_assert_contains(outcome.err, "has another use");
}

TEST(every_listed_target_compiles)
{
    shell("\"$TFCC\" targets | sed -n '/^--/ s/  .*//p' >rows; grep -q cortex-m85 rows\n"
          "while read -r row; do \"$TFCC\" \"$MODELS/linear.pbtxt\" -o m.o $row; done <rows");
}
