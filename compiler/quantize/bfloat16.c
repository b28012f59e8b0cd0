#include "quantize/bfloat16.h"

#include "hlo/builder.h"
#include "hlo/rewrite.h"
#include "hlo/window.h"
#include "passes/anchor.h"
#include "passes/visit.h"
#include "quantize/weights.h"

#include <math.h>

enum {
    /* With fewer input channels, as in a depthwise or a first layer, there are few weights to
     * shrink and few pairs of terms to multiply at once. */
    FEWEST_CHANNELS = 8,
    MOST_HOISTED_OPS = 4,              /* between a product and the op that rounds its input */
    LEAST_ESTIMATED_WORK = 1000 * 1000 /* multiply-adds; fewer take some microseconds anyway */
};

/* About what Winograd's method gains over a plain sum. It computes in float32 in either mode. */
static const double winograd_gain = 2;

static bool suits_bf16(const struct hlo_node *product)
{
    return hlo_dim(product->operands[1], -2) >= FEWEST_CHANNELS;
}

const struct literal *bf16_weights(struct arena *arena, struct map *shared,
                                   const struct literal *weights)
{
    void **slot = map_slot(arena, shared, (const void *)&weights, sizeof(const struct literal *));
    if (!*slot) {
        struct literal *rounded = literal_new(arena, DTYPE_BF16, weights->dims);
        for (int64_t i = 0; i < weights->count; i++)
            literal_set_float(rounded, i, ((const float *)weights->data)[i]);
        *slot = rounded;
    }
    return *slot;
}

/* How many of the first operands are values that it only moves. */
static int moved_operands(const struct hlo_node *node)
{
    switch (node->op) {
    case HLO_RESHAPE:
    case HLO_BROADCAST:
        return 1;
    case HLO_MASK:
        return 2;
    case HLO_CONCATENATE:
        return node->user_count <= 1 ? node->operand_count : 0;
    default:
        return 0;
    }
}

/* The rounding goes ahead of ops that only move values, into the kernel that computes them. */
static struct hlo_node *rounded(struct hlo_node *x, int hoists_left)
{
    int moved = hoists_left > 0 ? moved_operands(x) : 0;
    if (moved == 0)
        return hlo_convert(x->graph, x, DTYPE_BF16);
    struct hlo_node **operands =
        ARENA_ARRAY(x->graph->module->arena, struct hlo_node *, x->operand_count);
    for (int i = 0; i < x->operand_count; i++)
        operands[i] = i < moved ? rounded(x->operands[i], hoists_left - 1) : x->operands[i];
    return hlo_add_node(x->graph, x->op, DTYPE_BF16, x->dims, operands, x->operand_count, x->attrs);
}

struct hlo_node *bf16_product(const struct hlo_node *node, const struct literal *weights,
                              struct map *shared)
{
    if (!suits_bf16(node))
        return NULL;
    struct hlo_node *input = rounded(node->operands[0], MOST_HOISTED_OPS);
    return product_like(node, DTYPE_F32, input,
                        bf16_weights(node->graph->module->arena, shared, weights), 0);
}

struct readers {
    bool rounds, needs_f32;
};

/* By the id of a sum. */
struct shared_terms {
    bool at[2];
};

static struct readers *find_readers(const struct hlo_graph *graph)
{
    struct readers *readers = ARENA_ARRAY(graph->module->arena, struct readers, graph->nodes.count);
    for (int i = 0; i < graph->results.count; i++)
        readers[graph->results.at[i]->id].needs_f32 = true;
    for (int id = 0; id < graph->nodes.count; id++) {
        const struct hlo_node *node = graph->nodes.at[id];
        bool rounds = node->op == HLO_CONVERT && node->type == DTYPE_BF16;
        readers[id].needs_f32 |= node->op == HLO_PARAMETER || node->is_known;
        for (int i = 0; i < node->operand_count; i++) {
            struct readers *own = &readers[node->operands[i]->id];
            own->rounds |= rounds;
            own->needs_f32 |= !rounds && node->op != HLO_ADD && node->op != HLO_WATCH;
        }
    }
    return readers;
}

/* x + y => convert(convert(x, bf16), f32) + y */
static struct hlo_node *read_rounded(struct hlo_node *node, void *context)
{
    struct shared_terms shared = ((const struct shared_terms *)context)[node->id];
    if (!shared.at[0] && !shared.at[1])
        return NULL;
    struct hlo_graph *graph = node->graph;
    struct hlo_node *terms[2];
    for (int i = 0; i < 2; i++)
        terms[i] = shared.at[i] ? hlo_convert(graph, rounded(node->operands[i], 0), DTYPE_F32)
                                : node->operands[i];
    return hlo_clone(graph, node, terms);
}

static void share_in_graph(struct hlo_graph *graph, const void *context)
{
    (void)context;
    const struct readers *readers = find_readers(graph);
    struct shared_terms *shared =
        ARENA_ARRAY(graph->module->arena, struct shared_terms, graph->nodes.count);
    for (int id = 0; id < graph->nodes.count; id++) {
        const struct hlo_node *node = graph->nodes.at[id];
        for (int i = 0; i < 2 && node->op == HLO_ADD; i++) {
            struct readers own = readers[node->operands[i]->id];
            shared[id].at[i] = own.rounds && !own.needs_f32;
        }
    }
    hlo_rewrite(graph, read_rounded, shared);
}

void share_bf16_inputs(struct hlo_module *module)
{
    visit_graphs(module, share_in_graph, NULL);
}

/* In the time of a float32 multiply-add. A loop's body counts once. */
struct times {
    double unit_gain, in_f32, in_bf16;
};

static bool may_use_winograd(const struct hlo_node *product)
{
    if (product->op != HLO_CONVOLUTION || !suits_bf16(product))
        return false;
    for (int axis = 1; axis < hlo_rank(product) - 1; axis++)
        if (hlo_window_axis(product, axis).stride > 1)
            return false;
    return anchor_terms(product) > hlo_dim(product->operands[1], -2);
}

static void add_times(struct hlo_graph *graph, const void *context)
{
    struct times *times = *(struct times *const *)context;
    for (int id = 0; id < graph->nodes.count; id++) {
        const struct hlo_node *node = graph->nodes.at[id];
        if (hlo_class_of(node) != HLO_CLASS_CONTRACTION || node->type != DTYPE_F32)
            continue;
        double work = (double)hlo_count(node) * (double)anchor_terms(node);
        double in_f32 = may_use_winograd(node) ? work / winograd_gain : work;
        bool gains = node->operands[1]->is_known && suits_bf16(node);
        times->in_f32 += in_f32;
        times->in_bf16 += gains ? fmin(in_f32, work / times->unit_gain) : in_f32;
    }
}

double estimate_bf16_gain(struct hlo_module *module, const struct target *target)
{
    if (target->bf16_unit_count == 0)
        return 1;
    struct times times = {.unit_gain = dot_unit_gain(&target->bf16_units[0])}, *context = &times;
    visit_graphs(module, add_times, (const void *)&context);
    return times.in_f32 < LEAST_ESTIMATED_WORK ? 1 : times.in_f32 / times.in_bf16;
}
