/* Compiles HLO, links it into tests/programs/run_model.c, and runs that in the test's folder. */
#ifndef TFCC_TESTS_DRIVER_LINKED_H
#define TFCC_TESTS_DRIVER_LINKED_H

#include "harness/tensors.h"
#include "lower/lower.h"

struct toolchain {
    struct lower_options options;
    bool emits_c;
    const char *compiler, *libraries, *emulator; /* shell words; the last two may be empty */
};

/* As a fixture_runner does. The code stays in the folder, as m.c or m.o. */
int run_linked(struct hlo_module *module, const struct toolchain *toolchain,
               const struct literal *const *inputs, int steps, const struct literal **outputs);

/* Compares the program with the evaluator, on random inputs. */
void check_linked(struct hlo_module *module, const struct toolchain *toolchain);

#endif
