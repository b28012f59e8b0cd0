/* A quantized model gives the same bits on every machine, and through C. */
#include "cross/machines.h"
#include "driver/shell.h"
#include "harness/harness.h"
#include "support/text.h"

static const struct machine {
    const char *options, *compiler, *emulator;
} machines[] = {
    {"--target x86_64-linux-gnu", "clang-19 --target=x86_64-linux-gnu -static", "qemu-x86_64"},
    {"--cpu cortex-m0", CORTEX_M("-mcpu=cortex-m0"), BOARD("microbit")},
    {"--cpu cortex-m4", CORTEX_M("-mcpu=cortex-m4 -mfloat-abi=hard"), BOARD("mps2-an386")},
    {"--cpu cortex-m55 -Os", CORTEX_M("-mcpu=cortex-m55 -mfloat-abi=hard"), BOARD("mps3-an547")},
    {"--target aarch64-linux-gnu --cpu neoverse-n1", "aarch64-linux-gnu-gcc -static",
     "qemu-aarch64"},
    {"--target riscv64-linux-gnu", "riscv64-linux-gnu-gcc -static", "qemu-riscv64"},
    {"--emit c -o digits8.c", "s390x-linux-gnu-gcc -static", "qemu-s390x"},
};

static const char *codes_on(struct machine machine, int bits)
{
    return shell(text_format(
        test_arena,
        "rm -f digits8.*\n"
        "\"$TFCC\" \"$SOURCE/samples/digits/digits.pb\" --output probabilities -o digits8.o "
        "--quiet "
        "--quantize int%d --quantize-io --ranges \"$MODELS/digits_v1.ranges\" %s\n"
        "%s -I. \"$SOURCE/tests/cross/programs/codes.c\" digits8.[co] -o codes\n%s ./codes",
        bits, machine.options, machine.compiler, machine.emulator));
}

static void check_against_host(struct machine machine, int bits)
{
    const char *wanted = codes_on((struct machine){"", "\"$CC\"", ""}, bits);
    test_assert_contains(wanted, "status 0\n");
    ck_assert_str_eq(codes_on(machine, bits), wanted);
}

TEST_EACH(an_integer_model_has_the_hosts_bits, COUNT_OF(machines))
{
    check_against_host(machines[_i], 8);
}

/* Only the second has an instruction for the high half of a product. */
static const struct machine small_cores[] = {
    {"--cpu cortex-m0", CORTEX_M("-mcpu=cortex-m0"), BOARD("microbit")},
    {"--cpu cortex-m4", CORTEX_M("-mcpu=cortex-m4 -mfloat-abi=hard"), BOARD("mps2-an386")},
};

TEST_EACH(an_int16_model_has_the_hosts_bits, COUNT_OF(small_cores))
{
    check_against_host(small_cores[_i], 16);
}
