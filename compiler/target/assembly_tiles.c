#include "target/assembly_tiles.h"

#include "support/integer.h"
#include "target/fixed_point_units.h"

#include <math.h>
#include <string.h>

enum {
    FREE_REGISTERS = 12, /* beside the two pointers */
    SPARE_REGISTERS = 1, /* for a pair of weights that has been extended */
    FARTHEST_LOAD = 4095,
    MOST_THUMB_1_ROWS = 2,   /* each takes a pointer and a term, of eight low registers */
    MOST_THUMB_1_UNROLL = 8, /* such chips have little flash, and more would save under 4% */
    STEP_TERMS = 4,
    LOOP_CYCLES = 5, /* for each round, and once more to begin and end */
};

enum tile_method assembly_method(const struct target *target)
{
    bool reserves_registers = target->format != FORMAT_ELF || target->has_operating_system ||
                              strstr(target->features, "+reserve-") ||
                              strstr(target->features, "+aapcs-frame-chain");
    if (!target_has_feature(target, "mclass") || reserves_registers ||
        target_has_feature(target, "mve"))
        return TILE_NONE;
    if (lacks_long_multiply(target))
        return TILE_BY_BYTES;
    return target_has_feature(target, "dsp") && !target_has_feature(target, "strict-align")
               ? TILE_HOLDS_ROWS
               : TILE_NONE;
}

int assembly_weights_at_once(struct assembly_tile tile)
{
    return (int)min64(FREE_REGISTERS - SPARE_REGISTERS - tile.rows * (tile.columns + 2),
                      tile.columns);
}

bool assembly_tile_fits(struct assembly_tile tile)
{
    int sums = tile.rows * tile.columns;
    if (sums > MOST_ASSEMBLY_SUMS || tile.rows > MOST_ASSEMBLY_ROWS || tile.row_bytes < 0)
        return false;
    if (tile.method == TILE_BY_BYTES)
        return tile.rows <= MOST_THUMB_1_ROWS && tile.left_bytes == 1;
    if (tile.method == TILE_HOLDS_WEIGHTS)
        return sums + tile.rows + tile.columns + SPARE_REGISTERS <= FREE_REGISTERS;
    int64_t reach = (tile.rows - 1) * tile.row_bytes +
                    (int64_t)MOST_ASSEMBLY_UNROLL * assembly_left_stride(tile);
    return assembly_weights_at_once(tile) > 0 && reach <= FARTHEST_LOAD;
}

int assembly_left_stride(struct assembly_tile tile)
{
    if (tile.method == TILE_BY_BYTES)
        return 1;
    return STEP_TERMS * tile.left_bytes * (tile.method == TILE_HOLDS_WEIGHTS ? tile.rows : 1);
}

int assembly_right_stride(struct assembly_tile tile)
{
    return tile.columns * (tile.method == TILE_BY_BYTES ? 1 : STEP_TERMS);
}

int assembly_left_pointers(struct assembly_tile tile)
{
    return tile.method == TILE_BY_BYTES ? tile.rows : 1;
}

struct step_work {
    int words, bursts; /* loads that stand together take a cycle for each word, and one more */
    int others;        /* instructions of one cycle */
};

static struct step_work work_of(struct assembly_tile tile)
{
    int sums = tile.rows * tile.columns;
    if (tile.method == TILE_BY_BYTES) {
        /* A signed byte's offset must be in a register, and a product overwrites a factor. */
        int loads = tile.rows + tile.columns;
        return (struct step_work){loads, loads, 3 * sums + tile.left_is_signed * tile.rows};
    }
    int others = 2 * sums + 2 * tile.columns + (tile.left_bytes == 1 ? 2 * tile.rows : 0);
    int bursts = tile.method == TILE_HOLDS_WEIGHTS
                     ? 3
                     : (int)ceil_div(tile.columns, max64(assembly_weights_at_once(tile), 1));
    return (struct step_work){tile.rows * tile.left_bytes + tile.columns, bursts, others};
}

double assembly_cycles(struct assembly_tile tile)
{
    struct step_work work = work_of(tile);
    double steps = (double)tile.steps * (work.words + work.bursts + work.others);
    int rounds = tile.steps / tile.unroll;
    if (rounds < 2)
        return steps;
    int advances = tile.method == TILE_HOLDS_WEIGHTS ? 0 : 1 + assembly_left_pointers(tile);
    int zeros = tile.steps % tile.unroll == 0 ? tile.rows * tile.columns : 0;
    return steps + (rounds + 1.0) * LOOP_CYCLES + (double)rounds * advances + zeros;
}

int assembly_bytes(struct assembly_tile tile)
{
    struct step_work work = work_of(tile);
    int steps = tile.unroll + tile.steps % tile.unroll;
    if (tile.method == TILE_BY_BYTES)
        return steps * 2 * (work.words + work.others);
    int loads = tile.method == TILE_HOLDS_WEIGHTS ? 2 * work.bursts : 3 * work.words;
    return steps * (4 * work.others + loads);
}

int assembly_unroll(struct assembly_tile tile, double runs, double byte_worth)
{
    int best = 1;
    double least = INFINITY;
    int most = tile.method == TILE_BY_BYTES ? MOST_THUMB_1_UNROLL : MOST_ASSEMBLY_UNROLL;
    for (tile.unroll = 1; tile.unroll <= min64(tile.steps, most); tile.unroll++) {
        double cost = runs * assembly_cycles(tile) + byte_worth * assembly_bytes(tile);
        bool is_written_out = tile.steps / tile.unroll == 1 && tile.unroll < tile.steps;
        if (cost < least && !is_written_out) {
            least = cost;
            best = tile.unroll;
        }
    }
    return best;
}
