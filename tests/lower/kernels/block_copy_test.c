/* Without vectors, long runs are moved by memcpy. */
#include "hlo/parse.h"
#include "loop/print.h"
#include "lower/compiled.h"
#include "support/text.h"

#include <string.h>

enum { SCALAR_MACHINE = 3 };

static const struct {
    const char *parameters, *result;
    bool copies;
} moves[] = {
    {"x: s8[1,9,40]", "s8[1,8,40] slice(x, low=[0,1,0])", true},
    {"x: f32[3,9,20]", "f32[3,4,20] slice(x, low=[0,1,0], strides=[1,2,1])", true},
    {"x: s16[3,50]", "s16[2,17] slice(x, low=[1,30])", true},
    {"x: s16[3,50]", "s16[3,20] slice(x, low=[0,1], strides=[1,2])", false},
    {"x: u8[4,3,8]", "u8[3,3,7] slice(x, low=[1,0,1])", false},
    /* The rows of the second slice cross those of the first. */
    {"x: s8[6,50]", "s8[4,40] slice(s8[4,48] reshape(s8[6,32] slice(x, low=[0,3])), low=[0,5])",
     false},
    {"x: s8[6,50]", "s8[3,48] slice(s8[4,48] reshape(s8[6,32] slice(x, low=[0,3])), low=[1,0])",
     true},
    {"x: s8[2,7,24], i: s32[3]", "gather(x, i, axis=1)", true},
    {"x: f32[2,7,24], i: s32[]", "f32[2,3,20] dynamic_slice(x, 0, i, neg(i))", true},
    {"x: s8[2,7,24], y: s8[2,1,24], i: s32[]", "dynamic_update(x, y, 0, i, 0)", true},
    {"x: s8[5,30], y: s8[4,40], i: s32[]", "dynamic_update(x, s8[2,20] slice(y, low=[1,3]), i, i)",
     true},
    {"x: s8[4,40], y: s8[4,30]",
     "concatenate(s8[4,21] slice(x, low=[0,2]), s8[4,19] slice(y), y, x, y, axis=1)", true},
};

TEST_EACH(a_move_of_long_runs_is_a_copy, COUNT_OF(moves))
{
    const char *text =
        text_format(test_arena, "entry(%s) { return %s }", moves[_i].parameters, moves[_i].result);
    check_compiled(hlo_parse(test_arena, text), SCALAR_MACHINE, NULL, 0);
    const struct loop_module *code =
        lowered(hlo_parse(test_arena, text), test_machine(SCALAR_MACHINE)).code;
    const char *first_kernel = loop_function_text(test_arena, code->functions.at[0]);
    ck_assert_msg(!strstr(first_kernel, "copy") == !moves[_i].copies, "%s", first_kernel);
}
