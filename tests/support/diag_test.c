#include "harness/harness.h"
#include "support/suggest.h"

static void report_twice_then_raise(void *context)
{
    struct diag *diag = context;
    diag_report(diag, "first");
    diag->subject = "node";
    diag_report(diag, "second of %d", 3);
    diag_raise(diag, "third");
}

static void try_inside(void *context)
{
    ck_assert(!diag_try(context, report_twice_then_raise, context));
    diag_report(context, "after");
}

TEST(errors_gather_and_a_raise_leaves_only_the_innermost_try)
{
    struct diag diag = {.subject = "file"};
    ck_assert(!diag_try(&diag, try_inside, &diag));
    ck_assert_str_eq(diag.messages, "file: first\nnode: second of 3\nnode: third\nfile: after\n");
    ck_assert_int_eq(diag.count, 4);
    diag_free(&diag);
}

static void allocate_too_much(void *context)
{
    arena_array(context, SIZE_MAX / 2, 4);
}

TEST(a_size_that_overflows_is_an_error)
{
    test_assert_contains(test_error_of(allocate_too_much, test_arena), "out of memory");
}

static const char *const suggestions[][2] = {
    {"lgoits", "; did you mean 'logits'?"},
    {"LOGITS", "; did you mean 'logits'?"},
    {"input", "; did you mean 'input_1' or 'input_2'?"},
    {"Softmax", "; did you mean 'model/head/Softmax'?"},
    {"weights", ""},
    {"", ""},
};

TEST_EACH(only_near_names_are_suggested, COUNT_OF(suggestions))
{
    const char *const names[] = {"input_1", "input_2", "logits", "model/head/Softmax"};
    ck_assert_str_eq(suggest_names(test_arena, suggestions[_i][0], names, COUNT_OF(names)),
                     suggestions[_i][1]);
}
