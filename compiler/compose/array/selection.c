#include "compose/array/selection.h"

#include "compose/array/indexing.h"
#include "compose/array/ordering.h"
#include "compose/elementwise.h"
#include "compose/requirements.h"
#include "hlo/evaluate.h"
#include "sizes/tensor_sizes.h"

static struct hlo_node *known_true_positions(struct hlo_graph *graph, const struct literal *truths)
{
    int64_t count = 0;
    for (int64_t i = 0; i < truths->count; i++)
        count += literal_int(truths, i);
    struct literal *positions = literal_new(graph->module->arena, DTYPE_S64, DIMS(count));
    for (int64_t i = 0, found = 0; found < count; i++)
        if (literal_int(truths, i))
            literal_set_int(positions, found++, i);
    return hlo_constant(graph, positions);
}

struct hlo_node *places_among_true(struct hlo_graph *graph, struct hlo_node *mask, int axis)
{
    struct hlo_node *seen = hlo_scan(graph, HLO_ADD, hlo_convert(graph, mask, DTYPE_S32), axis);
    return hlo_with(graph, HLO_SUB, seen, 1);
}

/* As true_positions, in s32. A false element is written too, where the next true one replaces it,
 * since a test of each would often be mispredicted. */
static struct hlo_node *packed_positions(struct hlo_graph *graph, struct hlo_node *mask)
{
    int64_t count = true_count(mask);
    mask = tensor_flatten(graph, mask);
    struct hlo_node *last = places_among_true(graph, mask, 0);
    struct hlo_node *places = hlo_select(graph, mask, last, hlo_with(graph, HLO_ADD, last, 1));
    return hlo_scatter(graph, HLO_NONE, hlo_filled(graph, DTYPE_S32, DIMS(count), 0),
                       hlo_iota(graph, DTYPE_S32, mask->dims, 0), NODES(places));
}

struct hlo_node *true_positions(struct hlo_graph *graph, struct hlo_node *mask)
{
    const struct literal *truths = hlo_known_value(mask);
    return truths ? known_true_positions(graph, truths)
                  : hlo_convert(graph, packed_positions(graph, mask), DTYPE_S64);
}

struct hlo_node *true_coordinates(struct hlo_graph *graph, struct hlo_node *mask)
{
    if (hlo_known_value(mask))
        return tensor_unravel(graph, true_positions(graph, mask), mask->dims);
    int rank = hlo_rank(mask);
    if (rank == 0)
        return hlo_filled(graph, DTYPE_S64, DIMS(true_count(mask), 0), 0);
    struct hlo_node *along[MAX_RANK] = {packed_positions(graph, mask)};
    for (int axis = rank - 1; axis > 0; axis--) {
        along[axis] = hlo_with_size(graph, HLO_REM, along[0], mask->dims.at[axis]);
        along[0] = hlo_with_size(graph, HLO_DIV, along[0], mask->dims.at[axis]);
    }
    return hlo_convert(graph, tensor_stack(graph, along, rank, 1), DTYPE_S64);
}

struct hlo_node **partition_positions(struct hlo_graph *graph, struct hlo_node *ids, int count)
{
    index_check(graph, ids, count);
    struct hlo_node **parts = ARENA_ARRAY(graph->module->arena, struct hlo_node *, count);
    if (!hlo_known_value(ids)) {
        for (int i = 0; i < count; i++)
            parts[i] = packed_positions(graph, hlo_with(graph, HLO_EQ, ids, i));
        return parts;
    }
    struct hlo_node *order = hlo_sort(graph, ids, hlo_count(ids), false);
    const struct literal *sizes = hlo_required_value(count_each(graph, ids, count, DTYPE_S64));
    for (int64_t i = 0, start = 0; i < count; start += literal_int(sizes, i++))
        parts[i] = hlo_slice_axis(graph, order, 0, start, literal_int(sizes, i));
    return parts;
}

int64_t id_limit(struct hlo_graph *graph, struct hlo_node *ids)
{
    return axis_size(graph, size_add(hlo_sizes(graph), greatest_as_size(ids), 1));
}

struct hlo_node *select_rows(struct hlo_graph *graph, struct hlo_node *condition,
                             struct hlo_node *if_true, struct hlo_node *if_false)
{
    if_false = require_dims(graph, if_false, if_true->dims, "both choices");
    int rank = hlo_rank(condition) > 1 ? MAX_RANK : hlo_rank(condition);
    condition = require_dims(graph, condition, dims_slice(if_true->dims, 0, rank), "a condition");
    return hlo_select(graph, tensor_extend_rank(graph, condition, hlo_rank(if_true)), if_true,
                      if_false);
}
