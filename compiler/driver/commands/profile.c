/* The model is compiled as with --profile, and this process supplies its clock. */
#include "driver/commands/profile.h"

#include "driver/commands/answer.h"
#include "driver/commands/run.h"
#include "driver/compile.h"
#include "driver/running/loaded_model.h"
#include "driver/running/tensor_files.h"
#include "driver/stages/code_generation.h"
#include "lower/program/counters.h"
#include "lower/program/profile.h"
#include "support/clock.h"
#include "support/progress.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FEWEST_RUNS = 5, PEAK_RUNS = 200, NAMED_SOURCES = 2 };
enum { TICK_NANOSECONDS = 10 }; /* so that 32 bits last for a call of 42 seconds */

static const double usual_seconds = 1;
static const char peak_symbol[] = "tfcc_profile_peak";

/* All the calls of one kernel, in one run. */
struct row {
    const struct kernel_call *first;
    int64_t count;
    double seconds, operations, bytes;
};

struct profile {
    const struct options *options;
    const struct program *program;
    const struct tensor_file *inputs;
    bool has_run_time_sizes;
    double peak_operations, peak; /* of the peak kernel, and for each second */
    struct kernel_counter *best;  /* for each call, from the run where it was fastest */

    struct row *rows, all; /* the slowest first, up to one with no call */
};

static uint32_t read_clock(void)
{
    return (uint32_t)(clock_nanoseconds() / TICK_NANOSECONDS);
}

static void measure_peak(struct profile *profile, struct jit *jit)
{
    int (*kernel)(float *) = (int (*)(float *))jit_find(jit, peak_symbol);
    for (int run = 0; run < PEAK_RUNS; run++) {
        float memory[MAX_LANES] = {0};
        double start = clock_seconds();
        kernel(memory);
        profile->peak = fmax(profile->peak, profile->peak_operations / (clock_seconds() - start));
    }
}

static void measure_entry(struct profile *profile, const struct loaded_model *model, int entry)
{
    const struct program *program = profile->program;
    struct kernel_counter *counters =
        (struct kernel_counter *)(model->memory + program->memory.counters_offset);
    struct model_call call = model_call_new(model, entry);
    tensor_files_feed(profile->inputs, &model->interface->entries.at[entry].inputs, 0, call.inputs);
    double seconds = profile->options->seconds ? *profile->options->seconds : usual_seconds;
    double start = clock_seconds();
    for (int run = 0; run < FEWEST_RUNS || clock_seconds() - start < seconds; run++) {
        memset(counters, 0, (size_t)program->calls.count * sizeof *counters);
        int status = model_call_invoke(&call);
        if (status != TFCC_OK)
            refuse_failed_call(model->arena, status, !profile->inputs);
        for (int i = 0; i < program->calls.count; i++) {
            struct kernel_counter *best = &profile->best[i];
            if (counters[i].calls > 0 && (best->calls == 0 || counters[i].ticks < best->ticks))
                *best = counters[i];
        }
    }
}

static void measure(struct loaded_model *model)
{
    struct profile *profile = model->context;
    progress_report(model->arena->diag, "measuring", 0, 0);
    measure_peak(profile, model->jit);
    for (int i = 0; i < model->interface->entries.count; i++)
        measure_entry(profile, model, i);
    measure_peak(profile, model->jit);
}

static void add_to_row(struct row *row, const struct kernel_call *call, struct kernel_counter best)
{
    struct kernel_work work = kernel_work(call->body);
    row->first = row->first ? row->first : call;
    row->count += (int64_t)best.calls;
    /* Whatever ran took some time, however coarse the clock. */
    row->seconds += 1e-9 * TICK_NANOSECONDS * fmax((double)best.ticks, 1);
    row->operations += work.operations * (double)best.calls;
    row->bytes += work.bytes * (double)best.calls;
}

static int slowest_first(const void *left, const void *right)
{
    const struct row *a = left, *b = right;
    return (a->seconds < b->seconds) - (a->seconds > b->seconds);
}

static void sum_rows(struct arena *arena, struct profile *profile)
{
    const struct program *program = profile->program;
    size_t kernels = (size_t)program->code->functions.count;
    profile->rows = ARENA_ARRAY(arena, struct row, kernels + 1);
    for (int i = 0; i < program->calls.count; i++) {
        const struct kernel_call *call = &program->calls.at[i];
        if (profile->best[i].calls == 0)
            continue;
        add_to_row(&profile->rows[call->kernel->id], call, profile->best[i]);
        add_to_row(&profile->all, call, profile->best[i]);
    }
    qsort(profile->rows, kernels, sizeof *profile->rows, slowest_first);
}

static void print_figures(struct text *text, const char *name, const struct row *row,
                          const struct profile *profile)
{
    double speed = row->operations / row->seconds;
    text_printf(text, "%-16s %6lld %10.1f %5.1f%% %8.1f %4.0f%% %9.3f %6.1f", name,
                (long long)row->count, 1e6 * row->seconds,
                100 * row->seconds / profile->all.seconds, speed / 1e9, 100 * speed / profile->peak,
                row->bytes / 1e6, row->bytes / row->seconds / 1e9);
}

static const char *profile_text(struct arena *arena, const struct profile *profile)
{
    if (!profile->all.first)
        return "The model runs no kernel: it only copies its inputs and constants.\n";
    struct text text = {.arena = arena};
    text_printf(&text, "%-16s %6s %10s %6s %8s %5s %9s %6s  %-44s %s\n", "kernel", "calls", "us",
                "time", "GFLOP/s", "peak", "MB", "GB/s", "shape", "nodes");
    for (const struct row *row = profile->rows; row->first; row++) {
        print_figures(&text, row->first->kernel->name, row, profile);
        text_printf(
            &text, "  %-44s %s\n", kernel_shape_text(arena, row->first->body),
            text_printable(arena, kernel_sources_text(arena, row->first->body, NAMED_SOURCES)));
    }
    print_figures(&text, "all", &profile->all, profile);
    text_printf(&text, "  of this core's measured peak, %.1f GFLOP/s\n", profile->peak / 1e9);
    if (profile->has_run_time_sizes)
        text_printf(&text,
                    "Some sizes are decided at run time. The times are real, but the shapes, and "
                    "the work and\nthe bytes behind each rate, are those of the bounds.\n");
    return text_string(&text);
}

static void add_figures(struct json *json, const struct row *row)
{
    json_integer(json, "calls", row->count);
    json_number(json, "seconds", row->seconds);
    json_number(json, "operations", row->operations);
    json_number(json, "bytes", row->bytes);
}

static const char *profile_json(const struct invocation *invocation, const struct profile *profile)
{
    struct json json = answer_json(invocation->arena, profile->options);
    json_string(&json, "cpu", invocation->target.cpu);
    json_bool(&json, "made_up_inputs", !profile->inputs);
    if (profile->has_run_time_sizes)
        json_bool(&json, "work_is_at_bounds", true);
    json_number(&json, "peak_operations_per_second", profile->peak);
    json_object(&json, "total");
    add_figures(&json, &profile->all);
    json_end(&json);
    json_array(&json, "kernels");
    for (const struct row *row = profile->rows; row->first; row++) {
        json_object(&json, NULL);
        answer_add_kernel_members(&json, row->first);
        add_figures(&json, row);
        json_end(&json);
    }
    return json_finish(&json);
}

enum status run_profile(struct invocation *invocation)
{
    struct arena *arena = invocation->arena;
    struct options *options = &invocation->options;
    tensor_file_list inputs = tensor_files_read(arena, options->input_files);
    if (options->code.stream.step == 0)
        tensor_files_offer_sizes(arena, inputs, options->steps, &options->import);
    options->code.counts_kernels = true;
    struct compilation compiled = compile_to_loops(arena, options, &invocation->target, NULL);

    struct profile profile = {
        .options = options,
        .program = &compiled.program,
        .inputs = tensor_files_for_inputs(arena, inputs, &compiled.interface, 1),
        .has_run_time_sizes = compiled.module->sizes.origins.count > 0,
        .peak_operations = add_peak_kernel(compiled.program.code, &invocation->target, peak_symbol),
        .best = ARENA_ARRAY(arena, struct kernel_counter, compiled.program.calls.count),
    };
    struct loaded_model model = {arena, &compiled.interface,
                                 .hook_symbol = compiled.interface.symbols.clock,
                                 .hook = (jit_function *)read_clock, .context = &profile};
    loaded_model_use(&model, emit_object(&compiled), measure);

    sum_rows(arena, &profile);
    answer_print(invocation, options->prints_json ? profile_json(invocation, &profile)
                                                  : profile_text(arena, &profile));
    return STATUS_DONE;
}
