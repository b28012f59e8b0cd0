#include "driver/compile.h"

#include "backend/backend.h"
#include "backend/descriptor.h"
#include "backend/header.h"
#include "hlo/print.h"
#include "loop/print.h"
#include "passes/passes.h"
#include "support/text.h"

#include <assert.h>
#include <string.h>

/* What --dump writes: a file for each stage, numbered in order. */
struct dump {
    struct arena *arena;
    const char *folder;
    int count;
};

static void dump_text(struct dump *dump, const char *stage, const char *suffix, const char *text)
{
    const char *path =
        text_format(dump->arena, "%s/%02d-%s.%s", dump->folder, dump->count++, stage, suffix);
    file_make_folder(dump->arena, dump->folder);
    file_write_all(dump->arena, &(struct output_file){path, {text, strlen(text)}}, 1);
}

static void dump_hlo(void *context, const char *stage, const struct hlo_module *module)
{
    struct dump *dump = context;
    if (dump->folder)
        dump_text(dump, stage, "hlo", hlo_module_text(module, false));
}

void compile(struct arena *arena, const struct options *options, const struct target *target)
{
    struct dump dump = {.arena = arena, .folder = options->dump_folder};

    struct hlo_module *module = import_model(arena, &options->import);
    dump_hlo(&dump, "import", module);
    struct interface interface = interface_of(module, options->name);

    run_passes(module, &(struct pass_options){.target = target,
                                              .small_code = options->small_code,
                                              .observe = dump_hlo,
                                              .context = &dump});
    assert(module->variables.count == interface.variables.count);

    struct lower_options lowering = {.target = target, .small_code = options->small_code};
    struct program program = lower_module(module, &interface.symbols, &lowering);
    descriptor_add(&program, &interface);
    if (dump.folder)
        dump_text(&dump, "lower", "loop", loop_module_text(program.code));

    const char *llvm_text = NULL;
    struct bytes object =
        backend_emit_object(program.code, target, dump.folder ? &llvm_text : NULL);
    if (llvm_text)
        dump_text(&dump, "backend", "ll", llvm_text);

    const struct output_file files[] = {
        {options->object_path, object},
        {options->header_path, header_text(arena, &interface, &program.memory, target)},
    };
    file_write_all(arena, files, (int)COUNT_OF(files));
}
