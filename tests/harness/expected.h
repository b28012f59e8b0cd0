/* What a module must compute, on any inputs: the evaluator's results, each element with a bound on
 * how far a correct compilation may stray from it. slack.h says how the bounds are found. */
#ifndef TFCC_TESTS_EXPECTED_H
#define TFCC_TESTS_EXPECTED_H

#include "harness/slack.h"

struct expectation {
    enum {
        RUN_ENDS,
        RUN_FAILS,     /* a check stops it */
        RUN_UNDECIDED, /* a branch, a loop or a check hangs on rounding */
        RUN_TOO_LONG,
    } outcome;
    VEC(struct bounded) outputs; /* of the last run, if that ends */
};

/* For `steps` runs of the only entry, from the initial state. */
struct expectation expectation_of(const struct hlo_module *module,
                                  const struct literal *const *inputs, int steps);

/* Counts of the elements that were compared. */
struct tally {
    int64_t exact, bounded, open;
};

/* Raises an error unless the run was as expected. Only the outputs' bytes are read. `tally` may be
 * NULL. */
void expectation_check(const struct expectation *expected, int status,
                       const struct literal *const *outputs, struct tally *tally);

#endif
