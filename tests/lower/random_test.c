/* Random graphs, compiled, against the evaluator. */
#include "harness/random_graph.h"
#include "lower/compiled.h"

TEST_EACH(a_random_graph_of_floats_compiles_right, 60)
{
    struct random random = {(uint64_t)_i};
    struct random_graph_options options = {
        .steps = 10, .longest_axis = 37, .max_elements = 6000, .only_f32 = true};
    check_compiled(random_module(&random, options), _i, NULL, RANDOM_GRAPH_TOLERANCE);
}

TEST_EACH(a_random_graph_of_all_types_compiles_right, 60)
{
    struct random random = {(uint64_t)_i + 1000000};
    struct random_graph_options options = {.steps = 12, .longest_axis = 11, .max_elements = 1500};
    check_compiled(random_module(&random, options), _i, NULL, RANDOM_GRAPH_TOLERANCE);
}
