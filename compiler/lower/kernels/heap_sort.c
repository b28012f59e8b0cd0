#include "lower/kernels/heap_sort.h"

/* A heap of positions, which keeps the first k of n in n log k steps. It is stable because equal
 * keys are ordered by position. Its top is the entry that comes last. */
struct heap {
    struct emitter *e;
    struct position row;
    int64_t keys, kept;
    struct loop_value *scratch; /* or NULL, where the result's own row can hold it */
};

static struct loop_value *heap_memory(const struct heap *heap)
{
    return heap->scratch ? heap->scratch : emitter_result(heap->e);
}

static const struct index *heap_offset(struct heap *heap, struct loop_value *slot)
{
    const struct index *at = index_variable(heap->e->ix, slot, 0, heap->kept - 1);
    heap->row.at[heap->row.rank - 1] = at;
    return heap->scratch ? at : emit_result_offset(heap->e, &heap->row);
}

static struct loop_value *heap_get(struct heap *heap, struct loop_value *slot)
{
    struct emitter *e = heap->e;
    return loop_convert(e->b,
                        access_load(e->ix, heap_memory(heap), DTYPE_S32, heap_offset(heap, slot)),
                        e->b->index_type);
}

static void heap_put(struct heap *heap, struct loop_value *slot, struct loop_value *entry)
{
    struct emitter *e = heap->e;
    access_store(e->ix, heap_memory(heap), heap_offset(heap, slot),
                 loop_convert(e->b, entry, DTYPE_S32));
}

static struct loop_value *key_of(struct heap *heap, struct loop_value *entry)
{
    heap->row.at[heap->row.rank - 1] = index_variable(heap->e->ix, entry, 0, heap->keys - 1);
    return emit_at(heap->e, heap->e->root->operands[0], &heap->row);
}

/* x < y, with NaN above every number. */
static struct loop_value *is_less(struct loop_builder *b, struct loop_value *x,
                                  struct loop_value *y)
{
    struct loop_value *is_number = loop_binary(b, LOOP_EQ, x, x),
                      *is_nan = loop_binary(b, LOOP_NE, y, y);
    struct loop_value *only_y_is_nan = loop_binary(b, LOOP_AND, is_number, is_nan);
    return loop_binary(b, LOOP_OR, loop_binary(b, LOOP_LT, x, y), only_y_is_nan);
}

static struct loop_value *comes_before(struct heap *heap, struct loop_value *first,
                                       struct loop_value *second)
{
    struct loop_builder *b = heap->e->b;
    bool descending = heap->e->root->attrs->descending;
    struct loop_value *x = key_of(heap, descending ? second : first);
    struct loop_value *y = key_of(heap, descending ? first : second);
    struct loop_value *less = is_less(b, x, y), *greater = is_less(b, y, x);
    struct loop_value *is_tie = loop_binary(b, LOOP_EQ, less, greater);
    return loop_select(b, is_tie, loop_binary(b, LOOP_LT, first, second), less);
}

/* Puts `entry` in the empty slot `start`, or as far below it as it belongs. */
static void sift_down(struct heap *heap, struct loop_value *start, struct loop_value *entry,
                      struct loop_value *size)
{
    struct loop_builder *b = heap->e->b;
    struct loop_value *hole = loop_local(b, start);
    loop_repeat(b);
    struct loop_value *slot = loop_get(b, hole);
    struct loop_value *left = loop_with_int(b, LOOP_ADD, loop_binary(b, LOOP_ADD, slot, slot), 1);
    loop_break_unless(b, loop_binary(b, LOOP_LT, left, size));
    struct loop_value *right = loop_with_int(b, LOOP_ADD, left, 1);
    right = loop_select(b, loop_binary(b, LOOP_LT, right, size), right, left);
    struct loop_value *left_entry = heap_get(heap, left), *right_entry = heap_get(heap, right);
    struct loop_value *right_is_later = comes_before(heap, left_entry, right_entry);
    struct loop_value *later = loop_select(b, right_is_later, right_entry, left_entry);
    loop_break_unless(b, comes_before(heap, entry, later));
    heap_put(heap, slot, later);
    loop_set(b, hole, loop_select(b, right_is_later, right, left));
    loop_end(b);
    heap_put(heap, loop_get(b, hole), entry);
}

/* A loop from count - 1 down to 0. */
static struct loop_value *count_down(struct indexer *ix, const struct index *count)
{
    struct loop_builder *b = ix->b;
    struct loop_value *round = loop_for(b, loop_index(b, 0), index_value(ix, count), 1);
    return loop_binary(b, LOOP_SUB, index_value(ix, index_affine(ix, count, 1, -1)), round);
}

void heap_sort_row(struct emitter *e, const struct position *row, const struct index *wanted,
                   const struct index *rivals)
{
    struct loop_builder *b = e->b;
    int64_t skipped = e->root->attrs->index;
    struct heap heap = {e, *row, hlo_dim(e->root->operands[0], -1), skipped + hlo_dim(e->root, -1),
                        NULL};
    if (skipped > 0)
        heap.scratch = emitter_scratch(e, heap.kept * dtype_bytes(DTYPE_S32));
    const struct index *size = index_affine(e->ix, wanted, 1, skipped);
    struct loop_value *top = loop_index(b, 0), *kept = index_value(e->ix, size);

    struct loop_value *slot = count_down(e->ix, size);
    sift_down(&heap, slot, slot, kept);
    loop_end(b);

    if (rivals->high > size->low) {
        struct loop_value *entry = loop_for(b, kept, index_value(e->ix, rivals), 1);
        loop_if(b, comes_before(&heap, entry, heap_get(&heap, top)));
        sift_down(&heap, top, entry, kept);
        loop_end(b);
        loop_end(b);
    }

    struct loop_value *place = count_down(e->ix, wanted);
    slot = skipped > 0 ? loop_with_int(b, LOOP_ADD, place, skipped) : place;
    struct loop_value *displaced = heap_get(&heap, slot), *last = heap_get(&heap, top);
    heap.row.at[row->rank - 1] = index_variable(e->ix, place, 0, hlo_dim(e->root, -1) - 1);
    emit_store(e, &heap.row, loop_convert(b, last, DTYPE_S32));
    sift_down(&heap, top, displaced, slot);
    loop_end(b);
}
