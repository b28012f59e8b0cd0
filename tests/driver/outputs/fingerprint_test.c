/* The fingerprint, and what it does to a stale header. */
#include "driver/shell.h"
#include "harness/harness.h"
#include "support/text.h"

#include <string.h>

#define LINEAR "\"$TFCC\" \"$MODELS/linear.pbtxt\" --quiet "
#define DIGITS "\"$TFCC\" \"$SOURCE/samples/digits/digits.pb\" --quiet "
#define STRICT "-Wall -Wextra -Wredundant-decls -pedantic -Werror -I\"$SOURCE/runtime\" "

static const char *fingerprint_of(const char *command)
{
    return shell(text_format(test_arena, "%s; grep 'define M_FINGERPRINT' m.h", command));
}

static const char *const changes[] = {
    LINEAR "-o m.o -Os",           LINEAR "-o m.o --threads 2",
    LINEAR "-o m.o --io-in-arena", LINEAR "-o m.o --target aarch64-linux-gnu",
    LINEAR "-o m.c --emit c",      DIGITS "-o m.o",
};

TEST_EACH(it_changes_with_the_options_and_the_model, COUNT_OF(changes))
{
    ck_assert_str_ne(fingerprint_of(changes[_i]), fingerprint_of(LINEAR "-o m.o"));
}

TEST(it_changes_with_one_weight_and_not_with_a_path)
{
    shell_write(
        "a.pbtxt",
        "node { name: 'x' op: 'Placeholder' attr { key: 'dtype' value { type: DT_FLOAT } } }\n"
        "node { name: 'w' op: 'Const' attr { key: 'value' value { tensor { dtype: DT_FLOAT\n"
        "  tensor_shape { dim { size: 3 } } float_val: [1, 2, 7] } } } }\n"
        "node { name: 'y' op: 'Mul' input: ['x', 'w'] }\n");
    shell("mkdir elsewhere; cp a.pbtxt elsewhere/b.pbtxt; sed 's/2, 7/2, -7/' a.pbtxt >c.pbtxt");
    const char *first = fingerprint_of("\"$TFCC\" a.pbtxt --input x=3 -o m.o");
    ck_assert_str_eq(fingerprint_of("\"$TFCC\" elsewhere/b.pbtxt --input x=3 -o \"$PWD/m.o\""),
                     first);
    ck_assert_str_ne(fingerprint_of("\"$TFCC\" c.pbtxt --input x=3 -o m.o"), first);
}

static const char user[] = "#include \"m.h\"\n"
                           "#include <tfcc_rt.h>\n"
                           "static m_arena arena;\n"
                           "int main(void)\n"
                           "{\n"
                           "    int (*volatile init)(void *) = m_init;\n"
                           "    return init(&arena) || m_descriptor.init != init ||\n"
                           "           m_descriptor.fingerprint != M_FINGERPRINT;\n"
                           "}\n";

/* Each link starts by making the model, with the command in "$@". */
static const struct {
    const char *compiler, *link;
} builds[] = {
    {"\"$CC\" -std=c99", "\"$@\" -o m.o; \"$CC\" main.o m.o -lm"},
    {"\"$CC\" -O2 -DTFCC_NO_EXTENSIONS", "\"$@\" -o m.o; \"$CC\" main.o m.o -lm"},
    {"\"$CXX\" -x c++ -O2", "\"$@\" -o m.o; \"$CXX\" main.o m.o"},
    {"\"$CC\" -O2", "\"$@\" -o m.a --name m; \"$CC\" main.o m.a -lm"},
    {"\"$CC\" -O2", "\"$@\" -o m.o; \"$CC\" -shared m.o -lm -o m.so; \"$CC\" main.o ./m.so"},
#ifdef __ELF__
    {"\"$CC\" -O2 -ffunction-sections -fdata-sections",
     "\"$@\" -o m.o; \"$CC\" -Wl,--gc-sections main.o m.o -lm"},
    {"\"$CC\" -O2 -flto", "\"$@\" -o m.o; \"$CC\" -O2 -flto main.o m.o -lm"},
    {"\"$CC\" -O2 -flto", "\"$@\" --emit c -o m.c; \"$CC\" -O2 -flto main.o m.c -lm"},
#endif
    {"\"$CC\"", "\"$@\" --emit c -o m.c; \"$CC\" -DTFCC_NO_EXTENSIONS main.o m.c -lm"},
};

TEST_EACH(a_header_links_only_with_its_own_object, COUNT_OF(builds))
{
    shell_write("main.c", user);
    const char *link = builds[_i].link;
    shell(text_format(test_arena, "set -- " LINEAR "; %.*s; %s " STRICT "-c main.c; %s; ./a.out",
                      (int)strcspn(link, ";"), link, builds[_i].compiler, link));
    struct outcome stale = shell_try(text_format(test_arena, "set -- " LINEAR "-Os; %s", link));
    ck_assert_int_ne(stale.status, 0);
    test_assert_contains(stale.err, "m_init_header_must_match_object_");
}

TEST(portable_c_refuses_a_stale_header)
{
    struct outcome stale = shell_try(LINEAR "--emit c -o m.c; mv m.h old.h\n" LINEAR
                                            "--emit c -Os -o m.c; mv old.h m.h; \"$CC\" -c m.c");
    ck_assert_int_ne(stale.status, 0);
    test_assert_contains(stale.err, "the_header_is_stale");
}

static const char *const forms[] = {
    LINEAR "-o m.o",
    LINEAR "--emit c -o m.c; \"$CC\" " STRICT "-std=c99 -c m.c",
    LINEAR "--emit c -o m.c; \"$CC\" " STRICT "-std=c99 -DTFCC_NO_EXTENSIONS -c m.c",
    LINEAR "--emit c -o m.c; printf '#include \"m.%s\"\\n' h c >all.c; \"$CC\" -c all.c -o m.o",
};

TEST_EACH(the_plain_names_serve_callers_that_have_no_header, COUNT_OF(forms))
{
    shell_write("main.c", "#include <stdlib.h>\n"
                          "#include <tfcc_rt.h>\n"
                          "int m_init(void *), m_run(void *, const float *, float *);\n"
                          "extern const tfcc_model m_descriptor;\n"
                          "int (*volatile run)(void *, const float *, float *) = m_run;\n"
                          "int main(void)\n"
                          "{\n"
                          "    char *arena = aligned_alloc(64, 4096);\n"
                          "    return m_init(arena) || m_init(arena + 1) != 1 ||\n"
                          "           m_descriptor.version != TFCC_DESCRIPTOR_VERSION;\n"
                          "}\n");
    shell(forms[_i]);
    shell("\"$CC\" -I\"$SOURCE/runtime\" main.c m.o -lm; ./a.out");
}

TEST(the_macros_alone_need_no_object)
{
    shell_write("main.c", "#include \"m.h\"\nint main(void) { return M_NUM_INPUTS - 2; }\n");
    shell(LINEAR "-o m.o; \"$CC\" main.c; ./a.out");
}
