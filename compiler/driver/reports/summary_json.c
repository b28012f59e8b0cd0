#include "driver/reports/summary_json.h"

#include "driver/reports/bounds_summary.h"
#include "driver/reports/cycle_estimate.h"
#include "lower/program/profile.h"

#include <inttypes.h>

/* It rises only if a member is dropped or changes its meaning. */
enum { FORMAT_VERSION = 1 };

void add_shape_members(struct json *json, enum dtype type, struct dims dims)
{
    json_string(json, "type", dtype_long_name(type));
    json_integers(json, "shape", dims.at, dims.count);
}

static void add_count_if(struct json *json, const char *key, bool is_known, int64_t count)
{
    if (is_known)
        json_integer(json, key, count);
    else
        json_null(json, key);
}

static void add_target(struct json *json, const struct code_options *code,
                       const struct target *target)
{
    json_object(json, "target");
    json_string(json, "triple", code->emits_c ? NULL : target->triple);
    json_string(json, "cpu", code->emits_c ? NULL : cpu_list_text(json->text.arena, target));
    json_bool(json, "has_operating_system", target->has_operating_system);
    json_end(json);
}

static void add_options(struct json *json, const struct code_options *code)
{
    json_object(json, "options");
    json_string(json, "emit", code->emits_c ? "c" : "object");
    json_bool(json, "small_code", code->small_code);
    json_bool(json, "io_in_arena", code->io_in_arena);
    json_bool(json, "profile", code->counts_kernels);
    json_bool(json, "blis", code->uses_blis);
    add_count_if(json, "threads", code->threads > 0, code->threads);
    add_count_if(json, "ram_limit", code->ram_limit > 0, code->ram_limit);
    json_end(json);
}

static void add_size_names(struct json *json, const struct interface_entry *entry,
                           const struct interface_tensor *tensor)
{
    json_array(json, "sizes");
    for (int axis = 0; axis < tensor->dims.count; axis++) {
        const struct interface_size *size = interface_axis_size(entry, tensor, axis);
        json_string(json, NULL, size ? size->name : NULL);
    }
    json_end(json);
}

/* `entry` is NULL for the variables. */
static void add_tensors(struct json *json, const char *key, const struct interface_entry *entry,
                        const interface_tensor_list *tensors)
{
    json_array(json, key);
    for (int i = 0; i < tensors->count; i++) {
        json_object(json, NULL);
        json_string(json, "name", tensors->at[i].name);
        add_shape_members(json, tensors->at[i].type, tensors->at[i].dims);
        if (entry && entry->is_sized)
            add_size_names(json, entry, &tensors->at[i]);
        json_integer(json, "bytes", tensors->at[i].bytes);
        if (tensors->at[i].scale != 0) {
            json_number(json, "scale", tensors->at[i].scale);
            json_integer(json, "zero_point", tensors->at[i].zero_point);
        }
        json_end(json);
    }
    json_end(json);
}

void add_multiply_adds(struct json *json, struct run_work work)
{
    static const char *const names[] = {
        [WORK_AT_MOST] = "at most", [WORK_UNKNOWN] = "unknown rounds"};
    json_number(json, "multiply_adds", work.multiply_adds);
    if (work.certainty != WORK_EXACT)
        json_string(json, "multiply_adds_caveat", names[work.certainty]);
}

static void add_signature(struct json *json, const struct compilation *compiled, int index)
{
    const struct interface_entry *entry = &compiled->interface.entries.at[index];
    json_object(json, NULL);
    json_string(json, "key", *entry->key ? entry->key : NULL);
    json_string(json, "function", compiled->interface.symbols.entries[index].run);
    add_tensors(json, "inputs", entry, &entry->inputs);
    add_tensors(json, "outputs", entry, &entry->outputs);
    add_multiply_adds(json, graph_work(compiled->module->entries.at[index]->graph));
    add_cycles_member(json, compiled, index);
    json_end(json);
}

static void add_errors(struct json *json, const struct quantize_report *report)
{
    json_integer(json, "samples", report->sample_count);
    json_array(json, "outputs");
    for (int i = 0; i < report->outputs.count; i++) {
        const struct output_error *output = &report->outputs.at[i];
        json_object(json, NULL);
        json_string(json, "name", output->name);
        json_number(json, "snr_db", output->snr);
        json_string(json, "small_part", output->part);
        json_number(json, "largest_error", output->largest);
        if (output->agreement < 0)
            json_null(json, "agreement");
        else
            json_number(json, "agreement", output->agreement);
        json_end(json);
    }
    json_end(json);
    json_array(json, "layers");
    for (int i = 0; i < report->layers.count; i++) {
        json_object(json, NULL);
        json_string(json, "name", report->layers.at[i].name);
        json_number(json, "snr_db", report->layers.at[i].snr);
        json_number(json, "added_noise", report->layers.at[i].added);
        json_end(json);
    }
    json_end(json);
}

static void add_quantization(struct json *json, const struct quantize_report *report)
{
    if (report->mode == QUANTIZE_NONE) {
        json_null(json, "quantization");
        return;
    }
    json_object(json, "quantization");
    json_string(json, "mode", quantize_mode_name(report->mode));
    json_object(json, "products");
    json_integer(json, "fixed_ranges", report->fixed_products);
    json_integer(json, "dynamic_ranges", report->dynamic_products);
    json_integer(json, "narrow_weights", report->narrow_products);
    json_integer(json, "unchanged", report->float_products);
    json_end(json);
    json_array(json, "float_nodes");
    for (int i = 0; i < report->float_nodes.count; i++)
        json_string(json, NULL, report->float_nodes.at[i]);
    json_end(json);
    json_array(json, "widened_layers");
    for (int i = 0; i < report->widened_layers.count; i++)
        json_string(json, NULL, report->widened_layers.at[i]);
    json_end(json);
    add_errors(json, report);
    json_end(json);
}

void add_summary_members(struct json *json, const struct compilation *compiled)
{
    const struct code_options *code = &compiled->options;
    json_integer(json, "format", FORMAT_VERSION);
    json_string(json, "tfcc", TFCC_VERSION);
    json_string(json, "name", code->name);
    json_string(json, "model", file_last_part(json->text.arena, compiled->model_path));
    json_string(json, "fingerprint",
                text_format(json->text.arena, "0x%016" PRIx64, compiled->interface.fingerprint));
    add_target(json, code, compiled->target);
    add_options(json, code);
    struct dims sizes = compiled->interface.batch_sizes;
    json_integers(json, "batch_sizes", sizes.at, sizes.count);

    json_array(json, "signatures");
    for (int i = 0; i < compiled->interface.entries.count; i++)
        add_signature(json, compiled, i);
    json_end(json);
    add_tensors(json, "variables", NULL, &compiled->interface.variables);
    add_bounds_member(json, compiled);

    const struct memory_layout *memory = &compiled->program.memory;
    json_integer(json, "arena_bytes", memory->arena_bytes);
    json_integer(json, "state_bytes", memory->state_bytes);
    add_count_if(json, "stack_bytes", !code->emits_c, memory->stack_bytes);
    add_count_if(json, "code_bytes", !code->emits_c, compiled->code_bytes);
    json_integer(json, "weight_bytes", loop_weight_bytes(compiled->program.code));

    add_quantization(json, &compiled->quantization);
    json_array(json, "assumptions");
    for (int i = 0; i < compiled->module->assumptions.count; i++)
        json_string(json, NULL, compiled->module->assumptions.at[i]);
    json_end(json);
}

const char *summary_json(struct arena *arena, const struct compilation *compiled)
{
    struct json json = json_start(arena, true);
    json_object(&json, NULL);
    add_summary_members(&json, compiled);
    return json_finish(&json);
}
