/* A model that quantizing ruins is refused with advice that works, and no healthy one is. */
#include "driver/shell.h"
#include "harness/graphs.h"
#include "hlo/literal_file.h"
#include "support/text.h"

#include <string.h>

#define TFCC "\"$TFCC\" m.pbtxt -o m.o --calibration x.npy "
#define INT8 TFCC "--quantize int8 "

#define LAYER                                                                             \
    "x = input f32[1,3]; one = s32[] {1}\n"                                               \
    "w = f32[3,4] {0.9, -0.31, 0.5, 0.13, -0.7, 0.83, 0.2, -1, 0.11, 0.6, -0.93, 0.45}\n" \
    "d = MatMul(x, w) T=DT_FLOAT\n"
#define OP(name, op, inputs) name " = " op "(" inputs ") T=DT_FLOAT\n"

/* The signal is a ripple on a large offset, which the second product takes away again. */
#define RIPPLE                                                                  \
    LAYER "big = f32[] {300000}; v = f32[4,2] {1, 0, -1, 0, 0, 1, 0, -1}\n" OP( \
        "lifted", "AddV2", "d, big") OP("y", "MatMul", "lifted, v")
#define DETECTOR                                              \
    LAYER "size = f32[] {640}\n" OP("scores", "Sigmoid", "d") \
        OP("boxes", "Mul", "d, size") "y = ConcatV2(boxes, scores, one) T=DT_FLOAT N=2\n"
#define WIDE_CHANNELS LAYER "gains = f32[4] {900, 900, 900, 1}\n" OP("y", "Mul", "d, gains")

static void prepare(const char *graph, int samples)
{
    shell_write("m.pbtxt", graph_text(graph));
    const struct literal *x =
        random_literal_in(&(struct random){1}, DTYPE_F32, DIMS(samples, 3), -2, 2);
    shell_write_bytes("x.npy", literal_npy_bytes(test_arena, x));
}

/* The words after the label, up to a comma. */
static const char *advice_after(const char *message, const char *label)
{
    test_assert_contains(message, label);
    const char *words = strstr(message, label);
    words += strcspn(words, "-");
    return arena_copy(test_arena, words, strcspn(words, ","));
}

TEST(a_ruined_model_is_refused_even_in_quiet_and_the_advice_works)
{
    prepare(RIPPLE, 40);
    shell_write("m.o", "earlier");
    struct outcome outcome = shell_try(INT8 "--quiet --save-ranges r");
    ck_assert_int_eq(outcome.status, 1);
    test_assert_contains(outcome.err, "m.pbtxt loses too much under --quantize int8");
    test_assert_contains(outcome.err, "Output y: SNR ");
    test_assert_contains(outcome.err, "Most is lost at y: SNR ");
    test_assert_contains(outcome.err, " and no --save-ranges, it holds: ");
    ck_assert_str_eq(shell("cat m.o; ls m.h r 2>/dev/null || true"), "earlier");

    outcome = shell_try(INT8);
    shell(text_format(test_arena, INT8 "%s", advice_after(outcome.err, "With --keep-float")));
    shell(text_format(test_arena, TFCC "%s", advice_after(outcome.err, "With --quantize")));
    shell(INT8 "--min-snr off; " INT8 "--min-snr -30");
}

static const struct {
    const char *graph, *options, *message;
} losses[] = {
    {DETECTOR, "int8 --quantize-io", " dB in its small part (positions 4 to 7 of axis 1)"},
    {DETECTOR, "int8 --quantize-io", "Without --quantize-io, which"},
    {WIDE_CHANNELS, "int8 --quantize-io", " dB in its small part (position 3 of axis 1)"},
    {RIPPLE "class = ArgMax(y, one) T=DT_FLOAT", "int8", "Output class: "},
    {LAYER, "weights --min-snr 60", "With --quantize fp16, it holds"},
    {LAYER, "dynamic --min-snr 60dB", "With --quantize fp16, it holds"},
    {LAYER, "fp16 --min-snr 120", "No gentler mode holds"},
};

TEST_EACH(a_loss_is_seen_in_any_part_and_mode, COUNT_OF(losses))
{
    prepare(losses[_i].graph, 40);
    struct outcome outcome =
        shell_try(text_format(test_arena, TFCC "--quantize %s", losses[_i].options));
    test_assert_contains(outcome.err, losses[_i].message);
    ck_assert_int_eq(outcome.status, 1);
}

static const struct {
    const char *graph, *options;
    int samples;
} healthy[] = {
    {DETECTOR, "", 40},
    {WIDE_CHANNELS, "", 40},
    {LAYER, "--quantize-io", 1},
    {"x = input f32[1,3]; flipped = ReverseV2(x, axes) T=DT_FLOAT; axes = s32[1] {1}\n"
     "both = ConcatV2(x, flipped, one) T=DT_FLOAT N=2; one = s32[] {1}\n"
     "w = f32[6,1] {1, 0.3, 0.5, -0.5, -0.301, -1}\n" OP("y", "MatMul", "both, w"),
     "", 1},
    {LAYER "low = f32[] {-20}\n" OP("e", "AddV2", "d, low") OP("y", "Sigmoid", "e"), "", 40},
    {LAYER "low = f32[] {-20}\n" OP("e", "AddV2", "d, low") OP("y", "Relu", "e"), "", 40},
    {LAYER "bias = f32[4] {0, 0, -14, -14}\n" OP("e", "AddV2", "d, bias") OP("y", "Softmax", "e"),
     "--quantize-io", 40},
    {LAYER "bias = f32[4] {14, 0, 0, 0}\n" OP("e", "AddV2", "d, bias") OP("y", "Softmax", "e"),
     "--quantize-io", 40},
    /* Two classes are all but tied, so that the choice between them is often another. */
    {"x = input f32[1,3]; one = s32[] {1}; w = f32[3,2] {1, 1, 1, 1, 1, 1.001}\n" OP(
         "d", "MatMul", "x, w") "y = ArgMax(d, one) T=DT_FLOAT",
     "", 40},
    {LAYER "limit = f32[] {0.5}\n" OP("y", "Greater", "d, limit"), "", 40},
    {LAYER OP("y", "Sqrt", "d"), "", 200},
    {LAYER "mask = f32[4] {0, 0, 0, -inf}\n" OP("y", "AddV2", "d, mask"), "", 40},
    {LAYER "shape = s32[2] {1, 4}; noise = RandomUniform(shape) dtype=DT_FLOAT T=DT_INT32\n" OP(
         "y", "Mul", "d, noise"),
     "", 40},
};

TEST_EACH(a_healthy_model_is_not_refused, COUNT_OF(healthy))
{
    prepare(healthy[_i].graph, healthy[_i].samples);
    test_assert_contains(shell(text_format(test_arena, INT8 "%s 2>&1", healthy[_i].options)),
                         "1 in int8");
}

TEST(a_limit_needs_a_number_and_samples)
{
    prepare(LAYER, 1);
    struct outcome outcome = shell_try(INT8 "--min-snr nan");
    test_assert_contains(outcome.err, "--min-snr takes a number of decibels");
    ck_assert_int_eq(outcome.status, 2);
    outcome = shell_try("\"$TFCC\" m.pbtxt -o m.o --quantize fp16 --min-snr 20");
    test_assert_contains(outcome.err, "it needs --quantize and --calibration");
    ck_assert_int_eq(outcome.status, 2);
}
