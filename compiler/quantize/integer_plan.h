/* Which nodes take their integer form, and where values are rounded to codes.
 *
 * Products always take it. Any other node does if it stands between integer ones: it must read one,
 * and one or an output must read it. So the arithmetic beside a float op stays float, and exact. */
#ifndef TFCC_QUANTIZE_INTEGER_PLAN_H
#define TFCC_QUANTIZE_INTEGER_PLAN_H

#include "quantize/mixed_ranges.h"
#include "quantize/quant_params.h"

struct node_plan {
    bool is_integer;
    int integer_uses, float_uses; /* with neither, it is inside another node's form */
    bool has_codes;               /* else its one user continues it, or all read floats */
    struct quant_params grid;

    bool is_shown; /* among its integer uses is an output, or what arranges one */

    /* Of a product that reads a mixed tensor: the range of each channel of that. Else NULL. */
    const struct bounds *input_channels;
    bool reads_wide; /* of a product */

    bool could_widen; /* it has a narrow grid of its own, which no input or output needs */

    bool feeds_port;
    bool is_port;                    /* it is a loop's parameter or result, and has its grid */
    struct quant_params wanted_grid; /* by the loop that takes it; else none */
    const double *gains;             /* as in gains.h, or NULL */

    /* What its codes meet, with only moves between. */
    bool feeds_full_product, feeds_output;

    /* Of its expression. */
    int term_count;
    bool has_anchor;
};

struct plan_request {
    const struct ranges *ranges; /* or NULL */
    const struct parts *parts;   /* by id */
    bool *is_exempt;             /* by id. Those that lack a range are added */
    bool quantizes_io;
    bool is_wide; /* every grid, and not only those that the ranges name */

    /* As in loop_grids.h: those of this graph or NULL, and those of the loops that it holds. */
    const struct quant_params *ports;
    struct map *loops;
};

/* By id. */
struct node_plan *plan_integers(const struct study *study, struct plan_request request);

/* The grid on which a loop takes that operand and gives that result. None for other nodes. */
struct quant_params port_of(struct plan_request request, const struct hlo_node *loop,
                            int64_t index);

/* The parameter that a result of the graph becomes in the next round or call, or NULL. */
struct hlo_node *carried_into(const struct study *study, int result);

/* That parameter's port, if it has one. */
struct quant_params result_port(const struct study *study, struct plan_request request, int result);

static inline bool is_live(const struct node_plan *plan)
{
    return plan->integer_uses + plan->float_uses > 0;
}

#endif
