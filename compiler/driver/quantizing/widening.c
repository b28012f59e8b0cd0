/* The search begins with every layer wide. It then tries to narrow half of them, then a quarter,
 * and so on down to single layers, and keeps each change with which the model still holds. So it
 * holds whenever the search stops, and k layers among n are found in about 2 k log(n / k) trials.
 */
#include "driver/quantizing/widening.h"

#include "driver/quantizing/errors.h"
#include "driver/quantizing/trials.h"

/* Each compiles the model and runs the samples. A count, unlike a time, gives a repeatable result.
 */
enum { MOST_TRIALS = 32 };

struct group {
    int first, end;
    bool is_needed; /* the model is known to fail without it */
};

struct search {
    struct arena *arena;
    const struct quantize_request *request;
    string_list layers;
    bool *is_wide; /* by layer */
    int trials;
};

static void add_wide_layers(const struct search *search, struct ranges *ranges)
{
    for (int i = 0; i < search->layers.count; i++)
        if (search->is_wide[i])
            ranges_add(search->arena, ranges, RECORD_WIDE, search->layers.at[i], NULL, 0);
}

static bool holds(struct search *search)
{
    struct quantize_request request = *search->request;
    struct ranges *ranges = ranges_copy(search->arena, request.ranges);
    add_wide_layers(search, ranges);
    request.ranges = ranges;
    search->trials++;
    return trial_merit(search->arena->diag, &request) >= least_snr(&request);
}

static void set_wide(const struct search *search, struct group group, bool is_wide)
{
    for (int i = group.first; i < group.end; i++)
        search->is_wide[i] = is_wide;
}

/* Returns whether the group stays wide. */
static bool resists_narrowing(struct search *search, struct group group)
{
    if (group.is_needed || search->trials >= MOST_TRIALS)
        return true;
    set_wide(search, group, false);
    bool resists = !holds(search);
    set_wide(search, group, resists);
    return resists;
}

static void narrow_groups(struct search *search)
{
    VEC(struct group) needed = {0};
    VEC_PUSH(search->arena, &needed, ((struct group){0, search->layers.count, true}));
    for (int next = 0; next < needed.count; next++) {
        struct group group = needed.at[next];
        int middle = (group.first + group.end + 1) / 2;
        if (middle == group.end)
            continue;
        struct group noisier = {group.first, middle, false}, quieter = {middle, group.end, false};
        noisier.is_needed = !resists_narrowing(search, quieter);
        if (resists_narrowing(search, noisier))
            VEC_PUSH(search->arena, &needed, noisier);
        if (!noisier.is_needed)
            VEC_PUSH(search->arena, &needed, quieter);
    }
}

/* Those that add the most error come first, since they are likely to be needed together. */
static string_list in_order_of_noise(struct arena *arena, const struct quantize_report *report)
{
    struct map waiting = {0};
    for (int i = 0; i < report->narrow_layers.count; i++)
        map_put(arena, &waiting, report->narrow_layers.at[i], arena);
    string_list layers = {0};
    for (int i = 0; i < report->layers.count + report->narrow_layers.count; i++) {
        const char *name = i < report->layers.count
                               ? report->layers.at[i].name
                               : report->narrow_layers.at[i - report->layers.count];
        if (!map_get(&waiting, name))
            continue;
        map_put(arena, &waiting, name, NULL);
        VEC_PUSH(arena, &layers, name);
    }
    return layers;
}

const struct quantize_report *measure_and_widen(struct arena *arena,
                                                const struct quantize_request *request,
                                                struct ranges *ranges)
{
    if (request->choices->calibration_files.count == 0)
        return NULL;
    struct quantize_report *report = ARENA_NEW(arena, struct quantize_report);
    *report = measure_errors(arena, request);
    if (worst_merit(report) >= least_snr(request) || report->narrow_layers.count == 0)
        return report;

    struct search search = {arena, request, in_order_of_noise(arena, report),
                            ARENA_ARRAY(arena, bool, report->narrow_layers.count), 0};
    set_wide(&search, (struct group){.end = search.layers.count}, true);
    if (!holds(&search))
        return report;
    narrow_groups(&search);
    add_wide_layers(&search, ranges);
    *report = measure_errors(arena, request);
    return report;
}
