/* --report and --json as files and text. tests/browser looks at the page itself. */
#include "driver/shell.h"
#include "harness/graphs.h"
#include "harness/harness.h"
#include "support/text.h"

#include <string.h>

#define DIGITS "\"$TFCC\" \"$SOURCE/samples/digits/digits.pb\" --output probabilities "
#define LINEAR "\"$TFCC\" \"$MODELS/linear.pbtxt\" "

TEST(json_is_the_summary_on_standard_output)
{
    struct outcome outcome = shell_try(DIGITS "-o m.o --cpu cortex-m4 --json");
    ck_assert_str_eq(outcome.err, "");
    test_assert_contains(outcome.out, "\"model\": \"digits.pb\",");
    test_assert_contains(outcome.out, "\"cpu\": \"cortex-m4\",");
    test_assert_contains(outcome.out, "\"shape\": [1, 8, 8, 1],");
    test_assert_contains(outcome.out, "\"multiply_adds\": 309248,\n      \"estimated_cycles\": ");
    test_assert_contains(outcome.out, "\"weight_bytes\": 39720,");
    test_assert_contains(
        outcome.out,
        shell("awk '/define M_ARENA_BYTES/ { printf \"\\\"arena_bytes\\\": %s,\", $3 }' m.h"));
}

TEST(portable_c_has_no_figures_of_machine_code)
{
    const char *json = shell(LINEAR "-o m.c --emit c --report m.JSON; cat m.JSON");
    test_assert_contains(json, "\"code_bytes\": null,");
    test_assert_contains(json, "\"triple\": null,");
    test_assert_contains(json, "\"estimated_cycles\": null");
}

TEST(the_data_names_each_kernels_generator_and_nodes)
{
    const char *json = shell(DIGITS "-o m.o --cpu cortex-m4 --report m.json; tr -d ' \\n' <m.json");
    test_assert_contains(json, "\"generator\":\"band\"");
    test_assert_contains(json,
                         "\"generator\":\"convolution\",\"description\":\"[1,8,8,16]*[3,3,16,32]\","
                         "\"multiply_adds\":294912,");
    test_assert_contains(json, "\"nodes\":[\"sequential_1/dense_1/MatMul\",");
    /* A filter of three rows reads a ring of three. */
    test_assert_contains(json, "\"rows\":8,\"ring_rows\":3}");
}

TEST(a_check_has_its_status_code)
{
    test_assert_contains(
        shell("\"$TFCC\" \"$MODELS/checked.pbtxt\" -o m.o --report m.json; cat m.json"),
        "\"error_code\": 5,");
}

static const char *const other_options[] = {"", "--threads 3", "--io-in-arena --cpu cortex-m55",
                                            "--ram-limit 20K"};

TEST_EACH(a_report_changes_nothing_and_is_the_same_anywhere, COUNT_OF(other_options))
{
    shell(text_format(test_arena,
                      "mkdir a b; cp \"$SOURCE/samples/digits/digits.pb\" b\n"
                      "compile() { \"$TFCC\" \"$@\" %s; }\n"
                      "compile b/digits.pb -o m.o\n"
                      "compile \"$SOURCE/samples/digits/digits.pb\" -o a/m.o --report a/m.html\n"
                      "compile b/digits.pb -o \"$PWD/b/m.o\" --report \"$PWD/b/other.html\"\n"
                      "cmp m.o a/m.o; cmp m.h a/m.h; cmp a/m.html b/other.html",
                      other_options[_i]));
}

TEST(a_folder_is_named_without_its_path)
{
    test_assert_contains(shell("\"$TFCC\" \"$SOURCE/samples/stream/saved_model/\" -o m.o --json"),
                         "\"model\": \"saved_model\",");
}

TEST(no_name_is_markup_and_nothing_is_fetched)
{
    const char *page =
        shell("\"$TFCC\" \"$MODELS/markup.pbtxt\" -o m.o --report m.html; cat m.html");
    test_assert_contains(page, "\\u003c/script\\u003e\\u003cimg src=x\\u003e\\u0026amp;{{data}}");
    test_assert_contains(page, "content=\"default-src 'none';");
    ck_assert_ptr_null(strstr(page, "<img"));
    ck_assert_ptr_null(strstr(page, "<!--"));
}

TEST(a_report_that_cannot_be_written_leaves_the_rest_as_it_was)
{
    struct outcome outcome = shell_try("echo old >m.o; " LINEAR "-o m.o --report missing/m.html");
    ck_assert_int_eq(outcome.status, 1);
    test_assert_contains(outcome.err, "cannot write 'missing/m.html'");
    ck_assert_str_eq(shell("cat m.*"), "old\n");
}

static const struct {
    const char *options, *message;
} collisions[] = {
    {"--report m.o", "is an output already; give --report"},
    {"--report ./m.h", "is an output already; give --report"},
    {"--report m.d --depfile m.d", "is an output already; give --report"},
    {"--report m.pbtxt", "would destroy the input"},
};

TEST_EACH(a_report_takes_no_other_files_place, COUNT_OF(collisions))
{
    struct outcome outcome = shell_try(
        text_format(test_arena, "cp \"$MODELS/linear.pbtxt\" m.pbtxt; \"$TFCC\" m.pbtxt -o m.o %s",
                    collisions[_i].options));
    ck_assert_int_eq(outcome.status, 2);
    test_assert_contains(outcome.err, collisions[_i].message);
}

TEST(a_shared_constant_does_not_name_another_kernel)
{
    shell_write("m.pbtxt", graph_text("x = input f32[8,8]; first = Softmax(x)\n"
                                      "p = MatMul(first, x); second = Softmax(p)"));
    test_assert_contains(shell("\"$TFCC\" m.pbtxt -o m.o --report m.json; tr -d ' \\n' <m.json"),
                         "\"nodes\":[\"second\"]");
}
