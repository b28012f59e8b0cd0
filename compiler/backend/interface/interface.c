#include "backend/interface/interface.h"

#include "backend/identifier.h"
#include "support/text.h"

#include <inttypes.h>

static struct interface_tensor describe(const char *name, enum dtype type, struct dims dims)
{
    int64_t count = dims_product(dims);
    return (struct interface_tensor){.name = name,
                                     .type = type,
                                     .dims = dims,
                                     .count = count,
                                     .bytes = count * dtype_bytes(type)};
}

static interface_tensor_list describe_nodes(struct arena *arena, struct hlo_node *const *nodes,
                                            const char *const *names, int count)
{
    interface_tensor_list tensors = {0};
    for (int i = 0; i < count; i++)
        VEC_PUSH(arena, &tensors, describe(names[i], nodes[i]->type, nodes[i]->dims));
    return tensors;
}

static void add_scales(interface_tensor_list tensors, hlo_scale_list scales)
{
    for (int i = 0; i < tensors.count && i < scales.count; i++) {
        tensors.at[i].scale = scales.at[i].scale;
        tensors.at[i].zero_point = scales.at[i].zero_point;
    }
}

static const char *entry_stem(struct arena *arena, struct map *taken, const char *name,
                              const char *key)
{
    const char *words = identifier_lower(arena, identifier_words(arena, key, "signature"));
    return identifier_claim(arena, taken, text_format(arena, "%s_%s", name, words));
}

static void place_sizes(const interface_tensor_list *tensors, const struct dims *shapes,
                        entry_size_list sizes)
{
    for (int i = 0; i < tensors->count; i++)
        for (int axis = 0; axis < shapes[i].count; axis++)
            dims_push(&tensors->at[i].size_places, entry_size_position(sizes, shapes[i].at[axis]));
}

static void describe_sizes(struct interface_entry *entry, const struct hlo_entry *source)
{
    const struct sizes *table = hlo_sizes(source->graph);
    entry_size_list sizes = entry_sizes(source);
    for (const struct entry_size *size = sizes.at; size < sizes.at + sizes.count; size++) {
        const char *name = size->is_given ? size_expression(table, size->size)->name : NULL;
        const char *tensor =
            (size->is_given ? entry->inputs : entry->outputs).at[size->tensor].name;
        struct interface_size described = {
            name ? name : text_format(table->arena, "%s_dim%d", tensor, size->axis),
            {max64(size_range(table, size->size).least, 0), size_bound(table, size->size)},
            size->is_given};
        VEC_PUSH(table->arena, &entry->sizes, described);
    }
    place_sizes(&entry->inputs, source->input_sizes, sizes);
    place_sizes(&entry->outputs, source->output_sizes, sizes);
}

static bool checks_sizes(const struct hlo_graph *graph)
{
    for (int id = 0; id < graph->nodes.count; id++) {
        const struct hlo_node *node = graph->nodes.at[id];
        if (node->op == HLO_CHECK && (node->attrs->code == HLO_FAILURE_SIZE_OUT_OF_BOUNDS ||
                                      node->attrs->code == HLO_FAILURE_SIZE_MISMATCH))
            return true;
        for (int i = 0; i < node->attrs->graph_count; i++)
            if (checks_sizes(node->attrs->graphs[i]))
                return true;
    }
    return false;
}

static void add_new_variables(struct interface *interface, const struct hlo_module *module)
{
    for (int i = interface->variables.count; i < module->variables.count; i++) {
        const struct hlo_variable *variable = &module->variables.at[i];
        VEC_PUSH(module->arena, &interface->variables,
                 describe(variable->name, variable->initial->type, variable->initial->dims));
        if (variable->takes_seed)
            interface->symbols.seed = text_format(module->arena, "%s_seed", interface->name);
    }
}

struct interface interface_of(const struct hlo_module *module, const char *name, bool is_parallel)
{
    struct arena *arena = module->arena;
    struct entry_symbols *symbols = ARENA_ARRAY(arena, struct entry_symbols, module->entries.count);
    struct interface interface = {
        .name = name,
        .symbols = {.init = text_format(arena, "%s_init", name), .entries = symbols},
    };

    struct map stems = {0};
    for (int i = 0; i < module->entries.count; i++) {
        const struct hlo_entry *source = module->entries.at[i];
        bool is_sized = source->input_sizes != NULL;
        const char *form = is_sized ? "_sized" : "";
        struct interface_entry entry = {
            .key = source->name,
            .stem =
                module->entries.count > 1 ? entry_stem(arena, &stems, name, source->name) : name,
            .inputs = describe_nodes(arena, source->graph->parameters.at, source->input_names.at,
                                     entry_input_count(source)),
            .outputs = describe_nodes(arena, source->graph->results.at, source->output_names.at,
                                      entry_output_count(source)),
            .is_sized = is_sized,
        };
        add_scales(entry.inputs, source->input_scales);
        add_scales(entry.outputs, source->output_scales);
        if (is_sized) {
            describe_sizes(&entry, source);
            interface.symbols.refusal = text_format(arena, "%s_needs_sizes", name);
        }
        interface.checks_sizes |= is_sized || checks_sizes(source->graph);
        VEC_PUSH(arena, &interface.entries, entry);
        symbols[i].run = text_format(arena, "%s_run", entry.stem);
        symbols[i].invoke = text_format(arena, "%s_invoke%s", entry.stem, form);
        if (is_parallel)
            symbols[i].invoke_parallel =
                text_format(arena, "%s_invoke%s_parallel", entry.stem, form);
    }

    add_new_variables(&interface, module);
    return interface;
}

void interface_add_state_scales(struct interface *interface, const struct hlo_module *module,
                                hlo_scale_list scales)
{
    add_scales(interface->variables, scales);
    for (int i = 0; i < scales.count; i++)
        if (scales.at[i].scale != 0)
            interface->variables.at[i].stored_type = module->variables.at[i].initial->type;
}

void interface_add_stream(struct interface *interface, const struct hlo_module *streamed)
{
    struct interface_stream stream = interface->stream;
    struct interface_tensor *input = &interface->entries.at[0].inputs.at[stream.input];
    input->dims.at[stream.axis] = stream.step;
    input->count = input->count / stream.window * stream.step;
    input->bytes = input->bytes / stream.window * stream.step;
    add_new_variables(interface, streamed);
}

static void find_rows(const interface_tensor_list *tensors, struct hlo_node *const *next,
                      int64_t rows)
{
    for (int i = 0; i < tensors->count; i++)
        if (tensors->at[i].count != hlo_count(next[i]))
            tensors->at[i].rows = rows;
}

void interface_add_batches(struct interface *interface, const struct hlo_module *next,
                           struct dims sizes)
{
    struct arena *arena = next->arena;
    struct entry_symbols *symbols = arena_copy(arena, interface->symbols.entries,
                                               (size_t)interface->entries.count * sizeof *symbols);
    interface->symbols.entries = symbols;
    interface->batch_sizes = sizes;
    for (int i = 0; i < interface->entries.count; i++) {
        const struct interface_entry *entry = &interface->entries.at[i];
        const struct hlo_graph *graph = next->entries.at[i]->graph;
        find_rows(&entry->inputs, graph->parameters.at, sizes.at[0]);
        find_rows(&entry->outputs, graph->results.at, sizes.at[0]);
        symbols[i].run_batch = text_format(arena, "%s_run_batch", entry->stem);
        symbols[i].invoke_batch = text_format(arena, "%s_invoke_batch", entry->stem);
        if (symbols[i].invoke_parallel)
            symbols[i].invoke_batch_parallel =
                text_format(arena, "%s_invoke_batch_parallel", entry->stem);
    }
}

void interface_add_ways(struct arena *arena, struct interface *interface, int ways)
{
    struct entry_symbols *symbols = arena_copy(arena, interface->symbols.entries,
                                               (size_t)interface->entries.count * sizeof *symbols);
    interface->symbols.entries = symbols;
    for (int i = 0; i < interface->entries.count; i++)
        for (int way = WAY_PLAIN + 1; way < WAY_COUNT; way++)
            if ((way & ways) == way)
                symbols[i].other_runs[way] =
                    text_format(arena, "%s%s%s", symbols[i].run, way & WAY_SLICE ? "_slice" : "",
                                way & WAY_WITH_SCRATCH ? "_with_scratch" : "");
}

const struct interface_size *interface_axis_size(const struct interface_entry *entry,
                                                 const struct interface_tensor *tensor, int axis)
{
    bool is_fixed = tensor->size_places.count == 0 || tensor->size_places.at[axis] < 0;
    return is_fixed ? NULL : &entry->sizes.at[tensor->size_places.at[axis]];
}

const char *interface_dims_text(struct arena *arena, const struct interface_entry *entry,
                                const struct interface_tensor *tensor, const char *separator)
{
    struct text text = {.arena = arena};
    for (int axis = 0; axis < tensor->dims.count; axis++) {
        const struct interface_size *size = interface_axis_size(entry, tensor, axis);
        text_printf(&text, "%s", axis ? separator : "");
        if (size && size->is_given)
            text_printf(&text, "%s", size->name);
        else
            text_printf(&text, "%s%" PRId64, size ? "<=" : "", tensor->dims.at[axis]);
    }
    return text_string(&text);
}

int64_t interface_row_bytes(const struct interface_tensor *tensor)
{
    return tensor->rows ? tensor->bytes / tensor->rows : 0;
}

const char *interface_descriptor(struct arena *arena, const struct interface *interface)
{
    return text_format(arena, "%s_descriptor", interface->name);
}

string_list interface_symbols(struct arena *arena, const struct interface *interface)
{
    string_list symbols = {0};
    VEC_PUSH(arena, &symbols, interface->symbols.init);
    if (interface->symbols.seed)
        VEC_PUSH(arena, &symbols, interface->symbols.seed);
    if (interface->symbols.self_test) {
        VEC_PUSH(arena, &symbols, interface->symbols.check_weights);
        VEC_PUSH(arena, &symbols, interface->symbols.self_test);
    }
    for (int i = 0; i < interface->entries.count; i++) {
        const struct entry_symbols *entry = &interface->symbols.entries[i];
        const char *const functions[] = {
            entry->run,       entry->invoke,       entry->invoke_parallel,
            entry->run_batch, entry->invoke_batch, entry->invoke_batch_parallel};
        for (size_t j = 0; j < COUNT_OF(functions); j++)
            if (functions[j])
                VEC_PUSH(arena, &symbols, functions[j]);
        for (int way = 0; way < WAY_COUNT; way++)
            if (entry->other_runs[way])
                VEC_PUSH(arena, &symbols, entry->other_runs[way]);
    }
    VEC_PUSH(arena, &symbols, interface_descriptor(arena, interface));
    return symbols;
}

const char *fingerprint_text(struct arena *arena, const struct interface *interface)
{
    return text_format(arena, "UINT64_C(0x%016" PRIx64 ")", interface->fingerprint);
}

const char *fingerprint_suffix(struct arena *arena, const struct interface *interface)
{
    return text_format(arena, "_header_must_match_object_%016" PRIx64, interface->fingerprint);
}
