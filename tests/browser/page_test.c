/* --report's page, as a browser draws it. visit.js selects each step in it, sorts and searches. */
#include "driver/shell.h"
#include "harness/graphs.h"
#include "harness/harness.h"
#include "support/text.h"

/* Returns the page's text, with & < > as HTML spells them. */
static const char *visit(const char *arguments, int width)
{
    const char *text = shell(text_format(
        test_arena,
        "\"$TFCC\" %s -o m.o --report m.html\n"
        "{ echo '<script>'; cat \"$SOURCE/tests/browser/visit.js\"; echo '</script>'; } >>m.html\n"
        "HOME=$PWD '%s' --headless --no-sandbox --disable-gpu --disable-background-networking \\\n"
        "  --window-size=%d,900 --dump-dom \"file://$PWD/m.html\" 2>browser.log",
        arguments, TEST_CHROMIUM, width));
    test_assert_contains(text, "faults: none.");
    return text;
}

TEST(a_band_and_the_peak_are_explained)
{
    const char *text = visit("\"$SOURCE/samples/digits/digits.pb\" --cpu cortex-m4", 1400);
    test_assert_contains(text, "309,248 in a run");
    test_assert_contains(text, "an estimate, with no wait states");
    test_assert_contains(text, "Band of ");
    test_assert_contains(text, "The last few rows of each tensor between the band's layers.");
}

TEST(each_signature_is_shown_with_the_state)
{
    const char *text = visit("\"$SOURCE/samples/train/saved_model\" --signature train "
                             "--signature predict --io-in-arena",
                             500);
    test_assert_contains(text, "m_train_run");
    test_assert_contains(text, "m_predict_run");
    test_assert_contains(text, "State, which is kept from run to run.");
}

TEST(a_loop_counts_its_rounds)
{
    shell_write(
        "m.pbtxt",
        graph_text(
            "x = input f32[4,4]; p = input bool[]; zero = s32[] {0}\n"
            "w = While(zero, x) cond=@more body=@square\n"
            "y = If(p, w:1) then_branch=@up else_branch=@down\n"
            "function more(i, x) -> (c:z:0); n = s32[] {30}; c = Less(i, n:output:0); end\n"
            "function square(i, x) -> (j:z:0, y:product:0); one = s32[] {1}\n"
            "j = AddV2(i, one:output:0); y = MatMul(x, x); end\n"
            "function up(x) -> (y:softmax:0); y = Softmax(x); end\n"
            "function down(x) -> (y:out:0); a = s32[] {0}; y = Cumsum(x, a:output:0); end\n"));
    const char *text = visit("m.pbtxt --output y", 1400);
    test_assert_contains(text, "Loop of 30 rounds");
    test_assert_contains(text, "1,920 in a run");
    test_assert_contains(text, "Otherwise");
}

TEST(layers_that_repeat_are_drawn_once)
{
    struct text graph = {.arena = test_arena};
    text_printf(&graph, "y0 = input f32[8,8]\n");
    for (int i = 0; i < 20; i++)
        text_printf(&graph, "p%d = MatMul(y%d, y%d); y%d = Softmax(p%d)\n", i, i, i, i + 1, i);
    shell_write("m.pbtxt", graph_text(text_string(&graph)));
    test_assert_contains(visit("m.pbtxt", 1400), "2 steps × 20");
}

TEST(run_time_sizes_are_shown_with_their_bounds)
{
    const char *text =
        visit("\"$SOURCE/tests/cross/programs/sized.pbtxt\" --input x=n --dim n=0..70", 1400);
    test_assert_contains(text, "at most 210 in a run");
    test_assert_contains(text, "0..70");
    test_assert_contains(text, "shape of y");
}

TEST(names_stay_text)
{
    test_assert_contains(visit("\"$MODELS/markup.pbtxt\"", 500),
                         "&lt;/script&gt;&lt;img src=x&gt;&amp;amp;{{data}}");
}
