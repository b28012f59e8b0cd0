#include "driver/compile.h"

#include "backend/interface/header.h"
#include "driver/options/conflicts.h"
#include "driver/outputs/implied_files.h"
#include "driver/outputs/outputs.h"
#include "driver/quantizing/quantizing.h"
#include "driver/quantizing/verdict.h"
#include "driver/quantizing/widening.h"
#include "driver/reports/report.h"
#include "driver/stages/code_generation.h"
#include "driver/stages/streaming.h"
#include "driver/stages/variants.h"
#include "passes/integers/narrow_state.h"

struct job {
    const struct options *options;
    const struct target *target;
    const char *trace_hook;
    struct ranges *ranges;
    const struct quantize_report *measured; /* or NULL */
    struct economy economy;
    bool stops_at_loops;
};

static struct pass_options pass_options_of(struct compilation *compiled, struct economy economy)
{
    return (struct pass_options){.target = compiled->target,
                                 .small_code = compiled->options.small_code || economy.small_code,
                                 .io_in_arena = compiled->options.io_in_arena,
                                 .has_batch_list = compiled->options.batch_sizes.count > 1,
                                 .memory_budget = economy.memory_budget,
                                 .is_austere = economy.is_austere,
                                 .observe = dump_hlo,
                                 .context = &compiled->dump};
}

static void record_quantizing(struct compilation *compiled, const struct hlo_module *module,
                              struct quantized quantized)
{
    interface_add_quant_params(module->diag, &compiled->interface, &quantized);
    if (module == compiled->module)
        compiled->quantization = quantized.report;
}

/* Variants share one layout of the state, and the caller of a C++ class sees its own buffers. */
static void keep_state_quantized(struct compilation *compiled, struct hlo_module *module,
                                 enum quantize_mode mode)
{
    bool may_drop_list = compiled->target->is_automatic && module == compiled->module;
    if ((compiled->target->better && !may_drop_list) || compiled->options.batch_sizes.count > 1 ||
        module->supplied.count > 0)
        return;
    hlo_scale_list scales = narrow_state(module, mode != QUANTIZE_NONE);
    interface_add_state_scales(&compiled->interface, module, scales);
    for (int i = 0; i < scales.count; i++)
        if (scales.at[i].scale != 0)
            compiled->target = first_cpu_alone(module->arena, compiled->target);
}

static void write_files(struct arena *arena, const struct compilation *compiled, piece_list object,
                        const struct output_options *output, const char *ranges_path)
{
    struct bytes header =
        header_text(arena, &compiled->interface, &compiled->program.memory, compiled->target);
    output_list outputs = outputs_of(arena, output, &compiled->options, compiled->target,
                                     compiled->program.code, object, header);
    if (compiled->weights_source.data) {
        implied_file_check(arena, output->weights_path, IMPLIED_HEADER, "-o");
        VEC_PUSH(arena, &outputs,
                 ((struct output_file){output->weights_path, compiled->weights_source}));
    }
    if (ranges_path)
        VEC_PUSH(arena, &outputs,
                 ((struct output_file){ranges_path, ranges_text(arena, compiled->ranges)}));
    if (output->report_path)
        VEC_PUSH(arena, &outputs, report_file(arena, compiled, output->report_path));
    outputs_write(arena, outputs);
}

/* Import, simplify, quantize, stream, the target's passes, lower, the back end, write. */
static struct compilation run_stages(struct arena *arena, const struct job *job)
{
    const struct options *options = job->options;
    struct compilation compiled = {options->import.model_path, options->code, job->target,
                                   .dump = {arena, options->dump_folder, 0}, .ranges = job->ranges};
    struct quantize_request quantizing = {&options->import, &options->quantize, job->ranges};
    struct pass_options passes = pass_options_of(&compiled, job->economy);
    passes.keeps_integer_widths = options->quantize.mode == QUANTIZE_NONE;

    struct variant_queue queue = import_variants(arena, &options->import, &compiled);
    choose_stream(&compiled);
    if (options->quantize.saved_ranges_path)
        job->ranges->model = weights_digest(compiled.module);

    for (struct hlo_module *module; (module = next_variant(&queue, &compiled, &passes));) {
        simplify_model(module, &quantizing, passes);
        record_quantizing(&compiled, module, quantize_model(module, &quantizing, &passes));
        keep_state_quantized(&compiled, module, options->quantize.mode);
        stream_model(&compiled, module, &passes);
        run_target_passes(module, &passes);
    }

    lower_model(&compiled, &queue.variants, job->economy, job->trace_hook);
    judge_quantizing(arena, &quantizing, job->measured, &compiled.quantization);
    if (job->stops_at_loops)
        return compiled;

    piece_list object = run_back_end(&compiled, &options->output);
    write_files(arena, &compiled, object, &options->output, options->quantize.saved_ranges_path);
    return compiled;
}

/* A trial for --ram-limit only sizes the arena, so it dumps nothing and measures no error. */
static struct memory_layout try_economy(struct arena *arena, struct economy economy,
                                        const void *context)
{
    const struct job *job = context;
    struct options options = *job->options;
    options.dump_folder = NULL;
    options.code.tests_itself = false;
    struct job trial = {&options,    job->target,        NULL,
                        job->ranges, .economy = economy, .stops_at_loops = true};
    return run_stages(arena, &trial).program.memory;
}

/* Calibration, measuring and the search for --ram-limit come first, since each compiles the model
 * by itself.
 */
static struct compilation run_job(struct arena *arena, struct job job)
{
    struct options *options = arena_copy(arena, job.options, sizeof *options);
    options->import.is_for_microcontroller = job.target->is_microcontroller;
    job.options = options;
    job.ranges = find_ranges(arena, &options->quantize, options->import,
                             batch_sizes(&options->code, &options->import));
    job.measured = measure_and_widen(
        arena, &(struct quantize_request){&options->import, &options->quantize, job.ranges},
        job.ranges);
    if (options->code.ram_limit)
        job.economy = find_economy(arena->diag, options->code.ram_limit, try_economy, &job);
    return run_stages(arena, &job);
}

struct compilation compile_to_loops(struct arena *arena, const struct options *options,
                                    const struct target *target, const char *trace_hook)
{
    if (trace_hook)
        refuse_lists(arena, &options->code, target, "where kernels are watched one by one");
    return run_job(arena, (struct job){options, target, trace_hook, .stops_at_loops = true});
}

struct compilation compile(struct arena *arena, const struct options *options,
                           const struct target *target)
{
    return run_job(arena, (struct job){.options = options, .target = target});
}
