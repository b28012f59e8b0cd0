/* How a contraction or a pool walks its output: in tiles of a few consecutive positions.
 *
 * Tiles lie along one axis, or along several that count as one. A tile whose windows reach into
 * that axis's padding has code of its own, without those taps. On the other axes, the loop over the
 * taps leaves the padding out. */
#ifndef TFCC_LOWER_PRODUCTS_TILING_H
#define TFCC_LOWER_PRODUCTS_TILING_H

#include "lower/emit/emitter.h"

enum { MOST_TILE_ROWS = 32 }; /* each has a bit in a uint32_t */

struct tiling {
    const struct hlo_node *anchor;
    struct window_axis windows[MAX_RANK]; /* for each axis but the last, which is the channels */
    int axis_count;
    int first_own;   /* the axes before it are the caller's */
    int first, last; /* the tiled axes */
    int first_tileable;
    int64_t length;            /* their positions */
    bool is_limited[MAX_RANK]; /* of the tiled axes, only the first may be */
};

struct tile {
    int rows;
    struct position positions[MOST_TILE_ROWS]; /* their last axes are the caller's to fill */
    const struct index *start;                 /* of its first row, along the tiled axes */
    const struct index *number;                /* among all tiles, in order */
};

typedef void tile_body(struct emitter *e, const struct tile *tile, const void *context);

/* Tiles along the last axis that has several positions. */
struct tiling tiling_of(const struct emitter *e, const struct hlo_node *anchor, int first_own);

/* Lets the tiles run on over one more axis. Returns false where padding or a limit forbids it. */
bool tiling_extend(struct tiling *tiling);

bool tiling_is_padded(const struct tiling *tiling);

/* Counts the padding as input, for tiles that read a copy in which it is filled in. */
void tiling_absorb_padding(struct tiling *tiling);

/* The tiles along the tiled axes, of at most `most_rows` rows and as equal as can be. */
struct tile_counts {
    int narrow_rows;
    int64_t narrow, wide; /* a wide one has one row more */
};

struct tile_counts tiling_counts(const struct tiling *tiling, int most_rows);
/* How often those are repeated, for the other axes. */
int64_t tiling_repeats(const struct tiling *tiling);
int64_t tiling_total(const struct tiling *tiling, int most_rows);
/* How many copies of the body emit_tiles would make. */
int64_t tiling_variants(const struct tiling *tiling, int most_rows);

/* About how many tiles a call needs, where a limit decides that; never 0. Otherwise NULL. */
const struct index *tiling_needed(struct emitter *e, const struct tiling *tiling, int most_rows);

/* Where a limit leaves a last tile partly idle, a shorter one takes its place. These are the rows
 * of the shorter kinds, ascending. */
struct dims short_tile_rows(const struct emitter *e, int rows);

/* `outer` gives the caller's axes. If `is_split`, threads take different tiles. */
void emit_tiles(struct emitter *e, const struct tiling *tiling, int most_rows,
                const struct position *outer, bool is_split, tile_body *body, const void *context);

/* The position of any row of a tile. */
struct position tile_position(struct indexer *ix, const struct tiling *tiling,
                              const struct tile *tile, const struct index *row);

/* The input index of one tap. */
const struct index *tap_source(struct indexer *ix, struct window_axis window,
                               const struct index *position, const struct index *tap);

/* For a tile's row, on a tiled axis: whether that tap meets the input. */
bool tap_is_inside(struct window_axis window, const struct index *position, int64_t tap);

/* On any other axis: a loop over the taps that meet the input. */
struct index_loop tap_loop_begin(struct indexer *ix, struct window_axis window,
                                 const struct index *position);

#endif
