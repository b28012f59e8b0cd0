/* A rough measure of loop IR, by which a generator chooses between ways to write one kernel. */
#ifndef TFCC_LOOP_COST_H
#define TFCC_LOOP_COST_H

#include "loop/builder.h"

struct loop_cost {
    double executed; /* machine instructions in one call, once invariants have left their loops */
    double size;     /* machine instructions in the code */
};

struct loop_cost loop_measure(const struct loop_builder *b);

#endif
