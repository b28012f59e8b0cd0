/* Rewrites functions so that they can stop when their allowance of work is spent, and go on from
 * there in a later call. They do the same ops in the same order, so no result changes.
 *
 * What must last from one call to the next lies in a frame, which the caller provides. */
#ifndef TFCC_LOOP_RESUMABLE_H
#define TFCC_LOOP_RESUMABLE_H

#include "loop/loop.h"
#include "target/target.h"

enum {
    STATUS_UNFINISHED = -1,
    FRAME_ALIGN = 8,
    ALLOWANCE_OFFSET = 0, /* in the frame: an s32 that the caller sets before each call */
};

struct resumable_code {
    int64_t frame_bytes;
    int64_t allowance; /* to give each call */
    int64_t most_work; /* of such a call. It is what was asked for, unless that is too little */
};

/* Replaces each of `entries`, which are hidden, and each function with too much work to run whole,
 * by one with the same id. That takes two more arguments: the frame, and an s32 that is 0 unless
 * the last call returned STATUS_UNFINISHED. The other arguments must then be as in that call.
 *
 * A function that calls a hidden one must return its status unless that is 0. No local may be a
 * pointer, and nothing may load one. */
struct resumable_code loop_make_resumable(struct loop_module *module, const struct target *target,
                                          struct loop_function **entries, int entry_count,
                                          int64_t most_work);

#endif
