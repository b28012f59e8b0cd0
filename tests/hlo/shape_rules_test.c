/* What the shape rules refuse, and how they say so. */
#include "harness/harness.h"
#include "hlo/parse.h"
#include "support/text.h"

static const char *const refusals[][2] = {
    {"add(x, v)", "cannot apply add to float32[2,3] and float32[3]"},
    {"add(x)", "add cannot take 1 operands"},
    {"exp(i)", "cannot apply exp to int32[2]"},
    {"f64 bitcast(x)", "cannot bitcast float32[2,3] to float64"},
    {"complex(f16[] {0}, 0)", "no complex type has parts of float16"},
    {"select(x, x, x)", "cannot apply select"},
    {"bool[2] iota()", "cannot count in bool"},
    {"f32[-1] iota()", "has a negative size"},
    {"f32[2000000,2000000] iota()", "more than 2^40 elements"},
    {"f32[1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,3] reshape(v)", "more than 16 axes"},
    {"f32[3,2] broadcast(v, axes=[1])", "cannot broadcast float32[3] to [3,2]"},
    {"f32[3,2] broadcast(x, axes=[1,0])", "repeated or out of order"},
    {"f32[5] reshape(x)", "cannot reshape float32[2,3] to [5]"},
    {"transpose(x, axes=[0,0])", "repeated or out of order"},
    {"transpose(x, axes=[0])", "expected 2 axes, found [0]"},
    {"f32[2] slice(v, low=[1], strides=[2])", "does not fit in float32[3]"},
    {"f32[2] slice(v, strides=[0])", "strides [0] are out of range"},
    {"pad(v, 0, low=[-1])", "paddings [-1] are out of range"},
    {"pad(v, v)", "expected a scalar float32"},
    {"concatenate(x, v)", "cannot apply concatenate"},
    {"reverse(v, axes=[1])", "axis 1 is out of range for rank 1"},
    {"f32[4] dynamic_slice(v, 0)", "does not fit in float32[3]"},
    {"dynamic_update(v, v, f32[] {0})", "expected integer indices"},
    {"gather(f32[0] {}, i)", "which is empty"},
    {"scatter(x, v, i)", "expected updates of float32[2,3], found float32[3]"},
    {"dot(x, x)", "cannot apply dot"},
    {"f64 dot(x, f32[3,1] {0})", "cannot apply dot"},
    {"convolution(f32[1,4,3] {0}, f32[1,2,2] {0})", "the channels of the filter"},
    {"reduce(x, combiner=sub, axes=[0])", "cannot reduce float32[2,3] by sub"},
    {"reduce_window(v, combiner=add, window=[0])", "window sizes [0] are out of range"},
    {"s32[4] sort(v)", "does not fit"},
    {"s32[2] sort(v, index=2)", "cannot leave out"},
    {"fft(f32[] {0})", "out of range for rank 0"},
    {"f32[4] fft(v, v)", "of float32[3] cannot give 4 numbers on axis 0"},
    {"f32[6] fft(v, v, inverse=true)", "of float32[3] cannot give 6 numbers on axis 0"},
    {"while(true, v, graphs=[grow])", "is both float32[3] and float32[6]"},
    {"conditional(0, v, graphs=[grow])", "expected 1 parameters, found 2"},
    {"result(x)", "parameter has no result 0"},
    {"check(true)", "check needs a code"},
};

static void build(void *expression)
{
    hlo_parse(test_arena,
              text_format(test_arena,
                          "graph grow(go: bool[], v: f32[3]) { return go, concatenate(v, v) }"
                          "entry(x: f32[2,3], v: f32[3], i: s32[2]) { %s return }",
                          (const char *)expression));
}

TEST_EACH(a_shape_rule_refuses, COUNT_OF(refusals))
{
    test_assert_contains(test_error_of(build, (void *)refusals[_i][0]), refusals[_i][1]);
}
