/* Made-up inputs for a model's first entry, and what the evaluator says that they give. */
#ifndef TFCC_BACKEND_INTERFACE_KNOWN_ANSWER_H
#define TFCC_BACKEND_INTERFACE_KNOWN_ANSWER_H

#include "backend/interface/interface.h"

/* Some elements of an output, `stride` apart, each with the range that it must lie in.
 *
 * An element's *rank* is an unsigned integer that goes up by one from each value to the next, and
 * wraps. For an integer, that is its bits. A negative float has all but its sign bit inverted. */
struct known_output {
    bool is_float;
    int64_t stride;
    const struct literal *ranges; /* [count, 2]: the lowest rank, and how many more are right */
};

struct known_answer {
    const struct literal **patterns; /* for each input: the elements that it repeats */
    struct known_output *outputs;
};

/* Of the first run after init, with a seed of 0 and each given size at its bound. Raises an error
 * if the model refuses all the inputs that it tries. */
struct known_answer find_known_answer(const struct hlo_module *module,
                                      const struct interface_entry *entry);

#endif
