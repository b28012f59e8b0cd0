/* What a lowering gives: the code, the names that it exports, and the layout of its arena. */
#ifndef TFCC_LOWER_PROGRAM_PROGRAM_H
#define TFCC_LOWER_PROGRAM_PROGRAM_H

#include "lower/schedule/steps.h"

struct peak_part {
    int64_t bytes;
    const char *description;
    const char *source; /* the model's node that it is for, or NULL */
};

struct kernel_call {
    const struct loop_function *kernel;
    const struct hlo_graph *body;
    int entry;
    const struct schedule_step *step;
};

typedef VEC(struct kernel_call) kernel_call_list;

/* The arena's layout. The state is its first bytes. */
struct memory_layout {
    int64_t arena_bytes, arena_align, state_bytes;
    int64_t stack_bytes;        /* a bound, which only a back end can set */
    int64_t *variable_offsets;  /* for each of the module's variables */
    int64_t cpu_choice_offset;  /* in the state, with a list of CPUs: see cpu_choice.h */
    int64_t running_offset;     /* with slices: an s32 in the state, which is 0 between runs */
    int64_t slice_work;         /* the most that a slice does; 0 without slices */
    int64_t scratch_offset;     /* where the scratch memory begins if it may lie apart; else 0 */
    int64_t **tensor_offsets;   /* of each entry's inputs, then outputs; NULL unless io_in_arena */
    VEC(struct peak_part) peak; /* what is in use together where most is, the largest first */

    /* With a clock: the calls that have counters, and where those begin. See counters.h. */
    kernel_call_list counted;
    int64_t counters_offset;
};

/* Of several variants, the calls and the schedules are those of the first. */
struct program {
    struct loop_module *code;
    kernel_call_list calls;                 /* in the order of the code */
    VEC(const struct schedule *) schedules; /* for each entry */
    struct memory_layout memory;
};

/* How a run is called, as flags: for one slice, and with (state, scratch) in place of the arena. */
enum entry_way { WAY_PLAIN = 0, WAY_SLICE = 1, WAY_WITH_SCRATCH = 2, WAY_COUNT = 4 };

/* The names of the functions that the program exports. With run-time sizes, they take those too. */
struct entry_symbols {
    const char *run;    /* int (void *arena, inputs..., outputs...) */
    const char *invoke; /* int (void *arena, const void *const inputs[], void *const outputs[]) */
    const char *invoke_parallel; /* the same after a `tfcc_pool *`; only with threads */
    /* Those three with a size_t after the arena; only where the batch has several sizes. */
    const char *run_batch, *invoke_batch, *invoke_batch_parallel;
    const char
        *other_runs[WAY_COUNT]; /* like `run`, in each further way that the options ask for */
};

struct program_symbols {
    const char *init;                    /* int (void *arena) */
    const struct entry_symbols *entries; /* for each of the module's entries */
    const char *clock;   /* uint32_t (void), which the program defines; NULL without --profile */
    const char *seed;    /* int (void *arena, uint64_t); NULL unless a variable takes the seed */
    const char *refusal; /* a hidden `invoke` that fails; NULL unless an entry takes sizes */
    const char *check_weights, *self_test; /* see self_test.h; NULL without --self-test */
};

#endif
