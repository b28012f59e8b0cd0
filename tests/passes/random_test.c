/* Every pass keeps HLO's rules and the values of random graphs. */
#include "harness/random_graph.h"
#include "hlo/builder.h"
#include "hlo/rewrite.h"
#include "hlo/verify.h"
#include "passes/rewrites.h"
#include "support/text.h"

struct trial {
    int seed;
    const struct literal **arguments, **expected;
};

static void compare(void *context, const char *pass, const struct hlo_module *module)
{
    const struct trial *trial = context;
    const struct hlo_graph *graph = module->entries.at[0]->graph;
    hlo_verify(module);
    const struct literal **results = evaluated(graph, trial->arguments);
    for (int i = 0; i < graph->results.count; i++)
        assert_close(results[i], trial->expected[i], RANDOM_GRAPH_TOLERANCE,
                     text_format(test_arena, "seed %d, result %d after %s", trial->seed, i, pass));
}

/* Leaves parts of earlier values unused. */
static void crop_results(struct random *random, struct hlo_graph *graph)
{
    for (int i = 0; i < graph->results.count; i++) {
        struct hlo_node *result = graph->results.at[i];
        int axis = (int)random_int(random, 0, hlo_rank(result) - 1);
        int64_t start = random_int(random, 0, result->dims.at[axis] - 1);
        graph->results.at[i] = hlo_slice_axis(graph, result, axis, start,
                                              random_int(random, 1, result->dims.at[axis] - start));
    }
    hlo_sweep(graph);
}

enum { GRAPHS_PER_TEST = 100 };

TEST_EACH(passes_keep_the_values_of_random_graphs, 10)
{
    for (int seed = _i * GRAPHS_PER_TEST; seed < (_i + 1) * GRAPHS_PER_TEST; seed++) {
        struct random random = {(uint64_t)seed};
        struct random_graph_options shape = {
            .steps = 20, .longest_axis = 5, .max_elements = 400, .only_f32 = seed % 2};
        struct hlo_module *module = random_module(&random, shape);
        struct hlo_graph *graph = module->entries.at[0]->graph;
        if (seed % 3 == 0)
            crop_results(&random, graph);
        struct trial trial = {.seed = seed, .arguments = random_arguments(&random, graph)};
        trial.expected = evaluated(graph, trial.arguments);
        run_passes(module, &(struct pass_options){.target = &test_target,
                                                  .small_code = seed % 5 == 0,
                                                  .observe = compare,
                                                  .context = &trial});
    }
}
