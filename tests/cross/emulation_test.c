/* Code for other machines, run in QEMU. It gives the host's answers within the stack that its
 * header states, and it links without a warning. */
#include "cross/machines.h"
#include "driver/shell.h"
#include "harness/harness.h"
#include "harness/tools.h"
#include "support/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const struct machine {
    const char *options, *compiler, *emulator;
} machines[] = {
    {"--target aarch64-linux-gnu", "aarch64-linux-gnu-gcc -static", "qemu-aarch64"},
    {"--target riscv64-linux-gnu", "riscv64-linux-gnu-gcc -static", "qemu-riscv64"},
    {"--target armv7-none-eabihf --fpu neon-vfpv4",
     "arm-none-eabi-gcc -mcpu=cortex-a7 -mfloat-abi=hard --specs=rdimon.specs", "qemu-arm"},
    {"--cpu cortex-m0", CORTEX_M("-mcpu=cortex-m0"), BOARD("microbit")},
    {"--cpu cortex-m4", CORTEX_M("-mcpu=cortex-m4 -mfloat-abi=hard"), BOARD("mps2-an386")},
    {"--cpu cortex-m4 --float-abi softfp -Os", CORTEX_M("-mcpu=cortex-m4 -mfloat-abi=softfp"),
     BOARD("mps2-an386")},
    {"--cpu cortex-m55", CORTEX_M("-mcpu=cortex-m55 -mfloat-abi=hard"), BOARD("mps3-an547")},
};

static const struct machine host = {"", "\"$CC\"", ""};

static const char *const models[] = {
    "\"$SOURCE/samples/digits/digits.pb\" --output probabilities",
    "\"$SOURCE/tests/cross/programs/math.pbtxt\"",
    "\"$SOURCE/tests/cross/programs/nans.pbtxt\"",
    "\"$SOURCE/tests/cross/programs/sized.pbtxt\" --input x=n --dim n=0..70",
};

/* Checks the stack, and returns the rest of what probe.c prints. */
static char *probe(const struct machine *machine, const char *model)
{
    const char *out = shell(text_format(
        test_arena,
        "\"$TFCC\" %s %s -o m.o\n"
        "%s -O1 -I. \"$SOURCE/tests/cross/programs/probe.c\" m.o -lm -o probe\n%s ./probe",
        model, machine->options, machine->compiler, machine->emulator));
    char *rest = NULL;
    long depth = strtol(out, &rest, 10), bound = strtol(rest, &rest, 10);
    ck_assert_int_ge(depth, 0);
    ck_assert_int_le(depth, bound);
    return rest;
}

static double next_float(char **text)
{
    ck_assert_int_eq(**text, ' ');
    uint32_t bits = (uint32_t)strtoul(*text, text, 10);
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

TEST_EACH(another_machine_agrees_with_the_host, COUNT_OF(machines) * COUNT_OF(models))
{
    const char *model = models[_i / COUNT_OF(machines)];
    char *expected = probe(&host, model), *found = probe(&machines[_i % COUNT_OF(machines)], model);
    do {
        double want = next_float(&expected), got = next_float(&found);
        ck_assert_msg(isnan(want) ? isnan(got) : fabs(got - want) <= 1e-6 + 1e-4 * fabs(want),
                      "expected %g, found %g", want, got);
    } while (*expected);
    ck_assert_str_eq(found, "");
}

TEST(the_firmware_sample_reads_digits_and_hears_words)
{
    test_needs("arm-none-eabi-gcc qemu-system-arm");
    const char *out =
        shell("PROFILE=ON OUT=$PWD \"$SOURCE/samples/firmware/run\" cortex-m55 | tee out");
    /* The clip also has a "hello", which is no keyword. */
    ck_assert_str_eq(shell("sed -n 's/.*it hears //p' out | xargs"), "yes. stop. no. go.\n");
    test_assert_contains(out, " 100%  all\n");
    test_assert_contains(out, "Shown 1, it reads 1 (98%).\n");
    test_assert_contains(out, "Shown 9, it reads 9 (100%).\n");
    test_assert_contains(out, "Shown 9, int8 reads 9 (");
    test_assert_contains(out, "For 10 of 10 digits, every score is TFLite Micro's.\n");
    /* tfcc_add_model has found Helium in the toolchain's flags. */
    test_assert_contains(shell("readelf -A tfcc_models/digits/digits.o"), "MVE Integer and FP");
}
