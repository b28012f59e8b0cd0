/* Attention is one kernel however it is spelled, and gives what the evaluator does. */
#include "backend/llvm/machine.h"
#include "compose/formula.h"
#include "compose/nn/softmax.h"
#include "harness/random_layer.h"
#include "harness/sized.h"
#include "lower/compiled.h"
#include "passes/fusion/fusion_plan.h"
#include "sizes/bound_sizes.h"

#include <math.h>
#include <string.h>

enum { HEADS = 2, SHARERS = 3 };

struct sides {
    int64_t queries, keys, depth, width;
};

/* q is [HEADS, SHARERS, queries, depth]. k is [HEADS, keys, depth], and v [HEADS, keys, width]. */
struct scene {
    struct hlo_graph *g;
    struct sides sides;
    struct hlo_node *q, *k, *v;
};

typedef struct hlo_node *spelling(struct scene c);

static struct hlo_node *flipped(struct hlo_node *x)
{
    return hlo_move_axis(x->graph, x, -1, -2);
}

static struct hlo_node *shared(struct scene c, struct hlo_node *x)
{
    return hlo_broadcast(c.g, x, dims_insert(x->dims, 1, SHARERS), DIMS(0, 2, 3));
}

static struct hlo_node *scores_of(struct scene c)
{
    return hlo_with(c.g, HLO_MUL, hlo_dot(c.g, c.q, flipped(shared(c, c.k))), 1.5);
}

static struct hlo_node *mixed(struct scene c, struct hlo_node *weights)
{
    return hlo_dot(c.g, weights, shared(c, c.v));
}

/* The first query sees no key at all. */
static struct hlo_node *is_earlier(struct scene c)
{
    struct dims sizes = DIMS(c.sides.queries, c.sides.keys);
    return hlo_binary(c.g, HLO_LT, hlo_iota(c.g, DTYPE_S32, sizes, 1),
                      hlo_iota(c.g, DTYPE_S32, sizes, 0));
}

static struct hlo_node *plain(struct scene c)
{
    return mixed(c, softmax(c.g, scores_of(c)));
}

static struct hlo_node *selected_mask(struct scene c)
{
    struct hlo_node *x = scores_of(c), *seen = is_earlier(c);
    return mixed(c, softmax(c.g, FORMULA(c.g, "seen ? x : -inf", seen, x)));
}

/* As PyTorch exports it: a row with no key gives zeros. */
static struct hlo_node *added_mask_and_guard(struct scene c)
{
    struct hlo_node *mask = hlo_select(c.g, is_earlier(c), hlo_scalar(c.g, DTYPE_F32, 0),
                                       hlo_scalar(c.g, DTYPE_F32, -INFINITY));
    struct hlo_node *p = softmax(c.g, hlo_add(c.g, scores_of(c), mask));
    return mixed(c, FORMULA(c.g, "p != p ? 0 : p", p));
}

/* A bias for each key, a soft cap, and a sink that takes its share of each row. */
static struct hlo_node *capped_with_sink(struct scene c)
{
    struct hlo_node *bias =
        hlo_broadcast(c.g, hlo_reduce(c.g, HLO_MAX, c.k, DIMS(2)),
                      DIMS(HEADS, SHARERS, c.sides.queries, c.sides.keys), DIMS(0, 3));
    struct hlo_node *x = scores_of(c), *sink = hlo_reduce_keeping(c.g, HLO_MIN, c.q, DIMS(-1));
    x = FORMULA(c.g, "3 * tanh(x / 3) + bias", x, bias);
    struct hlo_node *top = hlo_reduce_keeping(c.g, HLO_MAX, x, DIMS(-1));
    struct hlo_node *powers = FORMULA(c.g, "exp(x - max(top, sink))", x, top, sink);
    struct hlo_node *sum = hlo_reduce_keeping(c.g, HLO_ADD, powers, DIMS(-1));
    return mixed(
        c, FORMULA(c.g, "powers / (sum + exp(sink - max(top, sink)))", powers, sum, sink, top));
}

/* The scores, and a test of them, are still needed after the powers. */
static struct hlo_node *several_values_kept(struct scene c)
{
    struct hlo_node *x = scores_of(c), *seen = is_earlier(c), *p = softmax(c.g, x);
    struct hlo_node *kept = FORMULA(c.g, "seen & x == x", seen, x);
    struct hlo_node *any = hlo_reduce_keeping(c.g, HLO_OR, kept, DIMS(-1));
    return mixed(c, FORMULA(c.g, "kept | !any ? p * x : p", kept, any, p, x));
}

/* As an einsum may have it: both dots have their operands the other way round. */
static struct hlo_node *keys_on_the_left(struct scene c)
{
    struct hlo_node *x = flipped(hlo_dot(c.g, shared(c, c.k), flipped(c.q)));
    return hlo_dot(c.g, flipped(shared(c, c.v)), flipped(softmax(c.g, x)));
}

/* The heads that share keys are rows of both dots, but in a different order in each. */
static struct hlo_node *sharers_as_rows(struct scene c)
{
    int64_t rows = size_mul(hlo_sizes(c.g), SHARERS, c.sides.queries);
    struct hlo_node *q =
        hlo_reshape(c.g, hlo_move_axis(c.g, c.q, 1, 2), DIMS(HEADS, rows, c.sides.depth));
    struct hlo_node *x = hlo_reshape(c.g, hlo_dot(c.g, q, flipped(c.k)),
                                     DIMS(HEADS, c.sides.queries, SHARERS, c.sides.keys));
    struct hlo_node *seen = is_earlier(c);
    x = hlo_move_axis(c.g, x, 2, 1);
    x = softmax(c.g, FORMULA(c.g, "seen ? x : -1e30", seen, x));
    return hlo_dot(c.g, hlo_reshape(c.g, x, DIMS(HEADS, rows, c.sides.keys)), c.v);
}

/* Its epilogue joins the heads, and adds to them. */
static struct hlo_node *heads_joined(struct scene c)
{
    struct hlo_node *y = hlo_transpose(c.g, plain(c), DIMS(2, 0, 1, 3));
    y = hlo_reshape(c.g, y, DIMS(c.sides.queries, c.sides.width * HEADS * SHARERS));
    return hlo_with(c.g, HLO_ADD, y, 1);
}

static spelling *const spellings[] = {plain,
                                      selected_mask,
                                      added_mask_and_guard,
                                      capped_with_sink,
                                      several_values_kept,
                                      keys_on_the_left,
                                      heads_joined,
                                      sharers_as_rows};

static struct scene scene_in(struct layer *layer, struct sides s)
{
    struct scene c = {layer->graph, s,
                      .q = layer_input(layer, DIMS(HEADS, SHARERS, s.queries, s.depth))};
    c.k = layer_input(layer, DIMS(HEADS, s.keys, s.depth));
    c.v = layer_input(layer, DIMS(HEADS, s.keys, s.width));
    return c;
}

static struct hlo_module *module_of(spelling *spell, struct sides sides)
{
    struct layer layer = layer_new(0);
    layer.type = DTYPE_F32;
    layer_output(&layer, spell(scene_in(&layer, sides)));
    return layer.module;
}

static struct sides random_sides(int seed)
{
    struct layer layer = layer_new(seed);
    struct sides sides = {.depth = edgy_size(&layer, 20)};
    sides.width = edgy_size(&layer, 20);
    sides.queries = 14 + edgy_size(&layer, 14);
    sides.keys = 40 + edgy_size(&layer, seed % 4 ? 40 : 130);
    sides.depth += sides.depth == 1; /* which would be no dot */
    return sides;
}

static int count_attention(const struct program *program)
{
    int count = 0;
    for (int i = 0; i < program->code->functions.count; i++)
        count +=
            strncmp(program->code->functions.at[i]->name, "attention", strlen("attention")) == 0;
    return count;
}

static void check_fused(struct hlo_module *module, struct lower_options options,
                        const struct literal *const *inputs, double tolerance)
{
    const struct literal *wanted = evaluated(module->entries.at[0]->graph, inputs)[0], *found;
    struct loaded model = load_compiled(module, &(struct recipe){.options = options});
    ck_assert_int_eq(count_attention(&model.program) > 0, !options.target->is_microcontroller);
    ck_assert_int_eq(run_loaded(&model, inputs, 1, &found), 0);
    assert_close(found, wanted, tolerance, "the result");
    jit_unload(model.jit);
}

static const struct literal **inputs_of(const struct hlo_module *module, int seed)
{
    return random_arguments(&(struct random){(uint64_t)seed}, module->entries.at[0]->graph);
}

TEST_EACH(each_spelling_of_attention_is_one_kernel, 3 * COUNT_OF(spellings))
{
    struct hlo_module *module = module_of(spellings[_i % COUNT_OF(spellings)], random_sides(_i));
    check_fused(module, test_machine(_i), inputs_of(module, _i), 1e-5);
}

TEST_EACH(values_that_are_not_finite_reach_the_same_rows, 3)
{
    struct hlo_module *module = module_of(spellings[_i], (struct sides){17, 45, 8, 8});
    const struct literal **inputs = inputs_of(module, _i);
    ((float *)inputs[0]->data)[3 * 8] = NAN;
    ((float *)inputs[1]->data)[(45 + 9) * 8] = INFINITY;
    ((float *)inputs[2]->data)[44 * 8 + 2] = NAN;
    check_fused(module, test_machine(_i), inputs, 1e-5);
}

TEST_EACH(the_arena_grows_with_the_length_and_not_with_its_square, COUNT_OF(spellings))
{
    const int64_t length = 4096;
    struct program program =
        lowered(module_of(spellings[_i], (struct sides){length, length, 8, 8}), test_machine(0));
    ck_assert_int_lt(program.memory.arena_bytes, length * length / 4);
}

TEST(a_large_mask_is_computed_inside_the_kernel)
{
    struct hlo_module *module = module_of(added_mask_and_guard, (struct sides){260, 259, 2, 2});
    check_fused(module, test_machine(0), inputs_of(module, 0), 1e-5);
}

static struct hlo_node *over_the_queries(struct scene c)
{
    return mixed(c, flipped(softmax(c.g, flipped(scores_of(c)))));
}

static struct hlo_node *weights_read_twice(struct scene c)
{
    struct hlo_node *p = softmax(c.g, scores_of(c));
    return hlo_add(c.g, mixed(c, p), hlo_slice_axis(c.g, p, -1, 0, c.sides.width));
}

static struct hlo_node *weights_transposed(struct scene c)
{
    return mixed(c, flipped(softmax(c.g, scores_of(c))));
}

TEST_EACH(what_only_resembles_attention_keeps_its_meaning, 3)
{
    spelling *const others[] = {over_the_queries, weights_read_twice, weights_transposed};
    check_compiled(module_of(others[_i], (struct sides){40, 40, 8, 8}), 0, NULL, 1e-5);
}

TEST_EACH(attention_stops_at_the_real_lengths, COUNT_OF(spellings) - 1)
{
    const struct sides most = {27, _i % 2 ? 64 : 141, 8, 5};
    struct layer layer = layer_new(0);
    layer.type = DTYPE_F32;
    struct sides open = most;
    open.queries = hlo_input_size(layer.graph, (struct size_range){0, most.queries}, "queries");
    open.keys = hlo_input_size(layer.graph, (struct size_range){0, most.keys}, "keys");
    layer_output(&layer, spellings[_i](scene_in(&layer, open)));
    bound_sizes(layer.module);
    struct loaded model =
        load_compiled(layer.module, &(struct recipe){.options = test_machine(_i % 6)});
    ck_assert_int_gt(count_attention(&model.program), 0);

    const int64_t lengths[][2] = {{1, 1}, {5, 0}, {0, 9}, {13, 32}, {7, 47}, {27, most.keys}};
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        const struct hlo_module *fixed = module_of(
            spellings[_i], (struct sides){lengths[i][0], lengths[i][1], most.depth, most.width});
        const struct literal **inputs = inputs_of(fixed, _i), *outputs[2];
        ck_assert_int_eq(run_loaded(&model, sized_arguments(layer.entry, inputs), 1, outputs), 0);
        assert_close(outputs[0], evaluated(fixed->entries.at[0]->graph, inputs)[0], 1e-5,
                     dims_text(test_arena, outputs[0]->dims));
    }
    jit_unload(model.jit);
}

/* With so many constants, kernels take even the fillers of their masks as operands. */
TEST(attention_is_one_kernel_among_many_constants)
{
    struct layer layer = layer_new(0);
    layer.type = DTYPE_F32;
    int64_t keys = hlo_input_size(layer.graph, (struct size_range){1, 40}, "keys");
    struct scene c = scene_in(&layer, (struct sides){16, keys, 4, 4});
    for (int i = 0; i <= MOST_OWN_CONSTANTS; i++)
        c.q = hlo_with(c.g, i % 2 ? HLO_ADD : HLO_MUL, c.q, 1 + i / 4096.0);
    layer_output(&layer, plain(c));
    bound_sizes(layer.module);
    struct program program = lowered(layer.module, test_machine(0));
    ck_assert_int_eq(count_attention(&program), 1);
}

/* All is exact up to the last division, so any wrong sum shows. */
static struct hlo_node *of_bytes(struct scene c)
{
    struct hlo_node *x = hlo_dot_as(c.g, DTYPE_S32, c.q, flipped(shared(c, c.k)));
    struct hlo_node *top = hlo_reduce_keeping(c.g, HLO_MAX, x, DIMS(-1));
    struct hlo_node *weights = FORMULA(c.g, "top - x & 255", top, x);
    struct hlo_node *sums =
        hlo_dot_as(c.g, DTYPE_S32, hlo_convert(c.g, weights, DTYPE_U8), shared(c, c.v));
    struct hlo_node *total =
        hlo_reduce(c.g, HLO_ADD, hlo_convert(c.g, weights, DTYPE_F32), DIMS(-1));
    return hlo_mul(c.g, hlo_convert(c.g, sums, DTYPE_F32),
                   hlo_broadcast(c.g, hlo_from(c.g, HLO_DIV, 1, total), sums->dims, DIMS(0, 1, 2)));
}

/* Another machine's tiles run here, with plain arithmetic for its instruction. */
static struct lower_options like_machine(const char *triple, const char *cpu)
{
    struct target other =
        machine_named(test_arena, (struct machine_names){.triple = triple, .cpu = cpu});
    struct target *target = ARENA_NEW(test_arena, struct target);
    *target = imitation(test_arena, test_machine(0).target, other);
    return (struct lower_options){.target = target};
}

TEST_EACH(attention_on_bytes_is_exact, MACHINE_COUNT + 6)
{
    static const char *const others[][2] = {{"x86_64-linux-gnu", "alderlake"},
                                            {"aarch64-linux-gnu", "cortex-a76"},
                                            {"aarch64-linux-gnu", "neoverse-v2"}};
    struct layer layer = layer_new(_i);
    layer.type = DTYPE_S8;
    struct sides sides = random_sides(_i);
    sides.depth = _i % 2 ? 16 : sides.depth;
    layer_output(&layer, of_bytes(scene_in(&layer, sides)));
    const char *const *other = others[_i % COUNT_OF(others)];
    check_fused(layer.module,
                _i < MACHINE_COUNT ? test_machine(_i) : like_machine(other[0], other[1]),
                full_range_arguments(&layer), 1e-6);
}
