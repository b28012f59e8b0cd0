/* What a kernel is generated from, and what comes of it. */
#ifndef TFCC_LOWER_EMIT_REQUEST_H
#define TFCC_LOWER_EMIT_REQUEST_H

#include "hlo/graph.h"
#include "loop/loop.h"
#include "lower/options.h"
#include "lower/weights/shared_weights.h"

struct kernel_operand {
    struct dims strides;
    const struct literal *literal; /* if it is constant, so that it can be packed */
    bool is_in_result;             /* it lies where the result goes, with the same strides */
    int64_t ring_rows;             /* if not 0, row y lies where row y mod this would */
};

/* The kernels of a module so far, and what they share. kernels/kernel_cache.h adds to it. */
struct kernel_cache {
    struct loop_module *code;
    const struct lower_options *options;
    struct map by_text, tasks;
    struct map data;    /* the code's, by its elements' address */
    struct map sources; /* the name of the node that each constant is for, likewise */
    struct weight_store *weights;
};

/* How much of the result one call computes. A kernel's first arguments say which part. */
enum kernel_coverage {
    COVERS_WHOLE,
    COVERS_ROW,         /* (row) */
    COVERS_THREAD_PART, /* (task, number of tasks) */
};

enum { TASK_ARGUMENTS = 2 }; /* of COVERS_THREAD_PART */

/* A function that `has_closing_call` is called once more, as this task, after all the others. */
enum { CLOSING_TASK = -1 };

struct kernel_request {
    const struct hlo_graph *body;
    const struct kernel_operand *operands;
    struct kernel_operand result;
    enum kernel_coverage coverage;
    bool is_frugal; /* it shuns the methods that need scratch memory for speed alone */
    bool is_trial;  /* it is only measured, so a band's stages stay out of the cache */
    const struct lower_options *options;
    struct kernel_cache *cache;
};

struct kernel_argument {
    enum {
        ARGUMENT_OPERAND,
        ARGUMENT_RESULT,
        ARGUMENT_SCRATCH,
        ARGUMENT_TOTALS,
        ARGUMENT_DATA
    } kind;
    int operand;
    const struct literal *literal;
};

struct kernel {
    struct loop_function *function;        /* its name is the kind of kernel */
    VEC(struct kernel_argument) arguments; /* its pointers */
    int64_t scratch_bytes;
};

#endif
