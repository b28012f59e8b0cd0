#include "passes/streaming/positions.h"

position_set positions_of(struct arena *arena, struct span span)
{
    position_set set = {0};
    positions_append(arena, &set, span);
    return set;
}

void positions_append(struct arena *arena, position_set *set, struct span span)
{
    if (span_length(span) == 0)
        return;
    if (set->count > 0 && span.begin <= set->at[set->count - 1].end)
        set->at[set->count - 1].end = max64(set->at[set->count - 1].end, span.end);
    else
        VEC_PUSH(arena, set, span);
}

position_set positions_union(struct arena *arena, position_set a, position_set b)
{
    position_set set = {0};
    for (int i = 0, j = 0; i < a.count || j < b.count;) {
        bool takes_a = j == b.count || (i < a.count && a.at[i].begin < b.at[j].begin);
        positions_append(arena, &set, takes_a ? a.at[i++] : b.at[j++]);
    }
    return set;
}

position_set positions_minus(struct arena *arena, position_set a, position_set b)
{
    position_set set = {0};
    for (int i = 0; i < a.count; i++) {
        struct span rest = a.at[i];
        for (int j = 0; j < b.count && b.at[j].begin < rest.end; j++) {
            positions_append(arena, &set, (struct span){rest.begin, b.at[j].begin});
            rest.begin = max64(rest.begin, b.at[j].end);
        }
        positions_append(arena, &set, rest);
    }
    return set;
}

position_set positions_common(struct arena *arena, position_set a, position_set b)
{
    return positions_minus(arena, a, positions_minus(arena, a, b));
}

position_set positions_in_runs(struct arena *arena, position_set set, int most_runs)
{
    while (set.count > most_runs && set.at) {
        int64_t narrowest = INT64_MAX;
        for (int i = 1; i < set.count; i++)
            narrowest = min64(narrowest, set.at[i].begin - set.at[i - 1].end);
        position_set fewer = positions_of(arena, set.at[0]);
        for (int i = 1; i < set.count; i++) {
            bool closes = set.at[i].begin - set.at[i - 1].end == narrowest;
            positions_append(
                arena, &fewer,
                (struct span){closes ? set.at[i - 1].end : set.at[i].begin, set.at[i].end});
        }
        set = fewer;
    }
    return set;
}

int64_t positions_count(position_set set)
{
    return positions_below(set, INT64_MAX);
}

int64_t positions_below(position_set set, int64_t position)
{
    int64_t count = 0;
    for (int i = 0; i < set.count; i++)
        count += span_length((struct span){set.at[i].begin, min64(set.at[i].end, position)});
    return count;
}

int64_t positions_reach(position_set set, int64_t position)
{
    for (int i = 0; i < set.count; i++)
        if (set.at[i].begin <= position && position < set.at[i].end)
            return set.at[i].end;
    return position;
}
