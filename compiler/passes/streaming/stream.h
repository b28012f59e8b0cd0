/* Streaming: turns a model that takes a whole window into one that takes only its newest frames.
 *
 * timing.h follows the time axis, stream_plan.h decides what to keep, and call_graph.h builds the
 * graph of a call. It comes after quantizing, so the integers are those of the windowed model. */
#ifndef TFCC_PASSES_STREAMING_STREAM_H
#define TFCC_PASSES_STREAMING_STREAM_H

#include "hlo/graph.h"

struct stream_request {
    int input, axis;
    int64_t step;     /* from 1 to the length of that axis */
    int64_t silence;  /* the element that fills the window before the first call */
    bool signs_bytes; /* the state holds a u8 as an s8 of 128 less, as a variant for another CPU
                         would */
};

/* The module has one entry point, whose shapes are fixed, and has been simplified. Its histories
 * become variables, after those that it has. Raises an error if the strides do not allow the step.
 */
void stream_module(struct hlo_module *module, struct stream_request request);

#endif
