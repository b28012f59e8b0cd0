#include "compose/random/distributions.h"

#include "compose/approximate.h"
#include "compose/array/indexing.h"
#include "compose/array/ordering.h"
#include "compose/elementwise.h"
#include "compose/formula.h"
#include "compose/random/philox.h"
#include "compose/requirements.h"
#include "hlo/control.h"

/* For fewer samples or classes, comparing each pair is as quick as a search, and takes less code.
 */
enum { LEAST_SEARCHED_SAMPLES = 8, LEAST_SEARCHED_CLASSES = 128 };

static struct hlo_node *block_positions(struct hlo_graph *graph, struct dims dims, enum dtype type)
{
    struct sizes *sizes = hlo_sizes(graph);
    int64_t blocks = size_ceil_div(sizes, size_product(sizes, dims), values_per_block(type));
    return hlo_iota(graph, DTYPE_U64, DIMS(blocks), 0);
}

/* The blocks' values in order, as many as fill `dims`. */
static struct hlo_node *lay_out(struct hlo_graph *graph, struct block values, struct dims dims,
                                enum dtype type)
{
    struct hlo_node *all = tensor_flatten(graph, tensor_stack(graph, values.at, values.count, 1));
    all = hlo_reshape(graph, hlo_slice_axis(graph, all, 0, 0, size_product(hlo_sizes(graph), dims)),
                      dims);
    return hlo_convert(graph, all, type);
}

struct hlo_node *random_draw(struct hlo_graph *graph, struct stream stream, distribution *values_of,
                             struct dims dims, enum dtype type)
{
    struct block words = philox_words(graph, stream, block_positions(graph, dims, type));
    return lay_out(graph, values_of(graph, words, type), dims, type);
}

struct hlo_node *random_integers_between(struct hlo_graph *graph, struct hlo_node *bits,
                                         struct hlo_node *low, struct hlo_node *high)
{
    check_unless_empty(graph, bits->dims, hlo_binary(graph, HLO_LT, low, high),
                       HLO_FAILURE_INVALID_ARGUMENT);
    return FORMULA(graph, "low + as(low, bits % as(bits, high - low))", low, high, bits);
}

/* Each block's worth of outputs has a stretch of the stream to itself, and keeps the first normal
 * values of it that lie within two deviations. */
struct hlo_node *random_truncated_normal(struct hlo_graph *graph, struct stream stream,
                                         struct dims dims, enum dtype type, int blocks_per_output)
{
    int wanted = values_per_block(type), stretch = wanted * blocks_per_output / 4;
    struct hlo_node *starts = hlo_with(graph, HLO_MUL, block_positions(graph, dims, type), stretch);

    struct hlo_node *carried[5] = {hlo_integer(graph, DTYPE_S32, 0)}; /* a count, then the values */
    for (int i = 1; i <= wanted; i++)
        carried[i] = tensor_widen(graph, hlo_scalar(graph, type, 0));
    struct iteration search = iteration_begin(
        graph, hlo_filled(graph, DTYPE_BOOL, starts->dims, true), carried, 1 + wanted);
    struct hlo_graph *body = search.body;
    struct hlo_node *round = search.round, *count = search.values[0];
    struct block words =
        philox_words(body, stream, FORMULA(body, "starts + u64(round - 1)", starts, round));
    struct block normals = block_normals(body, words, type);
    for (int slot = 1; slot <= wanted; slot++)
        carried[slot] = search.values[slot];
    /* A value that is too large is written too, and then overwritten by the next. */
    for (int i = 0; i < wanted; i++) {
        struct hlo_node *x = normals.at[i];
        for (int slot = 1; slot <= wanted; slot++)
            carried[slot] =
                hlo_select(body, hlo_with(body, HLO_EQ, count, slot - 1), x, carried[slot]);
        count = FORMULA(body, "count + s32(abs(x) < 2)", count, x);
    }
    carried[0] = count;
    struct hlo_node **last =
        iteration_end(&search, hlo_with(body, HLO_LT, count, wanted), stretch, carried);
    for (int i = 0; i < wanted; i++)
        normals.at[i] = last[1 + i];
    return lay_out(graph, normals, dims, type);
}

struct hlo_node *random_classes(struct hlo_graph *graph, struct stream stream,
                                struct hlo_node *logits, int64_t count)
{
    /* Each sample is the first class whose running weight exceeds a uniform share of the total. */
    logits = hlo_convert(graph, logits, DTYPE_F64);
    int64_t batch = hlo_dim(logits, 0), classes = hlo_dim(logits, 1);
    struct hlo_node *shares =
        random_draw(graph, stream, block_uniforms, DIMS(batch, count, 1), DTYPE_F64);

    logits = hlo_reshape(graph, FORMULA(graph, "abs(logits) < inf ? logits : -inf", logits),
                         DIMS(batch, 1, classes));
    struct hlo_node *top = hlo_reduce_keeping(graph, HLO_MAX, logits, DIMS(2));
    struct hlo_node *running = hlo_scan(
        graph, HLO_ADD, FORMULA(graph, "top == -inf ? 0 : exp(logits - top)", logits, top), 2);
    struct hlo_node *total =
        hlo_slice_axis(graph, running, 2, size_sub(hlo_sizes(graph), classes, 1), 1);
    struct hlo_node *marks = hlo_mul(graph, shares, total);
    if (!graph->module->is_for_microcontroller &&
        size_bound(hlo_sizes(graph), count) >= LEAST_SEARCHED_SAMPLES &&
        size_bound(hlo_sizes(graph), classes) >= LEAST_SEARCHED_CLASSES)
        return search_sorted(graph, hlo_reshape(graph, running, DIMS(batch, classes)),
                             hlo_reshape(graph, marks, DIMS(batch, count)), AFTER_EQUALS);
    struct hlo_node *passed = FORMULA(graph, "s32(running <= marks)", running, marks);
    return hlo_reduce(graph, HLO_ADD, passed, DIMS(2));
}

static struct hlo_node *element_at(struct hlo_graph *graph, struct hlo_node *vector,
                                   struct hlo_node *position)
{
    position = hlo_reshape(graph, position, NO_DIMS);
    return hlo_dynamic_slice(graph, vector, &position, DIMS(1));
}

/* The positions, after each in turn is swapped with its partner. A round reads the pair for the
 * next one, so that nothing reads the old order and the swap is done in place. */
static struct hlo_node *swapped_order(struct hlo_graph *graph, struct hlo_node *partners,
                                      int64_t count)
{
    struct hlo_loop loop = hlo_for_begin(graph, hlo_size(graph, DTYPE_S32, hlo_dim(partners, 0)),
                                         NODES(hlo_iota(graph, DTYPE_S32, DIMS(count), 0),
                                               hlo_vector(graph, DTYPE_S32, DIMS(0)),
                                               hlo_slice_axis(graph, partners, 0, 0, 1)));
    struct hlo_graph *body = loop.body;
    struct hlo_node *there = hlo_reshape(body, element_at(body, partners, loop.counter), NO_DIMS);
    struct hlo_node *order = hlo_dynamic_update(body, loop.values[0], loop.values[1], &there);
    order = hlo_dynamic_update(body, order, loop.values[2], &loop.counter);
    struct hlo_node *next = hlo_with(body, HLO_ADD, loop.counter, 1);
    return hlo_for_end(
        &loop, (struct hlo_node *[]){order, element_at(body, order, next),
                                     element_at(body, order, element_at(body, partners, next))})[0];
}

struct hlo_node *random_shuffle(struct hlo_graph *graph, struct stream stream, struct hlo_node *x)
{
    struct sizes *sizes = hlo_sizes(graph);
    int64_t count = hlo_dim(x, 0), swaps = size_max(sizes, size_sub(sizes, count, 1), 0);
    struct hlo_node *bits = random_draw(graph, stream, block_integers, DIMS(swaps), DTYPE_U32);
    struct hlo_node *i = hlo_iota(graph, DTYPE_U32, DIMS(swaps), 0);
    struct hlo_node *size = hlo_size(graph, DTYPE_U32, count);
    struct hlo_node *partners = FORMULA(graph, "s32(i + bits % (size - i))", i, bits, size);

    return tensor_take(graph, x, swapped_order(graph, partners, count), 0);
}
