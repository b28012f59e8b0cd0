/* Activation functions, biases and softmax, and their gradients. */
#include "frontend/ops/activation.h"

#include "frontend/ops/channels.h"
#include "frontend/ops/compose.h"

static const double SELU_SCALE = 1.0507009873554805, SELU_SCALED_ALPHA = 1.7580993408473768;

static struct hlo_node *if_negative(struct hlo_graph *graph, struct hlo_node *x,
                                    struct hlo_node *negative, struct hlo_node *otherwise)
{
    return hlo_select(graph, hlo_with(graph, HLO_LT, x, 0), negative, otherwise);
}

static struct hlo_node *exp_minus_one(struct hlo_graph *graph, struct hlo_node *x)
{
    return hlo_with(graph, HLO_SUB, hlo_unary(graph, HLO_EXP, x), 1);
}

/* log(1 + exp(x)) = max(x, 0) + log1p(exp(-|x|)), which cannot overflow. */
static struct hlo_node *softplus(struct hlo_graph *graph, struct hlo_node *x)
{
    struct hlo_node *wide = tensor_widen(graph, x);
    struct hlo_node *tail = hlo_unary(graph, HLO_NEG, hlo_unary(graph, HLO_ABS, wide));
    tail = hlo_unary(graph, HLO_LOG1P, hlo_unary(graph, HLO_EXP, tail));
    return hlo_convert(graph, hlo_add(graph, hlo_with(graph, HLO_MAX, wide, 0), tail), x->type);
}

static struct hlo_node *softsign_divisor(struct hlo_graph *graph, struct hlo_node *x)
{
    return hlo_with(graph, HLO_ADD, hlo_unary(graph, HLO_ABS, x), 1);
}

struct hlo_node *activate(struct hlo_graph *graph, enum activation kind, struct hlo_node *x)
{
    switch (kind) {
    case ACTIVATION_RELU:
        return hlo_with(graph, HLO_MAX, x, 0);
    case ACTIVATION_RELU6:
        return hlo_with(graph, HLO_MIN, hlo_with(graph, HLO_MAX, x, 0), 6);
    case ACTIVATION_ELU:
        return if_negative(graph, x, exp_minus_one(graph, x), x);
    case ACTIVATION_SELU:
        return if_negative(graph, x,
                           hlo_with(graph, HLO_MUL, exp_minus_one(graph, x), SELU_SCALED_ALPHA),
                           hlo_with(graph, HLO_MUL, x, SELU_SCALE));
    case ACTIVATION_SOFTPLUS:
        return softplus(graph, x);
    default:
        return hlo_div(graph, x, softsign_divisor(graph, x));
    }
}

static struct hlo_node *lower_activation(struct op *op)
{
    return activate(op->graph, (enum activation)op->row->variant, op_input(op, 0));
}

/* x is the activation's input, but its output for Elu and Selu. */
static struct hlo_node *lower_activation_gradient(struct op *op)
{
    struct hlo_graph *graph = op->graph;
    struct hlo_node *gradient = op_input(op, 0), *x = input_of_dims(op, 1, gradient->dims);
    struct hlo_node *passes = hlo_from(graph, HLO_LT, 0, x), *divisor;
    switch (op->row->variant) {
    case ACTIVATION_RELU:
        return hlo_mul(graph, gradient, hlo_convert(graph, passes, x->type));
    case ACTIVATION_RELU6:
        passes = hlo_binary(graph, HLO_AND, passes, hlo_with(graph, HLO_LT, x, 6));
        return hlo_mul(graph, gradient, hlo_convert(graph, passes, x->type));
    case ACTIVATION_ELU:
        return if_negative(graph, x, hlo_mul(graph, gradient, hlo_with(graph, HLO_ADD, x, 1)),
                           gradient);
    case ACTIVATION_SELU:
        return hlo_mul(graph, gradient,
                       if_negative(graph, x, hlo_with(graph, HLO_ADD, x, SELU_SCALED_ALPHA),
                                   hlo_scalar(graph, x->type, SELU_SCALE)));
    case ACTIVATION_SOFTPLUS:
        return hlo_mul(graph, gradient, hlo_unary(graph, HLO_LOGISTIC, x));
    default:
        divisor = softsign_divisor(graph, x);
        return hlo_div(graph, gradient, hlo_mul(graph, divisor, divisor));
    }
}

/* y, times the slope wherever x is not positive. */
static struct hlo_node *leak(struct hlo_graph *graph, struct hlo_node *x, struct hlo_node *y,
                             double slope)
{
    return hlo_select(graph, hlo_from(graph, HLO_LT, 0, x), y, hlo_with(graph, HLO_MUL, y, slope));
}

struct hlo_node *leaky_relu(struct hlo_graph *graph, struct hlo_node *x, double slope)
{
    return leak(graph, x, x, slope);
}

/* LeakyRelu has the one input x, and its gradient has (y, x). */
static struct hlo_node *lower_leaky_relu(struct op *op)
{
    struct hlo_node *y = op_input(op, 0), *x = input_of_dims(op, op->input_count - 1, y->dims);
    return leak(op->graph, x, y, attr_float_or(op, "alpha", 0.2f));
}

static int bias_axis(struct op *op, const struct hlo_node *x)
{
    if (hlo_rank(x) < 2)
        op_refuse(op, "expected an input of rank 2 or more, found %s", hlo_shape_text(x));
    return has_channels_first(op) ? 1 : hlo_rank(x) - 1;
}

static struct hlo_node *lower_bias(struct op *op)
{
    struct hlo_node *x = op_input(op, 0);
    int axis = bias_axis(op, x);
    struct hlo_node *bias = input_of_dims(op, 1, DIMS(hlo_dim(x, axis)));
    return hlo_add(op->graph, x, hlo_broadcast(op->graph, bias, x->dims, DIMS(axis)));
}

static struct hlo_node *lower_bias_gradient(struct op *op)
{
    struct hlo_node *x = op_input(op, 0);
    return hlo_reduce(op->graph, HLO_ADD, x, dims_complement(DIMS(bias_axis(op, x)), hlo_rank(x)));
}

static struct hlo_node *below_maximum(struct hlo_graph *graph, struct hlo_node *x)
{
    return hlo_sub(graph, x, hlo_reduce_keeping(graph, HLO_MAX, x, DIMS(-1)));
}

struct hlo_node *softmax(struct hlo_graph *graph, struct hlo_node *x)
{
    struct hlo_node *powers = hlo_unary(graph, HLO_EXP, below_maximum(graph, x));
    struct hlo_node *sums = hlo_reduce_keeping(graph, HLO_ADD, powers, DIMS(-1));
    return hlo_mul(graph, powers, hlo_from(graph, HLO_DIV, 1, sums));
}

struct hlo_node *log_softmax(struct hlo_graph *graph, struct hlo_node *x)
{
    x = below_maximum(graph, x);
    struct hlo_node *sums =
        hlo_reduce_keeping(graph, HLO_ADD, hlo_unary(graph, HLO_EXP, x), DIMS(-1));
    return hlo_sub(graph, x, hlo_unary(graph, HLO_LOG, sums));
}

static struct hlo_node *lower_softmax(struct op *op)
{
    struct hlo_graph *graph = op->graph;
    struct hlo_node *x = op_input(op, 0), *wide = tensor_widen(graph, x);
    bool is_log = op->row->variant == HLO_LOG;
    return hlo_convert(graph, is_log ? log_softmax(graph, wide) : softmax(graph, wide), x->type);
}

static const struct op_row rows[] = {
    {"Relu", lower_activation, 1, TYPES_REAL, .variant = ACTIVATION_RELU},
    {"Relu6", lower_activation, 1, TYPES_REAL, .variant = ACTIVATION_RELU6},
    {"Elu", lower_activation, 1, TYPES_FLOAT, .variant = ACTIVATION_ELU},
    {"Selu", lower_activation, 1, TYPES_FLOAT, .variant = ACTIVATION_SELU},
    {"Softplus", lower_activation, 1, TYPES_FLOAT, .variant = ACTIVATION_SOFTPLUS},
    {"Softsign", lower_activation, 1, TYPES_FLOAT, .variant = ACTIVATION_SOFTSIGN},
    {"LeakyRelu", lower_leaky_relu, 1, .types = TYPES_FLOAT},
    {"BiasAdd", lower_bias, 2, .types = TYPES_NUMERIC},
    {"BiasAddV1", lower_bias, 2, .types = TYPES_NUMERIC},
    {"Softmax", lower_softmax, 1, .types = TYPES_FLOAT},
    {"LogSoftmax", lower_softmax, 1, TYPES_FLOAT, .variant = HLO_LOG},
    {"ReluGrad", lower_activation_gradient, 2, TYPES_REAL, .variant = ACTIVATION_RELU},
    {"Relu6Grad", lower_activation_gradient, 2, TYPES_REAL, .variant = ACTIVATION_RELU6},
    {"EluGrad", lower_activation_gradient, 2, TYPES_FLOAT, .variant = ACTIVATION_ELU},
    {"SeluGrad", lower_activation_gradient, 2, TYPES_FLOAT, .variant = ACTIVATION_SELU},
    {"SoftplusGrad", lower_activation_gradient, 2, TYPES_FLOAT, .variant = ACTIVATION_SOFTPLUS},
    {"SoftsignGrad", lower_activation_gradient, 2, TYPES_FLOAT, .variant = ACTIVATION_SOFTSIGN},
    {"LeakyReluGrad", lower_leaky_relu, 2, .types = TYPES_FLOAT},
    {"BiasAddGrad", lower_bias_gradient, 1, .types = TYPES_NUMERIC},
};

OP_FAMILY(activation, "Activations", rows);
