/* Resolves a triple, a CPU and features with the help of LLVM, so that tfcc keeps no list of CPUs
 * that a newer LLVM would outgrow. */
#include "backend/llvm/machine.h"

#include "backend/llvm/cpu_advice.h"
#include "backend/llvm/feature_probe.h"
#include "backend/llvm/names.h"
#include "backend/llvm/target_machine.h"
#include "support/suggest.h"
#include "support/text.h"
#include "support/vec.h"
#include "target/cpu_check.h"

#include <llvm-c/Core.h>
#include <llvm/Config/llvm-config.h>
#include <string.h>

static void append_feature(struct text *features, char sign, const char *name)
{
    text_printf(features, "%s%c%s", features->length ? "," : "", sign, name);
}

/* A name with no sign is turned on. */
static void append_checked_features(struct text *features, const char *triple, const char *list)
{
    struct arena *arena = features->arena;
    char *rest = NULL;
    for (const char *word = strtok_r(arena_copy(arena, list, strlen(list)), ", ", &rest); word;
         word = strtok_r(NULL, ", ", &rest)) {
        const char *name = word + (*word == '+' || *word == '-');
        if (!llvm_knows_feature(arena, triple, name)) {
            string_list known = llvm_listed_features(arena, triple);
            diag_raise(arena->diag, "unknown feature '%s' for %s%s", name, triple,
                       suggest_names(arena, name, known.at, known.count));
        }
        append_feature(features, *word == '-' ? '-' : '+', name);
    }
}

/* Appends each feature of the family, with the sign that the target's CPU and features imply. */
static void append_implied_features(struct text *features, const struct target *target)
{
    cpu_feature_list rows = features_of_family(features->arena, target->family);
    const char **names = ARENA_ARRAY(features->arena, const char *, rows.count);
    for (int i = 0; i < rows.count; i++)
        names[i] = rows.at[i]->name;
    const bool *has = probe_features(features->arena, target, names, rows.count);
    for (int i = 0; i < rows.count; i++)
        append_feature(features, has[i] ? '+' : '-', names[i]);
}

static const char *normalize(struct arena *arena, const char *triple)
{
    if (!strchr(triple, '-'))
        diag_raise(arena->diag,
                   "'%s' is not a target triple; give one such as aarch64-linux-gnu, or name a "
                   "CPU with --cpu",
                   triple);
    triple = llvm_take_message(arena, LLVMNormalizeTargetTriple(triple));
    /* LLVM 18 takes "none" for the vendor, and later ones for the system. */
    const char *swapped = strstr(triple, "-none-unknown-");
    return swapped ? text_format(arena, "%.*s-unknown-none-%s", (int)(swapped - triple), triple,
                                 swapped + strlen("-none-unknown-"))
                   : triple;
}

/* `list` may have empty items. */
static void append_known_features(struct text *features, const char *list)
{
    char *rest = NULL;
    for (const char *word = strtok_r(arena_copy(features->arena, list, strlen(list)), ",", &rest);
         word; word = strtok_r(NULL, ",", &rest))
        append_feature(features, *word, word + 1);
}

static void apply_float_abi(struct arena *arena, struct target *target, const char *float_abi)
{
    if (!float_abi)
        return;
    if (strcmp(float_abi, "hard") != 0)
        target_use_soft_abi(target);
    else if (target->float_bytes == 0)
        diag_raise(arena->diag,
                   "the hard float ABI needs an FPU, and this %s has none; give --float-abi soft",
                   target->cpu);
}

/* A system's libraries pass doubles in registers that some RISC-V CPUs lack. */
static void check_system_abi(struct arena *arena, const struct target *target,
                             const struct architecture *architecture)
{
    struct target usual =
        target_describe(target->triple, target->cpu, architecture->baseline_features);
    if (target->has_operating_system && usual.float_bytes > target->float_bytes &&
        strcmp(target->family, "riscv") == 0)
        diag_raise(arena->diag,
                   "programs for %s have the ABI %s, and a %s lacks its FPU; give --float-abi soft "
                   "for a system that was built without one, or --target riscv%d-none-elf for "
                   "firmware",
                   target->triple, usual.abi, target->cpu, 8 * target->pointer_bytes);
}

static const char *triple_meant(struct arena *arena, struct machine_names names)
{
    const char *triple = names.triple ? names.triple : names_implied_triple(names.cpu);
    triple =
        normalize(arena, triple ? triple : llvm_take_message(arena, LLVMGetDefaultTargetTriple()));
    target_architecture(arena, triple);
    return triple;
}

static bool means_this_cpu(struct machine_names names)
{
    return names.cpu ? strcmp(names.cpu, "native") == 0 : !names.triple;
}

static struct target resolve(struct arena *arena, struct machine_names given)
{
    struct machine_names names = given;
    names.triple = triple_meant(arena, given);
    names = names_complete(arena, names);
    const char *triple = names.triple, *cpu = names.cpu;
    const struct architecture *architecture = target_architecture(arena, triple);

    struct text all = {.arena = arena};
    if (means_this_cpu(given)) {
        const char *host = llvm_take_message(arena, LLVMGetDefaultTargetTriple());
        if (strncmp(triple, host, strcspn(host, "-")) != 0)
            diag_raise(arena->diag,
                       "--cpu native means this machine, %s, which is not a %s; leave out --cpu "
                       "for that target's baseline",
                       host, triple);
        /* A virtual machine may lack features that its CPU's name implies; the list has both. */
        cpu = llvm_take_message(arena, LLVMGetHostCPUName());
        text_printf(&all, "%s", llvm_take_message(arena, LLVMGetHostCPUFeatures()));
    } else if (!cpu || target_cpu_takes_baseline(architecture, triple, cpu)) {
        cpu = cpu ? cpu : architecture->baseline_cpu;
        text_printf(&all, "%s", architecture->baseline_features);
    }
    append_known_features(&all, names.features);
    if (given.features)
        append_checked_features(&all, triple, given.features);

    const char *subject = arena->diag->subject;
    arena->diag->subject = text_format(arena, "the CPU '%s' for %s", cpu, triple);
    struct target stated =
        target_describe(triple, cpu, text_format(arena, "%s", text_string(&all)));
    append_implied_features(&all, &stated);
    arena->diag->subject = subject;

    /* Before LLVM 21, AVX-512 without this feature stops at 256 bits. */
    if (LLVM_VERSION_MAJOR < 21 && target_describe(triple, cpu, all.bytes).vector_bytes == 64)
        append_feature(&all, '+', "evex512");
    struct target target = target_describe(triple, cpu, all.bytes);
    apply_float_abi(arena, &target, names.float_abi);
    if (!given.float_abi && !(given.features && strchr(given.features, '-')))
        check_system_abi(arena, &target, architecture);
    return target;
}

struct trial {
    struct arena *arena;
    struct machine_names names;
    bool is_known;
};

static void try_names(void *context)
{
    struct trial *trial = context;
    struct machine_names names = names_with_core(trial->arena, trial->names);
    trial->is_known = llvm_knows_cpu(trial->arena, triple_meant(trial->arena, names), names.cpu);
    if (trial->is_known)
        resolve(trial->arena, names);
}

static bool names_resolve(struct machine_names names)
{
    struct diag diag = {0};
    struct arena arena = {.diag = &diag};
    struct trial trial = {&arena, names, false};
    bool resolves = diag_try(&diag, try_names, &trial) && trial.is_known;
    arena_free(&arena);
    diag_free(&diag);
    return resolves;
}

/* Whether the CPU is one of the triple's, whatever its FPU. LLVM knows the names of 32-bit and
 * 64-bit CPUs under either's triple, and stops only when it is to use one. */
static bool cpu_suits(struct arena *arena, const char *triple, const char *cpu)
{
    const char *family = target_architecture(arena, triple)->family;
    if (strcmp(family, "arm") == 0)
        return llvm_knows_cpu(arena, triple, cpu);
    const char *float_abi = strcmp(family, "riscv") == 0 ? "soft" : NULL;
    return names_resolve((struct machine_names){triple, cpu, .float_abi = float_abi});
}

static struct target machine_of_one_cpu(struct arena *arena, struct machine_names names)
{
    names = names_with_core(arena, names);
    const char *triple = triple_meant(arena, names);
    if (names.cpu && !means_this_cpu(names) && !cpu_suits(arena, triple, names.cpu))
        refuse_cpu(arena, names, triple, names_resolve);
    return resolve(arena, names);
}

/* A feature that is turned off is one that the user does not want, on any CPU. */
static bool removes_a_feature(const char *features)
{
    return features && (*features == '-' || strstr(features, ",-") || strstr(features, " -"));
}

static struct target machine_for_any_cpu(struct arena *arena, struct machine_names names)
{
    names.cpu = NULL;
    names.triple = triple_meant(arena, names);
    struct target baseline = resolve(arena, names);
    const char *others = automatic_cpus(&baseline);
    if (!others || removes_a_feature(names.features))
        return baseline;
    VEC(struct target) targets = {0};
    VEC_PUSH(arena, &targets, baseline);
    string_list cpus = text_items(arena, others);
    for (int i = 0; i < cpus.count; i++) {
        names.cpu = cpus.at[i];
        VEC_PUSH(arena, &targets, resolve(arena, names));
    }
    return automatic_list_of(arena, targets.at, targets.count);
}

struct target machine_named(struct arena *arena, struct machine_names names)
{
    if (names.cpu && strcmp(names.cpu, "auto") == 0)
        return machine_for_any_cpu(arena, names);
    if (!names.cpu || !strchr(names.cpu, ','))
        return machine_of_one_cpu(arena, names);
    VEC(struct target) targets = {0};
    string_list cpus = text_items(arena, names.cpu);
    const char *list = names.cpu;
    for (int i = 0; i < cpus.count; i++) {
        names.cpu = cpus.at[i];
        if (!*names.cpu)
            diag_raise(arena->diag, "--cpu takes names with a comma between them, but found '%s'",
                       list);
        VEC_PUSH(arena, &targets, machine_of_one_cpu(arena, names));
    }
    return cpu_list_of(arena, targets.at, targets.count);
}

const char *machine_llvm_version(struct arena *arena)
{
    unsigned major = 0, minor = 0, patch = 0;
    LLVMGetVersion(&major, &minor, &patch);
    return text_format(arena, "%u.%u.%u", major, minor, patch);
}
