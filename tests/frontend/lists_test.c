/* TensorLists, TensorArrays and stacks. */
#include "harness/graphs.h"
#include "support/text.h"

static const char *with_constants(const char *nodes)
{
    return text_format(test_arena,
                       "x = input f32[3]; n = input s32[]; any = s32[] {-1}; c0 = s32[] {0}\n"
                       "c1 = s32[] {1}; c2 = s32[] {2}; c3 = s32[] {3}; order = s32[3] {2, 0, 1}\n"
                       "lengths = s64[2] {1, 2}; rows = TensorListFromTensor(x, any)\n%s",
                       nodes);
}

static const char options[] = "--input x --input n --output y";

#define FLOATS " element_dtype=DT_FLOAT"
#define ARRAY(size) "a = TensorArrayV3(" size ") dtype=DT_FLOAT"

/* x is {10, 20, 30} and n is 1. */
static const struct {
    const char *nodes, *result;
} programs[] = {
    {"y = TensorListGetItem(rows, n, any)", "f32[] {20}"},
    {"y = TensorListGather(rows, order, any)", "f32[3] {30, 10, 20}"},
    {"l = TensorListReserve(any, c2)" FLOATS "; m = TensorListSetItem(l, n, x)\n"
     "y = TensorListStack(m, any)",
     "f32[2,3] {0, 0, 0, 10, 20, 30}"},
    {"l = TensorListReserve(any, c2)" FLOATS "; m = TensorListSetItem(l, c1, x)\n"
     "y = TensorListGetItem(m, c0, any)",
     "f32[3] {0, 0, 0}"},
    {"p = TensorListPopBack(rows, any); l = TensorListPushBack(rows, p:1)\n"
     "m = TensorListPushBack(l, p:1); y = TensorListStack(m, any)",
     "f32[5] {10, 20, 30, 30, 30}"},
    {"p = TensorListPopBack(rows, any); l = TensorListResize(p, c3); y = TensorListStack(l, any)",
     "f32[3] {10, 20, 0}"},
    {"p = TensorListPopBack(rows, any)\n"
     "l = TensorListSetItem(p, c3, p:1) resize_if_index_out_of_bounds=true\n"
     "y = TensorListStack(l, any)",
     "f32[4] {10, 20, 0, 30}"},
    {"l = TensorListScatter(x, order, any)" FLOATS "; y = TensorListStack(l, any)",
     "f32[3] {20, 30, 10}"},
    {"l = TensorListSplit(x, any, lengths); m = TensorListSetItem(l, c0, x); y = "
     "TensorListConcat(m)",
     "f32[5] {10, 20, 30, 20, 30}"},
    {"z = ZerosLike(rows); l = AddN(rows, z, rows) N=3; y = TensorListStack(l, any)",
     "f32[3] {20, 40, 60}"},
    {"o = If(n, x) then_branch=@some else_branch=@none; y = OptionalGetValue(o)\n"
     "function some(v) -> (o:optional:0); o = OptionalFromValue(v); end\n"
     "function none(v) -> (o:optional:0); o = OptionalNone(); end",
     "f32[3] {10, 20, 30}"},
    {ARRAY("c3") "; s = TensorArrayScatterV3(a, order, x, a:1); y = TensorArrayReadV3(a, n, s)",
     "f32[] {30}"},
    {ARRAY("c0") " dynamic_size=true; w = TensorArrayWriteV3(a, c2, x, a:1)\n"
                 "y = TensorArraySizeV3(a, w)",
     "s32[] {3}"},
    /* An array changes behind its handle, whichever flow the reader has. */
    {ARRAY("c1") "; w = TensorArrayWriteV3(a, c0, x, a:1); y = TensorArrayReadV3(a, c0, a:1, ^w)",
     "f32[3] {10, 20, 30}"},
    {ARRAY("c2") "; s = TensorArraySplitV3(a, x, lengths, a:1); c = TensorArrayConcatV3(a, s)\n"
                 "y = Identity(c:1)",
     "s64[2] {1, 2}"},
    {ARRAY(
         "c2") "; g = TensorArrayGradV3(a, a:1) source='s'; w = TensorArrayWriteV3(g, n, x, g:1)\n"
               "h = TensorArrayGradV3(a, w) source='s'; v = TensorArrayWriteV3(h, c1, x, h:1)\n"
               "y = TensorArrayReadV3(g, c1, v)",
     "f32[3] {20, 40, 60}"},
    {ARRAY("c2") "; g = TensorArrayGradV3(a, a:1) source='s'; twice = s32[3] {1, 0, 1}\n"
                 "s = TensorArrayScatterV3(g, twice, x, g:1); y = TensorArrayReadV3(g, c1, s)",
     "f32[] {40}"},
    {"s = StackV2(any) elem_type=DT_INT32; p = StackPushV2(s, n); q = StackPushV2(s, c3, ^p)\n"
     "top = StackPopV2(s, ^q); under = StackPopV2(s, ^top); y = Sub(top, under)",
     "s32[] {2}"},
};

TEST_EACH(lists_hold_what_was_written, COUNT_OF(programs))
{
    assert_gives(import_terse(with_constants(programs[_i].nodes), options),
                 "f32[3] {10, 20, 30}; s32[] {1}", programs[_i].result);
}

static const char *const out_of_range[] = {
    "y = TensorListGetItem(rows, n, any)",
    "v = f32[] {1}; l = TensorListSetItem(rows, n, v); y = TensorListStack(l, any)",
    "i = Pack(c0, n) N=2; y = TensorListGather(rows, i, any)",
};

TEST_EACH(a_position_out_of_range_fails_the_run, COUNT_OF(out_of_range))
{
    const struct hlo_module *module = import_terse(with_constants(out_of_range[_i]), options);
    ck_assert_int_eq(failure_of(module, "f32[3] {0}; s32[] {2}"), 0);
    ck_assert_int_eq(failure_of(module, "f32[3] {0}; s32[] {3}"), HLO_FAILURE_INDEX_OUT_OF_RANGE);
    ck_assert_int_eq(failure_of(module, "f32[3] {0}; s32[] {-1}"), HLO_FAILURE_INDEX_OUT_OF_RANGE);
}

static const struct {
    const char *nodes, *message;
} refusals[] = {
    {"y = TensorListReserve(any, n)" FLOATS, "its number of elements must be known"},
    {"y = TensorListReserve(any, any)" FLOATS, "a list cannot have -1 elements"},
    {"l = TensorListReserve(any, c2)" FLOATS "; y = TensorListStack(l, any)",
     "nothing has written"},
    {"y = TensorListSetItem(rows, c0, n)", "the list's elements cannot be int32"},
    {"l = TensorListSplit(x, any, lengths); y = TensorListGetItem(l, n, any)", "cannot hold both"},
    {"bad = s64[2] {1, 1}; y = TensorListSplit(x, any, bad)", "its lengths add up to 2"},
    {ARRAY("c0") " dynamic_size=true; y = TensorArrayWriteV3(a, n, x, a:1)",
     "the length of its list must be known at compile time, but it depends on the data in 'n'"},
    {ARRAY("c1") " element_shape=<2>; y = TensorArrayWriteV3(a, c0, x, a:1)",
     "the list's elements are [2], not [3]"},
};

TEST_EACH(misuse_is_refused, COUNT_OF(refusals))
{
    test_assert_contains(import_error(with_constants(refusals[_i].nodes), options),
                         refusals[_i].message);
}

/* Pushes 0, 1, ... n - 1 onto a list, whose elements' shape only the push tells. */
static const char *pushing_loop(const char *limit, const char *reader)
{
    return with_constants(
        text_format(test_arena,
                    "empty = EmptyTensorList(any, %s) element_dtype=DT_INT32\n"
                    "loop = While(c0, n, empty) cond=@test body=@body; %s\n"
                    "function test(i, n, l) -> (go:z:0); go = Less(i, n); end\n"
                    "function body(i, n, l) -> (j:z:0, n, m:output_handle:0)\n"
                    "one = s32[] {1}; j = Add(i, one:output:0); m = TensorListPushBack(l, i); end",
                    limit, reader));
}

TEST(a_list_that_grows_in_a_loop_gets_the_room_it_needs)
{
    const char *graph = pushing_loop("any", "y = TensorListStack(loop:2, any)");
    assert_gives(import_terse(graph, "--set n=4 --output y"), "", "s32[4] {0, 1, 2, 3}");
    const struct hlo_graph *many =
        import_terse(graph, "--set n=3000 --output y")->entries.at[0]->graph;
    ck_assert_int_eq(hlo_count(many->results.at[0]), 3000);
    ck_assert_int_eq(count_nested_ops(many, HLO_DYNAMIC_UPDATE), 1);
    test_assert_contains(import_error(graph, "--output y"), "a length that depends on data");
}

TEST(a_limit_serves_where_the_length_depends_on_data)
{
    const struct hlo_module *module = import_terse(
        pushing_loop("c3", "p = TensorListPopBack(loop:2, any); y = Identity(p:1)"), "--output y");
    assert_gives(module, "s32[] {2}", "s32[] {1}");
    ck_assert_int_eq(failure_of(module, "s32[] {4}"), HLO_FAILURE_INDEX_OUT_OF_RANGE);
    ck_assert_int_eq(failure_of(module, "s32[] {0}"), HLO_FAILURE_INDEX_OUT_OF_RANGE);
}

TEST(a_list_that_nothing_reads_need_not_fit)
{
    assert_gives(import_terse(pushing_loop("any", "y = Identity(loop)"), "--output y"), "s32[] {7}",
                 "s32[] {7}");
}
