/* The whole window that the calls of a stream have fed so far. */
#ifndef TFCC_DRIVER_RUNNING_WINDOW_H
#define TFCC_DRIVER_RUNNING_WINDOW_H

#include "backend/interface/interface.h"

struct sliding_window {
    struct interface_stream stream;
    struct literal *frames; /* NULL if the model is no stream */
};

/* It starts as zeros. */
struct sliding_window sliding_window_new(struct arena *arena, const struct interface *interface);

void slide_window(const struct sliding_window *window, const struct literal *newest);

#endif
