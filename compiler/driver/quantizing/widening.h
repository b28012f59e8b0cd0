/* Mends an int8 model that misses --min-snr, by giving a few of its layers 16 bits. */
#ifndef TFCC_DRIVER_QUANTIZING_WIDENING_H
#define TFCC_DRIVER_QUANTIZING_WIDENING_H

#include "driver/quantizing/quantizing.h"

/* Measures the errors on the samples, after adding any such layers to `ranges`, which are the
 * request's. Where 16 bits would not be enough, it adds none. Without samples it returns NULL. */
const struct quantize_report *measure_and_widen(struct arena *arena,
                                                const struct quantize_request *request,
                                                struct ranges *ranges);

#endif
