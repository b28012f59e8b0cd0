#include "driver/reports/cycle_estimate.h"

#include "driver/reports/summary_line.h"
#include "loop/cycles.h"
#include "lower/schedule/timeline.h"

#include <math.h>

enum { SHOWN_DIGITS = 3 };

struct estimator {
    struct arena *arena;
    const struct target *target;
    struct core_timings timings;
    const struct event *next, *end;
    bool is_bound;       /* a loop may end early, or a cheaper branch be taken */
    bool has_open_loops; /* each is counted for one round */
};

double kernel_cycles(struct arena *arena, const struct target *target,
                     const struct schedule_step *call)
{
    struct core_timings timings;
    if (!find_core_timings(target, &timings))
        return 0;
    struct arena scratch = {.diag = arena->diag};
    table_list tables = {0};
    for (int i = 0; i < call->address_count; i++) {
        struct address address = call->addresses[i];
        struct bytes table = {0};
        if (address.buffer->kind == BUFFER_CONSTANT)
            table = (struct bytes){(const char *)address.buffer->literal->data + address.offset,
                                   literal_bytes(address.buffer->literal) - (size_t)address.offset};
        VEC_PUSH(&scratch, &tables, table);
    }
    double cycles = round(loop_cycles(&scratch, call->kernel, tables, target, &timings));
    arena_free(&scratch);
    return cycles;
}

static double step_cycles(struct estimator *e, const struct schedule_step *step)
{
    if (step->kind == STEP_COPY)
        return copy_cycles(&e->timings, step->number);
    if (!step->kernel)
        return e->timings.load + e->timings.branch;
    return kernel_cycles(e->arena, e->target, step) + step->address_count * e->timings.load;
}

/* Up to the step that ends the block, which it passes. */
static double block_cycles(struct estimator *e)
{
    double cycles = 0;
    while (e->next < e->end) {
        const struct event *event = e->next++;
        enum step_kind kind = event->step->kind;
        if (kind == STEP_END || kind == STEP_ELSE)
            break;
        cycles += step_cycles(e, event->step);
        if (kind == STEP_WHILE) {
            e->is_bound |= !event->has_exact_rounds;
            e->has_open_loops |= event->rounds == 0 && !event->has_exact_rounds;
            cycles += block_cycles(e) * fmax((double)event->rounds, 1);
        } else if (kind == STEP_IF) {
            double taken = block_cycles(e);
            cycles += fmax(taken, e->next[-1].step->kind == STEP_ELSE ? block_cycles(e) : 0);
            e->is_bound = true;
        }
    }
    return cycles;
}

/* 0 where there is no estimate. */
static double run_cycles(struct estimator *e, const struct compilation *compiled, int index)
{
    e->target = compiled->target;
    if (!find_core_timings(e->target, &e->timings))
        return 0;
    const struct hlo_entry *entry = compiled->module->entries.at[index];
    const struct schedule *schedule = compiled->program.schedules.at[index];
    struct timeline timeline = timeline_of(entry, schedule);
    e->next = timeline.events + timeline.first_step;
    e->end = e->next + schedule->steps.count;
    e->is_bound = compiled->interface.entries.at[index].is_sized;
    double cycles = 2 * e->timings.branch + block_cycles(e);
    double unit = pow(10, fmax(floor(log10(cycles)) + 1 - SHOWN_DIGITS, 0));
    return round(cycles / unit) * unit;
}

void add_cycles_line(struct text *out, const struct compilation *compiled, int index)
{
    struct estimator e = {.arena = out->arena};
    double cycles = run_cycles(&e, compiled, index);
    if (cycles == 0)
        return;
    summary_line(
        out, "cycles",
        text_format(out->arena, "%s %s, an estimate with no wait states%s",
                    e.is_bound && !e.has_open_loops ? "up to about" : "about",
                    grouped_number(out->arena, cycles),
                    e.has_open_loops ? " and one round of each loop of unknown length" : ""));
}

void add_cycles_member(struct json *json, const struct compilation *compiled, int index)
{
    double cycles = run_cycles(&(struct estimator){.arena = json->text.arena}, compiled, index);
    if (cycles == 0)
        json_null(json, "estimated_cycles");
    else
        json_number(json, "estimated_cycles", cycles);
}
