/* Makes a failing trial small. */
#ifndef TFCC_TESTS_RANDOM_SHRINK_H
#define TFCC_TESTS_RANDOM_SHRINK_H

/* Text in, text out. The result fails in the same way, which is that of trial_failure. */
const char *shrunk(const char *text, int failure);

#endif
