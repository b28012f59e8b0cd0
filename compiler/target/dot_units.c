#include "target/dot_units.h"

#include "target/features.h"

#include <fnmatch.h>
#include <string.h>

enum { STORED_BYTES = STORED_S8 | STORED_U8, STORED_ANY = STORED_BYTES | STORED_S16 };

#define VECTORS(least, most, spare, steps) \
    .least_lanes = (least), .most_lanes = (most), .spare_registers = (spare), .time = (steps)
#define SCALARS(sums, columns) \
    .least_lanes = 1, .most_lanes = 1, .most_sums = (sums), .most_columns = (columns)
#define COSTS(row, column, sum) .row_cost = (row), .column_cost = (column), .sum_cost = (sum)

#define PMADDWD(lanes) {DOT_PMADDWD, 2, STORED_S16, VECTORS(4, lanes, 2, 1)}
#define PMADDUBSW(lanes) \
    {DOT_PMADDUBSW, 4, STORED_U8, VECTORS(4, lanes, 3, 2), .needs_small_pairs = true}
/* Each sum takes two lanes, so that it reads weights in the order of VPDPBUSD. */
#define PMADDWD_QUADS(lanes) {DOT_PMADDWD, 4, STORED_S16, VECTORS(2, lanes, 2, 1), .spread = 2}
#define VPDPBUSD(lanes) {DOT_VPDPBUSD, 4, STORED_U8, VECTORS(4, lanes, 1, 1)}
#define VDPBF16PS(time) {DOT_VDPBF16PS, 2, STORED_BF16, VECTORS(4, 16, 1, time), .latency = 6}
#define SDOT {DOT_SDOT, 4, STORED_S8, VECTORS(2, 4, 0, 1), .takes_lane = true}
/* The products on their way to the sums take most of the spare registers. */
#define WIDENING(time) 16, STORED_S8, VECTORS(1, 1, 11, time), .spread = 4

/* A target takes the rows of the first group whose features it has. The best row comes first. */
struct group {
    const char *family, *feature, *second_feature;
    struct dot_unit units[MOST_DOT_UNITS];
};

static const struct group integer_groups[] = {
    {"x86", "avx512vnni", "avx512vl", {VPDPBUSD(16), PMADDWD(8)}},
    {"x86", "avx512bw", NULL, {PMADDWD(16), PMADDUBSW(16), PMADDWD_QUADS(8)}},
    {"x86", "avxvnni", NULL, {VPDPBUSD(8), PMADDWD(8)}},
    {"x86", "avx2", NULL, {PMADDWD(8), PMADDUBSW(8), PMADDWD_QUADS(4)}},
    {"x86", "sse2", NULL, {PMADDWD(4), PMADDWD_QUADS(2)}},
    {"aarch64",
     "i8mm",
     "dotprod",
     {{DOT_SMMLA, 8, STORED_S8, VECTORS(2, 2, 2, 1), .pairs_rows = true}, SDOT}},
    {"aarch64", "dotprod", "neon", {SDOT}},
    {"aarch64",
     "neon",
     NULL,
     {{DOT_SMLAL, WIDENING(3), .needs_symmetric_weights = true}, {DOT_SMULL, WIDENING(4)}}},
    /* Its sums lie in the even integer registers, and its operands in vector registers. */
    {"arm",
     "mve",
     NULL,
     {{DOT_VMLADAV, 16, STORED_S8, SCALARS(6, 6), COSTS(1, 1, 1)},
      {DOT_VMLADAV, 8, STORED_ANY, SCALARS(6, 6), COSTS(1, 1, 1)}}},
    {"arm", "neon", NULL, {{0}}},
    /* Four bytes take a load and two extensions, and a step is two instructions. */
    {"arm",
     "dsp",
     "thumb2",
     {{DOT_SMLAD, 4, STORED_BYTES, SCALARS(6, 2), COSTS(3, 3, 2)},
      {DOT_SMLAD, 4, STORED_S16, SCALARS(6, 2), COSTS(1, 3, 2), .swaps_middle_terms = true}}},
    {"wasm", "simd128", NULL, {{DOT_WASM, 2, STORED_S16, VECTORS(4, 4, 2, 1)}}},
};

/* On these, vdpbf16ps does half as many products in a cycle as float32 does. */
static const char slow_bf16_cpus[] = "*rapids*";
static const struct group slow_bf16_group = {"x86", "avx512bf16", "avx512vl", {VDPBF16PS(4)}};

/* LLVM has no model of these that would show a gain, and their float32 is quick. */
static const char unrated_bf16_cpus[] = "apple-*";

static const struct group bf16_groups[] = {
    {"x86", "avx512bf16", "avx512vl", {VDPBF16PS(1)}},
    {"aarch64",
     "bf16",
     "neon",
     {{DOT_BFMMLA, 4, STORED_BF16, VECTORS(2, 2, 2, 1), .pairs_rows = true},
      {DOT_BFDOT, 2, STORED_BF16, VECTORS(4, 4, 0, 1), .takes_lane = true}}},
};

static const struct dot_unit *find_units(const struct group *groups, size_t group_count,
                                         const char *family, const char *features, int *count)
{
    *count = 0;
    for (const struct group *group = groups; group < groups + group_count; group++) {
        if (strncmp(family, group->family, strlen(group->family)) != 0 ||
            !has_feature(features, group->feature) ||
            (group->second_feature && !has_feature(features, group->second_feature)))
            continue;
        while (*count < MOST_DOT_UNITS && group->units[*count].terms > 0)
            ++*count;
        return group->units;
    }
    return NULL;
}

const struct dot_unit *find_dot_units(const char *family, const char *features, int *count)
{
    return find_units(integer_groups, COUNT_OF(integer_groups), family, features, count);
}

const struct dot_unit *find_bf16_units(const char *family, const char *cpu, const char *features,
                                       int *count)
{
    *count = 0;
    if (fnmatch(unrated_bf16_cpus, cpu, 0) == 0)
        return NULL;
    if (fnmatch(slow_bf16_cpus, cpu, 0) == 0)
        return find_units(&slow_bf16_group, 1, family, features, count);
    return find_units(bf16_groups, COUNT_OF(bf16_groups), family, features, count);
}
