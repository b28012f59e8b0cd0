#include "lower/program/entry_points.h"

#include "support/text.h"

struct loop_builder entry_begin(struct loop_module *code, const struct target *target, int pointers)
{
    struct loop_builder b = loop_begin_function(code->arena, target, NULL);
    b.function->is_exported = b.function->is_hidden = true;
    for (int i = 0; i < pointers; i++)
        loop_argument(&b, LOOP_POINTER);
    return b;
}

struct loop_function *entry_end(struct loop_module *code, struct loop_builder *b, const char *kind)
{
    b->function->name = text_format(code->arena, "%s_%d", kind, code->functions.count);
    loop_add_function(code, b->function);
    return b->function;
}

void entry_export(struct loop_function *function, const char *symbol)
{
    function->name = symbol;
    function->is_hidden = false;
}

struct loop_value *entry_status(struct loop_builder *b, int64_t code)
{
    return loop_int(b, (struct loop_type){DTYPE_S32, 1}, code);
}

void entry_fail_if(struct loop_builder *b, struct loop_value *condition, enum hlo_failure failure)
{
    loop_if(b, condition);
    loop_return(b, entry_status(b, failure));
    loop_end(b);
}

void entry_refuse_misaligned(struct loop_builder *b, struct loop_value *memory, int64_t align)
{
    struct loop_value *excess =
        loop_with_int(b, LOOP_AND, loop_convert(b, memory, b->index_type), align - 1);
    entry_fail_if(b, loop_with_int(b, LOOP_NE, excess, 0), HLO_FAILURE_MISALIGNED_ARENA);
}

void entry_call(struct loop_builder *b, const struct loop_function *callee,
                struct loop_value *const *arguments)
{
    struct loop_value *status = loop_call(b, callee, arguments);
    loop_if(b, loop_with_int(b, LOOP_NE, status, 0));
    loop_return(b, status);
    loop_end(b);
}

void entry_export_with_arrays(struct loop_module *code, const struct target *target,
                              const struct hlo_entry *entry, const struct loop_function *callee,
                              const char *symbol)
{
    struct loop_builder b = entry_begin(code, target, 0);
    int count = callee->arguments.count, at = 0;
    struct loop_value **arguments = ARENA_ARRAY(code->arena, struct loop_value *, count);
    for (; at < count - entry_tensor_count(entry); at++)
        arguments[at] = loop_argument(&b, callee->arguments.at[at]->type);
    const int lengths[] = {entry->input_names.count, entry->output_names.count};
    int arrays = entry->input_sizes ? 2 : 1; /* for each side */
    for (int part = 0; part < (int)COUNT_OF(lengths) * arrays; part++) {
        struct loop_value *array = loop_argument(&b, LOOP_POINTER);
        for (int64_t i = 0; i < lengths[part / arrays] / arrays; i++)
            arguments[at++] = loop_load(&b, LOOP_POINTER, array, i * target->pointer_bytes);
    }
    loop_return(&b, loop_call(&b, callee, arguments));
    entry_export(entry_end(code, &b, "invoke"), symbol);
}
