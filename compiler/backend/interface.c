#include "backend/interface.h"

#include "backend/identifier.h"
#include "support/text.h"

static struct interface_tensor describe(const char *name, enum dtype type, struct dims dims)
{
    int64_t count = dims_product(dims);
    return (struct interface_tensor){name, type, dims, count, count * dtype_bytes(type)};
}

static interface_tensor_list describe_nodes(struct arena *arena, struct hlo_node *const *nodes,
                                            const char *const *names, int count)
{
    interface_tensor_list tensors = {0};
    for (int i = 0; i < count; i++)
        VEC_PUSH(arena, &tensors, describe(names[i], nodes[i]->type, nodes[i]->dims));
    return tensors;
}

static const char *entry_stem(struct arena *arena, struct map *taken, const char *name,
                              const char *key)
{
    const char *words = identifier_lower(arena, identifier_words(arena, key, "signature"));
    return identifier_claim(arena, taken, text_format(arena, "%s_%s", name, words));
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
        struct interface_entry entry = {
            .key = source->name,
            .stem =
                module->entries.count > 1 ? entry_stem(arena, &stems, name, source->name) : name,
            .inputs = describe_nodes(arena, source->graph->parameters.at, source->input_names.at,
                                     source->input_names.count),
            .outputs = describe_nodes(arena, source->graph->results.at, source->output_names.at,
                                      source->output_names.count),
        };
        VEC_PUSH(arena, &interface.entries, entry);
        symbols[i].run = text_format(arena, "%s_run", entry.stem);
        symbols[i].invoke = text_format(arena, "%s_invoke", entry.stem);
        if (is_parallel)
            symbols[i].invoke_parallel = text_format(arena, "%s_invoke_parallel", entry.stem);
    }

    for (int i = 0; i < module->variables.count; i++) {
        const struct hlo_variable *variable = &module->variables.at[i];
        VEC_PUSH(arena, &interface.variables,
                 describe(variable->name, variable->initial->type, variable->initial->dims));
    }
    return interface;
}

const char *interface_descriptor(struct arena *arena, const struct interface *interface)
{
    return text_format(arena, "%s_descriptor", interface->name);
}

symbol_list interface_symbols(struct arena *arena, const struct interface *interface)
{
    symbol_list symbols = {0};
    VEC_PUSH(arena, &symbols, interface->symbols.init);
    for (int i = 0; i < interface->entries.count; i++) {
        const struct entry_symbols *entry = &interface->symbols.entries[i];
        const char *const functions[] = {entry->run, entry->invoke, entry->invoke_parallel};
        for (size_t j = 0; j < COUNT_OF(functions); j++)
            if (functions[j])
                VEC_PUSH(arena, &symbols, functions[j]);
    }
    VEC_PUSH(arena, &symbols, interface_descriptor(arena, interface));
    return symbols;
}
