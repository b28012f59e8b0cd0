/* --slice and --separate-scratch, as a program uses them. */
#include "driver/shell.h"
#include "harness/harness.h"
#include "support/text.h"

TEST_EACH(models_share_scratch_memory_and_run_in_slices, 2)
{
    struct outcome outcome = shell_try(text_format(
        test_arena,
        "form=%s end=%s; ways='--slice 1000 --separate-scratch'\n"
        "set -- \"$SOURCE/samples/train/saved_model\" --signature train --signature predict\n"
        "\"$TFCC\" \"$@\" --emit $form -o plain.$end; \"$TFCC\" \"$@\" --emit $form $ways -o "
        "fit.$end\n"
        "\"$TFCC\" \"$MODELS/pick.pbtxt\" --input x=n --input keep=n --dim n=0..2000 --io-in-arena "
        "--emit $form $ways -o pick.$end\n"
        "\"$CC\" -std=c99 -Wall -Wextra -pedantic -Werror -I. "
        "\"$SOURCE/tests/programs/share_scratch.c\" plain.$end fit.$end pick.$end -lm; ./a.out",
        _i ? "c" : "object", _i ? "c" : "o"));
    ck_assert_msg(outcome.status == 0, "status %d: %s", outcome.status, outcome.err);
}

static const char *const refusals[][2] = {
    {"--slice 10", "--slice takes from 1000 to"},
    {"--slice 1000 --threads 2", "cannot stop the work of --threads"},
    {"--slice 1000 --blis", "cannot stop the work of --blis"},
    {"--slice 1000 --profile", "leave --slice out"},
    {"--slice 1000 --batch 1,4", "--batch takes no list with --slice"},
    {"--separate-scratch --batch 1,4", "--batch takes no list with --separate-scratch"},
};

TEST_EACH(what_cannot_be_combined_is_refused, COUNT_OF(refusals))
{
    struct outcome outcome = shell_try(
        text_format(test_arena, "\"$TFCC\" \"$MODELS/linear.pbtxt\" -o m.o %s", refusals[_i][0]));
    ck_assert_int_eq(outcome.status, 2);
    test_assert_contains(outcome.err, refusals[_i][1]);
}
