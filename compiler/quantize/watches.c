#include "quantize/watches.h"

#include "hlo/builder.h"
#include "hlo/mask.h"
#include "hlo/rewrite.h"
#include "quantize/real_part.h"

void watch_node(struct watch_list *list, const struct study *study, const struct hlo_node *node,
                enum record_kind kind, struct hlo_node *value)
{
    struct arena *arena = study->graph->module->arena;
    const struct recorded *recorded = &study->recorded[node->id];
    const char *name = recorded->names[kind];
    if (!name)
        return;
    /* A mask's zeros stand for padding, which is no part of a mean. */
    while (kind == RECORD_MEANS && value->op == HLO_MASK)
        value = value->operands[0];
    int *place = map_get(&list->places[kind], name);
    if (!place) {
        place = arena_copy(arena, &list->items.count, sizeof *place);
        map_put(arena, &list->places[kind], name, place);
        struct watch watch = {kind,
                              name,
                              recorded->source,
                              hlo_count(value),
                              channel_count(value),
                              recorded->keeps_extremes,
                              recorded->has_shares,
                              study->limits[node->id].telling,
                              study->real_parts != NULL,
                              NULL};
        VEC_PUSH(arena, &list->items, watch);
    }
    struct hlo_node *shown = real_part_of(study, kind == RECORD_MEANS ? value : node, value);
    hlo_add_node(study->graph, HLO_WATCH, DTYPE_NONE, NO_DIMS, NODES(shown),
                 &(struct hlo_attrs){.index = *place});
}

const struct hlo_node *watched_value(const struct hlo_node *watch)
{
    const struct hlo_node *value = watch->operands[0];
    while (value->op == HLO_MASK && is_uniform(value->operands[1], NOT_REAL))
        value = value->operands[0];
    return value;
}

int64_t keep_real_values(struct arena *arena, struct watch *watch, const float **values)
{
    if (!watch->has_unreal_parts)
        return watch->count;
    if (!watch->real_values)
        watch->real_values = ARENA_ARRAY(arena, float, watch->count);
    int64_t count = 0;
    for (int64_t i = 0; i < watch->count; i++)
        if ((*values)[i] != NOT_REAL)
            watch->real_values[count++] = (*values)[i];
    *values = watch->real_values;
    return count;
}

static void watch_studies(struct watch_list *list, study_list studies, bool wants_means)
{
    for (const struct study *study = studies.at; study < studies.at + studies.count; study++) {
        for (int id = 0; id < study->node_count; id++) {
            struct hlo_node *node = study->graph->nodes.at[id];
            if (wants_means && study->forms[id].kind == FORM_PRODUCT)
                watch_node(list, study, node, RECORD_MEANS, node->operands[0]);
            watch_node(list, study, node, RECORD_RANGE, node);
        }
        hlo_sweep(study->graph);
    }
}

void watch_module(struct watch_list *list, struct hlo_module *module, bool with_cells)
{
    watch_studies(list, study_module(module, with_cells), false);
}

void watch_for_calibration(struct watch_list *list, struct hlo_module *module)
{
    watch_studies(list, study_module(module, true), true);
}
