/* The 256 numbers that a tensor's codes stand for: real = scale * (code - zero_point). */
#ifndef TFCC_QUANTIZE_GRID_H
#define TFCC_QUANTIZE_GRID_H

#include "passes/match.h"
#include "target/target.h"

enum { LOWEST_CODE = -128, HIGHEST_CODE = 127, GRID_STEPS = 255 };

struct grid {
    float scale; /* 0 where there is no grid */
    int zero_point;
};

/* Zero is always on it. There is none for a range that is not finite. */
struct grid grid_covering(struct bounds range);

/* The nearest. */
int grid_code(struct grid grid, double real);
double grid_real(struct grid grid, int code);

bool grid_equal(struct grid a, struct grid b);

/* A tensor on a grid. An s8 holds the code, and a u8 holds 128 more, where kernels prefer that. */
struct codes {
    struct hlo_node *node;
    struct grid grid;
};

/* The one type of byte that the target's best dot unit takes, if it is particular. */
enum dtype product_storage(const struct target *target);

/* What an element of that type holds beyond its code. */
int stored_excess(enum dtype type);

int stored_zero(struct codes codes);

struct codes codes_of_floats(struct hlo_node *floats, struct grid grid, enum dtype type);
struct hlo_node *codes_as_floats(struct codes codes);
struct codes codes_stored_as(struct codes codes, enum dtype type);

/* As s32, less the zero point. */
struct hlo_node *codes_centred(struct codes codes);

/* The largest magnitude among those. */
int grid_reach(struct grid grid);

#endif
