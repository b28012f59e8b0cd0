/* The evaluator, against values that were worked out apart from it. */
#include "harness/tensors.h"
#include "hlo/builder.h"
#include "hlo/evaluate.h"
#include "hlo/parse.h"
#include "support/text.h"

struct example {
    const char *expression, *value;
};

/* Both ways in must agree with the example. */
static void check_example(struct example example, double tolerance)
{
    const char *text = text_format(test_arena,
                                   "entry() { m = s32[2,3] {1, 2, 3, 4, 5, 6}"
                                   "          row = f32[1,4,1] {1, 2, 3, 4} return %s }",
                                   example.expression);
    struct hlo_graph *graph = hlo_parse(test_arena, text)->entries.at[0]->graph;
    const struct literal *want = literal_of(example.value);
    assert_close(evaluated(graph, NULL)[0], want, tolerance, example.expression);
    assert_close(hlo_known_value(graph->results.at[0]), want, tolerance, example.expression);
}

static const struct example exact[] = {
    {"u8[2,3] iota(axis=1)", "u8[2,3] {0, 1, 2, 0, 1, 2}"},
    {"f16[2,2] iota(axis=0)", "f16[2,2] {0, 0, 1, 1}"},

    {"neg(s8[2] {-128, 5})", "s8[2] {-128, -5}"},
    {"abs(s64[2] {-9223372036854775808, -3})", "s64[2] {-9223372036854775808, 3}"},
    {"abs(u64[] {18446744073709551615})", "u64[] {18446744073709551615}"},
    {"abs(c64[] {(3, -4)})", "f32[] {5}"},
    {"floor(f32[2] {-1.5, 1.5})", "f32[2] {-2, 1}"},
    {"ceil(f64[2] {-1.5, 1.5})", "f64[2] {-1, 2}"},
    {"round(bf16[4] {0.5, 1.5, 2.5, -2.75})", "bf16[4] {0, 2, 2, -3}"},
    {"sqrt(f32[2] {9, -1})", "f32[2] {3, nan}"},
    {"sqrt(c64[2] {(-4, 0), (-4, -0)})", "c64[2] {(0, 2), (0, -2)}"},
    {"logistic(f64[3] {-inf, 0, inf})", "f64[3] {0, 0.5, 1}"},
    {"not(bool[2] {true, false})", "bool[2] {false, true}"},
    {"not(u8[] {1})", "u8[] {254}"},
    {"complex(imag(c64[] {(1, inf)}), real(c64[] {(3, 4)}))", "c64[] {(inf, 3)}"},

    {"s8 convert(f32[5] {-1.9, 1.9, 300, -inf, nan})", "s8[5] {-1, 1, 127, -128, 0}"},
    {"u64 convert(f64[2] {-3, 1e30})", "u64[2] {0, 18446744073709551615}"},
    {"u8 convert(s32[2] {-1, 257})", "u8[2] {255, 1}"},
    {"bool convert(f32[3] {0.1, -0, nan})", "bool[3] {true, false, true}"},
    {"bool convert(s32[] {256})", "bool[] {true}"},
    {"f64 convert(u64[] {18446744073709551615})", "f64[] {0x1p64}"},
    {"f32 convert(u64[] {9223372586610589697})", "f32[] {0x1.000002p63}"},
    {"s32 convert(c64[] {(2.5, 7)})", "s32[] {2}"},
    {"c128 convert(c64[] {(2.5, 7)})", "c128[] {(2.5, 7)}"},
    {"u32 bitcast(f32[] {-2})", "u32[] {3221225472}"},

    {"add(s64[] {9223372036854775807}, 1)", "s64[] {-9223372036854775808}"},
    {"add(f16[2] {2048, 2050}, 1)", "f16[2] {2048, 2052}"},
    {"sub(u16[] {0}, 1)", "u16[] {65535}"},
    {"mul(s32[] {65537}, 65537)", "s32[] {131073}"},
    {"mul(c64[] {(1, 2)}, c64[] {(3, 4)})", "c64[] {(-5, 10)}"},
    {"div(c64[] {(-5, 10)}, c64[] {(3, 4)})", "c64[] {(1, 2)}"},
    {"div(s64[3] {-7, 7, -9223372036854775808}, s64[3] {2, 0, -1})",
     "s64[3] {-3, 0, -9223372036854775808}"},
    {"div(u64[] {18446744073709551615}, 2)", "u64[] {9223372036854775807}"},
    {"rem(s32[4] {-7, 7, 7, -2147483648}, s32[4] {2, -2, 0, -1})", "s32[4] {-1, 1, 0, 0}"},
    {"rem(f32[] {-7.5}, 2)", "f32[] {-1.5}"},
    {"max(f32[3] {nan, 1, 3}, f32[3] {1, nan, 2})", "f32[3] {nan, nan, 3}"},
    {"min(f64[3] {nan, 1, 3}, f64[3] {1, nan, 2})", "f64[3] {nan, nan, 2}"},
    {"max(u64[] {18446744073709551615}, 1)", "u64[] {18446744073709551615}"},
    {"min(s8[] {-1}, 1)", "s8[] {-1}"},
    {"pow(f32[3] {-2, 0, -2}, f32[3] {3, 0, 0.5})", "f32[3] {-8, 1, nan}"},
    {"pow(c64[2] {0}, c64[2] {0, 2})", "c64[2] {1, 0}"},
    {"xor(or(and(s32[] {12}, 10), 1), 3)", "s32[] {10}"},
    {"shl(s8[3] {1}, s8[3] {7, 9, -1})", "s8[3] {-128, 2, -128}"},
    {"shr(s32[2] {-8, 8}, 33)", "s32[2] {-4, 4}"},
    {"shr(u64[] {18446744073709551615}, 63)", "u64[] {1}"},
    {"eq(f32[3] {nan, 0, 1}, f32[3] {nan, -0, 2})", "bool[3] {false, true, false}"},
    {"ne(c64[2] {(1, 2)}, c64[2] {(1, 2), (1, 3)})", "bool[2] {false, true}"},
    {"lt(s16[3] {-1, 0, 1}, 0)", "bool[3] {true, false, false}"},
    {"le(f32[3] {nan, 0, 1}, 0)", "bool[3] {false, true, false}"},
    {"select(bool[2] {true, false}, f64[2] {1, 2}, 9)", "f64[2] {1, 9}"},

    {"s32[2,2,3] broadcast(m, axes=[0,2])", "s32[2,2,3] {1, 2, 3, 1, 2, 3, 4, 5, 6, 4, 5, 6}"},
    {"s32[3,2] reshape(m)", "s32[3,2] {1, 2, 3, 4, 5, 6}"},
    {"transpose(m, axes=[1,0])", "s32[3,2] {1, 4, 2, 5, 3, 6}"},
    {"s32[1,2] slice(m, low=[1,0], strides=[1099511627776,2])", "s32[1,2] {4, 6}"},
    {"pad(s8[2] {1, 2}, 9, low=[1], high=[2], strides=[2])", "s8[6] {9, 1, 9, 2, 9, 9}"},
    {"pad(s8[0] {}, 9, low=[1], high=[1], strides=[3])", "s8[2] {9, 9}"},
    {"concatenate(m, s32[2,0] {}, s32[2,1] {7, 8}, axis=1)", "s32[2,4] {1, 2, 3, 7, 4, 5, 6, 8}"},
    {"reverse(m, axes=[1])", "s32[2,3] {3, 2, 1, 6, 5, 4}"},
    {"s32[1,2] dynamic_slice(m, -4, 7)", "s32[1,2] {2, 3}"},
    {"s32[1,1] dynamic_slice(m, u64[] {18446744073709551615}, 0)", "s32[1,1] {4}"},
    {"dynamic_update(m, s32[1,2] {8, 9}, 1, 2)", "s32[2,3] {1, 2, 3, 4, 8, 9}"},
    {"gather(m, s32[3] {1, -1, 5})", "s32[3,3] {4, 5, 6, 1, 2, 3, 4, 5, 6}"},
    {"gather(m, s32[2] {2, 0}, axis=1)", "s32[2,2] {3, 1, 6, 4}"},
    {"gather(m, s32[2] {2, 0}, axis=1, batch_rank=1)", "s32[2] {3, 4}"},
    {"gather(m, s32[2] {1, 0}, s64[2] {0, 2})", "s32[2] {4, 3}"},
    {"scatter(m, s32[3,3] {7, 7, 7, 8, 8, 8, 9, 9, 9}, s32[3] {0, 0, 2})",
     "s32[2,3] {8, 8, 8, 4, 5, 6}"},
    {"scatter(m, s32[3] {10, 20, 30}, s32[3] {1}, s32[3] {1, 1, -1}, combiner=add)",
     "s32[2,3] {1, 2, 3, 4, 35, 6}"},

    {"dot(m, transpose(m, axes=[1,0]))", "s32[2,2] {14, 32, 32, 77}"},
    {"dot(f32[2,1,2] {1, 2, 3, 4}, f32[2,2,1] {5, 6, 7, 8})", "f32[2,1,1] {17, 53}"},
    {"dot(f32[1,3] {1e8, 1, -1e8}, f32[3,1] {1})", "f32[1,1] {1}"},
    {"dot(f64[1,0] {}, f64[0,2] {})", "f64[1,2] {0}"},
    {"dot(c64[1,2] {(0, 1), 2}, c64[2,1] {(0, 1), (1, 1)})", "c64[1,1] {(1, 2)}"},
    {"s32 dot(u8[1,2] {255}, s8[2,1] {-128})", "s32[1,1] {-65280}"},
    {"convolution(row, f32[2,1,1] {1, 10})", "f32[1,3,1] {21, 32, 43}"},
    {"convolution(row, f32[2,1,1] {1, 10}, low=[1], high=[1], strides=[2])",
     "f32[1,3,1] {10, 32, 4}"},
    {"convolution(row, f32[2,1,1] {1, 10}, dilations=[2], low=[-1])", "f32[1,1,1] {42}"},
    {"convolution(row, f32[2,1,1] {1, 10}, input_dilations=[2], low=[2])",
     "f32[1,8,1] {0, 10, 1, 20, 2, 30, 3, 40}"},
    {"convolution(s32[1,1,4] {1, 2, 3, 4}, s32[1,2,4] {1, 2, 3, 4, 10, 20, 30, 40}, groups=2)",
     "s32[1,1,4] {21, 42, 129, 172}"},
    {"convolution(s32[1,2,3,1] reshape(m), s32[2,2,1,1] {1, 10, 100, 1000})",
     "s32[1,1,2,1] {5421, 6532}"},

    {"reduce(m, combiner=add, axes=[0])", "s32[3] {5, 7, 9}"},
    {"reduce(m, combiner=mul, axes=[1])", "s32[2] {6, 120}"},
    {"reduce(f16[3] {2048, 1, 1}, combiner=add, axes=[0])", "f16[] {2050}"},
    {"reduce(f32[0,2] {}, combiner=max, axes=[0])", "f32[2] {-inf}"},
    {"reduce(u64[0] {}, combiner=min, axes=[0])", "u64[] {18446744073709551615}"},
    {"reduce(bool[2,2] {true, false, true, true}, combiner=and, axes=[1])",
     "bool[2] {false, true}"},
    {"reduce_window(neg(m), combiner=max, window=[1,2], low=[0,1], strides=[1,2])",
     "s32[2,2] {-1, -2, -4, -5}"},
    {"reduce_window(m, combiner=add, window=[2,2], dilations=[1,2])", "s32[1,1] {14}"},
    {"scan(m, combiner=add, axis=1)", "s32[2,3] {1, 3, 6, 4, 9, 15}"},
    {"scan(m, combiner=mul, axis=0)", "s32[2,3] {1, 2, 3, 4, 10, 18}"},
    {"s32[6] sort(f32[6] {nan, 0, -0, -1, inf, -2})", "s32[6] {5, 3, 1, 2, 4, 0}"},
    {"s32[2] sort(f32[5] {4, 1, 3, 1, 2}, index=1)", "s32[2] {3, 4}"},
    {"s32[2,2] sort(s8[2,3] {1, 2, 2, -1, 0, -1}, descending=true)", "s32[2,2] {1, 2, 1, 0}"},
    {"f32[8] fft(f32[4] {1, 2, 3, 4}, f32[4] {0, 1, 0, 0})",
     "f32[8] {10, -1, -2, -3, 1, 2, -1, -2}"},
    {"f32[6] fft(f32[3] {1, 2, 3})", "f32[6] {6, -2, 2, 0, -2, 0}"},
    {"f64[4,2] fft(f64[3,2] {10, 1, -2, 0, -2, 0}, f64[3,2] {7, 0, 2, 0, 7, 0}, inverse=true)",
     "f64[4,2] {4, 1, 8, 1, 12, 1, 16, 1}"},
};

TEST_EACH(ops_give_exact_values, COUNT_OF(exact))
{
    check_example(exact[_i], 0);
}

static const struct example rounded[] = {
    {"exp(f64[] {1})", "f64[] {2.718281828}"},
    {"expm1(f64[] {1})", "f64[] {1.718281828}"},
    {"log(f64[] {2})", "f64[] {0.693147181}"},
    {"log1p(f64[] {1})", "f64[] {0.693147181}"},
    {"tanh(f64[] {1})", "f64[] {0.761594156}"},
    {"logistic(f64[2] {-1, 1})", "f64[2] {0.268941421, 0.731058579}"},
    {"erf(f64[] {1})", "f64[] {0.842700793}"},
    {"sin(f64[] {1})", "f64[] {0.841470985}"},
    {"cos(f64[] {1})", "f64[] {0.540302306}"},
    {"atan2(f64[] {1}, -1)", "f64[] {2.356194490}"},
    {"exp(c128[] {(0, 1)})", "c128[] {(0.540302306, 0.841470985)}"},
    {"log(c128[] {(0, 2)})", "c128[] {(0.693147181, 1.570796327)}"},
    {"mul(expm1(c128[] {(1e-20, 2e-20)}), 1e20)", "c128[] {(1, 2)}"},
    {"mul(log1p(c128[] {(1e-20, 2e-20)}), 1e20)", "c128[] {(1, 2)}"},
    {"tanh(c128[] {(0, 1)})", "c128[] {(0, 1.557407725)}"},
    {"logistic(c128[] {(0, 1.570796327)})", "c128[] {(0.5, 0.5)}"},
    {"sin(c128[] {(0, 1)})", "c128[] {(0, 1.175201194)}"},
    {"cos(c128[] {(0, 1)})", "c128[] {1.543080635}"},
    {"pow(c128[] {(0, 1)}, c128[] {(0, 1)})", "c128[] {0.207879576}"},
};

TEST_EACH(functions_give_their_values, COUNT_OF(rounded))
{
    check_example(rounded[_i], 1e-9);
}

/* The sizes lie on both sides of the tile in which large transposes work. */
TEST_EACH(a_transpose_moves_each_element_to_its_place, 40)
{
    struct random random = {(uint64_t)_i};
    int rank = 2 + _i % 3;
    struct dims axes = {0};
    for (int i = 0; i < rank; i++)
        axes = dims_insert(axes, (int)random_int(&random, 0, i), i);
    const struct literal *x = random_literal(&random, DTYPE_BOOL + _i % (DTYPE_COUNT - DTYPE_BOOL),
                                             random_dims(&random, rank, 1, rank < 4 ? 70 : 5));
    struct hlo_graph *graph = hlo_graph_new(hlo_module_new(test_arena));
    const struct literal *got = hlo_known_value(hlo_transpose(graph, hlo_constant(graph, x), axes));

    struct literal *want = literal_new(test_arena, x->type, dims_select(x->dims, axes));
    struct dims index = dims_filled(rank, 0), strides = dims_select(dims_strides(x->dims), axes);
    for (int64_t i = 0; i < want->count; i++, dims_next(&index, &want->dims)) {
        int64_t at = 0;
        for (int axis = 0; axis < rank; axis++)
            at += index.at[axis] * strides.at[axis];
        literal_set_complex(want, i, literal_complex(x, at));
    }
    assert_close(got, want, 0, dims_text(test_arena, axes));
}

TEST(a_value_is_known_only_without_parameters_or_without_elements)
{
    struct hlo_graph *graph = hlo_graph_new(hlo_module_new(test_arena));
    struct hlo_node *x = hlo_unary(graph, HLO_NEG, hlo_parameter(graph, DTYPE_F32, DIMS(3)));
    ck_assert_ptr_null(hlo_known_value(x));
    struct hlo_node *sum = hlo_reduce(graph, HLO_ADD, hlo_slice_axis(graph, x, 0, 1, 0), DIMS(0));
    assert_close(hlo_known_value(sum), literal_of("f32[] {0}"), 0, "the sum of nothing");
    const struct literal *first = hlo_known_value(sum);
    ck_assert_ptr_eq(hlo_known_value(sum), first);
}

TEST(a_long_chain_needs_no_deep_stack)
{
    struct hlo_graph *graph = hlo_graph_new(hlo_module_new(test_arena));
    struct hlo_node *one = hlo_integer(graph, DTYPE_S32, 1), *sum = one;
    for (int i = 1; i < 200000; i++)
        sum = hlo_add(graph, sum, one);
    ck_assert_int_eq(literal_int(hlo_known_value(sum), 0), 200000);
}
