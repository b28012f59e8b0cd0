/* One fusion as one function of pointers. It knows shapes and strides but no addresses, so equal
 * kernels can be shared. */
#ifndef TFCC_LOWER_KERNEL_H
#define TFCC_LOWER_KERNEL_H

#include "hlo/graph.h"
#include "loop/loop.h"
#include "lower/lower.h"

struct kernel_operand {
    struct dims strides;
    const struct literal *literal; /* if it is constant, so that it can be packed */
    bool is_in_result;             /* it lies where the result goes, with the same strides */
};

struct kernel_request {
    const struct hlo_graph *body;
    const struct kernel_operand *operands;
    struct dims result_strides;
    const struct lower_options *options;
    struct arena *arena;  /* for what outlives the kernel's text: its packed weights */
    struct map *packings; /* packed weights, which kernels share */
};

struct kernel_argument {
    enum { ARGUMENT_OPERAND, ARGUMENT_RESULT, ARGUMENT_SCRATCH, ARGUMENT_DATA } kind;
    int operand;
    const struct literal *literal;
};

struct kernel {
    struct loop_function *function; /* its name is the kind of kernel */
    VEC(struct kernel_argument) arguments;
    int64_t scratch_bytes;
};

struct kernel kernel_generate(struct arena *arena, const struct kernel_request *request);

/* Whether the body reads each element of that operand only before it writes the same place of the
 * result, so that both may share their memory. */
bool kernel_can_overwrite(const struct hlo_graph *body, int operand);

/* Whether the result must start as a copy of the first operand. */
bool kernel_updates(const struct hlo_graph *body);

#endif
