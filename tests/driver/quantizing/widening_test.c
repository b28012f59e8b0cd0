/* Where int8 misses --min-snr, the layers that are to blame get 16 bits, and no others. */
#include "driver/shell.h"
#include "harness/graphs.h"
#include "hlo/literal_file.h"

#include <string.h>

#define INT8 "\"$TFCC\" m.pbtxt -o m.o --quantize int8 --quantize-io "

/* In `lifted`, the signal is a ripple on a large offset, which the next product takes away. */
static const char ripple[] =
    "x = input f32[1,3]; big = f32[] {400}\n"
    "w = f32[3,3] {0.9, -0.31, 0.5, 0.13, -0.7, 0.83, 0.2, -1, 0.11}\n"
    "v = f32[3,2] {1, 0, -1, 1, 0, -1}; u = f32[2,2] {0.5, 1, -1, 0.3}\n"
    "first = MatMul(x, w) T=DT_FLOAT; bent = Tanh(first) T=DT_FLOAT\n"
    "second = MatMul(bent, w) T=DT_FLOAT transpose_b=true; lifted = AddV2(second, big) T=DT_FLOAT\n"
    "third = MatMul(lifted, v) T=DT_FLOAT; again = Tanh(third) T=DT_FLOAT\n"
    "y = MatMul(again, u) T=DT_FLOAT\n";

static void prepare(void)
{
    shell_write("m.pbtxt", graph_text(ripple));
    const struct literal *x = random_literal_in(&(struct random){1}, DTYPE_F32, DIMS(40, 3), -2, 2);
    shell_write_bytes("x.npy", literal_npy_bytes(test_arena, x));
}

TEST(one_layer_is_widened_and_the_ranges_repeat_that)
{
    prepare();
    const char *out = shell(INT8 "--calibration x.npy --save-ranges r --min-snr 15 2>&1; cat m.h");
    test_assert_contains(out, "3 in int8, 1 in int16 with int8 weights\n"
                              "  widened        lifted\n  error ");
    test_assert_contains(out, "const int8_t *x, int8_t *y");
    ck_assert_str_eq(shell("grep ^wide r"), "wide \"lifted\"\n");
    shell("mv m.o first.o; " INT8 "--ranges r --quiet; cmp m.o first.o");
}

TEST(nothing_is_widened_without_need_or_in_vain)
{
    prepare();
    ck_assert_ptr_null(strstr(shell(INT8 "--calibration x.npy --min-snr off 2>&1"), "widened"));
    struct outcome outcome = shell_try(INT8 "--calibration x.npy --min-snr 70");
    ck_assert_int_eq(outcome.status, 1);
    test_assert_contains(outcome.err, "loses too much under --quantize int8");
}
