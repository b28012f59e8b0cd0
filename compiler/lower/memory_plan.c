/* Places the largest buffers first, each in the lowest gap that is free for its whole life. */
#include "lower/steps.h"

#include "support/integer.h"

#include <stdlib.h>

/* Placed buffers are filed by period, so that finding the neighbours in time is no full scan. */
enum { PERIOD_STEPS = 32 };

struct entry {
    struct buffer *buffer;
    int64_t weight; /* the heaviest go first */
    int order;
};

static int compare(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

static int heaviest_first(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    int by_weight = compare(b->weight, a->weight);
    return by_weight ? by_weight : compare(a->order, b->order);
}

static int lowest_first(const void *left, const void *right)
{
    return compare((*(struct buffer *const *)left)->offset,
                   (*(struct buffer *const *)right)->offset);
}

int64_t buffer_align(int64_t bytes, int64_t most_align)
{
    return power_of_two_above(min64(bytes, most_align));
}

static void find_neighbours(struct arena *arena, const buffer_list *periods,
                            const struct buffer *buffer, buffer_list *found)
{
    found->count = 0;
    int first = buffer->first_step / PERIOD_STEPS;
    for (int period = first; period <= buffer->last_step / PERIOD_STEPS; period++)
        for (int i = 0; i < periods[period].count; i++) {
            struct buffer *other = periods[period].at[i];
            bool is_new = period == first || other->first_step / PERIOD_STEPS == period;
            if (is_new && other->first_step <= buffer->last_step &&
                buffer->first_step <= other->last_step)
                VEC_PUSH(arena, found, other);
        }
    if (found->count > 1)
        qsort((void *)found->at, (size_t)found->count, sizeof(struct buffer *), lowest_first);
}

/* How far `high` must start after `low`, for the two to be in use together. */
static int64_t clearance(const struct buffer *low, const struct buffer *high)
{
    return low->overlapped == high && high->last_step == low->first_step ? low->lead : low->bytes;
}

static int64_t lowest_offset(const struct buffer *buffer, const buffer_list *neighbours,
                             int64_t start, int64_t align)
{
    int64_t offset = round_up(start, align);
    /* An overlap takes its neighbour out of the order, and so may call for another round. */
    for (int64_t before = -1; offset != before;) {
        before = offset;
        for (int i = 0; i < neighbours->count; i++) {
            const struct buffer *other = neighbours->at[i];
            if (other->offset - offset < clearance(buffer, other))
                offset = max64(offset, round_up(other->offset + clearance(other, buffer), align));
        }
    }
    return offset;
}

static struct entry *largest_first(struct arena *arena, const buffer_list *buffers)
{
    struct entry *entries = ARENA_ARRAY(arena, struct entry, buffers->count);
    for (int i = 0; i < buffers->count; i++)
        entries[i] = (struct entry){buffers->at[i], buffers->at[i]->bytes, i};
    qsort(entries, (size_t)buffers->count, sizeof *entries, heaviest_first);
    return entries;
}

/* The same, but each result comes before the operand that it may overlap, to lie below it. NULL if
 * none may. */
static struct entry *results_first(struct arena *arena, const buffer_list *buffers)
{
    struct entry *entries = ARENA_ARRAY(arena, struct entry, buffers->count);
    bool has_overlap = false;
    for (int i = 0; i < buffers->count; i++) {
        struct buffer *buffer = buffers->at[i];
        entries[i] = (struct entry){buffer, buffer->bytes, -i};
        if (buffer->overlapped) {
            entries[i].weight = max64(buffer->bytes, entries[buffer->overlapped->id].weight);
            has_overlap = true;
        }
    }
    qsort(entries, (size_t)buffers->count, sizeof *entries, heaviest_first);
    return has_overlap ? entries : NULL;
}

static int64_t place_in_order(struct arena *arena, const struct schedule *schedule,
                              const struct entry *entries, int64_t start, int64_t most_align)
{
    buffer_list *periods =
        ARENA_ARRAY(arena, buffer_list, schedule->steps.count / PERIOD_STEPS + 1);
    buffer_list neighbours = {0};
    int64_t end = start;
    for (int i = 0; i < schedule->scratch.count && entries[i].weight > 0; i++) {
        struct buffer *buffer = entries[i].buffer;
        find_neighbours(arena, periods, buffer, &neighbours);
        buffer->offset =
            lowest_offset(buffer, &neighbours, start, buffer_align(buffer->bytes, most_align));
        end = max64(end, buffer->offset + buffer->bytes);
        for (int period = buffer->first_step / PERIOD_STEPS;
             period <= buffer->last_step / PERIOD_STEPS; period++)
            VEC_PUSH(arena, &periods[period], buffer);
    }
    return end;
}

int64_t plan_memory(struct arena *arena, const struct schedule *schedule, int64_t start,
                    int64_t most_align)
{
    const struct entry *plain = largest_first(arena, &schedule->scratch);
    const struct entry *overlapping = results_first(arena, &schedule->scratch);
    int64_t end = place_in_order(arena, schedule, plain, start, most_align);
    if (!overlapping)
        return end;
    int64_t other_end = place_in_order(arena, schedule, overlapping, start, most_align);
    return other_end < end ? other_end : place_in_order(arena, schedule, plain, start, most_align);
}

buffer_list peak_buffers(struct arena *arena, const struct schedule *schedule)
{
    int64_t *changes = ARENA_ARRAY(arena, int64_t, schedule->steps.count + 2);
    for (int i = 0; i < schedule->scratch.count; i++) {
        const struct buffer *buffer = schedule->scratch.at[i], *under = buffer->overlapped;
        int64_t shared = 0;
        if (under)
            shared = max64(min64(buffer->offset + buffer->bytes, under->offset + under->bytes) -
                               max64(buffer->offset, under->offset),
                           0);
        changes[buffer->first_step] += buffer->bytes - shared;
        changes[buffer->first_step + 1] += shared;
        changes[buffer->last_step + 1] -= buffer->bytes;
    }
    int peak = 0;
    for (int step = 1; step <= schedule->steps.count; step++) {
        changes[step] += changes[step - 1];
        peak = changes[step] > changes[peak] ? step : peak;
    }
    const struct entry *entries = largest_first(arena, &schedule->scratch);
    buffer_list found = {0};
    for (int i = 0; i < schedule->scratch.count && entries[i].weight > 0; i++)
        if (entries[i].buffer->first_step <= peak && peak <= entries[i].buffer->last_step)
            VEC_PUSH(arena, &found, entries[i].buffer);
    return found;
}
