/* The forms of a list: making one, packing it into a buffer, and making two alike. */
#include "frontend/list_draft.h"
#include "support/integer.h"

#include <inttypes.h>

enum { MOST_ELEMENTS = 1 << 24 };

const struct value *draft_finish(struct hlo_graph *graph, const struct draft *draft)
{
    struct arena *arena = graph->module->arena;
    if (draft->form.capacity < 0 || draft->form.capacity > MOST_ELEMENTS)
        diag_raise(arena->diag, "a list cannot have %" PRId64 " elements", draft->form.capacity);
    struct draft *kept = arena_copy(arena, draft, sizeof *draft);
    kept->value.list = &kept->form;
    return &kept->value;
}

const struct value *list_new(const struct op *op, enum dtype type, struct partial_shape element,
                             int64_t length)
{
    struct draft draft = {
        {.kind = VALUE_LIST, .parts = {[PART_LENGTH] = s32(op->graph, length)}},
        {.type = type, .element = element, .capacity = length},
    };
    return draft_finish(op->graph, &draft);
}

const struct value *list_limited(struct hlo_graph *graph, const struct value *list, int64_t limit)
{
    struct draft draft = draft_of(list);
    draft.form.capacity = limit;
    draft.form.is_limited = true;
    return draft_finish(graph, &draft);
}

const struct value *list_growing(struct hlo_graph *graph, const struct value *list)
{
    if (list->parts[PART_BOUND])
        return list;
    struct draft draft = draft_of(list);
    draft.value.parts[PART_BOUND] = s32(graph, draft.form.capacity);
    return draft_finish(graph, &draft);
}

struct partial_shape list_refined_element(const struct op *op, const struct value *list,
                                          struct partial_shape element)
{
    if (!shape_refine(&element, list->list->element))
        op_refuse(op, "the list's elements are %s, not %s",
                  shape_text(op->arena, list->list->element), shape_text(op->arena, element));
    return element;
}

const struct value *list_refined(const struct op *op, const struct value *list,
                                 struct partial_shape element)
{
    struct draft draft = draft_of(list);
    draft.form.element = list_refined_element(op, list, element);
    return draft_finish(op->graph, &draft);
}

const struct value *list_of_rows(const struct op *op, struct hlo_node *tensor)
{
    int64_t count = hlo_dim(tensor, 0);
    struct draft draft = draft_of(list_new(op, tensor->type, (struct partial_shape){0}, count));
    draft.value.parts[PART_DATA] = tensor;
    return draft_finish(op->graph, &draft);
}

int64_t list_known_length(const struct op *op, const struct value *list)
{
    int64_t length;
    if (!find_known(list->parts[PART_LENGTH], &length))
        op_refuse_unknown(op, "the length of its list", list->parts[PART_LENGTH]);
    return clamp64(length, 0, list->list->capacity);
}

struct partial_shape list_element_shape(const struct value *list)
{
    const struct list_item *item = list->list->items;
    if (item && item->value->kind == VALUE_TENSOR)
        return whole_shape(item->value->parts[PART_DATA]->dims);
    return list->parts[PART_DATA] ? whole_shape(row_dims(list->parts[PART_DATA]))
                                  : list->list->element;
}

static struct hlo_node *zeros_for(struct hlo_graph *graph, const struct list_form *form,
                                  struct dims element)
{
    return hlo_filled(graph, form->type, dims_insert(element, 0, form->capacity), 0);
}

static struct hlo_node *as_row(struct hlo_graph *graph, const struct value *element,
                               const struct hlo_node *data)
{
    struct arena *arena = graph->module->arena;
    struct hlo_node *tensor = element->parts[PART_DATA];
    if (element->kind != VALUE_TENSOR || tensor->type != data->type ||
        !dims_equal(tensor->dims, row_dims(data)))
        diag_raise(arena->diag, "a list that is kept at run time cannot hold both %s%s and %s",
                   dtype_long_name(data->type), dims_text(arena, row_dims(data)),
                   value_text(element));
    return hlo_reshape(graph, tensor, dims_insert(tensor->dims, 0, 1));
}

struct hlo_node *rows_with_element(struct hlo_graph *graph, struct hlo_node *data,
                                   struct hlo_node *position, const struct value *element)
{
    struct hlo_node *row = as_row(graph, element, data);
    if (hlo_dim(data, 0) == 0)
        return data;
    return hlo_dynamic_update(graph, data, row, (struct hlo_node *[MAX_RANK]){position});
}

static struct hlo_node *with_items(struct hlo_graph *graph, struct hlo_node *data,
                                   const struct list_item *items)
{
    struct arena *arena = graph->module->arena;
    VEC(const struct list_item *) latest = {0};
    struct map seen = {0};
    for (const struct list_item *item = items; item; item = item->earlier) {
        void **slot = map_slot(arena, &seen, &item->position, sizeof item->position);
        if (!*slot && item->position < hlo_dim(data, 0))
            VEC_PUSH(arena, &latest, item);
        *slot = (void *)item;
    }
    if (latest.count > 0 && latest.count == hlo_dim(data, 0)) {
        struct hlo_node **rows = ARENA_ARRAY(arena, struct hlo_node *, latest.count);
        for (int i = 0; i < latest.count; i++)
            rows[latest.at[i]->position] = as_row(graph, latest.at[i]->value, data);
        return hlo_concatenate(graph, rows, latest.count, 0);
    }
    for (int i = latest.count; i-- > 0;)
        data =
            rows_with_element(graph, data, s32(graph, latest.at[i]->position), latest.at[i]->value);
    return data;
}

const struct value *list_in_rows(struct hlo_graph *graph, const struct value *list,
                                 int64_t capacity, struct partial_shape element)
{
    struct draft draft = draft_of(list);
    struct hlo_node *data = list->parts[PART_DATA];
    draft.form.capacity = capacity;
    draft.form.items = NULL;
    if (list->list->items && (list->list->items->value->kind != VALUE_TENSOR || !draft.form.type))
        diag_raise(graph->module->diag, "a list that is kept at run time can only hold tensors");
    if (list->list->items)
        element = list_element_shape(list);
    if (data) {
        int64_t kept = min64(hlo_dim(data, 0), capacity);
        if (kept < hlo_dim(data, 0))
            data = hlo_slice_axis(graph, data, 0, 0, kept);
        if (kept < capacity)
            data =
                hlo_pad_axis(graph, data, hlo_scalar(graph, data->type, 0), 0, 0, capacity - kept);
    } else if (shape_is_whole(element) && draft.form.type) {
        data = zeros_for(graph, &draft.form, element.dims);
    }
    draft.value.parts[PART_DATA] = data ? with_items(graph, data, list->list->items) : NULL;
    return draft_finish(graph, &draft);
}

const struct value *list_packed(struct hlo_graph *graph, const struct value *list, int64_t capacity)
{
    return list_in_rows(graph, list, max64(capacity, list->list->capacity),
                        (struct partial_shape){0});
}

const struct value *list_widened(struct hlo_graph *graph, const struct value *list,
                                 const struct value *model)
{
    struct draft draft = draft_of(model->parts[PART_BOUND] ? list_growing(graph, list) : list);
    draft.form.was_popped |= model->list->was_popped;
    draft.form.is_limited &= model->list->is_limited;
    if (!draft.form.type)
        draft.form.type = model->list->type;
    if (!shape_refine(&draft.form.element, model->list->element))
        draft.form.element = (struct partial_shape){0};
    bool model_has_stored = model->parts[PART_DATA] || model->list->items;
    struct partial_shape element =
        model_has_stored ? list_element_shape(model) : (struct partial_shape){0};
    list = list_in_rows(graph, draft_finish(graph, &draft),
                        max64(draft.form.capacity, model->list->capacity), element);

    const struct hlo_node *data = list->parts[PART_DATA];
    struct arena *arena = graph->module->arena;
    if (model_has_stored &&
        (!data || data->type != model->list->type || !dims_equal(row_dims(data), element.dims)))
        diag_raise(arena->diag, "a list's elements are %s%s on one path and %s%s on another",
                   dtype_long_name(list->list->type), shape_text(arena, list_element_shape(list)),
                   dtype_long_name(model->list->type), shape_text(arena, element));
    return list;
}

const struct value *list_cleared(struct hlo_graph *graph, const struct value *list)
{
    struct draft draft = draft_of(list);
    draft.form.element = list_element_shape(list);
    draft.form.items = NULL;
    draft.value.parts[PART_DATA] = NULL;
    return draft_finish(graph, &draft);
}

const struct value *list_sum(struct hlo_graph *graph, const struct value *a, const struct value *b)
{
    a = list_widened(graph, a, b);
    b = list_widened(graph, b, a);
    struct draft draft = draft_of(a);
    for (enum value_part part = 0; part < PART_COUNT; part++)
        if (a->parts[part] && (part == PART_DATA || a->parts[part] != b->parts[part]))
            draft.value.parts[part] = hlo_binary(graph, part == PART_DATA ? HLO_ADD : HLO_MAX,
                                                 a->parts[part], b->parts[part]);
    return draft_finish(graph, &draft);
}

bool list_same_form(const struct value *a, const struct value *b)
{
    for (enum value_part part = 0; part < PART_COUNT; part++)
        if (!a->parts[part] != !b->parts[part])
            return false;
    return a->list->capacity == b->list->capacity && a->list->was_popped == b->list->was_popped;
}

const struct value *list_resized(const struct op *op, const struct value *list, int64_t length)
{
    int64_t kept = min64(list_known_length(op, list), max64(length, 0));
    struct draft draft = draft_of(list_in_rows(op->graph, list, kept, (struct partial_shape){0}));
    draft.form.capacity = length;
    draft.form.was_popped = draft.form.is_limited = false;
    draft.value.parts[PART_LENGTH] = s32(op->graph, length);
    draft.value.parts[PART_BOUND] = NULL;
    return draft_finish(op->graph, &draft);
}
