#include "quantize/lookup_tables.h"

#include "compose/quantized/byte_table.h"
#include "hlo/evaluate.h"

#include <math.h>

enum {
    WIDE_CODES = 1 << 16,
    /* A table has 2^(16 - bits) lines: from 128 to 1,024. Each is tested at four points or more. */
    MOST_LINE_BITS = 9,
    LEAST_LINE_BITS = 6,
    PROBE_BITS = 4,
    /* In wide codes. The first is sought, and the second, half of a narrow step, is tolerated. */
    WANTED_ERROR = 6,
    MOST_ERROR = 128,
    MOST_THRESHOLDS = 8,
};

/* The node again, on `points` in place of the root. forms.c bounds how many ops that takes. */
static struct hlo_node *at_points(struct hlo_node *node, const struct hlo_node *root,
                                  struct hlo_node *points)
{
    struct hlo_graph *graph = points->graph;
    if (node == root)
        return points;
    if (uniform_value(node))
        return hlo_filled(graph, node->type, points->dims, literal_float(uniform_value(node), 0));
    struct hlo_node *operands[MAX_ELEMENTWISE_OPERANDS];
    for (int i = 0; i < node->operand_count; i++)
        operands[i] = at_points(node->operands[i], root, points);
    return hlo_add_node(graph, node->op, node->type, points->dims, operands, node->operand_count,
                        node->attrs);
}

/* For `count` codes, `stride` apart, from the lowest on. */
static const struct literal *values_at(struct hlo_node *node, const struct hlo_node *root,
                                       struct quant_params grid, int stride, int count)
{
    struct hlo_module *module = node->graph->module;
    struct literal *points = literal_new(module->arena, DTYPE_F32, DIMS(count));
    for (int i = 0; i < count; i++)
        literal_set_float(points, i, dequantize_number(grid, lowest_code(grid) + i * stride));
    return hlo_known_value(at_points(node, root, hlo_constant(hlo_graph_new(module), points)));
}

const struct literal *tabulate(struct hlo_node *node, const struct hlo_node *root,
                               struct quant_params grid)
{
    return values_at(node, root, grid, 1, highest_code(grid) - lowest_code(grid) + 1);
}

/* A function of wide codes as straight lines, each 2^bits codes long. */
struct lines {
    const struct literal *probes; /* the function's values, 2^PROBE_BITS codes apart */
    struct quant_params to;
    int bits;
    double error; /* the largest, in wide codes */
};

static double code_at(const struct lines *lines, int64_t probe)
{
    double code = literal_float(lines->probes, probe) / lines->to.scale + lines->to.zero_point;
    return fmin(fmax(code, lowest_code(lines->to)), highest_code(lines->to));
}

static double largest_error(const struct lines *lines)
{
    int64_t span = 1 << (lines->bits - PROBE_BITS);
    double largest = 0;
    for (int64_t first = 0; first + span < lines->probes->count; first += span) {
        double start = code_at(lines, first), rise = code_at(lines, first + span) - start;
        for (int64_t i = 1; i < span; i++)
            largest = fmax(
                largest, fabs(start + rise * (double)i / (double)span - code_at(lines, first + i)));
    }
    return lines->to.is_wide ? largest : largest * (GRID_STEPS + 1);
}

static struct lines fit_lines(struct hlo_node *node, const struct hlo_node *root,
                              struct quant_params from, struct quant_params to)
{
    struct lines lines = {
        values_at(node, root, from, 1 << PROBE_BITS, (WIDE_CODES >> PROBE_BITS) + 1), to,
        MOST_LINE_BITS + 1, INFINITY};
    while (lines.bits > LEAST_LINE_BITS &&
           lines.error > (to.is_wide ? WANTED_ERROR : MOST_ERROR / 2)) {
        lines.bits--;
        lines.error = largest_error(&lines);
    }
    return lines;
}

static struct hlo_node *entry_at(struct hlo_node *table, struct hlo_node *index)
{
    struct hlo_graph *graph = table->graph;
    return hlo_convert(graph, hlo_gather(graph, table, NODES(index), 0, 0), DTYPE_S32);
}

/* The table of a narrow result has 8 bits below the point, so that it is rounded only once. */
static struct hlo_node *interpolate(const struct lines *lines, struct quantized_tensor codes,
                                    enum dtype type)
{
    struct hlo_graph *graph = codes.node->graph;
    int bits = lines->bits, fraction_bits = lines->to.is_wide ? 0 : 8, shift = bits + fraction_bits;
    struct literal *ends =
        literal_new(graph->module->arena, DTYPE_S16, DIMS((WIDE_CODES >> bits) + 1));
    for (int64_t i = 0; i < ends->count; i++)
        literal_set_float(ends, i,
                          round(ldexp(code_at(lines, i << (bits - PROBE_BITS)), fraction_bits)));
    struct hlo_node *table = hlo_constant(graph, ends);
    struct hlo_node *x = hlo_with(graph, HLO_SUB, quantized_centred(codes), INT16_MIN);
    struct hlo_node *line = hlo_with(graph, HLO_SHR, x, bits), *start = entry_at(table, line);
    struct hlo_node *rise =
        hlo_sub(graph, entry_at(table, hlo_with(graph, HLO_ADD, line, 1)), start);
    struct hlo_node *gain = hlo_mul(graph, rise, hlo_with(graph, HLO_AND, x, ldexp(1, bits) - 1));
    struct hlo_node *y = hlo_add(graph, hlo_with(graph, HLO_SHL, start, bits), gain);
    y = hlo_with(graph, HLO_ADD, y, ldexp(stored_excess(type) + 0.5, shift));
    return hlo_convert(graph, hlo_with(graph, HLO_SHR, y, shift), type);
}

static bool changes_at(const struct literal *booleans, int64_t i)
{
    return literal_int(booleans, i) != literal_int(booleans, i - 1);
}

static struct hlo_node *compare_with_thresholds(const struct literal *booleans,
                                                struct hlo_node *codes)
{
    struct hlo_graph *graph = codes->graph;
    struct hlo_node *result =
        hlo_filled(graph, DTYPE_BOOL, codes->dims, literal_float(booleans, 0));
    for (int64_t i = 1; i < booleans->count; i++)
        if (changes_at(booleans, i))
            result = hlo_binary(graph, HLO_XOR,
                                hlo_from(graph, HLO_LE, (double)(i + INT16_MIN), codes), result);
    return result;
}

bool can_look_up(struct hlo_node *node, const struct hlo_node *root, struct quant_params from,
                 struct quant_params to)
{
    if (!from.is_wide)
        return true;
    if (node->type == DTYPE_F32)
        return fit_lines(node, root, from, to).error <= MOST_ERROR;
    const struct literal *booleans = tabulate(node, root, from);
    int changes = 0;
    for (int64_t i = 1; i < booleans->count; i++)
        changes += changes_at(booleans, i);
    return changes <= MOST_THRESHOLDS;
}

struct hlo_node *look_up(struct hlo_node *node, const struct hlo_node *root,
                         struct quantized_tensor codes, struct quant_params to, enum dtype type)
{
    struct hlo_graph *graph = node->graph;
    if (codes.grid.is_wide && node->type == DTYPE_F32) {
        struct lines lines = fit_lines(node, root, codes.grid, to);
        return interpolate(&lines, codes, stored_type(to, type));
    }
    const struct literal *table = tabulate(node, root, codes.grid);
    if (codes.grid.is_wide)
        return compare_with_thresholds(table, codes.node);
    if (node->type == DTYPE_F32)
        table = quantize_floats(hlo_constant(graph, table), to, type).node->attrs->literal;
    return look_up_byte(graph, hlo_constant(graph, table),
                        quantized_stored_as(codes, DTYPE_U8).node);
}
