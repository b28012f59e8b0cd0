/* Queries, keys and values get grids with no zero point, so their sums need no correction. The
 * weights are the softmax's powers, whose greatest is 1 in every row, and so use all 255 steps. The
 * result is then divided by the sum of the weights as they were rounded. */
#include "quantize/attention.h"

#include "compose/formula.h"
#include "hlo/evaluate.h"
#include "hlo/mask.h"
#include "hlo/rewrite.h"
#include "passes/anchor.h"
#include "passes/fusion/orient_attention.h"
#include "quantize/quant_params.h"
#include "quantize/widths.h"

#include <math.h>

/* Among more keys, the many small weights that round to zero could matter together. */
enum { MOST_INTEGER_KEYS = 512 };

/* With fewer, the model may be firmware, whose separate kernels would need more RAM for bytes
 * beside the scores. No value may depend on the target. */
enum { FEWEST_INTEGER_SCORES = 1 << 16 };

/* Adding this to a small float32 rounds it to an integer, which the low bits then hold. */
static const double rounding_bias = 0x1.8p23;

struct planned_dot {
    struct quant_params grids[2]; /* there is none for the weights */
};

struct attention_planner {
    const struct study *study;
    const struct ranges *ranges;
    const struct parts *parts;
    const bool *is_exempt;
    struct attention_plan plan;
};

/* What lies under a mask that only ends a sum. */
static struct hlo_node *before_mask(struct hlo_node *node)
{
    return hlo_masks_in_place(node) && is_uniform(node->operands[1], 0) ? node->operands[0] : node;
}

static struct quant_params centred_grid(const struct attention_planner *p, struct hlo_node *node)
{
    node = before_views(before_mask(node));
    struct bounds range = own_range(p->study, p->ranges, node);
    double reach = fmax(-range.least, range.most);
    if (p->parts[node->id].is_mixed || is_widened(p->study, p->ranges, node) || !(reach > 0))
        return (struct quant_params){0};
    return quant_params_covering((struct bounds){reach * LOWEST_CODE / HIGHEST_CODE, reach});
}

static void plan_dot(struct attention_planner *p, const struct hlo_node *dot, int weights_side)
{
    struct arena *arena = dot->graph->module->arena;
    struct planned_dot planned = {0};
    for (int side = 0; side < 2; side++) {
        if (side == weights_side)
            continue;
        planned.grids[side] = centred_grid(p, dot->operands[side]);
        if (planned.grids[side].scale == 0 || planned.grids[side].zero_point != 0)
            return;
    }
    if (p->is_exempt[dot->id] || anchor_terms(dot) > MOST_PRODUCT_TERMS)
        return;
    *map_slot(arena, &p->plan.dots, (const void *)&dot, sizeof(const struct hlo_node *)) =
        arena_copy(arena, &planned, sizeof planned);
    p->plan.count++;
}

/* A summary may blame the softmax or the result for the loss, so the remedies for those hold for
 * both dots. */
static bool must_stay_float(const struct attention_planner *p, const struct attention *attention)
{
    bool stays = hlo_count(attention->scores) < FEWEST_INTEGER_SCORES ||
                 is_widened(p->study, p->ranges, p->study->graph->nodes.at[attention->mix->id]);
    for (int i = 0; i < attention->step_count; i++)
        stays |= attention->steps[i]->op == HLO_EXP && p->is_exempt[attention->steps[i]->id];
    return stays;
}

struct attention_plan plan_integer_attention(const struct study *study, const struct ranges *ranges,
                                             const struct parts *parts, const bool *is_exempt)
{
    struct attention_planner p = {study, ranges, parts, .is_exempt = is_exempt};
    for (int id = 0; id < study->node_count; id++) {
        struct attention attention;
        if (!find_attention(study->graph->nodes.at[id], true, &attention) ||
            must_stay_float(&p, &attention))
            continue;
        plan_dot(&p, attention.scores, -1);
        if (attention_keys(&attention) <= MOST_INTEGER_KEYS)
            plan_dot(&p, attention.mix, attention.side);
    }
    return p.plan;
}

static const struct planned_dot *planned_for(const struct attention_plan *plan,
                                             const struct hlo_node *node)
{
    return map_find(&plan->dots, (const void *)&node, sizeof(const struct hlo_node *));
}

bool is_planned_attention(const struct attention_plan *plan, const struct hlo_node *node)
{
    return planned_for(plan, node) != NULL;
}

/* The same mask, of another tensor of its sizes, and with zeros around. */
static struct hlo_node *masked_like(const struct hlo_node *mask, struct hlo_node *x)
{
    struct hlo_node *operands[2 + 2 * MAX_RANK] = {x, hlo_scalar(x->graph, x->type, 0)};
    for (int i = 2; i < mask->operand_count; i++)
        operands[i] = mask->operands[i];
    return hlo_add_node(x->graph, HLO_MASK, x->type, mask->dims, operands, mask->operand_count,
                        mask->attrs);
}

static struct hlo_node *with_rounding_bias(struct hlo_node *x)
{
    return hlo_with(x->graph, HLO_ADD, x, rounding_bias);
}

/* This is quicker than a conversion, which must mind NaN and the ends of the range. */
static struct hlo_node *low_byte(struct hlo_node *biased, enum dtype type)
{
    return hlo_convert(biased->graph, hlo_bitcast(biased->graph, biased, DTYPE_S32), type);
}

/* A layer's scales and biases take the factor in, so that equal layers can still share a kernel. */
static struct hlo_node *scaled(struct hlo_node *x, float factor)
{
    struct hlo_graph *graph = x->graph;
    bool is_line = x->op == HLO_MUL || (x->op == HLO_ADD && x->operands[0]->op == HLO_MUL);
    if (!is_line || !small_value(unbroadcast(x->operands[1])))
        return hlo_with(graph, HLO_MUL, x, factor);
    struct hlo_node *numbers = hlo_with(graph, HLO_MUL, unbroadcast(x->operands[1]), factor);
    numbers = hlo_broadcast(graph, hlo_constant(graph, hlo_required_value(numbers)), x->dims,
                            varying_axes(x->operands[1]));
    return x->op == HLO_MUL ? hlo_mul(graph, x->operands[0], numbers)
                            : hlo_add(graph, scaled(x->operands[0], factor), numbers);
}

/* It is rounded before its views, in the kernel that computes it. */
static struct hlo_node *as_codes(struct hlo_node *node, struct quant_params grid)
{
    if (before_mask(node) != node)
        return masked_like(node, as_codes(node->operands[0], grid));
    if (node->op != HLO_RESHAPE && node->op != HLO_TRANSPOSE && node->op != HLO_BROADCAST) {
        node->graph->module->source = node->source;
        struct hlo_node *x = scaled(node, 1 / grid.scale);
        x = hlo_with(x->graph, HLO_MIN, hlo_with(x->graph, HLO_MAX, x, LOWEST_CODE), HIGHEST_CODE);
        return low_byte(with_rounding_bias(x), DTYPE_S8);
    }
    return hlo_add_node(node->graph, node->op, DTYPE_S8, node->dims,
                        NODES(as_codes(node->operands[0], grid)), node->attrs);
}

static struct hlo_node *integer_scores(const struct hlo_node *dot, const struct quant_params *grids)
{
    struct hlo_graph *graph = dot->graph;
    struct hlo_node *left = as_codes(dot->operands[0], grids[0]);
    struct hlo_node *right = as_codes(dot->operands[1], grids[1]);
    graph->module->source = dot->source;
    return hlo_with(graph, HLO_MUL,
                    hlo_convert(graph, hlo_dot_as(graph, DTYPE_S32, left, right), DTYPE_F32),
                    (double)grids[0].scale * grids[1].scale);
}

static bool spreads(const struct hlo_node *row, enum hlo_op combiner, const struct hlo_node *x)
{
    if (row->op != HLO_REDUCE || row->attrs->combiner != combiner)
        return false;
    const struct hlo_node *joined = row->operands[0];
    return (joined->op == HLO_MASK ? joined->operands[0] : joined) == x;
}

/* If upright weights are a softmax, its exp(x - max(x)). Otherwise NULL. */
static struct hlo_node *powers_of(const struct hlo_node *weights)
{
    if (weights->op != HLO_MUL && weights->op != HLO_DIV)
        return NULL;
    struct hlo_node *powers = weights->operands[0], *sum = unbroadcast(weights->operands[1]);
    if (weights->op == HLO_MUL && (sum->op != HLO_DIV || !is_uniform(sum->operands[0], 1)))
        return NULL;
    sum = weights->op == HLO_MUL ? sum->operands[1] : sum;
    if (powers->op != HLO_EXP || powers->operands[0]->op != HLO_SUB)
        return NULL;
    struct hlo_node *const *difference = powers->operands[0]->operands;
    return spreads(sum, HLO_ADD, powers) &&
                   spreads(unbroadcast(difference[1]), HLO_MAX, difference[0])
               ? powers
               : NULL;
}

/* For x != x ? 0 : x, with which PyTorch clears a row that sees no key, it is x. */
static struct hlo_node *before_guard(struct hlo_node *node)
{
    if (node->op != HLO_SELECT)
        return node;
    struct hlo_node *test = node->operands[0], *x = node->operands[2];
    bool is_guard = test->op == HLO_NE && test->operands[0] == x && test->operands[1] == x &&
                    is_uniform(node->operands[1], 0);
    return is_guard ? x : node;
}

/* A softmax is NaN in all of a row or in none, and that row's factor says which. A row with no keys
 * at all gives zeros. */
static struct hlo_node *integer_mix(const struct hlo_node *mix, struct quant_params grid)
{
    struct hlo_graph *graph = mix->graph;
    struct hlo_node *weights = mix->operands[0], *softmax = before_guard(before_mask(weights));
    struct hlo_node *powers = powers_of(softmax);
    if (!powers)
        return NULL;
    struct hlo_node *values = as_codes(mix->operands[1], grid);
    graph->module->source = mix->source;
    struct hlo_node *biased = with_rounding_bias(hlo_with(graph, HLO_MUL, powers, GRID_STEPS));
    struct hlo_node *rounded = hlo_with(graph, HLO_SUB, biased, rounding_bias);
    struct hlo_node *codes = low_byte(biased, DTYPE_U8);
    if (weights->op == HLO_MASK) {
        rounded = masked_like(weights, rounded);
        codes = masked_like(weights, codes);
    }
    int last = hlo_rank(mix) - 1;
    struct hlo_node *total =
        hlo_with(graph, HLO_MAX, hlo_reduce(graph, HLO_ADD, rounded, DIMS(last)), 1);
    struct hlo_node *factors = hlo_from(graph, HLO_DIV, grid.scale, total);
    if (softmax != before_mask(weights))
        factors = FORMULA(graph, "factors != factors ? 0 : factors", factors);
    factors = hlo_broadcast(graph, factors, mix->dims, dims_range(0, last));
    return hlo_mul(
        graph, hlo_convert(graph, hlo_dot_as(graph, DTYPE_S32, codes, values), DTYPE_F32), factors);
}

struct attention_builder {
    const struct attention_plan *plan;
    int count;
};

static struct hlo_node *build_dot(struct hlo_node *node, void *context)
{
    struct attention_builder *b = context;
    const struct planned_dot *planned = node->op == HLO_DOT ? planned_for(b->plan, node) : NULL;
    if (!planned)
        return NULL;
    if (planned->grids[0].scale != 0 && planned->grids[1].scale != 0) {
        b->count++;
        return integer_scores(node, planned->grids);
    }
    struct attention attention;
    struct hlo_node *mix =
        find_attention(node, false, &attention) ? rebuild_upright(&attention) : NULL;
    struct quant_params grid = planned->grids[mix && attention.side == 0];
    mix = mix && grid.scale != 0 ? integer_mix(mix, grid) : NULL;
    b->count += mix != NULL;
    return mix ? as_former_mix(&attention, mix) : NULL;
}

int build_integer_attention(struct hlo_graph *graph, const struct attention_plan *plan)
{
    struct attention_builder b = {plan, 0};
    if (plan->count > 0)
        hlo_rewrite(graph, build_dot, &b);
    return b.count;
}
