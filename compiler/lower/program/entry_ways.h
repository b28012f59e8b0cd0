/* The further ways to run an entry point: in slices, and with its state and its scratch memory at
 * separate addresses. */
#ifndef TFCC_LOWER_PROGRAM_ENTRY_WAYS_H
#define TFCC_LOWER_PROGRAM_ENTRY_WAYS_H

#include "lower/options.h"
#include "lower/program/entry_points.h"
#include "lower/program/program.h"

/* Hidden functions, by their way. Those that the options do not ask for are NULL. */
struct entry_ways {
    struct loop_function *functions[WAY_COUNT];
};

/* Adds what the options need to the state, before the rest of the arena is planned. */
void reserve_for_ways(struct memory_layout *memory, const struct lower_options *options);

/* For each entry. `steps` are their serial forms. With slices, the arena grows a little. */
struct entry_ways *add_entry_ways(struct program *program, const struct lower_options *options,
                                  struct loop_function **steps, int count);

#endif
