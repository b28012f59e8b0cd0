/* What generated code needs of its CPU, as bits that it can test at run time.
 *
 * Such code is compiled for its architecture's baseline and the few features in features.c, and
 * only tuned for the CPU that was named. So it uses no instruction that goes unchecked, and a
 * feature that it has no use for turns no machine away. */
#ifndef TFCC_TARGET_CPU_CHECK_H
#define TFCC_TARGET_CPU_CHECK_H

#include "support/vec.h"
#include "target/features.h"
#include "target/target.h"

struct cpu_needs {
    uint32_t bits[QUERY_COUNT][QUERY_WORDS];
};

struct cpu_variant {
    struct target target;
    struct cpu_needs needs;
};

struct cpu_plan {
    VEC(struct cpu_variant) variants; /* the one that needs least comes first */
    const struct target *baseline;    /* for code that runs anywhere; NULL where none can check */
    bool chooses;                     /* the target was a list, and was kept */
};

/* Links the targets by `better`, and returns the first. Raises an error if a program could not
 * choose among them. */
struct target cpu_list_of(struct arena *arena, struct target *targets, int count);

/* The CPUs that `--cpu auto` adds to that baseline, with commas between them; or NULL. */
const char *automatic_cpus(const struct target *baseline);

/* As cpu_list_of, but leaves out a CPU that adds nothing to an earlier one. */
struct target automatic_list_of(struct arena *arena, struct target *targets, int count);

/* The first CPU of a list, without the others. */
const struct target *first_cpu_alone(struct arena *arena, const struct target *target);

/* The CPUs of a list, with commas between them. */
const char *cpu_list_text(struct arena *arena, const struct target *target);

/* A variant for each CPU of the target, but for those that the model has no use for. `products`
 * are the kinds that it has, as in features.h. */
struct cpu_plan cpu_plan_for(struct arena *arena, const struct target *target, unsigned products);

#endif
