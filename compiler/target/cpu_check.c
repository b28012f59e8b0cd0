#include "target/cpu_check.h"

#include "support/text.h"

#include <fnmatch.h>
#include <string.h>

enum { WORD_HIGH = 1 };

#define BIT(number) (UINT32_C(1) << (number))

/* Each is among its family's deciding features. Those with registers of their own have a second
 * row, by which the operating system says that it saves them. */
static const struct feature {
    const char *name;
    enum cpu_query query;
    int word;
    uint32_t bits;
    bool is_for_integer_products;
} features[] = {
    {"sse3", QUERY_CPUID_1, WORD_ECX, BIT(0), false},
    {"ssse3", QUERY_CPUID_1, WORD_ECX, BIT(9), false},
    {"sse4.1", QUERY_CPUID_1, WORD_ECX, BIT(19), false},
    {"sse4.2", QUERY_CPUID_1, WORD_ECX, BIT(20), false},
    {"avx", QUERY_CPUID_1, WORD_ECX, BIT(28) | CPUID_1_OSXSAVE, false},
    {"avx", QUERY_XCR0, WORD_EAX, BIT(1) | BIT(2), false},
    {"fma", QUERY_CPUID_1, WORD_ECX, BIT(12), false},
    {"f16c", QUERY_CPUID_1, WORD_ECX, BIT(29), false},
    {"avx2", QUERY_CPUID_7, WORD_EBX, BIT(5), false},
    {"avx512f", QUERY_CPUID_7, WORD_EBX, BIT(16), false},
    {"avx512f", QUERY_XCR0, WORD_EAX, BIT(5) | BIT(6) | BIT(7), false},
    {"avx512dq", QUERY_CPUID_7, WORD_EBX, BIT(17), false},
    {"avx512bw", QUERY_CPUID_7, WORD_EBX, BIT(30), false},
    {"avx512vl", QUERY_CPUID_7, WORD_EBX, BIT(31), false},
    {"avx512vbmi", QUERY_CPUID_7, WORD_ECX, BIT(1), true},
    {"avx512vnni", QUERY_CPUID_7, WORD_ECX, BIT(11), true},
    {"avxvnni", QUERY_CPUID_7_1, WORD_EAX, BIT(4), true},
    {"dotprod", QUERY_ISAR0, WORD_HIGH, BIT(12), true},
};

/* These stay as they are given: the baseline's own, and LLVM's switches that add no instruction. */
static const char *const harmless[] = {
    "sse2",     "neon",      "fp-armv8",     "evex512",      "x87",          "soft-float",
    "prefer-*", "slow-*",    "fast-*",       "false-deps-*", "fuse-*",       "use-*",
    "no-*",     "fix-*",     "vzeroupper",   "retpoline*",   "lvi-*",        "seses",
    "harden-*", "reserve-*", "call-saved-*", "strict-align", "execute-only", "tagged-globals",
};

/* AArch64's registers are the kernel's to read. Linux answers in its place from version 4.11 on,
 * which Android's devices may lack. */
static bool can_check(const struct target *target)
{
    if (strcmp(target->family, "aarch64") == 0)
        return target_has_feature(target, "neon") && strstr(target->triple, "-linux") &&
               !strstr(target->triple, "-android");
    return target_has_feature(target, "sse2");
}

static struct text harmless_features(struct arena *arena, const char *list)
{
    struct text kept = {.arena = arena};
    char *rest = NULL;
    for (const char *word = strtok_r(arena_copy(arena, list, strlen(list)), ",", &rest); word;
         word = strtok_r(NULL, ",", &rest))
        for (size_t i = 0; i < COUNT_OF(harmless); i++)
            if (fnmatch(harmless[i], word + 1, 0) == 0)
                text_printf(&kept, "%s%s", kept.length ? "," : "", word);
    return kept;
}

static struct cpu_variant variant_of(struct arena *arena, const struct target *target,
                                     bool multiplies_integers)
{
    struct text list = harmless_features(arena, target->features);
    struct cpu_needs needs = {0};
    for (const struct feature *row = features; row < features + COUNT_OF(features); row++) {
        if (!target_has_feature(target, row->name) ||
            (row->is_for_integer_products && !multiplies_integers))
            continue;
        if (row->query != QUERY_XCR0)
            text_printf(&list, ",+%s", row->name);
        needs.bits[row->query][row->word] |= row->bits;
    }
    /* macOS turns AVX-512's registers on only at their first use. */
    if (target->format == FORMAT_MACH_O)
        needs.bits[QUERY_XCR0][WORD_EAX] &= BIT(1) | BIT(2);
    return (struct cpu_variant){target_describe(target->triple, target->cpu, list.bytes), needs};
}

static bool needs_the_same(struct cpu_needs a, struct cpu_needs b)
{
    return memcmp(&a, &b, sizeof a) == 0;
}

static int feature_count(const struct target *target)
{
    int count = 0;
    for (size_t i = 0; i < COUNT_OF(features); i++)
        count += target_has_feature(target, features[i].name);
    return count;
}

static void require_choice(struct arena *arena, const struct target *targets, int count)
{
    for (int i = 0; i < count; i++) {
        if (!can_check(&targets[i]))
            diag_raise(arena->diag,
                       "--cpu takes a list only for x86 with SSE2 and for AArch64 on Linux, where "
                       "a program can ask what its CPU has; for %s (%s), compile one object for "
                       "each CPU",
                       targets[i].triple, targets[i].cpu);
        for (int j = 0; j < i; j++)
            if (needs_the_same(variant_of(arena, &targets[i], true).needs,
                               variant_of(arena, &targets[j], true).needs))
                diag_raise(arena->diag,
                           "--cpu lists %s and %s, for which tfcc uses the same instructions, so "
                           "a program could not choose between them; leave one out",
                           targets[j].cpu, targets[i].cpu);
    }
}

struct target cpu_list_of(struct arena *arena, struct target *targets, int count)
{
    require_choice(arena, targets, count);
    for (int i = 1; i < count; i++)
        for (int j = i; j > 0 && feature_count(&targets[j]) < feature_count(&targets[j - 1]); j--) {
            struct target lesser = targets[j];
            targets[j] = targets[j - 1];
            targets[j - 1] = lesser;
        }
    for (int i = 1; i < count; i++)
        targets[i - 1].better = &targets[i];
    return targets[0];
}

const char *cpu_list_text(struct arena *arena, const struct target *target)
{
    struct text text = {.arena = arena};
    for (; target; target = target->better)
        text_printf(&text, "%s%s", target->cpu, target->better ? "," : "");
    return text_string(&text);
}

struct cpu_plan cpu_plan_for(struct arena *arena, const struct target *target,
                             bool multiplies_integers)
{
    struct cpu_plan plan = {.chooses = target->better != NULL};
    if (!can_check(target)) {
        VEC_PUSH(arena, &plan.variants, (struct cpu_variant){.target = *target});
        return plan;
    }
    struct target baseline = target_describe(target->triple, target->cpu,
                                             harmless_features(arena, target->features).bytes);
    plan.baseline = arena_copy(arena, &baseline, sizeof baseline);
    for (; target; target = target->better) {
        struct cpu_variant variant = variant_of(arena, target, multiplies_integers);
        bool is_new = true;
        for (int i = 0; i < plan.variants.count; i++)
            is_new = is_new && !needs_the_same(plan.variants.at[i].needs, variant.needs);
        if (is_new)
            VEC_PUSH(arena, &plan.variants, variant);
    }
    return plan;
}
