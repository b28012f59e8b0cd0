/* Schedules each entry point, and plans the arena. */
#include "lower/program/variant.h"

#include "lower/kernels/description.h"
#include "lower/program/counters.h"
#include "lower/program/entry_code.h"
#include "lower/program/profile.h"
#include "lower/schedule/memory_plan.h"
#include "lower/schedule/placement.h"
#include "lower/schedule/scheduler.h"
#include "passes/memory/band_form.h"
#include "support/integer.h"
#include "support/text.h"

struct lowering {
    const struct hlo_module *module;
    struct kernel_cache *cache;
    struct program program;
    int entry; /* being lowered */
};

/* For an entry's parameters or results: the caller's tensors, and then the state. */
static struct place *interface_places(const struct lowering *l, const hlo_node_list *nodes,
                                      struct buffer model, struct buffer *state)
{
    struct arena *arena = l->module->arena;
    struct place *places = ARENA_ARRAY(arena, struct place, nodes->count);
    int own = nodes->count - l->module->variables.count;
    for (int i = 0; i < nodes->count; i++, model.argument++) {
        model.bytes = hlo_bytes(nodes->at[i]);
        places[i] = dense_place(i < own ? buffer_new(arena, model) : &state[i - own], nodes->at[i]);
    }
    return places;
}

static int64_t *offsets_of(struct arena *arena, const struct hlo_entry *entry,
                           const struct place *inputs, const struct place *outputs)
{
    int first_output = entry->input_names.count, count = first_output + entry->output_names.count;
    int64_t *offsets = ARENA_ARRAY(arena, int64_t, count);
    for (int i = 0; i < count; i++)
        offsets[i] =
            (i < first_output ? inputs[i] : outputs[i - first_output]).address.buffer->offset;
    return offsets;
}

static const char *describe_buffer(struct arena *arena, const struct hlo_entry *entry,
                                   const struct schedule *schedule, const struct buffer *buffer)
{
    const struct hlo_node *value = buffer->value;
    if (!value) {
        const struct hlo_graph *body = schedule->steps.at[buffer->first_step].body;
        return text_format(arena, "%s for %s", is_band(body) ? "rows" : "scratch",
                           kernel_sources_text(arena, body, 1));
    }
    if (value->op == HLO_PARAMETER && value->graph == entry->graph &&
        value->attrs->index < entry->input_names.count)
        return text_format(arena, "%s, the input '%s'", hlo_shape_text(value),
                           entry->input_names.at[value->attrs->index]);
    return value->source ? text_format(arena, "%s from '%s'", hlo_shape_text(value), value->source)
                         : hlo_shape_text(value);
}

static const char *source_of(const struct schedule *schedule, const struct buffer *buffer)
{
    if (buffer->value)
        return buffer->value->source;
    return schedule->steps.at[buffer->first_step].body->results.at[0]->source;
}

static void describe_peak(struct arena *arena, struct memory_layout *memory,
                          const struct hlo_entry *entry, const struct schedule *schedule)
{
    buffer_list buffers = peak_buffers(arena, schedule);
    memory->peak.count = 0;
    for (int i = 0; i < buffers.count; i++) {
        struct peak_part part = {buffers.at[i]->bytes,
                                 describe_buffer(arena, entry, schedule, buffers.at[i]),
                                 source_of(schedule, buffers.at[i])};
        VEC_PUSH(arena, &memory->peak, part);
    }
}

static void schedule_entry(struct lowering *l, const struct hlo_entry *entry)
{
    struct arena *arena = l->module->arena;
    struct buffer *state = ARENA_ARRAY(arena, struct buffer, l->module->variables.count);
    for (int i = 0; i < l->module->variables.count; i++)
        state[i] =
            (struct buffer){.kind = BUFFER_STATE,
                            .id = i,
                            .bytes = (int64_t)literal_bytes(l->module->variables.at[i].initial),
                            .offset = l->program.memory.variable_offsets[i]};
    int inputs = entry->input_names.count;
    struct place *parameters = interface_places(
        l, &entry->graph->parameters, (struct buffer){.kind = BUFFER_INPUT, .argument = 1}, state);
    struct place *slots =
        interface_places(l, &entry->graph->results,
                         (struct buffer){.kind = BUFFER_OUTPUT, .argument = 1 + inputs}, state);

    struct scheduler s = {.arena = arena, .cache = l->cache};
    bool io_in_arena = l->cache->options->io_in_arena;
    for (int i = 0; io_in_arena && i < inputs; i++)
        parameters[i] = scratch_place(&s, entry->graph->parameters.at[i]);
    for (int i = 0; io_in_arena && i < entry->output_names.count; i++)
        slots[i].address.buffer = NULL;
    schedule_graph(&s, entry->graph, parameters, slots);
    for (int i = 0; i < entry->output_names.count; i++)
        schedule_keep(&s, slots[i].address.buffer);
    s.schedule.parameters = parameters;
    s.schedule.results = slots;
    VEC_PUSH(arena, &l->program.schedules, arena_copy(arena, &s.schedule, sizeof s.schedule));
    for (int i = 0; i < s.schedule.steps.count; i++) {
        const struct schedule_step *step = &s.schedule.steps.at[i];
        if (step->kind == STEP_CALL || step->kind == STEP_SPLIT_CALL)
            VEC_PUSH(arena, &l->program.calls,
                     ((struct kernel_call){step->kernel, step->body, l->entry, step}));
    }
}

/* A model with no kernel still has one counter, so that the header's readers stay in bounds. */
static void reserve_counters(struct program *program)
{
    struct memory_layout *memory = &program->memory;
    memory->counted = program->calls;
    memory->counters_offset = round_up(memory->state_bytes, sizeof(uint64_t));
    memory->state_bytes = memory->counters_offset +
                          max64(program->calls.count, 1) * (int64_t)sizeof(struct kernel_counter);
}

static void plan_entry(struct lowering *l, const struct hlo_entry *entry,
                       const struct schedule *schedule)
{
    struct arena *arena = l->module->arena;
    struct memory_layout *memory = &l->program.memory;
    int64_t start = max64(memory->state_bytes, memory->scratch_offset);
    int64_t end = plan_memory(arena, schedule, start, memory->arena_align);
    if (end > memory->arena_bytes) {
        memory->arena_bytes = end;
        describe_peak(arena, memory, entry, schedule);
    }
    if (l->cache->options->io_in_arena)
        memory->tensor_offsets[l->entry] =
            offsets_of(arena, entry, schedule->parameters, schedule->results);
}

struct variant lower_variant(const struct hlo_module *module, struct kernel_cache *cache,
                             const struct program_symbols *symbols, struct memory_layout state)
{
    struct lowering l = {
        .module = module, .cache = cache, .program = {.code = cache->code, .memory = state}};
    if (cache->options->io_in_arena)
        l.program.memory.tensor_offsets =
            ARENA_ARRAY(module->arena, int64_t *, module->entries.count);
    for (l.entry = 0; l.entry < module->entries.count; l.entry++)
        schedule_entry(&l, module->entries.at[l.entry]);
    if (symbols->clock)
        reserve_counters(&l.program);
    reserve_for_ways(&l.program.memory, cache->options);
    for (l.entry = 0; l.entry < module->entries.count; l.entry++)
        plan_entry(&l, module->entries.at[l.entry], l.program.schedules.at[l.entry]);

    int count = module->entries.count;
    struct loop_function **serial =
        write_entries(module, &l.program, cache, symbols->clock, FORM_SERIAL);
    const struct entry_ways *ways = add_entry_ways(&l.program, cache->options, serial, count);
    for (int entry = 0; entry < count; entry++)
        serial[entry] = ways[entry].functions[WAY_PLAIN];
    struct variant variant = {l.program, {serial}, ways};
    if (cache->options->threads > 0)
        variant.entries[FORM_PARALLEL] =
            write_entries(module, &l.program, cache, symbols->clock, FORM_PARALLEL);
    return variant;
}
