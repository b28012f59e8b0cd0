/* Compiled streams renew their histories in place, call after call. */
#include "harness/random_stream.h"
#include "lower/compiled.h"
#include "passes/passes.h"
#include "passes/streaming/stream.h"
#include "passes/streaming/timing.h"
#include "support/text.h"

TEST_EACH(a_compiled_stream_answers_as_its_window_does, 21)
{
    enum dtype type = _i % 3 ? DTYPE_F32 : DTYPE_S32;
    const struct hlo_graph *windowed = random_signal_model(_i, type).module->entries.at[0]->graph;
    struct signal_model model = random_signal_model(_i, type);
    struct lower_options options = test_machine(_i);
    run_simplifications(model.module, &(struct pass_options){.target = options.target});
    const struct hlo_entry *entry = model.module->entries.at[0];
    struct dims dims = windowed->parameters.at[0]->dims;
    const struct hlo_node *cause = NULL;
    int64_t step = step_unit(entry->graph, find_timings(entry->graph, 2, 0, model.axis),
                             dims.at[model.axis], &cause);
    step = min64(3, dims.at[model.axis] / step) * step;
    stream_module(model.module, (struct stream_request){0, model.axis, step, 0, false});

    const struct literal **inputs = random_arguments(&(struct random){1}, entry->graph);
    const struct literal *arguments[] = {literal_new(test_arena, type, dims), inputs[1]}, *got[2];
    struct loaded loaded = load_compiled(model.module, &(struct recipe){.options = options});
    for (int calls = 1; calls <= dims.at[model.axis] / step + 2; calls++) {
        arguments[0] = window_after(arguments[0], inputs[0], model.axis);
        const struct literal **wanted = evaluated(windowed, arguments);
        ck_assert_int_eq(run_loaded(&loaded, inputs, calls, got), 0);
        for (int i = 0; i < windowed->results.count; i++)
            assert_close(got[i], wanted[i], 1e-4, text_format(test_arena, "after %d calls", calls));
    }
    jit_unload(loaded.jit);
}
