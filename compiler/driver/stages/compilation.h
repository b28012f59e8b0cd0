/* What the stages have made of a model so far. */
#ifndef TFCC_DRIVER_STAGES_COMPILATION_H
#define TFCC_DRIVER_STAGES_COMPILATION_H

#include "backend/interface/interface.h"
#include "driver/options/stage_options.h"
#include "driver/stages/dump.h"
#include "quantize/ranges.h"
#include "support/file.h"

struct compilation {
    const char *model_path;
    struct code_options options;
    const struct target *target;
    struct dump dump;

    const struct hlo_module *module; /* of the first variant */
    struct interface interface;
    struct ranges *ranges; /* or NULL */
    struct quantize_report quantization;
    struct program program;
    int64_t code_bytes;          /* once it is an object */
    struct bytes weights_source; /* once it is C, if its weights have a file of their own */
};

#endif
