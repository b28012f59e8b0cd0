/* --stream and quantized state, as a user meets them. */
#include "driver/shell.h"
#include "harness/tensors.h"
#include "hlo/literal_file.h"
#include "support/text.h"

#define SPOTTER "\"$SOURCE/samples/firmware/spotter/spotter.pb\" --output words "
#define INT8                                          \
    "--quantize int8 --keep-float features --ranges " \
    "\"$SOURCE/samples/firmware/spotter/spotter.ranges\" "
#define LITE "\"$SOURCE/samples/firmware/tflite/digits.tflite\" "
#define LINEAR "\"$MODELS/linear.pbtxt\" "

static void save_random(const char *name, enum dtype type, struct dims dims, double most)
{
    struct literal *values = random_literal_in(&(struct random){1}, type, dims, -most, most);
    shell_write_bytes(name, literal_npy_bytes(test_arena, values));
}

/* --verify compares each run with the evaluator's answer for the whole window. */
static const struct {
    const char *arguments;
    enum dtype type;
    struct dims steps;
    double most;
} streams[] = {
    {SPOTTER "--stream 1=1600", DTYPE_S16, {3, .at = {6, 1, 1600}}, 9000},
    {SPOTTER INT8 "--stream samples:-1=1600 --atol 0.02", DTYPE_S16, {3, .at = {6, 1, 1600}}, 9000},
    {LITE "--stream image:0:1=2", DTYPE_S8, {5, .at = {6, 1, 2, 8, 1}}, 127},
};

TEST_EACH(a_stream_answers_as_its_window_does, COUNT_OF(streams))
{
    save_random("x.npy", streams[_i].type, streams[_i].steps, streams[_i].most);
    shell(text_format(test_arena, "\"$TFCC\" run %s x.npy --steps 6 --verify",
                      streams[_i].arguments));
}

TEST(the_header_and_the_summary_describe_a_stream)
{
    const char *out =
        shell("\"$TFCC\" " SPOTTER "--stream 1=320 --emit c -o m.c 2>&1; tr -s ' ' <m.h");
    test_assert_contains(out, "samples: int16[1,320]");
    test_assert_contains(out, "samples: the newest 320 of 7,776 frames along axis 1");
    test_assert_contains(out, "#define M_INPUT0_BYTES 640\n");
    test_assert_contains(
        out, "#define M_STREAM_AXIS 1\n#define M_STREAM_STEP 320\n#define M_STREAM_WINDOW 7776\n");
}

TEST(the_variants_of_a_list_of_cpus_share_one_state)
{
    shell("\"$TFCC\" " LITE "--stream 1=2 --target x86_64-linux-gnu --cpu x86-64-v2,znver4 -o m.o");
}

static const struct {
    const char *arguments;
    int status;
    const char *message;
} refusals[] = {
    {SPOTTER "--stream 1=160", 1, "the step must be a multiple of that: 320, 640, 960, ... 7680"},
    {SPOTTER "--stream 0=320", 1,
     "a step of 320 is more than the window, since 'samples' has the shape [1,7776]"},
    {SPOTTER "--stream 2=320", 1, "'samples' has the shape [1,7776], and so no axis 2"},
    {SPOTTER "--stream sample:1=320", 1, "did you mean 'samples'?"},
    {LINEAR "--stream 1=1 --batch 1,2", 1, "--batch takes no list with --stream"},
    {LINEAR "--stream 1=1 --input x=n,3 --input gain --dim n=1..4", 1,
     "fix each named size with --dim"},
    {LINEAR "--stream 1", 2, "as in 1=2 or audio:0=320, but found '1'"},
    {LINEAR "--stream x=1", 2, "but found 'x=1'"},
    {LINEAR "--stream x:=1", 2, "but found 'x:=1'"},
    {LINEAR "--stream 1=0", 2, "a step from 1 up"},
};

TEST_EACH(what_cannot_be_a_stream_is_refused, COUNT_OF(refusals))
{
    struct outcome outcome =
        shell_try(text_format(test_arena, "\"$TFCC\" %s -o m.o", refusals[_i].arguments));
    test_assert_contains(outcome.err, refusals[_i].message);
    ck_assert_int_eq(outcome.status, refusals[_i].status);
}

/* It reaches the state of ring.pbtxt through the header and through the runtime. */
static const char ring_program[] =
    "#include \"m.h\"\n"
    "#include <stdio.h>\n"
    "#include <tfcc_rt.h>\n"
    "static m_arena first, second;\n"
    "static void print_state(const float *values)\n"
    "{\n"
    "    for (int i = 0; i < M_VARIABLE0_COUNT; i++)\n"
    "        printf(\"%.1f%s\", values[i], i + 1 < M_VARIABLE0_COUNT ? \" \" : \"\\n\");\n"
    "}\n"
    "int main(void)\n"
    "{\n"
    "    const tfcc_tensor *past = tfcc_find_variable(&m_descriptor, \"past\");\n"
    "    float values[M_VARIABLE0_COUNT], y[2][M_OUTPUT0_COUNT];\n"
    "    if (m_init(&first) || m_init(&second) || past->bytes != sizeof values)\n"
    "        return 1;\n"
    "    printf(\"%d bytes\\n\", M_STATE_BYTES / M_VARIABLE0_COUNT);\n"
    "    m_run(&first, (float[]){1, -2}, y[0]);\n"
    "    m_run(&first, (float[]){0.5F, 2}, y[0]);\n"
    "    m_get_past(&first, values);\n"
    "    print_state(values);\n"
    "    tfcc_set_variable(past, &second, values);\n"
    "    m_run(&first, (float[]){1, 1}, y[0]);\n"
    "    m_run(&second, (float[]){1, 1}, y[1]);\n"
    "    puts(y[0][0] == y[1][0] && y[0][1] == y[1][1] ? \"resumed\" : \"differs\");\n"
    "    m_set_past(&second, (float[]){-1e9F, 1e9F, 0.3F, 0, -1, 1});\n"
    "    tfcc_get_variable(past, &second, values);\n"
    "    values[0] = values[0] < -2 ? -2 : values[0]; /* int16 has room to spare */\n"
    "    values[1] = values[1] > 2 ? 2 : values[1];\n"
    "    print_state(values);\n"
    "    return 0;\n"
    "}\n";

TEST_EACH(quantized_state_is_read_and_written_as_floats, 2)
{
    shell_write("main.c", ring_program);
    shell_write_bytes(
        "x.npy", literal_npy_bytes(test_arena, literal_of("f32[4,2] {-2, 2, 2, -2, 1, 0, 2, -2}")));
    const char *out = shell(text_format(
        test_arena,
        "\"$TFCC\" \"$MODELS/ring.pbtxt\" --config \"$MODELS/ring.config.pbtxt\" --quantize %s "
        "--calibration x.npy -o m.o\n"
        "$CC -std=c99 -Wall -Wextra -Wconversion -Werror -I. main.c m.o "
        "$(\"$TFCC\" --print-cflags) $(\"$TFCC\" --print-libs) -lm -o program; ./program",
        _i ? "int16" : "int8"));
    ck_assert_str_eq(
        out, text_format(test_arena,
                         "%d bytes\n0.0 0.0 1.0 -2.0 0.5 2.0\nresumed\n-2.0 2.0 0.3 0.0 -1.0 1.0\n",
                         1 + _i));
}
