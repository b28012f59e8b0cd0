/* How often each block of a kernel runs in one call, found by following its indices. */
#ifndef TFCC_LOOP_FREQUENCY_H
#define TFCC_LOOP_FREQUENCY_H

#include "loop/loop.h"
#include "support/file.h"

struct frequencies {
    const struct loop_function *function;
    double calls;
    double *bodies; /* by the id of a loop or a branch */
};

typedef VEC(struct frequencies *) frequency_list;

/* The kernel's last arguments, which are its pointers: the bytes at each, if those are constant. */
typedef VEC(struct bytes) table_list;

/* The kernel's come first, and then those of each function that it calls. A size that is decided at
 * run time counts as its bound. A branch on data is never taken, unless it has two sides. */
frequency_list loop_count_runs(struct arena *arena, const struct loop_function *kernel,
                               table_list tables);

#endif
