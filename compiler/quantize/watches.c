#include "quantize/watches.h"

#include "hlo/builder.h"
#include "hlo/rewrite.h"

void watch_node(struct watch_list *list, const struct study *study, const struct hlo_node *node,
                enum record_kind kind, struct hlo_node *value)
{
    struct arena *arena = study->graph->module->arena;
    const struct recorded *recorded = &study->recorded[node->id];
    const char *name = recorded->names[kind];
    if (!name)
        return;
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
                              study->limits[node->id].telling};
        VEC_PUSH(arena, &list->items, watch);
    }
    hlo_add_node(study->graph, HLO_WATCH, DTYPE_NONE, NO_DIMS, NODES(value),
                 &(struct hlo_attrs){.index = *place});
}

void watch_module(struct watch_list *list, struct hlo_module *module, bool wants_means)
{
    study_list studies = study_module(module);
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
