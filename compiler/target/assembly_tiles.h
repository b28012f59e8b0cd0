/* The tiles of int8 products that tfcc writes in assembly for a Cortex-M.
 *
 * Such a tile needs every register, and its speed depends on which loads stand together. LLVM's
 * scheduler parts them, and its allocator then spills. */
#ifndef TFCC_TARGET_ASSEMBLY_TILES_H
#define TFCC_TARGET_ASSEMBLY_TILES_H

#include "target/target.h"

enum tile_method {
    TILE_NONE,
    /* Four terms in a step. It holds each row's terms as two pairs of 16 bits, and the weights
     * pass them. The first pair meets the weights' even bytes, and the second the odd ones. */
    TILE_HOLDS_ROWS,
    /* The same, but it holds the weights, and the pairs pass. Those lie in the order of their use:
     * for each step, the first pair of each row and then the second of each. */
    TILE_HOLDS_WEIGHTS,
    /* One term in a step, in Thumb-1. The sums lie in the high registers. */
    TILE_BY_BYTES,
};

enum {
    MOST_ASSEMBLY_SUMS = 6,
    MOST_ASSEMBLY_ROWS = 3,
    MOST_ASSEMBLY_UNROLL = 32, /* as far as the offset of a Thumb-1 load reaches */
    ASSEMBLY_STACK_BYTES = 4,  /* for the end of its loop, which has no register */
};

/* Some steps of a tile. The weights are s8, as lower/weights/packing.h lays them out. */
struct assembly_tile {
    enum tile_method method;
    int rows, columns;
    int steps, unroll; /* a loop takes `unroll` steps in a round, after those that are left over */
    int left_bytes;    /* of one term: 2 where the pairs are ready */
    bool left_is_signed;
    int64_t row_bytes; /* from one row to the next, unless it holds the weights */
    bool starts;       /* the sums are zero before it, and it need not read them */
};

/* TILE_HOLDS_ROWS stands for both of the methods with pairs. */
enum tile_method assembly_method(const struct target *target);

/* Whether the registers suffice for its rows and columns, and its loads reach all the rows. */
bool assembly_tile_fits(struct assembly_tile tile);

/* For TILE_HOLDS_ROWS: how many words of weights it loads together. */
int assembly_weights_at_once(struct assembly_tile tile);

/* How far one step moves the pointers. */
int assembly_left_stride(struct assembly_tile tile);
int assembly_right_stride(struct assembly_tile tile);

/* Thumb-1 has a pointer for each row. */
int assembly_left_pointers(struct assembly_tile tile);

/* Of all its steps, on a Cortex-M4 or in Thumb-1 on an M0. */
double assembly_cycles(struct assembly_tile tile);
int assembly_bytes(struct assembly_tile tile);

/* The best for a tile that runs so often, where a byte of code must save `byte_worth` cycles. */
int assembly_unroll(struct assembly_tile tile, double runs, double byte_worth);

#endif
