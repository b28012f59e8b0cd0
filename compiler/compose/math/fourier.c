#include "compose/math/fourier.h"

#include "compose/array/indexing.h"
#include "compose/elementwise.h"
#include "compose/formula.h"
#include "hlo/fft.h"
#include "support/integer.h"

static enum dtype complex_type(enum dtype real)
{
    return real == DTYPE_F64 ? DTYPE_C128 : DTYPE_C64;
}

/* Cuts an axis, or pads it with zeros. */
static struct hlo_node *with_length(struct hlo_graph *graph, struct hlo_node *x, int axis,
                                    int64_t length)
{
    int64_t kept = size_min(hlo_sizes(graph), hlo_dim(x, axis), length);
    return hlo_pad_axis(graph, hlo_slice_axis(graph, x, axis, 0, kept),
                        hlo_scalar(graph, x->type, 0), axis, 0,
                        size_sub(hlo_sizes(graph), length, kept));
}

/* exp(i pi j^2 / n), for s64 j. The square is reduced first, so that the angle stays precise. */
static struct hlo_node *chirp(struct hlo_graph *graph, struct hlo_node *j, int64_t length,
                              enum dtype type)
{
    struct hlo_node *n = hlo_size(graph, DTYPE_S64, length);
    struct hlo_node *steps =
        hlo_convert(graph, FORMULA(graph, "(j * j + n) % (2 * n) - n", j, n), dtype_part(type));
    struct hlo_node *angle = FORMULA(graph, "pi * steps / as(steps, n)", steps, n);
    return FORMULA(graph, "complex(cos(angle), sin(angle))", angle);
}

/* Bluestein's method (1970) makes a transform of any length a convolution with a chirp, which
 * transforms of a fixed length can compute. */
static struct hlo_node *transform_of_run_time_length(struct hlo_graph *graph, struct hlo_node *x,
                                                     bool inverse)
{
    int64_t length = hlo_dim(x, -1),
            period = power_of_two_above(2 * size_bound(hlo_sizes(graph), length));
    struct hlo_node *m = hlo_iota(graph, DTYPE_S64, DIMS(period), 0);
    struct hlo_node *distances =
        hlo_binary(graph, HLO_MIN, m, hlo_from(graph, HLO_SUB, (double)period, m));
    struct hlo_node *filter = chirp(graph, distances, length, x->type);
    if (inverse)
        filter = tensor_conjugate(graph, filter);
    struct hlo_node *turns = tensor_conjugate(graph, hlo_slice_axis(graph, filter, 0, 0, length));
    x = hlo_fft(graph, with_length(graph, hlo_mul(graph, x, turns), -1, period), -1, false);
    x = hlo_fft(graph, hlo_mul(graph, x, hlo_fft(graph, filter, -1, false)), -1, true);
    return hlo_mul(graph, hlo_slice_axis(graph, x, -1, 0, length),
                   hlo_with(graph, HLO_MUL, turns, 1 / (double)period));
}

/* Of the spectrum of a real signal. */
static int64_t term_count(struct hlo_graph *graph, int64_t length)
{
    struct sizes *sizes = hlo_sizes(graph);
    return size_add(sizes, size_div(sizes, length, 2), 1);
}

static struct hlo_node *complex_transform(struct hlo_graph *graph, struct hlo_node *x, int axis,
                                          int64_t length, bool inverse)
{
    x = with_length(graph, x, axis, length);
    if (hlo_count(x) == 0 || length == 1)
        return x;
    if (!size_is_symbolic(length))
        return hlo_fft(graph, x, axis, inverse);
    x = transform_of_run_time_length(graph, hlo_move_axis(graph, x, axis, -1), inverse);
    return hlo_move_axis(graph, x, -1, axis);
}

/* Whether a real signal has a transform of its own, which is half the work of a complex one. */
static bool has_real_transform(const struct hlo_node *x, int64_t length)
{
    return !size_is_symbolic(length) && length % 2 == 0 && length > 0 && hlo_count(x) > 0;
}

static struct hlo_node *real_transform(struct hlo_graph *graph, struct hlo_node *x, int axis,
                                       int64_t length)
{
    if (has_real_transform(x, length))
        return hlo_fft_from_real(graph, with_length(graph, x, axis, length), axis);
    x = complex_transform(graph, hlo_convert(graph, x, complex_type(x->type)), axis, length, false);
    return hlo_slice_axis(graph, x, axis, 0,
                          size_min(hlo_sizes(graph), term_count(graph, length), length));
}

struct hlo_node *real_fourier_transform(struct hlo_graph *graph, struct hlo_node *x, int64_t length)
{
    return real_transform(graph, x, -1, length);
}

static struct hlo_node *inverse_real_transform(struct hlo_graph *graph, struct hlo_node *x,
                                               int axis, int64_t length)
{
    x = with_length(graph, x, axis, term_count(graph, length));
    if (has_real_transform(x, length))
        return hlo_fft_to_real(graph, x, axis);
    struct hlo_node *k = hlo_iota(graph, DTYPE_S32, DIMS(hlo_dim(x, axis)), 0);
    k = tensor_extend_rank(graph, k, hlo_rank(x) - axis);
    struct hlo_node *n = hlo_size(graph, DTYPE_S32, length);
    /* A term that is not its own mirror image stands for that too, whose real part is the same. */
    x = FORMULA(graph, "(k == 0 | 2 * k == n) ? real(x) : 2 * x", k, n, x);
    return tensor_real(graph, complex_transform(graph, x, axis, length, true));
}

/* The last axis is the real one, so it comes first on the way in, and last on the way back. */
struct hlo_node *tensor_fourier_transform(struct hlo_graph *graph, struct hlo_node *x,
                                          struct fourier_transform transform)
{
    bool inverse = transform.inverse;
    x = tensor_widen(graph, x);
    int last = transform.axes.count - 1;
    for (int step = 0; step <= last; step++) {
        int i = inverse ? step : last - step, axis = (int)transform.axes.at[i];
        int64_t length = transform.lengths.at[i];
        if (transform.real && i == last)
            x = (inverse ? inverse_real_transform : real_transform)(graph, x, axis, length);
        else
            x = complex_transform(graph, x, axis, length, inverse);
    }
    if (inverse) {
        enum dtype part = dtype_part(x->type);
        int64_t count = size_product(hlo_sizes(graph), transform.lengths);
        struct hlo_node *scale = size_is_symbolic(count)
                                     ? hlo_from(graph, HLO_DIV, 1, hlo_size(graph, part, count))
                                     : hlo_scalar(graph, part, 1 / (double)count);
        x = FORMULA(graph, "x * scale", x, scale);
    }
    return x;
}
