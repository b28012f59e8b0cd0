/* Loops, branches, concatenations and updates, whose values share memory. */
#include "hlo/parse.h"
#include "lower/compiled.h"

static const char *const graphs[] = {
    /* Carried values that swap their places. */
    "graph body(go: bool[], i: s32[], a: f32[20], b: f32[20]) {\n"
    "  return lt(i, 3), add(i, 1), b, add(a, b)\n"
    "}\n"
    "entry(a: f32[20], b: f32[20], n: s32[]) {\n"
    "  loop = while(lt(n, 100), 0, a, b, graphs=[body])\n"
    "  return result(loop, index=2), result(loop, index=3)\n"
    "}\n",

    /* The old value is still needed after the new one is made. */
    "graph body(go: bool[], i: s32[], a: f32[4,4], b: f32[4,4], w: f32[4,4]) {\n"
    "  next = dot(a, w)\n"
    "  return lt(i, 2), add(i, 1), next, add(transpose(a, axes=[1,0]), dot(b, next))\n"
    "}\n"
    "entry(a: f32[4,4], w: f32[4,4]) {\n"
    "  start = tanh(a)\n"
    "  loop = while(true, 0, start, start, w, graphs=[body])\n"
    "  return result(loop, index=2), add(result(loop, index=3), start)\n"
    "}\n",

    /* A list that is filled in place, from its own earlier rows. */
    "graph body(go: bool[], i: s32[], list: f32[6,9]) {\n"
    "  row = tanh(f32[1,9] dynamic_slice(list, sub(i, 1), 0))\n"
    "  return lt(i, 5), add(i, 1), dynamic_update(list, reverse(row, axes=[1]), i, 0)\n"
    "}\n"
    "entry(x: f32[6,9]) {\n"
    "  return result(while(true, 1, x, graphs=[body]), index=2)\n"
    "}\n",

    /* Nested loops, where the outer one's temporary must outlive the inner one's rounds. */
    "graph inner(go: bool[], j: s32[], x: f32[8,8], step: f32[8,8]) {\n"
    "  return lt(j, 1), add(j, 1), tanh(dot(dot(x, step), step))\n"
    "}\n"
    "graph outer(go: bool[], i: s32[], x: f32[8,8]) {\n"
    "  step = transpose(sin(x), axes=[1,0])\n"
    "  return lt(i, 1), add(i, 1), result(while(true, 0, x, step, graphs=[inner]), index=2)\n"
    "}\n"
    "entry(x: f32[8,8]) {\n"
    "  return result(while(true, 0, x, graphs=[outer]), index=2)\n"
    "}\n",

    "graph first(x: f32[10], y: f32[10]) { return x, neg(y) }\n"
    "graph second(x: f32[10], y: f32[10]) { both = add(x, y) return both, both }\n"
    "graph third(x: f32[10], y: f32[10]) { return y, f32[10] {7} }\n"
    "entry(x: f32[10], n: s32[]) {\n"
    "  y = exp(x)\n"
    "  chosen = conditional(rem(n, 4), x, y, graphs=[first, second, third])\n"
    "  return add(result(chosen, index=0), y), result(chosen, index=1)\n"
    "}\n",

    /* Branches that take over their operands: swapped, twice, and while the old one is read. */
    "graph first(x: f32[10], y: f32[10], z: f32[10], n: s32[]) { return y, x, x }\n"
    "graph second(x: f32[10], y: f32[10], z: f32[10], n: s32[]) {\n"
    "  next = dynamic_update(x, f32[3] slice(y), n)\n"
    "  return add(reverse(y, axes=[0]), next), next, mul(z, next)\n"
    "}\n"
    "graph third(x: f32[10], y: f32[10], z: f32[10], n: s32[]) {\n"
    "  return dynamic_update(z, f32[2] slice(x), n), reverse(x, axes=[0]), y\n"
    "}\n"
    "graph body(go: bool[], i: s32[], x: f32[10], y: f32[10], z: f32[10]) {\n"
    "  c = conditional(rem(i, 3), x, y, z, i, graphs=[first, second, third])\n"
    "  d = conditional(rem(i, 2), result(c, index=0), result(c, index=2), z, i,\n"
    "                  graphs=[third, second])\n"
    "  return lt(i, 5), add(i, 1), sub(result(d, index=0), result(d, index=2)),\n"
    "         add(result(c, index=1), result(d, index=1))\n"
    "}\n"
    "entry(x: f32[10]) {\n"
    "  loop = while(true, 0, x, sin(x), cos(x), graphs=[body])\n"
    "  return result(loop, index=2), result(loop, index=3)\n"
    "}\n",

    /* Parts that are inputs, that repeat, that nest, and that others read. */
    "entry(x: f32[5,20], w: f32[20,20]) {\n"
    "  product = dot(x, w)\n"
    "  inner = concatenate(product, x, product, axis=1)\n"
    "  outer = concatenate(inner, exp(inner), axis=0)\n"
    "  return outer, f32[100] reshape(product), dot(product, w)\n"
    "}\n",

    "entry(x: f32[3,7]) {\n"
    "  y = exp(x)\n"
    "  return x, y, y, f32[21] reshape(y), f32[2] {1, 2}, f32[0,7] slice(x)\n"
    "}\n",

    /* Updates that read what they change. */
    "entry(x: f32[40], i: s32[40]) {\n"
    "  y = exp(x)\n"
    "  z = dynamic_update(y, f32[30] slice(y), s32[] reshape(s32[1] slice(i)))\n"
    "  return scatter(z, reverse(z, axes=[0]), i, combiner=add)\n"
    "}\n",

    "entry(x: f32[3,50], i: s32[4,33]) {\n"
    "  return s32[3,50] sort(x), s32[4,5] sort(i, descending=true), s32[4,33] sort(i)\n"
    "}\n",
};

TEST_EACH(values_that_share_memory_stay_right, COUNT_OF(graphs))
{
    check_text(graphs[_i]);
}

static int64_t arena_bytes(const char *text)
{
    return lowered(hlo_parse(test_arena, text), test_machine(0)).memory.arena_bytes;
}

TEST(a_chain_of_layers_takes_two_buffers)
{
    ck_assert_int_eq(arena_bytes("entry(x: f32[1,64], w: f32[64,64]) {\n"
                                 "  return dot(dot(dot(dot(dot(x, w), w), w), w), w)\n"
                                 "}\n"),
                     2 * sizeof(float[64]));
}

TEST(parts_are_written_into_their_concatenation)
{
    ck_assert_int_eq(arena_bytes("entry(x: f32[1,64], v: f32[64,64], w: f32[64,64]) {\n"
                                 "  return concatenate(dot(x, v), dot(x, w), axis=1)\n"
                                 "}\n"),
                     0);
}

TEST(a_loop_updates_its_list_in_place)
{
    int64_t bytes =
        arena_bytes("graph body(go: bool[], i: s32[], list: f32[100,64], x: f32[1,64]) {\n"
                    "  return lt(i, 99), add(i, 1), dynamic_update(list, x, i, 0)\n"
                    "}\n"
                    "entry(x: f32[1,64]) {\n"
                    "  loop = while(true, 0, f32[100,64] {0}, x, graphs=[body])\n"
                    "  return reduce(result(loop, index=2), combiner=add, axes=[0])\n"
                    "}\n");
    ck_assert_int_lt(bytes, sizeof(float[101][64]));
}

TEST(branches_in_a_loop_update_its_list_in_place)
{
    int64_t bytes = arena_bytes(
        "graph keep(i: s32[], list: f32[100,64], x: f32[1,64]) { return list }\n"
        "graph write(i: s32[], list: f32[100,64], x: f32[1,64]) {\n"
        "  return dynamic_update(list, x, i, 0)\n"
        "}\n"
        "graph choose(i: s32[], list: f32[100,64], x: f32[1,64]) {\n"
        "  return result(conditional(rem(i, 3), i, list, x, graphs=[keep, write]), index=0)\n"
        "}\n"
        "graph clear(i: s32[], list: f32[100,64], x: f32[1,64]) {\n"
        "  return dynamic_update(list, f32[1,64] {0}, i, 0)\n"
        "}\n"
        "graph body(go: bool[], i: s32[], list: f32[100,64], x: f32[1,64]) {\n"
        "  next = result(conditional(rem(i, 2), i, list, x, graphs=[choose, clear]), index=0)\n"
        "  return lt(i, 99), add(i, 1), next, add(x, f32[1,64] dynamic_slice(list, i, 0))\n"
        "}\n"
        "entry(x: f32[1,64]) {\n"
        "  loop = while(true, 0, f32[100,64] {1}, x, graphs=[body])\n"
        "  return reduce(result(loop, index=2), combiner=add, axes=[0])\n"
        "}\n");
    ck_assert_int_lt(bytes, sizeof(float[104][64]));
}

TEST(a_swap_of_two_rows_does_not_copy_the_list)
{
    const char *text =
        "graph body(go: bool[], i: s32[], list: f32[100,64]) {\n"
        "  j = sub(99, i)\n"
        "  half = dynamic_update(list, f32[1,64] dynamic_slice(list, j, 0), i, 0)\n"
        "  whole = dynamic_update(half, neg(f32[1,64] dynamic_slice(list, i, 0)), j, 0)\n"
        "  return lt(i, 30), add(i, 1), whole\n"
        "}\n"
        "entry(x: f32[100,64]) {\n"
        "  return result(while(true, 0, x, graphs=[body]), index=2)\n"
        "}\n";
    ck_assert_int_lt(arena_bytes(text), sizeof(float[104][64]));
    check_text(text);
}

TEST(state_carries_over_from_run_to_run)
{
    struct hlo_module *module =
        hlo_parse(test_arena, "variable \"a\" = f32[5] {1, 2, 3, 4, 5}\n"
                              "variable \"b\" = f32[5] {0}\n"
                              "entry(a: f32[5], b: f32[5]) { return b, add(a, b), a }\n");
    const struct literal *output;
    ck_assert_int_eq(run_compiled(module, test_machine(0), NULL, 5, &output), 0);
    assert_close(output, literal_of("f32[5] {3, 6, 9, 12, 15}"), 0, "the fifth run");
}

TEST_EACH(a_failed_check_returns_its_code, 2)
{
    struct hlo_module *module = hlo_parse(test_arena, "entry(x: s32[]) {\n"
                                                      "  guard = check(lt(x, 1), code=4)\n"
                                                      "  return x\n"
                                                      "}\n");
    const struct literal *input = literal_of(_i ? "s32[] {1}" : "s32[] {0}"), *output;
    ck_assert_int_eq(run_compiled(module, test_machine(0), &input, 1, &output), _i ? 4 : 0);
}
