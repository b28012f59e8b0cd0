#include "target/features.h"

#include <fnmatch.h>
#include <string.h>

enum { WORD_HIGH = 1 };

#define BIT(number) (UINT32_C(1) << (number))
#define UNCHECKED .rank = 0
#define FOR_INTEGERS .products = INTEGER_PRODUCTS
#define FOR_BF16 .products = BF16_PRODUCTS
#define IN_HEADER(condition, name) .flags_lack_it = (condition), .title = (name)

/* The rows' order and their ranks both reach an object's fingerprint, so add to a family's end. */
static const struct cpu_feature features[] = {
    {"x86*", "sse2", UNCHECKED},
    {"x86*", "sse4.1", 3, QUERY_CPUID_1, WORD_ECX, .bits = BIT(19)},
    {"x86*", "avx", 5, QUERY_CPUID_1, WORD_ECX, .bits = BIT(28) | CPUID_1_OSXSAVE,
     .saved_state = XCR0_AVX},
    {"x86*", "fma", 6, QUERY_CPUID_1, WORD_ECX, .bits = BIT(12)},
    {"x86*", "f16c", 7, QUERY_CPUID_1, WORD_ECX, .bits = BIT(29)},
    {"x86*", "avx2", 8, QUERY_CPUID_7, WORD_EBX, .bits = BIT(5)},
    {"x86*", "avxvnni", 15, QUERY_CPUID_7_1, WORD_EAX, .bits = BIT(4), FOR_INTEGERS},
    {"x86*", "avx512f", 9, QUERY_CPUID_7, WORD_EBX, .bits = BIT(16), .saved_state = XCR0_AVX512},
    {"x86*", "avx512bw", 11, QUERY_CPUID_7, WORD_EBX, .bits = BIT(30)},
    {"x86*", "avx512vl", 12, QUERY_CPUID_7, WORD_EBX, .bits = BIT(31)},
    {"x86*", "avx512vnni", 14, QUERY_CPUID_7, WORD_ECX, .bits = BIT(11), FOR_INTEGERS},
    {"x86*", "sse3", 1, QUERY_CPUID_1, WORD_ECX, .bits = BIT(0)},
    {"x86*", "ssse3", 2, QUERY_CPUID_1, WORD_ECX, .bits = BIT(9)},
    {"x86*", "sse4.2", 4, QUERY_CPUID_1, WORD_ECX, .bits = BIT(20)},
    {"x86*", "avx512dq", 10, QUERY_CPUID_7, WORD_EBX, .bits = BIT(17)},
    {"x86*", "avx512vbmi", 13, QUERY_CPUID_7, WORD_ECX, .bits = BIT(1), FOR_INTEGERS},
    {"x86*", "avx512bf16", 16, QUERY_CPUID_7_1, WORD_EAX, .bits = BIT(5), FOR_BF16},

    {"aarch64", "neon", UNCHECKED},
    {"aarch64", "fp-armv8", UNCHECKED},
    {"aarch64", "dotprod", 1, QUERY_ISAR0, WORD_HIGH, .bits = BIT(12), FOR_INTEGERS},
    {"aarch64", "i8mm", 2, QUERY_ISAR1, WORD_HIGH, .bits = BIT(20), FOR_INTEGERS},
    {"aarch64", "bf16", 3, QUERY_ISAR1, WORD_HIGH, .bits = BIT(12), FOR_BF16},

    {"arm", "neon", 5, IN_HEADER("!defined(__ARM_NEON)", "NEON")},
    {"arm", "vfp2sp", 3, IN_HEADER("!defined(__ARM_FP)", "an FPU")},
    {"arm", "fp64", 4, IN_HEADER("!(__ARM_FP & 8)", "a double-precision FPU")},
    {"arm", "vfp4d16sp", UNCHECKED},
    {"arm", "fp-armv8d16sp", UNCHECKED},
    {"arm", "mve", 6, IN_HEADER("!defined(__ARM_FEATURE_MVE)", "Helium")},
    {"arm", "mve.fp", 7, IN_HEADER("!(__ARM_FEATURE_MVE & 2)", "Helium with floats")},
    {"arm", "dsp", 2, IN_HEADER("!defined(__ARM_FEATURE_DSP)", "the DSP extension")},
    {"arm", "thumb2", 1, IN_HEADER("__ARM_ARCH_ISA_THUMB < 2", "Thumb-2")},
    {"arm", "mclass", UNCHECKED},

    {"riscv", "m", 1, IN_HEADER("!defined(__riscv_div)", "the M extension")},
    {"riscv", "c", 2, IN_HEADER("!defined(__riscv_compressed)", "the C extension")},
    {"riscv", "f", 3, IN_HEADER("!defined(__riscv_flen)", "the F extension")},
    {"riscv", "d", 4, IN_HEADER("__riscv_flen < 64", "the D extension")},

    {"wasm", "simd128", UNCHECKED},
};

cpu_feature_list features_of_family(struct arena *arena, const char *family)
{
    cpu_feature_list found = {0};
    for (size_t i = 0; i < COUNT_OF(features); i++)
        if (fnmatch(features[i].family, family, 0) == 0)
            VEC_PUSH(arena, &found, &features[i]);
    return found;
}

cpu_feature_list checked_features(struct arena *arena, const char *family)
{
    cpu_feature_list all = features_of_family(arena, family), checked = {0};
    for (int rank = 1; rank <= all.count; rank++)
        for (int i = 0; i < all.count; i++)
            if (all.at[i]->rank == rank)
                VEC_PUSH(arena, &checked, all.at[i]);
    return checked;
}

bool has_feature(const char *list, const char *name)
{
    bool present = false;
    while (name && *list) {
        size_t length = strcspn(list, ",");
        if (length == strlen(name) + 1 && strncmp(list + 1, name, length - 1) == 0)
            present = *list == '+';
        list += length + (list[length] == ',');
    }
    return present;
}
