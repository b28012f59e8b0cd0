#include "lower/program/entry_sized.h"

#include "hlo/entry_sizes.h"

static const struct loop_type size_type = {DTYPE_S64, 1};
enum { SIZE_BYTES = sizeof(int64_t) };

static struct loop_value *load_size(struct loop_builder *b, struct loop_value *vector, int64_t axis)
{
    return loop_load(b, size_type, vector, axis * SIZE_BYTES);
}

static void check_bounds(struct loop_builder *b, struct loop_value *size, struct size_range range)
{
    struct loop_value *is_short = loop_with_int(b, LOOP_LT, size, range.least);
    struct loop_value *is_long = loop_binary(b, LOOP_LT, loop_int(b, size_type, range.most), size);
    entry_fail_if(b, loop_binary(b, LOOP_OR, is_short, is_long), HLO_FAILURE_SIZE_OUT_OF_BOUNDS);
}

void entry_check_sizes(struct loop_builder *b, const struct hlo_entry *entry,
                       struct loop_value *const *vectors)
{
    entry_size_list sizes = entry_sizes(entry);
    struct loop_value **firsts = ARENA_ARRAY(b->arena, struct loop_value *, sizes.count);
    for (int i = 0; i < entry_input_count(entry); i++)
        for (int axis = 0; axis < entry->input_sizes[i].count; axis++) {
            int64_t size = entry->input_sizes[i].at[axis];
            int place = entry_size_position(sizes, size);
            struct loop_value *given = load_size(b, vectors[i], axis);
            if (place >= 0)
                check_bounds(b, given, size_range(hlo_sizes(entry->graph), size));
            struct loop_value *wanted = place < 0 ? loop_int(b, size_type, size) : firsts[place];
            if (wanted)
                entry_fail_if(b, loop_binary(b, LOOP_NE, given, wanted), HLO_FAILURE_SIZE_MISMATCH);
            else
                firsts[place] = given;
        }
}

void entry_copy_sizes(struct loop_builder *b, struct loop_value *to, struct loop_value *from,
                      int64_t count)
{
    for (int64_t axis = 0; axis < count; axis++)
        loop_store(b, load_size(b, from, axis), to, axis * SIZE_BYTES);
}

/* Fills `arguments` with those for some tensors, and then with room for their sizes. */
static void add_tensors(struct loop_builder *b, struct loop_value *memory,
                        struct loop_value **arguments, const struct dims *shapes, int count,
                        int64_t *free)
{
    for (int i = 0; i < count; i++) {
        arguments[i] = loop_argument(b, LOOP_POINTER);
        arguments[count + i] = loop_offset(b, memory, loop_index(b, *free));
        *free += (int64_t)shapes[i].count * SIZE_BYTES;
    }
}

static void store_input_sizes(struct loop_builder *b, const struct hlo_entry *entry,
                              entry_size_list sizes, struct loop_value *const *vectors)
{
    struct loop_value **given = ARENA_ARRAY(b->arena, struct loop_value *, sizes.count);
    for (int i = 0; i < sizes.count && sizes.at[i].is_given; i++)
        given[i] = loop_argument(b, size_type);
    for (int i = 0; i < entry_input_count(entry); i++)
        for (int64_t axis = 0; axis < entry->input_sizes[i].count; axis++) {
            int64_t size = entry->input_sizes[i].at[axis];
            int place = entry_size_position(sizes, size);
            loop_store(b, place < 0 ? loop_int(b, size_type, size) : given[place], vectors[i],
                       axis * SIZE_BYTES);
        }
}

int64_t entry_export_with_named_sizes(struct loop_module *code, const struct target *target,
                                      const struct hlo_entry *entry,
                                      const struct loop_function *steps, const char *symbol,
                                      int64_t free)
{
    int leading = steps->arguments.count - entry_tensor_count(entry);
    struct loop_builder b = entry_begin(code, target, leading);
    entry_size_list sizes = entry_sizes(entry);
    int input_count = entry_input_count(entry), output_count = entry_output_count(entry);
    struct loop_value **arguments =
        ARENA_ARRAY(code->arena, struct loop_value *, steps->arguments.count);
    struct loop_value **inputs = arguments + leading, **outputs = inputs + entry->input_names.count;
    for (int i = 0; i < leading; i++)
        arguments[i] = b.function->arguments.at[i];
    struct loop_value *memory = b.function->arguments.at[leading - 1];
    free = round_up(free, SIZE_BYTES);
    add_tensors(&b, memory, inputs, entry->input_sizes, input_count, &free);
    store_input_sizes(&b, entry, sizes, inputs + input_count);
    add_tensors(&b, memory, outputs, entry->output_sizes, output_count, &free);

    entry_call(&b, steps, arguments);
    for (const struct entry_size *size = sizes.at; size < sizes.at + sizes.count; size++) {
        if (size->is_given)
            continue;
        struct loop_value *found = load_size(&b, outputs[output_count + size->tensor], size->axis);
        loop_store(&b, found, loop_argument(&b, LOOP_POINTER), 0);
    }
    entry_export(entry_end(code, &b, "run"), symbol);
    return free;
}

void entry_add_refusal(struct loop_module *code, const struct target *target, const char *name)
{
    struct loop_builder b = entry_begin(code, target, 3);
    loop_return(&b, entry_status(&b, HLO_FAILURE_SIZE_MISMATCH));
    entry_end(code, &b, "refuse")->name = name;
}
