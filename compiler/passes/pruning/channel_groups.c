#include "passes/pruning/channel_groups.h"

#include "hlo/evaluate.h"
#include "passes/match.h"

static bool is_stored(const struct hlo_node *node)
{
    return under_views(node)->op == HLO_CONSTANT && hlo_count(node) > 0;
}

static bool has_own_weights(const struct hlo_node *node)
{
    return hlo_class_of(node) == HLO_CLASS_CONTRACTION && !node->is_known &&
           dtype_is(node->type, TYPES_REAL) && node->type != DTYPE_U64 &&
           node->operands[1]->user_count == 1 && is_stored(node->operands[1]) &&
           hlo_known_value(node->operands[1]);
}

bool is_dense_layer(const struct hlo_node *node)
{
    return has_own_weights(node) &&
           (node->op == HLO_DOT ? hlo_rank(node) == 2 : node->attrs->groups == 1);
}

struct hlo_node *dense_input(const struct hlo_node *layer)
{
    struct hlo_node *x = layer->operands[0];
    if (layer->op != HLO_DOT || !is_sole(x, HLO_RESHAPE) || hlo_rank(x->operands[0]) == 0)
        return x;
    int64_t columns = hlo_dim(x, -1), channels = hlo_dim(x->operands[0], -1);
    return channels > 0 && columns > channels && columns % channels == 0 ? x->operands[0] : x;
}

static bool keeps_last_axis(const struct hlo_node *node)
{
    const struct hlo_attrs *attrs = node->attrs;
    const struct hlo_node *x = node->operands[0];
    int last = hlo_rank(x) - 1;
    if (last < 0 || hlo_dim(x, last) != hlo_dim(node, -1))
        return false;
    switch (node->op) {
    case HLO_BROADCAST:
        return attrs->axes.at[last] == hlo_rank(node) - 1;
    case HLO_TRANSPOSE:
        return attrs->axes.at[last] == last;
    case HLO_REDUCE:
    case HLO_MASK:
    case HLO_TRIM:
        return dims_find(attrs->axes, last) < 0;
    case HLO_GATHER:
        return !x->is_known && attrs->axis + node->operand_count - 1 <= last;
    case HLO_CONCATENATE:
        return attrs->axis != last;
    case HLO_REDUCE_WINDOW:
        return attrs->window.at[last] == 1 && attrs->strides.at[last] == 1 &&
               attrs->low.at[last] == 0 && attrs->high.at[last] == 0;
    case HLO_CONVOLUTION:
        return attrs->groups == hlo_dim(node, -1) && has_own_weights(node);
    default:
        return node->op == HLO_RESHAPE || node->op == HLO_SLICE || node->op == HLO_PAD ||
               hlo_class_of(node) == HLO_CLASS_ELEMENTWISE;
    }
}

static bool repeats_along_channels(const struct hlo_node *node)
{
    return node->op == HLO_BROADCAST && dims_find(node->attrs->axes, hlo_rank(node) - 1) < 0;
}

int channel_operand_count(const struct hlo_node *member)
{
    if (is_dense_layer(member) || repeats_along_channels(member))
        return 0;
    bool all_have = hlo_class_of(member) == HLO_CLASS_ELEMENTWISE ||
                    member->op == HLO_CONCATENATE || member->op == HLO_CONVOLUTION;
    return all_have ? member->operand_count : 1;
}

struct channel_table channel_table_of(struct hlo_node *known)
{
    bool has_channels = true;
    for (; known->op == HLO_BROADCAST || known->op == HLO_CONVERT; known = known->operands[0])
        has_channels &= !repeats_along_channels(known);
    return (struct channel_table){is_stored(known) ? hlo_known_value(known) : NULL, has_channels};
}

/* Whether the node could be made with fewer channels. */
static bool can_narrow(const struct hlo_node *node)
{
    if (node->is_known || hlo_rank(node) == 0 || node->operand_count == 0 || hlo_count(node) == 0 ||
        !(is_dense_layer(node) || repeats_along_channels(node) || keeps_last_axis(node)))
        return false;
    for (int i = 0; i < channel_operand_count(node); i++)
        if (node->operands[i]->is_known && !channel_table_of(node->operands[i]).values)
            return false;
    return true;
}

static int leader_of(int *leaders, int id)
{
    while (leaders[id] != id)
        id = leaders[id] = leaders[leaders[id]];
    return id;
}

int *find_channel_groups(struct arena *arena, const struct hlo_graph *graph)
{
    int count = graph->nodes.count;
    int *leaders = ARENA_ARRAY(arena, int, count), *groups = ARENA_ARRAY(arena, int, count);
    int *narrow_uses = ARENA_ARRAY(arena, int, count); /* that could do with fewer channels */
    bool *is_pinned = ARENA_ARRAY(arena, bool, count);
    for (int id = 0; id < count; id++) {
        const struct hlo_node *node = graph->nodes.at[id];
        leaders[id] = id;
        is_pinned[id] = !can_narrow(node);
        if (is_dense_layer(node))
            narrow_uses[dense_input(node)->id]++;
        for (int i = 0; !is_pinned[id] && i < channel_operand_count(node); i++)
            if (!node->operands[i]->is_known) {
                narrow_uses[node->operands[i]->id]++;
                leaders[leader_of(leaders, node->operands[i]->id)] = leader_of(leaders, id);
            }
    }
    for (int id = 0; id < count; id++)
        if (is_pinned[id] || narrow_uses[id] != graph->nodes.at[id]->user_count)
            is_pinned[leader_of(leaders, id)] = true;
    for (int id = 0; id < count; id++)
        groups[id] = is_pinned[leader_of(leaders, id)] ? NO_GROUP : leader_of(leaders, id);
    return groups;
}
