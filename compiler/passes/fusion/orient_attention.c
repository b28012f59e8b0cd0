/* Formats put reshapes and transposes between the steps, and an einsum may have either operand on
 * the left. So this follows the order of the elements back from the second dot, and then moves all
 * reordering out to the operands. */
#include "passes/fusion/orient_attention.h"

#include "hlo/builder.h"
#include "hlo/mask.h"
#include "hlo/rewrite.h"
#include "passes/anchor.h"
#include "passes/fusion/element_order.h"
#include "passes/match.h"
#include "passes/passes.h"

/* A mask of positions that has more elements is computed anew for each head, and never stored. */
enum { LARGEST_STORED_MASK = 256 * 256, MOST_MASK_OPS = 24, MOST_MASK_OP_COST = 8 };

enum { MOST_ORDER_AXES = MAX_RANK - 4 }; /* the rest is for the axes that are added to them */

struct orienter {
    const struct attention *attention;
    struct hlo_graph *graph;
    int64_t keys;
    struct dims wide; /* of the upright scores */

    /* By step. Each order is that among the upright scores, also for a step that is not wide. */
    struct element_order *orders;
    bool has_order[MOST_ATTENTION_STEPS];
    struct hlo_node *upright[MOST_ATTENTION_STEPS];
};

static struct hlo_node *transposed(struct hlo_node *matrices)
{
    return hlo_move_axis(matrices->graph, matrices, hlo_rank(matrices) - 1, hlo_rank(matrices) - 2);
}

static struct element_order along_keys(const struct orienter *o)
{
    return (struct element_order){DIMS(o->keys), DIMS(1)};
}

static struct element_order joined(const struct element_order *parts, struct dims axes)
{
    struct element_order order = {0};
    for (int i = 0; i < axes.count; i++)
        order_append(&order, parts[axes.at[i]]);
    return order;
}

/* Fails if the step has another order already, or if its rows would not be those of the scores. */
static bool require_order(struct orienter *o, const struct hlo_node *node,
                          struct element_order order)
{
    int step = attention_step(o->attention, node);
    if (step < 0)
        return true;
    if (o->has_order[step])
        return order_equal(o->orders[step], order);
    for (int i = 0; i < order.strides.count && !is_wide_step(o->attention, node); i++)
        if (order.strides.at[i] % o->keys != 0)
            return false;
    o->orders[step] = order;
    o->has_order[step] = true;
    return order.sizes.count <= MOST_ORDER_AXES;
}

static bool follow_reduce(struct orienter *o, const struct hlo_node *reduce,
                          struct element_order *parts)
{
    const struct hlo_node *x = reduce->operands[0];
    struct element_order order = {0};
    for (int axis = 0, kept = 0; axis < hlo_rank(x); axis++) {
        if (dims_find(reduce->attrs->axes, axis) < 0)
            order_append(&order, parts[kept++]);
        else if (x->dims.at[axis] == o->keys)
            order_append(&order, along_keys(o));
        else if (x->dims.at[axis] > 1)
            return false;
    }
    return hlo_count(x) > hlo_count(reduce) && require_order(o, x, order);
}

static bool follow_step(struct orienter *o, int step)
{
    const struct hlo_node *node = o->attention->steps[step];
    struct element_order parts[MAX_RANK];
    if (hlo_class_of(node) == HLO_CLASS_ELEMENTWISE || node->op == HLO_RESHAPE) {
        bool agrees = true;
        for (int i = 0; i < node->operand_count; i++)
            agrees &= require_order(o, node->operands[i], o->orders[step]);
        return agrees;
    }
    if (!order_split(o->orders[step], node->dims, parts))
        return false;
    const struct dims axes = node->attrs->axes;
    switch (node->op) {
    case HLO_REDUCE:
        return follow_reduce(o, node, parts);
    case HLO_MASK:
        return axes.count == 1 && order_equal(parts[axes.at[0]], along_keys(o)) &&
               require_order(o, node->operands[0], o->orders[step]);
    default:
        return require_order(o, node->operands[0],
                             joined(parts, node->op == HLO_TRANSPOSE ? dims_inverse(axes) : axes));
    }
}

static bool find_orders(struct orienter *o)
{
    const struct attention *attention = o->attention;
    int64_t rows = o->wide.at[o->wide.count - 2];
    struct element_order order = {0};
    order_push(&order, dims_product(o->wide) / rows / o->keys, rows * o->keys);
    order_push(&order, attention->side ? o->keys : rows, attention->side ? 1 : o->keys);
    order_push(&order, attention->side ? rows : o->keys, attention->side ? o->keys : 1);
    bool agrees = require_order(o, attention->mix->operands[attention->side], order);
    for (int step = attention->step_count - 1; step > 0 && agrees; step--)
        agrees = follow_step(o, step);
    return agrees;
}

/* The part of an order that steps from matrix to matrix, counted in matrices. Fails where one axis
 * steps both within and between them, and cannot be cut there. */
static bool between_matrices(struct element_order order, int64_t matrix, struct element_order *part)
{
    *part = (struct element_order){0};
    for (int i = 0; i < order.sizes.count; i++) {
        int64_t stride = order.strides.at[i], end = stride * order.sizes.at[i];
        int64_t first = max64(stride, matrix);
        if (end <= matrix)
            continue;
        if (first % matrix != 0 || first % stride != 0 || end % first != 0)
            return false;
        order_push(part, end / first, first / matrix);
    }
    return true;
}

/* The rows of one product may become several heads, which then share their keys. */
static struct hlo_node *upright_keys(const struct orienter *o, struct hlo_node *keys,
                                     struct element_order batch, struct element_order rows)
{
    int rank = o->wide.count;
    int64_t matrix = o->wide.at[rank - 2] * o->keys, depth = hlo_dim(keys, -2);
    struct element_order heads, sharers;
    if (!between_matrices(batch, matrix, &heads) || !between_matrices(rows, matrix, &sharers) ||
        dims_product(heads.sizes) != dims_product(batch.sizes))
        return NULL;
    if (sharers.sizes.count > 0) {
        int place = hlo_rank(keys) - 2;
        struct dims sizes = dims_insert(keys->dims, place, dims_product(sharers.sizes));
        keys = hlo_broadcast(o->graph, keys, sizes, dims_complement(DIMS(place), sizes.count));
        order_append(&heads, sharers);
    }
    return in_order(keys, heads, dims_with(o->wide, rank - 2, depth), 2);
}

static struct hlo_node *upright_scores(const struct orienter *o)
{
    const struct hlo_node *scores = o->attention->scores;
    int rank = hlo_rank(scores);
    struct element_order parts[MAX_RANK];
    if (rank == MAX_RANK || !order_split(o->orders[0], scores->dims, parts))
        return NULL;
    bool is_swapped = order_equal(parts[rank - 2], along_keys(o));
    if (!is_swapped && !order_equal(parts[rank - 1], along_keys(o)))
        return NULL;
    struct hlo_node *queries = is_swapped ? transposed(scores->operands[1]) : scores->operands[0];
    struct hlo_node *keys = is_swapped ? transposed(scores->operands[0]) : scores->operands[1];
    struct element_order batch = joined(parts, dims_range(0, rank - 2)), all = batch,
                         rows = parts[rank - 2 + is_swapped];
    keys = upright_keys(o, keys, batch, rows);
    if (!keys)
        return NULL;
    order_append(&all, rows);
    struct dims sizes = dims_with(o->wide, o->wide.count - 1, anchor_terms(scores));
    return hlo_dot_as(o->graph, scores->type, in_order(queries, all, sizes, 1), keys);
}

static bool rearranges(const struct hlo_node *node)
{
    return node->op == HLO_BROADCAST || node->op == HLO_RESHAPE || node->op == HLO_TRANSPOSE;
}

/* Whether a few quick ops compute it from small tensors. They count against the budget. */
static bool is_quick_mask(const struct hlo_node *node, int *budget)
{
    if (hlo_count(node) <= LARGEST_STORED_MASK || node->op == HLO_IOTA)
        return true;
    bool is_quick =
        --*budget >= 0 && (rearranges(node) || (hlo_class_of(node) == HLO_CLASS_ELEMENTWISE &&
                                                hlo_ops[node->op].cost < MOST_MASK_OP_COST));
    for (int i = 0; i < node->operand_count && is_quick; i++)
        is_quick = is_quick_mask(node->operands[i], budget);
    return is_quick;
}

/* The views that lie between a node and a step, innermost first. */
struct view_chain {
    const struct hlo_node *view;
    const struct view_chain *outer;
};

/* An operand of a wide step. With `lifts`, its large ops move out past its views, into the kernel.
 */
static struct hlo_node *upright_operand(const struct orienter *o, struct element_order order,
                                        struct hlo_node *node, const struct view_chain *views,
                                        bool lifts)
{
    if (lifts && hlo_count(node) > LARGEST_STORED_MASK && node->op != HLO_IOTA) {
        if (rearranges(node))
            return upright_operand(o, order, node->operands[0], &(struct view_chain){node, views},
                                   true);
        struct hlo_node *operands[3];
        for (int i = 0; i < node->operand_count; i++)
            operands[i] = upright_operand(o, order, node->operands[i], views, true);
        return hlo_add_node(o->graph, node->op, node->type, o->wide, operands, node->operand_count,
                            node->attrs);
    }
    for (; views; views = views->outer)
        node = hlo_add_node(o->graph, views->view->op, node->type, views->view->dims, &node, 1,
                            views->view->attrs);
    return in_order(node, order, o->wide, 0);
}

static struct hlo_node *upright_elementwise(const struct orienter *o, int step)
{
    const struct hlo_node *node = o->attention->steps[step];
    bool is_wide = is_wide_step(o->attention, node);
    struct dims sizes = is_wide ? o->wide : dims_remove(o->wide, o->wide.count - 1);
    struct hlo_node *operands[3];
    for (int i = 0; i < node->operand_count; i++) {
        struct hlo_node *operand = node->operands[i];
        int place = attention_step(o->attention, operand), budget = MOST_MASK_OPS;
        if (place >= 0)
            operands[i] = o->upright[place];
        else if (uniform_source(operand))
            operands[i] = hlo_broadcast(
                o->graph, hlo_reshape(o->graph, uniform_source(operand), NO_DIMS), sizes, NO_DIMS);
        else if (is_wide)
            operands[i] =
                upright_operand(o, o->orders[step], operand, NULL, is_quick_mask(operand, &budget));
        else
            operands[i] = in_order(operand, o->orders[step], sizes, 0);
    }
    return hlo_add_node(o->graph, node->op, node->type, sizes, operands, node->operand_count,
                        node->attrs);
}

static struct hlo_node *upright_step(const struct orienter *o, int step)
{
    const struct hlo_node *node = o->attention->steps[step];
    if (hlo_class_of(node) == HLO_CLASS_ELEMENTWISE)
        return upright_elementwise(o, step);
    struct hlo_node *x = o->upright[attention_step(o->attention, node->operands[0])];
    int last = o->wide.count - 1;
    if (node->op == HLO_REDUCE)
        return hlo_reduce(o->graph, node->attrs->combiner, x, DIMS(last));
    if (node->op == HLO_MASK)
        return hlo_add_node(o->graph, HLO_MASK, node->type, o->wide,
                            NODES(x, node->operands[1], node->operands[2], node->operands[3]),
                            &(struct hlo_attrs){.axes = DIMS(last)});
    return hlo_count(node) > hlo_count(x) ? hlo_broadcast(o->graph, x, o->wide, dims_range(0, last))
                                          : x;
}

/* A mask of the keys stays outermost, where a sum sees it. */
static struct hlo_node *upright_values(const struct attention *attention)
{
    struct hlo_node *values = attention->mix->operands[!attention->side];
    int last = hlo_rank(values) - 1;
    if (attention->side == 0)
        return values;
    if (!hlo_masks_in_place(values) || !dims_equal(values->attrs->axes, DIMS(last)))
        return transposed(values);
    struct hlo_node *const *rest = values->operands, *x = transposed(values->operands[0]);
    return hlo_add_node(x->graph, HLO_MASK, x->type, x->dims, NODES(x, rest[1], rest[2], rest[3]),
                        &(struct hlo_attrs){.axes = DIMS(last - 1)});
}

struct hlo_node *rebuild_upright(const struct attention *attention)
{
    const struct hlo_node *mix = attention->mix;
    struct arena scratch = {.diag = mix->graph->module->diag};
    struct orienter o = {attention, mix->graph, attention_keys(attention),
                         dims_slice(mix->dims, 0, hlo_rank(mix) - 2),
                         .orders =
                             ARENA_ARRAY(&scratch, struct element_order, attention->step_count)};
    dims_push(&o.wide, hlo_dim(mix, attention->side - 2));
    dims_push(&o.wide, o.keys);

    o.graph->module->source = attention->scores->source;
    o.upright[0] = find_orders(&o) ? upright_scores(&o) : NULL;
    for (int step = 1; step < attention->step_count && o.upright[0]; step++) {
        o.graph->module->source = attention->steps[step]->source;
        o.upright[step] = upright_step(&o, step);
    }
    o.graph->module->source = mix->source;
    arena_free(&scratch);
    struct hlo_node *weights = o.upright[attention_step(attention, mix->operands[attention->side])];
    return weights ? hlo_dot(o.graph, weights, upright_values(attention)) : NULL;
}

struct hlo_node *as_former_mix(const struct attention *attention, struct hlo_node *value)
{
    return attention->side ? transposed(value) : value;
}

static struct hlo_node *orient(struct hlo_node *node, void *context)
{
    (void)context;
    struct attention attention;
    struct hlo_node *mix =
        find_attention(node, true, &attention) ? rebuild_upright(&attention) : NULL;
    return mix ? as_former_mix(&attention, mix) : NULL;
}

void orient_attention(struct hlo_module *module, const struct pass_options *options)
{
    if (has_attention_kernel(options->target))
        hlo_rewrite_module(module, orient, NULL);
}
