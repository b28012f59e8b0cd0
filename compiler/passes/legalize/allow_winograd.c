/* Winograd's method rounds even where a plain sum is exact, and gives equal windows slightly
 * different results. That is harmless in a trained network, so it is allowed for learned filters
 * whose results reach no brittle use. The kernel itself watches for the inputs that it cannot
 * serve; see lower/products/winograd_guard.h.
 *
 * With integers the method is exact, and is allowed wherever its numbers cannot overflow. */
#include "hlo/rewrite.h"
#include "hlo/window.h"
#include "passes/anchor.h"
#include "passes/integers/integer_range.h"
#include "passes/match.h"
#include "passes/passes.h"
#include "passes/sensitivity.h"
#include "passes/tile_rules.h"
#include "passes/visit.h"
#include "passes/weight_kinds.h"

enum {
    FEWEST_CHANNELS = 8, /* with fewer, the transforms outweigh the products that they save */
    /* Positions tie where the input is flat over all that they see. Behind more layers than this,
     * they see too much for that to be likely. */
    TIE_LAYERS = 4,
    LARGEST_INPUT = INT16_MAX / 100, /* its transform is up to 100 times as large, and is an s16 */
    LARGEST_SUM =
        INT32_MAX / 64, /* it is computed times 64, and times an odd number that may wrap */
};

/* What the users of a value do with it. */
struct uses {
    bool is_brittle;
    bool compares_channels; /* as an argmax of the last axis does */
    int tie_layers;         /* positions are compared; for so many layers back, they must tie */
};

/* The method's weights are f32. A target without a bf16 unit is given bf16 only to save room. */
static bool has_suitable_types(const struct hlo_node *node, const struct target *target)
{
    return is_bf16_product(node) ? target->bf16_unit_count > 0
                                 : node->type == DTYPE_F32 && has_one_type(node);
}

static bool has_suitable_shape(const struct hlo_node *node)
{
    if (node->op != HLO_CONVOLUTION || node->attrs->groups > 1 ||
        hlo_dim(node->operands[0], -1) < FEWEST_CHANNELS)
        return false;
    for (int axis = 1; axis < hlo_rank(node) - 1; axis++) {
        struct window_axis window = hlo_window_axis(node, axis);
        if (window.taps > 1 && (window.stride > 1 || window.dilation > 1))
            return false;
    }
    return anchor_terms(node) > hlo_dim(node->operands[0], -1);
}

static bool is_comparison(const struct hlo_node *node)
{
    return node->op == HLO_EQ || node->op == HLO_NE || node->op == HLO_LT || node->op == HLO_LE;
}

/* Whether it compares a tensor with a reduction of that tensor's last axis. */
static bool compares_along_rows(const struct hlo_node *node)
{
    const struct hlo_node *x = node->operands[0], *other = unbroadcast(node->operands[1]);
    while (other->op == HLO_RESHAPE)
        other = other->operands[0];
    return other->op == HLO_REDUCE && hlo_rank(x) > 0 &&
           hlo_count(other) * hlo_dim(x, -1) == hlo_count(x) &&
           dims_equal(other->attrs->axes, DIMS(hlo_rank(other->operands[0]) - 1));
}

/* Softplus, softsign and a sigmoid that is spelt out keep their argument far from zero. */
static bool is_smooth_at(const struct hlo_node *node, int operand)
{
    const struct hlo_node *x = node->operands[operand];
    return node->op == HLO_LOG1P || ((node->op == HLO_DIV || node->op == HLO_LOG) &&
                                     x->op == HLO_ADD && is_uniform(x->operands[1], 1));
}

/* A leaky ReLU or an ELU compares with a constant only to choose between two curves. */
static bool chooses_a_curve(const struct hlo_node *node, int operand)
{
    return node->op == HLO_SELECT && operand == 0 && is_comparison(node->operands[0]) &&
           !node->operands[1]->is_known && !node->operands[2]->is_known;
}

static struct uses asked_by_comparison(const struct hlo_node *node, int operand, struct uses own)
{
    if (node->operands[0]->is_known || node->operands[1]->is_known)
        return own;
    if (compares_along_rows(node))
        return (struct uses){.is_brittle = true, .compares_channels = operand == 0};
    return (struct uses){.is_brittle = true, .tie_layers = TIE_LAYERS};
}

static struct uses asked_of(const struct hlo_node *node, int operand, struct uses own)
{
    const struct hlo_node *x = node->operands[operand];
    if (hlo_class_of(node) == HLO_CLASS_CONTRACTION)
        return (struct uses){.tie_layers = own.tie_layers > 0 ? own.tie_layers - 1 : 0};
    if (is_sum(node))
        return (struct uses){.tie_layers = node->op == HLO_REDUCE_WINDOW ? own.tie_layers : 0};
    if (is_comparison(node))
        return asked_by_comparison(node, operand, own);
    if (node->op == HLO_SORT)
        return (struct uses){.is_brittle = true, .compares_channels = true};
    if (chooses_a_curve(node, operand))
        return (struct uses){0};

    own.is_brittle |=
        x->type == DTYPE_BOOL || (magnifies(node, operand) && !is_smooth_at(node, operand));
    if (node->op == HLO_BROADCAST || hlo_rank(x) == 0 || hlo_rank(node) == 0)
        own.compares_channels = false;
    else if (own.compares_channels && hlo_dim(x, -1) != hlo_dim(node, -1))
        own.tie_layers = TIE_LAYERS;
    return own;
}

static struct uses *find_uses(const struct hlo_graph *graph)
{
    struct uses *uses = ARENA_ARRAY(graph->module->arena, struct uses, graph->nodes.count);
    for (int i = 0; i < graph->results.count; i++) {
        const struct hlo_node *result = graph->results.at[i];
        uses[result->id].is_brittle = !is_entry(graph) || result->type == DTYPE_BOOL;
    }
    for (int id = graph->nodes.count - 1; id >= 0; id--) {
        const struct hlo_node *node = graph->nodes.at[id];
        for (int i = 0; i < node->operand_count; i++) {
            struct uses more = asked_of(node, i, uses[id]), *all = &uses[node->operands[i]->id];
            all->is_brittle |= more.is_brittle;
            all->compares_channels |= more.compares_channels;
            if (more.tie_layers > all->tie_layers)
                all->tie_layers = more.tie_layers;
        }
    }
    return uses;
}

struct permissions {
    const struct uses *uses; /* by id */
    const struct target *target;
    struct integer_ranges *ranges; /* NULL where no integer convolution may use the method */
};

static bool tolerates_rounding(const struct hlo_node *node, const struct permissions *permissions)
{
    struct uses uses = permissions->uses[node->id];
    return !uses.is_brittle && uses.tie_layers == 0 && has_suitable_shape(node) &&
           has_suitable_types(node, permissions->target) && has_learned_filter(node);
}

/* The products are of s16, so a target that is quicker with bytes would gain little. */
static bool suits_integers(const struct hlo_node *node, const struct target *target)
{
    const struct dot_unit *unit = short_pair_unit(target);
    return unit && dot_unit_gain(&target->dot_units[0]) <= dot_unit_gain(unit) &&
           has_suitable_shape(node) && is_narrow_product(node) && node->attrs->weight_offset == 0 &&
           hlo_dim(node->operands[0], -1) % unit->terms == 0;
}

static bool lies_within(struct integer_range range, int64_t largest)
{
    return range.least >= -largest && range.most <= largest;
}

static bool stays_exact(const struct hlo_node *node, const struct permissions *permissions)
{
    int64_t padding = node->attrs->padding_value;
    return permissions->ranges && suits_integers(node, permissions->target) &&
           lies_within((struct integer_range){padding, padding}, LARGEST_INPUT) &&
           lies_within(integer_range_of(permissions->ranges, node->operands[0]), LARGEST_INPUT) &&
           lies_within(integer_range_of(permissions->ranges, node), LARGEST_SUM);
}

static struct hlo_node *allow(struct hlo_node *node, void *context)
{
    if (!tolerates_rounding(node, context) && !stays_exact(node, context))
        return NULL;
    struct hlo_attrs attrs = *node->attrs;
    attrs.allows_winograd = true;
    return hlo_add_node(node->graph, node->op, node->type, NO_DIMS, node->operands,
                        node->operand_count, &attrs);
}

static void allow_in_graph(struct hlo_graph *graph, const void *context)
{
    const struct pass_options *options = context;
    struct permissions permissions = {find_uses(graph), options->target, NULL};
    for (int id = 0; id < graph->nodes.count && !permissions.ranges; id++)
        if (!options->keeps_integer_widths && suits_integers(graph->nodes.at[id], options->target))
            permissions.ranges = find_integer_ranges(graph);
    hlo_rewrite(graph, allow, &permissions);
}

void allow_winograd(struct hlo_module *module, const struct pass_options *options)
{
    visit_graphs(module, allow_in_graph, options);
}
