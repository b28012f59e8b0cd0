/* The tensors that a model shows while it is calibrated, or compared with its quantized self. */
#ifndef TFCC_QUANTIZE_WATCHES_H
#define TFCC_QUANTIZE_WATCHES_H

#include "quantize/study.h"

/* Its place in the list is the `index` of its HLO_WATCH. The tensor is f32. */
struct watch {
    enum record_kind kind;
    const char *name;   /* of the record */
    const char *source; /* the model's node */
    int64_t count, channels;
    bool keeps_extremes, has_shares;
    struct bounds telling; /* as in limits.h */
    bool has_unreal_parts; /* perhaps: the model has run-time sizes */
    float *real_values;    /* private to keep_real_values */
};

/* Modules that share one give the same tensors the same places. */
struct watch_list {
    VEC(struct watch) items;
    struct map places[RECORD_KINDS];
};

/* Shows `value` for the node, if that has such a record. */
void watch_node(struct watch_list *list, const struct study *study, const struct hlo_node *node,
                enum record_kind kind, struct hlo_node *value);

/* The value that an HLO_WATCH is for. */
const struct hlo_node *watched_value(const struct hlo_node *watch);

/* Points `values`, which the watch showed, at those within the real sizes, and counts them. */
int64_t keep_real_values(struct arena *arena, struct watch *watch, const float **values);

/* Shows every tensor that has a range. `with_cells` is as in forms.h. */
void watch_module(struct watch_list *list, struct hlo_module *module, bool with_cells);

/* Shows all that any mode needs a record of: those tensors, and the input of every product. */
void watch_for_calibration(struct watch_list *list, struct hlo_module *module);

#endif
