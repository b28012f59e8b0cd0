/* Each machine's own instruction for narrow products and for tables, on layers of random shapes,
 * in QEMU. */
#include "backend/llvm/machine.h"
#include "backend/llvm/object.h"
#include "cross/machines.h"
#include "driver/shell.h"
#include "harness/random_exact.h"
#include "hlo/builder.h"
#include "hlo/parse.h"
#include "lower/compiled.h"
#include "support/integer.h"
#include "support/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LAYERS = 19, TABLES = 3, EXACT = 6, ROUNDS = 2, MOST_CHANNELS = 24 };

#define AARCH64(cpu, stored) \
    {"aarch64-linux-gnu", cpu, stored, "aarch64-linux-gnu-gcc -static", "qemu-aarch64 -cpu max"}

#define M0(stored) {NULL, "cortex-m0", stored, ROOMY("-mcpu=cortex-m0"), BOARD("mps2-an385")}
#define M4(stored) \
    {NULL, "cortex-m4", stored, ROOMY("-mcpu=cortex-m4 -mfloat-abi=hard"), BOARD("mps2-an386")}
#define M55(stored) \
    {NULL, "cortex-m55", stored, ROOMY("-mcpu=cortex-m55 -mfloat-abi=hard"), BOARD("mps3-an547")}

static const struct machine {
    const char *triple, *cpu;
    enum dtype stored;
    const char *compiler, *emulator;
} machines[] = {
    M4(DTYPE_U8),
    M4(DTYPE_S8),
    M4(DTYPE_S16),
    M55(DTYPE_S8),
    M55(DTYPE_U8),
    AARCH64("neoverse-n1", DTYPE_S8),
    M0(DTYPE_S8),
    AARCH64("cortex-a53", DTYPE_S8),
    AARCH64("neoverse-v2", DTYPE_S8),
    AARCH64("neoverse-v2", DTYPE_BF16),
};

static const struct machine cores[] = {M4(DTYPE_S8), M4(DTYPE_U8), M0(DTYPE_S8), M0(DTYPE_U8),
                                       M55(DTYPE_S8)};

static const char *array_text(const char *name, int index, const struct literal *literal)
{
    struct text text = {.arena = test_arena};
    text_printf(&text, "static _Alignas(4) const unsigned char %s%d[] = {", name, index);
    for (size_t i = 0; i < literal_bytes(literal); i++)
        text_printf(&text, "%d,", ((const uint8_t *)literal->data)[i]);
    text_printf(&text, "};\n");
    return text_string(&text);
}

/* A program that prints the number of each output that differs from the evaluator's. */
static const char *checker_text(const struct literal **inputs, int input_count,
                                const struct literal **wanted, int output_count,
                                int64_t arena_bytes)
{
    struct text text = {.arena = test_arena}, body = text;
    text_printf(&text,
                "#include <stdio.h>\n#include <string.h>\n"
                "int invoke(void *, const void **, void **);\n"
                "static _Alignas(64) char arena[%lld + 1];\n",
                (long long)arena_bytes);
    text_printf(&body, "int main(void) {\nconst void *inputs[%d];\nvoid *outputs[%d];\n",
                input_count, output_count);
    for (int i = 0; i < input_count; i++) {
        text_printf(&text, "%s", array_text("input", i, inputs[i]));
        text_printf(&body, "inputs[%d] = input%d;\n", i, i);
    }
    for (int i = 0; i < output_count; i++) {
        text_printf(&text, "%sstatic _Alignas(4) char found%d[sizeof wanted%d];\n",
                    array_text("wanted", i, wanted[i]), i, i);
        text_printf(&body, "outputs[%d] = found%d;\n", i, i);
    }
    text_printf(&body, "printf(\"status %%d\", invoke(arena, inputs, outputs));\n");
    for (int i = 0; i < output_count; i++)
        text_printf(&body, "if (memcmp(found%d, wanted%d, sizeof found%d)) printf(\" %d\");\n", i,
                    i, i, i);
    return text_format(test_arena, "%s%sputs(\"\");\nreturn 0;\n}\n", text_string(&text),
                       text_string(&body));
}

static void check_on(const struct machine *machine, struct layer layer,
                     const struct literal **inputs)
{
    const struct literal **wanted = evaluated(layer.graph, inputs);

    struct target target = machine_named(
        test_arena, (struct machine_names){.triple = machine->triple, .cpu = machine->cpu});
    struct program program =
        lowered(layer.module, (struct lower_options){.target = &target, .may_flush_bf16 = true});
    shell_write("check.c", checker_text(inputs, layer.entry->input_names.count, wanted,
                                        layer.graph->results.count, program.memory.arena_bytes));
    shell_write_bytes("m.o", backend_emit_object(program.code, &target, NULL));
    const char *out =
        shell(text_format(test_arena, MAKE_ROOMY_SCRIPT "%s check.c m.o -o check\n%s ./check",
                          machine->compiler, machine->emulator));
    ck_assert_str_eq(out, "status 0\n");
}

TEST_EACH(a_dot_unit_matches_the_evaluator, ROUNDS *COUNT_OF(machines))
{
    const struct machine *machine = &machines[_i % COUNT_OF(machines)];
    struct layer layer = layer_new(_i);
    add_fixed_point_edges(&layer);
    for (int i = 1; i < EXACT; i++)
        (i % 2 ? add_rescaling : add_exact_layers)(&layer);
    for (int i = 0; i < LAYERS - TABLES - EXACT; i++)
        if (machine->stored == DTYPE_BF16)
            add_bf16_layer(&layer, MOST_CHANNELS);
        else
            add_integer_layer(&layer, machine->stored, MOST_CHANNELS);
    for (int i = 0; i < TABLES; i++)
        add_table_layer(&layer);
    check_on(machine, layer, full_range_arguments(&layer));
}

/* Between them they have every kind of tile and of copy, with and without a loop and its rest. */
static const struct {
    int64_t height, width, depth, taps, stride, columns;
} core_layers[] = {
    {1, 1, 701, 1, 1, 13}, {1, 2, 130, 1, 1, 8}, {8, 5, 37, 1, 1, 21}, {4, 14, 16, 3, 1, 17},
    {3, 25, 3, 3, 2, 9},   {5, 13, 1, 4, 1, 24}, {2, 13, 8, 1, 1, 4},  {3, 7, 6, 2, 1, 54},
};

static void add_core_layer(struct layer *layer, enum dtype stored, size_t index)
{
    struct hlo_graph *graph = layer->graph;
    int64_t taps = core_layers[index].taps, stride = core_layers[index].stride;
    struct hlo_attrs window = {.window = DIMS(taps, taps),
                               .strides = DIMS(stride, stride),
                               .low = DIMS((taps - 1) / 2, (taps - 1) / 2),
                               .high = DIMS(taps / 2, taps / 2),
                               .padding_value = taps > 1 && index % 2 ? 77 : 0,
                               .groups = 1};
    layer->type = stored;
    struct hlo_node *x =
        layer_input(layer, DIMS(1, core_layers[index].height, core_layers[index].width,
                                core_layers[index].depth));
    struct dims filter = DIMS(taps, taps, core_layers[index].depth, core_layers[index].columns);
    struct hlo_node *y =
        hlo_convolution_as(graph, DTYPE_S32, x,
                           hlo_constant(graph, random_literal_in(&layer->random, DTYPE_S8, filter,
                                                                 INT8_MIN, INT8_MAX)),
                           &window);
    if (index % 2) { /* long enough for Helium to gather the sums */
        y = hlo_with(graph, HLO_SHR_AWAY, hlo_with(graph, HLO_MUL_Q31, y, 1500000001), 8);
        y = hlo_with(graph, HLO_XOR, y, 5);
    }
    layer_output(layer, y);
}

TEST_EACH(a_cores_tiles_match_the_evaluator, COUNT_OF(cores))
{
    struct layer layer = layer_new(_i);
    for (size_t i = 0; i < COUNT_OF(core_layers); i++)
        add_core_layer(&layer, cores[_i].stored, i);
    check_on(&cores[_i], layer, full_range_arguments(&layer));
}

/* Two products of -128 and -128 overflow the 16 bits in which the quicker instruction adds them. */
TEST(layers_share_no_kernel_across_instructions)
{
    struct layer layer = layer_new(0);
    layer.module = hlo_parse(test_arena, "entry(x: s8[8,64], y: s8[8,64], z: s8[8,64]) { return "
                                         "s32 dot(and(x, -128), s8[64,16] {-127}), "
                                         "s32 dot(and(y, -128), s8[64,16] {-128}), "
                                         "s32 dot(and(z, -128), s8[64,16] {127}) }");
    layer.entry = layer.module->entries.at[0];
    layer.graph = layer.entry->graph;
    check_on(&(struct machine)AARCH64("cortex-a53", DTYPE_S8), layer, full_range_arguments(&layer));
}

/* The forms of --quantize, of ONNX and of TensorFlow Lite, and plain conversions. */
static const char quantizations[] =
    "entry(x: f32[24]) { return "
    "s8 convert(add(s32 convert(round(min(max(x, -133), 122))), 5)), "
    "u8 convert(add(s32 convert(round(min(max(x, -255), 0))), 255)), "
    "s16 convert(s32 convert(round(min(max(x, -32768), 32767)))), "
    "s8 convert(add(round(neg(x)), -7)), u8 convert(round(mul(x, 2))), "
    "s8 convert(add(select(lt(x, 0), ceil(add(x, -0.49999997)), floor(add(x, 0.49999997))), 9)), "
    "s32 convert(x), u16 convert(x), s32 convert(round(x)) }";

TEST_EACH(floats_become_the_evaluators_integers, 2)
{
    static const float edges[] = {NAN,     -NAN,    INFINITY, -INFINITY,     3e9F,     -3e9F,
                                  0.5F,    -0.5F,   1.5F,     -2.5F,         2.5F,     0.49999997F,
                                  -0.0F,   121.5F,  122.5F,   2147483520.0F, -133.5F,  -132.5F,
                                  -255.5F, 254.51F, 32767.5F, -0x1p31F,      65535.9F, 8388609.0F};
    struct layer layer = {.module = hlo_parse(test_arena, quantizations)};
    layer.entry = layer.module->entries.at[0];
    layer.graph = layer.entry->graph;
    struct literal *x = literal_new(test_arena, DTYPE_F32, DIMS(COUNT_OF(edges)));
    memcpy(x->data, edges, sizeof edges);
    check_on(&(struct machine[]){M4(DTYPE_F32), M55(DTYPE_F32)}[_i], layer,
             (const struct literal *[]){x});
    if (_i == 0) { /* only the two forms whose NaN is no zero point compare anything */
        const char *code = shell("llvm-objdump-19 -d m.o >code; grep -c cmp code");
        ck_assert_int_le(strtol(code, NULL, 10), 2);
    }
}

/* Each shift that Helium's narrowing takes, and those beside them, on values around the limits. */
TEST_EACH(a_shift_and_a_clamp_narrow_alike, 2)
{
    enum { COUNT = 64, MOST_SHIFT = 25 };
    enum dtype type = _i ? DTYPE_U8 : DTYPE_S8;
    struct layer layer = layer_new(_i);
    layer.type = DTYPE_S32;
    const struct literal *inputs[MOST_SHIFT];
    for (int shift = 1; shift <= MOST_SHIFT; shift++) {
        struct literal *x = literal_new(test_arena, DTYPE_S32, DIMS(COUNT));
        for (int i = 0; i < COUNT; i++)
            literal_set_int(x, i,
                            random_int(&layer.random, INT32_MIN, INT32_MAX) >>
                                (i % 2 ? max64(22 - shift, 0) : i / 2));
        inputs[shift - 1] = x;
        struct hlo_node *y = hlo_with(layer.graph, HLO_SHR, layer_input(&layer, x->dims), shift);
        y = hlo_with(layer.graph, HLO_MAX, y, (double)dtype_lowest(type));
        y = hlo_with(layer.graph, HLO_MIN, y, (double)dtype_highest(type));
        layer_output(&layer, hlo_convert(layer.graph, y, type));
    }
    check_on(&(struct machine)M55(type), layer, inputs);
}

static const struct {
    const char *triple, *cpu, *stored, *instruction;
} instructions[] = {
    {NULL, "cortex-m4", "s8", "smlad"},
    {NULL, "cortex-m7", "u8", "smlad"},
    {NULL, "cortex-m55", "s8", "vmlava.s8"},
    {NULL, "cortex-m85", "s8", "vmlava.s8"},
    {"aarch64-linux-gnu", "neoverse-n1", "s8", ".4b[3]"}, /* sdot, by element */
    {"aarch64-linux-gnu", "neoverse-v2", "s8", "smmla"},
    {"aarch64-linux-gnu", "cortex-a53", "s8", "smlal2"},
    {"aarch64-linux-gnu", "neoverse-v2", "bf16", "bfmmla"},
    {"x86_64-linux-gnu", "znver4", "bf16", "vdpbf16ps"},
    {"x86_64-linux-gnu", "x86-64", "s8", "pmaddwd"},
    {"x86_64-linux-gnu", "x86-64-v3", "u8", "vpmaddwd"},
    {"x86_64-linux-gnu", "x86-64-v4", "s8", "vpmaddwd"},
    {"x86_64-linux-gnu", "alderlake", "u8", "vpdpbusd"},
    {"x86_64-linux-gnu", "znver4", "u8", "vpdpbusd"},
    {"wasm32-unknown-unknown", NULL, "s8", "i32x4.dot_i16x8_s"},
};

TEST_EACH(a_layer_uses_the_machines_instruction, COUNT_OF(instructions))
{
    struct target target =
        machine_named(test_arena, (struct machine_names){.triple = instructions[_i].triple,
                                                         .cpu = instructions[_i].cpu});
    const char *text =
        strcmp(instructions[_i].stored, "bf16") == 0
            ? "entry(x: bf16[24,64]) { return f32 dot(x, bf16[64,32] {3}) }"
            : text_format(test_arena, "entry(x: %s[24,64]) { return s32 dot(x, s8[64,32] {3}) }",
                          instructions[_i].stored);
    struct program program =
        lowered(hlo_parse(test_arena, text), (struct lower_options){.target = &target});
    shell_write_bytes("m.o", backend_emit_object(program.code, &target, NULL));
    test_assert_contains(
        shell(text_format(test_arena, "llvm-objdump-19 -d --mcpu=%s m.o", target.cpu)),
        instructions[_i].instruction);
}

static const struct {
    const char *triple, *cpu, *instruction;
} multiplies[] = {
    {NULL, "cortex-m4", "smmla"},
    {NULL, "cortex-m55", "vqrdmulh"},
    {NULL, "cortex-m55", "vrshl"},
    {NULL, "sifive-e31", "mulh"},
    {"armv7-linux-gnueabihf", "cortex-a7", "vqrdmulh"},
    {"aarch64-linux-gnu", "neoverse-n1", "sqrdmulh"},
    {"aarch64-linux-gnu", "neoverse-n1", "srshl"},
    {"x86_64-linux-gnu", "x86-64-v3", "vpmuldq"},
};

TEST_EACH(rescaling_uses_the_machines_instruction, COUNT_OF(multiplies))
{
    struct target target =
        machine_named(test_arena, (struct machine_names){.triple = multiplies[_i].triple,
                                                         .cpu = multiplies[_i].cpu});
    const char *text =
        "entry(x: s8[6,32]) { sums = s32 dot(x, s8[32,8] {100})\n"
        "t = mul_q31(sums, s32[6,8] broadcast(add(s32[8] iota(axis=0), 1500000001), axes=[1]))\n"
        "return max(shr_away(t, s32[6,8] broadcast(s32[8] {7, 8, 9, 7, 8, 9, 7, 8}, "
        "axes=[1])), 0) }";
    struct program program =
        lowered(hlo_parse(test_arena, text), (struct lower_options){.target = &target});
    shell_write_bytes("m.o", backend_emit_object(program.code, &target, NULL));
    test_assert_contains(
        shell(text_format(test_arena, "llvm-objdump-19 -d --mcpu=%s m.o", target.cpu)),
        multiplies[_i].instruction);
}

static const struct {
    const char *triple, *cpu, *instruction;
} lookups[] = {
    {NULL, "cortex-m55", ", q"},
    {"aarch64-linux-gnu", "neoverse-n1", "tbx"},
    {"x86_64-linux-gnu", "x86-64-v3", "vpshufb"},
    {"x86_64-linux-gnu", "znver4", "vperm"},
};

TEST_EACH(a_table_uses_the_machines_instruction, COUNT_OF(lookups))
{
    struct target target = machine_named(
        test_arena, (struct machine_names){.triple = lookups[_i].triple, .cpu = lookups[_i].cpu});
    const char *text = "entry(x: u8[640]) { return gather(mul(u8[256] iota(axis=0), 3), x) }";
    struct program program =
        lowered(hlo_parse(test_arena, text), (struct lower_options){.target = &target});
    shell_write_bytes("m.o", backend_emit_object(program.code, &target, NULL));
    test_assert_contains(
        shell(text_format(test_arena, "llvm-objdump-19 -d --mcpu=%s m.o", target.cpu)),
        lookups[_i].instruction);
}
