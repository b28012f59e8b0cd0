/* From HLO to loop IR, and from that to an object or to C. */
#ifndef TFCC_DRIVER_STAGES_CODE_GENERATION_H
#define TFCC_DRIVER_STAGES_CODE_GENERATION_H

#include "driver/stages/compilation.h"
#include "driver/stages/ram_limit.h"
#include "support/file.h"

/* Sets the program, with its fingerprint and its descriptor. `trace_hook` is as in lower/options.h.
 */
void lower_model(struct compilation *compiled, const struct variants *variants,
                 struct economy economy, const char *trace_hook);

/* The object, or with --emit c the source, which includes that header. */
piece_list run_back_end(struct compilation *compiled, const struct output_options *output);

/* The object in one piece, for a caller that loads it or writes it by itself. */
struct bytes emit_object(struct compilation *compiled);

#endif
