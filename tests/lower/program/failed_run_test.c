/* A run that fails leaves the state as it was, which run_compiled checks. Each graph has a check
 * that needs a variable's new value, and that passes twice before it fails. */
#include "hlo/parse.h"
#include "lower/compiled.h"

#define STATE "variable \"v\" = f32[96,96] {0}\n"
#define BELOW(x, limit) "check(lt(reduce(" x ", combiner=max, axes=[0,1]), " limit "), code=3)\n"

static const char *const graphs[] = {
    /* Elementwise work, which threads share. */
    STATE "entry(v: f32[96,96]) {\n"
          "  next = add(v, 1)\n"
          "  guard = " BELOW("next", "2.5") "  return v, next\n"
                                            "}\n",

    /* An update in place, whose index is clamped. */
    STATE "entry(v: f32[96,96]) {\n"
          "  next = dynamic_update(v, add(f32[1,96] dynamic_slice(v, 500, 0), 1), 500, 0)\n"
          "  guard = " BELOW("next", "2.5") "  return v, next\n"
                                            "}\n",

    /* A loop that carries the variable, and fails in a later round. */
    STATE "graph body(go: bool[], i: s32[], v: f32[96,96]) {\n"
          "  next = add(v, 1)\n"
          "  guard = " BELOW("next",
                             "10.5") "  return lt(i, 3), add(i, 1), next\n"
                                     "}\n"
                                     "entry(v: f32[96,96]) {\n"
                                     "  next = result(while(true, 0, v, graphs=[body]), index=2)\n"
                                     "  return next, next\n"
                                     "}\n",

    /* A check in a branch, after the update. */
    STATE "variable \"n\" = s32[] {0}\n"
          "graph pass(v: f32[96,96]) { return v }\n"
          "graph test(v: f32[96,96]) { guard = " BELOW(
              "v", "2.5") " return neg(v) }\n"
                          "entry(v: f32[96,96], n: s32[]) {\n"
                          "  next = add(v, 1)\n"
                          "  return result(conditional(n, next, graphs=[pass, test]), index=0), "
                          "next, add(n, 1)\n"
                          "}\n",

    /* A branch that updates the variable, before a check. */
    STATE "graph pass(v: f32[96,96]) { return v }\n"
          "graph raise(v: f32[96,96]) {\n"
          "  return dynamic_update(v, add(f32[1,96] slice(v), 1), 0, 0)\n"
          "}\n"
          "entry(v: f32[96,96]) {\n"
          "  n = s32[] convert(add(f32[] reshape(f32[1,1] slice(v)), 1))\n"
          "  next = result(conditional(n, v, graphs=[pass, raise]), index=0)\n"
          "  guard = " BELOW("next", "2.5") "  return next, next\n}\n",

    /* One variable passes its check before another fails. */
    STATE "variable \"w\" = f32[96,96] {0}\n"
          "entry(v: f32[96,96], w: f32[96,96]) {\n"
          "  a = add(v, 1)\n"
          "  first = " BELOW("a", "100") "  b = add(w, a)\n"
                                         "  second = " BELOW("b", "5") "  return w, a, b\n"
                                                                       "}\n",

    /* A concatenation, whose parts are computed in place. */
    STATE "variable \"n\" = f32[48,96] {0}\n"
          "entry(v: f32[96,96], n: f32[48,96]) {\n"
          "  top = add(n, 1)\n"
          "  next = concatenate(top, sin(top), axis=0)\n"
          "  guard = " BELOW("next", "2.5") "  return n, next, top\n"
                                            "}\n",
};

TEST_EACH(a_failed_run_leaves_every_variable_as_it_was, COUNT_OF(graphs))
{
    const struct literal *output;
    for (int machine = 0; machine < MACHINE_COUNT; machine++) {
        struct loaded model = load_compiled(hlo_parse(test_arena, graphs[_i]),
                                            &(struct recipe){.options = test_machine(machine)});
        ck_assert_int_eq(run_loaded(&model, NULL, 2, &output), 0);
        ck_assert_int_eq(run_loaded(&model, NULL, 3, &output), HLO_FAILURE_NOT_FINITE);
        jit_unload(model.jit);
    }
}

TEST(an_update_that_no_check_reads_still_works_in_place)
{
    struct hlo_module *module =
        hlo_parse(test_arena, STATE "entry(row: f32[1,96], i: s32[], v: f32[96,96]) {\n"
                                    "  next = dynamic_update(v, row, i, 0)\n"
                                    "  guard = check(lt(i, 96), code=4)\n"
                                    "  return i, next\n"
                                    "}\n");
    struct memory_layout memory = lowered(module, test_machine(0)).memory;
    ck_assert_int_lt(memory.arena_bytes - memory.state_bytes, sizeof(float[96]));
}
