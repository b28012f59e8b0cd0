/* Each graph of a module, with its forms and the names under which calibration records its nodes.
 * No name depends on the options, so one ranges file serves them all. */
#ifndef TFCC_QUANTIZE_STUDY_H
#define TFCC_QUANTIZE_STUDY_H

#include "quantize/limits.h"
#include "quantize/ranges.h"

struct recorded {
    const char *names[RECORD_KINDS]; /* NULL where it needs no such record */
    const char *source;              /* the model's node, or for a loop's value one that reads it */
    bool keeps_extremes;             /* they decide a result, so its range must not clip them */
    bool has_shares; /* it ends a layer, whose channels could have gains. Its range's name serves */
};

struct study {
    struct hlo_graph *graph;
    int node_count;                /* before any is added */
    const struct hlo_entry *entry; /* NULL in a loop or a branch */
    const struct hlo_node *loop;   /* one whose body it is, or NULL */
    const char *prefix;            /* of its records' names */

    /* By id. */
    const struct form *forms;
    const struct limits *limits;
    struct recorded *recorded;
    const struct live_box *real_parts; /* what the results need; NULL if all shapes are fixed */
};

typedef VEC(struct study) study_list;

/* It first moves each dot's weights to the right. A graph comes after those that it holds.
 * `with_cells` is as in forms.h, and only adds records. */
study_list study_module(struct hlo_module *module, bool with_cells);

/* Whether it is the body of a loop, and has a product with weights. */
bool is_cell(const struct study *study);

/* The node that has the same elements, before any op that only rearranges or repeats them. */
struct hlo_node *before_views(struct hlo_node *node);

/* What the node's grid should cover: by its record, else by its limits. `ranges` may be NULL. */
struct bounds own_range(const struct study *study, const struct ranges *ranges,
                        struct hlo_node *node);

/* Whether it is among the inputs of an entry, or a result's position is among the outputs. */
bool is_model_input(const struct study *study, const struct hlo_node *node);
bool is_model_output(const struct study *study, int result);

#endif
