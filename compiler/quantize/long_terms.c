#include "quantize/long_terms.h"

#include "hlo/builder.h"
#include "quantize/tap_balance.h"

#include <math.h>

bool has_long_term(const struct affine *x)
{
    for (int i = 0; i < x->term_count; i++)
        if (x->terms[i].is_long)
            return true;
    return false;
}

static struct affine unscaled(const struct term *term)
{
    const struct product *product = term->product;
    if (!product)
        return affine_of_long_integers(term_centred(term), term->reach, 1);
    const struct literal *rounded = balanced_weights(product->node->graph->module->arena,
                                                     product->weights, product->finest_steps);
    return affine_of_long_product(product, (struct rounding){rounded, product->finest_steps});
}

static void move_to_top(struct affine *x)
{
    struct term *term = x->terms;
    int shift = 0;
    while (term->reach > 0 && term->reach << (shift + 1) <= INT32_MAX)
        shift++;
    if (shift > 0)
        term->integers = hlo_with(x->graph, HLO_SHL, term->integers, shift);
    for (int64_t c = 0; c < x->channels; c++)
        term->factors[c] = term->reach > 0 ? ldexp(term->factors[c], -shift) : 0;
    term->reach = INT64_C(1) << HIGH_HALF_SHIFT;
}

struct affine with_long_terms(const struct affine *x)
{
    struct affine result = *x;
    result.offsets =
        arena_copy(x->graph->module->arena, x->offsets, (size_t)x->channels * sizeof *x->offsets);
    result.term_count = 0;
    for (const struct term *term = x->terms; term < x->terms + x->term_count; term++) {
        struct affine next = unscaled(term);
        for (int64_t c = 0; c < x->channels; c++)
            affine_map_channel(&next, c, term->factors[c], 0);
        move_to_top(&next);
        affine_add(&result, next, 1);
    }
    return result;
}
