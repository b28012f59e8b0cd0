/* Look-up in a model's descriptor, and access to its state. */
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

void tfcc_get_variable(const tfcc_tensor *variable, const void *arena, void *values)
{
    memcpy(values, (const unsigned char *)arena + variable->offset, variable->bytes);
}

void tfcc_set_variable(const tfcc_tensor *variable, void *arena, const void *values)
{
    memcpy((unsigned char *)arena + variable->offset, values, variable->bytes);
}
