/* From a request to a module: each entry point is planned once, and then lowered, again if a
 * variable turns out to be state. */
#include "frontend/import/import.h"

#include "frontend/import/entries/feeds.h"
#include "frontend/import/entries/pinned_value.h"
#include "frontend/import/plan_runner.h"
#include "frontend/import/size_origins.h"
#include "frontend/import/source/tensor_graph.h"
#include "frontend/import/state.h"
#include "hlo/builder.h"
#include "hlo/rewrite.h"
#include "sizes/bound_sizes.h"
#include "support/text.h"

#include <string.h>

struct planned_input {
    struct feed feed;
    const struct source_node *node;
    const struct literal *pinned;
    const struct dims *example; /* or NULL */
    struct obstacle *obstacle;  /* if its type or shape is unknown */
};

struct planned_entry {
    const struct entry_point *point;
    VEC(struct planned_input) inputs;
    hlo_scale_list output_scales;
    int unpinned_count;
    const struct import_plan *plan;
};

struct graph_import {
    struct importer importer;
    VEC(struct planned_entry) entries;
    int64_t node_count; /* of the graph and its functions */
    struct obstacle *failure;
};

static void note_failure(struct graph_import *import, struct obstacle *obstacle)
{
    import->failure = obstacle_join(import->importer.arena, import->failure, obstacle);
}

/* One named thing of an entry point, which is tried by itself so that all are reported. */
struct attempt {
    struct graph_import *import;
    struct node_set *nodes;
    struct planned_input *input;
    struct tensor_name tensor;
    struct edge edge;
    const struct exposed_variable *exposed;
};

static struct obstacle *try_named(struct attempt *attempt, void (*work)(void *context),
                                  const char *role, const char *name)
{
    struct arena *arena = attempt->import->importer.arena;
    const char *error = catch_error(arena, work, attempt);
    if (!error)
        return NULL;
    struct obstacle *obstacle =
        obstacle_new(arena, text_format(arena, "%s '%s': %s", role, name, error));
    note_failure(attempt->import, obstacle);
    return obstacle;
}

struct tensor_trial {
    struct arena *arena;
    struct import_request request;
    const struct hlo_node *result;
};

static void run_trial(void *context)
{
    struct tensor_trial *trial = context;
    const struct hlo_entry *entry = import_graph(trial->arena, &trial->request)->entries.at[0];
    if (!entry->output_sizes || !dims_are_symbolic(entry->output_sizes[0]))
        trial->result = entry->graph->results.at[0];
}

/* What the graph itself computes for the tensor, or NULL if that cannot be compiled. */
static const struct hlo_node *computed_tensor(const struct importer *importer,
                                              struct tensor_name tensor)
{
    struct entry_point entry = {.name = "", .feeds_placeholders = true};
    VEC_PUSH(importer->arena, &entry.fetches, ((struct fetch){.name = "", .tensor = tensor}));
    struct tensor_trial trial = {importer->arena, *importer->request, NULL};
    trial.request.entries.at = &entry;
    trial.request.entries.count = 1;
    trial.request.examples.count = 0;
    catch_error(importer->arena, run_trial, &trial);
    return trial.result;
}

static void prepare_input(void *context)
{
    const struct attempt *attempt = context;
    struct importer *importer = &attempt->import->importer;
    struct planned_input *input = attempt->input;
    input->node = node_set_def(attempt->nodes, input->feed.tensor.node);
    const struct hlo_node *computed = feed_follows_graph(input->node, &input->feed)
                                          ? computed_tensor(importer, input->feed.tensor)
                                          : NULL;
    complete_feed(importer, input->node, &input->feed, computed, input->example);
    if (dims_product(input->feed.shape.dims) > HLO_MAX_ELEMENTS)
        diag_raise(importer->arena->diag, "the shape %s is too large",
                   shape_text(importer->arena, input->feed.shape));
    if (input->feed.pinned)
        input->pinned = pinned_value(importer->arena, &input->feed);
}

static void find_output(void *context)
{
    struct attempt *attempt = context;
    attempt->edge = node_set_tensor(attempt->nodes, attempt->tensor);
}

static const struct dims *find_example(example_list examples, const char *name, int position)
{
    for (int i = 0; i < examples.count; i++)
        if (examples.at[i].name ? strcmp(examples.at[i].name, name) == 0 ||
                                      is_first_output_of(examples.at[i].name, name)
                                : i == position)
            return &examples.at[i].dims;
    return NULL;
}

static void add_input(struct graph_import *import, struct planned_entry *entry,
                      struct node_set *nodes, struct feed feed)
{
    struct planned_input input = {.feed = feed};
    if (!feed.pinned)
        input.example =
            find_example(import->importer.request->examples, feed.name, entry->unpinned_count++);
    struct attempt attempt = {import, nodes, .input = &input};
    input.obstacle = try_named(&attempt, prepare_input, "input", feed.name);
    VEC_PUSH(import->importer.arena, &entry->inputs, input);
}

static edge_list find_outputs(struct graph_import *import, const struct entry_point *point,
                              struct node_set *nodes)
{
    edge_list edges = {0};
    for (int i = 0; i < point->fetches.count + point->targets.count; i++) {
        const struct fetch *fetch = i < point->fetches.count ? &point->fetches.at[i] : NULL;
        const char *name = fetch ? fetch->name : point->targets.at[i - point->fetches.count];
        struct attempt attempt = {import, nodes, .tensor = {name, .output = CONTROL_EDGE}};
        if (fetch)
            attempt.tensor = fetch->tensor;
        if (!try_named(&attempt, find_output, "output", name))
            VEC_PUSH(import->importer.arena, &edges, attempt.edge);
    }
    return edges;
}

static void add_placeholders(struct graph_import *import, struct planned_entry *entry,
                             struct node_set *nodes)
{
    for (int i = 0; i < nodes->defs.count; i++) {
        struct node *node = map_get(&nodes->node_of_name, nodes->defs.at[i]->name);
        if (!node || node->problem || !node_has_role(node, ROLE_INPUT))
            continue;
        /* A string can be no input; its node is refused, with a way to cut it off. */
        if (import->importer.format->declared_type(node->def, 0).kind == ELEMENT_STRING)
            continue;
        add_input(import, entry, nodes,
                  (struct feed){node->name, .tensor = {node->name, .output = 0}});
        *node = (struct node){.name = node->name, .argument = nodes->argument_count++};
    }
}

static void plan_entry(struct graph_import *import, const struct entry_point *point)
{
    struct arena *arena = import->importer.arena;
    struct node_set *nodes = node_set_new(&import->importer, NULL);
    struct planned_entry entry = {.point = point};
    bool has_all_names = true;
    for (int i = 0; i < point->feeds.count; i++) {
        node_set_bind(nodes, point->feeds.at[i].tensor);
        add_input(import, &entry, nodes, point->feeds.at[i]);
        has_all_names &= entry.inputs.at[i].node != NULL;
    }
    edge_list results = find_outputs(import, point, nodes);
    /* With a misspelt name the cut is not the one that was meant, so its obstacles would mislead.
     */
    if (!has_all_names || results.count < point->fetches.count + point->targets.count)
        return;
    if (point->feeds_placeholders)
        add_placeholders(import, &entry, nodes);
    for (int i = 0; i < point->fetches.count; i++) {
        struct tensor_name tensor = point->fetches.at[i].tensor;
        VEC_PUSH(arena, &entry.output_scales,
                 output_scale(map_get(&nodes->def_of_name, tensor.node), tensor.output));
    }
    entry.plan = plan_new(arena, results);
    VEC_PUSH(arena, &import->entries, entry);
}

static void expose_variable(void *context)
{
    const struct attempt *attempt = context;
    struct importer *importer = &attempt->import->importer;
    importer->format->expose_variable(
        importer, node_set_def(attempt->nodes, attempt->exposed->node), attempt->exposed);
}

/* Axes with one name have one size, which `named_sizes` keeps. */
static struct dims input_shape(const struct importer *importer, const struct feed *feed,
                               struct map *named_sizes)
{
    struct dims dims = feed->shape.dims;
    for (int axis = 0; axis < dims.count; axis++) {
        const char *name = feed->size_names[axis];
        if (!name)
            continue;
        if (!map_get(named_sizes, name)) {
            int64_t size = hlo_input_size(importer->entry_graph,
                                          *find_range(importer->request->sizes.dims, name), name);
            map_put(importer->arena, named_sizes, name,
                    arena_copy(importer->arena, &size, sizeof size));
        }
        dims.at[axis] = *(const int64_t *)map_get(named_sizes, name);
    }
    return dims;
}

static const struct value *input_value(struct importer *importer, struct hlo_entry *entry,
                                       const struct planned_input *input, struct map *named_sizes)
{
    importer->module->source = input->feed.name;
    if (input->obstacle)
        return failed_value(importer->arena, input->obstacle);
    if (input->pinned)
        return tensor_value(hlo_constant(entry->graph, input->pinned));
    VEC_PUSH(importer->arena, &entry->input_names, input->feed.name);
    VEC_PUSH(importer->arena, &entry->input_scales,
             output_scale(input->node, input->feed.tensor.output));
    return tensor_value(hlo_parameter(entry->graph, input->feed.type,
                                      input_shape(importer, &input->feed, named_sizes)));
}

/* NULL if the value is what the fetch asks for. */
static struct obstacle *check_fetch(struct arena *arena, const struct fetch *fetch,
                                    const struct value *value)
{
    if (value->kind == VALUE_FAILED)
        return value->obstacle;
    const struct hlo_node *tensor = value->parts[PART_DATA];
    struct partial_shape shape = fetch->shape;
    const char *expected = NULL;
    if (value->kind != VALUE_TENSOR)
        expected = "a tensor";
    else if (fetch->type && fetch->type != tensor->type)
        expected = dtype_long_name(fetch->type);
    else if (!shape_refine(&shape, fixed_part(tensor->dims)))
        expected = text_format(arena, "the shape %s", shape_text(arena, shape));
    return expected ? obstacle_new(arena, text_format(arena, "output '%s': expected %s, found %s",
                                                      fetch->name, expected, value_text(value)))
                    : NULL;
}

/* Makes each variable that is state a parameter, and forgets the last entry's values. */
static void begin_state(struct importer *importer)
{
    for (int i = 0; i < importer->variables.count; i++) {
        struct cell *variable = importer->variables.at[i];
        importer->module->source = variable->name;
        variable->current = NULL;
        if (variable->is_state)
            variable->current = tensor_value(hlo_parameter(
                importer->entry_graph, variable->initial->type, variable->initial->dims));
    }
    importer->module->source = NULL;
    importer->journal.count = 0;
}

static void lower_entry(struct graph_import *import, const struct planned_entry *planned)
{
    struct importer *importer = &import->importer;
    struct arena *arena = importer->arena;
    struct hlo_entry *entry = hlo_entry_new(importer->module, planned->point->name);
    importer->entry_graph = entry->graph;
    entry->output_scales = planned->output_scales;
    value_list arguments = {0};
    struct map named_sizes = {0};
    for (int i = 0; i < planned->inputs.count; i++)
        VEC_PUSH(arena, &arguments,
                 input_value(importer, entry, &planned->inputs.at[i], &named_sizes));
    begin_state(importer);

    struct scope scope = {importer, .graph = entry->graph};
    struct outcome outcome = run_plan(&scope, planned->plan, arguments.at);
    for (int i = 0; i < outcome.values.count; i++) {
        const struct fetch *fetch = &planned->point->fetches.at[i];
        const struct value *value = dereferenced(importer, outcome.values.at[i]);
        struct obstacle *obstacle = check_fetch(arena, fetch, value);
        note_failure(import, obstacle);
        if (!obstacle)
            hlo_add_result(entry->graph, value->parts[PART_DATA]);
        VEC_PUSH(arena, &entry->output_names, fetch->name);
    }
    note_failure(import, outcome.failure);
    for (int i = 0; i < importer->variables.count; i++) {
        const struct cell *variable = importer->variables.at[i];
        if (variable->is_state && variable->current->kind == VALUE_FAILED)
            note_failure(import, variable->current->obstacle);
        else if (variable->is_state)
            hlo_add_result(entry->graph, variable->current->parts[PART_DATA]);
    }
}

static void lower_entries(struct graph_import *import)
{
    struct importer *importer = &import->importer;
    struct obstacle *before = import->failure;
    do {
        import->failure = before;
        importer->found_new_state = false;
        importer->module = hlo_module_new(importer->arena);
        importer->module->model_bytes = importer->model_bytes;
        importer->module->default_size_bound = importer->request->sizes.default_bound;
        importer->module->is_for_microcontroller = importer->request->is_for_microcontroller;
        importer->module->most_nodes =
            import->entries.count *
            (HLO_NODES_FOR_ANY_MODEL + HLO_NODES_FOR_EACH_NODE * import->node_count);
        for (int i = 0; i < import->entries.count; i++)
            lower_entry(import, &import->entries.at[i]);
    } while (importer->found_new_state);
    importer->module->most_nodes = 0;
    for (int i = 0; i < importer->assumptions.count; i++)
        VEC_PUSH(importer->arena, &importer->module->assumptions, importer->assumptions.at[i]);

    for (int i = 0; i < importer->variables.count; i++) {
        const struct cell *variable = importer->variables.at[i];
        if (variable->is_state)
            VEC_PUSH(
                importer->arena, &importer->module->variables,
                ((struct hlo_variable){variable->name, variable->initial, variable->takes_seed}));
    }
}

struct hlo_module *import_graph(struct arena *arena, const struct import_request *request)
{
    const char *outer_subject = arena->diag->subject;
    arena->diag->subject = request->path;
    struct graph_import import = {.importer =
                                      {
                                          .arena = arena,
                                          .request = request,
                                          .format = request->graph->format,
                                          .library = request->graph,
                                          .model_bytes = request->graph->bytes,
                                      },
                                  .node_count = count_source_nodes(request->graph)};
    import.importer.steps_left =
        request->entries.count * (STEPS_FOR_ANY_MODEL + STEPS_FOR_EACH_NODE * import.node_count);

    struct node_set *nodes = request->exposed.count ? node_set_new(&import.importer, NULL) : NULL;
    for (int i = 0; i < request->exposed.count; i++) {
        struct attempt attempt = {&import, nodes, .exposed = &request->exposed.at[i]};
        try_named(&attempt, expose_variable, "variable", attempt.exposed->name);
    }
    bool has_variables = !import.failure;
    for (int i = 0; i < request->entries.count; i++)
        plan_entry(&import, &request->entries.at[i]);
    if (has_variables)
        lower_entries(&import);
    if (import.failure) {
        obstacle_report(arena, import.failure);
        diag_abandon(arena->diag);
    }
    find_size_origins(import.importer.module, &request->sizes);
    import.importer.module->sizes.masks_all_convolutions = request->scales_dynamically;
    if (import.importer.format->rewrite_imported)
        import.importer.format->rewrite_imported(import.importer.module);
    bound_sizes(import.importer.module);
    for (int i = 0; i < request->entries.count; i++)
        hlo_sweep(import.importer.module->entries.at[i]->graph);
    arena->diag->subject = outer_subject;
    return import.importer.module;
}
