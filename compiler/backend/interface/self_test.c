#include "backend/interface/self_test.h"

#include "backend/interface/known_answer.h"
#include "backend/interface/weights_check.h"
#include "lower/program/entry_points.h"
#include "support/integer.h"

#include <tfcc_rt.h>

enum { SIZE_BYTES = sizeof(int64_t) };

struct writer {
    struct loop_module *code;
    const struct interface *interface;
    struct loop_builder b;
};

static struct loop_value *address_of(struct loop_module *code, struct loop_builder *b,
                                     const struct literal *literal, const char *name)
{
    return loop_address(
        b, loop_add_named(code, literal, dtype_bytes(dtype_part(literal->type)), name));
}

static void fill_input(struct writer *w, struct loop_value *input, int64_t bytes,
                       const struct literal *pattern)
{
    struct loop_builder *b = &w->b;
    if (bytes == 0)
        return;
    int64_t period = (int64_t)literal_bytes(pattern), rest = bytes % period;
    struct loop_value *from = address_of(w->code, b, pattern, "self_test_input");
    struct loop_value *end = loop_index(b, bytes - rest);
    struct loop_value *at = loop_for(b, loop_index(b, 0), end, period);
    loop_copy(b, loop_offset(b, input, at), from, period);
    loop_end(b);
    if (rest > 0)
        loop_copy(b, loop_offset(b, input, end), from, rest);
}

static void return_if(struct loop_builder *b, struct loop_value *condition, enum tfcc_status status)
{
    loop_if(b, condition);
    loop_return(b, entry_status(b, status));
    loop_end(b);
}

/* It compares by integers alone, since the FPU is among what is tested. */
static void check_output(struct writer *w, struct loop_value *output, struct known_output known)
{
    struct loop_builder *b = &w->b;
    if (known.ranges->count == 0)
        return;
    struct loop_type type = {known.ranges->type, 1};
    int64_t bytes = dtype_bytes(type.element), sign_place = 8 * bytes - 1;
    struct loop_value *ranges = address_of(w->code, b, known.ranges, "self_test_answer");
    struct loop_value *at =
        loop_for(b, loop_index(b, 0), loop_index(b, known.ranges->count / 2), 1);
    struct loop_value *place = loop_with_int(b, LOOP_MUL, at, known.stride * bytes);
    struct loop_value *rank = loop_load(b, type, loop_offset(b, output, place), 0);
    if (known.is_float) {
        struct loop_value *sign = loop_with_int(b, LOOP_SHR, rank, sign_place);
        int64_t others = (int64_t)((UINT64_C(1) << sign_place) - 1);
        rank = loop_binary(b, LOOP_XOR, rank, loop_with_int(b, LOOP_MUL, sign, others));
    }
    struct loop_value *range = loop_offset(b, ranges, loop_with_int(b, LOOP_MUL, at, 2 * bytes));
    struct loop_value *above = loop_binary(b, LOOP_SUB, rank, loop_load(b, type, range, 0));
    return_if(b, loop_binary(b, LOOP_LT, loop_load(b, type, range, bytes), above),
              TFCC_ERROR_WRONG_ANSWER);
    loop_end(b);
}

/* Room on the stack for a size that the run gives back. */
static struct loop_value *room_for_size(struct loop_builder *b)
{
    struct loop_value *room = loop_stack(b, (int64_t)2 * SIZE_BYTES);
    struct loop_value *gap = loop_unary(b, LOOP_NEG, loop_convert(b, room, b->index_type));
    return loop_offset(b, room, loop_with_int(b, LOOP_AND, gap, SIZE_BYTES - 1));
}

/* Takes (arena, inputs[], outputs[]), and an arena whose state is fresh. */
static const struct loop_function *add_answer_check(struct writer *w, const struct target *target,
                                                    struct known_answer answer)
{
    struct loop_builder *b = &w->b;
    const struct interface_entry *entry = &w->interface->entries.at[0];
    *b = entry_begin(w->code, target, 3);
    struct loop_value **own = b->function->arguments.at;
    loop_value_list arguments = {0};
    VEC_PUSH(b->arena, &arguments, own[0]);
    for (int64_t i = 0; i < entry->inputs.count; i++) {
        struct loop_value *input = loop_load(b, LOOP_POINTER, own[1], i * target->pointer_bytes);
        fill_input(w, input, entry->inputs.at[i].bytes, answer.patterns[i]);
        VEC_PUSH(b->arena, &arguments, input);
    }
    int size = 0;
    for (; size < entry->sizes.count && entry->sizes.at[size].is_given; size++)
        VEC_PUSH(b->arena, &arguments,
                 loop_int(b, (struct loop_type){DTYPE_S64, 1}, entry->sizes.at[size].range.most));
    int first_output = arguments.count;
    for (int64_t i = 0; i < entry->outputs.count; i++)
        VEC_PUSH(b->arena, &arguments,
                 loop_load(b, LOOP_POINTER, own[2], i * target->pointer_bytes));
    for (; size < entry->sizes.count; size++)
        VEC_PUSH(b->arena, &arguments, room_for_size(b));

    entry_call(b, loop_find_function(w->code, w->interface->symbols.entries[0].run), arguments.at);
    for (int i = 0; i < entry->outputs.count; i++)
        check_output(w, arguments.at[first_output + i], answer.outputs[i]);
    return entry_end(w->code, b, "answer");
}

void self_test_add(const struct program *program, struct interface *interface,
                   const struct hlo_module *module, const struct target *target)
{
    struct loop_module *code = program->code;
    struct program_symbols *symbols = &interface->symbols;
    const struct loop_function *init = loop_find_function(code, symbols->init);
    int first_added = code->functions.count;
    symbols->check_weights = text_format(code->arena, "%s_check_weights", interface->name);
    symbols->self_test = text_format(code->arena, "%s_self_test", interface->name);

    struct writer w = {.code = code, .interface = interface};
    const struct loop_function *check_answer =
        add_answer_check(&w, target, find_known_answer(module, &interface->entries.at[0]));
    const struct loop_function *check_weights =
        weights_check_add(code, target, symbols->check_weights);

    struct loop_builder b = entry_begin(code, target, 3);
    struct loop_value **arguments = b.function->arguments.at;
    entry_call(&b, check_weights, arguments);
    entry_call(&b, init, arguments);
    if (symbols->seed)
        entry_call(&b, loop_find_function(code, symbols->seed),
                   (struct loop_value *[]){arguments[0],
                                           loop_int(&b, (struct loop_type){DTYPE_U64, 1}, 0)});
    struct loop_value *status = loop_call(&b, check_answer, arguments);
    entry_call(&b, init, arguments);
    loop_return(&b, status);
    entry_export(entry_end(code, &b, "self_test"), symbols->self_test);

    /* They may run before init has checked the CPU. */
    for (int id = first_added; id < code->functions.count; id++)
        code->functions.at[id]->target = init->target;
}
