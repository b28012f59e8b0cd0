/* A saved_model.pb, beside the variables of each fixture in turn. */
#include "frontend/frontend.h"
#include "fuzz/fuzzer.h"
#include "saved_model.pb-c.h"

#include <stdlib.h>
#include <unistd.h>

static void import(void *arena)
{
    fuzz_verify(import_model(arena, &(struct import_options){.model_path = "."}));
}

void fuzz_one(struct arena *arena, struct bytes input)
{
    static const char *const fixtures[] = {"module", "keras", "no_saver"};
    fuzz_file("saved_model.pb", input);
    for (size_t i = 0; i < COUNT_OF(fixtures); i++) {
        const char *variables =
            text_format(arena, "%s/fixtures/saved_models/%s/variables", TESTS, fixtures[i]);
        (void)unlink("variables");
        if (symlink(variables, "variables") != 0)
            abort();
        diag_try(arena->diag, import, arena);
    }
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    return mutate_message(&tf__saved_model__descriptor, data, size, room, seed);
}
