/* Objects and headers for other machines, as their compilers and linkers see them. */
#include "driver/shell.h"
#include "harness/harness.h"
#include "harness/tools.h"
#include "support/text.h"

#include <string.h>

#define LINEAR "\"$MODELS/linear.pbtxt\" "
#define DIGITS "\"$SOURCE/samples/digits/digits.pb\" "
#define MATH "\"$SOURCE/tests/cross/programs/math.pbtxt\" "

static void compile(const char *model, const char *options)
{
    shell(text_format(test_arena, "\"$TFCC\" %s %s -o m.o", model, options));
}

#define MACH_O "ld64.lld-19 -dylib -platform_version macos 11 11 -o linked "
#define COFF "lld-link-19 /dll /noentry /export:m_run /out:linked "

static const struct {
    const char *options, *linker;
} links[] = {
    {"--target arm64-apple-macos --weights-section __TEXT,__weights", MACH_O "-arch arm64"},
    {"--target x86_64-apple-macos", MACH_O "-arch x86_64"},
    /* The C library defines _fltused, whose value nothing reads. */
    {"--target x86_64-windows-msvc", COFF "/alternatename:_fltused=m_init"},
    {"--target aarch64-windows-msvc", COFF},
    {"--cpu cortex-m55", "ld.lld-19 -e m_run -o linked"},
    {"--cpu sifive-e34", "ld.lld-19 -e m_run -o linked"},
    {"--target riscv64-none-elf", "ld.lld-19 -e m_run -Ttext=0x80000000 -o linked"},
};

TEST_EACH(lld_links_it_without_a_warning, COUNT_OF(links))
{
    compile(DIGITS "-Os", links[_i].options);
    ck_assert_str_eq(shell(text_format(test_arena, "%s m.o; test -s linked", links[_i].linker)),
                     "");
}

/* A linker takes a member only if the index leads to it. */
static const struct {
    const char *options, *linker;
} archives[] = {
    {"--target arm64-apple-macos", MACH_O "-arch arm64 -u _m_run"},
    {"--target x86_64-windows-msvc", COFF "/machine:x64 /alternatename:_fltused=m_init"},
    {"--target wasm32-unknown-unknown", "wasm-ld-19 --no-entry --export=m_run -o linked"},
    {"--cpu cortex-m4", "arm-none-eabi-ld --require-defined=m_run -e m_run -o linked"},
};

TEST_EACH(an_archive_suits_the_targets_linker, COUNT_OF(archives))
{
    shell(text_format(test_arena, "\"$TFCC\" " LINEAR "%s -o m.a; %s m.a; grep -q m_run linked",
                      archives[_i].options, archives[_i].linker));
}

TEST(a_shared_library_is_linked_by_the_targets_compiler)
{
    test_needs("aarch64-linux-gnu-gcc");
    test_assert_contains(shell("unset CC; \"$TFCC\" " LINEAR "--target aarch64-unknown-linux-gnu "
                               "--threads 2 -o m.so; readelf -h m.so"),
                         "AArch64");
}

TEST(the_wasm_sample_imports_nothing)
{
    test_needs("wasm-ld-19");
    /* wasm-ld refuses an undefined symbol. */
    shell("OUT=$PWD \"$SOURCE/samples/wasm/build\"");
    test_assert_contains(shell("cat model.js"), "MODULE_BASE64 = \"AGFzbQ");
}

#define ARM "arm-none-eabi-gcc -mthumb "
#define RISCV "riscv64-linux-gnu-gcc -ffreestanding "

static const struct {
    const char *options, *compiler;
    const char *need; /* NULL where they match */
} flags[] = {
    {"--cpu cortex-m4", ARM "-mcpu=cortex-m4", "-mfloat-abi=hard"},
    {"--cpu cortex-m4", ARM "-mcpu=cortex-m7 -mfloat-abi=hard", NULL},
    {"--cpu cortex-m4", "\"$CC\" -U__arm__", NULL},
    {"--cpu cortex-m4 --float-abi soft", ARM "-mcpu=cortex-m4 -mfloat-abi=hard",
     "-mfloat-abi=soft"},
    {"--cpu cortex-m4 --float-abi softfp", ARM "-mcpu=cortex-m4", "an FPU"},
    {"--target thumbv7em-none-eabi", ARM "-mcpu=cortex-m4", NULL},
    {"--cpu cortex-m3", ARM "-mcpu=cortex-m0", "Thumb-2"},
    {"--cpu cortex-m7", ARM "-mcpu=cortex-m7+nofp.dp -mfloat-abi=hard", NULL},
    {"--cpu cortex-m7 --fpu fpv5-d16", ARM "-mcpu=cortex-m7+nofp.dp -mfloat-abi=hard", "a double"},
    {"--cpu cortex-m33", ARM "-mcpu=cortex-m33+nodsp -mfloat-abi=hard", "the DSP extension"},
    {"--cpu cortex-m33 --features -dsp", ARM "-mcpu=cortex-m33+nodsp -mfloat-abi=hard", NULL},
    {"--target thumbv8m.main-none-eabi", ARM "-march=armv8-m.main", NULL},
    {"--cpu rp2350", ARM "-march=armv8-m.main+fp+dsp -mfloat-abi=softfp", NULL},
    {"--cpu esp32c3", RISCV "-march=rv32imc -mabi=ilp32", NULL},
    {"--cpu cortex-m55", ARM "-mcpu=cortex-m55+nomve -mfloat-abi=hard", "Helium"},
    {"--target riscv32-none-elf", RISCV "-march=rv32imac -mabi=ilp32", NULL},
    {"--target riscv32-none-elf", RISCV "-march=rv32ic -mabi=ilp32", "the M extension"},
    {"--cpu sifive-e34", RISCV "-march=rv32imafc -mabi=ilp32", "-mabi=ilp32f"},
    {"--cpu sifive-e34 --float-abi softfp", RISCV "-march=rv32imafc -mabi=ilp32", NULL},
};

TEST_EACH(the_header_checks_the_c_flags, COUNT_OF(flags))
{
    compile(LINEAR "--quiet", flags[_i].options);
    struct outcome outcome =
        shell_try(text_format(test_arena, "%s -Wundef -fsyntax-only -xc m.h", flags[_i].compiler));
    ck_assert_int_eq(outcome.status != 0, flags[_i].need != NULL);
    if (flags[_i].need)
        test_assert_contains(outcome.err, text_format(test_arena, "m needs %s", flags[_i].need));
    else
        ck_assert_str_eq(outcome.err, "");
}

TEST(cmake_reads_a_bare_riscv_target_from_the_flags)
{
    shell_write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.21)\n"
                                  "project(bare C)\n"
                                  "include($ENV{SOURCE}/cmake/tfcc_add_model.cmake)\n"
                                  "tfcc_add_model(m MODEL $ENV{MODELS}/linear.pbtxt)\n");
    shell(
        "\"$CMAKE\" -B out -DCMAKE_SYSTEM_NAME=Generic -DCMAKE_C_COMPILER=clang-19 "
        "-DCMAKE_C_COMPILER_TARGET=riscv32-none-elf -DCMAKE_C_FLAGS='-march=rv32imf -mabi=ilp32f' "
        "-DCMAKE_AR=\"$(command -v ar)\" -DCMAKE_RANLIB=\"$(command -v ranlib)\" "
        "-DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY -DTFCC_EXECUTABLE=\"$TFCC\"\n"
        "\"$CMAKE\" --build out");
    test_assert_contains(shell("readelf -h out/tfcc_models/m/m.o"), "0x2, single-float ABI");
}

TEST(a_float32_model_needs_no_double_arithmetic)
{
    compile(MATH, "--cpu cortex-m0");
    test_assert_contains(shell("arm-none-eabi-nm -uj m.o | tee undefined"), "__aeabi_fmul");
    ck_assert_str_eq(shell("sed -E '/^__aeabi_(f[^2]*|f2u?iz|u?i2f)$|^(sin|sqrt)f$/d' undefined"),
                     "");
}

TEST(the_linker_drops_what_is_not_called)
{
    compile(DIGITS, "--cpu cortex-m4 --weights-section .external");
    shell("arm-none-eabi-ld --gc-sections -e m_run m.o");
    test_assert_contains(shell("readelf -S a.out"), ".external");
    shell("arm-none-eabi-ld --gc-sections -e m_init m.o");
    ck_assert_ptr_null(strstr(shell("readelf -S a.out"), ".external"));
    ck_assert_str_eq(
        shell("arm-none-eabi-nm -j a.out | grep '^m_\\|conv' | sed 's/_header_must.*//'"),
        "m_init\nm_init\n");
}
