#include "quantize/network.h"

#include "harness/random_graph.h"
#include "hlo/builder.h"
#include "hlo/parse.h"
#include "hlo/rewrite.h"
#include "hlo/verify.h"
#include "lower/compiled.h"
#include "passes/passes.h"

#include <math.h>

struct hlo_module *network(const char *text)
{
    const struct hlo_graph *parsed = hlo_parse(test_arena, text)->entries.at[0]->graph;
    struct hlo_module *module = hlo_module_new(test_arena);
    struct hlo_entry *entry = hlo_entry_new(module, "");
    struct random random = {7};
    hlo_node_list arguments = {0};
    for (int i = 0; i < parsed->parameters.count; i++) {
        const struct hlo_node *like = parsed->parameters.at[i];
        struct hlo_node *argument =
            i == 0 ? hlo_parameter(entry->graph, like->type, like->dims)
                   : hlo_constant(entry->graph, random_literal(&random, like->type, like->dims));
        VEC_PUSH(test_arena, &arguments, argument);
    }
    hlo_add_result(entry->graph, hlo_inline(entry->graph, parsed, arguments.at)[0]);
    VEC_PUSH(test_arena, &entry->input_names, "x");
    VEC_PUSH(test_arena, &entry->output_names, "y");
    hlo_sweep(entry->graph);
    run_simplifications(module, &(struct pass_options){.target = test_machine(0).target,
                                                       .is_quantizing = true,
                                                       .has_no_nans = true});
    return module;
}

const struct literal *network_input(const char *text)
{
    const struct hlo_node *x = hlo_parse(test_arena, text)->entries.at[0]->graph->parameters.at[0];
    return random_literal_in(&(struct random){1}, x->type, x->dims, x->type == DTYPE_F32 ? -1 : 0,
                             x->type == DTYPE_F32 ? 2 : 255);
}

static void add_record(struct ranges *ranges, const struct watch *watch,
                       const struct literal *values)
{
    double ends[2] = {0}, *means = ARENA_ARRAY(test_arena, double, watch->channels);
    for (int64_t i = 0; i < values->count; i++) {
        double value = literal_float(values, i);
        if (!isfinite(value))
            return;
        ends[0] = fmin(ends[0], value);
        ends[1] = fmax(ends[1], value);
        means[i % watch->channels] += value * (double)watch->channels / (double)values->count;
    }
    bool is_range = watch->kind == RECORD_RANGE;
    ranges_add(test_arena, ranges, watch->kind, watch->name, is_range ? ends : means,
               is_range ? 2 : watch->channels);
}

struct ranges *ranges_for(struct hlo_module *module, const struct literal *const *arguments)
{
    struct watch_list watches = {0};
    watch_for_calibration(&watches, module);
    struct hlo_graph *graph = module->entries.at[0]->graph;
    int first = graph->results.count;
    for (int id = 0; id < graph->nodes.count; id++)
        if (graph->nodes.at[id]->op == HLO_WATCH)
            hlo_add_result(graph, graph->nodes.at[id]->operands[0]);
    const struct literal **values = evaluated(graph, arguments) + first;
    struct ranges *ranges = ARENA_NEW(test_arena, struct ranges);
    for (int id = 0; id < graph->nodes.count; id++)
        if (graph->nodes.at[id]->op == HLO_WATCH)
            add_record(ranges, &watches.items.at[graph->nodes.at[id]->attrs->index], *values++);
    return ranges;
}

static const struct literal *regridded(const struct literal *values, struct quant_params grid,
                                       enum dtype type)
{
    if (grid.scale == 0)
        return values;
    struct literal *result = literal_new(test_arena, type, values->dims);
    for (int64_t i = 0; i < values->count; i++)
        literal_set_float(result, i,
                          type != DTYPE_F32 ? quantize_number(grid, literal_float(values, i))
                                            : dequantize_number(grid, (int)literal_int(values, i)));
    return result;
}

struct trial try_quantizing(const char *text, const struct literal *input,
                            struct quantize_options options)
{
    if (!options.ranges && has_fixed_ranges(options.mode))
        options.ranges = ranges_for(network(text), &input);
    options.target = options.target ? options.target : test_machine(0).target;
    struct trial trial = {.module = network(text), .input = input};
    const struct hlo_graph *graph = trial.module->entries.at[0]->graph;
    trial.exact = evaluated(graph, &input)[0];
    trial.quantized = quantize_module(trial.module, &options);
    hlo_verify(trial.module);
    const struct quant_params none[2] = {{0}},
                              *grids = options.quantizes_io ? trial.quantized.io_params.at : none;
    trial.input = regridded(input, grids[0], stored_type(grids[0], DTYPE_S8));
    trial.output = regridded(evaluated(graph, &trial.input)[0], grids[1], DTYPE_F32);
    return trial;
}

double decibels_of(const struct trial *trial)
{
    double signal = 0, noise = 0;
    for (int64_t i = 0; i < trial->exact->count; i++) {
        signal += pow(literal_float(trial->exact, i), 2);
        noise += pow(literal_float(trial->exact, i) - literal_float(trial->output, i), 2);
    }
    return 10 * log10(signal / noise);
}

int count_float_nodes(const struct hlo_graph *graph)
{
    int count = 0;
    for (int id = 0; id < graph->nodes.count; id++)
        count += dtype_is(graph->nodes.at[id]->type, TYPES_FLOAT);
    return count;
}

struct hlo_module *simplified_random_module(int seed)
{
    static const enum graph_style styles[] = {STYLE_LAYERS, STYLE_WIDE, STYLE_FLOATS, STYLE_MIXED};
    struct hlo_module *module =
        random_module(&(struct random){(uint64_t)seed}, styles[seed % COUNT_OF(styles)], 12);
    run_simplifications(
        module, &(struct pass_options){.target = test_machine(0).target, .is_quantizing = true});
    return module;
}
