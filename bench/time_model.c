/* Times the first signature of whichever model is linked in under the name "model".
 * Prints the fastest, median and slow times in seconds, then the arena's bytes. */
#include "measure.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tfcc_rt.h>

enum { CACHE_LINE = 64 };

extern const tfcc_model model_descriptor;

struct call {
    const tfcc_signature *signature;
    void *arena;
    void **inputs, **outputs;
};

static _Noreturn void stop(const char *problem)
{
    fprintf(stderr, "time_model: %s\n", problem);
    exit(EXIT_FAILURE);
}

static void require(int status)
{
    if (status != TFCC_OK)
        stop(tfcc_status_text(status));
}

static void *allocate(size_t bytes, size_t least_align)
{
    size_t align = least_align < CACHE_LINE ? CACHE_LINE : least_align;
    void *memory = aligned_alloc(align, (bytes / align + 1) * align);
    if (!memory)
        stop("out of memory");
    return memset(memory, 0, bytes);
}

/* Floats vary within (0, 1]. Other types stay zero, which is a valid index. */
static void **make_tensors(const tfcc_tensor *const *tensors, int count)
{
    void **buffers = allocate((size_t)count * sizeof *buffers, CACHE_LINE);
    for (int i = 0; i < count; i++) {
        buffers[i] = allocate(tensors[i]->bytes, CACHE_LINE);
        for (size_t j = 0; tensors[i]->type == TFCC_FLOAT32 && j < tensors[i]->count; j++)
            ((float *)buffers[i])[j] = (float)(j * 97 % 251 + 1) / 251;
    }
    return buffers;
}

static void run_once(void *context)
{
    const struct call *call = context;
    require(call->signature->invoke(call->arena, (const void *const *)call->inputs, call->outputs));
}

int main(void)
{
    const tfcc_model *model = &model_descriptor;
    static struct call call;
    call.signature = model->signatures[0];
    call.arena = allocate(model->arena_bytes, model->arena_align);
    call.inputs = make_tensors(call.signature->inputs, call.signature->input_count);
    call.outputs = make_tensors(call.signature->outputs, call.signature->output_count);
    require(model->init(call.arena));

    struct timing timing = measure(run_once, &call);
    printf("%g %g %g %zu\n", timing.fastest, timing.median, timing.slow, model->arena_bytes);
    return EXIT_SUCCESS;
}
