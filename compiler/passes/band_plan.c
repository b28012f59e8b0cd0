/* Every run that could be a band is priced, and dynamic programming picks the best cover of the
 * graph. With a cache, a band is worth the traffic that it keeps inside it. Without, it is worth
 * only a lower peak of memory. */
#include "passes/band_plan.h"

#include "passes/band_form.h"
#include "passes/fusion_form.h"
#include "support/integer.h"

#include <math.h>

enum { MOST_STAGES = 32, FEWEST_ROW_POSITIONS = 24 };

static const double band_overhead = 0.05; /* for each byte: rows make shorter loops */

/* The nodes from `first` up to some other as one band, or that one alone. */
struct run {
    int first;
    int64_t peak_bytes;
    double cost;
};

typedef VEC(struct run) run_list;

struct planner {
    const struct hlo_graph *graph;
    const struct target *target;
    const struct row_reach **reach; /* by id; NULL where it cannot be a stage */
    int64_t *live_bytes;            /* by id, just before the node */
};

static bool saves_memory(const struct target *target)
{
    return !target->has_operating_system;
}

/* On a large CPU, short rows make poor tiles, and wide filters have a faster method. */
static bool is_fast_by_row(const struct hlo_node *fusion)
{
    const struct hlo_node *anchor = fusion_anchor(fusion->attrs->graphs[0]);
    if (!anchor)
        return true;
    return hlo_count(anchor) / row_count(anchor) / hlo_dim(anchor, -1) >= FEWEST_ROW_POSITIONS &&
           !suits_winograd(anchor);
}

static int64_t *find_live_bytes(const struct hlo_graph *graph)
{
    int count = graph->nodes.count;
    int64_t *live = ARENA_ARRAY(graph->module->arena, int64_t, count + 1);
    int *uses = ARENA_ARRAY(graph->module->arena, int, count);
    for (int id = 0; id < count; id++) {
        const struct hlo_node *node = graph->nodes.at[id];
        live[id + 1] = live[id] + (node->op == HLO_CONSTANT ? 0 : hlo_bytes(node));
        for (int i = 0; i < node->operand_count; i++) {
            const struct hlo_node *operand = node->operands[i];
            if (++uses[operand->id] == operand->user_count && operand->op != HLO_CONSTANT)
                live[id + 1] -= hlo_bytes(operand);
        }
    }
    return live;
}

/* The cost of moving a byte when so many are in use: none inside the L2 cache, and then more with
 * each doubling, as the next cache is shared and of unknown size. */
static double distance(const struct target *target, int64_t bytes)
{
    return fmax(log2((double)bytes / (0.6 * (double)target->l2_bytes)), 0);
}

static struct run price_band(const struct planner *p, const struct band_stage *stages, int count)
{
    const struct hlo_node *last = stages[count - 1].fusion;
    struct run run = {stages[0].fusion->id, p->live_bytes[stages[0].fusion->id] + hlo_bytes(last),
                      count};
    int64_t near_bytes = 0;
    double moved = 0, unbanded_cost = 0;
    for (int i = 0; i < count; i++) {
        const struct hlo_node *fusion = stages[i].fusion;
        int64_t ring_bytes = stages[i].ring_rows * (hlo_bytes(fusion) / row_count(fusion));
        run.peak_bytes += ring_bytes;
        near_bytes += ring_bytes;
        for (int j = 0; j < fusion->operand_count; j++)
            if (stages[i].reach[j].stride == 0) { /* weights, which every row reads again */
                near_bytes += hlo_bytes(fusion->operands[j]);
                moved += (double)hlo_bytes(fusion->operands[j]) * (double)row_count(fusion) / 2;
            }
        if (fusion == last)
            continue;
        moved += (double)hlo_bytes(fusion);
        unbanded_cost += (double)hlo_bytes(fusion) * distance(p->target, hlo_bytes(fusion));
    }
    if (!saves_memory(p->target))
        run.cost = moved * (distance(p->target, near_bytes) + band_overhead) + (double)near_bytes -
                   unbanded_cost;
    return run;
}

static run_list runs_ending_at(const struct planner *p, int last)
{
    struct arena *arena = p->graph->module->arena;
    const struct hlo_node *node = p->graph->nodes.at[last];
    run_list runs = {0};
    VEC_PUSH(arena, &runs,
             ((struct run){
                 last, p->live_bytes[last] + (node->op == HLO_FUSION ? hlo_bytes(node) : 0), 0}));

    struct band_stage all[MOST_STAGES], *stages = all + MOST_STAGES;
    for (int id = last; id >= 0 && stages > all && p->reach[last]; id--) {
        if (p->graph->nodes.at[id]->op == HLO_CONSTANT)
            continue;
        if (!p->reach[id])
            break;
        *--stages = (struct band_stage){.fusion = p->graph->nodes.at[id], .reach = p->reach[id]};
        int count = (int)(all + MOST_STAGES - stages);
        if (!time_band(stages, count))
            break;
        if (count > 1)
            VEC_PUSH(arena, &runs, price_band(p, stages, count));
    }
    return runs;
}

static int64_t least_peak(struct arena *arena, const run_list *runs, int count)
{
    int64_t *peaks = ARENA_ARRAY(arena, int64_t, count + 1); /* of the first so many nodes */
    for (int id = 0; id < count; id++) {
        peaks[id + 1] = INT64_MAX;
        for (int i = 0; i < runs[id].count; i++)
            peaks[id + 1] =
                min64(peaks[id + 1], max64(peaks[runs[id].at[i].first], runs[id].at[i].peak_bytes));
    }
    return peaks[count];
}

static const int *cheapest_cover(struct arena *arena, const run_list *runs, int count,
                                 int64_t most_bytes)
{
    double *costs = ARENA_ARRAY(arena, double, count + 1);
    int *firsts = ARENA_ARRAY(arena, int, count);
    for (int id = 0; id < count; id++) {
        costs[id + 1] = INFINITY;
        for (const struct run *run = runs[id].at; run < runs[id].at + runs[id].count; run++)
            if (run->peak_bytes <= most_bytes && costs[run->first] + run->cost < costs[id + 1]) {
                costs[id + 1] = costs[run->first] + run->cost;
                firsts[id] = run->first;
            }
    }
    for (int last = count - 1; last >= 0; last = firsts[last] - 1)
        for (int id = firsts[last]; id < last; id++)
            firsts[id] = id;
    return firsts;
}

const int *plan_bands(const struct hlo_graph *graph, const struct pass_options *options)
{
    struct arena *arena = graph->module->arena;
    int count = graph->nodes.count;
    struct planner p = {graph, options->target, ARENA_ARRAY(arena, const struct row_reach *, count),
                        find_live_bytes(graph)};
    run_list *runs = ARENA_ARRAY(arena, run_list, count);
    for (int id = 0; id < count; id++) {
        const struct hlo_node *node = graph->nodes.at[id];
        if (node->op == HLO_FUSION && (saves_memory(p.target) || is_fast_by_row(node)))
            p.reach[id] = fusion_row_reach(node);
        runs[id] = runs_ending_at(&p, id);
    }
    return cheapest_cover(arena, runs, count,
                          saves_memory(p.target) ? least_peak(arena, runs, count) : INT64_MAX);
}
