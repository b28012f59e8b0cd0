/* The passes, in order. Each also drops the code that it leaves dead. */
#include "passes/passes.h"

#include "support/progress.h"
#include "support/text.h"

struct pass {
    const char *name;
    void (*run)(struct hlo_module *module, const struct pass_options *options);
};

#define PASS(function) {#function, function}

static const struct pass simplifications[] = {
    PASS(expand_fft),
    PASS(split_complex),
    PASS(remove_empty_tensors),
    PASS(recover_dilation),
    PASS(keep_weights_narrow),
    PASS(widen_halves),
    PASS(merge_duplicates),
    PASS(simplify),
    PASS(recover_dilation), /* again, for NCHW, now that its transposes have merged */
    PASS(fold_constants),

    /* With the constants in plain view, more rules apply. */
    PASS(simplify_control),
    PASS(bound_counters),
    PASS(merge_duplicates),
    PASS(simplify),
    PASS(simplify_control),
    PASS(hoist_cell_inputs),
    PASS(fold_weights),
    PASS(split_transposed_convolutions),
    PASS(trim_unused),
    PASS(simplify),
    PASS(simplify_control),
    PASS(fold_constants),
    PASS(merge_duplicates),
};

static const struct pass target_passes[] = {
    PASS(upsample_late),
    PASS(remove_dead_channels),
    PASS(narrow_sums),
    PASS(cheapen_rounding),
    PASS(choose_storage),
    PASS(tabulate_bytes),
    PASS(cheapen_fixed_point),
    PASS(offset_weights),
    PASS(widen_inputs),
    PASS(narrow_products),
    PASS(sink_into_loops),
    PASS(share_weights),
    PASS(halve_weights),
    PASS(allow_winograd),
    PASS(separate_planes),
    PASS(expose_padding),
    PASS(split_reductions),
    PASS(index_slices),
    PASS(repeat_widenings),
    PASS(orient_attention),
    PASS(fuse),

    /* From here on, the graph is one of kernels. */
    PASS(limit_kernels),
    PASS(order_for_memory),
    PASS(form_bands),
    PASS(order_for_memory),
    PASS(read_before_updates),
};

static void run_list(struct hlo_module *module, const struct pass_options *options,
                     const char *stage, const struct pass *passes, int count)
{
    for (int i = 0; i < count; i++) {
        if (options->skipped && word_position(options->skipped, passes[i].name) >= 0)
            continue;
        progress_report(module->diag, stage, i, count);
        passes[i].run(module, options);
        if (options->observe)
            options->observe(options->context, passes[i].name, module);
    }
}

void run_simplifications(struct hlo_module *module, const struct pass_options *options)
{
    run_list(module, options, "optimizing the graph", simplifications, COUNT_OF(simplifications));
}

void run_target_passes(struct hlo_module *module, const struct pass_options *options)
{
    run_list(module, options, "forming kernels", target_passes, COUNT_OF(target_passes));
}
