/* A Fourier transform in progress. fft.c fills and empties its memory, and fft_stages.c computes.
 */
#ifndef TFCC_LOWER_KERNELS_FFT_WORK_H
#define TFCC_LOWER_KERNELS_FFT_WORK_H

#include "hlo/fft.h"
#include "lower/emit/emitter.h"

enum { MOST_FFT_STAGES = 40 }; /* a radix is at least 2 */

struct fft_work {
    struct emitter *e;
    int64_t length; /* in complex points. A real signal is packed two numbers to a point */
    int radices[MOST_FFT_STAGES];
    int stage_count;
    const struct literal *starting_places;

    /* In elements, and but for gaps, part p of point i lies at
     * origin + i * point_step + p * part_step. */
    struct loop_value *memory;
    const struct index *origin; /* it has a lane for each transform */
    int64_t point_step, part_step;
    int64_t gap_period; /* if not 0, the room of one point is skipped after each so many */

    struct loop_value *spare; /* room for a point for each place of the largest looped radix */
};

/* Chooses the radices, and takes the spare memory. Only outside any loop. */
struct fft_work fft_plan(struct emitter *e, int lanes);

/* Where the stages want that point to start. They leave the transform in order. */
const struct index *fft_starting_place(const struct fft_work *work, const struct index *point);

const struct index *fft_offset(const struct fft_work *work, const struct index *point,
                               const struct index *part);

/* Transforms the points in place.
 *
 * From a real signal, it then turns them into that signal's terms, which take one more point. To a
 * real signal, each term starts where that point would, and the last term's real part stands in
 * for the first one's imaginary part. */
void emit_fft_stages(const struct fft_work *work);

#endif
