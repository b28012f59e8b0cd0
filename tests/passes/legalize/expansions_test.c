/* The passes that expand what no kernel knows: transforms, complex numbers and 16-bit floats. */
#include "harness/tensors.h"
#include "hlo/builder.h"
#include "hlo/fft.h"
#include "hlo/parse.h"
#include "hlo/verify.h"
#include "passes/passes.h"
#include "support/text.h"

#include <math.h>

static const struct pass_options options;

static struct hlo_graph *entry_of(const struct hlo_module *module)
{
    return module->entries.at[0]->graph;
}

static bool any_node(const struct hlo_graph *graph, bool (*test)(const struct hlo_node *))
{
    bool found = false;
    for (int i = 0; i < graph->nodes.count; i++) {
        const struct hlo_node *node = graph->nodes.at[i];
        found |= test(node);
        for (int j = 0; j < node->attrs->graph_count; j++)
            found |= any_node(node->attrs->graphs[j], test);
    }
    return found;
}

/* It has eight lanes. */
static const struct target host = {.vector_bytes = 32};
static const struct pass_options on_host = {.target = &host};

static int64_t longest_transform(const struct hlo_graph *graph)
{
    int64_t longest = 0;
    for (int i = 0; i < graph->nodes.count; i++)
        if (graph->nodes.at[i]->op == HLO_FFT)
            longest = max64(longest, fft_length(graph->nodes.at[i]));
    return longest;
}

static const int lengths[] = {128, 131, 262, 400, 509, 1369};

TEST_EACH(an_expanded_transform_is_the_same_transform, 4 * COUNT_OF(lengths))
{
    struct random random = {(uint64_t)_i};
    int axis = _i / 2 % 2, form = _i % 4, points = lengths[_i / 4];
    int64_t size = (int64_t[]){points, points, 2 * (int64_t)points, points + 1}[form];
    struct dims dims = dims_insert(DIMS(1, 1), axis, size);
    dims.at[_i % 3] *= _i % 3 != axis && points % 2 == 1 && points < 1000 ? 2 : 1;
    bool is_double = _i % 3 == 0;
    struct hlo_module *module = hlo_module_new(test_arena);
    struct hlo_graph *graph = hlo_entry_new(module, "")->graph;
    struct hlo_node *x = hlo_parameter(graph, is_double ? DTYPE_C128 : DTYPE_C64, dims);
    if (form < 2)
        x = hlo_fft(graph, x, axis, form == 1);
    else if (form == 2)
        x = hlo_fft_from_real(graph, hlo_unary(graph, HLO_REAL, x), axis);
    else
        x = hlo_fft_to_real(graph, x, axis);
    hlo_add_result(graph, x);
    const struct literal **arguments = random_arguments(&random, graph);
    const struct literal *want = evaluated(graph, arguments)[0];

    expand_fft(module, &on_host);
    hlo_verify(module);
    ck_assert_int_gt(count_nested_ops(graph, HLO_FFT), 1);
    assert_close(evaluated(graph, arguments)[0], want, is_double ? 1e-12 : 1e-5,
                 dims_text(test_arena, dims));
}

TEST_EACH(a_long_transform_becomes_short_ones, 3)
{
    int length = (int[]){16384, 10007, 6 * 1009}[_i];
    const char *text = "entry(x: f32[8,%d]) { return f32[8,%d] fft(x, x, axis=1) }";
    struct hlo_module *module =
        hlo_parse(test_arena, text_format(test_arena, text, length, 2 * length));
    expand_fft(module, &on_host);
    ck_assert_int_lt(longest_transform(entry_of(module)), 2 * (int64_t)sqrt(length));
}

static void expand_module(void *module)
{
    expand_fft(module, &on_host);
}

TEST(a_transform_too_long_for_its_tables_is_refused)
{
    struct hlo_module *module = hlo_parse(
        test_arena, "entry(x: f32[8]) { y = f32[100000002] fft(x) from \"huge\" return y }");
    test_assert_contains(test_error_of(expand_module, module), "node 'huge'");
}

static bool is_complex(const struct hlo_node *node)
{
    return dtype_is(node->type, TYPES_COMPLEX);
}

/* The same bytes, in another shape. */
static const struct literal *viewed_as(const struct literal *literal, enum dtype type,
                                       struct dims dims)
{
    struct literal *view = ARENA_NEW(test_arena, struct literal);
    *view = (struct literal){type, dims, dims_product(dims), literal->data};
    ck_assert_uint_eq(literal_bytes(view), literal_bytes(literal));
    return view;
}

/* Splits a module of one result, which must stay the same. `arguments` may be NULL. */
static struct hlo_module *check_split(const char *text, const struct literal **arguments,
                                      double tolerance)
{
    struct hlo_module *module = hlo_parse(test_arena, text);
    if (!arguments)
        arguments = random_arguments(&(struct random){1}, entry_of(module));
    const struct literal *want = evaluated(entry_of(module), arguments)[0];

    split_complex(module, &options);
    hlo_verify(module);
    const struct hlo_graph *graph = entry_of(module);
    ck_assert(!any_node(graph, is_complex));
    for (int i = 0; i < graph->parameters.count; i++)
        arguments[i] =
            viewed_as(arguments[i], graph->parameters.at[i]->type, graph->parameters.at[i]->dims);
    assert_close(viewed_as(evaluated(graph, arguments)[0], want->type, want->dims), want, tolerance,
                 text);
    return module;
}

static const char *const complex_expressions[] = {
    "neg(x)",
    "abs(x)",
    "sqrt(x)",
    "exp(x)",
    "expm1(mul(x, 3))",
    "log(x)",
    "log1p(x)",
    "tanh(x)",
    "logistic(x)",
    "sin(x)",
    "cos(x)",
    "add(x, y)",
    "sub(x, y)",
    "mul(x, y)",
    "div(x, y)",
    "div(x, mul(y, 9))",
    "pow(x, y)",
    "complex(imag(x), real(y))",
    "eq(x, select(p, x, complex(real(x), imag(y))))",
    "ne(x, select(p, x, complex(real(y), imag(x))))",
    "s32 convert(mul(x, 9))",
    "c64 convert(add(c64 convert(x), c64[4,5] {(1, 2)}))",
    "c128 convert(p)",
    "pad(transpose(x, axes=[1,0]), c128[] {(1, 2)}, low=[1,0])",
    "concatenate(x, c128 convert(p))",
    "gather(x, i)",
    "dynamic_update(x, gather(y, i), 1, 0)",
    "dot(x, transpose(y, axes=[1,0]))",
    "dot(x, c128 convert(transpose(p, axes=[1,0])))",
    "reduce(x, combiner=add, axes=[1])",
    "reduce(x, combiner=mul, axes=[0,1])",
    "reduce(c128[4,0] slice(x), combiner=mul, axes=[1])",
    "scan(x, combiner=add)",
    "scan(x, combiner=mul, axis=1)",
    "reduce_window(x, combiner=mul, window=[2,2], low=[1,0])",
    "scatter(x, c128[3,5] slice(y), s32[3] {1, 3, 1}, combiner=add)",
    "scatter(x, c128[3,5] slice(y), s32[3] {1, 3, 1}, combiner=mul)",
};

TEST_EACH(complex_ops_keep_their_values, COUNT_OF(complex_expressions))
{
    const char *format = "entry(x: c128[4,5], y: c128[4,5], p: bool[4,5], i: s32[3]) { return %s }";
    check_split(text_format(test_arena, format, complex_expressions[_i]), NULL, 1e-13);
}

static const char *const hard_cases[][2] = {
    {"abs(x)", "(2e38, 2e38), (inf, nan), 0, (inf, -inf)"},
    {"div(abs(x), 1e-30)", "(3e-30, 4e-30), (1e-30, 0), (0, 1e-30), 0"},
    {"div(x, c64[4] {(3e38, 3e38), (1e-30, -2e-30), 0, inf})",
     "(3e38, 2e38), (1e-30, 0), (1, -1), 5"},
    {"sqrt(x)", "(3e38, 3e38), (-4, -0), (-4, 0), 0"},
    {"sqrt(x)", "(1, inf), (-inf, 1), (inf, -1), (1e-40, 0)"},
    {"exp(x)", "(89, 0.8), (1000, 0), (-inf, 1), 0"},
    {"log(x)", "(3e38, 3e38), (1e-30, 1e-30), 0, (-1, -0)"},
    {"mul(expm1(x), 1e20)", "(1e-20, 2e-20), (0, 1e-10), -1e-20, 0"},
    {"mul(log1p(x), 1e20)", "(1e-20, 2e-20), (0, 1e-10), -1e-20, 0"},
    {"tanh(x)", "(100, 1), (-1e30, 2), (0, 1.5), 0"},
    {"logistic(x)", "(200, 1), (-200, 1), -inf, 0"},
    {"sin(x)", "(0.8, 89.5), (0, 200), (1, -25), 0"},
    {"cos(x)", "(0.8, -89.5), (0, 200), (1, 19), 0"},
    {"pow(x, c64[4] {0, 2, (0, 0), 0.5})", "0, 0, (5, 1), (0, 1e30)"},
};

TEST_EACH(complex_functions_survive_extremes, COUNT_OF(hard_cases))
{
    const struct literal *x = literal_of(text_format(test_arena, "c64[4] {%s}", hard_cases[_i][1]));
    check_split(text_format(test_arena, "entry(x: c64[4]) { return %s }", hard_cases[_i][0]), &x,
                1e-5);
}

TEST(complex_values_pass_through_loops_branches_and_variables)
{
    struct hlo_module *module = check_split(
        "variable \"v\" = c64[2] {(1, 2), (3, 4)}"
        "graph square(z: c64[2], w: c64[2]) { return real(w), mul(z, z) }"
        "graph turn(z: c64[2], w: c64[2]) { return imag(z), mul(z, w) }"
        "graph body(go: bool[], z: c64[2], i: s32[], w: c64[2]) {"
        "  step = conditional(i, z, w, graphs=[square, turn])"
        "  return lt(i, 2), add(result(step, index=1), c64 convert(result(step))), add(i, 1) }"
        "entry(x: c64[2], v: c64[2]) {"
        "  loop = while(true, x, 0, v, graphs=[body])"
        "  turns = c64[2] broadcast(c64 convert(result(loop, index=2)))"
        "  return mul(result(loop, index=1), turns), x }",
        NULL, 1e-6);
    assert_close(module->variables.at[0].initial, literal_of("f32[2,2] {1, 2, 3, 4}"), 0, "v");
}

TEST(a_real_operand_halves_a_complex_product)
{
    struct hlo_module *module =
        hlo_parse(test_arena, "entry(x: f32[3,8], w: c64[8,8]) { return dot(c64 convert(x), w) }");
    split_complex(module, &options);
    ck_assert_int_eq(count_nested_ops(entry_of(module), HLO_DOT), 2);
}

static bool is_half(const struct hlo_node *node)
{
    return node->type == DTYPE_F16 || node->type == DTYPE_BF16;
}

static bool computes_on_halves(const struct hlo_node *node)
{
    bool touches = is_half(node) || (node->operand_count > 0 && is_half(node->operands[0]));
    if (node->op == HLO_CONVERT)
        return touches && node->type != DTYPE_F32 && node->operands[0]->type != DTYPE_F32;
    return touches && node->operand_count > 0 && hlo_class_of(node) != HLO_CLASS_MOVEMENT;
}

static const char *const half_expressions[] = {
    "sub(add(x, 100), 100)",
    "mul(exp(x), x)",
    "lt(x, reverse(x, axes=[0]))",
    "dot(x, x)",
    "reduce(x, combiner=add, axes=[0])",
    "scan(x, combiner=max)",
    "s32[8,3] sort(x)",
    "s8 convert(mul(x, 50))",
    "f16 convert(bf16 convert(f64 convert(x)))",
    "scatter(x, x, s32[8] iota(), combiner=add)",
};

TEST_EACH(halves_are_computed_in_f32_and_rounded_after_each_op, 2 * COUNT_OF(half_expressions))
{
    const char *text = text_format(test_arena, "entry(x: %s[8,8]) { return %s }",
                                   _i % 2 ? "bf16" : "f16", half_expressions[_i / 2]);
    struct hlo_module *module = hlo_parse(test_arena, text);
    const struct literal **arguments = random_arguments(&(struct random){2}, entry_of(module));
    const struct literal *want = evaluated(entry_of(module), arguments)[0];
    ck_assert(any_node(entry_of(module), computes_on_halves));

    widen_halves(module, &options);
    hlo_verify(module);
    ck_assert(!any_node(entry_of(module), computes_on_halves));
    assert_close(evaluated(entry_of(module), arguments)[0], want, 0, text);
}
