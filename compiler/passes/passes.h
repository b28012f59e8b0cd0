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

#endif
