#include "fuzz/fuzzer.h"

#include "hlo/verify.h"

#include <stdio.h>
#include <stdlib.h>

const char *fuzz_file(const char *path, struct bytes content)
{
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(content.data, 1, content.size, file) != content.size || fclose(file) != 0)
        abort();
    return path;
}

static void verify(void *module)
{
    hlo_verify(module);
}

void fuzz_verify(const struct hlo_module *module)
{
    if (diag_try(module->diag, verify, (void *)module))
        return;
    (void)fputs(module->diag->messages, stderr);
    abort();
}

struct trial {
    struct arena arena;
    struct bytes input;
};

static void run_trial(void *context)
{
    struct trial *trial = context;
    struct bytes input = trial->input;
    input.data = arena_copy(&trial->arena, input.data, input.size);
    fuzz_one(&trial->arena, input);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct diag diag = {0};
    struct trial trial = {{.diag = &diag}, {(const char *)data, size}};
    if (!diag_try(&diag, run_trial, &trial) && diag.length == 0)
        abort(); /* a refusal gives its reason */
    arena_free(&trial.arena);
    diag_free(&diag);
    return 0;
}
