/* Loops, branches and checks: how they are built, and how they are evaluated. */
#include "harness/tensors.h"
#include "hlo/builder.h"
#include "hlo/control.h"
#include "hlo/evaluate.h"
#include "hlo/parse.h"
#include "hlo/verify.h"
#include "support/text.h"

static struct hlo_graph *new_entry(void)
{
    return hlo_entry_new(hlo_module_new(test_arena), "")->graph;
}

/* Runs a graph from one s32 scalar to another. */
static int64_t apply(const struct hlo_graph *graph, int argument)
{
    hlo_verify(graph->module);
    const struct literal *literal = literal_of(text_format(test_arena, "s32[] {%d}", argument));
    return literal_int(evaluated(graph, &literal)[0], 0);
}

/* The sum of n * j, for j below i and i below n. */
static struct hlo_node *nested_sum(struct hlo_graph *graph, struct hlo_node *n)
{
    struct hlo_node *zero = hlo_integer(graph, DTYPE_S32, 0);
    struct hlo_loop outer = hlo_for_begin(graph, n, &zero, 1);
    struct hlo_loop inner = hlo_for_begin(outer.body, outer.counter, outer.values, 1);
    struct hlo_node *sum =
        hlo_add(inner.body, inner.values[0], hlo_mul(inner.body, n, inner.counter));
    return hlo_for_end(&outer, hlo_for_end(&inner, &sum))[0];
}

TEST(nested_loops_capture_outer_values)
{
    struct hlo_graph *graph = new_entry();
    hlo_add_result(graph, nested_sum(graph, hlo_parameter(graph, DTYPE_S32, NO_DIMS)));
    ck_assert_int_eq(apply(graph, 4), 16);
    ck_assert_int_eq(apply(graph, 0), 0);
    ck_assert_int_eq(apply(graph, -3), 0);
}

TEST(a_loop_of_known_values_is_known)
{
    struct hlo_graph *graph = new_entry();
    struct hlo_node *sum = nested_sum(graph, hlo_integer(graph, DTYPE_S32, 4));
    ck_assert_int_eq(literal_int(hlo_known_value(sum), 0), 16);
}

TEST(carried_values_change_all_at_once)
{
    const char *text = "graph body(go: bool[], a: s32[], b: s32[], most: s32[]) {"
                       "  return lt(b, most), b, add(a, b) }"
                       "entry(n: s32[]) {"
                       "  return result(while(true, 0, 1, n, graphs=[body]), index=1) }";
    ck_assert_int_eq(apply(hlo_parse(test_arena, text)->entries.at[0]->graph, 100), 144);
}

TEST(an_endless_loop_has_no_known_value)
{
    struct hlo_graph *graph = new_entry();
    struct hlo_node *yes = hlo_integer(graph, DTYPE_BOOL, 1);
    struct hlo_node *x = hlo_filled(graph, DTYPE_F32, DIMS(10000), 1);
    struct hlo_loop loop = hlo_while_begin(graph, yes, &x, 1);
    x = hlo_reverse(loop.body, loop.values[0], DIMS(0));
    x = hlo_while_end(&loop, yes, &x)[0];
    for (int i = 0; i < 1000; i++) { /* none of these may try the loop again */
        x = hlo_unary(graph, HLO_NEG, x);
        ck_assert_ptr_null(hlo_known_value(x));
    }
}

TEST(a_selector_out_of_range_takes_the_last_branch)
{
    struct hlo_graph *graph = new_entry();
    struct hlo_node *x = hlo_parameter(graph, DTYPE_S32, NO_DIMS);
    struct hlo_node *square = hlo_mul(graph, x, x);
    struct hlo_graph *branches[] = {hlo_subgraph_new(graph), hlo_subgraph_new(graph),
                                    hlo_subgraph_new(graph)};
    hlo_add_result(branches[0], hlo_integer(graph, DTYPE_S32, 70));
    hlo_add_result(branches[1], hlo_with(branches[1], HLO_ADD, x, 40));
    hlo_add_result(branches[2], hlo_sub(branches[2], square, x));
    hlo_add_result(graph, hlo_conditional(graph, x, branches, 3)[0]);
    ck_assert_int_eq(apply(graph, 0), 70);
    ck_assert_int_eq(apply(graph, 1), 41);
    ck_assert_int_eq(apply(graph, 5), 20);
    ck_assert_int_eq(apply(graph, -1), 2);
}

TEST(a_failed_check_ends_the_run_from_inside_a_loop)
{
    const char *text = "graph body(go: bool[], i: s32[]) {"
                       "  check(lt(i, 5), code=4) return true, add(i, 1) }"
                       "entry() { return result(while(true, 0, graphs=[body]), index=1) }";
    struct hlo_graph *graph = hlo_parse(test_arena, text)->entries.at[0]->graph;
    const struct literal *result;
    ck_assert_int_eq(hlo_evaluate(graph, NULL, &result), HLO_FAILURE_INDEX_OUT_OF_RANGE);
    ck_assert_ptr_null(hlo_known_value(graph->results.at[0]));
}

TEST(a_fusion_is_its_graph)
{
    const char *text = "graph kernel(a: s32[], b: s32[]) { return sub(mul(a, a), b) }"
                       "entry(x: s32[]) { return fusion(x, 2, graphs=[kernel]) }";
    ck_assert_int_eq(apply(hlo_parse(test_arena, text)->entries.at[0]->graph, 5), 23);
}

static void leak_a_value(void *context)
{
    struct hlo_graph *graph = context;
    hlo_add_result(graph, hlo_parameter(hlo_subgraph_new(graph), DTYPE_F32, NO_DIMS));
}

TEST(a_value_cannot_leave_its_subgraph)
{
    test_assert_contains(test_error_of(leak_a_value, new_entry()), "outside the loop or branch");
}
