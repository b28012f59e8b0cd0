#include "driver/commands/bench.h"

#include "driver/commands/answer.h"
#include "driver/commands/run.h"
#include "driver/compile.h"
#include "driver/reports/summary_json.h"
#include "driver/running/loaded_model.h"
#include "driver/running/tensor_files.h"
#include "driver/stages/code_generation.h"
#include "support/clock.h"
#include "support/integer.h"
#include "support/progress.h"

#include <math.h>
#include <stdlib.h>

enum { FEWEST_SAMPLES = 5, MOST_SAMPLES = 1000000 };

static const double usual_seconds = 1, warm_up_seconds = 0.1;
static const double shortest_sample = 2e-6; /* reading the clock adds about 1% to it */

struct latency {
    double first; /* with cold caches and untouched pages */
    struct spread spread;
    int samples;
    int64_t calls_per_sample;
};

struct bench {
    const struct options *options;
    const struct tensor_file *inputs;
    struct latency *latencies; /* by entry */
};

void check_bench_options(struct arena *arena, struct options *options)
{
    check_runs_here(arena, options);
    if (options->samples && options->seconds)
        diag_raise(arena->diag, "--runs and --seconds both say how long to measure; give one");
    if (options->samples > MOST_SAMPLES)
        diag_raise(arena->diag, "--runs takes at most %d; for more, give --seconds", MOST_SAMPLES);
}

static int ascending(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static double percentile(const double *sorted, int64_t count, int percent)
{
    return sorted[ceil_div(count * percent, 100) - 1];
}

struct spread spread_of(double *samples, int count)
{
    qsort(samples, (size_t)count, sizeof *samples, ascending);
    double mean = 0, squares = 0;
    for (int i = 0; i < count; i++)
        mean += samples[i] / count;
    for (int i = 0; i < count; i++)
        squares += (samples[i] - mean) * (samples[i] - mean);
    return (struct spread){.least = samples[0],
                           .median = percentile(samples, count, 50),
                           .p90 = percentile(samples, count, 90),
                           .p99 = percentile(samples, count, 99),
                           .most = samples[count - 1],
                           .mean = mean,
                           .deviation = count > 1 ? sqrt(squares / (count - 1)) : 0};
}

/* The seconds for each of so many calls in a row. */
static double time_calls(const struct bench *bench, const struct model_call *call, int64_t count)
{
    int status = TFCC_OK;
    int64_t start = clock_nanoseconds();
    for (int64_t i = 0; i < count && status == TFCC_OK; i++)
        status = model_call_invoke(call);
    int64_t end = clock_nanoseconds();
    if (status != TFCC_OK)
        refuse_failed_call(call->model->arena, status, !bench->inputs);
    return 1e-9 * (double)(end - start) / (double)count;
}

/* Returns how many calls it takes to fill a sample. */
static int64_t warm_up(const struct bench *bench, const struct model_call *call, double sample)
{
    int64_t calls = 1;
    double start = clock_seconds();
    while (clock_seconds() - start < warm_up_seconds)
        if (time_calls(bench, call, calls) * (double)calls < sample)
            calls *= 2;
    return calls;
}

static struct latency measure(const struct bench *bench, const struct model_call *call)
{
    struct arena *arena = call->model->arena;
    int64_t wanted = bench->options->samples;
    double seconds = bench->options->seconds ? *bench->options->seconds : usual_seconds;
    struct latency latency = {.first = time_calls(bench, call, 1)};
    latency.calls_per_sample = warm_up(bench, call, fmax(shortest_sample, seconds / MOST_SAMPLES));

    VEC(double) samples = {0};
    double start = clock_seconds(), share = 0;
    do {
        progress_report(arena->diag, "measuring", (int64_t)(100 * share), 100);
        double sample = time_calls(bench, call, latency.calls_per_sample);
        VEC_PUSH(arena, &samples, sample);
        share = (double)samples.count / (double)(wanted ? wanted : FEWEST_SAMPLES);
        if (!wanted && seconds > 0)
            share = fmin(share, (clock_seconds() - start) / seconds);
    } while (share < 1);
    latency.samples = samples.count;
    latency.spread = spread_of(samples.at, samples.count);
    return latency;
}

static void measure_entries(struct loaded_model *model)
{
    const struct bench *bench = model->context;
    for (int i = 0; i < model->interface->entries.count; i++) {
        struct model_call call = model_call_new(model, i);
        tensor_files_feed(bench->inputs, &model->interface->entries.at[i].inputs, 0, call.inputs);
        loaded_model_reset(model);
        bench->latencies[i] = measure(bench, &call);
    }
}

static const char *time_text(struct arena *arena, double seconds)
{
    static const char *const units[] = {"s", "ms", "us", "ns"};
    size_t unit = 0;
    for (; seconds < 1 && unit + 1 < COUNT_OF(units); unit++)
        seconds *= 1000;
    return text_format(arena, "%.*f %s", (seconds < 100) + (seconds < 10), seconds, units[unit]);
}

static void print_latency(struct text *out, const struct latency *latency, struct run_work work)
{
    struct arena *arena = out->arena;
    const struct spread *spread = &latency->spread;
    text_printf(out, "  median     %s", time_text(arena, spread->median));
    if (work.certainty == WORK_UNKNOWN)
        text_printf(out, "; no GFLOP/s, since a loop's length is not known");
    else if (work.multiply_adds > 0)
        text_printf(out, ", or %s%.1f GFLOP/s", work.certainty == WORK_AT_MOST ? "at most " : "",
                    2e-9 * work.multiply_adds / spread->median);
    text_printf(out, "\n  spread     least %s, p90 %s, p99 %s, most %s\n",
                time_text(arena, spread->least), time_text(arena, spread->p90),
                time_text(arena, spread->p99), time_text(arena, spread->most));
    text_printf(out, "  mean       %s, with a standard deviation of %s\n",
                time_text(arena, spread->mean), time_text(arena, spread->deviation));
    text_printf(out, "  first run  %s\n", time_text(arena, latency->first));
    text_printf(out, "  runs       %d", latency->samples);
    if (latency->calls_per_sample > 1)
        text_printf(out, ", each the mean of %lld calls", (long long)latency->calls_per_sample);
    text_printf(out, "\n");
}

/* The sizes that were given to the entry, as "height = 480, width = 640". */
static const char *sizes_given(struct arena *arena, const struct interface_entry *entry,
                               const struct tensor_file *files)
{
    struct text text = {.arena = arena};
    for (int place = 0; place < entry->sizes.count && entry->sizes.at[place].is_given; place++) {
        int64_t size = entry->sizes.at[place].range.most;
        for (int i = 0; files && i < entry->inputs.count; i++) {
            int axis = dims_find(entry->inputs.at[i].size_places, place);
            size = axis < 0 ? size : files[i].step_dims.at[axis];
        }
        text_printf(&text, "%s%s = %lld", place ? ", " : "", entry->sizes.at[place].name,
                    (long long)size);
    }
    return text_string(&text);
}

static const char *bench_text(const struct invocation *invocation, const struct bench *bench,
                              const struct compilation *compiled, int threads)
{
    struct arena *arena = invocation->arena;
    struct text out = {.arena = arena};
    text_printf(&out, "%s, for %s, on %d thread%s%s:\n",
                text_printable(arena, bench->options->import.model_path), invocation->target.cpu,
                threads, threads > 1 ? "s" : "", bench->inputs ? "" : ", with made-up inputs");
    for (int i = 0; i < compiled->interface.entries.count; i++) {
        const char *key = compiled->interface.entries.at[i].key;
        if (*key)
            text_printf(&out, "  signature  %s\n", text_printable(arena, key));
        const char *sizes = sizes_given(arena, &compiled->interface.entries.at[i], bench->inputs);
        if (*sizes)
            text_printf(&out, "  sizes      %s\n", sizes);
        /* The work at the bounds says nothing of the speed at other sizes. */
        print_latency(&out, &bench->latencies[i],
                      compiled->module->sizes.origins.count > 0
                          ? (struct run_work){0}
                          : graph_work(compiled->module->entries.at[i]->graph));
    }
    return text_string(&out);
}

static void add_latency_members(struct json *json, const struct latency *latency)
{
    json_integer(json, "runs", latency->samples);
    json_integer(json, "calls_per_run", latency->calls_per_sample);
    json_object(json, "seconds");
    json_number(json, "first", latency->first);
    json_number(json, "min", latency->spread.least);
    json_number(json, "median", latency->spread.median);
    json_number(json, "p90", latency->spread.p90);
    json_number(json, "p99", latency->spread.p99);
    json_number(json, "max", latency->spread.most);
    json_number(json, "mean", latency->spread.mean);
    json_number(json, "stddev", latency->spread.deviation);
    json_end(json);
}

static const char *bench_json(const struct invocation *invocation, const struct bench *bench,
                              const struct compilation *compiled, int threads)
{
    struct json json = answer_json(invocation->arena, bench->options);
    json_string(&json, "cpu", invocation->target.cpu);
    json_integer(&json, "threads", threads);
    json_bool(&json, "made_up_inputs", !bench->inputs);
    json_array(&json, "signatures");
    for (int i = 0; i < compiled->interface.entries.count; i++) {
        const char *key = compiled->interface.entries.at[i].key;
        json_object(&json, NULL);
        json_string(&json, "key", *key ? key : NULL);
        add_multiply_adds(&json, graph_work(compiled->module->entries.at[i]->graph));
        add_latency_members(&json, &bench->latencies[i]);
        json_end(&json);
    }
    return json_finish(&json);
}

enum status run_bench(struct invocation *invocation)
{
    struct arena *arena = invocation->arena;
    struct options *options = &invocation->options;
    tensor_file_list inputs = tensor_files_read(arena, options->input_files);
    if (options->code.stream.step == 0)
        tensor_files_offer_sizes(arena, inputs, options->steps, &options->import);
    struct compilation compiled = compile_to_loops(arena, options, &invocation->target, NULL);

    struct bench bench = {options, tensor_files_for_inputs(arena, inputs, &compiled.interface, 1),
                          ARENA_ARRAY(arena, struct latency, compiled.interface.entries.count)};
    struct loaded_model model = {arena, &compiled.interface, options->code.threads,
                                 .context = &bench};
    loaded_model_use(&model, emit_object(&compiled), measure_entries);

    int threads = (int)max64(options->code.threads, 1);
    answer_print(invocation, options->prints_json
                                 ? bench_json(invocation, &bench, &compiled, threads)
                                 : bench_text(invocation, &bench, &compiled, threads));
    return STATUS_DONE;
}
