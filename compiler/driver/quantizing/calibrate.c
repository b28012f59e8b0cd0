#include "driver/quantizing/calibrate.h"

#include "driver/quantizing/samples.h"
#include "driver/quantizing/watched_model.h"
#include "quantize/channel_peaks.h"
#include "quantize/histogram.h"
#include "quantize/watches.h"
#include "support/progress.h"

struct tally {
    int64_t rows; /* of channels; 0 in a branch that no sample took */
    struct histogram *histogram;
    struct channel_peaks peaks;
    double *sums;
};

struct calibration {
    struct arena *arena;
    const struct samples *samples;
    struct watch_list watches;
    struct tally *tallies;
    int64_t sequence; /* the one that is running */
};

static void see(void *context, int index, const float *values)
{
    const struct calibration *calibration = context;
    struct watch *watch = &calibration->watches.items.at[index];
    struct tally *tally = &calibration->tallies[index];
    int64_t count = keep_real_values(calibration->arena, watch, &values);
    tally->rows += ceil_div(count, watch->channels);
    if (watch->kind == RECORD_RANGE) {
        histogram_add(tally->histogram, values, count);
        if (watch->has_shares)
            channel_peaks_add(&tally->peaks, calibration->sequence, values, count);
        return;
    }
    for (const float *row = values; row + watch->channels <= values + count; row += watch->channels)
        for (int64_t c = 0; c < watch->channels; c++)
            tally->sums[c] += row[c];
}

static void run_samples(struct loaded_model *model)
{
    struct calibration *calibration = model->context;
    for (int entry = 0; entry < model->interface->entries.count; entry++) {
        const struct samples *samples = &calibration->samples[entry];
        struct model_call call = model_call_new(model, entry);
        int64_t calls = samples->sequences * samples->steps;
        for (int64_t i = 0; i < calls; i++) {
            progress_report(model->arena->diag, "calibrating", i, calls);
            if (i % samples->steps == 0)
                loaded_model_reset(model);
            calibration->sequence = i / samples->steps;
            samples_feed(samples, i / samples->steps, i % samples->steps, call.inputs);
            watched_model_call(&call, i / samples->steps);
        }
    }
}

/* A tensor that was not finite gets no range, and so stays float. */
static void add_record(struct arena *arena, struct ranges *ranges, const struct watch *watch,
                       const struct tally *tally)
{
    if (watch->kind == RECORD_MEANS) {
        struct literal *means = literal_new(arena, DTYPE_F32, DIMS(watch->channels));
        for (int64_t c = 0; c < watch->channels; c++)
            literal_set_float(means, c, tally->sums[c] /= (double)tally->rows);
        if (is_finite_literal(means))
            ranges_add(arena, ranges, RECORD_MEANS, watch->name, tally->sums, watch->channels);
    } else if (histogram_is_finite(tally->histogram)) {
        struct bounds range = watch->keeps_extremes
                                  ? (struct bounds){tally->histogram->least, tally->histogram->most}
                                  : histogram_best_range(tally->histogram);
        ranges_add(arena, ranges, RECORD_RANGE, watch->name, (double[]){range.least, range.most},
                   2);
        const double *shares =
            watch->has_shares ? channel_shares(arena, &tally->peaks, range) : NULL;
        if (shares)
            ranges_add(arena, ranges, RECORD_SHARES, watch->name, shares, watch->channels);
    }
}

void calibrate(struct arena *arena, const struct import_options *import, string_list files,
               struct ranges *ranges)
{
    struct watched_model *model = watched_model_new(arena, import, QUANTIZE_INT8);
    struct calibration calibration = {arena,
                                      samples_read(arena, files, &model->interface, import->batch),
                                      .watches = {.items = {0}}};
    watch_for_calibration(&calibration.watches, model->module);
    int count = calibration.watches.items.count;
    const struct watch *watches = calibration.watches.items.at;
    struct tally *tallies = calibration.tallies = ARENA_ARRAY(arena, struct tally, count);
    for (int i = 0; i < count; i++) {
        if (watches[i].kind == RECORD_RANGE)
            tallies[i].histogram = ARENA_NEW(arena, struct histogram);
        else
            tallies[i].sums = ARENA_ARRAY(arena, double, watches[i].channels);
        if (watches[i].has_shares)
            tallies[i].peaks = channel_peaks_new(arena, watches[i].channels);
    }

    model->see = see;
    model->context = &calibration;
    watched_model_use(model, run_samples);
    for (int i = 0; i < count; i++)
        if (tallies[i].rows > 0 && !ranges_find(ranges, watches[i].kind, watches[i].name))
            add_record(arena, ranges, &watches[i], &tallies[i]);
}
