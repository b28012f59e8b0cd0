#include "driver/profile.h"

#include "backend/jit.h"
#include "driver/compile.h"
#include "lower/profile.h"
#include "support/integer.h"
#include "support/text.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

enum { FEWEST_RUNS = 5, PEAK_RUNS = 200, NAMED_SOURCES = 2 };

static const double profile_seconds = 1;
static const char mark_symbol[] = "tfcc_profile_mark", peak_symbol[] = "tfcc_profile_peak";

struct tally {
    const struct kernel_call *call;
    double seconds, best; /* in this run, and in the run where it was fastest */
    int64_t count;        /* of calls in this run */
};

/* It lies just before the arena, where the generated code's hook finds it. */
struct stopwatch {
    double last;
    struct tally *tallies; /* for each kernel call */
};

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void mark(void *memory, int32_t call)
{
    struct stopwatch *watch = (struct stopwatch *)memory - 1;
    double time = now();
    watch->tallies[call].seconds += time - watch->last;
    watch->tallies[call].count++;
    watch->last = time;
}

static char *aligned(struct arena *arena, int64_t before, int64_t bytes)
{
    enum { ALIGN = 64 };
    char *memory = (char *)arena_array(arena, (size_t)(before + bytes + ALIGN), 1) + before;
    return memory + floor_mod(-(int64_t)(uintptr_t)memory, ALIGN);
}

/* Floats vary between 0 and 1. Integers are 0, which suits any index. */
static void **make_tensors(struct arena *arena, const interface_tensor_list *tensors)
{
    void **buffers = ARENA_ARRAY(arena, void *, tensors->count);
    for (int i = 0; i < tensors->count; i++) {
        const struct interface_tensor *tensor = &tensors->at[i];
        struct literal literal = {tensor->type, tensor->dims, tensor->count,
                                  aligned(arena, 0, tensor->bytes)};
        for (int64_t j = 0; j < literal.count && dtype_is(literal.type, TYPES_INEXACT); j++)
            literal_set_float(&literal, j, (double)(j * 37 % 101 + 1) / 102);
        buffers[i] = literal.data;
    }
    return buffers;
}

static double measure_peak(struct jit *jit, double operations)
{
    int (*kernel)(float *) = (int (*)(float *))jit_find(jit, peak_symbol);
    double best = INFINITY;
    for (int run = 0; run < PEAK_RUNS; run++) {
        float memory[MAX_LANES] = {0};
        double start = now();
        kernel(memory);
        best = fmin(best, now() - start);
    }
    return operations / best;
}

/* Runs each entry point again and again. Returns the status of a run that fails, or else 0. */
static int measure_calls(struct arena *arena, struct jit *jit, const struct compilation *compiled,
                         struct tally *tallies)
{
    const struct interface *interface = &compiled->interface;
    char *memory = aligned(arena, sizeof(struct stopwatch), compiled->program.memory.arena_bytes);
    struct stopwatch *watch = (struct stopwatch *)memory - 1;
    watch->tallies = tallies;
    int status = ((int (*)(void *))jit_find(jit, interface->symbols.init))(memory);
    for (int i = 0; i < interface->entries.count; i++) {
        int (*invoke)(void *, void **, void **) =
            (int (*)(void *, void **, void **))jit_find(jit, interface->symbols.entries[i].invoke);
        void **inputs = make_tensors(arena, &interface->entries.at[i].inputs);
        void **outputs = make_tensors(arena, &interface->entries.at[i].outputs);
        double start = now();
        for (int run = 0; status == 0 && (run < FEWEST_RUNS || now() - start < profile_seconds);
             run++) {
            for (int j = 0; j < compiled->program.calls.count; j++)
                if (tallies[j].call->entry == i)
                    tallies[j] = (struct tally){tallies[j].call, 0, tallies[j].best, 0};
            watch->last = now();
            status = invoke(memory, inputs, outputs);
            for (int j = 0; j < compiled->program.calls.count; j++)
                if (tallies[j].count > 0)
                    tallies[j].best = fmin(tallies[j].best, tallies[j].seconds);
        }
    }
    return status;
}

/* All the calls of one kernel. */
struct row {
    const struct kernel_call *first;
    int64_t count;
    double seconds, operations, bytes;
};

static int slowest_first(const void *left, const void *right)
{
    const struct row *a = left, *b = right;
    return (a->seconds < b->seconds) - (a->seconds > b->seconds);
}

static void print_figures(struct text *text, const char *name, const struct row *row,
                          double all_seconds, double peak)
{
    text_printf(text, "%-16s %6lld %10.1f %5.1f%% %8.1f %4.0f%% %9.3f %6.1f", name,
                (long long)row->count, 1e6 * row->seconds, 100 * row->seconds / all_seconds,
                row->operations / row->seconds / 1e9, 100 * row->operations / row->seconds / peak,
                row->bytes / 1e6, row->bytes / row->seconds / 1e9);
}

static const char *table(struct arena *arena, const struct program *program,
                         const struct tally *tallies, double peak)
{
    int kernels = program->code->functions.count;
    struct row *rows = ARENA_ARRAY(arena, struct row, kernels), all = {0};
    for (int i = 0; i < program->calls.count; i++) {
        const struct tally *tally = &tallies[i];
        struct kernel_work work = kernel_work(tally->call->body);
        struct row *sums[] = {&rows[tally->call->kernel->id], &all};
        for (size_t j = 0; j < COUNT_OF(sums) && tally->count > 0; j++)
            *sums[j] = (struct row){sums[j]->first ? sums[j]->first : tally->call,
                                    sums[j]->count + tally->count, sums[j]->seconds + tally->best,
                                    sums[j]->operations + work.operations * (double)tally->count,
                                    sums[j]->bytes + work.bytes * (double)tally->count};
    }
    if (!all.first)
        return "The model runs no kernel: it only copies its inputs and constants.\n";
    qsort(rows, (size_t)kernels, sizeof *rows, slowest_first);

    struct text text = {.arena = arena};
    text_printf(&text, "%-16s %6s %10s %6s %8s %5s %9s %6s  %-44s %s\n", "kernel", "calls", "us",
                "time", "GFLOP/s", "peak", "MB", "GB/s", "shape", "nodes");
    for (const struct row *row = rows; row < rows + kernels && row->first; row++) {
        print_figures(&text, row->first->kernel->name, row, all.seconds, peak);
        text_printf(
            &text, "  %-44s %s\n", kernel_shape_text(arena, row->first->body),
            text_printable(arena, kernel_sources_text(arena, row->first->body, NAMED_SOURCES)));
    }
    print_figures(&text, "all", &all, all.seconds, peak);
    text_printf(&text, "  of this core's measured peak, %.1f GFLOP/s\n", peak / 1e9);
    return text_string(&text);
}

const char *profile(struct arena *arena, const struct options *options, const struct target *target)
{
    struct compilation compiled = compile_to_loops(arena, options, target, mark_symbol);
    const struct program *program = &compiled.program;
    double peak_operations = add_peak_kernel(program->code, target, peak_symbol);
    struct tally *tallies = ARENA_ARRAY(arena, struct tally, program->calls.count);
    for (int i = 0; i < program->calls.count; i++)
        tallies[i] = (struct tally){.call = &program->calls.at[i], .best = INFINITY};

    struct jit *jit = jit_load(arena, emit_object(&compiled, target));
    jit_define(jit, mark_symbol, (jit_function *)mark);
    double peak = measure_peak(jit, peak_operations);
    int status = measure_calls(arena, jit, &compiled, tallies);
    peak = fmax(peak, measure_peak(jit, peak_operations));
    jit_unload(jit);
    if (status != 0)
        diag_raise(arena->diag,
                   "the model stopped with error code %d on the made-up inputs; pin the inputs "
                   "that it checks with --set, or cut the check off with --input",
                   status);
    return table(arena, program, tallies, peak);
}
