/* Names of machines, and the descriptions that they resolve to. */
#include "backend/machine.h"
#include "harness/harness.h"

#include <string.h>

#define X86 "x86_64-linux-gnu"

struct names {
    const char *triple, *cpu, *features;
};

static const struct {
    struct names names;
    int vector_bytes, registers;
    bool has_fma, has_rounding;
} machines[] = {
    {{X86, NULL, NULL}, 16, 16, false, false},
    {{X86, "x86-64-v2", NULL}, 16, 16, false, true},
    {{X86, "sandybridge", NULL}, 32, 16, false, true},
    {{X86, "x86-64-v3", NULL}, 32, 16, true, true},
    {{X86, "haswell", NULL}, 32, 16, true, true},
    {{X86, "znver4", NULL}, 64, 32, true, true},
    {{X86, "skylake-avx512", NULL}, 64, 32, true, true},
    {{X86, "skylake-avx512", "-avx512f"}, 32, 16, true, true},
    {{X86, "haswell", "-avx"}, 16, 16, false, true},
    {{X86, NULL, "+avx512vl"}, 64, 32, true, true},
    {{X86, NULL, "avx2, fma"}, 32, 16, true, true},
    {{X86, NULL, "+fma,-sse4.1"}, 16, 16, false, false},
    {{"i686-linux-gnu", NULL, NULL}, 16, 8, false, false},
    {{"aarch64-linux-gnu", NULL, NULL}, 16, 32, true, true},
    {{"arm64-apple-macos", "apple-m1", NULL}, 16, 32, true, true},
    {{"armv7-linux-gnueabihf", NULL, NULL}, 0, 32, false, false},
    {{"armv7-linux-gnueabihf", "cortex-a7", "+neon"}, 16, 16, true, false},
    {{"thumbv7em-none-eabihf", "cortex-m4", NULL}, 0, 32, true, false},
    {{"thumbv6m-none-eabi", "cortex-m0", NULL}, 0, 32, false, false},
    {{NULL, "cortex-m55", NULL}, 16, 8, true, true},
    {{NULL, "cortex-m55", "-mve.fp"}, 0, 32, true, false},
    {{"riscv64-linux-gnu", NULL, NULL}, 0, 32, true, false},
    {{"riscv32-unknown-elf", NULL, NULL}, 0, 32, false, false},
    {{"wasm32-wasi", NULL, "+simd128"}, 16, 16, false, true},
};

static struct target resolve(struct names names)
{
    return machine_resolve(test_arena, names.triple, names.cpu, names.features);
}

TEST_EACH(a_cpu_implies_its_vector_unit, COUNT_OF(machines))
{
    struct target target = resolve(machines[_i].names);
    ck_assert_int_eq(target.vector_bytes, machines[_i].vector_bytes);
    ck_assert_int_eq(target.vector_registers, machines[_i].registers);
    ck_assert_int_eq(target.has_fma, machines[_i].has_fma);
    ck_assert_int_eq(target.has_vector_rounding, machines[_i].has_rounding);
}

TEST(the_default_is_the_host)
{
    struct target host = resolve((struct names){0});
    ck_assert_str_eq(host.features, resolve((struct names){.cpu = "native"}).features);
    ck_assert_int_eq(host.pointer_bytes, sizeof(void *));
    ck_assert(host.has_operating_system);
#ifdef __x86_64__
    ck_assert_int_eq(host.vector_bytes >= 32, __builtin_cpu_supports("avx") != 0);
    ck_assert_int_eq(host.vector_bytes == 64, __builtin_cpu_supports("avx512f") != 0);
#endif
}

TEST(a_triple_is_normalized)
{
    ck_assert_str_eq(resolve((struct names){.triple = X86}).triple, "x86_64-unknown-linux-gnu");
    struct target firmware = resolve((struct names){.triple = "thumbv7em-none-eabihf"});
    ck_assert(!firmware.has_operating_system);
    ck_assert_int_eq(firmware.pointer_bytes, 4);
}

static const struct {
    struct names names;
    const char *message;
} mistakes[] = {
    {{X86, "haswel", NULL}, "did you mean 'haswell'"},
    {{X86, "cortex-m4", NULL}, "unknown CPU 'cortex-m4'"},
    {{X86, "", NULL}, "unknown CPU ''"},
    {{X86, "i486", NULL}, "the CPU 'i486' for x86_64-unknown-linux-gnu: LLVM stopped"},
    {{X86, NULL, "+fma,+avx521f"}, "did you mean 'avx512f'"},
    {{"arch64-linux-gnu", NULL, NULL}, "did you mean 'aarch64'"},
    {{"x86_64-linx-gnu", NULL, NULL}, "did you mean 'linux'"},
    {{"armeb-linux-gnueabi", NULL, NULL}, "no support for the architecture 'armeb'"},
    {{"haswell", NULL, NULL}, "not a target triple"},
    {{"wasm32-wasi", "native", NULL}, "--cpu native means this machine"},
};

static void resolve_mistake(void *context)
{
    resolve(*(struct names *)context);
}

TEST_EACH(a_wrong_name_is_explained, COUNT_OF(mistakes))
{
    struct names names = mistakes[_i].names;
    test_assert_contains(test_error_of(resolve_mistake, &names), mistakes[_i].message);
}
