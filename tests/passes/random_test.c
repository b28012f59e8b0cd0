/* Every pass keeps HLO's rules and the values of random graphs. */
#include "harness/random_graph.h"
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

enum { GRAPHS_PER_TEST = 100 };

TEST_EACH(passes_keep_the_values_of_random_graphs, 10)
{
    for (int seed = _i * GRAPHS_PER_TEST; seed < (_i + 1) * GRAPHS_PER_TEST; seed++) {
        struct random random = {(uint64_t)seed};
        struct random_graph_options shape = {
            .steps = 20, .longest_axis = 5, .max_elements = 400, .only_f32 = seed % 2};
        struct hlo_module *module = random_module(&random, shape);
        const struct hlo_graph *graph = module->entries.at[0]->graph;
        struct trial trial = {.seed = seed, .arguments = random_arguments(&random, graph)};
        trial.expected = evaluated(graph, trial.arguments);
        run_passes(module, &(struct pass_options){.target = &test_target,
                                                  .small_code = seed % 5 == 0,
                                                  .observe = compare,
                                                  .context = &trial});
    }
}
