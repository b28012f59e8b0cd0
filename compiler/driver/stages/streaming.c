#include "driver/stages/streaming.h"

#include "frontend/import/source/names.h"
#include "passes/passes.h"
#include "passes/streaming/stream.h"
#include "support/suggest.h"

#include <inttypes.h>
#include <string.h>

static int streamed_input(struct arena *arena, const struct hlo_entry *entry, const char *name)
{
    if (entry->input_names.count == 0)
        diag_raise(arena->diag, "--stream needs an input, and the model has none");
    if (!name)
        return 0;
    for (int i = 0; i < entry->input_names.count; i++)
        if (strcmp(name, entry->input_names.at[i]) == 0)
            return i;
    struct text names = {.arena = arena};
    for (int i = 0; i < entry->input_names.count; i++) {
        if (is_first_output_of(name, entry->input_names.at[i]) ||
            is_first_output_of(entry->input_names.at[i], name))
            return i;
        text_printf(&names, "%s'%s'", i ? ", " : "", entry->input_names.at[i]);
    }
    diag_raise(arena->diag, "--stream: the model has no input '%s' (it has %s)%s", name,
               text_string(&names),
               suggest_names(arena, name, entry->input_names.at, entry->input_names.count));
}

static void check_model(const struct compilation *compiled)
{
    const struct hlo_module *module = compiled->module;
    if (module->entries.count > 1)
        diag_raise(module->diag,
                   "--stream takes one signature, but %d were chosen; compile them apart",
                   module->entries.count);
    if (compiled->options.batch_sizes.count > 1)
        diag_raise(module->diag, "--batch takes no list with --stream, since each item has a "
                                 "state; give one size, or use an arena for each stream");
    if (module->entries.at[0]->input_sizes)
        diag_raise(
            module->diag,
            "--stream needs inputs and outputs of fixed shapes, but some size is decided at "
            "run time; fix each named size with --dim NAME=N, and cut the model with --output "
            "before any op whose size depends on the data");
}

void choose_stream(struct compilation *compiled)
{
    const struct stream_choice *choice = &compiled->options.stream;
    if (choice->step == 0)
        return;
    check_model(compiled);
    struct arena *arena = compiled->module->arena;
    int input = streamed_input(arena, compiled->module->entries.at[0], choice->input);
    const struct interface_tensor *tensor = &compiled->interface.entries.at[0].inputs.at[input];
    const char *shape = dims_text(arena, tensor->dims);
    int64_t axis = choice->axis < 0 ? choice->axis + tensor->dims.count : choice->axis;
    if (axis < 0 || axis >= tensor->dims.count)
        diag_raise(arena->diag,
                   "--stream: '%s' has the shape %s, and so no axis %" PRId64 "; axes count from 0",
                   tensor->name, shape, choice->axis);
    if (choice->step > tensor->dims.at[axis] || tensor->count == 0)
        diag_raise(arena->diag,
                   "--stream: a step of %" PRId64 " is more than the window, since '%s' has the "
                   "shape %s; choose the axis of time, and a step no longer than it",
                   choice->step, tensor->name, shape);
    compiled->interface.stream =
        (struct interface_stream){input, (int)axis, choice->step, tensor->dims.at[axis]};
}

/* The variants share one state, which the first of them lays out. */
static void check_same_state(const struct hlo_module *first, const struct hlo_module *module)
{
    bool is_same = first->variables.count == module->variables.count;
    for (int i = 0; i < first->variables.count && is_same; i++)
        is_same = literal_equal(first->variables.at[i].initial, module->variables.at[i].initial);
    if (!is_same)
        diag_raise(module->diag, "--cpu takes no list for this stream, whose state would be stored "
                                 "differently for each CPU; compile for each one apart");
}

/* These target passes change a tensor's channels or its type, which they cannot do once it is
 * state.
 */
static void settle_tensors(struct hlo_module *module, const struct pass_options *passes)
{
    remove_dead_channels(module, passes);
    narrow_sums(module, passes);
    cheapen_rounding(module, passes);
    choose_storage(module, passes);
}

void stream_model(struct compilation *compiled, struct hlo_module *module,
                  const struct pass_options *passes)
{
    struct interface_stream stream = compiled->interface.stream;
    if (stream.step == 0)
        return;
    settle_tensors(module, passes);
    int zero = compiled->interface.entries.at[0].inputs.at[stream.input].zero_point;
    stream_module(module, (struct stream_request){stream.input, stream.axis, stream.step, zero,
                                                  compiled->target->better != NULL});
    if (passes->observe)
        passes->observe(passes->context, "stream", module);
    if (module == compiled->module)
        interface_add_stream(&compiled->interface, module);
    else
        check_same_state(compiled->module, module);
}
