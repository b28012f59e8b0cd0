/* --slice and --separate-scratch on emulated boards, which count instructions exactly. */
#include "cross/machines.h"
#include "driver/shell.h"
#include "harness/harness.h"
#include "support/text.h"

#include <stdlib.h>

#define M4 "cortex-m4", ROOMY("-mcpu=cortex-m4 -mfloat-abi=hard")
#define DIGITS "\"$SOURCE/samples/digits/digits.pb\" --output probabilities"
#define LITE "\"$SOURCE/samples/firmware/tflite/digits.tflite\""

static const struct {
    const char *model, *cpu, *compiler;
    int work;
} cases[] = {
    {DIGITS, M4, 4000},
    {LITE, M4, 2000},
    {LITE, "cortex-m0", ROOMY("-mcpu=cortex-m0"), 2000},
    {LITE " --ram-limit 1700", M4, 20000}, /* in bands */
    {"\"$SOURCE/samples/firmware/spotter/spotter.pb\" --output words --stream 1=320", M4, 5000},
    {DIGITS, "cortex-m3", ROOMY("-mcpu=cortex-m3"), 20000}, /* with soft floats */
};

TEST_EACH(slices_keep_to_their_work_and_give_the_same_bits, COUNT_OF(cases))
{
    const char *script = text_format(
        test_arena,
        MAKE_ROOMY_SCRIPT "set -- %s --cpu %s --separate-scratch --quiet\n"
                          "\"$TFCC\" \"$@\" -o whole.o; \"$TFCC\" \"$@\" -o cut.o --slice %d\n"
                          "%s -O1 -I. \"$SOURCE/tests/programs/time_slices.c\" whole.o cut.o -lm "
                          "-o slices\n" BOARD("mps2-an386") " slices -icount 3",
        cases[_i].model, cases[_i].cpu, cases[_i].work, cases[_i].compiler);
    char *rest = NULL;
    long slices = strtol(shell(script), &rest, 10), longest = strtol(rest, &rest, 10);
    long total = strtol(rest, &rest, 10), whole = strtol(rest, &rest, 10);
    ck_assert_int_gt(slices, 10);
    ck_assert_int_le(longest, cases[_i].work);
    ck_assert_int_le(total, whole * 3);
}
