#include "driver/stages/variants.h"

#include "passes/batches/check_batches.h"
#include "passes/tile_rules.h"

#include <inttypes.h>

struct dims batch_sizes(const struct code_options *code, const struct import_options *import)
{
    return code->batch_sizes.count ? code->batch_sizes : DIMS(import->batch);
}

struct import_attempt {
    struct arena *arena;
    struct import_options options;
    struct hlo_module *module;
};

static void try_importing(void *context)
{
    struct import_attempt *import = context;
    import->module = import_model(import->arena, &import->options);
}

static struct hlo_module *import_at(const struct variant_queue *queue, int size)
{
    struct diag *diag = queue->arena->diag;
    struct import_attempt import = {queue->arena, *queue->import, NULL};
    import.options.batch = queue->variants.batch_sizes.at[size];
    if (diag_try(diag, try_importing, &import))
        return import.module;
    if (size > 0)
        diag_report(
            diag, "  That is with a batch of %" PRId64 "; the model does take one of %" PRId64 ".",
            import.options.batch, queue->import->batch);
    diag_abandon(diag);
}

static struct interface interface_of_sizes(struct hlo_module *const *modules,
                                           const struct code_options *code)
{
    struct interface interface = interface_of(modules[0], code->name, code->threads > 0);
    if (code->batch_sizes.count > 1)
        interface_add_batches(&interface, modules[1], code->batch_sizes);
    interface_add_ways(modules[0]->arena, &interface,
                       (code->slice_work ? WAY_SLICE : 0) |
                           (code->separates_scratch ? WAY_WITH_SCRATCH : 0));
    if (code->counts_kernels)
        interface.symbols.clock = text_format(modules[0]->arena, "%s_profile_clock", code->name);
    return interface;
}

struct variant_queue import_variants(struct arena *arena, const struct import_options *import,
                                     struct compilation *compiled)
{
    struct dims sizes = batch_sizes(&compiled->options, import);
    struct hlo_module **modules = ARENA_ARRAY(arena, struct hlo_module *, sizes.count);
    struct variant_queue queue = {arena, import, modules, .variants.batch_sizes = sizes};
    for (int size = 0; size < sizes.count; size++) {
        modules[size] = import_at(&queue, size);
        if (sizes.count > 1 && modules[size]->sizes.origins.count > 0)
            diag_raise(arena->diag,
                       "%s: --batch takes no list where a size is decided at run time, as that of "
                       "'%s' is; leave the batch to run time too, with --input NAME=batch,... and "
                       "--dim batch=1..%" PRId64,
                       import->model_path, modules[size]->sizes.origins.at[0]->name,
                       sizes.at[sizes.count - 1]);
    }
    if (sizes.count > 1)
        check_batches(modules, sizes);
    dump_hlo(&compiled->dump, "import", modules[0]);
    compiled->module = modules[0];
    compiled->interface = interface_of_sizes(modules, &compiled->options);
    return queue;
}

static unsigned products_of(const struct hlo_graph *graph)
{
    unsigned products = 0;
    for (int id = 0; id < graph->nodes.count; id++) {
        const struct hlo_node *node = graph->nodes.at[id];
        if (hlo_class_of(node) == HLO_CLASS_CONTRACTION && dtype_is(node->type, TYPES_INTEGER))
            products |= INTEGER_PRODUCTS;
        if (is_bf16_product(node))
            products |= BF16_PRODUCTS;
        for (int i = 0; i < node->attrs->graph_count; i++)
            products |= products_of(node->attrs->graphs[i]);
    }
    return products;
}

static struct cpu_plan plan_cpus(struct compilation *compiled)
{
    const struct hlo_module *module = compiled->module;
    unsigned products = 0;
    for (int i = 0; i < module->entries.count; i++)
        products |= products_of(module->entries.at[i]->graph);
    struct cpu_plan plan = cpu_plan_for(module->arena, compiled->target, products);
    if (compiled->options.skips_cpu_check)
        plan.variants.at[0].needs = (struct cpu_needs){0};
    for (int cpu = 0; plan.chooses && cpu < plan.variants.count; cpu++)
        VEC_PUSH(module->arena, &compiled->interface.cpus, plan.variants.at[cpu].target.cpu);
    return plan;
}

struct hlo_module *next_variant(struct variant_queue *queue, struct compilation *compiled,
                                struct pass_options *passes)
{
    struct variants *variants = &queue->variants;
    int taken = variants->modules.count;
    int cpu = taken / variants->batch_sizes.count, size = taken % variants->batch_sizes.count;
    /* Which CPUs are worth a variant depends on what the passes made of the first. */
    if (taken == 1)
        variants->cpus = plan_cpus(compiled);
    if (taken > 0) {
        if (cpu == variants->cpus.variants.count)
            return NULL;
        passes->target = &variants->cpus.variants.at[cpu].target;
        passes->observe = NULL;
    }
    struct hlo_module *module = cpu == 0 ? queue->by_size[size] : import_at(queue, size);
    VEC_PUSH(queue->arena, &variants->modules, module);
    return module;
}
