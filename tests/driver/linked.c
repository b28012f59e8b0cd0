#include "driver/linked.h"

#include "driver/shell.h"
#include "harness/expected.h"
#include "harness/scratch.h"
#include "lower/compiled.h"
#include "support/text.h"

#include <string.h>

static void build(struct hlo_module *module, const struct toolchain *toolchain)
{
    write_compiled(module, toolchain->options, toolchain->emits_c);
    const char *code = toolchain->emits_c ? "m.c" : "m.o";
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

void check_linked(struct hlo_module *module, const struct toolchain *toolchain)
{
    const struct hlo_graph *graph = module->entries.at[0]->graph;
    const struct literal **inputs = random_arguments(&(struct random){1}, graph);
    struct expectation expected = expectation_of(module, inputs, 1);
    const struct literal **found =
        ARENA_ARRAY(test_arena, const struct literal *, graph->results.count);
    expectation_check(&expected, run_linked(module, toolchain, inputs, 1, found), found, NULL);
}
