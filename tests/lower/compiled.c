#include "lower/compiled.h"

#include "backend/backend.h"
#include "backend/jit.h"
#include "backend/machine.h"
#include "hlo/parse.h"
#include "hlo/print.h"
#include "hlo/verify.h"
#include "passes/passes.h"
#include "support/integer.h"
#include "support/text.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { POISON = 0xff };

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
    *target = machine_resolve(test_arena, NULL, NULL, NULL);
    index %= MACHINE_COUNT;
    target->vector_bytes = machines[index].vector_bytes;
    target->vector_registers = machines[index].registers;
    target->has_masked_memory = machines[index].has_masked_memory;
    target->has_operating_system = !machines[index].is_bare;
    target->is_microcontroller = machines[index].is_microcontroller;
    if (target->is_microcontroller || target->vector_bytes == 0)
        target->dot_unit_count = 0;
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

static void verify(void *context, const char *pass, const struct hlo_module *module)
{
    (void)context;
    module->diag->subject = pass;
    hlo_verify(module);
    module->diag->subject = NULL;
}

struct program lowered(struct hlo_module *module, struct lower_options options)
{
    static const struct entry_symbols entry = {
        .run = "run", .invoke = "invoke", .invoke_parallel = "invoke_parallel"};
    run_passes(module, &(struct pass_options){.target = options.target,
                                              .small_code = options.small_code,
                                              .io_in_arena = options.io_in_arena,
                                              .memory_budget = options.memory_budget,
                                              .observe = verify});
    return lower_module(module, &(struct program_symbols){.init = "init", .entries = &entry},
                        &options);
}

typedef VEC(char *) page_list;

/* Poisoned memory that ends where a forbidden page begins. */
static char *guarded(page_list *guards, size_t bytes)
{
    int64_t page = sysconf(_SC_PAGESIZE);
    char *memory = arena_array(test_arena, bytes + 2 * (size_t)page, 1);
    char *guard = memory + bytes + floor_mod(-(int64_t)(uintptr_t)(memory + bytes), page);
    ck_assert_int_eq(mprotect(guard, (size_t)page, PROT_NONE), 0);
    VEC_PUSH(test_arena, guards, guard);
    return memset(guard - bytes, POISON, bytes);
}

/* In place of the pool, and in an order that no task may rely on. */
static void run_tasks_backward(void *pool, void (*task)(void *, size_t), void *context,
                               size_t count)
{
    (void)pool;
    while (count > 0)
        task(context, --count);
}

static void move_into_arena(const struct hlo_entry *entry, char *arena, const int64_t *offsets,
                            const struct literal *const *inputs, const void **sources,
                            void **results)
{
    for (int i = 0; i < entry->input_names.count; i++)
        sources[i] = memcpy(arena + offsets[i], inputs[i]->data, literal_bytes(inputs[i]));
    for (int i = 0; i < entry->output_names.count; i++)
        results[i] = arena + offsets[entry->input_names.count + i];
}

int run_compiled(struct hlo_module *module, struct lower_options options,
                 const struct literal *const *inputs, int steps, const struct literal **outputs)
{
    const struct hlo_entry *entry = module->entries.at[0];
    page_list guards = {0};
    const void **sources = ARENA_ARRAY(test_arena, const void *, entry->input_names.count);
    void **results = ARENA_ARRAY(test_arena, void *, entry->output_names.count);
    for (int i = 0; i < entry->input_names.count; i++)
        sources[i] = memcpy(guarded(&guards, literal_bytes(inputs[i])), inputs[i]->data,
                            literal_bytes(inputs[i]));
    for (int i = 0; i < entry->output_names.count; i++) {
        const struct hlo_node *result = entry->graph->results.at[i];
        struct literal *output = literal_new(test_arena, result->type, result->dims);
        results[i] = output->data = guarded(&guards, literal_bytes(output));
        outputs[i] = output;
    }

    struct program program = lowered(module, options);
    struct memory_layout memory = program.memory;
    char *arena = guarded(&guards, (size_t)round_up(memory.arena_bytes, memory.arena_align));
    struct target loadable = *options.target;
    loadable.has_operating_system = true;
    struct jit *jit = jit_load(test_arena, backend_emit_object(program.code, &loadable, NULL));
    jit_define(jit, "tfcc_pool_run", (jit_function *)run_tasks_backward);
    int status = ((int (*)(void *))jit_find(jit, "init"))(arena);
    for (int step = 0; step < steps && status == 0; step++) {
        memset(arena + memory.state_bytes, POISON,
               (size_t)(memory.arena_bytes - memory.state_bytes));
        if (options.io_in_arena)
            move_into_arena(entry, arena, memory.tensor_offsets[0], inputs, sources, results);
        if (options.threads)
            status = ((int (*)(void *, void *, const void **, void **))jit_find(
                jit, "invoke_parallel"))(NULL, arena, sources, results);
        else
            status = ((int (*)(void *, const void **, void **))jit_find(jit, "invoke"))(
                arena, sources, results);
    }
    jit_unload(jit);

    for (int i = 0; options.io_in_arena && i < entry->output_names.count; i++)
        memcpy(outputs[i]->data, results[i], literal_bytes(outputs[i]));
    for (int i = 0; !options.io_in_arena && i < entry->input_names.count; i++)
        ck_assert_msg(memcmp(sources[i], inputs[i]->data, literal_bytes(inputs[i])) == 0,
                      "input %d was written", i);
    for (int i = 0; i < guards.count; i++)
        ck_assert_int_eq(
            mprotect(guards.at[i], (size_t)sysconf(_SC_PAGESIZE), PROT_READ | PROT_WRITE), 0);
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
