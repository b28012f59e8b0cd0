/* The passes: each takes HLO to HLO of the same meaning. pipeline.c lists them in order. */
#ifndef TFCC_PASSES_PASSES_H
#define TFCC_PASSES_PASSES_H

#include "passes/options.h"

/* The pipeline's two halves, between which a model is quantized. The result is what lower.h takes.
 */
void run_simplifications(struct hlo_module *module, const struct pass_options *options);
void run_target_passes(struct hlo_module *module, const struct pass_options *options);

/* Afterwards, no op but a while or a conditional has an empty operand. */
void remove_empty_tensors(struct hlo_module *module, const struct pass_options *options);

/* Lets a float layer read the f16 or s8 weights that the model widens for it. */
void keep_weights_narrow(struct hlo_module *module, const struct pass_options *options);

/* Computes what depends on no input, and removes the checks that hold. */
void fold_constants(struct hlo_module *module, const struct pass_options *options);

/* Common subexpressions, equal constants among them. */
void merge_duplicates(struct hlo_module *module, const struct pass_options *options);

/* Turns SpaceToBatchND around a convolution into dilation. */
void recover_dilation(struct hlo_module *module, const struct pass_options *options);

/* Local identities: of arithmetic, data movement, padding, and where transposes and reshapes go. */
void simplify(struct hlo_module *module, const struct pass_options *options);

/* Marks the parts of values that no result depends on, for `simplify` to cut away. */
void trim_unused(struct hlo_module *module, const struct pass_options *options);

/* Moves scales and shifts into the weights and the bias of dots and convolutions. */
void fold_weights(struct hlo_module *module, const struct pass_options *options);

/* Breaks up the Fourier transforms that one kernel would do badly. */
void expand_fft(struct hlo_module *module, const struct pass_options *options);

/* Afterwards, no node is complex. A complex input, output or variable becomes floats with a last
 * axis of 2. It follows expand_fft, which makes complex values. */
void split_complex(struct hlo_module *module, const struct pass_options *options);

/* Afterwards, 16-bit floats are only moved, selected, bitcast, and converted to and from f32. */
void widen_halves(struct hlo_module *module, const struct pass_options *options);

/* Inlines decided branches and loops, moves constants in and invariant work out, and drops the
 * values that they need not pass. */
void simplify_control(struct hlo_module *module, const struct pass_options *options);

/* Merges equal loop counters, and decides the comparisons and checks that their ranges settle. */
void bound_counters(struct hlo_module *module, const struct pass_options *options);

/* Multiplies a recurrent cell's inputs by its weights for all steps at once, before the loop. */
void hoist_cell_inputs(struct hlo_module *module, const struct pass_options *options);

/* Rewrites a convolution with input dilation so that it multiplies no inserted zeros. */
void split_transposed_convolutions(struct hlo_module *module, const struct pass_options *options);

/* Marks the convolutions whose users and filters can bear the rounding of Winograd's method. */
void allow_winograd(struct hlo_module *module, const struct pass_options *options);

/* Copies the input of a convolution of very few channels, with a row for each channel of a line. */
void separate_planes(struct hlo_module *module, const struct pass_options *options);

/* Removes the channels between layers that are constant, or that no result depends on. */
void remove_dead_channels(struct hlo_module *module, const struct pass_options *options);

/* Sums in 32 bits in place of 64, where the weights prove that they fit. */
void narrow_sums(struct hlo_module *module, const struct pass_options *options);

/* Quantizes scaled integers in fewer float32 instructions, with the same results. */
void cheapen_rounding(struct hlo_module *module, const struct pass_options *options);

/* Stores each 8-bit tensor as s8 or as u8, whichever suits the kernels that read it. */
void choose_storage(struct hlo_module *module, const struct pass_options *options);

/* Replaces long arithmetic on one 8-bit tensor by a table. */
void tabulate_bytes(struct hlo_module *module, const struct pass_options *options);

/* Rescales by known multipliers in the fewest instructions that give the same integers. */
void cheapen_fixed_point(struct hlo_module *module, const struct pass_options *options);

/* Stores in 8 bits the s16 or f16 weights that are among 256 neighbouring integers. */
void offset_weights(struct hlo_module *module, const struct pass_options *options);

/* Where the target multiplies only s16, gives a convolution its bytes widened ahead. */
void widen_inputs(struct hlo_module *module, const struct pass_options *options);

/* Runs a 1x1 convolution before the upsampling that it reads. */
void upsample_late(struct hlo_module *module, const struct pass_options *options);

/* Gives each reader of widened integers a conversion of its own, so that they are stored narrow. */
void repeat_widenings(struct hlo_module *module, const struct pass_options *options);

/* Where memory is the goal, moves work into the loop that reads its result. */
void sink_into_loops(struct hlo_module *module, const struct pass_options *options);

/* Makes a constant that repeats another's elements a view of that one. */
void share_weights(struct hlo_module *module, const struct pass_options *options);

/* Lets a product of values that were bf16 read them so, if the target has an instruction for it. */
void narrow_products(struct hlo_module *module, const struct pass_options *options);

/* Stores the f32 weights of large models in 16 bits, where that changes none of them. */
void halve_weights(struct hlo_module *module, const struct pass_options *options);

/* Gives a window op a padded copy of its input where its kernel would handle the edges badly. */
void expose_padding(struct hlo_module *module, const struct pass_options *options);

/* Where memory is the goal, reduces within each row first, which a band can do. */
void split_reductions(struct hlo_module *module, const struct pass_options *options);

/* Gives thousands of slices of one value their starts as operands, so that they share kernels. */
void index_slices(struct hlo_module *module, const struct pass_options *options);

/* Moves the reshapes and transposes out from between attention's two dots, so that they can fuse.
 */
void orient_attention(struct hlo_module *module, const struct pass_options *options);

/* Groups the ops into kernels. Afterwards a graph holds only fusions, parameters, constants,
 * control, trims, and reshapes and concatenations that are a matter of addresses. */
void fuse(struct hlo_module *module, const struct pass_options *options);

/* Lets each fused kernel stop at the real sizes. Afterwards there are no trims. */
void limit_kernels(struct hlo_module *module, const struct pass_options *options);

/* Joins runs of fused kernels into bands, which keep their inner values a few rows high. */
void form_bands(struct hlo_module *module, const struct pass_options *options);

/* Orders the kernels so that updates can work in place. */
void read_before_updates(struct hlo_module *module, const struct pass_options *options);

/* Orders a fused graph's nodes for a lower peak of memory. The next sweep undoes it. */
void order_for_memory(struct hlo_module *module, const struct pass_options *options);

#endif
