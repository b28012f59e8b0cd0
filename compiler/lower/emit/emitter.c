#include "lower/emit/emitter.h"

#include "hlo/mask.h"
#include "lower/alignment.h"
#include "lower/emit/arithmetic.h"
#include "lower/emit/inline_reduction.h"
#include "lower/emit/packed_reading.h"
#include "passes/memory/band_form.h"
#include "support/integer.h"
#include "target/fixed_point_units.h"

#include <assert.h>

static const struct index *mask_start(struct emitter *e, const struct hlo_node *mask, int axis)
{
    const struct hlo_node *start = hlo_start_along(mask, axis);
    return start ? index_from_data(e->ix, emit_scalar(e, start),
                                   mask->dims.at[axis] - mask->operands[0]->dims.at[axis])
                 : index_constant(e->ix, 0);
}

static void place_in_mask(struct emitter *e, const struct hlo_node *mask)
{
    e->mask = mask;
    for (int axis = 0; axis < hlo_rank(mask); axis++)
        e->starts[axis] = mask_start(e, mask, axis);
    if (!e->row || !hlo_start_along(mask, row_axis(mask)))
        return;
    const struct index *row = index_scale_add(e->ix, e->starts[row_axis(mask)], -1, e->row);
    e->row = index_clamp(e->ix, row, 0, row_count(e->root) - 1);
}

struct emitter *emitter_new(struct arena *arena, const struct kernel_request *request)
{
    struct loop_builder *b = ARENA_NEW(arena, struct loop_builder);
    *b = loop_begin_function(arena, request->options->target, "loop");
    struct emitter *e = ARENA_NEW(arena, struct emitter);
    *e = (struct emitter){
        .b = b,
        .ix = ARENA_NEW(arena, struct indexer),
        .target = b->target,
        .request = request,
        .weights = request->cache->weights,
        .coverage = request->coverage,
        .root = fusion_root(request->body),
        .kernel.function = b->function,
        .stashes = ARENA_ARRAY(arena, struct stash, request->body->nodes.count),
    };
    e->ix->b = b;
    struct loop_type index = {b->index_type, 1};
    if (e->coverage == COVERS_ROW)
        e->row = index_variable(e->ix, loop_argument(b, index), 0, stage_rows(request->body) - 1);
    for (int i = 0; i < TASK_ARGUMENTS && e->coverage == COVERS_THREAD_PART; i++)
        loop_argument(b, index);
    e->result_row = e->row;
    if (e->root != request->body->results.at[0])
        place_in_mask(e, request->body->results.at[0]);
    return e;
}

static struct loop_value *argument(struct emitter *e, struct kernel_argument wanted)
{
    int first = e->b->function->arguments.count - e->kernel.arguments.count;
    for (int i = 0; i < e->kernel.arguments.count; i++) {
        const struct kernel_argument *known = &e->kernel.arguments.at[i];
        if (known->kind == wanted.kind && known->operand == wanted.operand &&
            known->literal == wanted.literal)
            return e->b->function->arguments.at[first + i];
    }
    VEC_PUSH(e->b->arena, &e->kernel.arguments, wanted);
    return loop_argument(e->b, LOOP_POINTER);
}

struct loop_value *emitter_result(struct emitter *e)
{
    return argument(e, (struct kernel_argument){.kind = ARGUMENT_RESULT});
}

struct loop_value *emitter_totals(struct emitter *e)
{
    return argument(e, (struct kernel_argument){.kind = ARGUMENT_TOTALS});
}

struct loop_value *emitter_data(struct emitter *e, const struct literal *literal)
{
    return argument(e, (struct kernel_argument){.kind = ARGUMENT_DATA, .literal = literal});
}

struct loop_value *emitter_scratch(struct emitter *e, int64_t bytes)
{
    struct loop_builder *b = e->b;
    struct loop_value *start = loop_index(b, e->kernel.scratch_bytes);
    bytes = round_up(bytes, memory_align(e->target));
    if (e->coverage == COVERS_THREAD_PART)
        start = loop_binary(b, LOOP_ADD, start,
                            loop_with_int(b, LOOP_MUL, b->function->arguments.at[0], bytes));
    e->kernel.scratch_bytes +=
        bytes * (e->coverage == COVERS_THREAD_PART ? e->request->options->threads : 1);
    return loop_offset(b, argument(e, (struct kernel_argument){.kind = ARGUMENT_SCRATCH}), start);
}

const struct literal *emitter_literal(const struct emitter *e, const struct hlo_node *node)
{
    return node->op == HLO_PARAMETER ? e->request->operands[node->attrs->index].literal : NULL;
}

struct loop_value *emitter_operand(struct emitter *e, const struct hlo_node *parameter)
{
    int operand = (int)parameter->attrs->index;
    if (e->request->operands[operand].is_in_result)
        return emitter_result(e);
    return argument(e, (struct kernel_argument){.kind = ARGUMENT_OPERAND, .operand = operand});
}

struct loop_value *emit_scalar(struct emitter *e, const struct hlo_node *node)
{
    return emit_at(e, node, &(struct position){0});
}

const struct index *emit_real_length(struct emitter *e, const struct hlo_node *length,
                                     int64_t bound)
{
    return length && !e->ignores_sizes ? index_from_data(e->ix, emit_scalar(e, length), bound)
                                       : NULL;
}

struct loop_value *emit_factor(struct emitter *e, const struct hlo_node *anchor, int index,
                               struct loop_value *loaded)
{
    struct loop_value *factor =
        emit_convert(e->b, loaded, anchor->operands[index]->type, anchor->type);
    int64_t offset = index == 1 ? anchor->attrs->weight_offset : 0;
    if (offset && anchor->type == DTYPE_F32)
        return loop_with_float(e->b, LOOP_ADD, factor, (double)offset);
    return offset ? loop_with_int(e->b, LOOP_ADD, factor, offset) : factor;
}

static struct position gather_source(struct emitter *e, const struct hlo_node *node,
                                     const struct position *position)
{
    const struct hlo_node *x = node->operands[0];
    int axis = (int)node->attrs->axis, batch_rank = (int)node->attrs->batch_rank;
    int count = node->operand_count - 1;
    struct position where = {.rank = hlo_rank(node->operands[1])};
    for (int i = 0; i < where.rank; i++)
        where.at[i] = position->at[i < batch_rank ? i : axis + i - batch_rank];

    struct position source = {.rank = hlo_rank(x)};
    for (int i = 0; i < source.rank; i++) {
        if (i < axis)
            source.at[i] = position->at[i];
        else if (i < axis + count)
            source.at[i] = index_from_data(e->ix, emit_at(e, node->operands[1 + i - axis], &where),
                                           x->dims.at[i] - 1);
        else
            source.at[i] = position->at[i + position->rank - source.rank];
    }
    return source;
}

/* For an op that takes each element from its first operand: where from. */
static struct position source_position(struct emitter *e, const struct hlo_node *node,
                                       const struct position *position)
{
    const struct hlo_node *x = node->operands[0];
    const struct hlo_attrs *attrs = node->attrs;
    if (node->op == HLO_RESHAPE)
        return position_unflatten(e->ix, position_flatten(e->ix, position, node->dims), x->dims);
    if (node->op == HLO_GATHER)
        return gather_source(e, node, position);
    if (node->op == HLO_MASK) /* only those of a dot, which move nothing, are seen through */
        return *position;

    struct position source = {.rank = hlo_rank(x)};
    for (int i = 0; i < source.rank; i++) {
        const struct index *at = position->at[i];
        if (node->op == HLO_BROADCAST)
            at = position->at[attrs->axes.at[i]];
        else if (node->op == HLO_TRANSPOSE)
            at = position->at[dims_find(attrs->axes, i)];
        else if (node->op == HLO_SLICE)
            at = index_affine(e->ix, at, attrs->strides.at[i], attrs->low.at[i]);
        else if (node->op == HLO_DYNAMIC_SLICE)
            at = index_add(e->ix, at,
                           index_from_data(e->ix, emit_scalar(e, node->operands[1 + i]),
                                           x->dims.at[i] - node->dims.at[i]));
        else if (dims_find(attrs->axes, i) >= 0)
            at = index_affine(e->ix, at, -1, x->dims.at[i] - 1);
        source.at[i] = at;
    }
    return source;
}

static const struct index *offset_in(struct emitter *e, const struct kernel_operand *layout,
                                     const struct hlo_node *node, struct position position)
{
    if (layout->ring_rows > 0 && layout->ring_rows < row_count(node))
        position.at[row_axis(node)] =
            index_divide(e->ix, position.at[row_axis(node)], layout->ring_rows).remainder;
    return position_offset(e->ix, &position, node->dims, layout->strides);
}

const struct index *emit_offset(struct emitter *e, const struct hlo_node *node,
                                const struct position *position)
{
    if (node->op == HLO_PARAMETER)
        return offset_in(e, &e->request->operands[node->attrs->index], node, *position);
    if (node->operand_count == 0)
        return index_constant(e->ix, 0);
    struct position source = source_position(e, node, position);
    return emit_offset(e, node->operands[0], &source);
}

static struct loop_value *emit_pad(struct emitter *e, const struct hlo_node *node,
                                   const struct position *position)
{
    const struct hlo_node *x = node->operands[0];
    struct loop_value *filler = emit_scalar(e, node->operands[1]), *inside = NULL;
    struct position source = *position;
    for (int i = 0; i < source.rank; i++) {
        source.at[i] = index_unpadded(e->ix, position->at[i], node->attrs->low.at[i],
                                      node->attrs->strides.at[i], x->dims.at[i], &inside);
        if (!source.at[i])
            return filler;
    }
    struct loop_value *value = emit_at(e, x, &source);
    return inside ? loop_select(e->b, inside, value, filler) : value;
}

static struct loop_value *emit_mask(struct emitter *e, const struct hlo_node *node,
                                    const struct position *position)
{
    struct indexer *ix = e->ix;
    const struct hlo_node *x = node->operands[0];
    struct loop_value *filler = emit_scalar(e, node->operands[1]), *inside = NULL;
    struct position source = *position;
    for (int i = 0; i < node->attrs->axes.count; i++) {
        int axis = (int)node->attrs->axes.at[i];
        const struct index *at =
            index_scale_add(ix, mask_start(e, node, axis), -1, source.at[axis]);
        const struct index *length =
            index_from_data(ix, emit_scalar(e, hlo_length_along(node, axis)), x->dims.at[axis]);
        inside = emit_both(e->b, inside, index_within(ix, at, 0, INT64_MAX));
        inside = emit_both(e->b, inside,
                           index_within(ix, index_scale_add(ix, at, -1, length), 1, INT64_MAX));
        source.at[axis] = index_clamp(ix, at, 0, x->dims.at[axis] - 1);
    }
    struct loop_value *value = emit_at(e, x, &source);
    return inside ? loop_select(e->b, inside, value, filler) : value;
}

static struct loop_value *emit_concatenate(struct emitter *e, const struct hlo_node *node,
                                           const struct position *position)
{
    int axis = (int)node->attrs->axis;
    struct loop_value *joined = NULL;
    int64_t start = 0;
    for (int i = 0; i < node->operand_count; start += node->operands[i++]->dims.at[axis]) {
        struct loop_value *inside = NULL;
        struct position source = *position;
        source.at[axis] = index_unpadded(e->ix, position->at[axis], start, 1,
                                         node->operands[i]->dims.at[axis], &inside);
        if (!source.at[axis])
            continue;
        struct loop_value *value = emit_at(e, node->operands[i], &source);
        joined = joined && inside ? loop_select(e->b, inside, value, joined) : value;
    }
    assert(joined);
    return joined;
}

static struct loop_value *emit_iota(struct emitter *e, const struct hlo_node *node,
                                    const struct position *position)
{
    struct loop_value *count = index_value(e->ix, position->at[node->attrs->axis]);
    if (storage_type(node->type) == node->type)
        return loop_convert(e->b, count, node->type);
    return emit_convert(e->b, loop_convert(e->b, count, DTYPE_F32), DTYPE_F32, node->type);
}

/* Whether one instruction does both the node and its operand. */
static bool rounds_to_integer(const struct emitter *e, const struct hlo_node *node)
{
    const struct hlo_node *x = node->operands[0];
    return node->op == HLO_CONVERT && node->type == DTYPE_S32 && x->op == HLO_ROUND &&
           x->type == DTYPE_F32 && !e->stashes[x->id].pointer && e->target->vector_bytes == 0 &&
           converts_with_saturation(e->target);
}

static struct loop_value *emit_lanewise(struct emitter *e, const struct hlo_node *node,
                                        const struct position *position)
{
    if (rounds_to_integer(e, node) && position_lanes(position) == 1)
        return loop_to_integer(e->b, emit_at(e, node->operands[0]->operands[0], position), true);
    struct loop_value *operands[3] = {0};
    for (int i = 0; i < node->operand_count; i++)
        operands[i] = emit_at(e, node->operands[i], position);
    if (node->op == HLO_CONVERT && node->type == DTYPE_BF16 &&
        node->operands[0]->type == DTYPE_F32 && e->request->options->may_flush_bf16 &&
        e->target->bf16_unit_count > 0)
        return emit_flushing_bf16(e->b, operands[0]);
    if (node->op == HLO_CONVERT)
        return emit_convert(e->b, operands[0], node->operands[0]->type, node->type);
    if (node->op == HLO_BITCAST)
        return loop_bitcast(e->b, operands[0], storage_type(node->type));
    return emit_elementwise(e->b, node->op, operands);
}

/* A gather of bytes by bytes, if the target has instructions for it. Otherwise NULL. */
static struct loop_value *emit_lookup(struct emitter *e, const struct hlo_node *node,
                                      const struct position *position)
{
    const struct hlo_node *table = node->operands[0];
    if (!emitter_literal(e, table) || !dims_equal(table->dims, DIMS(LOOKUP_TABLE_BYTES)) ||
        (node->type != DTYPE_U8 && node->type != DTYPE_S8) || node->operands[1]->type != DTYPE_U8 ||
        node->attrs->batch_rank > 0)
        return NULL;
    struct loop_value *indices = emit_at(e, node->operands[1], position);
    const struct lookup_unit *unit = lookup_unit_for(e->target, indices->type.lanes);
    return unit ? loop_lookup(e->b, unit, node->type, emitter_operand(e, table), indices) : NULL;
}

static struct loop_value *emit_parameter(struct emitter *e, const struct hlo_node *node,
                                         const struct position *position)
{
    const struct literal *literal = emitter_literal(e, node);
    const struct packed_weights *weights =
        literal ? weight_find(&e->weights->only_packed, literal) : NULL;
    if (weights) {
        const struct index *offset = emit_offset(e, node, position);
        return emit_packed_read(e->ix, emitter_data(e, weights->packed), weights, offset);
    }
    return access_load(e->ix, emitter_operand(e, node), storage_type(node->type),
                       emit_offset(e, node, position));
}

static struct loop_value *compute(struct emitter *e, const struct hlo_node *node,
                                  const struct position *position)
{
    switch (node->op) {
    case HLO_PARAMETER:
        return emit_parameter(e, node, position);
    case HLO_CONSTANT: {
        struct literal *stored = arena_copy(e->b->arena, node->attrs->literal, sizeof *stored);
        stored->type = storage_type(node->type);
        return loop_constant(e->b, stored, 1);
    }
    case HLO_IOTA:
        return emit_iota(e, node, position);
    case HLO_PAD:
        return emit_pad(e, node, position);
    case HLO_MASK:
        return emit_mask(e, node, position);
    case HLO_CONCATENATE:
        return emit_concatenate(e, node, position);
    default:
        break;
    }
    if (hlo_class_of(node) == HLO_CLASS_ELEMENTWISE)
        return emit_lanewise(e, node, position);
    if (hlo_class_of(node) != HLO_CLASS_MOVEMENT)
        return emit_inline_reduction(e, node, position);
    struct loop_value *looked_up = node->op == HLO_GATHER ? emit_lookup(e, node, position) : NULL;
    if (looked_up)
        return looked_up;
    struct position source = source_position(e, node, position);
    return emit_at(e, node->operands[0], &source);
}

struct loop_value *emit_at(struct emitter *e, const struct hlo_node *node,
                           const struct position *position)
{
    if (node == e->anchor)
        return e->anchor_value;
    struct scope_key key = {node, position_flatten(e->ix, position, node->dims)};
    struct loop_value *value = scope_find(e->ix, key);
    if (value)
        return value;
    const struct stash *stash = &e->stashes[node->id];
    if (stash->pointer)
        value = access_load(e->ix, stash->pointer, storage_type(node->type),
                            index_scale_add(e->ix, stash->origin, -1, key.index));
    else
        value = compute(e, node, position);
    return scope_remember(e->ix, key, value);
}

const struct index *emit_result_offset(struct emitter *e, const struct position *position)
{
    struct position place = *position;
    for (int axis = 0; e->mask && axis < place.rank; axis++)
        place.at[axis] = index_add(e->ix, place.at[axis], e->starts[axis]);
    return offset_in(e, &e->request->result, e->mask ? e->mask : e->root, place);
}

void emit_store(struct emitter *e, const struct position *position, struct loop_value *value)
{
    access_store(e->ix, emitter_result(e), emit_result_offset(e, position), value);
}

/* The position of the root that depends on that position of the anchor. Only elementwise ops,
 * reshapes and transposes lie between them, and every path has the same transposes. */
static struct position follow_to_root(struct emitter *e, const struct hlo_node *anchor,
                                      struct position position)
{
    const struct hlo_node *at = anchor;
    for (int id = anchor->id + 1; id <= e->root->id; id++) {
        const struct hlo_node *node = e->request->body->nodes.at[id];
        bool uses = false;
        for (int i = 0; i < node->operand_count; i++)
            uses |= node->operands[i] == at;
        if (!uses)
            continue;
        struct position before = position;
        if (node->op == HLO_RESHAPE)
            position =
                position_unflatten(e->ix, position_flatten(e->ix, &before, at->dims), node->dims);
        for (int axis = 0; node->op == HLO_TRANSPOSE && axis < position.rank; axis++)
            position.at[axis] = before.at[node->attrs->axes.at[axis]];
        at = node;
    }
    assert(at == e->root);
    return position;
}

void emit_epilogue(struct emitter *e, const struct hlo_node *anchor,
                   const struct position *position, struct loop_value *value)
{
    struct position at_root = follow_to_root(e, anchor, *position);
    e->anchor = anchor;
    e->anchor_value = value;
    emit_store(e, &at_root, emit_at(e, e->root, &at_root));
    e->anchor = NULL;
}
