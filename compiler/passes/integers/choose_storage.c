/* Whether each 8-bit tensor is stored as s8 or as u8. The two differ by 128, which the op before a
 * tensor and those after it can mostly take into a constant that they have anyway.
 *
 * A product gets the type that the target's instruction takes. Any other tensor gets the type in
 * which the padding of its convolutions is zero, since their kernels can then leave the padding
 * out. Tensors that only move or compare each other's elements form a family, which has one type.
 */
#include "hlo/evaluate.h"
#include "hlo/rewrite.h"
#include "passes/anchor.h"
#include "passes/integers/channel_numbers.h"
#include "passes/integers/integer_range.h"
#include "passes/match.h"
#include "passes/passes.h"
#include "passes/small_pairs.h"
#include "passes/tile_rules.h"
#include "passes/visit.h"

enum { EXCESS = 128 };

struct family {
    int parent; /* an id; the family's facts are with the member that is its own parent */
    bool product_wants_other, product_wants_same;
    bool padding_wants_other, padding_wants_same;
    bool needs_copy; /* a change would cost a kernel, as at an input or an output */
};

struct chooser {
    const struct target *target;
    struct family *families; /* by id */
    struct integer_ranges *ranges;
    struct map others; /* from a stand-in of the old type to the tensor in the other one */
};

static bool is_byte(enum dtype type)
{
    return type == DTYPE_S8 || type == DTYPE_U8;
}

static enum dtype other_type(enum dtype type)
{
    return type == DTYPE_S8 ? DTYPE_U8 : DTYPE_S8;
}

/* What a value gains in the other type. */
static int64_t gain(enum dtype type)
{
    return type == DTYPE_S8 ? EXCESS : -EXCESS;
}

/* Whether the node's elements are chosen among those of that operand, by position or by size. */
static bool passes_on(const struct hlo_node *node, int operand)
{
    if (!is_byte(node->type))
        return false;
    switch (node->op) {
    case HLO_MAX:
    case HLO_MIN:
    case HLO_CONCATENATE:
        return true;
    case HLO_SELECT:
        return operand > 0;
    case HLO_PAD:
    case HLO_MASK:
    case HLO_DYNAMIC_UPDATE:
        return operand < 2;
    case HLO_REDUCE:
    case HLO_REDUCE_WINDOW:
        return node->attrs->combiner == HLO_MAX || node->attrs->combiner == HLO_MIN;
    default:
        return operand == 0 &&
               (hlo_class_of(node) == HLO_CLASS_MOVEMENT || hlo_changes_layout(node));
    }
}

/* Whether it is a product of bytes by one set of known weights, whose sums a constant can correct.
 */
static bool is_layer(struct hlo_node *node)
{
    return hlo_class_of(node) == HLO_CLASS_CONTRACTION && node->type == DTYPE_S32 &&
           is_byte(node->operands[0]->type) && hlo_known_value(node->operands[1]) &&
           hlo_count(node->operands[1]) == anchor_terms(node) * hlo_dim(node, -1);
}

static struct family *family_of(const struct chooser *c, const struct hlo_node *node)
{
    int id = node->id;
    while (c->families[id].parent != id)
        id = c->families[id].parent = c->families[c->families[id].parent].parent;
    return &c->families[id];
}

static bool is_padded(const struct hlo_node *layer)
{
    for (int axis = 0; layer->op == HLO_CONVOLUTION && axis < hlo_rank(layer); axis++)
        if (window_is_padded(hlo_window_axis(layer, axis)))
            return true;
    return false;
}

static enum dtype wanted_storage(const struct target *target, const struct hlo_node *layer)
{
    enum { FEWEST_PAIRED_TERMS = 64 }; /* with fewer, the correction could cost what is gained */
    bool gains = layer->op == HLO_DOT ? anchor_terms(layer) >= FEWEST_PAIRED_TERMS
                                      : anchor_terms(layer) == hlo_dim(layer->operands[0], -1);
    if (gains && takes_small_pairs(target, hlo_known_value(layer->operands[1])))
        return DTYPE_U8;
    return is_channelwise(layer) ? DTYPE_NONE : product_storage(target);
}

static void note_layer(const struct chooser *c, const struct hlo_node *layer)
{
    enum dtype type = layer->operands[0]->type;
    enum dtype wanted = wanted_storage(c->target, layer);
    struct family *family = family_of(c, layer->operands[0]);
    family->product_wants_same |= wanted == type;
    family->product_wants_other |= wanted == other_type(type);
    family->padding_wants_same |= is_padded(layer) && layer->attrs->padding_value == 0;
    family->padding_wants_other |= is_padded(layer) && layer->attrs->padding_value == -gain(type);
}

static void note_uses(const struct chooser *c, struct hlo_node *node)
{
    bool is_elementwise = hlo_class_of(node) == HLO_CLASS_ELEMENTWISE;
    if (!is_elementwise && !passes_on(node, 0))
        family_of(c, node)->needs_copy = true;
    for (int i = 0; i < node->operand_count; i++)
        if (i == 0 && is_layer(node))
            note_layer(c, node);
        else if (!passes_on(node, i) && !is_elementwise && node->op != HLO_GATHER)
            family_of(c, node->operands[i])->needs_copy = true;
}

static void study_families(const struct chooser *c, const struct hlo_graph *graph)
{
    for (int id = 0; id < graph->nodes.count; id++) {
        const struct hlo_node *node = graph->nodes.at[id];
        c->families[id].parent = id;
        for (int i = 0; i < node->operand_count; i++)
            if (passes_on(node, i) && !node->operands[i]->is_known)
                family_of(c, node)->parent = family_of(c, node->operands[i])->parent;
    }
    for (int id = 0; id < graph->nodes.count; id++)
        note_uses(c, graph->nodes.at[id]);
    for (int i = 0; i < graph->results.count; i++)
        family_of(c, graph->results.at[i])->needs_copy = true;
}

static bool changes(const struct chooser *c, const struct hlo_node *node)
{
    const struct family *family = family_of(c, node);
    if (!is_byte(node->type) || node->is_known || family->product_wants_same)
        return false;
    return family->product_wants_other ||
           (family->padding_wants_other && !family->padding_wants_same && !family->needs_copy);
}

static struct hlo_node *flipped(struct hlo_node *x)
{
    struct hlo_node *bits = hlo_with(x->graph, HLO_XOR, x, (double)-gain(x->type));
    return hlo_convert(x->graph, bits, other_type(x->type));
}

static void **other_slot(struct chooser *c, const struct hlo_node *stand_in)
{
    return map_slot(stand_in->graph->module->arena, &c->others, &stand_in->id, sizeof stand_in->id);
}

static struct hlo_node *in_other_type(struct chooser *c, struct hlo_node *x)
{
    if (!x->is_known)
        return *other_slot(c, x);
    const struct literal *values = hlo_required_value(flipped(unbroadcast(x)));
    return hlo_broadcast(x->graph, hlo_constant(x->graph, values), x->dims, varying_axes(x));
}

/* x + number, with the sum moved in front of the clamps that x ends with. */
static struct hlo_node *shifted(const struct chooser *c, struct hlo_node *x, int64_t number,
                                int clamps)
{
    bool is_clamp =
        clamps > 0 && (x->op == HLO_MAX || x->op == HLO_MIN) && uniform_value(x->operands[1]);
    for (int i = 0; is_clamp && i < 2; i++)
        is_clamp =
            range_fits(range_plus(integer_range_of(c->ranges, x->operands[i]), number), x->type);
    if (!is_clamp)
        return plus_number(x, number);
    int64_t limit = literal_int(uniform_value(x->operands[1]), 0) + number;
    struct hlo_node *inner = shifted(c, x->operands[0], number, clamps - 1);
    return hlo_binary(x->graph, x->op, inner, hlo_integer(x->graph, x->type, limit));
}

/* The node's value in the other type, or NULL if that is best computed from the node. */
static struct hlo_node *rebuilt(struct chooser *c, struct hlo_node *node)
{
    enum { MOST_CLAMPS = 4 };
    struct hlo_graph *graph = node->graph;
    if (node->op == HLO_CONVERT && node->operands[0]->type == DTYPE_S32)
        return hlo_convert(graph, shifted(c, node->operands[0], gain(node->type), MOST_CLAMPS),
                           other_type(node->type));
    if (!passes_on(node, node->op == HLO_SELECT))
        return NULL;
    struct hlo_node **operands =
        ARENA_ARRAY(graph->module->arena, struct hlo_node *, node->operand_count);
    for (int i = 0; i < node->operand_count; i++)
        operands[i] = passes_on(node, i) ? in_other_type(c, node->operands[i]) : node->operands[i];
    return hlo_add_node(graph, node->op, other_type(node->type), node->dims, operands,
                        node->operand_count, node->attrs);
}

static struct hlo_node *corrected_layer(struct hlo_node *layer, struct hlo_node *input)
{
    struct hlo_graph *graph = layer->graph;
    int64_t step = gain(layer->operands[0]->type);
    struct hlo_attrs attrs = *layer->attrs;
    attrs.padding_value += layer->op == HLO_CONVOLUTION ? step : 0;
    const struct literal *weights = hlo_known_value(layer->operands[1]);
    struct channel_numbers correction = channel_numbers_new(graph, hlo_dim(layer, -1));
    for (int64_t i = 0; i < weights->count; i++)
        correction.at[i % correction.count] -= step * literal_int(weights, i);
    struct hlo_node *sums = hlo_add_node(graph, layer->op, layer->type, layer->dims,
                                         NODES(input, layer->operands[1]), &attrs);
    return with_channel_numbers(HLO_ADD, sums, correction, DTYPE_S32);
}

/* A tensor that changes is replaced by a stand-in, which changes it back. Most users look through
 * that, so that it dies. */
static struct hlo_node *restore(struct hlo_node *node, void *context)
{
    struct chooser *c = context;
    if (changes(c, node)) {
        struct hlo_node *other = rebuilt(c, node), *stand_in = other ? flipped(other) : node;
        *other_slot(c, stand_in) = other ? other : flipped(node);
        return other ? stand_in : NULL;
    }
    bool widens = node->op == HLO_CONVERT && dtype_bytes(node->type) > 1;
    struct hlo_node *input = widens || is_layer(node) ? *other_slot(c, node->operands[0]) : NULL;
    if (!input)
        return NULL;
    if (!widens)
        return corrected_layer(node, input);
    struct hlo_node *wide =
        hlo_convert(node->graph, input, node->type == DTYPE_S16 ? DTYPE_S16 : DTYPE_S32);
    return hlo_convert(node->graph, plus_number(wide, gain(input->type)), node->type);
}

static void choose_in_graph(struct hlo_graph *graph, const void *target)
{
    struct chooser c = {
        target, .families = ARENA_ARRAY(graph->module->arena, struct family, graph->nodes.count)};
    study_families(&c, graph);
    for (int id = 0; id < graph->nodes.count && !c.ranges; id++)
        if (changes(&c, graph->nodes.at[id]))
            c.ranges = find_integer_ranges(graph);
    if (c.ranges)
        hlo_rewrite(graph, restore, &c);
}

void choose_storage(struct hlo_module *module, const struct pass_options *options)
{
    visit_graphs(module, choose_in_graph, options->target);
}
