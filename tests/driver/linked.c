#include "driver/linked.h"

#include "backend/backend.h"
#include "backend/c_source.h"
#include "backend/descriptor.h"
#include "backend/fingerprint.h"
#include "backend/header.h"
#include "driver/shell.h"
#include "harness/scratch.h"
#include "passes/passes.h"
#include "support/text.h"

#include <string.h>

static void build(struct hlo_module *module, const struct toolchain *toolchain)
{
    const struct lower_options *options = &toolchain->options;
    struct interface interface = interface_of(module, "m", options->threads > 0);
    run_passes(module, &(struct pass_options){.target = options->target,
                                              .small_code = options->small_code});
    struct program program = lower_module(module, &interface.symbols, options);
    fingerprint_add(&program, &interface, options->target);
    descriptor_add(&program, &interface);
    const char *code = toolchain->emits_c ? "m.c" : "m.o";
    const struct output_file files[] = {
        {scratch_path("m.h"),
         header_text(test_arena, &interface, &program.memory, options->target)},
        {scratch_path(code), toolchain->emits_c
                                 ? c_source_text(program.code, &interface, "m.h")
                                 : backend_emit_object(program.code, options->target, NULL)},
    };
    file_write_all(test_arena, files, (int)COUNT_OF(files));
    shell(text_format(test_arena,
                      "%s -I\"$SOURCE/runtime\" \"$SOURCE/tests/programs/run_model.c\" %s %s -lm",
                      toolchain->compiler, code, toolchain->libraries));
}

int run_linked(struct hlo_module *module, const struct toolchain *toolchain,
               const struct literal *const *inputs, int steps, const struct literal **outputs)
{
    const struct hlo_entry *entry = module->entries.at[0];
    struct text given = {.arena = test_arena};
    for (int i = 0; i < entry->input_names.count; i++)
        text_append(&given, inputs[i]->data, literal_bytes(inputs[i]));
    file_write_all(test_arena,
                   &(struct output_file){scratch_path("in"), {text_string(&given), given.length}},
                   1);
    for (int i = 0; i < entry->output_names.count; i++)
        outputs[i] = literal_new(test_arena, entry->graph->results.at[i]->type,
                                 entry->graph->results.at[i]->dims);

    build(module, toolchain);
    struct outcome outcome =
        shell_try(text_format(test_arena, "%s ./a.out %d <in >out", toolchain->emulator, steps));
    ck_assert_msg(!*outcome.err, "in %s: %.2000s", scratch_path(""), outcome.err);
    struct bytes found = file_read(test_arena, scratch_path("out"));
    size_t at = 0;
    for (int i = 0; i < entry->output_names.count; at += literal_bytes(outputs[i++])) {
        ck_assert_uint_le(at + literal_bytes(outputs[i]), found.size);
        memcpy(outputs[i]->data, found.data + at, literal_bytes(outputs[i]));
    }
    return outcome.status;
}

void check_linked(struct hlo_module *module, const struct toolchain *toolchain, double tolerance)
{
    const struct hlo_graph *graph = module->entries.at[0]->graph;
    const struct literal **inputs = random_arguments(&(struct random){1}, graph);
    const struct literal **wanted = evaluated(graph, inputs);
    int count = graph->results.count;
    const struct literal **found = ARENA_ARRAY(test_arena, const struct literal *, count);
    ck_assert_int_eq(run_linked(module, toolchain, inputs, 1, found), 0);
    for (int i = 0; i < count; i++)
        assert_close(found[i], wanted[i], tolerance,
                     text_format(test_arena, "result %d in %s", i, scratch_path("")));
}
