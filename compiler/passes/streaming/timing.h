/* Follows the time axis of one input through a graph, and finds what one call can leave to the
 * next.
 *
 * When the window moves on, most positions of a tensor along time get the values that later ones
 * had before. Those are its steady positions. The others lie at its ends, where a layer's padding
 * reaches, and must be computed again in every call. */
#ifndef TFCC_PASSES_STREAMING_TIMING_H
#define TFCC_PASSES_STREAMING_TIMING_H

#include "passes/streaming/framing.h"
#include "passes/streaming/in_step.h"

/* What a node depends on, where it has no time axis. Each kind includes those before it. */
enum dependence {
    DEPENDS_ON_NOTHING,
    DEPENDS_ON_OTHER_INPUTS,
    DEPENDS_ON_THE_CALL, /* on the window as a whole, or on the model's own state */
};

/* How a node's positions come from those of its operands. */
enum passage {
    PASSAGE_NONE, /* it has no time axis, and is computed whole */
    PASSAGE_INPUT,
    PASSAGE_IN_STEP,
    PASSAGE_RESHAPE, /* that divides time into more or fewer positions */
    PASSAGE_WINDOW,  /* a convolution, a pool, a slice or a pad along time */
    PASSAGE_FRAMES,
    PASSAGE_JOIN, /* a concatenation along time */
};

/* When the input moves by a multiple of `frames`, the tensor moves by that multiple of `positions`.
 * Any other step gives it wholly new values. */
struct pace {
    int64_t frames, positions;
};

struct timing {
    enum passage passage;
    enum dependence
        dependence; /* with a time axis: of its steady positions, besides their frames */
    struct time_axis time;
    struct pace pace;
    struct span steady; /* may be empty */
    const struct framing *framing;
};

/* By id. Of the graph's parameters, the first `input_count` are inputs. */
struct timing *find_timings(const struct hlo_graph *graph, int input_count, int input, int axis);

/* Whether it has that time axis. */
bool runs_along(const struct timing *timing, struct time_axis time);

/* Of a node with PASSAGE_WINDOW. A slice and a pad are windows of one tap. */
struct window_axis window_along(const struct hlo_node *node, int axis);

/* The number of frames that the strides of the layers require a step to be a multiple of. The node
 * that last raised it is left in *cause. */
int64_t step_unit(const struct hlo_graph *graph, const struct timing *timings, int64_t window,
                  const struct hlo_node **cause);

#endif
