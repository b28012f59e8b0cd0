/* One function of the loop IR, as C statements. A vector becomes an array, lane by lane. */
#include "backend/c/writer.h"

#include "backend/identifier.h"
#include "support/integer.h"

#include <inttypes.h>
#include <string.h>

enum { LINE_WIDTH = 100, INDENT = 4, LONGEST_UNNAMED = 60, MOST_OPERANDS = 3 };

struct repeat {
    int id;
    int open_loops; /* counted loops inside it, which `break` would leave instead */
    bool needs_label;
};

struct writer {
    struct c_file *file;
    struct arena *arena;
    struct text *out;
    const struct c_usage *usage;
    struct c_expression *values; /* by id; for a vector, the array's name */
    int depth, name_count;
    struct repeat repeat;
};

static void line(struct writer *w, const char *text)
{
    text_printf(w->out, "%*s%s\n", INDENT * w->depth, "", text);
}

#define LINE(w, ...) line(w, text_format((w)->arena, __VA_ARGS__))

/* The items with commas between them, on as many lines as they need. */
static void write_list(struct writer *w, const char *opening, const char *const *items, int count,
                       const char *closing)
{
    size_t line_start = w->out->length;
    text_printf(w->out, "%*s%s", INDENT * w->depth, "", opening);
    for (int i = 0; i < count; i++) {
        if (i > 0 && w->out->length - line_start + strlen(items[i]) + strlen(", );") > LINE_WIDTH) {
            line_start = w->out->length + strlen(",\n");
            text_printf(w->out, ",\n%*s%s", INDENT * (w->depth + 2), "", items[i]);
        } else {
            text_printf(w->out, "%s%s", i ? ", " : "", items[i]);
        }
    }
    text_printf(w->out, "%s\n", closing);
}

static const char *new_name(struct writer *w, const char *stem)
{
    return text_format(w->arena, "%s%d", stem, w->name_count++);
}

/* Of a variable that holds the pointer's base. */
static const char *base_type(const struct writer *w, const struct loop_value *pointer)
{
    return w->file->own[pointer->id].is_written ? "void *" : "const void *";
}

static struct c_expression lane_of(struct writer *w, const struct loop_value *value, int lane)
{
    if (value->op == LOOP_CONSTANT)
        return c_constant(w->file, value->literal, min64(lane, value->literal->count - 1));
    if (value->type.lanes == 1)
        return w->values[value->id];
    return c_atom(text_format(w->arena, "%s[%d]", w->values[value->id].text, lane));
}

static struct c_expression operand(struct writer *w, const struct loop_value *user, int index)
{
    return lane_of(w, user->operands[index], 0);
}

static struct c_expression lane_address(struct writer *w, const struct loop_value *access,
                                        enum dtype type, int lane)
{
    int64_t bytes = access->number + (int64_t)lane * dtype_bytes(type);
    return c_offset(w->file, operand(w, access, 0),
                    c_atom(text_format(w->arena, "%" PRId64, bytes)));
}

static struct c_expression compute(struct writer *w, const struct loop_value *value, int lane)
{
    struct loop_value *const *from = value->operands;
    switch (value->op) {
    case LOOP_OFFSET:
        return c_offset(w->file, operand(w, value, 0), operand(w, value, 1));
    case LOOP_LOAD:
        return c_load(w->file, value, lane_address(w, value, value->type.element, lane));
    case LOOP_GET:
    case LOOP_SPLAT:
        return lane_of(w, from[0], lane);
    case LOOP_EXTRACT:
        return lane_of(w, from[0], (int)value->number);
    case LOOP_INSERT:
        return lane_of(w, from[lane == value->number], lane);
    case LOOP_SHUFFLE:
        return lane_of(w, from[value->order[lane] / from[0]->type.lanes],
                       value->order[lane] % from[0]->type.lanes);
    default:
        break;
    }
    struct c_expression operands[MOST_OPERANDS] = {0};
    for (int i = 0; i < value->operand_count; i++)
        operands[i] = lane_of(w, from[i], lane);
    return c_operation(w->file, value, operands);
}

static void define_vector(struct writer *w, const struct loop_value *value)
{
    const char *name = new_name(w, "v"), *lanes[MAX_LANES];
    for (int lane = 0; lane < value->type.lanes; lane++)
        lanes[lane] = compute(w, value, lane).text;
    write_list(
        w, text_format(w->arena, "%s %s[] = {", c_type_name(w->arena, value->type.element), name),
        lanes, value->type.lanes, "};");
    w->values[value->id] = c_atom(name);
}

static void define_scalar(struct writer *w, const struct loop_value *value)
{
    struct c_expression x = compute(w, value, 0);
    bool is_movable = w->usage[value->id].is_movable;
    if (x.base && value->op != LOOP_OFFSET && !is_movable) {
        const char *name = new_name(w, "base");
        LINE(w, "%s%s = %s;", base_type(w, value), name, x.base);
        x.base = name;
    }
    if (x.text && (!is_movable || strlen(x.text) > LONGEST_UNNAMED)) {
        const char *name = new_name(w, x.base ? "at" : "v");
        LINE(w, "%s %s = %s;", c_type_name(w->arena, value->type.element), name, x.text);
        x.text = name;
        x.binding = C_ATOM;
    }
    w->values[value->id] = x;
}

static void write_set(struct writer *w, const struct loop_value *set)
{
    if (w->usage[set->operands[0]->id].uses == 0)
        return;
    for (int lane = 0; lane < set->operands[0]->type.lanes; lane++) {
        struct c_expression to = lane_of(w, set->operands[0], lane),
                            from = lane_of(w, set->operands[1], lane);
        if (to.base && strcmp(to.base, from.base) != 0)
            LINE(w, "%s = (%s)%s;", to.base, base_type(w, set->operands[0]), from.base);
        if (!from.text || strcmp(to.text, from.text) != 0)
            LINE(w, "%s = %s;", to.text, from.text ? from.text : "0");
    }
}

static void write_store(struct writer *w, const struct loop_value *store)
{
    const struct loop_value *value = store->operands[1];
    enum dtype type = value->type.element;
    for (int lane = 0; lane < value->type.lanes; lane++)
        LINE(w, "%s;",
             c_store(w->file, type, lane_address(w, store, type, lane), lane_of(w, value, lane)));
}

static void write_call(struct writer *w, const struct loop_value *call, const char *callee)
{
    const char **arguments = ARENA_ARRAY(w->arena, const char *, call->operand_count);
    for (int i = 0; i < call->operand_count; i++) {
        struct c_expression x = operand(w, call, i);
        arguments[i] =
            x.base ? c_pointer(w->file, x, c_passed_as(w->file, call, i).is_written) : x.text;
    }
    const char *opening = text_format(w->arena, "%s(", callee);
    if (w->usage[call->id].uses > 0) {
        bool is_status = call->op == LOOP_CALL;
        w->values[call->id] = c_atom(new_name(w, is_status ? "status" : "v"));
        opening = text_format(w->arena, "%s %s = %s",
                              is_status ? "int" : c_type_name(w->arena, call->type.element),
                              w->values[call->id].text, opening);
    }
    write_list(w, opening, arguments, call->operand_count, ");");
}

static void write_block(struct writer *w, const loop_value_list *block);

static void write_for(struct writer *w, const struct loop_value *loop)
{
    struct c_expression begin = operand(w, loop, 0), end = operand(w, loop, 1);
    const char *name = new_name(w, "i");
    w->values[loop->id] = (struct c_expression){.text = name,
                                                .is_bounded = begin.is_bounded && end.is_bounded,
                                                .low = begin.low,
                                                .high = max64(begin.low, end.high - 1)};
    LINE(w, "for (%s %s = %s; %s < %s; %s%s) {", c_type_name(w->arena, loop->type.element), name,
         begin.text, name, end.text, name,
         loop->number == 1 ? "++" : text_format(w->arena, " += %" PRId64, loop->number));
    w->repeat.open_loops++;
    write_block(w, &loop->body);
    w->repeat.open_loops--;
    line(w, "}");
}

static void write_repeat(struct writer *w, const struct loop_value *loop)
{
    struct repeat outer = w->repeat;
    w->repeat = (struct repeat){.id = loop->id};
    line(w, "for (;;) {");
    write_block(w, &loop->body);
    line(w, "}");
    if (w->repeat.needs_label)
        LINE(w, "after%d:;", loop->id);
    w->repeat = outer;
}

static void write_break(struct writer *w, const struct loop_value *value)
{
    w->repeat.needs_label |= w->repeat.open_loops > 0;
    LINE(w, "if (!(%s)) { %s; }", operand(w, value, 0).text,
         w->repeat.open_loops ? text_format(w->arena, "goto after%d", w->repeat.id) : "break");
}

static void write_if(struct writer *w, const struct loop_value *choice)
{
    LINE(w, "if (%s) {", operand(w, choice, 0).text);
    write_block(w, &choice->body);
    if (choice->otherwise.count > 0) {
        line(w, "} else {");
        write_block(w, &choice->otherwise);
    }
    line(w, "}");
}

static void write_value(struct writer *w, const struct loop_value *value)
{
    struct c_expression *own = &w->values[value->id];
    switch (value->op) {
    case LOOP_ADDRESS:
        own->base = c_data_name(w->arena, value->data);
        break;
    case LOOP_FUNCTION:
        *own = c_atom(value->callee->name);
        break;
    case LOOP_STACK:
        own->base = new_name(w, "stack");
        LINE(w, "void *%s[%" PRId64 "] = {0};", own->base,
             max64(ceil_div(value->number, dtype_bytes(w->file->code->index_type)), 1));
        break;
    case LOOP_SET:
        write_set(w, value);
        break;
    case LOOP_STORE:
        write_store(w, value);
        break;
    case LOOP_PREFETCH:
        break;
    case LOOP_COPY:
        if (value->number > 0)
            LINE(w, "memcpy(%s, %s, %" PRId64 ");", c_pointer(w->file, operand(w, value, 0), true),
                 c_pointer(w->file, operand(w, value, 1), false), value->number);
        break;
    case LOOP_FOR:
        write_for(w, value);
        break;
    case LOOP_REPEAT:
        write_repeat(w, value);
        break;
    case LOOP_BREAK_UNLESS:
        write_break(w, value);
        break;
    case LOOP_IF:
        write_if(w, value);
        break;
    case LOOP_CALL:
        write_call(w, value, value->callee->name);
        break;
    case LOOP_EXTERNAL:
        VEC_PUSH(w->arena, &w->file->externals, value->name);
        write_call(w, value, value->name);
        break;
    case LOOP_RETURN:
        LINE(w, "return %s;", operand(w, value, 0).text);
        break;
    default:
        (value->type.lanes > 1 ? define_vector : define_scalar)(w, value);
    }
}

static void write_block(struct writer *w, const loop_value_list *block)
{
    w->depth++;
    for (int i = 0; i < block->count; i++)
        if (c_has_effect(block->at[i]) || w->usage[block->at[i]->id].uses > 0)
            write_value(w, block->at[i]);
    w->depth--;
}

static void write_heading(struct writer *w, const struct loop_function *function,
                          const struct c_parameter *parameters)
{
    int count = function->arguments.count;
    const char **declarations = ARENA_ARRAY(w->arena, const char *, count);
    for (int i = 0; i < count; i++)
        declarations[i] = text_format(w->arena, "%s%s%s", parameters[i].type, parameters[i].name,
                                      parameters[i].suffix);
    line(w, "");
    if (function->comment && *function->comment)
        LINE(w, "/* Computes %s. */", comment_text(w->arena, function->comment));
    const char *result = function->is_exported ? "int" : "static void";
    write_list(w,
               text_format(w->arena, "%s %s(", function->is_hidden ? "static int" : result,
                           function->name),
               declarations, count, count ? ")\n{" : "void)\n{");
}

static void declare_local(struct writer *w, const struct loop_value *local)
{
    struct c_expression *own = &w->values[local->id];
    const char *type = c_type_name(w->arena, local->type.element);
    *own = c_atom(new_name(w, "r"));
    if (local->type.lanes > 1)
        LINE(w, "%s %s[%d] = {0};", type, own->text, local->type.lanes);
    else
        LINE(w, "%s %s = 0;", type, own->text);
    if (local->type.element == DTYPE_NONE) {
        own->base = new_name(w, "base");
        LINE(w, "%s%s = 0;", base_type(w, local), own->base);
    }
}

void c_write_function(struct c_file *file, struct text *out, const struct loop_function *function,
                      const struct c_parameter *parameters)
{
    struct arena *arena = file->arena;
    struct writer w = {.file = file,
                       .arena = arena,
                       .out = out,
                       .usage = c_usage_of(arena, function),
                       .values = ARENA_ARRAY(arena, struct c_expression, function->value_count)};
    file->own = file->pointees[function->id];
    write_heading(&w, function, parameters);
    w.depth = 1;
    for (int i = 0; i < function->arguments.count; i++) {
        const struct loop_value *argument = function->arguments.at[i];
        if (argument->type.element == DTYPE_NONE)
            w.values[argument->id].base = parameters[i].name;
        else
            w.values[argument->id] = c_atom(text_format(
                arena, "(%s)%s", c_type_name(arena, argument->type.element), parameters[i].name));
        if (w.usage[argument->id].uses == 0)
            LINE(&w, "(void)%s;", parameters[i].name);
    }
    for (int i = 0; i < function->locals.count; i++)
        if (w.usage[function->locals.at[i]->id].uses > 0)
            declare_local(&w, function->locals.at[i]);

    w.depth = 0;
    const loop_value_list *body = &function->body;
    write_block(&w, body);
    if (function->is_exported && (body->count == 0 || body->at[body->count - 1]->op != LOOP_RETURN))
        line(&w, "    return 0;");
    line(&w, "}");
}
