/* Compiles HLO for the host and runs it in this process, with every buffer against a guard page. */
#ifndef TFCC_TESTS_LOWER_COMPILED_H
#define TFCC_TESTS_LOWER_COMPILED_H

#include "harness/tensors.h"
#include "lower/lower.h"

/* The host's own CPU, described as each kind of machine in turn. LLVM splits vectors that are too
 * wide for it, so every host tests the generators at every width. */
enum { MACHINE_COUNT = 7 };
struct lower_options test_machine(int index);

/* Runs the passes, and lowers. */
struct program lowered(struct hlo_module *module, struct lower_options options);

/* As a fixture_runner does. */
int run_compiled(struct hlo_module *module, struct lower_options options,
                 const struct literal *const *inputs, int steps, const struct literal **outputs);

/* Compares the compiled module with the evaluator, on those inputs or else on random ones. */
void check_compiled(struct hlo_module *module, int machine, const struct literal *const *inputs,
                    double tolerance);

/* The same for a module's text, on every machine. */
void check_text(const char *text);

/* The kinds of its kernels on that machine, as "dot rows loop". */
const char *kernel_kinds(const char *text, int machine);

#endif
