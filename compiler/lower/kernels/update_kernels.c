/* Kernels that change a part of their result, which starts as their first operand. */
#include "lower/kernels/generators.h"

#include "lower/emit/arithmetic.h"
#include "lower/emit/nest.h"
#include "lower/kernels/block_copy.h"

static void update_element(struct emitter *e, const struct position *position, const void *context)
{
    (void)context;
    const struct hlo_node *root = e->root, *update = root->operands[1];
    struct position place = *position;
    for (int axis = 0; axis < place.rank; axis++) {
        const struct index *start = index_from_data(e->ix, emit_scalar(e, root->operands[2 + axis]),
                                                    root->dims.at[axis] - update->dims.at[axis]);
        place.at[axis] = index_add(e->ix, start, position->at[axis]);
    }
    emit_store(e, &place, emit_at(e, update, position));
}

void generate_dynamic_update(struct emitter *e)
{
    if (copy_in_blocks(e, e->root->operands[1], e->root->operands + 2))
        return;
    emit_nest(e, &(struct nest){.sizes = e->root->operands[1]->dims,
                                .type = e->root->type,
                                .node = e->root->operands[1],
                                .body = update_element});
}

static void scatter_element(struct emitter *e, const struct position *position, const void *context)
{
    (void)context;
    const struct hlo_node *root = e->root;
    int count = root->operand_count - 2;
    struct position where = *position, place = {.rank = hlo_rank(root)};
    where.rank = hlo_rank(root->operands[2]);
    struct loop_value *inside = NULL;
    for (int axis = 0; axis < count; axis++) {
        /* As an unsigned number, a negative index is too large. */
        struct loop_value *index =
            loop_convert(e->b, emit_at(e, root->operands[2 + axis], &where), DTYPE_U64);
        inside = emit_both(e->b, inside, loop_with_int(e->b, LOOP_LT, index, root->dims.at[axis]));
        place.at[axis] = index_variable(e->ix, index, 0, root->dims.at[axis] - 1);
    }
    for (int axis = count; axis < place.rank; axis++)
        place.at[axis] = position->at[where.rank + axis - count];

    struct loop_value *value = emit_at(e, root->operands[1], position);
    loop_if(e->b, inside);
    if (root->attrs->combiner != HLO_NONE) {
        struct loop_value *old =
            access_load(e->ix, emitter_result(e), root->type, emit_result_offset(e, &place));
        value = emit_binary(e->b, root->attrs->combiner, old, value);
    }
    emit_store(e, &place, value);
    loop_end(e->b);
}

void generate_scatter(struct emitter *e)
{
    emit_nest(e, &(struct nest){
                     .sizes = e->root->operands[1]->dims,
                     .first_vector_axis = hlo_rank(e->root->operands[2]),
                     .type = e->root->type,
                     .node = e->root->operands[1],
                     .body = scatter_element,
                 });
}
