/* Look-up tables of numbers that are filled once, as Keras's IntegerLookup is. A table is a
 * variable that nothing writes. Its value is s64[2, size]: the keys, ascending, and the bits of
 * their values.
 */
#include "frontend/nodes.h"
#include "frontend/ops/indexing.h"
#include "frontend/ops/ordering.h"
#include "frontend/run.h"
#include "frontend/site.h"
#include "frontend/state.h"

#include <string.h>

#define FILLING_OPS "InitializeTable InitializeTableV2 LookupTableImport LookupTableImportV2"

static bool takes_input(const Tf__NodeDef *def, const char *name)
{
    for (size_t i = 0; i < def->n_input; i++)
        if (strcspn(def->input[i], ":") == strlen(name) &&
            strncmp(def->input[i], name, strlen(name)) == 0)
            return true;
    return false;
}

/* In a TF2 model, the op that fills a table is in a function of its own. */
static bool fills_a_table(const struct importer *importer, const Tf__NodeDef *def)
{
    const Tf__AttrValue *callee = node_attr(def, "f", TF__ATTR_VALUE__VALUE_FUNC);
    const struct function *function =
        map_get(&importer->functions, callee ? callee->func->name : def->op);
    for (size_t i = 0; function && i < function->def->n_node_def; i++)
        if (word_position(FILLING_OPS, function->def->node_def[i]->op) >= 0)
            return true;
    return word_position(FILLING_OPS, def->op) >= 0;
}

/* No output leads to the node that fills the table: a loader runs it beforehand. So does this. */
static void run_initializer(struct op *op, struct cell *table)
{
    struct importer *importer = op->site->scope->importer;
    const Tf__GraphDef *graph = importer->request->graph;
    for (size_t i = 0; i < graph->n_node && !table->initial; i++) {
        const Tf__NodeDef *def = graph->node[i];
        if (!takes_input(def, op->site->step->node->name) || !fills_a_table(importer, def))
            continue;
        edge_list targets = {0};
        VEC_PUSH(op->arena, &targets,
                 node_set_tensor(node_set_new(importer, NULL),
                                 (struct tensor_name){def->name, CONTROL_EDGE}));
        struct scope scope = *op->site->scope;
        if (++scope.depth >= MAX_NESTING)
            op_refuse(op, "tables are filled from one another more than %d deep", MAX_NESTING);
        struct obstacle *failure = run_plan(&scope, plan_new(op->arena, targets), NULL).failure;
        table->unset = failure ? failure : table->unset;
    }
}

static struct hlo_node *lower_table(struct op *op)
{
    attr_type(op, "key_dtype");
    attr_type(op, "value_dtype");
    struct cell *table = variable_of_node(op->site->scope->importer, op->site->step->node->def);
    table->def = NULL; /* no checkpoint holds it */
    if (!table->unset) {
        table->unset = op_common_obstacle(
            op, "a look-up table is never filled from constants",
            "keep the table's initializer when freezing, or feed what is looked up with --input");
        if (!op->site->scope->function)
            run_initializer(op, table);
    }
    struct value handle = {.kind = VALUE_HANDLE, .cell = table};
    return op_yield(op, value_copy(op->arena, handle));
}

static struct hlo_node *keys_input(struct op *op)
{
    return hlo_convert(op->graph, op_indices(op, 1), DTYPE_S64);
}

static struct hlo_node *lower_fill(struct op *op)
{
    struct hlo_graph *graph = op->graph;
    struct cell *table = op_cell(op, 0);
    struct hlo_node *keys = keys_input(op), *values = op_input(op, 2);
    op_require_dims(op, values, op_input_of_rank(op, 1, 1)->dims, "values");
    op_known(op, 1, "keys");
    op_known(op, 2, "values");
    if (dtype_is(values->type, TYPES_FLOAT))
        values = hlo_bitcast(graph, values, dtype_of(TYPES_SIGNED, dtype_bytes(values->type)));
    struct hlo_node *pairs =
        tensor_stack(graph, NODES(keys, hlo_convert(graph, values, DTYPE_S64)), 1);
    struct groups distinct = op_group_rows(op, pairs);
    if (distinct.count != op_group_rows(op, keys).count)
        op_refuse(op, "a key of the table '%s' has two values", table->name);
    const struct literal *content = op_derived(
        op, hlo_transpose(graph, tensor_take(graph, pairs, distinct.firsts, 0), DIMS(1, 0)));
    if (!table->is_variable || (table->initial && !literal_equal(table->initial, content)))
        op_refuse(op, "the table '%s' is filled twice, with different contents", table->name);
    table->initial = content;
    return op_outputs(op, NULL, 0);
}

static struct hlo_node *table_row(struct op *op, int row)
{
    struct hlo_node *table = op_read_variable(op, 0);
    if (table->type != DTYPE_S64 || hlo_rank(table) != 2)
        op_refuse(op, "expected the handle of a table, found a variable's");
    return tensor_at(op->graph, table, 0, row);
}

static struct hlo_node *lower_find(struct op *op)
{
    struct hlo_graph *graph = op->graph;
    struct hlo_node *keys = table_row(op, 0), *values = table_row(op, 1), *wanted = keys_input(op);
    struct hlo_node *absent = op_scalar(op, 2, "default value");
    if (hlo_count(keys) == 0)
        return hlo_broadcast_to(graph, absent, wanted->dims);
    if (dtype_is(absent->type, TYPES_FLOAT))
        values = hlo_bitcast(
            graph, hlo_convert(graph, values, dtype_of(TYPES_SIGNED, dtype_bytes(absent->type))),
            absent->type);
    values = hlo_convert(graph, values, absent->type);
    struct hlo_node *places = search_sorted(graph, keys, wanted, BEFORE_EQUALS);
    return hlo_select(graph, hlo_binary(graph, HLO_EQ, tensor_take(graph, keys, places, 0), wanted),
                      tensor_take(graph, values, places, 0), absent);
}

static struct hlo_node *lower_size(struct op *op)
{
    return hlo_integer(op->graph, DTYPE_S64, hlo_count(table_row(op, 0)));
}

#define TABLE(name)                                                                 \
    name, lower_table, 0, .ignored = "container shared_name use_node_name_sharing", \
        .limits = "no strings; the graph must hold the node that fills it"
#define FILL(name) \
    name, lower_fill, 3, .takes_values = true, .limits = "the keys and the values must be known"

static const struct op_row rows[] = {
    {TABLE("HashTable")},
    {TABLE("HashTableV2")},
    {FILL("InitializeTable")},
    {FILL("InitializeTableV2")},
    {FILL("LookupTableImport")},
    {FILL("LookupTableImportV2")},
    {"LookupTableFind", lower_find, .inputs = 3},
    {"LookupTableFindV2", lower_find, .inputs = 3},
    {"LookupTableSize", lower_size, .inputs = 1},
    {"LookupTableSizeV2", lower_size, .inputs = 1},
};

OP_FAMILY(tables, "Look-up tables", rows);
