/* Fourier transforms, against the evaluator's plain sums. */
#include "hlo/builder.h"
#include "hlo/fft.h"
#include "hlo/parse.h"
#include "lower/compiled.h"

#include <math.h>

/* Every radix, unrolled and looped, in the first stage and a later one. The last need two kernels,
 * or Bluestein's method, on some machines. */
static const int lengths[] = {1, 2, 3, 4, 8, 10, 16, 21, 26, 34, 37, 64, 77, 131, 200, 256, 323};

/* Signals before and after the axis: for every width of lanes, with and without a remainder. */
static const int batches[][2] = {{1, 1}, {3, 1}, {17, 1}, {1, 9}, {16, 1}, {5, 2}, {2, 16}, {8, 1}};

TEST_EACH(a_transform_is_right_in_each_form, 3 * COUNT_OF(lengths))
{
    enum fft_form form = (enum fft_form)(_i % 3);
    const int *batch = batches[_i % COUNT_OF(batches)];
    int points = lengths[_i / 3], length = form == FFT_COMPLEX ? points : 2 * points;
    int given = form == FFT_TO_REAL ? points + 1 : length - (_i % 4 == 1 ? length / 3 : 0);
    enum dtype type = _i % 5 == 0 ? DTYPE_F64 : DTYPE_F32;

    struct hlo_module *module = hlo_module_new(test_arena);
    struct hlo_graph *graph = hlo_entry_new(module, "")->graph;
    struct hlo_node *parts[2];
    int count = form == FFT_FROM_REAL ? 1 : 2;
    for (int i = 0; i < count; i++) {
        VEC_PUSH(test_arena, &module->entries.at[0]->input_names, i ? "y" : "x");
        parts[i] = hlo_parameter(graph, type, DIMS(batch[0], given, batch[1]));
    }
    struct dims sizes = DIMS(batch[0], 2 * points + (form == FFT_FROM_REAL ? 2 : 0), batch[1]);
    struct hlo_attrs attrs = {.axis = 1, .inverse = form == FFT_TO_REAL};
    hlo_add_result(graph, hlo_add_node(graph, HLO_FFT, type, sizes, parts, count, &attrs));
    VEC_PUSH(test_arena, &module->entries.at[0]->output_names, "z");
    /* The terms, and so their errors, grow as the root of the length. */
    check_compiled(module, _i, NULL, (type == DTYPE_F64 ? 2e-15 : 1e-6) * sqrt(length));
}

TEST(a_window_and_its_padding_join_the_kernel)
{
    const char *text = "entry(x: f32[9,20], w: f32[9,20]) {\n"
                       "  return f32[9,34] fft(pad(mul(x, w), 0, high=[0,12]), axis=1)\n}";
    ck_assert_str_eq(kernel_kinds(text, 0), "fft");
    check_text(text);
}

TEST(a_transform_can_read_a_view_and_lie_inside_a_concatenation)
{
    check_text("entry(x: f32[12,9], y: f32[9,3]) {\n"
               "  z = f32[9,14] fft(transpose(x, axes=[1,0]), axis=1)\n"
               "  return concatenate(y, z, axis=1)\n}");
}
