#include "driver/stages/code_generation.h"

#include "backend/c/source.h"
#include "backend/interface/descriptor.h"
#include "backend/interface/fingerprint.h"
#include "backend/interface/self_test.h"
#include "backend/llvm/object.h"
#include "loop/print.h"

#include <assert.h>

void lower_model(struct compilation *compiled, const struct variants *variants,
                 struct economy economy, const char *trace_hook)
{
    const struct code_options *code = &compiled->options;
    assert(compiled->module->variables.count == compiled->interface.variables.count);
    if (!variants->cpus.chooses) /* --cpu auto may have had nothing to offer this model */
        compiled->target = first_cpu_alone(compiled->module->arena, compiled->target);
    struct lower_options lowering = {.target = compiled->target,
                                     .small_code = code->small_code || economy.small_code,
                                     .threads = code->threads,
                                     .io_in_arena = code->io_in_arena,
                                     .separates_scratch = code->separates_scratch,
                                     .slice_work = code->slice_work,
                                     .uses_blis = code->uses_blis,
                                     .may_flush_bf16 = compiled->quantization.mode == QUANTIZE_BF16,
                                     .memory_budget = economy.memory_budget,
                                     .trace_hook = trace_hook};
    compiled->program = lower_variants(variants, &compiled->interface.symbols, &lowering);
    compiled->program.code->small_code = lowering.small_code;
    compiled->program.code->weights_section = code->weights_section;
    if (code->tests_itself)
        self_test_add(&compiled->program, &compiled->interface, compiled->module, compiled->target);
    fingerprint_add(&compiled->program, &compiled->interface, compiled->target);
    descriptor_add(&compiled->program, &compiled->interface);
    /* After the fingerprint, so that no file's name changes the object. */
    compiled->interface.origin = code->origin;
}

static void dump_loops(struct compilation *compiled)
{
    if (compiled->dump.folder)
        dump_text(&compiled->dump, "lower", "loop", loop_module_text(compiled->program.code));
}

static struct bytes emit_source(struct compilation *compiled, const struct output_options *output)
{
    dump_loops(compiled);
    struct c_source source =
        c_source_of(compiled->program.code, &compiled->interface, file_name(output->header_path),
                    output->weights_path ? file_name(output->weights_path) : NULL);
    compiled->weights_source = source.weights;
    return source.code;
}

static piece_list emit_pieces(struct compilation *compiled)
{
    struct dump *dump = &compiled->dump;
    dump_loops(compiled);
    struct object_report report = {.wants_llvm_text = dump->folder != NULL};
    piece_list object = backend_emit_pieces(compiled->program.code, compiled->target, &report);
    if (report.llvm_text)
        dump_text(dump, "backend", "ll", report.llvm_text);
    compiled->code_bytes = report.code_bytes;
    compiled->program.memory.stack_bytes = report.stack_bytes;
    return object;
}

struct bytes emit_object(struct compilation *compiled)
{
    return pieces_joined(compiled->module->arena, emit_pieces(compiled));
}

piece_list run_back_end(struct compilation *compiled, const struct output_options *output)
{
    if (compiled->options.emits_c)
        return one_piece(compiled->module->arena, emit_source(compiled, output));
    return emit_pieces(compiled);
}
