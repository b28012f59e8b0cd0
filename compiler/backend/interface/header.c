/* Fills the header's templates. A name from the model reaches the header in two ways only: as an
 * identifier that no other has, or quoted and escaped inside a comment. */
#include "backend/interface/header.h"

#include "backend/identifier.h"
#include "backend/interface/profile_header.h"
#include "backend/template.h"
#include "target/cpu_check.h"
#include "target/flag_checks.h"

#include <inttypes.h>
#include <string.h>

enum { LINE_WIDTH = 100 };

static const char rules_outside[] = "Inputs are never written.\n"
                                    " * Outputs must overlap neither the inputs nor each other.";
static const char rules_in_arena[] =
    "Each lies in the arena:\n"
    " * pass the arena's address plus its _OFFSET, or the run returns _ERROR_INVALID_ARGUMENT.\n"
    " * A run destroys the inputs, and writing an input destroys the outputs.";

struct writer {
    struct arena *arena;
    const struct interface *interface;
    const struct memory_layout *memory;
    const struct interface_entry *entry; /* being written */
    struct map taken;                    /* the identifiers at file scope */
    bool uses_type[DTYPE_COUNT];
};

static const char *number(struct writer *writer, int64_t value)
{
    return text_format(writer->arena, "%" PRId64, value);
}

static const char *upper(struct writer *writer, const char *identifier)
{
    return identifier_upper(writer->arena, identifier);
}

static const char *quoted(struct writer *writer, const char *name)
{
    return text_format(writer->arena, "\"%s\"", comment_text(writer->arena, name));
}

const char *header_type(struct arena *arena, const struct interface *interface, enum dtype type)
{
    if (dtype_is(type, TYPES_INTEGER))
        return text_format(arena, "%s_t", dtype_long_name(type));
    if (dtype_is(type, TYPES_COMPLEX))
        return text_format(arena, "%s_%s", interface->name, dtype_long_name(type));
    static const char *const others[DTYPE_COUNT] = {
        [DTYPE_BOOL] = "bool", [DTYPE_F16] = "uint16_t", [DTYPE_BF16] = "uint16_t",
        [DTYPE_F32] = "float", [DTYPE_F64] = "double",
    };
    return others[type];
}

static const char *c_type(struct writer *writer, enum dtype type)
{
    writer->uses_type[type] = true;
    return header_type(writer->arena, writer->interface, type);
}

static const char *joined_dims(struct writer *writer, const struct dims *dims)
{
    struct text text = {.arena = writer->arena};
    for (int i = 0; i < dims->count; i++)
        text_printf(&text, "%s%" PRId64, i ? ", " : "", dims->at[i]);
    return text_string(&text);
}

static const char *lower_words(struct writer *writer, const struct interface_tensor *tensor)
{
    return identifier_lower(writer->arena, identifier_words(writer->arena, tensor->name, "tensor"));
}

/* As "MODEL_INPUT0". */
static const char *macro_stem(struct writer *writer, const char *stem, const char *role, int index)
{
    return upper(writer, text_format(writer->arena, "%s_%s%d", stem, role, index));
}

static void write_tensor(struct writer *writer, struct text *out, const char *stem,
                         const char *role, const interface_tensor_list *tensors, int index)
{
    struct arena *arena = writer->arena;
    const struct interface_tensor *tensor = &tensors->at[index];
    const char *by_name = text_format(arena, "%s_%s_%s", stem, role, lower_words(writer, tensor));
    by_name = identifier_claim(arena, &writer->taken, upper(writer, by_name));
    const char *dims = joined_dims(writer, &tensor->dims);
    const char *sizes =
        comment_text(arena, interface_dims_text(arena, writer->entry, tensor, ", "));
    bool is_bits = tensor->type == DTYPE_F16 || tensor->type == DTYPE_BF16;
    const struct template_value values[] = {
        {"role", role},
        {"index", number(writer, index)},
        {"quoted_name", quoted(writer, tensor->name)},
        {"shape",
         text_format(arena, *dims ? "%s[%s]" : "one %s%s", dtype_long_name(tensor->type), sizes)},
        {"remark", is_bits ? ", passed as its bits" : ""},
        {"INDEX_MACRO", text_format(arena, "%s_INDEX", by_name)},
        {"STEM", macro_stem(writer, stem, role, index)},
        {"type", c_type(writer, tensor->type)},
        {"rank", number(writer, tensor->dims.count)},
        {"dims", text_format(arena, "{%s}", *dims ? dims : "0")},
        {"count", number(writer, tensor->count)},
        {"bytes", number(writer, tensor->bytes)},
    };
    template_fill(out, template_tensor, values, COUNT_OF(values));
}

static void write_grid(struct text *out, const char *stem, const struct interface_tensor *tensor)
{
    text_printf(out, "#define %s_SCALE %.8ef /* real = SCALE * (q - ZERO_POINT) */\n", stem,
                tensor->scale);
    text_printf(out, "#define %s_ZERO_POINT (%d)\n", stem, tensor->zero_point);
}

static void write_sized_axes(struct writer *writer, struct text *out, const char *stem,
                             const struct interface_tensor *tensor)
{
    struct dims flags = dims_filled((int)max64(tensor->dims.count, 1), 0);
    for (int axis = 0; axis < tensor->dims.count; axis++)
        flags.at[axis] = interface_axis_size(writer->entry, tensor, axis) != NULL;
    text_printf(out, "#define %s_SIZED_AXES {%s}\n", stem, joined_dims(writer, &flags));
}

static const char *size_bounds(struct writer *writer)
{
    struct arena *arena = writer->arena;
    const struct interface_entry *entry = writer->entry;
    struct text text = {.arena = arena};
    for (int i = 0; i < entry->sizes.count && entry->sizes.at[i].is_given; i++) {
        const struct interface_size *size = &entry->sizes.at[i];
        const char *stem = text_format(arena, "%s_dim_%s", entry->stem,
                                       identifier_words(arena, size->name, "size"));
        const struct template_value values[] = {
            {"quoted_name", quoted(writer, size->name)},
            {"STEM", identifier_claim(arena, &writer->taken, upper(writer, stem))},
            {"least", number(writer, size->range.least)},
            {"most", number(writer, size->range.most)},
        };
        template_fill(&text, template_size, values, COUNT_OF(values));
    }
    return text_string(&text);
}

/* An entry's inputs or its outputs. `offsets` is NULL unless they lie in the arena. */
static void write_tensors(struct writer *writer, struct text *out, const char *stem,
                          const char *role, const interface_tensor_list *tensors,
                          const int64_t *offsets)
{
    for (int i = 0; i < tensors->count; i++) {
        write_tensor(writer, out, stem, role, tensors, i);
        if (writer->entry->is_sized)
            write_sized_axes(writer, out, macro_stem(writer, stem, role, i), &tensors->at[i]);
        if (tensors->at[i].scale != 0)
            write_grid(out, macro_stem(writer, stem, role, i), &tensors->at[i]);
        if (offsets)
            text_printf(out, "#define %s_OFFSET %" PRId64 "\n", macro_stem(writer, stem, role, i),
                        offsets[i]);
        if (writer->interface->batch_sizes.count)
            text_printf(out, "#define %s_ROW_BYTES %" PRId64 "\n",
                        macro_stem(writer, stem, role, i), interface_row_bytes(&tensors->at[i]));
    }
}

/* Lower case keeps it clear of nearly all macros. */
static const char *parameter_name(struct writer *writer, struct map *taken, const char *wanted,
                                  const char *kind)
{
    const char *name =
        identifier_lower(writer->arena, identifier_words(writer->arena, wanted, kind));
    if (!identifier_is_valid(name))
        name = text_format(writer->arena, "%s_%s", kind, name);
    else if (identifier_is_reserved(name))
        name = text_format(writer->arena, "%s_%s", name, kind);
    return identifier_claim(writer->arena, taken, name);
}

/* For the inputs or the outputs: the tensors, and then their run-time sizes. */
static void add_parameters(struct writer *writer, struct map *taken, bool is_input,
                           string_list *parameters)
{
    struct arena *arena = writer->arena;
    const struct interface_entry *entry = writer->entry;
    const interface_tensor_list *tensors = is_input ? &entry->inputs : &entry->outputs;
    for (int i = 0; i < tensors->count; i++)
        VEC_PUSH(arena, parameters,
                 text_format(arena, "%s%s *%s", is_input ? "const " : "",
                             c_type(writer, tensors->at[i].type),
                             parameter_name(writer, taken, tensors->at[i].name, "tensor")));
    for (int i = 0; i < entry->sizes.count; i++)
        if (entry->sizes.at[i].is_given == is_input)
            VEC_PUSH(arena, parameters,
                     text_format(arena, "int64_t %s%s", is_input ? "" : "*",
                                 parameter_name(writer, taken, entry->sizes.at[i].name, "size")));
}

static const char *run_prototype(struct writer *writer, const char *symbol, bool has_count, int way)
{
    struct arena *arena = writer->arena;
    struct map taken = {0};
    if (has_count)
        identifier_claim(arena, &taken, "count");
    identifier_claim(arena, &taken, way & WAY_WITH_SCRATCH ? "scratch" : "arena");
    if (way & WAY_WITH_SCRATCH)
        identifier_claim(arena, &taken, "state");
    identifier_claim(arena, &taken, text_format(arena, "%s_complex64", writer->interface->name));
    identifier_claim(arena, &taken, text_format(arena, "%s_complex128", writer->interface->name));

    struct text text = {.arena = arena};
    text_printf(&text, "int %s(", symbol);
    size_t indent = text.length, line_start = 0;
    text_printf(&text, "%s%s",
                way & WAY_WITH_SCRATCH ? "void *state, void *scratch" : "void *arena",
                has_count ? ", size_t count" : "");
    string_list parameters = {0};
    add_parameters(writer, &taken, true, &parameters);
    add_parameters(writer, &taken, false, &parameters);
    for (int i = 0; i < parameters.count; i++) {
        const char *parameter = parameters.at[i];
        if (text.length - line_start + strlen(parameter) + strlen(", );") <= LINE_WIDTH) {
            text_printf(&text, ", %s", parameter);
        } else {
            line_start = text.length + strlen(",\n");
            text_printf(&text, ",\n%*s%s", (int)indent, "", parameter);
        }
    }
    text_printf(&text, ")");
    return text.bytes;
}

/* Blanks, as wide as the symbol. */
static const char *indent_for(struct writer *writer, const char *symbol)
{
    return text_format(writer->arena, "%*s", (int)strlen(symbol), "");
}

/* `symbol` is NULL without --threads. */
static void write_parallel_entry(struct writer *writer, struct text *out, const char *source,
                                 const char *symbol)
{
    if (!symbol)
        return;
    const struct template_value values[] = {
        {"invoke_parallel", symbol},
        {"indent", indent_for(writer, symbol)},
    };
    template_fill(out, source, values, COUNT_OF(values));
}

static void write_batch_entry(struct writer *writer, struct text *out,
                              const struct interface_entry *entry,
                              const struct entry_symbols *symbols)
{
    const struct dims *sizes = &writer->interface->batch_sizes;
    const struct template_value values[] = {
        {"STEM", upper(writer, entry->stem)},
        {"size_count", number(writer, sizes->count)},
        {"sizes", text_format(writer->arena, "{%s}", joined_dims(writer, sizes))},
        {"run_prototype", run_prototype(writer, symbols->run_batch, true, WAY_PLAIN)},
        {"invoke", symbols->invoke_batch},
        {"indent", indent_for(writer, symbols->invoke_batch)},
    };
    template_fill(out, template_batch, values, COUNT_OF(values));
    write_parallel_entry(writer, out, template_batch_parallel, symbols->invoke_batch_parallel);
}

/* For each size that a run gives back, a line of a comment that says which axes have it. */
static const char *returned_sizes(struct writer *writer)
{
    const struct interface_entry *entry = writer->entry;
    struct text text = {.arena = writer->arena};
    for (int place = 0; place < entry->sizes.count; place++) {
        if (entry->sizes.at[place].is_given)
            continue;
        text_printf(&text, "\n *   %s receives the size of",
                    quoted(writer, entry->sizes.at[place].name));
        const char *separator = "";
        for (int i = 0; i < entry->outputs.count; i++)
            for (int axis = 0; axis < entry->outputs.at[i].dims.count; axis++)
                if (entry->outputs.at[i].size_places.at[axis] == place) {
                    text_printf(&text, "%s axis %d of output %d", separator, axis, i);
                    separator = ",";
                }
        text_printf(&text, ".");
    }
    return text_string(&text);
}

static void write_other_runs(struct writer *writer, struct text *out,
                             const struct entry_symbols *symbols)
{
    static const char *const purposes[WAY_COUNT] = {
        [WAY_SLICE] = "The next slice of a run.",
        [WAY_WITH_SCRATCH] = "A run, with the state and the scratch memory apart.",
        [WAY_SLICE | WAY_WITH_SCRATCH] =
            "The next slice of such a run. It keeps the scratch memory until its last slice.",
    };
    for (int way = 0; way < WAY_COUNT; way++)
        if (symbols->other_runs[way])
            text_printf(out, "\n/* %s */\n%s;\n", purposes[way],
                        run_prototype(writer, symbols->other_runs[way], false, way));
}

static void write_entry(struct writer *writer, struct text *out, int index)
{
    const struct interface_entry *entry = &writer->interface->entries.at[index];
    const struct entry_symbols *symbols = &writer->interface->symbols.entries[index];
    writer->entry = entry;

    struct text tensors = {.arena = writer->arena};
    const int64_t *offsets =
        writer->memory->tensor_offsets ? writer->memory->tensor_offsets[index] : NULL;
    write_tensors(writer, &tensors, entry->stem, "Input", &entry->inputs, offsets);
    write_tensors(writer, &tensors, entry->stem, "Output", &entry->outputs,
                  offsets ? offsets + interface_first_output(entry) : NULL);
    const char *title = text_format(writer->arena, "The signature %s.", quoted(writer, entry->key));
    const struct template_value values[] = {
        {"title", *entry->key ? title : "The inputs and outputs."},
        {"STEM", upper(writer, entry->stem)},
        {"input_count", number(writer, entry->inputs.count)},
        {"output_count", number(writer, entry->outputs.count)},
        {"tensors", text_string(&tensors)},
        {"run_prototype", run_prototype(writer, symbols->run, false, WAY_PLAIN)},
        {"invoke", symbols->invoke},
        {"indent", indent_for(writer, symbols->invoke)},
        {"size_bounds", size_bounds(writer)},
        {"returned_sizes", returned_sizes(writer)},
    };
    template_fill(out, entry->is_sized ? template_sized_entry : template_entry, values,
                  COUNT_OF(values));
    write_parallel_entry(writer, out, entry->is_sized ? template_sized_parallel : template_parallel,
                         symbols->invoke_parallel);
    if (symbols->run_batch)
        write_batch_entry(writer, out, entry, symbols);
    write_other_runs(writer, out, symbols);
}

static const char *accessor_name(struct writer *writer, const char *verb,
                                 const struct interface_tensor *variable)
{
    return identifier_claim(writer->arena, &writer->taken,
                            text_format(writer->arena, "%s_%s_%s", writer->interface->name, verb,
                                        lower_words(writer, variable)));
}

static void write_variable(struct writer *writer, struct text *out, int index)
{
    const struct interface *interface = writer->interface;
    const struct interface_tensor *variable = &interface->variables.at[index];
    write_tensor(writer, out, interface->name, "Variable", &interface->variables, index);
    bool is_coded = variable->stored_type != DTYPE_NONE;
    int64_t codes = variable->stored_type == DTYPE_S16 ? UINT16_MAX + 1 : UINT8_MAX + 1;
    int64_t least = variable->stored_type == DTYPE_U8 ? 0 : -codes / 2;
    const struct template_value values[] = {
        {"getter", accessor_name(writer, "get", variable)},
        {"setter", accessor_name(writer, "set", variable)},
        {"type", c_type(writer, is_coded ? variable->stored_type : variable->type)},
        {"scale", text_format(writer->arena, "%.8ef", variable->scale)},
        {"zero_point", number(writer, variable->zero_point)},
        {"least", number(writer, least)},
        {"most", number(writer, least + codes - 1)},
        {"offset", number(writer, writer->memory->variable_offsets[index])},
        {"STEM", macro_stem(writer, interface->name, "Variable", index)},
    };
    template_fill(out, is_coded ? template_coded_accessors : template_accessors, values,
                  COUNT_OF(values));
}

static const char *complex_types(struct writer *writer)
{
    struct text text = {.arena = writer->arena};
    for (enum dtype type = DTYPE_C64; type <= DTYPE_C128; type++) {
        if (!writer->uses_type[type])
            continue;
        const struct template_value values[] = {
            {"type", c_type(writer, type)},
            {"part", c_type(writer, dtype_part(type))},
        };
        template_fill(&text, template_complex, values, COUNT_OF(values));
    }
    return text_string(&text);
}

static const char *includes(struct writer *writer)
{
    return text_format(
        writer->arena, "%s%s#include <stdint.h>\n%s%s",
        writer->uses_type[DTYPE_BOOL] ? "#include <stdbool.h>\n" : "",
        writer->interface->batch_sizes.count ? "#include <stddef.h>\n" : "",
        writer->interface->variables.count || writer->interface->symbols.clock
            ? "#include <string.h>\n"
            : "",
        writer->interface->symbols.entries[0].invoke_parallel ? "#include <tfcc_rt.h>\n" : "");
}

static const char *stack_bound_text(struct writer *writer, const char *macro)
{
    struct text text = {.arena = writer->arena};
    const struct template_value values[] = {
        {"NAME", macro},
        {"stack_bytes", number(writer, writer->memory->stack_bytes)},
    };
    if (writer->memory->stack_bytes > 0)
        template_fill(&text, template_stack, values, COUNT_OF(values));
    return text_string(&text);
}

static const char *cpu_choice_text(struct writer *writer)
{
    const string_list *cpus = &writer->interface->cpus;
    struct text text = {.arena = writer->arena}, names = {.arena = writer->arena};
    for (int i = 0; i < cpus->count; i++)
        text_printf(&names, "%s%s", i ? ", " : "", quoted(writer, cpus->at[i]));
    const struct template_value values[] = {
        {"name", writer->interface->name},
        {"names", text_format(writer->arena, "{%s}", text_string(&names))},
        {"offset", number(writer, writer->memory->cpu_choice_offset)},
        {"count", number(writer, cpus->count)},
    };
    if (cpus->count > 0)
        template_fill(&text, template_cpu_choice, values, COUNT_OF(values));
    return text_string(&text);
}

static const char *size_errors(struct writer *writer, const char *macro)
{
    struct text text = {.arena = writer->arena};
    if (writer->interface->checks_sizes)
        template_fill(&text, template_size_errors, &(struct template_value){"NAME", macro}, 1);
    return text_string(&text);
}

static const char *seed_text(struct writer *writer)
{
    struct text text = {.arena = writer->arena};
    const char *symbol = writer->interface->symbols.seed;
    if (symbol)
        template_fill(&text, template_seed, &(struct template_value){"seed", symbol}, 1);
    return text_string(&text);
}

static const char *stream_text(struct writer *writer, const char *macro)
{
    struct text text = {.arena = writer->arena};
    const struct interface_stream *stream = &writer->interface->stream;
    const struct template_value values[] = {
        {"NAME", macro},
        {"input", number(writer, stream->input)},
        {"axis", number(writer, stream->axis)},
        {"step", number(writer, stream->step)},
        {"window", number(writer, stream->window)},
    };
    if (stream->step > 0)
        template_fill(&text, template_stream, values, COUNT_OF(values));
    return text_string(&text);
}

/* A type as large as the macro NAME_`PART`_BYTES, which is `bytes`, but never empty. */
static const char *memory_type(struct writer *writer, const char *part, int64_t bytes)
{
    struct text text = {.arena = writer->arena};
    const char *type = text_format(writer->arena, "%s_%s", writer->interface->name, part);
    const struct template_value values[] = {
        {"NAME", upper(writer, writer->interface->name)},
        {"type", type},
        {"length", bytes ? text_format(writer->arena, "%s_BYTES", upper(writer, type)) : "1"},
    };
    template_fill(&text, template_memory_type, values, COUNT_OF(values));
    return text_string(&text);
}

static const char *ways_text(struct writer *writer, const char *macro)
{
    const struct memory_layout *memory = writer->memory;
    struct text text = {.arena = writer->arena};
    int64_t scratch_bytes = memory->arena_bytes - memory->scratch_offset;
    const struct template_value values[] = {
        {"NAME", macro},
        {"bytes", number(writer, scratch_bytes)},
        {"offset", number(writer, memory->scratch_offset)},
        {"types",
         text_format(writer->arena, "%s%s", memory_type(writer, "state", memory->state_bytes),
                     memory_type(writer, "scratch", scratch_bytes))},
        {"work", number(writer, memory->slice_work)},
    };
    if (writer->interface->symbols.entries[0].other_runs[WAY_WITH_SCRATCH])
        template_fill(&text, template_scratch, values, COUNT_OF(values));
    if (memory->slice_work)
        template_fill(&text, template_slices, values, COUNT_OF(values));
    return text_string(&text);
}

static const char *self_test_text(struct writer *writer, const char *macro)
{
    struct text text = {.arena = writer->arena};
    const struct template_value values[] = {
        {"name", writer->interface->name},
        {"NAME", macro},
        {"run", writer->interface->symbols.entries[0].run},
    };
    if (writer->interface->symbols.self_test)
        template_fill(&text, template_self_test, values, COUNT_OF(values));
    return text_string(&text);
}

static const char *origin_text(struct writer *writer, const char *macro)
{
    struct origin origin = writer->interface->origin;
    if (!origin.source)
        return "";
    struct text text = {.arena = writer->arena};
    const struct template_value values[] = {
        {"NAME", macro},
        {"source", quoted(writer, origin.source)},
        {"options", quoted(writer, origin.options)},
    };
    template_fill(&text, template_origin, values, COUNT_OF(values));
    return text_string(&text);
}

/* A line for each symbol, which gives it its second name. */
static const char *renamings(struct writer *writer, const char *directive)
{
    struct text text = {.arena = writer->arena};
    string_list symbols = interface_symbols(writer->arena, writer->interface);
    const char *suffix = fingerprint_suffix(writer->arena, writer->interface);
    for (int i = 0; i < symbols.count; i++) {
        const char *symbol = symbols.at[i];
        size_t width = strlen(directive) + 2 * strlen(symbol) + strlen(suffix) + strlen("  ");
        text_printf(&text, "%s %s %s%s%s\n", directive, symbol,
                    width > LINE_WIDTH ? "\\\n    " : "", symbol, suffix);
    }
    return text_string(&text);
}

struct bytes header_text(struct arena *arena, const struct interface *interface,
                         const struct memory_layout *memory, const struct target *target)
{
    struct writer writer = {.arena = arena, .interface = interface, .memory = memory};
    struct text entries = {.arena = arena}, variables = {.arena = arena}, out = {.arena = arena};
    string_list symbols = interface_symbols(arena, interface);
    for (int i = 0; i < symbols.count; i++)
        identifier_claim(arena, &writer.taken, symbols.at[i]);
    for (int i = 0; i < interface->entries.count; i++)
        write_entry(&writer, &entries, i);
    for (int i = 0; i < interface->variables.count; i++)
        write_variable(&writer, &variables, i);

    const char *macro = upper(&writer, interface->name);
    const struct template_value values[] = {
        {"name", interface->name},
        {"NAME", macro},
        {"version", TFCC_VERSION},
        {"triple", target->triple},
        {"cpu", cpu_list_text(arena, target)},
        {"first_run", interface->symbols.entries[0].run},
        {"sizes", interface->entries.at[0].is_sized ? " sizes...," : ""},
        {"returned_sizes", interface->entries.at[0].is_sized ? ", &sizes..." : ""},
        {"tensor_rules", memory->tensor_offsets ? rules_in_arena : rules_outside},
        {"flag_checks", flag_checks_text(arena, target, interface->name)},
        {"includes", includes(&writer)},
        {"fingerprint", fingerprint_text(arena, interface)},
        {"renaming_pragmas", renamings(&writer, "#pragma redefine_extname")},
        {"renaming_macros", renamings(&writer, "#define")},
        {"size_errors", size_errors(&writer, macro)},
        {"arena_bytes", number(&writer, memory->arena_bytes)},
        {"arena_align", number(&writer, memory->arena_align)},
        {"stack_bound", stack_bound_text(&writer, macro)},
        {"state_bytes", number(&writer, memory->state_bytes)},
        {"arena_type", memory_type(&writer, "arena", memory->arena_bytes)},
        {"origin", origin_text(&writer, macro)},
        {"self_test", self_test_text(&writer, macro)},
        {"ways", ways_text(&writer, macro)},
        {"seed", seed_text(&writer)},
        {"stream", stream_text(&writer, macro)},
        {"cpu_choice", cpu_choice_text(&writer)},
        {"complex_types", complex_types(&writer)},
        {"entries", text_string(&entries)},
        {"variable_count", number(&writer, interface->variables.count)},
        {"variables", text_string(&variables)},
        {"profile", profile_header_text(arena, interface, memory)},
    };
    template_fill(&out, template_header, values, COUNT_OF(values));
    return (struct bytes){out.bytes, out.length};
}
