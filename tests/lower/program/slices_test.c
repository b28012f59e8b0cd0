/* A run in slices gives the bits of a whole run, wherever it is cut. */
#include "backend/llvm/object.h"
#include "harness/pipeline.h"
#include "harness/random_graph.h"
#include "hlo/parse.h"
#include "hlo/print.h"
#include "loop/resumable.h"
#include "lower/compiled.h"

#include <math.h>

static bool is_same_number(double x, double y)
{
    return isnan(x) ? isnan(y) : x == y;
}

TEST_EACH(a_random_graph_gives_the_same_numbers_in_slices, 3 * MACHINE_COUNT)
{
    static const enum graph_style styles[] = {STYLE_MIXED, STYLE_LAYERS, STYLE_QUANTIZED};
    struct random random = {(uint64_t)_i};
    struct hlo_module *module = random_module(&random, styles[_i % COUNT_OF(styles)], 5);
    struct hlo_module *twin = hlo_parse(test_arena, hlo_module_text(module, true));
    const struct hlo_entry *entry = module->entries.at[0];
    int count = entry->output_names.count;
    const struct literal **inputs = random_arguments(&random, entry->graph);
    const struct literal **whole = ARENA_ARRAY(test_arena, const struct literal *, count);
    const struct literal **sliced = ARENA_ARRAY(test_arena, const struct literal *, count);

    struct lower_options options = test_machine(_i);
    options.threads = 0;
    int status = run_compiled(module, options, inputs, 2, whole);
    options.slice_work = 64 << _i % 5;
    ck_assert_int_eq(run_compiled(twin, options, inputs, 2, sliced), status);
    for (int i = 0; i < count && status == 0; i++)
        for (int64_t at = 0; at < whole[i]->count; at++)
            ck_assert(is_same_number(literal_float(whole[i], at), literal_float(sliced[i], at)));
}

/* Each has one kind of long work: a loop of the model, a sum, a copy. */
static const struct {
    const char *text;
    int least_slices;
} long_runs[] = {
    {"graph body(go: bool[], i: s32[], n: s32[]) { return lt(i, n), add(i, 1) }\n"
     "entry(n: s32[]) { return result(while(true, 0, n, graphs=[body]), index=1) }\n",
     50},
    {"entry(n: s32[]) {\n"
     "  all = add(s32[50000] iota(axis=0), s32[50000] broadcast(n, axes=[]))\n"
     "  return reduce(sin(f32 convert(all)), combiner=add, axes=[0])\n}\n",
     50},
    {"variable \"v\" = f32[20000] {1}\n"
     "entry(n: s32[], v: f32[20000]) { return v, v }\n",
     20},
};

TEST_EACH(long_work_of_any_kind_is_cut, COUNT_OF(long_runs))
{
    struct hlo_module *module = hlo_parse(test_arena, long_runs[_i].text);
    struct interface interface = interface_of(module, "m", false);
    interface_add_ways(test_arena, &interface, WAY_SLICE);
    struct lower_options options = test_machine(0);
    options.slice_work = 1000;
    run_passes(module, &(struct pass_options){.target = options.target});
    struct program program = lower_module(module, &interface.symbols, &options);
    struct jit *jit = jit_load(test_arena, backend_emit_object(program.code, options.target, NULL));

    static _Alignas(64) char arena[1 << 19], output[1 << 17];
    ck_assert_int_le(program.memory.arena_bytes, sizeof arena);
    ck_assert_int_eq(((int (*)(void *))jit_find(jit, "m_init"))(arena), 0);
    int (*slice)(void *, const int32_t *, void *) =
        (int (*)(void *, const int32_t *, void *))jit_find(jit, "m_run_slice");
    int status, slices = 1;
    while ((status = slice(arena, &(int32_t){10000}, output)) == STATUS_UNFINISHED)
        slices++;
    ck_assert_int_eq(status, 0);
    ck_assert_int_ge(slices, long_runs[_i].least_slices);
    jit_unload(jit);
}
