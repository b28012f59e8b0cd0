/* What the histories hold before the first call: what endless silence would have left in them. */
#ifndef TFCC_PASSES_STREAMING_SILENCE_H
#define TFCC_PASSES_STREAMING_SILENCE_H

#include "passes/streaming/stream_plan.h"

/* A state for each of the plan's `kept`, when every element of the input has been `silence`. */
const struct literal **states_after_silence(const struct stream_plan *plan, int64_t silence);

#endif
