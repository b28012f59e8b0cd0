/* widen_halves makes a model's own bf16 products read f32. Where the target has an instruction for
 * them, they read their operands in bf16 again. Exact, but that the instruction takes subnormals
 * for zero and rounds its sums in its own way. */
#include "hlo/builder.h"
#include "hlo/rewrite.h"
#include "passes/anchor.h"
#include "passes/passes.h"
#include "passes/tile_rules.h"

enum { MOST_VIEWS = 8 }; /* between a conversion and its product */

static bool is_view(const struct hlo_node *node)
{
    return node->op == HLO_RESHAPE || node->op == HLO_TRANSPOSE || node->op == HLO_SLICE ||
           node->op == HLO_BROADCAST || node->op == HLO_REVERSE;
}

static bool fits_bf16(const struct literal *literal)
{
    const uint32_t *bits = literal->data;
    for (int64_t i = 0; i < literal->count; i++)
        if ((uint16_t)bits[i] != 0)
            return false;
    return true;
}

static bool holds_bf16(const struct hlo_node *node, int views_left)
{
    if (node->type != DTYPE_F32)
        return node->type == DTYPE_BF16;
    if (node->op == HLO_CONSTANT)
        return fits_bf16(node->attrs->literal);
    if (node->op == HLO_CONVERT)
        return node->operands[0]->type == DTYPE_BF16;
    if (node->op == HLO_MASK && !holds_bf16(node->operands[1], 0))
        return false;
    return (is_view(node) || node->op == HLO_MASK) && views_left > 0 &&
           holds_bf16(node->operands[0], views_left - 1);
}

static struct hlo_node *upper_halves(const struct hlo_node *constant)
{
    const struct literal *wide = constant->attrs->literal;
    struct literal *narrow = literal_new(constant->graph->module->arena, DTYPE_BF16, wide->dims);
    for (int64_t i = 0; i < wide->count; i++)
        ((uint16_t *)narrow->data)[i] = (uint16_t)(((const uint32_t *)wide->data)[i] >> 16);
    return hlo_constant(constant->graph, narrow);
}

static struct hlo_node *in_bf16(struct hlo_node *node)
{
    if (node->type == DTYPE_BF16)
        return node;
    if (node->op == HLO_CONSTANT)
        return upper_halves(node);
    if (node->op == HLO_CONVERT)
        return node->operands[0];
    struct hlo_node *operands[2 + 2 * MAX_RANK];
    for (int i = 0; i < node->operand_count; i++)
        operands[i] = i < 2 ? in_bf16(node->operands[i]) : node->operands[i];
    return hlo_add_node(node->graph, node->op, DTYPE_BF16, node->dims, operands,
                        node->operand_count, node->attrs);
}

/* convert(x) . convert(y) => x . y */
static struct hlo_node *narrow(struct hlo_node *node, void *context)
{
    const struct pass_options *options = context;
    if (hlo_class_of(node) != HLO_CLASS_CONTRACTION || node->type != DTYPE_F32 || node->is_known ||
        is_bf16_product(node) || is_channelwise(node) || !suits_tiles(node, options->target))
        return NULL;
    /* The side that is not constant comes first, since it is the quicker to tell. */
    struct hlo_node *x = node->operands[0], *y = node->operands[1];
    if (!holds_bf16(x->is_known ? y : x, MOST_VIEWS) ||
        !holds_bf16(x->is_known ? x : y, MOST_VIEWS))
        return NULL;
    struct hlo_node *left = in_bf16(x);
    return hlo_clone(node->graph, node, (struct hlo_node *[]){left, in_bf16(y)});
}

void narrow_products(struct hlo_module *module, const struct pass_options *options)
{
    /* The first CPU of a list shows which products the model has, so it speaks for the others. */
    bool has_unit = false;
    for (const struct target *target = options->target; target; target = target->better)
        has_unit |= target->bf16_unit_count > 0;
    struct pass_options context = *options;
    if (has_unit)
        hlo_rewrite_module(module, narrow, &context);
}
