/* The forms of attention that ONNX Runtime's optimizer, quantizer and model builder write. */
#include "compose/array/indexing.h"
#include "compose/elementwise.h"
#include "compose/formula.h"
#include "compose/nn/softmax.h"
#include "compose/nn/window.h"
#include "compose/quantized/linear_products.h"
#include "frontend/import/op_operands.h"
#include "frontend/onnx/ops/nn/attention.h"
#include "frontend/onnx/ops/numeric.h"
#include "frontend/onnx/ops/quantized/operands.h"
#include "sizes/tensor_sizes.h"

#include <inttypes.h>
#include <math.h>

enum { QUERIES, KEYS, VALUES, PARTS };
enum { NO_INPUT = 31 };

/* Whether each key counts, in sizes that broadcast to the scores. A vector has each item's end, and
 * then perhaps each one's start. Any other mask has a number for each key, or for each score. */
static struct hlo_node *visible_keys(struct op *op, struct hlo_node *mask,
                                     const struct hlo_node *scores)
{
    struct hlo_graph *graph = op->graph;
    int64_t batch = hlo_dim(scores, 0);
    if (hlo_rank(mask) == 2 || hlo_rank(mask) == 3) {
        struct dims dims = dims_insert(mask->dims, 1, 1);
        mask = hlo_reshape(graph, mask, dims.count == 3 ? dims_insert(dims, 1, 1) : dims);
        return hlo_from(graph, HLO_LT, 0, mask);
    }
    struct hlo_node *key = onnx_key_positions(graph, scores);
    mask = hlo_convert(graph, mask, DTYPE_S32);
    if (!dims_equal(mask->dims, DIMS(size_mul(hlo_sizes(graph), 2, batch)))) {
        mask = op_require_dims(op, mask, DIMS(batch), "a mask of lengths");
        return hlo_binary(graph, HLO_LT, key, tensor_extend_rank(graph, mask, 4));
    }
    struct hlo_node *end = tensor_extend_rank(graph, hlo_slice_axis(graph, mask, 0, 0, batch), 4);
    struct hlo_node *start =
        tensor_extend_rank(graph, hlo_slice_axis(graph, mask, 0, batch, batch), 4);
    return FORMULA(graph, "start <= key & key < end", start, key, end);
}

/* Attention of heads whose keys and values begin with `past` older ones. */
static struct hlo_node *attend(struct op *op, struct hlo_node *const *heads, int64_t past, int mask,
                               int bias)
{
    struct hlo_graph *graph = op->graph;
    struct hlo_node *x = onnx_scaled_scores(op, heads[QUERIES], heads[KEYS]);
    x = onnx_add_optional(op, x, bias);
    struct hlo_node *penalty =
        hlo_scalar(graph, x->type, attr_float_or(op, "mask_filter_value", -10000));
    if (op_has_input(op, mask)) {
        struct hlo_node *is_visible = visible_keys(op, op_indices(op, mask), x);
        penalty = FORMULA(graph, "is_visible ? 0 : penalty", is_visible, penalty);
        x = hlo_add(graph, x, hlo_broadcast_to(graph, penalty, x->dims));
    }
    if (onnx_flag(op, "unidirectional", false) && hlo_dim(x, 2) != 1) {
        /* Nothing says which of the keys a query would line up with. */
        struct dims square = dims_with(x->dims, 3, size_add(hlo_sizes(graph), past, hlo_dim(x, 2)));
        if (!dims_may_agree(x->dims, square))
            op_refuse(op, "'unidirectional' needs as many new keys as queries; give the mask as "
                          "its attention_bias instead");
        x = onnx_causal_scores(graph, hlo_agree(graph, x, square), past);
    }
    return join_heads(graph, attention_sums(graph, softmax(graph, x), heads[VALUES]));
}

/* `projected` has the queries, the keys and the values side by side. The input `past` has the older
 * keys and values along its first axis, and so has the second output. */
static struct hlo_node *self_attention(struct op *op, struct hlo_node *projected, enum dtype type,
                                       int mask, int past, int bias)
{
    struct hlo_graph *graph = op->graph;
    onnx_require_unset(op, "do_rotary");
    onnx_require_unset(op, "past_present_share_buffer");
    hlo_require_fixed(graph, DIMS(hlo_dim(projected, 2)), "the size of the heads");
    int64_t total = hlo_dim(projected, 2), start = 0;
    struct dims widths = attr_dims_or(op, "qkv_hidden_sizes", dims_filled(PARTS, total / PARTS));
    require_window_list(graph, widths, 1, "qkv_hidden_sizes");
    if (widths.count != PARTS || widths.at[0] + widths.at[1] + widths.at[2] != total)
        op_refuse(op, "cannot split the %" PRId64 " columns of its weights into %s", total,
                  dims_text(op->arena, widths));

    struct hlo_node *heads[PARTS];
    for (int i = 0; i < PARTS; start += widths.at[i++])
        heads[i] =
            onnx_heads(op, hlo_slice_axis(graph, projected, 2, start, widths.at[i]), "num_heads");
    struct hlo_node *older =
        op_has_input(op, past) ? tensor_widen(graph, op_input_of_rank(op, past, 5)) : NULL;
    for (int i = KEYS; i < PARTS && older; i++)
        heads[i] = hlo_concatenate(graph, NODES(tensor_at(graph, older, 0, i - KEYS), heads[i]), 2);

    struct hlo_node *x = attend(op, heads, older ? hlo_dim(older, 3) : 0, mask, bias);
    x = hlo_convert(graph, x, type);
    if (!op_wants_output(op, 1))
        return x;
    return op_outputs(op,
                      NODES(x, hlo_convert(graph, tensor_stack(graph, heads + KEYS, 2, 0), type)));
}

static struct hlo_node *projection(struct op *op, struct hlo_node *x, struct hlo_node *weights)
{
    x = linear_matrix_product(op->graph, (struct biased_product){x, weights, NULL});
    return onnx_add_optional(op, x, 2);
}

static struct hlo_node *lower_attention(struct op *op)
{
    struct hlo_graph *graph = op->graph;
    struct hlo_node *x = op_input_of_rank(op, 0, 3), *weights = op_input_of_rank(op, 1, 2);
    return self_attention(op, projection(op, tensor_widen(graph, x), tensor_widen(graph, weights)),
                          x->type, 3, 4, 5);
}

static struct hlo_node *dequantized_operand(struct op *op, int index, int rank)
{
    struct hlo_node *codes = op_input_of_rank(op, index, rank);
    struct coded_tensor x = {onnx_byte_input(op, index), onnx_scale(op, index + 3, codes, -1),
                             onnx_zero_point(op, index + 6, codes, -1)};
    return dequantize_linear(op->graph, x);
}

static struct hlo_node *lower_quantized_attention(struct op *op)
{
    struct hlo_node *x =
        projection(op, dequantized_operand(op, 0, 3), dequantized_operand(op, 1, 2));
    return self_attention(op, x, op_input(op, 3)->type, 5, 8, NO_INPUT);
}

/* Keys and values that come as heads have their bias already. */
static struct hlo_node *lower_multi_head(struct op *op)
{
    enum { BIAS = PARTS, MASK, SCORE_BIAS, PAST_KEY };
    struct hlo_graph *graph = op->graph;
    if (op_wants_output(op, 3))
        op_refuse(op, "its output 'qk' is not supported");
    struct hlo_node *heads[PARTS];
    int64_t start = 0;
    for (int i = 0; i < PARTS; i++) {
        struct hlo_node *x = onnx_wide_input(op, i);
        struct hlo_node *part = onnx_heads(op, x, "num_heads");
        if (op_has_input(op, BIAS) && hlo_rank(x) == 3) {
            struct hlo_node *bias = tensor_widen(graph, op_input_of_rank(op, BIAS, 1));
            x = hlo_add(graph, x, hlo_slice_axis(graph, bias, 0, start, hlo_dim(x, 2)));
            part = onnx_heads(op, x, "num_heads");
        }
        start = size_add(hlo_sizes(graph), start,
                         size_mul(hlo_sizes(graph), hlo_dim(part, 1), hlo_dim(part, 3)));
        heads[i] = i == QUERIES ? part : onnx_after_past(op, PAST_KEY + i - KEYS, part);
    }
    int64_t past = op_has_input(op, PAST_KEY) ? hlo_dim(op_input(op, PAST_KEY), 2) : 0;
    return op_outputs(op, NODES(onnx_narrowed(op, attend(op, heads, past, MASK, SCORE_BIAS)),
                                onnx_narrowed(op, heads[KEYS]), onnx_narrowed(op, heads[VALUES])));
}

/* The inputs of GroupQueryAttention that follow the queries, the keys and the values. */
enum {
    CACHED_KEYS = PARTS,
    CACHED_VALUES,
    LAST_POSITIONS,
    TOTAL_LENGTH,
    COSINES,
    SINES,
    POSITION_IDS,
    ATTENTION_BIAS,
    HEAD_SINKS,
};

/* Without keys and values, the first input has the heads of all three. */
static void read_grouped_heads(struct op *op, struct hlo_node **heads)
{
    struct hlo_graph *graph = op->graph;
    int64_t groups = attr_int(op, "kv_num_heads"), start = 0;
    struct dims counts = DIMS(attr_int(op, "num_heads"), groups, groups);
    require_window_list(graph, counts, 1, "numbers of heads");
    struct hlo_node *packed =
        op_has_input(op, KEYS)
            ? NULL
            : split_heads(graph, onnx_wide_input(op, QUERIES), counts.at[0] + 2 * groups);
    for (int i = 0; i < PARTS; start += counts.at[i++])
        heads[i] = packed ? hlo_slice_axis(graph, packed, 1, start, counts.at[i])
                          : split_heads(graph, onnx_wide_input(op, i), counts.at[i]);
}

/* A cache of `capacity` places. Each item has its `past` older heads, then x's, and then zeros. */
static struct hlo_node *updated_cache(struct op *op, int index, struct hlo_node *x,
                                      struct hlo_node *past, int64_t capacity)
{
    struct hlo_graph *graph = op->graph;
    struct hlo_node *place = hlo_sub(graph, hlo_iota(graph, DTYPE_S32, DIMS(capacity), 0),
                                     tensor_extend_rank(graph, past, 2));
    struct hlo_node *cache = hlo_gather(graph, x, &place, 1, 2, 1);
    place = hlo_reshape(graph, place, DIMS(hlo_dim(x, 0), 1, capacity, 1));
    cache = tensor_mask(graph, index_in_range(graph, place, hlo_dim(x, 2)), cache, 0);
    if (!op_has_input(op, index))
        return cache;
    struct hlo_node *older = tensor_widen(graph, op_input_of_rank(op, index, 4));
    older = op_require_dims(op, older, dims_with(cache->dims, 2, hlo_dim(older, 2)), "a cache");
    older = hlo_pad_axis(
        graph, older, hlo_scalar(graph, older->type, 0), 2, 0,
        size_max(hlo_sizes(graph), size_sub(hlo_sizes(graph), capacity, hlo_dim(older, 2)), 0));
    return hlo_select(graph, hlo_with(graph, HLO_LT, place, 0),
                      hlo_agree(graph, older, cache->dims), cache);
}

/* A sink is one more score for each head, whose weight goes to no value. */
static struct hlo_node *softmax_with_sinks(struct op *op, struct hlo_node *x)
{
    struct hlo_graph *graph = op->graph;
    bool is_smooth = attr_int_or(op, "smooth_softmax", 0) == 1;
    if (!is_smooth && !op_has_input(op, HEAD_SINKS))
        return softmax(graph, x);
    struct hlo_node *sink = hlo_scalar(graph, x->type, 0);
    if (op_has_input(op, HEAD_SINKS))
        sink = tensor_extend_rank(
            graph,
            op_require_dims(op, onnx_wide_input(op, HEAD_SINKS), DIMS(hlo_dim(x, 1)), "sinks"), 3);
    struct hlo_node *most =
        hlo_binary(graph, HLO_MAX, hlo_reduce_keeping(graph, HLO_MAX, x, DIMS(-1)), sink);
    x = FORMULA(graph, "exp(x - most)", x, most);
    struct hlo_node *sum = hlo_reduce_keeping(graph, HLO_ADD, x, DIMS(-1));
    return FORMULA(graph, "x * (1 / (sum + exp(sink - most)))", x, sum, sink, most);
}

/* A query sees the keys up to its own position, or only the last few of them. */
static struct hlo_node *grouped_weights(struct op *op, struct hlo_node *const *heads,
                                        struct hlo_node *past)
{
    struct hlo_graph *graph = op->graph;
    struct hlo_node *x =
        onnx_capped_scores(op, onnx_scaled_scores(op, heads[QUERIES], heads[KEYS]));
    x = onnx_add_optional(op, x, ATTENTION_BIAS);
    struct hlo_node *query =
        hlo_add(graph, onnx_query_positions(graph, x), tensor_extend_rank(graph, past, 4));
    struct hlo_node *age = hlo_sub(graph, query, onnx_key_positions(graph, x));
    int64_t window = attr_int_or(op, "local_window_size", -1);
    struct hlo_node *is_visible = window >= 0 && window < INT32_MAX
                                      ? index_in_range(graph, age, window)
                                      : hlo_from(graph, HLO_LE, 0, age);
    return softmax_with_sinks(op, tensor_mask(graph, is_visible, x, -INFINITY));
}

static struct hlo_node *lower_grouped(struct op *op)
{
    struct hlo_graph *graph = op->graph;
    struct sizes *sizes = hlo_sizes(graph);
    onnx_require_unset(op, "qk_output");
    struct hlo_node *heads[PARTS];
    read_grouped_heads(op, heads);
    int64_t batch = hlo_dim(heads[QUERIES], 0), length = hlo_dim(heads[QUERIES], 2);
    int64_t total = op_size(op, TOTAL_LENGTH, "total_sequence_length");
    int64_t held = op_has_input(op, CACHED_KEYS) ? hlo_dim(op_input(op, CACHED_KEYS), 2) : 0;
    int64_t capacity = axis_size(graph, size_max(sizes, total, held));

    /* A first prompt has no past, and an item of it may end early. */
    struct hlo_node *last = tensor_flatten(graph, op_indices(op, LAST_POSITIONS));
    last = op_require_dims(op, last, DIMS(batch), "seqlens_k");
    index_check(graph, last, capacity);
    struct hlo_node *past = hlo_with_size(graph, HLO_SUB, hlo_convert(graph, last, DTYPE_S32),
                                          size_sub(sizes, length, 1));
    past = hlo_with(graph, HLO_MAX, past, 0);

    bool is_interleaved = onnx_flag(op, "rotary_interleaved", false);
    if (onnx_flag(op, "do_rotary", false)) {
        struct hlo_node *positions =
            op_has_input(op, POSITION_IDS)
                ? op_input_of_rank(op, POSITION_IDS, 2)
                : hlo_add(graph, hlo_iota(graph, DTYPE_S32, DIMS(length), 0),
                          tensor_extend_rank(graph, past, 2));
        for (int i = QUERIES; i <= KEYS; i++)
            heads[i] = onnx_rotated_heads(op, heads[i], positions, COSINES, is_interleaved);
    }
    for (int i = KEYS; i < PARTS; i++)
        heads[i] = updated_cache(op, CACHED_KEYS + i - KEYS, heads[i], past, capacity);
    struct hlo_node *x = attention_sums(graph, grouped_weights(op, heads, past), heads[VALUES]);
    return op_outputs(op, NODES(onnx_narrowed(op, join_heads(graph, x)),
                                onnx_narrowed(op, heads[KEYS]), onnx_narrowed(op, heads[VALUES])));
}

static const struct op_row rows[] = {
    {"com.microsoft.Attention", lower_attention, 6, TYPES_FLOAT, .ignored = "rotary_embedding_dim",
     .takes_sizes = true, .optional_inputs = OPTIONAL_FROM(2),
     .limits = "It takes neither do_rotary nor a buffer that the past and the present share."},
    {"com.microsoft.QAttention", lower_quantized_attention, 9, .takes_sizes = true,
     .optional_inputs = OPTIONAL_FROM(5),
     .limits = "It takes neither do_rotary nor a buffer that the past and the present share."},
    {"com.microsoft.MultiHeadAttention", lower_multi_head, 8, TYPES_FLOAT, .takes_sizes = true,
     .optional_inputs = OPTIONAL_FROM(3),
     .limits = "It takes no packed inputs and no beams, and does not give the output qk."},
    {"com.microsoft.GroupQueryAttention", lower_grouped, 12, TYPES_FLOAT, .takes_sizes = true,
     .optional_inputs = OPTIONAL_FROM(KEYS) & ~(1U << LAST_POSITIONS | 1U << TOTAL_LENGTH),
     .limits = "It does not give the output qk."},
};

ONNX_FAMILY(fused_attention, "Fused attention", rows);
