/* Which tensors have 16 bits, and the grid that such a tensor gets. */
#ifndef TFCC_QUANTIZE_WIDTHS_H
#define TFCC_QUANTIZE_WIDTHS_H

#include "quantize/quant_params.h"
#include "quantize/study.h"

/* A recorded range clips rare values, to suit 8 bits. With 16, there is room for them. */
struct bounds with_headroom(struct bounds range);

/* As own_range, with that headroom where values could lie there and matter. */
struct bounds wide_range(const struct study *study, const struct ranges *ranges,
                         struct hlo_node *node);

/* The model's node under whose name the tensor is widened, or NULL. */
const char *layer_of(const struct study *study, struct hlo_node *node);

/* Whether the ranges ask for 16 bits there. They may be NULL. */
bool is_widened(const struct study *study, const struct ranges *ranges, struct hlo_node *node);

#endif
