#include "driver/options/conflicts.h"

#include <inttypes.h>
#include <math.h>

void check_quantize_options(struct arena *arena, const struct quantize_choices *choices)
{
    const struct {
        const char *name;
        bool is_given, needs_ranges;
    } dependents[] = {
        {"--calibration", choices->calibration_files.count > 0, false},
        {"--keep-float", choices->kept.count > 0, false},
        {"--ranges", choices->ranges_path != NULL, true},
        {"--save-ranges", choices->saved_ranges_path != NULL, true},
        {"--quantize-io", choices->quantizes_io, true},
    };
    for (size_t i = 0; i < COUNT_OF(dependents); i++)
        if (dependents[i].is_given && (dependents[i].needs_ranges ? !has_fixed_ranges(choices->mode)
                                                                  : choices->mode == QUANTIZE_NONE))
            diag_raise(arena->diag, "%s needs --quantize int8%s", dependents[i].name,
                       dependents[i].needs_ranges ? " or int16" : ", or another mode");
    if (choices->least_snr && isfinite(*choices->least_snr) &&
        choices->calibration_files.count == 0)
        diag_raise(
            arena->diag,
            "--min-snr judges the error on samples, so it needs --quantize and --calibration");
    if (choices->saved_ranges_path &&
        (choices->ranges_path || choices->calibration_files.count == 0))
        diag_raise(arena->diag, "--save-ranges writes what calibration finds, so it needs "
                                "--calibration and takes no --ranges");
}

void refuse_lists(struct arena *arena, const struct code_options *code, const struct target *target,
                  const char *circumstance)
{
    if (target->better || code->batch_sizes.count > 1)
        diag_raise(arena->diag, "%s takes no list %s", target->better ? "--cpu" : "--batch",
                   circumstance);
}

static void check_slices(struct arena *arena, const struct code_options *code,
                         const struct target *target)
{
    /* A smaller slice would be mostly the work of stopping and going on. */
    enum { LEAST_SLICE_WORK = 1000, MOST_SLICE_WORK = 1000000000 };
    if (code->slice_work < LEAST_SLICE_WORK || code->slice_work > MOST_SLICE_WORK)
        diag_raise(arena->diag, "--slice takes from %d to %d instructions, but found %" PRId64,
                   LEAST_SLICE_WORK, MOST_SLICE_WORK, code->slice_work);
    if (code->threads || code->uses_blis)
        diag_raise(arena->diag, "--slice cannot stop the work of %s; leave one of the two out",
                   code->threads ? "--threads" : "--blis");
    if (code->counts_kernels)
        diag_raise(arena->diag, "--profile would count the time between slices; leave --slice out");
    refuse_lists(arena, code, target, "with --slice");
}

void check_variant_options(struct arena *arena, const struct code_options *code,
                           const struct target *target)
{
    if (code->slice_work)
        check_slices(arena, code, target);
    if (code->inlines_weights && !code->emits_c)
        diag_raise(arena->diag,
                   "--inline-weights needs --emit c; an object always holds its weights");
    if (code->separates_scratch)
        refuse_lists(arena, code, target, "with --separate-scratch");
    if (code->io_in_arena)
        refuse_lists(arena, code, target,
                     "with --io-in-arena, since each variant would place the tensors differently");
    if (code->counts_kernels)
        refuse_lists(arena, code, target, "with --profile, which counts one variant's kernels");
    if (target->better && code->emits_c)
        refuse_lists(arena, code, target, "with --emit c, whose code is the same for any CPU");
    if (target->better && code->skips_cpu_check)
        refuse_lists(arena, code, target, "with --no-cpu-check, since the check is what chooses");
}
