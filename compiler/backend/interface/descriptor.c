/* Each record here lists the members of its struct in tfcc_rt.h, in order. A model has the
 * lowest version that describes it, and leaves out the members of later ones. */
#include "backend/interface/descriptor.h"

#include "loop/loop.h"

#include <string.h>
#include <tfcc_rt.h>

#define SAME_CODE(name)                                                                     \
    _Static_assert((int)HLO_FAILURE_##name == (int)TFCC_ERROR_##name, "the runtime's code " \
                                                                      "differs")
SAME_CODE(MISALIGNED_ARENA);
SAME_CODE(ASSERTION);
SAME_CODE(NOT_FINITE);
SAME_CODE(INDEX_OUT_OF_RANGE);
SAME_CODE(DIVISION_BY_ZERO);
SAME_CODE(INVALID_ARGUMENT);
SAME_CODE(UNSUPPORTED_CPU);
SAME_CODE(NO_ENTROPY);
SAME_CODE(SIZE_OUT_OF_BOUNDS);
SAME_CODE(SIZE_MISMATCH);

enum { SIZED_TENSOR_FIELDS = 1, CODED_TENSOR_FIELDS = 1, SIZED_SIGNATURE_FIELDS = 4 };

static const enum tfcc_type public_types[DTYPE_COUNT] = {
    [DTYPE_BOOL] = TFCC_BOOL,   [DTYPE_S8] = TFCC_INT8,       [DTYPE_S16] = TFCC_INT16,
    [DTYPE_S32] = TFCC_INT32,   [DTYPE_S64] = TFCC_INT64,     [DTYPE_U8] = TFCC_UINT8,
    [DTYPE_U16] = TFCC_UINT16,  [DTYPE_U32] = TFCC_UINT32,    [DTYPE_U64] = TFCC_UINT64,
    [DTYPE_F16] = TFCC_FLOAT16, [DTYPE_BF16] = TFCC_BFLOAT16, [DTYPE_F32] = TFCC_FLOAT32,
    [DTYPE_F64] = TFCC_FLOAT64, [DTYPE_C64] = TFCC_COMPLEX64, [DTYPE_C128] = TFCC_COMPLEX128,
};

static struct loop_field int_field(int64_t number)
{
    return (struct loop_field){.kind = FIELD_S32, .number = number};
}

static struct loop_field size_field(int64_t number)
{
    return (struct loop_field){.kind = FIELD_SIZE, .number = number};
}

static struct loop_field pointer_field(const struct loop_data *data)
{
    return (struct loop_field){.kind = FIELD_DATA, .data = data};
}

static struct loop_field string_field(struct loop_module *code, const char *string)
{
    return pointer_field(loop_add_string(code, string));
}

/* Null for a NULL symbol. */
static struct loop_field function_field(const struct loop_module *code, const char *symbol)
{
    return (struct loop_field){.kind = FIELD_FUNCTION,
                               .function = symbol ? loop_find_function(code, symbol) : NULL};
}

/* A pointer to a record or an array of the fields; null where there are none. */
static struct loop_field record_field(struct loop_module *code, const char *c_type,
                                      const struct loop_field *fields, size_t count)
{
    return pointer_field(count ? loop_add_record(code, NULL, c_type, fields, (int)count) : NULL);
}

static struct loop_field dims_field(struct loop_module *code, const struct dims *dims)
{
    if (dims->count == 0)
        return pointer_field(NULL);
    struct literal *sizes = literal_new(code->arena, DTYPE_S64, DIMS(dims->count));
    memcpy(sizes->data, dims->at, literal_bytes(sizes));
    return pointer_field(loop_add_literal(code, sizes, sizeof(int64_t)));
}

static int version_of(const struct interface *interface)
{
    for (int i = 0; i < interface->variables.count; i++)
        if (interface->variables.at[i].stored_type != DTYPE_NONE)
            return TFCC_CODED_DESCRIPTOR_VERSION;
    return interface->symbols.refusal ? TFCC_SIZED_DESCRIPTOR_VERSION : TFCC_DESCRIPTOR_VERSION;
}

/* How many of those members, which came with that version, the model lacks. */
static size_t left_out(const struct interface *interface, int version, size_t members)
{
    return version_of(interface) < version ? members : 0;
}

/* `offsets` may be NULL. */
static struct loop_field tensors_field(struct loop_module *code, const struct interface *interface,
                                       const interface_tensor_list *tensors, const int64_t *offsets)
{
    struct loop_field *pointers = ARENA_ARRAY(code->arena, struct loop_field, tensors->count);
    size_t absent = left_out(interface, TFCC_SIZED_DESCRIPTOR_VERSION, SIZED_TENSOR_FIELDS) +
                    left_out(interface, TFCC_CODED_DESCRIPTOR_VERSION, CODED_TENSOR_FIELDS);
    for (int i = 0; i < tensors->count; i++) {
        const struct interface_tensor *tensor = &tensors->at[i];
        struct loop_field name = string_field(code, tensor->name);
        struct loop_field dims = dims_field(code, &tensor->dims);
        const struct loop_field fields[] = {
            name,
            int_field(public_types[tensor->type]),
            int_field(tensor->dims.count),
            dims,
            size_field(tensor->count),
            size_field(tensor->bytes),
            size_field(offsets ? offsets[i] : 0),
            size_field(interface_row_bytes(tensor)),
            {.kind = FIELD_F32, .real = tensor->scale},
            int_field(tensor->zero_point),
            dims_field(code, &tensor->size_places),
            int_field(public_types[tensor->stored_type]),
        };
        pointers[i] = record_field(code, "tfcc_tensor", fields, COUNT_OF(fields) - absent);
    }
    return record_field(code, "tfcc_tensor *", pointers, (size_t)tensors->count);
}

static struct loop_field sizes_field(struct loop_module *code, const struct interface_entry *entry)
{
    struct loop_field *pointers = ARENA_ARRAY(code->arena, struct loop_field, entry->sizes.count);
    for (int i = 0; i < entry->sizes.count; i++) {
        const struct interface_size *size = &entry->sizes.at[i];
        const struct loop_field fields[] = {
            string_field(code, size->name),
            size_field(size->range.least),
            size_field(size->range.most),
            int_field(size->is_given),
        };
        pointers[i] = record_field(code, "tfcc_size", fields, COUNT_OF(fields));
    }
    return record_field(code, "tfcc_size *", pointers, (size_t)entry->sizes.count);
}

static struct loop_field signature_field(struct loop_module *code,
                                         const struct interface *interface, int index,
                                         const int64_t *offsets)
{
    const struct interface_entry *entry = &interface->entries.at[index];
    const struct entry_symbols *symbols = &interface->symbols.entries[index];
    const struct entry_symbols without_sizes = {.invoke = interface->symbols.refusal}, none = {0};
    const struct entry_symbols *fixed = entry->is_sized ? &without_sizes : symbols,
                               *sized = entry->is_sized ? symbols : &none;
    struct loop_field name = string_field(code, entry->key);
    struct loop_field inputs = tensors_field(code, interface, &entry->inputs, offsets);
    struct loop_field outputs = tensors_field(
        code, interface, &entry->outputs, offsets ? offsets + interface_first_output(entry) : NULL);
    const struct loop_field fields[] = {
        name,
        int_field(entry->inputs.count),
        int_field(entry->outputs.count),
        inputs,
        outputs,
        function_field(code, fixed->invoke),
        function_field(code, fixed->invoke_parallel),
        function_field(code, fixed->invoke_batch),
        function_field(code, fixed->invoke_batch_parallel),
        function_field(code, sized->invoke),
        function_field(code, sized->invoke_parallel),
        int_field(entry->sizes.count),
        sizes_field(code, entry),
    };
    return record_field(code, "tfcc_signature", fields,
                        COUNT_OF(fields) - left_out(interface, TFCC_SIZED_DESCRIPTOR_VERSION,
                                                    SIZED_SIGNATURE_FIELDS));
}

static struct loop_field signatures_field(struct loop_module *code,
                                          const struct interface *interface,
                                          int64_t *const *tensor_offsets)
{
    int count = interface->entries.count;
    struct loop_field *pointers = ARENA_ARRAY(code->arena, struct loop_field, count);
    for (int i = 0; i < count; i++)
        pointers[i] =
            signature_field(code, interface, i, tensor_offsets ? tensor_offsets[i] : NULL);
    return record_field(code, "tfcc_signature *", pointers, (size_t)count);
}

void descriptor_add(const struct program *program, const struct interface *interface)
{
    struct loop_module *code = program->code;
    const struct memory_layout *memory = &program->memory;
    struct loop_field name = string_field(code, interface->name);
    struct loop_field signatures = signatures_field(code, interface, memory->tensor_offsets);
    const struct loop_field fields[] = {
        int_field(version_of(interface)),
        name,
        size_field(memory->arena_bytes),
        size_field(memory->arena_align),
        size_field(memory->state_bytes),
        function_field(code, interface->symbols.init),
        int_field(interface->entries.count),
        int_field(interface->variables.count),
        signatures,
        tensors_field(code, interface, &interface->variables, memory->variable_offsets),
        {.kind = FIELD_U64, .number = (int64_t)interface->fingerprint},
        function_field(code, interface->symbols.seed),
    };
    loop_add_record(code, interface_descriptor(code->arena, interface), "tfcc_model", fields,
                    (int)COUNT_OF(fields));
}
