/* The data's steps are the timeline's events. Its buffers are the scratch, and then the state. */
#include "driver/reports/schedule_json.h"

#include "driver/reports/cycle_estimate.h"
#include "driver/reports/summary_json.h"
#include "lower/program/profile.h"
#include "lower/schedule/memory_plan.h"
#include "lower/schedule/timeline.h"
#include "passes/memory/band_form.h"
#include "support/integer.h"

#include <string.h>

struct writer {
    struct json *json;
    struct arena *arena;
    const struct hlo_entry *entry;
    const struct schedule *schedule;
    struct timeline timeline;
    const struct target *target;
};

typedef VEC(const struct loop_function *) function_list;

static const struct buffer *state_buffer(const struct writer *w, int variable)
{
    return w->schedule->parameters[w->entry->input_names.count + variable].address.buffer;
}

/* Adds "place", and for the arena, the number of the buffer. */
static void add_place(const struct writer *w, const struct buffer *buffer)
{
    static const char *const places[] = {
        [BUFFER_SCRATCH] = "arena", [BUFFER_STATE] = "arena",      [BUFFER_INPUT] = "input",
        [BUFFER_OUTPUT] = "output", [BUFFER_CONSTANT] = "weights",
    };
    json_string(w->json, "place", places[buffer->kind]);
    if (buffer->kind == BUFFER_SCRATCH)
        json_integer(w->json, "buffer", buffer->id);
    else if (buffer->kind == BUFFER_STATE)
        json_integer(w->json, "buffer", w->schedule->scratch.count + buffer->id);
}

static void add_use(const struct writer *w, const char *key, const struct use *use, bool is_read)
{
    json_object(w->json, key);
    add_shape_members(w->json, use->type, use->dims);
    json_integer(w->json, "bytes", use_bytes(use));
    add_place(w, use->place.address.buffer);
    if (is_read) {
        int64_t *writers = ARENA_ARRAY(w->arena, int64_t, use->writers.count);
        for (int i = 0; i < use->writers.count; i++)
            writers[i] = use->writers.at[i];
        json_integers(w->json, "from", writers, use->writers.count);
    }
    json_end(w->json);
}

static void add_ops(const struct writer *w, const struct hlo_graph *body)
{
    bool is_listed[HLO_OP_COUNT] = {[HLO_PARAMETER] = true, [HLO_CONSTANT] = true};
    json_array(w->json, "ops");
    for (int id = 0; id < body->nodes.count; id++) {
        enum hlo_op op = body->nodes.at[id]->op;
        if (!is_listed[op])
            json_string(w->json, NULL, hlo_ops[op].name);
        is_listed[op] = true;
    }
    json_end(w->json);
}

static void add_nodes(const struct writer *w, source_list nodes)
{
    json_array(w->json, "nodes");
    for (int i = 0; i < nodes.count; i++)
        json_string(w->json, NULL, nodes.at[i]);
    json_end(w->json);
}

/* A kernel's name is its generator's, and a number. */
static void add_kernel_members(const struct writer *w, const struct loop_function *function,
                               const struct hlo_graph *body)
{
    size_t generator = (size_t)(strrchr(function->name, '_') - function->name);
    json_string(w->json, "function", function->name);
    json_string(w->json, "generator", arena_copy(w->arena, function->name, generator));
    json_string(w->json, "description", kernel_shape_text(w->arena, body));
    json_number(w->json, "multiply_adds", kernel_multiply_adds(body));
    json_number(w->json, "estimated_operations", kernel_work(body).operations);
    add_ops(w, body);
}

static void find_callees(struct arena *arena, const loop_value_list *code, function_list *callees)
{
    for (int i = 0; i < code->count; i++) {
        if (code->at[i]->op == LOOP_CALL)
            VEC_PUSH(arena, callees, code->at[i]->callee);
        find_callees(arena, &code->at[i]->body, callees);
    }
}

/* Of its operands that are constant, before any packing. */
static int64_t constant_bytes(const struct schedule_step *step, struct hlo_node *const *values,
                              int count)
{
    int64_t bytes = 0;
    for (int i = 0; i < count; i++)
        if (values[i]->op == HLO_PARAMETER &&
            step->operands[values[i]->attrs->index].address.buffer->kind == BUFFER_CONSTANT)
            bytes += hlo_bytes(values[i]);
    return bytes;
}

static void add_stage_sources(const struct writer *w, const struct band_stage *stages, int reader)
{
    const struct hlo_node *fusion = stages[reader].fusion;
    json_array(w->json, "from");
    for (int source = 0; source < reader; source++)
        for (int i = 0; i < fusion->operand_count; i++)
            if (fusion->operands[i] == stages[source].fusion)
                json_integer(w->json, NULL, source);
    json_end(w->json);
}

/* A band's function calls each stage's from one place, in order. */
static void add_stages(const struct writer *w, const struct schedule_step *band)
{
    function_list callees = {0};
    find_callees(w->arena, &band->kernel->body, &callees);
    struct band_stage *stages;
    int count = find_stages(band->body, &stages);
    json_array(w->json, "stages");
    for (int i = 0; i < count && callees.count == count; i++) {
        const struct hlo_node *fusion = stages[i].fusion;
        json_object(w->json, NULL);
        add_kernel_members(w, callees.at[i], fusion->attrs->graphs[0]);
        add_nodes(w, kernel_sources(w->arena, fusion->attrs->graphs[0]));
        add_stage_sources(w, stages, i);
        add_shape_members(w->json, fusion->type, fusion->dims);
        json_integer(w->json, "bytes", hlo_bytes(fusion));
        json_integer(w->json, "weight_bytes",
                     constant_bytes(band, fusion->operands, fusion->operand_count));
        json_integer(w->json, "rows", stages[i].rows);
        json_integer(w->json, "ring_rows", stages[i].ring_rows);
        json_end(w->json);
    }
    json_end(w->json);
}

/* The constants as the step gets them, which is often packed. */
static int64_t weight_bytes(const struct schedule_step *step)
{
    int64_t bytes = 0;
    for (int i = 0; i < step->address_count; i++)
        if (step->addresses[i].buffer->kind == BUFFER_CONSTANT)
            bytes += step->addresses[i].buffer->bytes;
    return bytes;
}

static void add_costs(const struct writer *w, const struct schedule_step *step)
{
    json_integer(w->json, "weight_bytes", weight_bytes(step));
    if (!step->kernel) {
        json_integer(w->json, "estimated_bytes", 2 * step->number);
        return;
    }
    const hlo_node_list *operands = &step->body->parameters;
    int64_t packing = weight_bytes(step) - constant_bytes(step, operands->at, operands->count);
    json_number(w->json, "estimated_bytes",
                kernel_work(step->body).bytes + (double)max64(packing, 0));
    add_kernel_members(w, step->kernel, step->body);
    if (w->target->is_microcontroller)
        json_number(w->json, "estimated_cycles", kernel_cycles(w->arena, w->target, step));
    json_bool(w->json, "is_threaded", step->kind == STEP_SPLIT_CALL);
    if (is_band(step->body))
        add_stages(w, step);
}

static source_list nodes_of(struct arena *arena, const struct schedule_step *step)
{
    source_list nodes = {0};
    if (step->value && step->value->source)
        VEC_PUSH(arena, &nodes, step->value->source);
    return step->body && !step->value ? kernel_sources(arena, step->body) : nodes;
}

static void add_step_members(const struct writer *w, const struct event *event)
{
    static const char *const kinds[] = {
        [STEP_CALL] = "kernel", [STEP_SPLIT_CALL] = "kernel", [STEP_COPY] = "copy",
        [STEP_CHECK] = "check", [STEP_WHILE] = "loop",        [STEP_IF] = "if",
        [STEP_ELSE] = "else",   [STEP_END] = "end",
    };
    const struct schedule_step *step = event->step;
    json_string(w->json, "kind", kinds[step->kind]);
    add_nodes(w, nodes_of(w->arena, step));
    if (event->write)
        add_costs(w, step);
    if (step->kind == STEP_WHILE && event->rounds > 0)
        json_integer(w->json, event->has_exact_rounds ? "rounds" : "most_rounds", event->rounds);
    if (step->kind == STEP_IF)
        json_integer(w->json, "case", step->number);
    if (step->kind == STEP_CHECK)
        json_integer(w->json, "error_code", step->number);
}

static void add_event(const struct writer *w, int at)
{
    const struct event *event = &w->timeline.events[at];
    int first_output = w->timeline.first_step + w->schedule->steps.count;
    json_object(w->json, NULL);
    if (event->step) {
        add_step_members(w, event);
    } else {
        json_string(w->json, "kind", event->write ? "input" : "output");
        json_integer(w->json, "index", event->write ? at : at - first_output);
    }
    json_array(w->json, "reads");
    for (int i = 0; i < event->reads.count; i++)
        add_use(w, NULL, &event->reads.at[i], true);
    json_end(w->json);
    if (event->write)
        add_use(w, "writes", event->write, false);
    json_end(w->json);
}

static int event_of(const struct writer *w, int step)
{
    return w->timeline.first_step + step;
}

static void add_buffer(const struct writer *w, const struct buffer *buffer, const char *kind,
                       int first, int last)
{
    json_object(w->json, NULL);
    json_string(w->json, "kind", kind);
    json_integer(w->json, "offset", buffer->offset);
    json_integer(w->json, "bytes", buffer->bytes);
    json_integer(w->json, "first_step", first);
    json_integer(w->json, "last_step", last);
    if (buffer->kind == BUFFER_STATE)
        json_integer(w->json, "variable", buffer->id);
    json_end(w->json);
}

/* The inputs' buffers are the first, if they are in the arena at all. */
static bool is_input(const struct writer *w, const struct buffer *buffer)
{
    return buffer->id < w->entry->input_names.count &&
           w->schedule->parameters[buffer->id].address.buffer == buffer;
}

static void add_buffers(const struct writer *w, int64_t state_bytes)
{
    int end = w->timeline.count - 1;
    json_array(w->json, "buffers");
    for (int i = 0; i < w->schedule->scratch.count; i++) {
        const struct buffer *buffer = w->schedule->scratch.at[i];
        int last =
            buffer->last_step < w->schedule->steps.count ? event_of(w, buffer->last_step) : end;
        add_buffer(w, buffer, buffer->value ? "tensor" : "scratch",
                   is_input(w, buffer) ? 0 : event_of(w, buffer->first_step), last);
    }
    struct buffer rest = {0}; /* of the state, beyond the variables */
    for (int i = 0; i < w->entry->graph->module->variables.count; i++) {
        add_buffer(w, state_buffer(w, i), "state", 0, end);
        rest.offset = state_buffer(w, i)->offset + state_buffer(w, i)->bytes;
    }
    rest.bytes = state_bytes - rest.offset;
    if (rest.bytes > 0)
        add_buffer(w, &rest, "state", 0, end);
    json_end(w->json);
}

/* The peak begins when the last of its buffers does. */
static void add_peak(const struct writer *w)
{
    buffer_list buffers = peak_buffers(w->arena, w->schedule);
    int64_t step = 0;
    for (int i = 0; i < buffers.count; i++)
        step = max64(step, buffers.at[i]->first_step);
    json_integer(w->json, "peak_step", min64(event_of(w, (int)step), w->timeline.count - 1));
}

void add_schedule_members(struct json *json, const struct hlo_entry *entry,
                          const struct schedule *schedule, int64_t state_bytes,
                          const struct target *target)
{
    struct writer w = {json,  json->text.arena, entry, schedule, timeline_of(entry, schedule),
                       target};
    json_array(json, "steps");
    for (int at = 0; at < w.timeline.count; at++)
        add_event(&w, at);
    json_end(json);
    add_buffers(&w, state_bytes);
    add_peak(&w);
}
