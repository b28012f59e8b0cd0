/* The header's account of its model and options. */
#include "driver/shell.h"
#include "harness/harness.h"

static const char *origin_in_header(void)
{
    shell_write("main.c",
                "#include \"m.h\"\n#include <stdio.h>\n"
                "int main(void) { return printf(\"%s|%s\", M_SOURCE, M_OPTIONS) < 0; }\n");
    return shell("\"$CC\" -std=c99 -Wall -Werror main.c; ./a.out");
}

TEST(the_header_names_files_but_no_folders)
{
    shell("mkdir a=b; cp \"$SOURCE/samples/digits/calibration.npy\" a=b\n"
          "set -- \"$SOURCE/samples/digits/digits.pb\" --output probabilities -O2 -Os\n"
          "\"$TFCC\" \"$@\" --quantize int8 --calibration \"$PWD/a=b/calibration.npy\" --quiet "
          "--depfile m.d -o \"$PWD/m.o\"");
    ck_assert_str_eq(origin_in_header(), "digits.pb|--output probabilities -Os --quantize int8 "
                                         "--calibration calibration.npy");
}

TEST(a_folder_goes_by_its_name)
{
    shell("here=$PWD; cd \"$SOURCE/samples/stream/saved_model\"; \"$TFCC\" . -o \"$here/m.o\"");
    ck_assert_str_eq(origin_in_header(), "saved_model|");
}

TEST(an_odd_name_stays_text)
{
    shell("name=$(printf 'a\"*\\\\\\n#error ?\?).pbtxt'); cp \"$MODELS/linear.pbtxt\" \"$name\"\n"
          "\"$TFCC\" \"$name\" -o m.o --features ''");
    test_assert_contains(origin_in_header(), "a\"*\\\n#error ?\?).pbtxt|--features ''");
}
