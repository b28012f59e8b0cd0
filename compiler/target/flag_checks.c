#include "target/flag_checks.h"

#include "support/text.h"

#include <fnmatch.h>
#include <string.h>

/* The calling convention must be the same. */
static const struct {
    const char *family, *abi; /* the second is a pattern */
    const char *mismatch, *need;
} conventions[] = {
    {"arm", "hard", "!defined(__ARM_PCS_VFP)", "-mfloat-abi=hard"},
    {"arm", "soft", "defined(__ARM_PCS_VFP)", "-mfloat-abi=soft or softfp"},
    {"riscv", "*[24]", "!defined(__riscv_float_abi_soft)", "-mabi=ilp32 or lp64"},
    {"riscv", "*f", "!defined(__riscv_float_abi_single)", "-mabi=ilp32f or lp64f"},
    {"riscv", "*d", "!defined(__riscv_float_abi_double)", "-mabi=ilp32d or lp64d"},
};

/* Firmware is compiled for its one chip, so what its flags lack, the chip lacks or leaves off. */
static const struct {
    const char *family, *feature;
    const char *mismatch, *need;
} instructions[] = {
    {"arm", "thumb2", "__ARM_ARCH_ISA_THUMB < 2", "Thumb-2"},
    {"arm", "dsp", "!defined(__ARM_FEATURE_DSP)", "the DSP extension"},
    {"arm", "vfp2sp", "!defined(__ARM_FP)", "an FPU"},
    {"arm", "fp64", "!(__ARM_FP & 8)", "a double-precision FPU"},
    {"arm", "neon", "!defined(__ARM_NEON)", "NEON"},
    {"arm", "mve", "!defined(__ARM_FEATURE_MVE)", "Helium"},
    {"arm", "mve.fp", "!(__ARM_FEATURE_MVE & 2)", "Helium with floats"},
    {"riscv", "m", "!defined(__riscv_div)", "the M extension"},
    {"riscv", "c", "!defined(__riscv_compressed)", "the C extension"},
    {"riscv", "f", "!defined(__riscv_flen)", "the F extension"},
    {"riscv", "d", "__riscv_flen < 64", "the D extension"},
};

static void add_check(struct text *out, const char *name, const char *mismatch, const char *need)
{
    text_printf(out,
                "#elif %s\n#error \"%s needs %s. Change the C flags or the options of tfcc: see "
                "tfcc targets.\"\n",
                mismatch, name, need);
}

const char *flag_checks_text(struct arena *arena, const struct target *target, const char *name)
{
    struct text checks = {.arena = arena};
    for (size_t i = 0; i < COUNT_OF(conventions) && target->abi; i++)
        if (strcmp(conventions[i].family, target->family) == 0 &&
            fnmatch(conventions[i].abi, target->abi, 0) == 0)
            add_check(&checks, name, conventions[i].mismatch, conventions[i].need);
    if (!checks.length)
        return "";
    for (size_t i = 0; i < COUNT_OF(instructions) && !target->has_operating_system; i++)
        if (strcmp(instructions[i].family, target->family) == 0 &&
            target_has_feature(target, instructions[i].feature))
            add_check(&checks, name, instructions[i].mismatch, instructions[i].need);
    return text_format(arena, "\n#if !defined(%s)\n%s#endif\n",
                       strcmp(target->family, "arm") == 0 ? "__arm__" : "__riscv",
                       text_string(&checks));
}
