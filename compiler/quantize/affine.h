/* A float tensor as an expression over integer ones: clamp(sum of factor * term + offset), with a
 * factor and an offset for each channel of the last axis. Biases, scales, residual sums and ReLUs
 * only change the expression, so that a whole layer is rounded once. */
#ifndef TFCC_QUANTIZE_AFFINE_H
#define TFCC_QUANTIZE_AFFINE_H

#include "quantize/product.h"
#include "quantize/weights.h"

enum { MOST_TERMS = 4 };

/* Either a product, or `integers` less `zero`, whose magnitude is at most `reach`. A long
 * term keeps all its bits, and so needs the high half of a 64-bit product to be scaled. */
struct term {
    const struct product *product;
    struct hlo_node *integers;
    int64_t zero, reach;
    double *factors;
    bool is_long;
};

struct affine {
    struct hlo_graph *graph;
    struct dims dims;
    int64_t channels;
    struct term terms[MOST_TERMS];
    int term_count;
    double *offsets;
    struct bounds clamp;
};

/* Long integers lose their lowest bits, to leave a multiplier its own. */
struct affine affine_of_integers(struct hlo_node *integers, int64_t zero, int64_t reach,
                                 double factor);
/* These are s32 and keep all their bits. */
struct affine affine_of_long_integers(struct hlo_node *integers, int64_t reach, double factor);
struct affine affine_of_quantized(struct quantized_tensor codes);
struct affine affine_of_product(const struct product *product);

/* The product as a long term, with weights that are rounded already. */
struct affine affine_of_long_product(const struct product *product, struct rounding rounding);

/* As s32, less its zero. It is no product. */
struct hlo_node *term_centred(const struct term *term);

/* x => factor * x + offset in one channel. That leaves the clamp, which the next one moves. */
void affine_map_channel(struct affine *x, int64_t channel, double factor, double offset);
void affine_map_clamp(struct affine *x, double factor, double offset);

void affine_clamp(struct affine *x, struct bounds limits);

/* Neither is clamped. It takes over y's terms. */
void affine_add(struct affine *x, struct affine y, double sign);

#endif
