/* Under --quantize int16 a recurrent cell in a loop needs no float. */
#include "driver/shell.h"
#include "harness/graphs.h"
#include "hlo/literal_file.h"
#include "support/text.h"

#include <stdlib.h>
#include <string.h>

#define INT16 "m.pbtxt --output y --quantize int16 --calibration x.npy --quantize-io "
#define WEIGHTS                                                         \
    "w = f32[3,3] {0.9, -0.31, 0.5, 0.13, -0.7, 0.83, 0.2, -1, 0.11}\n" \
    "u = f32[3,3] {0.6, -0.93, 0.45, 0.3, 0.21, -0.5, -0.8, 0.17, 0.64}\n"

/* `counter` is the type in which it counts its ten rounds. */
#define IN_LOOP(counter, type)                                                                  \
    "x = input f32[1,3]; zeros = f32[1,3] {0}; start = " counter "[] {0}\n"                     \
    "loop = While(start, zeros, x) cond=@more body=@round\ny = Identity(loop:1) T=DT_FLOAT\n"   \
    "function more(i, h, x) -> (goes:z:0)\nend_ = " counter "[] {10}\n"                         \
    "goes = Less(i, end_:output:0) T=" type "\nend\n"                                           \
    "function round(i, h, x) -> (count:z:0, next:z:0, x)\n" WEIGHTS "one = " counter "[] {1}\n" \
    "count = AddV2(i, one:output:0) T=" type "\n"                                               \
    "a = MatMul(x, w:output:0) T=DT_FLOAT; b = MatMul(h, u:output:0) T=DT_FLOAT\n"              \
    "s = AddV2(a:product:0, b:product:0) T=DT_FLOAT; gate = Sigmoid(s:z:0) T=DT_FLOAT\n"        \
    "fresh = Tanh(a:product:0) T=DT_FLOAT; change = Sub(fresh:y:0, h) T=DT_FLOAT\n"             \
    "step = Mul(gate:y:0, change:z:0) T=DT_FLOAT; next = AddV2(h, step:z:0) T=DT_FLOAT\nend\n"

static void prepare(const char *graph)
{
    shell_write("m.pbtxt", graph_text(graph));
    const struct literal *x = random_literal_in(&(struct random){1}, DTYPE_F32, DIMS(60, 3), -2, 2);
    shell_write_bytes("x.npy", literal_npy_bytes(test_arena, x));
}

TEST(a_cell_calls_no_routine_for_floats)
{
    prepare(IN_LOOP("s32", "DT_INT32"));
    const char *out = shell("\"$TFCC\" " INT16 "-o m.o --cpu cortex-m0 2>&1; cat m.h");
    test_assert_contains(out, "2 in int16 with int8 weights\n  error          y: SNR ");
    ck_assert_double_gt(strtod(strstr(out, "y: SNR ") + strlen("y: SNR "), NULL), 45);
    test_assert_contains(out, "const int16_t *x, int16_t *y");
    ck_assert_str_eq(shell("nm -u m.o | grep -vE '(mem(cpy|set|clr)[48]?|idiv)$' || true"), "");
    shell("\"$TFCC\" run " INT16 "--verify --atol 0 --rtol 0");
}

TEST(a_float_that_ends_a_loop_is_not_rounded)
{
    prepare(IN_LOOP("f32", "DT_FLOAT"));
    const char *out = shell("\"$TFCC\" " INT16 "-o m.o --min-snr 45 2>&1");
    test_assert_contains(out, "count\n");
}
