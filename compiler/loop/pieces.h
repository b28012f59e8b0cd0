/* Turns each single op that hides a long loop, such as a copy, into a loop of shorter ones. */
#ifndef TFCC_LOOP_PIECES_H
#define TFCC_LOOP_PIECES_H

#include "loop/loop.h"
#include "target/target.h"

/* A piece has at most about that work, as in work.h. */
void loop_break_into_pieces(struct loop_module *module, const struct target *target,
                            int64_t most_work);

#endif
