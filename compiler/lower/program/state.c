#include "lower/program/state.h"

#include "lower/alignment.h"
#include "lower/program/constants.h"
#include "lower/program/cpu_choice.h"
#include "lower/program/seed.h"
#include "support/integer.h"

#include <string.h>

enum {
    CLEARED_AT_ONCE = 16,
    SHORTEST_PATTERN = 32, /* in bytes; a shorter one is taken several times over */
    FEWEST_REPEATS = 4,
};

struct memory_layout lay_out_state(const struct hlo_module *module, const struct cpu_plan *cpus)
{
    struct memory_layout memory = {
        .variable_offsets = ARENA_ARRAY(module->arena, int64_t, module->variables.count)};
    for (int i = 0; i < cpus->variants.count; i++)
        memory.arena_align = max64(memory.arena_align, memory_align(&cpus->variants.at[i].target));
    for (int i = 0; i < module->variables.count; i++) {
        int64_t bytes = (int64_t)literal_bytes(module->variables.at[i].initial);
        memory.variable_offsets[i] =
            round_up(memory.state_bytes, buffer_align(bytes, memory.arena_align));
        memory.state_bytes = memory.variable_offsets[i] + bytes;
    }
    if (cpus->chooses) {
        memory.cpu_choice_offset = round_up(memory.state_bytes, CPU_CHOICE_BYTES);
        memory.state_bytes = memory.cpu_choice_offset + CPU_CHOICE_BYTES;
    }
    return memory;
}

/* The length of a pattern that the bytes repeat, as the frames of a stream do, or 0. */
static int64_t pattern_bytes(const char *bytes, int64_t count)
{
    for (int64_t length = SHORTEST_PATTERN; length <= count / FEWEST_REPEATS; length++)
        if (count % length == 0 && memcmp(bytes, bytes + length, (size_t)(count - length)) == 0)
            return length;
    return 0;
}

static void emit_copies(struct kernel_cache *cache, struct loop_builder *b, struct loop_value *to,
                        const struct literal *initial, int64_t most_align, const char *name)
{
    int64_t count = (int64_t)literal_bytes(initial), length = pattern_bytes(initial->data, count);
    if (length == 0) {
        loop_copy(b, to, constant_pointer(cache, b, initial, most_align, name), count);
        return;
    }
    struct literal *pattern = literal_new(cache->code->arena, DTYPE_U8, DIMS(length));
    memcpy(pattern->data, initial->data, (size_t)length);
    struct loop_value *from = constant_pointer(cache, b, pattern, most_align, name);
    struct loop_value *at = loop_for(b, loop_index(b, 0), loop_index(b, count), length);
    loop_copy(b, loop_offset(b, to, at), from, length);
    loop_end(b);
}

/* Zeros take no room among the weights, and a pattern takes it once. */
static void emit_initial_value(struct kernel_cache *cache, struct loop_builder *b, int64_t offset,
                               const struct literal *initial, int64_t most_align, const char *name)
{
    struct loop_value *to = loop_offset(b, b->function->arguments.at[0], loop_index(b, offset));
    struct literal bytes = {DTYPE_U8, .count = (int64_t)literal_bytes(initial),
                            .data = initial->data};
    int64_t cleared = literal_is_uniform(&bytes) && literal_int(&bytes, 0) == 0 ? bytes.count : 0;
    if (cleared < CLEARED_AT_ONCE) {
        emit_copies(cache, b, to, initial, most_align, name);
        return;
    }
    struct loop_value *zeros = loop_int(b, (struct loop_type){DTYPE_U8, CLEARED_AT_ONCE}, 0);
    struct loop_value *at =
        loop_for(b, loop_index(b, 0), loop_index(b, cleared - CLEARED_AT_ONCE), CLEARED_AT_ONCE);
    loop_store(b, zeros, loop_offset(b, to, at), 0);
    loop_end(b);
    loop_store(b, zeros, to, cleared - CLEARED_AT_ONCE);
}

void add_init(const struct hlo_module *module, struct kernel_cache *cache,
              const struct program_symbols *symbols, const struct memory_layout *memory,
              const struct loop_function *check_cpu)
{
    struct loop_builder b = entry_begin(cache->code, cache->options->target, 1);
    struct loop_value *arena = b.function->arguments.at[0];
    entry_refuse_misaligned(&b, arena, memory->arena_align);
    if (check_cpu)
        entry_call(&b, check_cpu, &arena);
    for (int i = 0; i < module->variables.count; i++)
        emit_initial_value(cache, &b, memory->variable_offsets[i], module->variables.at[i].initial,
                           memory->arena_align, module->variables.at[i].name);
    if (memory->slice_work)
        loop_store(&b, entry_status(&b, 0), arena, memory->running_offset);
    if (symbols->clock) {
        struct dims bytes = DIMS(memory->state_bytes - memory->counters_offset);
        emit_initial_value(cache, &b, memory->counters_offset,
                           literal_new(b.arena, DTYPE_U8, bytes), memory->arena_align, NULL);
    }
    if (symbols->seed)
        emit_drawn_seed(&b, module, memory);
    entry_export(entry_end(cache->code, &b, "init"), symbols->init);
    if (symbols->seed)
        add_seed_function(cache->code, b.target, module, memory, symbols->seed);
}
