/* Runs the model "m" on each set of inputs in in.bin, from its first state, and writes each status
 * and its outputs to out.bin. A byte before each set gives the number of steps. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tfcc_rt.h>

enum { MOST_TENSORS = 256, POISON = 0xff };

extern const tfcc_model m_descriptor;

static void *poisoned(size_t bytes, size_t align)
{
    unsigned char *memory = malloc(bytes + align);
    if (!memory)
        exit(EXIT_FAILURE);
    return memset(memory + (-(uintptr_t)memory & (align - 1)), POISON, bytes);
}

int main(void)
{
    static void *inputs[MOST_TENSORS], *outputs[MOST_TENSORS], *arena;
    const tfcc_signature *signature = m_descriptor.signatures[0];
    arena = poisoned(m_descriptor.arena_bytes, m_descriptor.arena_align);
    for (int i = 0; i < signature->input_count; i++)
        inputs[i] = poisoned(signature->inputs[i]->bytes, sizeof(double));
    for (int i = 0; i < signature->output_count; i++)
        outputs[i] = poisoned(signature->outputs[i]->bytes, sizeof(double));

    FILE *in = fopen("in.bin", "rb"), *out = fopen("out.bin", "wb");
    if (!in || !out)
        exit(EXIT_FAILURE);
    for (int steps; (steps = getc(in)) != EOF;) {
        for (int i = 0; i < signature->input_count; i++)
            if (fread(inputs[i], 1, signature->inputs[i]->bytes, in) < signature->inputs[i]->bytes)
                exit(EXIT_FAILURE);
        int status = m_descriptor.init(arena);
        for (; steps > 0 && status == TFCC_OK; steps--)
            status = signature->invoke(arena, (const void *const *)inputs, outputs);
        (void)putc(status, out);
        for (int i = 0; i < signature->output_count; i++)
            (void)fwrite(outputs[i], 1, signature->outputs[i]->bytes, out);
    }
    return fclose(in) | fclose(out);
}
