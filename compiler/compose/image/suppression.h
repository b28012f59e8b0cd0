/* Non-max suppression: a loop that takes the best box that is left and then lowers the scores of
 * all that overlap it. Many sets of boxes go through the loop side by side. Where there are many
 * boxes, the loop runs on short lists of the best. */
#ifndef TFCC_COMPOSE_IMAGE_SUPPRESSION_H
#define TFCC_COMPOSE_IMAGE_SUPPRESSION_H

#include "hlo/builder.h"

/* The boxes' axis is the last, and any others number the sets. Floats have 32 bits or more. */
struct box_candidates {
    struct hlo_node *scores;
    struct hlo_node *top, *left, *bottom, *right; /* see set_box_corners */
    struct hlo_node *overlaps; /* [boxes, boxes] for one set, in place of the sides; or NULL */
    struct hlo_node *overlap_threshold; /* a box goes if its intersection over union is greater */
    struct hlo_node *score_threshold;   /* a box needs a greater score */
    struct hlo_node
        *sigma; /* or NULL; if positive, a score decays by exp(-overlap^2 / (2 sigma)) instead */
    bool keeps_equal_scores;   /* a box may also have the score of the threshold */
    bool drops_equal_overlaps; /* a box also goes at the overlap of the threshold, even with a
                                  `sigma` */
    enum dtype type;           /* of the model's scores, to which an overlap is rounded */
};

/* In each set, the chosen boxes' s32 positions and their scores, best first and followed by zeros.
 * The count has a last axis of size 1. */
struct box_selection {
    struct hlo_node *positions, *scores, *count;
};

/* Sets the sides, after the scores. `boxes` is [..., boxes, 4]: the y and x of one corner of each,
 * and those of the opposite one. */
void set_box_corners(struct hlo_graph *graph, struct box_candidates *candidates,
                     struct hlo_node *boxes);

/* Chooses at most `room` boxes of each set. Among equal scores, the first box wins. Any
 * size may be symbolic. */
struct box_selection non_max_suppression(struct hlo_graph *graph,
                                         const struct box_candidates *candidates, int64_t room);

#endif
