/* Places the largest buffers first, each in the lowest gap that is free for its whole life. */
#include "lower/steps.h"

#include "support/integer.h"

#include <stdlib.h>

/* Placed buffers are filed by period, so that finding the neighbours in time is no full scan. */
enum { PERIOD_STEPS = 32 };

typedef VEC(struct buffer *) buffer_list;

struct entry {
    struct buffer *buffer;
    int order;
};

static int compare(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

static int largest_first(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    int by_size = compare(b->buffer->bytes, a->buffer->bytes);
    return by_size ? by_size : compare(a->order, b->order);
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

int64_t plan_memory(struct arena *arena, const struct schedule *schedule, int64_t start,
                    int64_t most_align)
{
    int count = schedule->scratch.count;
    struct entry *entries = ARENA_ARRAY(arena, struct entry, count);
    for (int i = 0; i < count; i++)
        entries[i] = (struct entry){schedule->scratch.at[i], i};
    qsort(entries, (size_t)count, sizeof *entries, largest_first);

    buffer_list *periods =
        ARENA_ARRAY(arena, buffer_list, schedule->steps.count / PERIOD_STEPS + 1);
    buffer_list neighbours = {0};
    int64_t end = start;
    for (int i = 0; i < count && entries[i].buffer->bytes > 0; i++) {
        struct buffer *buffer = entries[i].buffer;
        int64_t align = buffer_align(buffer->bytes, most_align);
        find_neighbours(arena, periods, buffer, &neighbours);
        buffer->offset = round_up(start, align);
        for (int j = 0;
             j < neighbours.count && neighbours.at[j]->offset < buffer->offset + buffer->bytes; j++)
            buffer->offset =
                max64(buffer->offset,
                      round_up(neighbours.at[j]->offset + neighbours.at[j]->bytes, align));
        end = max64(end, buffer->offset + buffer->bytes);
        for (int period = buffer->first_step / PERIOD_STEPS;
             period <= buffer->last_step / PERIOD_STEPS; period++)
            VEC_PUSH(arena, &periods[period], buffer);
    }
    return end;
}
