/* The source file as a whole: the functions' signatures, the descriptor and the weights. */
#include "backend/c/source.h"

#include "backend/c/writer.h"
#include "backend/identifier.h"
#include "backend/interface/header.h"
#include "backend/template.h"
#include "support/progress.h"

#include <assert.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>

enum { LEAST_SEPARATE_WEIGHTS = 64 << 10 }; /* in bytes; as text, they are thousands of lines */

static const struct c_parameter invoke_parameters[] = {
    {"tfcc_pool *", "pool", ""},
    {"void *", "arena", ""},
    {"const void *const ", "inputs", "[]"},
    {"void *const ", "outputs", "[]"},
};

static const struct c_parameter batch_parameters[] = {
    {"tfcc_pool *", "pool", ""},       {"void *", "arena", ""},
    {"size_t ", "count", ""},          {"const void *const ", "inputs", "[]"},
    {"void *const ", "outputs", "[]"},
};

static const struct c_parameter sized_parameters[] = {
    {"tfcc_pool *", "pool", ""},
    {"void *", "arena", ""},
    {"const void *const ", "inputs", "[]"},
    {"const int64_t *const ", "input_dims", "[]"},
    {"void *const ", "outputs", "[]"},
    {"int64_t *const ", "output_dims", "[]"},
};

static const struct c_parameter seed_parameters[] = {{"void *", "arena", ""},
                                                     {"uint64_t ", "seed", ""}};

static const struct c_parameter self_test_parameters[] = {
    {"void *", "arena", ""}, {"void *const ", "inputs", "[]"}, {"void *const ", "outputs", "[]"}};

/* Of a tfcc_task, as lower/program/parallel.c writes and names it. */
static const struct c_parameter task_parameters[] = {{"void *", "context", ""},
                                                     {"size_t ", "task", ""}};

/* For the inputs or the outputs: the tensors, and then their run-time sizes. Returns the end. */
static struct c_parameter *add_parameters(struct arena *arena, const struct interface *interface,
                                          const struct interface_entry *entry, bool is_input,
                                          struct c_parameter *next)
{
    const interface_tensor_list *tensors = is_input ? &entry->inputs : &entry->outputs;
    for (int i = 0; i < tensors->count; i++)
        *next++ =
            (struct c_parameter){text_format(arena, "%s%s *", is_input ? "const " : "",
                                             header_type(arena, interface, tensors->at[i].type)),
                                 text_format(arena, "%s%d", is_input ? "input" : "output", i), ""};
    for (int i = 0; i < entry->sizes.count; i++)
        if (entry->sizes.at[i].is_given == is_input)
            *next++ = (struct c_parameter){is_input ? "int64_t " : "int64_t *",
                                           text_format(arena, "size%d", i), ""};
    return next;
}

static const struct c_parameter *run_parameters(struct arena *arena,
                                                const struct interface *interface,
                                                const struct interface_entry *entry, bool has_count,
                                                int way)
{
    int count = entry->inputs.count + entry->outputs.count + entry->sizes.count;
    struct c_parameter *parameters = ARENA_ARRAY(arena, struct c_parameter, 2 + count);
    parameters[0] = batch_parameters[1];
    parameters[1] = batch_parameters[2];
    if (way & WAY_WITH_SCRATCH) {
        parameters[0] = (struct c_parameter){"void *", "state", ""};
        parameters[1] = (struct c_parameter){"void *", "scratch", ""};
    }
    int leading = has_count || (way & WAY_WITH_SCRATCH) ? 2 : 1;
    add_parameters(arena, interface, entry, false,
                   add_parameters(arena, interface, entry, true, parameters + leading));
    return parameters;
}

static bool is_named(const struct loop_function *function, const char *symbol)
{
    return symbol && strcmp(function->name, symbol) == 0;
}

/* Those that a header gives it, or NULL. */
static const struct c_parameter *declared_parameters(struct arena *arena,
                                                     const struct interface *interface,
                                                     const struct loop_function *function)
{
    if (!function->is_exported)
        return fnmatch("*_task", function->name, 0) == 0 ? task_parameters : NULL;
    if (is_named(function, interface->symbols.self_test))
        return self_test_parameters;
    if (is_named(function, interface->symbols.seed))
        return seed_parameters;
    if (is_named(function, interface->symbols.init) ||
        is_named(function, interface->symbols.refusal))
        return invoke_parameters + 1;
    for (int i = 0; i < interface->entries.count; i++) {
        const struct entry_symbols *symbols = &interface->symbols.entries[i];
        bool has_count = is_named(function, symbols->run_batch);
        if (is_named(function, symbols->run) || has_count)
            return run_parameters(arena, interface, &interface->entries.at[i], has_count,
                                  WAY_PLAIN);
        for (int way = 0; way < WAY_COUNT; way++)
            if (is_named(function, symbols->other_runs[way]))
                return run_parameters(arena, interface, &interface->entries.at[i], false, way);
        if (is_named(function, symbols->invoke_batch_parallel))
            return batch_parameters;
        if (is_named(function, symbols->invoke_batch))
            return batch_parameters + 1;
        const struct c_parameter *with_arrays =
            interface->entries.at[i].is_sized ? sized_parameters : invoke_parameters;
        if (is_named(function, symbols->invoke_parallel))
            return with_arrays;
        if (is_named(function, symbols->invoke))
            return with_arrays + 1;
    }
    return NULL;
}

static const char *own_parameter_type(const struct c_file *file,
                                      const struct loop_function *function,
                                      const struct loop_value *argument)
{
    struct arena *arena = file->arena;
    enum dtype type = argument->type.element;
    if (type != DTYPE_NONE)
        return type == DTYPE_S32 ? "size_t " : text_format(arena, "%s ", c_type_name(arena, type));
    const char *qualifier =
        function->is_exported || function->pointers_may_overlap ? "" : "restrict ";
    return text_format(arena, "%s%s",
                       c_pointer_type(arena, file->pointees[function->id][argument->id]),
                       function->rereads_constants ? "volatile " : qualifier);
}

/* Also records what the function does with its pointers, for its callers. */
static const struct c_parameter *parameters_of(struct c_file *file,
                                               const struct interface *interface,
                                               const struct loop_function *function)
{
    struct arena *arena = file->arena;
    struct c_pointee *pointees = file->pointees[function->id] = c_find_pointees(file, function);
    const struct c_parameter *declared = declared_parameters(arena, interface, function);
    struct c_parameter *own = ARENA_ARRAY(arena, struct c_parameter, function->arguments.count);
    for (int i = 0; i < function->arguments.count; i++) {
        const struct loop_value *argument = function->arguments.at[i];
        if (declared)
            pointees[argument->id] = (struct c_pointee){
                .is_mixed = true,
                .is_written = strstr(declared[i].type, "const ") != declared[i].type};
        else
            own[i] = (struct c_parameter){own_parameter_type(file, function, argument),
                                          text_format(arena, "p%d", i), ""};
    }
    return declared ? declared : own;
}

static bool is_array(const struct loop_data *data)
{
    return data->literal || strchr(data->c_type, '*');
}

static const char *field_text(struct arena *arena, const struct loop_field *field)
{
    if (field->kind == FIELD_FUNCTION)
        return field->function ? field->function->name : "NULL";
    if (field->kind == FIELD_F32)
        return text_format(arena, "%af", field->real);
    if (field->kind == FIELD_U64)
        return text_format(arena, "UINT64_C(%#" PRIx64 ")", (uint64_t)field->number);
    if (field->kind != FIELD_DATA)
        return text_format(arena, "%" PRId64, field->number);
    if (!field->data)
        return "NULL";
    const char *conversion = is_array(field->data) ? "" : "&";
    return text_format(arena, "%s%s", field->data->literal ? "(const void *)" : conversion,
                       c_data_name(arena, field->data));
}

static void write_record(struct text *out, const struct loop_data *data)
{
    text_printf(out, "%sconst %s%s %s%s = {", data->symbol ? "" : "static ", data->c_type,
                is_array(data) ? "const" : "", c_data_name(out->arena, data),
                is_array(data) ? "[]" : "");
    for (int i = 0; i < data->field_count; i++)
        text_printf(out, "%s%s", i ? ", " : "", field_text(out->arena, &data->fields[i]));
    text_printf(out, "};\n");
}

static const char *aliases_text(const struct loop_module *code, const struct interface *interface)
{
    struct text out = {.arena = code->arena};
    string_list symbols = interface_symbols(code->arena, interface);
    for (int i = 0; i < symbols.count; i++)
        text_printf(&out,
                    "extern __typeof__(%s) %s_plainly __asm__(\"%s\")\n"
                    "    __attribute__((alias(\"%s%s\")));\n",
                    symbols.at[i], symbols.at[i], symbols.at[i], symbols.at[i], code->alias_suffix);
    return text_string(&out);
}

static void write_wrapper(struct text *out, const struct loop_function *function,
                          const struct c_parameter *parameters, const char *suffix)
{
    struct text declared = {.arena = out->arena}, passed = {.arena = out->arena};
    for (int i = 0; i < function->arguments.count; i++) {
        text_printf(&declared, "%s%s%s%s", i ? ",\n    " : "", parameters[i].type,
                    parameters[i].name, parameters[i].suffix);
        text_printf(&passed, "%s%s", i ? ",\n        " : "", parameters[i].name);
    }
    if (function->arguments.count == 0)
        text_printf(&declared, "void");
    const char *name = function->name;
    text_printf(out, "#undef %s\nint %s(%s);\nint %s(%s)\n{\n    return %s%s(%s);\n}\n", name, name,
                declared.bytes, name, declared.bytes, name, suffix, text_string(&passed));
}

/* For compilers that have no aliases: a call of each function, and a copy of the descriptor. */
static const char *wrappers_text(const struct loop_module *code, const struct interface *interface)
{
    struct text out = {.arena = code->arena};
    for (int i = 0; i < code->functions.count; i++) {
        const struct loop_function *function = code->functions.at[i];
        if (function->is_exported && !function->is_hidden)
            write_wrapper(&out, function, declared_parameters(code->arena, interface, function),
                          code->alias_suffix);
    }
    for (int i = 0; i < code->data.count; i++) {
        const struct loop_data *data = code->data.at[i];
        if (!data->symbol)
            continue;
        text_printf(&out, "#undef %s\nextern const %s %s;\n", data->symbol, data->c_type,
                    data->symbol);
        write_record(&out, data);
    }
    return text_string(&out);
}

/* Of the runtime's header: the types, and the functions that the code calls. */
static const char *runtime_text(const struct c_file *file)
{
    struct text out = {.arena = file->arena};
    text_printf(&out, "/* From tfcc_rt.h. */\n#ifndef TFCC_RT_H\n");
    for (const char *at = strstr(template_tfcc_rt, "\n\n") + 2, *end; (end = strstr(at, "\n\n"));
         at = end + 2) {
        /* A record has empty lines of its own. */
        const char *record = strstr(at - 1, "\ntypedef struct");
        if (record && record < end)
            end = strstr(strstr(record, "\n}"), "\n\n");
        const char *paragraph = arena_copy(file->arena, at - 1, (size_t)(end - at) + 1);
        bool is_used = strstr(paragraph, "\ntypedef ") != NULL;
        for (int i = 0; i < file->externals.count; i++)
            is_used |=
                strstr(paragraph, text_format(file->arena, " %s(", file->externals.at[i])) != NULL;
        if (is_used)
            text_printf(&out, "%s\n", paragraph);
    }
    text_printf(&out, "#endif\n");
    return text_string(&out);
}

static void define_arrays(struct text *out, const struct loop_module *code, bool weights)
{
    const bool *is_weight = loop_find_weights(code);
    for (int i = 0; i < code->data.count; i++)
        if (code->data.at[i]->literal && is_weight[i] == weights)
            c_define_array(out, code->data.at[i], weights ? code->weights_section : NULL);
}

/* Adds the lines that include it to `out`. */
static struct bytes weights_file(struct text *out, const struct loop_module *code,
                                 const struct interface *interface, const char *name)
{
    struct text weights = {.arena = code->arena};
    const char *guard =
        text_format(code->arena, "TFCC_WEIGHTS_%016" PRIX64, interface->fingerprint);
    const struct template_value values[] = {
        {"name", interface->name}, {"version", TFCC_VERSION}, {"guard", guard}};
    template_fill(&weights, template_weights, values, COUNT_OF(values));
    define_arrays(&weights, code, true);
    text_printf(out, "\n#define %s\n#include \"%s\"\n", guard, name);
    return (struct bytes){weights.bytes, weights.length};
}

struct c_source c_source_of(const struct loop_module *code, const struct interface *interface,
                            const char *header_name, const char *weights_name)
{
    assert(code->index_type == DTYPE_S32 && code->alias_suffix);
    struct arena *arena = code->arena;
    struct c_file file = {.arena = arena,
                          .code = code,
                          .helpers.arena = arena,
                          .pointees =
                              ARENA_ARRAY(arena, struct c_pointee *, code->functions.count)};
    struct text functions = {.arena = arena}, declarations = {.arena = arena},
                records = {.arena = arena}, out = {.arena = arena};
    progress_report(arena->diag, "writing C", 0, 0);
    for (int i = 0; i < code->functions.count; i++)
        c_write_function(&file, &functions, code->functions.at[i],
                         parameters_of(&file, interface, code->functions.at[i]));
    const bool *is_weight = loop_find_weights(code);
    bool has_large_array = false;
    for (int i = 0; i < code->data.count; i++) {
        has_large_array |= code->data.at[i]->literal && c_is_large_array(code->data.at[i]);
        if (code->data.at[i]->literal)
            c_declare_array(&declarations, code->data.at[i],
                            is_weight[i] ? code->weights_section : NULL);
        else
            write_record(&records, code->data.at[i]);
    }
    const struct template_value values[] = {
        {"name", interface->name},
        {"NAME", identifier_upper(arena, interface->name)},
        {"fingerprint", fingerprint_text(arena, interface)},
        {"version", TFCC_VERSION},
        {"header", header_name},
        {"runtime", runtime_text(&file)},
        {"large_arrays", has_large_array ? template_large_array : ""},
        {"helpers", text_string(&file.helpers)},
        {"entropy", interface->symbols.seed ? template_entropy : ""},
        {"declarations", text_string(&declarations)},
        {"functions", text_string(&functions)},
        {"records", text_string(&records)},
        {"aliases", aliases_text(code, interface)},
        {"wrappers", wrappers_text(code, interface)},
    };
    template_fill(&out, template_source, values, COUNT_OF(values));
    define_arrays(&out, code, false);
    struct bytes weights = {0};
    if (weights_name && loop_weight_bytes(code) >= LEAST_SEPARATE_WEIGHTS)
        weights = weights_file(&out, code, interface, weights_name);
    else
        define_arrays(&out, code, true);
    return (struct c_source){{out.bytes, out.length}, weights};
}
