#include "harness/expected.h"

#include "harness/harness.h"
#include "hlo/print.h"

#include <complex.h>
#include <inttypes.h>
#include <math.h>

enum { MOST_NODE_RUNS = 20000 };

struct walk {
    struct expectation expected;
    int node_runs;
};

static struct bounded *values_new(int count)
{
    return ARENA_ARRAY(test_arena, struct bounded, count);
}

static bool goes_on(const struct walk *walk)
{
    return walk->expected.outcome == RUN_ENDS;
}

static int64_t decide(struct walk *walk, struct bounded scalar)
{
    if (slack_at(scalar, 0) > 0)
        walk->expected.outcome = RUN_UNDECIDED;
    return literal_int(scalar.value, 0);
}

static void run_graph(struct walk *walk, const struct hlo_graph *graph,
                      const struct bounded *arguments, struct bounded *results);

static struct bounded *run_loop(struct walk *walk, const struct hlo_node *node,
                                struct bounded *state)
{
    while (goes_on(walk) && decide(walk, state[0]))
        run_graph(walk, node->attrs->graphs[0], state, state);
    return state;
}

static struct bounded *run_branch(struct walk *walk, const struct hlo_node *node,
                                  const struct bounded *operands)
{
    int64_t branch = decide(walk, operands[0]), count = node->attrs->graph_count;
    const struct hlo_graph *graph =
        node->attrs->graphs[branch < 0 || branch >= count ? count - 1 : branch];
    struct bounded *results = values_new(graph->results.count);
    run_graph(walk, graph, operands + 1, results);
    return results;
}

/* `values` has a list for each node, since a loop or a branch has several. */
static struct bounded *run_node(struct walk *walk, const struct hlo_node *node,
                                struct bounded *const *values)
{
    if (node->op == HLO_RESULT)
        return &values[node->operands[0]->id][node->attrs->index];
    struct bounded *operands = values_new(node->operand_count), *result = values_new(1);
    for (int i = 0; i < node->operand_count; i++)
        operands[i] = *values[node->operands[i]->id];
    if (node->op == HLO_WHILE)
        return run_loop(walk, node, operands);
    if (node->op == HLO_CONDITIONAL)
        return run_branch(walk, node, operands);
    if (node->op != HLO_CHECK)
        *result = bounded_result(node, operands);
    else if (!decide(walk, operands[0]) && goes_on(walk))
        walk->expected.outcome = RUN_FAILS;
    return result;
}

/* The results may overwrite the arguments. */
static void run_graph(struct walk *walk, const struct hlo_graph *graph,
                      const struct bounded *arguments, struct bounded *results)
{
    struct bounded **values = ARENA_ARRAY(test_arena, struct bounded *, graph->nodes.count);
    walk->node_runs += graph->nodes.count;
    if (walk->node_runs > MOST_NODE_RUNS)
        walk->expected.outcome = RUN_TOO_LONG;
    for (int i = 0; i < graph->nodes.count && goes_on(walk); i++) {
        const struct hlo_node *node = graph->nodes.at[i];
        values[i] = node->op == HLO_PARAMETER
                        ? arena_copy(test_arena, &arguments[node->attrs->index], sizeof *arguments)
                        : run_node(walk, node, values);
    }
    for (int i = 0; i < graph->results.count && goes_on(walk); i++)
        results[i] = *values[graph->results.at[i]->id];
}

struct expectation expectation_of(const struct hlo_module *module,
                                  const struct literal *const *inputs, int steps)
{
    const struct hlo_entry *entry = module->entries.at[0];
    int variables = module->variables.count;
    int input_count = entry->graph->parameters.count - variables;
    int output_count = entry->graph->results.count - variables;
    struct bounded *arguments = values_new(input_count + variables);
    struct bounded *results = values_new(output_count + variables);
    for (int i = 0; i < input_count; i++)
        arguments[i] = bounded_exactly(inputs[i]);

    struct walk walk = {0};
    for (int step = 0; step < steps && goes_on(&walk); step++) {
        for (int i = 0; i < variables; i++)
            arguments[input_count + i] =
                step ? results[output_count + i] : bounded_exactly(module->variables.at[i].initial);
        run_graph(&walk, entry->graph, arguments, results);
    }
    for (int i = 0; i < output_count && goes_on(&walk); i++)
        VEC_PUSH(test_arena, &walk.expected.outputs, results[i]);
    return walk.expected;
}

/* Equal infinities are none apart. */
static double distance(double a, double b)
{
    return a == b ? 0 : a - b;
}

static bool is_within(const struct literal *found, const struct literal *wanted, int64_t at,
                      double slack)
{
    if (dtype_is(wanted->type, TYPES_BITS))
        return literal_int(found, at) == literal_int(wanted, at);
    double complex a = literal_complex(found, at), b = literal_complex(wanted, at);
    if (isnan(creal(b)) || isnan(cimag(b)))
        return isnan(creal(a)) == isnan(creal(b)) && isnan(cimag(a)) == isnan(cimag(b));
    return hypot(distance(creal(a), creal(b)), distance(cimag(a), cimag(b))) <= slack;
}

static void check_output(int index, struct bounded wanted, void *bytes, struct tally *tally)
{
    struct literal found = *wanted.value;
    found.data = bytes;
    for (int64_t i = 0; i < found.count; i++) {
        double slack = slack_at(wanted, i);
        ++*(slack == 0 ? &tally->exact : isinf(slack) ? &tally->open : &tally->bounded);
        if (!isinf(slack) && !is_within(&found, wanted.value, i, slack))
            diag_raise(test_arena->diag,
                       "output %d, %s%s, element %" PRId64 ": expected %s within %.2g, found %s",
                       index, dtype_name(found.type), dims_text(test_arena, found.dims), i,
                       hlo_element_text(test_arena, wanted.value, i), slack,
                       hlo_element_text(test_arena, &found, i));
    }
}

void expectation_check(const struct expectation *expected, int status,
                       const struct literal *const *outputs, struct tally *tally)
{
    if (expected->outcome == (status ? RUN_ENDS : RUN_FAILS))
        diag_raise(test_arena->diag, "the run returned %d, but should have %s", status,
                   status ? "ended well" : "failed a check");
    struct tally unread = {0};
    for (int i = 0; i < expected->outputs.count; i++)
        check_output(i, expected->outputs.at[i], outputs[i]->data, tally ? tally : &unread);
}
