/* Products that would be layers anywhere else. */
#include "compose/linalg/matrix.h"
#include "compose/linalg/solve.h"
#include "hlo/rewrite.h"
#include "lower/compiled.h"
#include "passes/passes.h"
#include "quantize/network.h"

/* A least-squares fit with a constant matrix, between two layers. It is one
 * node of the model, or is spelled as the normal equations. */
static struct hlo_module *fit_between_layers(bool is_one_node)
{
    enum { SIZE = 16 };
    struct hlo_module *module = hlo_module_new(test_arena);
    struct hlo_entry *entry = hlo_entry_new(module, "");
    struct hlo_graph *graph = entry->graph;
    struct random random = {7};
    struct dims dims = DIMS(1, SIZE, SIZE);
    struct hlo_node *x = hlo_parameter(graph, DTYPE_F32, dims), *weights[3];
    for (size_t i = 0; i < COUNT_OF(weights); i++)
        weights[i] = hlo_constant(graph, random_literal(&random, DTYPE_F32, dims));
    module->source = "before";
    x = hlo_unary(graph, HLO_TANH, hlo_dot(graph, x, weights[0]));
    struct hlo_node *a = weights[1], *adjoint = matrix_adjoint(graph, a);
    if (is_one_node) {
        module->source = "fit";
        x = solve_least_squares(graph, a, x, hlo_scalar(graph, DTYPE_F32, 0));
    } else {
        module->source = "products";
        a = hlo_dot(graph, adjoint, a);
        x = matrix_transpose(graph, hlo_dot(graph, matrix_transpose(graph, x), weights[1]));
        module->source = "solver";
        x = solve_by_lu(graph, a, x);
    }
    module->source = "after";
    hlo_add_result(graph, hlo_dot(graph, x, weights[2]));
    VEC_PUSH(test_arena, &entry->input_names, "x");
    VEC_PUSH(test_arena, &entry->output_names, "y");
    hlo_sweep(graph);
    run_simplifications(
        module, &(struct pass_options){.target = test_machine(0).target, .is_quantizing = true});
    return module;
}

TEST_EACH(the_right_side_of_a_solver_stays_float, 2)
{
    struct quantize_options options = {.mode = QUANTIZE_BF16, .target = test_machine(0).target};
    struct quantize_report report = quantize_module(fit_between_layers(_i), &options).report;
    ck_assert_int_eq(report.narrow_products, 2);
}
