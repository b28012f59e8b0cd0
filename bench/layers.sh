# Text GraphDefs of single layers. Each layer_KIND function prints a graph, and sets `operations`
# to the arithmetic in it: two for a multiply-add, one for each element that a pool or softmax reads.

dims() {
    printf 'dim { size: %d } ' "$@"
}

float_attr() {
    echo "attr { key: '$1' value { type: DT_FLOAT } }"
}

input_node() {
    echo "node { name: 'x' op: 'Placeholder' $(float_attr dtype)
                 attr { key: 'shape' value { shape { $(dims "$@") } } } }"
}

# The last value repeats. They differ, so that the weights cannot fold into one number.
weights_node() {
    echo "node { name: 'w' op: 'Const' $(float_attr dtype) attr { key: 'value' value { tensor {
                 dtype: DT_FLOAT tensor_shape { $(dims "$@") } float_val: [0.5, -0.25, 0.01] } } } }"
}

# OP INPUTS [ATTRIBUTES]
output_node() {
    echo "node { name: 'y' op: '$1' input: [$2] $(float_attr T) ${3:-} }"
}

# KEY SIZE
spatial_attr() {
    echo "attr { key: '$1' value { list { i: [1, $2, $2, 1] } } }"
}

# STRIDE
sliding_attrs() {
    echo "$(spatial_attr strides "$1") attr { key: 'padding' value { s: 'SAME' } }"
}

# SIDE WINDOW STRIDE: the positions of the window, times its area.
taps() {
    local side=$((($1 + $3 - 1) / $3))
    echo $((side * side * $2 * $2))
}

layer_matmul() {
    input_node "$1" "$2"
    weights_node "$2" "$3"
    output_node MatMul "'x', 'w'"
    operations=$((2 * $1 * $2 * $3))
}

layer_conv() {
    input_node 1 "$1" "$1" "$2"
    weights_node "$4" "$4" "$2" "$3"
    output_node Conv2D "'x', 'w'" "$(sliding_attrs "$5")"
    operations=$((2 * $(taps "$1" "$4" "$5") * $2 * $3))
}

layer_depthwise() {
    input_node 1 "$1" "$1" "$2"
    weights_node "$3" "$3" "$2" 1
    output_node DepthwiseConv2dNative "'x', 'w'" "$(sliding_attrs "$4")"
    operations=$((2 * $(taps "$1" "$3" "$4") * $2))
}

pool() {
    input_node 1 "$2" "$2" "$3"
    output_node "$1" "'x'" "$(spatial_attr ksize "$4") $(sliding_attrs "$5")"
    operations=$(($(taps "$2" "$4" "$5") * $3))
}

layer_maxpool() {
    pool MaxPool "$@"
}

layer_avgpool() {
    pool AvgPool "$@"
}

layer_softmax() {
    input_node "$1" "$2"
    output_node Softmax "'x'"
    operations=$(($1 * $2))
}
