/* Transposes and reshapes sink toward the results. On the way they meet their inverses, and they
 * leave each dot and convolution next to its elementwise work. */
#include "hlo/builder.h"
#include "passes/match.h"
#include "passes/simplify/tables.h"

enum { EPILOGUE_DEPTH = 5, MAX_WIDENED_ELEMENTS = 1 << 14 };

/* Whether it is a dot or a convolution, or elementwise work just after one. */
static bool is_epilogue(const struct hlo_node *node, int depth)
{
    for (int i = 0; i < node->operand_count; i++)
        if (depth > 0 && hlo_class_of(node) == HLO_CLASS_ELEMENTWISE &&
            is_epilogue(node->operands[i], depth - 1))
            return true;
    return hlo_class_of(node) == HLO_CLASS_CONTRACTION && !node->is_known;
}

/* The operand that is such a move and best worth sinking, or NULL. */
static const struct hlo_node *leading_move(const struct hlo_node *node, enum hlo_op op)
{
    const struct hlo_node *first = NULL;
    for (int i = 0; i < node->operand_count; i++) {
        const struct hlo_node *operand = node->operands[i];
        if (operand->op != op || operand->is_known)
            continue;
        if (is_epilogue(operand->operands[0], EPILOGUE_DEPTH))
            return operand;
        first = first ? first : operand;
    }
    return first;
}

/* Whether undoing `move` on `other` is worth a node: it is if that gives a contraction its epilogue
 * and takes none from another. */
static bool is_worth_undoing(const struct hlo_node *move, const struct hlo_node *other)
{
    return is_epilogue(move->operands[0], EPILOGUE_DEPTH) && !is_epilogue(other, EPILOGUE_DEPTH);
}

static bool transposes_freely(const struct hlo_node *node, struct dims axes)
{
    if (node->op == HLO_TRANSPOSE &&
        keeps_order(node->operands[0]->dims, dims_select(node->attrs->axes, axes)))
        return true;
    return node->is_known || node->op == HLO_BROADCAST || keeps_order(node->dims, axes);
}

/* op(transpose(x), y) => transpose(op(x, untransposed y)), and the same for a concatenation */
static struct hlo_node *sink_joined_transposes(struct hlo_graph *graph, struct hlo_node *node)
{
    const struct hlo_node *move = leading_move(node, HLO_TRANSPOSE);
    if (!move)
        return NULL;
    struct dims axes = move->attrs->axes, back = dims_inverse(axes);
    for (int i = 0; i < node->operand_count; i++)
        if (!transposes_freely(node->operands[i], back) &&
            !is_worth_undoing(move, node->operands[i]))
            return NULL;

    struct hlo_node **operands =
        ARENA_ARRAY(graph->module->arena, struct hlo_node *, node->operand_count);
    for (int i = 0; i < node->operand_count; i++) {
        struct hlo_node *operand = node->operands[i];
        bool cancels = operand->op == HLO_TRANSPOSE && dims_equal(operand->attrs->axes, axes);
        operands[i] = cancels ? operand->operands[0] : hlo_transpose(graph, operand, back);
    }
    struct hlo_node *moved =
        node->op == HLO_CONCATENATE
            ? hlo_concatenate(graph, operands, node->operand_count, (int)axes.at[node->attrs->axis])
            : hlo_clone(graph, node, operands);
    return hlo_transpose(graph, moved, axes);
}

/* op(transpose(x)) => transpose(op(x)), for an op whose attributes go by axis */
static struct hlo_node *sink_transpose(struct hlo_graph *graph, struct hlo_node *node)
{
    const struct hlo_node *move = node->operands[0];
    if (move->op != HLO_TRANSPOSE || move->is_known)
        return NULL;
    struct dims axes = move->attrs->axes, back = dims_inverse(axes);
    struct hlo_attrs attrs = *node->attrs;
    struct dims *lists[] = {&attrs.low, &attrs.high, &attrs.strides, &attrs.window,
                            &attrs.dilations};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        if (lists[i]->count > 0)
            *lists[i] = dims_select(*lists[i], back);
    attrs.axes = dims_select(axes, attrs.axes);
    struct hlo_node *operands[] = {move->operands[0], node->operands[node->operand_count - 1]};
    return hlo_transpose(graph,
                         hlo_add_node(graph, node->op, node->type, dims_select(node->dims, back),
                                      operands, node->operand_count, &attrs),
                         axes);
}

/* reduce(transpose(x)) => transpose(reduce(x)). A sum changes its order. */
static struct hlo_node *reduce_before_transpose(struct hlo_graph *graph, struct hlo_node *node)
{
    const struct hlo_node *move = node->operands[0];
    if (move->op != HLO_TRANSPOSE)
        return NULL;
    int rank = hlo_rank(move);
    struct dims joined = dims_select(move->attrs->axes, node->attrs->axes);
    struct dims kept = dims_select(move->attrs->axes, dims_complement(node->attrs->axes, rank));
    return hlo_transpose(graph, hlo_reduce(graph, node->attrs->combiner, move->operands[0], joined),
                         positions_in(dims_complement(joined, rank), kept));
}

/* Finds the axes that a broadcast must fill in, so that it is still a broadcast after a reshape to
 * `sizes`. Only a small known value may fill in more than its own. */
static bool find_filled_axes(const struct hlo_node *broadcast, struct dims sizes, struct dims *axes)
{
    int rank = hlo_rank(broadcast);
    struct dims unused;
    *axes = broadcast->attrs->axes;
    for (int first = rank - 1; !axes_across_reshape(broadcast->dims, *axes, sizes, &unused);
         first--) {
        *axes = axes_union(*axes, DIMS(first), rank);
        if (!broadcast->is_known ||
            dims_product(dims_select(broadcast->dims, *axes)) > MAX_WIDENED_ELEMENTS)
            return false;
    }
    return true;
}

static bool can_unreshape(const struct hlo_node *move, const struct hlo_node *other)
{
    struct dims sizes = move->operands[0]->dims, axes;
    if (other->op == HLO_BROADCAST)
        return find_filled_axes(other, sizes, &axes) &&
               (axes.count == other->attrs->axes.count || is_worth_undoing(move, other));
    return other->is_known || is_worth_undoing(move, other) ||
           (other->op == HLO_RESHAPE && dims_equal(other->operands[0]->dims, sizes));
}

static struct hlo_node *unreshape(struct hlo_graph *graph, struct hlo_node *node, struct dims sizes)
{
    if (node->op != HLO_BROADCAST)
        return hlo_reshape(graph, node->op == HLO_RESHAPE ? node->operands[0] : node, sizes);
    struct dims filled, axes;
    find_filled_axes(node, sizes, &filled);
    axes_across_reshape(node->dims, filled, sizes, &axes);
    struct hlo_node *x = hlo_broadcast(graph, node->operands[0], dims_select(node->dims, filled),
                                       positions_in(filled, node->attrs->axes));
    return hlo_broadcast(graph, hlo_reshape(graph, x, dims_select(sizes, axes)), sizes, axes);
}

/* op(reshape(x), y) => reshape(op(x, y in the sizes of x)) */
static struct hlo_node *sink_reshapes(struct hlo_graph *graph, struct hlo_node *node)
{
    const struct hlo_node *move = leading_move(node, HLO_RESHAPE);
    if (!move)
        return NULL;
    for (int i = 0; i < node->operand_count; i++)
        if (!can_unreshape(move, node->operands[i]))
            return NULL;
    struct hlo_node *operands[MAX_ELEMENTWISE_OPERANDS];
    for (int i = 0; i < node->operand_count; i++)
        operands[i] = unreshape(graph, node->operands[i], move->operands[0]->dims);
    return hlo_reshape(graph, hlo_clone(graph, node, operands), node->dims);
}

const struct rule sinking_rules[] = {
    {ANY_ELEMENTWISE, sink_joined_transposes, EVERYWHERE},
    {ANY_ELEMENTWISE, sink_reshapes, EVERYWHERE},
    {HLO_CONCATENATE, sink_joined_transposes, EVERYWHERE},
    {HLO_SLICE, sink_transpose, EVERYWHERE},
    {HLO_PAD, sink_transpose, EVERYWHERE},
    {HLO_REVERSE, sink_transpose, EVERYWHERE},
    {HLO_REDUCE_WINDOW, sink_transpose, EVERYWHERE},
    {HLO_REDUCE, reduce_before_transpose, EVERYWHERE},
    {0},
};
