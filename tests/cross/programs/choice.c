/* Prints whether the model `m` runs on this CPU or, with CHOOSES, which of its variants does. */
#include "m.h"

#include <stdio.h>

enum { MOST_TENSORS = 2, MOST_BYTES = 4096 };

static m_arena arena;
static double memory[2][MOST_TENSORS][MOST_BYTES / sizeof(double)];

static int invoke(void)
{
    const void *inputs[MOST_TENSORS] = {memory[0][0], memory[0][1]};
    void *outputs[MOST_TENSORS] = {memory[1][0], memory[1][1]};
    return m_invoke(&arena, inputs, outputs);
}

int main(void)
{
    int status = m_init(&arena);
    const char *answer = "ran";
#ifdef CHOOSES
    answer = m_cpu(&arena);
    if (invoke() != status) /* a run is refused too, for those who ignore what init says */
        return 1;
#endif
    if (status == M_ERROR_UNSUPPORTED_CPU)
        answer = "refused";
    else if (status != M_OK || invoke() != M_OK)
        return 1;
    printf("%s ", answer);
    return 0;
}
