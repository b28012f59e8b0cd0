/* Finds what each pointer is used for, so that C can give it a type, and `const`. */
#include "backend/c/writer.h"

#include <string.h>

struct survey {
    const struct c_file *file;
    struct c_pointee *pointees; /* by id */
    bool has_changed;
};

static void add_use(struct survey *s, const struct loop_value *pointer, struct c_pointee use)
{
    struct c_pointee *own = &s->pointees[pointer->id], old = *own;
    own->is_written |= use.is_written;
    own->is_mixed |= use.is_mixed || (own->type && use.type && own->type != use.type);
    own->type = own->type ? own->type : use.type;
    s->has_changed |=
        own->is_written != old.is_written || own->is_mixed != old.is_mixed || own->type != old.type;
}

/* A table of pointers has no element type. */
static struct c_pointee access_of(struct loop_type type, bool is_written)
{
    return (struct c_pointee){type.element, type.element == DTYPE_NONE, is_written};
}

struct c_pointee c_passed_as(const struct c_file *file, const struct loop_value *call, int index)
{
    if (call->op == LOOP_CALL)
        return file->pointees[call->callee->id][call->callee->arguments.at[index]->id];
    /* Of the runtime's functions, only those for BLIS have pointers that they only read. */
    bool is_factor = strstr(call->name, "tfcc_blis_") && index < call->operand_count - 1;
    return (struct c_pointee){.is_mixed = true, .is_written = !is_factor};
}

static struct c_pointee use_of(const struct survey *s, const struct loop_value *user, int index)
{
    switch (user->op) {
    case LOOP_LOAD:
        return access_of(user->type, false);
    case LOOP_STORE:
        return index == 0 ? access_of(user->operands[1]->type, true)
                          : (struct c_pointee){.is_mixed = true};
    case LOOP_COPY:
        return (struct c_pointee){.is_written = index == 0};
    case LOOP_CALL:
    case LOOP_EXTERNAL:
        return c_passed_as(s->file, user, index);
    case LOOP_SET:
        return s->pointees[user->operands[0]->id];
    default: /* nothing, unless it gives a pointer */
        return s->pointees[user->id];
    }
}

static void survey_block(struct survey *s, const loop_value_list *block)
{
    for (int at = block->count - 1; at >= 0; at--) {
        const struct loop_value *user = block->at[at];
        survey_block(s, &user->otherwise);
        survey_block(s, &user->body);
        for (int i = 0; i < user->operand_count; i++)
            if (user->operands[i]->type.element == DTYPE_NONE)
                add_use(s, user->operands[i], use_of(s, user, i));
    }
}

struct c_pointee *c_find_pointees(const struct c_file *file, const struct loop_function *function)
{
    struct survey s = {file, ARENA_ARRAY(file->arena, struct c_pointee, function->value_count),
                       true};
    while (s.has_changed) {
        s.has_changed = false;
        survey_block(&s, &function->body);
    }
    return s.pointees;
}
