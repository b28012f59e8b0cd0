#include "harness/random_layer.h"

#include "hlo/builder.h"
#include "hlo/window.h"
#include "support/integer.h"

struct layer layer_new(int seed)
{
    struct layer layer = {{(uint64_t)seed}, hlo_module_new(test_arena), NULL, NULL, DTYPE_F32};
    layer.entry = hlo_entry_new(layer.module, "");
    layer.graph = layer.entry->graph;
    if (random_int(&layer.random, 0, 7) == 0)
        layer.type = random_int(&layer.random, 0, 1) ? DTYPE_F64 : DTYPE_S32;
    return layer;
}

bool one_in(struct layer *layer, int count)
{
    return random_int(&layer->random, 1, count) == 1;
}

int64_t edgy_size(struct layer *layer, int64_t most)
{
    static const int units[] = {1, 1, 4, 6, 8, 16, 24};
    int64_t unit = units[random_int(&layer->random, 0, COUNT_OF(units) - 1)];
    int64_t multiple = unit * random_int(&layer->random, 1, 4);
    return clamp64(multiple + random_int(&layer->random, -1, 1), 1, most);
}

struct hlo_node *layer_input(struct layer *layer, struct dims dims)
{
    VEC_PUSH(test_arena, &layer->entry->input_names, "x");
    return hlo_parameter(layer->graph, layer->type, dims);
}

/* Appends an axis to the window and to the input's sizes. */
static void add_window_axis(struct layer *layer, struct hlo_attrs *window, struct dims *sizes,
                            int64_t longest)
{
    struct random *random = &layer->random;
    int64_t taps = one_in(layer, 2) ? 3 : random_int(random, 1, 5),
            dilation = one_in(layer, 5) ? 3 : 1;
    int64_t span = dilated_size(taps, dilation), low = 0, high = 0;
    if (one_in(layer, 2)) {
        low = (span - 1) / 2;
        high = span / 2;
    } else if (one_in(layer, 2)) {
        low = random_int(random, -1, span);
        high = random_int(random, -1, span);
    }
    dims_push(&window->window, taps);
    dims_push(&window->dilations, dilation);
    dims_push(&window->strides, one_in(layer, 3) ? random_int(random, 2, 3) : 1);
    dims_push(&window->low, low);
    dims_push(&window->high, high);
    dims_push(sizes, max64(edgy_size(layer, longest), span - low - high));
}

struct hlo_attrs random_window(struct layer *layer, struct dims *sizes)
{
    struct hlo_attrs window = {0};
    int spatial = one_in(layer, 2) ? 2 : (int)random_int(&layer->random, 1, 3);
    *sizes = DIMS(one_in(layer, 4) ? 2 : 1);
    for (int axis = 0; axis < spatial; axis++)
        add_window_axis(layer, &window, sizes, axis == spatial - 1 ? 33 : 15 / spatial);
    return window;
}

void layer_output(struct layer *layer, struct hlo_node *y)
{
    VEC_PUSH(test_arena, &layer->entry->output_names, "y");
    hlo_add_result(layer->graph, y);
}

/* The sums of their products are exact in f32, in any order. */
static struct literal *whole_numbers(struct layer *layer, enum dtype type, struct dims dims)
{
    enum { LARGEST = 40 };
    struct literal *literal = literal_new(test_arena, type, dims);
    for (int64_t i = 0; i < literal->count; i++)
        literal_set_float(literal, i, (double)random_int(&layer->random, -LARGEST, LARGEST));
    return literal;
}

static struct hlo_node *constant_in(struct layer *layer, enum dtype type, struct dims dims,
                                    double least, double most)
{
    return hlo_constant(layer->graph, random_literal_in(&layer->random, type, dims, least, most));
}

static struct hlo_node *narrow_weights(struct layer *layer, struct dims dims)
{
    if (layer->type == DTYPE_BF16)
        return one_in(layer, 4)
                   ? layer_input(layer, dims)
                   : hlo_constant(layer->graph, whole_numbers(layer, DTYPE_BF16, dims));
    layer->type = DTYPE_S8;
    if (one_in(layer, 5))
        return layer_input(layer, dims);
    if (one_in(layer, 4)) /* with a zero point */
        return hlo_with(layer->graph, HLO_SUB, constant_in(layer, DTYPE_S16, dims, 0, UINT8_MAX),
                        (double)random_int(&layer->random, 0, UINT8_MAX));
    int most = one_in(layer, 3) ? 7 : INT8_MAX;
    return constant_in(layer, DTYPE_S8, dims, -most - one_in(layer, 2), most);
}

static struct hlo_node *narrow_sums(struct layer *layer, int64_t most)
{
    enum dtype type = layer->type == DTYPE_BF16 ? DTYPE_F32 : DTYPE_S32;
    enum { DOT, POINTWISE, CONVOLUTION, DEPTHWISE, KINDS };
    int64_t kind = random_int(&layer->random, 0, KINDS - 1);
    int64_t depth = edgy_size(layer, kind <= POINTWISE ? 2 * most : most / 2),
            columns = edgy_size(layer, most);
    if (kind == DOT) {
        struct hlo_node *x =
            layer_input(layer, DIMS(one_in(layer, 3) ? 1 : edgy_size(layer, 20), depth));
        return hlo_dot_as(layer->graph, type, x, narrow_weights(layer, DIMS(depth, columns)));
    }
    struct dims sizes = DIMS(1, 3, 7);
    struct hlo_attrs window = {.window = DIMS(1, 1)};
    if (kind != POINTWISE)
        window = random_window(layer, &sizes);
    for (int axis = 1; axis < sizes.count - 1 && dims_product(sizes) > 4 * most; axis++)
        sizes.at[axis] = min64(
            sizes.at[axis],
            max64(dilated_size(window.window.at[axis - 1], window.dilations.at[axis - 1]) + 2, 1));
    window.padding_value =
        one_in(layer, 3) && type == DTYPE_S32 ? random_int(&layer->random, 1, INT8_MAX) : 0;
    window.groups = kind == DEPTHWISE ? columns : 1 + one_in(layer, 6);
    if (kind == DEPTHWISE) {
        depth = 1;
        columns = 1 + one_in(layer, 6);
    }
    struct hlo_node *x = layer_input(layer, dims_concat(sizes, DIMS(depth * window.groups)));
    struct hlo_node *filter =
        narrow_weights(layer, dims_concat(window.window, DIMS(depth, columns * window.groups)));
    return hlo_convolution_as(layer->graph, type, x, filter, &window);
}

void add_integer_layer(struct layer *layer, enum dtype stored, int64_t most)
{
    struct hlo_graph *graph = layer->graph;
    layer->type = stored;
    struct hlo_node *y = narrow_sums(layer, most);
    if (one_in(layer, 2)) {
        struct dims channels = DIMS(hlo_dim(y, -1));
        y = hlo_mul(graph, y, constant_in(layer, DTYPE_S32, channels, 1, UINT8_MAX));
        y = hlo_add(graph, y, constant_in(layer, DTYPE_S32, channels, -1e6, 1e6));
        y = hlo_with(graph, HLO_MAX, hlo_with(graph, HLO_SHR, y, 16),
                     stored == DTYPE_U8 ? 0 : INT8_MIN);
        y = hlo_convert(
            graph, hlo_with(graph, HLO_MIN, y, stored == DTYPE_U8 ? UINT8_MAX : INT8_MAX), stored);
    }
    layer_output(layer, y);
}

void add_bf16_layer(struct layer *layer, int64_t most)
{
    layer->type = DTYPE_BF16;
    struct hlo_node *y = narrow_sums(layer, most);
    layer_output(layer, one_in(layer, 2) ? y : hlo_convert(layer->graph, y, DTYPE_BF16));
}

void add_table_layer(struct layer *layer)
{
    layer->type = DTYPE_U8;
    struct dims sizes = DIMS(random_int(&layer->random, 2, 9));
    dims_push(&sizes, edgy_size(layer, 150));
    struct hlo_node *indices = layer_input(layer, sizes);
    struct hlo_node *table = hlo_constant(
        layer->graph, random_literal_in(&layer->random, DTYPE_S8, DIMS(256), INT8_MIN, INT8_MAX));
    struct hlo_node *found = hlo_gather(layer->graph, table, NODES(indices), 0, 0);
    layer_output(layer, one_in(layer, 2) ? found : hlo_convert(layer->graph, found, DTYPE_S32));
}

const struct literal **full_range_arguments(struct layer *layer)
{
    const hlo_node_list *parameters = &layer->graph->parameters;
    const struct literal **arguments =
        ARENA_ARRAY(test_arena, const struct literal *, parameters->count);
    for (int i = 0; i < parameters->count; i++) {
        enum dtype type = parameters->at[i]->type;
        double most = type == DTYPE_S8 ? INT8_MAX : UINT8_MAX;
        if (type == DTYPE_BF16) {
            arguments[i] = whole_numbers(layer, type, parameters->at[i]->dims);
            continue;
        }
        arguments[i] = random_literal_in(&layer->random, type, parameters->at[i]->dims,
                                         type == DTYPE_U8 ? 0 : -most - 1, most);
    }
    return arguments;
}
