/* Breaks up the Fourier transforms that one kernel would do badly: those that outgrow the cache,
 * those that are too few to fill the lanes, and those whose length has a large prime factor. Only
 * the transformed axis is divided, so every other one stays as it is. It changes the rounding. */
#include "hlo/builder.h"
#include "hlo/evaluate.h"
#include "hlo/fft.h"
#include "hlo/rewrite.h"
#include "passes/fft_rules.h"
#include "passes/passes.h"
#include "support/roots.h"

#include <complex.h>

/* These count complex points. */
enum {
    MAX_KERNEL_LENGTH = 2048, /* a vector of such transforms fits any level 2 cache */
    MAX_KNOWN_LENGTH = 32,    /* the evaluator's work is the square of the length */
    LEAST_SPLIT_LENGTH = 128, /* for filling lanes to gain more than further kernels cost */
    MAX_KERNEL_PRIME = 128,   /* above it, Bluestein's two longer transforms cost less */
    MAX_AUSTERE_PRIME = 512,
    MAX_PRIME = 1 << 20,  /* Bluestein's table is itself a transform, done by the evaluator */
    MAX_LENGTH = 1 << 24, /* the tables are as long as the transform */
};

/* The sign of the exponent. */
enum direction { FORWARD = -1, INVERSE = 1 };

/* A transform along `axis` of tensors that are otherwise like `x`. */
struct signal {
    const struct hlo_node *x;
    int axis;
    int64_t length;
};

static struct hlo_node *transform(struct hlo_node *x, int axis, enum direction direction,
                                  const struct pass_options *options);

static int64_t largest_prime_factor(int64_t length)
{
    for (int64_t factor = 2; factor * factor <= length;)
        if (length % factor == 0)
            length /= factor;
        else
            factor++;
    return length;
}

/* The largest factor that is no more than the square root. For a prime, that is 1. */
static int64_t middle_factor(int64_t length)
{
    int64_t best = 1;
    for (int64_t factor = 2; factor * factor <= length; factor++)
        if (length % factor == 0)
            best = factor;
    return best;
}

/* Stages need the whole signal between them. A quantized graph stays as it was calibrated. */
static bool saves_memory(const struct pass_options *options)
{
    return options->is_austere && !options->is_quantizing;
}

static bool needs_convolution(struct signal signal, const struct pass_options *options)
{
    return largest_prime_factor(signal.length) >
           (saves_memory(options) ? MAX_AUSTERE_PRIME : MAX_KERNEL_PRIME);
}

static bool gains_from_stages(struct signal signal, const struct pass_options *options)
{
    if (middle_factor(signal.length) == 1 || hlo_rank(signal.x) == MAX_RANK)
        return false;
    if (signal.x->is_known)
        return signal.length > MAX_KNOWN_LENGTH;
    if (options->target->is_microcontroller || saves_memory(options))
        return false;
    enum dtype type = dtype_part(signal.x->type);
    int lanes = fft_lanes_for(options->target, type, signal.x->dims, signal.axis).count;
    bool lanes_are_idle = 4 * lanes <= native_lanes(options->target, type);
    return signal.length > MAX_KERNEL_LENGTH ||
           (lanes_are_idle && signal.length >= LEAST_SPLIT_LENGTH && !options->small_code);
}

/* x times a table, whose axes are those of x from `axis` on. */
static struct hlo_node *times_table(struct hlo_node *x, int axis, const struct literal *table)
{
    struct hlo_graph *graph = x->graph;
    struct dims axes = dims_range(axis, axis + table->dims.count);
    return hlo_mul(graph, x, hlo_broadcast(graph, hlo_constant(graph, table), x->dims, axes));
}

/* The axis as two, of which the first has `count` places. */
static struct hlo_node *divide_axis(struct hlo_node *x, int axis, int64_t count)
{
    struct dims sizes = dims_with(x->dims, axis, hlo_dim(x, axis) / count);
    return hlo_reshape(x->graph, x, dims_insert(sizes, axis, count));
}

static struct hlo_node *padded_to(struct hlo_node *x, int axis, int64_t length)
{
    return hlo_pad_axis(x->graph, x, hlo_scalar(x->graph, x->type, 0), axis, 0,
                        length - hlo_dim(x, axis));
}

/* Cooley and Tukey: with w the root of order r * s,
 * X[k + r * l] = sum over j of w^(r j l) * w^(j k) * (sum over i of w^(s i k) * x[s * i + j]). */
static struct hlo_node *in_two_stages(struct hlo_node *x, int axis, enum direction direction,
                                      const struct pass_options *options)
{
    struct hlo_graph *graph = x->graph;
    int64_t length = hlo_dim(x, axis), radix = middle_factor(length), rest = length / radix;
    struct literal *twiddles = literal_new(graph->module->arena, x->type, DIMS(radix, rest));
    for (int64_t i = 0; i < length; i++)
        literal_set_complex(twiddles, i,
                            root_of_unity(direction * (i / rest) * (i % rest), length));

    struct hlo_node *y = transform(divide_axis(x, axis, radix), axis, direction, options);
    y = hlo_move_axis(graph, times_table(y, axis, twiddles), axis + 1, axis);
    return hlo_reshape(graph, transform(y, axis, direction, options), x->dims);
}

/* The least power of two, or small odd multiple of one, that reaches `least`. */
static int64_t quick_length(int64_t least)
{
    int64_t best = power_of_two_above(least);
    for (int64_t odd = 3; odd <= 5; odd += 2)
        best = min64(best, odd * power_of_two_above(ceil_div(least, odd)));
    return best;
}

/* Bluestein: with c[j] = w^(j * j / 2), X[k] = c[k] * sum over j of (x[j] * c[j]) / c[k - j].
 * That sum is a convolution, which transforms of any sufficient length can do. */
static struct hlo_node *as_convolution(struct hlo_node *x, int axis, enum direction direction,
                                       const struct pass_options *options)
{
    struct hlo_graph *graph = x->graph;
    int64_t length = hlo_dim(x, axis), padded = quick_length(2 * length - 1);
    struct literal *chirp = literal_new(graph->module->arena, x->type, DIMS(length));
    struct literal *filter = literal_new(graph->module->arena, DTYPE_C128, DIMS(padded));
    for (int64_t j = 0; j < length; j++) {
        double complex root = root_of_unity(direction * j * j, 2 * length);
        literal_set_complex(chirp, j, root);
        literal_set_complex(filter, j, conj(root) / (double)padded);
        literal_set_complex(filter, (padded - j) % padded, conj(root) / (double)padded);
    }
    struct hlo_node *response = transform(hlo_constant(graph, filter), 0, FORWARD, options);

    struct hlo_node *y = padded_to(times_table(x, axis, chirp), axis, padded);
    y = times_table(transform(y, axis, FORWARD, options), axis,
                    hlo_required_value(hlo_convert(graph, response, x->type)));
    y = transform(y, axis, INVERSE, options);
    return times_table(hlo_slice_axis(graph, y, axis, 0, length), axis, chirp);
}

static struct hlo_node *transform(struct hlo_node *x, int axis, enum direction direction,
                                  const struct pass_options *options)
{
    struct signal signal = {x, axis, hlo_dim(x, axis)};
    if (needs_convolution(signal, options)) {
        bool has_stages = signal.length > MAX_PRIME && gains_from_stages(signal, options);
        return (has_stages ? in_two_stages : as_convolution)(x, axis, direction, options);
    }
    if (gains_from_stages(signal, options))
        return in_two_stages(x, axis, direction, options);
    return hlo_fft(x->graph, x, axis, direction == INVERSE);
}

/* A real signal packs into a complex one of half the length: z[j] = x[2 j] + i x[2 j + 1].
 *
 * This goes between the half + 1 terms of x's transform and of z's, in either direction. It gives
 * m[k] + (1 + i w^k) / 2 * (y[k] - m[k]), where m[k] = conj(y[half - k]) and w is the root. */
static struct hlo_node *untangle(struct hlo_node *y, int axis, enum direction direction)
{
    struct hlo_graph *graph = y->graph;
    int64_t half = hlo_dim(y, axis) - 1;
    struct literal *shares = literal_new(graph->module->arena, y->type, DIMS(half + 1));
    for (int64_t k = 0; k <= half; k++)
        literal_set_complex(shares, k,
                            (1 + root_of_unity(direction * (2 * k + half), 4 * half)) / 2);
    struct hlo_node *mirror = hlo_reverse(graph, y, DIMS(axis));
    struct hlo_node *real = hlo_unary(graph, HLO_REAL, mirror);
    mirror = hlo_binary(graph, HLO_COMPLEX, real,
                        hlo_unary(graph, HLO_NEG, hlo_unary(graph, HLO_IMAG, mirror)));
    return hlo_add(graph, mirror, times_table(hlo_sub(graph, y, mirror), axis, shares));
}

static struct hlo_node *every_other(struct hlo_node *x, int axis, int first)
{
    return hlo_slice(x->graph, x, dims_with(dims_filled(hlo_rank(x), 0), axis, first),
                     dims_with(x->dims, axis, hlo_dim(x, axis) / 2),
                     dims_with(dims_filled(hlo_rank(x), 1), axis, 2));
}

static struct hlo_node *from_real(struct hlo_node *x, int axis, const struct pass_options *options)
{
    struct hlo_graph *graph = x->graph;
    struct hlo_node *even = every_other(x, axis, 0);
    struct hlo_node *z = hlo_binary(graph, HLO_COMPLEX, even, every_other(x, axis, 1));
    z = transform(z, axis, FORWARD, options);
    z = hlo_concatenate(graph, NODES(z, hlo_slice_axis(graph, z, axis, 0, 1)), axis);
    return untangle(z, axis, FORWARD);
}

static struct hlo_node *to_real(const struct hlo_node *fft, const struct pass_options *options)
{
    struct hlo_graph *graph = fft->graph;
    int axis = (int)fft->attrs->axis;
    int64_t half = fft_length(fft) / 2;
    struct hlo_node *inner = hlo_slice_axis(graph, fft->operands[1], axis, 1, half - 1);
    inner = hlo_pad_axis(graph, inner, hlo_scalar(graph, fft->type, 0), axis, 1, 1);
    struct hlo_node *z =
        untangle(hlo_binary(graph, HLO_COMPLEX, fft->operands[0], inner), axis, INVERSE);
    z = transform(hlo_slice_axis(graph, z, axis, 0, half), axis, INVERSE, options);

    /* Each part gets a unit axis to be joined along. What is on either side of that counts as one.
     */
    int64_t inner_count = dims_product(dims_slice(z->dims, axis + 1, MAX_RANK));
    struct dims sizes = hlo_rank(z) < MAX_RANK ? dims_insert(z->dims, axis + 1, 1)
                                               : DIMS(hlo_count(z) / inner_count, 1, inner_count);
    struct hlo_node *parts[2];
    for (int i = 0; i < 2; i++)
        parts[i] = hlo_reshape(graph, hlo_unary(graph, i ? HLO_IMAG : HLO_REAL, z), sizes);
    struct hlo_node *x = hlo_concatenate(graph, parts, 2, hlo_rank(z) < MAX_RANK ? axis + 1 : 1);
    return hlo_reshape(graph, hlo_with(graph, HLO_MUL, x, 2), fft->dims);
}

static struct hlo_node *expand(struct hlo_node *node, void *options)
{
    if (node->op != HLO_FFT || hlo_count(node) == 0)
        return NULL;
    struct hlo_graph *graph = node->graph;
    enum fft_form form = fft_form_of(node);
    int axis = (int)node->attrs->axis;
    struct signal signal = {node, axis, fft_length(node) / (form == FFT_COMPLEX ? 1 : 2)};
    if (signal.length > MAX_LENGTH || largest_prime_factor(signal.length) > MAX_PRIME)
        diag_raise(graph->module->diag,
                   "node '%s': a Fourier transform of %s is longer than the limit of %d points, "
                   "or has a prime factor above %d; use a shorter power of two",
                   node->source ? node->source : "fft", hlo_shape_text(node->operands[0]),
                   MAX_LENGTH, MAX_PRIME);
    if (!needs_convolution(signal, options) && !gains_from_stages(signal, options))
        return NULL;
    if (form == FFT_TO_REAL)
        return to_real(node, options);

    struct hlo_node *z = node->operands[0];
    if (form == FFT_COMPLEX)
        z = hlo_binary(graph, HLO_COMPLEX, z, node->operands[1]);
    z = padded_to(z, axis, fft_length(node));
    z = form == FFT_COMPLEX ? transform(z, axis, FORWARD, options) : from_real(z, axis, options);
    struct hlo_node *real = hlo_unary(graph, HLO_REAL, z);
    return hlo_concatenate(graph, NODES(real, hlo_unary(graph, HLO_IMAG, z)), axis);
}

void expand_fft(struct hlo_module *module, const struct pass_options *options)
{
    hlo_rewrite_module(module, expand, (void *)options);
}
