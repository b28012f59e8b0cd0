/* From the names that a user gives a machine to its description. */
#ifndef TFCC_BACKEND_LLVM_MACHINE_H
#define TFCC_BACKEND_LLVM_MACHINE_H

#include "target/names.h"
#include "target/target.h"

/* With no triple it is the one that the CPU implies, or else the host's; with no CPU either, or
 * with "native", it is the host's own CPU. A triple alone means its baseline. `features` go on top,
 * as "+fma,-avx2". A name that LLVM does not know raises an error. The CPU may be a list, with
 * commas, or "auto" for the baseline and the usual better CPUs of the triple. */
struct target machine_named(struct arena *arena, struct machine_names names);

const char *machine_llvm_version(struct arena *arena);

#endif
