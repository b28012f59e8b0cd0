#include "driver/quantizing/watched_model.h"

#include "backend/interface/descriptor.h"
#include "backend/llvm/machine.h"
#include "backend/llvm/object.h"

#include <inttypes.h>

struct watched_model *watched_model_new(struct arena *arena, const struct import_options *import,
                                        enum quantize_mode mode)
{
    struct watched_model *model = ARENA_NEW(arena, struct watched_model);
    model->module = import_model(arena, import);
    model->interface = interface_of(model->module, "watched", false);
    model->host = machine_named(arena, (struct machine_names){0});
    model->passes = (struct pass_options){
        .target = &model->host, .is_quantizing = true, .has_no_nans = has_fixed_ranges(mode)};
    run_simplifications(model->module, &model->passes);
    return model;
}

static void watch(void *memory, int32_t index, const void *values)
{
    const struct watched_model *model = loaded_model_at(memory)->hook_context;
    model->see(model->context, index, values);
}

void watched_model_use(struct watched_model *model, void (*work)(struct loaded_model *loaded))
{
    run_target_passes(model->module, &model->passes);
    struct program program = lower_module(model->module, &model->interface.symbols,
                                          &(struct lower_options){.target = &model->host});
    descriptor_add(&program, &model->interface);
    model->loaded = (struct loaded_model){model->module->arena,      &model->interface,
                                          .hook_symbol = WATCH_HOOK, .hook = (jit_function *)watch,
                                          .hook_context = model,     .context = model->context};
    loaded_model_use(&model->loaded,
                     backend_emit_object(program.code, &model->host, &(struct object_report){0}),
                     work);
}

void watched_model_call(const struct model_call *call, int64_t sequence)
{
    int status = model_call_invoke(call);
    if (status != TFCC_OK)
        diag_raise(call->model->arena->diag,
                   "the model stopped on calibration sample %" PRId64
                   " with error code %d: %s; give it inputs that it accepts",
                   sequence, status, tfcc_status_text(status));
}
