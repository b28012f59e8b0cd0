/* --self-test passes on a sound machine, and fails for damaged weights or wrong arithmetic. */
#include "cross/machines.h"
#include "driver/shell.h"
#include "harness/harness.h"
#include "harness/scratch.h"
#include "support/text.h"

#define DIGITS "\"$SOURCE/samples/digits/digits.pb\" "
#define LITE "\"$SOURCE/samples/firmware/tflite/digits.tflite\" "
#define PROGRAM " -I. -I\"$SOURCE/runtime\" \"$SOURCE/tests/programs/test_itself.c\" "
#define RUN(code) "\"$CC\" -Wall -Wextra -Werror" PROGRAM code " -lm; ./a.out"

static const char *const models[] = {
    DIGITS "--batch 1,4",
    LITE "--io-in-arena --slice 5000 --separate-scratch",
    "\"$SOURCE/samples/train/saved_model\" --signature train --signature predict",
    "\"$MODELS/typed.pbtxt\"",
    "\"$MODELS/checked.pbtxt\"",
    "\"$MODELS/noise.pbtxt\" --output first",
    "\"$MODELS/pick.pbtxt\" --input x=n,2 --input keep=n --dim n=0..300",
};

TEST_EACH(a_sound_model_passes, COUNT_OF(models))
{
    const char *script = _i % 2 ? "\"$TFCC\" %s --self-test -o m.o; " RUN("m.o")
                                : "\"$TFCC\" %s --self-test --emit c -o m.c; " RUN("m.c");
    ck_assert_str_eq(shell(text_format(test_arena, script, models[_i])), "0 0\n");
}

/* In m.o, whose weights have a section of their own. `share` says where. */
static void flip_a_bit(const char *objcopy, double share)
{
    shell(
        text_format(test_arena, "cp sound.o m.o; %s --dump-section .weights=weights m.o", objcopy));
    struct bytes weights = file_read(test_arena, scratch_path("weights"));
    char *damaged = arena_copy(test_arena, weights.data, weights.size);
    damaged[(size_t)(share * (double)(weights.size - 1))] ^= 1;
    shell_write_bytes("weights", (struct bytes){damaged, weights.size});
    shell(text_format(test_arena, "%s --update-section .weights=weights m.o", objcopy));
}

TEST(one_flipped_bit_fails)
{
    shell("\"$TFCC\" " DIGITS "--self-test --weights-section .weights -o m.o; cp m.o sound.o");
    for (int quarter = 0; quarter <= 4; quarter++) {
        flip_a_bit("objcopy", quarter / 4.0);
        ck_assert_str_eq(shell(RUN("m.o")), "11 11\n");
    }
}

TEST(one_flipped_bit_fails_on_a_board)
{
    static const char run[] = CORTEX_M("-mcpu=cortex-m4 -mfloat-abi=hard") PROGRAM
        "m.o -lm\n" BOARD("mps2-an386") " a.out";
    shell("\"$TFCC\" " LITE "--cpu cortex-m4 --self-test --weights-section .weights -o m.o\n"
          "cp m.o sound.o");
    ck_assert_str_eq(shell(run), "0 0\n");
    flip_a_bit("arm-none-eabi-objcopy", 0.5);
    ck_assert_str_eq(shell(run), "11 11\n");
}

TEST_EACH(wrong_arithmetic_fails, 2)
{
    shell(_i ? "\"$TFCC\" " LITE "--self-test --emit c -o m.c"
             : "\"$TFCC\" " DIGITS "--self-test --emit c -o m.c");
    ck_assert_str_eq(
        shell("sed -i 's/offset) = value;/offset) = value - value \\/ 8;/' m.c; " RUN("m.c")),
        "0 12\n");
}

TEST(a_model_that_refuses_every_guess_is_an_error)
{
    struct outcome outcome = shell_try(
        "sed 's/op: \"FloorDiv\" input: .*/op: \"FloorDiv\" input: [\"index\", \"zero\"]/' "
        "\"$MODELS/checked.pbtxt\" >never.pbtxt\n"
        "echo 'node { name: \"zero\" op: \"FloorMod\" input: [\"divisor\", \"divisor\"] }' "
        ">>never.pbtxt; \"$TFCC\" never.pbtxt --self-test -o m.o");
    ck_assert_int_eq(outcome.status, 1);
    test_assert_contains(outcome.err, "refuses its made-up inputs; leave --self-test out");
}
