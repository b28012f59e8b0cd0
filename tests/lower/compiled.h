/* Compiles HLO for the host and runs it in this process, with every buffer and weight against a
 * guard page. */
#ifndef TFCC_TESTS_LOWER_COMPILED_H
#define TFCC_TESTS_LOWER_COMPILED_H

#include "backend/interface/interface.h"
#include "backend/llvm/jit.h"
#include "harness/tensors.h"

/* The host's own CPU, described as each kind of machine in turn. LLVM splits vectors that are too
 * wide for it, so every host tests the generators at every width. */
enum { MACHINE_COUNT = 7 };
struct lower_options test_machine(int index);

/* The host, with the other's vectors, registers and dot units. Plain arithmetic stands in for the
 * units' instructions. */
struct target imitation(struct arena *arena, const struct target *host, struct target other);

/* Runs the passes, and lowers. */
struct program lowered(struct hlo_module *module, struct lower_options options);

/* Writes m.h, and m.c or m.o, in the test's folder. */
void write_compiled(struct hlo_module *module, struct lower_options options, bool emits_c);

struct recipe {
    struct lower_options options;
    const char *skipped_passes; /* as in passes.h */
    const char *c_compiler;     /* shell words, for a portable target; else NULL */
};

struct loaded {
    struct jit *jit; /* for the caller to unload */
    struct interface interface;
    struct program program;
};

struct loaded load_compiled(struct hlo_module *module, const struct recipe *recipe);

/* Runs it twice: with the buffers' ends against guard pages and any threads, and then with their
 * starts there and none. Both must give the same bits. For a sized entry, each list has the
 * tensors and then their sizes, and an output has its real shape. */
int run_loaded(const struct loaded *model, const struct literal *const *inputs, int steps,
               const struct literal **outputs);

/* Both of those, as a fixture_runner. */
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
