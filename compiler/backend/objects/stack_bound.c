/* Generated code has no recursion and no frame of varying size, so its depth is that of the
 * deepest chain of calls. */
#include "backend/objects/stack_bound.h"

#include "support/integer.h"

#include <string.h>

enum {
    SUPPORT_ROUTINE_BYTES = 128, /* soft floats, division and memcpy */
    MATH_BYTES = 1024,           /* most of it to reduce a huge angle */
    DYNAMIC_LINKER_BYTES = 4096, /* which saves every register at a function's first call */
    RED_ZONE_BYTES = 128,        /* that a leaf may use below the stack pointer */
};

enum library_use library_use_of(const char *undefined_symbol)
{
    /* Arm's unwind tables name routines that only an unwinder calls. */
    if (!*undefined_symbol || strstr(undefined_symbol, "__aeabi_unwind_"))
        return USES_NOTHING;
    return strncmp(undefined_symbol, "__", 2) == 0 || strstr(undefined_symbol, "mem")
               ? USES_SUPPORT_ROUTINES
               : USES_MATH;
}

struct walk {
    const int64_t *frames;
    int64_t *depths; /* by id; negative until it is known */
    const struct target *target;
};

/* A frame's size leaves out the return address that x86 pushes, and what realigning skips. */
static int64_t call_bytes(const struct target *target)
{
    enum { STACK_ALIGN = 16 }; /* the most that a calling convention asks for */
    return target->is_microcontroller
               ? target->vector_bytes
               : target->pointer_bytes + max64(target->vector_bytes, STACK_ALIGN);
}

static int64_t depth_of(struct walk *walk, const struct loop_function *function);

static int64_t deepest_callee(struct walk *walk, const loop_value_list *block)
{
    int64_t deepest = 0;
    for (int i = 0; i < block->count; i++) {
        const struct loop_value *value = block->at[i];
        if (value->op == LOOP_CALL || value->op == LOOP_FUNCTION)
            deepest = max64(deepest, depth_of(walk, value->callee));
        if (value->op == LOOP_TILE)
            deepest = max64(deepest, ASSEMBLY_STACK_BYTES);
        deepest = max64(deepest, max64(deepest_callee(walk, &value->body),
                                       deepest_callee(walk, &value->otherwise)));
    }
    return deepest;
}

static int64_t depth_of(struct walk *walk, const struct loop_function *function)
{
    int64_t *depth = &walk->depths[function->id];
    if (*depth < 0)
        *depth = walk->frames[function->id] +
                 call_bytes(function->target ? function->target : walk->target) +
                 deepest_callee(walk, &function->body);
    return *depth;
}

int64_t stack_bound(const struct loop_module *module, const struct target *target,
                    const int64_t *frames, enum library_use use)
{
    struct walk walk = {frames, ARENA_ARRAY(module->arena, int64_t, module->functions.count),
                        target};
    for (int id = 0; id < module->functions.count; id++)
        walk.depths[id] = -1;
    int64_t bound = 0;
    for (int id = 0; id < module->functions.count; id++)
        bound = max64(bound, depth_of(&walk, module->functions.at[id]));

    if (!target->is_microcontroller)
        bound += RED_ZONE_BYTES;
    if (use != USES_NOTHING)
        bound += (use == USES_MATH ? MATH_BYTES : SUPPORT_ROUTINE_BYTES) +
                 (target->has_operating_system ? DYNAMIC_LINKER_BYTES : 0);
    return max64(ceil_div(bound, 8), 1) * 8;
}
