/* Ops that take indices at run time become plain data movement where the indices are known. */
#include "hlo/builder.h"
#include "passes/match.h"
#include "passes/simplify/tables.h"

#include <stdlib.h>

/* dynamic_slice(x, c...) => slice(x) */
static struct hlo_node *fix_dynamic_slice(struct hlo_graph *graph, struct hlo_node *node)
{
    struct dims starts;
    if (!known_starts(node, &starts))
        return NULL;
    return hlo_slice(graph, node->operands[0], starts, node->dims, NO_DIMS);
}

/* Any part of a tensor that has one value throughout is that value. */
static struct hlo_node *index_into_uniform(struct hlo_graph *graph, struct hlo_node *node)
{
    struct hlo_node *source = uniform_source(node->operands[0]);
    if (!source)
        return NULL;
    return hlo_broadcast_to(graph, hlo_reshape(graph, source, NO_DIMS), node->dims);
}

/* dynamic_update(broadcast(v), update, c...) => pad(update, v); an update of all is the update */
static struct hlo_node *fix_dynamic_update(struct hlo_graph *graph, struct hlo_node *node)
{
    struct hlo_node *background = uniform_source(node->operands[0]), *update = node->operands[1];
    if (hlo_same_shape(node, update))
        return update;
    struct dims low, high = {0};
    if (!background || !known_starts(node, &low))
        return NULL;
    for (int axis = 0; axis < hlo_rank(node); axis++)
        dims_push(&high, node->dims.at[axis] - low.at[axis] - update->dims.at[axis]);
    return hlo_pad(graph, update, hlo_reshape(graph, background, NO_DIMS), low, high, NO_DIMS);
}

/* Position i is first + step * (i / repeats % length). */
struct progression {
    int64_t first, step, repeats, length;
};

static bool find_progression(const struct literal *indices, int64_t limit, struct progression *run)
{
    int64_t first = clamped_index(indices, 0, limit), repeats = 1, length = 1;
    while (repeats < indices->count && clamped_index(indices, repeats, limit) == first)
        repeats++;
    int64_t step = repeats < indices->count ? clamped_index(indices, repeats, limit) - first : 1;
    while (length * repeats < indices->count &&
           clamped_index(indices, length * repeats, limit) == first + step * length)
        length++;
    *run = (struct progression){first, step, repeats, length};

    for (int64_t i = 0; i < indices->count; i++)
        if (clamped_index(indices, i, limit) != first + step * (i / repeats % length))
            return false;
    return indices->count % (repeats * length) == 0;
}

static struct hlo_node *take_progression(struct hlo_graph *graph, struct hlo_node *x, int axis,
                                         struct progression run)
{
    int64_t least = run.step > 0 ? run.first : run.first + run.step * (run.length - 1);
    x = hlo_slice(graph, x, dims_with(dims_filled(hlo_rank(x), 0), axis, least),
                  dims_with(x->dims, axis, run.length),
                  dims_with(dims_filled(hlo_rank(x), 1), axis, llabs(run.step)));
    return run.step > 0 ? x : hlo_reverse(graph, x, DIMS(axis));
}

/* gather(x, c) => broadcast(slice(x)), where c counts in even steps, with or without repeats */
static struct hlo_node *fix_gather(struct hlo_graph *graph, struct hlo_node *node)
{
    struct hlo_node *x = node->operands[0];
    int axis = (int)node->attrs->axis, rank = hlo_rank(x);
    if (node->operand_count != 2 || node->attrs->batch_rank > 0 || node->is_known ||
        rank + 2 > MAX_RANK)
        return NULL;
    const struct literal *indices = small_value(node->operands[1]);
    struct progression run;
    if (!indices || !find_progression(indices, x->dims.at[axis] - 1, &run))
        return NULL;

    int64_t cycles = indices->count / (run.repeats * run.length);
    x = take_progression(graph, x, axis, run);
    struct dims sizes = dims_insert(dims_insert(x->dims, axis + 1, run.repeats), axis, cycles);
    x = hlo_broadcast(graph, x, sizes, dims_complement(DIMS(axis, axis + 2), rank + 2));
    return hlo_reshape(graph, x, node->dims);
}

/* gather(pad(x), c) => gather(slice(pad(x)), c - begin), so that padding that is never read goes */
static struct hlo_node *gather_inside_pad(struct hlo_graph *graph, struct hlo_node *node)
{
    struct hlo_node *x = node->operands[0];
    int axis = (int)node->attrs->axis;
    const struct literal *old = x->op == HLO_PAD ? small_value(node->operands[1]) : NULL;
    if (!old || node->operand_count != 2)
        return NULL;
    struct span read = index_span(old, (struct span){0, old->count}, x->dims.at[axis] - 1);
    if (read.end - read.begin == x->dims.at[axis])
        return NULL;
    struct literal *shifted = literal_new(graph->module->arena, old->type, old->dims);
    for (int64_t i = 0; i < old->count; i++)
        literal_set_int(shifted, i, clamped_index(old, i, read.end - 1) - read.begin);
    x = hlo_slice_axis(graph, x, axis, read.begin, read.end - read.begin);
    return hlo_clone(graph, node, (struct hlo_node *[]){x, hlo_constant(graph, shifted)});
}

/* gather(x, c1, c2...) => gather(slice(x), c2...), where c1 has one value throughout */
static struct hlo_node *fix_one_gathered_axis(struct hlo_graph *graph, struct hlo_node *node)
{
    int count = node->operand_count - 1;
    for (int fixed = 0; fixed < count && count > 1; fixed++) {
        const struct literal *index = uniform_value(node->operands[1 + fixed]);
        if (!index)
            continue;
        struct hlo_node *x = node->operands[0], *others[MAX_RANK];
        int axis = (int)node->attrs->axis + fixed;
        x = hlo_slice_axis(graph, x, axis, clamped_index(index, 0, x->dims.at[axis] - 1), 1);
        for (int i = 0; i < count - 1; i++)
            others[i] = node->operands[1 + i + (i >= fixed)];
        return hlo_gather(graph, hlo_reshape(graph, x, dims_remove(x->dims, axis)), others,
                          count - 1, (int)node->attrs->axis, (int)node->attrs->batch_rank);
    }
    return NULL;
}

const struct rule indexing_rules[] = {
    {HLO_DYNAMIC_SLICE, fix_dynamic_slice, EVERYWHERE},
    {HLO_DYNAMIC_SLICE, index_into_uniform, EVERYWHERE},
    {HLO_DYNAMIC_UPDATE, fix_dynamic_update, EVERYWHERE},
    {HLO_GATHER, index_into_uniform, EVERYWHERE},
    {HLO_GATHER, fix_one_gathered_axis, EVERYWHERE},
    {HLO_GATHER, fix_gather, EVERYWHERE},
    {HLO_GATHER, gather_inside_pad, EVERYWHERE},
    {0},
};
