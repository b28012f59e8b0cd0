/* A folder of the test's own, in the build tree. It stays there only if the test fails. */
#ifndef TFCC_TESTS_SCRATCH_H
#define TFCC_TESTS_SCRATCH_H

const char *scratch_path(const char *name);

#endif
