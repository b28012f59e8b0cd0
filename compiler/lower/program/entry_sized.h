/* What an entry point with run-time sizes adds to the code. Its steps take a vector of sizes for
 * each tensor, as hlo_entry describes. */
#ifndef TFCC_LOWER_PROGRAM_ENTRY_SIZED_H
#define TFCC_LOWER_PROGRAM_ENTRY_SIZED_H

#include "lower/program/entry_points.h"

/* Returns a status from the function unless all the inputs' sizes are in bounds and agree. The
 * graph checks the same, but perhaps only after a kernel has read past an input's real bytes. */
void entry_check_sizes(struct loop_builder *b, const struct hlo_entry *entry,
                       struct loop_value *const *vectors);

/* Copies one vector of sizes. It may be copied onto itself. */
void entry_copy_sizes(struct loop_builder *b, struct loop_value *to, struct loop_value *from,
                      int64_t count);

/* Exports `int (arena, inputs..., given sizes..., outputs..., pointers to the other sizes...)`,
 * which calls the steps. It keeps their vectors in the arena from `free` on, and returns where
 * those end. If the steps take a state and scratch memory, so does this, and `free` is in that. */
int64_t entry_export_with_named_sizes(struct loop_module *code, const struct target *target,
                                      const struct hlo_entry *entry,
                                      const struct loop_function *steps, const char *symbol,
                                      int64_t free);

/* Adds a hidden function of that name, for a descriptor's `invoke`, which only fails. */
void entry_add_refusal(struct loop_module *code, const struct target *target, const char *name);

#endif
