#include "passes/rewrites.h"

#define MATRIX "x: f32[4,6]"
#define VECTORS "a: f32[4], b: f32[6]"

static const struct rewrite layouts[] = {
    {VECTORS, "exp(mul(f32[4,6] broadcast(a, axes=[0]), 3))",
     "f32[4,6] broadcast(exp(mul(a, 3)), axes=[0])"},
    {VECTORS, "add(f32[4,5,6] broadcast(a, axes=[0]), f32[4,5,6] broadcast(b, axes=[2]))",
     "sum = add(f32[4,6] broadcast(a, axes=[0]), f32[4,6] broadcast(b, axes=[1]))\n"
     "f32[4,5,6] broadcast(sum, axes=[0,2])"},
    {VECTORS, "f32[2,4,6] broadcast(f32[4,6] broadcast(b, axes=[1]), axes=[1,2])",
     "f32[2,4,6] broadcast(b, axes=[2])"},
    {VECTORS, "f32[2,2,2,3] reshape(f32[4,6] broadcast(b, axes=[1]))",
     "f32[2,2,2,3] broadcast(f32[2,3] reshape(b), axes=[2,3])"},
    {VECTORS, "f32[24] reshape(f32[4,6] broadcast(b, axes=[1]))", NULL},
    {MATRIX, "transpose(f32[4,5,6] broadcast(x, axes=[0,2]), axes=[2,0,1])",
     "f32[6,4,5] broadcast(transpose(x, axes=[1,0]), axes=[0,1])"},
    {MATRIX, "f32[4,6] reshape(f32[24] reshape(x))", "x"},
    {MATRIX, "transpose(transpose(x, axes=[1,0]), axes=[1,0])", "x"},
    {"x: f32[4,1,6]", "transpose(x, axes=[1,0,2])", "f32[1,4,6] reshape(x)"},
    {MATRIX, "f32[2,3,4] reshape(transpose(x, axes=[1,0]))",
     "transpose(f32[4,2,3] reshape(x), axes=[1,2,0])"},
    {MATRIX, "f32[24] reshape(transpose(x, axes=[1,0]))", NULL},
    {"x: f32[2,3,4]", "transpose(f32[4,6] reshape(transpose(x, axes=[2,1,0])), axes=[1,0])",
     "f32[6,4] reshape(transpose(x, axes=[1,0,2]))"},
    {MATRIX, "reverse(reverse(x, axes=[0,1]), axes=[0])", "reverse(x, axes=[1])"},
    {VECTORS, "reverse(f32[4,6] broadcast(b, axes=[1]), axes=[0,1])",
     "f32[4,6] broadcast(reverse(b, axes=[0]), axes=[1])"},
    {"", "transpose(s32[4,6] iota(axis=1), axes=[1,0])", "s32[6,4] iota(axis=0)"},
};

TEST_REWRITES(layouts, simplify, fold_constants)

static const struct rewrite slices[] = {
    {MATRIX, "s32[2,2] slice(s32[4,5] sort(x, index=1, descending=true), low=[1,2])",
     "s32[2,2] sort(f32[2,6] slice(x, low=[1,0]), index=3, descending=true)"},
    {MATRIX, "s32[4,2] slice(s32[4,6] sort(x), strides=[1,2])", NULL},
    {MATRIX, "f32[4,1] slice(gather(x, s32[4,6] sort(x), axis=1, batch_rank=1), low=[0,3])",
     "gather(x, s32[4,1] sort(x, index=3), axis=1, batch_rank=1)"},
    {"x: f32[4,3,6,5], i: s32[4,7]",
     "f32[2,1,3,2] slice(gather(x, i, axis=2, batch_rank=1), low=[1,2,4,3])",
     "gather(f32[2,1,6,2] slice(x, low=[1,2,0,3]), s32[2,3] slice(i, low=[1,4]), axis=2, "
     "batch_rank=1)"},
    {VECTORS, "f32[2] slice(f32[3] slice(b, low=[1], strides=[2]), low=[1])",
     "f32[2] slice(b, low=[3], strides=[2])"},
    {VECTORS, "f32[2,3] slice(f32[4,6] broadcast(b, axes=[1]), low=[1,2])",
     "f32[2,3] broadcast(f32[3] slice(b, low=[2]), axes=[1])"},
    {MATRIX, "f32[2,2,3] slice(f32[2,2,6] reshape(x), low=[0,0,1])",
     "f32[2,2,3] reshape(f32[4,3] slice(x, low=[0,1]))"},
    {"", "s32[2,3] slice(s32[4,6] iota(axis=1), low=[2,0])", "s32[2,3] iota(axis=1)"},
    {VECTORS, "f32[2] slice(exp(b), low=[1])", "exp(f32[2] slice(b, low=[1]))"},
    {VECTORS, "e = exp(b)\ne, f32[2] slice(e, low=[1])", NULL},
    {MATRIX ", w: f32[6,3]", "f32[1,3] slice(dot(x, w), low=[3,0])",
     "dot(f32[1,6] slice(x, low=[3,0]), w)"},
    {VECTORS, "f32[6] slice(concatenate(a, b, axis=0), low=[4])", "b"},
    {VECTORS, "f32[4] slice(concatenate(a, b, axis=0), low=[1], strides=[2])",
     "concatenate(f32[2] slice(a, low=[1], strides=[2]), f32[2] slice(b, low=[1], strides=[2]), "
     "axis=0)"},
    {VECTORS, "f32[4] slice(pad(a, 7, low=[2], high=[2]), low=[1])",
     "pad(f32[3] slice(a), 7, low=[1])"},
    {VECTORS, "f32[2] slice(pad(a, 7, low=[2], high=[2]), low=[6])", "f32[2] broadcast(f32[] {7})"},
    {VECTORS, "u = dynamic_update(b, a, 1)\nf32[2] slice(u, low=[2]), f32[1] slice(u, low=[5])",
     "f32[2] slice(a, low=[1]), f32[1] slice(b, low=[5])"},
    {VECTORS, "pad(pad(a, 0, low=[1]), 0, low=[2], high=[1])", "pad(a, 0, low=[3], high=[1])"},
    {VECTORS, "pad(pad(a, 1, low=[1]), 0, low=[2])", NULL},
    {VECTORS, "concatenate(a, concatenate(b, a, axis=0), axis=0)", "concatenate(a, b, a, axis=0)"},
    {VECTORS, "concatenate(f32[2] slice(b), f32[4] slice(b, low=[2]), a, axis=0)",
     "concatenate(b, a, axis=0)"},
    {VECTORS, "concatenate(f32[3] broadcast(f32[] {0}), a, axis=0)", "pad(a, 0, low=[3])"},
};

TEST_REWRITES(slices, simplify, fold_constants)

static const struct rewrite indexing[] = {
    {MATRIX, "f32[2,3] dynamic_slice(x, 9, -1)", "f32[2,3] slice(x, low=[2,0])"},
    {MATRIX ", i: s32[]", "f32[4,3] dynamic_slice(x, i, 2)", "f32[4,3] slice(x, low=[0,2])"},
    {MATRIX ", i: s32[]", "f32[2,3] dynamic_slice(x, i, 2)", NULL},
    {VECTORS, "dynamic_update(f32[9] broadcast(f32[] {0}), a, 2)", "pad(a, 0, low=[2], high=[3])"},
    {VECTORS ", i: s32[]", "dynamic_update(a, exp(a), i)", "exp(a)"},
    {MATRIX, "gather(x, 2, axis=0)", "f32[6] reshape(f32[1,6] slice(x, low=[2,0]))"},
    {MATRIX, "gather(x, s32[3] {1, 3, 7}, axis=1)", "f32[4,3] slice(x, low=[0,1], strides=[1,2])"},
    {VECTORS, "gather(b, s32[3] {4, 3, 2})", "reverse(f32[3] slice(b, low=[2]), axes=[0])"},
    {VECTORS, "gather(a, s32[8] {0, 0, 1, 1, 2, 2, 3, 3})",
     "f32[8] reshape(f32[1,4,2] broadcast(a, axes=[1]))"},
    {VECTORS, "gather(a, s32[3] {0, 1, 3})", NULL},
    {MATRIX ", i: s32[]", "gather(x, 1, i)",
     "gather(f32[6] reshape(f32[1,6] slice(x, low=[1,0])), i)"},
};

TEST_REWRITES(indexing, simplify, fold_constants)

#define TURNED "t = transpose(x, axes=[1,0])\n"

static const struct rewrite sinking[] = {
    {MATRIX ", b: f32[6]", TURNED "max(add(t, f32[6,4] broadcast(b, axes=[0])), 0)",
     "transpose(max(add(x, f32[4,6] broadcast(b, axes=[1])), 0), axes=[1,0])"},
    {MATRIX ", y: f32[6,4]", TURNED "add(t, y)", NULL},
    {MATRIX, TURNED "pad(f32[2,4] slice(t, low=[1,0]), 1, low=[0,2])",
     "transpose(pad(f32[4,2] slice(x, low=[0,1]), 1, low=[2,0]), axes=[1,0])"},
    {MATRIX, TURNED "concatenate(t, exp(t), axis=0)",
     "transpose(concatenate(x, exp(x), axis=1), axes=[1,0])"},
    {MATRIX, TURNED "reduce(t, combiner=add, axes=[0])", "reduce(x, combiner=add, axes=[1])"},
    {MATRIX, TURNED "reduce_window(t, combiner=max, window=[3,1], strides=[2,1])",
     "transpose(reduce_window(x, combiner=max, window=[1,3], strides=[1,2]), axes=[1,0])"},
    {MATRIX ", b: f32[6]", "tanh(add(f32[2,2,6] reshape(x), f32[2,2,6] broadcast(b, axes=[2])))",
     "f32[2,2,6] reshape(tanh(add(x, f32[4,6] broadcast(b, axes=[1]))))"},
    {MATRIX ", y: f32[24]", "add(f32[24] reshape(x), y)", NULL},
    {MATRIX ", w: f32[6,6], y: f32[24]", "add(y, f32[24] reshape(dot(x, w)))",
     "f32[24] reshape(add(f32[4,6] reshape(y), dot(x, w)))"},
    {MATRIX ", w: f32[6,4]",
     "add(f32[4,2,2] reshape(dot(x, w)), f32[4,2,2] broadcast(f32[2] {1, 2}, axes=[2]))",
     "f32[4,2,2] reshape(add(dot(x, w), f32[4,4] broadcast(f32[4] {1, 2, 1, 2}, axes=[1])))"},
    {"x: f32[1,2,6,6], w: f32[3,3,2,2], b: f32[2]",
     "first = transpose(convolution(transpose(x, axes=[0,2,3,1]), w), axes=[0,3,1,2])\n"
     "active = tanh(add(first, f32[1,2,4,4] broadcast(b, axes=[1])))\n"
     "padded = pad(active, 0, low=[0,0,1,1], high=[0,0,1,1])\n"
     "second = transpose(convolution(transpose(padded, axes=[0,2,3,1]), w), axes=[0,3,1,2])\n"
     "add(second, active)",
     "first = convolution(transpose(x, axes=[0,2,3,1]), w)\n"
     "active = tanh(add(first, f32[1,4,4,2] broadcast(b, axes=[3])))\n"
     "transpose(add(convolution(active, w, low=[1,1], high=[1,1]), active), axes=[0,3,1,2])"},
};

TEST_REWRITES(sinking, simplify, fold_constants)

static const struct rewrite trimming[] = {
    {MATRIX,
     "e = exp(x)\n"
     "f32[1,6] slice(div(e, f32[4,6] broadcast(reduce(e, combiner=add, axes=[1]), axes=[0])), "
     "low=[2,0])",
     "e = exp(f32[1,6] slice(x, low=[2,0]))\n"
     "div(e, f32[1,6] broadcast(f32[] reshape(reduce(e, combiner=add, axes=[1]))))"},
    {"x: f32[1,20,2], w: f32[2,2,2]",
     "h = tanh(convolution(x, w, low=[1]))\n"
     "f32[1,1,2] slice(add(convolution(h, w, low=[2], dilations=[2]), h), low=[0,19,0])",
     "h = tanh(convolution(x, w, low=[-16]))\n"
     "add(convolution(h, w, dilations=[2]), f32[1,1,2] slice(h, low=[0,2,0]))"},
    {"a: f32[20]", "f32[3] slice(gather(exp(a), s32[5] {7, 4, 5, 0, 19}))",
     "gather(exp(f32[4] slice(a, low=[4])), s32[3] {3, 0, 1})"},
    {VECTORS, "e = exp(b)\nf32[1] slice(e), f32[1] slice(e, low=[5])", NULL},
};

TEST_REWRITES(trimming, trim_unused, simplify, fold_constants)
