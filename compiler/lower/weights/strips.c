#include "lower/weights/strips.h"

#include "lower/alignment.h"
#include "support/integer.h"

#include <string.h>

/* Strips are narrowed until at most one column in so many is padding. */
enum { COLUMNS_PER_SPARE = 32 };

struct packing strips_for(struct packing tiles, enum dtype type)
{
    int64_t used = tiles.columns * tiles.group, lanes = CACHE_LINE_BYTES / dtype_bytes(type);
    while (lanes > tiles.lanes && (round_up(used, lanes) - used) * COLUMNS_PER_SPARE > used)
        lanes /= 2;
    tiles.lanes = max64(lanes, tiles.lanes);
    tiles.vectors = 1;
    return tiles;
}

static bool has_whole_groups(const struct packing *packing)
{
    return packing->span % packing->group == 0;
}

enum strip_fit strips_fit(const struct packing *strips, const struct packing *tiles)
{
    if (packing_panel_columns(strips) % (tiles->lanes / tiles->group) != 0)
        return STRIPS_UNREADABLE;
    struct packing stored = packing_plainest(*strips), wanted = packing_plainest(*tiles);
    wanted.vectors = stored.vectors;
    wanted.lanes = stored.lanes;
    if (memcmp(&stored, &wanted, sizeof stored) == 0)
        return STRIPS_DIRECT;
    wanted.group = stored.group;
    bool regroups = has_whole_groups(strips) && has_whole_groups(tiles) &&
                    stored.format == WEIGHTS_AS_TYPED && !stored.swaps_middle_terms &&
                    memcmp(&stored, &wanted, sizeof stored) == 0;
    return regroups ? STRIPS_REGROUPED : STRIPS_UNREADABLE;
}
