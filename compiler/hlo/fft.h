/* The three forms of the fft op. ops.def says what they compute. */
#ifndef TFCC_HLO_FFT_H
#define TFCC_HLO_FFT_H

#include "hlo/graph.h"

enum fft_form { FFT_COMPLEX, FFT_FROM_REAL, FFT_TO_REAL };

static inline enum fft_form fft_form_of(const struct hlo_node *fft)
{
    if (fft->attrs->inverse)
        return FFT_TO_REAL;
    return fft->operand_count == 1 ? FFT_FROM_REAL : FFT_COMPLEX;
}

/* Of its signal. */
static inline int64_t fft_length(const struct hlo_node *fft)
{
    int64_t size = fft->dims.at[fft->attrs->axis];
    if (fft_form_of(fft) == FFT_COMPLEX)
        return size / 2;
    return fft_form_of(fft) == FFT_FROM_REAL ? size - 2 : size;
}

/* These build the op for complex tensors. An inverse transform is not scaled. */

struct hlo_node *hlo_fft(struct hlo_graph *graph, struct hlo_node *x, int axis, bool inverse);

/* From n real numbers, where n is even, to the first n / 2 + 1 terms, and back. */
struct hlo_node *hlo_fft_from_real(struct hlo_graph *graph, struct hlo_node *x, int axis);
struct hlo_node *hlo_fft_to_real(struct hlo_graph *graph, struct hlo_node *terms, int axis);

#endif
