/* Measuring a model under other options than those that were given. */
#ifndef TFCC_DRIVER_QUANTIZING_TRIALS_H
#define TFCC_DRIVER_QUANTIZING_TRIALS_H

#include "driver/quantizing/quantizing.h"

/* What --min-snr asks for. */
double least_snr(const struct quantize_request *request);

/* That of the worst output. */
double worst_merit(const struct quantize_report *report);

/* The worst merit under that request. It is NaN, which meets no limit, if the model cannot be
 * compiled so, or if nothing in it would be quantized. */
double trial_merit(const struct diag *diag, const struct quantize_request *request);

#endif
