#include "passes/streaming/framing.h"

#include "hlo/builder.h"
#include "hlo/evaluate.h"

enum {
    MOST_INDICES = 1 << 22, /* they are read once for each period that is tried */
    SHORT_PERIOD = 8,       /* up to here all are tried, and above it the axis's divisors */
    FEWEST_PERIODS = 3,     /* any two indices are evenly spaced */
};

/* The indices, as [outer, length, inner] around one axis. */
struct index_rows {
    const struct literal *indices;
    int64_t length, inner, row_count;
};

static struct index_rows rows_along(const struct literal *indices, int axis)
{
    int64_t length = indices->dims.at[axis];
    return (struct index_rows){indices, length, dims_strides(indices->dims).at[axis],
                               indices->count / length};
}

/* Element `i` of those at a position. */
static int64_t index_at(struct index_rows rows, int64_t position, int64_t i)
{
    return literal_int(rows.indices,
                       (i / rows.inner * rows.length + position) * rows.inner + i % rows.inner);
}

static bool advances(struct index_rows rows, int64_t position, int64_t period, int64_t hop)
{
    for (int64_t i = 0; i < rows.row_count; i++)
        if (index_at(rows, position + period, i) - index_at(rows, position, i) != hop)
            return false;
    return true;
}

/* Takes the hop from the middle of the axis, and sees how far it holds in both directions. */
static struct framing try_period(const struct literal *indices, int axis, int64_t period)
{
    struct index_rows rows = rows_along(indices, axis);
    int64_t first = (rows.length - period) / 2, end = first;
    int64_t hop = index_at(rows, first + period, 0) - index_at(rows, first, 0);
    while (end + period < rows.length && advances(rows, end, period, hop))
        end++;
    while (first > 0 && advances(rows, first - 1, period, hop))
        first--;
    return (struct framing){indices, axis, period, hop, {first, end + period}, NULL};
}

/* The samples within a frame advance too, but the frames do so faster. */
static bool is_better(const struct framing *a, const struct framing *b)
{
    int64_t regular = span_length(a->regular);
    if (a->hop <= 0 || regular < FEWEST_PERIODS * a->period ||
        2 * regular < a->indices->dims.at[a->axis])
        return false;
    if (!b->indices)
        return true;
    int order = compare64(a->hop * b->period, b->hop * a->period);
    return order > 0 || (order == 0 && regular > span_length(b->regular));
}

static bool lie_within(const struct literal *indices, int64_t limit)
{
    for (int64_t i = 0; i < indices->count; i++)
        if (literal_int(indices, i) < 0 || literal_int(indices, i) >= limit)
            return false;
    return limit <= INT32_MAX;
}

static struct span *spans_read(struct arena *arena, struct index_rows rows)
{
    struct span *reads = ARENA_ARRAY(arena, struct span, rows.length);
    for (int64_t position = 0; position < rows.length; position++) {
        struct span *read = &reads[position];
        read->begin = INT64_MAX;
        for (int64_t i = 0; i < rows.row_count; i++) {
            read->begin = min64(read->begin, index_at(rows, position, i));
            read->end = max64(read->end, index_at(rows, position, i) + 1);
        }
    }
    return reads;
}

const struct framing *find_framing(const struct hlo_node *gather)
{
    if (gather->operand_count != 2 || gather->attrs->batch_rank > 0 ||
        hlo_count(gather->operands[1]) > MOST_INDICES)
        return NULL;
    const struct literal *indices = hlo_known_value(gather->operands[1]);
    if (!indices || !lie_within(indices, gather->operands[0]->dims.at[gather->attrs->axis]))
        return NULL;
    struct framing best = {0};
    for (int axis = 0; axis < indices->dims.count; axis++) {
        int64_t length = indices->dims.at[axis];
        for (int64_t period = 1; period * FEWEST_PERIODS <= length; period++) {
            if (period > SHORT_PERIOD && length % period != 0)
                continue;
            struct framing framing = try_period(indices, axis, period);
            if (is_better(&framing, &best))
                best = framing;
        }
    }
    if (!best.indices)
        return NULL;
    struct arena *arena = gather->graph->module->arena;
    best.reads = spans_read(arena, rows_along(indices, best.axis));
    return arena_copy(arena, &best, sizeof best);
}

struct span framing_reach(const struct framing *framing, struct span positions)
{
    struct span reach = framing->reads[positions.begin];
    for (int64_t position = positions.begin; position < positions.end; position++) {
        reach.begin = min64(reach.begin, framing->reads[position].begin);
        reach.end = max64(reach.end, framing->reads[position].end);
    }
    return reach;
}

/* Whether it is a matrix, each of whose rows counts up by one. */
static bool has_ramps(const struct literal *indices)
{
    for (int64_t i = 1; i < indices->count && indices->dims.count == 2; i++)
        if (i % indices->dims.at[1] != 0 &&
            literal_int(indices, i) != literal_int(indices, i - 1) + 1)
            return false;
    return indices->dims.count == 2;
}

/* So that the indices of long frames need no table. */
static struct hlo_node *as_ramps(struct hlo_graph *graph, const struct literal *indices)
{
    struct literal *starts =
        literal_new(graph->module->arena, DTYPE_S32, DIMS(indices->dims.at[0], 1));
    for (int64_t row = 0; row < starts->count; row++)
        literal_set_int(starts, row, literal_int(indices, row * indices->dims.at[1]));
    return hlo_add(graph, hlo_constant(graph, starts),
                   hlo_iota(graph, DTYPE_S32, DIMS(indices->dims.at[1]), 0));
}

static bool counts_from_zero(const struct literal *indices)
{
    for (int64_t i = 0; i < indices->count; i++)
        if (literal_int(indices, i) != i)
            return false;
    return true;
}

struct hlo_node *cut_framing(struct hlo_graph *graph, const struct hlo_node *gather,
                             const struct framing *framing, struct span positions,
                             struct hlo_node *x)
{
    struct index_rows rows = rows_along(framing->indices, framing->axis);
    int64_t count = span_length(positions), origin = framing_reach(framing, positions).begin;
    struct literal *indices = literal_new(graph->module->arena, DTYPE_S32,
                                          dims_with(rows.indices->dims, framing->axis, count));
    for (int64_t position = 0; position < count; position++)
        for (int64_t i = 0; i < rows.row_count; i++)
            literal_set_int(indices,
                            (i / rows.inner * count + position) * rows.inner + i % rows.inner,
                            index_at(rows, positions.begin + position, i) - origin);

    int axis = (int)gather->attrs->axis;
    if (counts_from_zero(indices))
        return hlo_reshape(graph, x, dims_with(gather->dims, axis + framing->axis, count));
    struct hlo_node *chosen =
        has_ramps(indices) ? as_ramps(graph, indices) : hlo_constant(graph, indices);
    return hlo_gather(graph, x, &chosen, 1, axis, 0);
}
