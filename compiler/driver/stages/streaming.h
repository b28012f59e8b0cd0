/* What --stream asks of a compilation. */
#ifndef TFCC_DRIVER_STAGES_STREAMING_H
#define TFCC_DRIVER_STAGES_STREAMING_H

#include "driver/stages/compilation.h"
#include "passes/options.h"

/* Checks the option against the model as it was imported, and records it in the interface. */
void choose_stream(struct compilation *compiled);

/* Comes after quantizing, for each variant. It does nothing without --stream. */
void stream_model(struct compilation *compiled, struct hlo_module *module,
                  const struct pass_options *passes);

#endif
