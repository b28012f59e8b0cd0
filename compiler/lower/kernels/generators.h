/* The kernel generators. Each writes the whole body of the emitter's function. */
#ifndef TFCC_LOWER_KERNELS_GENERATORS_H
#define TFCC_LOWER_KERNELS_GENERATORS_H

#include "lower/emit/emitter.h"

/* Any expression, one vector of the result after another. */
void generate_loops(struct emitter *e);

/* Reductions along rows, whose results the same rows use: softmax, layer normalization. */
void generate_rows(struct emitter *e, int64_t row_length);

/* For one row of a band's stage that has a rows_reduction. */
void generate_totals(struct emitter *e, const struct hlo_node *reduce);

/* For a result that is a mask: fills what is needed of it outside the root's real box. */
void generate_rim(struct emitter *e);

/* For a root of that op. */

void generate_dynamic_update(struct emitter *e);
void generate_scatter(struct emitter *e);
void generate_scan(struct emitter *e);
void generate_fft(struct emitter *e);
void generate_sort(struct emitter *e);
void generate_layout_change(struct emitter *e);

/* A depthwise convolution or a pool, with the channels in the lanes. It writes nothing, and returns
 * false, where padding would take too many kinds of tile. */
bool generate_channelwise(struct emitter *e, const struct hlo_node *anchor);

#endif
