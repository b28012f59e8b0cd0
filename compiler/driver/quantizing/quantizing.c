#include "driver/quantizing/quantizing.h"

#include "driver/quantizing/calibrate.h"
#include "quantize/bfloat16.h"
#include "support/progress.h"

struct ranges *find_ranges(struct arena *arena, const struct quantize_choices *choices,
                           struct import_options import, struct dims batch_sizes)
{
    if (choices->ranges_path)
        return ranges_parse(arena, choices->ranges_path, file_read(arena, choices->ranges_path));
    if (!has_fixed_ranges(choices->mode) || choices->calibration_files.count == 0)
        return NULL;
    /* Another batch size may simplify to other inner tensors. */
    struct ranges *ranges = ARENA_NEW(arena, struct ranges);
    for (int size = 0; size < batch_sizes.count; size++) {
        import.batch = batch_sizes.at[size];
        calibrate(arena, &import, choices->calibration_files, ranges);
    }
    return ranges;
}

struct quantize_options quantize_options_of(const struct quantize_request *request,
                                            const struct target *target)
{
    const struct quantize_choices *choices = request->choices;
    return (struct quantize_options){choices->mode,         request->ranges, choices->kept,
                                     choices->quantizes_io, target,          NULL};
}

static void check_ranges_served(struct hlo_module *module, const char *path,
                                const struct quantize_report *report)
{
    if (report->narrow_products == 0)
        return;
    if (report->fixed_products == 0 && path)
        diag_raise(module->diag,
                   "%s has no range for any layer of this model; write it again with --calibration "
                   "and --save-ranges",
                   path);
    VEC_PUSH(
        module->arena, &module->assumptions,
        text_format(module->arena,
                    "%d of the products read or give a tensor that has no range, and only their "
                    "weights are int8; samples for --calibration that reach them would give one",
                    report->narrow_products));
}

static void check_ranges_given(struct hlo_module *module, const struct quantize_request *request)
{
    const struct ranges *ranges = request->ranges;
    const char *path = request->choices->ranges_path;
    if (has_fixed_ranges(request->choices->mode) && !ranges && !module->has_trained_ranges)
        diag_raise(
            module->diag,
            "%s has no FakeQuant nodes, so --quantize %s needs samples from --calibration "
            "FILE.npy, or --ranges FILE; the modes bf16, weights, fp16 and dynamic need neither",
            request->import->model_path, quantize_mode_name(request->choices->mode));
    if (path && ranges && ranges->model && ranges->model != weights_digest(module))
        VEC_PUSH(module->arena, &module->assumptions,
                 text_format(module->arena,
                             "%s suits this model, though it was calibrated on other weights",
                             path));
}

void simplify_model(struct hlo_module *module, const struct quantize_request *request,
                    struct pass_options passes)
{
    enum quantize_mode mode = request->choices->mode;
    check_ranges_given(module, request);
    passes.is_quantizing = mode != QUANTIZE_NONE;
    passes.has_no_nans = has_fixed_ranges(mode);
    /* Small code would leave other constants unfolded than those that calibration saw. */
    passes.small_code &= !has_fixed_ranges(mode);
    run_simplifications(module, &passes);
}

static struct quantize_report unquantized_report(struct hlo_module *module,
                                                 const struct target *target)
{
    struct quantize_report report = {.bf16_gain = 1};
    for (; target; target = target->better) {
        double gain = estimate_bf16_gain(module, target);
        if (gain > report.bf16_gain)
            report = (struct quantize_report){.bf16_cpu = target->cpu, .bf16_gain = gain};
    }
    return report;
}

struct quantized quantize_model(struct hlo_module *module, const struct quantize_request *request,
                                const struct pass_options *passes)
{
    enum quantize_mode mode = request->choices->mode;
    if (mode == QUANTIZE_NONE)
        return (struct quantized){.report = unquantized_report(module, passes->target)};

    progress_report(module->diag, "quantizing", 0, 0);
    struct quantize_options quantizing = quantize_options_of(request, passes->target);
    struct quantized quantized = quantize_module(module, &quantizing);
    if (has_fixed_ranges(mode))
        check_ranges_served(module, request->choices->ranges_path, &quantized.report);
    if (passes->observe)
        passes->observe(passes->context, "quantize", module);
    return quantized;
}

static void add_grids(struct diag *diag, const interface_tensor_list *tensors,
                      const struct quant_params **next)
{
    for (struct interface_tensor *tensor = tensors->at; tensor < tensors->at + tensors->count;
         tensor++) {
        struct quant_params grid = *(*next)++;
        if (grid.scale == 0)
            continue;
        if (dtype_is(tensor->type, TYPES_COMPLEX))
            diag_raise(diag,
                       "'%s' is complex, which --quantize-io cannot express; leave that option "
                       "out, or cut the model at real tensors",
                       tensor->name);
        if (tensor->scale != 0 &&
            !quant_params_equal(grid, (struct quant_params){tensor->scale, tensor->zero_point,
                                                            tensor->type == DTYPE_S16}))
            diag_raise(diag,
                       "'%s' would have another scale for each size of --batch; compile the sizes "
                       "apart, or leave out --quantize-io",
                       tensor->name);
        tensor->type = stored_type(grid, DTYPE_S8);
        tensor->bytes = tensor->count * dtype_bytes(tensor->type);
        tensor->scale = grid.scale;
        tensor->zero_point = grid.zero_point;
    }
}

void interface_add_quant_params(struct diag *diag, struct interface *interface,
                                const struct quantized *quantized)
{
    const struct quant_params *next = quantized->io_params.at;
    for (int i = 0; i < interface->entries.count && next; i++) {
        add_grids(diag, &interface->entries.at[i].inputs, &next);
        add_grids(diag, &interface->entries.at[i].outputs, &next);
    }
}
