/* The expressions of the forms that read codes. */
#ifndef TFCC_QUANTIZE_EXPRESSIONS_H
#define TFCC_QUANTIZE_EXPRESSIONS_H

#include "quantize/affine.h"

/* `shared` is as in weights.h. */
struct affine express_product(const struct hlo_node *node, struct quantized_tensor input,
                              const double *means, struct map *shared);

/* The same for codes with gains, as in gains.h. */
struct affine express_gained_product(const struct hlo_node *node, struct quantized_tensor input,
                                     const double *gains, const double *means);

/* The same for floats whose channels have those ranges. Each is scaled to fill the codes, which are
 * of that type, and wide if that is s16. Its weights make up for that. */
struct affine express_product_of_parts(const struct hlo_node *node, struct hlo_node *input,
                                       const struct bounds *channels, const double *means,
                                       enum dtype type);

struct affine express_total(const struct hlo_node *node, struct quantized_tensor input);

/* A known tensor, or with `inverts` its reciprocal, in 16 bits. */
struct affine express_known(struct hlo_node *node, bool inverts);

/* Each has one term, with one factor and no offset. */
struct affine express_multiplication(const struct affine *a, const struct affine *b);

#endif
