/* Quantizing: a pass over a simplified module, before the target's passes.
 *
 * forms.h says what each node could become, plan.h decides, and integer_graph.h rewrites. What it
 * leaves is plain integer HLO, so the evaluator and every back end give the same bits. */
#ifndef TFCC_QUANTIZE_QUANTIZE_H
#define TFCC_QUANTIZE_QUANTIZE_H

#include "quantize/grid.h"
#include "quantize/report.h"
#include "quantize/watches.h"
#include "support/text.h"
#include "target/target.h"

struct quantize_options {
    enum quantize_mode mode;
    const struct ranges *ranges; /* or NULL */
    string_list kept;            /* the patterns of --keep-float */
    bool quantizes_io;
    const struct target *target; /* decides how codes are stored, and never their values */
    struct watch_list *watches;  /* if not NULL, each tensor that has a range is shown, as floats */
};

struct quantized {
    struct quantize_report report; /* with no errors yet */
    /* With quantizes_io: for each entry in turn, its inputs and outputs. Only floats have one. */
    VEC(struct grid) io_grids;
};

struct quantized quantize_module(struct hlo_module *module, const struct quantize_options *options);

#endif
