/* The features that code may use, and the bits that stand for them. */
#include "backend/llvm/machine.h"
#include "harness/harness.h"
#include "target/cpu_check.h"

static struct cpu_variant variant_for(const char *triple, const char *cpu, const char *features)
{
    struct target target =
        machine_named(test_arena, (struct machine_names){triple, cpu, features, NULL, NULL});
    return cpu_plan_for(test_arena, &target, ALL_PRODUCTS).variants.at[0];
}

static const struct {
    const char *triple, *cpu;
} richest[] = {{"x86_64-linux-gnu", "sapphirerapids"}, {"aarch64-linux-gnu", "neoverse-v2"}};

TEST_EACH(every_feature_that_a_generator_looks_for_has_a_row, COUNT_OF(richest))
{
    struct target target = variant_for(richest[_i].triple, richest[_i].cpu, NULL).target;
    cpu_feature_list rows = features_of_family(test_arena, target.family);
    for (int i = 0; i < rows.count; i++)
        ck_assert_msg(target_has_feature(&target, rows.at[i]->name), "%s is lost",
                      rows.at[i]->name);
}

static const char *const families[] = {"x86-64", "x86", "aarch64", "arm", "riscv", "wasm"};

TEST_EACH(a_feature_with_a_check_has_a_rank_that_reaches_it, COUNT_OF(families))
{
    cpu_feature_list rows = features_of_family(test_arena, families[_i]);
    ck_assert_int_gt(rows.count, 0);
    int with_checks = 0;
    for (int i = 0; i < rows.count; i++)
        with_checks += rows.at[i]->bits || rows.at[i]->flags_lack_it;
    ck_assert_int_eq(checked_features(test_arena, families[_i]).count, with_checks);
}

TEST(switches_stay_and_unchecked_instructions_go)
{
    struct target target = variant_for("x86_64-linux-gnu", "haswell", "+gfni,+retpoline").target;
    ck_assert(target_has_feature(&target, "retpoline"));
    ck_assert(!target_has_feature(&target, "gfni"));
}

/* QEMU has no AVX-512, so this states the bits: AVX2, F, DQ, BW and VL; and five kinds of register.
 */
TEST(avx512_needs_its_bits_and_the_systems_consent)
{
    struct cpu_needs needs = variant_for("x86_64-linux-gnu", "x86-64-v4", NULL).needs;
    ck_assert_uint_eq(needs.bits[QUERY_CPUID_7][WORD_EBX], 0xc0030020);
    ck_assert_uint_eq(needs.bits[QUERY_XCR0][WORD_EAX], 0xe6);
    needs = variant_for("x86_64-apple-macos", "x86-64-v4", NULL).needs;
    ck_assert_uint_eq(needs.bits[QUERY_XCR0][WORD_EAX], 0x6);
}
