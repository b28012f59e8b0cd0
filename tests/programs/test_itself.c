/* Prints what the model `m` returns from its check of the weights, and from its self-test. */
#include "m.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tfcc_rt.h>

enum { MOST_TENSORS = 64 };

static m_arena arena;

static void *room_for(const tfcc_tensor *tensor)
{
#ifdef M_INPUT0_OFFSET
    return arena.bytes + tensor->offset;
#else
    return malloc(tensor->bytes + 1);
#endif
}

int main(void)
{
    const tfcc_signature *first = m_descriptor.signatures[0];
    static void *inputs[MOST_TENSORS], *outputs[MOST_TENSORS];
    for (int i = 0; i < first->input_count; i++)
        inputs[i] = room_for(first->inputs[i]);
    for (int i = 0; i < first->output_count; i++)
        outputs[i] = room_for(first->outputs[i]);
    memset(&arena, 0xA5, sizeof arena);
    printf("%d %d\n", m_check_weights(), m_self_test(&arena, inputs, outputs));
    return 0;
}
