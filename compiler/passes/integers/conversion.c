#include "passes/integers/conversion.h"

#include "hlo/builder.h"
#include "hlo/evaluate.h"
#include "passes/match.h"

#include <math.h>

/* With an op counted once for each path to it. Rounding half away from zero takes the most. */
enum { MOST_OPS = 256 };

/* Just short of the tie between two codes, which formats settle differently. */
static const float near_half = 0.45F;

bool is_code_type(enum dtype type)
{
    return type == DTYPE_S8 || type == DTYPE_U8 || type == DTYPE_S16;
}

struct source_search {
    bool (*is_source)(const struct hlo_node *node);
    struct hlo_node *source;
    int ops_left;
};

static bool has_one_source(struct source_search *search, struct hlo_node *node)
{
    if (hlo_class_of(node) != HLO_CLASS_ELEMENTWISE || --search->ops_left < 0)
        return false;
    for (int i = 0; i < node->operand_count; i++) {
        struct hlo_node *operand = node->operands[i];
        if (uniform_value(operand))
            continue;
        if (!search->is_source(operand)) {
            if (!has_one_source(search, operand))
                return false;
        } else if (search->source && search->source != operand) {
            return false;
        } else {
            search->source = operand;
        }
    }
    return true;
}

struct hlo_node *conversion_source(struct hlo_node *node,
                                   bool (*is_source)(const struct hlo_node *node))
{
    struct source_search search = {is_source, NULL, MOST_OPS};
    return has_one_source(&search, node) ? search.source : NULL;
}

static struct hlo_node *rebuilt(struct hlo_node *node, const struct hlo_node *source,
                                struct hlo_node *x)
{
    if (node == source)
        return x;
    struct hlo_graph *graph = x->graph;
    if (uniform_value(node)) {
        struct hlo_node *number = hlo_constant(graph, uniform_value(node));
        return hlo_broadcast_to(graph, hlo_reshape(graph, number, NO_DIMS), x->dims);
    }
    struct hlo_node *operands[MAX_ELEMENTWISE_OPERANDS];
    for (int i = 0; i < node->operand_count; i++)
        operands[i] = rebuilt(node->operands[i], source, x);
    return hlo_add_node(graph, node->op, node->type, x->dims, operands, node->operand_count,
                        node->attrs);
}

struct hlo_node *convert_like(struct conversion conversion, struct hlo_node *x)
{
    return rebuilt(conversion.result, conversion.source, x);
}

const struct literal *convert_literal(struct conversion conversion, const struct literal *x)
{
    struct hlo_graph *graph = hlo_graph_new(conversion.result->graph->module);
    hlo_add_result(graph, convert_like(conversion, hlo_constant(graph, x)));
    const struct literal *result = NULL;
    hlo_evaluate(graph, NULL, &result);
    return result;
}

const struct literal *all_codes(struct arena *arena, enum dtype type)
{
    struct literal *codes = literal_new(arena, type, DIMS(INT64_C(1) << (8 * dtype_bytes(type))));
    for (int64_t i = 0; i < codes->count; i++)
        literal_set_int(codes, i, i);
    return codes;
}

const struct literal *reals_of(struct arena *arena, const struct literal *codes,
                               struct hlo_scale scale, float offset)
{
    struct literal *reals = literal_new(arena, DTYPE_F32, codes->dims);
    for (int64_t i = 0; i < codes->count; i++)
        literal_set_float(
            reals, i, scale.scale * ((float)(literal_int(codes, i) - scale.zero_point) + offset));
    return reals;
}

/* What the first product or quotient with a number, on any path to the source, divides by. */
static double first_divisor(struct hlo_node *node, const struct hlo_node *source)
{
    if (node == source || uniform_value(node))
        return 0;
    for (int i = 0; i < node->operand_count; i++) {
        double divisor = first_divisor(node->operands[i], source);
        if (divisor != 0)
            return divisor;
    }
    bool scales = (node->op == HLO_MUL || node->op == HLO_DIV) && uniform_value(node->operands[1]);
    double number = scales ? literal_float(uniform_value(node->operands[1]), 0) : 0;
    return node->op == HLO_MUL && number != 0 ? 1 / number : number;
}

struct hlo_scale quantizing_scale(struct conversion conversion)
{
    struct arena *arena = conversion.result->graph->module->arena;
    const struct literal *zero =
        convert_literal(conversion, literal_new(arena, DTYPE_F32, NO_DIMS));
    struct hlo_scale scale = {(float)first_divisor(conversion.result, conversion.source),
                              (int32_t)literal_int(zero, 0)};
    const struct literal *codes = all_codes(arena, zero->type);
    bool fits = isnormal(scale.scale) && scale.scale > 0;
    for (int side = -1; side <= 1 && fits; side += 2)
        fits = literal_equal(
            convert_literal(conversion, reals_of(arena, codes, scale, (float)side * near_half)),
            codes);
    return fits ? scale : (struct hlo_scale){0};
}
