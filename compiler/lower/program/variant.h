/* The code of one variant of a model: one CPU, one batch size. */
#ifndef TFCC_LOWER_PROGRAM_VARIANT_H
#define TFCC_LOWER_PROGRAM_VARIANT_H

#include "lower/emit/request.h"
#include "lower/program/entry_ways.h"

struct variant {
    struct program program; /* as if it were alone */
    /* Hidden, and by entry. The parallel ones exist only with threads. */
    struct loop_function **entries[FORM_COUNT];
    const struct entry_ways *ways; /* by entry. The plain way is the serial form */
};

/* `state` has the state's layout, and no more. */
struct variant lower_variant(const struct hlo_module *module, struct kernel_cache *cache,
                             const struct program_symbols *symbols, struct memory_layout state);

#endif
