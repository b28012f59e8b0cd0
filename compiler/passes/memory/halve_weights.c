/* Many large models were trained or published in 16-bit floats, and exported in f32. Their weights
 * are stored in 16 bits again, where that changes none of them. A product of few rows waits for its
 * weights to come from memory, so it then takes much less time. One of many rows would
 * only have the work of widening them, so a model that has no others stays as it is. */
#include "hlo/builder.h"
#include "hlo/rewrite.h"
#include "passes/match.h"
#include "passes/passes.h"
#include "passes/visit.h"

enum {
    FEW_ROWS = 8, /* about one tile, which widens each weight only once */
    LEAST_MATRIX_BYTES =
        16 * 1024,          /* a smaller one saves too little to be worth a kernel of its own */
    LEAST_L2_MULTIPLE = 16, /* fewer weights in all stay in some cache from one run to the next */
};

/* Of an f32's fraction. */
enum { BITS_PAST_BF16 = 0xffff, BITS_PAST_F16 = 0x1fff };

struct matrix {
    const struct literal *wide, *narrow;
    bool has_few_rows, must_stay_wide;
    enum dtype type; /* the narrow one, or DTYPE_NONE */
};

struct matrices {
    struct arena *arena;
    struct map by_literal;
    VEC(struct matrix *) all;
};

/* The matrix that the node is, or is a view of. Otherwise NULL. */
static struct matrix *matrix_of(struct matrices *matrices, const struct hlo_node *node)
{
    node = under_views(node);
    if (node->op != HLO_CONSTANT || node->type != DTYPE_F32 || hlo_bytes(node) < LEAST_MATRIX_BYTES)
        return NULL;
    const uintptr_t key = (uintptr_t)node->attrs->literal;
    void **slot = map_slot(matrices->arena, &matrices->by_literal, &key, sizeof key);
    if (!*slot) {
        struct matrix matrix = {.wide = node->attrs->literal};
        *slot = arena_copy(matrices->arena, &matrix, sizeof matrix);
        VEC_PUSH(matrices->arena, &matrices->all, (struct matrix *)*slot);
    }
    return *slot;
}

/* The operand that the node could read in 16 bits, or -1. */
static int weights_operand(const struct hlo_node *node)
{
    if (node->op == HLO_DOT && node->type == DTYPE_F32)
        return 1;
    return node->op == HLO_GATHER ? 0 : -1;
}

static bool may_have_few_rows(const struct hlo_node *dot)
{
    const struct hlo_module *module = dot->graph->module;
    for (int i = 0; i < module->entries.count; i++)
        if (module->entries.at[i]->input_sizes)
            return true;
    return hlo_dim(dot, -2) <= FEW_ROWS;
}

static void find_readers(struct hlo_graph *graph, const void *context)
{
    struct matrices *matrices = *(struct matrices *const *)context;
    for (int id = 0; id < graph->nodes.count; id++) {
        const struct hlo_node *node = graph->nodes.at[id];
        for (int i = 0; i < node->operand_count && under_views(node) == node; i++) {
            struct matrix *matrix = matrix_of(matrices, node->operands[i]);
            if (!matrix)
                continue;
            matrix->has_few_rows |= node->op == HLO_DOT && may_have_few_rows(node);
            matrix->must_stay_wide |= i != weights_operand(node);
        }
    }
    for (int i = 0; i < graph->results.count; i++) {
        struct matrix *matrix = matrix_of(matrices, graph->results.at[i]);
        if (matrix)
            matrix->must_stay_wide = true;
    }
}

/* The 16-bit type whose fraction is long enough for every element, or DTYPE_NONE. */
static enum dtype type_for(const struct literal *wide, const struct target *target)
{
    const uint32_t *bits = wide->data;
    uint32_t used = 0;
    for (int64_t i = 0; i < wide->count && !(used & BITS_PAST_F16); i++)
        used |= bits[i];
    if (!(used & BITS_PAST_BF16))
        return DTYPE_BF16;
    return !(used & BITS_PAST_F16) && target->widens_halves ? DTYPE_F16 : DTYPE_NONE;
}

/* NULL if an element is out of the type's range. */
static const struct literal *narrowed(struct arena *arena, const struct literal *wide,
                                      enum dtype type)
{
    struct literal *narrow = literal_new(arena, type, wide->dims);
    if (type == DTYPE_BF16) { /* it is the upper half, which is quicker to take than to round to */
        for (int64_t i = 0; i < wide->count; i++)
            ((uint16_t *)narrow->data)[i] = (uint16_t)(((const uint32_t *)wide->data)[i] >> 16);
        return narrow;
    }
    for (int64_t i = 0; i < wide->count; i++) {
        literal_set_float(narrow, i, literal_float(wide, i));
        if (literal_float(narrow, i) != literal_float(wide, i))
            return NULL;
    }
    return narrow;
}

static struct hlo_node *same_view_of(const struct hlo_node *view, const struct literal *narrow)
{
    if (view->op == HLO_CONSTANT)
        return hlo_constant(view->graph, narrow);
    return hlo_add_node(view->graph, view->op, narrow->type, view->dims,
                        NODES(same_view_of(view->operands[0], narrow)), view->attrs);
}

/* dot(x, w) => dot(x, narrow w), and gather(w) => convert(gather(narrow w)) */
static struct hlo_node *read_narrow(struct hlo_node *node, void *context)
{
    int index = weights_operand(node);
    const struct matrix *matrix = index < 0 ? NULL : matrix_of(context, node->operands[index]);
    if (!matrix || !matrix->narrow)
        return NULL;
    struct hlo_node *weights = same_view_of(node->operands[index], matrix->narrow);
    if (node->op == HLO_DOT)
        return hlo_clone(node->graph, node, (struct hlo_node *[]){node->operands[0], weights});
    struct hlo_node *rows =
        hlo_gather(node->graph, weights, node->operands + 1, node->operand_count - 1,
                   (int)node->attrs->axis, (int)node->attrs->batch_rank);
    return hlo_convert(node->graph, rows, DTYPE_F32);
}

void halve_weights(struct hlo_module *module, const struct pass_options *options)
{
    const struct target *target = options->target;
    while (target->better) /* the CPUs of a list share their weights, so the best decides */
        target = target->better;
    if (target->is_microcontroller || target->vector_bytes == 0 || options->has_batch_list)
        return;
    struct matrices matrices = {.arena = module->arena}, *context = &matrices;
    visit_graphs(module, find_readers, (const void *)&context);

    int64_t awaited_bytes = 0;
    for (int i = 0; i < matrices.all.count; i++) {
        struct matrix *matrix = matrices.all.at[i];
        matrix->type = matrix->must_stay_wide ? DTYPE_NONE : type_for(matrix->wide, target);
        if (matrix->type != DTYPE_NONE && matrix->has_few_rows)
            awaited_bytes += (int64_t)literal_bytes(matrix->wide);
    }
    if (awaited_bytes <= LEAST_L2_MULTIPLE * target->l2_bytes)
        return;
    for (int i = 0; i < matrices.all.count; i++) {
        struct matrix *matrix = matrices.all.at[i];
        if (matrix->type != DTYPE_NONE)
            matrix->narrow = narrowed(module->arena, matrix->wide, matrix->type);
    }
    hlo_rewrite_module(module, read_narrow, &matrices);
}
