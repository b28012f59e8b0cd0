/* The machines that tfcc knows, as rows of data. */
#include "target/target.h"

#include "target/features.h"

#include <assert.h>
#include <fnmatch.h>
#include <string.h>

#define KIB(count) (INT64_C(1024) * (count))

static const struct family {
    const char *name;
    int registers, integer_registers;
    const char *fma, *vector_rounding, *halves; /* the features that bring them, or NULL */
    const char *floats, *doubles;               /* likewise, but NULL where every CPU has them */
} families[] = {
    {"x86-64", 16, 15, "fma", "sse4.1", "f16c", NULL, NULL},
    {"x86", 8, 7, "fma", "sse4.1", "f16c", NULL, NULL},
    {"aarch64", 32, 29, "fp-armv8", "neon", "fp-armv8", NULL, NULL},
    {"arm", 32, 14, "vfp4d16sp", "fp-armv8d16sp", "vfp4d16sp", "vfp2sp", "fp64"},
    {"riscv", 32, 28, "f", NULL, NULL, "f", "d"},
    {"wasm", 16, 15, NULL, "simd128", NULL, NULL, NULL},
};

/* The first row whose feature is present stands. With none, the code is scalar. */
static const struct vector_unit {
    const char *family, *feature;
    int bytes, registers;
    bool has_masked_memory, has_broadcast_operand, has_scalar_operand, has_lane_operand;
} vector_units[] = {
    {"x86-64", "avx512f", 64, 32, true, true, false, false},
    {"x86-64", "avx", 32, 16, false, false, false, false},
    {"x86-64", "sse2", 16, 16, false, false, false, false},
    {"x86", "avx512f", 64, 8, true, true, false, false},
    {"x86", "avx", 32, 8, false, false, false, false},
    {"x86", "sse2", 16, 8, false, false, false, false},
    {"aarch64", "neon", 16, 32, false, false, false, true},
    {"arm", "neon", 16, 16, false, false, false, false},
    {"arm", "mve.fp", 16, 8, false, false, true, false},
    {"wasm", "simd128", 16, 16, false, false, false, false},
};

/* The first row that fits the CPU's name stands. Too small a size costs less than too large. */
static const struct caches {
    const char *pattern;
    int64_t l1_bytes, l2_bytes;
} caches[] = {
    {"znver[1-3]", KIB(32), KIB(512)},
    {"znver4", KIB(32), KIB(1024)},
    {"znver*", KIB(48), KIB(1024)},
    {"skylake-avx512", KIB(32), KIB(1024)},
    {"cascadelake", KIB(32), KIB(1024)},
    {"cooperlake", KIB(32), KIB(1024)},
    {"icelake-client", KIB(48), KIB(512)},
    {"rocketlake", KIB(48), KIB(512)},
    {"icelake-server", KIB(48), KIB(1280)},
    {"tigerlake", KIB(48), KIB(1280)},
    {"alderlake", KIB(32), KIB(1024)}, /* between its two kinds of core */
    {"raptorlake", KIB(32), KIB(1024)},
    {"meteorlake", KIB(32), KIB(1024)},
    {"*rapids*", KIB(48), KIB(2048)},
    {"x86-64-v4", KIB(32), KIB(512)},
    {"apple-m*", KIB(128), KIB(2048)},
    {"neoverse-[nv]*", KIB(64), KIB(1024)},
    {"*", KIB(32), KIB(256)},
};

static bool matches(const char *pattern, const char *text)
{
    return fnmatch(pattern, text, 0) == 0;
}

static const struct family *find_family(const struct architecture *architecture)
{
    size_t i = 0;
    while (strcmp(families[i].name, architecture->family) != 0)
        i++;
    return &families[i];
}

bool target_has_feature(const struct target *target, const char *name)
{
    return has_feature(target->features, name);
}

static int float_bytes(const struct family *family, const char *features)
{
    if (family->floats && !has_feature(features, family->floats))
        return 0;
    return family->doubles && !has_feature(features, family->doubles) ? 4 : 8;
}

static const char *riscv_abi(const struct target *target, int float_bytes)
{
    static const char *const names[2][3] = {{"ilp32", "ilp32f", "ilp32d"},
                                            {"lp64", "lp64f", "lp64d"}};
    if (target_has_feature(target, "e"))
        return target->pointer_bytes == 8 ? "lp64e" : "ilp32e";
    return names[target->pointer_bytes == 8][float_bytes / 4];
}

bool target_has_far_data(const struct target *target)
{
    return strcmp(target->family, "x86-64") == 0 && target->pointer_bytes == 8 &&
           target->format == FORMAT_ELF && target->has_operating_system;
}

/* The instructions are hints, which a CPU that lacks the protection skips. */
enum branch_protection target_branch_protection(const struct target *target)
{
    if (target->format != FORMAT_ELF)
        return BRANCHES_UNPROTECTED;
    if (strcmp(target->family, "aarch64") == 0 || matches("cortex-m85", target->cpu) ||
        matches("cortex-m52", target->cpu) || target_has_feature(target, "pacbti"))
        return BRANCHES_BTI_AND_PAC;
    /* Some 32-bit CPUs before SSE2 trap on them, and these defences change return addresses. */
    bool rewrites_returns = matches("*+retpoline*", target->features) ||
                            matches("*+lvi-*", target->features) ||
                            target_has_feature(target, "seses");
    return matches("x86*", target->family) && target_has_feature(target, "sse2") &&
                   !rewrites_returns
               ? BRANCHES_IBT_AND_SHADOW_STACK
               : BRANCHES_UNPROTECTED;
}

/* On Arm, the triple has settled it. */
void target_use_soft_abi(struct target *target)
{
    if (strcmp(target->family, "riscv") == 0)
        target->abi = riscv_abi(target, 0);
}

static void describe_abi(struct target *target)
{
    if (strcmp(target->family, "riscv") == 0)
        target->abi = riscv_abi(target, target->float_bytes);
    else if (strcmp(target->family, "arm") == 0 && target->format == FORMAT_ELF)
        target->abi = matches("*hf", target->triple) ? "hard" : "soft";
}

bool target_fuses_slowly(const struct target *target)
{
    return target->float_bytes > 0 &&
           (matches("cortex-m4", target->cpu) || matches("cortex-m3[35]*", target->cpu));
}

static int integer_registers(const struct target *target, const struct family *family)
{
    if (target_has_feature(target, "mclass") && !target_has_feature(target, "thumb2"))
        return 8;
    return target_has_feature(target, "e") ? 12 : family->integer_registers;
}

struct target target_describe(const char *triple, const char *cpu, const char *features)
{
    const struct architecture *architecture = find_architecture(triple);
    assert(architecture);
    const struct family *family = find_family(architecture);
    struct target target = {
        .triple = triple,
        .cpu = cpu,
        .features = features,
        .family = family->name,
        .format = triple_format(triple),
        .pointer_bytes = architecture->pointer_bytes,
        .has_operating_system = triple_has_operating_system(triple),
        .float_bytes = float_bytes(family, features),
        .vector_registers = family->registers,
        .has_fma = has_feature(features, family->fma),
        .widens_halves = has_feature(features, family->halves),
        .pairs_loads = strcmp(family->name, "aarch64") == 0,
        .is_in_order = matches("cortex-a[35][345]", cpu) || matches("cortex-a5[12]0*", cpu),
    };
    target.is_microcontroller = has_feature(features, "mclass") ||
                                (matches("riscv*", triple) && !target.has_operating_system);
    target.integer_registers = integer_registers(&target, family);
    target.has_fma &= !target_fuses_slowly(&target);
    describe_abi(&target);
    target.dot_units = find_dot_units(family->name, features, &target.dot_unit_count);
    target.bf16_units = find_bf16_units(family->name, cpu, features, &target.bf16_unit_count);

    for (size_t i = 0; i < COUNT_OF(vector_units) && !target.vector_bytes; i++) {
        const struct vector_unit *unit = &vector_units[i];
        if (strcmp(unit->family, family->name) != 0 || !has_feature(features, unit->feature))
            continue;
        target.vector_bytes = unit->bytes;
        target.vector_registers = unit->registers;
        target.has_masked_memory = unit->has_masked_memory;
        target.has_broadcast_operand = unit->has_broadcast_operand;
        target.has_scalar_operand = unit->has_scalar_operand;
        target.has_lane_operand = unit->has_lane_operand;
        target.has_vector_rounding = has_feature(features, family->vector_rounding);
    }

    const struct caches *sizes = caches;
    while (!matches(sizes->pattern, cpu))
        sizes++;
    target.l1_bytes = sizes->l1_bytes;
    target.l2_bytes = sizes->l2_bytes;
    return target;
}

struct target target_portable(const struct target *tuned_for)
{
    static const struct target small = {.cpu = "any",
                                        .vector_registers = 16,
                                        .integer_registers = 14,
                                        .l1_bytes = 16 << 10,
                                        .l2_bytes = 128 << 10};
    const struct target *like = tuned_for ? tuned_for : &small;
    return (struct target){
        .triple = "portable C",
        .cpu = small.cpu,
        .features = "",
        .family = "c",
        .float_bytes = 8,
        .pointer_bytes = 4,
        .vector_registers = like->vector_registers,
        .integer_registers = like->integer_registers,
        .l1_bytes = like->l1_bytes,
        .l2_bytes = like->l2_bytes,
    };
}
