/* Microcontroller cores and FPUs, as rows of data.
 *
 * LLVM gives a CPU every option that its maker offers, and uses its FPU under any ABI. Real parts
 * lack some, so a core here has only what nearly all of them have, and each feature is stated. */
#include "target/names.h"

#include "support/suggest.h"
#include "support/text.h"
#include "target/chips.h"

#include <fnmatch.h>
#include <string.h>

/* Turning a feature off turns off all that build on it. */
#define NO_FPU "-fpregs,-fp16,-fp64,-d32"

/* An Arm triple alone means the first row that has it. */
static const struct core {
    const char *cpu, *triple;
    const char *features;
    const char *fpu, *with_fpu; /* the second is features that need the first */
    const char *c_flags;
} cores[] = {
    {"cortex-m0", "thumbv6m-none-eabi", "+strict-align", NULL, NULL, "-mcpu=cortex-m0"},
    {"cortex-m0plus", "thumbv6m-none-eabi", "+strict-align", NULL, NULL, "-mcpu=cortex-m0plus"},
    {"cortex-m1", "thumbv6m-none-eabi", "+strict-align", NULL, NULL, "-mcpu=cortex-m1"},
    {"cortex-m3", "thumbv7m-none-eabi", "", NULL, NULL, "-mcpu=cortex-m3"},
    {"cortex-m4", "thumbv7em-none-eabihf", "", "fpv4-sp-d16", NULL, "-mcpu=cortex-m4"},
    {"cortex-m7", "thumbv7em-none-eabihf", "", "fpv5-sp-d16", NULL, "-mcpu=cortex-m7"},
    {"cortex-m23", "thumbv8m.base-none-eabi", "+strict-align", NULL, NULL, "-mcpu=cortex-m23"},
    {"cortex-m33", "thumbv8m.main-none-eabihf", "+dsp", "fpv5-sp-d16", NULL, "-mcpu=cortex-m33"},
    {"cortex-m35p", "thumbv8m.main-none-eabihf", "+dsp", "fpv5-sp-d16", NULL, "-mcpu=cortex-m35p"},
    {"cortex-m55", "thumbv8.1m.main-none-eabihf", "", "fpv5-d16", "+mve.fp", "-mcpu=cortex-m55"},
    {"cortex-m52", "thumbv8.1m.main-none-eabihf", "-pacbti", "fpv5-d16", "+mve.fp",
     "-mcpu=cortex-m52"},
    {"cortex-m85", "thumbv8.1m.main-none-eabihf", "-pacbti", "fpv5-d16", "+mve.fp",
     "-mcpu=cortex-m85"},
    {"generic-rv32", "riscv32-none-elf", "", NULL, NULL, "-march=rv32i -mabi=ilp32"},
    {"sifive-e21", "riscv32-none-elf", "", NULL, NULL, "-march=rv32imac -mabi=ilp32"},
    {"sifive-e31", "riscv32-none-elf", "", NULL, NULL, "-march=rv32imac -mabi=ilp32"},
    {"sifive-e34", "riscv32-none-elf", "", NULL, NULL, "-march=rv32imafc -mabi=ilp32f"},
    {"sifive-e76", "riscv32-none-elf", "", NULL, NULL, "-march=rv32imafc -mabi=ilp32f"},
};

static const struct fpu {
    const char *name, *features;
} fpus[] = {
    {"none", NULL},
    {"fpv4-sp-d16", "+vfp4d16sp"},
    {"fpv5-sp-d16", "+fp-armv8d16sp"},
    {"fpv5-d16", "+fp-armv8d16"},
    {"vfp", "+vfp2"},
    {"vfpv2", "+vfp2"},
    {"vfpv3xd", "+vfp3d16sp"},
    {"vfpv3-d16", "+vfp3d16"},
    {"vfpv3", "+vfp3"},
    {"vfpv4-d16", "+vfp4d16"},
    {"vfpv4", "+vfp4"},
    {"fp-armv8", "+fp-armv8"},
    {"neon", "+neon"},
    {"neon-vfpv3", "+neon"},
    {"neon-fp16", "+neon,+fp16"},
    {"neon-vfpv4", "+neon,+vfp4"},
    {"neon-fp-armv8", "+neon,+fp-armv8"},
    {"crypto-neon-fp-armv8", "+neon,+fp-armv8"},
};

/* The rest of what is listed. Any other triple of these architectures works too. */
static const struct example {
    const char *options, *c_flags;
} examples[] = {
    {"--target riscv32-none-elf", "-march=rv32imac -mabi=ilp32"},
    {"--target riscv64-none-elf", "-march=rv64gc -mabi=lp64d -mcmodel=medany"},
    {"--target riscv64-linux-gnu", "-march=rv64gc -mabi=lp64d"},
    {"--target armv7-linux-gnueabihf", "-march=armv7-a -mfpu=vfpv3-d16 -mfloat-abi=hard"},
    {"--target armv7-linux-gnueabihf --fpu neon", "-march=armv7-a -mfpu=neon -mfloat-abi=hard"},
    {"--target aarch64-linux-gnu", "-march=armv8-a"},
    {"--target x86_64-linux-gnu", "-march=x86-64"},
    {"--target i686-linux-gnu", "-m32 -march=pentium4"},
    {"--target arm64-apple-macos", "-arch arm64"},
    {"--target x86_64-apple-macos", "-arch x86_64"},
    {"--target x86_64-windows-msvc", "--target=x86_64-windows-msvc"},
    {"--target x86_64-windows-gnu", "--target=x86_64-windows-gnu"},
    {"--target aarch64-windows-msvc", "--target=aarch64-windows-msvc"},
    {"--target wasm32-unknown-unknown", "--target=wasm32 -msimd128"},
};

/* These have NEON, as GCC and Clang take it, but LLVM 19's back end leaves it out. */
static const char neon_cpus[] =
    "cortex-a5 cortex-a7 cortex-a8 cortex-a9 cortex-a12 cortex-a15 cortex-a17 krait swift";

/* An object names its Apple platform only if its triple has a version. These are the first that
 * run on both x86-64 and arm64, counting their simulators. */
static const struct {
    const char *system, *version;
} oldest_versions[] = {
    {"macos", "11"},  {"macosx", "11"}, {"darwin", "20"},  {"ios", "14"},       {"tvos", "14"},
    {"watchos", "7"}, {"xros", "1"},    {"visionos", "1"}, {"driverkit", "20"},
};

static bool matches(const char *pattern, const char *text)
{
    return fnmatch(pattern, text, 0) == 0;
}

static bool is(const char *name, const char *word)
{
    return name && strcmp(name, word) == 0;
}

static const struct core *core_named(const char *cpu)
{
    for (size_t i = 0; i < COUNT_OF(cores); i++)
        if (is(cpu, cores[i].cpu))
            return &cores[i];
    return NULL;
}

/* "armv7em" and "thumbv7em" both give "v7em-...". */
static const char *arm_version(const char *triple)
{
    return triple + strcspn(triple, "v-");
}

static const struct core *first_core_of(const char *triple)
{
    const char *version = arm_version(triple);
    for (size_t i = 0; i < COUNT_OF(cores); i++)
        if (strncmp(arm_version(cores[i].triple), version, strcspn(version, "-") + 1) == 0)
            return &cores[i];
    return NULL;
}

const char *names_implied_triple(const char *cpu)
{
    const struct chip *chip = find_chip(cpu);
    const struct core *core = core_named(chip ? chip->cpu : cpu);
    return core ? core->triple : NULL;
}

struct machine_names names_with_core(struct arena *arena, struct machine_names names)
{
    const struct chip *chip = find_chip(names.cpu);
    if (!chip)
        return names;
    if (!chip->cpu)
        diag_raise(arena->diag,
                   "the %s has an Xtensa core, for which tfcc makes no objects; leave out --cpu, "
                   "and give --emit c",
                   names.cpu);
    names.cpu = chip->cpu;
    if (!names.fpu || is(names.fpu, "auto"))
        names.fpu = chip->fpu;
    if (!names.float_abi && !names.triple && !is(names.fpu, "none"))
        names.float_abi = chip->float_abi;
    if (chip->features)
        names.features =
            text_format(arena, "%s,%s", chip->features, names.features ? names.features : "");
    return names;
}

string_list names_cores(struct arena *arena)
{
    string_list names = chip_names(arena);
    for (size_t i = 0; i < COUNT_OF(cores); i++)
        VEC_PUSH(arena, &names, cores[i].cpu);
    return names;
}

/* NULL for "none". */
static const char *fpu_features(struct arena *arena, const char *name)
{
    const char *known[COUNT_OF(fpus)];
    for (size_t i = 0; i < COUNT_OF(fpus); i++) {
        if (is(name, fpus[i].name))
            return fpus[i].features;
        known[i] = fpus[i].name;
    }
    const char *near = suggest_names(arena, name, known, (int)COUNT_OF(fpus));
    diag_raise(arena->diag, "unknown FPU '%s'%s", name,
               *near ? near : "; 'tfcc targets' lists them");
}

/* On Arm the end of the triple tells LLVM the calling convention. */
static const char *with_arm_abi(struct arena *arena, const char *triple, const char *float_abi)
{
    bool was_hard = matches("*hf", triple), is_hard = is(float_abi, "hard");
    if (was_hard == is_hard)
        return triple;
    if (was_hard)
        return arena_copy(arena, triple, strlen(triple) - strlen("hf"));
    if (!matches("*eabi", triple) || matches("*android*", triple))
        diag_raise(arena->diag, "%s has no hard float ABI; give a triple that ends in eabihf",
                   triple);
    return text_format(arena, "%shf", triple);
}

/* A triple that ends in plain "eabi" means what GCC's default does: no FPU unless one is named. */
static const char *default_arm_abi(struct machine_names names, const struct core *core)
{
    /* Linux's libraries would not link with soft floats, so there a lack of an FPU is an error. */
    bool lacks_fpu = core && !core->fpu && !names.fpu && !matches("*-linux-*", names.triple);
    if (is(names.fpu, "none") || lacks_fpu)
        return "soft";
    if (matches("*hf", names.triple))
        return "hard";
    return names.fpu || !matches("*eabi", names.triple) || matches("*android*", names.triple)
               ? "softfp"
               : "soft";
}

static struct machine_names complete_arm(struct arena *arena, struct machine_names names)
{
    const struct core *usual = first_core_of(names.triple);
    const struct core *core = names.cpu ? core_named(names.cpu) : usual;
    if (core && names.cpu && *arm_version(names.triple) == 'v' &&
        (!usual || strcmp(usual->triple, core->triple) != 0))
        diag_raise(arena->diag, "a %s is not a %s; leave out --target, or give %s", core->cpu,
                   names.triple, core->triple);
    /* As in GCC, the core has the DSP extension, and its architecture alone does not. */
    bool is_architecture = !names.cpu && matches("*v8m.main*", names.triple);
    if (core) {
        names.cpu = core->cpu;
        names.triple = text_format(arena, "%.*s%s", (int)strcspn(core->triple, "-"), core->triple,
                                   strchr(names.triple, '-'));
    }
    if (is(names.fpu, "auto"))
        names.fpu = NULL;
    if (!names.float_abi)
        names.float_abi = default_arm_abi(names, core);
    if (!names.fpu && core)
        names.fpu = core->fpu ? core->fpu : "none";

    const char *unit = names.fpu ? fpu_features(arena, names.fpu) : NULL;
    if (core && unit && (!core->fpu || !matches("fpv*", names.fpu)))
        diag_raise(arena->diag, "a %s cannot have the FPU '%s'; it %s %s", core->cpu, names.fpu,
                   core->fpu ? "usually has" : "has", core->fpu ? core->fpu : "none");
    struct text features = {.arena = arena};
    if (core)
        text_printf(&features, "%s", is_architecture ? "-dsp" : core->features);
    if (names.fpu || is(names.float_abi, "soft"))
        text_printf(&features, "," NO_FPU);
    else if (names.cpu && word_position(neon_cpus, names.cpu) >= 0)
        text_printf(&features, ",+neon");
    if (unit && !is(names.float_abi, "soft"))
        text_printf(&features, ",%s,%s", unit, core && core->with_fpu ? core->with_fpu : "");
    names.features = text_string(&features);
    names.triple = with_arm_abi(arena, names.triple, names.float_abi);
    return names;
}

/* Rust ends a simulator's triple in "sim", and on x86 every Apple device is a simulated one. */
static const char *with_simulator(struct arena *arena, const char *triple)
{
    if (matches("*-apple-*-sim", triple))
        return text_format(arena, "%sulator", triple);
    bool is_x86 = matches("x86_64-*", triple) || matches("i?86-*", triple);
    bool is_device =
        matches("*-ios*", triple) || matches("*-tvos*", triple) || matches("*-watchos*", triple);
    return is_x86 && is_device && !matches("*-*-*-*", triple)
               ? text_format(arena, "%s-simulator", triple)
               : triple;
}

static const char *with_apple_version(struct arena *arena, const char *triple)
{
    for (size_t i = 0; i < COUNT_OF(oldest_versions); i++) {
        const char *word = text_format(arena, "-%s", oldest_versions[i].system);
        const char *start = strstr(triple, word), *end = start ? start + strlen(word) : NULL;
        if (end && (*end == '\0' || *end == '-'))
            return text_format(arena, "%.*s%s%s", (int)(end - triple), triple,
                               oldest_versions[i].version, end);
    }
    return triple;
}

struct machine_names names_complete(struct arena *arena, struct machine_names names)
{
    const char *abi = names.float_abi;
    if (abi && !is(abi, "soft") && !is(abi, "softfp") && !is(abi, "hard"))
        diag_raise(arena->diag, "--float-abi takes soft, softfp or hard, but found '%s'", abi);
    names.triple = with_apple_version(arena, with_simulator(arena, names.triple));

    if (matches("arm[v-]*", names.triple) || matches("thumb*", names.triple))
        return complete_arm(arena, names);
    bool is_riscv = matches("riscv*", names.triple);
    if (names.fpu)
        diag_raise(arena->diag, "--fpu is for 32-bit Arm, not %s; use --features%s", names.triple,
                   is_riscv ? ", as in +f,+d" : "");
    if (abi && !is_riscv && !is(abi, "hard"))
        diag_raise(arena->diag, "--float-abi %s is for 32-bit Arm and RISC-V, not %s", abi,
                   names.triple);
    names.features = is(abi, "soft") ? "-f,-d" : "";
    return names;
}

static void list_row(struct text *out, const char *options, const char *c_flags)
{
    text_printf(out, "%-43s%s\n", options, c_flags);
}

static const char *core_c_flags(struct arena *arena, const struct core *core)
{
    if (!matches("thumb*", core->triple))
        return core->c_flags;
    /* With Helium, GCC takes the FPU from the CPU. */
    bool names_fpu = core->fpu && !core->with_fpu;
    return text_format(arena, "%s -mthumb -mfloat-abi=%s%s%s", core->c_flags,
                       core->fpu ? "hard" : "soft", names_fpu ? " -mfpu=" : "",
                       names_fpu ? core->fpu : "");
}

const char *names_listing(struct arena *arena)
{
    enum { FPUS_IN_A_LINE = 9 };
    struct text out = {.arena = arena};
    list_row(&out, "Options of tfcc", "Flags of the C compiler");
    for (size_t i = 0; i < COUNT_OF(cores); i++)
        list_row(&out, text_format(arena, "--cpu %s", cores[i].cpu),
                 core_c_flags(arena, &cores[i]));
    for (size_t i = 0; i < COUNT_OF(examples); i++)
        list_row(&out, examples[i].options, examples[i].c_flags);

    text_printf(&out, "\n--cpu also takes a chip, or a part number that starts with its name:\n");
    list_chips(&out);
    text_printf(&out, "\nWith --target, --cpu and --features take any of LLVM's names.\n"
                      "For a part or an SDK that differs, give --float-abi (soft, softfp or hard) "
                      "and --fpu:");
    for (size_t i = 0; i < COUNT_OF(fpus); i++)
        text_printf(&out, "%s %s", i % FPUS_IN_A_LINE ? "" : "\n ", fpus[i].name);
    text_printf(&out, "\n");
    return text_string(&out);
}
