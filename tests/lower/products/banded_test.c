/* Products with a banded constant matrix, against the evaluator's whole product. */
#include "hlo/builder.h"
#include "lower/compiled.h"

#include <math.h>

enum { TERMS = 83, FILTERS = 150 };

enum layout { MATRIX_ON_RIGHT, MATRIX_ON_LEFT, SIGNALS_TRANSPOSED, BATCH_ON_RIGHT, LAYOUT_COUNT };

/* [term][filter]. Runs have one to three terms, some with a zero inside, and some filters have
 * none. */
static struct literal *filter_bank(enum dtype type)
{
    struct literal *bank = literal_new(test_arena, type, DIMS(TERMS, FILTERS));
    for (int64_t filter = 0; filter < FILTERS; filter++)
        for (int64_t i = 0; i <= filter % 3 && filter % 7 != 0; i += 1 + filter % 2)
            literal_set_float(bank, (2 + filter / 2 + i) * FILTERS + filter,
                              (double)(filter % 5 + i) - 1.25);
    return bank;
}

static struct hlo_module *product(enum layout layout, enum dtype type, int64_t signals)
{
    struct hlo_module *module = hlo_module_new(test_arena);
    struct hlo_entry *entry = hlo_entry_new(module, "");
    struct hlo_graph *graph = entry->graph;
    const struct dims sizes[] = {DIMS(signals, TERMS), DIMS(TERMS, signals), DIMS(TERMS, signals),
                                 DIMS(2, TERMS, signals)};
    struct hlo_node *x = hlo_parameter(graph, type, sizes[layout]);
    struct hlo_node *bank = hlo_constant(graph, filter_bank(type));
    if (layout == SIGNALS_TRANSPOSED)
        x = hlo_transpose(graph, x, DIMS(1, 0));
    if (layout == MATRIX_ON_LEFT || layout == BATCH_ON_RIGHT)
        x = hlo_dot(graph, hlo_transpose(graph, bank, DIMS(1, 0)), x);
    else
        x = hlo_dot(graph, x, bank);
    hlo_add_result(graph, hlo_with(graph, HLO_ADD, x, 1));
    VEC_PUSH(test_arena, &entry->input_names, "x");
    VEC_PUSH(test_arena, &entry->output_names, "y");
    return module;
}

TEST_EACH(a_band_gives_the_whole_product_even_of_infinities, MACHINE_COUNT *LAYOUT_COUNT)
{
    struct random random = {(uint64_t)_i};
    enum dtype type = _i % 5 == 4 ? DTYPE_F64 : DTYPE_F32;
    struct hlo_module *module =
        product((enum layout)(_i % LAYOUT_COUNT), type, (int64_t[]){37, 6, 70}[_i % 3]);
    struct literal *x =
        literal_new(test_arena, type, module->entries.at[0]->graph->nodes.at[0]->dims);
    for (int64_t i = 0; i < x->count; i++)
        literal_set_float(x, i, (double)random_int(&random, -9, 9));
    /* The first and the last term are in no run. */
    literal_set_float(x, _i % 2 ? 0 : x->count - 1, _i % 4 < 2 ? NAN : INFINITY);
    literal_set_float(x, x->count / 2 + 5, -INFINITY);
    check_compiled(module, _i, (const struct literal *[]){x}, 0);
}

TEST_EACH(only_the_band_is_stored, MACHINE_COUNT *LAYOUT_COUNT)
{
    struct hlo_module *module = product((enum layout)(_i % LAYOUT_COUNT), DTYPE_F32, 37);
    struct program program = lowered(module, test_machine(_i));
    ck_assert_int_lt(loop_weight_bytes(program.code), TERMS * FILTERS * sizeof(float) / 4);
}
