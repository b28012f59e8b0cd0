/* The kernel generators. Each writes the whole body of the emitter's function. */
#ifndef TFCC_LOWER_GENERATORS_H
#define TFCC_LOWER_GENERATORS_H

#include "lower/emitter.h"

/* Any expression, one vector of the result after another. */
void generate_loops(struct emitter *e);

/* Reductions along rows, whose results the same rows use: softmax, layer normalization. */
void generate_rows(struct emitter *e, int64_t row_length);

/* For a root of that op. */
void generate_dynamic_update(struct emitter *e);
void generate_scatter(struct emitter *e);
void generate_scan(struct emitter *e);
void generate_sort(struct emitter *e);

/* These write nothing, and return false, where padding would take too many kinds of tile. */

/* A dot or a convolution, in register tiles. */
bool generate_contraction(struct emitter *e, const struct hlo_node *anchor);
/* A depthwise convolution or a pool, with the channels in the lanes. */
bool generate_channelwise(struct emitter *e, const struct hlo_node *anchor);

#endif
