#include "driver/commands/target_choice.h"

#include "backend/llvm/machine.h"
#include "driver/options/conflicts.h"
#include "driver/outputs/shared_library.h"

#include <fnmatch.h>
#include <string.h>

static void check_weights_section(struct arena *arena, const char *name,
                                  const struct target *target)
{
    /* Sections that are code, hold no bytes, or mean something to a linker or start-up code. */
    static const char *const reserved[] = {".text",   ".text.*", ".bss*",   ".sbss*", ".tbss*",
                                           ".tdata*", ".note*",  ".init*",  ".fini*", ".debug*",
                                           ".ARM.*",  ".symtab", ".strtab", ".rel.*", ".rela.*"};
    bool is_mach_o = target->format == FORMAT_MACH_O;
    if (fnmatch("*[!A-Za-z0-9_.,$-]*", name, 0) == 0 || (strchr(name, ',') != NULL) != is_mach_o)
        diag_raise(arena->diag, "--weights-section takes a name such as %s, but found '%s'",
                   is_mach_o ? "__TEXT,__weights" : ".external_flash", name);
    for (size_t i = 0; i < COUNT_OF(reserved); i++)
        if (fnmatch(reserved[i], name, 0) == 0)
            diag_raise(arena->diag,
                       "the section %s has another use; give --weights-section a name of its own",
                       name);
}

struct list_trial {
    struct arena *arena;
    const struct code_options *code;
    const struct target *target;
};

static void try_list(void *context)
{
    const struct list_trial *trial = context;
    check_variant_options(trial->arena, trial->code, trial->target);
}

/* Variants add code and a few bytes of arena, so they are not for those who are short of either.
 * Whether they can share a stream's state shows only once all are compiled. */
static bool welcomes_list(const struct code_options *code, const struct target *target)
{
    struct diag diag = {0};
    struct arena arena = {.diag = &diag};
    bool is_allowed = diag_try(&diag, try_list, &(struct list_trial){&arena, code, target});
    arena_free(&arena);
    diag_free(&diag);
    return is_allowed && !code->small_code && !code->ram_limit && code->stream.step == 0;
}

struct target options_target(struct arena *arena, const struct options *options)
{
    struct target target = machine_named(arena, options->machine);
    if (target.is_automatic && !welcomes_list(&options->code, &target))
        target.better = NULL;
    check_variant_options(arena, &options->code, &target);
    if (options->code.emits_c)
        target = target_portable(options->machine.triple || options->machine.cpu ? &target : NULL);
    if (options->output.container == CONTAINER_SHARED_LIBRARY)
        shared_library_check_target(arena, &target);
    if (options->code.weights_section)
        check_weights_section(arena, options->code.weights_section, &target);
    return target;
}
