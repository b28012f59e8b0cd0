#include "quantize/gains.h"

#include "quantize/moved_axes.h"
#include "quantize/weights.h"
#include "quantize/widths.h"
#include "support/integer.h"

#include <math.h>

enum {
    MOST_GAIN = 64,
    STRENGTHS = 4, /* the gains are the shares to the power of -k / STRENGTHS, for the best k */
    SPREADS_IN_RANGE =
        10, /* roughly, a channel's range over the standard deviation of its values */
};

/* A vector shows only one value of each channel in a sample, so its shares are less sure. Its gains
 * must promise to leave at most this much of the error. */
static const double most_noise_of_vectors = 0.25;

struct tensor {
    bool is_refused;        /* something reads it that cannot take gains */
    hlo_node_list products; /* those that read it, through moves */
};

int64_t channel_of_weight(const struct hlo_node *product, int64_t position)
{
    int64_t columns = hlo_dim(product, -1), depth = hlo_dim(product->operands[1], -2);
    int64_t width = columns / max64(product->attrs->groups, 1);
    return position % columns / width * depth + position / columns % depth;
}

/* Whether channel c of the move comes from its input's channel c, modulo their number. */
static bool passes_gains(const struct hlo_node *move, const struct hlo_node *input)
{
    if (move->op == HLO_RESHAPE)
        return channel_count(move) % channel_count(input) == 0;
    return !hlo_changes_layout(move) && move->op != HLO_DYNAMIC_SLICE &&
           keeps_channels(move, input);
}

static bool has_own_weights(const struct hlo_node *product)
{
    struct hlo_node *weights = product->operands[1];
    return weights->user_count == 1 && unbroadcast(weights)->user_count == 1;
}

static struct tensor *find_readers(const struct study *study, const struct node_plan *plans)
{
    struct arena *arena = study->graph->module->arena;
    struct tensor *tensors = ARENA_ARRAY(arena, struct tensor, study->node_count);
    for (int id = study->node_count - 1; id >= 0; id--) {
        struct hlo_node *node = study->graph->nodes.at[id];
        const struct form *form = &study->forms[id];
        const struct node_plan *plan = &plans[id];
        tensors[id].is_refused |= plan->float_uses > 0 || plan->is_shown || plan->feeds_port;
        for (int i = 0; i < form->inputs.count && plan->is_integer && is_live(plan); i++) {
            struct tensor *input = &tensors[form->inputs.at[i]->id];
            if (form->kind == FORM_PRODUCT && has_own_weights(node))
                VEC_PUSH(arena, &input->products, node);
            else if (form->kind != FORM_MOVE || tensors[id].is_refused ||
                     !passes_gains(node, form->inputs.at[i]))
                input->is_refused = true;
            for (int k = 0; k < tensors[id].products.count && form->kind == FORM_MOVE; k++)
                VEC_PUSH(arena, &input->products, tensors[id].products.at[k]);
        }
    }
    return tensors;
}

/* The error's power in the product's result, in an arbitrary unit. Gains lessen that of rounding
 * the input, but may add to that of rounding the weights, which have one step for all channels. */
static double product_noise(const struct hlo_node *product, struct quant_params grid,
                            const struct record *shares, const double *gains)
{
    struct arena *arena = product->graph->module->arena;
    const struct literal *literal = product_weights(product);
    const float *weights = literal->data;
    int64_t columns = hlo_dim(product, -1), count = shares->numbers.count;
    int64_t width = columns / max64(product->attrs->groups, 1);
    double *largest = ARENA_ARRAY(arena, double, columns),
           *powers = ARENA_ARRAY(arena, double, columns), noise = 0;
    double step = grid.is_wide ? 0 : 1.0 / GRID_STEPS;
    for (int64_t first = 0; first < literal->count; first += width) {
        int64_t channel = channel_of_weight(product, first) % count, column = first % columns;
        double gain = gains[channel],
               spread = shares->numbers.at[channel] * gain / SPREADS_IN_RANGE;
        for (int64_t i = 0; i < width; i++) {
            double weight = fabs(weights[first + i] / gain);
            noise += weight * weight * step * step;
            largest[column + i] = weight > largest[column + i] ? weight : largest[column + i];
            powers[column + i] += spread * spread;
        }
    }
    for (int64_t c = 0; c < columns; c++)
        noise += pow(largest[c] / HIGHEST_WEIGHT, 2) * powers[c];
    return noise;
}

static const double *best_gains(const struct hlo_node *node, struct quant_params grid,
                                hlo_node_list products, const struct record *shares)
{
    struct arena *arena = node->graph->module->arena;
    int64_t count = channel_count(node);
    if (shares->numbers.count != count)
        diag_raise(arena->diag,
                   "the ranges have %d shares for '%s', which has %lld channels; calibrate this "
                   "model again",
                   shares->numbers.count, shares->name, (long long)count);
    const double *best = NULL;
    double least_noise = INFINITY;
    for (int k = 0; k <= STRENGTHS; k++) {
        double *gains = ARENA_ARRAY(arena, double, count), noise = 0;
        for (int64_t c = 0; c < count; c++)
            gains[c] =
                (float)pow(fmax(shares->numbers.at[c], 1.0 / MOST_GAIN), -(double)k / STRENGTHS);
        for (int i = 0; i < products.count; i++)
            noise += product_noise(products.at[i], grid, shares, gains);
        if (noise < least_noise) {
            least_noise = k == 0 && hlo_rank(node) <= 2 ? noise * most_noise_of_vectors : noise;
            best = k > 0 ? gains : NULL;
        }
    }
    return best;
}

/* Its clamp then needs no change: a channel with a gain is only clipped at its share of that. */
static bool can_make_gains(const struct study *study, const struct node_plan *plans, int id)
{
    struct bounds possible = study->limits[id].possible;
    return study->recorded[id].has_shares && plans[id].is_integer && plans[id].has_anchor &&
           possible.least <= 0 && possible.most >= 0 && !study->graph->module->has_trained_ranges;
}

/* These are powers of two, so that the steps of an unrolled cell mostly keep equal weights. */
static const double *gains_of_parts(const struct study *study, const struct ranges *ranges,
                                    const struct hlo_node *join, struct quant_params grid)
{
    double *gains = ARENA_ARRAY(join->graph->module->arena, double, channel_count(join)),
           *next = gains;
    for (int i = 0; i < join->operand_count; i++) {
        double scale = wide_params_covering(wide_range(study, ranges, join->operands[i])).scale;
        double gain = scale > 0 && scale < grid.scale ? exp2(floor(log2(grid.scale / scale))) : 1;
        for (int64_t c = 0; c < channel_count(join->operands[i]); c++)
            *next++ = gain;
    }
    return gains;
}

static const double *moved_gains(const struct hlo_node *move, const struct hlo_node *input,
                                 const double *before)
{
    double *gains = ARENA_ARRAY(move->graph->module->arena, double, channel_count(move));
    for (int64_t c = 0; c < channel_count(move); c++)
        gains[c] = before[c % channel_count(input)];
    return gains;
}

void choose_gains(const struct study *study, struct plan_request request, struct node_plan *plans)
{
    const struct tensor *tensors = find_readers(study, plans);
    for (int id = 0; id < study->node_count; id++) {
        const struct hlo_node *node = study->graph->nodes.at[id];
        const struct form *form = &study->forms[id];
        struct node_plan *plan = &plans[id];
        if (!plan->has_codes || plan->grid.scale == 0)
            continue;
        const struct hlo_node *moved =
            plan->is_integer && form->kind == FORM_MOVE ? form->inputs.at[0] : NULL;
        const struct record *shares =
            ranges_find(request.ranges, RECORD_SHARES, study->recorded[id].names[RECORD_RANGE]);
        if (moved && plans[moved->id].gains)
            plan->gains = moved_gains(node, moved, plans[moved->id].gains);
        else if (request.parts[id].needs_gains)
            plan->gains = gains_of_parts(study, request.ranges, node, plan->grid);
        else if (shares && !tensors[id].is_refused && can_make_gains(study, plans, id))
            plan->gains = best_gains(node, plan->grid, tensors[id].products, shares);
    }
}
