#include "hlo/print.h"

#include "hlo/attrs.h"
#include "support/text.h"

#include <complex.h>
#include <float.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { LONGEST_SHOWN_CONSTANT = 16 };

struct printer {
    struct text text;
    bool whole_constants;
    struct map graph_names; /* by address; only of graphs that have been printed */
    int graph_count;
};

static void print_float(struct text *text, enum dtype type, double value)
{
    char digits[32];
    double storage;
    struct literal rounded = {.type = type, .count = 1, .data = &storage};
    for (int precision = FLT_DIG; precision <= DBL_DECIMAL_DIG; precision++) {
        (void)snprintf(digits, sizeof digits, "%.*g", precision, value);
        literal_set_float(&rounded, 0, strtod(digits, NULL));
        if (literal_float(&rounded, 0) == value)
            break;
    }
    text_printf(text, "%s", digits);
}

static void print_element(struct text *text, const struct literal *literal, int64_t index)
{
    if (literal->type == DTYPE_BOOL) {
        text_printf(text, "%s", literal_int(literal, index) ? "true" : "false");
    } else if (dtype_is(literal->type, TYPES_SIGNED)) {
        text_printf(text, "%" PRId64, literal_int(literal, index));
    } else if (dtype_is(literal->type, TYPES_UNSIGNED)) {
        text_printf(text, "%" PRIu64, (uint64_t)literal_int(literal, index));
    } else if (dtype_is(literal->type, TYPES_FLOAT)) {
        print_float(text, literal->type, literal_float(literal, index));
    } else {
        text_printf(text, "(");
        print_float(text, dtype_part(literal->type), creal(literal_complex(literal, index)));
        text_printf(text, ", ");
        print_float(text, dtype_part(literal->type), cimag(literal_complex(literal, index)));
        text_printf(text, ")");
    }
}

const char *hlo_element_text(struct arena *arena, const struct literal *literal, int64_t index)
{
    struct text text = {.arena = arena};
    print_element(&text, literal, index);
    return text_string(&text);
}

static void print_shape(struct text *text, enum dtype type, struct dims dims)
{
    text_printf(text, "%s%s", dtype_name(type), dims_text(text->arena, dims));
}

static void print_literal(struct printer *printer, const struct literal *literal)
{
    struct text *text = &printer->text;
    int64_t count = literal_is_uniform(literal) ? 1 : literal->count;
    print_shape(text, literal->type, literal->dims);
    text_printf(text, " {");
    if (count > LONGEST_SHOWN_CONSTANT && !printer->whole_constants)
        text_printf(text, "...");
    else
        for (int64_t i = 0; i < count; i++) {
            text_printf(text, "%s", i ? ", " : "");
            print_element(text, literal, i);
        }
    text_printf(text, "}");
}

static void print_string(struct text *text, const char *string)
{
    text_printf(text, " \"");
    for (const unsigned char *c = (const unsigned char *)string; *c; c++)
        if (*c < ' ' || *c > '~' || *c == '"' || *c == '\\')
            text_printf(text, "\\%02x", *c);
        else
            text_append(text, c, 1);
    text_printf(text, "\"");
}

static const char *graph_name(const struct printer *printer, const struct hlo_graph *graph)
{
    return map_find(&printer->graph_names, (const void *)&graph, sizeof(struct hlo_graph *));
}

static void print_field(struct printer *printer, const struct hlo_field *field,
                        const struct hlo_attrs *attrs)
{
    struct text *text = &printer->text;
    switch (field->kind) {
    case HLO_FIELD_LIST:
        text_printf(text, "%s", dims_text(text->arena, HLO_FIELD(struct dims, attrs, field)));
        break;
    case HLO_FIELD_INTEGER:
        text_printf(text, "%" PRId64, HLO_FIELD(int64_t, attrs, field));
        break;
    case HLO_FIELD_FLAG:
        text_printf(text, "%s", HLO_FIELD(bool, attrs, field) ? "true" : "false");
        break;
    case HLO_FIELD_OP:
        text_printf(text, "%s", hlo_ops[HLO_FIELD(enum hlo_op, attrs, field)].name);
        break;
    case HLO_FIELD_LITERAL:
        print_literal(printer, attrs->literal);
        break;
    case HLO_FIELD_GRAPHS:
        for (int i = 0; i < attrs->graph_count; i++)
            text_printf(text, "%s%s", i ? ", " : "[", graph_name(printer, attrs->graphs[i]));
        text_printf(text, "]");
    }
}

static void print_op(struct printer *printer, const struct hlo_node *node)
{
    struct text *text = &printer->text;
    if (node->type != DTYPE_NONE) {
        print_shape(text, node->type, node->dims);
        text_printf(text, " ");
    }
    text_printf(text, "%s(", hlo_ops[node->op].name);
    int items = 0;
    for (int i = 0; i < node->operand_count; i++)
        text_printf(text, "%s%%%d", items++ ? ", " : "", node->operands[i]->id);
    struct hlo_attrs defaults =
        hlo_default_attrs(node->op, node->operand_count ? hlo_rank(node->operands[0]) : 0);
    for (const struct hlo_field *field = hlo_fields; field->name; field++)
        if (!hlo_field_equal(field, node->attrs, &defaults)) {
            text_printf(text, "%s%s=", items++ ? ", " : "", field->name);
            print_field(printer, field, node->attrs);
        }
    text_printf(text, ")");
}

static void print_node(struct printer *printer, const struct hlo_node *node)
{
    text_printf(&printer->text, "  %%%d = ", node->id);
    if (node->op == HLO_CONSTANT)
        print_literal(printer, node->attrs->literal);
    else
        print_op(printer, node);
    if (node->source) {
        text_printf(&printer->text, " from");
        print_string(&printer->text, node->source);
    }
    text_printf(&printer->text, "\n");
}

/* Everything after the graph's name. `entry` has the names of the inputs and outputs. */
static void print_graph(struct printer *printer, const struct hlo_entry *entry)
{
    struct text *text = &printer->text;
    const struct hlo_graph *graph = entry->graph;
    text_printf(text, "(");
    for (int i = 0; i < graph->parameters.count; i++) {
        const struct hlo_node *parameter = graph->parameters.at[i];
        text_printf(text, "%s%%%d: ", i ? ", " : "", parameter->id);
        print_shape(text, parameter->type, parameter->dims);
        if (i < entry->input_names.count)
            print_string(text, entry->input_names.at[i]);
    }
    text_printf(text, ") {\n");
    for (int i = 0; i < graph->nodes.count; i++)
        if (graph->nodes.at[i]->op != HLO_PARAMETER)
            print_node(printer, graph->nodes.at[i]);
    text_printf(text, "  return");
    for (int i = 0; i < graph->results.count; i++) {
        text_printf(text, "%s %%%d", i ? "," : "", graph->results.at[i]->id);
        if (i < entry->output_names.count)
            print_string(text, entry->output_names.at[i]);
    }
    text_printf(text, "\n}\n\n");
}

/* Each once, and before the first graph that uses it. */
static void print_subgraphs(struct printer *printer, const struct hlo_graph *graph)
{
    struct arena *arena = printer->text.arena;
    for (int i = 0; i < graph->nodes.count; i++) {
        const struct hlo_node *node = graph->nodes.at[i];
        for (int j = 0; j < node->attrs->graph_count; j++) {
            struct hlo_graph *inner = node->attrs->graphs[j];
            if (graph_name(printer, inner))
                continue;
            print_subgraphs(printer, inner);
            const char *name =
                text_format(arena, "%s_%d", hlo_ops[node->op].name, printer->graph_count++);
            *map_slot(arena, &printer->graph_names, (const void *)&inner,
                      sizeof(struct hlo_graph *)) = (void *)name;
            text_printf(&printer->text, "graph %s", name);
            print_graph(printer, &(struct hlo_entry){.graph = inner});
        }
    }
}

const char *hlo_module_text(const struct hlo_module *module, bool whole_constants)
{
    struct printer printer = {.text = {.arena = module->arena}, .whole_constants = whole_constants};
    for (int i = 0; i < module->variables.count; i++) {
        text_printf(&printer.text, "variable");
        print_string(&printer.text, module->variables.at[i].name);
        text_printf(&printer.text, " = ");
        print_literal(&printer, module->variables.at[i].initial);
        text_printf(&printer.text, "\n\n");
    }
    for (int i = 0; i < module->entries.count; i++) {
        const struct hlo_entry *entry = module->entries.at[i];
        print_subgraphs(&printer, entry->graph);
        text_printf(&printer.text, "entry");
        if (entry->name[0])
            print_string(&printer.text, entry->name);
        print_graph(&printer, entry);
    }
    return text_string(&printer.text);
}
