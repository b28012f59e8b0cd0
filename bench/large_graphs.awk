# Prints a text GraphDef of about `nodes` nodes: awk -v kind=chain -v nodes=5000 -f large_graphs.awk
# Without a kind, it lists the kinds. Constants differ, so that no two parts of a graph merge.

function node(op, inputs, attrs) {
    gsub(/ /, "', '", inputs)
    printf "node { name: 'n%d' op: '%s' %s%s}\n", ++made, op,
        inputs == "" ? "" : "input: ['" inputs "'] ", attrs
    return "n" made
}

function attr(key, value) { return "attr { key: '" key "' value { " value " } } " }
function op(name, inputs, attrs) { return node(name, inputs, FLOAT attrs) }
function below(limit) { return (seed = seed * 16807 % 2147483647) % limit }
function fraction() { return 0.5 + below(1000000) / 2000000 }

function dims(shape) {
    gsub(/[0-9]+/, "dim { size: & }", shape)
    return shape
}

function input(shape) {
    return node("Placeholder", "", attr("dtype", "type: DT_FLOAT") attr("shape", "shape { " dims(shape) " }"))
}

function constant(type, shape, values) {
    return node("Const", "", attr("dtype", "type: " type) \
        attr("value", "tensor { dtype: " type " tensor_shape { " dims(shape) " } " values " }"))
}

function scalar() { return constant("DT_FLOAT", "", "float_val: " fraction()) }
function integers(shape, list) { return constant("DT_INT32", shape, "int_val: [" list "]") }

# The last value repeats.
function weights(shape) {
    return constant("DT_FLOAT", shape, "float_val: [" fraction() ", " (-fraction()) ", 0.01]")
}

function dense(x, from, to) {
    return op("Relu", op("BiasAdd", op("MatMul", x " " weights(from " " to)) " " weights(to)))
}

function convolve(x) {
    return op("Conv2D", x " " weights("3 3 8 8"),
        attr("strides", "list { i: [1, 1, 1, 1] }") attr("padding", "s: 'SAME'"))
}

function unary(x) { return op(UNARY[1 + below(UNARIES)], x) }
function binary(x, y) { return op(BINARY[1 + below(BINARIES)], x " " y) }
function more() { return made < nodes }

function branches(x, shape) {
    for (width = 0; more(); width++)
        joined = (width ? joined " " : "") op("Abs", op("Sub", x " " weights(shape)))
    return joined
}

function write_chain(kind, x, y, t) {
    if (kind == "chain") while (more()) x = op("Tanh", x)
    else if (kind == "sums") while (more()) x = op("AddV2", x " " scalar())
    else if (kind == "waves") while (more()) x = op("Sin", op("AddV2", x " " scalar()))
    else if (kind == "mixed") while (more()) x = below(3) ? binary(x, scalar()) : unary(x)
    else if (kind == "functions") while (more()) x = unary(x)
    else if (kind == "vectors") while (more()) x = unary(binary(x, weights(64)))
    else if (kind == "doubled") while (more()) x = binary(x, x)
    else if (kind == "diamonds") while (more()) x = binary(unary(x), unary(x))
    else if (kind == "ladder") for (y = unary(x); more(); x = t) y = binary(x, t = y)
    else if (kind == "tangle") while (more()) x = binary(x, "n" (1 + below(made)))
    else if (kind == "softmaxes") while (more()) x = op("Softmax", op("Mul", x " " scalar()))
    else if (kind == "layers") while (more()) x = dense(x, 64, 64)
    else if (kind == "residual") while (more()) x = op("AddV2", x " " dense(x, 64, 64))
    else if (kind == "widths") for (y = 64; more(); y = t) x = dense(x, y, t = 8 + below(25))
    else if (kind == "views")
        while (more())
            x = op("Reshape", op("Transpose", x " " integers(2, "1, 0")) " " integers(2, "4, 64"))
    else if (kind == "control")
        while (more())
            x = op("Identity", x " ^" (y = node("NoOp", "^" x (y ? " ^" y : ""))))
    else if (kind == "checks")
        while (more())
            x = op("CheckNumerics", op("Neg", x), attr("message", "s: 'x'"))
    else return 0
    return 1
}

function write_fan(kind, x, i, list) {
    if (kind == "sum") {
        list = branches(x, 64)
        op("AddN", list, attr("N", "i: " width))
    } else if (kind == "concat") {
        list = branches(x, 64)
        op("ConcatV2", list " " integers("", 1), attr("N", "i: " width))
    } else if (kind == "stack") {
        list = branches(x, 64)
        op("Pack", list, attr("N", "i: " width))
    } else if (kind == "outputs") {
        branches(x, 64)
    } else if (kind == "inputs") {
        while (more()) x = binary(x, input("4 64"))
    } else if (kind == "skips") { # each value of the first half is kept for the second
        for (i = 0; made < nodes * 5 / 6; i++) kept[i] = x = dense(x, 64, 64)
        while (i-- > 0) x = op("Maximum", x " " kept[i])
    } else return 0
    return 1
}

function write_own_input(kind, x, y, i, steps) {
    if (kind == "convolutions") {
        for (x = input("1 128 128 8"); more();) x = op("Relu", convolve(x))
    } else if (kind == "unrolled") { # a recurrent cell, a step for each slice of the input
        x = node("Unpack", input((steps = int(nodes / 3)) " 1 16"), FLOAT attr("num", "i: " steps))
        shared = weights("16 16")
        for (y = x; ++i < steps;) y = op("Tanh", op("AddV2", op("MatMul", y " " shared) " " x ":" i))
    } else return 0
    return 1
}

BEGIN {
    seed = 1
    FLOAT = attr("T", "type: DT_FLOAT")
    UNARIES = split("Tanh Sigmoid Relu Neg Abs Square", UNARY)
    BINARIES = split("AddV2 Mul Sub Maximum Minimum", BINARY)
    if (kind == "")
        print "chain sums waves mixed functions vectors doubled diamonds ladder tangle softmaxes layers",
            "residual widths views control checks sum concat stack outputs inputs skips",
            "convolutions unrolled"
    else if (!write_own_input(kind) && !write_chain(kind, first = input("4 64")) && !write_fan(kind, first))
        exit 2
}
