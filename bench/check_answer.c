/* Runs whichever model is linked in under the name "model", which has one input and one output of
 * floats. Standard input has that input and then the expected output. Prints the largest error. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <tfcc_rt.h>

extern const tfcc_model model_descriptor;

int main(void)
{
    const tfcc_model *model = &model_descriptor;
    const tfcc_signature *signature = model->signatures[0];
    const tfcc_tensor *in = signature->inputs[0], *out = signature->outputs[0];
    size_t align = model->arena_align < sizeof(void *) ? sizeof(void *) : model->arena_align;
    void *arena = aligned_alloc(align, (model->arena_bytes / align + 1) * align);
    void *input = malloc(in->bytes);
    float *found = malloc(out->bytes), *expected = malloc(out->bytes);
    int has_run = arena && input && found && expected && fread(input, in->bytes, 1, stdin) &&
                  fread(expected, out->bytes, 1, stdin) && model->init(arena) == TFCC_OK &&
                  signature->invoke(arena, (const void *[]){input}, (void *[]){found}) == TFCC_OK;

    double worst = has_run ? 0 : INFINITY;
    for (size_t i = 0; has_run && i < out->count; i++)
        worst = fmax(worst, isnan(found[i]) ? INFINITY : fabs((double)found[i] - expected[i]));
    printf("%.1e\n", worst);
    free(arena);
    free(input);
    free(found);
    free(expected);
    return worst < 1e-4 ? EXIT_SUCCESS : EXIT_FAILURE;
}
