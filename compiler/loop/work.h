/* A bound on the work of loop IR. A unit of work is about one machine instruction. Unlike the
 * estimates that rank kernels, it takes each loop at its longest and each branch at its worst. */
#ifndef TFCC_LOOP_WORK_H
#define TFCC_LOOP_WORK_H

#include "loop/loop.h"
#include "target/target.h"

#define UNBOUNDED_WORK INT64_MAX

enum { COPIED_BYTE_WORK = 4 }; /* a small C library's memcpy takes a byte at a time */

struct function_work {
    int64_t total;
    int64_t *values; /* by id, with all that is nested in each or called by it */
    int64_t *rounds; /* by the id of a loop: of one round */
};

/* For each function, by id. */
struct function_work *loop_bound_work(const struct loop_module *module,
                                      const struct target *target);

#endif
