/* A dot or a convolution seen as matrix products, and the choice of its tiles.
 *
 * Rows are the output's positions and columns its channels. A sum's terms come in runs that are
 * consecutive in the input: the channels, and with them the taps of the last axes where they can.
 */
#ifndef TFCC_LOWER_PRODUCTS_CONTRACTION_PLAN_H
#define TFCC_LOWER_PRODUCTS_CONTRACTION_PLAN_H

#include "lower/products/left_packing.h"
#include "lower/products/microkernel.h"
#include "lower/products/tiling.h"
#include "lower/weights/packing.h"

enum right_source {
    RIGHT_PACKED_AHEAD,     /* constant weights */
    RIGHT_PACKED_IN_BLOCKS, /* into scratch memory, at run time */
    RIGHT_IN_PLACE,         /* each element is used once, so packing would gain nothing */
};

struct contraction_plan {
    const struct hlo_node *anchor;
    struct tiling tiling;
    struct packing packing;
    const struct dot_unit *unit; /* or NULL */
    enum tile_method assembly;   /* where its tiles are written in assembly */
    struct left_packing left_packing;
    enum right_source right_source;
    int run_axis;               /* the first axis whose taps are part of a run */
    bool has_consecutive_terms; /* in the left side, through each run */
    bool has_small_pairs;       /* of weights, as a unit of the target needs them */
    int rows;
    int64_t row_distance; /* in elements of the left side; 0 where it varies */
    int64_t block_panels; /* so many panels stay in the cache while every tile passes */
    double cycles;
};

struct contraction_plan plan_contraction(struct emitter *e, const struct hlo_node *anchor);

struct tile_shape plan_tile(const struct contraction_plan *plan, int rows, int64_t vectors);

/* The most steps in a round of the innermost loop, or 0 for any number. */
int plan_most_unroll(const struct contraction_plan *plan, int rows);

/* Those steps of a tile that is in `assembly`. A lone one, as at an edge, shares its code with no
 * other along the tiled axes. */
struct assembly_tile plan_assembly_tile(const struct emitter *e,
                                        const struct contraction_plan *plan, int rows,
                                        int64_t columns, int64_t steps, bool is_lone);

/* Whether its operands are vectors and its sums scalars, as on Helium. */
bool plan_sums_across(const struct emitter *e, const struct contraction_plan *plan);

/* Of such a plan: how many of a tile's vectors of terms stay in registers while the panels pass. */
enum { MOST_HELD_TERMS = 7 };
int plan_held_terms(const struct emitter *e, const struct contraction_plan *plan, int rows);

int64_t plan_packed_left_bytes(const struct contraction_plan *plan);

/* Where a term lies in each operand. `taps` has the taps of the axes before the run. */
struct position left_position(struct indexer *ix, const struct contraction_plan *plan,
                              const struct position *output, const struct position *taps,
                              const struct index *group, const struct index *term);
struct position right_position(struct indexer *ix, const struct contraction_plan *plan,
                               const struct position *output, const struct position *taps,
                               const struct index *term, const struct index *channel);

#endif
