/* What makes int8 more accurate at no cost in a run. */
#include "quantize/channel_peaks.h"
#include "quantize/network.h"
#include "quantize/tap_balance.h"

/* Three of the channels of `h` are fifty times smaller than the first, and matter as much. */
#define UNEVEN(reader)                                                              \
    "entry(x: f32[1,8,8,4], w: f32[1,1,4,4], v: f32[3,3,1,4], u: f32[16,4]) {\n"    \
    "  small = f32[4] {1, 0.02, 0.02, 0.02}\n  large = f32[4] {1, 50, 50, 50}\n"    \
    "  c = convolution(x, mul(w, f32[1,1,4,4] broadcast(small, axes=[3])))\n"       \
    "  h = min(max(c, 0), 6) from \"h\"\n"                                          \
    "  filter = mul(v, f32[3,3,1,4] broadcast(large, axes=[3]))\n"                  \
    "  matrix = f32[16,4] reshape(mul(f32[4,4,4] reshape(u), f32[4,4,4] broadcast(" \
    "large, axes=[1])))\n  return " reader "\n}"

static const struct {
    const char *text;
    bool takes_gains;
} uneven[] = {
    {UNEVEN("convolution(h, filter, low=[1,1], high=[1,1], groups=4)"), true},
    {UNEVEN("convolution(reverse(h, axes=[1]), filter, groups=4)"), true},
    {UNEVEN("dot(f32[16,16] reshape(h), matrix)"), true},
    {UNEVEN("convolution(reverse(h, axes=[3]), filter, groups=4)"), false},
    {UNEVEN("add(convolution(h, filter, low=[1,1], high=[1,1], groups=4), tanh(h))"), false},
};

TEST_EACH(small_channels_get_gains_where_only_products_read_them, COUNT_OF(uneven))
{
    const char *text = uneven[_i].text;
    const struct literal *input = network_input(text);
    struct ranges *ranges = ranges_for(network(text), &input);
    struct quantize_options options = {.mode = QUANTIZE_INT8, .ranges = ranges};
    struct trial plain = try_quantizing(text, input, options);
    ranges_add(test_arena, ranges, RECORD_SHARES, "h", (double[]){1, 0.08, 0.08, 0.08}, 4);
    struct trial gained = try_quantizing(text, input, options);
    if (uneven[_i].takes_gains)
        ck_assert_double_gt(decibels_of(&gained), decibels_of(&plain) + 10);
    else
        ck_assert(literal_equal(gained.output, plain.output));
}

TEST(a_share_grows_with_the_doubt_in_it)
{
    struct channel_peaks peaks = channel_peaks_new(test_arena, 5);
    channel_peaks_add(&peaks, 0, (float[]){10, 1, 1, -1, 1}, 5);
    ck_assert_ptr_null(channel_shares(test_arena, &peaks, (struct bounds){-5, 10}));
    channel_peaks_add(&peaks, 1, (float[]){10, 1, 0.5F, -1, 0}, 5);
    const double *shares = channel_shares(test_arena, &peaks, (struct bounds){-5, 10});
    static const double wanted[] = {1, 0.15, 0.3, 0.3, 1};
    for (int c = 0; c < 5; c++)
        ck_assert_double_eq_tol(shares[c], wanted[c], 1e-6);
}

TEST(the_errors_of_a_filter_cancel_and_its_zeros_stay)
{
    const struct literal *weights = literal_of("f32[6,1,1] {1.4, 0, 2.45, -3.7, 127.4, 5.35}");
    const struct literal *rounded = balanced_weights(test_arena, weights, (double[]){1});
    ck_assert(literal_equal(rounded, literal_of("s8[6,1,1] {2, 0, 3, -4, 127, 5}")));
}
