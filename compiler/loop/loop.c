#include "loop/loop.h"

#include <string.h>

struct loop_module *loop_module_new(struct arena *arena, int pointer_bytes)
{
    struct loop_module *module = ARENA_NEW(arena, struct loop_module);
    module->arena = arena;
    module->index_type = dtype_of(TYPES_SIGNED, pointer_bytes);
    return module;
}

void loop_add_function(struct loop_module *module, struct loop_function *function)
{
    function->id = module->functions.count;
    VEC_PUSH(module->arena, &module->functions, function);
}

const struct loop_function *loop_find_function(const struct loop_module *module, const char *name)
{
    for (int i = 0; i < module->functions.count; i++)
        if (strcmp(module->functions.at[i]->name, name) == 0)
            return module->functions.at[i];
    return NULL;
}

static const struct loop_data *add_data(struct loop_module *module, struct loop_data model)
{
    model.id = module->data.count;
    struct loop_data *data = arena_copy(module->arena, &model, sizeof model);
    VEC_PUSH(module->arena, &module->data, data);
    return data;
}

const struct loop_data *loop_add_literal(struct loop_module *module, const struct literal *literal,
                                         int align)
{
    return loop_add_named(module, literal, align, NULL);
}

const struct loop_data *loop_add_named(struct loop_module *module, const struct literal *literal,
                                       int align, const char *source)
{
    return add_data(module,
                    (struct loop_data){.literal = literal, .source = source, .align = align});
}

const struct loop_data *loop_add_string(struct loop_module *module, const char *string)
{
    size_t bytes = strlen(string) + 1;
    struct literal *literal = literal_new(module->arena, DTYPE_U8, DIMS((int64_t)bytes));
    memcpy(literal->data, string, bytes);
    return loop_add_literal(module, literal, 1);
}

const struct loop_data *loop_add_record(struct loop_module *module, const char *symbol,
                                        const char *c_type, const struct loop_field *fields,
                                        int count)
{
    return add_data(module,
                    (struct loop_data){
                        .symbol = symbol,
                        .c_type = c_type,
                        .fields = arena_copy(module->arena, fields, (size_t)count * sizeof *fields),
                        .field_count = count,
                        .align = (int)sizeof(int64_t),
                    });
}

bool *loop_find_weights(const struct loop_module *module)
{
    bool *is_weight = ARENA_ARRAY(module->arena, bool, module->data.count);
    for (int id = 0; id < module->data.count; id++) {
        const struct loop_data *data = module->data.at[id];
        is_weight[id] = data->literal != NULL;
        for (int i = 0; i < data->field_count; i++)
            if (data->fields[i].kind == FIELD_DATA && data->fields[i].data)
                is_weight[data->fields[i].data->id] = false;
    }
    return is_weight;
}

int64_t loop_weight_bytes(const struct loop_module *module)
{
    const bool *is_weight = loop_find_weights(module);
    int64_t bytes = 0;
    for (int id = 0; id < module->data.count; id++)
        if (is_weight[id])
            bytes += (int64_t)literal_bytes(module->data.at[id]->literal);
    return bytes;
}
