/* Runs the model `m`, which has a list of batch sizes, on every count up to its argument, and
 * compares each row with the model `one`, which has a batch of 1. Each tensor and the arena end at
 * a page that cannot be touched. All tensors are floats. */
#define _DEFAULT_SOURCE // NOLINT: it is the system's name
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <tfcc_rt.h>
#include <unistd.h>

extern const tfcc_model m_descriptor, one_descriptor;

enum { MOST_TENSORS = 8 };

static void require(int condition, const char *what, size_t count)
{
    if (condition)
        return;
    (void)fprintf(stderr, "%s, with a count of %zu\n", what, count);
    exit(1);
}

static void *guarded(size_t bytes, size_t align)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE), room = (bytes + page - 1) / page * page;
    char *memory =
        mmap(NULL, room + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    require(memory != MAP_FAILED && mprotect(memory + room, page, PROT_NONE) == 0, "no memory", 0);
    memset(memory, 0xff, room);
    return memory + (room - bytes) / align * align;
}

static float *filled(size_t bytes)
{
    static uint32_t seed;
    float *values = guarded(bytes, sizeof(float));
    for (size_t i = 0; i < bytes / sizeof(float); i++) {
        seed = seed * 1664525 + 1013904223;
        values[i] = (float)(seed >> 8) / (1 << 24) + 0.01F;
    }
    return values;
}

static void compare_row(int signature, void *arena, const void *const *inputs, void *const *outputs,
                        size_t row, size_t count)
{
    const tfcc_signature *many = m_descriptor.signatures[signature];
    const void *row_inputs[MOST_TENSORS];
    void *wanted[MOST_TENSORS];
    for (int i = 0; i < many->input_count; i++)
        row_inputs[i] = (const char *)inputs[i] + row * many->inputs[i]->row_bytes;
    for (int i = 0; i < many->output_count; i++)
        wanted[i] = malloc(many->outputs[i]->row_bytes);
    require(one_descriptor.signatures[signature]->invoke(arena, row_inputs, wanted) == 0,
            "one row failed", count);
    for (int i = 0; i < many->output_count; i++) {
        size_t length = many->outputs[i]->row_bytes / sizeof(float);
        const float *found = (const float *)outputs[i] + row * length, *right = wanted[i];
        for (size_t j = 0; j < length; j++)
            require(fabsf(found[j] - right[j]) <= 1e-4F * (1 + fabsf(right[j])), "a row differs",
                    count);
        free(wanted[i]);
    }
}

static void run_in_turn(void *user, tfcc_task *task, void *context, size_t count)
{
    (void)user;
    while (count-- > 0)
        task(context, count);
}

static void check_count(int signature, void *arena, void *one_arena, size_t count)
{
    const tfcc_signature *many = m_descriptor.signatures[signature];
    const void *inputs[MOST_TENSORS];
    void *outputs[MOST_TENSORS];
    for (int i = 0; i < many->input_count; i++) {
        const tfcc_tensor *input = many->inputs[i];
        inputs[i] = filled(input->row_bytes ? count * input->row_bytes : input->bytes);
    }
    for (int i = 0; i < many->output_count; i++)
        outputs[i] = guarded(count * many->outputs[i]->row_bytes, sizeof(float));
    tfcc_pool pool = {run_in_turn, NULL};
    int status = many->invoke_batch_parallel && count % 2
                     ? many->invoke_batch_parallel(&pool, arena, count, inputs, outputs)
                     : many->invoke_batch(arena, count, inputs, outputs);
    require(status == 0, "the run failed", count);
    for (size_t row = 0; row < count; row++)
        compare_row(signature, one_arena, inputs, outputs, row, count);
}

int main(int argc, char **argv)
{
    void *arena = guarded(m_descriptor.arena_bytes, m_descriptor.arena_align);
    void *one_arena = guarded(one_descriptor.arena_bytes, one_descriptor.arena_align);
    require(argc == 2 && !m_descriptor.init(arena) && !one_descriptor.init(one_arena), "no start",
            0);
    for (int signature = 0; signature < m_descriptor.signature_count; signature++)
        for (size_t count = 0; count <= strtoul(argv[1], NULL, 10); count++)
            check_count(signature, arena, one_arena, count);
    return 0;
}
