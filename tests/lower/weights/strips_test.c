/* The CPUs of a list keep one copy of the weights, and each computes the right result from it. */
#include "backend/llvm/machine.h"
#include "harness/random_exact.h"
#include "hlo/builder.h"
#include "lower/compiled.h"

/* The first runs, and the second chooses the layout. */
static const struct {
    const char *triple, *cpus[2];
} pairs[] = {
    {"x86_64-linux-gnu", {"x86-64", "znver4"}},
    {"x86_64-linux-gnu", {"x86-64-v3", "znver4"}},
    {"x86_64-linux-gnu", {"x86-64-v4", "znver4"}},
    {"x86_64-linux-gnu", {"znver4", "znver4"}},
    {"x86_64-linux-gnu", {"x86-64", "x86-64-v3"}},
    {"aarch64-linux-gnu", {"cortex-a53", "neoverse-v2"}},
    {"aarch64-linux-gnu", {"neoverse-n1", "neoverse-v2"}},
};

static const struct target *imitated_pair(size_t row)
{
    struct target *targets = ARENA_ARRAY(test_arena, struct target, 2);
    for (int i = 0; i < 2; i++) {
        struct machine_names names = {.triple = pairs[row].triple, .cpu = pairs[row].cpus[i]};
        targets[i] =
            imitation(test_arena, test_machine(0).target, machine_named(test_arena, names));
    }
    targets[0].better = &targets[1];
    return targets;
}

static const struct {
    enum dtype input, weights, sums;
    int most_weight;
    int64_t side, taps, groups;
} kinds[] = {
    {DTYPE_F32, DTYPE_F32, DTYPE_F32, 3, 1, 1, 1},  /* one row */
    {DTYPE_F32, DTYPE_F32, DTYPE_F32, 3, 5, 1, 2},  /* in groups */
    {DTYPE_F32, DTYPE_F32, DTYPE_F32, 3, 14, 3, 1}, /* by Winograd's method */
    {DTYPE_F32, DTYPE_S8, DTYPE_F32, 100, 3, 1, 1}, /* widened as they are loaded */
    {DTYPE_BF16, DTYPE_BF16, DTYPE_F32, 3, 5, 1, 1},
    {DTYPE_U8, DTYPE_S8, DTYPE_S32, 127, 5, 1, 1},
    {DTYPE_S8, DTYPE_S8, DTYPE_S32, 127, 4, 3, 1},
    {DTYPE_U8, DTYPE_S8, DTYPE_S32, 7, 3, 1, 1},    /* in 4 bits */
    {DTYPE_U8, DTYPE_S8, DTYPE_S32, 127, 18, 3, 1}, /* by Winograd's method, without VNNI */
};

static void add_layer(struct layer *layer, size_t kind, int64_t depth, int64_t columns)
{
    int64_t side = kinds[kind].side, taps = kinds[kind].taps, groups = kinds[kind].groups;
    const struct literal *weights = random_literal_in(
        &layer->random, kinds[kind].weights, DIMS(taps, taps, depth, groups * columns),
        -kinds[kind].most_weight, kinds[kind].most_weight);
    layer->type = kinds[kind].input;
    struct hlo_node *x = layer_input(layer, DIMS(1, side, side, groups * depth));
    layer_output(layer, hlo_convolution_as(layer->graph, kinds[kind].sums, x,
                                           hlo_constant(layer->graph, weights),
                                           &(struct hlo_attrs){.groups = groups}));
}

TEST_EACH(each_cpu_reads_the_shared_weights_rightly, 4 * COUNT_OF(kinds))
{
    struct layer layer = layer_new(_i);
    size_t kind = _i % COUNT_OF(kinds);
    int64_t depth = kinds[kind].taps > 1 ? 16 : 64;
    add_layer(&layer, kind, depth + (one_in(&layer, 3) ? edgy_size(&layer, 9) : 0),
              32 + edgy_size(&layer, 70));
    bool is_exact = kinds[kind].sums == DTYPE_S32;
    const struct literal **inputs =
        is_exact ? full_range_arguments(&layer) : random_arguments(&layer.random, layer.graph);
    const struct literal *wanted = evaluated(layer.graph, inputs)[0], *found = NULL;
    struct lower_options options = {.target = imitated_pair(_i % COUNT_OF(pairs))};
    ck_assert_int_eq(run_compiled(layer.module, options, inputs, 1, &found), 0);
    assert_close(found, wanted, is_exact ? 0 : 1e-3, "the result");
}

static int64_t weight_bytes(size_t kind, const struct target *target)
{
    struct layer layer = layer_new(0);
    add_layer(&layer, kind, 64, 96);
    return loop_weight_bytes(lowered(layer.module, (struct lower_options){.target = target}).code);
}

TEST_EACH(a_list_takes_no_more_room_than_its_best_cpu, COUNT_OF(kinds))
{
    enum { PAIRS_WITH_VNNI = 3, PAIR_WITHOUT_VNNI = 4 };
    bool has_two_forms = _i == COUNT_OF(kinds) - 1;
    const struct target *list =
        imitated_pair(has_two_forms ? PAIR_WITHOUT_VNNI : _i % PAIRS_WITH_VNNI);
    ck_assert_int_le(weight_bytes(_i, list), weight_bytes(_i, list->better));
}
