/* A .npy file, which is then converted to a type that its size chooses. */
#include "fuzz/fuzzer.h"
#include "hlo/literal_file.h"

void fuzz_one(struct arena *arena, struct bytes input)
{
    enum dtype type = (enum dtype)(1 + input.size % (DTYPE_COUNT - 1));
    literal_npy_bytes(arena, literal_read_npy_as(arena, fuzz_file("array.npy", input), type));
}
