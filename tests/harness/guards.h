/* Buffers between long runs of forbidden pages. */
#ifndef TFCC_TESTS_GUARDS_H
#define TFCC_TESTS_GUARDS_H

#include "support/vec.h"

#include <stdint.h>

struct guards {
    unsigned char poison; /* fills each buffer, and the rest of its pages */
    bool guards_starts;   /* a buffer's start touches a forbidden page, rather than its end */
    VEC(struct guarded_buffer) buffers;
};

char *guarded(struct guards *guards, int64_t bytes, int64_t alignment);

/* Raises an error if anything was written beside a buffer. */
void guards_release(struct guards *guards);

#endif
