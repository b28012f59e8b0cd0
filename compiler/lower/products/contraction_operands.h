/* Where a contraction's loops stand, and how a tile finds, loads and prefetches its operands there.
 */
#ifndef TFCC_LOWER_PRODUCTS_CONTRACTION_OPERANDS_H
#define TFCC_LOWER_PRODUCTS_CONTRACTION_OPERANDS_H

#include "lower/products/contraction_plan.h"
#include "lower/products/tile_epilogue.h"

enum level { BATCHES, GROUPS, PANELS, TILES };

/* Where the loops stand. Each level passes a copy inward. */
struct contraction_loops {
    struct emitter *e;
    const struct contraction_plan *plan;
    struct loop_value *packed_right, *packed_left;
    const struct packing *strips; /* how `packed_right` lies, if not in the plan's own panels */
    enum level split;             /* among threads */
    const struct hlo_node *sides[2];
    /* Where limits decide them: a run's whole steps, and the bytes to prefetch in each. */
    const struct index *needed_steps, *prefetch_pace;

    struct position batch;
    const struct index *group;
    const struct index *first_panel, *end_panel; /* of the block */
    const struct index *panel_base; /* the offset in `packed_right` of the matrix's panel 0 */

    const struct tile *tile;
    struct gathered_sums gathered; /* without memory where each panel has its own epilogue */

    /* The first vectors of the tile's terms, row after row, which are loaded once for all panels.
     */
    struct loop_value *held[MOST_HELD_TERMS];
    int held_count;

    const struct index *panel;
    int columns, vectors;

    struct position taps;
    const struct index *run;
};

const struct index *channel_of(const struct contraction_loops *at, const struct index *column);
struct loop_value *load_left_terms(const struct factors *factors, int row,
                                   const struct index *terms);
struct loop_value *load_left(const struct factors *factors, int row, const struct index *step);
struct loop_value *load_unpacked(const struct factors *factors, int vector,
                                 const struct index *step);
const struct packing *stored_packing(const struct contraction_loops *at);

/* Of the vector's first lane. */
const struct index *packed_start(const struct contraction_loops *at, int vector,
                                 const struct index *step);
const struct index *packed_offset(const struct contraction_loops *at, int vector,
                                  const struct index *step);
struct loop_value *load_right(const struct factors *factors, int vector, const struct index *step);
bool prefetches(const struct emitter *e, const struct contraction_plan *plan);
void plan_prefetch(const struct contraction_loops *at, struct factors *factors);

/* In elements of the left side's memory. */
const struct index *left_offset(const struct contraction_loops *at, int row,
                                const struct index *term);

#endif
