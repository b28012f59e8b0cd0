#include "driver/reports/summary.h"

#include "driver/reports/bounds_summary.h"
#include "driver/reports/cycle_estimate.h"
#include "driver/reports/quantization_summary.h"
#include "driver/reports/summary_line.h"
#include "lower/program/profile.h"
#include "support/text.h"

static void add_bytes(struct text *out, const char *label, int64_t bytes, const char *remark)
{
    summary_line(
        out, label,
        text_format(out->arena, "%s bytes%s", grouped_number(out->arena, (double)bytes), remark));
}

static void add_tensors(struct text *out, const char *label, const struct interface_entry *entry,
                        const interface_tensor_list *tensors)
{
    for (int i = 0; i < tensors->count; i++) {
        const struct interface_tensor *tensor = &tensors->at[i];
        const char *grid = tensor->scale == 0 ? ""
                                              : text_format(out->arena, ", scale %g, zero point %d",
                                                            tensor->scale, tensor->zero_point);
        const char *dims = interface_dims_text(out->arena, entry, tensor, ",");
        summary_line(out, label,
                     text_format(out->arena, *dims ? "%s: %s[%s]%s" : "%s: %s%s%s", tensor->name,
                                 dtype_long_name(tensor->type), dims, grid));
    }
}

const char *multiply_adds_text(struct arena *arena, struct run_work work)
{
    return text_format(arena, "%s%s%s", work.certainty == WORK_AT_MOST ? "at most " : "",
                       grouped_number(arena, work.multiply_adds),
                       work.certainty == WORK_UNKNOWN
                           ? ", with one round of each loop whose length is not known"
                           : "");
}

static void add_entry(struct text *out, const struct compilation *compiled, int index)
{
    const struct interface_entry *entry = &compiled->interface.entries.at[index];
    if (*entry->key)
        summary_line(out, "signature", entry->key);
    add_tensors(out, "input", entry, &entry->inputs);
    add_tensors(out, "output", entry, &entry->outputs);

    const struct interface_stream *stream = &compiled->interface.stream;
    if (stream->step > 0)
        summary_line(out, "stream",
                     text_format(out->arena, "%s: the newest %s of %s frames along axis %d",
                                 entry->inputs.at[stream->input].name,
                                 grouped_number(out->arena, (double)stream->step),
                                 grouped_number(out->arena, (double)stream->window), stream->axis));

    struct run_work work = graph_work(compiled->module->entries.at[index]->graph);
    summary_line(out, "multiply-adds", multiply_adds_text(out->arena, work));
    add_cycles_line(out, compiled, index);
}

const char *summary_text(struct arena *arena, const struct compilation *compiled,
                         const char *object_path)
{
    const struct memory_layout *memory = &compiled->program.memory;
    struct text out = {.arena = arena};
    text_printf(&out, "%s", text_printable(arena, object_path));
    if (compiled->code_bytes)
        text_printf(&out, ", for %s (%s)", compiled->target->triple,
                    cpu_list_text(arena, compiled->target));
    text_printf(&out, ":\n");

    for (int i = 0; i < compiled->interface.entries.count; i++)
        add_entry(&out, compiled, i);
    if (compiled->interface.batch_sizes.count > 0)
        summary_line(&out, "batch sizes",
                     text_format(arena, "%s; the above is for the first",
                                 dims_text(arena, compiled->interface.batch_sizes)));
    add_bounds_lines(&out, compiled);
    add_bytes(&out, "arena", memory->arena_bytes,
              memory->state_bytes ? text_format(arena, ", of which %s are state",
                                                grouped_number(arena, (double)memory->state_bytes))
                                  : "");
    if (compiled->code_bytes) {
        add_bytes(&out, "stack", memory->stack_bytes, " at most");
        add_bytes(&out, "code", compiled->code_bytes, "");
    }
    add_bytes(&out, "weights", loop_weight_bytes(compiled->program.code), "");
    add_quantization_lines(&out, &compiled->quantization);
    for (int i = 0; i < compiled->module->assumptions.count; i++)
        summary_line(&out, "assumed", compiled->module->assumptions.at[i]);
    return text_string(&out);
}
