/* HLO's text form. What it accepts is printed again. */
#include "fuzz/fuzzer.h"
#include "hlo/parse.h"
#include "hlo/print.h"

void fuzz_one(struct arena *arena, struct bytes input)
{
    hlo_module_text(hlo_parse(arena, input.data), false);
}
