#include "driver/quantizing/errors.h"

#include "driver/quantizing/samples.h"
#include "driver/quantizing/watched_model.h"
#include "quantize/output_noise.h"
#include "support/integer.h"
#include "support/progress.h"

#include <string.h>

/* Of more samples, an even spread of so many is measured, which bounds the time that it takes. */
enum { MOST_SEQUENCES = 256 };

struct side_by_side {
    struct arena *arena;
    struct watched_model *exact, *rounded;
    const struct samples *samples;
    struct watch_list watches;
    struct layer_noise *layers;      /* by watch */
    const struct output_kind *kinds; /* in the order of the report's outputs */
    struct quantize_report *report;
};

/* The watch, for only the real part of what it shows now. */
static struct watch real_part(const struct side_by_side *pair, int index, const float **values)
{
    struct watch watch = pair->watches.items.at[index];
    watch.count = keep_real_values(pair->arena, &pair->watches.items.at[index], values);
    return watch;
}

static void see_exact(void *context, int index, const float *values)
{
    const struct side_by_side *pair = context;
    struct watch watch = real_part(pair, index, &values);
    if (watch.count > 0)
        layer_noise_expect(pair->arena, &pair->layers[index], &watch, values);
}

static void see_rounded(void *context, int index, const float *values)
{
    const struct side_by_side *pair = context;
    struct watch watch = real_part(pair, index, &values);
    if (watch.count > 0)
        layer_noise_compare(&pair->layers[index], &watch, values);
}

static struct quant_params grid_of(const struct interface_tensor *tensor)
{
    return (struct quant_params){tensor->scale, tensor->zero_point, tensor->type == DTYPE_S16};
}

static void copy_input(struct literal *to, const struct literal *from, struct quant_params grid)
{
    model_call_resize(to, from->dims);
    if (grid.scale == 0)
        memcpy(to->data, from->data, literal_bytes(from));
    for (int64_t i = 0; i < from->count && grid.scale != 0; i++)
        literal_set_int(to, i, quantize_number(grid, literal_float(from, i)));
}

static void compare_entry(const struct side_by_side *pair, int entry)
{
    const struct samples *samples = &pair->samples[entry];
    const struct interface_entry *tensors = &pair->rounded->interface.entries.at[entry];
    struct model_call exact = model_call_new(&pair->exact->loaded, entry),
                      rounded = model_call_new(&pair->rounded->loaded, entry);
    struct output_noise *outputs =
        ARENA_ARRAY(pair->arena, struct output_noise, tensors->outputs.count);
    for (int i = 0; i < tensors->outputs.count; i++)
        outputs[i].dims = tensors->outputs.at[i].dims;
    int64_t stride = ceil_div(samples->sequences, MOST_SEQUENCES),
            calls = ceil_div(samples->sequences, stride) * samples->steps;
    for (int64_t call = 0; call < calls; call++) {
        progress_report(pair->arena->diag, "measuring the error", call, calls);
        int64_t sequence = call / samples->steps * stride, step = call % samples->steps;
        if (step == 0) {
            loaded_model_reset(exact.model);
            loaded_model_reset(rounded.model);
        }
        samples_feed(samples, sequence, step, exact.inputs);
        for (int i = 0; i < tensors->inputs.count; i++)
            copy_input(&rounded.inputs[i], &exact.inputs[i], grid_of(&tensors->inputs.at[i]));
        for (int i = 0; i < pair->watches.items.count; i++)
            layer_noise_next_call(&pair->layers[i]);
        watched_model_call(&exact, sequence);
        watched_model_call(&rounded, sequence);
        for (int i = 0; i < tensors->outputs.count; i++)
            output_noise_add(pair->arena, &outputs[i], &exact.outputs[i], &rounded.outputs[i],
                             grid_of(&tensors->outputs.at[i]));
    }
    pair->report->sample_count += calls;
    for (int i = 0; i < tensors->outputs.count; i++) {
        struct output_error error =
            output_error_of(pair->arena, &outputs[i], &pair->kinds[pair->report->outputs.count],
                            pair->layers, tensors->outputs.at[i].name);
        VEC_PUSH(pair->arena, &pair->report->outputs, error);
    }
}

static void compare_entries(struct loaded_model *model)
{
    for (int entry = 0; entry < model->interface->entries.count; entry++)
        compare_entry(model->context, entry);
}

static void load_rounded(struct loaded_model *model)
{
    const struct side_by_side *pair = model->context;
    watched_model_use(pair->rounded, compare_entries);
}

struct quantize_report measure_errors(struct arena *arena, const struct quantize_request *request)
{
    struct watched_model *exact = watched_model_new(arena, request->import, request->choices->mode),
                         *rounded =
                             watched_model_new(arena, request->import, request->choices->mode);
    struct side_by_side pair = {arena, exact, rounded,
                                samples_read(arena, request->choices->calibration_files,
                                             &exact->interface, request->import->batch),
                                .report = NULL};
    watch_module(&pair.watches, exact->module, request->choices->mode == QUANTIZE_INT16);
    pair.kinds = find_output_kinds(exact->module);
    struct quantize_options quantizing = quantize_options_of(request, &rounded->host);
    quantizing.watches = &pair.watches;
    struct quantized quantized = quantize_module(rounded->module, &quantizing);
    interface_add_quant_params(arena->diag, &rounded->interface, &quantized);
    pair.report = &quantized.report;
    pair.layers = ARENA_ARRAY(arena, struct layer_noise, pair.watches.items.count);

    exact->see = see_exact;
    rounded->see = see_rounded;
    exact->context = rounded->context = &pair;
    watched_model_use(exact, load_rounded);
    rank_layers(exact->module, &pair.watches, pair.layers, pair.report);
    return quantized.report;
}
