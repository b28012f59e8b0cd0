#include "loop/print.h"

#include "support/text.h"

#include <math.h>
#include <string.h>

static const char *const op_names[] = {
#define OP(id, name) name,
#include "loop/ops.def"
#undef OP
};

/* Every kernel is printed to find its equals, where printf would take most of the time. */
static void put(struct text *text, const char *string)
{
    text_append(text, string, strlen(string));
}

static void put_number(struct text *text, const char *prefix, int64_t number)
{
    char digits[sizeof "-9223372036854775808"], *end = digits + sizeof digits, *at = end;
    uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number;
    do
        *--at = (char)('0' + rest % 10);
    while (rest /= 10);
    if (number < 0)
        *--at = '-';
    put(text, prefix);
    text_append(text, at, (size_t)(end - at));
}

static void print_type(struct text *text, struct loop_type type)
{
    put(text, type.element == DTYPE_NONE ? "pointer" : dtype_name(type.element));
    if (type.lanes > 1)
        put_number(text, "x", type.lanes);
}

static void print_element(struct text *text, const struct literal *literal, int64_t index)
{
    if (!dtype_is(literal->type, TYPES_FLOAT)) {
        put_number(text, "", literal_int(literal, index));
        return;
    }
    double value = literal_float(literal, index);
    text_printf(text, "%.*g", literal->type == DTYPE_F64 ? 17 : 9, value);
    /* NaNs differ by their bits, which a bitcast can show. */
    size_t bytes = (size_t)dtype_bytes(literal->type);
    for (size_t i = 0; isnan(value) && i < bytes; i++)
        text_printf(text, ":%02x", ((const uint8_t *)literal->data)[(size_t)index * bytes + i]);
}

static void print_operand(struct text *text, const struct loop_value *value)
{
    if (value->op != LOOP_CONSTANT) {
        put_number(text, "%", value->id);
        return;
    }
    print_type(text, value->type);
    for (int64_t i = 0; i < value->literal->count; i++) {
        put(text, i ? " " : "(");
        print_element(text, value->literal, i);
    }
    put(text, ")");
}

static void print_tile(struct text *text, const struct assembly_tile *tile)
{
    static const char *const methods[] = {[TILE_HOLDS_ROWS] = "holding rows",
                                          [TILE_HOLDS_WEIGHTS] = "holding weights",
                                          [TILE_BY_BYTES] = "by bytes"};
    text_printf(text, " %dx%d %s, %d %ssteps by %d of %c%d, rows", tile->rows, tile->columns,
                methods[tile->method], tile->steps, tile->starts ? "first " : "", tile->unroll,
                tile->left_is_signed ? 's' : 'u', 8 * tile->left_bytes);
    put_number(text, " at ", tile->row_bytes);
}

static void print_detail(struct text *text, const struct loop_value *value)
{
    /* Kernels with the same text are shared, and two instructions may take the same types. */
    if (value->op == LOOP_DOT)
        put_number(text, " by instruction ", value->unit->instruction);
    if (value->op == LOOP_ADDRESS)
        text_printf(text, " data%d", value->data->id);
    else if (value->op == LOOP_CALL || value->op == LOOP_FUNCTION)
        text_printf(text, " to %s", value->callee->name);
    else if (value->op == LOOP_LIBRARY || value->op == LOOP_EXTERNAL)
        text_printf(text, " to %s", value->name);
    else if (value->op == LOOP_TILE)
        print_tile(text, value->tile);
    else if (value->op == LOOP_SHUFFLE)
        for (int lane = 0; lane < value->type.lanes; lane++)
            put_number(text, lane ? " " : " order ", value->order[lane]);
    else if (value->number != 0) {
        put_number(text, " [", value->number);
        put(text, "]");
    }
}

static void print_block(struct text *text, const loop_value_list *block, int depth)
{
    for (int i = 0; i < block->count; i++) {
        const struct loop_value *value = block->at[i];
        for (int level = 0; level < depth; level++)
            put(text, "  ");
        if (value->type.lanes > 0) {
            put_number(text, "%", value->id);
            put(text, ": ");
            print_type(text, value->type);
            put(text, " = ");
        }
        put(text, op_names[value->op]);
        for (int j = 0; j < value->operand_count; j++) {
            put(text, j ? ", " : " ");
            print_operand(text, value->operands[j]);
        }
        print_detail(text, value);
        put(text, "\n");
        print_block(text, &value->body, depth + 1);
        if (value->otherwise.count > 0)
            text_printf(text, "%*selse\n", 2 * depth, "");
        print_block(text, &value->otherwise, depth + 1);
    }
}

const char *loop_function_text(struct arena *arena, const struct loop_function *function)
{
    struct text text = {.arena = arena};
    print_block(&text, &function->arguments, 1);
    print_block(&text, &function->locals, 1);
    print_block(&text, &function->body, 1);
    return text_string(&text);
}

const char *loop_module_text(const struct loop_module *module)
{
    struct text text = {.arena = module->arena};
    for (int i = 0; i < module->data.count; i++) {
        const struct loop_data *data = module->data.at[i];
        if (data->literal)
            text_printf(&text, "data%d: %s%s\n", i, dtype_name(data->literal->type),
                        dims_text(module->arena, data->literal->dims));
        else
            text_printf(&text, "data%d: record of %d fields\n", i, data->field_count);
    }
    for (int i = 0; i < module->functions.count; i++) {
        const struct loop_function *function = module->functions.at[i];
        const char *kind = function->is_exported ? "export" : "kernel";
        text_printf(&text, "\n%s %s", function->is_hidden ? "function" : kind, function->name);
        if (function->comment)
            text_printf(&text, "  # %s", text_printable(module->arena, function->comment));
        text_printf(&text, "\n%s", loop_function_text(module->arena, function));
    }
    return text_string(&text);
}
