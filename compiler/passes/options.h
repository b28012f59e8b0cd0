/* What the caller may choose about the passes. */
#ifndef TFCC_PASSES_OPTIONS_H
#define TFCC_PASSES_OPTIONS_H

#include "hlo/graph.h"
#include "target/target.h"

struct pass_options {
    const struct target *target;
    bool small_code; /* -Os */
    bool io_in_arena;
    bool has_batch_list; /* so modules for other batch sizes will share its weights */
    bool is_quantizing;  /* so a layer's input must keep its value, whose range may be on file */
    bool keeps_integer_widths; /* any integer weights are the file's, and must not grow */
    bool has_no_nans; /* its layers will read integers, so a weight of zero may stand for none */
    int64_t
        memory_budget; /* as in lower/options.h. With 0, a microcontroller gets the least memory */
    bool is_austere;   /* even slow kernels and repeated work are better than a larger arena */
    const char *skipped; /* for tests: the passes to leave out, with spaces between. May be NULL */
    /* Called after each pass, to dump or verify. May be NULL. */
    void (*observe)(void *context, const char *pass, const struct hlo_module *module);
    void *context;
};

/* The most bytes that the passes should plan for: INT64_MAX where only speed counts. */
int64_t memory_goal(const struct pass_options *options);

#endif
