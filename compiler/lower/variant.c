/* Schedules each entry point, plans the arena, and writes the calls of the kernels. */
#include "lower/variant.h"

#include "lower/counters.h"
#include "lower/parallel.h"
#include "lower/profile.h"
#include "lower/scheduler.h"
#include "lower/shared_weights.h"
#include "passes/band_form.h"
#include "support/integer.h"
#include "support/text.h"

/* LLVM's time grows with the square of a function's length, so a long schedule is cut into parts.
 */
enum { MOST_UNCUT_STEPS = 1024, PART_STEPS = 64 };

struct lowering {
    const struct hlo_module *module;
    struct kernel_library *library;
    struct program program;
    int entry; /* being lowered */
    const char *clock;

    /* The function being written. */
    struct loop_value **buffers; /* the arena, the inputs and the outputs */
    struct part *part;           /* NULL in the entry point itself */
    struct parallel_caller caller;
    int call; /* the next, among the program's */
};

/* A function for some of the steps. It takes only the tensors that those use. */
struct part {
    loop_value_list passed;
    struct map arguments; /* by the number of the entry point's buffer */
};

static struct loop_value *pass_to_part(struct part *part, struct loop_builder *b,
                                       struct loop_value *outer)
{
    VEC_PUSH(b->arena, &part->passed, outer);
    struct loop_value *inner = loop_argument(b, LOOP_POINTER);
    inner->number = outer->number;
    return inner;
}

static struct loop_value *buffer_pointer(const struct lowering *l, struct loop_builder *b,
                                         int number)
{
    if (!l->part)
        return l->buffers[number];
    void **slot = map_slot(b->arena, &l->part->arguments, &number, sizeof number);
    if (!*slot)
        *slot = pass_to_part(l->part, b, l->buffers[number]);
    return *slot;
}

static struct loop_value *pointer_to(struct lowering *l, struct loop_builder *b,
                                     struct address address)
{
    const struct buffer *buffer = address.buffer;
    struct loop_value *base = buffer->literal ? constant_pointer(l->library, b, buffer->literal,
                                                                 l->program.memory.arena_align)
                                              : buffer_pointer(l, b, buffer->argument);
    return loop_offset(b, base, loop_index(b, buffer->offset + address.offset));
}

static void emit_trace(struct lowering *l, struct loop_builder *b, int slot,
                       const struct place *place)
{
    struct loop_value *arguments[] = {buffer_pointer(l, b, 0), entry_status(b, l->call),
                                      entry_status(b, slot), pointer_to(l, b, place->address)};
    loop_external(b, l->library->options->trace_hook, arguments, (int)COUNT_OF(arguments));
}

static struct loop_value *counter_of_call(const struct lowering *l, struct loop_builder *b)
{
    int64_t offset = l->call * (int64_t)sizeof(struct kernel_counter);
    return loop_offset(b, buffer_pointer(l, b, 0),
                       loop_index(b, l->program.memory.counters_offset + offset));
}

static void emit_call(struct lowering *l, struct loop_builder *b, const struct step *step,
                      struct loop_value **pointers)
{
    bool is_traced = l->library->options->trace_hook && !l->caller.pool;
    for (int i = 0; is_traced && i < step->body->parameters.count; i++)
        emit_trace(l, b, i, &step->operands[i]);
    struct loop_value *start = l->clock ? counters_read_clock(b, l->clock) : NULL;
    if (step->kind == STEP_SHARE)
        call_shared_kernel(b, &l->caller, step->kernel, pointers);
    else
        loop_call(b, step->kernel, pointers);
    if (start)
        counters_add_call(b, l->clock, start, counter_of_call(l, b));
    if (is_traced)
        emit_trace(l, b, step->body->parameters.count, step->result);
    l->call++;
}

static void emit_step(struct lowering *l, struct loop_builder *b, const struct step *step)
{
    struct loop_value **pointers = ARENA_ARRAY(b->arena, struct loop_value *, step->address_count);
    for (int i = 0; i < step->address_count; i++)
        pointers[i] = pointer_to(l, b, step->addresses[i]);
    struct loop_type flag = {DTYPE_BOOL, 1}, number = {DTYPE_S32, 1};
    switch (step->kind) {
    case STEP_CALL:
    case STEP_SHARE:
        emit_call(l, b, step, pointers);
        break;
    case STEP_COPY:
        loop_copy(b, pointers[0], pointers[1], step->number);
        break;
    case STEP_CHECK:
        loop_if(b, loop_with_int(b, LOOP_XOR, loop_load(b, flag, pointers[0], 0), 1));
        loop_return(b, entry_status(b, step->number));
        loop_end(b);
        break;
    case STEP_WATCH:
        loop_external(
            b, WATCH_HOOK,
            (struct loop_value *[]){l->buffers[0], entry_status(b, step->number), pointers[0]}, 3);
        break;
    case STEP_WHILE:
        loop_repeat(b);
        loop_break_unless(b, loop_load(b, flag, pointers[0], 0));
        break;
    case STEP_IF:
        loop_if(b, loop_with_int(b, LOOP_EQ, loop_load(b, number, pointers[0], 0), step->number));
        break;
    case STEP_ELSE:
        loop_else(b);
        break;
    case STEP_END:
        loop_end(b);
        break;
    }
}

/* `pool` is NULL in the serial form. */
static void begin_calls(struct lowering *l, struct loop_builder *b, struct loop_value *pool)
{
    l->caller = (struct parallel_caller){.library = l->library, .pool = pool};
    if (pool)
        l->caller.pointers =
            loop_stack(b, (int64_t)MOST_SHARED_POINTERS * b->target->pointer_bytes);
}

/* How many of the steps fit in a part, with no loop or branch left open. */
static int part_length(const struct step *steps, int count)
{
    int length = 0, depth = 0;
    for (int i = 0; i < min64(count, PART_STEPS); i++) {
        enum step_kind kind = steps[i].kind;
        if (depth == 0 && (kind == STEP_ELSE || kind == STEP_END))
            break;
        depth += (kind == STEP_WHILE || kind == STEP_IF) - (kind == STEP_END);
        if (depth == 0)
            length = i + 1;
    }
    return length;
}

static void emit_part(struct lowering *l, struct loop_builder *outer, const struct step *steps,
                      int count)
{
    struct parallel_caller caller = l->caller;
    struct part part = {0};
    struct loop_builder b = entry_begin(l->library->code, outer->target, 0);
    l->part = &part;
    begin_calls(l, &b, caller.pool ? pass_to_part(&part, &b, caller.pool) : NULL);
    for (int i = 0; i < count; i++)
        emit_step(l, &b, &steps[i]);
    entry_call(outer, entry_end(l->library->code, &b, "part"), part.passed.at);
    l->part = NULL;
    l->caller = caller;
}

static void emit_steps(struct lowering *l, struct loop_builder *b, const struct step *steps,
                       int count)
{
    for (int at = 0; at < count;) {
        int length = count > MOST_UNCUT_STEPS ? part_length(steps + at, count - at) : 0;
        if (length > 0)
            emit_part(l, b, steps + at, length);
        else
            emit_step(l, b, &steps[at]);
        at += length ? length : 1;
    }
}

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

static void describe_peak(struct arena *arena, struct memory_layout *memory,
                          const struct hlo_entry *entry, const struct schedule *schedule)
{
    buffer_list buffers = peak_buffers(arena, schedule);
    memory->peak.count = 0;
    for (int i = 0; i < buffers.count; i++) {
        struct peak_part part = {buffers.at[i]->bytes,
                                 describe_buffer(arena, entry, schedule, buffers.at[i])};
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

    struct scheduler s = {.arena = arena, .library = l->library};
    bool io_in_arena = l->library->options->io_in_arena;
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
        const struct step *step = &s.schedule.steps.at[i];
        if (step->kind == STEP_CALL || step->kind == STEP_SHARE)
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
    int64_t end = plan_memory(arena, schedule, memory->state_bytes, memory->arena_align);
    if (end > memory->arena_bytes) {
        memory->arena_bytes = end;
        describe_peak(arena, memory, entry, schedule);
    }
    if (l->library->options->io_in_arena)
        memory->tensor_offsets[l->entry] =
            offsets_of(arena, entry, schedule->parameters, schedule->results);
}

/* The code knows the offsets, so it would silently ignore a tensor that lay anywhere else. */
static void refuse_misplaced_tensors(struct lowering *l, struct loop_builder *b)
{
    const struct hlo_entry *entry = l->module->entries.at[l->entry];
    for (int i = 0; i < entry_tensor_count(entry); i++) {
        if (hlo_count(entry_tensor(entry, i)) == 0)
            continue;
        struct loop_value *offset =
            loop_binary(b, LOOP_SUB, loop_convert(b, l->buffers[1 + i], b->index_type),
                        loop_convert(b, l->buffers[0], b->index_type));
        loop_if(b,
                loop_with_int(b, LOOP_NE, offset, l->program.memory.tensor_offsets[l->entry][i]));
        loop_return(b, entry_status(b, HLO_FAILURE_INVALID_ARGUMENT));
        loop_end(b);
    }
}

static struct loop_function *emit_entry(struct lowering *l, enum entry_form form)
{
    const struct schedule *schedule = l->program.schedules.at[l->entry];
    int pointers = (int)form + 1 + entry_tensor_count(l->module->entries.at[l->entry]);
    struct loop_builder b = entry_begin(l->library->code, l->library->options->target, pointers);
    l->buffers = b.function->arguments.at + form;
    l->buffers[0]->number = l->program.memory.arena_align;
    begin_calls(l, &b, form == FORM_PARALLEL ? b.function->arguments.at[0] : NULL);
    if (l->library->options->io_in_arena)
        refuse_misplaced_tensors(l, &b);
    emit_steps(l, &b, schedule->steps.at, schedule->steps.count);
    return entry_end(l->library->code, &b, "steps");
}

static struct loop_function **emit_entries(struct lowering *l, enum entry_form form)
{
    int count = l->module->entries.count;
    struct loop_function **functions = ARENA_ARRAY(l->module->arena, struct loop_function *, count);
    l->call = 0;
    for (l->entry = 0; l->entry < count; l->entry++)
        functions[l->entry] = emit_entry(l, form);
    return functions;
}

struct variant lower_variant(const struct hlo_module *module, struct kernel_library *library,
                             const struct program_symbols *symbols, struct memory_layout state)
{
    struct lowering l = {.module = module,
                         .library = library,
                         .program = {.code = library->code, .memory = state},
                         .clock = symbols->clock};
    if (library->options->io_in_arena)
        l.program.memory.tensor_offsets =
            ARENA_ARRAY(module->arena, int64_t *, module->entries.count);
    for (l.entry = 0; l.entry < module->entries.count; l.entry++)
        schedule_entry(&l, module->entries.at[l.entry]);
    if (l.clock)
        reserve_counters(&l.program);
    for (l.entry = 0; l.entry < module->entries.count; l.entry++)
        plan_entry(&l, module->entries.at[l.entry], l.program.schedules.at[l.entry]);

    struct variant variant = {l.program, {emit_entries(&l, FORM_SERIAL)}};
    if (library->options->threads > 0)
        variant.entries[FORM_PARALLEL] = emit_entries(&l, FORM_PARALLEL);
    return variant;
}
