/* The choice of a model's inputs and outputs: a line each for --input, --output and --set, and then
 * a Config. */
#include "frontend/frontend.h"
#include "fuzz/fuzzer.h"

#include <string.h>

void fuzz_one(struct arena *arena, struct bytes input)
{
    struct import_options options = {.model_path = TESTS "/driver/models/ledger.pbtxt",
                                     .for_class = input.size % 2};
    string_list *lists[] = {&options.inputs, &options.outputs, &options.pins};
    for (size_t i = 0; i < COUNT_OF(lists) && input.size > 0; i++) {
        size_t length = strcspn(input.data, "\n"), taken = length + (length < input.size);
        if (length > 0)
            VEC_PUSH(arena, lists[i], arena_copy(arena, input.data, length));
        input = (struct bytes){input.data + taken, input.size - taken};
    }
    if (input.size > 0)
        options.config_path = fuzz_file("config.pbtxt", input);
    options.for_class &= options.config_path != NULL;
    fuzz_verify(import_model(arena, &options));
}
