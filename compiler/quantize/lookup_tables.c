#include "quantize/lookup_tables.h"

#include "compose/quantized/byte_table.h"
#include "hlo/evaluate.h"
#include "support/integer.h"

#include <math.h>

enum {
    SURVEY_STRIDE = 16, /* between the codes that show where a function is flat */
    /* Wide grids and lines end at powers of two, so a periodic function could look straight at all
     * the probes of a line. The codes that are this far apart fall anywhere in it. */
    CHECK_STRIDE = 17,
    FEWEST_LINES = 16,
    MOST_LINES = 1024,
    PROBES_IN_LINE = 4,
    NARROW_FRACTION_BITS = 8, /* in the table of a narrow result, which is so rounded only once */
    /* In a table's units. The first is sought, and the second, half a narrow step, is tolerated. */
    WANTED_ERROR = 4,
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

/* For `count` codes of the root, `stride` apart. */
static const struct literal *values_at(struct hlo_node *node, const struct hlo_node *root,
                                       struct quant_params grid, int first, int stride, int count)
{
    struct hlo_module *module = node->graph->module;
    struct literal *points = literal_new(module->arena, DTYPE_F32, DIMS(count));
    for (int i = 0; i < count; i++)
        literal_set_float(points, i, dequantize_number(grid, first + i * stride));
    return hlo_known_value(at_points(node, root, hlo_constant(hlo_graph_new(module), points)));
}

const struct literal *tabulate(struct hlo_node *node, const struct hlo_node *root,
                               struct quant_params grid)
{
    return values_at(node, root, grid, lowest_code(grid), 1,
                     highest_code(grid) - lowest_code(grid) + 1);
}

struct curve {
    struct hlo_node *node;
    const struct hlo_node *root;
    struct quant_params from, to;
};

/* Each line is 2^bits codes long. Before `first` and after `last`, the curve is flat. */
struct lines {
    int first, last, bits;
    struct literal *ends;
    double error; /* the largest */
};

static int fraction_bits(struct quant_params to)
{
    return to.is_wide ? 0 : NARROW_FRACTION_BITS;
}

static double entry_for(const struct curve *curve, const struct literal *values, int64_t i)
{
    struct quant_params to = curve->to;
    double code = literal_float(values, i) / to.scale + to.zero_point;
    return ldexp(fmin(fmax(code, lowest_code(to)), highest_code(to)), fraction_bits(to));
}

static struct lines without_flat_ends(const struct curve *curve)
{
    int first = 0, last = (UINT16_MAX + 1) / SURVEY_STRIDE;
    const struct literal *values =
        values_at(curve->node, curve->root, curve->from, INT16_MIN, SURVEY_STRIDE, last + 1);
    double left = entry_for(curve, values, first), right = entry_for(curve, values, last);
    while (first + 1 < last && fabs(entry_for(curve, values, first + 1) - left) < 1)
        first++;
    while (first + 1 < last && fabs(entry_for(curve, values, last - 1) - right) < 1)
        last--;
    return (struct lines){.first = INT16_MIN + first * SURVEY_STRIDE,
                          .last = INT16_MIN + last * SURVEY_STRIDE};
}

static double height_at(const struct lines *lines, int64_t code)
{
    int64_t along = min64(max64(code, lines->first), lines->last) - lines->first;
    int64_t line = along >> lines->bits;
    double start = literal_float(lines->ends, line),
           end = literal_float(lines->ends, min64(line + 1, lines->ends->count - 1));
    return start + (end - start) * (ldexp((double)along, -lines->bits) - (double)line);
}

/* Against the curve's values at the codes from `first` on, `stride` apart. */
static double largest_error(const struct curve *curve, const struct lines *lines,
                            const struct literal *values, int first, int stride)
{
    double error = 0;
    for (int64_t i = 0; i < values->count; i++)
        error =
            fmax(error, fabs(height_at(lines, first + i * stride) - entry_for(curve, values, i)));
    return error;
}

/* A line ends at zero, where many functions have a corner. */
static struct lines lines_of(const struct curve *curve, struct lines span, int bits,
                             const struct literal *checks)
{
    int length = 1 << bits, probes = (int)min64(length, PROBES_IN_LINE);
    struct lines lines = {
        .first = span.first & -length, .last = (span.last + length - 1) & -length, .bits = bits};
    int count = (lines.last - lines.first) / length;
    const struct literal *values = values_at(curve->node, curve->root, curve->from, lines.first,
                                             length / probes, count * probes + 1);
    lines.ends = literal_new(curve->node->graph->module->arena, DTYPE_S16, DIMS(count + 1));
    for (int64_t i = 0; i <= count; i++)
        literal_set_float(lines.ends, i, round(entry_for(curve, values, i * probes)));
    lines.error = fmax(largest_error(curve, &lines, values, lines.first, length / probes),
                       largest_error(curve, &lines, checks, INT16_MIN, CHECK_STRIDE));
    return lines;
}

static struct lines fit_lines(const struct curve *curve)
{
    struct lines span = without_flat_ends(curve);
    const struct literal *checks = values_at(curve->node, curve->root, curve->from, INT16_MIN,
                                             CHECK_STRIDE, UINT16_MAX / CHECK_STRIDE + 1);
    int codes = span.last - span.first;
    double wanted = curve->to.is_wide ? WANTED_ERROR : MOST_ERROR / 4;
    struct lines lines =
        lines_of(curve, span, ilogb(fmax((double)codes / FEWEST_LINES, 1)), checks);
    while (lines.error > wanted && lines.bits > 0 && codes >> (lines.bits - 1) <= MOST_LINES)
        lines = lines_of(curve, span, lines.bits - 1, checks);
    return lines;
}

static struct hlo_node *entry_at(struct hlo_node *table, struct hlo_node *index)
{
    struct hlo_graph *graph = table->graph;
    return hlo_convert(graph, hlo_gather(graph, table, NODES(index), 0, 0), DTYPE_S32);
}

/* A line has at most 2^12 codes, so none of this overflows. */
static struct hlo_node *interpolate(const struct curve *curve, struct quantized_tensor codes,
                                    enum dtype type)
{
    struct hlo_graph *graph = codes.node->graph;
    struct lines lines = fit_lines(curve);
    int bits = lines.bits, shift = bits + fraction_bits(curve->to);
    struct hlo_node *table = hlo_constant(graph, lines.ends), *x = quantized_centred(codes);
    x = hlo_with(graph, HLO_MIN, hlo_with(graph, HLO_MAX, x, lines.first), lines.last);
    x = hlo_with(graph, HLO_SUB, x, lines.first);
    struct hlo_node *line = hlo_with(graph, HLO_SHR, x, bits), *start = entry_at(table, line);
    struct hlo_node *end = entry_at(table, hlo_with(graph, HLO_ADD, line, 1));
    struct hlo_node *along = hlo_with(graph, HLO_AND, x, ldexp(1, bits) - 1);
    struct hlo_node *gain = hlo_mul(graph, hlo_sub(graph, end, start), along);
    struct hlo_node *y = hlo_add(graph, hlo_with(graph, HLO_SHL, start, bits), gain);
    y = hlo_with(graph, HLO_ADD, y, floor(ldexp(stored_excess(type) + 0.5, shift)));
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
        return fit_lines(&(struct curve){node, root, from, to}).error <= MOST_ERROR;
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
    if (codes.grid.is_wide && node->type == DTYPE_F32)
        return interpolate(&(struct curve){node, root, codes.grid, to}, codes,
                           stored_type(to, type));
    const struct literal *table = tabulate(node, root, codes.grid);
    if (codes.grid.is_wide)
        return compare_with_thresholds(table, codes.node);
    if (node->type == DTYPE_F32)
        table = quantize_floats(hlo_constant(graph, table), to, type).node->attrs->literal;
    return look_up_byte(graph, hlo_constant(graph, table),
                        quantized_stored_as(codes, DTYPE_U8).node);
}
