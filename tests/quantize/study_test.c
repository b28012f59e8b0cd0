/* The names under which ranges are stored. */
#include "quantize/network.h"
#include "quantize/study.h"

static const char *range_name(const struct study *study, enum hlo_op op, int64_t start)
{
    for (int id = 0; id < study->node_count; id++) {
        const struct hlo_node *node = study->graph->nodes.at[id];
        if (node->op == op && (op != HLO_SLICE || node->attrs->low.at[1] == start))
            return study->recorded[id].names[RECORD_RANGE];
    }
    return NULL;
}

TEST(the_parts_of_a_spectrum_take_no_name_of_a_value_inside_a_transform)
{
    struct hlo_module *module = network("entry(x: f32[6,16], v: f32[9,4], w: f32[9,4]) {\n"
                                        "  f = f32[6,18] fft(x, axis=1) from \"rfft\"\n"
                                        "  a = f32[6,9] slice(f) from \"rfft\"\n"
                                        "  b = f32[6,9] slice(f, low=[0,9]) from \"rfft\"\n"
                                        "  return add(dot(a, v), dot(b, w))\n}");
    const struct study *study = &study_module(module, false).at[0];
    ck_assert_str_eq(range_name(study, HLO_SLICE, 9), "rfft");
    ck_assert_str_eq(range_name(study, HLO_SLICE, 0), "rfft#spectrum");
    ck_assert_str_eq(range_name(study, HLO_FFT, 0), "rfft#spectrum#fft");
}
