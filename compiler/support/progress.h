/* How far long work has come. Any layer reports it, and the driver may draw it. */
#ifndef TFCC_SUPPORT_PROGRESS_H
#define TFCC_SUPPORT_PROGRESS_H

#include "support/diag.h"

#include <stdint.h>

struct progress {
    void (*update)(struct progress *progress, const char *stage, int64_t done, int64_t total);
};

/* `stage` is a string literal, such as "calibrating", and stands until the next report. A `total`
 * of 0 is not known. It is cheap enough to call for every node or sample. */
static inline void progress_report(const struct diag *diag, const char *stage, int64_t done,
                                   int64_t total)
{
    if (diag->progress)
        diag->progress->update(diag->progress, stage, done, total);
}

#endif
