/* The evaluator's walks: through whole graphs, loops and branches, and back from a known node.
 *
 * The value of a while, a conditional or a check is a tuple: a literal of DTYPE_NONE whose data
 * are `count` pointers to literals. */
#include "hlo/evaluate.h"

#include "hlo/evaluate_ops.h"
#include "support/integer.h"

/* A unit of work is a few nanoseconds. */
enum {
    WORK_PER_NODE = 128,
    WORK_PER_ELEMENT = 8,
    WORK_NEVER_REFUSED = 1 << 14,
    KNOWN_LOOP_WORK = 1 << 29,
};

/* What a module may spend on known values: some seconds, and enough for each byte of its weights
 * to be decoded, scaled and moved many times. */
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION /* a fuzzer should reach the end often, and fast \
                                                 */
enum { KNOWN_WORK_FOR_ANY_MODULE = 1 << 20, KNOWN_WORK_FOR_EACH_BYTE = 256 };
#else
enum { KNOWN_WORK_FOR_ANY_MODULE = 1 << 30, KNOWN_WORK_FOR_EACH_BYTE = 256 };
#endif

struct interpreter {
    int64_t work_left;
    int failure; /* 0, an hlo_failure or HLO_OUT_OF_WORK; once it is set, no value means anything */
};

static const struct literal *evaluate_node(struct interpreter *interpreter, struct arena *arena,
                                           const struct hlo_node *node,
                                           const struct literal *const *operands);

static const struct literal **literals_new(struct arena *arena, int count)
{
    return ARENA_ARRAY(arena, const struct literal *, count);
}

static const struct literal *tuple_of(struct arena *arena, const struct literal **items, int count)
{
    struct literal *tuple = ARENA_NEW(arena, struct literal);
    *tuple = (struct literal){.count = count, .data = (void *)items};
    return tuple;
}

static const struct literal *copy_of(struct arena *arena, const struct literal *literal)
{
    struct literal *copy = arena_copy(arena, literal, sizeof *literal);
    copy->data = arena_copy(arena, literal->data, literal_bytes(literal));
    return copy;
}

static bool is_empty(const struct hlo_node *node)
{
    return node->type != DTYPE_NONE && hlo_count(node) == 0;
}

static int64_t work_of(const struct hlo_node *node)
{
    if (node->op == HLO_CONSTANT || node->op == HLO_RESHAPE || node->op == HLO_BITCAST ||
        hlo_class_of(node) == HLO_CLASS_CONTROL || is_empty(node))
        return WORK_PER_NODE;
    int64_t count = hlo_count(node), each = 0;
    if (node->op == HLO_DOT)
        each = hlo_dim(node->operands[0], -1);
    else if (node->op == HLO_FFT)
        each = ceil_div(hlo_dim(node->operands[0], (int)node->attrs->axis), 2);
    else if (node->op == HLO_CONVOLUTION)
        each = hlo_count(node->operands[1]) / max64(hlo_dim(node, -1), 1);
    else if (node->op == HLO_REDUCE_WINDOW)
        each = dims_product(node->attrs->window);
    else if (node->op == HLO_REDUCE || node->op == HLO_SORT)
        count = max64(count, hlo_count(node->operands[0]));
    else if (node->op == HLO_SCATTER)
        count += hlo_count(node->operands[1]);
    if (node->op == HLO_SORT)
        each = (int64_t)WORK_PER_ELEMENT * WORK_PER_ELEMENT;
    return saturating_add(saturating_mul(count, each + WORK_PER_ELEMENT), WORK_PER_NODE);
}

/* Only the results are left in `arena`. They may overwrite the arguments. */
static void run_graph(struct interpreter *interpreter, struct arena *arena,
                      const struct hlo_graph *graph, const struct literal *const *arguments,
                      const struct literal **results)
{
    struct arena scratch = {.diag = arena->diag};
    const struct literal **values = literals_new(&scratch, graph->nodes.count);
    for (int i = 0; i < graph->nodes.count && !interpreter->failure; i++) {
        const struct hlo_node *node = graph->nodes.at[i];
        const struct literal **operands = literals_new(&scratch, node->operand_count);
        for (int j = 0; j < node->operand_count; j++)
            operands[j] = values[node->operands[j]->id];
        interpreter->work_left -= work_of(node);
        if (interpreter->work_left < 0)
            interpreter->failure = HLO_OUT_OF_WORK;
        else if (node->op == HLO_PARAMETER)
            values[i] = arguments[node->attrs->index];
        else
            values[i] = evaluate_node(interpreter, &scratch, node, operands);
    }
    for (int i = 0; i < graph->results.count && !interpreter->failure; i++)
        results[i] = copy_of(arena, values[graph->results.at[i]->id]);
    arena_free(&scratch);
}

static const struct literal *run_loop(struct interpreter *interpreter, struct arena *arena,
                                      const struct hlo_node *node,
                                      const struct literal *const *operands)
{
    const struct hlo_graph *body = node->attrs->graphs[0];
    const struct literal **state = literals_new(arena, node->operand_count);
    for (int i = 0; i < node->operand_count; i++)
        state[i] = operands[i];

    struct arena last_round = {.diag = arena->diag};
    while (!interpreter->failure && literal_int(state[0], 0)) {
        struct arena this_round = {.diag = arena->diag};
        run_graph(interpreter, &this_round, body, state, state);
        arena_free(&last_round);
        last_round = this_round;
    }
    for (int i = 0; i < body->results.count && !interpreter->failure; i++)
        state[i] = copy_of(arena, state[i]);
    arena_free(&last_round);
    return tuple_of(arena, state, body->results.count);
}

static const struct literal *run_branch(struct interpreter *interpreter, struct arena *arena,
                                        const struct hlo_node *node,
                                        const struct literal *const *operands)
{
    int64_t branch = literal_int(operands[0], 0);
    if (branch < 0 || branch >= node->attrs->graph_count)
        branch = node->attrs->graph_count - 1;
    const struct hlo_graph *graph = node->attrs->graphs[branch];
    const struct literal **results = literals_new(arena, graph->results.count);
    run_graph(interpreter, arena, graph, operands + 1, results);
    return tuple_of(arena, results, graph->results.count);
}

static const struct literal *evaluate_control(struct interpreter *interpreter, struct arena *arena,
                                              const struct hlo_node *node,
                                              const struct literal *const *operands)
{
    switch (node->op) {
    case HLO_WHILE:
        return run_loop(interpreter, arena, node, operands);
    case HLO_CONDITIONAL:
        return run_branch(interpreter, arena, node, operands);
    case HLO_RESULT:
        return ((const struct literal **)operands[0]->data)[node->attrs->index];
    case HLO_CHECK:
        if (!literal_int(operands[0], 0))
            interpreter->failure = (int)node->attrs->code;
        return tuple_of(arena, NULL, 0);
    case HLO_WATCH:
        return tuple_of(arena, NULL, 0);
    default: {
        const struct literal *result = NULL;
        run_graph(interpreter, arena, node->attrs->graphs[0], operands, &result);
        return result;
    }
    }
}

static void compute(const struct evaluation *op)
{
    switch (hlo_changes_layout(op->node) ? HLO_CLASS_MOVEMENT : hlo_class_of(op->node)) {
    case HLO_CLASS_ELEMENTWISE:
        evaluate_elementwise(op);
        break;
    case HLO_CLASS_CONTRACTION:
        evaluate_contraction(op);
        break;
    case HLO_CLASS_REDUCTION:
    case HLO_CLASS_SEQUENTIAL:
        evaluate_reduction(op);
        break;
    default:
        evaluate_movement(op);
    }
}

/* The value may share its data with an operand's. An empty node does not read its operands. */
static const struct literal *evaluate_node(struct interpreter *interpreter, struct arena *arena,
                                           const struct hlo_node *node,
                                           const struct literal *const *operands)
{
    if (is_empty(node))
        return literal_new(arena, node->type, node->dims);
    if (node->op == HLO_CONSTANT)
        return node->attrs->literal;
    if (hlo_class_of(node) == HLO_CLASS_CONTROL)
        return evaluate_control(interpreter, arena, node, operands);
    if (node->op == HLO_RESHAPE || node->op == HLO_BITCAST) {
        struct literal *view = arena_copy(arena, operands[0], sizeof *view);
        view->type = node->type;
        view->dims = node->dims;
        return view;
    }
    struct literal *result = literal_new(arena, node->type, node->dims);
    struct arena scratch = {.diag = arena->diag};
    compute(&(struct evaluation){node, operands, result, &scratch});
    arena_free(&scratch);
    return result;
}

int hlo_evaluate_within(struct arena *arena, const struct hlo_graph *graph,
                        const struct literal *const *arguments, const struct literal **results,
                        int64_t most_work)
{
    struct interpreter interpreter = {.work_left = most_work};
    run_graph(&interpreter, arena, graph, arguments, results);
    return interpreter.failure;
}

int hlo_evaluate_in(struct arena *arena, const struct hlo_graph *graph,
                    const struct literal *const *arguments, const struct literal **results)
{
    return hlo_evaluate_within(arena, graph, arguments, results, INT64_MAX);
}

int hlo_evaluate(const struct hlo_graph *graph, const struct literal *const *arguments,
                 const struct literal **results)
{
    return hlo_evaluate_in(graph->module->arena, graph, arguments, results);
}

/* The value of a node that was tried in vain, so that no long loop is tried twice. */
static const struct literal unknowable;

/* Gives the node its value, once its operands have theirs. */
static void settle(struct hlo_node *node)
{
    struct hlo_module *module = node->graph->module;
    int64_t budget = KNOWN_WORK_FOR_ANY_MODULE + KNOWN_WORK_FOR_EACH_BYTE * module->model_bytes;
    int64_t allowed = max64(budget - module->known_work_done, WORK_NEVER_REFUSED);
    if (node->attrs->graph_count > 0)
        allowed = min64(allowed, KNOWN_LOOP_WORK);
    struct interpreter interpreter = {.work_left = allowed - work_of(node)};
    node->value = &unknowable;
    if (interpreter.work_left < 0)
        return;

    const struct literal **operands = literals_new(module->arena, node->operand_count);
    for (int i = 0; i < node->operand_count; i++)
        operands[i] = node->operands[i]->value;
    const struct literal *value = evaluate_node(&interpreter, module->arena, node, operands);
    module->known_work_done += allowed - max64(interpreter.work_left, 0);
    if (!interpreter.failure)
        node->value = value;
}

struct pending {
    struct hlo_node *node;
    int next_operand;
};

const struct literal *hlo_known_value(struct hlo_node *node)
{
    if (!node->is_known || node->type == DTYPE_NONE)
        return NULL;
    VEC(struct pending) stack = {0};
    struct arena *arena = node->graph->module->arena;
    if (!node->value)
        VEC_PUSH(arena, &stack, ((struct pending){node, 0}));
    while (stack.count > 0) {
        struct pending *top = &stack.at[stack.count - 1];
        if (is_empty(top->node) || top->next_operand == top->node->operand_count) {
            settle(stack.at[--stack.count].node);
            continue;
        }
        struct hlo_node *operand = top->node->operands[top->next_operand];
        if (!operand->is_known || operand->value == &unknowable)
            stack.at[--stack.count].node->value = &unknowable;
        else if (operand->value)
            top->next_operand++;
        else
            VEC_PUSH(arena, &stack, ((struct pending){operand, 0}));
    }
    return node->value == &unknowable ? NULL : node->value;
}

const struct literal *hlo_required_value(struct hlo_node *node)
{
    const struct literal *value = hlo_known_value(node);
    if (!value)
        diag_raise(
            node->graph->module->diag,
            "computing a table of %s at compile time takes too long; make the tensor smaller",
            hlo_shape_text(node));
    return value;
}
