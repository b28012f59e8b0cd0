/* Resolves a triple, a CPU and features with the help of LLVM, so that tfcc keeps no list of CPUs
 * that a newer LLVM would outgrow. The C API has no call for either question that matters:
 *
 * - Is a name known? LLVM answers only by writing to standard error, so that is captured.
 * - Does a CPU have a feature? The inliner knows: it inlines only where the caller has every
 *   feature of the callee. */
#include "backend/machine.h"

#include "backend/llvm_machine.h"
#include "support/suggest.h"
#include "support/text.h"
#include "support/vec.h"
#include "target/cpu_check.h"

#include <errno.h>
#include <llvm-c/Core.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/Config/llvm-config.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

struct trial {
    struct arena *arena;
    struct target target;
};

static void create_and_dispose(void *context)
{
    struct trial *trial = context;
    LLVMDisposeTargetMachine(
        llvm_machine_create(trial->arena, &trial->target, LLVMCodeGenLevelNone));
}

/* What LLVM writes to standard error when it is given these names. */
static char *llvm_remarks(struct arena *arena, const char *triple, const char *cpu,
                          const char *features)
{
    int saved = dup(STDERR_FILENO);
    FILE *capture = saved < 0 ? NULL : tmpfile();
    if (!capture)
        diag_raise(arena->diag, "cannot capture LLVM's messages: %s", strerror(errno));
    struct trial trial = {arena, {.triple = triple, .cpu = cpu, .features = features}};
    (void)dup2(fileno(capture), STDERR_FILENO);
    bool created = diag_try(arena->diag, create_and_dispose, &trial);
    (void)dup2(saved, STDERR_FILENO);
    (void)close(saved);

    off_t size = lseek(fileno(capture), 0, SEEK_END);
    char *remarks = ARENA_ARRAY(arena, char, size + 1);
    bool read_back = pread(fileno(capture), remarks, (size_t)size, 0) == size;
    (void)fclose(capture);
    if (!created)
        diag_abandon(arena->diag);
    if (!read_back)
        diag_raise(arena->diag, "cannot read LLVM's messages back");
    return remarks;
}

/* For the CPU "help", LLVM lists names, indented, under headings such as "Available CPUs". */
static const char *nearest_listed(struct arena *arena, const char *triple, const char *heading,
                                  const char *wrong)
{
    VEC(const char *) names = {0};
    bool under_heading = false;
    char *rest = NULL;
    for (char *line = strtok_r(llvm_remarks(arena, triple, "help", ""), "\n", &rest); line;
         line = strtok_r(NULL, "\n", &rest)) {
        size_t indent = strspn(line, " ");
        if (indent == 0)
            under_heading = strstr(line, heading) != NULL;
        else if (under_heading)
            VEC_PUSH(arena, &names, arena_copy(arena, line + indent, strcspn(line + indent, " ")));
    }
    return suggest_names(arena, wrong, names.at, names.count);
}

static void check_cpu(struct arena *arena, const char *triple, const char *cpu)
{
    if (*cpu && !*llvm_remarks(arena, triple, cpu, ""))
        return;
    const char *near = nearest_listed(arena, triple, "Available CPUs", cpu);
    if (!*near)
        near = names_suggest_core(arena, cpu);
    diag_raise(arena->diag, "unknown CPU '%s' for %s%s", cpu, triple,
               *near ? near : "; a CPU of another architecture needs its --target too");
}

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
        if (*llvm_remarks(arena, triple, "", text_format(arena, "+%s", name)))
            diag_raise(arena->diag, "unknown feature '%s' for %s%s", name, triple,
                       nearest_listed(arena, triple, "Available features", name));
        append_feature(features, *word == '-' ? '-' : '+', name);
    }
}

static LLVMValueRef add_probe(LLVMModuleRef module, LLVMBuilderRef builder, const char *features)
{
    LLVMContextRef context = LLVMGetModuleContext(module);
    LLVMTypeRef type = LLVMFunctionType(LLVMVoidTypeInContext(context), NULL, 0, false);
    LLVMValueRef function = LLVMAddFunction(module, "probe", type);
    LLVMAddTargetDependentFunctionAttr(function, "target-features", features);
    LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(context, function, ""));
    return function;
}

/* Adds a function with `features`, which is returned, and a caller with the target's. */
static LLVMValueRef add_call(LLVMModuleRef module, LLVMBuilderRef builder,
                             const struct target *target, const char *features)
{
    LLVMValueRef callee = add_probe(module, builder, features);
    LLVMBuildRetVoid(builder);
    add_probe(module, builder, target->features);
    LLVMBuildCall2(builder, LLVMGlobalGetValueType(callee), callee, NULL, 0, "");
    LLVMBuildRetVoid(builder);
    return callee;
}

/* Appends each of `names` with the sign that the target's CPU and features imply for it. */
static void append_implied_features(struct text *features, const struct target *target,
                                    const char *const *names)
{
    struct arena *arena = features->arena;
    LLVMTargetMachineRef machine = llvm_machine_create(arena, target, LLVMCodeGenLevelNone);
    LLVMContextRef context = LLVMContextCreate();
    LLVMModuleRef module = LLVMModuleCreateWithNameInContext("", context);
    LLVMSetTarget(module, target->triple);
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(context);

    LLVMValueRef control =
        add_call(module, builder, target, text_format(arena, "%s,", target->features));
    VEC(LLVMValueRef) callees = {0};
    for (const char *const *name = names; *name; name++) {
        const char *with_it = text_format(arena, "%s,+%s", target->features, *name);
        VEC_PUSH(arena, &callees, add_call(module, builder, target, with_it));
    }
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMConsumeError(LLVMRunPasses(module, "inline", machine, options));
    /* Some back ends compare only the spelling, as LLVM 18's RISC-V does. They imply nothing. */
    for (int i = 0; i < callees.count && !LLVMGetFirstUse(control); i++)
        append_feature(features, LLVMGetFirstUse(callees.at[i]) ? '-' : '+', names[i]);

    LLVMDisposePassBuilderOptions(options);
    LLVMDisposeBuilder(builder);
    LLVMContextDispose(context);
    LLVMDisposeTargetMachine(machine);
}

static const char *normalize(struct arena *arena, const char *triple)
{
    if (!strchr(triple, '-'))
        diag_raise(arena->diag,
                   "'%s' is not a target triple; give one such as aarch64-linux-gnu, or name a "
                   "CPU with --cpu",
                   triple);
    return llvm_take_message(arena, LLVMNormalizeTargetTriple(triple));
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

static struct target machine_of_one_cpu(struct arena *arena, struct machine_names names)
{
    const char *host = llvm_take_message(arena, LLVMGetDefaultTargetTriple());
    const char *features = names.features;
    bool is_native = names.cpu ? strcmp(names.cpu, "native") == 0 : !names.triple;
    if (!names.triple)
        names.triple = names_implied_triple(names.cpu);
    names.triple = normalize(arena, names.triple ? names.triple : host);
    target_architecture(arena, names.triple);
    names = names_complete(arena, names);
    const char *triple = names.triple, *cpu = names.cpu;
    const struct architecture *architecture = target_architecture(arena, triple);

    struct text all = {.arena = arena};
    if (is_native) {
        if (strncmp(triple, host, strcspn(host, "-")) != 0)
            diag_raise(arena->diag, "--cpu native means this machine, %s, which is not a %s", host,
                       triple);
        /* A virtual machine may lack features that its CPU's name implies; the list has both. */
        cpu = llvm_take_message(arena, LLVMGetHostCPUName());
        text_printf(&all, "%s", llvm_take_message(arena, LLVMGetHostCPUFeatures()));
    } else if (cpu) {
        check_cpu(arena, triple, cpu);
    } else {
        cpu = architecture->baseline_cpu;
        text_printf(&all, "%s", architecture->baseline_features);
    }
    append_known_features(&all, names.features);
    if (features)
        append_checked_features(&all, triple, features);

    const char *subject = arena->diag->subject;
    arena->diag->subject = text_format(arena, "the CPU '%s' for %s", cpu, triple);
    struct target stated =
        target_describe(triple, cpu, text_format(arena, "%s", text_string(&all)));
    append_implied_features(&all, &stated, target_deciding_features(architecture));
    arena->diag->subject = subject;

    /* Before LLVM 21, AVX-512 without this feature stops at 256 bits. */
    if (LLVM_VERSION_MAJOR < 21 && target_describe(triple, cpu, all.bytes).vector_bytes == 64)
        append_feature(&all, '+', "evex512");
    struct target target = target_describe(triple, cpu, all.bytes);
    apply_float_abi(arena, &target, names.float_abi);
    return target;
}

struct target machine_named(struct arena *arena, struct machine_names names)
{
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
