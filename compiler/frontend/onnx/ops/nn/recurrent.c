/* RNN, GRU and LSTM. The product of the whole input with its weights comes before the loop, which
 * then multiplies only the state. */
#include "compose/nn/recurrent.h"
#include "compose/array/indexing.h"
#include "compose/elementwise.h"
#include "compose/formula.h"
#include "compose/nn/sequence.h"
#include "compose/quantized/linear.h"
#include "compose/quantized/linear_products.h"
#include "frontend/import/op_operands.h"
#include "frontend/onnx/ops/nn/activations.h"
#include "frontend/onnx/ops/numeric.h"
#include "frontend/onnx/ops/quantized/operands.h"
#include "hlo/evaluate.h"

#include <inttypes.h>

/* The inputs. Only DynamicQuantizeLSTM has scales, each with its zero point after it. */
enum { X, W, R, B, LENGTHS, INITIAL_H, INITIAL_C, PEEPHOLES, W_SCALE, W_ZERO, R_SCALE };

enum { PLAIN, GRU, LSTM, QUANTIZED_LSTM };
enum { FORWARD, REVERSE, BIDIRECTIONAL };
enum { MOST_ACTIVATIONS = 3 };

/* One direction of a layer. */
struct cell {
    const struct cell_kind *kind;
    struct hlo_node *weights;        /* of the state: [units, gates * units] */
    struct hlo_node *candidate_bias; /* of a GRU that resets after its product, or NULL */
    struct hlo_node *peepholes;      /* [3 * units], or NULL */
    const struct onnx_activation *activations;
    double clip;        /* of what enters a gate's activation, if it is positive */
    bool couples_gates; /* it forgets what its input gate lets in */
    bool has_lengths;   /* a step's input has one more column, which is 0 after an item's end */
};

struct cell_kind {
    void (*step)(struct hlo_graph *graph, const struct cell *cell, struct hlo_node *from_x,
                 struct hlo_node **states);
    int gates, states, activation_count;
    const char *activations[MOST_ACTIVATIONS];
    bool is_quantized;
};

static struct hlo_node *times_weights(struct hlo_graph *graph, const struct cell_kind *kind,
                                      struct hlo_node *x, struct hlo_node *weights)
{
    if (kind->is_quantized)
        x = dequantize_linear(graph, quantize_by_own_range(graph, x));
    return linear_matrix_product(graph, (struct biased_product){x, weights, NULL});
}

static struct hlo_node *from_state(struct hlo_graph *graph, const struct cell *cell,
                                   struct hlo_node *h)
{
    return times_weights(graph, cell->kind, h, cell->weights);
}

static struct hlo_node *gate(struct hlo_graph *graph, const struct cell *cell, int activation,
                             struct hlo_node *x)
{
    if (cell->clip > 0)
        x = tensor_clamp(graph, x, -cell->clip, cell->clip);
    return onnx_activate(graph, &cell->activations[activation], x);
}

static void plain_step(struct hlo_graph *graph, const struct cell *cell, struct hlo_node *from_x,
                       struct hlo_node **states)
{
    states[0] = gate(graph, cell, 0, hlo_add(graph, from_state(graph, cell, states[0]), from_x));
}

/* The gates are update, reset and candidate. */
static void gru_step(struct hlo_graph *graph, const struct cell *cell, struct hlo_node *from_x,
                     struct hlo_node **states)
{
    struct hlo_node *h = states[0], *candidate, *from_h;
    int64_t units = hlo_dim(h, 1);
    if (cell->candidate_bias)
        from_h = from_state(graph, cell, h);
    else
        from_h = hlo_dot(graph, h, hlo_slice_axis(graph, cell->weights, 1, 0, 2 * units));
    struct hlo_node *gates[2];
    for (int i = 0; i < 2; i++)
        gates[i] = gate(graph, cell, 0,
                        hlo_add(graph, hlo_slice_axis(graph, from_h, 1, i * units, units),
                                gate_of(graph, from_x, 3, i)));
    struct hlo_node *update = gates[0], *reset = gates[1];

    if (cell->candidate_bias)
        candidate = hlo_mul(graph, reset,
                            hlo_add(graph, gate_of(graph, from_h, 3, 2), cell->candidate_bias));
    else
        candidate = hlo_dot(graph, hlo_mul(graph, reset, h), gate_of(graph, cell->weights, 3, 2));
    candidate = gate(graph, cell, 1, hlo_add(graph, candidate, gate_of(graph, from_x, 3, 2)));
    states[0] = FORMULA(graph, "update * (h - candidate) + candidate", update, h, candidate);
}

static struct hlo_node *lstm_gate(struct hlo_graph *graph, const struct cell *cell,
                                  struct hlo_node *sums, int index, struct hlo_node *c)
{
    struct hlo_node *sum = gate_of(graph, sums, 4, index);
    if (cell->peepholes)
        sum = hlo_add(graph, sum, hlo_mul(graph, c, gate_of(graph, cell->peepholes, 3, index)));
    return gate(graph, cell, 0, sum);
}

/* The gates are input, output, forget and candidate. */
static void lstm_step(struct hlo_graph *graph, const struct cell *cell, struct hlo_node *from_x,
                      struct hlo_node **states)
{
    struct hlo_node *sums = hlo_add(graph, from_state(graph, cell, states[0]), from_x);
    struct hlo_node *c = states[1], *input = lstm_gate(graph, cell, sums, 0, c);
    struct hlo_node *forget = cell->couples_gates ? hlo_from(graph, HLO_SUB, 1, input)
                                                  : lstm_gate(graph, cell, sums, 2, c);
    struct hlo_node *candidate = gate(graph, cell, 1, gate_of(graph, sums, 4, 3));
    states[1] = c = FORMULA(graph, "input * candidate + forget * c", input, candidate, forget, c);
    states[0] = hlo_mul(graph, lstm_gate(graph, cell, sums, 1, c),
                        onnx_activate(graph, &cell->activations[2], c));
}

static const struct cell_kind kinds[] = {
    [PLAIN] = {plain_step, 1, 1, 1, {"Tanh"}},
    [GRU] = {gru_step, 3, 1, 2, {"Sigmoid", "Tanh"}},
    [LSTM] = {lstm_step, 4, 2, 3, {"Sigmoid", "Tanh", "Tanh"}},
    [QUANTIZED_LSTM] = {lstm_step, 4, 2, 3, {"Sigmoid", "Tanh", "Tanh"}, .is_quantized = true},
};

/* After its end, an item keeps its states and gives zeros. So a backward run starts at that end. */
static struct hlo_node *step(struct hlo_graph *graph, const void *context, struct hlo_node *x,
                             struct hlo_node **states)
{
    const struct cell *cell = context;
    if (!cell->has_lengths) {
        cell->kind->step(graph, cell, x, states);
        return states[0];
    }
    int64_t width = hlo_dim(x, 1) - 1;
    struct hlo_node *is_live = hlo_with(graph, HLO_NE, hlo_slice_axis(graph, x, 1, width, 1), 0);
    struct hlo_node *next[MOST_CELL_STATES];
    for (int i = 0; i < cell->kind->states; i++)
        next[i] = states[i];
    cell->kind->step(graph, cell, hlo_slice_axis(graph, x, 1, 0, width), next);
    for (int i = 0; i < cell->kind->states; i++)
        states[i] = hlo_select(graph, is_live, next[i], states[i]);
    return tensor_mask(graph, is_live, states[0], 0);
}

/* The functions that have an alpha or a beta take them from those lists in turn. A plain RNN's list
 * may also have an entry for each direction, whether or not its function takes one. */
static void read_activations(struct op *op, const struct cell_kind *kind, int directions,
                             struct onnx_activation *activations)
{
    int count, needed = directions * kind->activation_count, used[MOST_ACTIVATION_PARAMETERS] = {0};
    const char **names = attr_strings(op, "activations", &count);
    if (count != 0 && count < needed)
        op_refuse(op, "expected %d activations, found %d", needed, count);
    const struct literal *lists[] = {attr_floats(op, "activation_alpha"),
                                     attr_floats(op, "activation_beta")};
    for (int i = 0; i < needed; i++) {
        activations[i] = onnx_find_activation(
            op, count ? names[i] : kind->activations[i % kind->activation_count]);
        for (int p = 0; p < MOST_ACTIVATION_PARAMETERS; p++) {
            if (kind->activation_count == 1 && lists[p]->count >= needed)
                used[p] = i;
            if (p < activations[i].parameter_count && used[p] < lists[p]->count)
                activations[i].parameters[p] = literal_float(lists[p], used[p]++);
        }
    }
}

struct layer {
    struct op *op;
    const struct cell_kind *kind;
    struct hlo_node *x;       /* [time, batch, inputs] */
    struct hlo_node *lengths; /* [batch], or NULL if every item has all the steps */
    int directions;
    int64_t units;
    bool is_batch_first;
};

/* One direction's part of an input [directions, sizes...], or NULL if it is left out. */
static struct hlo_node *direction_input(const struct layer *layer, int index, int direction,
                                        struct dims sizes, const char *role)
{
    struct op *op = layer->op;
    if (!op_has_input(op, index))
        return NULL;
    int axis = layer->is_batch_first && (index == INITIAL_H || index == INITIAL_C);
    struct hlo_node *all = op_require_dims(op, onnx_wide_input(op, index),
                                           dims_insert(sizes, axis, layer->directions), role);
    return tensor_at(op->graph, all, axis, direction);
}

/* W or R, as [depth, gates * units]. The quantized ones are stored so. */
static struct hlo_node *weights_input(const struct layer *layer, int index, int direction,
                                      int64_t depth)
{
    struct op *op = layer->op;
    struct hlo_graph *graph = op->graph;
    int64_t width = layer->kind->gates * layer->units;
    if (!layer->kind->is_quantized)
        return hlo_transpose(
            graph, direction_input(layer, index, direction, DIMS(width, depth), "weights"),
            DIMS(1, 0));
    onnx_byte_input(op, index);
    int scale = index == W ? W_SCALE : R_SCALE;
    struct dims sizes = hlo_rank(op_input(op, scale)) == 2 ? DIMS(width) : NO_DIMS;
    struct coded_tensor weights = {
        direction_input(layer, index, direction, DIMS(depth, width), "weights"),
        direction_input(layer, scale, direction, sizes, "scales"),
        direction_input(layer, scale + 1, direction, sizes, "zero points"),
    };
    return dequantize_linear(graph, weights);
}

/* What the input and both biases add to the gates at every step. It sets the cell's own bias. */
static struct hlo_node *from_input(const struct layer *layer, int direction, struct cell *cell)
{
    struct hlo_graph *graph = layer->op->graph;
    int64_t units = layer->units, width = layer->kind->gates * units;
    struct hlo_node *sums = times_weights(graph, layer->kind, layer->x,
                                          weights_input(layer, W, direction, hlo_dim(layer->x, 2)));
    struct hlo_node *biases = direction_input(layer, B, direction, DIMS(2 * width), "biases");
    if (!biases)
        biases = hlo_filled(graph, sums->type, DIMS(2 * width), 0);
    struct hlo_node *of_h = gate_of(graph, biases, 2, 1);
    if (layer->kind == &kinds[GRU] && attr_int_or(layer->op, "linear_before_reset", 0)) {
        cell->candidate_bias = gate_of(graph, of_h, 3, 2);
        of_h = hlo_pad_axis(graph, hlo_slice_axis(graph, of_h, 0, 0, 2 * units),
                            hlo_scalar(graph, of_h->type, 0), 0, 0, units);
    }
    sums = hlo_add(graph, sums, hlo_add(graph, gate_of(graph, biases, 2, 0), of_h));
    if (!layer->lengths)
        return sums;
    struct dims column = dims_with(sums->dims, 2, 1);
    struct hlo_node *is_live = hlo_binary(graph, HLO_LT, hlo_iota(graph, DTYPE_S32, column, 0),
                                          tensor_extend_rank(graph, layer->lengths, 2));
    return hlo_concatenate(graph, NODES(sums, hlo_convert(graph, is_live, sums->type)), 2);
}

/* Sets `results` to the outputs of all the steps, and then to the last states. */
static void run_direction(const struct layer *layer, int direction, bool backward,
                          const struct onnx_activation *activations, struct hlo_node **results)
{
    struct op *op = layer->op;
    struct hlo_graph *graph = op->graph;
    const struct cell_kind *kind = layer->kind;
    struct cell cell = {
        .kind = kind,
        .weights = weights_input(layer, R, direction, layer->units),
        .peepholes =
            direction_input(layer, PEEPHOLES, direction, DIMS(3 * layer->units), "peepholes"),
        .activations = activations,
        .clip = attr_float_or(op, "clip", 0),
        .couples_gates = kind->states == 2 && onnx_flag(op, "input_forget", false),
        .has_lengths = layer->lengths != NULL,
    };
    struct dims sizes = DIMS(hlo_dim(layer->x, 1), layer->units);
    struct hlo_node **states = results + 1, *sequence = from_input(layer, direction, &cell);
    for (int i = 0; i < kind->states; i++) {
        states[i] = direction_input(layer, INITIAL_H + i, direction, sizes, "an initial state");
        states[i] = states[i] ? states[i] : hlo_filled(graph, layer->x->type, sizes, 0);
    }
    results[0] = run_sequence(graph, sequence,
                              &(struct recurrence){step, &cell, states, kind->states, backward});

    /* As in ONNX Runtime, an item without steps ends with zeros. */
    for (int i = 0; i < kind->states && layer->lengths; i++) {
        struct hlo_node *has_steps = hlo_from(graph, HLO_LT, 0, layer->lengths);
        states[i] = tensor_mask(graph, tensor_extend_rank(graph, has_steps, 2), states[i], 0);
    }
}

static struct hlo_node *lengths_input(struct op *op, const struct hlo_node *x)
{
    if (!op_has_input(op, LENGTHS))
        return NULL;
    struct hlo_node *lengths =
        op_require_dims(op, op_indices(op, LENGTHS), DIMS(hlo_dim(x, 1)), "sequence_lens");
    const struct literal *known = hlo_known_value(lengths);
    if (known && literal_is_uniform(known) &&
        size_of_number(literal_int(known, 0)) == hlo_dim(x, 0))
        return NULL;
    index_check(op->graph, lengths, size_add(hlo_sizes(op->graph), hlo_dim(x, 0), 1));
    return hlo_convert(op->graph, lengths, DTYPE_S32);
}

static struct layer read_layer(struct op *op, int direction)
{
    struct layer layer = {
        .op = op,
        .kind = &kinds[op->row->variant],
        .x = tensor_widen(op->graph, op_input_of_rank(op, X, 3)),
        .directions = direction == BIDIRECTIONAL ? 2 : 1,
        .is_batch_first = onnx_flag(op, "layout", false),
    };
    if (layer.is_batch_first)
        layer.x = hlo_move_axis(op->graph, layer.x, 1, 0);
    layer.lengths = lengths_input(op, layer.x);
    layer.units = hlo_dim(op_input_of_rank(op, R, 3), layer.kind->is_quantized ? 1 : 2);
    hlo_require_fixed(op->graph, DIMS(layer.units), "its hidden size");
    if (attr_int_or(op, "hidden_size", layer.units) != layer.units)
        op_refuse(op, "its attribute 'hidden_size' is %" PRId64 ", but its weights have %" PRId64,
                  attr_int(op, "hidden_size"), layer.units);
    return layer;
}

static struct hlo_node *lower_recurrent(struct op *op)
{
    struct hlo_graph *graph = op->graph;
    int direction = attr_choice(op, "direction", "forward reverse bidirectional", "forward");
    struct layer layer = read_layer(op, direction);
    struct onnx_activation activations[2 * MOST_ACTIVATIONS];
    read_activations(op, layer.kind, layer.directions, activations);

    struct hlo_node *results[2][1 + MOST_CELL_STATES] = {0}, *outputs[1 + MOST_CELL_STATES];
    for (int i = 0; i < layer.directions; i++)
        run_direction(&layer, i, direction == REVERSE || i == 1,
                      activations + i * layer.kind->activation_count, results[i]);
    for (int i = 0; i <= layer.kind->states; i++) {
        struct hlo_node *parts[] = {results[0][i], results[1][i]};
        struct hlo_node *x = tensor_stack(graph, parts, layer.directions, i == 0);
        outputs[i] = onnx_narrowed(op, layer.is_batch_first ? hlo_move_axis(graph, x, -2, 0) : x);
    }
    return op_outputs(op, outputs, 1 + layer.kind->states);
}

static const struct op_row rows[] = {
    {"RNN", lower_recurrent, 6, TYPES_FLOAT, PLAIN, .ignored = "output_sequence",
     .takes_sizes = true, .optional_inputs = OPTIONAL_FROM(B)},
    {"GRU", lower_recurrent, 6, TYPES_FLOAT, GRU, .ignored = "output_sequence", .takes_sizes = true,
     .optional_inputs = OPTIONAL_FROM(B)},
    {"LSTM", lower_recurrent, 8, TYPES_FLOAT, LSTM, .ignored = "output_sequence",
     .takes_sizes = true, .optional_inputs = OPTIONAL_FROM(B)},
    {"com.microsoft.DynamicQuantizeLSTM", lower_recurrent, 12, TYPES_FLOAT, QUANTIZED_LSTM,
     .takes_sizes = true, .optional_inputs = OPTIONAL_FROM(B) & ~OPTIONAL_FROM(W_SCALE)},
};

ONNX_FAMILY(recurrent, "Recurrent layers", rows);
