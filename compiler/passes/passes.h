/* The passes: each takes HLO to HLO of the same meaning. pipeline.c lists them in order. */
#ifndef TFCC_PASSES_PASSES_H
#define TFCC_PASSES_PASSES_H

#include "hlo/graph.h"
#include "target/target.h"

struct pass_options {
    const struct target *target;
    bool small_code; /* -Os */
    /* Called after each pass, to dump or verify. May be NULL. */
    void (*observe)(void *context, const char *pass, const struct hlo_module *module);
    void *context;
};

/* Runs the whole pipeline. The result is what lower_module takes. */
void run_passes(struct hlo_module *module, const struct pass_options *options);

/* Afterwards, no op but a while or a conditional has an empty operand. */
void remove_empty_tensors(struct hlo_module *module, const struct pass_options *options);

/* Computes what depends on no input, and removes the checks that hold. */
void fold_constants(struct hlo_module *module, const struct pass_options *options);

/* Common subexpressions, equal constants among them. */
void merge_duplicates(struct hlo_module *module, const struct pass_options *options);

/* Turns SpaceToBatchND around a convolution into dilation. It needs the graph as imported. */
void recover_dilation(struct hlo_module *module, const struct pass_options *options);

/* Local identities: of arithmetic, data movement, padding, and where transposes and reshapes go. */
void simplify(struct hlo_module *module, const struct pass_options *options);

/* Moves scales and shifts into the weights and the bias of dots and convolutions. */
void fold_weights(struct hlo_module *module, const struct pass_options *options);

#endif
