/* What fixtures cannot show of the numeric ops: the graphs that they make, the ops for which
 * TensorFlow has no CPU kernel, and nodes too malformed for it to load. */
#include "harness/graphs.h"
#include "hlo/rewrite.h"
#include "support/text.h"

static int count_nodes(const struct hlo_graph *graph, enum dtype type)
{
    int count = 0;
    for (int i = 0; i < graph->nodes.count; i++) {
        const struct hlo_node *node = graph->nodes.at[i];
        count += node->type == type;
        for (int j = 0; j < node->attrs->graph_count; j++)
            count += count_nodes(node->attrs->graphs[j], type);
    }
    return count;
}

static const struct hlo_graph *live_graph(const char *terse, const char *options)
{
    struct hlo_graph *graph = import_terse(terse, options)->entries.at[0]->graph;
    hlo_sweep(graph);
    return graph;
}

static const struct hlo_graph *on_matrix(const char *call, int size)
{
    const char *terse = text_format(test_arena, "x = input f32[%d,%d]; y = %s", size, size, call);
    return live_graph(terse, "--output y");
}

static const char *const calls[] = {
    "Cholesky(x)",
    "Qr(x)",
    "Svd(x)",
    "SelfAdjointEigV2(x)",
    "Lu(x)",
    "MatrixSolve(x, x)",
    "MatrixSquareRoot(x)",
    "BandedTriangularSolve(x, x)",
    "Erfc(x)",
    "Ndtri(x)",
    "Lgamma(x)",
    "Polygamma(x, x)",
    "Igamma(x, x)",
    "Betainc(x, x, x)",
    "BesselY1(x)",
    "FresnelSin(x)",
    "AudioSpectrogram(x) window_size=4 stride=2",
};

/* The factorizations take the same path at both sizes: whole panels, nested equally deep. */
TEST_EACH(a_graph_neither_grows_with_its_input_nor_leaves_float32, COUNT_OF(calls))
{
    const struct hlo_graph *small = on_matrix(calls[_i], 1568), *large = on_matrix(calls[_i], 2048);
    ck_assert_int_gt(count_nodes(small, DTYPE_F32), 2);
    ck_assert_int_eq(count_nodes(large, DTYPE_F32), count_nodes(small, DTYPE_F32));
    ck_assert_int_eq(count_nodes(large, DTYPE_F64), 0);
}

TEST(a_known_sample_rate_leaves_one_logarithm)
{
    const struct hlo_graph *graph = live_graph(
        "x = input f32[1,2,65]; rate = input s32[]; y = Mfcc(x, rate)", "--set rate=16000");
    ck_assert_int_eq(count_nested_ops(graph, HLO_LOG), 1);
    ck_assert_int_eq(count_nested_ops(graph, HLO_LOG1P), 0);
}

static const struct {
    const char *graph, *inputs, *outputs;
} without_kernels[] = {
    {"x = input c64[2]; y = BatchFFT(x)", "c64[2] {(1, 1), (2, 0)}", "c64[2] {(3, 1), (-1, 1)}"},
    {"x = input c64[2,1]; y = BatchIFFT2D(x)", "c64[2,1] {(4, 0), (2, 0)}",
     "c64[2,1] {(3, 0), (1, 0)}"},
    {"x = input c64[1,2]; n = s32[1] {2}; a = s32[1] {0}; y = FFTND(x, n, a)",
     "c64[1,2] {(1, 0), (5, 0)}", "c64[2,2] {(1, 0), (5, 0), (1, 0), (5, 0)}"},
    {"x = input f32[4,1]; n = s32[1] {4}; a = s32[1] {-2}; y = RFFTND(x, n, a)",
     "f32[4,1] {1, 2, 3, 4}", "c64[3,1] {(10, 0), (-2, 2), (-2, 0)}"},
    {"x = input c64[3,1]; n = s32[2] {1, 4}; a = s32[2] {1, 0}; y = IRFFTND(x, n, a)",
     "c64[3,1] {(10, 0), (-2, 2), (-2, 0)}", "f32[4,1] {1, 2, 3, 4}"},
};

TEST_EACH(transforms_that_tensorflow_cannot_run, COUNT_OF(without_kernels))
{
    assert_gives(import_terse(without_kernels[_i].graph, ""), without_kernels[_i].inputs,
                 without_kernels[_i].outputs);
}

/* The new state is that of tf.random.Generator after the same call. */
TEST(a_binomial_draw_moves_its_generator_on)
{
    const struct hlo_module *module =
        import_terse("state = input s64[3]; v = VarHandleOp() dtype=DT_INT64 shape=<3>;"
                     "set = AssignVariableOp(v, state) dtype=DT_INT64; philox = s64[] {1}; shape = "
                     "s32[3] {2, 4, 4};"
                     "n = input f32[4,1]; p = input f32[4]; k = StatefulRandomBinomial(v, philox, "
                     "shape, n, p, ^set);"
                     "y = ReadVariableOp(v, ^k) dtype=DT_INT64",
                     "--input state --input n --input p --output y");
    const struct hlo_graph *graph = module->entries.at[0]->graph;
    const struct literal **arguments = random_arguments(&(struct random){1}, graph);
    arguments[0] = literal_of("s64[3] {-3, 5, 77}");
    assert_close(evaluated(graph, arguments)[0], literal_of("s64[3] {1023997, 6, 77}"), 0, "state");
}

static const struct {
    const char *graph, *message;
} malformed[] = {
    {"x = input s32[2]; y = Lgamma(x)", "int32"},
    {"x = input f32[2,2]; b = input f64[2,2]; y = MatrixSolve(x, b)", "right-hand side of float32"},
    {"x = input c64[2,2]; n = s32[2] {2, 2}; a = s32[2] {1, -1}; y = FFTND(x, n, a)",
     "each axis once"},
    {"x = input f32[1,1,9]; r = input s32[]; y = Mfcc(x, r) filterbank_channel_count=2000000000",
     "filterbank_channel_count"},
    {"s = s32[1] {2}; y = RandomUniform(s) dtype=DT_INT32", "a float type"},
    {"s = s32[2] {2, 2}; y = StatelessRandomUniformFullInt(s, s) dtype=DT_INT8", "32 or 64 bits"},
    {"s = s32[1] {2}; a = input f32[]; y = RandomUniformInt(s, a, a)", "integer bounds"},
    {"x = input f32[]; y = QuantizeV2(x, x, x) T=DT_FLOAT", "a quantized type"},
    {"x = input f32[]; y = QuantizeV2(x, x, x) T=DT_QINT8 mode='MIDDLE'", "MIDDLE"},
    {"x = input u8[2]; r = input f32[]; y = Dequantize(x, r, r) axis=1", "axis 1"},
    {"x = input u8[2]; r = input f32[]; y = QuantizedMul(x, r, r, r, r, r)",
     "input 1 to be quantized"},
    {"x = input u8[2]; r = input f32[]; y = QuantizedAdd(x, x, r, r, r, r) Toutput=DT_QUINT8",
     "qint32"},
    {"x = input u8[2]; a = s32[] {0}; y = QuantizedConcat(a, x, x) N=2", "3 N inputs"},
};

TEST_EACH(a_malformed_node_is_refused, COUNT_OF(malformed))
{
    const char *messages = import_error(malformed[_i].graph, "--output y");
    test_assert_contains(messages, "node 'y'");
    test_assert_contains(messages, malformed[_i].message);
}
