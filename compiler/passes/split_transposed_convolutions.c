/* A convolution whose input is dilated by s gives s phases of output along that axis, each a plain
 * convolution with every s-th tap. This computes all the phases as channels of one convolution, and
 * then interleaves them. Where s does not divide the taps, the filter is filled up with zeros,
 * which turn an infinite input into NaN. */
#include "hlo/builder.h"
#include "hlo/rewrite.h"
#include "hlo/window.h"
#include "passes/passes.h"
#include "support/integer.h"

/* The gaps are filled after all, where the phases would part each group's channels, or where what
 * lies in the gaps is not zero and so counts. */
static struct hlo_node *with_dilated_input(struct hlo_node *node)
{
    struct hlo_graph *graph = node->graph;
    struct hlo_node *x = node->operands[0];
    struct hlo_attrs attrs = *node->attrs;
    struct dims none = dims_filled(hlo_rank(x), 0);
    struct dims steps = dims_concat(dims_insert(attrs.input_dilations, 0, 1), DIMS(1));
    attrs.input_dilations = dims_filled(attrs.input_dilations.count, 1);
    x = hlo_pad(graph, x, hlo_integer(graph, x->type, attrs.padding_value), none, none, steps);
    return hlo_add_node(graph, node->op, node->type, NO_DIMS, NODES(x, node->operands[1]), &attrs);
}

/* [taps..., C, O] becomes [taps / s..., C, (phases..., O)]. */
static struct hlo_node *phased_filter(const struct hlo_node *node)
{
    struct hlo_graph *graph = node->graph;
    struct hlo_node *filter = node->operands[1];
    int spatial = hlo_rank(node) - 2;
    struct dims none = dims_filled(spatial + 2, 0), low = none,
                spread = dims_filled(spatial + 2, 1);
    struct dims split = {0}, tap_axes = {0}, phase_axes = {0};
    for (int i = 0; i < spatial; i++) {
        struct window_axis window = hlo_window_axis(node, i + 1);
        spread.at[i] = window.input_dilation > 1 ? window.dilation : 1;
        int64_t span = dilated_size(window.taps, spread.at[i]);
        low.at[i] = round_up(span, window.input_dilation) - span;
        dims_push(&tap_axes, split.count);
        dims_push(&split, ceil_div(span, window.input_dilation));
        dims_push(&phase_axes, split.count);
        dims_push(&split, window.input_dilation);
    }
    struct dims channels = dims_slice(filter->dims, spatial, MAX_RANK);
    filter = hlo_pad(graph, filter, hlo_scalar(graph, filter->type, 0), low, none, spread);
    filter =
        hlo_reverse(graph, hlo_reshape(graph, filter, dims_concat(split, channels)), phase_axes);
    struct dims order = dims_concat(dims_concat(tap_axes, DIMS(split.count)),
                                    dims_concat(phase_axes, DIMS(split.count + 1)));
    int64_t outputs = dims_product(node->attrs->input_dilations) * channels.at[1];
    return hlo_reshape(graph, hlo_transpose(graph, filter, order),
                       dims_concat(dims_select(split, tap_axes), DIMS(channels.at[0], outputs)));
}

/* [N, positions..., (phases..., O)] becomes [N, (positions, phases)..., O]. */
static struct hlo_node *interleave(struct hlo_node *x, struct dims phases, int64_t channels)
{
    struct dims split =
        dims_concat(dims_slice(x->dims, 0, phases.count + 1), dims_concat(phases, DIMS(channels)));
    struct dims order = DIMS(0), joined = dims_with(x->dims, phases.count + 1, channels);
    for (int i = 0; i < phases.count; i++) {
        order = dims_concat(order, DIMS(1 + i, 1 + phases.count + i));
        joined.at[1 + i] *= phases.at[i];
    }
    dims_push(&order, order.count);
    return hlo_reshape(x->graph, hlo_transpose(x->graph, hlo_reshape(x->graph, x, split), order),
                       joined);
}

static struct hlo_node *split(struct hlo_node *node, void *context)
{
    (void)context;
    if (node->op != HLO_CONVOLUTION || dims_all(node->attrs->input_dilations, 1))
        return NULL;
    int rank = hlo_rank(node);
    if (node->attrs->groups > 1 || node->attrs->padding_value != 0 || 2 * rank - 2 > MAX_RANK)
        return with_dilated_input(node);

    struct hlo_node *filter = phased_filter(node);
    struct hlo_attrs attrs = *node->attrs;
    struct dims starts = dims_filled(rank, 0), steps = dims_filled(rank, 1);
    for (int i = 0; i < rank - 2; i++) {
        struct window_axis window = hlo_window_axis(node, i + 1);
        if (window.input_dilation == 1)
            continue;
        /* The wanted outputs, counted from the first that any tap reaches. */
        int64_t first = dilated_size(window.taps, window.dilation) - 1 - window.low;
        int64_t last = first + (node->dims.at[i + 1] - 1) * window.stride;
        starts.at[i + 1] = floor_mod(first, window.input_dilation);
        steps.at[i + 1] = window.stride;
        attrs.low.at[i] = filter->dims.at[i] - 1 - floor_div(first, window.input_dilation);
        attrs.high.at[i] = floor_div(last, window.input_dilation) + 1 - window.input;
        attrs.strides.at[i] = attrs.dilations.at[i] = attrs.input_dilations.at[i] = 1;
    }
    struct hlo_node *phases = hlo_add_node(node->graph, node->op, node->type, NO_DIMS,
                                           NODES(node->operands[0], filter), &attrs);
    return hlo_slice(node->graph,
                     interleave(phases, node->attrs->input_dilations, hlo_dim(node, -1)), starts,
                     node->dims, steps);
}

void split_transposed_convolutions(struct hlo_module *module, const struct pass_options *options)
{
    (void)options;
    hlo_rewrite_module(module, split, NULL);
}
