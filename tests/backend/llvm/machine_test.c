/* Names of machines, and the descriptions that they resolve to. */
#include "backend/llvm/machine.h"
#include "harness/harness.h"

#include <string.h>

#define X86 "x86_64-linux-gnu"
#define ARMHF "armv7-linux-gnueabihf"
#define RV64 "riscv64-linux-gnu"

static const struct {
    struct machine_names names;
    int vector_bytes, registers;
    bool has_fma, has_rounding;
} machines[] = {
    {{.triple = X86}, 16, 16, false, false},
    {{.triple = X86, .cpu = "x86-64-v2"}, 16, 16, false, true},
    {{.triple = X86, .cpu = "sandybridge"}, 32, 16, false, true},
    {{.triple = X86, .cpu = "x86-64-v3"}, 32, 16, true, true},
    {{.triple = X86, .cpu = "haswell"}, 32, 16, true, true},
    {{.triple = X86, .cpu = "znver4"}, 64, 32, true, true},
    {{.triple = X86, .cpu = "skylake-avx512"}, 64, 32, true, true},
    {{.triple = X86, .cpu = "skylake-avx512", .features = "-avx512f"}, 32, 16, true, true},
    {{.triple = X86, .cpu = "haswell", .features = "-avx"}, 16, 16, false, true},
    {{.triple = X86, .features = "+avx512vl"}, 64, 32, true, true},
    {{.triple = X86, .features = "avx2, fma"}, 32, 16, true, true},
    {{.triple = X86, .features = "+fma,-sse4.1"}, 16, 16, false, false},
    {{.triple = "i686-linux-gnu"}, 16, 8, false, false},
    {{.triple = "aarch64-linux-gnu"}, 16, 32, true, true},
    {{.triple = "arm64-apple-macos", .cpu = "apple-m1"}, 16, 32, true, true},
    {{.triple = "armv7-linux-gnueabihf"}, 0, 32, false, false},
    {{.triple = ARMHF, .cpu = "generic"}, 0, 32, false, false},
    {{.triple = ARMHF, .cpu = "cortex-a5"}, 16, 16, true, false},
    {{.triple = ARMHF, .cpu = "cortex-a7"}, 16, 16, true, false},
    {{.triple = ARMHF, .cpu = "cortex-a8"}, 16, 16, false, false},
    {{.triple = ARMHF, .cpu = "cortex-a9"}, 16, 16, false, false},
    {{.triple = ARMHF, .cpu = "cortex-a15"}, 16, 16, true, false},
    {{.triple = ARMHF, .cpu = "cortex-a17"}, 16, 16, true, false},
    {{.triple = ARMHF, .cpu = "cortex-a9", .fpu = "vfpv3-d16"}, 0, 32, false, false},
    {{.triple = ARMHF, .cpu = "cortex-a9", .features = "-neon"}, 0, 32, false, false},
    {{.triple = "arm-linux-gnueabi", .cpu = "cortex-a7"}, 0, 32, false, false},
    {{.triple = "armv7a-linux-androideabi"}, 16, 16, false, false},
    {{.triple = "thumbv7em-none-eabihf", .cpu = "cortex-m4"}, 0, 32, false, false},
    {{.triple = "thumbv6m-none-eabi", .cpu = "cortex-m0"}, 0, 32, false, false},
    {{.cpu = "cortex-m55"}, 16, 8, true, true},
    {{.cpu = "cortex-m55", .features = "-mve.fp"}, 0, 32, true, false},
    {{.triple = "riscv64-linux-gnu"}, 0, 32, true, false},
    {{.triple = "riscv32-unknown-elf"}, 0, 32, false, false},
    {{.triple = "wasm32-wasi", .features = "+simd128"}, 16, 16, false, true},
};

static struct target resolve(struct machine_names names)
{
    return machine_named(test_arena, names);
}

TEST_EACH(a_cpu_implies_its_vector_unit, COUNT_OF(machines))
{
    struct target target = resolve(machines[_i].names);
    ck_assert_int_eq(target.vector_bytes, machines[_i].vector_bytes);
    ck_assert_int_eq(target.vector_registers, machines[_i].registers);
    ck_assert_int_eq(target.has_fma, machines[_i].has_fma);
    ck_assert_int_eq(target.has_vector_rounding, machines[_i].has_rounding);
}

static const struct {
    struct machine_names names;
    const char *triple, *abi;
    int float_bytes;
} abis[] = {
    {{.cpu = "cortex-m0"}, "thumbv6m-unknown-none-eabi", "soft", 0},
    {{.cpu = "cortex-m4"}, "thumbv7em-unknown-none-eabihf", "hard", 4},
    {{.cpu = "cortex-m4", .fpu = "none"}, "thumbv7em-unknown-none-eabi", "soft", 0},
    {{.cpu = "cortex-m4", .float_abi = "softfp"}, "thumbv7em-unknown-none-eabi", "soft", 4},
    {{.triple = "armv7em-none-eabi", .cpu = "cortex-m7"}, "thumbv7em-unknown-none-eabi", "soft", 0},
    {{.cpu = "cortex-m7"}, "thumbv7em-unknown-none-eabihf", "hard", 4},
    {{.cpu = "cortex-m7", .fpu = "fpv5-d16"}, "thumbv7em-unknown-none-eabihf", "hard", 8},
    {{.triple = "thumbv8m.main-none-eabihf"}, "thumbv8m.main-unknown-none-eabihf", "hard", 4},
    {{.cpu = "rp2040"}, "thumbv6m-unknown-none-eabi", "soft", 0},
    {{.cpu = "rp2350"}, "thumbv8m.main-unknown-none-eabi", "soft", 4},
    {{.cpu = "rp2350", .float_abi = "hard"}, "thumbv8m.main-unknown-none-eabihf", "hard", 4},
    {{.cpu = "nRF52840"}, "thumbv7em-unknown-none-eabihf", "hard", 4},
    {{.cpu = "nrf52810"}, "thumbv7em-unknown-none-eabi", "soft", 0},
    {{.cpu = "STM32F746ZG"}, "thumbv7em-unknown-none-eabihf", "hard", 4},
    {{.cpu = "stm32f767zi"}, "thumbv7em-unknown-none-eabihf", "hard", 8},
    {{.cpu = "stm32wb55"}, "thumbv7em-unknown-none-eabihf", "hard", 4},
    {{.cpu = "stm32wb09"}, "thumbv6m-unknown-none-eabi", "soft", 0},
    {{.cpu = "stm32wba52"}, "thumbv8m.main-unknown-none-eabihf", "hard", 4},
    {{.cpu = "ESP32-C3"}, "riscv32-unknown-none-elf", "ilp32", 0},
    {{.cpu = "esp32p4"}, "riscv32-unknown-none-elf", "ilp32f", 4},
    {{.cpu = "esp32p4", .features = "-f"}, "riscv32-unknown-none-elf", "ilp32", 0},
    {{.cpu = "sifive-e34"}, "riscv32-unknown-none-elf", "ilp32f", 4},
    {{.cpu = "sifive-e34", .float_abi = "soft"}, "riscv32-unknown-none-elf", "ilp32", 0},
    {{.triple = "riscv64-linux-gnu"}, "riscv64-unknown-linux-gnu", "lp64d", 8},
    {{.triple = RV64, .cpu = "generic-rv64"}, "riscv64-unknown-linux-gnu", "lp64d", 8},
    {{.triple = RV64, .cpu = "sifive-u74"}, "riscv64-unknown-linux-gnu", "lp64d", 8},
    {{.triple = RV64, .cpu = "sifive-s51", .float_abi = "soft"},
     "riscv64-unknown-linux-gnu",
     "lp64",
     0},
    {{.triple = "riscv32-linux-gnu", .cpu = "generic-rv32"},
     "riscv32-unknown-linux-gnu",
     "ilp32d",
     8},
    {{.triple = "riscv64-none-elf", .cpu = "generic-rv64"}, "riscv64-unknown-none-elf", "lp64", 0},
    {{.triple = "arm-linux-gnueabihf", .cpu = "generic"}, "arm-unknown-linux-gnueabihf", "hard", 8},
    {{.triple = "armv7-none-eabihf"}, "armv7-unknown-none-eabihf", "hard", 8},
};

TEST_EACH(a_core_implies_its_triple_and_abi, COUNT_OF(abis))
{
    struct target target = resolve(abis[_i].names);
    ck_assert_str_eq(target.triple, abis[_i].triple);
    ck_assert_str_eq(target.abi, abis[_i].abi);
    ck_assert_int_eq(target.float_bytes, abis[_i].float_bytes);
}

TEST(the_default_is_the_host)
{
    struct target host = resolve((struct machine_names){0});
    ck_assert_str_eq(host.features, resolve((struct machine_names){.cpu = "native"}).features);
    ck_assert_int_eq(host.pointer_bytes, sizeof(void *));
    ck_assert(host.has_operating_system);
#ifdef __x86_64__
    ck_assert_int_eq(host.vector_bytes >= 32, __builtin_cpu_supports("avx") != 0);
    ck_assert_int_eq(host.vector_bytes == 64, __builtin_cpu_supports("avx512f") != 0);
#endif
}

TEST(a_triple_is_normalized)
{
    ck_assert_str_eq(resolve((struct machine_names){.triple = X86}).triple,
                     "x86_64-unknown-linux-gnu");
    struct target firmware = resolve((struct machine_names){.triple = "thumbv7em-none-eabihf"});
    ck_assert(!firmware.has_operating_system);
    ck_assert_int_eq(firmware.pointer_bytes, 4);
}

static const struct {
    struct machine_names names;
    const char *message;
} mistakes[] = {
    {{.triple = X86, .cpu = "haswel"}, "did you mean 'haswell'"},
    {{.triple = X86, .cpu = "cortex-m4"}, "leave out --target"},
    {{.triple = X86, .cpu = ""}, "unknown CPU ''"},
    {{.triple = X86, .cpu = "i486"}, "--target i686-linux-gnu"},
    {{.triple = RV64, .cpu = "sifive-s51"}, "have the ABI lp64d"},
    {{.triple = "arm-linux-gnueabihf", .cpu = "cortex-m3"}, "needs an FPU"},
    {{.triple = X86, .features = "+fma,+avx521f"}, "did you mean 'avx512f'"},
    {{.triple = "arch64-linux-gnu"}, "did you mean 'aarch64'"},
    {{.triple = "x86_64-linx-gnu"}, "did you mean 'linux'"},
    {{.triple = "x86_64-linux-xcoff"}, "no support for 'xcoff'"},
    {{.triple = "x86_64-linux-wasm"}, "no support for 'wasm'"},
    {{.triple = "wasm32-linux-elf"}, "no support for 'elf'"},
    {{.triple = "aarch64-linux-gnu_ilp32"}, "no support for 'gnu_ilp32'"},
    {{.triple = "armeb-linux-gnueabi"}, "no support for the architecture 'armeb'"},
    {{.cpu = "cortex-m0", .float_abi = "hard"}, "needs an FPU"},
    {{.cpu = "cortex-m4", .float_abi = "firm"}, "takes soft, softfp or hard"},
    {{.cpu = "cortex-m4", .fpu = "fpv4-sp-d61"}, "did you mean 'fpv4-sp-d16'"},
    {{.cpu = "cortex-m4", .fpu = "neon"}, "cannot have the FPU 'neon'"},
    {{.cpu = "rp2004"}, "did you mean 'rp2040'"},
    {{.cpu = "esp32-s3"}, "give --emit c"},
    {{.cpu = "esp32x9"}, "unknown CPU"},
    {{.cpu = "cortx-m4"}, "did you mean 'cortex-m4'"},
    {{.triple = "thumbv6m-none-eabi", .cpu = "cortex-m4"}, "leave out --target"},
    {{.triple = X86, .fpu = "neon"}, "--fpu is for 32-bit Arm"},
    {{.triple = "haswell"}, "not a target triple"},
    {{.triple = "wasm32-wasi", .cpu = "native"}, "--cpu native means this machine"},
};

static void resolve_mistake(void *context)
{
    resolve(*(struct machine_names *)context);
}

TEST_EACH(a_wrong_name_is_explained, COUNT_OF(mistakes))
{
    struct machine_names names = mistakes[_i].names;
    test_assert_contains(test_error_of(resolve_mistake, &names), mistakes[_i].message);
}
