/* Runs the float and the quantized model side by side on the samples. */
#ifndef TFCC_DRIVER_QUANTIZING_ERRORS_H
#define TFCC_DRIVER_QUANTIZING_ERRORS_H

#include "driver/options.h"
#include "quantize/ranges.h"

/* Adds the outputs' and the layers' errors to the report. */
void measure_errors(struct arena *arena, const struct options *options, const struct ranges *ranges,
                    struct quantize_report *report);

#endif
