/* Float state that only feeds quantized values is stored as integers, with the same outputs. */
#include "harness/tensors.h"
#include "hlo/parse.h"
#include "hlo/verify.h"
#include "passes/integers/narrow_state.h"
#include "support/text.h"

#define QUANTIZE(type, x, factor, zero, least, most)                                        \
    type " convert(add(s32 convert(round(min(max(mul(" x ", " factor "), " least "), " most \
         "))), " zero "))"
#define Q(x) QUANTIZE("s8", x, "4", "-3", "-125", "130")
#define COARSE_Q(x) QUANTIZE("s8", x, "2", "0", "-128", "127")
#define WIDE_Q(x) QUANTIZE("s16", x, "64", "0", "-32768", "32767")
#define D(x) "mul(f32 convert(add(s32 convert(" x "), 3)), 0.25)"
#define SHIFTED(x) "f32[3,2] slice(" x ", low=[1,0])"

static const struct {
    const char *initial, *statements;
    enum dtype exactly, rounding; /* its type, without and with leave to round */
} rings[] = {
    /* Joined as integers, and as floats. */
    {"0", "j = concatenate(" Q("v") ", c)\n return j, " SHIFTED(D("j")), DTYPE_S8, DTYPE_S8},
    {"0.5", "j = concatenate(v, " D("c") ")\n return " Q("j") ", " SHIFTED("j"), DTYPE_S8,
     DTYPE_S8},
    /* It would round its first value, floats, or the integers of another scale. */
    {"0.3", "j = concatenate(v, " D("c") ")\n return " Q("j") ", " SHIFTED("j"), DTYPE_F32,
     DTYPE_S8},
    {"0", "j = concatenate(v, x)\n return " Q("j") ", " SHIFTED("j"), DTYPE_F32, DTYPE_S8},
    {"0", "j = concatenate(v, x)\n return " WIDE_Q("j") ", " SHIFTED("j"), DTYPE_F32, DTYPE_S16},
    {"0", "j = concatenate(v, " D("c") ")\n return " COARSE_Q("j") ", " SHIFTED("j"), DTYPE_F32,
     DTYPE_S8},
    /* Its next value is computed from its own integers. */
    {"0",
     "q = " Q("v") "\n return q, add(" D("q") ", f32[3,2] broadcast(f32[2] reshape(x), axes=[1]))",
     DTYPE_F32, DTYPE_S8},
    /* Something sees the floats, or two readers round them differently. */
    {"0", "j = concatenate(v, x)\n return add(" D(Q("j")) ", j), " SHIFTED("j"), DTYPE_F32,
     DTYPE_F32},
    {"0", "j = concatenate(v, x)\n return j, " SHIFTED("j"), DTYPE_F32, DTYPE_F32},
    {"0", "j = concatenate(v, x)\n return " Q("j") ", mul(" SHIFTED("j") ", 0.9)", DTYPE_F32,
     DTYPE_F32},
    {"0", "j = concatenate(v, x)\n return add(" Q("j") ", " COARSE_Q("j") "), " SHIFTED("j"),
     DTYPE_F32, DTYPE_F32},
    /* A cast that drops the fraction does not give the nearest integer. */
    {"0", "j = concatenate(v, x)\n return s8 convert(mul(j, 4)), " SHIFTED("j"), DTYPE_F32,
     DTYPE_F32},
};

TEST_EACH(state_is_narrowed_only_where_no_output_changes, 2 * COUNT_OF(rings))
{
    bool may_round = _i % 2;
    const char *text = text_format(
        test_arena,
        "variable \"v\" = f32[3,2] {%s}\nentry(x: f32[1,2], c: s8[1,2], v: f32[3,2]) {\n%s\n}",
        rings[_i / 2].initial, rings[_i / 2].statements);
    struct hlo_module *before = hlo_parse(test_arena, text), *after = hlo_parse(test_arena, text);
    hlo_scale_list scales = narrow_state(after, may_round);
    hlo_verify(after);
    const struct literal *floats = before->variables.at[0].initial,
                         *state = after->variables.at[0].initial;
    ck_assert_int_eq(state->type, may_round ? rings[_i / 2].rounding : rings[_i / 2].exactly);
    ck_assert((scales.at[0].scale != 0) == (state->type != DTYPE_F32));

    struct random random = {(uint64_t)_i};
    for (int run = 0; run < 6; run++) {
        const struct literal *x = random_literal_in(&random, DTYPE_F32, DIMS(1, 2), -40, 40);
        const struct literal *c = random_literal_in(&random, DTYPE_S8, DIMS(1, 2), -128, 127);
        const struct literal **wanted =
            evaluated(before->entries.at[0]->graph, (const struct literal *[]){x, c, floats});
        const struct literal **got =
            evaluated(after->entries.at[0]->graph, (const struct literal *[]){x, c, state});
        assert_close(got[0], wanted[0], 0, text);
        floats = wanted[1];
        state = got[1];
    }
}

TEST(a_variable_is_narrowed_for_all_its_signatures)
{
    struct hlo_module *module =
        hlo_parse(test_arena, "variable \"v\" = f32[3,2] {0}\n"
                              "entry \"step\"(c: s8[1,2], v: f32[3,2]) {\n"
                              "j = concatenate(" Q("v") ", c)\n return j, " SHIFTED(
                                  D("j")) "}\n"
                                          "entry \"reset\"(v: f32[3,2]) { return f32[3,2] {0} }");
    struct hlo_scale scale = narrow_state(module, false).at[0];
    hlo_verify(module);
    ck_assert(scale.scale == 0.25F && scale.zero_point == -3);
    const struct literal *state = literal_of("s8[3,2] {9}");
    assert_close(evaluated(module->entries.at[1]->graph, &state)[0], literal_of("s8[3,2] {-3}"), 0,
                 "reset");
}
