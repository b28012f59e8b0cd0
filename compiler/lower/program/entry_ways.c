#include "lower/program/entry_ways.h"

#include "loop/resumable.h"
#include "support/integer.h"

static const struct loop_type s32 = {DTYPE_S32, 1};

struct writer {
    struct loop_module *code;
    const struct memory_layout *memory;
    const struct lower_options *options;
    int64_t allowance;
    int64_t frame_offset; /* from the last pointer before the tensors */
};

void reserve_for_ways(struct memory_layout *memory, const struct lower_options *options)
{
    if (options->slice_work) {
        memory->running_offset = round_up(memory->state_bytes, sizeof(int32_t));
        memory->state_bytes = memory->running_offset + (int64_t)sizeof(int32_t);
    }
    if (options->separates_scratch)
        memory->scratch_offset = round_up(memory->state_bytes, memory->arena_align);
}

static struct loop_value *load_running(const struct writer *w, struct loop_builder *b)
{
    return loop_load(b, s32, b->function->arguments.at[0], w->memory->running_offset);
}

/* `number` is what marks this entry as the one that is running. */
static struct loop_function *add_slice(const struct writer *w, const struct loop_function *steps,
                                       int number)
{
    int count = steps->arguments.count - 2;
    struct loop_builder b = entry_begin(w->code, w->options->target, count);
    struct loop_value **arguments = ARENA_ARRAY(b.arena, struct loop_value *, count + 2);
    for (int i = 0; i < count; i++)
        arguments[i] = b.function->arguments.at[i];
    struct loop_value *scratch = arguments[w->options->separates_scratch];
    if (w->options->separates_scratch)
        entry_refuse_misaligned(&b, scratch, w->memory->arena_align);

    struct loop_value *running = load_running(w, &b);
    struct loop_value *is_busy = loop_with_int(&b, LOOP_NE, running, 0);
    entry_fail_if(&b,
                  loop_binary(&b, LOOP_AND, is_busy, loop_with_int(&b, LOOP_NE, running, number)),
                  HLO_FAILURE_INVALID_ARGUMENT);
    arguments[count] = loop_offset(&b, scratch, loop_index(&b, w->frame_offset));
    arguments[count + 1] = running;
    loop_store(&b, loop_int(&b, s32, w->allowance), arguments[count], ALLOWANCE_OFFSET);

    struct loop_value *status = loop_call(&b, steps, arguments);
    struct loop_value *goes_on = loop_with_int(&b, LOOP_EQ, status, STATUS_UNFINISHED);
    running = loop_with_int(&b, LOOP_MUL, loop_convert(&b, goes_on, DTYPE_S32), number);
    loop_store(&b, running, arguments[0], w->memory->running_offset);
    loop_return(&b, status);
    return entry_end(w->code, &b, "slice");
}

/* The kernels are there only once, so a whole run is all its slices. */
static struct loop_function *add_all_slices(const struct writer *w,
                                            const struct loop_function *slice)
{
    struct loop_builder b = entry_begin(w->code, w->options->target, slice->arguments.count);
    entry_fail_if(&b, loop_with_int(&b, LOOP_NE, load_running(w, &b), 0),
                  HLO_FAILURE_INVALID_ARGUMENT);
    struct loop_value *status = loop_local(&b, entry_status(&b, 0));
    loop_repeat(&b);
    loop_set(&b, status, loop_call(&b, slice, b.function->arguments.at));
    loop_break_unless(&b, loop_with_int(&b, LOOP_EQ, loop_get(&b, status), STATUS_UNFINISHED));
    loop_end(&b);
    loop_return(&b, loop_get(&b, status));
    return entry_end(w->code, &b, "slices");
}

/* Like `callee`, but it finds the state and the scratch memory in one arena. */
static struct loop_function *add_for_arena(const struct writer *w,
                                           const struct loop_function *callee)
{
    int count = callee->arguments.count;
    struct loop_builder b = entry_begin(w->code, w->options->target, count - 1);
    struct loop_value **arguments = ARENA_ARRAY(b.arena, struct loop_value *, count);
    arguments[0] = b.function->arguments.at[0];
    arguments[1] = loop_offset(&b, arguments[0], loop_index(&b, w->memory->scratch_offset));
    for (int i = 2; i < count; i++)
        arguments[i] = b.function->arguments.at[i - 1];
    loop_return(&b, loop_call(&b, callee, arguments));
    return entry_end(w->code, &b, "whole");
}

struct entry_ways *add_entry_ways(struct program *program, const struct lower_options *options,
                                  struct loop_function **steps, int count)
{
    struct memory_layout *memory = &program->memory;
    struct writer w = {program->code, memory, options, 0, 0};
    if (options->slice_work) {
        struct resumable_code resumable =
            loop_make_resumable(w.code, options->target, steps, count, options->slice_work);
        int64_t frame = round_up(memory->arena_bytes, FRAME_ALIGN);
        memory->arena_bytes = frame + resumable.frame_bytes;
        memory->slice_work = resumable.most_work;
        w.allowance = resumable.allowance;
        w.frame_offset = frame - memory->scratch_offset;
    }

    struct entry_ways *ways = ARENA_ARRAY(w.code->arena, struct entry_ways, count);
    for (int entry = 0; entry < count; entry++) {
        struct loop_function **own = ways[entry].functions;
        int way = options->separates_scratch ? WAY_WITH_SCRATCH : WAY_PLAIN;
        own[way] = steps[entry];
        if (options->slice_work) {
            own[way | WAY_SLICE] = add_slice(&w, steps[entry], entry + 1);
            own[way] = add_all_slices(&w, own[way | WAY_SLICE]);
        }
        if (options->separates_scratch)
            own[WAY_PLAIN] = add_for_arena(&w, own[WAY_WITH_SCRATCH]);
        if (options->separates_scratch && options->slice_work)
            own[WAY_SLICE] = add_for_arena(&w, own[WAY_WITH_SCRATCH | WAY_SLICE]);
    }
    return ways;
}
