/* A statement with little work is *short*, and always runs whole. A run of those is a *segment*,
 * which pays for its work first, and returns if the allowance does not cover it. A loop, a branch
 * or a call with more work is *cut*: it stays, and what is inside it is divided in the same way.
 *
 * The segments and the cut calls are numbered in order, and the frame records the one that stopped.
 * The next call passes over all that come before it. Each cut loop keeps its round in the frame.
 *
 * Nothing passes from one segment to another in registers. An address is computed again, and any
 * other value goes through the frame. Each function is written twice, since only the first time
 * shows which values those are. */
#include "loop/resumable.h"

#include "loop/builder.h"
#include "loop/pieces.h"
#include "loop/work.h"
#include "support/integer.h"

#include <assert.h>

enum {
    SEGMENTS_IN_A_SLICE = 2, /* at least. More would fill a slice better, but take more code */
    SEGMENT_WORK = 12,       /* to pay */
    FETCH_WORK = 2,          /* for each value that is fetched, or stored in the frame */
    PASSING_WORK = 3,        /* to pass over a statement */
    LOOP_WORK = 24,          /* to enter a cut loop, or to begin its next round */
    CALL_WORK = 48,          /* to enter and leave a cut function, without its arguments */
    MARGIN_PERCENT = 20,     /* of a slice: for spills, which only the back end knows of */
    DEEPEST_RECOMPUTED = 6,  /* the longest chain of integer ops that is not stored */
    EVERY_SCOPE = -1,
};

static const struct loop_type s32 = {DTYPE_S32, 1};

/* Of a function, with those that it calls. */
struct reach {
    int64_t frame_end;
    int64_t seeking; /* the most work that it takes to find the point at which to go on */
};

struct cutting {
    struct loop_module *module;
    const struct target *target;
    const struct function_work *work; /* these two are by the function's id */
    struct reach *reaches;
    int64_t most_short; /* the work of a short statement, and of a segment */
    int64_t largest_segment;
};

/* What is known of one value of the old function. */
struct fate {
    struct loop_value *copy;
    int scope;       /* in which the copy may be used */
    int first_scope; /* that names a local */
    int written_in;  /* the last scope that sets a local */
    int last_point;  /* within a cut statement */
    int64_t slot;    /* in the frame, or 0 */
};

struct writer {
    struct cutting *cutting;
    const struct function_work *work;
    struct loop_builder b;
    struct fate *fates; /* by id */
    struct loop_value *frame;
    struct loop_value *sought; /* a local: the point at which to go on, or 0 once it is reached */
    int64_t point_slot, frame_end;
    int point, scope;
    int64_t fetching; /* the work that the current segment spends on the frame and on addresses */
    int64_t owed;     /* for cut statements. The next segment pays it */
    int64_t passed, seeking; /* the work of coming this far while seeking, and its greatest */
    loop_value_list locals;  /* those that the current segment names */
};

static void give_slot(struct writer *w, const struct loop_value *value)
{
    assert(value->type.element != DTYPE_NONE);
    if (w->fates[value->id].slot)
        return;
    int64_t bytes = dtype_bytes(value->type.element);
    w->fates[value->id].slot = round_up(w->frame_end, bytes);
    w->frame_end = w->fates[value->id].slot + bytes * value->type.lanes;
}

static void set_copy(struct writer *w, const struct loop_value *value, struct loop_value *copy,
                     int scope)
{
    w->fates[value->id].copy = copy;
    w->fates[value->id].scope = scope;
}

static struct loop_value *fetch(struct writer *w, const struct loop_value *value);

/* Without its blocks. */
static struct loop_value *copy_op(struct writer *w, const struct loop_value *value)
{
    struct loop_builder *b = &w->b;
    struct loop_value *copy = arena_copy(b->arena, value, sizeof *value);
    copy->operands = ARENA_ARRAY(b->arena, struct loop_value *, value->operand_count);
    for (int i = 0; i < value->operand_count; i++)
        copy->operands[i] = fetch(w, value->operands[i]);
    copy->id = b->function->value_count++;
    copy->body = copy->otherwise = (loop_value_list){0};
    VEC_PUSH(b->arena, b->open_blocks.at[b->open_blocks.count - 1], copy);
    set_copy(w, value, copy, w->scope);
    return copy;
}

/* Computing such an index again keeps what is known of its alignment. */
static bool follows_from_counters(const struct writer *w, const struct loop_value *value, int depth)
{
    if (value->op == LOOP_CONSTANT || w->fates[value->id].scope == EVERY_SCOPE)
        return true;
    return depth > 0 && value->type.lanes == 1 && value->type.element == w->b.index_type &&
           (value->op == LOOP_ADD || value->op == LOOP_SUB || value->op == LOOP_MUL) &&
           follows_from_counters(w, value->operands[0], depth - 1) &&
           follows_from_counters(w, value->operands[1], depth - 1);
}

static struct loop_value *fetch(struct writer *w, const struct loop_value *value)
{
    if (value->op == LOOP_CONSTANT)
        return loop_constant(&w->b, value->literal, value->type.lanes);
    const struct fate *fate = &w->fates[value->id];
    if (value->op == LOOP_LOCAL || fate->scope == w->scope || fate->scope == EVERY_SCOPE)
        return fate->copy;
    w->fetching += FETCH_WORK;
    if (value->op == LOOP_OFFSET || value->op == LOOP_ADDRESS ||
        (value->op == LOOP_SELECT && value->type.element == DTYPE_NONE) ||
        follows_from_counters(w, value, DEEPEST_RECOMPUTED))
        return copy_op(w, value);
    give_slot(w, value);
    set_copy(w, value, loop_load(&w->b, value->type, w->frame, fate->slot), w->scope);
    return fate->copy;
}

/* The first segment that names a local gives it its first value. */
static void fetch_local(struct writer *w, struct loop_value *local, bool is_written)
{
    struct fate *fate = &w->fates[local->id];
    if (is_written)
        fate->written_in = w->scope;
    if (fate->scope == w->scope)
        return;
    fate->scope = w->scope;
    VEC_PUSH(w->b.arena, &w->locals, local);
    if (!fate->first_scope) {
        fate->first_scope = w->scope;
        return;
    }
    give_slot(w, local);
    w->fetching += (int64_t)FETCH_WORK * 2;
    loop_set(&w->b, fate->copy, loop_load(&w->b, local->type, w->frame, fate->slot));
}

/* Fetches all that the statements take from outside. What they define has no copy yet. */
static void fetch_inputs(struct writer *w, struct loop_value *const *statements, int count)
{
    for (int at = 0; at < count; at++) {
        const struct loop_value *value = statements[at];
        for (int i = 0; i < value->operand_count; i++) {
            struct loop_value *operand = value->operands[i];
            if (operand->op == LOOP_LOCAL)
                fetch_local(w, operand, value->op != LOOP_GET);
            else if (operand->op != LOOP_CONSTANT && w->fates[operand->id].copy)
                fetch(w, operand);
        }
        fetch_inputs(w, value->body.at, value->body.count);
        fetch_inputs(w, value->otherwise.at, value->otherwise.count);
    }
}

static void store_locals(struct writer *w)
{
    for (int i = 0; i < w->locals.count; i++) {
        const struct fate *fate = &w->fates[w->locals.at[i]->id];
        if (fate->slot && fate->written_in == w->scope)
            loop_store(&w->b, loop_get(&w->b, fate->copy), w->frame, fate->slot);
    }
}

/* No repeat is short, so any break leaves the segment. */
static void copy_statements(struct writer *w, struct loop_value *const *statements, int count)
{
    struct loop_builder *b = &w->b;
    for (int at = 0; at < count; at++) {
        const struct loop_value *value = statements[at];
        if (value->op == LOOP_BREAK_UNLESS)
            store_locals(w);
        struct loop_value *copy = copy_op(w, value);
        if (w->fates[value->id].slot) {
            loop_store(b, copy, w->frame, w->fates[value->id].slot);
            w->fetching += FETCH_WORK;
        }
        VEC_PUSH(b->arena, &b->open_blocks, &copy->body);
        copy_statements(w, value->body.at, value->body.count);
        b->open_blocks.at[b->open_blocks.count - 1] = &copy->otherwise;
        copy_statements(w, value->otherwise.at, value->otherwise.count);
        loop_end(b);
    }
}

static void begin_scope(struct writer *w)
{
    w->scope++;
    w->locals.count = 0;
    w->fetching = 0;
}

/* Opens a block that is passed over while a later point is sought. */
static void begin_unless_passed(struct writer *w, int last_point)
{
    loop_if(&w->b, loop_with_int(&w->b, LOOP_LE, loop_get(&w->b, w->sought), last_point));
    begin_scope(w);
    w->passed += PASSING_WORK;
    w->seeking = max64(w->seeking, w->passed);
}

static void stop_if(struct writer *w, struct loop_value *condition, struct loop_value *status)
{
    struct loop_builder *b = &w->b;
    loop_if(b, condition);
    loop_store(b, loop_int(b, s32, w->point), w->frame, w->point_slot);
    loop_return(b, status);
    loop_end(b);
    loop_set(b, w->sought, loop_int(b, s32, 0));
}

/* Pays for the current point, or stops there. */
static void pay(struct writer *w, struct loop_value *work)
{
    struct loop_builder *b = &w->b;
    struct loop_value *left =
        loop_binary(b, LOOP_SUB, loop_load(b, s32, w->frame, ALLOWANCE_OFFSET), work);
    stop_if(w, loop_with_int(b, LOOP_LT, left, 0), loop_int(b, s32, STATUS_UNFINISHED));
    loop_store(b, left, w->frame, ALLOWANCE_OFFSET);
}

/* Once a segment is written: what it must pay besides `work`, which is the most of its own. */
static int64_t overhead(struct writer *w, int64_t work)
{
    int64_t added = SEGMENT_WORK + w->fetching + w->owed;
    w->owed = 0;
    w->cutting->largest_segment = max64(w->cutting->largest_segment, work + added);
    return added;
}

/* An s32 constant, whose number is set later. */
static struct literal *open_number(const struct writer *w)
{
    return literal_new(w->b.arena, DTYPE_S32, NO_DIMS);
}

static void write_segment(struct writer *w, struct loop_value *const *statements, int count,
                          int64_t work)
{
    struct literal *price = open_number(w);
    begin_unless_passed(w, ++w->point);
    pay(w, loop_constant(&w->b, price, 1));
    fetch_inputs(w, statements, count);
    copy_statements(w, statements, count);
    store_locals(w);
    loop_end(&w->b);
    literal_set_int(price, 0, work + overhead(w, work));
}

static void write_block(struct writer *w, struct loop_value *const *statements, int count,
                        bool must_pay);

static int cursor_count(const struct loop_value *loop)
{
    int count = 0;
    while (count < loop->body.count && loop->body.at[count]->op == LOOP_CURSOR)
        count++;
    return count;
}

static struct loop_value *counter_at(struct writer *w, const struct loop_value *loop,
                                     struct loop_value *round)
{
    struct loop_value *begin = fetch(w, loop->operands[0]);
    return loop_binary(&w->b, LOOP_ADD, begin, loop_with_int(&w->b, LOOP_MUL, round, loop->number));
}

static struct loop_value *cursor_at(struct writer *w, const struct loop_value *cursor,
                                    struct loop_value *round)
{
    struct loop_builder *b = &w->b;
    struct loop_value *start = fetch(w, cursor->operands[0]);
    return loop_offset(
        b, start,
        loop_with_int(b, LOOP_MUL, loop_convert(b, round, b->index_type), cursor->number));
}

/* The rounds from `first`, up to `most` of them, as one segment. */
static void write_rounds(struct writer *w, const struct loop_value *loop, struct loop_value *first,
                         struct loop_value *rounds, int64_t most)
{
    struct loop_builder *b = &w->b;
    int cursors = cursor_count(loop);
    begin_scope(w);
    w->point++;
    struct loop_value *count = loop_binary(b, LOOP_SUB, rounds, first);
    struct loop_value *is_last = loop_with_int(b, LOOP_LT, count, most);
    count = loop_select(b, is_last, count, loop_int(b, loop->type, most));
    struct loop_value *work =
        loop_with_int(b, LOOP_MUL, loop_convert(b, count, DTYPE_S32), w->work->rounds[loop->id]);
    struct literal *added = open_number(w);
    pay(w, loop_binary(b, LOOP_ADD, work, loop_constant(b, added, 1)));

    fetch_inputs(w, loop->body.at, loop->body.count);
    struct loop_value **starts = ARENA_ARRAY(b->arena, struct loop_value *, cursors);
    for (int i = 0; i < cursors; i++)
        starts[i] = cursor_at(w, loop->body.at[i], first);
    struct loop_value *begin = counter_at(w, loop, first);
    struct loop_value *end = counter_at(w, loop, loop_binary(b, LOOP_ADD, first, count));
    set_copy(w, loop, loop_for(b, begin, end, loop->number), w->scope);
    for (int i = 0; i < cursors; i++)
        copy_op(w, loop->body.at[i])->operands[0] = starts[i];
    copy_statements(w, loop->body.at + cursors, loop->body.count - cursors);
    loop_end(b);
    store_locals(w);
    literal_set_int(added, 0, overhead(w, most * w->work->rounds[loop->id]));
}

/* The new loop counts rounds from 0. Where they are short, it takes many in each step. */
static void write_for(struct writer *w, const struct loop_value *loop)
{
    struct loop_builder *b = &w->b;
    struct loop_value *begin = fetch(w, loop->operands[0]);
    struct loop_value *span = loop_binary(b, LOOP_SUB, fetch(w, loop->operands[1]), begin);
    struct loop_value *rounds = loop_with_int(
        b, LOOP_DIV, loop_with_int(b, LOOP_ADD, span, loop->number - 1), loop->number);

    give_slot(w, loop);
    int64_t slot = w->fates[loop->id].slot;
    struct loop_value *first = loop_local(b, loop_int(b, loop->type, 0));
    loop_if(b, loop_with_int(b, LOOP_NE, loop_get(b, w->sought), 0));
    loop_set(b, first, loop_load(b, loop->type, w->frame, slot));
    loop_end(b);

    int64_t at_once = w->cutting->most_short / w->work->rounds[loop->id];
    struct loop_value *round = loop_for(b, loop_get(b, first), rounds, max64(at_once, 1));
    loop_store(b, round, w->frame, slot);
    if (at_once > 0) {
        write_rounds(w, loop, round, rounds, at_once);
    } else {
        int cursors = cursor_count(loop);
        set_copy(w, loop, counter_at(w, loop, round), EVERY_SCOPE);
        for (int i = 0; i < cursors; i++)
            set_copy(w, loop->body.at[i], cursor_at(w, loop->body.at[i], round), EVERY_SCOPE);
        write_block(w, loop->body.at + cursors, loop->body.count - cursors, true);
    }
    loop_end(b);
}

static void write_call(struct writer *w, const struct loop_value *call)
{
    struct loop_builder *b = &w->b;
    int count = call->operand_count;
    struct loop_value **arguments = ARENA_ARRAY(b->arena, struct loop_value *, count + 2);
    for (int i = 0; i < count; i++)
        arguments[i] = fetch(w, call->operands[i]);
    arguments[count] = w->frame;
    arguments[count + 1] = loop_get(b, w->sought);
    w->point++;
    int64_t entering = CALL_WORK + w->fetching;
    w->seeking =
        max64(w->seeking, w->passed + entering + w->cutting->reaches[call->callee->id].seeking);
    struct loop_value *status =
        loop_call(b, w->cutting->module->functions.at[call->callee->id], arguments);
    stop_if(w, loop_with_int(b, LOOP_NE, status, 0), status);
    set_copy(w, call, loop_int(b, s32, 0), EVERY_SCOPE);
}

static void write_cut(struct writer *w, const struct loop_value *value)
{
    struct loop_builder *b = &w->b;
    begin_unless_passed(w, w->fates[value->id].last_point);
    int64_t passed = w->passed;
    if (value->op != LOOP_CALL) {
        w->passed += LOOP_WORK;
        w->owed += LOOP_WORK;
        w->seeking = max64(w->seeking, w->passed);
    }
    if (value->op == LOOP_FOR) {
        write_for(w, value);
    } else if (value->op == LOOP_CALL) {
        write_call(w, value);
    } else if (value->op == LOOP_REPEAT) {
        loop_repeat(b);
        write_block(w, value->body.at, value->body.count, true);
        loop_end(b);
    } else {
        loop_if(b, fetch(w, value->operands[0]));
        write_block(w, value->body.at, value->body.count, false);
        loop_else(b);
        write_block(w, value->otherwise.at, value->otherwise.count, false);
        loop_end(b);
    }
    loop_end(b);
    w->fates[value->id].last_point = w->point;
    w->passed = passed;
}

static bool is_cut(const struct writer *w, const struct loop_value *value)
{
    const struct cutting *c = w->cutting;
    if (value->op == LOOP_CALL)
        return c->work[value->callee->id].total > c->most_short;
    return (value->op == LOOP_FOR || value->op == LOOP_REPEAT || value->op == LOOP_IF) &&
           w->work->values[value->id] > c->most_short;
}

/* A loop's body `must_pay` something in each round, even if it then has nothing to do. */
static void write_block(struct writer *w, struct loop_value *const *statements, int count,
                        bool must_pay)
{
    if (must_pay && (count == 0 || is_cut(w, statements[0])))
        write_segment(w, statements, 0, 0);
    for (int at = 0, end; at < count; at = end) {
        end = at + 1;
        if (is_cut(w, statements[at])) {
            write_cut(w, statements[at]);
            continue;
        }
        int64_t work = w->work->values[statements[at]->id];
        while (end < count && !is_cut(w, statements[end]) &&
               work + w->work->values[statements[end]->id] <= w->cutting->most_short)
            work += w->work->values[statements[end++]->id];
        write_segment(w, statements + at, end - at, work);
    }
}

static void write_function(struct writer *w, const struct loop_function *old)
{
    struct loop_builder *b = &w->b;
    *b = loop_begin_function(w->cutting->module->arena, w->cutting->target, old->name);
    b->function->comment = old->comment;
    b->function->id = old->id;
    b->function->is_exported = b->function->is_hidden = true;
    b->function->was_kernel = !old->is_exported;
    w->point = w->scope = 0;
    w->passed = 0;
    w->owed = CALL_WORK + (int64_t)FETCH_WORK * old->arguments.count;
    for (int id = 0; id < old->value_count; id++)
        w->fates[id] = (struct fate){.last_point = w->fates[id].last_point, w->fates[id].slot};

    for (int i = 0; i < old->arguments.count; i++) {
        const struct loop_value *argument = old->arguments.at[i];
        struct loop_value *copy = loop_argument(b, argument->type);
        copy->number = argument->number;
        set_copy(w, argument, copy, EVERY_SCOPE);
    }
    w->frame = loop_argument(b, LOOP_POINTER);
    w->frame->number = FRAME_ALIGN;
    struct loop_value *resumes = loop_argument(b, s32);
    for (int i = 0; i < old->locals.count; i++)
        w->fates[old->locals.at[i]->id].copy =
            loop_local(b, loop_int(b, old->locals.at[i]->type, 0));
    w->sought = loop_local(b, loop_int(b, s32, 0));
    loop_if(b, loop_with_int(b, LOOP_NE, resumes, 0));
    loop_set(b, w->sought, loop_load(b, s32, w->frame, w->point_slot));
    loop_end(b);
    write_block(w, old->body.at, old->body.count, false);
}

/* A function's part of the frame comes after those of the functions that it calls. */
static int64_t end_of_callees(const struct cutting *c, const loop_value_list *block)
{
    int64_t end = ALLOWANCE_OFFSET + sizeof(int32_t);
    for (int i = 0; i < block->count; i++) {
        const struct loop_value *value = block->at[i];
        if (value->op == LOOP_CALL)
            end = max64(end, c->reaches[value->callee->id].frame_end);
        end = max64(end,
                    max64(end_of_callees(c, &value->body), end_of_callees(c, &value->otherwise)));
    }
    return end;
}

static void replace_function(struct cutting *c, int id)
{
    const struct loop_function *old = c->module->functions.at[id];
    struct writer w = {
        .cutting = c,
        .work = &c->work[id],
        .fates = ARENA_ARRAY(c->module->arena, struct fate, old->value_count),
        .point_slot = round_up(end_of_callees(c, &old->body), sizeof(int32_t)),
    };
    w.frame_end = w.point_slot + (int64_t)sizeof(int32_t);
    write_function(&w, old);
    write_function(&w, old);
    c->reaches[id] = (struct reach){w.frame_end, w.seeking};
    c->module->functions.at[id] = w.b.function;
}

struct resumable_code loop_make_resumable(struct loop_module *module, const struct target *target,
                                          struct loop_function **entries, int entry_count,
                                          int64_t most_work)
{
    int count = module->functions.count;
    int64_t usable = most_work * (100 - MARGIN_PERCENT) / 100;
    struct cutting c = {module, target, .most_short = usable / SEGMENTS_IN_A_SLICE};
    loop_break_into_pieces(module, target, c.most_short / 2);
    c.work = loop_bound_work(module, target);
    c.reaches = ARENA_ARRAY(module->arena, struct reach, count);

    bool *is_entry = ARENA_ARRAY(module->arena, bool, count);
    for (int i = 0; i < entry_count; i++)
        is_entry[entries[i]->id] = true;
    int64_t frame_bytes = 0, seeking = 0;
    for (int id = 0; id < count; id++) {
        if (is_entry[id] || c.work[id].total > c.most_short)
            replace_function(&c, id);
        frame_bytes = max64(frame_bytes, c.reaches[id].frame_end);
        seeking = max64(seeking, CALL_WORK + c.reaches[id].seeking);
    }
    for (int i = 0; i < entry_count; i++)
        entries[i] = module->functions.at[entries[i]->id];
    int64_t allowance = max64(usable - seeking, c.largest_segment);
    return (struct resumable_code){
        frame_bytes, allowance,
        max64(most_work, (allowance + seeking) * 100 / (100 - MARGIN_PERCENT))};
}
