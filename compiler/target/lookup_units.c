#include "target/lookup_units.h"

#include <string.h>

enum { COST_OF_A_LANE = 3 }; /* to take its index out, load, and put the byte in */

static const struct {
    const char *family, *feature;
    struct lookup_unit unit;
} rows[] = {
    {"x86", "avx512vbmi", {LOOKUP_VPERMI2B, 64, 4}},
    {"x86", "avx2", {LOOKUP_VPSHUFB, 32, 40}},
    {"aarch64", "neon", {LOOKUP_TBX, 16, 12}},
    {"arm", "mve", {LOOKUP_VLDRB, 16, 1}},
};

const struct lookup_unit *lookup_unit_for(const struct target *target, int lanes)
{
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (strncmp(target->family, rows[i].family, strlen(rows[i].family)) == 0 &&
            target_has_feature(target, rows[i].feature) &&
            rows[i].unit.lanes <= target->vector_bytes)
            return lanes > 1 && rows[i].unit.cost < COST_OF_A_LANE * lanes ? &rows[i].unit : NULL;
    return NULL;
}
