/* The check of the CPU and the choice among variants, on the CPUs that QEMU pretends to be. */
#include "driver/shell.h"
#include "harness/harness.h"
#include "support/text.h"

#include <string.h>

#define DIGITS "\"$TFCC\" \"$SOURCE/samples/digits/digits.pb\" --output probabilities -o m.o "
#define LINEAR "\"$TFCC\" \"$SOURCE/tests/driver/models/linear.pbtxt\" -o m.o "
#define INTEGERS "\"$TFCC\" \"$SOURCE/tests/cross/programs/integers.pbtxt\" -o m.o "

/* What choice.c prints on each of the CPUs. */
static const char *answers(const char *command, const char *compiler, const char *emulator,
                           const char *cpus)
{
    return shell(text_format(test_arena,
                             "%s\n%s -I. \"$SOURCE/tests/cross/programs/choice.c\" m.o -lm\n"
                             "for cpu in %s; do %s -cpu $cpu ./a.out 2>qemu.log; done",
                             command, compiler, cpus, emulator));
}

#if defined(__x86_64__) && defined(__linux__)
static const struct {
    const char *command, *cpus, *answers;
} on_x86[] = {
    {LINEAR "--cpu x86-64", "qemu64,-pni", "ran "},
    {LINEAR "--cpu x86-64-v2", "qemu64 core2duo Nehalem", "refused refused ran "},
    {DIGITS "--cpu x86-64-v3", "Nehalem IvyBridge Haswell,-fma Haswell,-xsave Haswell",
     "refused refused refused refused ran "},
    {LINEAR "--cpu x86-64-v4", "qemu64 Haswell", "refused refused "},
    /* What the code has no use for is not asked for: AMD's own extensions, and cryptography. */
    {DIGITS "--cpu znver3", "Haswell,-aes,-abm,-bmi1,-bmi2,-movbe,-popcnt", "ran "},
    {LINEAR "--cpu alderlake", "Haswell", "ran "},
    {INTEGERS "--cpu alderlake", "Haswell", "refused "},
    {DIGITS "--cpu x86-64-v4,x86-64-v2,x86-64-v3", "qemu64 Nehalem Haswell,-xsave Haswell",
     "refused x86-64-v2 x86-64-v2 x86-64-v3 "},
    {INTEGERS "--cpu x86-64,alderlake,haswell", "qemu64 Haswell", "x86-64 haswell "},
    {DIGITS "--cpu auto", "qemu64 Nehalem Haswell", "x86-64 x86-64 x86-64-v3 "},
    {INTEGERS "--cpu auto --features +sse4.2", "qemu64 Nehalem Haswell",
     "refused x86-64 x86-64-v3 "},
};

TEST_EACH(x86_runs_or_refuses, COUNT_OF(on_x86))
{
    const char *cpu = strstr(on_x86[_i].command, "--cpu");
    const char *flag = strchr(cpu, ',') || strstr(cpu, "auto") ? "-DCHOOSES" : "";
    ck_assert_str_eq(answers(on_x86[_i].command, text_format(test_arena, "\"$CC\" %s", flag),
                             "qemu-x86_64", on_x86[_i].cpus),
                     on_x86[_i].answers);
}

TEST(a_list_adds_no_writable_global_and_no_undefined_symbol)
{
    const char *alone = shell(DIGITS "--cpu x86-64-v3; nm -u m.o | sed '/ mem/d'");
    ck_assert_str_eq(shell(DIGITS "--cpu x86-64-v2,x86-64-v3,x86-64-v4; nm -u m.o | sed '/ mem/d'"),
                     alone);
    ck_assert_str_eq(shell("readelf -SW m.o | sed -n '/ \\.data\\.rel\\.ro/d; / WA[A-Za-z]* /p'"),
                     "");
    shell("\"$CC\" -shared -Wl,-z,text,-z,defs m.o -lm -o m.so");
    /* One function asks, for two leaves. */
    ck_assert_str_eq(shell("objdump -d m.o | grep -cw cpuid"), "2\n");
}

/* The second variant of the one is for AVX2, and that of the other for AVX-512. */
TEST(models_without_variables_can_share_an_arena)
{
    shell_write("app.c",
                "#include \"a.h\"\n#include \"b.h\"\n#include <stdio.h>\n"
                "static union { a_arena a; b_arena b; } arena;\n"
                "static float x[A_INPUT0_COUNT], y[A_OUTPUT0_COUNT];\n"
                "int main(void) {\n"
                "    if (b_init(&arena) || a_init(&arena) || b_run(&arena, x, y)) return 1;\n"
                "    printf(\"%s\", b_cpu(&arena));\n}\n");
    ck_assert_str_eq(
        shell(DIGITS "--cpu x86-64,x86-64-v3 -o a.o\n" DIGITS "--cpu x86-64,x86-64-v4 -o b.o\n"
                     "\"$CC\" app.c a.o b.o -lm; qemu-x86_64 -cpu Haswell ./a.out 2>log"),
        "x86-64");
}

TEST(the_check_can_be_left_out)
{
    ck_assert_str_eq(shell(LINEAR "--cpu x86-64-v3 --no-cpu-check\n"
                                  "objdump -d m.o | sed -n '/\\<cpuid\\>/p'"),
                     "");
}
#endif

TEST(aarch64_checks_and_chooses_for_integer_products)
{
    const char *cpus = "cortex-a53 neoverse-n1 max", *compiler = "aarch64-linux-gnu-gcc -static";
    ck_assert_str_eq(answers(LINEAR "--target aarch64-linux-gnu --cpu neoverse-v2", compiler,
                             "qemu-aarch64", cpus),
                     "ran ran ran ");
    ck_assert_str_eq(answers(INTEGERS "--target aarch64-linux-gnu --cpu neoverse-v2", compiler,
                             "qemu-aarch64", cpus),
                     "refused refused ran ");
    ck_assert_str_eq(answers(INTEGERS
                             "--target aarch64-linux-gnu --cpu neoverse-v2,cortex-a53,neoverse-n1",
                             "aarch64-linux-gnu-gcc -static -DCHOOSES", "qemu-aarch64", cpus),
                     "cortex-a53 neoverse-n1 neoverse-v2 ");
    ck_assert_str_eq(answers(INTEGERS "--target aarch64-linux-gnu --cpu auto",
                             "aarch64-linux-gnu-gcc -static -DCHOOSES", "qemu-aarch64", cpus),
                     "generic neoverse-n1 neoverse-v2 ");
}

#define X86 "--target x86_64-linux-gnu "

static const char *const without_choice[] = {
    X86 "--io-in-arena",
    X86 "--profile",
    X86 "--no-cpu-check",
    X86 "--ram-limit 1M",
    X86 "-Os",
    X86 "--features +fma,-avx512f",
    X86 "--emit c -o m.c",
    "--target x86_64-none-elf",
    "--target i686-linux-gnu",
    "--target aarch64-linux-gnu", /* where only narrow products gain */
    "--target aarch64-linux-android",
    "--target arm64-apple-macos",
    "--target riscv64-linux-gnu",
};

TEST_EACH(auto_is_the_baseline_where_a_list_would_not_serve, COUNT_OF(without_choice))
{
    shell(text_format(test_arena,
                      LINEAR "%s; grep -v M_OPTIONS m.h >baseline.h\n" LINEAR
                             "%s --cpu auto; grep -v M_OPTIONS m.h | cmp - baseline.h",
                      without_choice[_i], without_choice[_i]));
}

TEST(auto_leaves_a_stream_as_it_is)
{
    shell("compile() { \"$TFCC\" \"$SOURCE/samples/firmware/tflite/digits.tflite\" "
          "--stream 1=2 " X86 "-o m.o \"$@\"; }\n"
          "compile; grep STATE_BYTES m.h >baseline\n"
          "compile --cpu auto; grep STATE_BYTES m.h | cmp - baseline");
}

TEST(aarch64_checks_for_bf16_only_where_a_product_uses_it)
{
    const char *cpus = "neoverse-n1 max", *compiler = "aarch64-linux-gnu-gcc -static";
    ck_assert_str_eq(answers(DIGITS "--target aarch64-linux-gnu --cpu neoverse-v2 --quantize bf16",
                             compiler, "qemu-aarch64", cpus),
                     "refused ran ");
}

static const struct {
    const char *options, *message;
} refusals[] = {
    {"--cpu cortex-m4,cortex-m7", "--cpu takes a list only for x86"},
    {"--target arm64-apple-macos --cpu apple-a7,apple-m1", "compile one object for each CPU"},
    {"--target x86_64-linux-gnu --cpu haswell,znver2", "--cpu lists haswell and znver2"},
    {"--target x86_64-linux-gnu --cpu x86-64,", "names with a comma between them"},
    {"--target x86_64-linux-gnu --cpu x86-64,x86-64-v9", "unknown CPU 'x86-64-v9'"},
    {"--target x86_64-linux-gnu --cpu x86-64,haswell --io-in-arena", "no list with --io-in-arena"},
    {"--target x86_64-linux-gnu --cpu x86-64,haswell --no-cpu-check",
     "no list with --no-cpu-check"},
    {"--target x86_64-linux-gnu --cpu x86-64,haswell --emit c -o m.c", "no list with --emit c"},
};

TEST_EACH(a_list_that_cannot_work_is_refused, COUNT_OF(refusals))
{
    struct outcome outcome = shell_try(text_format(test_arena, LINEAR "%s", refusals[_i].options));
    ck_assert_int_eq(outcome.status, 2);
    test_assert_contains(outcome.err, refusals[_i].message);
}
