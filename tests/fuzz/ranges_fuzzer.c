/* The file of --ranges. What tfcc then writes must read back as the same. */
#include "fuzz/fuzzer.h"
#include "quantize/ranges.h"

#include <stdlib.h>
#include <string.h>

void fuzz_one(struct arena *arena, struct bytes input)
{
    struct bytes written = ranges_text(arena, ranges_parse(arena, "given", input));
    struct bytes again = ranges_text(arena, ranges_parse(arena, "written", written));
    if (strcmp(written.data, again.data) != 0)
        abort();
}
