/* What the caller may choose about a lowering. */
#ifndef TFCC_LOWER_OPTIONS_H
#define TFCC_LOWER_OPTIONS_H

#include "target/target.h"

/* What a watch calls: `void hook(void *arena, int32_t index, const void *dense_value)`. */
#define WATCH_HOOK "tfcc_watch"

struct lower_options {
    const struct target *target;
    bool small_code; /* -Os */
    int threads;     /* the most that a kernel is split for; 0 for no parallel entry points */
    bool uses_blis;
    bool io_in_arena;
    bool separates_scratch; /* a run may have its state and the rest of its arena apart */
    int64_t slice_work;     /* if not 0, a run may stop after so much work; see loop/work.h */
    bool may_flush_bf16;    /* a subnormal that is rounded to bf16 may become zero */
    /* If not 0, the bytes beyond the state that the arena should stay within, at a cost in time. */
    int64_t memory_budget;
    /* If not NULL, the serial entry points call `void hook(void *arena, int32_t call, int32_t slot,
     * void *address)` for each operand before a kernel, and after it for the result, whose slot is
     * the next. */
    const char *trace_hook;
};

#endif
