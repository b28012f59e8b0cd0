/* The pipeline keeps the meaning of random nests of loops, branches and checks. */
#include "harness/tensors.h"
#include "hlo/builder.h"
#include "hlo/control.h"
#include "hlo/evaluate.h"
#include "hlo/verify.h"
#include "passes/rewrites.h"
#include "support/text.h"

enum { MAX_VALUES = 128, STEPS = 5, PASSED = 3, MAX_DEPTH = 3, GRAPHS_PER_TEST = 50 };

/* The s32 scalars that a graph can use. An inner graph works on a copy. */
struct scope {
    struct random *random;
    struct hlo_graph *graph;
    struct hlo_node *values[MAX_VALUES];
    int count, depth;
};

static void add_steps(struct scope *scope);

static int64_t roll(const struct scope *scope, int64_t least, int64_t most)
{
    return random_int(scope->random, least, most);
}

static struct hlo_node *pick(const struct scope *scope)
{
    if (roll(scope, 0, 4) == 0)
        return hlo_integer(scope->graph, DTYPE_S32, roll(scope, -2, 4));
    int64_t reach = roll(scope, 1, scope->count); /* so that recent values are likelier */
    return scope->values[scope->count - roll(scope, 1, reach)];
}

static void offer(struct scope *scope, struct hlo_node *const *values, int count)
{
    for (int i = 0; i < count; i++)
        scope->values[scope->count++] = values[i];
}

static struct hlo_node *binary(const struct scope *scope, const enum hlo_op *ops, int count)
{
    struct hlo_node *a = pick(scope), *b = pick(scope);
    return hlo_binary(scope->graph, ops[roll(scope, 0, count - 1)], a, b);
}

static struct hlo_node *comparison(const struct scope *scope)
{
    return binary(scope, (enum hlo_op[]){HLO_LT, HLO_LE, HLO_NE, HLO_EQ}, 4);
}

static struct scope inside(const struct scope *scope, struct hlo_graph *graph)
{
    struct scope inner = *scope;
    inner.graph = graph;
    inner.depth++;
    return inner;
}

static void add_loop(struct scope *scope)
{
    struct hlo_node *values[PASSED], *trips = hlo_with(scope->graph, HLO_MIN, pick(scope), 3);
    for (int i = 0; i < PASSED; i++)
        values[i] = pick(scope);
    struct hlo_loop loop = hlo_for_begin(scope->graph, trips, values, PASSED);
    struct scope body = inside(scope, loop.body);
    offer(&body, loop.values, PASSED);
    offer(&body, &loop.counter, 1);
    add_steps(&body);
    for (int i = 0; i < PASSED; i++)
        values[i] = roll(scope, 0, 2)
                        ? pick(&body)
                        : hlo_with(loop.body, HLO_ADD, loop.values[i], (double)roll(scope, -1, 1));
    offer(scope, hlo_for_end(&loop, values), PASSED);
}

static void add_conditional(struct scope *scope)
{
    struct hlo_graph *branches[2];
    for (int i = 0; i < 2; i++) {
        struct scope branch = inside(scope, branches[i] = hlo_subgraph_new(scope->graph));
        add_steps(&branch);
        for (int j = 0; j < PASSED; j++)
            hlo_add_result(branch.graph, pick(&branch));
    }
    offer(scope, hlo_conditional(scope->graph, pick(scope), branches, 2), PASSED);
}

static void add_steps(struct scope *scope)
{
    static const enum hlo_op ops[] = {HLO_ADD, HLO_SUB, HLO_MUL, HLO_DIV,
                                      HLO_REM, HLO_MAX, HLO_MIN};
    for (int step = 0; step < STEPS; step++) {
        struct hlo_graph *graph = scope->graph;
        int64_t kind = roll(scope, 0, 19);
        if (kind < 4 && scope->depth < MAX_DEPTH)
            add_loop(scope);
        else if (kind < 6 && scope->depth < MAX_DEPTH)
            add_conditional(scope);
        else if (kind == 6)
            hlo_check(graph, comparison(scope), HLO_FAILURE_ASSERTION);
        else if (kind < 11)
            offer(scope, NODES(hlo_convert(graph, comparison(scope), DTYPE_S32)));
        else
            offer(scope, NODES(binary(scope, ops, COUNT_OF(ops))));
    }
}

static struct hlo_module *random_nest(int seed)
{
    struct hlo_module *module = hlo_module_new(test_arena);
    struct scope scope = {.random = &(struct random){(uint64_t)seed},
                          .graph = hlo_entry_new(module, "")->graph};
    for (int i = 0; i < 2; i++)
        offer(&scope, NODES(hlo_parameter(scope.graph, DTYPE_S32, NO_DIMS)));
    add_steps(&scope);
    for (int i = 0; i < PASSED; i++)
        hlo_add_result(scope.graph, pick(&scope));
    return module;
}

struct trial {
    int seed;
    const struct hlo_graph *original;
};

static void compare(void *context, const char *pass, const struct hlo_module *module)
{
    const struct trial *trial = context;
    const char *what = text_format(test_arena, "seed %d after %s", trial->seed, pass);
    hlo_verify(module);
    struct random random = {(uint64_t)trial->seed};
    for (int run = 0; run < 2; run++) {
        const struct literal **arguments = random_arguments(&random, trial->original);
        const struct literal *want[PASSED], *got[PASSED];
        int failure = hlo_evaluate(trial->original, arguments, want);
        ck_assert_msg(hlo_evaluate(module->entries.at[0]->graph, arguments, got) == failure,
                      "%s: the checks disagree", what);
        for (int i = 0; i < PASSED && !failure; i++)
            assert_close(got[i], want[i], 0, what);
    }
}

TEST_EACH(passes_keep_the_meaning_of_random_control_flow, 4)
{
    for (int seed = _i * GRAPHS_PER_TEST; seed < (_i + 1) * GRAPHS_PER_TEST; seed++) {
        struct trial trial = {seed, random_nest(seed)->entries.at[0]->graph};
        run_passes(
            random_nest(seed),
            &(struct pass_options){.target = &test_target, .observe = compare, .context = &trial});
    }
}
