/* The instructions that add several products to each 32-bit sum: those of small integers to an s32,
 * where none saturates, or those of bfloat16 to an f32. */
#ifndef TFCC_TARGET_DOT_UNITS_H
#define TFCC_TARGET_DOT_UNITS_H

#include <stdbool.h>

enum dot_instruction {
    DOT_PMADDWD,
    DOT_PMADDUBSW, /* two products are added in 16 bits, and then widened */
    DOT_VPDPBUSD,
    DOT_SDOT,
    DOT_SMMLA,
    DOT_SMLAL, /* two products are added in 16 bits, and then widened */
    DOT_SMULL, /* each product is widened */
    DOT_VMLADAV,
    DOT_SMLAD,
    DOT_WASM,
    DOT_VDPBF16PS,
    DOT_BFDOT,
    DOT_BFMMLA,
    DOT_BY_LANES, /* no instruction: any shape, from plain arithmetic */
};

/* Sets of the types in which activations may be stored. Weights are bf16 with bf16, and else s8. */
enum { STORED_S8 = 1, STORED_U8 = 2, STORED_S16 = 4, STORED_BF16 = 8 };

struct dot_unit {
    enum dot_instruction instruction;
    int terms; /* for each sum, in one step */
    unsigned stored;
    int least_lanes, most_lanes; /* the columns in one register */
    int spread;                  /* if not 0, each sum is in parts, in so many lanes */
    bool pairs_rows;             /* a register has those columns of one row, and then of the next */
    bool swaps_middle_terms;     /* it wants each four weights in the order 0, 2, 1, 3 */
    bool takes_lane;             /* a row's terms may be any word of a register */
    bool needs_symmetric_weights; /* it could overflow with a weight of -128 */
    bool needs_small_pairs;       /* it could saturate unless they keep to MOST_PAIR_WEIGHT */

    /* Where sums are vectors: the registers that a step needs beside them and the weights, the time
     * that it takes for each in float32 multiply-adds, and its latency if that is longer than
     * theirs. */
    int spare_registers, time, latency;
    /* Where they are scalars: the largest tile, and the instructions of a step for each of its
     * rows, its columns and its sums. */
    int most_sums, most_columns;
    int row_cost, column_cost, sum_cost;
};

/* Times any u8, two weights of one sign that add up to no more than this give an s16. */
enum { MOST_PAIR_WEIGHT = 128 };

enum { MOST_DOT_UNITS = 3 };

/* Whether it multiplies 16-bit weights, so that an offset can take them past 8 bits. */
static inline bool widens_weights(const struct dot_unit *unit)
{
    return unit->instruction == DOT_SMLAD || (unit->stored & STORED_S16);
}

/* Where the weight of a step's term lies, and the other way round. */
static inline int dot_weight_place(bool swaps_middle_terms, int term)
{
    return swaps_middle_terms && (term % 4 == 1 || term % 4 == 2) ? term ^ 3 : term;
}

static inline int rows_in_register(const struct dot_unit *unit)
{
    return unit && unit->pairs_rows ? 2 : 1;
}

static inline int most_sums_in_register(const struct dot_unit *unit)
{
    return unit->most_lanes * rows_in_register(unit);
}

/* How many of a step's terms each lane of sums gains. */
static inline int terms_in_lane(const struct dot_unit *unit)
{
    return unit->spread ? unit->terms / unit->spread : unit->terms;
}

/* The products in one step for a register of sums, over those of a float32 multiply-add in the same
 * time. */
static inline double dot_unit_gain(const struct dot_unit *unit)
{
    return (double)terms_in_lane(unit) / unit->time;
}

/* Those of a CPU of that family, the best first. `features` is as in features.h. */
const struct dot_unit *find_dot_units(const char *family, const char *features, int *count);
const struct dot_unit *find_bf16_units(const char *family, const char *cpu, const char *features,
                                       int *count);

#endif
