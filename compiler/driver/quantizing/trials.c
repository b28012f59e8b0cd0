#include "driver/quantizing/trials.h"

#include "driver/quantizing/errors.h"

#include <math.h>

enum { DEFAULT_LEAST_SNR = 10 }; /* the error is then a third of the signal */

double least_snr(const struct quantize_request *request)
{
    return request->choices->least_snr ? *request->choices->least_snr : DEFAULT_LEAST_SNR;
}

double worst_merit(const struct quantize_report *report)
{
    double worst = INFINITY;
    for (int i = 0; i < report->outputs.count; i++)
        worst = fmin(worst, report->outputs.at[i].merit);
    return worst;
}

struct error_trial {
    struct arena arena;
    const struct quantize_request *request;
    struct quantize_report report;
};

static void run_trial(void *context)
{
    struct error_trial *trial = context;
    trial->report = measure_errors(&trial->arena, trial->request);
}

double trial_merit(const struct diag *diag, const struct quantize_request *request)
{
    struct diag own = {.progress = diag->progress};
    struct error_trial trial = {{.diag = &own}, request, {0}};
    const struct quantize_report *report = &trial.report;
    bool counts = diag_try(&own, run_trial, &trial) &&
                  (report->float_products == 0 ||
                   report->fixed_products + report->dynamic_products + report->narrow_products > 0);
    double merit = counts ? worst_merit(report) : NAN;
    arena_free(&trial.arena);
    diag_free(&own);
    return merit;
}
