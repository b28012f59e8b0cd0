/* Optimizes a module with LLVM and emits its object file. */
#include "backend/backend.h"
#include "backend/llvm_machine.h"
#include "backend/llvm_translate.h"
#include "support/text.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/Error.h>
#include <llvm-c/Transforms/PassBuilder.h>

/* The generators choose vectors, tiles and unrolling, so only tidying is left. */
static const char pipeline[] = "function(sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,"
                               "loop-mssa(licm),simplifycfg)";

struct emission {
    struct llvm_unit unit;
    LLVMTargetMachineRef machine;
    LLVMMemoryBufferRef buffer;
    const char **llvm_text;
    struct bytes object;
};

static _Noreturn void fail(struct arena *arena, const char *stage, char *message)
{
    diag_raise(arena->diag, "internal error: LLVM could not %s the code: %s", stage,
               llvm_take_message(arena, message));
}

static const char *functions_text(struct arena *arena, LLVMModuleRef module)
{
    struct text text = {.arena = arena};
    for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at)) {
        char *printed = LLVMPrintValueToString(at);
        text_printf(&text, "%s\n", printed);
        LLVMDisposeMessage(printed);
    }
    return text_string(&text);
}

static void optimize(const struct emission *emission, struct arena *arena)
{
    char *message = NULL;
    if (LLVMVerifyModule(emission->unit.module, LLVMReturnStatusAction, &message))
        fail(arena, "verify", message);
    LLVMDisposeMessage(message);

    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef error = LLVMRunPasses(emission->unit.module, pipeline, emission->machine, options);
    LLVMDisposePassBuilderOptions(options);
    if (error) {
        char *reason = LLVMGetErrorMessage(error);
        message = LLVMCreateMessage(reason);
        LLVMDisposeErrorMessage(reason);
        fail(arena, "optimize", message);
    }
}

static void emit(void *context)
{
    struct emission *emission = context;
    struct llvm_unit *unit = &emission->unit;
    struct arena *arena = unit->source->arena;

    LLVMSetTarget(unit->module, unit->target->triple);
    LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(emission->machine);
    LLVMSetModuleDataLayout(unit->module, layout);
    LLVMDisposeTargetData(layout);
    llvm_translate_module(unit);
    optimize(emission, arena);
    if (emission->llvm_text)
        *emission->llvm_text = functions_text(arena, unit->module);

    char *message = NULL;
    if (LLVMTargetMachineEmitToMemoryBuffer(emission->machine, unit->module, LLVMObjectFile,
                                            &message, &emission->buffer))
        fail(arena, "emit", message);
    size_t size = LLVMGetBufferSize(emission->buffer);
    emission->object =
        (struct bytes){arena_copy(arena, LLVMGetBufferStart(emission->buffer), size), size};
}

struct bytes backend_emit_object(const struct loop_module *module, const struct target *target,
                                 const char **llvm_text)
{
    struct emission emission = {
        .machine = llvm_machine_create(module->arena, target, LLVMCodeGenLevelDefault),
        .llvm_text = llvm_text};
    LLVMContextRef context = LLVMContextCreate();
    emission.unit = (struct llvm_unit){
        .source = module,
        .target = target,
        .context = context,
        .module = LLVMModuleCreateWithNameInContext("model", context),
    };
    bool emitted = diag_try(module->arena->diag, emit, &emission);

    if (emission.buffer)
        LLVMDisposeMemoryBuffer(emission.buffer);
    LLVMDisposeModule(emission.unit.module);
    LLVMContextDispose(context);
    LLVMDisposeTargetMachine(emission.machine);
    if (!emitted)
        diag_abandon(module->arena->diag);
    return emission.object;
}
