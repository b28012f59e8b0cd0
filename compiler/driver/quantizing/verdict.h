/* Refuses a model that quantizing has ruined, and finds out what would serve in its place. */
#ifndef TFCC_DRIVER_QUANTIZING_VERDICT_H
#define TFCC_DRIVER_QUANTIZING_VERDICT_H

#include "driver/quantizing/quantizing.h"

/* Adds the measured errors, which may be NULL, to the report, and raises one below --min-snr. */
void judge_quantizing(struct arena *arena, const struct quantize_request *request,
                      const struct quantize_report *measured, struct quantize_report *report);

#endif
