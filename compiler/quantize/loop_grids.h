/* The values that a recurrent cell's loop carries, or reads from outside, as wide codes.
 *
 * A "port" is the grid of one parameter of the body, and of the result that becomes it. The body is
 * planned first and chooses its ports. The graph around it then gives and takes codes on those.
 *
 * A cell that keeps its state in variables has ports too. Those variables are still floats here,
 * which are converted at both ends, and passes/integers/narrow_state.h then stores the codes. */
#ifndef TFCC_QUANTIZE_LOOP_GRIDS_H
#define TFCC_QUANTIZE_LOOP_GRIDS_H

#include "quantize/integer_plan.h"

/* As plan_integers. For a cell, it also sets the request's `ports`, and adds them to its `loops`.
 */
struct node_plan *plan_with_ports(const struct study *study, struct plan_request *request);

#endif
