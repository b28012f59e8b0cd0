/* Scalar ops as C expressions.
 *
 * C's own integer operators are used only where bounds show that they cannot overflow, as in most
 * indices. Otherwise a small function does the op in unsigned arithmetic. That also keeps compilers
 * from warning of comparisons that are always true. */
#include "backend/c/writer.h"

#include "backend/template.h"
#include "support/integer.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static const struct {
    const char *name, *symbol; /* with no symbol, the name is a function of <math.h> */
    enum c_binding binding;
} operators[] = {
    [LOOP_ADD] = {"add", "+", C_SUM},     [LOOP_SUB] = {"sub", "-", C_SUM},
    [LOOP_MUL] = {"mul", "*", C_PRODUCT}, [LOOP_DIV] = {"div", "/", C_PRODUCT},
    [LOOP_REM] = {"rem", "%", C_PRODUCT}, [LOOP_AND] = {"and", "&", C_LOOSE},
    [LOOP_OR] = {"or", "|", C_LOOSE},     [LOOP_XOR] = {"xor", "^", C_LOOSE},
    [LOOP_SHL] = {"shl", "<<", C_LOOSE},  [LOOP_SHR] = {"shr", ">>", C_LOOSE},
    [LOOP_EQ] = {"eq", "==", C_LOOSE},    [LOOP_NE] = {"ne", "!=", C_LOOSE},
    [LOOP_LT] = {"lt", "<", C_LOOSE},     [LOOP_LE] = {"le", "<=", C_LOOSE},
    [LOOP_ABS] = {.name = "fabs"},        [LOOP_SQRT] = {.name = "sqrt"},
    [LOOP_FLOOR] = {.name = "floor"},     [LOOP_CEIL] = {.name = "ceil"},
    [LOOP_ROUND] = {.name = "nearbyint"}, [LOOP_FMA] = {.name = "fma"},
};

const char *c_type_name(struct arena *arena, enum dtype type)
{
    if (dtype_is(type, TYPES_FLOAT))
        return type == DTYPE_F32 ? "float" : "double";
    if (type == DTYPE_NONE)
        return "int32_t";
    return text_format(arena, "%s_t", dtype_long_name(type == DTYPE_BOOL ? DTYPE_U8 : type));
}

const char *c_pointer_type(struct arena *arena, struct c_pointee pointee)
{
    return text_format(arena, "%s%s *", pointee.is_written ? "" : "const ",
                       pointee.is_mixed || !pointee.type ? "void"
                                                         : c_type_name(arena, pointee.type));
}

struct c_expression c_atom(const char *text)
{
    return (struct c_expression){.text = text};
}

/* In parentheses unless it binds more tightly than `limit`. */
static const char *tighter_than(struct c_file *file, enum c_binding limit, struct c_expression x)
{
    return x.binding < limit ? x.text : text_format(file->arena, "(%s)", x.text);
}

static struct c_expression infix(struct c_file *file, struct c_expression x, const char *symbol,
                                 enum c_binding binding, struct c_expression y)
{
    const char *left = tighter_than(file, binding == C_LOOSE ? C_LOOSE : binding + 1, x);
    return (struct c_expression){
        .text = text_format(file->arena, "%s %s %s", left, symbol, tighter_than(file, binding, y)),
        .binding = binding};
}

static struct c_expression prefix(struct c_file *file, const char *symbol, struct c_expression x)
{
    return (struct c_expression){
        .text = text_format(file->arena, "%s%s", symbol, tighter_than(file, C_UNARY, x)),
        .binding = C_UNARY};
}

static struct c_expression call(struct c_file *file, const char *name,
                                const struct c_expression *arguments, int count)
{
    struct text text = {.arena = file->arena};
    text_printf(&text, "%s(", name);
    for (int i = 0; i < count; i++)
        text_printf(&text, "%s%s", arguments[i].text, i + 1 < count ? ", " : ")");
    return c_atom(text.bytes);
}

/* True the first time, when the caller must define it. */
static bool is_new_helper(struct c_file *file, const char *name)
{
    bool is_new = !map_get(&file->defined_helpers, name);
    map_put(file->arena, &file->defined_helpers, name, file);
    return is_new;
}

static struct c_expression bitcast(struct c_file *file, enum dtype from, enum dtype to,
                                   struct c_expression x)
{
    const char *name = text_format(file->arena, "%s_as_%s", dtype_name(from), dtype_name(to));
    const char *source = c_type_name(file->arena, from), *result = c_type_name(file->arena, to);
    if (is_new_helper(file, name))
        text_printf(&file->helpers,
                    "static inline %s %s(%s x)\n{\n    union { %s from; %s to; } bits = {x};\n"
                    "    return bits.to;\n}\n",
                    result, name, source, source, result);
    return call(file, name, &x, 1);
}

static struct c_expression number(const char *text)
{
    return (struct c_expression){.text = text, .binding = *text == '-' ? C_UNARY : C_ATOM};
}

static struct c_expression integer(struct c_file *file, enum dtype type, int64_t value)
{
    struct arena *arena = file->arena;
    int bits = 8 * dtype_bytes(type);
    if (bits >= 32 && dtype_is(type, TYPES_UNSIGNED))
        return c_atom(text_format(arena, bits == 32 ? "%#" PRIx64 "u" : "UINT64_C(%#" PRIx64 ")",
                                  (uint64_t)value));
    if (bits >= 32 && value == dtype_lowest(type))
        return c_atom(text_format(arena, "INT%d_MIN", bits));
    if (bits == 64)
        return number(
            text_format(arena, "%sINT64_C(%" PRId64 ")", value < 0 ? "-" : "", imaxabs(value)));
    struct c_expression x = number(text_format(arena, "%" PRId64, value));
    x.is_bounded = type == DTYPE_S32;
    x.low = x.high = value;
    return x;
}

struct c_expression c_constant(struct c_file *file, const struct literal *literal, int64_t index)
{
    if (!dtype_is(literal->type, TYPES_FLOAT))
        return integer(file, literal->type, literal_int(literal, index));
    bool is_f32 = literal->type == DTYPE_F32;
    double value = literal_float(literal, index);
    if (isnan(value)) {
        struct literal bits = *literal;
        bits.type = is_f32 ? DTYPE_U32 : DTYPE_U64;
        return bitcast(file, bits.type, literal->type,
                       integer(file, bits.type, literal_int(&bits, index)));
    }
    if (isinf(value))
        return number(
            text_format(file->arena, "%sHUGE_VAL%s", value < 0 ? "-" : "", is_f32 ? "F" : ""));
    const char *digits = text_format(file->arena, "%.*g", is_f32 ? 9 : 17, value);
    return number(text_format(file->arena, "%s%s%s", digits, strpbrk(digits, ".e") ? "" : ".0",
                              is_f32 ? "f" : ""));
}

/* Gives the result its bounds, if the operands have theirs and it cannot overflow. */
static void bound(struct c_expression *result, enum loop_op op, struct c_expression x,
                  struct c_expression y)
{
    if (!x.is_bounded || !y.is_bounded)
        return;
    int64_t low, high;
    if (op == LOOP_ADD || op == LOOP_SUB) {
        low = op == LOOP_ADD ? x.low + y.low : x.low - y.high;
        high = op == LOOP_ADD ? x.high + y.high : x.high - y.low;
    } else if (op == LOOP_MUL && y.low == y.high) {
        low = min64(x.low * y.low, x.high * y.low);
        high = max64(x.low * y.low, x.high * y.low);
    } else if ((op == LOOP_DIV || op == LOOP_REM) && x.low >= 0 && y.low > 0) {
        low = 0;
        high = op == LOOP_DIV ? x.high / y.low : y.high - 1;
    } else {
        return;
    }
    result->is_bounded = low >= INT32_MIN && high <= INT32_MAX;
    result->low = low;
    result->high = high;
}

static const char *integer_formula(struct c_file *file, enum loop_op op, enum dtype type)
{
    const char *symbol = operators[op].symbol,
               *wide = dtype_bytes(type) == 8 ? "uint64_t" : "uint32_t";
    if (op == LOOP_SHR && dtype_is(type, TYPES_SIGNED))
        return "x < 0 ? ~(~x >> y) : x >> y";
    if (op == LOOP_ADD || op == LOOP_SUB || op == LOOP_MUL || op == LOOP_SHL)
        return text_format(file->arena, "(%s)x %s (%s)y", wide, symbol, wide);
    return text_format(file->arena, "x %s y", symbol);
}

static struct c_expression binary(struct c_file *file, enum loop_op op, enum dtype type,
                                  enum dtype result_type, const struct c_expression *operands)
{
    struct c_expression plain =
        infix(file, operands[0], operators[op].symbol, operators[op].binding, operands[1]);
    bound(&plain, op, operands[0], operands[1]);
    if (plain.is_bounded || dtype_is(type, TYPES_FLOAT))
        return plain;
    if (type == DTYPE_BOOL && op == LOOP_XOR && strcmp(operands[1].text, "1") == 0)
        return prefix(file, "!", operands[0]);

    const char *name = text_format(file->arena, "%s_%s", operators[op].name, dtype_name(type));
    const char *source = c_type_name(file->arena, type),
               *result = c_type_name(file->arena, result_type);
    if (is_new_helper(file, name))
        text_printf(&file->helpers, "static inline %s %s(%s x, %s y) { return (%s)(%s); }\n",
                    result, name, source, source, result, integer_formula(file, op, type));
    return call(file, name, operands, 2);
}

static struct c_expression convert(struct c_file *file, enum dtype from, enum dtype to,
                                   struct c_expression x)
{
    struct arena *arena = file->arena;
    const char *result = c_type_name(arena, to);
    if (from == DTYPE_NONE)
        x = c_atom(text_format(arena, "(uintptr_t)%s", c_pointer(file, x, false)));
    if (!dtype_is(from, TYPES_FLOAT) || dtype_is(to, TYPES_FLOAT))
        return prefix(file, text_format(arena, "(%s)", result), x);

    const char *name = text_format(arena, "%s_to_%s", dtype_name(from), dtype_name(to));
    if (is_new_helper(file, name)) {
        bool is_signed = dtype_is(to, TYPES_SIGNED);
        const char *end = text_format(arena, "0x1p%df", 8 * dtype_bytes(to) - is_signed);
        text_printf(&file->helpers,
                    "static inline %s %s(%s x) { return x >= %s%s && x < %s ? (%s)x : %s; }\n",
                    result, name, c_type_name(arena, from), is_signed ? "-" : "",
                    is_signed ? end : "0", end, result, integer(file, to, dtype_lowest(to)).text);
    }
    return call(file, name, &x, 1);
}

static struct c_expression choose(struct c_file *file, const struct c_expression *operands,
                                  bool is_written)
{
    const char *parts[3];
    for (int i = 0; i < 3; i++)
        parts[i] = operands[i].base ? c_pointer(file, operands[i], is_written)
                                    : tighter_than(file, C_LOOSE, operands[i]);
    const char *text = text_format(file->arena, "%s ? %s : %s", parts[0], parts[1], parts[2]);
    if (operands[1].base)
        return (struct c_expression){.base = text_format(file->arena, "(%s)", text)};
    return (struct c_expression){.text = text,
                                 .binding = C_LOOSE,
                                 .is_bounded = operands[1].is_bounded && operands[2].is_bounded,
                                 .low = min64(operands[1].low, operands[2].low),
                                 .high = max64(operands[1].high, operands[2].high)};
}

struct c_expression c_operation(struct c_file *file, const struct loop_value *value,
                                const struct c_expression *operands)
{
    enum dtype from = value->operands[0]->type.element, to = value->type.element;
    switch (value->op) {
    case LOOP_NEG:
        if (dtype_is(to, TYPES_FLOAT))
            return prefix(file, "-", operands[0]);
        return binary(file, LOOP_SUB, to, to,
                      (struct c_expression[]){integer(file, to, 0), operands[0]});
    case LOOP_LIBRARY:
        return call(file, value->name, operands, value->operand_count);
    case LOOP_SELECT:
        return choose(file, operands, file->own[value->id].is_written);
    case LOOP_CONVERT:
        return convert(file, from, to, operands[0]);
    case LOOP_BITCAST:
        return bitcast(file, from, to, operands[0]);
    default:
        if (operators[value->op].symbol)
            return binary(file, value->op, from, to, operands);
        return call(
            file,
            text_format(file->arena, "%s%s", operators[value->op].name, to == DTYPE_F32 ? "f" : ""),
            operands, value->operand_count);
    }
}

struct c_expression c_offset(struct c_file *file, struct c_expression pointer,
                             struct c_expression bytes)
{
    if (strcmp(bytes.text, "0") == 0)
        return pointer;
    struct c_expression moved = bytes;
    if (pointer.text && bytes.binding <= C_UNARY && *bytes.text == '-')
        moved = infix(file, pointer, "-", C_SUM, c_atom(bytes.text + 1));
    else if (pointer.text)
        moved = infix(file, pointer, "+", C_SUM, bytes);
    moved.base = pointer.base;
    return moved;
}

static void define_once(struct c_file *file, const char *name, const char *definition)
{
    if (is_new_helper(file, name))
        text_printf(&file->helpers, "%s", definition);
}

static const char *offset_macro(struct c_file *file, bool is_written)
{
    const char *name = is_written ? "AT" : "CONST_AT", *qualifier = is_written ? "" : "const ";
    if (is_new_helper(file, name))
        text_printf(&file->helpers,
                    "#define %s(base, offset) ((%svoid *)((%sunsigned char *)(base) + (offset)))\n",
                    name, qualifier, qualifier);
    return name;
}

const char *c_pointer(struct c_file *file, struct c_expression pointer, bool is_written)
{
    if (!pointer.text)
        return text_format(file->arena, "(%svoid *)%s", is_written ? "" : "const ", pointer.base);
    return text_format(file->arena, "%s(%s, %s)", offset_macro(file, is_written), pointer.base,
                       pointer.text);
}

/* As "load_f32(p0, 16". `element` is what a load or a store moves. */
static const char *open_access(struct c_file *file, bool stores, struct c_pointee element,
                               struct c_expression pointer)
{
    struct arena *arena = file->arena;
    const char *offset = pointer.text ? pointer.text : "0";
    const char *type = c_type_name(arena, element.type), *suffix = dtype_name(element.type);
    if (element.type == DTYPE_NONE) {
        type = suffix = element.is_written ? "pointer" : "const_pointer";
        define_once(file, type,
                    text_format(arena, "typedef %s%s;\n", c_pointer_type(arena, element), type));
        define_once(file, "SLOT",
                    "/* In a table of pointers, offsets count four bytes for each. */\n"
                    "#define SLOT(offset) ((offset) / 4 * (int32_t)sizeof(void *))\n");
        offset = text_format(arena, "SLOT(%s)", offset);
    }
    const char *name = text_format(arena, "%s_%s", stores ? "store" : "load", suffix);
    if (is_new_helper(file, name)) {
        const char *macro = stores ? "DEFINE_STORE" : "DEFINE_LOAD";
        offset_macro(file, stores);
        define_once(file, macro, stores ? template_store : template_load);
        text_printf(&file->helpers, "%s(%s, %s)\n", macro, name, type);
    }
    return text_format(arena, "%s(%s, %s", name, pointer.base, offset);
}

struct c_expression c_load(struct c_file *file, const struct loop_value *load,
                           struct c_expression pointer)
{
    enum dtype type = load->type.element;
    struct c_pointee element = {.type = type, .is_written = file->own[load->id].is_written};
    const char *text = text_format(file->arena, "%s)", open_access(file, false, element, pointer));
    if (type == DTYPE_NONE)
        return (struct c_expression){.base = text};
    return type == DTYPE_BOOL ? infix(file, c_atom(text), "!=", C_LOOSE, c_atom("0"))
                              : c_atom(text);
}

const char *c_store(struct c_file *file, enum dtype type, struct c_expression pointer,
                    struct c_expression value)
{
    const char *opening = open_access(file, true, (struct c_pointee){.type = type}, pointer);
    return text_format(file->arena, "%s, %s)", opening,
                       type == DTYPE_NONE ? c_pointer(file, value, false) : value.text);
}
