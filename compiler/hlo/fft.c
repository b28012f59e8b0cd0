#include "hlo/fft.h"

#include "hlo/builder.h"

static struct hlo_node *add_fft(struct hlo_graph *graph, struct hlo_node *const *parts, int count,
                                int axis, int64_t size, bool inverse)
{
    hlo_require_fixed(graph, DIMS(hlo_dim(parts[0], axis)), "the length of a Fourier transform");
    axis = (int)floor_mod(axis, hlo_rank(parts[0]));
    return hlo_add_node(graph, HLO_FFT, parts[0]->type, dims_with(parts[0]->dims, axis, size),
                        parts, count, &(struct hlo_attrs){.axis = axis, .inverse = inverse});
}

static struct hlo_node *as_complex(struct hlo_node *fft, bool swaps_parts)
{
    int axis = (int)fft->attrs->axis;
    int64_t terms = hlo_dim(fft, axis) / 2;
    struct hlo_node *first = hlo_slice_axis(fft->graph, fft, axis, 0, terms);
    struct hlo_node *second = hlo_slice_axis(fft->graph, fft, axis, terms, terms);
    return hlo_binary(fft->graph, HLO_COMPLEX, swaps_parts ? second : first,
                      swaps_parts ? first : second);
}

/* Swapping the real and the imaginary parts, before and after, reverses the direction. */
struct hlo_node *hlo_fft(struct hlo_graph *graph, struct hlo_node *x, int axis, bool inverse)
{
    struct hlo_node *parts[2];
    parts[inverse] = hlo_unary(graph, HLO_REAL, x);
    parts[!inverse] = hlo_unary(graph, HLO_IMAG, x);
    int64_t size = saturating_mul(2, hlo_dim(x, axis));
    return as_complex(add_fft(graph, parts, 2, axis, size, false), inverse);
}

struct hlo_node *hlo_fft_from_real(struct hlo_graph *graph, struct hlo_node *x, int axis)
{
    return as_complex(add_fft(graph, &x, 1, axis, saturating_add(hlo_dim(x, axis), 2), false),
                      false);
}

struct hlo_node *hlo_fft_to_real(struct hlo_graph *graph, struct hlo_node *terms, int axis)
{
    struct hlo_node *parts[2];
    parts[0] = hlo_unary(graph, HLO_REAL, terms);
    parts[1] = hlo_unary(graph, HLO_IMAG, terms);
    return add_fft(graph, parts, 2, axis, saturating_mul(2, hlo_dim(terms, axis) - 1), true);
}
