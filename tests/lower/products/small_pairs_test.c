/* An instruction that adds two products in 16 bits is used only where it cannot saturate. */
#include "harness/random_layer.h"
#include "hlo/builder.h"
#include "lower/compiled.h"

static const struct {
    int first, second;
    bool is_small;
} pairs[] = {
    {127, 1, true},  {-64, -64, true},  {-128, 127, true},
    {127, 2, false}, {-64, -65, false}, {-128, -128, false},
};

static bool adds_pairs(const loop_value_list *block)
{
    for (int i = 0; i < block->count; i++) {
        const struct loop_value *value = block->at[i];
        if ((value->op == LOOP_DOT && value->unit->needs_small_pairs) || adds_pairs(&value->body) ||
            adds_pairs(&value->otherwise))
            return true;
    }
    return false;
}

static bool could_add_pairs(const struct target *target)
{
    bool found = false;
    for (int i = 0; i < target->dot_unit_count; i++)
        found |= target->dot_units[i].needs_small_pairs;
    return found;
}

/* One pair of weights is extreme, and the first row of the input has only the greatest byte. */
TEST_EACH(no_sum_of_two_products_saturates, 3 * COUNT_OF(pairs))
{
    struct layer layer = layer_new(_i);
    size_t row = _i % COUNT_OF(pairs);
    int64_t terms = 64 + _i / (int)COUNT_OF(pairs), columns = 16 + edgy_size(&layer, 30);
    struct literal *weights =
        random_literal_in(&layer.random, DTYPE_S8, DIMS(terms, columns), -64, 64);
    int64_t place = (terms / 2 - 1) * 2 * columns + columns - 1;
    literal_set_int(weights, place, pairs[row].first);
    literal_set_int(weights, place + columns, pairs[row].second);
    layer.type = one_in(&layer, 2) ? DTYPE_U8 : DTYPE_S8;
    struct hlo_node *x = layer_input(&layer, DIMS(11, terms));
    layer_output(&layer, hlo_dot_as(layer.graph, DTYPE_S32, x, hlo_constant(layer.graph, weights)));

    const struct literal **inputs = full_range_arguments(&layer), *found;
    for (int64_t term = 0; term < terms; term++)
        literal_set_int((struct literal *)inputs[0], term, (int64_t)dtype_highest(layer.type));
    const struct literal *wanted = evaluated(layer.graph, inputs)[0];
    struct recipe recipe = {.options = test_machine(0)};
    struct loaded model = load_compiled(layer.module, &recipe);
    ck_assert_int_eq(run_loaded(&model, inputs, 1, &found), 0);
    assert_close(found, wanted, 0, "the sums");

    bool uses_unit = false;
    for (int i = 0; i < model.program.code->functions.count; i++)
        uses_unit |= adds_pairs(&model.program.code->functions.at[i]->body);
    ck_assert_int_eq(uses_unit, pairs[row].is_small && terms % 2 == 0 &&
                                    could_add_pairs(recipe.options.target));
    jit_unload(model.jit);
}
