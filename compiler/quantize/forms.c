#include "quantize/forms.h"

#include "hlo/evaluate.h"
#include "passes/anchor.h"
#include "passes/tile_rules.h"
#include "quantize/softmax_match.h"

#include <float.h>
#include <math.h>

enum {
    MOST_TOTAL_TERMS = 1 << 22, /* so many 9-bit differences from a zero point fit in an s32 */
    MOST_TABLE_OPS = 64,        /* bounds the work of evaluating a table */
    LEAST_MASK = 10000, /* a constant so large shuts elements out, and would swamp any grid */
};

int64_t channel_count(const struct hlo_node *node)
{
    return hlo_rank(node) > 0 ? hlo_dim(node, -1) : 1;
}

bool is_finite_literal(const struct literal *literal)
{
    bool all = literal != NULL;
    for (int64_t i = 0; all && i < literal->count; i++)
        all = isfinite(((const float *)literal->data)[i]);
    return all;
}

const struct literal *product_weights(const struct hlo_node *node)
{
    if (hlo_class_of(node) != HLO_CLASS_CONTRACTION || node->type != DTYPE_F32 ||
        !has_one_type(node) || node->is_known || !node->operands[1]->is_known)
        return NULL;
    struct hlo_node *weights = node->operands[1];
    int batch_rank = node->op == HLO_DOT ? hlo_rank(node) - 2 : 0;
    if (batch_rank > 0 && dims_equal(varying_axes(weights), DIMS(batch_rank, batch_rank + 1)))
        weights = unbroadcast(weights);
    else if (dims_product(dims_slice(weights->dims, 0, batch_rank)) > 1)
        return NULL;
    const struct literal *value = hlo_known_value(weights);
    return is_finite_literal(value) ? value : NULL;
}

static int known_side(const struct hlo_node *node)
{
    int side = node->operand_count == 2 ? 1 : -1;
    while (side >= 0 && !node->operands[side]->is_known)
        side--;
    return side;
}

static bool is_per_channel(struct hlo_node *known)
{
    struct dims axes = long_axes(varying_axes(known), known->dims);
    return axes.count == 0 || dims_equal(axes, DIMS(hlo_rank(known) - 1));
}

struct line line_of(const struct hlo_node *node, int64_t channel)
{
    if (node->op == HLO_NEG)
        return (struct line){-1, 0};
    int side = known_side(node);
    const struct literal *known = small_value(unbroadcast(node->operands[side]));
    double number = literal_float(known, known->count > 1 ? channel : 0);
    if (node->op == HLO_MUL || node->op == HLO_DIV)
        return (struct line){node->op == HLO_MUL ? number : 1 / number, 0};
    if (node->op == HLO_SUB)
        return side == 1 ? (struct line){1, -number} : (struct line){-1, number};
    return (struct line){1, number};
}

struct bounds clamp_of(const struct hlo_node *node)
{
    double limit = literal_float(uniform_value(node->operands[known_side(node)]), 0);
    return node->op == HLO_MAX ? (struct bounds){limit, INFINITY}
                               : (struct bounds){-INFINITY, limit};
}

static bool is_uniform_line(const struct hlo_node *node)
{
    return node->op == HLO_NEG || uniform_source(node->operands[known_side(node)]);
}

const struct hlo_node *before_lines(const struct form *forms, const struct hlo_node *node)
{
    while (forms[node->id].kind == FORM_LINEAR || forms[node->id].kind == FORM_CLAMP)
        node = forms[node->id].inputs.at[0];
    return node;
}

bool can_continue(const struct form *forms, const struct hlo_node *user,
                  const struct hlo_node *input)
{
    const struct form *before = &forms[input->id];
    switch (is_expression(before->kind) ? forms[user->id].kind : FORM_NONE) {
    case FORM_LINEAR:
        return !before->is_clamped || is_uniform_line(user);
    case FORM_CLAMP:
    case FORM_JOIN:
        return true;
    case FORM_SUM:
        return !before->is_clamped;
    case FORM_SOFTMAX: /* its logits then take four bytes each, which a picture's cannot afford */
        return hlo_rank(user) <= 2;
    default:
        return false;
    }
}

static bool has_mask(const struct hlo_node *node)
{
    for (int i = 0; i < node->operand_count; i++)
        if (node->operands[i]->type == DTYPE_F32 && node->operands[i]->is_known &&
            magnitudes_of(node->operands[i]).most >= LEAST_MASK)
            return true;
    return false;
}

static bool is_cell_gate(const struct form *forms, const struct hlo_node *node)
{
    const struct hlo_node *a = node->operands[0], *b = node->operands[1];
    return hlo_rank(node) <= 2 && known_side(node) < 0 && a->op != HLO_BROADCAST &&
           b->op != HLO_BROADCAST && forms[a->id].root != forms[b->id].root;
}

static enum form_kind arithmetic_kind(const struct hlo_node *node)
{
    int side = known_side(node);
    struct hlo_node *known = side < 0 ? NULL : node->operands[side];
    struct bounds magnitudes = known ? magnitudes_of(known) : (struct bounds){0};
    if (isinf(magnitudes.most) || (node->op == HLO_DIV && (side != 1 || magnitudes.least == 0)))
        return FORM_NONE;
    bool picks = node->op == HLO_MAX || node->op == HLO_MIN;
    if (picks && known && uniform_source(known))
        return FORM_CLAMP;
    if (picks)
        return has_mask(node) ? FORM_NONE : FORM_JOIN;
    if (known && is_per_channel(known))
        return FORM_LINEAR;
    if (node->op == HLO_ADD || node->op == HLO_SUB)
        return has_mask(node) ? FORM_NONE : FORM_SUM;
    return FORM_MULTIPLY;
}

/* Whether it only replaces NaN and the infinities, as ArgMax does. */
static bool is_guard(const struct hlo_node *node)
{
    if (node->op != HLO_SELECT || node->operands[0]->op != HLO_LT)
        return false;
    struct hlo_node *const *sides = node->operands[0]->operands;
    return (sides[1] == node->operands[1] && is_uniform(sides[0], -FLT_MAX)) ||
           (sides[0] == node->operands[1] && is_uniform(sides[1], FLT_MAX));
}

static enum form_kind float_kind(const struct hlo_node *node)
{
    switch (node->op) {
    case HLO_DOT:
    case HLO_CONVOLUTION:
        return product_weights(node) && anchor_terms(node) <= MOST_PRODUCT_TERMS ? FORM_PRODUCT
                                                                                 : FORM_NONE;
    case HLO_NEG:
        return FORM_LINEAR;
    case HLO_ADD:
    case HLO_SUB:
    case HLO_MUL:
    case HLO_DIV:
    case HLO_MAX:
    case HLO_MIN:
        return arithmetic_kind(node);
    case HLO_CONVERT:
        return stored_as(node->operands[0]->type) & (STORED_S8 | STORED_U8) ? FORM_WIDEN
                                                                            : FORM_NONE;
    case HLO_REDUCE:
    case HLO_REDUCE_WINDOW:
        if (node->attrs->combiner == HLO_ADD)
            return total_terms(node) <= MOST_TOTAL_TERMS ? FORM_TOTAL : FORM_NONE;
        return node->attrs->combiner == HLO_MUL ? FORM_NONE : FORM_MOVE;
    case HLO_COMPACT:
    case HLO_SPREAD:
        return FORM_MOVE;
    case HLO_MASK: /* the least code stands for minus infinity, in front of a maximum */
        return is_uniform(node->operands[1], 0) || is_uniform(node->operands[1], -INFINITY)
                   ? FORM_MOVE
                   : FORM_NONE;
    case HLO_PAD:
    case HLO_CONCATENATE:
    case HLO_SELECT:
    case HLO_DYNAMIC_UPDATE:
        if (node->op == HLO_PAD && is_uniform(node->operands[1], 0))
            return FORM_MOVE;
        return has_mask(node) ? FORM_NONE : FORM_JOIN;
    default:
        return hlo_class_of(node) == HLO_CLASS_MOVEMENT && !node->operands[0]->is_known ? FORM_MOVE
                                                                                        : FORM_NONE;
    }
}

int64_t total_terms(const struct hlo_node *node)
{
    return node->op == HLO_REDUCE ? hlo_count(node->operands[0]) / hlo_count(node)
                                  : anchor_terms(node);
}

static bool compares_one_grid(const struct form *forms, const struct hlo_node *node)
{
    bool compares =
        node->op == HLO_EQ || node->op == HLO_NE || node->op == HLO_LT || node->op == HLO_LE;
    return (compares || node->op == HLO_SORT) && node->operands[0]->type == DTYPE_F32 &&
           forms[node->operands[0]->id].origin ==
               forms[node->operands[node->operand_count - 1]->id].origin;
}

/* Near zero these are too steep for 256 points, unless another curve keeps them away from it. */
static bool is_steep(const struct form *forms, const struct hlo_node *node)
{
    struct hlo_node *last = node->operands[node->operand_count - 1];
    if (node->op == HLO_POW)
        return !uniform_value(last) || literal_float(uniform_value(last), 0) < 1;
    return node->op == HLO_SQRT || ((node->op == HLO_LOG || node->op == HLO_DIV) &&
                                    !last->is_known && !forms[last->id].is_curved);
}

static void find_root(struct form *forms, struct hlo_node *node, enum form_kind plain_kind)
{
    struct form found = {.is_curved = plain_kind == FORM_NONE || node->op == HLO_SELECT,
                         .op_count = 1};
    if (hlo_class_of(node) != HLO_CLASS_ELEMENTWISE ||
        (node->type != DTYPE_F32 && node->type != DTYPE_BOOL) || is_steep(forms, node))
        return;
    for (int i = 0; i < node->operand_count; i++) {
        const struct form *operand = &forms[node->operands[i]->id];
        if (uniform_value(node->operands[i]))
            continue;
        if (node->operands[i]->is_known || (found.root && found.root != operand->root))
            return;
        found.root = operand->root;
        found.is_curved |= operand->is_curved;
        found.op_count += operand->op_count;
    }
    /* A value that is clamped at both ends has a better range than what came before it. */
    struct bounds limits = bounds_of(node);
    if (!found.root || found.root->type != DTYPE_F32 || found.op_count > MOST_TABLE_OPS ||
        (!found.is_curved && isfinite(limits.most - limits.least)))
        return;
    forms[node->id].root = found.root;
    forms[node->id].is_curved = found.is_curved;
    forms[node->id].op_count = found.op_count;
}

static void list_operands(struct form *form, const struct hlo_node *node)
{
    bool wants_known =
        form->kind == FORM_SUM || form->kind == FORM_MULTIPLY || form->kind == FORM_JOIN;
    for (int i = 0; i < node->operand_count; i++)
        if (node->operands[i]->type == DTYPE_F32 && (wants_known || !node->operands[i]->is_known))
            VEC_PUSH(node->graph->module->arena, &form->inputs, node->operands[i]);
}

static void find_form(struct form *forms, struct hlo_node *node, bool with_cells)
{
    struct arena *arena = node->graph->module->arena;
    struct form *form = &forms[node->id];
    if (is_guard(node)) {
        form->kind = FORM_MOVE;
        VEC_PUSH(arena, &form->inputs, node->operands[1]);
        return;
    }
    form->reduce = softmax_maximum(node);
    if (form->reduce) {
        form->kind = FORM_SOFTMAX;
        VEC_PUSH(arena, &form->inputs, form->reduce->operands[0]);
        return;
    }
    form->kind = node->type == DTYPE_F32 ? float_kind(node) : FORM_NONE;
    if (!with_cells && (node->op == HLO_DYNAMIC_UPDATE ||
                        (form->kind == FORM_MULTIPLY && is_cell_gate(forms, node))))
        form->kind = FORM_NONE;
    find_root(forms, node, form->kind);
    if (form->is_curved) {
        form->kind = FORM_TABLE;
        VEC_PUSH(arena, &form->inputs, form->root);
        return;
    }
    if (compares_one_grid(forms, node))
        form->kind = FORM_COMPARE;
    if (form->kind != FORM_NONE)
        list_operands(form, node);
}

struct form *find_forms(const struct hlo_graph *graph, bool with_cells)
{
    struct form *forms = ARENA_ARRAY(graph->module->arena, struct form, graph->nodes.count);
    for (int id = 0; id < graph->nodes.count; id++) {
        struct hlo_node *node = graph->nodes.at[id];
        struct form *form = &forms[id];
        *form = (struct form){.root = node, .origin = node};
        if (!node->is_known && node->operand_count > 0 && node->type != DTYPE_NONE)
            find_form(forms, node, with_cells);
        if (form->inputs.count == 0 && form->kind != FORM_WIDEN)
            form->kind = FORM_NONE;
        const struct hlo_node *input = form->inputs.count ? form->inputs.at[0] : NULL;
        if (form->kind == FORM_MOVE)
            form->origin = forms[input->id].origin;
        form->is_clamped =
            form->kind == FORM_CLAMP ||
            (form->kind == FORM_LINEAR && is_uniform_line(node) && forms[input->id].is_clamped);
    }
    return forms;
}
