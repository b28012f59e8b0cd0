#include "lower/compiled.h"

#include "backend/c/source.h"
#include "backend/interface/descriptor.h"
#include "backend/interface/fingerprint.h"
#include "backend/interface/header.h"
#include "backend/llvm/machine.h"
#include "backend/llvm/object.h"
#include "harness/guarded_weights.h"
#include "harness/pipeline.h"
#include "harness/scratch.h"
#include "hlo/parse.h"
#include "hlo/print.h"
#include "hlo/verify.h"
#include "passes/passes.h"
#include "support/text.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

struct lower_options test_machine(int index)
{
    static const struct {
        int vector_bytes, registers, threads;
        bool has_masked_memory, is_bare, is_microcontroller, small_code, io_in_arena;
    } machines[MACHINE_COUNT] = {
        {.vector_bytes = 32, .registers = 16},
        {.vector_bytes = 64, .registers = 32, .has_masked_memory = true},
        {.vector_bytes = 16, .registers = 16, .threads = 2},
        {.vector_bytes = 0, .registers = 32, .is_bare = true, .io_in_arena = true},
        {.vector_bytes = 32, .registers = 16, .small_code = true, .io_in_arena = true},
        {.vector_bytes = 32, .registers = 16, .threads = 3},
        {.vector_bytes = 16, .registers = 8, .is_bare = true, .is_microcontroller = true},
    };
    struct target *target = ARENA_NEW(test_arena, struct target);
    *target = machine_named(test_arena, (struct machine_names){0});
    index %= MACHINE_COUNT;
    target->vector_bytes = machines[index].vector_bytes;
    target->vector_registers = machines[index].registers;
    target->has_masked_memory = machines[index].has_masked_memory;
    target->has_operating_system = !machines[index].is_bare;
    target->is_microcontroller = machines[index].is_microcontroller;
    if (target->is_microcontroller || target->vector_bytes == 0)
        target->dot_unit_count = target->bf16_unit_count = 0;
    target->has_fma &= target->vector_bytes != 16;
    target->widens_halves &= target->vector_bytes != 16;
    /* Tiny caches, so that small tensors are cut into blocks, bands and shares. */
    target->l1_bytes = 256;
    target->l2_bytes = 16384;
    return (struct lower_options){.target = target,
                                  .small_code = machines[index].small_code,
                                  .io_in_arena = machines[index].io_in_arena,
                                  .threads = machines[index].threads};
}

static const struct dot_unit *spelt_out(struct arena *arena, const struct dot_unit *units,
                                        int count)
{
    struct dot_unit *plain = ARENA_ARRAY(arena, struct dot_unit, count);
    for (int i = 0; i < count; i++) {
        plain[i] = units[i];
        plain[i].instruction = DOT_BY_LANES;
    }
    return plain;
}

struct target imitation(struct arena *arena, const struct target *host, struct target other)
{
    other.dot_units = spelt_out(arena, other.dot_units, other.dot_unit_count);
    other.bf16_units = spelt_out(arena, other.bf16_units, other.bf16_unit_count);
    other.triple = host->triple;
    other.cpu = host->cpu;
    other.features = host->features;
    other.family = host->family;
    other.abi = host->abi;
    other.format = host->format;
    other.pointer_bytes = host->pointer_bytes;
    other.widens_halves &= host->widens_halves;
    return other;
}

static void verify(void *context, const char *pass, const struct hlo_module *module)
{
    (void)context;
    module->diag->subject = pass;
    hlo_verify(module);
    module->diag->subject = NULL;
}

/* Nothing chooses among the CPUs, so the first one's code runs. */
static struct program lowered_for_list(const struct hlo_module *module,
                                       const struct program_symbols *symbols,
                                       const struct lower_options *options)
{
    struct variants variants = {.batch_sizes = DIMS(1)};
    for (const struct target *cpu = options->target; cpu; cpu = cpu->better) {
        VEC_PUSH(module->arena, &variants.cpus.variants, (struct cpu_variant){.target = *cpu});
        VEC_PUSH(module->arena, &variants.modules, module);
    }
    return lower_variants(&variants, symbols, options);
}

static struct program lowered_as(struct hlo_module *module, const struct recipe *recipe,
                                 const struct program_symbols *symbols)
{
    const struct lower_options *options = &recipe->options;
    run_passes(module, &(struct pass_options){.target = options->target,
                                              .small_code = options->small_code,
                                              .io_in_arena = options->io_in_arena,
                                              .memory_budget = options->memory_budget,
                                              .skipped = recipe->skipped_passes,
                                              .observe = verify});
    struct program program = options->target->better ? lowered_for_list(module, symbols, options)
                                                     : lower_module(module, symbols, options);
    program.code->small_code = options->small_code;
    return program;
}

struct program lowered(struct hlo_module *module, struct lower_options options)
{
    static const struct entry_symbols entries[] = {
        {.run = "run", .invoke = "invoke", .invoke_parallel = "invoke_parallel"},
        {.run = "run2", .invoke = "invoke2", .invoke_parallel = "invoke_parallel2"}};
    assert(module->entries.count <= (int)COUNT_OF(entries));
    return lowered_as(module, &(struct recipe){.options = options},
                      &(struct program_symbols){.init = "init", .entries = entries});
}

static void write_files(const struct program *program, struct interface *interface,
                        const struct target *target, bool emits_c)
{
    fingerprint_add(program, interface, target);
    descriptor_add(program, interface);
    const struct output_file files[] = {
        {scratch_path("m.h"), header_text(test_arena, interface, &program->memory, target)},
        {scratch_path(emits_c ? "m.c" : "m.o"),
         emits_c ? c_source_of(program->code, interface, "m.h", NULL).code
                 : backend_emit_object(program->code, target, NULL)},
    };
    file_write_all(test_arena, files, (int)COUNT_OF(files));
}

void write_compiled(struct hlo_module *module, struct lower_options options, bool emits_c)
{
    struct interface interface = interface_of(module, "m", options.threads > 0);
    struct program program =
        lowered_as(module, &(struct recipe){.options = options}, &interface.symbols);
    write_files(&program, &interface, options.target, emits_c);
}

static struct bytes object_from_c(const char *compiler)
{
    const char *command = text_format(test_arena, "cd %s && %s -fPIC -pipe -c m.c",
                                      text_shell_word(test_arena, scratch_path("")), compiler);
    if (system(command) != 0) // NOLINT(cert-env33-c)
        diag_raise(test_arena->diag, "the C source does not compile");
    return file_read(test_arena, scratch_path("m.o"));
}

/* In place of the pool, and in an order that no task may rely on. */
static void run_tasks_backward(void *pool, void (*task)(void *, size_t), void *context,
                               size_t count)
{
    (void)pool;
    while (count > 0)
        task(context, --count);
}

struct loaded load_compiled(struct hlo_module *module, const struct recipe *recipe)
{
    struct interface interface = interface_of(module, "m", recipe->options.threads > 0);
    struct program program = lowered_as(module, recipe, &interface.symbols);
    struct target loadable = *recipe->options.target;
    loadable.has_operating_system = true;
    if (recipe->c_compiler)
        write_files(&program, &interface, recipe->options.target, true);
    else
        redirect_weights(program.code);
    struct jit *jit = jit_load(
        test_arena, recipe->c_compiler ? object_from_c(recipe->c_compiler)
                                       : backend_emit_object(program.code, &loadable, NULL));
    jit_define(jit, "tfcc_pool_run", (jit_function *)run_tasks_backward);
    jit_define(jit, "guarded_weights", (jit_function *)guarded_weights);
    return (struct loaded){jit, interface, program};
}

/* The sizes of a sized entry follow its tensors, in each list. */
static int invoke(const struct loaded *model, bool is_parallel, char *arena, const void **sources,
                  void **results)
{
    const struct entry_symbols *symbols = model->interface.symbols.entries;
    const struct interface_entry *entry = model->interface.entries.at;
    is_parallel &= symbols->invoke_parallel != NULL;
    jit_function *function =
        jit_find(model->jit, is_parallel ? symbols->invoke_parallel : symbols->invoke);
    const void **source_sizes = sources + entry->inputs.count;
    void **result_sizes = results + entry->outputs.count;
    if (entry->is_sized && is_parallel)
        return ((int (*)(void *, void *, const void **, const void **, void **, void **))function)(
            NULL, arena, sources, source_sizes, results, result_sizes);
    if (entry->is_sized)
        return ((int (*)(void *, const void **, const void **, void **, void **))function)(
            arena, sources, source_sizes, results, result_sizes);
    if (is_parallel)
        return ((int (*)(void *, void *, const void **, void **))function)(NULL, arena, sources,
                                                                           results);
    return ((int (*)(void *, const void **, void **))function)(arena, sources, results);
}

/* The tensors and, for a sized entry, one for the sizes of each. */
static interface_tensor_list with_sizes(interface_tensor_list tensors, bool is_sized)
{
    interface_tensor_list all = {0};
    for (int i = 0; i < tensors.count; i++)
        VEC_PUSH(test_arena, &all, tensors.at[i]);
    for (int i = 0; i < tensors.count && is_sized; i++) {
        int64_t rank = tensors.at[i].dims.count;
        VEC_PUSH(test_arena, &all,
                 ((struct interface_tensor){
                     .type = DTYPE_S64, .dims = DIMS(rank), .bytes = rank * (int64_t)sizeof rank}));
    }
    return all;
}

static int run_once(const struct loaded *model, struct guards guards, bool is_parallel,
                    const struct literal *const *inputs, int steps, const struct literal **outputs)
{
    struct interface_entry *entry =
        arena_copy(test_arena, model->interface.entries.at, sizeof *entry);
    entry->inputs = with_sizes(entry->inputs, entry->is_sized);
    entry->outputs = with_sizes(entry->outputs, entry->is_sized);
    const struct memory_layout *memory = &model->program.memory;
    const int64_t *offsets = memory->tensor_offsets ? memory->tensor_offsets[0] : NULL;
    guard_weights(&guards, model->program.code);
    char *arena = guarded(&guards, memory->arena_bytes, memory->arena_align);
    void **sources = ARENA_ARRAY(test_arena, void *, entry->inputs.count);
    void **results = ARENA_ARRAY(test_arena, void *, entry->outputs.count);
    for (int i = 0; i < entry->inputs.count; i++)
        sources[i] = offsets ? arena + offsets[i] : guarded(&guards, entry->inputs.at[i].bytes, 1);
    for (int i = 0; i < entry->outputs.count; i++)
        results[i] = offsets ? arena + offsets[entry->inputs.count + i]
                             : guarded(&guards, entry->outputs.at[i].bytes, 1);

    int status = ((int (*)(void *))jit_find(model->jit, model->interface.symbols.init))(arena);
    if (model->interface.symbols.seed)
        ((int (*)(void *, uint64_t))jit_find(model->jit, model->interface.symbols.seed))(arena, 0);
    for (int step = 0; step < steps && status == 0; step++) {
        memset(arena + memory->state_bytes, guards.poison,
               (size_t)(memory->arena_bytes - memory->state_bytes));
        for (int i = 0; i < entry->inputs.count; i++)
            memcpy(sources[i], inputs[i]->data, literal_bytes(inputs[i]));
        const void *state = arena_copy(test_arena, arena, (size_t)memory->state_bytes);
        status = invoke(model, is_parallel, arena, (const void **)sources, results);
        if (status != 0 && memcmp(arena, state, (size_t)memory->state_bytes) != 0)
            diag_raise(test_arena->diag, "a failed run changed the state");
        for (int i = 0; !offsets && i < entry->inputs.count; i++)
            if (memcmp(sources[i], inputs[i]->data, literal_bytes(inputs[i])) != 0)
                diag_raise(test_arena->diag, "input %d was written", i);
    }
    for (int i = 0; i < entry->outputs.count; i++) {
        struct dims dims = entry->outputs.at[i].dims;
        if (entry->is_sized && status == 0 && i < entry->outputs.count / 2)
            memcpy(dims.at, results[entry->outputs.count / 2 + i],
                   (size_t)dims.count * sizeof *dims.at);
        struct literal *output = literal_new(test_arena, entry->outputs.at[i].type, dims);
        memcpy(output->data, results[i], literal_bytes(output));
        outputs[i] = output;
    }
    guards_release(&guards);
    return status;
}

/* Only the sign and payload of a NaN may differ. */
static bool same_numbers(const struct literal *a, const struct literal *b)
{
    if (literal_equal(a, b) || !dtype_is(a->type, TYPES_INEXACT))
        return literal_equal(a, b);
    struct literal left = {.type = dtype_part(a->type), .data = a->data}, right = left;
    right.data = b->data;
    for (int64_t i = 0; i < a->count << (left.type != a->type); i++) {
        double x = literal_float(&left, i), y = literal_float(&right, i);
        if (isnan(x) ? !isnan(y) : x != y || !signbit(x) != !signbit(y))
            return false;
    }
    return true;
}

int run_loaded(const struct loaded *model, const struct literal *const *inputs, int steps,
               const struct literal **outputs)
{
    int count = model->interface.entries.at->outputs.count *
                (model->interface.entries.at->is_sized ? 2 : 1);
    const struct literal **again = ARENA_ARRAY(test_arena, const struct literal *, count);
    int status = run_once(model, (struct guards){.poison = 0xff}, true, inputs, steps, outputs);
    bool agree = status == run_once(model, (struct guards){.poison = 0x42, .guards_starts = true},
                                    false, inputs, steps, again);
    for (int i = 0; i < count && status == 0; i++)
        agree &= same_numbers(outputs[i], again[i]);
    if (!agree)
        diag_raise(test_arena->diag, "the results depend on threads or on unwritten memory");
    return status;
}

int run_compiled(struct hlo_module *module, struct lower_options options,
                 const struct literal *const *inputs, int steps, const struct literal **outputs)
{
    struct loaded model = load_compiled(module, &(struct recipe){.options = options});
    int status = run_loaded(&model, inputs, steps, outputs);
    jit_unload(model.jit);
    return status;
}

void check_compiled(struct hlo_module *module, int machine, const struct literal *const *inputs,
                    double tolerance)
{
    const struct hlo_graph *graph = module->entries.at[0]->graph;
    const char *text = hlo_module_text(module, false);
    if (!inputs)
        inputs = random_arguments(&(struct random){(uint64_t)machine}, graph);
    const struct literal **wanted = evaluated(graph, inputs);
    int count = graph->results.count;
    const struct literal **found = ARENA_ARRAY(test_arena, const struct literal *, count);
    ck_assert_int_eq(run_compiled(module, test_machine(machine), inputs, 1, found), 0);
    for (int i = 0; i < count; i++)
        assert_close(found[i], wanted[i], tolerance,
                     text_format(test_arena, "result %d on machine %d of\n%.1500s", i,
                                 machine % MACHINE_COUNT, text));
}

void check_text(const char *text)
{
    for (int machine = 0; machine < MACHINE_COUNT; machine++)
        check_compiled(hlo_parse(test_arena, text), machine, NULL, 1e-5);
}

const char *kernel_kinds(const char *text, int machine)
{
    const struct loop_module *code =
        lowered(hlo_parse(test_arena, text), test_machine(machine)).code;
    struct text kinds = {.arena = test_arena};
    for (int i = 0; i < code->functions.count; i++) {
        const struct loop_function *function = code->functions.at[i];
        if (!function->is_exported)
            text_printf(&kinds, "%s%.*s", kinds.length ? " " : "",
                        (int)strcspn(function->name, "_"), function->name);
    }
    return text_string(&kinds);
}
