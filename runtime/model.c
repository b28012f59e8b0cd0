/* Look-up in a model's descriptor, calls through it, and access to its state. */
#include "tfcc_rt.h"

#include <string.h>

static int tensor_index(const tfcc_tensor *const *tensors, int count, const char *name)
{
    for (int i = 0; i < count; i++)
        if (strcmp(tensors[i]->name, name) == 0)
            return i;
    return -1;
}

const tfcc_signature *tfcc_find_signature(const tfcc_model *model, const char *name)
{
    for (int i = 0; i < model->signature_count; i++)
        if (strcmp(model->signatures[i]->name, name) == 0)
            return model->signatures[i];
    return NULL;
}

const tfcc_tensor *tfcc_find_variable(const tfcc_model *model, const char *name)
{
    int index = tensor_index(model->variables, model->variable_count, name);
    return index < 0 ? NULL : model->variables[index];
}

int tfcc_input_index(const tfcc_signature *signature, const char *name)
{
    return tensor_index(signature->inputs, signature->input_count, name);
}

int tfcc_output_index(const tfcc_signature *signature, const char *name)
{
    return tensor_index(signature->outputs, signature->output_count, name);
}

static int is_sized(const tfcc_model *model, const tfcc_signature *signature)
{
    return model->version >= TFCC_SIZED_DESCRIPTOR_VERSION && signature->invoke_sized;
}

const tfcc_size *tfcc_axis_size(const tfcc_model *model, const tfcc_signature *signature,
                                const tfcc_tensor *tensor, int axis)
{
    if (!is_sized(model, signature) || axis < 0 || axis >= tensor->rank || !tensor->size_places)
        return NULL;
    return tensor->size_places[axis] < 0 ? NULL : signature->sizes[tensor->size_places[axis]];
}

int tfcc_invoke_sized(const tfcc_model *model, const tfcc_signature *signature, tfcc_pool *pool,
                      void *arena, const void *const inputs[], const int64_t *const input_dims[],
                      void *const outputs[], int64_t *const output_dims[])
{
    if (is_sized(model, signature))
        return pool && signature->invoke_sized_parallel
                   ? signature->invoke_sized_parallel(pool, arena, inputs, input_dims, outputs,
                                                      output_dims)
                   : signature->invoke_sized(arena, inputs, input_dims, outputs, output_dims);
    for (int i = 0; i < signature->input_count; i++)
        for (int axis = 0; axis < signature->inputs[i]->rank; axis++)
            if (input_dims[i][axis] != signature->inputs[i]->dims[axis])
                return TFCC_ERROR_SIZE_MISMATCH;
    for (int i = 0; i < signature->output_count; i++)
        for (int axis = 0; axis < signature->outputs[i]->rank; axis++)
            output_dims[i][axis] = signature->outputs[i]->dims[axis];
    return pool && signature->invoke_parallel
               ? signature->invoke_parallel(pool, arena, inputs, outputs)
               : signature->invoke(arena, inputs, outputs);
}

/* Only then does the record reach as far as `stored_type`. */
static int is_stored_quantized(const tfcc_tensor *variable)
{
    return variable->type == TFCC_FLOAT32 && variable->scale != 0;
}

static int32_t load_code(const unsigned char *codes, size_t index, int32_t type)
{
    if (type != TFCC_INT16)
        return type == TFCC_UINT8 ? codes[index] : (codes[index] ^ 0x80) - 0x80;
    int16_t code;
    memcpy(&code, codes + index * sizeof code, sizeof code);
    return code;
}

static void store_code(unsigned char *codes, size_t index, int32_t type, float steps)
{
    float count = type == TFCC_INT16 ? UINT16_MAX + 1 : UINT8_MAX + 1;
    float least = type == TFCC_UINT8 ? 0 : -count / 2, most = least + count - 1;
    float bounded = steps > least ? steps : least;
    bounded = bounded < most ? bounded : most;
    int16_t code = (int16_t)(bounded < 0 ? bounded - 0.5F : bounded + 0.5F);
    if (type == TFCC_INT16)
        memcpy(codes + index * sizeof code, &code, sizeof code);
    else
        codes[index] = (unsigned char)code;
}

void tfcc_get_variable(const tfcc_tensor *variable, const void *arena, void *values)
{
    const unsigned char *stored = (const unsigned char *)arena + variable->offset;
    if (!is_stored_quantized(variable)) {
        memcpy(values, stored, variable->bytes);
        return;
    }
    for (size_t i = 0; i < variable->count; i++) {
        int32_t steps = load_code(stored, i, variable->stored_type) - variable->zero_point;
        float value = variable->scale * (float)steps;
        memcpy((unsigned char *)values + i * sizeof value, &value, sizeof value);
    }
}

void tfcc_set_variable(const tfcc_tensor *variable, void *arena, const void *values)
{
    unsigned char *stored = (unsigned char *)arena + variable->offset;
    if (!is_stored_quantized(variable)) {
        memcpy(stored, values, variable->bytes);
        return;
    }
    for (size_t i = 0; i < variable->count; i++) {
        float value;
        memcpy(&value, (const unsigned char *)values + i * sizeof value, sizeof value);
        store_code(stored, i, variable->stored_type,
                   value / variable->scale + (float)variable->zero_point);
    }
}
