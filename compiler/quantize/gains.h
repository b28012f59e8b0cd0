/* Evening out the channels of a tensor that only products read.
 *
 * A channel that is far smaller than the others would get few codes. So its codes hold its values
 * times a gain, and the weights that read it are divided by that gain. The layer that makes it has
 * a multiplier for each channel anyway, so a run costs no more. */
#ifndef TFCC_QUANTIZE_GAINS_H
#define TFCC_QUANTIZE_GAINS_H

#include "quantize/integer_plan.h"

/* Sets the plans' `gains`, each of which is at least 1. */
void choose_gains(const struct study *study, struct plan_request request, struct node_plan *plans);

/* The channel of a product's input that the weight at that position multiplies. */
int64_t channel_of_weight(const struct hlo_node *product, int64_t position);

#endif
