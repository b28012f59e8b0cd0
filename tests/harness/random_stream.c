#include "harness/random_stream.h"

#include "hlo/builder.h"
#include "hlo/rewrite.h"
#include "hlo/window.h"
#include "support/text.h"

/* Between layers, the signal is [1, time, width, channels]. */
enum { TIME = 1, WIDTH = 2, CHANNELS = 3 };

struct signal_maker {
    struct random random;
    struct hlo_graph *graph;
    struct hlo_node *gains;
    enum dtype type;
    hlo_node_list earlier;
};

typedef struct hlo_node *signal_layer(struct signal_maker *m, struct hlo_node *x);

static int64_t pick(struct signal_maker *m, int64_t least, int64_t most)
{
    return random_int(&m->random, least, most);
}

static struct hlo_node *weights(struct signal_maker *m, struct dims dims)
{
    return hlo_constant(m->graph, random_literal(&m->random, m->type, dims));
}

/* Unpadded, padded as SAME, causal, or anyhow. */
static struct window_axis any_window(struct signal_maker *m, int64_t length)
{
    struct window_axis window = {length, pick(m, 1, 4), pick(m, 0, 3) ? 1 : pick(m, 2, 3), 1, 1, 0,
                                 0};
    window.dilation = pick(m, 0, 2) ? 1 : pick(m, 2, 6);
    int64_t reach = (window.taps - 1) * window.dilation, padding = pick(m, 0, 3);
    if (padding == 3) {
        window.low = pick(m, 0, 4);
        window.high = pick(m, 0, 4);
    } else {
        window.low = reach * padding / 2;
        window.high = padding == 1 ? reach - window.low : 0;
    }
    if (window_positions(window) == 0)
        window.low = reach;
    return window;
}

static struct hlo_node *convolve(struct signal_maker *m, struct hlo_node *x)
{
    struct window_axis window = any_window(m, hlo_dim(x, TIME));
    int64_t channels = hlo_dim(x, CHANNELS), across = pick(m, 0, 1);
    int64_t groups = pick(m, 0, 2) ? 1 : channels;
    int64_t outputs = groups > 1 || pick(m, 0, 1) ? channels : pick(m, 1, 4);
    struct hlo_attrs attrs = {.low = DIMS(window.low, across),
                              .high = DIMS(window.high, 0),
                              .strides = DIMS(window.stride, 1),
                              .dilations = DIMS(window.dilation, 1),
                              .groups = groups};
    x = hlo_convolution(
        m->graph, x, weights(m, DIMS(window.taps, 1 + across, channels / groups, outputs)), &attrs);
    return hlo_with(m->graph, HLO_MAX, hlo_add(m->graph, x, weights(m, DIMS(outputs))), -2);
}

/* A sum is scaled by how much of its window was inside, as an average is. */
static struct hlo_node *pool(struct signal_maker *m, struct hlo_node *x)
{
    struct window_axis window = any_window(m, hlo_dim(x, TIME));
    struct hlo_attrs attrs = {.window = DIMS(1, window.taps, 1, 1),
                              .low = DIMS(0, window.low, 0, 0),
                              .high = DIMS(0, window.high, 0, 0),
                              .strides = DIMS(1, window.stride, 1, 1),
                              .dilations = DIMS(1, window.dilation, 1, 1)};
    if (pick(m, 0, 1))
        return hlo_with(m->graph, HLO_MAX, hlo_reduce_window(m->graph, HLO_MAX, x, &attrs), -2);
    struct hlo_node *ones = hlo_filled(m->graph, m->type, x->dims, 1);
    return hlo_mul(m->graph, hlo_reduce_window(m->graph, HLO_ADD, x, &attrs),
                   hlo_reduce_window(m->graph, HLO_ADD, ones, &attrs));
}

/* With some stretch of an earlier signal, which need not have the same pace. */
static struct hlo_node *merge(struct signal_maker *m, struct hlo_node *x)
{
    struct hlo_node *other = m->earlier.at[pick(m, 0, m->earlier.count - 1)];
    int64_t spare = hlo_dim(other, TIME) - hlo_dim(x, TIME);
    if (spare < 0 || hlo_dim(other, WIDTH) != hlo_dim(x, WIDTH))
        return x;
    other = hlo_slice_axis(m->graph, other, TIME, pick(m, 0, spare), hlo_dim(x, TIME));
    if (hlo_dim(other, CHANNELS) == hlo_dim(x, CHANNELS))
        return hlo_add(m->graph, x, other);
    return hlo_concatenate(m->graph, NODES(x, other), CHANNELS);
}

static struct hlo_node *crop(struct signal_maker *m, struct hlo_node *x)
{
    int64_t length = hlo_dim(x, TIME), first = pick(m, 0, length / 4), stride = pick(m, 1, 2);
    int64_t count = (length - 1 - first - pick(m, 0, length / 4)) / stride + 1;
    return hlo_slice(m->graph, x, DIMS(0, first, 0, 0), dims_with(x->dims, TIME, count),
                     DIMS(1, stride, 1, 1));
}

static struct hlo_node *extend(struct signal_maker *m, struct hlo_node *x)
{
    int64_t low = pick(m, 0, 3), high = pick(m, 0, 3);
    if (pick(m, 0, 1) || hlo_dim(x, TIME) < 3)
        return hlo_pad_axis(m->graph, x, weights(m, NO_DIMS), TIME, low, high);
    struct hlo_node *edge =
        hlo_reverse(m->graph, hlo_slice_axis(m->graph, x, TIME, 1, 2), DIMS(TIME));
    struct hlo_node *last = hlo_slice_axis(m->graph, x, TIME, hlo_dim(x, TIME) - 2, 2);
    return hlo_concatenate(m->graph, NODES(edge, x, last), TIME);
}

/* Overlapping frames, each of which becomes channels. */
static struct hlo_node *frame(struct signal_maker *m, struct hlo_node *x)
{
    int64_t size = pick(m, 1, 4), hop = pick(m, 1, 3), length = hlo_dim(x, TIME);
    if (length < size)
        return x;
    int64_t count = (length - size) / hop + 1, row = size * hlo_count(x) / length;
    struct hlo_node *starts = hlo_iota(m->graph, DTYPE_S32, DIMS(count, 1), 0);
    struct hlo_node *indices = hlo_add(m->graph, hlo_with(m->graph, HLO_MUL, starts, (double)hop),
                                       hlo_iota(m->graph, DTYPE_S32, DIMS(size), 0));
    if (pick(m, 0, 1))
        indices = hlo_reshape(m->graph, indices, DIMS(count * size));
    x = hlo_reshape(m->graph, hlo_gather(m->graph, x, &indices, 1, TIME, 0), DIMS(count, row));
    return hlo_reshape(m->graph, hlo_dot(m->graph, x, weights(m, DIMS(row, 2))),
                       DIMS(1, count, 1, 2));
}

/* To more positions or to fewer, by a whole number or not. */
static struct hlo_node *regroup(struct signal_maker *m, struct hlo_node *x)
{
    int64_t channels = pick(m, 1, 4);
    if (hlo_count(x) % channels != 0 || hlo_count(x) / channels > 200)
        return x;
    return hlo_reshape(m->graph, x, DIMS(1, hlo_count(x) / channels, 1, channels));
}

/* A product in which time is the last part of a merged axis. */
static struct hlo_node *mix_with_time_last(struct signal_maker *m, struct hlo_node *x)
{
    struct dims turned = DIMS(1, hlo_dim(x, CHANNELS), hlo_dim(x, WIDTH), hlo_dim(x, TIME));
    x = hlo_reshape(m->graph, hlo_transpose(m->graph, x, DIMS(0, 3, 2, 1)),
                    DIMS(turned.at[1], turned.at[2] * turned.at[3]));
    x = hlo_dot(m->graph, weights(m, DIMS(turned.at[1], turned.at[1])), x);
    return hlo_transpose(m->graph, hlo_reshape(m->graph, x, turned), DIMS(0, 3, 2, 1));
}

static struct hlo_node *amplify(struct signal_maker *m, struct hlo_node *x)
{
    return hlo_mul(m->graph, x, hlo_slice_axis(m->graph, m->gains, 0, pick(m, 0, 1), 1));
}

static struct hlo_node *defy_streaming(struct signal_maker *m, struct hlo_node *x)
{
    struct hlo_graph *graph = m->graph;
    switch (pick(m, 0, 4)) {
    case 0:
        return hlo_add(graph, x, weights(m, x->dims));
    case 1:
        return hlo_add(graph, x, hlo_iota(graph, m->type, x->dims, TIME));
    case 2:
        return hlo_sub(graph, x, hlo_reduce_keeping(graph, HLO_MAX, x, DIMS(TIME)));
    case 3:
        return hlo_scan(graph, HLO_MAX, x, TIME);
    default:
        return hlo_add(graph, x, hlo_reverse(graph, x, DIMS(TIME)));
    }
}

static struct hlo_node *conclude(struct signal_maker *m, struct hlo_node *x)
{
    switch (pick(m, 0, 3)) {
    case 0:
        return hlo_reduce(m->graph, pick(m, 0, 1) ? HLO_ADD : HLO_MAX, x, DIMS(TIME, WIDTH));
    case 1:
        return hlo_dot(m->graph, hlo_reshape(m->graph, x, DIMS(1, hlo_count(x))),
                       weights(m, DIMS(hlo_count(x), 2)));
    case 2:
        return hlo_slice_axis(m->graph, x, TIME, hlo_dim(x, TIME) - 1, 1);
    default:
        return x;
    }
}

struct signal_model random_signal_model(int seed, enum dtype type)
{
    static signal_layer *const layers[] = {convolve,
                                           convolve,
                                           convolve,
                                           convolve,
                                           convolve,
                                           convolve,
                                           convolve,
                                           pool,
                                           pool,
                                           merge,
                                           merge,
                                           merge,
                                           crop,
                                           extend,
                                           frame,
                                           regroup,
                                           mix_with_time_last,
                                           amplify,
                                           defy_streaming};
    struct hlo_module *module = hlo_module_new(test_arena);
    struct hlo_entry *entry = hlo_entry_new(module, "");
    struct signal_maker m = {{(uint64_t)seed}, entry->graph, NULL, type, {0}};
    int axis = (int)pick(&m, 0, 2);
    int64_t width = pick(&m, 1, 2), channels = pick(&m, 1, 3);
    struct hlo_node *x =
        hlo_parameter(m.graph, type, dims_insert(DIMS(width, channels), axis, pick(&m, 12, 64)));
    m.gains = hlo_parameter(m.graph, type, DIMS(2));
    VEC_PUSH(test_arena, &entry->input_names, "signal");
    VEC_PUSH(test_arena, &entry->input_names, "gains");

    x = hlo_move_axis(m.graph, x, axis, 0);
    x = hlo_reshape(m.graph, x, dims_insert(x->dims, 0, 1));
    for (int64_t left = pick(&m, 1, 7); left > 0; left--) {
        VEC_PUSH(test_arena, &m.earlier, x);
        x = layers[pick(&m, 0, COUNT_OF(layers) - 1)](&m, x);
    }
    for (int64_t i = pick(&m, 0, 3) ? 1 : 2; i > 0; i--) {
        hlo_add_result(m.graph, conclude(&m, x));
        VEC_PUSH(test_arena, &entry->output_names, text_format(test_arena, "output%d", (int)i));
        x = m.earlier.at[pick(&m, 0, m.earlier.count - 1)];
    }
    hlo_sweep(m.graph);
    return (struct signal_model){module, axis};
}

const struct literal *window_after(const struct literal *window, const struct literal *newest,
                                   int axis)
{
    struct hlo_graph *graph = hlo_graph_new(hlo_module_new(test_arena));
    struct hlo_node *both = hlo_concatenate(
        graph, NODES(hlo_constant(graph, window), hlo_constant(graph, newest)), axis);
    hlo_add_result(graph,
                   hlo_slice_axis(graph, both, axis, newest->dims.at[axis], window->dims.at[axis]));
    return evaluated(graph, NULL)[0];
}
