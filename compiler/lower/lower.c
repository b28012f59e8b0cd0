/* Joins a model's variants into one program: their state, their weights, and the functions that a
 * caller sees. Those run on the architecture's baseline, and pick a variant's own. */
#include "lower/lower.h"

#include "lower/program/batch_loop.h"
#include "lower/program/cpu_choice.h"
#include "lower/program/entry_sized.h"
#include "lower/program/state.h"
#include "lower/program/variant.h"
#include "lower/program/weight_conflicts.h"
#include "lower/schedule/address_space.h"
#include "support/integer.h"

#include <inttypes.h>

struct joiner {
    const struct variants *variants;
    const struct program_symbols *symbols;
    struct lower_options options; /* with the target of the code being written */
    struct kernel_cache cache;
    struct weight_store *stores; /* for each CPU */
    struct variant *lowered;     /* as the modules are ordered */
    struct cpu_choice choice;
    struct program program;
};

/* Gives the functions that have no target yet the current one. */
static void claim_functions(const struct joiner *j)
{
    const struct loop_module *code = j->cache.code;
    for (int id = 0; id < code->functions.count && j->variants->cpus.baseline; id++)
        if (!code->functions.at[id]->target)
            code->functions.at[id]->target = j->options.target;
}

/* The largest size comes first, and so chooses how the weights are packed. Returns whether
 * another lowering would keep fewer copies of them. */
static bool lower_for_cpu(struct joiner *j, int cpu, struct memory_layout state)
{
    int sizes = j->variants->batch_sizes.count;
    j->options.target = &j->variants->cpus.variants.at[cpu].target;
    j->cache = (struct kernel_cache){.code = j->cache.code,
                                     .options = &j->options,
                                     .data = j->cache.data,
                                     .weights = &j->stores[cpu]};
    for (int at = (cpu + 1) * sizes - 1; at >= cpu * sizes; at--)
        j->lowered[at] = lower_variant(j->variants->modules.at[at], &j->cache, j->symbols, state);
    claim_functions(j);
    return resolve_weight_conflicts(j->cache.code->arena, &j->stores[cpu],
                                    j->lowered + (ptrdiff_t)cpu * sizes, sizes);
}

static void lower_for_all_cpus(struct joiner *j, struct memory_layout state)
{
    struct arena *arena = j->cache.code->arena;
    int cpus = j->variants->cpus.variants.count;
    struct literal_pool *pool = ARENA_NEW(arena, struct literal_pool);
    pool->has_several_cpus = cpus > 1;
    j->stores = ARENA_ARRAY(arena, struct weight_store, cpus);
    for (int cpu = 0; cpu < cpus; cpu++)
        j->stores[cpu] = (struct weight_store){
            arena, pool, .keeps_first_layout = j->variants->batch_sizes.count > 1};
    for (;;) {
        bool has_new_rules = false;
        for (int cpu = cpus - 1; cpu >= 0; cpu--) /* the best chooses the layout that all share */
            has_new_rules |= lower_for_cpu(j, cpu, state);
        if (!has_new_rules)
            return;
        j->cache =
            (struct kernel_cache){.code = loop_module_new(arena, j->options.target->pointer_bytes)};
    }
}

/* The first variant's, with room for any. */
static struct program joined_program(const struct joiner *j)
{
    struct program program = j->lowered[0].program;
    for (int at = 1; at < j->variants->modules.count; at++)
        if (j->lowered[at].program.memory.arena_bytes > program.memory.arena_bytes)
            program.memory = j->lowered[at].program.memory;
    return program;
}

static struct loop_function *for_any_cpu(struct joiner *j, int entry, enum entry_form form,
                                         int size)
{
    int cpus = j->variants->cpus.variants.count, sizes = j->variants->batch_sizes.count;
    struct loop_function **by_cpu = ARENA_ARRAY(j->cache.code->arena, struct loop_function *, cpus);
    for (int cpu = 0; cpu < cpus; cpu++)
        by_cpu[cpu] = j->lowered[cpu * sizes + size].entries[form][entry];
    return cpu_choice_add_switch(&j->choice, form, by_cpu);
}

static struct loop_function *for_any_count(struct joiner *j, int entry, enum entry_form form,
                                           struct loop_function *const *by_size)
{
    const struct variants *variants = j->variants;
    struct memory_layout *memory = &j->program.memory;
    int64_t used = 0;
    for (int at = 0; at < variants->modules.count; at += variants->batch_sizes.count)
        used = max64(used, j->lowered[at].program.memory.arena_bytes);
    struct batch_loop plan = batch_loop_plan(variants->modules.at[0]->entries.at[entry],
                                             variants->modules.at[1]->entries.at[entry],
                                             variants->batch_sizes, used, memory->arena_align);
    memory->arena_bytes = max64(memory->arena_bytes, plan.arena_end);
    return batch_loop_add(j->cache.code, j->options.target, &plan, form, by_size);
}

static void export_typed(struct joiner *j, int index, struct loop_function *steps, int way,
                         const char *symbol)
{
    const struct hlo_entry *entry = j->variants->modules.at[0]->entries.at[index];
    if (!entry->input_sizes) {
        entry_export(steps, symbol);
        return;
    }
    int64_t start = way & WAY_WITH_SCRATCH ? j->program.memory.scratch_offset : 0;
    int64_t end =
        entry_export_with_named_sizes(j->cache.code, j->options.target, entry, steps, symbol,
                                      joined_program(j).memory.arena_bytes - start);
    j->program.memory.arena_bytes = max64(j->program.memory.arena_bytes, start + end);
}

static void export_function(struct joiner *j, int index, struct loop_function *function,
                            const char *typed, const char *with_arrays)
{
    const struct hlo_entry *entry = j->variants->modules.at[0]->entries.at[index];
    if (typed)
        export_typed(j, index, function, WAY_PLAIN, typed);
    entry_export_with_arrays(j->cache.code, j->options.target, entry, function, with_arrays);
}

static void export_entry(struct joiner *j, int entry, enum entry_form form)
{
    const struct entry_symbols *symbols = &j->symbols->entries[entry];
    bool is_serial = form == FORM_SERIAL;
    struct loop_function *by_size[MAX_RANK] = {0};
    for (int size = 0; size < j->variants->batch_sizes.count; size++)
        by_size[size] = for_any_cpu(j, entry, form, size);
    export_function(j, entry, by_size[0], is_serial ? symbols->run : NULL,
                    is_serial ? symbols->invoke : symbols->invoke_parallel);
    if (j->variants->batch_sizes.count > 1)
        export_function(j, entry, for_any_count(j, entry, form, by_size),
                        is_serial ? symbols->run_batch : NULL,
                        is_serial ? symbols->invoke_batch : symbols->invoke_batch_parallel);
    for (int way = 0; way < WAY_COUNT && is_serial; way++)
        if (symbols->other_runs[way])
            export_typed(j, entry, j->lowered[0].ways[entry].functions[way], way,
                         symbols->other_runs[way]);
}

static void export_all(struct joiner *j, const struct hlo_module *module)
{
    const struct cpu_plan *cpus = &j->variants->cpus;
    if (cpus->baseline)
        j->options.target = cpus->baseline;
    j->choice = (struct cpu_choice){j->cache.code, cpus, j->program.memory.cpu_choice_offset, NULL};
    cpu_choice_add_check(&j->choice);
    for (int entry = 0; entry < module->entries.count; entry++) {
        export_entry(j, entry, FORM_SERIAL);
        if (j->options.threads > 0)
            export_entry(j, entry, FORM_PARALLEL);
    }
    if (j->symbols->refusal)
        entry_add_refusal(j->cache.code, j->options.target, j->symbols->refusal);
    add_init(module, &j->cache, j->symbols, &j->program.memory, j->choice.check);
    claim_functions(j);
}

static void check_reach(const struct program *program, const struct target *target)
{
    struct diag *diag = program->code->arena->diag;
    if ((uint64_t)program->memory.arena_bytes > dtype_highest(program->code->index_type))
        diag_raise(diag, "the model needs more working memory than the target can address; "
                         "use a smaller batch or smaller inputs");
    int64_t weights = loop_weight_bytes(program->code);
    if (weights > INT32_MAX && !target_has_far_data(target))
        diag_raise(diag,
                   "the weights take %" PRId64
                   " MiB, and only an object for x86-64 Linux or BSD can hold more than 2,048; "
                   "quantize the model, or make it smaller",
                   weights >> 20);
}

struct program lower_variants(const struct variants *variants,
                              const struct program_symbols *symbols,
                              const struct lower_options *options)
{
    const struct hlo_module *module = variants->modules.at[0];
    struct arena *arena = module->arena;
    struct joiner j = {
        .variants = variants,
        .symbols = symbols,
        .options = *options,
        .cache = {.code = loop_module_new(arena, options->target->pointer_bytes)},
        .lowered = ARENA_ARRAY(arena, struct variant, variants->modules.count),
    };
    for (int i = 0; i < variants->modules.count; i++)
        require_addressable(variants->modules.at[i], j.cache.code->index_type);
    lower_for_all_cpus(&j, lay_out_state(module, &variants->cpus));
    j.program = joined_program(&j);
    export_all(&j, module);
    check_reach(&j.program, options->target);
    return j.program;
}

struct program lower_module(const struct hlo_module *module, const struct program_symbols *symbols,
                            const struct lower_options *options)
{
    struct variants lone = {.batch_sizes = DIMS(1)};
    VEC_PUSH(module->arena, &lone.cpus.variants, (struct cpu_variant){.target = *options->target});
    VEC_PUSH(module->arena, &lone.modules, module);
    return lower_variants(&lone, symbols, options);
}
