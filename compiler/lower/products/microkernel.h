/* The innermost loop of a matrix product: a tile of sums that stays in registers.
 *
 * Each step multiplies one value for each row by a few vectors of columns. Where columns are too
 * few to fill a vector, each takes a `group` of lanes, for that many consecutive terms of its sum.
 * With a dot unit each takes such a group anyway, and the instruction adds it into one lane.
 * Some units take two rows at once, so that a register of sums is two rows of two columns. */
#ifndef TFCC_LOWER_PRODUCTS_MICROKERNEL_H
#define TFCC_LOWER_PRODUCTS_MICROKERNEL_H

#include "lower/emit/emitter.h"

enum { MOST_TILE_SUMS = 32 }; /* no target has more vector registers */

struct tile_shape {
    int rows, vectors;
    int lanes, group;
    enum dtype type;             /* of the sums */
    const struct dot_unit *unit; /* or NULL */
};

/* The lanes over which each sum is spread until the tile's end. */
static inline int lanes_of_sum(struct tile_shape shape)
{
    return shape.group / (shape.unit ? terms_in_lane(shape.unit) : 1);
}

/* The most rows that the registers hold, which may be none. */
int tile_most_rows(const struct target *target, struct tile_shape shape);

/* Whether tiles stay small and loops rolled: by request, or since each product is a library call.
 */
bool prefers_small_code(const struct emitter *e, enum dtype type);

/* For values of that type. */
int tile_registers(const struct target *target, enum dtype type);

/* The estimated cycles of one step. `is_far` says that the columns come from beyond the L1 cache.
 */
double tile_step_cycles(const struct target *target, struct tile_shape shape, bool is_far);

/* How many steps a microcontroller's loop takes in a round. A `most_unroll` of 0 is no limit. */
int unroll_in_flash(struct tile_shape shape, int64_t most_unroll, int64_t steps);

/* The cycles of products, with the wait for their weights to come from memory. */
double cycles_with_weights(double cycles, int64_t weight_bytes);

struct microkernel {
    struct emitter *e;
    struct tile_shape shape;
    int sets; /* a small tile keeps several sets of sums, so that no step waits for the last */
    struct loop_value *sums[MOST_TILE_SUMS];

    /* A long sum of floats moves to `totals` in memory once it has `part_steps` new steps, which
     * the local `pending` counts. Otherwise these are zero. */
    int64_t part_steps;
    struct loop_value *totals, *pending;
};

struct factors {
    struct loop_value *(*left)(const struct factors *factors, int row, const struct index *step);
    struct loop_value *(*right)(const struct factors *factors, int vector,
                                const struct index *step);
    /* Any terms of a row, one for each lane of the index. It may be NULL, and must be unless they
     * are consecutive in memory and each step's group is whole. */
    struct loop_value *(*left_terms)(const struct factors *factors, int row,
                                     const struct index *terms);
    const void *context;
    int64_t right_offset; /* that a dot unit adds to each weight */
    uint32_t rows;        /* a bit for each row that takes part */
    int most_unroll;      /* 0 for no limit */

    /* Memory to fetch meanwhile, `prefetch_bytes` for each step. May be NULL. */
    struct loop_value *prefetch;
    double prefetch_bytes;
    /* If not NULL, the bytes for each step are these, and `prefetch_bytes` is the most to expect.
     */
    const struct index *prefetch_pace;
};

/* Where a limit decides how many tiles pass over some weights, each fetches its share of those that
 * follow. This is the share of each of a tile's steps, and the fewest tiles that can fetch all. */
const struct index *prefetch_pace(struct indexer *ix, int64_t step_bytes,
                                  const struct index *tiles);
enum { FEWEST_FETCHING_TILES = 3 };

/* `steps` is the most that all its runs take together. */
struct microkernel microkernel_begin(struct emitter *e, struct tile_shape shape, int64_t steps);
void microkernel_run(struct microkernel *tile, const struct factors *factors, int64_t first_step,
                     int64_t steps);
/* The same from step 0, for a number of steps that is known only at run time. */
void microkernel_run_to(struct microkernel *tile, const struct factors *factors,
                        const struct index *steps);

/* The finished sums, row after row, with lanes / group places for each vector of the tile. */
struct tile_sums {
    struct loop_value *vectors[MOST_TILE_SUMS];
};

struct tile_sums microkernel_end(const struct microkernel *tile);
struct loop_value *tile_sums_range(struct loop_builder *b, const struct tile_sums *sums, int first,
                                   int count);

#endif
