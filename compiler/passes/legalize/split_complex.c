/* Complex values become pairs of real ones, so that no kernel knows them. A graph that has any is
 * built again. A loop or a branch passes the two parts side by side; an entry point takes and gives
 * one tensor with a last axis of 2, which has the complex tensor's bytes. */
#include "hlo/builder.h"
#include "hlo/control.h"
#include "hlo/rewrite.h"
#include "hlo/strided_copy.h"
#include "passes/legalize/complex_math.h"
#include "passes/match.h"
#include "passes/passes.h"

/* What a node has become. A value that is not complex has only a real part. */
struct splitter {
    struct hlo_graph *graph;
    struct pair *values; /* by the old node's id */
};

static struct hlo_graph *split_graph(struct hlo_graph *old, bool is_entry);

static bool is_complex(const struct hlo_node *node)
{
    return dtype_is(node->type, TYPES_COMPLEX);
}

static bool has_complex(const struct hlo_graph *graph)
{
    for (int i = 0; i < graph->nodes.count; i++) {
        const struct hlo_node *node = graph->nodes.at[i];
        if (is_complex(node))
            return true;
        for (int j = 0; j < node->attrs->graph_count; j++)
            if (has_complex(node->attrs->graphs[j]))
                return true;
    }
    return false;
}

static struct pair operand(const struct splitter *splitter, const struct hlo_node *node, int index)
{
    return splitter->values[node->operands[index]->id];
}

static struct hlo_node *zeros_for(struct hlo_graph *graph, const struct hlo_node *node)
{
    return hlo_filled(graph, dtype_part(node->type), node->dims, 0);
}

static bool is_zero(struct hlo_node *node)
{
    return is_identity(node, HLO_ADD);
}

static struct literal *as_floats(struct arena *arena, const struct literal *literal)
{
    struct literal *floats = arena_copy(arena, literal, sizeof *literal);
    floats->type = dtype_part(literal->type);
    floats->count *= 2;
    dims_push(&floats->dims, 2);
    return floats;
}

static struct hlo_node *constant_part(struct hlo_graph *graph, const struct literal *literal,
                                      int offset)
{
    struct arena *arena = graph->module->arena;
    struct literal *part = literal_new(arena, dtype_part(literal->type), literal->dims);
    strided_copy(part, (struct placement){0, DIMS(1)}, as_floats(arena, literal),
                 (struct placement){offset, DIMS(2)}, DIMS(part->count));
    return hlo_constant(graph, part);
}

/* The same op on one part of each complex operand. Zeros that only move stay plain zeros, so that
 * the products of a real operand's imaginary part can be left out. */
static struct hlo_node *on_part(const struct splitter *splitter, const struct hlo_node *node,
                                bool imaginary)
{
    struct hlo_node **parts =
        ARENA_ARRAY(splitter->graph->module->arena, struct hlo_node *, node->operand_count);
    bool moves_zeros = imaginary && hlo_class_of(node) == HLO_CLASS_MOVEMENT;
    for (int i = 0; i < node->operand_count; i++) {
        struct pair value = operand(splitter, node, i);
        parts[i] = imaginary && value.imaginary ? value.imaginary : value.real;
        moves_zeros = moves_zeros && (!value.imaginary || is_zero(value.imaginary));
    }
    return moves_zeros ? zeros_for(splitter->graph, node) : hlo_clone(splitter->graph, node, parts);
}

static struct pair split_dot(struct hlo_graph *graph, struct pair a, struct pair b)
{
    struct pair sum = {hlo_dot(graph, a.real, b.real), NULL};
    if (is_zero(a.imaginary))
        return (struct pair){sum.real, hlo_dot(graph, a.real, b.imaginary)};
    sum.imaginary = hlo_dot(graph, a.imaginary, b.real);
    if (is_zero(b.imaginary))
        return sum;
    return (struct pair){hlo_sub(graph, sum.real, hlo_dot(graph, a.imaginary, b.imaginary)),
                         hlo_add(graph, sum.imaginary, hlo_dot(graph, a.real, b.imaginary))};
}

/* x moved along an axis by `distance`, with `fill` coming in. */
static struct hlo_node *shifted(struct hlo_node *x, int axis, int64_t distance, double fill)
{
    struct hlo_graph *graph = x->graph;
    struct hlo_node *kept = hlo_slice_axis(graph, x, axis, 0, hlo_dim(x, axis) - distance);
    return hlo_pad_axis(graph, kept, hlo_scalar(graph, x->type, fill), axis, distance, 0);
}

/* Each round doubles the run of elements that every product covers. */
static struct pair running_product(struct pair z, int axis)
{
    for (int64_t run = 1; run < hlo_dim(z.real, axis); run *= 2)
        z = complex_binary(
            HLO_MUL, z,
            (struct pair){shifted(z.real, axis, run, 1), shifted(z.imaginary, axis, run, 0)});
    return z;
}

/* The last element along an axis, which is removed, or `fill` if there is none. */
static struct hlo_node *last_along(struct hlo_node *x, int axis, double fill)
{
    struct dims dims = dims_remove(x->dims, axis);
    if (hlo_dim(x, axis) == 0)
        return hlo_filled(x->graph, x->type, dims, fill);
    return hlo_reshape(x->graph, hlo_slice_axis(x->graph, x, axis, hlo_dim(x, axis) - 1, 1), dims);
}

static struct pair whole_product(struct pair z, struct dims axes)
{
    for (int i = axes.count - 1; i >= 0; i--) {
        int axis = (int)axes.at[i];
        z = running_product(z, axis);
        z = (struct pair){last_along(z.real, axis, 1), last_along(z.imaginary, axis, 0)};
    }
    return z;
}

/* The node again with another combiner, on real `factors`. A scatter starts from the identity. */
static struct hlo_node *combined(const struct splitter *splitter, const struct hlo_node *node,
                                 enum hlo_op combiner, struct hlo_node *factors)
{
    struct hlo_node *operands[MAX_RANK + 2] = {factors, factors};
    if (node->op == HLO_SCATTER)
        operands[0] = hlo_filled(splitter->graph, factors->type, node->dims, combiner == HLO_MUL);
    for (int i = 2; i < node->operand_count; i++)
        operands[i] = operand(splitter, node, i).real;
    struct hlo_attrs attrs = *node->attrs;
    attrs.combiner = combiner;
    return hlo_add_node(splitter->graph, node->op, factors->type, NO_DIMS, operands,
                        node->operand_count, &attrs);
}

/* Where the factors lie in no row, their magnitudes are multiplied and their angles added. */
static struct pair polar_product(const struct splitter *splitter, const struct hlo_node *node,
                                 struct pair factors)
{
    return complex_from_polar(combined(splitter, node, HLO_MUL, complex_magnitude(factors)),
                              combined(splitter, node, HLO_ADD, complex_angle(factors)));
}

static struct pair split_product(const struct splitter *splitter, const struct hlo_node *node)
{
    struct pair z = operand(splitter, node, 0);
    switch (node->op) {
    case HLO_SCAN:
        return running_product(z, (int)node->attrs->axis);
    case HLO_REDUCE:
        return whole_product(z, node->attrs->axes);
    case HLO_SCATTER:
        return complex_binary(HLO_MUL, z,
                              polar_product(splitter, node, operand(splitter, node, 1)));
    default:
        return polar_product(splitter, node, z);
    }
}

static struct pair split_convert(struct hlo_graph *graph, const struct hlo_node *node,
                                 struct pair x)
{
    enum dtype part = dtype_part(node->type);
    struct pair result = {hlo_convert(graph, x.real, part), NULL};
    if (is_complex(node))
        result.imaginary =
            x.imaginary ? hlo_convert(graph, x.imaginary, part) : zeros_for(graph, node);
    return result;
}

static struct pair split_elementwise(const struct splitter *splitter, const struct hlo_node *node)
{
    struct hlo_graph *graph = splitter->graph;
    struct pair a = operand(splitter, node, 0),
                b = operand(splitter, node, node->operand_count - 1);
    switch (node->op) {
    case HLO_COMPLEX:
        return (struct pair){a.real, b.real};
    case HLO_REAL:
        return (struct pair){a.real, NULL};
    case HLO_IMAG:
        return (struct pair){a.imaginary, NULL};
    case HLO_ABS:
        return (struct pair){complex_magnitude(a), NULL};
    case HLO_CONVERT:
        return split_convert(graph, node, a);
    case HLO_EQ:
    case HLO_NE:
        return (struct pair){hlo_binary(graph, node->op == HLO_EQ ? HLO_AND : HLO_OR,
                                        on_part(splitter, node, false),
                                        on_part(splitter, node, true)),
                             NULL};
    default:
        return node->operand_count == 1 ? complex_unary(node->op, a)
                                        : complex_binary(node->op, a, b);
    }
}

static struct hlo_node *split_call(const struct splitter *splitter, const struct hlo_node *node)
{
    struct arena *arena = splitter->graph->module->arena;
    hlo_node_list operands = {0};
    for (int i = 0; i < node->operand_count; i++) {
        struct pair value = operand(splitter, node, i);
        VEC_PUSH(arena, &operands, value.real);
        if (value.imaginary)
            VEC_PUSH(arena, &operands, value.imaginary);
    }
    int count = node->attrs->graph_count;
    struct hlo_graph **graphs = ARENA_ARRAY(arena, struct hlo_graph *, count);
    for (int i = 0; i < count; i++)
        graphs[i] = split_graph(node->attrs->graphs[i], false);
    return hlo_call(splitter->graph, node->op, operands.at, operands.count, graphs, count);
}

static struct pair split_result(const struct splitter *splitter, const struct hlo_node *node)
{
    const hlo_node_list *results = &node->operands[0]->attrs->graphs[0]->results;
    struct hlo_attrs attrs = {0};
    for (int i = 0; i < node->attrs->index; i++)
        attrs.index += is_complex(results->at[i]) ? 2 : 1;
    struct hlo_node *owner = operand(splitter, node, 0).real, *parts[2] = {0};
    for (int i = 0; i <= is_complex(node); i++, attrs.index++)
        parts[i] =
            hlo_add_node(splitter->graph, HLO_RESULT, DTYPE_NONE, NO_DIMS, &owner, 1, &attrs);
    return (struct pair){parts[0], parts[1]};
}

static struct pair split_node(const struct splitter *splitter, const struct hlo_node *node)
{
    struct hlo_graph *graph = splitter->graph;
    if (node->attrs->graph_count > 0)
        return (struct pair){split_call(splitter, node), NULL};
    if (node->op == HLO_RESULT)
        return split_result(splitter, node);
    if (!is_complex(node) && (node->operand_count == 0 || !is_complex(node->operands[0])))
        return (struct pair){on_part(splitter, node, false), NULL};
    if (node->op == HLO_CONSTANT)
        return (struct pair){constant_part(graph, node->attrs->literal, 0),
                             constant_part(graph, node->attrs->literal, 1)};
    if (node->op == HLO_DOT)
        return split_dot(graph, operand(splitter, node, 0), operand(splitter, node, 1));
    if (node->attrs->combiner == HLO_MUL)
        return split_product(splitter, node);
    if (hlo_class_of(node) == HLO_CLASS_ELEMENTWISE && node->op != HLO_SELECT)
        return split_elementwise(splitter, node);
    return (struct pair){on_part(splitter, node, false), on_part(splitter, node, true)};
}

static struct pair add_parameter(struct hlo_graph *graph, const struct hlo_node *old, bool is_entry)
{
    enum dtype type = dtype_part(old->type);
    struct hlo_node *parts[2] = {0};
    if (is_entry && is_complex(old)) {
        struct hlo_node *both = hlo_parameter(graph, type, dims_concat(old->dims, DIMS(2)));
        for (int i = 0; i < 2; i++)
            parts[i] = hlo_reshape(graph, hlo_slice_axis(graph, both, -1, i, 1), old->dims);
    } else {
        for (int i = 0; i <= is_complex(old); i++)
            parts[i] = hlo_parameter(graph, type, old->dims);
    }
    return (struct pair){parts[0], parts[1]};
}

static void add_result(struct hlo_graph *graph, struct pair value, bool is_entry)
{
    if (is_entry && value.imaginary) {
        struct dims column = dims_concat(value.real->dims, DIMS(1));
        struct hlo_node *parts[] = {hlo_reshape(graph, value.real, column),
                                    hlo_reshape(graph, value.imaginary, column)};
        value = (struct pair){hlo_concatenate(graph, parts, 2, -1), NULL};
    }
    hlo_add_result(graph, value.real);
    if (value.imaginary)
        hlo_add_result(graph, value.imaginary);
}

static struct hlo_graph *split_graph(struct hlo_graph *old, bool is_entry)
{
    if (!has_complex(old))
        return old;
    struct hlo_module *module = old->module;
    struct hlo_graph *graph = hlo_graph_new(module);
    struct splitter splitter = {graph, ARENA_ARRAY(module->arena, struct pair, old->nodes.count)};
    const char *outer_source = module->source;
    for (int i = 0; i < old->nodes.count; i++) {
        const struct hlo_node *node = old->nodes.at[i];
        module->source = node->source;
        splitter.values[i] = node->op == HLO_PARAMETER ? add_parameter(graph, node, is_entry)
                                                       : split_node(&splitter, node);
    }
    module->source = outer_source;
    for (int i = 0; i < old->results.count; i++)
        add_result(graph, splitter.values[old->results.at[i]->id], is_entry);
    hlo_sweep(graph);
    return graph;
}

void split_complex(struct hlo_module *module, const struct pass_options *options)
{
    (void)options;
    for (int i = 0; i < module->entries.count; i++)
        module->entries.at[i]->graph = split_graph(module->entries.at[i]->graph, true);
    for (int i = 0; i < module->variables.count; i++) {
        struct hlo_variable *variable = &module->variables.at[i];
        if (dtype_is(variable->initial->type, TYPES_COMPLEX))
            variable->initial = as_floats(module->arena, variable->initial);
    }
}
