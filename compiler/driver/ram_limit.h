/* --ram-limit: the search for the fastest program whose arena fits. */
#ifndef TFCC_DRIVER_RAM_LIMIT_H
#define TFCC_DRIVER_RAM_LIMIT_H

#include "lower/lower.h"

/* Compiles the model afresh in `arena`, for a memory_budget as in lower.h. */
typedef struct memory_layout budget_trial(struct arena *arena, int64_t budget, const void *context);

/* A budget with which the arena has at most `limit` bytes. Where there is none, it raises an error
 * that gives the least size, and what makes it. */
int64_t find_memory_budget(struct diag *diag, int64_t limit, budget_trial *trial,
                           const void *context);

#endif
