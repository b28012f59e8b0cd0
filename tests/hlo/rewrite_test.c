/* Rewriting and sweeping graphs, and the verifier that watches over them. */
#include "harness/tensors.h"
#include "hlo/builder.h"
#include "hlo/parse.h"
#include "hlo/print.h"
#include "hlo/rewrite.h"
#include "hlo/verify.h"

static struct hlo_node *drop_negations_and_checks(struct hlo_node *node, void *context)
{
    (void)context;
    return node->op == HLO_NEG || node->op == HLO_CHECK ? node->operands[0] : NULL;
}

static const char *swept_text(const char *text)
{
    struct hlo_module *module = hlo_parse(test_arena, text);
    hlo_sweep(module->entries.at[0]->graph);
    hlo_verify(module);
    return hlo_module_text(module, true);
}

TEST(a_sweep_orders_nodes_by_structure_and_drops_the_dead)
{
    ck_assert_str_eq(swept_text("entry(x: f32[]) { a = sin(x) b = cos(x) return add(a, b) }"),
                     swept_text("entry(x: f32[]) { b = cos(x) exp(b) return add(sin(x), b) }"));
}

TEST(a_sweep_keeps_checks_and_the_loops_around_them)
{
    const char *text = swept_text("graph body(go: bool[]) { check(go, code=2) return false }"
                                  "entry(x: bool[]) { while(x, graphs=[body]) return x }");
    test_assert_contains(text, "while(%0");
}

TEST(a_rewrite_reaches_users_results_and_subgraphs)
{
    struct hlo_module *module = hlo_parse(
        test_arena, "graph arm(y: f32[]) { check(lt(y, 0), code=2) return neg(neg(y)) }"
                    "entry(x: f32[]) { return neg(result(conditional(0, neg(x), graphs=[arm]))) }");
    ck_assert(hlo_rewrite_module(module, drop_negations_and_checks, NULL));
    hlo_verify(module);
    ck_assert_str_eq(
        hlo_module_text(module, true),
        swept_text("graph arm(y: f32[]) { return y }"
                   "entry(x: f32[]) { return result(conditional(0, x, graphs=[arm])) }"));
    ck_assert(!hlo_rewrite_module(module, drop_negations_and_checks, NULL));
}

static void verify(void *module)
{
    hlo_verify(module);
}

TEST_EACH(the_verifier_finds_damage, 7)
{
    struct hlo_module *module = hlo_parse(
        test_arena, "variable \"v\" = f32[2] {0} entry(v: f32[2]) { return cos(sin(v)) }");
    struct hlo_graph *graph = module->entries.at[0]->graph;
    struct hlo_node **nodes = graph->nodes.at;
    const char *fault = NULL;
    switch (_i) {
    case 0:
        nodes[1]->dims = DIMS(3);
        fault = "at %1 (sin): its shape is not what its rule gives";
        break;
    case 1:
        nodes[1]->operands[0] = nodes[2];
        fault = "at %1 (sin): an operand does not come before it";
        break;
    case 2:
        nodes[2]->id = 7;
        fault = "its id is not its position";
        break;
    case 3:
        nodes[1]->user_count = 0;
        fault = "at %1 (sin): its user_count misses a user";
        break;
    case 4:
        nodes[2]->op = HLO_NOT;
        fault = "at %2 (not): cannot apply not to float32[2]";
        break;
    case 5:
        graph->results.at[0] = hlo_scalar(hlo_graph_new(module), DTYPE_F32, 0);
        fault = "a result is not a value of its graph";
        break;
    default:
        module->variables.at[0].initial = literal_of("s32[2] {0}");
        fault = "does not take and return every variable";
    }
    test_assert_contains(test_error_of(verify, module), fault);
}
