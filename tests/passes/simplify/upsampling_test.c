/* A 1x1 convolution runs before the upsampling that it reads. */
#include "passes/rewrites.h"

#define PICTURE "x: f32[1,2,3,4], w: f32[1,1,4,2]"
#define TAPS "i = s32[5] {0, 0, 1, 1, 2}\nj = s32[5] {0, 1, 1, 2, 2}\n"
#define WEIGHTS(channels) \
    "t = f32[1,2,5," channels "] broadcast(f32[5] {0, 0.5, 0, 0.25, 0}, axes=[2])\n"
#define ENDS(x) "a = gather(" x ", i, axis=2)\nb = gather(" x ", j, axis=2)\n"
#define LINE "add(a, mul(sub(b, a), t))"

static const struct rewrite upsamplings[] = {
    {PICTURE, TAPS "convolution(gather(x, i, axis=2), w)",
     TAPS "gather(convolution(x, w), i, axis=2)"},
    {PICTURE, "convolution(f32[1,2,6,4] reshape(f32[1,2,3,2,4] broadcast(x, axes=[0,1,2,4])), w)",
     "y = f32[2,3,2] reshape(convolution(x, w))\nf32[1,2,6,2] reshape(f32[1,2,3,2,2] broadcast(y, "
     "axes=[1,2,4]))"},
    {PICTURE, TAPS WEIGHTS("4") ENDS("x") "convolution(" LINE ", w)",
     TAPS WEIGHTS("2") "y = convolution(x, w)\n" ENDS("y") LINE},

    {PICTURE, TAPS WEIGHTS("4") ENDS("x") "floor(convolution(" LINE ", w))", NULL},
    {PICTURE,
     TAPS "t = f32[1,2,5,4] broadcast(f32[4] {0, 0.5, 1, 0}, axes=[3])\n" ENDS(
         "x") "convolution(" LINE ", w)",
     NULL},
    {PICTURE, TAPS "convolution(gather(x, i, axis=2), w, strides=[1,2])", NULL},
    {PICTURE, TAPS "convolution(gather(x, i, axis=2), w, low=[0,1])", NULL},
    {PICTURE, "convolution(gather(x, s32[2] {0, 2}, axis=2), w)", NULL},
    {"x: f32[1,2,3,4], w: f32[1,2,4,2]", TAPS "convolution(gather(x, i, axis=2), w)", NULL},
    {"x: f32[1,2,3,4], w: f32[1,1,4,8]", TAPS "convolution(gather(x, i, axis=2), w)", NULL},
    {"x: f32[1,2,3,4], w: f32[1,1,5,2]", TAPS "convolution(gather(x, i, axis=3), w)", NULL},
    {"x: f32[1,2,3,2], w: f32[1,1,4,2]",
     "convolution(f32[1,2,3,4] reshape(f32[1,2,3,2,2] broadcast(x, axes=[0,1,2,4])), w)", NULL},
};
TEST_REWRITES(upsamplings, upsample_late)
