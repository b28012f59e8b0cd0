/* --quantize and its options, as a user gives them. */
#include "driver/shell.h"
#include "harness/graphs.h"
#include "hlo/literal_file.h"
#include "support/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SAMPLES "\"$SOURCE/samples/digits/calibration.npy\" "
#define DIGITS "\"$SOURCE/samples/digits/digits.pb\" --output probabilities "
#define INT8 "\"$TFCC\" " DIGITS "-o m.o --quantize int8 "
#define LINEAR "\"$TFCC\" \"$MODELS/linear.pbtxt\" -o m.o --quantize int8 "
#define STREAM "\"$TFCC\" \"$SOURCE/samples/stream/saved_model\" -o m.o --quantize int8 "

static struct literal *noise(enum dtype type, struct dims dims)
{
    return random_literal_in(&(struct random){1}, type, dims, 0, 16);
}

static void save(const char *name, const struct literal *literal)
{
    shell_write_bytes(name, literal_npy_bytes(test_arena, literal));
}

static double number_after(const char *text, const char *label)
{
    test_assert_contains(text, label);
    return strtod(strstr(text, label) + strlen(label), NULL);
}

TEST(the_summary_and_the_header_say_what_was_done)
{
    const char *out = shell(INT8 "--calibration " SAMPLES
                                 "--quantize-io --cpu cortex-m0 2>&1; cat m.h; nm -u m.o >needed");
    test_assert_contains(out, "image: int8[1,8,8,1], scale 0.0627451, zero point -128\n");
    test_assert_contains(out, "  products       3 in int8\n  error          probabilities: SNR ");
    test_assert_contains(out, "top-1 agrees 100.0%, on 100 samples\n  loses most ");
    ck_assert_double_gt(number_after(out, "probabilities: SNR "), 40);
    ck_assert_double_eq_tol(number_after(out, "#define M_OUTPUT0_SCALE "), 1.0 / 255, 1e-9);
    test_assert_contains(out, "#define M_INPUT0_ZERO_POINT (-128)\n");
    test_assert_contains(out, "const int8_t *image, int8_t *probabilities");
    ck_assert_str_eq(
        shell("grep -vE ' (__aeabi_)?(mem(cpy|set|clr)[48]?|u?idiv(mod)?)$' needed || true"), "");
}

TEST(saved_ranges_give_the_same_bytes_with_no_data)
{
    const char *out = shell(
        INT8 "--calibration " SAMPLES "--save-ranges m.ranges --quiet --depfile m.d\n"
             "mv m.o first.o; mv m.h first.h; cat m.d\n" INT8
             "--ranges m.ranges --quiet; cmp m.o first.o\n"
             "sed 's/--calibration calibration.npy/--ranges m.ranges/' first.h | cmp m.h\n" INT8
             "--ranges m.ranges --keep-float 'dense*' -Os --cpu cortex-m4 2>&1");
    test_assert_contains(out, "calibration.npy");
    test_assert_contains(out, "2 in int8, 1 in float\n  stays float ");
    ck_assert_ptr_null(strstr(out, "no range"));
}

/* Never renew this file: it stands for those that users keep. */
TEST(ranges_of_version_1_still_serve)
{
    const char *out = shell(INT8 "--ranges \"$MODELS/digits_v1.ranges\" --calibration " SAMPLES
                                 "--quantize-io 2>&1");
    test_assert_contains(out, "  products       3 in int8\n  error ");
    ck_assert_double_gt(number_after(out, "probabilities: SNR "), 40);
    ck_assert_ptr_null(strstr(out, "other weights"));
    test_assert_contains(
        shell("sed 's/^model .*/model 0000000000000001/' \"$MODELS/digits_v1.ranges\" >old\n" INT8
              "--ranges old 2>&1"),
        "old suits this model, though it was calibrated on other weights");
}

TEST(samples_may_have_any_type_and_any_axes_of_one)
{
    const struct dims shapes[] = {DIMS(6, 1, 8, 8, 1), DIMS(6, 8, 8, 1), DIMS(6, 8, 8)};
    struct literal *samples = noise(DTYPE_U8, shapes[0]);
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        struct literal *copy =
            literal_new(test_arena, (enum dtype[]){DTYPE_F32, DTYPE_F64, DTYPE_S32}[i], shapes[i]);
        for (int64_t k = 0; k < copy->count; k++)
            literal_set_int(copy, k, literal_int(samples, k));
        save(text_format(test_arena, "%zu.npy", i), copy);
    }
    shell("for i in 0 1 2; do " INT8
          "--calibration $i.npy --save-ranges $i --quiet; cmp 0 $i; done");
    test_assert_contains(shell(INT8 "--calibration 1.npy --batch 4 2>&1"), "on 2 samples");
}

TEST(a_model_with_state_is_reset_between_sequences)
{
    shell_write("sum.pbtxt",
                graph_text("x = input f32[1,2]\n"
                           "total = VarHandleOp() dtype=DT_FLOAT shape=<1,2> shared_name='total'\n"
                           "add = AssignAddVariableOp(total, x) dtype=DT_FLOAT\n"
                           "read = ReadVariableOp(total, ^add) dtype=DT_FLOAT\n"
                           "w2 = f32[2,2] {1, 2, 3, 4}; y = MatMul(read, w2) T=DT_FLOAT"));
    shell_write(
        "sum.config",
        "feed { id { node_name: 'x' } shape { dim { size: 1 } dim { size: 2 } } }\n"
        "fetch { id { node_name: 'y' } }\n"
        "variable { node_name: 'total' type: DT_FLOAT shape { dim { size: 1 } dim { size: 2 } } }");
    save("sequences.npy", literal_of("f32[4,3,1,2] {1}"));
    save("one.npy", literal_of("f32[12,2] {1}"));
    const char *command = "\"$TFCC\" sum.pbtxt --config sum.config -o m.o --quantize int8 --quiet "
                          "--save-ranges r --calibration";
    test_assert_contains(shell(text_format(test_arena, "%s sequences.npy; cat r", command)),
                         "range \"y\" 0 18\n");
    test_assert_contains(shell(text_format(test_arena, "%s one.npy; cat r", command)),
                         "range \"y\" 0 72\n");
}

TEST(a_recurrent_cell_quantizes_its_products)
{
    save("x.npy", random_literal(&(struct random){1}, DTYPE_F32, DIMS(5, 20, 16)));
    const char *out = shell(STREAM "--calibration x.npy 2>&1");
    test_assert_contains(out, " in int8\n  stays float ");
    test_assert_contains(out, "on 100 samples");
    ck_assert_double_gt(number_after(out, "rising: SNR "), 20);
}

#define FAKE(name, x, low, high) name " = FakeQuantWithMinMaxArgs(" x ") min=" low " max=" high "\n"

TEST(trained_ranges_need_no_data_and_give_the_trained_numbers)
{
    shell_write(
        "m.pbtxt",
        graph_text("x = input f32[2,2]; w = f32[2,2] {1, -1, 1, 1}; low = f32[] {0}; high = f32[] "
                   "{25.5}\n" FAKE("a", "x", "-12.8",
                                   "12.7") "d = MatMul(a, w) T=DT_FLOAT\n"
                                           "b = QuantizeAndDequantizeV2(d, low, high) T=DT_FLOAT "
                                           "range_given=true signed_input=false\n"
                                           "e = MatMul(b, w) T=DT_FLOAT\n" FAKE("y", "e", "-25.6",
                                                                                "25.4")));
    const char *out = shell("\"$TFCC\" m.pbtxt -o m.o --quantize int8 --quantize-io 2>&1");
    test_assert_contains(out, "x: int8[2,2], scale 0.1, zero point 0\n");
    test_assert_contains(out, "y: int8[2,2], scale 0.2, zero point 0\n");
    test_assert_contains(out, "2 in int8\n");
    save("x.npy", literal_of("f32[2,2] {1.04, 2.02, -3.01, 99}"));
    shell("\"$TFCC\" run m.pbtxt x.npy -o y.npy --quiet\n\"$TFCC\" run m.pbtxt x.npy --quantize "
          "int8 --expect y.npy");
}

static const char *const variants[] = {"int8 --calibration " SAMPLES "--atol 0 --rtol 0", "weights",
                                       "fp16", "dynamic --atol 0.01"};

TEST_EACH(each_mode_agrees_with_the_evaluator_and_nearly_with_float, COUNT_OF(variants))
{
    save("x.npy", noise(DTYPE_F32, DIMS(1, 8, 8, 1)));
    shell(text_format(test_arena,
                      "\"$TFCC\" run " DIGITS "x.npy -o y.npy --verify --quantize %s\n"
                      "\"$TFCC\" run " DIGITS "x.npy --expect y.npy --atol 0.05",
                      variants[_i]));
}

TEST(a_mode_with_no_ranges_has_its_error_measured_on_request)
{
    const char *out =
        shell("\"$TFCC\" " DIGITS "-o m.o --quantize dynamic --json --calibration " SAMPLES);
    ck_assert_double_eq(number_after(out, "\"dynamic_ranges\": "), 3);
    ck_assert_double_gt(number_after(out, "\"snr_db\": "), 40);
    test_assert_contains(out, "\"added_noise\": ");
}

TEST(each_size_and_cpu_of_a_list_has_the_same_grids)
{
    test_assert_contains(shell(INT8 "--calibration " SAMPLES
                                    "--quantize-io --batch 1,3 --target x86_64-linux-gnu "
                                    "--cpu x86-64,znver4 --quiet; cat m.h"),
                         "#define M_INPUT0_ROW_BYTES 64\n");
}

static const struct {
    const char *command;
    int status;
    const char *message;
} refusals[] = {
    {INT8, 1, "has no FakeQuant nodes, so --quantize int8 needs samples from --calibration"},
    {INT8 "--quantize int4", 2,
     "--quantize takes int8, int16, bf16, weights, fp16 or dynamic, but found 'int4'"},
    {INT8 "--quantize fp16 --quantize-io", 2, "--quantize-io needs --quantize int8"},
    {"\"$TFCC\" " DIGITS "-o m.o --calibration x.npy", 2, "--calibration needs --quantize int8"},
    {INT8 "--save-ranges r", 2, "it needs --calibration"},
    {INT8 "--calibration " SAMPLES "--save-ranges m.h", 2, "'m.h' is an output already"},
    {INT8 "--calibration x.npy", 1,
     "x.npy has the shape [5,3], but the input 'image' has [1,8,8,1]; stack its samples as "
     "[count,8,8,1]"},
    {STREAM "--calibration x.npy", 1, "stack its samples as [sequences,steps,16]"},
    {INT8 "--calibration " SAMPLES "--keep-float dnese", 1, "--keep-float 'dnese' matches no node"},
    {INT8 "--ranges x.npy", 1, "x.npy is binary or UTF-16"},
    {INT8 "--ranges none", 1, "none has no range for any layer of this model"},
    {INT8 "--ranges none --quantize-io", 1, "--quantize-io needs the range of 'image'"},
    {"\"$TFCC\" complex.pbtxt -o m.o --quantize int8 --quantize-io --calibration x.npy", 1,
     "'x' is complex"},
    {LINEAR "--calibration x.npy", 1, "the input 'gain' has no samples"},
    {LINEAR "--calibration x.npy --calibration gain.npy", 1,
     "each input needs the same number of samples"},
    {LINEAR "--calibration nan.npy --calibration gain.npy", 1,
     "nan.npy: the element at [1,2] is NaN"},
    {LINEAR "--calibration empty.npy --calibration gain.npy", 1, "and so no samples"},
};

TEST_EACH(a_refusal_says_why_and_keeps_the_earlier_object, COUNT_OF(refusals))
{
    save("x.npy", noise(DTYPE_F32, DIMS(5, 3)));
    save("gain.npy", noise(DTYPE_F32, DIMS(2)));
    save("empty.npy", noise(DTYPE_F32, DIMS(0, 3)));
    save("nan.npy", literal_of("f32[2,3] {0, 1, 2, 3, 4, nan}"));
    shell_write("none", "tfcc ranges 1\nend\n");
    shell_write("complex.pbtxt", graph_text("x = input c64[3]; y = Neg(x) T=DT_COMPLEX64"));
    shell_write("m.o", "earlier");
    struct outcome outcome = shell_try(refusals[_i].command);
    test_assert_contains(outcome.err, refusals[_i].message);
    ck_assert_int_eq(outcome.status, refusals[_i].status);
    ck_assert_str_eq(shell("cat m.o"), "earlier");
}
