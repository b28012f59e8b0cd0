#include "quantize/noise.h"

#include "support/integer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { KEPT_ELEMENTS = 2048, MOST_KEPT_IN_CALL = 64 * KEPT_ELEMENTS };

static void moments_add(struct moments *moments, double exact, double rounded)
{
    if (!isfinite(exact))
        return;
    moments->count++;
    moments->sum += exact;
    moments->squares += exact * exact;
    moments->error_squares += (rounded - exact) * (rounded - exact);
}

static double variation(const struct moments *moments)
{
    return fmax(moments->squares - moments->sum * moments->sum / fmax(moments->count, 1), 0);
}

static double decibels(double signal, double noise)
{
    return noise == 0 ? INFINITY : 10 * log10(signal / noise);
}

/* It meets every channel. */
static int64_t stride_for(const struct watch *watch)
{
    int64_t stride = ceil_div(watch->count, KEPT_ELEMENTS);
    while (gcd64(stride, watch->channels) > 1)
        stride++;
    return stride;
}

/* An error that no user can tell is none. */
static float as_told(const struct watch *watch, float value)
{
    return (float)fmin(fmax(value, watch->telling.least), watch->telling.most);
}

void layer_noise_next_call(struct layer_noise *noise)
{
    noise->expected.count = noise->compared = 0;
}

void layer_noise_expect(struct arena *arena, struct layer_noise *noise, const struct watch *watch,
                        const float *exact)
{
    for (int64_t i = 0, stride = stride_for(watch);
         i < watch->count && noise->expected.count < MOST_KEPT_IN_CALL; i += stride)
        VEC_PUSH(arena, &noise->expected, as_told(watch, exact[i]));
}

void layer_noise_compare(struct layer_noise *noise, const struct watch *watch, const float *rounded)
{
    for (int64_t i = 0, stride = stride_for(watch);
         i < watch->count && noise->compared < noise->expected.count; i += stride)
        moments_add(&noise->moments, noise->expected.at[noise->compared++],
                    as_told(watch, rounded[i]));
}

struct ranking {
    const struct watch_list *watches;
    const struct layer_noise *noises;
    struct quantize_report *report;
    struct map by_name;
};

static void note_layer(struct arena *arena, struct ranking *ranking, struct layer_error layer)
{
    int *place = map_get(&ranking->by_name, layer.name);
    if (!place) {
        map_put(arena, &ranking->by_name, layer.name,
                arena_copy(arena, &ranking->report->layers.count, sizeof *place));
        VEC_PUSH(arena, &ranking->report->layers, layer);
    } else if (layer.added > ranking->report->layers.at[*place].added) {
        ranking->report->layers.at[*place] = layer;
    }
}

/* A value that was not measured is as noisy as the worst that it reads. Returns the worst result's.
 */
static double follow_noise(struct ranking *ranking, const struct hlo_graph *graph, double incoming)
{
    struct arena *arena = graph->module->arena;
    double *ratios = ARENA_ARRAY(arena, double, graph->nodes.count), worst = 0;
    const struct hlo_node **watchers =
        ARENA_ARRAY(arena, const struct hlo_node *, graph->nodes.count);
    for (int id = 0; id < graph->nodes.count; id++)
        if (graph->nodes.at[id]->op == HLO_WATCH)
            watchers[graph->nodes.at[id]->operands[0]->id] = graph->nodes.at[id];
    for (int id = 0; id < graph->nodes.count; id++) {
        const struct hlo_node *node = graph->nodes.at[id];
        double before = node->op == HLO_PARAMETER ? incoming : 0;
        for (int i = 0; i < node->operand_count; i++)
            before = fmax(before, ratios[node->operands[i]->id]);
        ratios[id] = before;
        for (int i = 0; i < node->attrs->graph_count && node->op != HLO_FUSION; i++)
            ratios[id] = fmax(ratios[id], follow_noise(ranking, node->attrs->graphs[i], before));
        int64_t index = watchers[id] ? watchers[id]->attrs->index : -1;
        const struct moments *moments = index < 0 ? NULL : &ranking->noises[index].moments;
        if (!moments || moments->squares == 0)
            continue;
        ratios[id] = moments->error_squares / moments->squares;
        if (ratios[id] > before)
            note_layer(arena, ranking,
                       (struct layer_error){ranking->watches->items.at[index].source,
                                            decibels(1, ratios[id]), ratios[id] - before});
    }
    for (int i = 0; i < graph->results.count; i++)
        worst = fmax(worst, ratios[graph->results.at[i]->id]);
    return worst;
}

static int by_added_noise(const void *first, const void *second)
{
    const struct layer_error *a = first, *b = second;
    if (a->added == b->added)
        return strcmp(a->name, b->name);
    return a->added < b->added ? 1 : -1;
}

void rank_layers(const struct hlo_module *module, const struct watch_list *watches,
                 const struct layer_noise *noises, struct quantize_report *report)
{
    struct ranking ranking = {watches, noises, report, {0}};
    for (int i = 0; i < module->entries.count; i++)
        follow_noise(&ranking, module->entries.at[i]->graph, 0);
    if (report->layers.count > 0)
        qsort(report->layers.at, (size_t)report->layers.count, sizeof *report->layers.at,
              by_added_noise);
}

static int64_t place_of_greatest(const struct literal *values, int64_t first, int64_t count)
{
    int64_t best = first;
    for (int64_t i = first + 1; i < first + count; i++)
        best = literal_float(values, i) > literal_float(values, best) ? i : best;
    return best;
}

/* Integers, such as the number of a class, agree if they are equal. */
static void count_agreement(struct output_noise *noise, const struct literal *exact,
                            const struct literal *rounded)
{
    bool is_float = dtype_is(exact->type, TYPES_INEXACT);
    int64_t length = is_float && exact->dims.count > 0 ? exact->dims.at[exact->dims.count - 1] : 1;
    for (int64_t first = 0; first < exact->count && (!is_float || length > 1); first += length) {
        noise->rows++;
        noise->agreeing_rows += is_float ? place_of_greatest(exact, first, length) ==
                                               place_of_greatest(rounded, first, length)
                                         : literal_int(exact, first) == literal_int(rounded, first);
    }
}

void output_noise_add(struct arena *arena, struct output_noise *noise, const struct literal *exact,
                      const struct literal *rounded, struct grid grid)
{
    if (!noise->element_sums)
        noise->element_sums = ARENA_ARRAY(arena, double, noise->element_count = exact->count);
    for (int64_t i = 0; i < exact->count; i++) {
        double wanted = literal_float(exact, i);
        double found = grid.scale != 0 ? grid_real(grid, (int)literal_int(rounded, i))
                                       : literal_float(rounded, i);
        moments_add(&noise->moments, wanted, found);
        noise->element_sums[i] += isfinite(wanted) ? wanted : 0;
        noise->largest = fmax(noise->largest, fabs(found - wanted));
    }
    count_agreement(noise, exact, rounded);
}

/* The signal is what varies from call to call, since a constant answer would know the rest. */
struct output_error output_error_of(const struct output_noise *noise, const char *name)
{
    const struct moments *moments = &noise->moments;
    double calls = moments->count / (double)noise->element_count, signal = moments->squares;
    for (int64_t i = 0; i < noise->element_count; i++)
        signal -= noise->element_sums[i] * noise->element_sums[i] / calls;
    if (!(signal > 0x1p-40 * moments->squares))
        signal = noise->element_count > 1 ? variation(moments) : moments->squares;
    return (struct output_error){name, decibels(signal, moments->error_squares), noise->largest,
                                 noise->rows ? (double)noise->agreeing_rows / (double)noise->rows
                                             : -1};
}
