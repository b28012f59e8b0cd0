#include "driver/running/window.h"

#include <string.h>

struct sliding_window sliding_window_new(struct arena *arena, const struct interface *interface)
{
    struct sliding_window window = {interface->stream, NULL};
    if (window.stream.step == 0)
        return window;
    const struct interface_tensor *input = &interface->entries.at[0].inputs.at[window.stream.input];
    window.frames = literal_new(arena, input->type,
                                dims_with(input->dims, window.stream.axis, window.stream.window));
    for (int64_t i = 0; i < window.frames->count; i++)
        literal_set_int(window.frames, i, input->zero_point);
    return window;
}

void slide_window(const struct sliding_window *window, const struct literal *newest)
{
    struct literal *frames = window->frames;
    size_t frame =
        (size_t)(dims_strides(frames->dims).at[window->stream.axis] * dtype_bytes(frames->type));
    size_t row = frame * (size_t)window->stream.window, step = frame * (size_t)window->stream.step;
    for (size_t i = 0; i < literal_bytes(frames) / row; i++) {
        char *at = (char *)frames->data + i * row;
        memmove(at, at + step, row - step);
        memcpy(at + row - step, (const char *)newest->data + i * step, step);
    }
}
