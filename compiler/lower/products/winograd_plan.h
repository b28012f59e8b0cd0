/* Whether a convolution gains from Winograd's method, and with which tiles.
 *
 * The output is cut into patches. Each gives one row to a matrix product at every point of the
 * transform, whose right side is the transformed weights. */
#ifndef TFCC_LOWER_PRODUCTS_WINOGRAD_PLAN_H
#define TFCC_LOWER_PRODUCTS_WINOGRAD_PLAN_H

#include "lower/emit/emitter.h"
#include "lower/products/microkernel.h"
#include "lower/products/winograd_transform.h"
#include "lower/weights/packing.h"

enum { MOST_PATCH_POINTS = MOST_POINTS * MOST_POINTS };

/* The two axes that are transformed. Where there is one, the other has a single point. */
struct patch_axes {
    int outer, inner;
};

struct winograd_plan {
    const struct hlo_node *anchor; /* NULL where the method does not apply */
    int axis_count;
    struct winograd_axis axes[MAX_RANK];
    struct patch_axes transformed;
    struct dims patches;         /* along each axis */
    struct packing packing;      /* with a run for each point */
    enum dtype type;             /* of the transformed inputs and weights */
    const struct dot_unit *unit; /* for integers; else NULL */
    int rows;
    int64_t block_patches; /* transformed together; a multiple of the rows */
    double cycles;         /* with a charge for the bytes that the weights gain */
};

struct winograd_plan plan_winograd(const struct emitter *e, const struct hlo_node *anchor);

struct tile_shape winograd_tile(const struct winograd_plan *plan, int rows, int64_t vectors);

/* Where several CPUs share the weights, their strips, with a matrix for each point so that a tile's
 * weights lie together. Otherwise NULL. */
const struct packing *winograd_strips(const struct emitter *e, const struct winograd_plan *plan);

/* `packing` is the plan's own, or its strips. */
const struct literal *winograd_weights(const struct emitter *e, const struct winograd_plan *plan,
                                       const struct packing *packing);

#endif
