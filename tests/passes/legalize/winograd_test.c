/* Which convolutions may use Winograd's method. */
#include "hlo/builder.h"
#include "passes/rewrites.h"
#include "support/text.h"

#include <math.h>

enum { CHANNELS = 8, FILTER_COUNT = 3 * CHANNELS * CHANNELS };

typedef double weight_maker(double random, int64_t index);

static double learned(double random, int64_t index)
{
    (void)index;
    return random;
}

static const char *filter_text(weight_maker *make)
{
    struct random random = {1};
    struct text text = {.arena = test_arena};
    text_printf(&text, "f32[3,%d,%d] {", CHANNELS, CHANNELS);
    for (int i = 0; i < FILTER_COUNT; i++)
        text_printf(&text, "%s%.9g", i ? ", " : "", make(random_float(&random, -1, 1), i));
    text_printf(&text, "}");
    return text_string(&text);
}

/* Of the convolution `y`, which the statements use. */
static bool is_allowed(weight_maker *make, const char *statements)
{
    struct hlo_module *module =
        module_of("x: f32[1,12,8]",
                  text_format(test_arena, "w = %s\ny = convolution(x, w, low=[1], high=[1])\n%s",
                              filter_text(make), statements));
    allow_winograd(module, &(struct pass_options){.target = &(struct target){0}});
    const hlo_node_list *nodes = &module->entries.at[0]->graph->nodes;
    int id = 0;
    while (nodes->at[id]->op != HLO_CONVOLUTION)
        id++;
    return nodes->at[id]->attrs->allows_winograd;
}

static double positive(double random, int64_t index)
{
    return fabs(learned(random, index));
}

static double whole(double random, int64_t index)
{
    return round(learned(random, index) * 1e5);
}

static double sixty_fourths(double random, int64_t index)
{
    return round(learned(random, index) * 64) / 64;
}

static double few_values(double random, int64_t index)
{
    return round(learned(random, index) * 2) * 0.3;
}

static double sparse(double random, int64_t index)
{
    return index / CHANNELS % 4 == 0 ? random : 0;
}

static double one_positive_channel(double random, int64_t index)
{
    return index % CHANNELS == 5 ? fabs(random) : random;
}

static double one_infinity(double random, int64_t index)
{
    return index == 100 ? INFINITY : random;
}

static double one_dead_channel(double random, int64_t index)
{
    return index % CHANNELS == 5 ? 0 : random;
}

static weight_maker *const chosen_filters[] = {
    positive, whole, sixty_fourths, few_values, sparse, one_positive_channel, one_infinity};

TEST_EACH(a_filter_that_is_not_like_a_learned_one_is_summed_plainly, COUNT_OF(chosen_filters))
{
    ck_assert(!is_allowed(chosen_filters[_i], "y"));
}

TEST(a_pruned_channel_is_no_obstacle)
{
    ck_assert(is_allowed(one_dead_channel, "y"));
}

#define NEXT(x) "convolution(max(" x ", 0), w, low=[1], high=[1])"
#define PEAKS "eq(z, reduce_window(z, combiner=max, window=[1,3,1], low=[0,1,0], high=[0,1,0]))"

static const struct {
    const char *statements;
    bool is_allowed;
} uses[] = {
    {"max(y, 0)", true},
    {"select(lt(0, y), y, mul(y, 0.2))", true},
    {"log1p(exp(y)), div(y, add(abs(y), 1))", true},
    {"floor(" NEXT("y") ")", true},
    {"z = " NEXT(
         "y") "\neq(z, f32[1,12,8] broadcast(reduce(z, combiner=max, axes=[2]), axes=[0,1]))",
     true},
    {"z = " NEXT(NEXT(NEXT(NEXT("y")))) "\n" PEAKS, true},
    {"floor(y)", false},
    {"s32 convert(mul(y, 255))", false},
    {"sqrt(max(y, 0))", false},
    {"lt(0, y)", false},
    {"f32 convert(lt(0, y))", false},
    {"select(lt(0, y), f32[1,12,8] broadcast(f32[] {1}), y)", false},
    {"z = " NEXT("y") "\n" PEAKS, false},
    {"s32[1,5] sort(f32[1,96] reshape(" NEXT("y") "))", false},
};

TEST_EACH(a_brittle_use_rules_the_method_out, COUNT_OF(uses))
{
    ck_assert_msg(is_allowed(learned, uses[_i].statements) == uses[_i].is_allowed, "%s",
                  uses[_i].statements);
}
