/* Recursive descent. Each rule of the grammar stands above its function. */
#include "hlo/parse.h"

#include "hlo/attrs.h"
#include "hlo/builder.h"
#include "support/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

struct parser {
    struct arena *arena;
    const char *at; /* the start of the next token */
    int line, marked_line;
    struct hlo_module *module;
    struct hlo_graph *graph;
    struct map graphs, values; /* by name */
};

struct shape {
    enum dtype type; /* DTYPE_NONE if none was written */
    struct dims dims;
    bool has_dims;
};

/* A node, or the text of a bare number whose shape depends on its neighbours. */
struct operand {
    struct hlo_node *node;
    const char *number;
};

typedef VEC(struct operand) operand_list;

/* Errors, those of the shape rules too, are about the line of the last token that was taken. */
static void mark_line(struct parser *parser)
{
    if (parser->marked_line != parser->line)
        parser->arena->diag->subject = text_format(parser->arena, "line %d", parser->line);
    parser->marked_line = parser->line;
}

static _Noreturn void expected(struct parser *parser, const char *what)
{
    mark_line(parser);
    diag_raise(parser->arena->diag, "expected %s, found '%.*s'", what,
               (int)strcspn(parser->at, " \n"), parser->at);
}

static void advance(struct parser *parser, size_t count)
{
    mark_line(parser);
    for (parser->at += count; isspace((unsigned char)*parser->at) || *parser->at == '#';) {
        parser->line += *parser->at == '\n';
        parser->at += *parser->at == '#' ? strcspn(parser->at, "\n") : 1;
    }
}

/* Names and numbers are both words. */
static size_t word_length(const char *at)
{
    size_t length = 0;
    while (at[length] && (isalnum((unsigned char)at[length]) || strchr("_%.+-", at[length])))
        length++;
    return length;
}

static bool accept(struct parser *parser, const char *token)
{
    size_t length = strlen(token);
    if (strncmp(parser->at, token, length) != 0 ||
        (word_length(token) && word_length(parser->at) != length))
        return false;
    advance(parser, length);
    return true;
}

static void expect(struct parser *parser, const char *token)
{
    if (!accept(parser, token))
        expected(parser, text_format(parser->arena, "'%s'", token));
}

/* Steps through a list whose items are separated by commas. `count` items have been read. */
static bool more_items(struct parser *parser, int64_t count, const char *closer)
{
    if (accept(parser, closer))
        return false;
    if (count > 0)
        expect(parser, ",");
    return true;
}

static const char *peek_word(const struct parser *parser)
{
    return arena_copy(parser->arena, parser->at, word_length(parser->at));
}

static const char *parse_word(struct parser *parser, const char *what)
{
    const char *word = peek_word(parser);
    if (!word[0])
        expected(parser, what);
    advance(parser, strlen(word));
    return word;
}

static bool word_is_followed_by(const struct parser *parser, char mark)
{
    const char *after = parser->at + word_length(parser->at);
    return after[strspn(after, " ")] == mark;
}

static void *parse_defined(struct parser *parser, const struct map *names, const char *what)
{
    void *found = map_get(names, peek_word(parser));
    if (!found)
        expected(parser, what);
    parse_word(parser, what);
    return found;
}

/* string = '"' (character | '\' two hexadecimal digits)* '"' */
static const char *parse_string_or(struct parser *parser, const char *fallback)
{
    if (*parser->at != '"')
        return fallback;
    struct text text = {.arena = parser->arena};
    for (parser->at++; *parser->at != '"'; parser->at++) {
        char c = *parser->at;
        if (c == '\0' || c == '\n')
            expected(parser, "the end of the string");
        if (c == '\\' && parser->at[1] && parser->at[2]) {
            c = (char)strtol((char[]){parser->at[1], parser->at[2], 0}, NULL, 16);
            parser->at += 2;
        }
        text_append(&text, &c, 1);
    }
    advance(parser, 1);
    return text_string(&text);
}

static bool is_truth_value(const char *word)
{
    return strcmp(word, "true") == 0 || strcmp(word, "false") == 0;
}

static bool is_number(const char *word)
{
    char *end;
    (void)strtod(word, &end);
    return (end != word && !*end) || is_truth_value(word);
}

static void set_element(const struct parser *parser, struct literal *literal, int64_t index,
                        const char *word)
{
    char *end = "";
    if (is_truth_value(word))
        literal_set_int(literal, index, word[0] == 't');
    else if (dtype_is(literal->type, TYPES_BITS))
        literal_set_int(literal, index, (int64_t)strtoull(word, &end, 10));
    else
        literal_set_float(literal, index, strtod(word, &end));
    if (*end)
        diag_raise(parser->arena->diag, "expected a value of %s, found '%s'",
                   dtype_name(literal->type), word);
}

/* element = word | '(' word ',' word ')' */
static void parse_element(struct parser *parser, struct literal *literal, int64_t index)
{
    if (!dtype_is(literal->type, TYPES_COMPLEX) || !accept(parser, "(")) {
        set_element(parser, literal, index, parse_word(parser, "a number"));
        return;
    }
    struct literal parts = {.type = dtype_part(literal->type), .data = literal->data};
    parse_element(parser, &parts, 2 * index);
    expect(parser, ",");
    parse_element(parser, &parts, 2 * index + 1);
    expect(parser, ")");
}

static int64_t parse_integer(struct parser *parser)
{
    int64_t value = 0;
    parse_element(parser, &(struct literal){.type = DTYPE_S64, .data = &value}, 0);
    return value;
}

/* list = '[' integer, ... ']' */
static struct dims parse_list(struct parser *parser)
{
    struct dims list = {0};
    expect(parser, "[");
    while (more_items(parser, list.count, "]"))
        dims_push(&list, parse_integer(parser));
    return list;
}

/* shape = [type [list]] */
static struct shape parse_shape(struct parser *parser)
{
    struct shape shape = {0};
    for (enum dtype type = DTYPE_BOOL; type < DTYPE_COUNT && !shape.type; type++)
        if (accept(parser, dtype_name(type)))
            shape.type = type;
    shape.has_dims = shape.type && *parser->at == '[';
    if (shape.has_dims)
        shape.dims = parse_list(parser);
    return shape;
}

static struct shape parse_whole_shape(struct parser *parser)
{
    struct shape shape = parse_shape(parser);
    if (!shape.has_dims)
        expected(parser, "a shape such as f32[2,3]");
    return shape;
}

/* literal = shape '{' element, ... '}' */
static const struct literal *parse_literal(struct parser *parser, struct shape shape)
{
    struct literal *literal = literal_new(parser->arena, shape.type, shape.dims);
    int64_t count = 0, bytes = dtype_bytes(shape.type);
    for (expect(parser, "{"); more_items(parser, count, "}"); count++) {
        if (count == literal->count)
            expected(parser, "no more elements");
        parse_element(parser, literal, count);
    }
    if (count != literal->count && count != 1)
        diag_raise(parser->arena->diag, "too few elements for the shape %s",
                   dims_text(parser->arena, shape.dims));
    for (; count < literal->count; count++)
        memcpy((char *)literal->data + count * bytes, literal->data, (size_t)bytes);
    return literal;
}

static enum hlo_op parse_op_name(struct parser *parser)
{
    for (enum hlo_op op = HLO_NONE; op < HLO_OP_COUNT; op++)
        if (op != HLO_PARAMETER && accept(parser, hlo_ops[op].name))
            return op;
    expected(parser, "an op");
}

/* graphs = '[' name, ... ']' */
static void parse_graphs(struct parser *parser, struct hlo_attrs *attrs)
{
    VEC(struct hlo_graph *) graphs = {0};
    for (expect(parser, "["); more_items(parser, graphs.count, "]");)
        VEC_PUSH(parser->arena, &graphs, parse_defined(parser, &parser->graphs, "a known graph"));
    attrs->graphs = graphs.at;
    attrs->graph_count = graphs.count;
}

/* attribute = name '=' (list | integer | op | literal | graphs) */
static void parse_attribute(struct parser *parser, struct hlo_attrs *attrs)
{
    const struct hlo_field *field = hlo_fields;
    while (field->name && !accept(parser, field->name))
        field++;
    if (!field->name)
        expected(parser, "an attribute");
    expect(parser, "=");
    switch (field->kind) {
    case HLO_FIELD_LIST:
        HLO_FIELD(struct dims, attrs, field) = parse_list(parser);
        break;
    case HLO_FIELD_INTEGER:
        HLO_FIELD(int64_t, attrs, field) = parse_integer(parser);
        break;
    case HLO_FIELD_FLAG:
        HLO_FIELD(bool, attrs, field) = parse_integer(parser) != 0;
        break;
    case HLO_FIELD_OP:
        HLO_FIELD(enum hlo_op, attrs, field) = parse_op_name(parser);
        break;
    case HLO_FIELD_LITERAL:
        attrs->literal = parse_literal(parser, parse_whole_shape(parser));
        break;
    case HLO_FIELD_GRAPHS:
        parse_graphs(parser, attrs);
    }
}

/* A number takes `type` if that is given. */
static struct hlo_node *node_of(struct parser *parser, struct operand operand, enum dtype type,
                                struct dims dims)
{
    if (operand.node)
        return operand.node;
    if (!type)
        type = is_truth_value(operand.number) ? DTYPE_BOOL : DTYPE_S32;
    struct literal *scalar = literal_new(parser->arena, type, NO_DIMS);
    set_element(parser, scalar, 0, operand.number);
    return hlo_broadcast_to(parser->graph, hlo_constant(parser->graph, scalar), dims);
}

static struct hlo_node **operand_nodes(struct parser *parser, enum hlo_op op, operand_list operands)
{
    bool is_elementwise = hlo_ops[op].class == HLO_CLASS_ELEMENTWISE;
    struct shape model = {0};
    for (int i = 0; i < operands.count; i++) {
        const struct hlo_node *node = operands.at[i].node;
        if (node && is_elementwise)
            model.dims = node->dims;
        if (node && (is_elementwise || op == HLO_PAD) && (op != HLO_SELECT || i > 0))
            model.type = node->type;
    }
    struct hlo_node **nodes = ARENA_ARRAY(parser->arena, struct hlo_node *, operands.count);
    for (int i = 0; i < operands.count; i++)
        nodes[i] = node_of(parser, operands.at[i],
                           op == HLO_SELECT && i == 0 ? DTYPE_BOOL : model.type, model.dims);
    return nodes;
}

static struct operand parse_operand(struct parser *parser);

/* call = shape op '(' operand, ..., attribute, ... ')' */
static struct hlo_node *parse_call(struct parser *parser, struct shape shape)
{
    enum hlo_op op = parse_op_name(parser);
    if (op == HLO_NONE)
        diag_raise(parser->arena->diag, "none is only a combiner");
    operand_list operands = {0};
    int items = 0;
    bool more;
    expect(parser, "(");
    while ((more = more_items(parser, items++, ")")) && !word_is_followed_by(parser, '='))
        VEC_PUSH(parser->arena, &operands, parse_operand(parser));
    struct hlo_node **nodes = operand_nodes(parser, op, operands);
    struct hlo_attrs attrs = hlo_default_attrs(op, operands.count ? hlo_rank(nodes[0]) : 0);
    for (; more; more = more_items(parser, items++, ")"))
        parse_attribute(parser, &attrs);

    bool sums = hlo_ops[op].class == HLO_CLASS_CONTRACTION && operands.count > 0;
    enum dtype type = !shape.type && sums ? nodes[0]->type : shape.type;
    struct hlo_node *node =
        hlo_add_node(parser->graph, op, type, shape.dims, nodes, operands.count, &attrs);
    if ((type && node->type != type) || (shape.has_dims && !dims_equal(node->dims, shape.dims)))
        diag_raise(parser->arena->diag, "%s gives %s, which is not the shape written",
                   hlo_ops[op].name, hlo_shape_text(node));
    return node;
}

/* operand = literal | call | name | number */
static struct operand parse_operand(struct parser *parser)
{
    struct shape shape = parse_shape(parser);
    if (shape.type && *parser->at == '{')
        return (struct operand){.node = hlo_constant(parser->graph, parse_literal(parser, shape))};
    if (shape.type || word_is_followed_by(parser, '('))
        return (struct operand){.node = parse_call(parser, shape)};
    if (is_number(peek_word(parser)))
        return (struct operand){.number = parse_word(parser, "a number")};
    return (struct operand){.node = parse_defined(parser, &parser->values, "a known value")};
}

static struct hlo_node *parse_value(struct parser *parser)
{
    return node_of(parser, parse_operand(parser), DTYPE_NONE, NO_DIMS);
}

/* statement = [name '='] operand ['from' string] */
static void parse_statement(struct parser *parser)
{
    const char *name = "";
    if (word_is_followed_by(parser, '=')) {
        name = parse_word(parser, "a name");
        expect(parser, "=");
    }
    struct hlo_node *node = parse_value(parser);
    if (accept(parser, "from"))
        node->source = parse_string_or(parser, NULL);
    if (name[0])
        map_put(parser->arena, &parser->values, name, node);
}

/* graph = '(' name ':' shape [string], ... ')' '{' statement* 'return' operand [string], ... '}' */
static void parse_graph(struct parser *parser, struct hlo_entry *entry)
{
    struct arena *arena = parser->arena;
    struct hlo_graph *graph = parser->graph = entry->graph;
    parser->values = (struct map){0};
    for (expect(parser, "("); more_items(parser, graph->parameters.count, ")");) {
        const char *name = parse_word(parser, "a parameter");
        expect(parser, ":");
        struct shape shape = parse_whole_shape(parser);
        map_put(arena, &parser->values, name, hlo_parameter(graph, shape.type, shape.dims));
        VEC_PUSH(arena, &entry->input_names, parse_string_or(parser, name));
    }
    for (expect(parser, "{"); !accept(parser, "return");)
        parse_statement(parser);
    while (more_items(parser, graph->results.count, "}")) {
        const char *name = text_format(arena, "output%d", graph->results.count);
        hlo_add_result(graph, parse_value(parser));
        VEC_PUSH(arena, &entry->output_names, parse_string_or(parser, name));
    }
}

static void parse_entry(struct parser *parser)
{
    struct hlo_entry *entry = hlo_entry_new(parser->module, parse_string_or(parser, ""));
    parse_graph(parser, entry);
    entry->input_names.count -= parser->module->variables.count;
    entry->output_names.count -= parser->module->variables.count;
    if (entry->input_names.count < 0 || entry->output_names.count < 0)
        diag_raise(parser->arena->diag, "an entry takes and returns every variable");
}

/* item = 'entry' [string] graph | 'graph' name graph | 'variable' string '=' literal */
static void parse_item(struct parser *parser)
{
    if (accept(parser, "entry")) {
        parse_entry(parser);
    } else if (accept(parser, "graph")) {
        const char *name = parse_word(parser, "a name");
        parse_graph(parser, &(struct hlo_entry){.graph = hlo_graph_new(parser->module)});
        map_put(parser->arena, &parser->graphs, name, parser->graph);
    } else if (accept(parser, "variable")) {
        struct hlo_variable variable = {.name = parse_string_or(parser, "")};
        expect(parser, "=");
        variable.initial = parse_literal(parser, parse_whole_shape(parser));
        VEC_PUSH(parser->arena, &parser->module->variables, variable);
    } else {
        expected(parser, "'entry', 'graph' or 'variable'");
    }
}

struct hlo_module *hlo_parse(struct arena *arena, const char *text)
{
    const char *subject = arena->diag->subject;
    struct parser parser = {.arena = arena, .at = text, .line = 1, .module = hlo_module_new(arena)};
    for (advance(&parser, 0); *parser.at;)
        parse_item(&parser);
    arena->diag->subject = subject;
    return parser.module;
}

const struct literal *hlo_parse_literal(struct arena *arena, const char *text)
{
    const char *subject = arena->diag->subject;
    struct parser parser = {.arena = arena, .at = text, .line = 1};
    advance(&parser, 0);
    const struct literal *literal = parse_literal(&parser, parse_whole_shape(&parser));
    if (*parser.at)
        expected(&parser, "the end of the text");
    arena->diag->subject = subject;
    return literal;
}
