#include "lower/program/entry_code.h"

#include "hlo/entry_sizes.h"
#include "lower/kernels/description.h"
#include "lower/program/constants.h"
#include "lower/program/counters.h"
#include "lower/program/entry_sized.h"
#include "lower/program/parallel.h"
#include "lower/schedule/steps.h"
#include "support/integer.h"

/* LLVM's time grows with the square of a function's length, so a long one is cut into parts. */
enum { MOST_UNCUT_LENGTH = 4096, PART_LENGTH = 256 };

struct writer {
    const struct hlo_module *module;
    const struct program *program;
    struct kernel_cache *cache;
    const char *clock;
    int entry;
    const char *reader; /* the node of the step being written, or NULL */
    int call;           /* the next, among the program's */

    /* The entry point's arena, inputs and outputs. A step reaches them by buffer_pointer. */
    struct loop_value **buffers;
    int scratch; /* the number of one more of those, where the scratch memory lies apart; else 0 */
    struct part *part; /* NULL in the entry point itself */
    struct parallel_caller caller;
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

static struct loop_value *buffer_pointer(const struct writer *w, struct loop_builder *b, int number)
{
    if (!w->part)
        return w->buffers[number];
    void **slot = map_slot(b->arena, &w->part->arguments, &number, sizeof number);
    if (!*slot)
        *slot = pass_to_part(w->part, b, w->buffers[number]);
    return *slot;
}

/* From an offset in the arena. An empty buffer has none of its own. */
static int64_t scratch_offset(const struct writer *w, int64_t offset)
{
    return w->scratch ? max64(offset - w->program->memory.scratch_offset, 0) : offset;
}

static struct loop_value *scratch_pointer(const struct writer *w, struct loop_builder *b,
                                          int64_t offset)
{
    struct loop_value *base = buffer_pointer(w, b, w->scratch);
    return loop_offset(b, base, loop_index(b, scratch_offset(w, offset)));
}

static struct loop_value *pointer_to(struct writer *w, struct loop_builder *b,
                                     struct address address)
{
    const struct buffer *buffer = address.buffer;
    if (buffer->kind == BUFFER_SCRATCH)
        return scratch_pointer(w, b, buffer->offset + address.offset);
    struct loop_value *base = buffer->literal
                                  ? constant_pointer(w->cache, b, buffer->literal,
                                                     w->program->memory.arena_align, w->reader)
                                  : buffer_pointer(w, b, buffer->argument);
    return loop_offset(b, base, loop_index(b, buffer->offset + address.offset));
}

static void emit_trace(struct writer *w, struct loop_builder *b, int slot,
                       const struct place *place)
{
    struct loop_value *arguments[] = {buffer_pointer(w, b, 0), entry_status(b, w->call),
                                      entry_status(b, slot), pointer_to(w, b, place->address)};
    loop_external(b, w->cache->options->trace_hook, arguments, (int)COUNT_OF(arguments));
}

static struct loop_value *counter_of_call(const struct writer *w, struct loop_builder *b)
{
    int64_t offset = w->call * (int64_t)sizeof(struct kernel_counter);
    return loop_offset(b, buffer_pointer(w, b, 0),
                       loop_index(b, w->program->memory.counters_offset + offset));
}

static void emit_call(struct writer *w, struct loop_builder *b, const struct schedule_step *step,
                      struct loop_value **pointers)
{
    bool is_traced = w->cache->options->trace_hook && !w->caller.pool;
    for (int i = 0; is_traced && i < step->body->parameters.count; i++)
        emit_trace(w, b, i, &step->operands[i]);
    struct loop_value *start = w->clock ? counters_read_clock(b, w->clock) : NULL;
    if (step->kind == STEP_SPLIT_CALL)
        call_split_kernel(b, &w->caller, step->kernel, pointers);
    else
        loop_call(b, step->kernel, pointers);
    if (start)
        counters_add_call(b, w->clock, start, counter_of_call(w, b));
    if (is_traced)
        emit_trace(w, b, step->body->parameters.count, step->result);
    w->call++;
}

static void emit_step(struct writer *w, struct loop_builder *b, const struct schedule_step *step)
{
    bool is_call = step->kind == STEP_CALL || step->kind == STEP_SPLIT_CALL;
    w->reader = is_call ? kernel_first_source(b->arena, step->body) : NULL;
    struct loop_value **pointers = ARENA_ARRAY(b->arena, struct loop_value *, step->address_count);
    for (int i = 0; i < step->address_count; i++)
        pointers[i] = pointer_to(w, b, step->addresses[i]);
    struct loop_type flag = {DTYPE_BOOL, 1}, number = {DTYPE_S32, 1};
    switch (step->kind) {
    case STEP_CALL:
    case STEP_SPLIT_CALL:
        emit_call(w, b, step, pointers);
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
        loop_external(b, WATCH_HOOK,
                      (struct loop_value *[]){buffer_pointer(w, b, 0),
                                              entry_status(b, step->number), pointers[0]},
                      3);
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
static void begin_calls(struct writer *w, struct loop_builder *b, struct loop_value *pool)
{
    w->caller = (struct parallel_caller){.cache = w->cache, .pool = pool};
    if (pool)
        w->caller.pointers = loop_stack(b, (int64_t)MOST_TASK_POINTERS * b->target->pointer_bytes);
}

static int length_of(const struct schedule_step *step)
{
    return 1 + step->address_count;
}

/* How many of the steps fit in a part, with no loop or branch left open. */
static int steps_of_part(const struct schedule_step *steps, int count)
{
    int taken = 0, depth = 0;
    for (int i = 0, length = 0; i < count && length < PART_LENGTH;
         length += length_of(&steps[i++])) {
        enum step_kind kind = steps[i].kind;
        if (depth == 0 && (kind == STEP_ELSE || kind == STEP_END))
            break;
        depth += (kind == STEP_WHILE || kind == STEP_IF) - (kind == STEP_END);
        if (depth == 0)
            taken = i + 1;
    }
    return taken;
}

static void emit_part(struct writer *w, struct loop_builder *outer,
                      const struct schedule_step *steps, int count)
{
    struct parallel_caller caller = w->caller;
    struct part part = {0};
    struct loop_builder b = entry_begin(w->cache->code, outer->target, 0);
    w->part = &part;
    begin_calls(w, &b, caller.pool ? pass_to_part(&part, &b, caller.pool) : NULL);
    for (int i = 0; i < count; i++)
        emit_step(w, &b, &steps[i]);
    entry_call(outer, entry_end(w->cache->code, &b, "part"), part.passed.at);
    w->part = NULL;
    w->caller = caller;
}

static void emit_steps(struct writer *w, struct loop_builder *b, const struct schedule_step *steps,
                       int count)
{
    int64_t length = 0;
    for (int at = 0; at < count; at++)
        length += length_of(&steps[at]);
    for (int at = 0; at < count;) {
        int taken = length > MOST_UNCUT_LENGTH ? steps_of_part(steps + at, count - at) : 0;
        if (taken > 0)
            emit_part(w, b, steps + at, taken);
        else
            emit_step(w, b, &steps[at]);
        at += taken ? taken : 1;
    }
}

/* Among an entry's inputs, and then its outputs. */
static bool holds_sizes(const struct hlo_entry *entry, int index)
{
    int inputs = entry->input_names.count;
    return index < inputs ? index >= entry_input_count(entry)
                          : index - inputs >= entry_output_count(entry);
}

/* With the tensors in the arena, the steps keep their sizes there too, but a caller need not. */
static void exchange_sizes(struct writer *w, struct loop_builder *b, bool of_inputs)
{
    const struct hlo_entry *entry = w->module->entries.at[w->entry];
    for (int i = 0; i < entry_tensor_count(entry); i++) {
        if (!holds_sizes(entry, i) || of_inputs != (i < entry->input_names.count))
            continue;
        struct loop_value *outside = w->buffers[1 + i];
        struct loop_value *inside =
            scratch_pointer(w, b, w->program->memory.tensor_offsets[w->entry][i]);
        entry_copy_sizes(b, of_inputs ? inside : outside, of_inputs ? outside : inside,
                         hlo_count(entry_tensor(entry, i)));
    }
}

/* The code knows the offsets, so it would silently ignore a tensor that lay anywhere else. */
static void refuse_misplaced_tensors(struct writer *w, struct loop_builder *b)
{
    const struct hlo_entry *entry = w->module->entries.at[w->entry];
    for (int i = 0; i < entry_tensor_count(entry); i++) {
        if (hlo_count(entry_tensor(entry, i)) == 0 || holds_sizes(entry, i))
            continue;
        struct loop_value *offset =
            loop_binary(b, LOOP_SUB, loop_convert(b, w->buffers[1 + i], b->index_type),
                        loop_convert(b, w->buffers[w->scratch], b->index_type));
        int64_t wanted = scratch_offset(w, w->program->memory.tensor_offsets[w->entry][i]);
        entry_fail_if(b, loop_with_int(b, LOOP_NE, offset, wanted), HLO_FAILURE_INVALID_ARGUMENT);
    }
}

static struct loop_function *emit_entry(struct writer *w, enum entry_form form)
{
    const struct schedule *schedule = w->program->schedules.at[w->entry];
    const struct hlo_entry *entry = w->module->entries.at[w->entry];
    int tensors = entry_tensor_count(entry);
    bool has_scratch = w->cache->options->separates_scratch && form == FORM_SERIAL;
    int pointers = (int)form + 1 + has_scratch + tensors;
    struct loop_builder b = entry_begin(w->cache->code, w->cache->options->target, pointers);
    struct loop_value **arguments = b.function->arguments.at + form;
    w->buffers = ARENA_ARRAY(b.arena, struct loop_value *, tensors + 2);
    w->scratch = has_scratch ? tensors + 1 : 0;
    w->buffers[0] = arguments[0];
    w->buffers[w->scratch] = arguments[has_scratch];
    for (int i = 1; i <= tensors; i++)
        w->buffers[i] = arguments[has_scratch + i];
    w->buffers[0]->number = w->buffers[w->scratch]->number = w->program->memory.arena_align;
    if (has_scratch)
        entry_refuse_misaligned(&b, w->buffers[w->scratch], w->program->memory.arena_align);
    begin_calls(w, &b, form == FORM_PARALLEL ? b.function->arguments.at[0] : NULL);
    if (entry->input_sizes)
        entry_check_sizes(&b, entry, w->buffers + 1 + entry_input_count(entry));
    if (w->cache->options->io_in_arena) {
        refuse_misplaced_tensors(w, &b);
        exchange_sizes(w, &b, true);
    }
    emit_steps(w, &b, schedule->steps.at, schedule->steps.count);
    if (w->cache->options->io_in_arena)
        exchange_sizes(w, &b, false);
    return entry_end(w->cache->code, &b, "steps");
}

struct loop_function **write_entries(const struct hlo_module *module, const struct program *program,
                                     struct kernel_cache *cache, const char *clock,
                                     enum entry_form form)
{
    struct writer w = {.module = module, .program = program, .cache = cache, .clock = clock};
    struct loop_function **functions =
        ARENA_ARRAY(module->arena, struct loop_function *, module->entries.count);
    for (; w.entry < module->entries.count; w.entry++)
        functions[w.entry] = emit_entry(&w, form);
    return functions;
}
