#include "lower/kernels/block_copy.h"

#include "lower/emit/extent.h"
#include "lower/emit/index_value.h"
#include "passes/memory/band_form.h"
#include "passes/tile_rules.h"
#include "support/integer.h"

/* On a Cortex-M4, a loop takes 7 cycles for each element, and a call of memcpy about 60. */
enum { SHORTEST_BLOCK = 16 };

/* A block length is such that each run of so many elements, counted from the tensor's first in
 * row-major order, is adjacent in memory. */
static int64_t stored_block(const struct hlo_node *node, const struct kernel_operand *layout)
{
    int64_t block = 1;
    for (int axis = hlo_rank(node) - 1; axis >= 0; axis--) {
        bool wraps = layout->ring_rows > 0 && axis == row_axis(node);
        if (wraps || (node->dims.at[axis] > 1 && layout->strides.at[axis] != block))
            break;
        block *= node->dims.at[axis];
    }
    return block;
}

/* Of a box within a tensor that has that block length. `steps` may be NO_DIMS, for ones. */
static int64_t box_block(struct dims box, struct dims steps, struct dims whole, int64_t block)
{
    int64_t inner = 1;
    for (int axis = box.count - 1; axis >= 0; inner *= box.at[axis--]) {
        if (box.at[axis] == whole.at[axis])
            continue;
        bool is_run =
            (steps.count == 0 || steps.at[axis] == 1) && block % (whole.at[axis] * inner) == 0;
        return is_run ? box.at[axis] * inner : gcd64(block, inner);
    }
    return block;
}

/* 1 if it does more than move the elements of one operand, which is left in *source. */
static int64_t source_block(const struct emitter *e, const struct hlo_node *node,
                            const struct hlo_node **source)
{
    if (node->op == HLO_PARAMETER) {
        const struct kernel_operand *operand = &e->request->operands[node->attrs->index];
        *source = node;
        /* A constant may be stored only as another kernel packed it. */
        return operand->literal || operand->is_in_result ? 1 : stored_block(node, operand);
    }
    if (node->operand_count == 0)
        return 1;
    const struct hlo_node *x = node->operands[0];
    switch (node->op) {
    case HLO_RESHAPE:
        return source_block(e, x, source);
    case HLO_SLICE:
    case HLO_DYNAMIC_SLICE:
        return box_block(node->dims, node->attrs->strides, x->dims, source_block(e, x, source));
    case HLO_GATHER: {
        int first_inner = (int)node->attrs->axis + node->operand_count - 1;
        return gcd64(source_block(e, x, source),
                     dims_product(dims_slice(x->dims, first_inner, MAX_RANK)));
    }
    default:
        return 1;
    }
}

static struct loop_value *element_address(struct emitter *e, struct loop_value *base,
                                          const struct index *offset)
{
    const struct index *bytes = index_affine(e->ix, offset, dtype_bytes(e->root->type), 0);
    return loop_offset(e->b, base, index_value(e->ix, bytes));
}

bool copy_in_blocks(struct emitter *e, const struct hlo_node *value, struct hlo_node *const *starts)
{
    const struct hlo_node *root = e->root, *source = NULL;
    if (native_lanes(e->target, root->type) > 1 || e->coverage == COVERS_THREAD_PART || e->mask ||
        has_limited_axis(e, value, 0, hlo_rank(value)))
        return false;
    int64_t written =
        box_block(value->dims, NO_DIMS, root->dims, stored_block(root, &e->request->result));
    int64_t block = gcd64(source_block(e, value, &source), written);
    struct dims box = value->dims;
    if (e->coverage == COVERS_ROW) {
        box.at[row_axis(root)] = 1;
        block = gcd64(block, dims_strides(box).at[row_axis(root)]);
    }
    int64_t count = dims_product(box) / block;
    if (block < SHORTEST_BLOCK)
        return false;

    struct loop_builder *b = e->b;
    struct loop_value *to = emitter_result(e), *from = emitter_operand(e, source);
    const struct index *number =
        count == 1 ? index_constant(e->ix, 0)
                   : index_variable(e->ix, loop_for(b, loop_index(b, 0), loop_index(b, count), 1),
                                    0, count - 1);
    struct position position =
        position_unflatten(e->ix, index_affine(e->ix, number, block, 0), box);
    if (e->coverage == COVERS_ROW)
        position.at[row_axis(root)] = e->row;
    struct position place = position;
    for (int axis = 0; starts && axis < place.rank; axis++)
        place.at[axis] = index_add(e->ix, place.at[axis],
                                   index_from_data(e->ix, emit_scalar(e, starts[axis]),
                                                   root->dims.at[axis] - value->dims.at[axis]));
    to = element_address(e, to, emit_result_offset(e, &place));
    from = element_address(e, from, emit_offset(e, value, &position));
    loop_copy(b, to, from, block * dtype_bytes(root->type));
    if (count > 1)
        loop_end(b);
    return true;
}
