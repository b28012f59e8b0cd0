#include "quantize/affine.h"

#include "hlo/builder.h"
#include "quantize/forms.h"

#include <assert.h>
#include <math.h>

/* Of a term's 31 bits, this leaves 14 to its multiplier. */
enum { MOST_REACH = 1 << 17 };

static struct affine of_term(const struct hlo_node *like, struct term term, double factor)
{
    struct arena *arena = like->graph->module->arena;
    int64_t channels = channel_count(like);
    term.factors = ARENA_ARRAY(arena, double, channels);
    for (int64_t c = 0; c < channels; c++)
        term.factors[c] = factor;
    return (struct affine){
        like->graph,          like->dims, channels, {term}, 1, ARENA_ARRAY(arena, double, channels),
        {-INFINITY, INFINITY}};
}

struct affine affine_of_integers(struct hlo_node *integers, int64_t zero, int64_t reach,
                                 double factor)
{
    int shift = 0;
    while (reach >> shift > MOST_REACH)
        shift++;
    if (shift > 0) {
        struct hlo_graph *graph = integers->graph;
        integers = hlo_with(graph, HLO_ADD, integers, ldexp(1, shift - 1) - (double)zero);
        integers = hlo_with(graph, HLO_SHR, integers, shift);
        zero = 0;
        reach = (reach >> shift) + 1;
    }
    return of_term(integers, (struct term){.integers = integers, .zero = zero, .reach = reach},
                   ldexp(factor, shift));
}

struct affine affine_of_long_integers(struct hlo_node *integers, int64_t reach, double factor)
{
    return of_term(integers, (struct term){.integers = integers, .reach = reach, .is_long = true},
                   factor);
}

struct affine affine_of_quantized(struct quantized_tensor codes)
{
    return affine_of_integers(codes.node, stored_zero(codes), quant_params_reach(codes.grid),
                              codes.grid.scale);
}

struct affine affine_of_product(const struct product *product)
{
    return of_term(product->node,
                   (struct term){.product = product, .is_long = product->input.grid.is_wide}, 1);
}

struct affine affine_of_long_product(const struct product *product, struct rounding rounding)
{
    struct hlo_graph *graph = product->node->graph;
    struct product fitted = *product;
    int64_t weight = largest_total_weight(graph->module->arena, rounding.weights), reach;
    fitted.input = fit_for_sum(product->input, weight, &reach);
    struct product_sums sums = product_sums(&fitted, rounding.weights, rounding.steps);
    if (stored_zero(fitted.input))
        sums.sums = hlo_sub(graph, sums.sums,
                            channel_constant(graph, DTYPE_S32, sums.sums->dims, sums.zeros));
    struct affine result =
        affine_of_long_integers(sums.sums, reach * weight, fitted.input.grid.scale);
    for (int64_t c = 0; c < result.channels; c++)
        affine_map_channel(&result, c, rounding.steps[c], sums.drift[c]);
    return result;
}

struct hlo_node *term_centred(const struct term *term)
{
    struct hlo_node *wide = hlo_convert(term->integers->graph, term->integers, DTYPE_S32);
    return term->zero ? hlo_with(wide->graph, HLO_SUB, wide, (double)term->zero) : wide;
}

void affine_map_channel(struct affine *x, int64_t channel, double factor, double offset)
{
    for (int i = 0; i < x->term_count; i++)
        x->terms[i].factors[channel] *= factor;
    x->offsets[channel] = x->offsets[channel] * factor + offset;
}

void affine_map_clamp(struct affine *x, double factor, double offset)
{
    double a = x->clamp.least * factor + offset, b = x->clamp.most * factor + offset;
    x->clamp = factor == 0 ? (struct bounds){-INFINITY, INFINITY}
                           : (struct bounds){fmin(a, b), fmax(a, b)};
}

void affine_clamp(struct affine *x, struct bounds limits)
{
    x->clamp = (struct bounds){fmin(fmax(x->clamp.least, limits.least), limits.most),
                               fmin(fmax(x->clamp.most, limits.least), limits.most)};
}

void affine_add(struct affine *x, struct affine y, double sign)
{
    assert(x->term_count + y.term_count <= MOST_TERMS);
    for (int64_t c = 0; c < x->channels; c++) {
        affine_map_channel(&y, c, sign, 0);
        x->offsets[c] += y.offsets[c];
    }
    for (int i = 0; i < y.term_count; i++)
        x->terms[x->term_count++] = y.terms[i];
}
