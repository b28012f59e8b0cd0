#include "target/cpu_check.h"

#include "support/text.h"

#include <fnmatch.h>
#include <string.h>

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
                                     unsigned products)
{
    struct text list = harmless_features(arena, target->features);
    struct cpu_needs needs = {0};
    cpu_feature_list features = checked_features(arena, target->family);
    for (int i = 0; i < features.count; i++) {
        const struct cpu_feature *row = features.at[i];
        if (!target_has_feature(target, row->name) ||
            (row->products && !(row->products & products)))
            continue;
        text_printf(&list, ",+%s", row->name);
        needs.bits[row->query][row->word] |= row->bits;
        needs.bits[QUERY_XCR0][WORD_EAX] |= row->saved_state;
    }
    /* macOS turns AVX-512's registers on only at their first use. */
    if (target->format == FORMAT_MACH_O)
        needs.bits[QUERY_XCR0][WORD_EAX] &= XCR0_AVX;
    return (struct cpu_variant){target_describe(target->triple, target->cpu, list.bytes), needs};
}

static bool needs_the_same(struct cpu_needs a, struct cpu_needs b)
{
    return memcmp(&a, &b, sizeof a) == 0;
}

/* A feature with registers of its own counts twice. */
static int feature_count(struct arena *arena, const struct target *target)
{
    int count = 0;
    cpu_feature_list features = checked_features(arena, target->family);
    for (int i = 0; i < features.count; i++)
        if (target_has_feature(target, features.at[i]->name))
            count += features.at[i]->saved_state ? 2 : 1;
    return count;
}

/* Among those targets, one for which tfcc uses the same instructions; or NULL. */
static const struct target *first_alike(struct arena *arena, const struct target *targets,
                                        int count, const struct target *target)
{
    for (int i = 0; i < count; i++)
        if (needs_the_same(variant_of(arena, &targets[i], ALL_PRODUCTS).needs,
                           variant_of(arena, target, ALL_PRODUCTS).needs))
            return &targets[i];
    return NULL;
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
        const struct target *alike = first_alike(arena, targets, i, &targets[i]);
        if (alike)
            diag_raise(arena->diag,
                       "--cpu lists %s and %s, for which tfcc uses the same instructions, so "
                       "a program could not choose between them; leave one out",
                       alike->cpu, targets[i].cpu);
    }
}

struct target cpu_list_of(struct arena *arena, struct target *targets, int count)
{
    require_choice(arena, targets, count);
    for (int i = 1; i < count; i++)
        for (int j = i;
             j > 0 && feature_count(arena, &targets[j]) < feature_count(arena, &targets[j - 1]);
             j--) {
            struct target lesser = targets[j];
            targets[j] = targets[j - 1];
            targets[j - 1] = lesser;
        }
    for (int i = 1; i < count; i++)
        targets[i - 1].better = &targets[i];
    return targets[0];
}

/* Only the first two of x86 differ for floats. The others add instructions for narrow products,
 * which is all that those of AArch64 do. */
const char *automatic_cpus(const struct target *baseline)
{
    if (!can_check(baseline) || !baseline->has_operating_system)
        return NULL;
    if (strcmp(baseline->family, "x86-64") == 0)
        return "x86-64-v3,x86-64-v4,alderlake,cascadelake,znver4";
    return strcmp(baseline->family, "aarch64") == 0 ? "neoverse-n1,neoverse-v2" : NULL;
}

struct target automatic_list_of(struct arena *arena, struct target *targets, int count)
{
    int kept = 0;
    for (int i = 0; i < count; i++)
        if (first_alike(arena, targets, kept, &targets[i]) == NULL)
            targets[kept++] = targets[i];
    struct target list = cpu_list_of(arena, targets, kept);
    list.is_automatic = true;
    return list;
}

const struct target *first_cpu_alone(struct arena *arena, const struct target *target)
{
    struct target *first = arena_copy(arena, target, sizeof *target);
    first->better = NULL;
    return first;
}

const char *cpu_list_text(struct arena *arena, const struct target *target)
{
    struct text text = {.arena = arena};
    for (; target; target = target->better)
        text_printf(&text, "%s%s", target->cpu, target->better ? "," : "");
    return text_string(&text);
}

struct cpu_plan cpu_plan_for(struct arena *arena, const struct target *target, unsigned products)
{
    struct cpu_plan plan = {.chooses = target->better != NULL};
    if (!can_check(target)) {
        VEC_PUSH(arena, &plan.variants, (struct cpu_variant){.target = *target});
        return plan;
    }
    struct target baseline = target_describe(target->triple, target->cpu,
                                             harmless_features(arena, target->features).bytes);
    plan.baseline = arena_copy(arena, &baseline, sizeof baseline);
    for (const struct target *cpu = target; cpu; cpu = cpu->better) {
        struct cpu_variant variant = variant_of(arena, cpu, products);
        variant.target.better = cpu->better;
        bool is_new = true;
        for (int i = 0; i < plan.variants.count; i++)
            is_new = is_new && !needs_the_same(plan.variants.at[i].needs, variant.needs);
        if (is_new)
            VEC_PUSH(arena, &plan.variants, variant);
    }
    plan.chooses &= !target->is_automatic || plan.variants.count > 1;
    return plan;
}
