/* Seeded random models of a signal, and the windows that a stream of it passes through. */
#ifndef TFCC_TESTS_RANDOM_STREAM_H
#define TFCC_TESTS_RANDOM_STREAM_H

#include "harness/tensors.h"

struct signal_model {
    struct hlo_module *module;
    int axis; /* of time, in the first input. The second is a vector of two gains */
};

/* Layers along time, with reshapes and transposes between them, and some ops that cannot be
 * streamed. The type is s32, for exact results, or f32. A seed always gives the same model. */
struct signal_model random_signal_model(int seed, enum dtype type);

/* The window after it has taken those frames. */
const struct literal *window_after(const struct literal *window, const struct literal *newest,
                                   int axis);

#endif
