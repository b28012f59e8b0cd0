/* Lowering: fused HLO in, loop IR out. */
#ifndef TFCC_LOWER_LOWER_H
#define TFCC_LOWER_LOWER_H

#include "hlo/graph.h"
#include "target/target.h"

struct loop_module;

struct lower_options {
    const struct target *target;
    bool small_code; /* -Os */
};

/* The arena's layout. The state is its first bytes. */
struct memory_layout {
    int64_t arena_bytes, arena_align, state_bytes;
    int64_t *variable_offsets; /* for each of the module's variables */
};

struct program {
    struct loop_module *code;
    struct memory_layout memory;
};

/* The names of the functions that the program exports. */
struct entry_symbols {
    const char *run;    /* int (void *arena, inputs..., outputs...) */
    const char *invoke; /* int (void *arena, const void *const inputs[], void *const outputs[]) */
};

struct program_symbols {
    const char *init;                    /* int (void *arena) */
    const struct entry_symbols *entries; /* for each of the module's entries */
};

struct program lower_module(const struct hlo_module *module, const struct program_symbols *symbols,
                            const struct lower_options *options);

#endif
