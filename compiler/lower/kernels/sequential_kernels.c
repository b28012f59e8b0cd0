/* Scans, which work through each row in order. */
#include "lower/kernels/generators.h"

#include "lower/emit/arithmetic.h"
#include "lower/emit/extent.h"
#include "lower/emit/inline_reduction.h"
#include "lower/emit/nest.h"

static void scan_row(struct emitter *e, const struct position *rows, const void *context)
{
    (void)context;
    const struct hlo_node *root = e->root;
    struct loop_value *total =
        loop_local(e->b, emit_identity(e, root->attrs->combiner, root->type, position_lanes(rows)));
    struct index_loop loop = index_loop_between(e->ix, index_constant(e->ix, 0),
                                                extent_of(e, root, (int)root->attrs->axis));
    struct position position = *rows;
    position.at[root->attrs->axis] = loop.counter;
    struct loop_value *x = emit_at(e, root->operands[0], &position);
    x = emit_binary(e->b, root->attrs->combiner, loop_get(e->b, total), x);
    emit_store(e, &position, x);
    loop_set(e->b, total, x);
    index_loop_end(e->ix, loop);
}

void generate_scan(struct emitter *e)
{
    emit_nest(e, &(struct nest){
                     .sizes = dims_with(e->root->dims, (int)e->root->attrs->axis, 1),
                     .type = e->root->type,
                     .node = e->root,
                     .body = scan_row,
                 });
}
