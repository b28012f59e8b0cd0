/* The names that a user gives a machine, and what they leave unsaid. */
#ifndef TFCC_TARGET_NAMES_H
#define TFCC_TARGET_NAMES_H

#include "support/text.h"

/* Any may be NULL. The first three are LLVM's names, and the last two GCC's. */
struct machine_names {
    const char *triple, *cpu, *features;
    const char *float_abi, *fpu;
};

/* The triple that a CPU's name implies, or NULL. */
const char *names_implied_triple(const char *cpu);

/* If `cpu` names a chip, puts its core there, and what the chip has where `names` is silent. */
struct machine_names names_with_core(struct arena *arena, struct machine_names names);

/* The cores and chips that imply a triple. */
string_list names_cores(struct arena *arena);

/* Folds the float ABI and the FPU into the rest. `names.triple` is normalized, and so is the
 * result's. The result's features are those that the other names imply, and no more. */
struct machine_names names_complete(struct arena *arena, struct machine_names names);

/* What `tfcc targets` prints. */
const char *names_listing(struct arena *arena);

#endif
