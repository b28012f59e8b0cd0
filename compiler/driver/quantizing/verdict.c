#include "driver/quantizing/verdict.h"

#include "driver/quantizing/error_text.h"
#include "driver/quantizing/trials.h"

#include <math.h>

enum { MOST_NAMED_LAYERS = 3 };

/* Measures the model under other options, and advises them if it holds and is still quantized. */
static bool advise(struct arena *arena, const struct quantize_request *request, const char *change)
{
    double merit = trial_merit(arena->diag, request);
    bool holds = merit >= least_snr(request);
    if (holds)
        diag_report(arena->diag, "  %s, it holds: %s.", change,
                    isinf(merit) ? "no error shows" : text_format(arena, "%.1f dB", merit));
    return holds;
}

static bool advise_float_io(struct arena *arena, struct quantize_request request)
{
    struct quantize_choices choices = *request.choices;
    request.choices = &choices;
    bool was_asked = choices.quantizes_io;
    choices.quantizes_io = false;
    return was_asked &&
           advise(arena, &request,
                  "Without --quantize-io, which gives each input and output only one scale");
}

/* Without --quantize-io, widening has tried as much already. */
static bool advise_wide_io(struct arena *arena, struct quantize_request request)
{
    struct quantize_choices choices = *request.choices;
    request.choices = &choices;
    bool has_narrow_io = choices.quantizes_io && choices.mode == QUANTIZE_INT8;
    choices.mode = QUANTIZE_INT16;
    return has_narrow_io && advise(arena, &request, "With --quantize int16");
}

static bool advise_float_layers(struct arena *arena, struct quantize_request request,
                                const struct quantize_report *report)
{
    struct quantize_choices choices = *request.choices;
    request.choices = &choices;
    string_list given = choices.kept, *kept = &choices.kept;
    *kept = (string_list){0};
    for (int i = 0; i < given.count; i++)
        VEC_PUSH(arena, kept, given.at[i]);
    const char *change = "With";
    for (int i = 0; i < report->layers.count && i < MOST_NAMED_LAYERS; i++) {
        VEC_PUSH(arena, kept, report->layers.at[i].name);
        change = text_format(arena, "%s --keep-float %s", change,
                             text_shell_word(arena, report->layers.at[i].name));
        if (advise(arena, &request, change))
            return true;
    }
    return false;
}

/* Up to fp16 the modes are in order, each gentler than the one before. bf16 is just short of it. */
static bool advise_mode(struct arena *arena, struct quantize_request request)
{
    struct quantize_choices choices = *request.choices;
    struct import_options import = *request.import;
    request = (struct quantize_request){&import, &choices, NULL};
    const char *dropped =
        text_format(arena, "%s%s%s", choices.quantizes_io ? " and no --quantize-io" : "",
                    choices.ranges_path ? " and no --ranges" : "",
                    choices.saved_ranges_path ? " and no --save-ranges" : "");
    choices.quantizes_io = import.takes_trained_ranges = false;
    if (has_fixed_ranges(choices.mode))
        choices.mode = QUANTIZE_INT16;
    if (choices.mode == QUANTIZE_BF16)
        choices.mode = QUANTIZE_FP16 - 1;
    while (choices.mode < QUANTIZE_FP16) {
        choices.mode++;
        if (advise(arena, &request,
                   text_format(arena, "With --quantize %s%s", quantize_mode_name(choices.mode),
                               dropped)))
            return true;
    }
    return false;
}

static void report_losses(struct arena *arena, const struct quantize_request *request,
                          const struct quantize_report *report)
{
    diag_report(arena->diag, "%s loses too much under --quantize %s; --min-snr asks for %g dB",
                request->import->model_path, quantize_mode_name(report->mode), least_snr(request));
    for (int i = 0; i < report->outputs.count; i++)
        if (report->outputs.at[i].merit < least_snr(request))
            diag_report(arena->diag, "  Output %s.",
                        output_error_text(arena, &report->outputs.at[i], report->sample_count));
    for (int i = 0; i < report->layers.count && i < MOST_NAMED_LAYERS; i++)
        diag_report(arena->diag, "  %s %s.", i ? "Then comes" : "Most is lost at",
                    layer_error_text(arena, &report->layers.at[i]));
}

void judge_quantizing(struct arena *arena, const struct quantize_request *request,
                      const struct quantize_report *measured, struct quantize_report *report)
{
    if (!measured)
        return;
    report->sample_count = measured->sample_count;
    report->outputs = measured->outputs;
    report->layers = measured->layers;
    if (worst_merit(report) >= least_snr(request))
        return;

    report_losses(arena, request, report);
    bool has_remedy =
        advise_float_io(arena, *request) || advise_float_layers(arena, *request, report);
    has_remedy |= advise_wide_io(arena, *request);
    if (!advise_mode(arena, *request) && !has_remedy)
        diag_report(arena->diag,
                    "  No gentler mode holds on these samples, so leave out --quantize.");
    diag_raise(arena->diag, "  To accept the loss, give a lower --min-snr, or --min-snr off.");
}
