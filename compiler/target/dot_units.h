/* The instructions that add several products of small integers to each 32-bit sum. None saturates.
 */
#ifndef TFCC_TARGET_DOT_UNITS_H
#define TFCC_TARGET_DOT_UNITS_H

#include <stdbool.h>

enum dot_instruction {
    DOT_PMADDWD,
    DOT_VPDPBUSD,
    DOT_SDOT,
    DOT_VMLADAV,
    DOT_SMLAD,
    DOT_WASM,
    DOT_BY_LANES, /* no instruction: any shape, from plain arithmetic */
};

/* Sets of the types in which activations may be stored. Weights are always s8. */
enum { STORED_S8 = 1, STORED_U8 = 2, STORED_S16 = 4 };

/* What one activation, one vector of weights and one vector of sums each take. */
struct dot_needs {
    int left, right, sum;
};

struct dot_unit {
    enum dot_instruction instruction;
    int terms; /* for each sum, in one step */
    unsigned stored;
    int least_sums, most_sums; /* the lanes of a register */
    int registers;             /* for a tile and its operands; 0 means the vector registers */
    struct dot_needs held;     /* in those registers */
    struct dot_needs spent;    /* in instructions, where that is what counts */
    bool swaps_middle_terms;   /* it wants each four weights in the order 0, 2, 1, 3 */
};

enum { MOST_DOT_UNITS = 2 };

/* Where the weight of a step's term lies, and the other way round. */
static inline int dot_weight_place(bool swaps_middle_terms, int term)
{
    return swaps_middle_terms && (term % 4 == 1 || term % 4 == 2) ? term ^ 3 : term;
}

struct target;

/* Lists those of a target whose other members are set. */
void find_dot_units(struct target *target);

#endif
