/* A channel is dead if each layer that reads it either finds it constant, or gives it no weight in
 * any result that matters. Training leaves such channels behind, and so does structured pruning.
 *
 * Each reader takes a fixed value in the dead channel's place, and adds its share to the bias. That
 * value lies within the channel's bounds, so all bounds after it still hold. Integers keep their
 * bits. Floats are summed in another order. */
#include "hlo/builder.h"
#include "hlo/evaluate.h"
#include "hlo/rewrite.h"
#include "passes/passes.h"
#include "passes/pruning/channel_bounds.h"
#include "passes/pruning/channel_groups.h"
#include "passes/visit.h"

#include <math.h>

/* A ragged count of channels would cost the tiles more than it saves. The multiple is the same for
 * all the CPUs of a list, which share their weights. */
enum { MICROCONTROLLER_MULTIPLE = 4, HOST_MULTIPLE = 16 };

struct selection {
    bool *is_kept;
    struct hlo_node *positions; /* of those; NULL if all are kept */
};

struct pruner {
    struct arena scratch;
    int node_count;
    const int *groups;
    struct bounds **bounds;
    struct selection *selections; /* by group */
    struct hlo_node **narrowed;   /* by id, the members of groups that lose channels */
};

static struct selection *selection_of(const struct pruner *pruner, const struct hlo_node *node)
{
    bool is_member = node->id < pruner->node_count && pruner->groups[node->id] != NO_GROUP;
    return is_member ? &pruner->selections[pruner->groups[node->id]] : NULL;
}

static struct hlo_node *kept_positions(const struct pruner *pruner, const struct hlo_node *node)
{
    return selection_of(pruner, node) ? selection_of(pruner, node)->positions : NULL;
}

/* What the layer takes in the channel's place. Padding must look like the rest. */
static double stand_in(const struct hlo_node *layer, struct bounds x)
{
    return meets_padding(layer) ? (double)layer->attrs->padding_value
                                : fmin(fmax(0, x.least), x.most);
}

/* Called for later layers first, so it is known which of this one's results matter. */
static void keep_what_is_read(const struct pruner *pruner, const struct hlo_node *layer)
{
    const struct hlo_node *input = dense_input(layer);
    struct selection *inputs = selection_of(pruner, input), *results = selection_of(pruner, layer);
    const struct literal *weights = hlo_required_value(layer->operands[1]);
    int64_t channels = hlo_dim(input, -1), outputs = hlo_dim(layer, -1);
    for (int64_t row = 0; inputs && row < weights->count / outputs; row++) {
        bool *is_kept = &inputs->is_kept[row % channels];
        struct bounds x = pruner->bounds[input->id][row % channels];
        if (x.least == x.most && x.least == stand_in(layer, x))
            continue;
        for (int64_t o = 0; o < outputs && !*is_kept; o++)
            *is_kept =
                (!results || results->is_kept[o]) && literal_float(weights, row * outputs + o) != 0;
    }
}

/* A float channel whose weights are zero is NaN wherever the layer's input is not finite. One such
 * channel stays, to pass that on. */
static void keep_a_witness(const struct pruner *pruner, const struct hlo_node *layer)
{
    const struct bounds *sums = pruner->bounds[layer->id];
    for (int64_t c = 0; sums && dtype_is(layer->type, TYPES_FLOAT) && c < hlo_dim(layer, -1); c++)
        if (sums[c].least == sums[c].most) {
            selection_of(pruner, layer)->is_kept[c] = true;
            return;
        }
}

static void choose_positions(struct selection *selection, const struct hlo_node *member,
                             int64_t multiple)
{
    int64_t channels = hlo_dim(member, -1), live = 0;
    for (int64_t c = 0; c < channels; c++)
        live += selection->is_kept[c];
    int64_t count = round_up(max64(live, 1), multiple), spare = count - live;
    if (count >= channels)
        return;
    struct literal *positions = literal_new(member->graph->module->arena, DTYPE_S64, DIMS(count));
    for (int64_t c = 0, at = 0; c < channels; c++) {
        selection->is_kept[c] = selection->is_kept[c] || spare-- > 0;
        if (selection->is_kept[c])
            literal_set_int(positions, at++, c);
    }
    selection->positions = hlo_constant(member->graph, positions);
}

static struct hlo_node *folded(struct hlo_node *known)
{
    const struct literal *value = hlo_known_value(known);
    return value ? hlo_constant(known->graph, value) : known;
}

static struct hlo_node *taken(struct hlo_node *table, struct hlo_node *positions, int axis)
{
    return folded(hlo_gather(table->graph, table, NODES(positions), axis, 0));
}

static struct hlo_node *with_channels(const struct hlo_node *node, struct hlo_node **operands,
                                      int64_t count)
{
    struct hlo_attrs attrs = *node->attrs;
    attrs.groups = attrs.groups > 1 ? count : attrs.groups;
    return hlo_add_node(node->graph, node->op, node->type,
                        dims_with(node->dims, hlo_rank(node) - 1, count), operands,
                        node->operand_count, &attrs);
}

static struct hlo_node *narrowed_constant(struct hlo_node *known, struct hlo_node *positions)
{
    if (known->op != HLO_BROADCAST && known->op != HLO_CONVERT)
        return taken(known, positions, hlo_rank(known) - 1);
    struct hlo_node *x = known->operands[0];
    x = channel_operand_count(known) > 0 ? narrowed_constant(x, positions) : x;
    return with_channels(known, &x, hlo_count(positions));
}

/* The share of the removed channels in each sum, or NULL if it is zero. */
static struct hlo_node *share_of_removed(const struct pruner *pruner, const struct hlo_node *layer)
{
    const struct hlo_node *input = dense_input(layer);
    const struct literal *weights = hlo_required_value(layer->operands[1]);
    int64_t channels = hlo_dim(input, -1), rows = weights->count / hlo_dim(layer, -1);
    struct literal *values = literal_new(layer->graph->module->arena, layer->type, DIMS(1, rows));
    for (int64_t row = 0; row < rows; row++)
        if (!selection_of(pruner, input)->is_kept[row % channels])
            literal_set_float(values, row,
                              stand_in(layer, pruner->bounds[input->id][row % channels]));
    struct hlo_graph *graph = layer->graph;
    struct hlo_node *matrix = hlo_convert(
        graph, hlo_reshape(graph, layer->operands[1], DIMS(rows, hlo_dim(layer, -1))), layer->type);
    struct hlo_node *share = hlo_dot(graph, hlo_constant(graph, values), matrix);
    share = folded(hlo_reshape(graph, share, DIMS(hlo_dim(layer, -1))));
    return magnitudes_of(share).most == 0 ? NULL : share;
}

static struct hlo_node *narrowed_layer(const struct pruner *pruner, const struct hlo_node *layer)
{
    struct hlo_graph *graph = layer->graph;
    struct hlo_node *input = dense_input(layer), *share = NULL;
    struct hlo_node *x = layer->operands[0], *weights = layer->operands[1];
    struct hlo_node *inputs = kept_positions(pruner, input);
    struct hlo_node *outputs = kept_positions(pruner, layer);
    if (inputs) {
        int64_t channels = hlo_dim(input, -1), taps = hlo_count(weights) / channels;
        int64_t columns = hlo_dim(x, -1) / channels * hlo_count(inputs);
        share = share_of_removed(pruner, layer);
        x = hlo_reshape(graph, pruner->narrowed[input->id],
                        dims_with(x->dims, hlo_rank(x) - 1, columns));
        struct dims sizes = DIMS(taps / hlo_dim(layer, -1), channels, hlo_dim(layer, -1));
        weights = hlo_reshape(graph, taken(hlo_reshape(graph, weights, sizes), inputs, 1),
                              dims_with(weights->dims, hlo_rank(weights) - 2, columns));
    }
    if (outputs) {
        weights = taken(weights, outputs, hlo_rank(weights) - 1);
        share = share ? taken(share, outputs, 0) : NULL;
    }
    struct hlo_node *sums = hlo_clone(graph, layer, (struct hlo_node *[]){x, folded(weights)});
    return share ? hlo_add(graph, sums, share) : sums;
}

static struct hlo_node *narrow(struct hlo_node *node, void *context)
{
    struct pruner *pruner = context;
    struct hlo_node *positions = kept_positions(pruner, node);
    if (is_dense_layer(node) && (positions || kept_positions(pruner, dense_input(node)))) {
        pruner->narrowed[node->id] = narrowed_layer(pruner, node);
        return positions ? NULL : pruner->narrowed[node->id];
    }
    if (!positions)
        return NULL;
    struct hlo_node **operands =
        arena_copy(&pruner->scratch, node->operands, sizeof *operands * node->operand_count);
    for (int i = 0; i < channel_operand_count(node); i++)
        operands[i] = operands[i]->is_known ? narrowed_constant(operands[i], positions)
                                            : pruner->narrowed[operands[i]->id];
    pruner->narrowed[node->id] = with_channels(node, operands, hlo_count(positions));
    return NULL;
}

/* The one number for each channel that a known node repeats, or NULL. */
static struct hlo_node *channel_vector(struct hlo_node *node)
{
    struct channel_table table =
        node->is_known ? channel_table_of(node) : (struct channel_table){0};
    int64_t channels = hlo_dim(node, -1);
    if (!table.values || table.values->count != (table.has_channels ? channels : 1))
        return NULL;
    struct dims sizes = dims_with(dims_filled(hlo_rank(node), 1), hlo_rank(node) - 1, channels);
    if (node->op == HLO_CONVERT)
        return hlo_convert(node->graph, channel_vector(node->operands[0]), node->type);
    if (node->op == HLO_BROADCAST)
        return hlo_broadcast(node->graph, node->operands[0], sizes, node->attrs->axes);
    return node;
}

/* (x . w + share) * s + bias => (x . w) * s + (share * s + bias), with or without the scale. */
static struct hlo_node *join_share(struct hlo_node *node, void *context)
{
    (void)context;
    if (node->op != HLO_ADD || hlo_rank(node) == 0)
        return NULL;
    struct hlo_graph *graph = node->graph;
    struct hlo_node *outer = node->operands[0];
    bool is_scaled = is_sole(outer, HLO_MUL);
    struct hlo_node *inner = is_scaled ? outer->operands[0] : outer;
    if (!is_sole(inner, HLO_ADD) || !is_dense_layer(inner->operands[0]))
        return NULL;
    struct hlo_node *sums = inner->operands[0], *share = channel_vector(inner->operands[1]);
    struct hlo_node *bias = channel_vector(node->operands[1]);
    struct hlo_node *scale = is_scaled ? channel_vector(outer->operands[1]) : NULL;
    if (!share || !bias || (is_scaled && !scale))
        return NULL;
    bias = hlo_add(graph, bias, is_scaled ? hlo_mul(graph, share, scale) : share);
    return hlo_add(graph, is_scaled ? hlo_mul(graph, sums, outer->operands[1]) : sums,
                   folded(hlo_reshape(graph, bias, DIMS(hlo_dim(node, -1)))));
}

static void prune_graph(struct hlo_graph *graph, const void *context)
{
    const struct target *target = context;
    int count = graph->nodes.count;
    struct pruner pruner = {.scratch = {.diag = graph->module->diag}, .node_count = count};
    pruner.groups = find_channel_groups(&pruner.scratch, graph);
    pruner.bounds = find_channel_bounds(&pruner.scratch, graph, pruner.groups);
    pruner.selections = ARENA_ARRAY(&pruner.scratch, struct selection, count);
    pruner.narrowed = ARENA_ARRAY(&pruner.scratch, struct hlo_node *, count);
    for (int id = 0; id < count; id++)
        if (pruner.groups[id] == id)
            pruner.selections[id].is_kept =
                ARENA_ARRAY(&pruner.scratch, bool, hlo_dim(graph->nodes.at[id], -1));
    for (int id = count - 1; id >= 0; id--)
        if (is_dense_layer(graph->nodes.at[id])) {
            keep_a_witness(&pruner, graph->nodes.at[id]);
            keep_what_is_read(&pruner, graph->nodes.at[id]);
        }
    for (int id = 0; id < count; id++)
        if (pruner.groups[id] == id)
            choose_positions(&pruner.selections[id], graph->nodes.at[id],
                             target->is_microcontroller ? MICROCONTROLLER_MULTIPLE : HOST_MULTIPLE);
    if (graph->nodes.count > count && hlo_rewrite(graph, narrow, &pruner))
        hlo_rewrite(graph, join_share, NULL);
    arena_free(&pruner.scratch);
}

void remove_dead_channels(struct hlo_module *module, const struct pass_options *options)
{
    visit_graphs(module, prune_graph, options->target);
}
